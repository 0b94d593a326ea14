"""What the page's scripts are told about a notebook: its cells, and which of them are answers."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from ..classroom.course import checks_in
from ..classroom.handout import reader_version
from ..classroom.versions import holds_answer, tags

NEEDS = Path(__file__).parent / "needs.json"
HEADING = re.compile(r"^## (?:[\d.]+ )?(.+)", re.MULTILINE)


def read_needs() -> dict[str, dict[str, str]]:
    """By page, the package lacked by each exercise or statement that NumPy alone cannot run."""
    return json.loads(NEEDS.read_bytes())


def describe(page: str, source: NotebookNode) -> dict[str, Any]:
    """The page's title, code cells, exercises and written answers. It holds no solution."""
    needs = read_needs().get(page, {})
    notebook = reader_version(page, source)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    cells = [
        {
            "id": cell.id,
            "source": cell.source,
            "hidden": bool(tags(cell) & {"hide-input", "hide-cell", "remove-input"}),
            "needs": next((needs[s] for s in _statements(cell.source) if s in needs), None),
        }
        for cell in code
    ]
    answers = {cell.id for cell in source.cells if holds_answer(cell)}
    exercises, written = [], []
    for number, (heading, section) in enumerate(_sections(notebook)):
        for place, cell in enumerate(section):
            later = [c for c in section[place:] if c.cell_type == "code"]
            if cell.id in answers and (check := next(filter(checks_in, later), None)):
                names = [name for name, _ in checks_in(check)]
                exercises.append(
                    {
                        "name": names[0],
                        "checks": names,
                        "title": heading,
                        "answer": code.index(cell),
                        "check": code.index(check),
                        "needs": next((needs[name] for name in names if name in needs), None),
                    }
                )
            elif "written" in tags(cell):
                checked = [name for c in section for name, _ in checks_in(c)]
                slug = "-".join(re.findall(r"\w+", heading.lower()))
                written.append(
                    {
                        "name": checked[0] if checked else f"{Path(page).name}/{slug}",
                        "id": cell.id,
                        "title": heading,
                        "section": number - 1,
                        "before": code.index(later[0]) if later else None,
                    }
                )
    title = re.search(r"^# (.+)", "\n".join(c.source for c in notebook.cells[:2]), re.MULTILINE)
    return {
        "title": title[1] if title else page,
        "cells": cells,
        "exercises": _numbered(exercises),
        "written": _numbered(written),
    }


def _sections(notebook: NotebookNode) -> Iterator[tuple[str, list[NotebookNode]]]:
    """The cells before the first `## ` heading, and then each heading with its cells."""
    heading, cells = "", list[NotebookNode]()
    for cell in notebook.cells:
        for found in HEADING.findall(cell.source) if cell.cell_type == "markdown" else []:
            yield heading, cells
            heading, cells = found, []
        cells.append(cell)
    yield heading, cells


def _statements(source: str) -> list[str]:
    with suppress(SyntaxError):  # IPython's magics are not Python
        return [ast.unparse(statement) for statement in ast.parse(source).body]
    return []


def _numbered(answers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Answers are stored by name, so a second of the same name becomes `name/2`."""
    seen = Counter[str]()
    for answer in answers:
        seen[answer["name"]] += 1
        if (count := seen[answer["name"]]) > 1:
            answer["name"] += f"/{count}"
    return answers
