"""The best question "is feature n at most this value?" to ask of a set of points."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.blocks import blocks
from ..core.ranking import first_largest

BLOCK = 2**19  # running sums held at once
TIE = 1e-9  # gains this close, as a share of the best, are equal


class Split(NamedTuple):
    """Points with x[feature] <= threshold go left. `gain` is the fall in summed impurity."""

    feature: int
    threshold: float
    gain: float


def split_gains(X: Floats, Y: Floats, entropy: bool) -> tuple[Floats, Floats]:
    """The fall in summed impurity for every cut of every feature at once.

    X has shape (P, N). Y holds the target, (P, 1), or class indicators, (P, classes). Returns
    the sorted features, (P, N), and the gains, (P - 1, N): row p sends p + 1 points left.
    """
    P = len(X)
    order = np.argsort(X, axis=0)
    ranked = X[order, np.arange(X.shape[1])]
    P_left = np.arange(1, P)[:, None]
    P_right = P - P_left
    if entropy:
        left, total = np.cumsum(Y[order[:-1]], axis=0), Y.sum(axis=0)  # counts of each class
        gains = summed_entropy(total) - summed_entropy(left) - summed_entropy(total - left)
    else:  # squared error, which for class indicators is the Gini impurity
        left = np.cumsum((Y - Y.mean(axis=0))[order[:-1]], axis=0)  # (P - 1, N, columns of Y)
        gains = np.einsum("pnc,pnc->pn", left, left) * (P / (P_left * P_right))
    can_cut = ranked[1:] > ranked[:-1]  # no threshold parts equal values
    return ranked, np.where(can_cut, np.maximum(gains, 0), -np.inf)


def summed_entropy(counts: Floats) -> Floats:
    """P times the entropy of the classes, P ln P - Σ count ln count, along the last axis."""
    P = counts.sum(axis=-1)
    return P * np.log(P) - np.einsum("...c,...c", counts, np.log(np.maximum(counts, 1)))


def best_split(
    X: Floats, Y: Floats, criterion: str | None, min_leaf: int, spread: Floats
) -> Split | None:
    """The best split of these points, or None if no split is allowed.

    In a small node many cuts tie. The one across the widest gap wins, measured against each
    feature's `spread` in the whole data, so that the order of the columns plays no part.
    """
    P, N = X.shape
    entropy = criterion in ("entropy", "gain_ratio")
    cuts = [_best_cuts(X[:, block], Y, entropy, min_leaf) for block in blocks(N, Y.size, BLOCK)]
    gain, low, high, P_left = np.concatenate(cuts, axis=1)
    merit, allowed = gain, gain >= 0
    if not allowed.any():
        return None
    if criterion == "gain_ratio":
        # A lopsided cut has a tiny divisor, so C4.5 also asks for at least the average gain.
        ratio = gain / summed_entropy(np.column_stack([P_left, P - P_left]))
        merit = np.where(gain >= gain[allowed].mean() * (1 - TIE), ratio, -np.inf)
    tied = merit >= merit.max() * (1 - TIE)
    n = first_largest(np.where(tied, (high - low) / spread, -1))
    return Split(n, float(midpoint(low[n], high[n])), gain[n])


def midpoint(low: Floats, high: Floats) -> Floats:
    """A threshold that sends the value `low` left and the value `high` right."""
    # Just past the middle, so that rounding does not decide the side of a point at the middle.
    threshold = low + (high - low) * (0.5 + TIE)
    return np.where(threshold < high, threshold, low)


def _best_cuts(X: Floats, Y: Floats, entropy: bool, min_leaf: int) -> Floats:
    """Each feature's best cut: its gain, the values on either side and the count to its left."""
    ranked, gains = split_gains(X, Y, entropy)
    gains[: min_leaf - 1] = gains[len(X) - min_leaf :] = -np.inf
    best, n = gains.max(axis=0), np.arange(X.shape[1])
    gaps = np.where(gains >= best * (1 - TIE), ranked[1:] - ranked[:-1], -1)
    p = np.argmax(gaps >= gaps.max(axis=0) * (1 - TIE), axis=0)
    return np.array([best, ranked[p, n], ranked[p + 1, n], p + 1])
