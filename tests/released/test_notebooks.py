"""The code of each released chapter and exercise, hidden cells too, runs on today's library."""

import ast
import gzip
import json
import runpy
import shutil
from pathlib import Path

import pytest

import mlrefined_lib as ml
from mlrefined_lib.figures.panels import Panels

HERE = Path(__file__).parent
SHORT_CUTS = runpy.run_path(HERE.parent / "skip_rendering.py")
RELEASED = {
    f"{file.name.partition('.')[0]}/{name}": cells
    for file in sorted(HERE.glob("notebooks_*.json.gz"))
    for name, cells in json.loads(gzip.decompress(file.read_bytes())).items()
}

# Hidden assertions that held a wrong result, each with what is right.
CORRECTIONS = {
    # The lasso's path skipped sizes. With 10 of 200 features on every half, the bound is 1.
    "notebooks_1/15_stability": ("0.7 < stable.bound < 1", "np.isclose(stable.bound, 1)"),
}


def run_cell(code, name, namespace):
    """Run a cell as a notebook does, which shows the value of its last expression."""
    tree = ast.parse(code)
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        last.value = ast.Call(ast.Name("display", ast.Load()), [last.value], [])
    exec(compile(ast.fix_missing_locations(tree), name, "exec"), namespace)


def display(*values):
    for value in values:
        repr(value)
        if hasattr(value, "_repr_html_"):
            value._repr_html_()


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_notebook_runs_and_its_solutions_pass(name, tmp_path, monkeypatch):
    shutil.copy(HERE.parents[1] / "chapters" / "17_diabetes.csv", tmp_path)
    folder = tmp_path / Path(name.partition("/")[2]).parent
    folder.mkdir(exist_ok=True)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(Panels, "render", SHORT_CUTS["draw_without_rendering"])

    check, verdicts = ml.check, {}

    def record(exercise, answer, **options):
        verdicts[exercise] = check(exercise, answer, **options)
        return verdicts[exercise]

    monkeypatch.setattr(ml, "check", record)
    namespace = {"display": display, "__name__": "__main__"}
    for number, code in enumerate(RELEASED[name], start=1):
        code = code.replace(*CORRECTIONS[name]) if name in CORRECTIONS else code
        run_cell(code, f"{name}, code cell {number}", namespace)
    assert [exercise for exercise, verdict in verdicts.items() if not verdict] == []
    assert len(verdicts) == "".join(RELEASED[name]).count("ml.check(")
