"""Held-out losses, row by row: their mean, its uncertainty, and whether a gain is real."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Floats, Indices, Labels
from ..core.dataset import Dataset
from ..core.folds import Split, independent_units
from ..core.ranking import ranks
from ..core.scores import Scorer, row_weights
from .results import simplest_within, standard_error

# The standard deviations that a gain must reach. Mistakes in different folds agree more than
# independent ones would, so classes need a higher threshold.
THRESHOLD_FOR_QUANTITIES, THRESHOLD_FOR_CLASSES = 2.5, 3.0


@dataclass(frozen=True, eq=False)
class PairedTest:
    """Compares models by their losses on the same held-out rows.

    Attributes:
        weights: Each row's share of the error.
        units: Rows with the same number here count as one piece of evidence.
        classes: Whether the target holds classes.
    """

    weights: Floats
    units: Indices
    classes: bool

    @classmethod
    def on(cls, data: Dataset, splits: Sequence[Split], scorer: Scorer) -> Self:
        """The test for these splits' held-out rows, taken one split after another.

        A row that is held out again, in another repeat, is still one piece of evidence.
        """
        rows = np.concatenate([test for _, test in splits])
        units = np.unique(independent_units(data)[rows], return_inverse=True)[1]
        return cls(row_weights(data.y[rows], scorer.balanced), units, data.has_classes)

    @classmethod
    def of(cls, y: Labels, units: Labels, classes: bool) -> Self:
        """The test for rows with these targets, in which every class counts the same."""
        return cls(row_weights(y, classes), np.unique(units, return_inverse=True)[1], classes)

    def error(self, losses: Floats) -> float:
        """The weighted mean of the losses."""
        return float(self.weights @ losses)

    def standard_error(self, losses: Floats) -> float:
        """How far `error` would move with another sample of as many units."""
        if np.ptp(losses) == 0 or self.units.max() == 0:
            return 0.0
        parts = np.bincount(self.units, self.weights * (losses - self.error(losses)))
        return float(standard_error(len(parts) * parts.astype(float)))

    def beats(self, losses: Floats, rival: Floats) -> bool:
        """Whether `losses` are lower than `rival` by more than chance would make them.

        Both have shape (rows,). If neither is better, each unit's gain is as likely to be
        negative as positive, so the sum of the gains has variance Σ gain². Gains on a quantity
        are ranked first, or one outlier would decide.
        """
        gains = np.bincount(self.units, self.weights * (rival - losses)).astype(float)
        if gains.sum() <= 1e-12 * abs(self.error(rival)):
            return False
        if not self.classes:
            gains = np.sign(gains) * ranks(np.abs(gains))
        threshold = THRESHOLD_FOR_CLASSES if self.classes else THRESHOLD_FOR_QUANTITIES
        return bool(gains.sum() >= threshold * np.linalg.norm(gains))

    def simplest_good(self, losses: Floats, tolerance: float) -> int:
        """The first row of `losses` whose excess over the best is within its standard error.

        For a quantity, a few wild rows can make that error huge. So there the excess must also be
        within a share of the best error: `tolerance`, plus 4 over the number of units.
        """
        errors = losses @ self.weights
        best = losses[np.argmin(errors)]
        most = np.inf if self.classes else errors.min() * (tolerance + 4 / (self.units.max() + 1))
        margins = np.minimum([self.standard_error(row - best) for row in losses], abs(most))
        # The last term keeps an exact fit from being improved by rounding.
        return simplest_within(errors, margins + 1e-9 * abs(errors[0]))
