import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlrefined_book.classroom.slides import make_deck


def slides_of(*cells, lecture=None):
    notebook = new_notebook(cells=[new_markdown_cell("# 4. A <b> title\n\nProse."), *cells])
    deck = make_deck(notebook, mathjax="m.js", back="b.html", lecture=lecture)
    return deck and re.findall(r"<section.*?</section>", deck, re.DOTALL)


def marked(source, new_cell=new_markdown_cell, outputs=None, **marks):
    cell = new_cell(source, metadata={"slide": {"title": "Claim", **marks}})
    if outputs:
        cell.outputs = outputs
    return cell


def test_a_notebook_without_marks_has_no_deck():
    assert slides_of(new_code_cell("1")) is None


def test_a_markdown_slide_has_its_text_and_equations_but_not_its_prose():
    cell = marked("Unseen $z$.\n\n$$\na < b\n$$\n\nUnseen.", text="**Both** $w_1 * w_2 * w_3$")
    opening, slide = slides_of(cell)
    assert "Chapter 4" in opening and "A &lt;b&gt; title" in opening
    assert "<strong>Both</strong>" in slide and r"\(w_1 * w_2 * w_3\)" in slide
    assert r"\[a &lt; b\]" in slide
    assert "Unseen" not in slide


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("f(a, 0.5), ", "f(a, 0.5)"),
        (r"\begin{cases}a.\end{cases}", r"\begin{cases}a\end{cases}"),
        (r"\left\{a\right.", r"\left\{a\right."),
        (r"a\,", r"a\,"),
    ],
)
def test_an_equation_loses_only_its_sentences_punctuation(written, shown):
    assert rf"\[{shown}\]" in slides_of(marked(f"$${written}$$"))[1]


def test_a_table_stands_in_for_equations():
    slide = slides_of(marked("Unseen.\n\n| a | b |\n|-|-|\n| 1 | $x$ |\n\nUnseen."))[1]
    assert "<td>1</td>" in slide and "Unseen" not in slide


def test_a_code_slide_shows_the_richest_form_of_each_output():
    outputs = [
        new_output("stream", name="stdout", text="1 < 2\n"),
        new_output("display_data", data={"text/html": "<i>rich</i>", "text/plain": "poor"}),
    ]
    slide = slides_of(marked("hidden()", new_code_cell, outputs))[1]
    assert "1 &lt; 2" in slide and "<i>rich</i>" in slide
    assert "poor" not in slide and "hidden" not in slide


def test_a_long_summary_continues_on_a_second_slide():
    bullets = "".join(f"- Point {n} {'word ' * 25}\n  goes on.\n" for n in range(6))
    summary = new_markdown_cell(f"## What to remember\n\n{bullets}\n## Further reading\n\n- Unseen")
    closing = slides_of(marked("$$a$$"), summary)[2:]
    assert [slide.count("goes on.") for slide in closing] == [3, 3]
    assert "Unseen" not in "".join(closing)


@pytest.mark.parametrize(
    ("cell", "message"),
    [(marked("Only prose."), "no text, equation or table"), (marked("$$a$$", txt="x"), "txt")],
)
def test_a_slide_that_would_lose_its_content_is_refused(cell, message):
    with pytest.raises(ValueError, match=message):
        slides_of(cell)


def test_a_lecture_shows_its_own_words_and_the_cells_that_it_names():
    cell = new_code_cell("hidden()", metadata={"name": "sum"})
    cell.outputs = [new_output("stream", name="stdout", text="42")]
    lecture = "## One\nSay $x$.\n```\n## code\n```\nNotes: Aside.\n\n## Two\n<!-- cell: sum -->\n"
    _, one, two = slides_of(cell, marked("$$unseen$$"), lecture=lecture)
    assert r"\(x\)" in one and "## code" in one and '"notes"><p>Aside.' in one
    assert "42" in two and "cell:" not in two
    with pytest.raises(ValueError, match=r"'Two' shows the cell 'product'.* are: sum"):
        slides_of(cell, lecture="## Two\n<!-- cell: product -->")
