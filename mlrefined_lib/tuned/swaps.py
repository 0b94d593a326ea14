"""Refitting a subset, and estimating the gain of every addition and swap from that one fit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.costs import Cost, LeastAbsoluteDeviations, LeastSquares
from ..core.norms import L2Squared
from ..core.ranking import first_largest
from ..learners.linear import linear_model
from ..optimize.optimality import Fit, settle
from .softmax_newton import smooth_steps

DEPENDENT = 1e-10  # a column with no more than this share of its variance left adds nothing
TRIALS = 3  # where a move's gain is only an estimate, this many of the best are refitted


def refit(cost: Cost, X: Floats, y: Floats, support: Indices, near: Fit | None = None) -> Fit:
    """The best model on the features in `support`, starting from the weights of `near`."""
    support = np.sort(support)
    A = np.column_stack([np.ones(len(X)), X[:, support]])
    v = np.zeros((A.shape[1], *y.shape[1:]))
    v[0] = cost.best_bias(y)
    if isinstance(cost, LeastSquares):
        v[1:] = np.linalg.lstsq(A[:, 1:], y - v[0], rcond=None)[0]
    elif isinstance(cost, LeastAbsoluteDeviations):
        if len(support):
            model = linear_model(cost=cost.name).fit(A[:, 1:], y)
            v[0], v[1:] = model.bias, model.weights
    else:
        if near is not None:
            warm = np.zeros(v.shape)
            _, new, old = np.intersect1d(support, near.support, return_indices=True)
            warm[0], warm[1 + new] = near.bias, near.weights[old]
            v = min(v, warm, key=lambda v: cost.value(0, v, A, y))
        v = settle(smooth_steps(cost, L2Squared(), A, y, v, 0.0), 1e-9, steps=100)[0]
    return Fit(support, v[1:], v[0], cost.value(0, v, A, y))


class Neighbours:
    """The most promising fits one move away from `fit`, found without refitting every move."""

    def __init__(self, cost: Cost, X: Floats, y: Floats, fit: Fit) -> None:
        self.cost, self.support = cost, fit.support
        self.refit = partial(refit, cost, X, y, near=fit)
        self.addition_gains, self.swap_gains = _gains(cost, X, y, fit)

    def additions(self) -> Iterator[Fit]:
        """Fits with one more feature."""
        for n in _promising_moves(self.cost, self.addition_gains):
            yield self.refit(np.append(self.support, n))

    def swaps(self) -> Iterator[Fit]:
        """Fits in which another feature takes the place of one member."""
        for move in _promising_moves(self.cost, self.swap_gains.ravel()):
            i, n = divmod(move, len(self.addition_gains))
            yield self.refit(np.append(np.delete(self.support, i), n))


def _promising_moves(cost: Cost, gains: Floats) -> Iterator[int]:
    """The most promising moves. For least squares the gains are exact, so one is enough."""
    for _ in range(1 if isinstance(cost, LeastSquares) else TRIALS):
        move = first_largest(gains)
        if gains[move] == -np.inf:
            return
        gains[move] = -np.inf
        yield move


def _gains(cost: Cost, X: Floats, y: Floats, fit: Fit) -> tuple[Floats, Floats]:
    """The gain from adding each feature, (N,), and from swapping it for each member, (k, N).

    These are for the weighted least squares problem that best resembles the cost near `fit`.
    """
    P, k = len(X), len(fit.support)
    slopes, curvatures = _derivatives(cost, X, y, fit)
    root = np.sqrt(curvatures + 1e-6 * curvatures.max() + 1e-100)[:, None]
    Q, R = np.linalg.qr(root * np.column_stack([np.ones(P), X[:, fit.support]]))
    r = -slopes / root
    r -= Q @ (Q.T @ r)
    products = (root * np.hstack([Q, r])).T @ X
    inside, dots = products[: 1 + k], products[1 + k :]
    whole = np.einsum("pn,pn,p->n", X, X, root[:, 0] ** 2)
    left = whole - (inside**2).sum(axis=0)  # of each column, outside the members' span
    independent = left > DEPENDENT * whole
    left[~independent] = 1
    # Dropping a member frees the one direction that it alone supplied.
    inverse = np.linalg.inv(R)[1:]
    lengths = np.linalg.norm(inverse, axis=1, keepdims=True)
    freed, lost = inverse / lengths @ inside, fit.weights.reshape(k, len(dots)) / lengths
    regained = sum((dots[c] + lost[:, [c]] * freed) ** 2 for c in range(len(dots)))
    swaps = regained / (left + freed**2) - (lost**2).sum(axis=1, keepdims=True)
    if isinstance(cost, LeastSquares):
        swaps[swaps <= 0] = -np.inf
    additions = (dots**2).sum(axis=0) / left
    return np.where(independent, additions, -np.inf), np.where(independent, swaps, -np.inf)


def _derivatives(cost: Cost, X: Floats, y: Floats, fit: Fit) -> tuple[Floats, Floats]:
    """The slope of each point's loss at `fit`, (P, 1) or (P, classes), and its curvature, (P,)."""
    f = fit.bias + X[:, fit.support] @ fit.weights
    slopes = cost.slope(f, y).reshape(len(X), -1)
    if isinstance(cost, LeastAbsoluteDeviations):
        # Its corner has no curvature, so use the parabola that touches |r| at a typical r.
        slopes[np.abs(f - y) <= 1e-9 * fit.cost] = 0
        return slopes, np.full(len(X), 1 / max(fit.cost, np.finfo(float).tiny ** 0.25))
    curvatures = cost.curvature(f, y)
    if f.ndim == 2:  # the mean over the directions in which the classes' values differ
        curvatures = np.trace(curvatures, axis1=1, axis2=2) / (f.shape[1] - 1)
    return slopes, curvatures
