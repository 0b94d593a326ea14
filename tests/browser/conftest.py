"""Chromium for the browser tests, with every request to another machine blocked."""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from mlrefined_book.site.chromium import launch_chromium


@pytest.fixture(scope="module")
def browser():
    # One for each module: while Playwright runs, it holds the event loop that notebooks need.
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except FileNotFoundError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Open pages with Playwright's context options. The test fails if one calls outside."""
    contexts, outside = [], []

    def is_outside(url):
        return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")

    def block(route):
        outside.append(route.request.url)
        route.abort()

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        context.route(is_outside, block)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not outside, f"the page asked for {outside}"


@pytest.fixture
def page(new_page):
    return new_page()
