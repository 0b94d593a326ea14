"""Kernels, each beside its derivatives in the features' scaling factors."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.checks import check_choice, check_count, check_positive
from ..tuned.gram import Dense, Gram, linear_gram
from ..tuned.removal import BLOCK, gaussian_exponent, gaussian_removal, polynomial_removal

KERNELS = ("linear", "polynomial", "gaussian")
MAX_POINTS = 10_000  # one kernel matrix is then 0.8 GB, and training holds about four


class Kernel(ABC):
    """A similarity K(x, z) that is an inner product in some space of derived features.

    X has shape (P, N) throughout. For scaling factors σ, pass the scaled points `X * σ`.
    """

    @abstractmethod
    def matrix(self, X: Floats, Z: Floats | None = None) -> Floats:
        """K(x_p, z_q) for every pair of rows, with Z = X by default: shape (P, Q)."""

    @abstractmethod
    def slopes(self, X: Floats, u: Floats, Z: Floats) -> Floats:
        """∂f/∂z_n at each row of Z, for f(z) = Σ_p u_p K(x_p, z): shape (Q, N)."""

    @abstractmethod
    def scale_gradient(self, X: Floats, M: Floats) -> Floats:
        """Σ_pq M_pq ∂K_pq/∂log σ_n, for a symmetric M of shape (P, P): shape (N,)."""

    @abstractmethod
    def removal(self, X: Floats, U: Floats) -> Floats:
        """½ uᵀ(K - K without feature n)u, summed over the columns u of U: shape (N,)."""

    def gram(self, X: Floats) -> Gram:
        """The matrix of the training points, in the form that the solvers take."""
        check_kernel_size(len(X))
        with np.errstate(over="ignore", invalid="ignore"):
            K = self.matrix(X)
        if not np.isfinite(K).all():
            raise ValueError("the kernel overflows: normalise X, or lower gamma or degree")
        return Dense(K)

    def expand(self, X: Floats, U: Floats, Z: Floats) -> Floats:
        """Σ_p u_p K(x_p, z) at each row of Z, a few rows at a time: (Q,) or (Q, columns of U)."""
        pieces = np.array_split(Z, 1 + len(X) * len(Z) // (16 * BLOCK))
        return np.concatenate([self.matrix(piece, X) @ U for piece in pieces])


@dataclass(frozen=True)
class Linear(Kernel):
    """K(x, z) = x·z"""

    def matrix(self, X: Floats, Z: Floats | None = None) -> Floats:
        return X @ (X if Z is None else Z).T

    def slopes(self, X: Floats, u: Floats, Z: Floats) -> Floats:
        return np.tile(u @ X, (len(Z), 1))

    def scale_gradient(self, X: Floats, M: Floats) -> Floats:
        # ∂K_pq/∂log σ_n = 2 x_pn x_qn
        return 2 * np.einsum("pn,pn->n", X, M @ X)

    def removal(self, X: Floats, U: Floats) -> Floats:
        return ((X.T @ U) ** 2).sum(axis=1) / 2

    def gram(self, X: Floats) -> Gram:
        if not np.isfinite(np.einsum("pn,pn->", X, X)):
            raise ValueError("the kernel overflows: normalise X")
        return linear_gram(X)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """K(x, z) = (1 + γ x·z)^degree"""

    gamma: float
    degree: int

    def matrix(self, X: Floats, Z: Floats | None = None) -> Floats:
        return self._base(X, X if Z is None else Z) ** self.degree

    def slopes(self, X: Floats, u: Floats, Z: Floats) -> Floats:
        return self.degree * self.gamma * (self._base(Z, X) ** (self.degree - 1) * u) @ X

    def scale_gradient(self, X: Floats, M: Floats) -> Floats:
        # ∂K_pq/∂log σ_n = 2 γ degree x_pn x_qn (1 + γ x_p·x_q)^(degree - 1)
        A = M * self._base(X, X) ** (self.degree - 1)
        return 2 * self.gamma * self.degree * np.einsum("pn,pn->n", X, A @ X)

    def removal(self, X: Floats, U: Floats) -> Floats:
        return polynomial_removal(self._base(X, X), X, U, self.gamma, self.degree)

    def _base(self, X: Floats, Z: Floats) -> Floats:
        return 1 + self.gamma * (X @ Z.T)


@dataclass(frozen=True)
class Gaussian(Kernel):
    """K(x, z) = exp(-γ |x - z|²)"""

    gamma: float

    def matrix(self, X: Floats, Z: Floats | None = None) -> Floats:
        exponent = gaussian_exponent(X, X if Z is None else Z, self.gamma)
        if Z is None:
            np.fill_diagonal(exponent, 0)
        return np.exp(exponent, out=exponent)

    def slopes(self, X: Floats, u: Floats, Z: Floats) -> Floats:
        A = self.matrix(Z, X) * u
        return -2 * self.gamma * (Z * A.sum(axis=1, keepdims=True) - A @ X)

    def scale_gradient(self, X: Floats, M: Floats) -> Floats:
        # ∂K_pq/∂log σ_n = -2 γ (x_pn - x_qn)² K_pq, with the square multiplied out
        A = M * self.matrix(X)
        np.fill_diagonal(A, 0)  # these terms are zero, and would only add rounding error
        return -4 * self.gamma * (A.sum(axis=1) @ X**2 - np.einsum("pn,pn->n", X, A @ X))

    def removal(self, X: Floats, U: Floats) -> Floats:
        return gaussian_removal(X, U, self.gamma)


def make_kernel(name: str, N: int, gamma: float | None = None, degree: int = 2) -> Kernel:
    """The kernel of that name for N features. γ is 1/N unless it is given."""
    check_choice("kernel", name, KERNELS)
    degree = check_count("degree", degree)
    gamma = 1 / max(N, 1) if gamma is None else check_positive("gamma", gamma)
    if name == "linear":
        return Linear()
    return Polynomial(gamma, degree) if name == "polynomial" else Gaussian(gamma)


def check_kernel_size(P: int) -> None:
    """Refuse a problem whose P × P matrices would not fit in an ordinary computer's memory."""
    if P > MAX_POINTS:
        raise ValueError(
            f"too many points for a kernel method: the limit is {MAX_POINTS:,}, and {P:,} would"
            f" need {8 * P**2 / 1e9:,.1f} GB of memory for each kernel matrix. Use a sample of"
            " the rows, or a linear model"
        )
