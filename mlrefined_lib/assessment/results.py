"""What the results of an assessment have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.tables import Table
from ..core.wording import counted


class Printable(ABC):
    """A result that shows itself as a table, in a terminal and in a notebook."""

    @abstractmethod
    def table(self) -> Table:
        """What the result prints."""

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()


def standard_error(errors: Floats, repeats: int = 1) -> Any:
    """The standard error of the mean along the first axis; NaN if there is only one fold.

    Repeats shuffle the same rows again and bring no new ones, so only one repeat's folds count.
    """
    K = len(errors) / repeats
    shifted = errors - errors[0]  # so that equal errors give exactly 0
    return shifted.std(axis=0) / np.sqrt(K - 1) if K > 1 else errors[0] * np.nan


def fold_count(splits: int, repeats: int) -> str:
    """For a heading: "5 folds", or "15 folds in 3 repeats"."""
    return counted(splits, "fold") + f" in {repeats} repeats" * (repeats > 1)


def simplest_within(errors: Floats, margin: Any = 0.0) -> int:
    """The first of `errors`, which are listed simplest first, within `margin` of the least.

    With a standard error for the margin, this is the one-standard-error rule.
    """
    # Errors that differ by rounding alone are tied, even when the fit is exact.
    rounding = 1e-10 * abs(errors.min()) + 1e-20 * abs(errors.max())
    return int(np.argmax(errors <= errors.min() + rounding + np.nan_to_num(margin)))


def selection_frequencies(supports: Sequence[Indices], N: int) -> Floats:
    """Shape (N,): the fraction of the subsets that hold each feature."""
    return np.bincount(np.concatenate(supports), minlength=N) / len(supports)


def sources_of(support: Indices, sources: Sequence[str]) -> list[str]:
    """The table columns behind some features, each named once."""
    return list(dict.fromkeys(sources[n] for n in support))


def source_shares(
    supports: Sequence[Indices], sources: Sequence[str], listed: Sequence[str]
) -> dict[str, float]:
    """The fraction of the subsets that hold any feature of each table column, largest first.

    The columns in `listed` appear even if no subset holds them, and come first in a tie.
    """
    counts = Counter(dict.fromkeys(listed, 0))
    for support in supports:
        counts.update(sources_of(support, sources))
    return {source: count / len(supports) for source, count in counts.most_common()}


def stability_index(supports: Sequence[Indices], N: int) -> float:
    """1 if the subsets are all the same, and about 0 if they are drawn at random.

    This is the index of Nogueira, Sechidis and Brown (2018): one minus the variance of the
    in-or-out indicators, as a fraction of their variance for random subsets of the same size.
    It is NaN where no choice was made: for one subset, or subsets all empty or all full.
    """
    M, frequencies = len(supports), selection_frequencies(supports, N)
    share = frequencies.mean()
    if M < 2 or share in (0, 1):
        return np.nan
    variance = M / (M - 1) * np.mean(frequencies * (1 - frequencies))
    return float(1 - variance / (share * (1 - share)))
