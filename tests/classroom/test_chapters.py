"""The book's own notebooks as a student gets them. `make test` also runs them: see conftest.py."""

import subprocess
import sys
from pathlib import Path

import nbformat

from mlrefined_book import cli

CHAPTERS = Path(__file__).parents[2] / "chapters"


def test_no_handout_uses_a_name_that_only_a_hidden_cell_defines(tmp_path):
    assert cli.main(["notebooks", str(tmp_path)]) == 0
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_hidden_cells_store_no_output_that_would_go_uncompared():
    for file in CHAPTERS.glob("*.ipynb"):
        for cell in nbformat.read(file, as_version=4).cells:
            if "remove-cell" in cell.metadata.get("tags", []):
                assert not cell.get("outputs"), (file.name, cell.id)


def test_the_checks_are_in_no_handout_or_course(tmp_path):
    for command in ("notebooks", "course"):
        assert cli.main([command, str(tmp_path / command)]) == 0
    assert list(CHAPTERS.glob("exercises/checks/*.py"))
    assert [file.name for file in tmp_path.rglob("*.py*")] == ["nbgrader_config.py"]
