"""Handing out the notebooks, without ever overwriting a student's work."""

import copy
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlrefined_lib.core.files import write_whole

from .manifest import files_in, fingerprint, read_manifest, write_manifest
from .versions import student_version, tags

MANIFEST = ".mlrefined-notebooks.json"
BOOK_ONLY = (".md", ".bib")
LINK_TO_PAGE = re.compile(r"\[([^\]]+)\]\([\w./-]+\.md(?:#[\w-]+)?\)")


class Outcome(Enum):
    """What handing out did with one file."""

    NEW = "new"
    UPDATED = "updated"
    CURRENT = "up to date"
    KEPT = "kept as you changed it"
    KEPT_BUT_OLD = "kept as you changed it (a newer version exists)"


def hand_out(chapters: Path, folder: Path) -> Iterator[tuple[str, Outcome]]:
    """Write the chapters, exercises and data files into `folder`, yielding what became of each."""
    if folder.resolve().is_relative_to(chapters.resolve()):
        raise ValueError(f"{folder} holds the book's own notebooks: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    handed = read_manifest(folder / MANIFEST)
    try:
        for name, content in handouts(chapters):
            file, newest = folder / name, fingerprint(content)
            present = fingerprint(file.read_bytes()) if file.exists() else None
            if present == newest:
                outcome = Outcome.CURRENT
            elif present in (None, handed.get(name)):
                write_whole(file, content)
                outcome = Outcome.UPDATED if present else Outcome.NEW
            else:
                # The record stays as it is: it says which version the changes started from.
                yield name, Outcome.KEPT if handed.get(name) == newest else Outcome.KEPT_BUT_OLD
                continue
            handed[name] = newest
            yield name, outcome
    finally:
        write_manifest(folder / MANIFEST, handed)


def handouts(chapters: Path) -> Iterator[tuple[str, bytes]]:
    """Each file that a student gets, by its path."""
    for name, file in files_in(chapters).items():
        if file.suffix == ".ipynb":
            yield name, notebook_bytes(reader_version(name, read_notebook(file)))
        elif is_data(name):
            yield name, file.read_bytes()


def is_data(name: str) -> bool:
    """Whether this path in chapters/ is a file that the notebooks read, and so goes with them."""
    return not name.endswith((".ipynb", *BOOK_ONLY)) and not name.startswith("exercises/checks/")


def is_exercises(name: str) -> bool:
    """Whether this path in chapters/ is a notebook of exercises, whose source holds solutions."""
    return name.startswith("exercises/")


def reader_version(name: str, notebook: NotebookNode) -> NotebookNode:
    """The notebook at this path in chapters/, as a reader should get it."""
    notebook = student_version(notebook) if is_exercises(name) else copy.deepcopy(notebook)
    # These cells assert the numbers in the prose, so they would fail as soon as one is changed.
    notebook.cells = [c for c in notebook.cells if "remove-cell" not in tags(c)]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":  # the Markdown pages are not handed out
            cell.source = LINK_TO_PAGE.sub(r"\1", cell.source)
        if "hide-input" in tags(cell):
            cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
    return notebook


def read_notebook(file: Path) -> NotebookNode:
    """Read a notebook, naming the file if it is not one."""
    try:
        return nbformat.read(file, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{file} is not a notebook: {error}") from error


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """A notebook as the content of its file, the same on every system."""
    return f"{nbformat.writes(notebook)}\n".encode()
