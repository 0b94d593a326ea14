"""What a reader waits for: importing, Ctrl-C, each chapter, the build and each page.

Run it with `python -m benchmarks.readers`, where the test extra is installed.
"""

import gzip
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mlrefined_book.classroom.handout import read_notebook
from mlrefined_book.site.execute import run_notebooks

from .harness import Table, duration

CHAPTERS = Path(__file__).parents[1] / "chapters"
LONG_RUNS = {
    "boosting, 100,000 × 100": "ml.boosting(tall)",
    "ℓ1 softmax path, 100,000 × 100": "ml.regularization_path(tall)",
    "SVM-RFE, 100,000 × 100": "ml.rfe(tall)",
    "ℓ1-SVM, 100,000 × 100": "ml.l1_svm(tall)",
    "kernel RFE, 2,000 × 500": "ml.rfe(ml.make_madelon(), learner=ml.svm(kernel='gaussian'))",
    "stability selection, 100,000 × 100": "ml.stability_selection(ml.boosting, tall, size=20)",
}
SET_UP = (
    "import mlrefined_lib as ml; tall = ml.make_correlated(100_000, 100, task='classification')"
)


def wall_time(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def importing() -> Table:
    table = Table("Starting Python and importing", ["Statement", "Time", "Against NumPy"])
    statements = [
        "import numpy",
        "import numpy, mlrefined_lib",
        "from mlrefined_lib import boosting, regularization_path, rfe, cross_validate",
    ]
    times = [min(wall_time("-c", statement) for _ in range(9)) for statement in statements]
    for statement, seconds in zip(statements, times, strict=True):
        table.rows.append([f"`{statement}`", duration(seconds), f"{seconds / times[0]:.1f}×"])
    return table


def interrupting() -> Table:
    table = Table("Ctrl-C, a second and a half into a run", ["Run", "Time until Python has exited"])
    for name, call in LONG_RUNS.items():
        command = [sys.executable, "-c", f"{SET_UP}; print(flush=True)\nwhile True: {call}"]
        with subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process:
            process.stdout.readline()
            time.sleep(1.5)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
            process.wait()
            table.rows.append([name, duration(time.perf_counter() - start)])
    return table


def reading() -> Table:
    table = Table("The chapters", ["Chapter", "Notebook's run", "Page, gzipped"])
    with tempfile.TemporaryDirectory() as site:
        build = wall_time("-m", "mlrefined_lib", "book", "--out", site, "--no-serve")
        for file in sorted(CHAPTERS.glob("*.ipynb")):
            start = time.perf_counter()
            run_notebooks(CHAPTERS, {file.name: read_notebook(file)}, timeout=None)
            seconds = time.perf_counter() - start
            page = Path(site, "index.html" if file.name.startswith("00") else f"{file.stem}.html")
            weight = len(gzip.compress(page.read_bytes())) / 1000
            table.rows.append([file.stem, f"{seconds:.0f} s", f"{weight:.0f} KB"])
    table.notes.append(f"The whole book builds in {build:.0f} s on {os.cpu_count()} cores.")
    return table


if __name__ == "__main__":
    print(importing(), interrupting(), reading(), sep="\n\n")
