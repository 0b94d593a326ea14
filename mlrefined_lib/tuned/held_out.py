"""What a wrapper asks of one fold: the held-out error of each subset that is one move away."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Indices, Labels
from ..core.folds import Split
from ..core.normalisation import Normaliser
from ..learners.protocol import Learner, predict_held_out, prediction_error


def normalised_fold(X: Floats, y: Labels, split: Split) -> tuple[Floats, Labels, Floats, Labels]:
    """The training X and y, then the held-out X and y, normalised by the training rows alone."""
    train, test = split
    normaliser = Normaliser.fit(X[train])
    return normaliser.apply(X[train]), y[train], normaliser.apply(X[test]), y[test]


def neighbours(support: Indices, moves: Indices) -> Indices:
    """A sorted row for each move: `support` with that feature added, or if it is in, removed."""
    rows = np.broadcast_to(support, (len(moves), len(support)))
    if moves[0] in support:
        return rows[rows != moves[:, None]].reshape(len(moves), -1)
    return np.sort(np.column_stack([rows, moves]), axis=1)


@dataclass(eq=False)
class Fold:
    """One fold of the plain wrapper, which trains the learner afresh on every subset."""

    X: Floats
    y: Labels
    split: Split
    learner: Learner
    classes: bool

    def refit(self, subsets: Indices) -> Floats:
        """The held-out error of each row of `subsets`."""
        columns = np.unique(subsets)
        X, y, X_test, y_test = normalised_fold(self.X[:, columns], self.y, self.split)
        errors = np.empty(len(subsets))
        for m, S in enumerate(np.searchsorted(columns, subsets)):
            predicted = predict_held_out(
                self.learner, X[:, S], y, X_test[:, S], classes=self.classes
            )
            errors[m] = prediction_error(predicted, y_test, classes=self.classes)
        if np.isnan(errors).any():
            raise ValueError(f"the learner {self.learner!r} predicted NaN")
        return errors

    def try_moves(self, support: Indices, moves: Indices) -> tuple[Floats, Floats]:
        """Each move's held-out error, and a finer score that settles ties (here, none)."""
        return self.refit(neighbours(support, moves)), np.zeros(len(moves))

    def move(self, n: int) -> None:
        """Hear that feature n was added or removed. The plain wrapper remembers nothing."""
