"""Notebooks for Colab, which opens one file from GitHub on a machine without the library.

The repository's own notebooks hold solutions and hidden assertions. So the links lead to a
branch that holds the site's notebooks/ folder, which .ci/publish-notebooks pushes.
"""

import os
import re
from collections.abc import Iterable, Mapping
from posixpath import dirname, relpath
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

BRANCH = "reader-notebooks"
GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")

INSTALL = """\
# Run this first. It installs the book's library where that is missing, as in Colab.
from importlib.util import find_spec

if find_spec("mlrefined_lib") is None:
    %pip install --quiet {address}"""

COPY_DATA = """

# The library carries the files that this notebook reads.
from pathlib import Path

from mlrefined_book.source import find_source

for _here, _carried in {files!r}.items():
    if not Path(_here).exists():
        Path(_here).parent.mkdir(parents=True, exist_ok=True)
        Path(_here).write_bytes((find_source() / "chapters" / _carried).read_bytes())"""


def find_repository(config: Mapping[str, Any]) -> str | None:
    """The book's "owner/name" on GitHub, from _config.yml or else from GitHub Actions."""
    url = (config.get("repository") or {}).get("url")
    if not url and (name := os.environ.get("GITHUB_REPOSITORY")):
        url = f"{os.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{name}"
    found = GITHUB.fullmatch(str(url))
    return found[1] if found else None


def colab_address(repository: str, name: str) -> str:
    """The address that opens in Colab the notebook at this path in chapters/."""
    return f"https://colab.research.google.com/github/{repository}/blob/{BRANCH}/{quote(name)}"


def setup_cell(
    name: str, notebook: NotebookNode, repository: str, wheel: str, data: Iterable[str]
) -> NotebookNode:
    """A first cell that installs the wheel, and fetches those files of `data` that are read."""
    source = INSTALL.format(address=f"https://github.com/{repository}/raw/{BRANCH}/{wheel}")
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    paths = {relpath(file, dirname(name) or "."): file for file in data}
    if read := {path: file for path, file in paths.items() if path in code}:
        source += COPY_DATA.format(files=read)
    cell = new_code_cell(source)
    cell.id = "install"
    if notebook.nbformat_minor < 5:  # older notebooks allow no ids
        del cell["id"]
    return cell
