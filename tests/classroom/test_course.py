"""A whole round of grading, with the real nbgrader."""

import csv
import errno
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from mlrefined_book.classroom.course import lay_out_course

CHAPTERS = Path(__file__).parents[2] / "chapters"
NAME = "01_costs"


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    subprocess.run([sys.executable, "-m", "mlrefined_lib", "course", folder], check=True)
    nbgrader(folder, "generate_assignment", "*")
    return folder


def submit(course, student, answer):
    """Hand in the released notebook with `answer(solution)` in each answer cell."""
    source = nbformat.read(CHAPTERS / "exercises" / f"{NAME}.ipynb", as_version=4)
    solutions = {cell.id: cell.source for cell in source.cells}
    notebook = nbformat.read(course / "release" / NAME / f"{NAME}.ipynb", as_version=4)
    for cell in notebook.cells:
        if (
            answer
            and cell.cell_type == "code"
            and cell.metadata.get("nbgrader", {}).get("solution")
        ):
            cell.source = answer(solutions[cell.id])
    folder = course / "submitted" / student / NAME
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{NAME}.ipynb")


def test_every_assignment_is_released_with_its_starters_and_without_its_tests(course):
    released = sorted(course.glob("release/*/*.ipynb"))
    assert [f.name for f in released] == sorted(f.name for f in CHAPTERS.glob("exercises/*.ipynb"))
    for file in released:
        text = file.read_text(encoding="utf-8")
        assert "replace th" in text and "assert ml.check" not in text and "SOLUTION" not in text


def test_right_wrong_empty_and_endless_notebooks_get_their_marks(course):
    submit(course, "right", lambda code: code)
    submit(
        course, "wrong", lambda code: code.replace("w - alpha", "w + alpha").replace('"c"', '"a"')
    )
    submit(course, "empty", None)
    submit(course, "endless", lambda code: code.replace("history = [w]", "while True: pass"))
    nbgrader(course, "autograde", NAME, "--Execute.timeout=10")
    nbgrader(course, "export")
    with open(course / "grades.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == NAME]
    # Five checks worth 1 + 1 + 2 + 2 + 3, and a derivation worth 2 that awaits the teacher.
    marks = {row["student_id"]: float(row["score"]) for row in rows}
    assert marks == {"right": 9, "wrong": 6, "empty": 0, "endless": 7}
    assert {float(row["max_score"]) for row in rows} == {11}


def test_laying_out_again_keeps_the_teachers_changes(tmp_path):
    edited, lost, *_ = lay_out_course(CHAPTERS, tmp_path)
    edited.write_text("# mine")
    lost.unlink()
    assert lay_out_course(CHAPTERS, tmp_path) == [lost] and edited.read_text() == "# mine"


def test_a_course_is_whole_when_laid_out_again_after_the_disk_filled(tmp_path, monkeypatch):
    write_bytes, room = Path.write_bytes, 30_000

    def write_until_full(file, content):
        nonlocal room
        write_bytes(file, content[:room])
        room -= len(content)
        if room < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", write_until_full)
        lay_out_course(CHAPTERS, tmp_path)
    lay_out_course(CHAPTERS, tmp_path)
    notebooks = sorted(tmp_path.glob("source/*/*"))
    assert [f.name for f in notebooks] == sorted(f.name for f in CHAPTERS.glob("exercises/*.ipynb"))
    for file in notebooks:
        nbformat.validate(nbformat.read(file, as_version=4))


def test_a_notebook_that_was_cut_short_is_named_and_left_alone(tmp_path):
    cut = lay_out_course(CHAPTERS, tmp_path)[1]
    cut.write_text('{"cells": [')
    with pytest.raises(ValueError, match=rf"{cut.name} is damaged"):
        lay_out_course(CHAPTERS, tmp_path)
    assert cut.read_text() == '{"cells": ['
