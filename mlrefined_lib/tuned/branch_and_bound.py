"""Branch and bound on many branches at once: those with equally many free features are stacked.

The branches and their bounds are those of `optimize.branch_and_bound`. Only the order differs.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..optimize.branch_and_bound import order_and_bounds, single_costs, triangle

BLOCK = 2**15  # cells in a stack that is worth opening


class Branches(NamedTuple):
    """A row for each branch. `chosen` has a flag for every feature."""

    bounds: Floats
    chosen: Mask
    free: Indices
    R: Floats

    def where(self, rows: Any) -> "Branches":
        return Branches(*(field[rows] for field in self))


def stacked_branch_and_bound(R: Floats, best: Floats, subsets: list[list[int]]) -> Iterator[None]:
    """Lower `best[k]` to the least cost of any k features, and put those in `subsets[k]`."""
    N, size = len(R) - 1, len(best) - 1
    incumbents = np.append(best, np.full(N - size, -np.inf))  # so that larger subsets never win
    root = Branches(np.zeros((1, N)), np.zeros((1, N), bool), np.arange(N)[None], R[None])
    waiting = {N: [root]}  # by the number of free features

    def keep_best(stack: Branches, sizes: Indices, costs: Floats, nested: bool) -> None:
        """Update the incumbents. Column j adds free feature j: if nested, all before it too."""
        for b, j in zip(*np.nonzero(costs < incumbents[sizes]), strict=True):
            if costs[b, j] < incumbents[k := sizes[b, j]]:
                incumbents[k] = best[k] = costs[b, j]
                added = stack.free[b, 0 if nested else j : j + 1]
                subsets[k] = [*np.flatnonzero(stack.chosen[b]), *added]

    while waiting:
        # Going deep whenever a stack is full keeps the number of waiting branches small.
        full = (n for n in waiting if sum(part.R.size for part in waiting[n]) >= BLOCK)
        n = min(full, default=max(waiting))
        stack = Branches(*map(np.concatenate, zip(*waiting.pop(n), strict=True)))
        sizes = stack.chosen.sum(axis=1)[:, None] + np.arange(1, n + 1)
        alive = (stack.bounds < incumbents[sizes]).any(axis=1)
        yield from repeat(None, int(alive.sum()))

        last = alive & ((sizes[:, 0] == size) | (n == 1))  # room for one more feature only
        if last.any():
            leaves = stack.where(last)
            keep_best(
                leaves, sizes[last, :1].repeat(n, axis=1), single_costs(leaves.R), nested=False
            )
        if not (alive := alive & ~last).any():
            continue
        stack, sizes = _in_order(stack.where(alive)), sizes[alive]
        costs = np.cumsum(stack.R[:, ::-1, -1] ** 2, axis=1)[:, -2::-1]
        keep_best(stack, sizes, costs, nested=True)
        promising = (stack.bounds < incumbents[sizes[:, None, :-1]]).any(axis=2)
        for i in np.flatnonzero(promising.any(axis=0)).tolist():
            child = _skipping(stack, np.flatnonzero(promising[:, i]), i)
            waiting.setdefault(n - i - 1, []).append(child)


def _in_order(stack: Branches) -> Branches:
    """The same branches, their most missed features first, with the bounds of their children."""
    B, n = stack.free.shape
    order, bounds = order_and_bounds(triangle(stack.R), n)
    rows, columns = np.arange(B)[:, None], np.column_stack([order, np.full(B, n)])
    R = triangle(stack.R[rows, :, columns].swapaxes(1, 2))
    return Branches(bounds, stack.chosen, stack.free[rows, order], R)


def _skipping(stack: Branches, rows: Indices, i: int) -> Branches:
    """The child of each of these rows that takes its first i free features and skips the next."""
    chosen, free = stack.chosen[rows], stack.free[rows]
    chosen[np.arange(len(rows))[:, None], free[:, :i]] = True
    return Branches(stack.bounds[rows, i, i:], chosen, free[:, i + 1 :], stack.R[rows, i:, i + 1 :])
