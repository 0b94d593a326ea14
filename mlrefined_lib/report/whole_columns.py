"""Two ways to order a table's columns, in which a category's indicators enter together."""

import numpy as np

from ..core.arrays import Floats, Indices, Labels
from ..core.dataset import Dataset
from ..core.path import Path
from ..core.problem import one_hot
from ..core.ranking import largest_first
from .ensembles import booster

MOST_CELLS, FEWEST_ROWS = 200_000, 2_000  # a larger table is ranked on a sample of its rows


def forward_columns(data: Dataset, max_size: int) -> Path:
    """Keep adding the column that explains most of the residual, beyond what its width would.

    Each of its dimensions is charged twice the residual's variance, as by Akaike's criterion.
    """
    members, R = _members(data), centred_target(data.y, data.has_classes)
    bases = [_basis(data.X[:, features]) for features in members]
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
    """The columns by their features' summed importance to some quick boosted trees."""
    members, (P, N) = _members(data), data.X.shape
    if (most := max(MOST_CELLS // N, FEWEST_ROWS)) < P:
        rarity = np.unique(data.y, return_inverse=True, return_counts=True)
        odds = 1 / rarity[2][rarity[1]] if data.has_classes else np.ones(P)  # to keep rare classes
        data = data.rows(np.random.default_rng(0).choice(P, most, False, odds / odds.sum()))
    if (data.y == data.y[0]).all():
        return _path([], data, "Importance")
    importances = booster(len(data.y), quick=True, task=data.task).fit(data).importances
    sums = np.array([importances[features].sum() for features in members])
    order = largest_first(sums)[: min(max_size, np.count_nonzero(sums))]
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
