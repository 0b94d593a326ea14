"""ReliefF: reward a feature for differing between near points whose targets differ."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Features, Floats, Indices, Target
from ..core.blocks import blocks
from ..core.checks import check_count
from ..core.normalisation import normalise
from ..core.path import Path
from ..core.problem import Problem, prepare
from ..core.progress import progress
from ..core.ranking import largest_first, ranking_path

BLOCK = 2**16  # numbers worked on at once: few enough to stay in the processor's cache
TIE = 1e-9  # distances this close are equal
SEARCH_COST = 30  # finding the nearest points takes as long as measuring this many features
MOST_WORK = 5 * 10**11  # pairs of points × features: about ten minutes


def relief_scores(X: Floats, y: Floats, classes: bool, neighbours: int) -> Floats:
    """Each feature's mean gap to the nearest misses, less its mean gap to the nearest hits.

    Every column of X lies between 0 and 1. Quantities y are normalised.
    """
    (P, N), columns = X.shape, np.ascontiguousarray(X.T)
    scores = np.zeros(N)
    for block in progress(list(blocks(P, max(P, N), BLOCK)), "ReliefF"):
        points = np.arange(P)[block]
        D = _distances(columns, points)
        D[np.arange(len(points)), points] = np.inf  # no point is its own neighbour
        votes = np.zeros(D.shape)
        for members, among, weight in (_by_class if classes else _by_gap)(D, y, points):
            votes[:, members] += weight * _nearest(among, neighbours)
        for p, vote in zip(points, votes, strict=True):
            near = np.flatnonzero(vote)
            gaps = X[near]
            gaps -= X[p]
            scores += vote[near] @ np.abs(gaps, out=gaps)
    return scores / P


def relief(X: Features, y: Target = None, *, neighbours: int | None = None) -> Path:
    """Rank the features by ReliefF (Kononenko, 1994), which can see features that act together.

    Each feature is scaled to a range of 1, and distance is the sum of the gaps in all of them.
    A point's hits are its nearest neighbours in its own class, and its misses are those in each
    other class, weighted by that class's share. For quantities, as in the package skrebate, a
    hit is a point whose target is within one standard deviation. Points that tie for the last
    place share it, so the order of the rows does not matter.

    Args:
        X: An array of shape (P, N), a DataFrame or a Dataset. Every pair of points is measured,
            and a job with P² (N + 30) above 5 × 10¹¹ is refused.
        y: The target, unless `X` is a Dataset: quantities, or two or more classes.
        neighbours: How many hits, and how many misses from each class. A smaller class gives
            all that it has. By default a tenth of the points, but from 10 to 100. Fewer give
            noisier scores, and many more hide features that act together.

    Returns:
        A Path of sizes 1, 2, 3, ..., whose criterion is the score of the feature just added.
        `details["scores"]` holds them all, between -1 and 1. A constant column scores 0 and
        is left off the path.

    >>> X = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    >>> relief(X, [a != b for a, b, _ in X], neighbours=1).details["scores"].tolist()
    [0.5, 0.5, -1.0]
    """
    problem = prepare(X, y)
    (P, N), usable = problem.data.X.shape, problem.usable
    usual = min(max(P // 10, 10), 100)
    neighbours = usual if neighbours is None else check_count("neighbours", neighbours)
    if P**2 * (N + SEARCH_COST) > MOST_WORK:
        raise ValueError(
            f"{P:,} points with {N:,} features are too large a job for relief, which measures every"
            f" pair: pass a random {int((MOST_WORK / (N + SEARCH_COST)) ** 0.5):,} rows or fewer"
        )
    classes = problem.classes is not None
    target = problem.y if classes else normalise(problem.y)
    scores = relief_scores(_unit_range(problem), target, classes, neighbours)
    return ranking_path(
        usable[largest_first(scores[usable])],
        scores,
        problem=problem,
        method="ReliefF",
        criterion_name="score",
        details={"scores": scores},
    )


def _unit_range(problem: Problem) -> Floats:
    """The features, each moved in place to run from 0 to 1."""
    X = problem.X
    X -= X.min(axis=0)
    X /= np.where(problem.normaliser.varies, X.max(axis=0), 1)
    return np.ascontiguousarray(X)


def _distances(columns: Floats, points: Indices) -> Floats:
    """Shape (points, P): the sum of |a - b| over the features, which are the rows of `columns`."""
    N, P = columns.shape
    D = np.zeros((len(points), P))
    for block in blocks(N, P, BLOCK):
        part = columns[block]
        larger, sums, twos = np.empty(part.shape), part.sum(axis=0), np.full(len(part), 2.0)
        # |a - b| = 2 max(a, b) - a - b, which needs one pass over the pairs in place of two.
        for row, p in zip(D, points, strict=True):
            row += twos @ np.maximum(part, part[:, p, None], out=larger)
        D -= sums + sums[points, None]
    return D


def _by_class(D: Floats, y: Floats, points: Indices) -> Iterator[tuple[Indices, Floats, Floats]]:
    """Each class's members, the distances to them, and its weight: -1 for hits, more for misses."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    own = codes[points, None]
    for c, count in enumerate(counts):
        members = np.flatnonzero(codes == c)
        yield members, D[:, members], np.where(own == c, -1, count / (len(y) - counts[own]))


def _by_gap(D: Floats, y: Floats, points: Indices) -> Iterator[tuple[slice, Floats, float]]:
    """The same for quantities, where each point has its own hits and misses among all the rest."""
    hit = np.abs(y[points, None] - y) < y.std(ddof=1) - TIE
    yield slice(None), np.where(hit, D, np.inf), -1.0
    yield slice(None), np.where(hit, np.inf, D), 1.0


def _nearest(D: Floats, neighbours: int) -> Floats:
    """Weights that average over each row's nearest points. Those at infinity take no part."""
    k = min(neighbours, D.shape[1])
    last = np.partition(D, k - 1, axis=1)[:, k - 1, None]
    inside = D < last - TIE
    tied = (D <= last + TIE) & ~inside & np.isfinite(last)
    places_left = k - inside.sum(axis=1, keepdims=True)
    weights = inside + tied * (places_left / np.maximum(tied.sum(axis=1, keepdims=True), 1))
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))
