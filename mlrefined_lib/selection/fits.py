"""The Path of a method that fits a separate linear model for each step."""

from collections.abc import Sequence
from typing import Any

from ..core.path import Path
from ..optimize.optimality import Fit


def fits_path(fits: Sequence[Fit], criterion_name: str = "cost", **about: Any) -> Path:
    """One step for each fit, with its cost as the criterion."""
    supports, weights, biases, costs, _ = zip(*fits, strict=True)
    about |= {"criterion": costs, "criterion_name": criterion_name}
    return Path(supports, weights=weights, biases=biases, **about)
