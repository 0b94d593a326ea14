"""Using Python in the page as a reader would, for its benchmark and its tests."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Locator, Page

PATIENCE = 240_000  # milliseconds
SUB_PATH = "/courses/feature%20selection/"


class _PlainHost(SimpleHTTPRequestHandler):
    """Serves files under a sub-path, with no special headers, and knows few types of file."""

    def translate_path(self, path: str) -> str:
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path.removeprefix(SUB_PATH) if inside else "/nothing")

    def guess_type(self, path: str) -> str:
        known = str(path).endswith((".html", ".css", ".js", ".svg"))
        return super().guess_type(path) if known else "application/octet-stream"

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_: object) -> None:
        """A page that is closed drops its connections."""


@contextmanager
def static_host(site: Path) -> Iterator[str]:
    """Serve a built site on loopback. Gives its address, which ends in a slash."""
    with _Server(("127.0.0.1", 0), partial(_PlainHost, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


def visit(page: Page, address: str) -> Page:
    """Open a page, and wait until its cells have their buttons."""
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    page.wait_for_selector("html[data-python]", state="attached")
    return page


def exercise(page: Page, name: str) -> Locator:
    """The cell in which an exercise is answered."""
    return page.locator(f"[data-exercise='{name}']")


def write(cell: Locator, code: str) -> None:
    """Replace all that is in a cell's editor."""
    cell.get_by_role("textbox").focus()
    cell.locator(".cm-content").focus()
    cell.page.keyboard.press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(code)


def press(cell: Locator) -> str:
    """Press Check or Run, wait for the end, and return the line of status."""
    cell.locator(".py-primary").first.press("Enter")
    return finish(cell)


def finish(cell: Locator) -> str:
    """Wait for the end of a run, and return the line of status."""
    cell.locator(".py-primary[aria-disabled=false]").first.wait_for()
    return cell.get_by_role("status").first.text_content() or ""
