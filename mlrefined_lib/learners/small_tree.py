"""A decision tree small enough to write down, whose leaves are never certain of a class."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Features, Target
from ..core.dataset import as_dataset
from .tree import DecisionTree, TreeModel


def leaf_size(P: int) -> int:
    """The fewest points in a leaf, which keeps a tree to about twenty leaves."""
    return max(3, P // 30)


@dataclass(frozen=True)
class SmallTree:
    """A learner with nothing to tune.

    >>> SmallTree().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb")).predict_proba([[2]])
    array([[0.875, 0.125]])
    """

    task: str | None = None

    def fit(self, X: Features, y: Target = None) -> TreeModel:
        """Grow the tree. For classes, each leaf gains one point shared out as at the root."""
        data = as_dataset(X, y)
        tree = DecisionTree(min_leaf=leaf_size(len(data.y)), task=self.task).fit(data)
        if tree.classes is None:
            return tree
        counts = np.bincount(tree.descend(data.X), minlength=len(tree.value))[:, None]
        smoothed = (counts * tree.value + tree.value[0]) / (counts + 1)
        return replace(tree, value=np.where(counts > 0, smoothed, tree.value))
