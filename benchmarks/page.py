"""How long Python in the page takes, by the clock, and how much it downloads.

Run it with `python -m benchmarks.page [SITE]`, where the test extra, npm and Chromium are
installed. Without a built site, it builds the two pages that it needs.
"""

import gzip
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from mlrefined_book.select_command import select
from mlrefined_book.site.build import build_book
from mlrefined_book.site.chromium import launch_chromium
from mlrefined_book.source import find_source
from mlrefined_lib.core.tables import Table

from .reader import exercise, finish, press, static_host, visit, write

EXERCISES, OWN_DATA = "exercises/01_costs", "17_own_data"
RUNS = 3


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def time_checks(browser: Browser, address: str, fetched: set[str]) -> list[float]:
    """In a new browser, the first check, and then that of another exercise."""
    with browser.new_context() as context:
        page = visit(context.new_page(), f"{address}{EXERCISES}.html")
        page.wait_for_selector("html[data-ready]", state="attached")
        context.on("request", lambda request: fetched.add(request.url.removeprefix(address)))
        first, later = exercise(page, "units-and-weights"), exercise(page, "normalise")
        write(first, "choice = 'a'")
        write(later, "def my_normalise(X):\n    return ml.normalise(X)")
        times = [seconds(lambda cell=cell: press(cell)) for cell in (first, later)]
        assert finish(first) in ("Correct.", "Not right yet.") and finish(later) == "Correct."
        return times


def time_table(browser: Browser, address: str, file: Path) -> float:
    """In a new browser, from choosing the file to its report. Starting Python is included."""
    with browser.new_context() as context:
        form = visit(context.new_page(), f"{address}{OWN_DATA}.html").locator(".py-form")
        form.page.wait_for_selector("html[data-ready]", state="attached")
        form.get_by_label("Column to predict").fill("y")

        def choose_and_select() -> None:
            form.get_by_label("Table").set_input_files(file)
            finish(form)
            assert press(form).startswith("Done")

        return seconds(choose_and_select)


def write_table(file: Path, *, classes: bool) -> Path:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 20))
    y = X[:, :4] @ [3, -2, 1.5, 1] + 2 * rng.normal(size=500)
    header = ",".join([*(f"x{n}" for n in range(20)), "y"])
    np.savetxt(file, np.c_[X, y > 0 if classes else y], "%.4g", ",", header=header, comments="")
    return file


def weights(site: Path, fetched: set[str]) -> Table:
    rows = []
    for part, is_editor in (("the editor", True), ("Python, NumPy and the library", False)):
        names = [name for name in fetched if ("/editor/" in name) == is_editor]
        files = [(site / unquote(name)).read_bytes() for name in names if name.startswith("_page/")]
        sizes = [sum(map(len, files)), sum(len(gzip.compress(file)) for file in files)]
        rows.append([part, *(round(size / 1e6, 1) for size in sizes)])
    return Table("Megabytes fetched on first use", ["part", "as stored", "gzipped"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Path(sys.argv[1]) if sys.argv[1:] else Path(folder, "site")
        if not sys.argv[1:]:
            build_book(find_source(), site, only=[EXERCISES, OWN_DATA])
        with static_host(site) as address, sync_playwright() as playwright:
            browser, fetched = launch_chromium(playwright), set()
            first, later = np.median(
                [time_checks(browser, address, fetched) for _ in range(RUNS)], 0
            )
            rows = [["the first check", first, 10, ""], ["a later warm-up check", later, 1, ""]]
            for task, classes in (("a quantity", False), ("two classes", True)):
                file = write_table(Path(folder, "table.csv"), classes=classes)
                native = round(seconds(lambda file=file: select(file, "y")), 1)
                rows.append([f"500 × 20, {task}", time_table(browser, address, file), 60, native])
        rows = [[job, round(taken, 2), *rest] for job, taken, *rest in rows]
        header = ["job", "in the page", "aim", "outside it"]
        print(
            Table("Seconds, from a local server", header, rows), weights(site, fetched), sep="\n\n"
        )


if __name__ == "__main__":
    main()
