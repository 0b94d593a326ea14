"""The support vector machine."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.checks import check_choice, check_positive
from ..optimize.duals import SLACKS, solve_svm
from ..tuned.gram import Gram
from .kernel_machine import Expansion, KernelMachine


@dataclass(frozen=True, kw_only=True)
class SVM(KernelMachine):
    """The learner that `svm` returns."""

    task = "classification"
    C: float
    slack: str

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("C", self.C)
        check_choice("slack", self.slack, SLACKS)

    def dual_terms(self, Y: Floats) -> tuple[float, Floats, Floats]:
        ridge, cap = (0.0, self.C) if self.slack == "hinge" else (1 / self.C, np.inf)
        return ridge, np.minimum(cap * Y, 0), np.maximum(cap * Y, 0)

    def solve(self, K: Gram, Y: Floats, start: Floats | None = None) -> Expansion:
        U, b, objective, converged = np.empty(Y.shape), np.empty(Y.shape[1]), 0.0, True
        for c, y in enumerate(Y.T):
            guess = None if start is None else np.abs(start[:, c])
            dual = solve_svm(K, y, C=self.C, slack=self.slack, start=guess)
            U[:, c], b[c] = dual.alpha * y, dual.bias
            objective, converged = objective + dual.objective, converged and dual.converged
        return Expansion(U, b, objective, converged)


def svm(
    *,
    C: float = 1.0,
    kernel: str = "linear",
    gamma: float | None = None,
    degree: int = 2,
    slack: str = "hinge",
) -> SVM:
    """A learner for classes that separates them by the widest margin it can afford.

    It minimises ½ |w|² + C Σ ξ_p subject to y_p f(x_p) ≥ 1 - ξ_p and ξ_p ≥ 0, on the features
    as it is given them. The defaults suit normalised features. With more than two classes it
    trains one machine for each class against the rest, and predicts the one with the largest f.

    `fit(X, y)` returns a model with `predict` and `decision_function`; `multipliers`, `support`,
    `bias`, `objective` and, for the linear kernel, `weights`; and the scores that `rfe` uses,
    `removal_costs()` and `sensitivities(X)`.

    The polynomial and Gaussian kernels keep P × P matrices, and refuse more than 10,000 points.
    The linear kernel has no such limit.

    Args:
        C: The cost of slack in the soft margin. Larger values fit the training points more tightly.
        kernel: "linear", x·z; "polynomial", (1 + γ x·z)^degree; or "gaussian", exp(-γ |x - z|²).
        gamma: γ. By default 1/N, which keeps γ |x - z|² near 2 however many features there are.
        degree: The polynomial kernel's degree.
        slack: "hinge" as above, or "squared" to pay (C/2) Σ ξ_p² in place of C Σ ξ_p.

    >>> model = svm().fit([[0], [2], [5]], ["no", "yes", "yes"])
    >>> model.weights.round(6), round(model.bias, 6), model.support
    (array([1.]), -1.0, array([0, 1]))
    >>> model.predict([[0.9], [1.1]]).tolist()
    ['no', 'yes']
    """
    return SVM(C=C, kernel=kernel, gamma=gamma, degree=degree, slack=slack)
