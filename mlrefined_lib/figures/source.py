"""Showing the library's own source in a notebook, so that the book never holds a stale copy."""

import ast
import inspect
import re
import textwrap
from dataclasses import dataclass
from html import escape
from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from .style import asset

_REFERENCE = re.compile(r"\s*(>>>|(Args|Returns|Yields|Raises|Attributes|Examples?):\s*$)")
_KINDS = {
    Keyword: "keyword",
    Operator.Word: "keyword",
    Name.Function: "defined",
    Name.Class: "defined",
    String: "string",
    Number: "number",
    Comment: "comment",
}


@dataclass(frozen=True, repr=False)
class Source:
    """Python source that prints as it is and displays highlighted."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        spans = []
        for token, text in PythonLexer(ensurenl=False).get_tokens(self.text):
            kind = next((_KINDS[family] for family in token.split() if family in _KINDS), None)
            spans.append(
                f'<span class="mlr-{kind}">{escape(text)}</span>' if kind else escape(text)
            )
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
