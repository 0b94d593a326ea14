"""Weights for a Path of N nested steps, made when a step is asked for: all would take N × N."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.path import Path
from ..core.problem import Problem
from ..learners.inspection import count_machines, summarise, train
from ..learners.protocol import Learner


class RetrainedWeights:
    """RFE's weights: kept for as many last steps as fit in half of X's space, else retrained."""

    def __init__(
        self, learner: Learner, problem: Problem, order: Indices, sizes: Sequence[int]
    ) -> None:
        self.learner, self.order, self.sizes = learner, order, sizes
        self.problem: Problem | None = problem
        self.kept: dict[int, Floats] = {}
        needed = np.cumsum(sizes[::-1])[::-1] * count_machines(problem)
        self.has_room = needed <= problem.X.size / 2 + 1e4

    def keep(self, t: int, weights: Floats | None) -> None:
        """Keep step t's weights, which are for its features in sorted order, if there is room."""
        if weights is not None and self.has_room[t]:
            self.kept[t] = weights
            if len(self.kept) == len(self.sizes):
                self.problem = None  # nothing will be retrained, so the Path need not hold the data

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, t: int) -> Any:
        members = self.order[: self.sizes[t]]
        features = np.sort(members)
        weights: Any = self.kept.get(t)
        if weights is None and self.problem is not None:
            X = self.problem.X[:, features]
            weights = summarise(train(self.learner, X, self.problem), X, self.problem).weights
        return weights[np.searchsorted(features, members)]


@dataclass(frozen=True, eq=False)
class CutWeights:
    """The ℓ0-SVM's weights: step t's are cut from iterate `sources[t]`."""

    iterates: Path
    order: Indices
    sizes: Indices
    sources: Indices

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, t: int) -> Floats:
        return np.asarray(self.iterates[self.sources[t]].weights)[self.order[: self.sizes[t]]]
