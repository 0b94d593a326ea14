"""The wheel, installed outside the checkout in a folder with a space and an accent in its name."""

import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlrefined_book.site.wheel import PROJECT_FILES

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that holds the installed package. Its dependencies are this environment's."""
    folder = tmp_path_factory.mktemp("wheel")
    python = [sys.executable, "-m"]
    subprocess.run(
        [*python, "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    (wheel,) = folder.glob("*-py3-none-any.whl")
    target = folder / "mon café"
    options = ["--no-deps", "--no-index", "--no-compile", "--quiet", "--target", target]
    subprocess.run([*python, "pip", "install", *options, wheel], check=True)
    return target


def start(installed, cwd, *arguments):
    return subprocess.Popen(
        [sys.executable, installed / "bin" / "mlrefined", *arguments],
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"},
        stdout=subprocess.PIPE,
        text=True,
    )


def snapshot(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_the_wheel_carries_the_whole_library_and_book(installed):
    def names(folder):
        files = [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]
        return {f for f in files if not re.search(r"__pycache__|(^|/)\.", f.as_posix())}

    book = {Path("_book", "chapters", name) for name in names(ROOT / "chapters")}
    book |= {Path("_book", name) for name in ("_config.yml", "_toc.yml", *PROJECT_FILES)}
    assert names(installed / "mlrefined_lib") == names(ROOT / "mlrefined_lib")
    assert names(installed / "mlrefined_book") == names(ROOT / "mlrefined_book") | book


def test_it_hands_out_the_notebooks_that_it_carries(installed, tmp_path):
    marker = installed / "mlrefined_book" / "_book" / "chapters" / "from_the_wheel.csv"
    marker.write_text("not in the checkout")
    with start(installed, tmp_path, "notebooks", "à moi") as command:
        command.communicate()
    marker.unlink()
    assert command.returncode == 0
    for name in (marker.name, "02_boosting.ipynb", "exercises/01_costs.ipynb"):
        assert (tmp_path / "à moi" / name).is_file()


def test_it_builds_and_serves_a_book_without_writing_to_itself(
    installed, tmp_path, write_tiny_book
):
    source = write_tiny_book(tmp_path / "édition 2")
    before = snapshot(installed), snapshot(source)
    options = ["--source", source.name, "--out", "le livre", "--port", "0"]
    with start(installed, tmp_path, "book", *options) as command:
        try:
            printed = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in command.stdout)
            address = next(filter(None, printed))[0]
            opener = build_opener(ProxyHandler({}))
            front, chapter = (
                opener.open(address + page, timeout=60).read().decode()
                for page in ("", "01_gr%C3%B6%C3%9Fe.html")
            )
        finally:
            command.terminate()
    assert front == (tmp_path / "le livre" / "index.html").read_text(encoding="utf-8")
    assert 'href="bibliography.html#ref-tibshirani1996"' in front
    assert re.search(r'href="01_gr%C3%B6%C3%9Fe.html"><span[^>]*>Chapter 1<', front)
    assert re.search(r'href="index.html"><span[^>]*>front<', chapter)
    assert re.findall(r'href="#((?:result|equation|algorithm)-1-1)"', chapter) == [
        "result-1-1",
        "equation-1-1",
    ]
    assert 'id="result-1-1"' in chapter and 'id="equation-1-1"' in chapter
    (wheel,) = (tmp_path / "le livre" / "notebooks").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        carried = set(archive.namelist())
    assert {
        "mlrefined_lib/__init__.pyi",
        "mlrefined_book/_book/pyproject.toml",
        "mlrefined_book/_book/chapters/01_größe.ipynb",
        "mlrefined_book/_book/chapters/exercises/checks/01_costs.py",
    } <= carried
    for shown in ("ROOMS,PRICE", "mlr-slider", "slides/01_gr"):
        assert shown in chapter
    assert (snapshot(installed), snapshot(source)) == before


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    extras = project["optional-dependencies"]
    del extras["benchmarks"]  # pinned apart, in benchmarks/
    for group in [project["dependencies"], *extras.values()]:
        for needed in map(Requirement, group):
            versions = [version for name, version in pins if name == canonicalize_name(needed.name)]
            if needed.name != project["name"]:
                assert versions, f"{needed} is not pinned: run `make pins`"
                assert all(version in needed.specifier for version in versions), needed
