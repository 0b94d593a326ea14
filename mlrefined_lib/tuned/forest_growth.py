"""Growing a batch of deep trees together, a level at a time, in place of a node at a time.

With every feature tried, each tree is the one that `decision_tree` grows on its sample.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.blocks import blocks
from ..core.progress import progress
from ..learners.ensemble import Trees
from ..learners.splits import midpoint

BATCH = 2**15  # points of all the trees in a batch: few enough to stay in the processor's cache
BLOCK = 2**20  # cuts whose gains are held at once
LISTS = 32  # shuffled lists of the features in each level, from which nodes take their subsets


class Cuts(NamedTuple):
    """For each node, a split: its gain (-1 if there is none), and the values on either side."""

    gain: Floats
    feature: Indices
    low: Floats
    high: Floats


class Points(NamedTuple):
    """Each tree's sample, flat. `residual` is (outputs, points), and is times the `weight`."""

    node: Indices
    point: Indices
    weight: Floats
    residual: Floats


def grow_trees(
    X: Floats, Y: Floats, bags: Indices, features: int, min_leaf: int, rng: np.random.Generator
) -> Trees:
    """Grow a tree for each row of `bags`, which says how many times each point counts.

    Y holds the target, (P, 1), or class indicators, (P, classes).
    """
    ranks = np.empty(X.shape[::-1], np.min_scalar_type(len(X)))
    for n, column in enumerate(X.T):
        ranks[n] = np.unique(column, return_inverse=True)[1]
    grower = _Grower(X, ranks, Y, features, min_leaf, rng)
    batches = list(blocks(len(bags), len(X), BATCH))
    return Trees.join([grower.grow(bags[batch]) for batch in progress(batches, "Growing trees")])


