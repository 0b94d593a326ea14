"""Showing the library's own source in a notebook, so that the book never holds a stale copy."""

import ast
import inspect
import io
import keyword
import re
import textwrap
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from typing import Any

from .style import asset

_REFERENCE = re.compile(r"\s*(>>>|(Args|Returns|Yields|Raises|Attributes|Examples?):\s*$)")
_KINDS = {"STRING": "string", "FSTRING": "string", "NUMBER": "number", "COMMENT": "comment"}


@dataclass(frozen=True, repr=False)
class Source:
    """Python source that prints as it is and displays highlighted."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        spans, done = [], 0
        for start, end, kind in _highlights(self.text):
            plain, marked = escape(self.text[done:start]), escape(self.text[start:end])
            spans.append(f'{plain}<span class="mlr-{kind}">{marked}</span>')
            done = end
        spans.append(escape(self.text[done:]))
        return (
            f'<div class="mlr-source tex2jax_ignore mathjax_ignore"><style>{asset("source.css")}'
            f'</style><pre tabindex="0">{"".join(spans)}</pre></div>'
        )


def show_source(*objects: Any) -> Source:
    """The live source of functions or classes, without their docstrings' reference sections.

    >>> print(str(show_source(show_source)).splitlines()[0])
    def show_source(*objects: Any) -> Source:
    """
    if not objects:
        raise ValueError("show_source needs at least one function or class")
    return Source("\n\n\n".join(_abridged(_source_of(thing)) for thing in objects))


def _highlights(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each token that has a colour starts and ends in the text, and its kind."""
    line_starts = [0, *accumulate(len(line) for line in io.StringIO(text))]
    previous = ""
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = _KINDS.get(tokenize.tok_name[token.type].partition("_")[0])
        if token.type == tokenize.NAME and keyword.iskeyword(token.string):
            kind = "keyword"
        elif token.type == tokenize.NAME and previous in ("def", "class"):
            kind = "defined"
        if kind:
            start, end = (line_starts[row - 1] + column for row, column in (token.start, token.end))
            yield start, end, kind
        previous = token.string


def _source_of(thing: Any) -> str:
    try:
        return textwrap.dedent(inspect.getsource(thing))
    except (TypeError, OSError):
        raise ValueError(f"{thing!r} is not a function or class with Python source") from None


def _abridged(source: str) -> str:
    lines = source.rstrip().split("\n")
    docstrings = [
        node.body[0]
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node)
    ]
    for node in sorted(docstrings, key=lambda node: -node.lineno):  # cuts move only later lines
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        cut = next((n for n in range(first + 1, last + 1) if _REFERENCE.match(lines[n])), None)
        if cut is not None:
            kept = "\n".join(lines[first:cut]).rstrip()
            gap = "\n" + " " * node.col_offset if "\n" in kept else ""
            lines[first : last + 1] = [kept + gap + lines[last].rstrip()[-3:]]
    return "\n".join(lines)
