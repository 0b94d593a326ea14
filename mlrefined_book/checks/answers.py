"""Comparing a student's result with the expected one, and putting both into words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlrefined_lib.core.dataset import Dataset
from mlrefined_lib.core.path import Path

FACTORS = {
    2.0: "Your result is twice what it should be: look for a stray factor of 2.",
    0.5: "Your result is half what it should be: look for a lost factor of 2.",
    -1.0: "Your result has the right size but the wrong sign.",
}


def agree(came: Any, expected: Any, tol: float) -> bool:
    """Whether two results match. Lists, tuples and arrays may stand in for one another.

    Numbers may differ by `tol` times the largest expected beside them. An expected set asks
    for the same members in any order, and an expected Path for the same subsets and weights.
    """
    try:
        if isinstance(expected, Path):
            return isinstance(came, Path) and agree(
                _steps(came, like=expected), _steps(expected, like=expected), tol
            )
        if isinstance(expected, str):
            return isinstance(came, str) and came.strip().casefold() == expected.casefold()
        if isinstance(expected, set | frozenset):
            return agree(sorted(came), sorted(expected), tol)
        if isinstance(expected, Mapping):
            same_keys = isinstance(came, Mapping) and came.keys() == expected.keys()
            return same_keys and all(agree(came[key], expected[key], tol) for key in expected)
        if isinstance(expected, tuple | list):
            return all(agree(a, b, tol) for a, b in zip(came, expected, strict=True))
        if callable(expected) or expected is None or came is None or isinstance(came, str):
            return came is None if expected is None else callable(came) and callable(expected)
        if np.asarray(expected).dtype.kind in "UO":
            return bool(np.array_equal(came, expected))
        came, expected = np.asarray(came, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return False
    slack = tol * np.abs(expected[np.isfinite(expected)]).max(initial=0) + 1e-10
    return came.shape == expected.shape and np.allclose(came, expected, 0, slack, equal_nan=True)


def common_slip(came: Any, expected: Any, tol: float) -> str | None:
    """Name a mistake that could happen in any exercise, if this looks like one."""
    if came is None:
        return "Your function gave back None: is a `return` missing?"
    if not isinstance(expected, float | np.floating | np.ndarray):
        return None
    try:
        numbers, expected = np.asarray(came, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return None
    if numbers.shape != expected.shape:
        return f"The shape should be {expected.shape}, but yours is {numbers.shape}."
    return next((why for k, why in FACTORS.items() if agree(numbers, k * expected, tol)), None)


def describe(value: Any) -> str:
    """A value, short enough to read in a message."""
    if isinstance(value, np.ndarray):
        text = np.array2string(value, precision=6, threshold=60, separator=", ")
        return text + (f", of shape {value.shape}" if value.size > 60 else "")
    if isinstance(value, np.generic):
        return describe(value.item())
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, tuple | list):
        inside = ", ".join(map(describe, value[:20])) + (", ..." if len(value) > 20 else "")
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if isinstance(value, Path):
        steps = [f"\n{describe(step)}" for step in _steps(value, like=value)[:12]]
        return "a Path, whose steps' features (and weights, if any) are" + "".join(steps)
    if callable(value):
        about = (value.__doc__ or "").strip().split("\n")[0]
        return f"a function: {about}" if about else "a function"
    return repr(value)


def size_of(value: Any) -> int:
    """How many numbers a reader would have to look at."""
    if isinstance(value, Dataset):
        return value.X.size
    if isinstance(value, tuple | list):
        return sum(map(size_of, value))
    return value.size if isinstance(value, np.ndarray) else 1


def _steps(path: Path, *, like: Path) -> list[Any]:
    weighted = like[0].weights is not None
    return [(step.support, step.weights) if weighted else step.support for step in path]
