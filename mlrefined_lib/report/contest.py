"""Every recipe at every size, scored on held-out rows, with rows held out from the choice too."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..assessment.paired import PairedTest
from ..assessment.running import normalised_split
from ..assessment.tasks import choose_nested, run_tasks
from ..core.arrays import Floats, Indices
from ..core.dataset import Dataset
from ..core.folds import Split, split_rows
from ..core.scores import Scorer
from ..learners.protocol import Learner
from .predictor import Predictor
from .recipes import Recipe, linear_learner
from .screening import Screened


@dataclass(frozen=True, eq=False)
class Fold:
    """For each candidate, its losses on the held-out rows and the features that it selected."""

    losses: Floats
    supports: list[Indices]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the contest found. `losses` have one entry for each held-out row of each split.

    Attributes:
        losses: Of the candidates "selected" by the inner folds, of "all" features, and of "none".
        errors: Of each candidate, which flatter whichever is picked for being low.
        winner: The candidate to use, among those that select something.
        baseline: The candidate to use, among those that select nothing.
    """

    splits: list[Split]
    folds: list[Fold]
    test: PairedTest
    losses: dict[str, Floats]
    errors: Floats
    winner: int
    baseline: int
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Contest:
    """The recipes, the features that they all start from, and the score to judge them by."""

    recipes: Sequence[Recipe]
    always: Indices
    scorer: Scorer

    @cached_property
    def candidates(self) -> list[tuple[Recipe, int]]:
        """Every recipe at size 0 and at each of its sizes, smallest first."""
        pairs = [(recipe, size) for recipe in self.recipes for size in (0, *recipe.sizes)]
        return sorted(pairs, key=lambda pair: pair[1])

    def run(self, data: Dataset, repeats: int, seed: int, executor: Executor | None) -> Outcome:
        """Nested cross-validation, whose outer folds also choose for the whole table."""
        outer = split_rows(data, repeats=repeats, seed=seed)
        _check_every_class_is_tested(data, outer)
        inner = [split_rows(data, seed=seed, rows=train) for train, _ in outer]

        def choose(folds: list[Fold], splits: Sequence[Split]) -> int:
            return PairedTest.on(data, splits, self.scorer).simplest_good(_pooled(folds))

        folds, chosen, notes = choose_nested(
            self.score, choose, data, outer, inner, "Comparing", executor
        )
        everything, _ = run_tasks(self.score_all_features, data, outer, "All features", executor)
        test, pooled = PairedTest.on(data, outer, self.scorer), _pooled(folds)
        errors, empty = pooled @ test.weights, len(self.recipes)  # so many select nothing
        # The best of those is the baseline, so that a curve in a feature that is always kept
        # cannot be credited to a feature that was added beside it.
        baseline = int(np.argmin(errors[:empty]))
        losses = {
            "selected": np.hstack([fold.losses[t] for fold, t in zip(folds, chosen, strict=True)]),
            "all": np.hstack(everything),
            "none": pooled[baseline],
        }
        winner = empty + test.simplest_good(pooled[empty:])
        return Outcome(outer, folds, test, losses, errors, winner, baseline, notes)

    def score(self, data: Dataset, split: Split) -> Fold:
        """One split's results, in which only the training rows select and fit."""
        (train, test), screened = split, Screened.of(data, split[0], self.always)
        subsets = {recipe: screened.subsets(recipe) for recipe in self.recipes}
        supports = [subsets[recipe].get(size, self.always) for recipe, size in self.candidates]
        used = np.unique(np.concatenate(supports))
        Z, Z_new = normalised_split(data, train, test, used)
        known: dict[tuple[Learner, bytes], Floats] = {}
        losses = []
        for (recipe, _), support in zip(self.candidates, supports, strict=True):
            at = np.searchsorted(used, support)
            if (key := (recipe.learner, at.tobytes())) not in known:  # methods often agree
                predictor = Predictor.fit(recipe.learner, Z[:, at], data.y[train], self.scorer)
                known[key] = predictor.losses(self.scorer, Z_new[:, at], data.y[test])
            losses.append(known[key])
        return Fold(np.array(losses), supports)

    def score_all_features(self, data: Dataset, split: Split) -> Floats:
        """Each held-out row's loss under the linear learner, with no selection."""
        Z, Z_new = normalised_split(data, *split, np.arange(len(data.names)))
        predictor = Predictor.fit(linear_learner(data), Z, data.y[split[0]], self.scorer)
        return predictor.losses(self.scorer, Z_new, data.y[split[1]])


def _pooled(folds: Sequence[Fold]) -> Floats:
    """Shape (candidates, held-out rows of one split after another)."""
    return np.hstack([fold.losses for fold in folds])


def _check_every_class_is_tested(data: Dataset, splits: list[Split]) -> None:
    tested = data.y[np.concatenate([test for _, test in splits])]
    if data.has_classes and len(unseen := np.setdiff1d(data.y, tested)):
        raise ValueError(f"class {unseen[0].item()!r} occurs only too early in time to be tested")
