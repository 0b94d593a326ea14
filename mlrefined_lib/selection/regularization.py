"""Selection from the top down: start with every feature, and charge for the weights."""

from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Features, Floats, Indices, Target
from ..core.checks import check_choice, check_count, check_lams, check_positive, warn_unconverged
from ..core.costs import Cost, LeastAbsoluteDeviations, LeastSquares, prepare_for_cost
from ..core.norms import L0, L1, L2, ElasticNet, L2Squared, Penalty, feature_sizes, get_penalty
from ..core.path import Path
from ..core.problem import Problem
from ..core.progress import progress
from ..optimize.optimality import PROMISED, Fit
from ..tuned.ridge import Rotated
from ..tuned.working_set import sparse_path
from .best_subset import SubsetSearch, path_of
from .penalised_descent import descent_fits

GRID = 50  # values of λ in the default grid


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
        solver: "exact" gives true zeros, and meets the optimality conditions to 1e-6 of the
            largest useful λ or warns. "gradient_descent" takes `steps` steps of length `alpha`
            from zero, and leaves small weights where zeros belong. ℓ0 has no slope to follow,
            so there each step is followed by hard thresholding.
        mix: The elastic net's share of ℓ1: h = mix Σ |w_n| + (1 - mix) Σ w_n².

    >>> X, y = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [14, 12, 8, 6]
    >>> [step.weights.round(6).tolist() for step in regularization_path(X, y, lams=[6, 4, 1])]
    [[0.0, 0.0], [1.0, 0.0], [2.5, 0.5]]
    """
    h = get_penalty(penalty, mix=mix)
    h = L2Squared() if h == ElasticNet(0) else h
    check_choice("solver", solver, ("exact", "gradient_descent"))
    steps, alpha = check_count("steps", steps), check_positive("alpha", alpha)
    grid = None if lams is None else check_lams(lams)
    problem, g, y = prepare_for_cost(X, y, cost)
    approximate = solver != "exact"
    if solver == "exact" and isinstance(h, L0):
        search = SubsetSearch(g, problem, y, None)
        grid, fits = _cheapest_subsets(search, grid)
        approximate = search.approximate
        notes = search.notes(max(fits, key=lambda fit: len(fit.support)))
    else:
        grid = _default_grid(g, h, problem.X, y) if grid is None else grid
        if solver == "exact":
            fits, notes = _exact_fits(g, h, problem, y, grid)
        else:
            fits, notes = descent_fits(g, h, problem.X, y, grid, steps, alpha)
    method = f"Regularization ({penalty})"
    return path_of(
        fits, problem, knob=grid, knob_name="λ", method=method, approximate=approximate, notes=notes
    )


def _first_slope(cost: Cost, X: Floats, y: Floats) -> Floats:
    """The gradient in w at the best model with no features, or zeros if it is only rounding."""
    slopes = cost.slope(np.broadcast_to(cost.best_bias(y), y.shape), y)
    slopes = slopes - slopes.mean(axis=0)
    slope = X.T @ slopes / len(X)
    return slope if np.abs(slope).max() > 1e-14 * np.abs(slopes).max() else np.zeros(slope.shape)


def _default_grid(cost: Cost, h: Penalty, X: Floats, y: Floats) -> Floats:
    """Values of λ that fall from where the weights vanish under h, or all but vanish."""
    (P, N), slope = X.shape, _first_slope(cost, X, y)
    top, depth = feature_sizes(slope).max(), 1e-3
    if isinstance(h, L2Squared):  # it never reaches zero, and its λ has no units
        top, depth = 100.0 * max(1, N / P), 1e-5
    elif isinstance(h, L2):
        top = np.linalg.norm(slope)
    elif isinstance(h, L0):  # about the most that one feature can gain
        top, depth = top**2 / (2 * min(cost.max_curvature, 2)), 1e-4
    else:
        top, depth = top / (h.mix if isinstance(h, ElasticNet) else 1), 1e-2 if N > P else 1e-3
    return (top or 1.0) * np.geomspace(1, depth, GRID)


def _exact_fits(
    cost: Cost, h: Penalty, problem: Problem, y: Floats, lams: Floats
) -> tuple[list[Fit], list[str]]:
    """The exact minimisers. They are found from the largest λ down, each from the one before."""
    if isinstance(cost, LeastAbsoluteDeviations):
        raise ValueError(
            "the exact solver needs a smooth cost, which 'least_absolute_deviations' is not:"
            " use solver='gradient_descent', or boosting"
        )
    X = problem.X
    centre = y.mean() if isinstance(cost, LeastSquares) else 0.0
    y = y - centre
    lam_max = feature_sizes(_first_slope(cost, X, y)).max()
    if lam_max == 0:  # no feature has any pull, so w = 0 is best at every λ
        b, w = cost.best_bias(y), np.zeros((0, *y.shape[1:]))
        empty = Fit(np.empty(0, np.intp), w, centre + b, cost.value(b, w, X[:, :0], y))
        return [empty] * len(lams), []
    falling = np.unique(lams)[::-1]
    fits, notes = _follow_path(cost, h, X, y, problem.usable, falling)
    misses = np.array([fit.violation for fit in fits]) / lam_max
    if misses.max() > PROMISED:
        message = (
            f"the solver did not converge at λ = {falling[misses.argmax()]:.4g}: the optimality"
            f" conditions hold only to {misses.max():.1g} of the largest useful λ"
        )
        notes.append(warn_unconverged(message))
    # Adding one number to every class's bias changes nothing, so make them sum to zero.
    fits = [
        fit._replace(bias=fit.bias + (centre if y.ndim == 1 else -fit.bias.mean())) for fit in fits
    ]
    return [fits[t] for t in np.searchsorted(-falling, -lams)], notes


def _follow_path(
    cost: Cost, h: Penalty, X: Floats, y: Floats, usable: Indices, falling: Floats
) -> tuple[list[Fit], list[str]]:
    """Hand each λ to its solver: working sets where h has corners, and otherwise a rotation."""
    sparse = falling[falling > 0] if isinstance(h, L1 | ElasticNet) else falling[:0]
    smooth = falling[len(sparse) :]
    fits: list[Fit] = []
    if len(sparse):
        found = sparse_path(cost, X, y, sparse, h.mix if isinstance(h, ElasticNet) else 1.0)
        fits += progress(found, "Following the path", len(sparse))
    if len(smooth):
        rotated = Rotated(cost, X, y, usable)
        found = rotated.path(h if isinstance(h, L2) else L2Squared(), smooth)
        fits += progress(found, "Following the path", len(smooth))
        if smooth[-1] == 0 and cost.task == "classification" and rotated.runs_away(fits[-1]):
            message = (
                "the classes are separable, wholly or in part, so at λ = 0 the cost has no"
                " minimum and the weights only stopped growing where the solver did: use λ > 0"
            )
            return fits, [warn_unconverged(message)]
    return fits, []


def _cheapest_subsets(search: SubsetSearch, lams: Floats | None) -> tuple[Floats, list[Fit]]:
    """The ℓ0 path: at each λ, the subset whose cost plus λ times its size is least."""
    fits = list(islice(search.fits, search.usual_size + 1 if lams is None else 1))
    if lams is None:
        gains = [(fits[0].cost - fit.cost) / len(fit.support) for fit in fits[1:]]
        top = max(gains, default=0.0)
        lams = (top if top > 1e-14 * fits[0].cost else fits[0].cost) * np.geomspace(1, 1e-4, GRID)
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
