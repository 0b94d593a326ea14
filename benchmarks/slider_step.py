"""How long a slider's step takes, from the key or the drag to the painted picture.

Run it with `python -m benchmarks.slider_step`, where the test extra and Chromium are installed.
"""

import gzip
import inspect
import tempfile
from pathlib import Path

import numpy as np
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import Locator, sync_playwright

import mlrefined_lib as ml
from mlrefined_book.site.chromium import launch_chromium
from mlrefined_lib.core.tables import Table

from .lab import jupyterlab

STEPS = 19

# Each step waits for the picture to change, and then for the frame that paints it.
TIMER = """async (figure, steps) => {
  const range = figure.querySelector("input[type=range]");
  const key = () => new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
  const times = [];
  for (let step = 0; step < steps; step++) {
    const changed = new Promise((done) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(done));
      });
      const picture = figure.querySelector(".widget-html-content, .mlr-stage");
      observer.observe(picture, { childList: true });
    });
    const began = performance.now();
    range?.stepUp();
    if (range) range.dispatchEvent(new Event("input"));
    else figure.querySelector("[role=slider]").dispatchEvent(key());
    await changed;
    times.push(performance.now() - began);
    await new Promise((done) => setTimeout(done, 100));
  }
  return times;
}"""


def boston_path():
    boston = ml.load_dataset("boston")
    return ml.slider(ml.regularization_path(boston, lams=np.linspace(0, 2, 50)), start=0)


def two_panels_of_300_points():
    points = np.random.default_rng(0).normal(size=(2, 300))

    def draw(scale, left, right):
        left.scatter(*(scale * points), s=10)
        left.set(xlim=(-4, 4), ylim=(-4, 4))
        right.hist(scale * points[0], bins=np.linspace(-4, 4, 21))

    return ml.slider(draw, np.linspace(0.1, 1, 20), panels=2)


def milliseconds(figure: Locator) -> list[float]:
    """The median step by the clock, and the mean CPU time of the page's own thread."""
    figure.scroll_into_view_if_needed()
    session = figure.page.context.new_cdp_session(figure.page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = figure.evaluate(TIMER, STEPS)
    metrics = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    return [round(np.median(times)), round(1000 * metrics["TaskDuration"] / STEPS)]


def main() -> None:
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyterlab(Path(folder)) as run,
        sync_playwright() as playwright,
    ):
        page = launch_chromium(playwright).new_page()
        for make in (boston_path, two_panels_of_300_points):
            file = Path(folder, "slider.html")
            make().save(file)
            page.goto(file.as_uri())
            static = milliseconds(page.locator(".mlr-slider"))
            imports = "import numpy as np, mlrefined_lib as ml"
            cell = new_code_cell(f"{imports}\n{inspect.getsource(make)}\n{make.__name__}()")
            run(page, new_notebook(cells=[cell]))
            page.locator(".mlr-figure").get_by_role("slider").wait_for()
            live = milliseconds(page.locator(".mlr-figure.widget-box"))
            kilobytes = len(gzip.compress(file.read_bytes())) // 1000
            rows.append([make.__name__.replace("_", " "), *static, *live, kilobytes])
    header = ["slider", "page", "page CPU", "live", "live CPU", "KB gzipped"]
    print(Table(f"Milliseconds a step, over {STEPS} steps", header, rows))


if __name__ == "__main__":
    main()
