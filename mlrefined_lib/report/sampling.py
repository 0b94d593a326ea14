"""The rows to work with: not those of a class too rare to test, and not too many."""

import numpy as np

from ..core.arrays import Indices, Labels
from ..core.dataset import Dataset
from ..core.folds import FOLDS
from ..core.wording import counted, listing

FEWEST_ROWS = 6
MOST_CLASSES = 50


def usable_rows(data: Dataset, *, balanced: bool, seed: int) -> tuple[Indices, list[str]]:
    """The rows, and notes on any that were left out.

    Under a `balanced` score a sample keeps rare classes whole. Otherwise it keeps their shares.
    """
    P, N = data.X.shape
    if P < FEWEST_ROWS:
        raise ValueError(f"too few rows: there are {P}, and holding some out needs {FEWEST_ROWS}")
    strata, notes = _common_classes(data.y) if data.has_classes else ([np.arange(P)], [])
    most = int(np.clip(4_000_000 // N, 2_000, 20_000))
    if sum(map(len, strata)) > most:
        strata = _sample(strata, most, balanced, np.random.default_rng(seed))
        notes.append(f"To save time, used a random {sum(map(len, strata)):,} of the {P:,} rows.")
    rows = np.sort(np.concatenate(strata))
    if data.groups is not None and (count := len(np.unique(data.groups[rows].astype(str)))) < 3:
        raise ValueError(f"too few groups: there are {count}, and nested folds need 3")
    return rows, notes


def _sample(
    strata: list[Indices], room: int, equally: bool, rng: np.random.Generator
) -> list[Indices]:
    """Share `room` rows among the strata, either equally or in proportion to their sizes."""
    samples: list[Indices] = []
    left = sum(map(len, strata))
    for rows in sorted(strata, key=len):
        count = room // (len(strata) - len(samples)) if equally else round(room * len(rows) / left)
        samples.append(rng.permutation(rows)[: max(count, FOLDS)])
        room, left = room - len(samples[-1]), left - len(rows)
    return samples


def _common_classes(y: Labels) -> tuple[list[Indices], list[str]]:
    """The rows of each class that has enough of them, and a note of any other class."""
    labels, counts = np.unique(y, return_counts=True)
    least = FOLDS if np.sum(counts >= FOLDS) >= 2 else 2
    rare = listing(
        f"{label!r} ({counted(count, 'row')})"
        for label, count in zip(labels.tolist(), counts, strict=True)
        if count < least
    )
    common = labels[counts >= least]
    if len(common) < 2:
        raise ValueError(f"too few rows to both learn and test a class: {rare}")
    if len(common) > MOST_CLASSES:
        raise ValueError(f"the target has {len(common):,} classes, and the limit is {MOST_CLASSES}")
    note = f"Left out classes too rare to learn and test, which are never predicted: {rare}."
    return [np.flatnonzero(y == label) for label in common], [note] * bool(rare)
