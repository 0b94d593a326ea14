"""A chapter's slides, made from the cells of its notebook that carry `slide` metadata.

The metadata is `{"title": ..., "text": ...}`, where the text is optional Markdown. Below them a
Markdown cell shows its display equations or else its table, and a code cell shows its outputs.
"""

import re
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from mlrefined_lib.figures.source import Source

BOOK = "Feature Selection, Refined"
SUMMARY = "What to remember"
SUMMARY_WORDS = 130  # on one slide; a longer summary continues on the next

_EQUATION = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
# The comma or full stop that ties an equation to its sentence, but not \, or \right.
_PUNCTUATION = re.compile(r"(?<!\\)(?<!\\right)[.,;](?=\s*(\\end\{\w+\}\s*)*$)")
_TABLE = re.compile(r"(?:^\|.*\n?){3,}", re.MULTILINE)
_CODE = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)


def _maths(tex: str, options: Mapping[str, Any]) -> str:
    return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=_maths)


def make_deck(notebook: Mapping[str, Any], *, mathjax: str, back: str) -> str | None:
    """One web page that holds a notebook's slides, or None if no cell is marked as a slide.

    Args:
        notebook: A notebook that has been run, with its HTML outputs.
        mathjax: The address of MathJax's script, as seen from the page.
        back: The address of the chapter, likewise.
    """
    cells = notebook["cells"]
    slides = [_cell_slide(cell) for cell in cells if "slide" in cell["metadata"]]
    if not slides:
        return None
    prose = "\n\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    heading = re.search(r"^# (?:(\d+)\. )?(.+)", prose, re.MULTILINE)
    number, title = heading.groups() if heading else (None, "Slides")
    opening = (
        f'<section class="slide opening"><p>{BOOK}{f" · Chapter {number}" if number else ""}</p>'
        f'<h1>{_MARKDOWN.renderInline(title)}</h1><p class="keys">← → turn the page · '
        "↑ ↓ move the slider · P plays it · F fills the screen</p></section>"
    )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)} · Slides</title><link rel="icon" href="data:,">'
        f'<style>{_asset("slides.css")}</style></head><body><main class="deck">'
        f"{opening}{''.join(slides)}{''.join(_summary_slides(prose))}"
        f'<nav><a href="{escape(back)}">Read the chapter</a>'
        '<button type="button" aria-label="Previous slide">‹</button><output></output>'
        '<button type="button" aria-label="Next slide">›</button></nav></main>'
        f"<script>{_asset('slides.js')}</script>"
        f'<script src="{escape(mathjax)}"></script></body></html>'
    )


def _cell_slide(cell: Mapping[str, Any]) -> str:
    marks, source = cell["metadata"]["slide"], cell["source"]
    if not isinstance(marks, Mapping) or not marks.get("title") or set(marks) - {"title", "text"}:
        raise ValueError(f'slide metadata holds a "title" and perhaps a "text", but is {marks!r}')
    title, text = str(marks["title"]), _MARKDOWN.render(str(marks.get("text", "")))
    if cell["cell_type"] == "code":
        body = "".join(map(_output, cell["outputs"])) or Source(source)._repr_html_()
    else:
        prose = _CODE.sub("", source)
        equations = [_PUNCTUATION.sub("", tex) for tex in _EQUATION.findall(prose)]
        body = "".join(_maths(tex, {"display_mode": True}) for tex in equations)
        body = body or _MARKDOWN.render("\n".join(_TABLE.findall(prose)))
    if not body:
        if not text:
            raise ValueError(f"the slide {title!r} has no text, equation or table to show")
        text, body = "", f'<div class="statement">{text}</div>'
    return _slide(title, text, body)


def _slide(title: str, text: str, body: str) -> str:
    return (
        f'<section class="slide"><h2>{_MARKDOWN.renderInline(title)}</h2>'
        + (f'<div class="text">{text}</div>' if text else "")
        + f'<div class="room"><div class="content">{body}</div></div></section>'
    )


def _output(output: Mapping[str, Any]) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"]
    if "image/png" in data:
        alt = output["metadata"].get("image/png", {}).get("alt", "A figure")
        return f'<img src="data:image/png;base64,{data["image/png"]}" alt="{escape(alt)}">'
    text = output["text"] if output.get("name") == "stdout" else data.get("text/plain", "")
    return f'<pre class="printed">{escape(text.rstrip())}</pre>' if text else ""


def _summary_slides(prose: str) -> list[str]:
    section = re.search(rf"^## {SUMMARY}\n(.*?)(?=^#|\Z)", prose, re.DOTALL | re.MULTILINE)
    bullets = re.findall(r"^[-*] .+(?:\n(?![-*] ).+)*", section[1] if section else "", re.MULTILINE)
    words = sum(len(bullet.split()) for bullet in bullets)
    count = min(-(-words // SUMMARY_WORDS), len(bullets))
    groups = [
        bullets[n * len(bullets) // count : (n + 1) * len(bullets) // count] for n in range(count)
    ]
    return [_slide(SUMMARY, "", _MARKDOWN.render("\n".join(group))) for group in groups]


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
