"""The worker's Python, run here."""

import json
import sys
from itertools import count

import pytest

from mlrefined_book.page.worker import output
from mlrefined_book.page.worker.serve import serve
from mlrefined_book.page.worker.session import Cell, Session


@pytest.fixture
def run():
    """Run cells in one session. Gives what each showed, as text."""
    events = []
    session = Session(events.append)

    def run(cells, *targets):
        events.clear()
        cells = [Cell(cell, cell) if isinstance(cell, str) else cell for cell in cells]
        session.run(cells, targets or [len(cells) - 1])
        shown = {event["cell"]: "" for event in events if "cell" in event}
        for event in filter(lambda event: "cell" in event, events):
            shown[event["cell"]] += event.get("text") or event.get("package") or ""
        return shown

    run.events = events
    return run


def test_only_what_is_needed_runs_and_silently(run):
    assert run(["x = 2\nprint('set')", "1 / 0", "x * 3"]) == {2: "6\n"}


def test_a_needed_cell_runs_once_and_a_later_cell_cannot_spoil_it(run):
    first = "import numpy as np\nrng, w = np.random.default_rng(), np.zeros(1)"
    cells = [first, "w += 1\nprint(w, rng.normal())"]
    assert run(cells) == run(cells) and run(cells)[1].startswith("[1.]")


def test_a_name_that_an_edit_removed_is_gone(run):
    assert run(["x = 1", "x"]) == {1: "1\n"}
    assert "NameError" in run([Cell("y = 1", "x = 1"), "x"])[1]


def test_an_edit_redraws_what_follows_from_it_and_dates_the_rest(run):
    follow = [Cell(code, code, redraws=True) for code in ("print(y)", "print(z)")]
    cells = [Cell("x = 5", "x = 1"), "y = 2 * x", "z = 0", *follow, "print(x)"]
    assert run(cells, 0) == {0: "", 1: "", 3: "10\n"}
    assert run.events[0] == {"kind": "stale", "cells": [0, 1, 3, 5]}


def test_an_error_in_a_needed_cell_is_shown_under_the_one_that_was_run(run):
    shown = run(["x = 1\nx = x / 0", "print(x)"])
    assert "An earlier cell" in shown[1] and "Line 2:\n    x = x / 0\nZeroDivision" in shown[1]


def test_a_missing_package_stops_only_the_statements_that_use_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    hidden = "import matplotlib as m\nx = 2\ndef draw():\n    m.use()\ndraw()\ny = x + 1"
    assert run([hidden, "print(y)\ndraw()\nprint(x)"]) == {1: "3\nmatplotlib2\n"}
    assert "ModuleNotFoundError" in run(["import nmupy"])[0]


def test_a_flood_keeps_its_start_and_its_end(run):
    text = run(["for n in range(50_000):\n    print(n)"])[0]
    assert text.startswith("0\n1\n") and text.endswith("49999\n") and "left out" in text
    assert len(run.events) < 1000


def test_checking_in_a_loop_is_a_flood_too(run):
    run(["import mlrefined_lib as ml\nfor _ in range(600):\n    ml.check('normalise', None)"])
    kinds = [event["kind"] for event in run.events]
    assert kinds.count("verdict") < 400 and kinds[-3:] == ["text", "verdict", "end"]


def test_an_answer_that_fails_is_not_checked(run):
    assert list(run([Cell("1 / 0", "x = 1"), "x"], 0, 1)) == [0]


def test_warnings_are_shown_on_every_run(run):
    cells = ["import warnings\nwarnings.simplefilter('default')\nwarnings.warn('careful')"]
    assert run(cells) == run(cells) == {0: "UserWarning: careful\n"}


def test_the_outer_loop_drives_the_progress_bar_without_tqdm(monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm", None)
    monkeypatch.setattr(output, "monotonic", count().__next__)
    loops = "[list(progress('xyz', 'inner')) for _ in progress('ab', 'outer')]"
    code, posted = f"from mlrefined_lib.core.progress import progress\n{loops}", []
    serve(posted.append)(json.dumps({"cells": [{"source": code, "original": ""}], "targets": [0]}))
    events = map(json.loads, posted)
    bars = [(e["label"], e["done"], e["total"]) for e in events if e["kind"] == "progress"]
    assert bars == [("outer", 1, 2), ("outer", 2, 2)]
