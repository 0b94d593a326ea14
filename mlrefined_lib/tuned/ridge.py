"""The exact paths for ℓ2 and squared ℓ2, and the fit with no penalty.

Neither penalty changes when the weights are rotated. So we write X = U diag(s) Vᵀ and solve
for z = Vᵀ w, which has at most min(P, N) rows and whose features U diag(s) are orthogonal.
"""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.costs import Cost, LeastSquares
from ..core.norms import L2, L2Squared, Penalty
from ..optimize.optimality import Fit, settle, tolerance
from ..optimize.proximal import accelerated_steps, sparing_bias
from .inverses import Factorised
from .softmax_newton import MAX_UNKNOWNS, hessian, mean_squares, smooth_steps


class Rotated:
    """A problem in the coordinates z. `X` is normalised, and for least squares `y` is centred."""

    def __init__(self, cost: Cost, X: Floats, y: Floats, usable: Indices) -> None:
        from scipy.linalg import svd

        self.cost, self.y, self.usable = cost, y, usable
        P, N = X.shape
        # LAPACK is quickest, and needs least memory, with the long side down the columns.
        left, s, right = svd(X if P >= N else X.T, full_matrices=False, check_finite=False)
        U, V = (left, right.T) if P >= N else (right.T, left)
        rank = np.count_nonzero(s > 1e-11 * s[0])
        self.s, self.V = s[:rank], V[:, :rank]
        self.A = np.ones((P, 1 + rank), order="F")  # a column for the bias, then the features
        np.multiply(U[:, :rank], self.s, out=self.A[:, 1:])
        self.empty = np.zeros((1 + rank, *y.shape[1:]))
        self.empty[0] = cost.best_bias(y)
        self.slope = self._gradient(self.empty)[1:]
        self.lam_max = float(np.linalg.norm((self.V @ self.slope).reshape(N, -1), axis=1).max())

    def path(self, h: Penalty, lams: Floats) -> Iterator[Fit]:
        """Minimise g + λ h for each of the falling `lams`. At λ = 0, w is the shortest there is."""
        v = self.empty
        for lam in lams:
            violation = 0.0
            if isinstance(h, L2) and lam >= np.linalg.norm(self.slope) * (1 - 1e-12):
                v = self.empty
            elif isinstance(self.cost, LeastSquares):
                curvature = 2 * self.s**2 / len(self.A)
                extra = (
                    _matching_ridge(self.slope, curvature, lam) if isinstance(h, L2) else 2 * lam
                )
                v = np.concatenate([v[:1], -self.slope / (curvature + extra)])
            else:
                v, violation = self._fit_softmax(h if lam > 0 else L2Squared(), lam, v)
            w = (self.V @ v[1:])[self.usable]
            used = w.reshape(len(w), -1).any(axis=1)
            support = self.usable if used.all() else self.usable[used]
            yield Fit(support, w[used], v[0], self.cost.value(0, v, self.A, self.y), violation)

    def runs_away(self, fit: Fit) -> bool:
        """Whether the unpenalised softmax fit is heading for infinity rather than a minimum."""
        f = fit.bias + self.A[:, 1:] @ (self.V[fit.support].T @ fit.weights)
        losses = self.cost.loss(f, self.y)
        if losses.max() < np.log(2):  # every point is on its own side
            return True
        if self.empty.size > MAX_UNKNOWNS and f.ndim == 2:
            return False
        # Where only some points can be separated, Newton's steps never get shorter.
        slope = self.A.T @ self.cost.slope(f, self.y) / len(f)
        H = hessian(self.cost, f, self.A, self.y)
        step = Factorised(H, mean_squares(self.A, f[0].size)).times(slope.ravel())
        return bool(np.abs(self.A @ step.reshape(slope.shape)).max() > 0.05)

    def _gradient(self, v: Floats) -> Floats:
        """The cost's gradient at v, which holds the bias and then z."""
        return self.cost.gradient(0, v, self.A, self.y)[1]

    def _fit_softmax(self, h: Penalty, lam: float, v: Floats) -> tuple[Floats, float]:
        """The minimum at one λ, started from v, and how far it is from the conditions."""
        tol = tolerance(lam, self.lam_max) if lam else 1e-9 * self.lam_max
        if v.size > MAX_UNKNOWNS and v.ndim == 2:
            steps = accelerated_steps(self._gradient, sparing_bias(h), v, lam)
            return settle(steps, tol, steps=50_000)
        if isinstance(h, L2) and not v[1:].any():  # step off the corner at w = 0
            alpha = len(self.A) / (self.cost.max_curvature * self.s[0] ** 2)
            v = np.concatenate([v[:1], h.prox(-alpha * self.slope, alpha * lam)])
        return settle(smooth_steps(self.cost, h, self.A, self.y, v, lam), tol, steps=200)


def _matching_ridge(slope: Floats, curvature: Floats, lam: float) -> float:
    """The extra curvature k at which ridge solves the ℓ2 problem too: k ‖z(k)‖ = lam."""
    from scipy.optimize import brentq

    share = lam / np.linalg.norm(slope)
    if share < 1e-100:
        return 0.0
    unit = slope / np.linalg.norm(slope)

    def gap(log_k: float) -> float:
        return float(np.linalg.norm(unit / (1 + curvature * np.exp(-log_k))) - share)

    # If all the curvatures were equal, k would be that curvature times these odds.
    odds = share / (1 - share)
    low, high = np.log([curvature.min() * odds / 2, curvature.max() * odds * 2])
    return float(np.exp(brentq(gap, low, high, xtol=1e-13)))
