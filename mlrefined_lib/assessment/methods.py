"""What can be told of a selection method from its signature, and from options bound to it."""

import inspect
from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ..core.arrays import Floats, Labels
from ..core.costs import get_cost
from ..core.path import Path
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
    method: Method, N: int, max_size: int | None, lams: Floats | None, groups: Labels | None
) -> dict[str, Any]:
    """The options to call a method with, so that it computes no more than is needed.

    One that holds rows out for itself, as a wrapper does, is also told of their groups.
    """
    parameters, bound = inspect.signature(_bare_function(method)).parameters, _bound_options(method)
    options: dict[str, Any] = {}
    if max_size is not None and "max_size" in parameters:
        options["max_size"] = max(1, min(max_size, bound.get("max_size") or N, N))
    if lams is not None:
        if "lams" not in parameters and all(p.kind != p.VAR_KEYWORD for p in parameters.values()):
            raise ValueError(f"{name_of(method)} takes no lams argument: use sizes instead")
        options["lams"] = lams.copy()
    if groups is not None and "groups" in parameters:
        options["groups"] = groups
        folds = bound.get("folds", parameters["folds"].default) if "folds" in parameters else None
        if isinstance(folds, Integral):  # these rows may hold fewer groups than that
            options["folds"] = min(int(folds), max(2, len(np.unique(groups.astype(str)))))
    return options


def _bare_function(method: Method) -> Method:
    """The function inside any layers of `functools.partial`."""
    return _bare_function(method.func) if isinstance(method, partial) else method


def _bound_options(method: Method | None) -> dict[str, Any]:
    """The options that `functools.partial` has bound to a method."""
    return method.keywords if isinstance(method, partial) else {}
