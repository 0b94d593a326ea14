"""A fold that fits every candidate of a softmax wrapper together, starting from the last fit."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.blocks import blocks
from ..core.checks import warn_unconverged
from ..core.costs import Cost, get_cost, probabilities
from ..core.problem import one_hot
from .held_out import Fold, neighbours, normalised_fold

BLOCK = 2**17  # cells in a stack of candidates: few enough to stay in the processor's cache


@dataclass(eq=False)
class SoftmaxFold(Fold):
    """Gives the plain wrapper's errors, and settles their ties by the held-out softmax cost."""

    lam: float | None = None
    multiclass: bool = False  # whether even two classes take the multiclass cost

    def __post_init__(self) -> None:
        y, y_test = (self.y[rows] for rows in self.split)
        self.labels = np.unique(y)
        self.Y, self.Y_test = one_hot(y), (y_test[:, None] == self.labels).astype(float)
        self.known = self.Y_test.any(axis=1)  # a class that training never saw is always missed
        self.cost = get_cost("multiclass_softmax")
        if len(self.labels) == 2 and not self.multiclass:
            self.cost = get_cost("softmax")
            self.Y, self.Y_test = 2 * self.Y[:, 1:] - 1, 2 * self.Y_test[:, 1:] - 1
        self.last = np.zeros((self.X.shape[1] + 1, self.Y.shape[1]))  # weights, then the bias

    def try_moves(self, support: Indices, moves: Indices) -> tuple[Floats, Floats]:
        X, _, X_test, y_test = normalised_fold(self.X, self.y, self.split)
        N, lam = X.shape[1], 0.5 / len(X) if self.lam is None else self.lam
        X, X_test = (np.vstack([Z.T, np.ones(len(Z))]) for Z in (X, X_test))  # a row a feature

        current = np.append(support, N)
        self.last[current] = fit_together(
            self.cost, X[None, current], self.Y, lam, self.last[None, current]
        )[0]
        subsets = np.column_stack([neighbours(support, moves), np.full(len(moves), N)])
        errors, costs = np.empty((2, len(moves)))
        for block in blocks(len(moves), subsets.shape[1] * self.Y.size, BLOCK):
            S = subsets[block]
            W = fit_together(self.cost, X[S], self.Y, lam, self.last[S])
            f = X_test[S].transpose(0, 2, 1) @ W  # shape (models, held-out rows, columns of Y)
            chosen = (f[..., 0] > 0).astype(int) if self.cost.name == "softmax" else f.argmax(2)
            errors[block] = np.mean(self.labels[chosen] != y_test, 1)
            losses = self.cost.loss(f, self.Y_test).reshape(len(S), -1)
            costs[block] = np.mean(losses * self.known, axis=1)
        if subsets.shape[1] == 1:  # with no features, equal classes tie: follow the plain rule
            errors = self.refit(subsets[:, :0])
        return errors, costs


def fit_together(cost: Cost, X: Floats, Y: Floats, lam: float, W: Floats) -> Floats:
    """Minimise g + lam Σ w² for a stack of models by Newton's method, starting from W.

    X has shape (models, K, P) and its last row is ones. W has shape (models, K, columns of Y).
    """
    (M, K, P), C = X.shape, Y.shape[1]
    strength = np.append(np.full(K - 1, lam), 0)[:, None]  # the bias goes free
    ridge = np.diag(np.repeat(2 * strength + 1e-12, C))
    W, Y, unfinished = W.copy(), np.asfortranarray(Y), np.arange(M)

    def g(X: Floats, W: Floats) -> tuple[Floats, Floats]:
        f = (W.transpose(0, 2, 1) @ X).transpose(0, 2, 1)  # points adjacent in memory: faster sums
        return f, cost.loss(f, Y).reshape(-1, P).mean(axis=1) + (strength * W**2).sum(axis=(1, 2))

    f, value = g(X, W)
    for _ in range(100):
        V = W[unfinished]
        slope = X @ cost.slope(f, Y) / P + 2 * strength * V
        H = _hessians(cost, f, X, Y) + ridge
        step = np.linalg.solve(H, slope.reshape(len(V), -1, 1)).reshape(V.shape)
        promise = (slope * step).sum(axis=(1, 2))  # twice the fall that the bowl predicts
        f, lower = g(X, V - step)
        while (worse := (lower > value) & (promise > 1e-13)).any():
            step[worse] /= 2
            promise[worse] /= 2
            f[worse], lower[worse] = g(X[worse], (V - step)[worse])
        W[unfinished] = V - step
        going = promise > 1e-9  # the step just taken squares what error was left
        if not going.any():
            return W
        X, f, value, unfinished = X[going], f[going], lower[going], unfinished[going]
    warn_unconverged("the softmax fits did not converge: use a learner with a larger lam")
    return W


def _hessians(cost: Cost, f: Floats, X: Floats, Y: Floats) -> Floats:
    """`cost.hessian` for each model of a stack."""
    (M, K, P), C = X.shape, Y.shape[1]
    if cost.name == "softmax":
        return (X * cost.curvature(f, Y).reshape(M, 1, P)) @ X.transpose(0, 2, 1) / P
    s = np.ascontiguousarray(probabilities(f).transpose(0, 2, 1))
    Xs = (X[:, :, None] * s[:, None]).reshape(M, K * C, P)
    H = -(Xs @ Xs.transpose(0, 2, 1))
    own = Xs @ X.transpose(0, 2, 1)
    for c in range(C):
        H[:, c::C, c::C] += own[:, c::C]
    H[:, -C:, -C:] += P  # raising every bias alike changes nothing, so pin that direction down
    return H / P
