"""The ℓ1-SVM's linear program, and working sets that keep the program small.

    minimise  Σ_n price_n |w_n| + Σ_p C_p max(0, 1 - y_p (b + x_p·w))

HiGHS does the solving. It is handed only the features that might matter, and points that lie
on the same side of their margin go in as one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.ranking import largest_first

SLOP = 1e-7  # HiGHS meets each constraint to within this
MAX_ENTRIES = 2_000_000  # the largest program, in points × features
NEWCOMERS = 30  # the fewest features that are let in at a time
FEW_POINTS = 300  # this many are never worth merging
MANY_POINTS = 2000  # above this, it pays to get close before solving exactly


@dataclass(frozen=True, eq=False)
class Vertex:
    """A solution: the bias, the weights (N,), and each point's multiplier and y f(x)."""

    b: float
    w: Floats
    alpha: Floats
    margins: Floats


def l1_program(X: Floats, y: Floats, C: Floats, price: Floats) -> Vertex:
    """Solve the ℓ1-SVM through its dual. X is (P, N), y = ±1 and C are (P,), price is (N,).

    maximise Σ α_p,  with  Σ α_p y_p = 0,  Σ α_p y_p x_pn = pull_n,
                           0 ≤ α_p ≤ C_p,  -price_n ≤ pull_n ≤ price_n
    """
    P, N = X.shape
    # The unknowns are α, then the pulls. One equation for the bias, then one for each feature.
    equations = np.block([[y, np.zeros(N)], [X.T * y, -np.eye(N)]])
    result = import_scipy().optimize.linprog(
        np.r_[-np.ones(P), np.zeros(N)],  # linprog minimises
        A_eq=equations,
        b_eq=np.zeros(1 + N),
        bounds=np.c_[np.r_[np.zeros(P), -price], np.r_[C, price]],
        options={"presolve": False},  # it finds nothing to remove from a dense program
    )
    if not result.success:
        raise ValueError(f"the linear program failed; a smaller C may help: {result.message}")
    # The multipliers of the dual's equations are the unknowns of the original problem.
    b, w = -result.eqlin.marginals[0], -result.eqlin.marginals[1:]
    w[np.abs(w) < 1e-9] = 0
    return Vertex(b, w, np.asarray(result.x)[:P], y * (b + X @ w))


def import_scipy() -> Any:
    """SciPy, whose HiGHS solves the linear programs."""
    try:
        import scipy.optimize
        import scipy.sparse
    except ImportError as error:
        raise ModuleNotFoundError(
            "this method solves linear programs, which needs SciPy: install it with"
            " `pip install scipy`, or use l0_svm's default variant, which needs only NumPy",
            name="scipy",
        ) from error
    return scipy


def solve_l1_svm(
    X: Floats, y: Floats, C: Floats, price: Floats, start: Vertex | None = None
) -> Vertex:
    """The minimum of `l1_program`, reached through a sequence of small programs.

    A feature that was left out is let in if its pull exceeds its price. A group of merged
    points is split if the margin runs through it. When neither happens, the small program's
    solution solves the whole. `start`, a solution for the same points, suggests the first sets.
    """
    now = start or Vertex(0.0, np.zeros(X.shape[1]), C * balance(y), np.zeros(len(y)))
    if len(y) > MANY_POINTS:
        now = _approach(X, y, C, price, now)
    (chosen, group), lowest = _first_sets(X, y, price, now), np.inf
    while True:
        now = _solve_merged(X, y, C, price, chosen, group)
        urge = np.abs((now.alpha * y) @ X) - price
        finer = _split_groups(group, now.margins)
        if np.delete(urge, chosen).max(initial=0) > SLOP:
            # Unused features leave only when the objective has fallen, so no set comes back.
            if now.alpha.sum() < (1 - SLOP) * lowest:
                chosen, lowest = np.flatnonzero(now.w), now.alpha.sum()
            chosen = _admit(chosen, urge)
        elif finer.max() == group.max():
            return now
        group = finer


def balance(y: Floats) -> Floats:
    """A weight for each point, of mean 1, under which the two classes weigh the same."""
    share = np.mean(y > 0)
    return np.where(y > 0, 0.5 / share, 0.5 / (1 - share))


def balance_each(Y: Floats) -> Floats:
    """`balance` for each column of Y, shape (P, machines)."""
    return np.column_stack([balance(y) for y in Y.T])


