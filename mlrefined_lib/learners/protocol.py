"""What a learner is, so that ours and scikit-learn's can stand in for one another."""

import copy
from dataclasses import replace
from typing import Any, Protocol, TypeVar, cast

from ..core.arrays import Floats, Labels
from ..core.scores import Scorer
from ..core.task import task_for


class Model(Protocol):
    """Anything trained."""

    def predict(self, X: Floats, /) -> Any: ...


class Learner(Protocol):
    """Anything whose `fit` returns a Model. It takes the features as given, unnormalised or not.

    Ours are frozen settings with a `task`, and return a new Model from each `fit`.
    """

    def fit(self, X: Floats, y: Labels, /) -> Model: ...


L = TypeVar("L", bound=Learner)


def task_of(learner: Learner | None) -> str | None:
    """Whether a learner insists on "regression" or "classification"; None if it does either."""
    if learner is None:
        return None
    if isinstance(learner, type) or not hasattr(learner, "fit"):
        raise ValueError(
            f"learner must be an object with a fit method, such as svm(), but is {learner!r}"
        )
    if hasattr(learner, "__sklearn_tags__"):
        kind = learner.__sklearn_tags__().estimator_type
    else:
        kind = getattr(learner, "_estimator_type", None)
    tasks = {"classifier": "classification", "regressor": "regression"}
    return tasks.get(kind, getattr(learner, "task", None))


def fresh_copy(learner: L, *, classes: bool) -> L:
    """An untrained copy, since scikit-learn's estimators change as they are fitted.

    One of ours that does either task is told which: a few rows of y could mislead its guess.
    """
    trainee = _untrained(learner)
    if "task" in getattr(trainee, "__dataclass_fields__", ()) and trainee.task is None:
        trainee = replace(trainee, task=task_for(classes))
    return cast(L, trainee)


def _untrained(thing: Any) -> Any:
    """A copy with the same settings. With `warm_start`, a plain copy would remember its data."""
    if type(thing) in (list, tuple):  # such as the steps of a pipeline
        return type(thing)(map(_untrained, thing))
    if isinstance(thing, type):
        return thing
    if hasattr(thing, "__sklearn_clone__"):
        return thing.__sklearn_clone__()
    if hasattr(thing, "get_params"):
        settings = thing.get_params(deep=False)
        return type(thing)(**{name: _untrained(value) for name, value in settings.items()})
    return copy.deepcopy(thing)


def fit_model(learner: Learner, X: Floats, y: Labels, scorer: Scorer) -> Model:
    """Train a fresh copy of the learner. With no features, or one value of y, give the baseline."""
    if X.shape[1] == 0 or (y == y[0]).all():
        return scorer.baseline(y)
    model = fresh_copy(learner, classes=scorer.classes is not None).fit(X, y)
    if not hasattr(model, "predict"):
        raise ValueError(f"the fit method of {learner!r} must return a model that can predict")
    return model
