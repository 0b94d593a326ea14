"""What the group lasso, the adaptive lasso, MCP and SCAD share: a grid of λ, and the solvers."""

from functools import partial

import numpy as np

from ..core.arrays import Floats
from ..core.norms import BlockPenalty
from ..optimize.optimality import Fit, PenalisedCost
from ..optimize.proximal import proximal_models
from ..tuned.block_newton import block_fits
from .lambda_path import falling_grid, solve_down
from .lasso import Descent, warm_starts

MAX_PRODUCTS = 200_000_000  # points × features × classes, which one gradient multiplies
MAX_PLAIN_PRODUCTS = 2_000_000  # the plain solvers need thousands of gradients for each λ


def check_job(objective: PenalisedCost, solver: str) -> None:
    """Refuse a solver that cannot do the job, or a job that is too large."""
    if solver == "gradient_descent":
        raise ValueError(
            "gradient descent leaves no weight at zero, which this penalty is for:"
            " use solver='exact', 'coordinate_descent' or 'proximal_gradient'"
        )
    products = len(objective.y) * objective.first_gradient.size
    limit = MAX_PRODUCTS if solver == "exact" else MAX_PLAIN_PRODUCTS
    if products > limit:
        advice = "filter the features first" if solver == "exact" else "use solver='exact'"
        raise ValueError(f"points × weights is {products:,}, past the limit of {limit:,}: {advice}")


def block_steps(
    objective: PenalisedCost,
    sweeps: Descent,
    lams: Floats | None,
    solver: str,
    deeper: float = 1.0,
) -> list[tuple[float, Fit]]:
    """Each λ with its model. `sweeps` is the penalty's own coordinate descent.

    The default grid falls from where the first block enters, `deeper` times as far as the lasso's.
    """
    h, (P, N) = objective.h, objective.problem.data.X.shape
    assert isinstance(h, BlockPenalty)
    if lams is None:
        steepness = h.sizes(objective.first_gradient)
        top = float(np.max(steepness / h.rate(0 * steepness)))
        lams = falling_grid(top, (1e-2 if N > P else 1e-3) / deeper)
    descend = sweeps if solver == "coordinate_descent" else proximal_models
    plain, tuned = partial(warm_starts, objective, descend), partial(block_fits, objective)
    fits = solve_down(objective, tuned if solver == "exact" else plain, lams)
    return [(lam, fits[lam]) for lam in lams]
