"""Numbered boxes and equations, from Markdown that reads as well in JupyterLab.

A quotation that opens in bold, as in `> **Result 9.1 (Weak duality).**`, becomes a box. An
equation is numbered by `\\tag{9.3}`. "Result 9.1" and "equation (9.3)" then link to them.
"""

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

logger = logging.getLogger(__name__)

NUMBER = r"\d+\.\d+"
BOX = re.compile(rf"\b(Result|Algorithm|Definition|Example)\s+({NUMBER})\b")
TAG = re.compile(rf"\\tag\{{({NUMBER})\}}")
EQUATIONS = re.compile(rf"\b[Ee]quations?\s+\({NUMBER}\)(?:(?:,|\s+(?:and|to))\s+\({NUMBER}\))*")


def mark_numbered(app: Sphinx, document: nodes.document) -> None:
    """Give each box its class, and each box and numbered equation an address."""
    for quote in document.findall(nodes.block_quote):
        heading = quote.next_node(nodes.strong)
        if heading and (match := BOX.match(quote.astext())):
            quote["classes"] += ["box", match[1].lower()]
            heading["classes"].append("box-heading")
            _register(app, quote, _label(*match.groups()))
    for block in document.findall(nodes.math_block):
        numbers = TAG.findall(block.astext())
        if numbers and not block.get("nowrap"):
            # Sphinx would wrap several lines in a split environment, which allows no tag.
            block[:], block["nowrap"] = [nodes.Text(rf"\[{block.astext()}\]")], True
        for number in numbers:
            _register(app, block, _label("equation", number))


def mentions(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the label of each mention of a box or an equation.

    >>> list(mentions("By Result 9.1 and equations (9.2) and (9.4)"))
    [(3, 13, 'result-9-1'), (28, 33, 'equation-9-2'), (38, 43, 'equation-9-4')]
    """
    for match in BOX.finditer(text):
        yield *match.span(), _label(*match.groups())
    for match in EQUATIONS.finditer(text):
        for number in re.compile(rf"\(({NUMBER})\)").finditer(text, *match.span()):
            yield *number.span(), _label("equation", number[1])


def _label(kind: str, number: str) -> str:
    return f"{kind.lower()}-{number.replace('.', '-')}"


def _register(app: Sphinx, node: nodes.Element, label: str) -> None:
    labels = app.env.domaindata["std"]["anonlabels"]
    if label in labels:
        logger.warning(f"{label} is numbered twice", location=node)
    node["ids"].append(label)
    labels[label] = app.env.docname, label
