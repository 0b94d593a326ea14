"""The wheel that the site carries: today's library, with the edition of the book being built."""

import tempfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

import mlrefined_lib
from mlrefined_lib.core.files import write_whole

from ..classroom.handout import is_exercises, notebook_bytes, read_notebook
from ..classroom.manifest import files_in
from ..classroom.versions import without_solutions
from ..source import PACKAGE, find_source
from .contents import SUFFIXES, lecture_file, read_contents

PROJECT_FILES = ("pyproject.toml", "README.md", "LICENSE")


def build_wheel(source: Path, folder: Path, solutions: bool = True) -> Path:
    """Write into `folder` a wheel that carries the book at `source`, and return its path.

    A checkout is laid out afresh, since an installed copy has none to build from.
    """
    with tempfile.TemporaryDirectory() as temporary:
        checkout = Path(temporary)
        for name, file in (_library_files() | _book_files(source)).items():
            content = file.read_bytes()
            if not solutions and file.suffix == ".ipynb" and is_exercises(name.partition("/")[2]):
                content = notebook_bytes(without_solutions(read_notebook(file)))
            write_whole(checkout / name, content)
        (built,) = map(Path, WheelBuilder(temporary).build(versions=["standard"]))
        write_whole(folder / built.name, built.read_bytes())
    return folder / built.name


def _library_files() -> dict[str, Path]:
    """The two packages, the project's metadata, and the checks that `ml.check` looks for."""
    own = find_source()
    folders = {
        "mlrefined_lib": Path(mlrefined_lib.__file__).parent,
        "mlrefined_book": PACKAGE,
        "chapters/exercises/checks": own / "chapters" / "exercises" / "checks",
    }
    return {name: own / name for name in PROJECT_FILES} | {
        f"{place}/{name}": file
        for place, folder in folders.items()
        for name, file in files_in(folder).items()
        if not name.startswith("_book/")
    }


def _book_files(source: Path) -> dict[str, Path]:
    """An edition's source. A page that its contents do not list is a draft, and stays private."""
    _, pages = read_contents(source)
    listed = {*pages.values(), *(lecture_file(source, page) for page in pages)}
    return {name: source / name for name in ("_config.yml", "_toc.yml")} | {
        f"chapters/{name}": file
        for name, file in files_in(source / "chapters").items()
        if file in listed or file.suffix not in SUFFIXES
    }
