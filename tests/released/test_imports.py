"""Whatever a released notebook imports can still be imported, under its released name.

To record what today's notebooks import, run this file: python tests/released/test_imports.py
"""

import ast
import json
from pathlib import Path

import nbformat
import pytest

import mlrefined_lib as ml
from mlrefined_book.site.colab import COPY_DATA
from mlrefined_lib.core.files import write_whole

RECORD = Path(__file__).parent / "imports.json"
IMPORTS = json.loads(RECORD.read_text(encoding="utf-8"))
CHAPTERS = Path(__file__).parents[2] / "chapters"
NOTEBOOKS = sorted([*CHAPTERS.glob("*.ipynb"), *CHAPTERS.glob("exercises/*.ipynb")])
PACKAGES = ("mlrefined_lib", "mlrefined_book")
PUBLIC = {("mlrefined_lib", name) for name in [*ml.__all__, "__version__"]}
RECORDED = {(module, name) for module, names in IMPORTS.items() for name in names}


def inner_imports(code):
    """Each (module, name) that `code` takes from our packages, beyond the public names."""
    found = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom):
            found |= {(node.module, alias.name) for alias in node.names}
        elif isinstance(node, ast.Import):
            found |= {alias.name.rpartition(".")[::2] for alias in node.names}
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "ml":
            found.add(("mlrefined_lib", node.attr))
    return {(module, name) for module, name in found if module.startswith(PACKAGES)} - PUBLIC


def imports_of(file, hidden):
    """What a notebook's hidden cells import, or what its other cells do."""
    cells = [c for c in nbformat.read(file, as_version=4).cells if c.cell_type == "code"]
    code = [c.source for c in cells if ("remove-cell" in c.metadata.get("tags", [])) == hidden]
    return inner_imports("\n".join(code))


@pytest.mark.parametrize("module", IMPORTS)
def test_a_released_import_still_works(module):
    found = {}
    exec(f"from {module} import {', '.join(IMPORTS[module])}", found)
    assert set(IMPORTS[module]) <= set(found)


@pytest.mark.parametrize("hidden", [False, True], ids=["visible cells", "hidden cells"])
def test_notebooks_import_only_public_or_recorded_names(hidden):
    unrecorded = {file: imports_of(file, hidden) - RECORDED for file in NOTEBOOKS}
    assert {file: names for file, names in unrecorded.items() if names} == {}


def test_the_first_cell_for_colab_imports_only_recorded_names():
    assert set() < inner_imports(COPY_DATA.format(files={})) <= RECORDED


def test_every_way_to_reach_inside_is_noticed():
    code = """
import numpy.linalg, mlrefined_lib as ml, mlrefined_lib.core.task
from mlrefined_lib import boosting, tuned
def f(): from mlrefined_book.cli import main
ml.selection.rfe, ml.rfe"""
    assert inner_imports(code) == {
        ("mlrefined_lib.core", "task"),
        ("mlrefined_lib", "tuned"),
        ("mlrefined_book.cli", "main"),
        ("mlrefined_lib", "selection"),
    }


if __name__ == "__main__":
    today = set().union(*(imports_of(file, False) | imports_of(file, True) for file in NOTEBOOKS))
    record = {}
    for module, name in sorted(RECORDED | today):
        record.setdefault(module, []).append(name)
        if (module, name) not in RECORDED:
            print(f"Recorded: from {module} import {name}")
    write_whole(RECORD, f"{json.dumps(record, indent=1)}\n".encode())
