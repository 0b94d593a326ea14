"""Checks for chapter 4."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlrefined_book.checks.exercise import ChoiceExercise, Exercise, FunctionExercise
from mlrefined_book.checks.trials import small_regressions
from mlrefined_lib.core.arrays import Floats
from mlrefined_lib.core.normalisation import normalise
from mlrefined_lib.learners.linear import linear_model
from mlrefined_lib.selection.lasso import lasso
from mlrefined_lib.selection.regularization import regularization_path


def _descents(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    for (X, y), steps in zip(small_regressions(rng), [2, 3, 20, 50], strict=True):
        yield {"X": X, "y": y, "lam": 1.0, "alpha": 0.05, "steps": steps}


def _descend(X: Floats, y: Floats, lam: float, alpha: float, steps: int) -> tuple[float, Any]:
    path = regularization_path(
        X, y, lams=[lam], solver="gradient_descent", alpha=alpha, steps=steps
    )
    return path[0].bias, path[0].weights


def _penalising_the_bias(
    X: Floats, y: Floats, lam: float, alpha: float, steps: int
) -> tuple[float, Any]:
    b = 0.0
    for _ in range(steps):
        b -= alpha * (2 * (b - y.mean()) + lam * np.sign(b))
    return b, _descend(X, y, lam, alpha, steps)[1]


def _largest_lam(X: Floats, y: Floats) -> float:
    return float(lasso(X, y).knob[0])


def _selections(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    for X, y in small_regressions(rng):
        yield {"X": X, "y": y, "lam": round(_largest_lam(X, y) / 2, 2)}


def _refit(X: Floats, y: Floats, lam: float, *, raw: bool = False) -> Floats:
    S, w = lasso(X, y, lams=[lam])[0].support, np.zeros(X.shape[1])
    w[S] = linear_model().fit((X if raw else normalise(X))[:, S], y).weights
    return w


EXERCISES: list[Exercise] = [
    ChoiceExercise(
        "target-units",
        "b",
        {
            "a": "The features are normalised, but the target is not.",
            "b": "The cost grows a millionfold and the penalty only a thousandfold.",
            "c": "The weights do grow, but so does what they save, and that is squared.",
        },
    ),
    FunctionExercise(
        "lasso-by-descent",
        _descend,
        _descents,
        {
            "The bias is being penalised. It should go free.": _penalising_the_bias,
            "A factor of 2 is lost: the derivative of (f - y)² is 2(f - y).": (
                lambda X, y, lam, alpha, steps: _descend(X, y, 2 * lam, alpha / 2, steps)
            ),
            "Here λ is on the library's scale already: do not divide it by P.": (
                lambda X, y, lam, alpha, steps: _descend(X, y, lam / len(y), alpha, steps)
            ),
        },
    ),
    FunctionExercise(
        "select-then-refit",
        _refit,
        _selections,
        {
            "These are the lasso's own weights, still shrunk. Refit them.": lambda X, y, lam: (
                lasso(X, y, lams=[lam])[0].weights
            ),
            "Normalise the features before the refit.": lambda X, y, lam: _refit(
                X, y, lam, raw=True
            ),
        },
    ),
    FunctionExercise(
        "end-of-the-path",
        _largest_lam,
        lambda rng: ({"X": X, "y": y} for X, y in small_regressions(rng)),
        {
            "Normalise the features first.": lambda X, y: (
                2 * abs(X.T @ (y - y.mean())).max() / len(y)
            ),
            "A negative correlation counts too: take sizes before the maximum.": lambda X, y: (
                2 * (normalise(X).T @ y).max() / len(y)
            ),
        },
    ),
]
