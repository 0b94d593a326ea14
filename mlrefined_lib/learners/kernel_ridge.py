"""Ridge regression in a kernel's space."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.checks import check_positive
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

    def solve(self, K: Gram, Y: Floats, start: Floats | None = None) -> Expansion:
        P, mean = len(Y), Y.mean(axis=0)
        ridge = 1.0 if self.lam is None else P * self.lam
        # Solve (K + P lam I) u + b = y, with the b that makes Σu = 0.
        V = K.solver(np.arange(P), ridge)(np.column_stack([np.ones(P), Y - mean]))
        b = V[:, 1:].sum(axis=0) / V[:, 0].sum()
        U = V[:, 1:] - V[:, :1] * b
        return Expansion(U, mean + b, float(np.vdot(U, Y - mean)) / 2, converged=True)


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
