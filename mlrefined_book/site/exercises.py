"""The figures on a page of exercises. They come from the student's version, never a solution."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_notebook

# An indented figure waits for the student's answer, so running it would show nothing.
DRAWS = re.compile(r"^ml\.(slider|figure|plot)\(", re.MULTILINE)


def cells_for_figures(page: NotebookNode) -> NotebookNode:
    """A notebook of the page's own cells as far as its last figure: running it fills them in."""
    drawing = [n for n, cell in enumerate(page.cells) if _draws(cell)]
    notebook = new_notebook()
    notebook.cells = page.cells[: max(drawing, default=-1) + 1]
    return notebook


def keep_only_figures(page: NotebookNode) -> None:
    """Drop what the other cells printed, such as "not attempted"."""
    for cell in page.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if _draws(cell) and "data" in out]


def _draws(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and DRAWS.search(cell.source) is not None
