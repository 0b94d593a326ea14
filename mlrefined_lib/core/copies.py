"""Finding rows that were copied. Held out apart, a copy would give away its twin's target."""

import numpy as np

from .arrays import Floats, Indices, Labels

FEWEST_COPIED = 5  # distinct rows
LEAST_SHARE = 0.05  # of all rows: fewer copies than this barely move an error
SAMPLE = 25  # the repeated rows whose chance is estimated


def copied_rows(X: Floats, y: Labels) -> Indices | None:
    """A label that each row shares with its exact copies; None if chance explains the repeats.

    A table of a few discrete columns repeats itself naturally, and new rows will repeat it too.

    >>> X, y = np.random.default_rng(0).normal(size=(8, 3)), np.arange(8)
    >>> copied_rows(np.vstack([X, X]), np.tile(y, 2)).tolist()
    [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7]
    """
    P, most_distinct = len(y), (1 - LEAST_SHARE) * len(y)
    if any(len(np.unique(column)) > most_distinct for column in (y, *X.T[:3])):
        return None  # most tables are settled here, without reading every cell
    codes = np.unique(y, return_inverse=True)[1]
    seen: dict[tuple[int, int], int] = {}
    keys = zip((hash(row.tobytes()) for row in X), codes.tolist(), strict=True)
    labels = np.array([seen.setdefault(key, p) for p, key in enumerate(keys)])
    distinct, counts = np.unique(labels, return_counts=True)
    repeated = np.flatnonzero(counts > 1)
    if len(distinct) > most_distinct or len(repeated) < FEWEST_COPIED:
        return None
    rows = np.column_stack([X[distinct], codes[distinct]])
    rows[np.isnan(rows)] = np.inf  # so that two gaps are equal
    sample = repeated[:: -(-len(repeated) // SAMPLE)]
    chance = np.median([_chance_of_repeat(rows, p, P) for p in sample])
    return labels if 3 * chance < len(repeated) / len(distinct) else None


def _chance_of_repeat(rows: Floats, p: int, draws: int) -> float:
    """Roughly how likely distinct row p is to come up again: the larger of two estimates.

    One draws every cell independently. That is too low where columns are correlated, so the
    other starts from the most similar row, and draws only the cells in which the two differ.
    """
    same = rows == rows[p]
    log_shares = np.log(same.mean(axis=0))
    from_nearest = np.delete(~same @ log_shares, p).max()
    return float(np.exp(max(np.log(draws) + log_shares.sum(), from_nearest)))