class _Grower:
    """The data and the settings. `ranks[n, p]` is point p's place among feature n's values."""

    def __init__(
        self,
        X: Floats,
        ranks: Indices,
        Y: Floats,
        features: int,
        min_leaf: int,
        rng: np.random.Generator,
    ) -> None:
        self.X, self.ranks, self.columns = np.ascontiguousarray(X), ranks, Y.T.copy()
        self.features, self.min_leaf, self.rng = features, min_leaf, rng
        self.targets = np.unique(Y, axis=0, return_inverse=True)[1].ravel()
        self.unit = np.ptp(Y) or 1.0  # gains in this unit can neither overflow nor underflow

    def grow(self, bags: Indices) -> Trees:
        """The trees of one batch. A level's nodes follow those of the level above."""
        parts = (np.concatenate(part) for part in zip(*self._levels(bags), strict=True))
        feature, threshold, value, gain = parts
        splits = feature >= 0
        left = np.where(splits, len(bags) + 2 * (np.cumsum(splits) - 1), -1)
        return Trees(feature, threshold, left, value, gain, roots=np.arange(len(bags)))

    def _levels(self, bags: Indices) -> Iterator[tuple[Indices, Floats, Floats, Floats]]:
        """Each level's features, thresholds, values and gains."""
        node, point = np.nonzero(bags)
        weight = bags[node, point].astype(float)
        while len(node):
            Y, targets = self.columns.take(point, axis=1), self.targets.take(point)
            size, total = np.bincount(node), np.bincount(node, weight)
            value = np.array([np.bincount(node, y * weight) for y in Y]) / total
            example = np.empty(len(size), targets.dtype)
            example[node] = targets
            mixed = np.bincount(node, targets != example.take(node)) > 0
            # Two classes' residuals are opposites, so one of them says it all.
            told = slice(1 if len(Y) == 2 else None)
            residual = (Y[told] - value[told].take(node, axis=1)) * (weight / self.unit)
            points = Points(node, point, weight, residual)
            cuts = self._best_cuts(points, mixed & (size >= 2 * self.min_leaf))
            splits = cuts.gain >= 0
            threshold = np.where(splits, midpoint(cuts.low, cuts.high), 0)
            yield np.where(splits, cuts.feature, -1), threshold, value.T, np.maximum(cuts.gain, 0)

            stays = np.flatnonzero(splits.take(node))
            node, point, weight = node.take(stays), point.take(stays), weight.take(stays)
            goes_right = self._cells(point, cuts.feature.take(node)) > threshold.take(node)
            node = (2 * np.cumsum(splits) - 2).take(node) + goes_right

    def _best_cuts(self, points: Points, waiting: Mask) -> Cuts:
        """The best split of each `waiting` node, among a random subset of the features."""
        N, nodes = len(self.ranks), len(waiting)
        # A node reads on from a random place in a shuffled list, so it never repeats a feature.
        lists = self.rng.permuted(np.tile(np.arange(N), (LISTS, 1)), axis=1)
        lists = np.hstack([lists, lists])
        place = 2 * N * self.rng.integers(LISTS, size=nodes) + self.rng.integers(N, size=nodes)
        best = Cuts(np.full(nodes, -1.0), np.zeros(nodes, np.intp), *np.zeros((2, nodes)))
        for first in range(0, N, self.features):
            chosen = np.flatnonzero(waiting)
            if len(chosen) == 0:
                break
            members = np.flatnonzero(waiting.take(points.node))
            theirs = Points._make(part.take(members, axis=-1) for part in points)
            theirs = theirs._replace(node=(np.cumsum(waiting) - 1).take(theirs.node))
            tried = lists.take(place[chosen] + np.arange(first, N)[: self.features, None])
            for block in blocks(len(tried), len(members), BLOCK):
                found = self._search(tried[block], theirs)
                better = np.flatnonzero(found.gain > best.gain[chosen])
                for whole, part in zip(best, found, strict=True):
                    whole[chosen[better]] = part[better]
            waiting = waiting & (best.gain < 0)
        return best

    def _search(self, tried: Indices, points: Points) -> Cuts:
        """Try every cut of the features `tried`, (features, nodes), with one sort for each row."""
        P, M = len(self.X), len(points.node)
        size, total = np.bincount(points.node), np.bincount(points.node, points.weight)
        start = np.cumsum(size) - size
        # These describe each position once the points are sorted by node.
        W, W_before = np.repeat(total, size), np.repeat(np.cumsum(total) - total, size)
        count = np.arange(1, M + 1) - np.repeat(start, size)
        too_small = (count < self.min_leaf) | (np.repeat(size - self.min_leaf, size) < count)
        node = points.node.astype(np.min_scalar_type(len(size)))  # 16 bits sort in linear time
        first, *others = points.residual
        both = np.column_stack([points.weight, first]).view(complex)[:, 0]  # two sums in one

        gains, orders = np.empty((len(tried), M)), []
        for gain, features in zip(gains, tried, strict=True):
            ranks = self.ranks.take((features * P).take(points.node) + points.point)
            orders.append(order := np.lexsort((ranks, node)))
            # Residuals sum to zero in each node, so their running sums start afresh unaided.
            sums = both.take(order).cumsum()
            np.square(sums.imag, out=gain)
            for r in others:
                gain += r.take(order).cumsum() ** 2
            W_left = sums.real - W_before
            gain /= W_left * (W - W_left) + 1e-100
            ranks = ranks.take(order)
            gain[:-1] -= (ranks[1:] == ranks[:-1]) * 1e300  # no threshold parts equal values

        best = np.where(too_small, -1, gains.max(axis=0, initial=-1))
        gain = np.maximum.reduceat(best, start)
        winners = np.flatnonzero(best == np.repeat(gain, size))
        last = winners[np.searchsorted(winners, start)]
        turn = gains[:, last].argmax(axis=0)
        feature = tried[turn, np.arange(len(size))]
        sides = points.point[np.array(orders)[turn, [last, last + 1]]]
        return Cuts(
            np.where(gain < 0, -1, np.maximum(gain, 0) * total),
            feature,
            *self._cells(sides, feature),
        )

    def _cells(self, point: Indices, feature: Indices) -> Floats:
        return self.X.take(point * self.X.shape[1] + feature)
