"""Ridge regression in a kernel's space."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.checks import check_positive
from ..optimize.quadratic import solve_with_sum
from ..tuned.gram import Gram
from .kernel_machine import Expansion, KernelMachine


@dataclass(frozen=True, kw_only=True)
class KernelRidge(KernelMachine):
    """The learner that `kernel_ridge` returns."""

    task = "regression"
    lam: float | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lam is not None:
            check_positive("lam", self.lam)

    def dual_terms(self, Y: Floats) -> tuple[float, Floats, Floats]:
        unbounded = np.full(Y.shape, np.inf)
        return 1.0 if self.lam is None else len(Y) * self.lam, -unbounded, unbounded

    def solve(self, K: Gram, Y: Floats, start: Floats | None = None) -> Expansion:
        mean, ridge = Y.mean(axis=0), self.dual_terms(Y)[0]
        y = (Y - mean)[:, 0]
        # Solve (K + P lam I) u + b = y, with the b that makes Σu = 0.
        u, b = solve_with_sum(K.solver(np.arange(len(y)), ridge), y, total=0.0)
        return Expansion(u[:, None], mean + b, float(u @ y) / 2, converged=True)


def kernel_ridge(
    *,
    lam: float | None = None,
    kernel: str = "gaussian",
    gamma: float | None = None,
    degree: int = 2,
) -> KernelRidge:
    """A learner for quantities that minimises mean (f(x_p) - y_p)² + lam |w|² in a kernel's space.

    The answer is f(x) = b + Σ_p u_p K(x_p, x), where (K + P lam I) u + b = y and Σu = 0. The
    model is like that of `svm`. Its `multipliers` are u, and its `objective` is ½ uᵀy: the
    minimum divided by 2 lam, so that |w|² counts for a half as it does in the SVM.

    Args:
        lam: The strength of the penalty; 1/P by default.
        kernel: "linear", "polynomial" or "gaussian". It, `gamma` and `degree` are as for `svm`.

    >>> x = np.linspace(-2, 2, 21)[:, None]
    >>> kernel_ridge(lam=1e-9, kernel="polynomial").fit(x, x**2).predict([[3]]).round(3)
    array([9.])
    """
    return KernelRidge(lam=lam, kernel=kernel, gamma=gamma, degree=degree)
