"""A chapter's slides as one web page, with its figures alive."""

import re
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mlrefined_lib.figures.source import Source

from .lectures import Cell, Slide, read_lecture, read_marks

BOOK = "Feature Selection, Refined"
KEYS = (
    "← → turn the page · ↑ ↓ move the slider · P plays it · F fills the screen · N opens the notes"
)


def _maths(tex: str, options: Mapping[str, Any]) -> str:
    return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=_maths)


def make_deck(
    notebook: Mapping[str, Any], *, mathjax: str, back: str, lecture: str | None = None
) -> str | None:
    """One web page that holds a notebook's slides, or None if it has none.

    Args:
        notebook: A notebook that has been run, with its HTML outputs.
        mathjax: The address of MathJax's script, as seen from the page.
        back: The address of the chapter, likewise.
        lecture: The text of its lecture. Without one, cells that are marked make the slides.
    """
    cells = notebook["cells"]
    slides = read_marks(cells) if lecture is None else list(read_lecture(lecture, cells))
    if not slides:
        return None
    prose = "\n\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    heading = re.search(r"^# (?:(\d+)\. )?(.+)", prose, re.MULTILINE)
    number, title = heading.groups() if heading else (None, "Slides")
    opening = (
        f'<section class="slide opening"><p>{BOOK}{f" · Chapter {number}" if number else ""}</p>'
        f'<h1>{_MARKDOWN.renderInline(title)}</h1><p class="keys">{KEYS}</p></section>'
    )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)} · Slides</title><link rel="icon" href="data:,">'
        f'<style>{_asset("slides.css")}</style></head><body><main class="deck">'
        f"{opening}{''.join(map(_slide, slides))}"
        f'<nav><a href="{escape(back)}">Read the chapter</a>'
        '<button type="button" aria-label="Previous slide">‹</button><output></output>'
        '<button type="button" aria-label="Next slide">›</button></nav></main>'
        '<aside class="speaker" aria-label="Notes"></aside>'
        f"<script>{_asset('slides.js')}</script>"
        f'<script src="{escape(mathjax)}"></script></body></html>'
    )


def _slide(slide: Slide) -> str:
    text = _MARKDOWN.render(slide.text)
    outputs = "".join(map(_outputs, slide.cells))
    above, body = (text, outputs) if outputs else ("", f'<div class="prose">{text}</div>')
    return (
        f'<section class="slide"><h2>{_MARKDOWN.renderInline(slide.title)}</h2>'
        + (f'<div class="text">{above}</div>' if above else "")
        + f'<div class="room"><div class="content">{body}</div></div>'
        + f'<div class="notes">{_MARKDOWN.render(slide.notes)}</div></section>'
    )


def _outputs(cell: Cell) -> str:
    return "".join(map(_output, cell["outputs"])) or Source(cell["source"])._repr_html_()


def _output(output: Mapping[str, Any]) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"]
    if "image/png" in data:
        alt = output["metadata"].get("image/png", {}).get("alt", "A figure")
        return f'<img src="data:image/png;base64,{data["image/png"]}" alt="{escape(alt)}">'
    text = output["text"] if output.get("name") == "stdout" else data.get("text/plain", "")
    return f'<pre class="printed">{escape(text.rstrip())}</pre>' if text else ""


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
