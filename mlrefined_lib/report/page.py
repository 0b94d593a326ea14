"""The report as one self-contained web page, in which all that came from the table is text."""

from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from ..core.tables import html_text
from ..figures.slider import slider
from .destinations import REPORT
from .drawing import dependence_charts
from .summary import parts, reading_notes

if TYPE_CHECKING:
    from .result import Selection


def page(result: "Selection") -> str:
    """The whole page."""
    style = (files("mlrefined_lib.report") / "page.css").read_text(encoding="utf-8")
    title = f"Features for predicting {result.data.target}"
    return (
        f'<!doctype html><html lang="en">{REPORT.mark.decode()}<meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style>"
        f"<main><h1>{html_text(title)}</h1>{fragment(result)}</main></html>"
    )


def fragment(result: "Selection") -> str:
    """The report with its figures and its notes on reading, to go inside another page."""
    body = [part.html() for part in parts(result)]
    if result.model.dependence:
        body += ["<h2>The model in pictures</h2>", dependence_charts(result.model)]
    body += [
        f"<h2>{'Other sizes' if result.found else 'What was tried'}</h2>",
        result.slider().html,
    ]
    if result.found:
        path, size = result.choice.path, len(result.support)
        start = int(np.argmin(np.abs(path.sizes - size)))
        caption = (
            f"{path.method}: the order in which it takes up features, counting each indicator."
            " Any weights here are its own, for rescaled features, and not the model's."
        )
        body += ["<h2>The method's path</h2>", slider(path, start=start, caption=caption).html]
    if notes := reading_notes(result):
        items = "".join(f"<li>{html_text(note)}</li>" for note in notes)
        body.append(f"<h2>How the table was read</h2><ul>{items}</ul>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(body)}</div>'
