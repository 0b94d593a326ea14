"""RFE's score for every feature, ½ uᵀ(K - K without n)u, with no new kernel matrix for each."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats

BLOCK = 2**16  # entries of a kernel matrix worked on at once: few enough to stay in the cache


def polynomial_removal(base: Floats, X: Floats, U: Floats, gamma: float, degree: int) -> Floats:
    """The change for the kernel whose matrix is base ** degree."""
    # Without feature n the base falls by t = γ x_pn x_qn. By the binomial theorem,
    # (base - t)^degree is a short sum of powers of t, and each is one matrix product.
    M, change, coefficient = U @ U.T, np.zeros(X.shape[1]), 1.0
    for j in range(1, degree + 1):
        coefficient *= -gamma * (degree - j + 1) / j
        A, power = M * base ** (degree - j), X**j
        change -= coefficient * np.einsum("pn,pn->n", power, A @ power)
    return change / 2


def gaussian_removal(X: Floats, U: Floats, gamma: float) -> Floats:
    """The change for the Gaussian kernel."""
    # Without feature n, K_pq is multiplied by exp(γ (x_pn - x_qn)²). Done directly that is
    # P² exponentials a feature. Where γ x² is small, a series of matrix products is quicker.
    reach = 2 * gamma * np.max(X**2, axis=0)
    mild = reach <= 2
    change = np.empty(X.shape[1])
    if mild.any():
        A = np.exp(gaussian_exponent(X, X, gamma)) * (U @ U.T)
        change[mild] = _by_series(X[:, mild], A, gamma, reach[mild].max())
    if not mild.all():
        change[~mild] = sum(_by_blocks(X, U, gamma, X.T[~mild]))
    return change


def _by_series(X: Floats, A: Floats, gamma: float, reach: float) -> Floats:
    """exp(γ(x - z)²) = exp(γx²) exp(γz²) Σ_j (-2γxz)^j / j!, summed to rounding error."""
    np.fill_diagonal(A, 0)
    term, kept = np.exp(gamma * X**2), np.zeros(X.shape[1])
    j, coefficient, bound = 0, 1.0, 1.0
    while bound > 1e-16:
        kept += coefficient * np.einsum("pn,pn->n", term, A @ term)
        j += 1
        term *= np.sqrt(2 * gamma) * X
        coefficient, bound = -coefficient / j, bound * reach / j
    return (A.sum() - kept) / 2


def _by_blocks(X: Floats, U: Floats, gamma: float, columns: Floats) -> Iterator[Floats]:
    """Each block of rows' share of the change, for each of `columns`."""
    height = max(1, BLOCK // len(X))
    for top in range(0, len(X), height):
        rows = slice(top, top + height)
        exponent, M = gaussian_exponent(X[rows], X[top:], gamma), U[rows] @ U[top:].T
        M[:, height:] *= 2  # K is symmetric: the blocks to the right stand for those below
        K = np.exp(exponent)
        without = (
            np.exp(np.minimum(exponent + gamma * (x[rows, None] - x[top:]) ** 2, 0))
            for x in columns
        )
        yield np.array([np.vdot(M, K - K_n) / 2 for K_n in without])


def gaussian_exponent(X: Floats, Z: Floats, gamma: float) -> Floats:
    """-γ |x - z|², measured from one of the points so that a far-off origin costs no digits."""
    X, Z = X - Z[:1], Z - Z[:1]
    D = X @ (2 * Z.T)
    D -= np.einsum("pn,pn->p", X, X)[:, None]
    D -= np.einsum("qn,qn->q", Z, Z)
    D *= gamma
    return np.minimum(D, 0, out=D)
