"""Running any selection method on some of the rows, so that it learns nothing from the rest."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Features, Floats, Indices, Labels, Target
from ..core.dataset import Dataset, as_dataset
from ..core.folds import independent_units
from ..core.frames import check_same_order
from ..core.normalisation import Normaliser
from ..core.path import Path
from ..core.problem import check_data, encode_target
from ..core.scores import Scoring
from ..core.task import task_for, task_notes
from ..learners.protocol import Learner, task_of
from .methods import Method, bound_task, check_method, name_of, options_for


def checked_data(
    X: Features,
    y: Target = None,
    learner: Learner | None = None,
    method: Method | None = None,
    groups: Any = None,
) -> Dataset:
    """The data, checked, with NaN read as a missing value and the task settled for every fold.

    The learner has the first word on the task, then the Dataset, then a cost or learner that
    `functools.partial` has bound to the method, and then `y`.
    """
    if method is not None:
        check_method(method)
    data = as_dataset(X, y)
    check_data(data, allow_nan=True)
    if groups is not None:
        check_same_order(X, groups, "groups")
        data = replace(data, groups=groups)
    task = task_of(learner) or data.task
    if task is None:
        task = task_for(data.has_classes or bound_task(method) == "classification")
    encoded, classes = encode_target(data, task)
    return replace(data, y=encoded if classes is None else data.y, task=task, impute=True)


def guessed_task_notes(
    data: Dataset, X: Features, learner: Learner | None = None, method: Method | None = None
) -> list[str]:
    """A note, if `checked_data` took y for a quantity with nothing to say so, and may be wrong."""
    stated = X.task if isinstance(X, Dataset) else None
    notes = task_notes(data.y, stated, task_of(learner), bound_task(method))
    return [] if data.has_classes else list(notes)


def dependence_notes(data: Dataset, what: str) -> list[str]:
    """A warning for a result that holds no rows out, if the rows are not independent."""
    if independent_units(data).max() + 1 == len(data.y):
        return []
    return [
        f"{what} assume independent rows, but these have groups, times or copies, so too many"
        " features may be kept. cross_validate and stability_selection allow for that."
    ]


def run_method(
    method: Method,
    data: Dataset,
    rows: Indices | None = None,
    *,
    max_size: int | None = None,
    lams: Floats | None = None,
    scoring: Scoring = "error",
) -> Path:
    """Call `method(X, y)` on plain copies of the given rows, with gaps filled from those rows.

    `max_size` is passed on if the method takes it, so that no more is computed than is needed.
    """
    P, N = data.X.shape
    rows = np.arange(P) if rows is None else rows
    X, y = data.X[rows], method_labels(data)[rows]
    if (y == y[0]).all():  # as when the only point of a rare class is held out
        return Path([np.arange(0)] * (1 if lams is None else len(lams)), names=data.names)
    fill_gaps(X)

    path = method(X, y, **options_for(method, data, rows, max_size, lams, scoring))

    if not isinstance(path, Path):
        raise ValueError(
            f"{name_of(method)} must return a Path, but returned {type(path).__name__}:"
            " Path.from_order turns a ranking into one"
        )
    if len(path.names) > N:
        raise ValueError(f"{name_of(method)} has {len(path.names)} features, but X has only {N}")
    if lams is not None and len(path) != len(lams):
        raise ValueError(f"{name_of(method)} returned {len(path)} steps for {len(lams)} lams")
    path = copy.copy(path)
    path.names = list(data.names)
    return path


def method_labels(data: Dataset) -> Labels:
    """`y` as a method gets it. Three or more classes go as text, lest they pass for quantities."""
    numbered = data.has_classes and data.y.dtype.kind != "U"
    return data.y.astype(str) if numbered and len(np.unique(data.y)) > 2 else data.y


def fill_gaps(X: Floats) -> None:
    """Overwrite each NaN with its column's mean, or with 0 if the whole column is missing."""
    for n in np.flatnonzero(np.isnan(X).any(axis=0)):
        X[np.isnan(X[:, n]), n] = Normaliser.fit(X[:, [n]]).mean[0]


def normalised_split(
    data: Dataset, train: Indices, test: Indices, columns: Indices
) -> tuple[Floats, Floats]:
    """Some columns of the training and held-out rows, filled and scaled by the training rows."""
    X = data.X[np.ix_(train, columns)]
    fill_gaps(X)
    normaliser = Normaliser.fit(X)
    return normaliser.apply(X), normaliser.apply(data.X[np.ix_(test, columns)])


def independent_columns(G: Floats) -> Indices:
    """The columns that are not combinations of earlier ones, from their correlations."""
    factor, kept = np.zeros_like(G), []
    for n in range(len(G)):
        left = G[n] - factor[:n, n] @ factor[:n]  # what the earlier columns leave unexplained
        if left[n] > 1e-6:
            factor[n] = left / np.sqrt(left[n])
            kept.append(n)
    return np.array(kept, dtype=np.intp)


def support_at(path: Path, size: int) -> Indices:
    """The largest subset on the path with `size` features or fewer; empty if there is none."""
    return path.at_size(size).support if path.sizes.min() <= size else np.arange(0)


def default_sizes(N: int) -> Indices:
    """Every size of a small table. For a wide one, sizes up to 50 with growing gaps."""
    if N <= 20:
        return np.arange(N + 1)
    return np.unique(np.minimum([0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50], N))
