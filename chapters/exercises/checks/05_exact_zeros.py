"""Checks for chapter 5."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mlrefined_book.checks.exercise import ChoiceExercise, Exercise, FunctionExercise, ValueExercise
from mlrefined_lib.core.arrays import Floats
from mlrefined_lib.core.normalisation import normalise
from mlrefined_lib.core.norms import L1
from mlrefined_lib.data.bundled import load_dataset
from mlrefined_lib.optimize.coordinate import coordinate_steps
from mlrefined_lib.selection.best_subset import best_subset


def _arrays(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    yield {"z": np.array([3.0, 0.5, -2.0]), "tau": 1.0}
    for N in (5, 20):
        yield {"z": rng.normal(size=N).round(2), "tau": round(rng.uniform(0.2, 0.9), 3)}


def _lassos(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    X, y = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]]), np.array([4.0, 2, -2, -4])
    for start in ([0.0, 0.0], [3.0, 1.0], [1.0, 0.0], [1.0, -3.0]):
        yield {"X": X, "y": y, "w": np.array(start), "lam": 4.0}
    for P, N in [(6, 3), (30, 6)]:
        X = normalise(rng.normal(size=(P, N)) + rng.normal(size=(P, 1)))
        y = 2 * X[:, 0] - X[:, 1] + rng.normal(size=P)
        w = rng.normal(size=N).round(1) * (np.arange(N) % 2)
        yield {"X": X, "y": y - y.mean(), "w": w, "lam": round(rng.uniform(0.2, 0.6), 2)}


def _runs(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    for t, problem in enumerate(_lassos(rng)):
        yield {**problem, "sweeps": 1 + t % 3}


def _sweep(X: Floats, y: Floats, w: Floats, lam: float, sweeps: int) -> Floats:
    return next(islice(coordinate_steps(X, y, w, lam, 1.0), sweeps, None))


def _stale_residual(X: Floats, y: Floats, w: Floats, lam: float, sweeps: int) -> Floats:
    for _ in range(sweeps):
        w = L1().prox(w + X.T @ (y - X @ w) / len(y), lam / 2)
    return w


def _gradient(X: Floats, y: Floats, w: Floats) -> Floats:
    return 2 * X.T @ (X @ w - y) / len(y)


def _violation(X: Floats, y: Floats, w: Floats, lam: float) -> float:
    return float(L1().violations(w, _gradient(X, y, w), lam).max())


def _unsigned(X: Floats, y: Floats, w: Floats, lam: float) -> float:
    return float(L1().violations(np.abs(w), -np.abs(_gradient(X, y, w)), lam).max())


def _skipped_size() -> int:
    return 1 + int(np.argmax(np.diff(best_subset(load_dataset("diabetes")).criterion, 2) < 0))


EXERCISES: list[Exercise] = [
    FunctionExercise(
        "soft-threshold",
        L1().prox,
        _arrays,
        {
            "That is hard thresholding. The entries that survive must shrink by tau too.": (
                lambda z, tau: z * (np.abs(z) > tau)
            ),
            "Small entries have overshot. They should stop at zero.": (
                lambda z, tau: z - tau * np.sign(z)
            ),
            "Negative entries should keep their sign.": lambda z, tau: L1().prox(np.abs(z), tau),
            "Large negative entries survive too.": lambda z, tau: np.maximum(z - tau, 0),
        },
    ),
    ChoiceExercise(
        "never-on-the-path",
        "c",
        {
            "a": "It can: later arrivals may do its work better. Watch s3 near the end.",
            "b": "It can, by way of zero. Compare the sign of s3 in the middle and at the end.",
            "c": "A lower λ never makes a worse fit worth having.",
            "d": "The total of the sizes cannot fall, but one of them can. Watch s3.",
        },
    ),
    FunctionExercise(
        "coordinate-descent",
        _sweep,
        _runs,
        {
            "A factor of 2 is lost: the cost has no ½ in front, so the threshold is lam / 2.": (
                lambda X, y, w, lam, sweeps: _sweep(X, y, w, 2 * lam, sweeps)
            ),
            "Update the residual after every weight, not once a sweep.": _stale_residual,
            "Start from the w that you are given, not from zero.": (
                lambda X, y, w, lam, sweeps: _sweep(X, y, 0 * w, lam, sweeps)
            ),
        },
    ),
    FunctionExercise(
        "lasso-certificate",
        _violation,
        _lassos,
        {
            "At a selected weight, the cost's gradient must have size exactly lam, and no less.": (
                lambda X, y, w, lam: float(L1().violations(0 * w, _gradient(X, y, w), lam).max())
            ),
            "The cost's gradient and a selected weight must have opposite signs.": _unsigned,
            "Where a weight is zero, the cost's gradient may have any size up to lam.": (
                lambda X, y, w, lam: np.abs(_gradient(X, y, w) + lam * np.sign(w)).max()
            ),
        },
    ),
    ValueExercise(
        "skipped-size",
        _skipped_size,
        {
            "Off by one: the first entry of np.diff is the gain of size 1.": (
                lambda: _skipped_size() - 1
            ),
            "That is the size that is chosen in its place.": lambda: _skipped_size() + 1,
        },
    ),
]
