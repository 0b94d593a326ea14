"""Selection from the top down: start with every feature, and charge for the weights."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Features, Floats, Target
from ..core.checks import check_choice, check_count, check_lams, check_positive
from ..core.costs import prepare_for_cost
from ..core.norms import L0, L1, ElasticNet, L2Squared, get_penalty
from ..core.path import Path
from ..optimize.optimality import Fit, PenalisedCost
from ..tuned.ridge import Rotated
from .best_subset import SubsetSearch
from .lambda_path import Solver, falling_grid, lambda_path, solve_down
from .lasso import DESCENTS, SOLVERS, exact_solver, lasso_grid, lasso_path, warm_starts
from .penalised_descent import descent_path
from .ridge import ridge_grid, ridge_solver


class Recipe(NamedTuple):
    """What a penalty's path needs besides the Penalty itself, which serves the other solvers."""

    grid: Callable[[PenalisedCost], Floats]  # the default values of λ
    exact: Callable[[PenalisedCost], Solver]


def _l2_grid(objective: PenalisedCost) -> Floats:
    """Values of λ that fall from where all the weights leave zero together."""
    return falling_grid(float(np.linalg.norm(objective.first_gradient)), 1e-3)


RECIPES = {
    "l1": Recipe(lasso_grid, exact_solver),
    "elastic_net": Recipe(lasso_grid, exact_solver),
    "l2_squared": Recipe(ridge_grid, ridge_solver),
    "l2": Recipe(_l2_grid, lambda objective: Rotated(objective).fits),
}


def regularization_path(
    X: Features,
    y: Target = None,
    *,
    cost: str | None = None,
    penalty: str = "l1",
    lams: ArrayLike | None = None,
    solver: str = "exact",
    steps: int = 1000,
    alpha: float = 0.1,
    mix: float = 0.5,
) -> Path:
    """For each λ, minimise g(b, w) + λ h(w) on the normalised features.

    The cost g is a mean over points, and the bias is not penalised. With several classes, a
    feature's size is the length of its row of weights, so it is selected for all or for none.
    The path has one step for each of `lams`, in the order given, and its criterion is g alone.

    Args:
        cost: "least_squares", "softmax" or "multiclass_softmax"; by default, the usual one for
            the target. Gradient descent also takes "least_absolute_deviations".
        penalty: h, one of "l1" (the lasso), "l2", "l2_squared" (ridge), "elastic_net" and "l0".
            The ℓ0 path picks among the subsets of `best_subset`, and is exact when they are.
        lams: By default 50 values that fall from where the weights vanish, or all but vanish,
            to 0.001 of that (0.01 for ℓ1 with more features than points; less for ridge and ℓ0).
            For ℓ1, `at_size` also reaches the sizes that those miss, as in `lasso`.
        solver: "exact" gives true zeros, and meets the optimality conditions to 1e-6 of the
            largest useful λ or warns. So do "proximal_gradient" and "coordinate_descent", more
            slowly, but neither takes ℓ0 and the second does not take "l2". "gradient_descent"
            takes `steps` steps of length `alpha` from zero, and leaves small weights where zeros
            belong. ℓ0 has no slope to follow, so there each step is followed by hard thresholding.
        mix: The elastic net's share of ℓ1: h = mix Σ |w_n| + (1 - mix) Σ w_n².

    >>> X, y = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [14, 12, 8, 6]
    >>> [step.weights.round(6).tolist() for step in regularization_path(X, y, lams=[6, 4, 1])]
    [[0.0, 0.0], [1.0, 0.0], [2.5, 0.5]]
    """
    h = get_penalty(penalty, mix=mix)
    h = L2Squared() if h == ElasticNet(0) else h
    check_choice("solver", solver, SOLVERS)
    steps, alpha = check_count("steps", steps), check_positive("alpha", alpha)
    grid = None if lams is None else check_lams(lams)
    objective = PenalisedCost(*prepare_for_cost(X, y, cost), h)
    method = f"Regularization ({penalty})"
    if isinstance(h, L0):
        return _l0_path(objective, grid, solver, method, steps, alpha)
    if isinstance(h, L1) and solver != "gradient_descent":
        return lasso_path(objective, grid, None, solver, method)
    recipe = RECIPES[h.name]
    grid = recipe.grid(objective) if grid is None else grid
    if solver == "gradient_descent":
        return descent_path(objective, grid, method, steps, alpha)
    if solver == "exact":
        fits = solve_down(objective, recipe.exact(objective), grid)
    else:
        fits = solve_down(objective, partial(warm_starts, objective, DESCENTS[solver]), grid)
    return lambda_path(objective, [(lam, fits[lam]) for lam in grid], method)


def _l0_path(
    objective: PenalisedCost,
    lams: Floats | None,
    solver: str,
    method: str,
    steps: int,
    alpha: float,
) -> Path:
    """ℓ0 is not convex, so its path comes from a search of subsets, or from hard thresholding."""
    if solver in DESCENTS:
        raise ValueError(
            f"solver {solver!r} stops on the optimality conditions, and ℓ0 has none that prove a"
            " minimum: use solver='exact', or 'gradient_descent' for hard thresholding"
        )
    if solver == "gradient_descent":
        most_gain = objective.lam_max**2 / (2 * min(objective.cost.max_curvature, 2))  # roughly
        lams = falling_grid(most_gain, 1e-4) if lams is None else lams
        return descent_path(objective, lams, method, steps, alpha)
    search = SubsetSearch(objective.cost, objective.problem, objective.y + objective.centre, None)
    lams, fits = _cheapest_subsets(search, lams)
    notes = search.notes(max(fits, key=lambda fit: len(fit.support)))
    found = list(zip(lams, fits, strict=True))
    return lambda_path(objective, found, method, notes, approximate=search.approximate)


def _cheapest_subsets(search: SubsetSearch, lams: Floats | None) -> tuple[Floats, list[Fit]]:
    """At each λ, the subset whose cost plus λ times its size is least."""
    fits = list(islice(search.fits, search.usual_size + 1 if lams is None else 1))
    if lams is None:
        gains = [(fits[0].cost - fit.cost) / len(fit.support) for fit in fits[1:]]
        top = max(gains, default=0.0)
        lams = falling_grid(top if top > 1e-14 * fits[0].cost else fits[0].cost, 1e-4)
    else:
        for fit in search.fits:
            fits.append(fit)
            totals = [fit.cost + lams.min() * len(fit.support) for fit in fits]
            # An approximate search could go on for long, so give up after five sizes that lose.
            if search.approximate and len(fits) - np.argmin(totals) > 5:
                break
    costs = np.array([fit.cost for fit in fits])
    totals = costs + lams[:, None] * np.arange(len(fits))
    ties = totals <= totals.min(axis=1, keepdims=True) + 1e-12 * costs[0]
    return lams, [fits[k] for k in ties.argmax(axis=1)]