def class_pull(X: Floats, Y: Floats) -> Floats:
    """Each feature's largest pull at w = 0 and C = 1: P/2 times the gap between class means."""
    return np.abs(np.array([y * balance(y) for y in Y.T]) @ X).max(axis=0)


def _admit(chosen: Indices, urge: Floats) -> Indices:
    """Add to the chosen features the others of greatest urge, which is pull minus price."""
    others = np.delete(np.arange(len(urge)), chosen)
    return np.union1d(chosen, others[largest_first(urge[others])[: NEWCOMERS + len(chosen)]])


def _approach(X: Floats, y: Floats, C: Floats, price: Floats, start: Vertex) -> Vertex:
    """Get close to the minimum, so that few groups will need splitting.

    A merged program is faithful only near the weights that set its groups, and its solution
    overshoots. So go only as far towards it as helps most, regroup there, and repeat.
    """
    w = start.w if len(start.w) == len(price) else np.zeros(len(price))
    now = Vertex(start.b, w, start.alpha, y * (start.b + X @ w))

    def objective(point: Vertex) -> float:
        return float(price @ np.abs(point.w) + C @ np.maximum(0, 1 - point.margins))

    while True:
        aim = _solve_merged(X, y, C, price, *_first_sets(X, y, price, now))
        best = aim
        for t in 0.5 ** np.arange(1, 10):
            b, w = now.b + t * (aim.b - now.b), now.w + t * (aim.w - now.w)
            nearer = Vertex(b, w, aim.alpha, now.margins + t * (aim.margins - now.margins))
            if objective(nearer) >= objective(best):  # it is convex, so the best is behind us
                break
            best = nearer
        if objective(best) >= (1 - 1e-5) * objective(now):
            return min(best, now, key=objective)
        now = best


def _first_sets(X: Floats, y: Floats, price: Floats, near: Vertex) -> tuple[Indices, Indices]:
    """The features to begin with, and each point's group.

    Points stand alone close to the margin, and in ever larger groups further from it.
    """
    P, size = len(y), np.count_nonzero(near.w)
    chosen = np.sort(largest_first(np.abs((near.alpha * y) @ X) - price)[: NEWCOMERS + 2 * size])
    if P <= FEW_POINTS:
        return chosen, np.arange(P)
    rank = np.empty(P)
    rank[np.argsort(np.abs(near.margins - 1))] = np.arange(P)
    alone = FEW_POINTS // 2 + int(np.sqrt(P * size) / 2)
    shell = np.where(rank < alone, rank, alone + 10 * np.log(np.maximum(rank / alone, 1)))
    return chosen, _renumber(4 * shell.astype(np.intp) + 2 * (y > 0) + (near.margins > 1))


def _split_groups(group: Indices, margins: Floats) -> Indices:
    """Split in two each group that has points on both sides of the margin."""
    inside, outside = margins < 1 - SLOP, margins > 1 + SLOP
    straddles = (np.bincount(group, inside) > 0) & (np.bincount(group, outside) > 0)
    return _renumber(2 * group + (straddles[group] & outside))


def _renumber(labels: Indices) -> Indices:
    """The same groups, numbered 0, 1, 2, ... with no gaps."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def _solve_merged(
    X: Floats, y: Floats, C: Floats, price: Floats, chosen: Indices, group: Indices
) -> Vertex:
    """Solve for the chosen features, with each group replaced by its centre of mass."""
    G, k = group.max() + 1, len(chosen)
    if (G + k) * k > MAX_ENTRIES:
        raise ValueError(
            f"the linear program needs {k:,} features and {G:,} points at once, past the limit of"
            f" {MAX_ENTRIES:,} entries: ask for fewer features, or filter them first"
        )
    mass = np.bincount(group, C).astype(float)
    share = C / mass[group]
    average = import_scipy().sparse.csr_array((share, (group, np.arange(len(y)))))
    # Copying columns out is slow, so do it first only if it leaves most of X behind.
    centres = average @ X[:, chosen] if 10 * k < X.shape[1] else (average @ X)[:, chosen]
    small = l1_program(centres, np.sign(average @ y), mass, price[chosen])
    w = np.zeros(X.shape[1])
    w[chosen] = small.w
    return Vertex(small.b, w, small.alpha[group] * share, y * (small.b + X @ w))
