"""One fold of an honest assessment: select and fit on the training rows, score on the rest."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.checks import check_lams, check_size
from ..core.dataset import Dataset
from ..core.folds import Split
from ..core.path import Path
from ..core.scores import Scorer
from ..core.step import Step
from ..learners.linear import linear_model
from ..learners.protocol import Learner, fit_model, predict_held_out, prediction_error
from .methods import Method
from .running import default_sizes, method_labels, normalised_split, run_method, support_at


@dataclass(frozen=True, eq=False)
class FoldScore:
    """The held-out error and the subset for each candidate, and how long the method ran."""

    errors: list[float]
    supports: list[Indices]
    seconds: float


def score_sizes(
    method: Method, sizes: Indices, learner: Learner | None, data: Dataset, split: Split
) -> FoldScore:
    """Select on the training rows alone, then score the subset of each size on the rest."""
    train, _ = split
    started = time.perf_counter()
    path = run_method(method, data, train, max_size=int(sizes.max()))
    seconds = time.perf_counter() - started
    supports = [support_at(path, size) for size in sizes]
    errors = [refit_error(learner, support, data, split) for support in supports]
    return FoldScore(errors, supports, seconds)


def refit_error(learner: Learner | None, support: Indices, data: Dataset, split: Split) -> float:
    """Train on some columns of the training rows, and measure the error on the held-out rows."""
    (train, test), classes = split, data.has_classes
    Z_train, Z_test = normalised_split(data, train, test, support)
    learner = linear_model() if learner is None else learner
    predicted = predict_held_out(learner, Z_train, data.y[train], Z_test, classes=classes)
    return prediction_error(predicted, data.y[test], classes=classes)


def refit_losses(
    learner: Learner, support: Indices, data: Dataset, split: Split, scorer: Scorer
) -> Floats:
    """As `refit_error`, but with a loss for each held-out row."""
    Z_train, Z_test = normalised_split(data, *split, support)
    model = fit_model(learner, Z_train, data.y[split[0]], scorer)
    return scorer.losses(model, Z_test, data.y[split[1]])


def score_lams(
    method: Method, lams: Floats, learner: Learner | None, data: Dataset, split: Split
) -> FoldScore:
    """Score each λ by the path's own weights; by a refit if it has none or a learner is given."""
    started = time.perf_counter()
    path = run_method(method, data, split[0], lams=lams)
    seconds = time.perf_counter() - started
    supports = [step.support for step in path]
    if learner is not None or path[0].weights is None or path[0].bias is None:
        errors = [refit_error(learner, support, data, split) for support in supports]
    else:
        errors = _errors_of_own_weights(path, np.unique(np.concatenate(supports)), data, split)
    return FoldScore(errors, supports, seconds)


def candidates(sizes: Any, lams: Any, N: int) -> tuple[str, Any]:
    """The name of the knob along which folds are aligned, and its values."""
    if lams is not None:
        if sizes is not None:
            raise ValueError("give sizes or lams, but not both")
        return "λ", check_lams(lams)
    if sizes is None:
        return "size", default_sizes(N)
    listed = list(sizes) if np.iterable(sizes) else [sizes]
    if not listed:
        raise ValueError("sizes is empty")
    return "size", np.array([check_size("a size", size, N, least=0) for size in listed])


def error_name(data: Dataset) -> str:
    """What `prediction_error` measures on these data."""
    return "misclassified fraction" if data.has_classes else "mean squared error"


def _errors_of_own_weights(path: Path, used: Indices, data: Dataset, split: Split) -> list[float]:
    """Each step's held-out error with no refit. `used` holds every feature on the path."""
    (train, test), y = split, method_labels(data)
    _, Z = normalised_split(data, train, test, used)
    labels = np.unique(y[train])
    # Least squares leaves two numeric labels as they are, and then its bias is their mean.
    as_given = y.dtype.kind != "U" and np.allclose(path[0].bias, y[train].mean(), 1e-6, 0)

    def predict(step: Step) -> Any:
        assert step.weights is not None
        f = step.bias + Z @ step.weights[used]
        if data.has_classes and f.ndim == 2:
            return labels[f.argmax(axis=1)]
        if data.has_classes and len(labels) == 2:
            return labels[(f > (labels.mean() if as_given else 0)).astype(int)]
        if not data.has_classes and f.ndim == 1 and (len(labels) > 2 or as_given):
            return f
        raise ValueError(
            f"the task is {data.task}, but the method's weights are for another: give the method"
            " a cost that suits the task, or set the task with Dataset(X, y, task=...)"
        )

    return [prediction_error(predict(step), y[test], classes=data.has_classes) for step in path]
