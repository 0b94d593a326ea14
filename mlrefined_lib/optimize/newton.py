"""Newton's method for convex costs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from .driver import Derivative, History, Objective, as_start, run


def newton_steps(
    g: Objective, gradient: Derivative, hessian: Derivative, w: Floats
) -> Iterator[Floats]:
    """Yield w, and then jump again and again to the minimum of the quadratic that fits g there."""
    while True:
        yield w
        H, slope = np.atleast_2d(hessian(w)), np.ravel(gradient(w))
        # A trace of extra curvature keeps H invertible where g is flat in some direction.
        extra = 1e-12 * np.diag(H)
        H = H + np.diag(np.where(extra > 0, extra, 1e-12))
        step = np.linalg.solve(H, slope).reshape(w.shape)
        # Far from the minimum the quadratic can mislead, so halve the jump until the cost falls.
        cost = g(w)
        while not g(w - step) < cost:
            if not slope @ step.ravel() > 1e-15 * abs(cost):
                return  # nothing is left to gain but rounding error
            step = step / 2
        w = w - step


def newtons_method(
    g: Objective,
    gradient: Derivative,
    hessian: Derivative,
    w: ArrayLike,
    *,
    steps: int = 100,
    tol: float = 1e-10,
) -> History:
    """Minimise a convex `g` from `w`, by repeating w ← w - hessian(w)⁻¹ gradient(w).

    A step that fails to lower `g` is halved until it does. The result is as for
    `gradient_descent`, and a run that has not converged after `steps` issues a warning.

    >>> g, gradient = lambda w: (w[0] - 3) ** 2, lambda w: 2 * (w - 3)
    >>> newtons_method(g, gradient, lambda w: np.array([[2.0]]), [0.0]).weights[1].round(6)
    array([3.])
    """
    return run(newton_steps(g, gradient, hessian, as_start(w)), g, steps=steps, tol=tol)
