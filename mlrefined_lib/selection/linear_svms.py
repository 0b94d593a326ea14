"""What the ℓ1-SVM and the ℓ0-SVM share: retraining linear SVMs, and recording each result."""

from typing import Any, TypeAlias

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.path import Path
from ..optimize.duals import solve_svm
from ..optimize.linear_program import Vertex, solve_l1_svm
from ..tuned.gram import linear_gram

Classifier: TypeAlias = tuple[Floats, Floats]  # biases (machines,) and weights (N, machines)


class Machines:
    """One SVM for each column of Y, each started from where it ended the time before.

    Y holds labels ±1 and `mass` the weight of each point in an ℓ1-SVM: both are (P, machines).
    """

    def __init__(self, Y: Floats, mass: Floats) -> None:
        self.Y, self.mass, self.converged = Y, mass, True
        self.alphas: dict[int, Floats] = {}
        self.vertices: dict[int, Vertex] = {}

    def train_l2(self, X: Floats, *, C: float) -> Classifier:
        """Ordinary SVMs, with squared slack."""
        K, b, U = linear_gram(X), np.empty(self.Y.shape[1]), np.empty(self.Y.shape)
        for c, y in enumerate(self.Y.T):
            dual = solve_svm(K, y, C=C, slack="squared", start=self.alphas.get(c))
            self.alphas[c], b[c], U[:, c] = dual.alpha, dual.bias, dual.alpha * y
            self.converged &= dual.converged
        return b, X.T @ U

    def train_l1(self, X: Floats, price: Floats | None = None, *, C: float) -> Classifier:
        """ℓ1-SVMs, in which |w_n| costs `price[n]`, or 1 by default."""
        price = np.ones(X.shape[1]) if price is None else price
        for c, y in enumerate(self.Y.T):
            start = self.vertices.get(c)
            self.vertices[c] = solve_l1_svm(X, y, C * self.mass[:, c], price, start)
        found = self.vertices.values()
        return np.array([v.b for v in found]), np.column_stack([v.w for v in found])


class Record:
    """A sequence of classifiers, each kept as the weights of the features that it uses."""

    def __init__(self) -> None:
        self.supports: list[Indices] = []
        self.weights: list[Floats] = []
        self.biases: list[Any] = []
        self.costs: list[float] = []

    def add(self, b: Floats, W: Floats, cost: float) -> None:
        """Keep a classifier and its hinge cost."""
        machines = 0 if len(b) == 1 else slice(None)  # a Step has no axis for a single machine
        self.supports.append(np.flatnonzero(W.any(axis=1)))
        self.weights.append(W[self.supports[-1], machines])
        self.biases.append(b[machines])
        self.costs.append(cost)

    def path(self, **about: Any) -> Path:
        """One step for each classifier."""
        return Path(
            self.supports, criterion=self.costs, weights=self.weights, biases=self.biases, **about
        )


def hinge_cost(f: Floats, Y: Floats, mass: Floats | float = 1.0) -> float:
    """The mean of max(0, 1 - y f), with each point weighted by `mass`."""
    return float(np.mean(mass * np.maximum(0, 1 - Y * f)))
