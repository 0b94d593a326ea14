"""Notebooks for Colab: their links, their first cell, and the branch that holds them."""

import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from bs4 import BeautifulSoup
from IPython.core.inputtransformer2 import TransformerManager

from mlrefined_book.classroom import course, versions
from mlrefined_book.site.colab import BRANCH, find_repository, setup_cell
from mlrefined_book.site.wheel import build_wheel

ROOT = Path(__file__).parents[2]
CHAPTERS = ROOT / "chapters"


@pytest.mark.parametrize(
    ("url", "variable", "expected"),
    [
        (None, "", None),
        (None, "ada/book", "ada/book"),
        ("https://github.com/ada/my.book.git", "other/book", "ada/my.book"),
        ("https://github.com/ada/book/", "", "ada/book"),
        ("https://gitlab.com/ada/book", "", None),
    ],
)
def test_the_repository_comes_from_the_settings_or_the_workflow(
    url, variable, expected, monkeypatch
):
    monkeypatch.setenv("GITHUB_REPOSITORY", variable)
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)
    assert find_repository({"repository": {"url": url}}) == expected


def test_a_link_opens_the_readers_notebook_which_installs_the_sites_wheel(
    tmp_path, write_tiny_book
):
    source, out = write_tiny_book(tmp_path / "source"), tmp_path / "out"
    with open(source / "_config.yml", "a") as config:
        config.write("repository: {url: 'https://github.com/ada/book'}\n")
    command = ["book", "--source", source, "--out", out, "--no-serve"]
    subprocess.run([sys.executable, "-m", "mlrefined_lib", *command], check=True)
    (wheel,) = out.glob("notebooks/*.whl")
    for folder in ("", "exercises/"):
        page = BeautifulSoup((out / f"{folder}01_größe.html").read_bytes(), "html.parser")
        assert page.find("a", string="Open in Colab")["href"] == (
            f"https://colab.research.google.com/github/ada/book/blob/{BRANCH}/"
            f"{folder}01_gr%C3%B6%C3%9Fe.ipynb"
        )
        notebook = nbformat.read(out / "notebooks" / f"{folder}01_größe.ipynb", as_version=4)
        nbformat.validate(notebook)
        first = notebook.cells[0].source
        assert f"https://github.com/ada/book/raw/{BRANCH}/{wheel.name}" in first
        assert ("sizes.csv" in first) == (folder == "")
        assert not any("quagga" in c.source or "assert" in c.source for c in notebook.cells)


@pytest.mark.parametrize("missing", [True, False])
def test_the_first_cell_installs_only_what_is_missing_and_brings_the_data(
    missing, tmp_path, monkeypatch
):
    name, table = "17_own_data.ipynb", "17_diabetes.csv"
    chapter = nbformat.read(CHAPTERS / name, as_version=4)
    cell = setup_cell(name, chapter, "ada/book", "a.whl", [table, "unread.csv"])
    code, magics = TransformerManager().transform_cell(cell.source), []
    shell = SimpleNamespace(run_line_magic=lambda magic, line: magics.append(magic))
    monkeypatch.chdir(tmp_path)
    if missing:
        monkeypatch.setattr("importlib.util.find_spec", lambda _: None)

    exec(code, {"get_ipython": lambda: shell})
    assert magics == ["pip"] * missing
    assert [file.name for file in tmp_path.iterdir()] == [table]
    assert Path(table).read_bytes() == (CHAPTERS / table).read_bytes()
    Path(table).write_text("mine")
    exec(code, {"get_ipython": lambda: shell})
    assert Path(table).read_text() == "mine"


def test_publishing_replaces_the_notebooks_and_keeps_earlier_wheels(tmp_path):
    def git(*arguments):
        return subprocess.check_output(["git", "-C", tmp_path, *arguments], text=True).split()

    git("init", "-q", "--bare", "origin")
    git("clone", "-q", "origin", "clone")
    for edition in ("1", "2"):
        folder = tmp_path / "clone" / edition
        (folder / "exercises").mkdir(parents=True)
        for name in (f"exercises/{edition}.ipynb", f"{edition}.whl"):
            (folder / name).write_text(edition)
        command = ["bash", ROOT / ".ci" / "publish-notebooks", edition]
        subprocess.run(command, cwd=folder.parent, check=True)
    published = git("--git-dir=origin", "ls-tree", "-r", "--name-only", BRANCH)
    assert published == ["1.whl", "2.whl", "exercises/2.ipynb"]
    assert git("--git-dir=origin", "rev-list", "--count", BRANCH) == ["1"]
    assert git("-C", "clone", "ls-files") == []


def test_the_wheel_leaves_out_a_teachers_unlisted_pages(tmp_path, write_tiny_book):
    source = write_tiny_book(tmp_path / "source")
    (source / "chapters" / "exam.ipynb").write_text("{}")
    with zipfile.ZipFile(build_wheel(source, tmp_path)) as archive:
        names = {Path(name).name for name in archive.namelist()}
    assert {"00_front.ipynb", "sizes.csv"} <= names and "exam.ipynb" not in names


def test_a_source_without_solutions_gives_the_same_course():
    for file in CHAPTERS.glob("exercises/*.ipynb"):
        whole = nbformat.read(file, as_version=4)
        expected, found = (
            [(cell.source, cell.metadata) for cell in course.graded_version(source, 1).cells]
            for source in (whole, versions.without_solutions(whole))
        )
        assert found == expected
