"""The best least squares subset of every size, without trying them all."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from ..core.arrays import Floats, Indices

Branch: TypeAlias = tuple[Floats, list[int], Indices, Floats]

INVERTIBLE = 1e-8  # with no singular value below this, costs on R keep about eight digits
RIDGE = 1e-8  # its square is the penalty that makes dependent columns independent


def branch_and_bound(R: Floats, best: Floats, subsets: list[list[int]]) -> Iterator[None]:
    """Lower `best[k]` to the least cost of any k features, and put those in `subsets[k]`.

    A branch holds every subset made of all its `chosen` features and some of its `free` ones.
    Its R has a column for each free feature and one for y, less what the chosen ones explain.
    """
    branches: list[Branch] = [(np.zeros(len(best) - 1), [], np.arange(len(R) - 1), R)]
    while branches:
        bounds, chosen, free, R = branches.pop()  # no j + 1 free features can beat bounds[j]
        k, m = len(chosen), len(bounds)
        incumbents = best[k + 1 : k + m + 1]  # a view of the lowest costs so far
        if (bounds >= incumbents).all():
            continue
        yield  # so that the caller can count the branches opened
        if m == 1:  # there is room for one more feature only
            costs = single_costs(R)
            if costs.min() < best[k + 1]:
                best[k + 1], subsets[k + 1] = costs.min(), [*chosen, free[costs.argmin()]]
            continue
        # Put first the features that would be missed most, to find good subsets early.
        order, bounds = order_and_bounds(triangle(R), m)
        free, R = free[order], triangle(R[:, np.append(order, -1)])
        # The last column now gives the cost of the first 1, 2, ..., m free features.
        costs = np.cumsum(R[::-1, -1] ** 2)[::-1][1 : m + 1]
        for i in np.flatnonzero(costs < incumbents):
            incumbents[i], subsets[k + i + 1] = costs[i], [*chosen, *free[: i + 1]]
        # Any other subset takes the first i free features, skips one, and takes some of the rest.
        for i in np.flatnonzero((bounds < incumbents[: len(bounds)]).any(axis=1)):
            branches.append((bounds[i, i:], [*chosen, *free[:i]], free[i + 1 :], R[i:, i + 1 :]))


def compress(X: Floats, y: Floats) -> Floats:
    """A triangle R, (N + 1, N + 1), on which least squares is the same as on [X | y].

    `X` is normalised and `y` is centred. Costs on R are fractions of the cost with no features.
    """
    (P, N), length = X.shape, np.linalg.norm(y)
    R = np.zeros((N + 1, N + 1))
    for p in range(0, P, 4096):
        part = np.column_stack([X[p : p + 4096] / np.sqrt(P), y[p : p + 4096] / length])
        R = triangle(np.vstack([R, part]))
    return R


def make_independent(R: Floats, P: int) -> tuple[Floats, Indices, int, bool]:
    """Drop the later of columns that are copies, and add a slight ridge if any are still dependent.

    Returns the new R, the features kept, their rank, and whether costs on it are accurate. They
    are not where columns are nearly dependent, by more than the rounding in P rows: the little
    that parts them can fit y, and dropping one or adding a ridge hides it.
    """
    X = R[:, :-1].T
    distances = np.linalg.norm(X[:, None] - np.copysign(1, X @ X.T)[..., None] * X, axis=2)
    kept = np.flatnonzero(~np.triu(distances < INVERTIBLE, 1).any(axis=0))
    singular = np.linalg.svd(X[kept], compute_uv=False)
    dependent = bool((singular < INVERTIBLE).any())
    gaps, rounding = np.append(singular, distances), max(P, 16) * np.finfo(float).eps
    accurate = not ((gaps > rounding) & (gaps < (1e4 * RIDGE if dependent else INVERTIBLE))).any()
    # The ridge on y adds the same to every cost, so that rounding cannot part perfect fits.
    ridge = RIDGE * np.diag([*[dependent] * len(kept), True])
    R = triangle(np.vstack([R[:, [*kept, -1]], ridge]))
    return R, kept, int(np.count_nonzero(singular >= INVERTIBLE)), accurate


# The functions below take the R of one branch, or a stack of them.


def triangle(A: Floats) -> Floats:
    """R of A = Q R. Entries below the diagonal are zero."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def single_costs(R: Floats) -> Floats:
    """The cost of each free feature alone."""
    X, y = R[..., :-1], R[..., -1:]
    w = (X * y).sum(axis=-2, keepdims=True) / (X * X).sum(axis=-2, keepdims=True)
    return ((y - X * w) ** 2).sum(axis=-2)


def order_and_bounds(R: Floats, m: int) -> tuple[Indices, Floats]:
    """The features from most to least missed, and bounds on subsets of up to m of them.

    Entry (i, j) is a lower bound on the cost of j + 1 features that include the first i and not
    the next. It is infinite where there is no such subset.
    """
    inverse = np.linalg.inv(R[..., :-1, :-1])
    inverse /= np.sqrt(np.einsum("...ij,...ij->...i", inverse, inverse))[..., None]
    losses = (inverse @ R[..., :-1, -1:])[..., 0] ** 2  # the rise in cost when each alone leaves
    order, n = np.argsort(-losses, kind="stable"), losses.shape[-1]
    losses, m = np.take_along_axis(losses, order, -1), min(m, n - 1)
    # Features that leave together cost at least the sum of their losses, divided by the largest
    # eigenvalue of the correlations C between their weights. Its eighth power is at most the
    # sum of their entries on the diagonal of C⁸.
    C = inverse @ inverse.swapaxes(-1, -2).copy()
    C = C @ C
    C = C @ C
    diagonal = np.take_along_axis(np.einsum("...ij,...ij->...i", C, C), order, -1)
    eigenvalues = (diagonal @ np.tri(n, m))[..., None] ** 0.125  # for features i, i + 1, ...
    skipped, others = losses[..., :m, None], (losses @ np.tri(n, m, -2))[..., None, :]
    bounds = R[..., -1:, -1:] ** 2 + np.maximum(skipped, (skipped + others) / eigenvalues)
    return order, np.where(np.tri(m, k=-1, dtype=bool), np.inf, bounds)
