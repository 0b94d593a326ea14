"""The versions of an exercise notebook, all made from the one source that holds its solutions.

In the source, code between BEGIN SOLUTION and END SOLUTION lines is the student's to write.
Markdown cells are tagged "hint", "solution" (a worked explanation) or "written" (the solution
to a question that is answered in words).
"""

import ast
import copy
import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

SOLUTION = re.compile(r"^( *)# *#* BEGIN SOLUTION\n(.*?)^ *# *#* END SOLUTION$", re.M | re.S)
YOUR_ANSWER = "*Double-click here and write your answer.*"


def tags(cell: NotebookNode) -> set[str]:
    """The cell's tags."""
    return set(cell.metadata.get("tags", []))


def holds_answer(cell: NotebookNode) -> bool:
    """Whether this is a code cell for the student to complete."""
    return cell.cell_type == "code" and "BEGIN SOLUTION" in cell.source


def starter(source: str) -> str:
    """A code cell with a blank in place of each solution."""
    blanked = SOLUTION.sub(_blank, source)
    if re.search("(BEGIN|END) SOLUTION", blanked):
        raise ValueError(f"BEGIN SOLUTION and END SOLUTION do not pair up in:\n{source}")
    return blanked


def without_solutions(source: NotebookNode) -> NotebookNode:
    """A source whose solutions are blanks, from which the same handouts and courses are made."""
    notebook = copy.deepcopy(source)
    notebook.cells = [c for c in notebook.cells if not tags(c) & {"solution", "remove-cell"}]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            blanked = SOLUTION.sub(
                lambda m: f"{m[1]}# BEGIN SOLUTION\n{_blank(m)}\n{m[1]}# END SOLUTION", cell.source
            )
            cell.update(source=blanked, outputs=[], execution_count=None)
        elif "written" in tags(cell):
            cell.source = YOUR_ANSWER
    return notebook


def student_version(source: NotebookNode) -> NotebookNode:
    """The notebook to hand out: blanks to fill in, folded hints and no solutions."""
    notebook = without_solutions(source)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = starter(cell.source)
        elif "hint" in tags(cell):
            cell.source = _folded("Hint", cell.source)
    return notebook


def web_version(source: NotebookNode, solutions: bool = True) -> NotebookNode:
    """The notebook for the web page: each exercise ends with its folded worked solution."""
    notebook = student_version(source)
    shown = {cell.id: cell for cell in notebook.cells if "written" not in tags(cell)}
    notebook.cells = []
    worked: list[str] = []

    def end_exercise() -> None:
        if worked and solutions:
            cell = new_markdown_cell(_folded("Worked solution", "\n\n".join(worked)))
            cell.id = f"solution-{len(notebook.cells)}"
            notebook.cells.append(cell)
        worked.clear()

    for cell in source.cells:
        if tags(cell) & {"solution", "written"}:
            worked.append(cell.source)
        elif holds_answer(cell):
            code = SOLUTION.sub(lambda match: match[2].rstrip("\n"), cell.source)
            worked.append(f"```python\n{code}\n```")
        elif cell.cell_type == "markdown" and cell.source.startswith("## "):
            end_exercise()
        if cell.id in shown:
            notebook.cells.append(shown[cell.id])
    end_exercise()
    return notebook


def _blank(solution: re.Match[str]) -> str:
    indent, code = solution.groups()
    if indent:
        return f"{indent}raise NotImplementedError  # replace this line with your code"
    last = ast.parse(code).body[-1]
    if not (isinstance(last, ast.Assign) and isinstance(last.targets[0], ast.Name)):
        raise ValueError(f"a solution outside a function must end `name = value`:\n{code}")
    return f"{last.targets[0].id} = ...  # replace the dots with your answer"


def _folded(summary: str, markdown: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{markdown}\n\n</details>"
