"""The data sets that ship with the library. `files/catalogue.toml` describes each."""

import csv
import gzip
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files

import numpy as np

from ..core.arrays import Floats, Labels
from ..core.categories import Category, encode, levels_of
from ..core.checks import check_choice
from ..core.dataset import Dataset

FILES = files("mlrefined_lib.data") / "files"


def load_dataset(name: str) -> Dataset:
    """Load a bundled data set. Its `description` gives the credit, the terms and any cautions.

    The names are "boston", "credit", "credit_labelled", "diabetes", "digits", "leukemia",
    "prostate" and "wine". "prostate_train" and "prostate_test" are the usual split of one.

    >>> load_dataset("boston")
    Dataset: 506 points, 13 features, target 'MEDV' (regression)
    """
    catalogue = tomllib.loads((FILES / "catalogue.toml").read_text(encoding="utf-8"))
    entry = catalogue[check_choice("data set", name, catalogue)]
    entry = catalogue.get(entry.get("part_of"), {}) | entry
    content = (FILES / entry["file"]).read_bytes()
    text = (gzip.decompress(content) if entry["file"].endswith(".gz") else content).decode()
    header, *rows = csv.reader(text.splitlines())
    for column, value in entry.get("rows", {}).items():
        rows = [row for row in rows if row[header.index(column)] == value]
    table = dict(zip(header, zip(*rows, strict=True), strict=True))
    y = _as_array(table.pop(entry["target"]))
    features = (name for name in table if name not in entry.get("not_features", ()))
    columns = [(name, _as_column(table[name])) for name in features]
    X, names, sources = encode(columns)
    about = dict(task=entry["task"], target=entry["target"], levels=levels_of(columns))
    return Dataset(X, y, names, entry["description"].strip(), sources=sources, **about)


def _as_array(cells: Sequence[str]) -> Labels:
    """Whole numbers if every cell is one; or else floats; or else text."""
    for kind in (int, float):
        with suppress(ValueError):
            return np.array([kind(cell) for cell in cells])
    return np.array(cells)


def _as_column(cells: Sequence[str]) -> Floats | Category:
    values = _as_array(cells)
    return Category.of(cells) if values.dtype.kind == "U" else values.astype(float)
