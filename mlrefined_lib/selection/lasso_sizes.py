"""A grid of λ steps over some sizes of the lasso. Bisection finds a λ for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..core.path import Path
from ..core.progress import progress
from ..optimize.optimality import Fit, PenalisedCost, tolerance
from .lambda_path import Solver, lambda_path


def find_sizes(
    objective: PenalisedCost,
    solve: Solver,
    solver: str,
    fits: dict[float, Fit],
    sizes: Sequence[int],
) -> dict[float, Fit]:
    """One more λ, with its minimum, for each of the rising `sizes` that `fits` lack."""
    P, lam_max = len(objective.y), objective.lam_max
    equations = (P - 1) * max(objective.y[0].size - 1, 1)  # more features than this add nothing
    largest = min(sizes[-1], len(objective.problem.usable), equations) if lam_max else 0
    supports = {
        lam: set(fit.support.tolist()) for lam, fit in sorted(fits.items(), key=lambda f: -f[0])
    }
    missing, added = {k for k in sizes if k <= largest} - set(map(len, supports.values())), {}

    def attempt(lam: float, fit: Fit) -> bool:
        """Keep the fit if its size is wanted. Only one that converged says anything of sizes."""
        if fit.violation > tolerance(lam, lam_max):
            return False
        supports[lam] = set(fit.support.tolist())
        if len(fit.support) in missing:
            missing.remove(len(fit.support))
            added[lam] = fit
        return True

    def may_hide_a_size(high: float, low: float) -> bool:
        """Features leave as well as enter, so it could be anything from S ∩ T up to S ∪ T."""
        S, T = supports[high], supports[low]
        tied = high - low <= tolerance(high, lam_max)
        return not tied and not missing.isdisjoint(range(len(S & T), len(S | T) + 1))

    # The last features may enter below the grid, so halve λ down to `depth` of its largest.
    depth = 1e-8 if solver == "exact" else 1e-4  # descent slows as λ falls
    lower = min(fits) / 2.0 ** np.arange(1, 30)
    lower = lower[lower > depth * lam_max]
    for lam in lower.tolist():
        if max(map(len, supports.values())) >= largest:
            break
        if not attempt(lam, next(solve(np.array([lam])))):
            break
    # Then bisect every gap that may hide a size, all in one pass down the path.
    gaps = list(pairwise(supports))
    while gaps := [gap for gap in gaps if may_hide_a_size(*gap)]:
        middles = np.mean(gaps, axis=1)
        found = progress(solve(middles), "Finding every size", len(gaps))
        solved = zip(gaps, middles.tolist(), found, strict=True)
        gaps = [
            half
            for (high, low), lam, fit in solved
            if attempt(lam, fit)
            for half in [(high, lam), (lam, low)]
        ]
    return added


@dataclass(frozen=True, eq=False)
class SizeFinder:
    """What a Path needs in order to solve for a missing size later. It remembers what it finds."""

    objective: PenalisedCost
    make_solver: Callable[[], Solver]
    solver: str
    fits: dict[float, Fit]

    def __call__(self, k: int) -> Path:
        """A path with every λ solved so far, and with size k if any λ gives it."""
        self.fits.update(
            find_sizes(self.objective, self.make_solver(), self.solver, self.fits, [k])
        )
        return lambda_path(self.objective, list(self.fits.items()), "Lasso")
