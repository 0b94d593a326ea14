"""Many least squares trees on one table, whose features are cut into bins once and for all.

Where no feature has more values than there are bins, each is the tree of `decision_tree`.
"""

import heapq

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.blocks import blocks
from ..learners.ensemble import Trees
from ..learners.splits import midpoint

BINS = 128
BLOCK = 2**16  # cells counted at once: few enough to stay in the processor's cache


def bin_edges(column: Floats) -> Floats:
    """Thresholds between neighbouring values, which part the points about equally."""
    values, counts = np.unique(column, return_counts=True)
    after = np.arange(len(values) - 1)
    if len(values) > BINS:
        quantiles = np.searchsorted(np.cumsum(counts), np.arange(1, BINS) * len(column) / BINS)
        after = np.unique(np.minimum(quantiles, len(values) - 2))
    return midpoint(values[after], values[after + 1])


class HistogramTrees:
    """Grows trees best split first. A node's histogram sums its points' targets in each bin."""

    def __init__(self, X: Floats, max_leaves: int, min_leaf: int) -> None:
        self.X, self.max_leaves, self.min_leaf = np.ascontiguousarray(X), max_leaves, min_leaf
        self.edges = [bin_edges(column) for column in X.T]
        self.width = 1 + max(map(len, self.edges))
        self.unit = 0.0  # the first target's size, so that no gain overflows or underflows
        # Feature n's bins are numbered from n · width, so that one count serves all features.
        self.cells = np.empty(X.shape, np.int32)
        for n, edges in enumerate(self.edges):
            self.cells[:, n] = n * self.width + np.searchsorted(edges, X[:, n])

    def grow(self, Y: Floats, rows: Indices) -> tuple[Trees, Indices]:
        """A tree for Y, (P,) or (P, outputs), grown on `rows`; and the leaf of every point.

        Its values are left at zero, for the caller to fill in.
        """
        size = 2 * min(self.max_leaves, len(rows)) - 1
        feature, left = np.full((2, size), -1, np.intp)
        threshold, gain = np.zeros((2, size))
        self.unit = self.unit or np.abs(Y).max() or 1.0
        R, nodes = np.ascontiguousarray(np.atleast_2d(Y.T) / self.unit), 1
        waiting: list[tuple[float, int, int, Indices, Floats]] = []

        def offer(node: int, rows: Indices, histogram: Floats) -> None:
            if len(rows) >= 2 * self.min_leaf:
                best, cell = self._best_cut(histogram)
                if best > 1e-20:
                    heapq.heappush(waiting, (-best, node, cell, rows, histogram))

        offer(0, rows, self._histogram(R, rows))
        while waiting and nodes < size:
            best, node, cell, rows, whole = heapq.heappop(waiting)
            n, cut = divmod(cell, self.width)
            feature[node], threshold[node], left[node] = n, self.edges[n][cut], nodes
            gain[node] = -best
            goes_left = self.cells[rows, n] <= cell
            sides = rows[goes_left], rows[~goes_left]
            if nodes + 2 < size:
                small = int(len(sides[1]) < len(sides[0]))
                counted = self._histogram(R, sides[small])
                offer(nodes + small, sides[small], counted)
                offer(nodes + 1 - small, sides[1 - small], whole - counted)  # with no counting
            nodes += 2
        values, root = np.zeros((nodes, len(R))), np.zeros(1, np.intp)
        tree = Trees(feature[:nodes], threshold[:nodes], left[:nodes], values, gain[:nodes], root)
        return tree, tree.leaves(self.X)[0]

    def _histogram(self, R: Floats, rows: Indices) -> Floats:
        """Shape (1 + outputs, N, width): the count, then each sum, of the points up to each bin."""
        N = len(self.edges)
        sums = np.zeros((1 + len(R), N * self.width))
        for block in blocks(len(rows), N, max(BLOCK, 4 * N * self.width)):
            cells = self.cells[rows[block]].astype(np.intp).ravel()
            sums[0] += np.bincount(cells, minlength=N * self.width)
            for total, r in zip(sums[1:], R, strict=True):
                total += np.bincount(cells, np.repeat(r[rows[block]], N), N * self.width)
        return np.cumsum(sums.reshape(-1, N, self.width), axis=2)

    def _best_cut(self, histogram: Floats) -> tuple[float, int]:
        """The largest fall in summed squared error, and the last bin that then goes left."""
        P_left, sums, P = histogram[0], histogram[1:], histogram[0, 0, -1]
        excess = sums - P_left * (sums[:, :1, -1:] / P)
        product = P_left * (P - P_left)
        gains = np.einsum("cnb,cnb->nb", excess, excess)
        gains *= product >= self.min_leaf * (P - self.min_leaf)  # both sides are large enough
        gains /= np.maximum(product, 1)
        cell = int(gains.argmax())
        return float(P * gains.flat[cell]), cell
