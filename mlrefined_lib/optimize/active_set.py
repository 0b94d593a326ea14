"""Newton steps for the lasso: once the signs are known, the minimum is one linear system."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..tuned.inverses import Inverse
from .optimality import Attempt, violations

Inverter: TypeAlias = Callable[[Floats, Indices], Inverse]  # inverts H among some features


def lasso_steps(
    H: Floats, c: Floats, w: Floats, lam: float, tol: float, invert: Inverter
) -> Iterator[Attempt]:
    """Minimise ½ wᵀH w - cᵀw + lam ‖w‖₁ from w. `H` is (N, N); `c` and `w` are (N,)."""
    noise = tol / (100 * H.diagonal().max(initial=1))  # a weight this small changes no slope
    while True:
        slope = H @ w - c
        violation = violations(w, slope, lam)
        yield w, violation.max(initial=0)
        active = choose_active(w != 0, violation, tol)
        w, slope = w[active], slope[active]
        # A weight keeps its sign, and a newcomer takes the sign that leads downhill.
        signs = np.sign(np.where(w != 0, w, -slope))
        # With the signs fixed, ‖w‖₁ = signs · w, and the objective is a smooth bowl.
        bottom = signed_step(invert(H, active), slope + lam * signs, w, signs)
        w = np.zeros(len(c))
        w[active] = np.where(np.abs(bottom) > noise, bottom, 0)


def choose_active(selected: Mask, violation: Floats, tol: float) -> Indices:
    """The features already selected, followed by the few others that most want to be."""
    support = selected.nonzero()[0]
    waiting = (~selected & (violation > tol)).nonzero()[0]
    room = max(10, len(support) // 4)
    if len(waiting) > room:
        waiting = waiting[np.argsort(-violation[waiting], kind="stable")[:room]]
    return np.concatenate([support, waiting])


def signed_step(inverse: Inverse, slope: Floats, w: Floats, signs: Floats) -> Floats:
    """Walk from w towards the bottom of a bowl, pinning to zero any weight that would cross it.

    `slope`, `w` and `signs` are (k,), or (k, classes) with a unit vector as each row's sign.
    A sign of 0 leaves a weight free. `inverse` is that of the bowl's curvature H.
    """
    from scipy.linalg.lapack import dgesv

    def heights(v: Floats) -> Floats:  # how far each weight is from crossing zero
        return signs * v if w.ndim == 1 else (signs * v.reshape(w.shape)).sum(axis=1)

    bottom = free = w.ravel() - inverse.times(slope.ravel())
    height, C = heights(w), w[0].size
    pinned, responses = np.empty(0, np.intp), np.empty((w.size, 0))
    while len(crossing := ((final := heights(bottom)) < 0).nonzero()[0]):
        before = height[crossing]
        when = before / (before - final[crossing])
        soonest = when.min()
        height = np.maximum(height + soonest * (final - height), 0)
        first = crossing[when == soonest]
        first = first if C == 1 else (C * first[:, None] + np.arange(C)).ravel()
        # Pinning a weight is a push on it alone, just hard enough to hold it at zero. The
        # response to each push is a column of H⁻¹, so nothing need be factorised again.
        pinned = np.concatenate([pinned, first])
        responses = np.concatenate([responses, inverse.columns(first)], axis=1)
        bottom = free - responses @ dgesv(responses[pinned], free[pinned])[2]
        bottom[pinned] = 0
    return bottom.reshape(w.shape)
