"""`mlrefined notebooks`: what a student gets, and what survives getting it again."""

import nbformat
import pytest

from mlrefined_book.classroom.handout import MANIFEST
from mlrefined_lib import cli

CHAPTER, FRONT, EXERCISES = "01_größe.ipynb", "00_front.ipynb", "exercises/01_größe.ipynb"


@pytest.fixture
def source(tmp_path, write_tiny_book):
    return write_tiny_book(tmp_path / "source")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "mes cahiers d'été"


@pytest.fixture
def hand_out(source, folder, capsys):
    def run(status=0):
        assert cli.main(["notebooks", str(folder), "--source", str(source)]) == status
        return "".join(capsys.readouterr())

    return run


def edit(file):
    notebook = nbformat.read(file, as_version=4)
    notebook.cells[0].source += f"\n\nEdited in {file.parent.name}."
    nbformat.write(notebook, file)
    return file.read_bytes()


def test_a_student_gets_notebooks_and_data_but_no_solutions_or_assertions(hand_out, folder):
    assert "4 new" in hand_out()
    names = {file.relative_to(folder).as_posix() for file in folder.rglob("*.*")}
    assert names == {CHAPTER, FRONT, EXERCISES, "sizes.csv", MANIFEST}
    exercises = (folder / EXERCISES).read_text(encoding="utf-8")
    assert "stripes" in exercises
    assert "quagga" not in exercises
    assert "okapi" not in exercises
    cells = nbformat.read(folder / CHAPTER, as_version=4).cells
    assert not any("assert" in cell.source for cell in cells)
    assert cells[-1].metadata.jupyter.source_hidden


def test_a_link_to_a_page_that_is_not_handed_out_becomes_text(hand_out, source, folder):
    text = "[The slides](slides.md#top), [front](00_front.ipynb), [web](https://example.org/a.md)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    nbformat.write(notebook, source / "chapters" / CHAPTER)
    hand_out()
    (cell,) = nbformat.read(folder / CHAPTER, as_version=4).cells
    assert cell.source == "The slides, [front](00_front.ipynb), [web](https://example.org/a.md)"


def test_changes_are_kept_and_deleted_files_come_back(hand_out, folder):
    hand_out()
    mine = edit(folder / CHAPTER)
    (folder / FRONT).unlink()
    report = hand_out()
    assert (folder / CHAPTER).read_bytes() == mine
    assert f"{FRONT}: new" in report
    assert f"{CHAPTER}: kept" in report
    assert "newer" not in report


def test_an_upgrade_updates_untouched_files_and_names_the_changed_ones(hand_out, source, folder):
    hand_out()
    mine = edit(folder / CHAPTER)
    edit(source / "chapters" / CHAPTER)
    edit(source / "chapters" / FRONT)
    assert f"{FRONT}: updated" in hand_out()
    assert "Edited in chapters" in (folder / FRONT).read_text()
    assert f"{CHAPTER}: kept as you changed it (a newer version exists)" in hand_out()
    assert (folder / CHAPTER).read_bytes() == mine


def test_a_file_that_was_there_first_is_kept(hand_out, folder):
    folder.mkdir()
    (folder / "sizes.csv").write_text("mine")
    hand_out()
    hand_out()
    assert (folder / "sizes.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("record", "message"), [("{", "is damaged"), ('{"format": 2}', "a newer mlrefined")]
)
def test_a_record_that_cannot_be_read_changes_nothing(hand_out, folder, record, message):
    folder.mkdir()
    (folder / MANIFEST).write_text(record)
    assert message in hand_out(status=1)
    assert [file.read_text() for file in folder.iterdir()] == [record]


def test_the_source_is_never_the_target(source, capsys):
    assert cli.main(["notebooks", str(source / "chapters"), "--source", str(source)]) == 1
    assert "the book's own notebooks" in capsys.readouterr().err
