"""Interior-point steps, for a quadratic program on which active-set steps go round in circles.

They need no guess and approach the minimum from any start, but never land exactly on a bound.
So once they are close, they supply a guess from which active-set steps finish.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..core.arrays import Floats, Mask
from ..optimize.quadratic import MAX_TOLERANCE, Program, Solution, active_set, solve_with_sum

MAX_STEPS = 150


def interior_point(program: Program) -> Solution:
    """Solve the program, with no start."""
    for a, b, gap, low, high in islice(interior_point_steps(program), MAX_STEPS):
        if gap < 1e-5 and (solution := active_set(program, a, b, low, high, patience=2)):
            return solution
        if gap < 1e-15:
            break
    return _round_off(program, a, b, low, high)


def interior_point_steps(program: Program) -> Iterator[tuple[Floats, float, float, Mask, Mask]]:
    """Yield a, b, the relative duality gap, and guesses of where a = 0 and where a = C.

    This is Mehrotra's predictor-corrector method. Row 0 of `s` is the distance a to the lower
    bound and row 1, if C is finite, the distance C - a to the upper. `z` holds the bounds'
    multipliers. The minimum has s∘z = 0, and each Newton step aims for a smaller s∘z.
    """
    K, c, y, C, b = program.K, program.c, program.y, program.C, 0.0
    P, size_of_c = len(y), np.abs(c).max() or 1.0
    a = np.full(P, C / 2 if np.isfinite(C) else size_of_c / (K.diagonal().max() or 1.0))
    s = np.array([a, C - a] if np.isfinite(C) else [a])
    side = np.array([[1.0], [-1.0]])[: len(s)]
    z = np.full(s.shape, size_of_c + np.abs(K @ (y * a)).max())
    while True:
        u = y * s[0]
        gradient, mean = y * (K @ u - c + b), (s * z).mean()
        solve, target = K.solver(np.arange(P), (z / s).sum(axis=0)), np.zeros_like(s)
        for _ in ("predict", "correct"):
            residual = y * ((side * target / s).sum(axis=0) - gradient)
            du, db = solve_with_sum(solve, residual, program.total - u.sum())
            ds = side * y * du
            dz = (target - z * ds) / s - z
            length = 1 / max(1.0, -(ds / s).min() / 0.99, -(dz / z).min() / 0.99)
            reached = ((s + length * ds) * (z + length * dz)).mean()
            target = mean * (reached / mean) ** 3 - length * ds * dz
        del solve  # it may hold a copy of X
        # Of each pair s, z, the one that is smaller and falling faster will end at zero.
        bound = (s / s[0].max() < z / size_of_c) & (ds / s < dz / z)
        s, z, b = s + length * ds, z + length * dz, b + length * db
        gap = float((s * z).sum() / (size_of_c * s[0].sum()))
        nearer_low = s[0] < C / 2
        yield s[0], b, gap, bound[0] & nearer_low, bound[-1] & ~nearer_low


def _round_off(program: Program, a: Floats, b: float, low: Mask, high: Mask) -> Solution:
    """The last interior point as the answer, where the minimum is too flat for Newton steps."""
    a = np.where(low, 0.0, np.where(high, program.C, a))
    u = program.y * a
    Ku = program.K @ u
    gradient = program.y * (Ku - program.c + b)
    violation = np.where(low, -gradient, np.where(high, gradient, np.abs(gradient))).max()
    converged = violation <= MAX_TOLERANCE * np.abs(program.c).max()
    converged &= abs(u.sum() - program.total) <= MAX_TOLERANCE * a.sum()
    return Solution(a, float(b), float(u @ (Ku / 2 - program.c)), bool(converged))
