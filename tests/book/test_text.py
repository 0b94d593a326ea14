"""The text that the build writes: links, the bibliography and the API reference."""

import re

import pytest
from docutils import nodes
from docutils.core import publish_doctree
from sphinx.addnodes import pending_xref

from mlrefined_book.site import links
from mlrefined_book.site.api import docstring_rst
from mlrefined_book.site.bibliography import read_references

BIBTEX = r"""
@article{weston2000, author = {Weston, J. and Mukherjee, S. and Vapnik, V.}, year = 2000,
  title = {Feature selection for {SVMs}}, journal = {A \& B}, volume = 13, pages = {668--674}}
@book{guyon2006, editor = {Guyon, Isabelle and Elisseeff, Andr{\'e}}, year = 2006,
  title = {Feature <Extraction>}, publisher = {Springer}}
@misc{groemping2019, author = {Gr{\"o}mping, Ulrike}, year = 2019, title = {Credit}}
@misc{geer2008, author = {van de Geer, Sara and others}, year = 2008, title = {Lasso}}
"""


@pytest.fixture
def references(tmp_path):
    (tmp_path / "references.bib").write_text(BIBTEX)
    return read_references(tmp_path / "references.bib")


@pytest.fixture
def warnings(monkeypatch):
    seen = []
    monkeypatch.setattr(links.logger, "warning", lambda text, **_: seen.append(text))
    return seen


def links_in(text, references):
    document = publish_doctree(text, settings_overrides={"doctitle_xform": False})
    before = document.astext()
    links.Linker(references, {1: "01_a", 2: "02_b", 3: "03_c"}).link(document, "03_c")
    assert document.astext() == before
    assert all(node.parent is not None for node in document.findall(nodes.Text))
    return {link.astext(): link["reftarget"] for link in document.findall(pending_xref)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See Weston et\nal. (2000).", {"Weston et\nal. (2000)": "ref-weston2000"}),
        ("It works (Weston et al., 2000).", {"Weston et al., 2000": "ref-weston2000"}),
        ("Guyon and Elisseeff (2006)", {"Guyon and Elisseeff (2006)": "ref-guyon2006"}),
        ("Grömping's (2019) report", {"Grömping's (2019)": "ref-groemping2019"}),
        ("Van de Geer et al. (2008)", {"Van de Geer et al. (2008)": "ref-geer2008"}),
        ("Chapter 1 and chapter 3, this one", {"Chapter 1": "/01_a"}),
        ("chapters 1 and 2", {"1": "/01_a", "2": "/02_b"}),
        ("chapter 12, chapter 2 of their book, ``chapter 1``", {}),
        ("Result 9.1, equation (9.3)", {"Result 9.1": "result-9-1", "(9.3)": "equation-9-3"}),
        ("equation (3.4) of Vapnik", {}),
        ("Further reading\n===============\n\nTheir chapter 2.", {}),
    ],
)
def test_plain_text_becomes_links(text, expected, references, warnings):
    assert links_in(text, references) == expected
    assert warnings == []


@pytest.mark.parametrize("cited", ["Weston et al. (2001)", "Weston (2000)", "Nobody (1999)"])
def test_an_unknown_citation_is_a_warning(cited, references, warnings):
    assert links_in(f"As {cited} says.", references) == {}
    assert warnings == [f"{cited!r} matches nothing in references.bib"]


def test_entries_are_sorted_and_written_out(references):
    assert [
        re.sub("</?span.*?>", "", reference.entry).replace("&nbsp;", " ")
        for reference in references
    ] == [
        "Grömping, U. (2019). <em>Credit</em>.",
        "Guyon, I. and Elisseeff, A., editors (2006). <em>Feature &lt;Extraction&gt;</em>."
        " Springer.",
        "van de Geer, S. et al. (2008). <em>Lasso</em>.",
        "Weston, J., Mukherjee, S. and Vapnik, V. (2000). Feature selection for SVMs."
        " <em>A &amp; B</em>, 13, 668–674.",
    ]


def test_a_docstring_keeps_its_formulas_lists_and_examples():
    docstring = """Minimise |w| * x_p * y_ <b>, with `a_b` or "l1":

    g = |w|
      * 2

Args:
    lam: The strength,
        at least 0.
    y: The target.

Returns:
    A Path: the best.

>>> 2 * 1
2"""
    rst = "\n".join([".. default-role:: literal", "", *docstring_rst(docstring)])
    document = publish_doctree(rst, settings_overrides={"halt_level": 1})

    def texts(kind):
        return [node.astext() for node in document.findall(kind)]

    assert texts(nodes.paragraph)[0] == 'Minimise |w| * x_p * y_ <b>, with a_b or "l1":'
    assert texts(nodes.literal) == ["a_b", '"l1"']
    assert texts(nodes.literal_block) == ["g = |w|\n  * 2"]
    assert texts(nodes.field_name) == ["param lam", "param y"]
    assert texts(nodes.field_body)[0] == "The strength,\nat least 0."
    assert "A Path: the best." in texts(nodes.paragraph)
    assert texts(nodes.doctest_block) == [">>> 2 * 1\n2"]
