"""Telling a feature's score from luck: tail probabilities, shuffles and false discovery rates."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats
from .checks import check_seed
from .progress import progress
from .ranking import TIE

SHUFFLES, FIRST_SHUFFLES = 100, 20  # to check a formula's p-values


def permutation_p_values(
    score: Callable[[Floats], Floats], y: Floats, permutations: int, seed: int
) -> Floats:
    """For each feature, the share of orderings of y that score as high as the real one."""
    rng = np.random.default_rng(check_seed(seed))
    observed = score(y) * (1 - TIE)  # shape (N,); a tie counts, whatever rounding did to it
    as_high = np.ones(len(observed))  # the real ordering is one of the orderings
    for _ in progress(range(permutations), "Shuffling"):
        as_high += score(rng.permutation(y)) >= observed
    return as_high / (permutations + 1)


def benjamini_hochberg(p_values: Floats) -> Floats:
    """For each of N p-values, the lowest false discovery rate at which it is a discovery."""
    N = len(p_values)
    order = np.argsort(p_values)
    rates = p_values[order] * N / np.arange(1, N + 1)  # expected by chance, over found
    q_values = np.empty(N)
    q_values[order] = np.minimum.accumulate(rates[::-1])[::-1]  # a longer list may be cleaner
    return q_values


def f_tail(F: Floats, numerator: Floats, denominator: Floats) -> Floats:
    """The chance of a larger F with these degrees of freedom, or 1 if either is zero.

    This serves every score: t² is an F with a numerator of 1, and χ² over its degrees of freedom
    is an F with an infinite denominator.
    """
    from scipy.special import chdtrc, fdtrc

    p_values, testable = np.ones(len(F)), (numerator > 0) & (denominator > 0)
    f, chi2 = testable & np.isfinite(denominator), testable & np.isinf(denominator)
    p_values[f] = fdtrc(numerator[f], denominator[f], F[f])
    p_values[chi2] = chdtrc(numerator[chi2], numerator[chi2] * F[chi2])
    return p_values


def pooled_p_values(formula: Callable[[Floats], Floats], y: Floats, seed: int) -> Floats | None:
    """Corrected p-values if `formula(y)` makes discoveries too often when y is shuffled; else None.

    Formulas do so on sparse or skewed columns. Each p-value is then raised to the share of all the
    shuffled p-values, of all the features, that are as small.
    """
    rng, p_values = np.random.default_rng(check_seed(seed)), formula(y)
    as_small, false_alarms, rate = np.ones(len(p_values)), 0, 0.05
    for shuffle in progress(range(1, SHUFFLES + 1), "Checking the p-values", SHUFFLES):
        null = np.sort(formula(rng.permutation(y)))
        as_small += np.searchsorted(null, p_values * (1 + 1e-6), side="right")  # a tie counts
        false_alarms += benjamini_hochberg(null)[0] <= rate
        if shuffle == FIRST_SHUFFLES and false_alarms <= rate * shuffle:
            return None
    if false_alarms <= rate * SHUFFLES + 3 * np.sqrt(rate * (1 - rate) * SHUFFLES):
        return None
    return np.maximum(p_values, as_small / (SHUFFLES * len(p_values) + 1))
