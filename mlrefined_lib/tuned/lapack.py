"""SciPy's LAPACK, where it is installed. Callers use NumPy's slower equivalents without it."""

from functools import cache
from typing import Any

import numpy as np

from ..core.arrays import Floats, Solve


@cache
def scipy_linalg() -> Any:
    """The module `scipy.linalg`, with its `blas` and `lapack`; or None if SciPy is absent."""
    try:
        import scipy.linalg
    except ImportError:
        return None
    return scipy.linalg


def cholesky(H: Floats) -> Floats:
    """The lower triangular L with L Lᵀ = H, or LinAlgError. `H` may be overwritten."""
    if linalg := scipy_linalg():
        L, failed = linalg.lapack.dpotrf(H.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        return L
    return np.asarray(np.linalg.cholesky(H))


def invert_lower(L: Floats) -> Floats:
    """The inverse of a lower triangular matrix."""
    linalg = scipy_linalg()
    return linalg.lapack.dtrtri(L, lower=True)[0] if linalg else np.tril(np.linalg.inv(L))


def cholesky_solver(H: Floats) -> Solve:
    """The function b ↦ H⁻¹ b, for a positive definite H, which may be overwritten."""
    L = cholesky(H)
    if linalg := scipy_linalg():
        return lambda b: linalg.lapack.dpotrs(L, b, lower=True)[0]
    inverse = invert_lower(L)  # NumPy has no triangular solve
    return lambda b: inverse.T @ (inverse @ b)


def add_product(M: Floats, scale: float, R: Floats) -> Floats:
    """M + scale · RᵀR, for a symmetric M, which may be overwritten."""
    if linalg := scipy_linalg():
        return linalg.blas.dgemm(scale, R.T, R.T, 1.0, M.T, trans_b=True, overwrite_c=True).T
    return M + scale * R.T @ R


def thin_svd(X: Floats) -> tuple[Floats, Floats, Floats]:
    """U, s and V with X = U diag(s) Vᵀ, leaving out singular values that are rounding error."""
    tall = len(X) >= X.shape[1]  # LAPACK is quickest with the long side down the columns
    left, s, right = (scipy_linalg() or np.linalg).svd(X if tall else X.T, full_matrices=False)
    U, V = (left, right.T) if tall else (right.T, left)
    rank = np.count_nonzero(s > 1e-11 * s[0])
    return U[:, :rank], s[:rank], V[:, :rank]
