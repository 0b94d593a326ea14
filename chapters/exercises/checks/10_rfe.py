"""Checks for chapter 10."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from mlrefined_book.checks.exercise import ChoiceExercise, Exercise, FunctionExercise, ValueExercise
from mlrefined_lib.core.arrays import Floats, Indices
from mlrefined_lib.core.normalisation import normalise
from mlrefined_lib.data.bundled import load_dataset
from mlrefined_lib.learners.kernels import Gaussian
from mlrefined_lib.learners.svm import svm
from mlrefined_lib.selection.rfe import rfe


def _tables(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    # Each usual mistake gives a different order here, so the reply can name the right one.
    X = np.array([[9, 4, 5], [2, 0, 7], [0, 4, 4], [4, 2, 9]], dtype=float)
    yield {"X": X, "y": np.array([1, 1, -1, -1])}
    for P, N in [(10, 4), (14, 7), (20, 12)]:
        y = np.resize([1, -1], P)  # balanced, so that the hinge never settles for w = 0
        X = rng.normal(size=(P, N)) + rng.normal(size=(P, 1)) + np.outer(y, rng.normal(size=N) / 2)
        yield {"X": X * 10.0 ** rng.integers(-1, 2, size=N), "y": y}


def _order(X: Floats, y: Floats, step: int = 1) -> Any:
    return rfe(X, y, step=step).order


def _faulty_order(X: Floats, y: Floats, power: int) -> Indices:
    """RFE on the features as given, scoring each by that power of its weight."""
    remaining, gone = list(range(X.shape[1])), []
    while remaining:
        weights: Any = svm().fit(X[:, remaining], y).weights
        gone.append(remaining.pop(np.argmin(weights**power)))
    return np.array(gone[::-1])


def _machines(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    yield {"X": np.array([[0.0, 0.0], [1.0, 0.0]]), "u": np.array([1.0, -1.0]), "gamma": 1.0}
    X = np.array([[0.0, 0.0], [0.0, 2.0], [2.0, 0.0], [2.0, 2.0]])  # the second does harm
    yield {"X": X, "u": np.array([1.0, 1.0, -1.0, -1.0]), "gamma": 0.5}
    for P, N in [(6, 3), (20, 5)]:
        u = rng.normal(size=P)
        yield {"X": rng.normal(size=(P, N)).round(1), "u": u - u.mean(), "gamma": 0.3}


def _criterion(X: Floats, u: Floats, gamma: float) -> Floats:
    return Gaussian(gamma).removal(X, u[:, None])


def _at_another_width(X: Floats, u: Floats, gamma: float) -> Floats:
    N, K = X.shape[1], Gaussian(gamma).matrix(X)
    without = (Gaussian(gamma * N / (N - 1)).matrix(np.delete(X, n, axis=1)) for n in range(N))
    return np.array([u @ (K - K_n) @ u / 2 for K_n in without])


@cache
def _genes_in_common() -> int:
    halves = (load_dataset("leukemia").rows(slice(first, None, 2)) for first in (0, 1))
    even, odd = (rfe(half, step=0.5).at_size(14).support for half in halves)
    return len(np.intersect1d(even, odd))


def _regressions(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    yield {"X": np.array([[1.0], [-1.0]]), "y": np.array([3.0, -3.0]), "lam": 1.0}
    for P, N in [(5, 2), (20, 6)]:
        X = (rng.normal(size=(P, N)) + rng.normal(size=(P, 1))).round(1)
        yield {"X": X, "y": rng.normal(size=P).round(1), "lam": 0.5}


def _ridge(X: Floats, y: Floats, lam: float) -> Floats:
    return np.asarray(np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y), dtype=float)


def _rises_by_retraining(X: Floats, y: Floats, lam: float) -> Floats:
    tables = [X, *(np.delete(X, n, axis=1) for n in range(X.shape[1]))]
    minima = np.array([y @ (y - Z @ _ridge(Z, y, lam)) / 2 for Z in tables])
    return minima[1:] - minima[0]


EXERCISES: list[Exercise] = [
    ChoiceExercise(
        "copies-share-weight",
        "c",
        {
            "a": "The fit would be the same, but would the penalty? Add up the ten squares.",
            "b": "Each weight is smaller. Does splitting raise or lower the sum of squares?",
            "c": "A shared weight is cheaper, so the SVM buys more, though each copy looks minor.",
        },
    ),
    FunctionExercise(
        "rfe",
        _order,
        _tables,
        {
            "Train again after each removal: this is the ranking of the first fit.": lambda X, y: (
                _order(X, y, step=X.shape[1])
            ),
            "Normalise the features first.": lambda X, y: _faulty_order(X, y, 2),
            "The order is reversed: the last survivor comes first.": lambda X, y: _order(X, y)[
                ::-1
            ],
            "Score by the square: a large negative weight matters too.": lambda X, y: _faulty_order(
                normalise(X), y, 1
            ),
        },
    ),
    FunctionExercise(
        "kernel-criterion",
        _criterion,
        _machines,
        {
            "Keep the sign: a harmful feature scores below zero.": lambda *a: abs(_criterion(*a)),
            "Leave γ as it is when a feature is removed.": _at_another_width,
            "Keep the sign, and leave γ as it is.": lambda *a: abs(_at_another_width(*a)),
        },
    ),
    ValueExercise("genes-in-common", _genes_in_common),
    FunctionExercise(
        "exact-removal-cost",
        _rises_by_retraining,
        _regressions,
        {
            "That is the rise with no retraining: 1/H_nn is not the diagonal of the inverse.": (
                lambda X, y, lam: _ridge(X, y, lam) ** 2 * ((X**2).sum(axis=0) + lam) / 2
            ),
            "Here E is a sum, not a mean: add lam, not P lam.": lambda X, y, lam: (
                _rises_by_retraining(X, y, len(y) * lam)
            ),
        },
    ),
]
