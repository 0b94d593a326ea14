"""Minimum redundancy, maximum relevance: a filter that marks down what repeats its choices."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..core.arrays import Features, Floats, Indices, Target
from ..core.checks import check_size
from ..core.path import Path
from ..core.problem import prepare
from ..core.progress import progress
from ..core.ranking import TIE, first_largest, ranking_path
from .filters import filter_ranking

USUAL_SIZE = 100
LEAST_CORRELATION = 0.001  # a smaller one counts as this, so that no quotient divides by zero
MOST_WORK = 5 * 10**11  # points × features × rounds: several minutes


def mrmr_rounds(X: Floats, F: Floats, usable: Indices) -> Iterator[tuple[int, float]]:
    """Yield each round's feature and its quotient. X is normalised, and F is the relevance."""
    unused, quotient = usable, F
    total = np.zeros(len(F))  # each feature's summed |correlation| with those chosen
    for k in range(1, len(usable) + 1):
        n = int(unused[first_largest(quotient[unused])])
        yield n, quotient[n]
        unused = unused[unused != n]
        total += np.maximum(np.abs(X[:, n] @ X) / len(X), LEAST_CORRELATION)
        redundancy = total / k
        quotient = np.where(redundancy < 1 - TIE, F / redundancy, 0)


def mrmr(X: Features, y: Target = None, *, max_size: int | None = None) -> Path:
    """Each round, add the feature with the most relevance for its redundancy.

    Relevance is the F statistic of `filter_ranking`. Redundancy is the mean |correlation| with
    the features chosen so far, and the score is their quotient (Ding and Peng, 2005). As in the
    package mrmr-selection, a correlation counts as 0.001 at least, and a redundancy of 1 scores
    0. A copy is thus put off, but may enter once other features have diluted the mean.

    Args:
        X: An array of shape (P, N), a DataFrame or a Dataset.
        y: The target, unless `X` is a Dataset: quantities, or two or more classes.
        max_size: How many features to rank. By default all of them, up to 100. A job with
            P × N × max_size above 5 × 10¹¹ is refused.

    Returns:
        A Path of sizes 1, 2, 3, ..., whose criterion is the score of the feature just added.
        `details["relevance"]` holds every feature's F.

    >>> X = [[1, 1, 0], [2, 2, 1], [3, 3, 1], [5, 5, 0], [6, 6, 2]]
    >>> mrmr(X, [1.0, 2.5, 3.5, 4.5, 7.0]).order.tolist()
    [0, 2, 1]
    """
    problem = prepare(X, y)
    P, N = problem.data.X.shape
    size = min(N, USUAL_SIZE) if max_size is None else check_size("max_size", max_size, N)
    if P * N * size > MOST_WORK:
        raise ValueError(
            f"ranking {size:,} of {N:,} features on {P:,} points is too large a job for mrmr:"
            f" set max_size to {MOST_WORK // (P * N):,} or less"
        )
    F = filter_ranking(problem.data, score="f_test").details["scores"]
    order, scores = [], np.zeros(N)
    for n, score in progress(islice(mrmr_rounds(problem.X, F, problem.usable), size), "mRMR", size):
        order.append(n)
        scores[n] = score
    return ranking_path(
        np.array(order, dtype=np.intp),
        scores,
        problem=problem,
        method="mRMR",
        criterion_name="F / redundancy",
        details={"relevance": F},
    )
