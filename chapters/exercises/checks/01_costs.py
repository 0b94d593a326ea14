"""Checks for chapter 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlrefined_book.checks.exercise import ChoiceExercise, Exercise, FunctionExercise, ValueExercise
from mlrefined_lib.core.arrays import Floats
from mlrefined_lib.core.costs import get_cost
from mlrefined_lib.core.normalisation import normalise
from mlrefined_lib.data.bundled import load_dataset
from mlrefined_lib.optimize.descent import gradient_descent
from mlrefined_lib.optimize.driver import Derivative


def _tables(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    yield {"X": np.array([[1.0, 10.0], [3.0, 50.0]])}
    yield {"X": np.array([[1.0, 7.0], [2.0, 7.0], [6.0, 7.0]])}
    for P, N in [(5, 3), (40, 6)]:
        yield {"X": rng.normal(5, 1, size=(P, N)) * 10.0 ** rng.integers(-2, 3, size=N)}


def _unguarded(X: Floats) -> Floats:
    return (X - X.mean(axis=0)) / X.std(axis=0)


def _models(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    yield {"w": np.zeros(1), "X": np.array([[1.0], [-2.0]]), "y": np.array([1.0, -1.0])}
    for P, N in [(4, 2), (30, 5)]:
        X = rng.normal(size=(P, N)).round(1)
        yield {"w": rng.normal(size=N).round(1), "X": X, "y": rng.choice([-1.0, 1.0], P)}


def _softmax_gradient(w: Floats, X: Floats, y: Floats) -> Floats:
    return get_cost("softmax").gradient(0, w, X, y)[1]


def _bowls(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    def gradient(w: Floats) -> Floats:
        """2 * (w - 3)"""
        return 2 * (w - 3)

    yield {"gradient": gradient, "w": np.array([1.0]), "alpha": 0.25, "steps": 2}
    for N in (2, 4):
        w, alpha = rng.normal(size=N).round(1), round(rng.uniform(0.05, 0.4), 2)
        yield {"gradient": gradient, "w": w, "alpha": alpha, "steps": 3 * N}


def _descend(gradient: Derivative, w: Floats, alpha: float, steps: int) -> Floats:
    return gradient_descent(lambda w: 0.0, gradient, w, alpha=alpha, steps=steps).weights


def _overwritten(gradient: Derivative, w: Floats, alpha: float, steps: int) -> Floats:
    return np.tile(_descend(gradient, w, alpha, steps)[-1], (steps + 1, 1))


def _climb(gradient: Derivative, w: Floats, alpha: float, steps: int) -> Floats:
    return _descend(lambda v: -gradient(v), w, alpha, steps)


def _longest_step(*, normalised: bool = True) -> float:
    X = load_dataset("diabetes").X
    X = normalise(X) if normalised else X
    return float(1 / np.linalg.eigvalsh(X.T @ X / len(X))[-1])


EXERCISES: list[Exercise] = [
    ChoiceExercise(
        "units-and-weights",
        "c",
        {
            "a": "Adding 32 to a column moves every prediction. What can move them all back?",
            "b": "The bias can undo the shift, but not the factor of 1.8.",
            "c": "The weight undoes the factor, and the bias undoes the shift.",
            "d": "The model can undo the change exactly without touching the other weights.",
        },
    ),
    FunctionExercise(
        "normalise",
        normalise,
        _tables,
        {
            "Divide by the population standard deviation: ddof=0, NumPy's default.": lambda X: (
                normalise(X) * np.sqrt(1 - 1 / len(X))
            ),
            "Each column needs its own mean and standard deviation: use axis=0.": lambda X: (
                (X - X.mean()) / X.std()
            ),
            "A constant column has standard deviation 0. It should become zeros.": _unguarded,
        },
    ),
    FunctionExercise(
        "softmax-gradient",
        _softmax_gradient,
        _models,
        {
            "The cost is a mean, so its gradient is too: divide by P.": lambda w, X, y: (
                len(X) * _softmax_gradient(w, X, y)
            ),
            "The exponent in the denominator is +y f, not -y f.": lambda w, X, y: _softmax_gradient(
                -w, X, y
            ),
        },
    ),
    FunctionExercise(
        "gradient-descent",
        _descend,
        _bowls,
        {
            "The starting point is missing: it should be row 0.": lambda *a: _descend(*a)[1:],
            "The last step is missing: there are steps + 1 rows.": lambda *a: _descend(*a)[:-1],
            "Every row is the same array: `w -= ...` overwrites it. Use `w = w - ...`.": (
                _overwritten
            ),
            "You are climbing. Subtract the gradient.": _climb,
        },
    ),
    ValueExercise(
        "longest-step",
        _longest_step,
        {
            "Normalise the features first.": lambda: _longest_step(normalised=False),
            "That is the limit for one weight alone. A diagonal direction is sharper.": lambda: 1.0,
        },
        tol=0.02,
    ),
]
