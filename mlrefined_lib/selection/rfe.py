"""Recursive feature elimination: train, drop the features that matter least, and train again."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Features, Floats, Indices, Target
from ..core.checks import check_choice, check_size, warn_unconverged
from ..core.path import Path
from ..core.problem import Problem, prepare, signed_targets
from ..core.progress import progress
from ..core.ranking import largest_first
from ..learners.kernel_machine import UNCONVERGED, KernelMachine
from ..learners.kernel_ridge import kernel_ridge
from ..learners.protocol import Learner, task_of
from ..learners.svm import svm
from ..tuned.downdating import eliminate_by_downdating
from .trainer import LazyWeights, Trainer


class Round(NamedTuple):
    """What one model was like, and the features that it gave up, best first, with their scores."""

    dropped: Indices
    scores: Floats
    criterion: float
    bias: Any
    weights: Floats | None
    converged: bool


def rfe(
    X: Features,
    y: Target = None,
    *,
    learner: Learner | None = None,
    step: float = 1,
    sizes: Sequence[int] | None = None,
    criterion: str = "objective",
) -> Path:
    """Start from every feature, and keep dropping those that the trained model needs least.

    Args:
        learner: By default `svm()` for classes and `kernel_ridge(kernel="linear")` for
            quantities. Any `svm`, `kernel_ridge` or `linear_model` will do, or a scikit-learn
            estimator with `coef_` or `feature_importances_`. A kernel whose `gamma` was left
            out uses 1/k when k features remain.
        step: How many features go in each round: a count, or a fraction of those that remain
            (rounded down, and at least one).
        sizes: In place of `step`, the numbers of features to stop at on the way down.
        criterion: "objective" scores feature n by D_n = ½ uᵀ(K - K without n)u, the rise in
            the objective if it went and the multipliers stayed. "sensitivity" scores it by
            Σ_p (∂f/∂x_n at x_p)². For a linear model both rank by w_n². Scores are summed
            over classes.

    Returns:
        A Path from all the features down to one, whose `order` ranks them. Its criterion is a
        kernel machine's objective, or any other learner's training error. A linear model's
        steps have weights; where all of them would take more memory than X, those of the
        largest subsets are trained again when asked for. `details["scores"]` holds the score
        that each feature had when it was dropped.

    >>> X = np.random.default_rng(0).uniform(-1, 1, (200, 5))
    >>> rfe(X, X[:, 0] * X[:, 1] > 0, learner=svm(kernel="gaussian")).at_size(2).names
    ['x0', 'x1']
    """
    check_choice("criterion", criterion, ("objective", "sensitivity"))
    problem = prepare(X, y, task=task_of(learner))
    if learner is None:
        learner = kernel_ridge(kernel="linear") if problem.task == "regression" else svm()
    schedule = _schedule(problem, step, sizes)
    about: dict[str, Any] = dict(names=problem.names, method="Recursive feature elimination")
    if len(problem.usable) == 0:
        return Path.from_order([], sizes=[0], notes=problem.notes, **about)

    trainer = Trainer(learner, problem, criterion)
    # Weights are kept for the last steps, as many as fit in half the space of X.
    affordable = np.cumsum(schedule[::-1])[::-1] * trainer.machines <= problem.X.size / 2 + 1e4
    order, scores = problem.usable.copy(), np.zeros(len(problem.names))
    criteria, biases, kept, converged = [], [], {}, True
    for t, done in enumerate(progress(_rounds(trainer, schedule), "RFE", len(schedule))):
        order[schedule[t] - len(done.dropped) : schedule[t]] = done.dropped
        scores[done.dropped] = done.scores
        criteria.append(done.criterion)
        biases.append(done.bias)
        converged &= done.converged
        if affordable[t] and done.weights is not None:
            kept[t] = done.weights
    if biases[-1] is not None:
        retrainer = trainer if len(kept) < len(schedule) else None
        about |= dict(weights=LazyWeights(order, schedule, kept, retrainer), biases=biases)
    return Path.from_order(
        order,
        sizes=schedule,
        criterion=criteria,
        criterion_name="objective" if isinstance(learner, KernelMachine) else "training error",
        notes=[*problem.notes, *([] if converged else [warn_unconverged(UNCONVERGED)])],
        details={"scores": scores},
        **about,
    )


def eliminate(trainer: Trainer, features: Indices, sizes: Sequence[int]) -> Iterator[Round]:
    """Cut `features` down to each of `sizes` in turn, yielding what each round did."""
    model = None
    for size in sizes:
        X = trainer.problem.X[:, features]  # shape (P, k)
        model = trainer.train(X, previous=model)
        scores = trainer.score(model, X)  # shape (k,): how much each feature would be missed
        ranked = largest_first(scores)
        best, worst = ranked[:size], ranked[size:]
        yield Round(features[worst], scores[worst], *trainer.describe(model, X))
        features = features[np.sort(best)]


def _rounds(trainer: Trainer, schedule: list[int]) -> Iterator[Round]:
    """Every round: by downdating while a linear machine has more features than points."""
    learner, X, y = trainer.learner, trainer.problem.X, trainer.problem.y
    alive, t = np.zeros(X.shape[1], bool), 0
    alive[trainer.problem.usable] = True
    if isinstance(learner, KernelMachine) and learner.kernel == "linear":
        Y = y[:, None] if trainer.problem.classes is None else signed_targets(y)
        factor = 0.5 if trainer.criterion == "objective" else len(X)
        singles = eliminate_by_downdating(learner, X, Y, trainer.problem.usable)
        for size, next_size in pairwise(schedule):
            if size <= len(X) or next_size < size - 1:
                break
            n, w2, (_, b, objective, converged) = next(singles)
            bias = b if len(b) > 1 else b[0]
            yield Round(np.array([n]), np.array([factor * w2]), objective, bias, None, converged)
            alive[n], t = False, t + 1
        del singles
    yield from eliminate(trainer, np.flatnonzero(alive), [*schedule[t + 1 :], 0])


def _schedule(problem: Problem, step: Any, sizes: Sequence[int] | None) -> list[int]:
    """The number of features at each step, from all that vary down to one."""
    is_count = isinstance(step, Integral) and not isinstance(step, bool) and int(step) >= 1
    if not is_count and not (isinstance(step, Real) and 0 < float(step) < 1):
        raise ValueError(
            f"step must be a whole number, 1 or more, or a fraction below 1, but is {step!r}"
        )
    schedule = [len(problem.usable)]
    if sizes is not None:
        if step != 1:
            raise ValueError("give either step or sizes, not both")
        wanted = {check_size("a size", k, len(problem.names)) for k in np.ravel(sizes).tolist()}
        return schedule + sorted((k for k in wanted | {1} if k < schedule[0]), reverse=True)
    while (k := schedule[-1]) > 1:
        schedule.append(max(1, k - (int(step) if is_count else max(1, int(step * k + 1e-9)))))
    return schedule
