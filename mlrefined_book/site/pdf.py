"""The printable book: the built pages joined into one, which Chromium prints."""

import html
import io
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from mlrefined_lib.core.files import write_whole

from .chromium import launch_chromium

STYLE = Path(__file__).parent / "static" / "print.css"
# A slider's own script stays, since it lays out the frames that print shows.
NOT_PRINTED = (
    "script:not(.mlr-slider script, .mlr-slider + script), .headerlink, .offers,"
    " .toctree-wrapper, .cell details.hide"
)
FOOTER = '<div style="width:100%;text-align:center;font:9px serif" class="pageNumber"></div>'
SHOW_PAGE_NUMBERS = """numbers => {
    for (const link of document.querySelectorAll(".contents a"))
        link.dataset.page = numbers[link.hash.slice(1)] ?? "";
}"""


def check_printer() -> None:
    """Fail now, and not after the build, if there is no browser to print with."""
    with sync_playwright() as playwright:
        launch_chromium(playwright).close()


def print_book(site: Path, target: Path) -> None:
    """Print the site as one PDF, with each slider at the frames that its still names."""
    joined = target.with_suffix(".print.html")
    write_whole(joined, _one_page(site).encode())
    try:
        with sync_playwright() as playwright, launch_chromium(playwright) as browser:
            page = browser.new_page()
            page.goto(joined.resolve().as_uri(), timeout=0)
            page.evaluate(
                "async () => { await MathJax.startup.promise; await document.fonts.ready }"
            )

            def printed() -> bytes:
                return page.pdf(
                    prefer_css_page_size=True, print_background=True, outline=True, tagged=True,
                    display_header_footer=True, header_template="<i></i>", footer_template=FOOTER,
                )  # fmt: skip

            # Only a first printing can tell on which page each chapter starts.
            page.evaluate(SHOW_PAGE_NUMBERS, _page_numbers(printed()))
            write_whole(target, printed())
    finally:
        joined.unlink()


def _page_numbers(pdf: bytes) -> dict[str, int]:
    reader = PdfReader(io.BytesIO(pdf))
    return {
        name.lstrip("/"): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in reader.named_destinations.items()
    }


def _one_page(site: Path) -> str:
    pages = dict(_pages_in_order(site))
    title = pages["index.html"].select("title")[0].get_text().rpartition(" — ")[2]
    contents, articles, answers = [], [], []
    for name, soup in pages.items():
        article = _printable(soup, name, set(pages), site)
        heading = article.h1.get_text() if article.h1 else name
        kind = "exercises" if name.startswith("exercises/") else "chapter"
        article.attrs = {"id": _anchor(name), "class": kind}
        contents.append((kind, _anchor(name), heading))
        if folded := _take_folded(article):
            answers.append(f"<h2>{html.escape(heading)}</h2>{folded}")
        articles.append(str(article))
    if answers:
        contents.append(("chapter", "answers", "Hints and solutions"))
        articles += ['<article id="answers"><h1>Hints and solutions</h1>', *answers, "</article>"]
    entries = "".join(
        f'<a class="{kind}" href="#{anchor}">{html.escape(heading)}</a>'
        for kind, anchor, heading in contents
    )
    root = site.resolve().as_uri()
    return f"""<!doctype html><html lang="en-GB" data-theme="light"><meta charset="utf-8">
<title>{html.escape(title)}</title>
<link rel="stylesheet" href="{root}/_static/pygments.css"><style>{STYLE.read_text("utf-8")}</style>
<script>MathJax = {{options: {{processHtmlClass: "math"}}}}</script>
<script src="{root}/_static/mathjax/tex-chtml.js"></script>
<div class="cover">{html.escape(title)}</div>
<nav class="contents"><h1>Contents</h1>{entries}</nav>{"".join(articles)}"""


def _pages_in_order(site: Path) -> Iterator[tuple[str, BeautifulSoup]]:
    name = "index.html"
    while True:
        soup = BeautifulSoup((site / name).read_text(encoding="utf-8"), "html.parser")
        following = soup.select_one("link[rel=next]")
        yield name, soup
        if following is None:
            return
        name = _from_root(name, str(following["href"]))


def _printable(soup: BeautifulSoup, name: str, pages: set[str], site: Path) -> Tag:
    """A page's text, with its ids and links made to hold among all the other pages."""
    article = soup.select("article.bd-article")[0]
    for element in article.select(NOT_PRINTED):
        element.extract()
    for element in article.select("[id]"):
        if not element.find_parent("svg"):  # a figure's ids are its own already
            element["id"] = _anchor(name, str(element["id"]))
    for image in article.select("img[src]"):
        if not urlsplit(source := str(image["src"])).scheme:
            image["src"] = f"{site.resolve().as_uri()}/{quote(_from_root(name, source))}"
    for link in article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        target = _from_root(name, address.path) if address.path else name
        if address.scheme:
            continue
        if target in pages:
            link["href"] = f"#{_anchor(target, address.fragment)}"
        else:
            link.unwrap()
    return article


def _take_folded(article: Tag) -> str:
    """Paper cannot fold, so take out the hints and solutions, each under its exercise's title."""
    taken, last = [], None
    for details in article.select("details:not(details details)"):
        if (heading := details.find_previous(["h1", "h2"])) is not last and heading:
            taken.append(f"<h3>{heading.decode_contents()}</h3>")
        last = heading
        details["open"] = ""
        taken.append(str(details.extract()))
    return "".join(taken)


def _from_root(page: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(path)))


def _anchor(page: str, fragment: str = "") -> str:
    """An id for a place on a page, in the few characters that a PDF keeps as they are."""
    return re.sub(r"[^\w.-]", "-", f"{page.removesuffix('.html')}--{fragment}", flags=re.ASCII)
