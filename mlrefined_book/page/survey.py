"""Finding, by running them with NumPy alone, the exercises and cells that a page cannot run.

`python -m mlrefined_book.page.survey [PAGE ...]` records them in needs.json.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from mlrefined_lib.core.files import write_whole

from ..classroom.handout import read_notebook
from ..site.contents import read_contents
from ..source import find_source
from .layout import NEEDS, describe, read_needs
from .worker.session import NOT_IN_THE_PAGE

# In a process of its own, since this one has imported packages that a page lacks.
PROGRAM = f"""
import sys
sys.modules.update(dict.fromkeys({[*NOT_IN_THE_PAGE, "nbformat", "PIL", "pygments", "tqdm"]}))
from mlrefined_book.page.worker.serve import serve
serve(lambda event: print(event, file=sys.__stdout__))(sys.stdin.read())
"""


def survey(page: str, file: Path) -> dict[str, str]:
    """The package lacked by each exercise, and by each visible cell's first such statement.

    Exercises are run on their solutions. A figure's need of matplotlib is left out: the page
    sees that from its picture.
    """
    source = read_notebook(file)
    layout = describe(page, source)
    solved = {cell.id: cell.source for cell in source.cells}
    codes = [solved.get(cell["id"], cell["source"]) for cell in layout["cells"]]
    visible = [n for n, cell in enumerate(layout["cells"]) if not cell["hidden"]]
    events = _run(codes, visible, file.parent)
    if errors := [event["text"] for event in events if event["kind"] == "error"]:
        raise ValueError(f"{page} fails with NumPy alone:\n{errors[0]}")

    needs: dict[str, str] = {}
    lacks = [event for event in events if event["kind"] == "missing"]
    passed = {e["name"] for e in events if e["kind"] == "verdict" and e["status"] == "correct"}
    for exercise in layout["exercises"]:
        own = [e for e in events if e.get("cell") == exercise["check"]]
        needs |= {name: _cause(name, own) for name in exercise["checks"] if name not in passed}
        lacks = [e for e in lacks if e["cell"] not in (exercise["answer"], exercise["check"])]
    first = {e["cell"]: e for e in reversed(lacks) if e["package"] != "matplotlib"}
    return needs | {event["statement"]: event["package"] for event in first.values()}


def _run(codes: list[str], targets: list[int], folder: Path) -> list[dict[str, Any]]:
    """The events of running those cells as the page would."""
    request = {"cells": [{"source": code, "original": code} for code in codes], "targets": targets}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        input=json.dumps(request).encode(),
        stdout=subprocess.PIPE,
        cwd=folder,
        check=True,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def _cause(name: str, events: list[dict[str, Any]]) -> str:
    """The package for want of which a check did not accept its solution."""
    reply = "".join(event["text"] for event in events if event["kind"] == "text")
    named = [package for module, package in NOT_IN_THE_PAGE.items() if module in reply.lower()]
    causes = [event["package"] for event in events if event["kind"] == "missing"] + named
    if not causes:
        raise ValueError(f"{name} rejects its solution with NumPy alone:\n{reply}")
    return causes[0]


def main(only: list[str]) -> None:
    """Survey the pages whose names start with one of `only`, or all of them."""
    needs = read_needs() if only else {}
    for page, file in read_contents(find_source(), only)[1].items():
        if file.suffix == ".ipynb":
            needs[page] = survey(page, file)
            print(f"{page}: {len(needs[page])} marked", flush=True)
    marked = {page: marks for page, marks in needs.items() if marks}
    write_whole(NEEDS, f"{json.dumps(marked, indent=1, sort_keys=True)}\n".encode())


if __name__ == "__main__":
    main(sys.argv[1:])
