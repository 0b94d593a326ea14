"""What can be told of a selection method from its signature, and from options bound to it."""

import inspect
from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.costs import get_cost
from ..core.dataset import Dataset
from ..core.folds import split_rows
from ..core.path import Path
from ..core.scores import Scoring
from ..learners.protocol import task_of

Method: TypeAlias = Callable[..., Path]  # method(X, y) -> Path


def check_method(method: Method) -> Method:
    """Return `method` if it can be called with X and y."""
    if not callable(method):
        hint = ": pass the function itself, without calling it" if isinstance(method, Path) else ""
        raise ValueError(
            f"method must be a function from (X, y) to a Path, not a {type(method).__name__}{hint}"
        )
    try:
        inspect.signature(_bare_function(method)).bind_partial("X", "y")
    except TypeError:
        raise ValueError(f"a method takes X and y, but {name_of(method)} does not") from None
    return method


def name_of(method: Method) -> str:
    """What to call a method in a heading or an error."""
    function = _bare_function(method)
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def bound_task(method: Method | None) -> str | None:
    """The task of a cost or learner that `functools.partial` has bound to the method."""
    options = _bound_options(method)
    cost = options.get("cost")
    return get_cost(cost).task if cost else task_of(options.get("learner"))


def options_for(
    method: Method,
    data: Dataset,
    rows: Indices,
    max_size: int | None,
    lams: Floats | None,
    scoring: Scoring,
) -> dict[str, Any]:
    """The options to call a method with on these rows, so that it does no more than is needed.

    One that holds rows out for itself, as a wrapper does, is told of groups, times and the score.
    """
    parameters, bound = inspect.signature(_bare_function(method)).parameters, _bound_options(method)
    options: dict[str, Any] = {}
    N = data.X.shape[1]
    if max_size is not None and "max_size" in parameters:
        options["max_size"] = max(1, min(max_size, bound.get("max_size") or N, N))
    if lams is not None:
        if "lams" not in parameters and all(p.kind != p.VAR_KEYWORD for p in parameters.values()):
            raise ValueError(f"{name_of(method)} takes no lams argument: use sizes instead")
        options["lams"] = lams.copy()
    if scoring != "error" and "scoring" in parameters and "scoring" not in bound:
        options["scoring"] = scoring
    grouped = "variables" in parameters and bound.get("penalty") == "group_l1"
    if grouped and bound.get("variables") is None:
        options["variables"] = data.sources  # plain arrays have lost them
    folds = bound.get("folds", parameters["folds"].default) if "folds" in parameters else None
    if data.groups is not None and "groups" in parameters:
        options["groups"] = groups = data.groups[rows]
        if isinstance(folds, Integral):  # these rows may hold fewer groups than that
            options["folds"] = min(int(folds), max(2, len(np.unique(groups.astype(str)))))
    elif data.times is not None and isinstance(folds, Integral):
        options["folds"] = split_rows(data.rows(rows), folds, rows=np.arange(len(rows)))
    return options


def _bare_function(method: Method) -> Method:
    """The function inside any layers of `functools.partial`."""
    return _bare_function(method.func) if isinstance(method, partial) else method


def _bound_options(method: Method | None) -> dict[str, Any]:
    """The options that `functools.partial` has bound to a method."""
    return method.keywords if isinstance(method, partial) else {}
