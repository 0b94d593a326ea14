"""Wrappers: search through subsets, and judge each by the learner's cross-validated error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..core.arrays import Features, Floats, Indices, Target
from ..core.checks import check_size
from ..core.dataset import as_dataset
from ..core.folds import make_folds
from ..core.path import Path
from ..core.problem import prepare
from ..core.progress import progress
from ..core.ranking import TIE, first_largest
from ..learners.linear import LinearModel, linear_model
from ..learners.protocol import Learner, task_of
from ..tuned.held_out import Fold
from ..tuned.held_out_least_squares import GrowingFold, ShrinkingFold
from ..tuned.held_out_softmax import SoftmaxFold

MOST_FITS = 2_000_000


def forward_selection(
    X: Features,
    y: Target = None,
    *,
    learner: Learner | None = None,
    folds: Any = 5,
    groups: Any = None,
    max_size: int | None = None,
    seed: int = 0,
) -> Path:
    """Start with no features, and keep adding the one with the lowest cross-validated error.

    The error of a subset is the mean over the folds of the mean squared error, or of the
    misclassified fraction. Every subset meets the same folds, each normalised by its own
    training rows. The lowest error on the path flatters its subset, which was chosen for it:
    `nested_cross_validate` gives an honest figure.

    Args:
        X: The features, shape (P, N), or a Dataset.
        y: The target.
        learner: One of ours or a scikit-learn estimator; `linear_model()` by default. That one
            is far quicker, as it updates its last fit, and for classes it settles ties by the
            held-out softmax cost. Otherwise the first column wins a tie.
        folds: A number of shuffled folds (stratified for classes), "time", a scikit-learn
            splitter, or (train, test) pairs of rows.
        groups: Rows with the same value here stay in one fold.
        max_size: Stop at this many features. By default, at all of them, or at one fewer than
            the training rows of a fold. A search of over two million fits is refused, unless
            they are least-squares updates.
        seed: For shuffling the rows into folds.

    Returns:
        A Path from the empty set up, whose criterion is the cross-validated error. Its `details`
        hold "fits", the number of models judged (subsets times folds), and "fold_errors", of
        shape (folds, steps).

    >>> X = np.random.default_rng(0).normal(size=(30, 4))
    >>> path = forward_selection(X, 3 * X[:, 2] + X[:, 0], max_size=2)
    >>> path.order.tolist(), path.details["fits"]
    ([2, 0], 40)
    """
    search = _Search.set_up(X, y, learner, folds, groups, seed, forward=True)
    size = len(search.usable)
    if max_size is not None:
        size = min(size, check_size("max_size", max_size, len(search.names)))
    elif size >= search.rows:
        size = search.rows - 1
        search.notes.append(f"Stopped at {size} features: a fold trains on {search.rows} rows.")
    return search.run(size)


def backward_elimination(
    X: Features,
    y: Target = None,
    *,
    learner: Learner | None = None,
    folds: Any = 5,
    groups: Any = None,
    min_size: int = 1,
    seed: int = 0,
) -> Path:
    """Start with all features, and keep dropping the one whose loss leaves the lowest error.

    The error is cross-validated, and the arguments and `details` are those of
    `forward_selection`. The path runs from the full set down to `min_size` features, which may
    be 0. From N features that takes about N²/2 fits in each fold. Where errors tie and nothing
    finer settles it, the last column goes.

    >>> X = np.random.default_rng(0).normal(size=(30, 3))
    >>> path = backward_elimination(X, X.sum(axis=1))
    >>> path.sizes.tolist(), int(path.criterion.argmin())
    ([3, 2, 1], 0)
    """
    search = _Search.set_up(X, y, learner, folds, groups, seed, forward=False)
    size = check_size("min_size", min_size, len(search.names), least=0)
    return search.run(max(len(search.usable) - size, 0))


def greedy_moves(
    folds: Sequence[Fold], support: Indices, moves: Indices, rounding: float
) -> Iterator[tuple[int, Floats]]:
    """Make the move with the lowest cross-validated error, again and again.

    A move adds a feature to `support` or, if it is there already, removes it. Yields each
    feature moved, with the error in each fold afterwards.
    """
    while len(moves):
        tried = np.array([fold.try_moves(support, moves) for fold in folds])  # (folds, 2, moves)
        error, finer = tried.mean(axis=0)
        tied = error <= error.min() * (1 + TIE) + rounding
        best = first_largest(np.where(tied, -finer, -np.inf))

        n = moves[best]
        yield n, tried[:, 0, best]
        support, moves = np.setxor1d(support, [n], assume_unique=True), moves[moves != n]
        for fold in folds:
            fold.move(n)


@dataclass(frozen=True)
class _Search:
    """A search that is ready to run, in either direction."""

    folds: list[Fold]
    usable: Indices
    names: Sequence[str]
    notes: list[str]
    forward: bool

    @classmethod
    def set_up(
        cls, X: Features, y: Target, learner: Any, folds: Any, groups: Any, seed: int, forward: bool
    ) -> "_Search":
        """Check the data and make the folds, each of the quickest kind for the learner."""
        data = as_dataset(X, y)
        problem = prepare(data, task=task_of(learner))
        classes, usable, notes = problem.classes is not None, problem.usable, list(problem.notes)
        y = data.y if classes else problem.y
        learner = linear_model() if learner is None else learner
        kind, options = _kind_of_fold(learner, problem.task, forward)
        del problem  # each fold normalises for itself, so this copy of X can go
        splits = make_folds(y, folds, stratify=classes, groups=groups, seed=seed)
        made = [kind(data.X, y, split, learner, classes, **options) for split in splits]
        return cls(made, usable, data.names, notes, forward)

    @property
    def rows(self) -> int:
        """The fewest rows that a fold trains on."""
        return min(len(fold.split[0]) for fold in self.folds)

    def run(self, rounds: int) -> Path:
        """Make this many moves, and return them as a Path."""
        first, usable = self.folds[0], self.usable
        self._check_cost(rounds)
        # Of moves that tie the first wins, so a backward search lists them last column first.
        support, moves = (usable[:0], usable) if self.forward else (usable, usable[::-1])
        rounding = 0.0 if first.classes else 1e-20 * first.y.var()
        name = "Forward selection" if self.forward else "Backward elimination"

        moved, errors = [], [np.concatenate([fold.refit(support[None]) for fold in self.folds])]
        walk = islice(greedy_moves(self.folds, support, moves, rounding), rounds)
        for n, fold_errors in progress(walk, name, rounds):
            moved.append(n)
            errors.append(fold_errors)

        steps, table = np.arange(rounds + 1), np.array(errors).T
        table[table < rounding] = 0
        subsets = 1 + int(np.sum(len(usable) - steps[:-1]))
        return Path.from_order(
            moved if self.forward else [*usable[~np.isin(usable, moved)], *moved[::-1]],
            sizes=steps if self.forward else len(usable) - steps,
            criterion=table.mean(axis=0),
            names=self.names,
            method=name,
            criterion_name="cross-validated error",
            notes=self.notes,
            details={"fits": subsets * len(self.folds), "fold_errors": table},
        )

    def _check_cost(self, rounds: int) -> None:
        """Refuse a search that would train too many models afresh."""
        moves = len(self.usable) - np.arange(rounds)  # on offer in each round
        if isinstance(self.folds[0], GrowingFold):
            moves = moves[self.rows - 1 :]  # updates serve while there are more rows than features
        elif isinstance(self.folds[0], ShrinkingFold):
            moves = moves[moves >= self.rows]
        fits = int(moves.sum()) * len(self.folds)
        if fits > MOST_FITS:
            raise ValueError(
                f"this search needs {fits:,} fits, and the limit is {MOST_FITS:,}: "
                + ("lower max_size" if self.forward else "use rfe")
                + ", or cut the features down with filter_ranking first"
            )


def _kind_of_fold(learner: Learner, task: str, forward: bool) -> tuple[type[Fold], dict[str, Any]]:
    """Our linear models can update their last fit. Any other learner starts afresh each time."""
    if isinstance(learner, LinearModel):
        if task == "regression":
            if not learner.lam and learner.cost in (None, "least_squares"):
                return GrowingFold if forward else ShrinkingFold, {}
        elif learner.lam != 0 and (learner.cost, task) != ("softmax", "multiclass"):
            multiclass = learner.cost == "multiclass_softmax"
            return SoftmaxFold, {"lam": learner.lam, "multiclass": multiclass}
    return Fold, {}
