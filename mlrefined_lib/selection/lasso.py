"""The lasso: charge λ for the size of each weight, and lower λ so that features enter."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Features, Floats, Target
from ..core.checks import check_choice, check_lams, check_size
from ..core.costs import prepare_for_cost
from ..core.norms import L1
from ..core.path import Path
from ..core.progress import progress
from ..optimize.coordinate import coordinate_models
from ..optimize.optimality import Fit, PenalisedCost, tolerance
from ..optimize.proximal import proximal_models
from ..tuned.homotopy import Homotopy, suits_homotopy
from ..tuned.ridge import Rotated
from ..tuned.working_set import WorkingSet
from .lambda_path import Solver, falling_grid, lambda_path, solve_down
from .penalised_descent import descent_path

Descent: TypeAlias = Callable[[PenalisedCost, Any, Floats, float], Iterator[tuple[Any, Floats]]]

# Chapter 5's two solvers. Each moves a weight downhill on the cost to z, and then sets it to
# soft_threshold(z, τ) = sign(z) max(|z| - τ, 0), which is where the zeros come from.
DESCENTS: dict[str, Descent] = {
    "coordinate_descent": coordinate_models,
    "proximal_gradient": proximal_models,
}
SOLVERS = ("exact", *DESCENTS, "gradient_descent")
MAX_STEPS = 10_000  # for each λ
USUAL_SIZE = 200  # the default grid is refined up to this size, unless told otherwise


def warm_starts(objective: PenalisedCost, descend: Descent, lams: Floats) -> Iterator[Fit]:
    """Yield the minimum for each of the falling `lams`, starting each from the one before."""
    b, w = objective.first_bias, np.zeros(objective.first_gradient.shape)
    for lam in lams:
        models = descend(objective, b, w, lam)  # the warm start
        for b, w in islice(models, MAX_STEPS):
            violation = objective.violation(b, w, lam)  # of the optimality (KKT) conditions
            if violation <= tolerance(lam, objective.lam_max):
                break
        yield objective.fit(b, w, violation)


def lasso(
    X: Features,
    y: Target = None,
    *,
    lams: ArrayLike | None = None,
    max_size: int | None = None,
    solver: str = "exact",
) -> Path:
    """For each λ, minimise g(b, w) + λ Σ |w_n| on the normalised features.

    The cost g is least squares for quantities and a softmax cost for classes; for another, see
    `regularization_path`. The path has a step for each λ, and its criterion is g alone.

    Args:
        X: An array of shape (P, N), a DataFrame or a Dataset.
        y: The target, unless `X` is a Dataset.
        lams: The values of λ, in any order. By default 50 that fall from where the first feature
            enters, and one more for each size that those miss, up to 200 or `max_size`. So
            `at_size(k)` has k features, unless no λ gives k, as when two enter together.
            The search goes down to 1e-8 of the first λ, or 1e-4 with chapter 5's solvers.
        max_size: Lower λ only until more than this many features are selected, and leave out
            that step and those below it.
        solver: "coordinate_descent" and "proximal_gradient" are the solvers of chapter 5, and
            "exact" reaches the same minimum far faster. All three meet the optimality conditions
            to 1e-6 of the largest useful λ, or warn. "gradient_descent" gives no zeros.

    >>> X, y = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [14, 12, 8, 6]
    >>> [step.weights.round(6).tolist() for step in lasso(X, y, lams=[6, 4, 1])]
    [[0.0, 0.0], [1.0, 0.0], [2.5, 0.5]]
    >>> lasso(X, y, max_size=1, solver="coordinate_descent")[-1].names
    ['x0']
    """
    check_choice("solver", solver, SOLVERS)
    grid = None if lams is None else check_lams(lams)
    objective = PenalisedCost(*prepare_for_cost(X, y, None), L1())
    if max_size is not None:
        check_size("max_size", max_size, len(objective.problem.names), least=0)
    if solver != "gradient_descent":
        return lasso_path(objective, grid, max_size, solver, "Lasso")
    if max_size is not None:
        raise ValueError("gradient descent leaves no weight at zero, so it takes no max_size")
    return descent_path(objective, lasso_grid(objective) if grid is None else grid, "Lasso")


def lasso_path(
    objective: PenalisedCost, lams: Floats | None, max_size: int | None, solver: str, method: str
) -> Path:
    """The path down the given `lams`, or down the default grid with its missing sizes added."""
    if solver == "exact":
        solve = exact_solver(objective)
    else:
        solve = partial(warm_starts, objective, DESCENTS[solver])
    fits = solve_down(objective, solve, lasso_grid(objective) if lams is None else lams, max_size)
    notes = []
    if lams is None:
        largest = USUAL_SIZE if max_size is None else max_size
        depth = 1e-8 if solver == "exact" else 1e-4  # descent slows as λ falls
        fits |= _missing_sizes(objective, solve, fits, largest, depth)
        notes = _skipped_size_notes(fits) if max_size is None else []
    if max_size is not None:
        fits = {lam: fit for lam, fit in fits.items() if len(fit.support) <= max_size}
        if not fits:
            raise ValueError(f"even the largest of lams selects more than max_size = {max_size}")
    order = sorted(fits, reverse=True) if lams is None else lams
    return lambda_path(objective, [(lam, fits[lam]) for lam in order if lam in fits], method, notes)


def lasso_grid(objective: PenalisedCost) -> Floats:
    """Values of λ that fall from where the first feature enters."""
    P, N = objective.problem.data.X.shape
    return falling_grid(objective.lam_max / objective.h.corner, 1e-2 if N > P else 1e-3)


def exact_solver(objective: PenalisedCost) -> Solver:
    """The fast twin of `warm_starts`: from bend to bend where it can, or else by working sets."""
    homotopy = Homotopy(objective) if suits_homotopy(objective) else None
    working_set = cache(partial(WorkingSet, objective))

    def solve(lams: Floats) -> Iterator[Fit]:
        waiting = lams[lams > 0]
        for fit in homotopy.fits(waiting) if homotopy else ():
            waiting = waiting[1:]
            yield fit
        if len(waiting):
            yield from working_set().fits(waiting)
        if lams[-1] == 0:  # with no penalty, many fits may tie: take the shortest
            yield from Rotated(objective).fits(lams[-1:])

    return solve


def _missing_sizes(
    objective: PenalisedCost, solve: Solver, fits: dict[float, Fit], largest: int, depth: float
) -> dict[float, Fit]:
    """One more λ, with its minimum, for each size up to `largest` that the falling `fits` lack."""
    P, lam_max = len(objective.y), objective.lam_max
    equations = (P - 1) * max(objective.y[0].size - 1, 1)  # more features than this add nothing
    largest = min(largest, len(objective.problem.usable), equations) if lam_max else 0
    supports = {lam: set(fit.support.tolist()) for lam, fit in fits.items()}
    missing, added = set(range(largest + 1)) - set(map(len, supports.values())), {}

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


def _skipped_size_notes(fits: dict[float, Fit]) -> list[str]:
    """Say so if the path outgrows the sizes that the default grid is refined for."""
    if max(len(fit.support) for fit in fits.values()) <= USUAL_SIZE:
        return []
    return [f"Sizes above {USUAL_SIZE} may be skipped: lasso(max_size=k) finds each one up to k."]
