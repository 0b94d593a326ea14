"""The columns that a model was trained on, and how to find them again in new rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .arrays import Features, Floats, Indices
from .categories import GAP
from .dataset import Dataset, default_names
from .frames import labels_in, numbers_in
from .inputs import as_matrix, check_columns, check_finite
from .wording import listing


@dataclass(frozen=True, eq=False)
class Columns:
    """The `names` and `sources` of a Dataset's features, and whether it allowed gaps."""

    names: Sequence[str]
    sources: Sequence[str]
    impute: bool = False

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """The columns of this data set."""
        return cls(data.names, data.sources, data.impute)

    def read(self, X: Features, wanted: Indices | None = None) -> Floats:
        """The `wanted` features of new rows: by name if both sides have names, or by position."""
        given = _names_in(X)
        if are_positions(given) or are_positions(self.names) or given == list(self.names):
            rows = as_matrix(X.X if isinstance(X, Dataset) else X, given)
            check_columns(rows, len(self.names))
            rows = rows if wanted is None else rows[:, wanted]
        else:
            features = np.arange(len(self.names)) if wanted is None else wanted
            rows = np.empty((len(X.X if isinstance(X, Dataset) else X), len(features)))
            position = {name: n for n, name in enumerate(given)}
            for k, n in enumerate(features):
                rows[:, k] = self._feature(n, X, given, position)
        check_finite(rows, self.names, allow_nan=self.impute, columns=wanted)
        return rows

    def _feature(self, n: int, X: Any, given: list[str], position: dict[str, int]) -> Floats:
        """Feature n of a named table: a column of its own, or one level of a column of labels."""
        name, source = self.names[n], self.sources[n]
        is_level = name not in position and name.startswith(f"{source}=")
        column = source if is_level and not isinstance(X, Dataset) else name
        if column not in position:
            raise ValueError(f"X has no column {column!r}: its columns are {listing(given)}")
        if len(position) < len(given) and given.count(column) > 1:
            raise ValueError(f"X has more than one column named {column!r}")
        if isinstance(X, Dataset):
            return X.X[:, position[column]]
        values = X.iloc[:, position[column]]
        if not is_level:
            return numbers_in(values)
        found = np.array([f"{source}={label or GAP}" for label in labels_in(values)])
        unseen = sorted(set(found.tolist()) - set(self.names))
        if len(unseen) > (list(self.sources).count(source) == 1):  # of two levels, one has no name
            warnings.warn(f"the model has no indicator for {listing(unseen)}", stacklevel=4)
        return (found == name).astype(float)


def _names_in(X: Features) -> list[str]:
    """The column names of a Dataset or a DataFrame. An array has none."""
    return [str(name) for name in getattr(X, "names" if isinstance(X, Dataset) else "columns", ())]


def are_positions(names: Sequence[str]) -> bool:
    """Whether these names only count the columns, as x0, x1, ... and pandas' 0, 1, ... do."""
    return list(names) in (default_names(len(names)), [str(n) for n in range(len(names))])
