"""Elimination one feature at a time for a linear kernel machine, when N is far above P."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.ranking import first_largest
from ..learners.kernel_machine import Expansion, KernelMachine
from .gram import Dense


def eliminate_by_downdating(
    learner: KernelMachine, X: Floats, Y: Floats, features: Indices
) -> Iterator[tuple[int, float, Expansion]]:
    """Yield each feature as it goes, its squared weight, and the machine that gave it up.

    X is normalised, of shape (P, N), and the targets Y have shape (P, machines).
    """
    P, fit, built_from = len(X), None, np.inf
    while len(features):
        if len(features) <= built_from / 2:  # now and then, clear the rounding errors out of K
            columns, built_from = X.T[features], len(features)
            K, alive, built = columns.T @ columns, np.ones(len(features), bool), features
            fit = learner.solve(Dense(K), Y, start=None if fit is None else fit.U)
        assert fit is not None
        # Look at every weight, and shortlist the smallest. No other is below `floor`.
        lengths = np.where(alive, np.linalg.norm(columns @ fit.U, axis=1), np.inf)
        count = min(len(features) - 1, 2 * P + len(features) // 32)
        floor = np.partition(lengths, count)[count]
        shortlist = np.flatnonzero(lengths <= floor * (1 + 1e-9))[::-1]  # of ties, the last goes
        short, gone, U_then = columns[shortlist], np.zeros(len(shortlist)), fit.U
        while True:
            squares = ((short @ fit.U) ** 2).sum(axis=1) + gone
            i = first_largest(-squares)
            # A column has length √P, so no weight has moved by more than √P |U - U_then|.
            drift = np.sqrt(P) * np.linalg.norm(fit.U - U_then)
            if gone.any() and np.sqrt(squares[i]) >= floor - drift:
                break  # a feature off the shortlist might be the weakest by now
            yield built[shortlist[i]], squares[i], fit
            gone[i], alive[shortlist[i]] = np.inf, False
            K -= short[i, :, None] * short[i]  # the downdate: K loses x xᵀ
            fit = learner.solve(Dense(K), Y, start=fit.U)  # the warm start
        features = built[alive]
