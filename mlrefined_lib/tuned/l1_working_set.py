"""Working sets that keep the ℓ1-SVM's linear program small.

The solver is handed only the features that might matter, and points that lie on the same side
of their margin go in as one.
"""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.ranking import largest_first
from ..optimize.linear_program import Vertex, import_scipy, l1_program

TOLERANCE = 1e-7  # HiGHS meets each constraint to within this
MAX_ENTRIES = 2_000_000  # the largest program, in points × features
MIN_ENTERING = 30  # the fewest features that are let in at a time
FEW_POINTS = 300  # this many are never worth merging
MANY_POINTS = 2000  # above this, it pays to get close before solving exactly


def solve_l1_svm(
    X: Floats, y: Floats, C: Floats, penalty: Floats, start: Vertex | None = None
) -> Vertex:
    """The minimum of `l1_program`, reached through a sequence of small programs.

    A feature that was left out enters if its reduced cost, penalty_n - |X_nᵀu|, is negative.
    A group of merged points is split if the margin runs through it. When neither happens, the small
    program's solution solves the whole. `start`, for the same points, suggests the first sets.
    """
    now = start or Vertex(0.0, np.zeros(X.shape[1]), C * balance(y), np.zeros(len(y)))
    if len(y) > MANY_POINTS:
        now = _approach(X, y, C, penalty, now)
    (chosen, group), lowest = _first_sets(X, y, penalty, now), np.inf
    while True:
        now = _solve_merged(X, y, C, penalty, chosen, group)
        reduced_costs = penalty - np.abs((now.alpha * y) @ X)
        finer = _split_groups(group, now.margins)
        if np.delete(reduced_costs, chosen).min(initial=0) < -TOLERANCE:
            # Unused features leave only when the objective has fallen, so no set comes back.
            if now.alpha.sum() < (1 - TOLERANCE) * lowest:
                chosen, lowest = np.flatnonzero(now.w), now.alpha.sum()
            chosen = _admit(chosen, reduced_costs)
        elif finer.max() == group.max():
            return now
        group = finer


def balance(y: Floats) -> Floats:
    """A weight for each point, of mean 1, under which the two classes weigh the same."""
    share = np.mean(y > 0)
    return np.where(y > 0, 0.5 / share, 0.5 / (1 - share))


def _admit(chosen: Indices, reduced_costs: Floats) -> Indices:
    """Add to the chosen features the others whose reduced costs are lowest."""
    others = np.delete(np.arange(len(reduced_costs)), chosen)
    entering = largest_first(-reduced_costs[others])[: MIN_ENTERING + len(chosen)]
    return np.union1d(chosen, others[entering])


def _approach(X: Floats, y: Floats, C: Floats, penalty: Floats, start: Vertex) -> Vertex:
    """Get close to the minimum, so that few groups will need splitting.

    A merged program is faithful only near the weights that set its groups, and its solution
    overshoots. So go only as far towards it as helps most, regroup there, and repeat.
    """
    w = start.w if len(start.w) == len(penalty) else np.zeros(len(penalty))
    now = Vertex(start.b, w, start.alpha, y * (start.b + X @ w))

    def objective(point: Vertex) -> float:
        return float(penalty @ np.abs(point.w) + C @ np.maximum(0, 1 - point.margins))

    while True:
        target = _solve_merged(X, y, C, penalty, *_first_sets(X, y, penalty, now))
        best = target
        for t in 0.5 ** np.arange(1, 10):
            b, w = now.b + t * (target.b - now.b), now.w + t * (target.w - now.w)
            nearer = Vertex(b, w, target.alpha, now.margins + t * (target.margins - now.margins))
            if objective(nearer) >= objective(best):  # it is convex, so the best is behind us
                break
            best = nearer
        if objective(best) >= (1 - 1e-5) * objective(now):
            return min(best, now, key=objective)
        now = best


def _first_sets(X: Floats, y: Floats, penalty: Floats, near: Vertex) -> tuple[Indices, Indices]:
    """The features to begin with, and each point's group.

    Points stand alone close to the margin, and in ever larger groups further from it.
    """
    P, size = len(y), np.count_nonzero(near.w)
    chosen = np.sort(
        largest_first(np.abs((near.alpha * y) @ X) - penalty)[: MIN_ENTERING + 2 * size]
    )
    if P <= FEW_POINTS:
        return chosen, np.arange(P)
    rank = np.empty(P)
    rank[np.argsort(np.abs(near.margins - 1))] = np.arange(P)
    alone = FEW_POINTS // 2 + int(np.sqrt(P * size) / 2)
    shell = np.where(rank < alone, rank, alone + 10 * np.log(np.maximum(rank / alone, 1)))
    return chosen, _renumber(4 * shell.astype(np.intp) + 2 * (y > 0) + (near.margins > 1))


def _split_groups(group: Indices, margins: Floats) -> Indices:
    """Split in two each group that has points on both sides of the margin."""
    inside, outside = margins < 1 - TOLERANCE, margins > 1 + TOLERANCE
    straddles = (np.bincount(group, inside) > 0) & (np.bincount(group, outside) > 0)
    return _renumber(2 * group + (straddles[group] & outside))


def _renumber(labels: Indices) -> Indices:
    """The same groups, numbered 0, 1, 2, ... with no gaps."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def _solve_merged(
    X: Floats, y: Floats, C: Floats, penalty: Floats, chosen: Indices, group: Indices
) -> Vertex:
    """Solve for the chosen features, with each group replaced by its weighted mean."""
    G, k = group.max() + 1, len(chosen)
    if (G + k) * k > MAX_ENTRIES:
        raise ValueError(
            f"the linear program needs {k:,} features and {G:,} points at once, past the limit of"
            f" {MAX_ENTRIES:,} entries: ask for fewer features, or filter them first"
        )
    merged_C = np.bincount(group, C).astype(float)
    share = C / merged_C[group]
    average = import_scipy().sparse.csr_array((share, (group, np.arange(len(y)))))
    # Copying columns out is slow, so do it first only if it leaves most of X behind.
    centres = average @ X[:, chosen] if 10 * k < X.shape[1] else (average @ X)[:, chosen]
    small = l1_program(centres, np.sign(average @ y), merged_C, penalty[chosen])
    w = np.zeros(X.shape[1])
    w[chosen] = small.w
    return Vertex(small.b, w, small.alpha[group] * share, y * (small.b + X @ w))
