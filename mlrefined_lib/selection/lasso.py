"""The lasso: penalise the size of each weight, and lower λ so that features enter."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Features, Floats, Target
from ..core.checks import check_choice, check_lams, check_size
from ..core.costs import prepare_for_cost
from ..core.norms import L1
from ..core.path import Path
from ..optimize.coordinate import coordinate_models
from ..optimize.optimality import Fit, PenalisedCost, tolerance
from ..optimize.proximal import proximal_models
from ..tuned.homotopy import Homotopy, suits_homotopy
from ..tuned.ridge import Rotated
from ..tuned.working_set import WorkingSet
from .lambda_path import Solver, falling_grid, lambda_path, solve_down
from .lasso_sizes import SizeFinder, find_sizes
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
            enters. `at_size(k)` then has k features, unless no λ gives k, as when two enter
            together. A size that the 50 miss becomes a step if that is cheap or `max_size` is
            given, and is otherwise solved for when `at_size` asks.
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
    solve = _solver(objective, solver)
    fits = solve_down(objective, solve, lasso_grid(objective) if lams is None else lams, max_size)
    # Adding the missing sizes is cheap on a short path, or where λ can be read off between bends.
    refine = lams is None and (max_size is not None or suits_homotopy(objective))
    if refine:
        largest = len(objective.problem.usable) if max_size is None else max_size
        fits |= find_sizes(objective, solve, solver, fits, range(largest + 1))
    if max_size is not None:
        fits = {lam: fit for lam, fit in fits.items() if len(fit.support) <= max_size}
        if not fits:
            raise ValueError(f"even the largest of lams selects more than max_size = {max_size}")
    order = sorted(fits, reverse=True) if lams is None else lams
    path = lambda_path(objective, [(lam, fits[lam]) for lam in order if lam in fits], method)
    if lams is None and not refine:
        path._finder = SizeFinder(objective, partial(_solver, objective, solver), solver, fits)
    return path


def _solver(objective: PenalisedCost, name: str) -> Solver:
    if name == "exact":
        return exact_solver(objective)
    return partial(warm_starts, objective, DESCENTS[name])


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
