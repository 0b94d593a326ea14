"""The built book on a plain static host, under a sub-path."""

import pytest
from playwright.sync_api import expect

from benchmarks.reader import PATIENCE, static_host, visit


@pytest.fixture(scope="module")
def host(built_book):
    assert (built_book / "_page").is_dir(), "the book was built without Python in the page"
    expect.set_options(timeout=PATIENCE / 4)
    with static_host(built_book) as address:
        yield address
    expect.set_options(timeout=5000)


@pytest.fixture
def open_page(new_page, host):
    """Open a page by its name, in a new browser or in a given tab. No script of it may fail."""
    errors = []

    def open_page(name, tab=None, **options):
        tab = tab or new_page(reduced_motion="reduce", **options)
        tab.on("pageerror", lambda error: errors.append(error.stack))
        # Setting the maths takes longer than most of these tests, and test_pages.py checks it.
        tab.route("**/mathjax/**", lambda route: route.abort())
        return visit(tab, f"{host}{name}.html")

    yield open_page
    assert [stack for stack in errors if "/_page/" in stack] == []
