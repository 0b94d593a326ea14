"""DataFrames, whose types, column names and index are facts. Nothing here imports pandas."""

from typing import Any

import numpy as np

from .arrays import Features, Floats
from .categories import Category
from .inputs import as_matrix


def is_categorical(column: Any) -> bool:
    """Whether this is a pandas Categorical, whose values are labels even if they are numbers."""
    return getattr(getattr(column, "dtype", None), "name", None) == "category"


def has_categories(X: Features) -> bool:
    """Whether `X` is a DataFrame with a Categorical column."""
    return any(getattr(dtype, "name", None) == "category" for dtype in getattr(X, "dtypes", ()))


def labels_in(column: Any) -> list[str | None]:
    """A Series as text, with None for a gap. 10 and 10.0 are one label: a gap makes floats."""
    return [
        None if gap else str(int(value) if isinstance(value, float) and value % 1 == 0 else value)
        for value, gap in zip(column.tolist(), column.isna(), strict=True)
    ]


def numbers_in(column: Any) -> Floats:
    """A Series as floats, with NaN for a gap."""
    return as_matrix(column.to_frame(), [str(column.name)])[:, 0]


def columns_of(frame: Any) -> list[tuple[str, Floats | Category]]:
    """Each column by name: labels if it is a Categorical, and otherwise numbers."""
    return [
        (str(name), Category.of(labels_in(c)) if is_categorical(c) else numbers_in(c))
        for name, c in frame.items()
    ]


def check_same_order(X: Features, other: Any, name: str = "y") -> None:
    """Refuse pandas objects of which only one was shuffled or sorted: rows pair by position."""
    ours, theirs = getattr(X, "index", None), getattr(other, "index", None)
    if ours is None or theirs is None or callable(ours) or callable(theirs):
        return  # a list's index is a method
    if ours.equals(theirs):
        return
    # An index of 0, 1, 2, ... beside another set of labels only counts the rows.
    counts = any(np.array_equal(index, np.arange(len(index))) for index in (ours, theirs))
    disagree = list(ours[ours.isin(theirs)]) != list(theirs[theirs.isin(ours)])
    if set(ours) == set(theirs) or (disagree and not counts):
        raise ValueError(
            f"X and {name} have the same index in different orders: pass {name}.loc[X.index] to"
            f" pair the rows by label, or {name}.to_numpy() to pair them by position"
        )
