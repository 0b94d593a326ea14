"""Tree ensembles with settings to suit a table: quick ones to compare, and full ones to use."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Labels
from ..learners.boosted_trees import BoostedTrees
from ..learners.random_forest import ForestModel, RandomForest

SMOOTHING = 0.02  # the part of a leaf's class shares that is taken from the whole table


def booster(P: int, *, quick: bool, task: str | None = None) -> BoostedTrees:
    """Boosted trees for P rows. The quick one goes about as far, in fewer and longer steps."""
    leaves = int(np.clip(np.sqrt(P) / 2.5, 4, 48))
    rounds = 25 if quick else int(np.clip(P // 5, 100, 300))
    return BoostedTrees(rounds, max(7.5 / rounds, 0.05), leaves, seed=0, task=task)


@dataclass(frozen=True)
class Forest:
    """A random forest for features that were selected already, so each split tries half of them."""

    trees: int
    task: str | None = None

    def fit(self, X: Floats, y: Labels) -> ForestModel:
        """Grow trees of a few hundred leaves at most, none of which rules a class out."""
        P, N = X.shape
        model = RandomForest(self.trees, (N + 1) // 2, max(2, P // 500), 0, self.task).fit(X, y)
        if model.classes is None:
            return model
        shares = np.unique(y, return_counts=True)[1] / P
        value = (1 - SMOOTHING) * model.trees.value + SMOOTHING * shares
        return replace(model, trees=replace(model.trees, value=value))
