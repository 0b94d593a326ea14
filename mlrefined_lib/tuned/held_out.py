"""Choosing how a wrapper's fold tries its moves: our linear models can update their last fit."""

from collections.abc import Sequence
from typing import Any, Protocol

from ..core.arrays import Floats, Indices
from ..learners.linear import LinearModel
from .held_out_least_squares import GrowingFold, LeastSquaresFold, ShrinkingFold
from .held_out_softmax import SoftmaxFold


class Searchable(Protocol):
    """What a search asks of a fold: `wrappers.Fold`, or one that stands in for it as `plain`."""

    def try_moves(self, support: Indices, moves: Indices) -> tuple[Floats, Floats]: ...
    def move(self, n: int) -> None: ...


def quickest(plain: Any, task: str, forward: bool) -> Searchable:
    """A fold that gives the errors of `plain` by updates, if its learner allows; else `plain`."""
    learner = plain.learner
    if isinstance(learner, LinearModel):
        if task == "regression":
            if not learner.lam and learner.cost in (None, "least_squares"):
                return GrowingFold(plain) if forward else ShrinkingFold(plain)
        elif learner.lam != 0 and (learner.cost, task) != ("softmax", "multiclass"):
            return SoftmaxFold(plain)
    return plain


def fits_needed(folds: Sequence[Searchable], sizes: Indices, candidates: Indices) -> int:
    """The models trained in rounds that start from these sizes, not counting cheap updates."""
    return sum(
        int(
            candidates[sizes >= (fold.updatable if isinstance(fold, LeastSquaresFold) else 0)].sum()
        )
        for fold in folds
    )
