"""The quadratic program behind both the SVM's dual and the smallest enclosing ball.

Two methods share the work. Active-set steps guess which variables sit on a bound and solve for
the rest: from a good guess they finish in one step, but from a poor one they can go round in
circles. Interior-point steps need no guess and approach the minimum from any start, but never
land exactly on a bound. So the second supplies guesses whenever the first is lost.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Mask
from ..tuned.gram import Gram, Solve

TOLERANCE = 1e-9  # on each slope, relative to the largest entry of c
LOOSEST = 1e-5  # what it may grow to when a huge C makes the slopes themselves uncertain
ROUNDING = 4 * np.finfo(float).eps
INTERIOR_STEPS = 150


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise ½ uᵀKu - cᵀu, where u = y∘a, subject to Σu = total and 0 ≤ a ≤ C.

    `c` and the signs `y` have shape (P,), and C may be infinite. With b the multiplier of the
    sum, the slope in a is y∘(Ku - c + b). At the minimum it is zero wherever a is strictly
    between its bounds, not negative where a = 0, and not positive where a = C.
    """

    K: Gram
    c: Floats
    y: Floats
    total: float
    C: float


class Solution(NamedTuple):
    """The variables a, the multiplier b of their sum, and the objective there."""

    a: Floats
    b: float
    value: float
    converged: bool


def minimise_quadratic(program: Program, start: Floats | None = None) -> Solution:
    """Solve the program, beginning from the solution `start` of a similar one if there is one."""
    P, b = len(program.y), 0.0
    if start is None:
        a, low, high = np.zeros(P), np.zeros(P, bool), np.zeros(P, bool)
    else:
        a, low, high = start, start <= 0, start >= program.C
    solution = _try_active_set(program, a, b, low, high, patience=3)
    if solution is not None:
        return solution
    for a, b, gap, low, high in islice(interior_point_steps(program), INTERIOR_STEPS):
        if (
            gap < 1e-5
            and (solution := _try_active_set(program, a, b, low, high, patience=2)) is not None
        ):
            return solution
        if gap < 1e-15:
            break
    return _round_off(program, a, b, low, high)


def active_set_steps(
    program: Program, a: Floats, b: float, low: Mask, high: Mask
) -> Iterator[tuple[Solution, int]]:
    """Yield Newton steps from the guess that a = 0 on `low` and a = C on `high`.

    Each comes with its number of wrong guesses: free variables that have crossed a bound, and
    fixed ones whose slope points inwards. The next step changes those guesses.
    """
    K, c, y, C = program.K, program.c, program.y, program.C
    size_of_K, size_of_c = K.diagonal().max(), np.abs(c).max()
    while True:
        a = np.where(low, 0.0, np.where(high, C, a))
        u, free = y * a, (~(low | high)).nonzero()[0]
        if len(free):
            residual, shortfall = (c - b - K @ u)[free], program.total - u.sum()
            du, db = _newton_step(K.solver(free, 0.0), residual, shortfall)
            u[free] += du
            a, b = y * u, b + db
        Ku, mass = K @ u, np.abs(u).sum()
        hair = 1e3 * ROUNDING * mass / len(a)  # this near to a bound is on it
        on_low, on_high = a <= hair, a >= C - hair
        if (on_low | on_high).all():
            b = _middle_bias(c - Ku, np.where(on_low, y, -y))
        slope = y * (Ku - c + b)
        tolerance = TOLERANCE * size_of_c + min(ROUNDING * size_of_K * mass, LOOSEST * size_of_c)
        pushed_up, pushed_down = slope < -tolerance, slope > tolerance
        under, over = a < -hair, a > C + hair
        wrong = np.count_nonzero(under | over | (low & pushed_up) | (high & pushed_down))
        # Even with every guess right, a near-singular system may need a second step.
        level = not ((pushed_up & ~on_high) | (pushed_down & ~on_low)).any()
        done = wrong == 0 and level and abs(u.sum() - program.total) <= TOLERANCE * mass
        tidy = np.where(on_low, 0.0, np.where(on_high, C, a))
        yield Solution(tidy, float(b), float(u @ (Ku / 2 - c)), bool(done)), int(wrong)
        low, high = under | (low & ~pushed_up), over | (high & ~pushed_down)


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
        slope, mean = y * (K @ u - c + b), (s * z).mean()
        solve, aim = K.solver(np.arange(P), (z / s).sum(axis=0)), np.zeros_like(s)
        for _ in ("predict", "correct"):
            residual = y * ((side * aim / s).sum(axis=0) - slope)
            du, db = _newton_step(solve, residual, program.total - u.sum())
            ds = side * y * du
            dz = (aim - z * ds) / s - z
            length = 1 / max(1.0, -(ds / s).min() / 0.99, -(dz / z).min() / 0.99)
            reached = ((s + length * ds) * (z + length * dz)).mean()
            aim = mean * (reached / mean) ** 3 - length * ds * dz
        del solve  # it may hold a copy of X
        # Of each pair s, z, the one that is smaller and falling faster will end at zero.
        bound = (s / s[0].max() < z / size_of_c) & (ds / s < dz / z)
        s, z, b = s + length * ds, z + length * dz, b + length * db
        gap = float((s * z).sum() / (size_of_c * s[0].sum()))
        nearer_low = s[0] < C / 2
        yield s[0], b, gap, bound[0] & nearer_low, bound[-1] & ~nearer_low


def _try_active_set(
    program: Program, a: Floats, b: float, low: Mask, high: Mask, patience: int
) -> Solution | None:
    """Take active-set steps to the minimum, or give up once `patience` of them made no gain."""
    fewest = np.inf
    for solution, wrong in active_set_steps(program, a, b, low, high):
        if solution.converged:
            return solution
        patience -= wrong >= fewest
        if patience == 0:
            break
        fewest = min(fewest, wrong)
    return None


def _round_off(program: Program, a: Floats, b: float, low: Mask, high: Mask) -> Solution:
    """The last interior point as the answer, where the minimum is too flat for Newton steps."""
    a = np.where(low, 0.0, np.where(high, program.C, a))
    u = program.y * a
    Ku = program.K @ u
    slope = program.y * (Ku - program.c + b)
    worst = np.where(low, -slope, np.where(high, slope, np.abs(slope))).max()
    converged = worst <= LOOSEST * np.abs(program.c).max()
    converged &= abs(u.sum() - program.total) <= LOOSEST * a.sum()
    return Solution(a, float(b), float(u @ (Ku / 2 - program.c)), bool(converged))


def _newton_step(solve: Solve, residual: Floats, shortfall: float) -> tuple[Floats, float]:
    """The du and db with K du + db = residual and Σ du = shortfall."""
    sides = np.ones((2, len(residual)))
    sides[0] = residual
    v, e = solve(sides.T).T
    db = (v.sum() - shortfall) / e.sum()
    return v - db * e, db


def _middle_bias(limits: Floats, side: Floats) -> float:
    """With every variable on a bound, b is only confined to an interval. Take its middle."""
    floors, ceilings = limits[side > 0], limits[side < 0]
    if len(floors) == 0 or len(ceilings) == 0:
        return float(floors.max() if len(floors) else ceilings.min())
    return float(floors.max() + ceilings.min()) / 2
