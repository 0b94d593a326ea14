"""Two ways to order a table's columns, in which a category's indicators enter together."""

import numpy as np

from ..core.arrays import Floats, Indices, Labels
from ..core.dataset import Dataset
from ..core.path import Path
from ..core.problem import one_hot
from ..core.ranking import largest_first
from .ensembles import booster

MOST_CELLS, FEWEST_ROWS = 200_000, 2_000  # a larger table is ranked on a sample of its rows
SHUFFLED_ROWS = 250


def forward_columns(data: Dataset, max_size: int) -> Path:
    """Keep adding the column that explains most of the residual, beyond what its width would.

    Each of its dimensions is charged twice the residual's variance, as by Akaike's criterion.
    """
    members, R = _members(data), centred_target(data.y, data.has_classes)
    Z = data.X - data.X.mean(axis=0)
    bases = [_basis(Z[:, features]) for features in members]
    widths, Q = np.array([basis.shape[1] for basis in bases]), np.hstack(bases)
    owner, waiting = np.repeat(np.arange(len(bases)), widths), widths > 0
    order: list[int] = []
    taken = Q[:, :0]
    while waiting.any() and len(order) < max_size:
        gains = np.bincount(owner, np.sum((Q.T @ R) ** 2, axis=1), len(bases))
        merit = gains - 2 * widths * np.sum(R**2) / len(R)
        order.append(best := int(np.argmax(np.where(waiting, merit, -np.inf))))
        waiting[best] = False
        new = _basis(bases[best] - taken @ (taken.T @ bases[best]))
        taken, R = np.hstack([taken, new]), R - new @ (new.T @ R)
    return _path([members[k] for k in order], data, "Whole columns")


def important_columns(data: Dataset, max_size: int) -> Path:
    """The columns by how far shuffling each moves the predictions of some quick boosted trees.

    The splits' gains would favour a useless number, which offers many cuts, over a category that
    matters through another column. So they only say which columns are worth shuffling.
    """
    members, (P, N), rng = _members(data), data.X.shape, np.random.default_rng(0)
    if (most := max(MOST_CELLS // N, FEWEST_ROWS)) < P:
        rarity = np.unique(data.y, return_inverse=True, return_counts=True)
        odds = 1 / rarity[2][rarity[1]] if data.has_classes else np.ones(P)  # to keep rare classes
        data = data.rows(rng.choice(P, most, False, odds / odds.sum()))
    if (data.y == data.y[0]).all():
        return _path([], data, "Importance")
    model = booster(len(data.y), quick=True, task=data.task).fit(data)
    gains = np.array([model.importances[features].sum() for features in members])
    used = largest_first(gains)[: min(max_size, np.count_nonzero(gains))]
    X = data.X[rng.permutation(len(data.y))[:SHUFFLED_ROWS]]
    f, moves = model.trees.total(X), np.zeros(len(used))
    for place, k in enumerate(used):
        shuffled = X.copy()
        shuffled[:, members[k]] = np.roll(X[:, members[k]], 1, axis=0)
        moves[place] = np.linalg.norm((model.trees.total(shuffled) - f) / (np.ptp(f) or 1))
    order = used[largest_first(moves)]
    return _path([members[k] for k in order], data, "Importance to boosted trees")


def centred_target(y: Labels, classes: bool) -> Floats:
    """The target over its range, (P, 1), or class indicators, (P, classes), less their means."""
    Y = one_hot(y) if classes else y[:, None] / (np.ptp(y) or 1)
    return Y - Y.mean(axis=0)


def _members(data: Dataset) -> list[Indices]:
    """The features of each column."""
    sources = np.array(data.sources)
    return [np.flatnonzero(sources == source) for source in dict.fromkeys(data.sources)]


def _basis(Z: Floats) -> Floats:
    """Orthonormal columns that span those of Z, whose lengths are either near 0 or at least 1."""
    squares, V = np.linalg.eigh(Z.T @ Z)
    kept = squares > 1e-8
    return np.asarray(Z @ (V[:, kept] / np.sqrt(squares[kept])))


def _path(columns: list[Indices], data: Dataset, method: str) -> Path:
    """One step for each of these columns' features."""
    order, sizes = np.concatenate([np.arange(0), *columns]), np.cumsum([0, *map(len, columns)])
    return Path.from_order(order, sizes=sizes, names=data.names, method=method)
