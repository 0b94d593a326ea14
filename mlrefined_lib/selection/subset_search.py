"""The search behind `best_subset` and the ℓ0 path: exact where that is within reach."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.costs import Cost, LeastSquares
from ..core.path import Path
from ..core.problem import Problem
from ..core.progress import progress
from ..optimize.branch_and_bound import branch_and_bound, compress
from ..optimize.optimality import Fit
from .swaps import grow_and_swap, is_perfect, refit

EXACT_FEATURES = 40  # every size is searched exactly up to this many features
FEW_FEATURES, FEW_SIZES = 100, 3  # and these small sizes up to this many
MAX_BRANCHES = 300_000
USUAL_SIZE = 30  # where the search is approximate, it stops here unless told otherwise


def path_of(fits: list[Fit], problem: Problem, *, notes: Iterable[str], **rest: Any) -> Path:
    """The Path with one step for each fit."""
    return Path(
        [fit.support for fit in fits],
        weights=[fit.weights for fit in fits],
        biases=[fit.bias for fit in fits],
        criterion=[fit.cost for fit in fits],
        criterion_name="cost",
        problem=problem,
        notes=list(notes),
        **rest,
    )


class SubsetSearch:
    """The search that suits a problem. `fits` yields a model of size 0, 1, 2, ... `max_size`."""

    def __init__(self, cost: Cost, problem: Problem, y: Floats, max_size: int | None) -> None:
        self.cost, self.X, self.y, self.branches = cost, problem.X, y, 0
        N = len(problem.usable)
        size = N if max_size is None else min(max_size, N)
        self.usual_size = N if N <= EXACT_FEATURES else USUAL_SIZE
        self.shortfall = ""
        if not isinstance(cost, LeastSquares):
            self.shortfall = "the exact search is for least squares only"
        elif (FEW_FEATURES if size <= FEW_SIZES else EXACT_FEATURES) < N:
            self.shortfall = f"the exact search takes at most {EXACT_FEATURES} features"
        if self.shortfall:
            self.fits: Iterator[Fit] = islice(grow_and_swap(cost, self.X, y), size + 1)
            self.fits = progress(self.fits, "Searching subsets")
        else:
            self.fits = iter(self._exact(problem.usable, size))

    @property
    def approximate(self) -> bool:
        """Whether a better subset may exist."""
        return bool(self.shortfall)

    def notes(self, largest: Fit) -> list[str]:
        """What the reader of a result that goes up to the model `largest` should know."""
        notes = [f"Better subsets may exist: {self.shortfall}."] if self.shortfall else []
        if self.cost.task == "classification" and is_perfect(self.cost, self.X, self.y, largest):
            notes.append(
                f"The classes are separable at size {len(largest.support)}, so the cost has no"
                " minimum there and the scale of those weights means nothing."
            )
        return notes

    def _exact(self, usable: Indices, size: int) -> list[Fit]:
        """The best fit of each size by branch and bound, helped by swaps if that runs out."""
        y = self.y - self.y.mean()
        R = compress(self.X if len(usable) == self.X.shape[1] else self.X[:, usable], y)
        # Of columns that are copies of each other, only the first need be searched.
        cosines = np.abs(R[:, :-1].T @ R[:, :-1])
        kept = np.flatnonzero(~np.triu(cosines > 1 - 1e-14, 1).any(axis=0))
        rank = np.count_nonzero(np.linalg.svd(R[:, kept], compute_uv=False) > 3e-8)
        size = min(size, int(rank))
        best, subsets = np.full(size + 1, np.inf), [list[int]() for _ in range(size + 1)]
        if size:
            search = branch_and_bound(R[:, np.append(kept, -1)], best, subsets)
            visits = progress(islice(search, MAX_BRANCHES + 1), "Searching subsets")
            self.branches = sum(1 for _ in visits)
        fits = [refit(self.cost, self.X, self.y, usable[kept[subset]]) for subset in subsets]
        if self.branches > MAX_BRANCHES:
            self.shortfall = f"the exact search stopped after {MAX_BRANCHES:,} branches"
            for k, fit in enumerate(islice(grow_and_swap(self.cost, self.X, self.y), size + 1)):
                fits[k] = min(fits[k], fit, key=lambda fit: fit.cost)
        return fits
