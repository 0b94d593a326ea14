"""Good subsets where the best are out of reach: add a feature, then swap while that helps."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.costs import Cost, LeastAbsoluteDeviations, LeastSquares
from ..core.norms import L2Squared
from ..core.ranking import first_largest
from ..learners.linear import linear_model
from ..optimize.optimality import Fit, settle
from ..tuned.softmax_newton import smooth_steps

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


def grow_and_swap(cost: Cost, X: Floats, y: Floats) -> Iterator[Fit]:
    """Yield a subset of size 0, 1, 2, ..., until the fit is perfect or no column adds anything."""
    fit = refit(cost, X, y, np.empty(0, np.intp))
    negligible = 1e-9 * fit.cost
    yield fit
    additions, _ = _gains(cost, X, y, fit)
    while not is_perfect(cost, X, y, fit, negligible):
        trials = [
            refit(cost, X, y, np.append(fit.support, n), fit)
            for n in _promising_moves(cost, additions)
        ]
        if not trials:
            return
        fit = trials[first_largest(-np.array([trial.cost for trial in trials]))]
        while True:
            additions, swaps = _gains(cost, X, y, fit)
            if is_perfect(cost, X, y, fit, negligible):
                break
            moves = (divmod(move, X.shape[1]) for move in _promising_moves(cost, swaps.ravel()))
            tried = (
                refit(cost, X, y, np.append(np.delete(fit.support, i), n), fit) for i, n in moves
            )
            better = next((trial for trial in tried if trial.cost < fit.cost - negligible), None)
            if better is None:
                break
            fit = better
        yield fit


def is_perfect(cost: Cost, X: Floats, y: Floats, fit: Fit, negligible: float = 0.0) -> bool:
    """Whether the cost is all but zero, or the classes are separated so that it could be."""
    if cost.task == "regression":
        return fit.cost <= negligible * 1e-6
    return bool(cost.loss(fit.bias + X[:, fit.support] @ fit.weights, y).max() < np.log(2))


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
    slopes, bends = _parabolas(cost, X, y, fit)
    root = np.sqrt(bends + 1e-6 * bends.max() + 1e-100)[:, None]
    Q, R = np.linalg.qr(root * np.column_stack([np.ones(P), X[:, fit.support]]))
    r = -slopes / root
    r -= Q @ (Q.T @ r)
    products = (root * np.hstack([Q, r])).T @ X
    inside, pull = products[: 1 + k], products[1 + k :]
    whole = np.einsum("pn,pn,p->n", X, X, root[:, 0] ** 2)
    left = whole - (inside**2).sum(axis=0)  # of each column, outside the members' span
    fresh = left > DEPENDENT * whole
    left[~fresh] = 1
    # Dropping a member frees the one direction that it alone supplied.
    inverse = np.linalg.inv(R)[1:]
    lengths = np.linalg.norm(inverse, axis=1, keepdims=True)
    freed, lost = inverse / lengths @ inside, fit.weights.reshape(k, len(pull)) / lengths
    regained = sum((pull[c] + lost[:, [c]] * freed) ** 2 for c in range(len(pull)))
    swaps = regained / (left + freed**2) - (lost**2).sum(axis=1, keepdims=True)
    if isinstance(cost, LeastSquares):
        swaps[swaps <= 0] = -np.inf
    return np.where(fresh, (pull**2).sum(axis=0) / left, -np.inf), np.where(fresh, swaps, -np.inf)


def _parabolas(cost: Cost, X: Floats, y: Floats, fit: Fit) -> tuple[Floats, Floats]:
    """The slope of each point's loss at `fit`, (P, 1) or (P, classes), and its curvature, (P,)."""
    f = fit.bias + X[:, fit.support] @ fit.weights
    slopes = cost.slope(f, y).reshape(len(X), -1)
    if isinstance(cost, LeastAbsoluteDeviations):
        # Its corner has no curvature, so use the parabola that touches |r| at a typical r.
        slopes[np.abs(f - y) <= 1e-9 * fit.cost] = 0
        return slopes, np.full(len(X), 1 / max(fit.cost, np.finfo(float).tiny ** 0.25))
    bends = cost.curvature(f, y)
    return slopes, bends if f.ndim == 1 else np.trace(bends, axis1=1, axis2=2) / (f.shape[1] - 1)
