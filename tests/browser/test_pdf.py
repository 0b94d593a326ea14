"""The whole book, printed."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from mlrefined_book.site.pdf import print_book


def squeezed(text):
    """Letters and digits alone, since printing moves the spaces and joins some letters."""
    return re.sub(r"[^a-z0-9]", "", text.casefold())


@pytest.fixture(scope="module")
def printed(browser, built_book, tmp_path_factory):
    """The text of each page."""
    target = tmp_path_factory.mktemp("pdf") / "book.pdf"
    with ThreadPoolExecutor(1) as pool:  # Playwright allows one driver to a thread
        pool.submit(print_book, built_book, target).result()
    return [page.extract_text() for page in PdfReader(target).pages]


def test_every_figure_is_printed_without_its_controls_or_folded_code(printed, built_book):
    text = squeezed("".join(printed))
    captions = [
        caption.get_text()
        for file in built_book.glob("*.html")
        for caption in BeautifulSoup(file.read_bytes(), "html.parser").select("figcaption")
    ]
    assert captions
    assert [caption for caption in captions if squeezed(caption) not in text] == []
    assert "showthecodethatmakesthis" not in text
    assert not any(re.search(r"^Play$", page, re.MULTILINE) for page in printed)


def test_maths_is_typeset(printed):
    assert [page for page in printed if re.search(r"\\(mathbf|frac|lambda)", page)] == []


def test_the_contents_give_the_right_pages(printed):
    chapters = re.findall(r"^(\d+\. .+?) ?(\d+)$", printed[1], re.MULTILINE)
    assert chapters
    for title, number in chapters:
        assert squeezed(printed[int(number) - 1]).startswith(squeezed(title))
