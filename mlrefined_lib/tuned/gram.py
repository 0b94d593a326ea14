"""The P × P matrix of a quadratic program, either stored whole or kept as a product X Xᵀ."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..core.arrays import Floats, Indices, Solve
from .lapack import cholesky_solver

# Added to the diagonal, relative to its size, so that a singular system can be solved. It bends
# the direction of a Newton step a little, and leaves the point where the steps end untouched.
JITTER = 1e-14


@dataclass(frozen=True, eq=False)
class Dense:
    """K + ridge·I, for a symmetric positive semi-definite K of shape (P, P)."""

    K: Floats
    ridge: float = 0.0

    def diagonal(self) -> Floats:
        """Shape (P,)."""
        return self.K.diagonal() + self.ridge

    def __matmul__(self, u: Floats) -> Floats:
        return self.K @ u + self.ridge * u

    def solver(self, rows: Indices, extra: Floats | float) -> Solve:
        """A function that solves (the block on sorted `rows` + diag(extra)) v = each column."""
        every = len(rows) == len(self.K)
        block = self.K.copy() if every else self.K.take(rows, axis=0).take(rows, axis=1)
        return _jittered_solver(block, self.ridge + extra)


@dataclass(frozen=True, eq=False)
class Factored:
    """X Xᵀ + ridge·I, for X of shape (P, N). Nothing larger than X is ever formed."""

    X: Floats
    ridge: float = 0.0

    def diagonal(self) -> Floats:
        """Shape (P,)."""
        return np.einsum("pn,pn->p", self.X, self.X) + self.ridge

    def __matmul__(self, u: Floats) -> Floats:
        return self.X @ (self.X.T @ u) + self.ridge * u

    def solver(self, rows: Indices, extra: Floats | float) -> Solve:
        """A function that solves (the block on sorted `rows` + diag(extra)) v = each column."""
        Z, d = self.X[rows], np.full(len(rows), self.ridge) + extra
        if len(rows) <= Z.shape[1] + 1:
            return _jittered_solver(Z @ Z.T, d)
        # Woodbury's identity: (I + Z Zᵀ)⁻¹ = I - Z (I + ZᵀZ)⁻¹ Zᵀ needs only N × N.
        root = np.sqrt(d + 100 * JITTER * (np.einsum("pn,pn->", Z, Z) / len(Z) or 1.0))[:, None]
        Z /= root
        inner = _jittered_solver(Z.T @ Z, 1.0)
        return lambda r: (r / root - Z @ inner(Z.T @ (r / root))) / root


Gram: TypeAlias = Dense | Factored


def as_gram(K: Floats | Gram, ridge: float = 0.0) -> Gram:
    """K + ridge·I, with no copy of K."""
    if isinstance(K, np.ndarray):
        return Dense(K, ridge)
    return replace(K, ridge=K.ridge + ridge)


def linear_gram(X: Floats) -> Gram:
    """X Xᵀ, in whichever form is the smaller."""
    return Factored(X) if len(X) > X.shape[1] else Dense(X @ X.T)


def _jittered_solver(A: Floats, extra: Floats | float) -> Solve:
    """A function that solves (A + diag(extra)) v = r. It overwrites the diagonal of A."""
    diagonal = np.einsum("pp->p", A)  # a view that can be written to
    jitter = JITTER * (diagonal.max() or 1.0)
    diagonal += extra
    for _ in range(8):
        diagonal += jitter
        with suppress(np.linalg.LinAlgError):
            return cholesky_solver(A.copy())
        jitter *= 10  # rounding has left an eigenvalue below zero
    raise ValueError("the kernel matrix is not positive semi-definite")
