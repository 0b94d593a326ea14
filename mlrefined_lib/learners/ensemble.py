"""Many decision trees in one table of nodes, so that points can descend them all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.blocks import blocks

BLOCK = 2**16  # pairs of a tree and a point that descend together


@dataclass(frozen=True, eq=False)
class Trees:
    """One entry for each node of each tree.

    Attributes:
        feature: The feature that the node asks about, or -1 at a leaf.
        threshold: A point goes left if its feature is at most this.
        left: The left child. The right child is the next node.
        value: Shape (nodes, outputs): what the node would answer.
        gain: The fall in summed impurity that the node's split made, up to a common factor.
        roots: The first node of each tree.
    """

    feature: Indices
    threshold: Floats
    left: Indices
    value: Floats
    gain: Floats
    roots: Indices

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """All the trees of `parts`, in order."""
        starts = np.cumsum([0, *(len(part.feature) for part in parts[:-1])])
        moved = list(zip(parts, starts, strict=True))
        return cls(
            feature=np.concatenate([part.feature for part in parts]),
            threshold=np.concatenate([part.threshold for part in parts]),
            left=np.concatenate([np.where(p.left < 0, -1, p.left + start) for p, start in moved]),
            value=np.concatenate([part.value for part in parts]),
            gain=np.concatenate([part.gain for part in parts]),
            roots=np.concatenate([part.roots + start for part, start in moved]),
        )

    def __len__(self) -> int:
        return len(self.roots)

    def leaves(self, X: Floats) -> Indices:
        """Shape (trees, P): the leaf that each point reaches in each tree."""
        (P, N), cells = X.shape, X.ravel()
        node, row_start = np.repeat(self.roots, P), np.tile(np.arange(P) * N, len(self))
        moving = np.flatnonzero(self.feature[node] >= 0)
        while len(moving):
            at = node[moving]
            at = self.left[at] + (cells[row_start[moving] + self.feature[at]] > self.threshold[at])
            node[moving] = at
            moving = moving[self.feature[at] >= 0]
        return node.reshape(len(self), P)

    def total(self, X: Floats, counted: Floats | None = None) -> Floats:
        """Shape (P, outputs): the sum of the trees' answers, each times `counted[tree, point]`."""
        sums = np.empty((len(X), self.value.shape[1]))
        for rows in blocks(len(X), len(self), BLOCK):
            answers = self.value[self.leaves(X[rows])]
            sums[rows] = (answers if counted is None else answers * counted[:, rows, None]).sum(0)
        return sums

    def importances(self, N: int) -> Floats:
        """Shape (N,): each feature's share of the gain of all the splits."""
        splits = self.feature >= 0
        gains = np.bincount(self.feature[splits], self.gain[splits], minlength=N)
        return np.asarray(gains / (gains.sum() or 1), dtype=float)
