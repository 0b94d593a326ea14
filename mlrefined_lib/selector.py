"""Any selection method as a scikit-learn transformer. Nothing else needs scikit-learn."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .assessment.methods import Method, bound_task
from .assessment.running import checked_data, run_method
from .core.arrays import Features, Mask, Target
from .core.checks import check_count
from .core.dataset import Dataset
from .core.inputs import as_target
from .core.task import decide_task

if TYPE_CHECKING or find_spec("sklearn"):
    from sklearn.base import BaseEstimator
    from sklearn.feature_selection import SelectorMixin
else:  # the name Selector must still exist, for `from mlrefined_lib import *`

    class SelectorMixin:
        pass

    class BaseEstimator:
        def __new__(cls, *args, **options):
            raise ModuleNotFoundError(
                "Selector needs scikit-learn: pip install 'mlrefined-lib[sklearn]'", name="sklearn"
            )


class Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer that keeps the features which a selection method chooses.

    Inside a `Pipeline` the selection is repeated in every fold, and `GridSearchCV` can tune both
    `size` and `method`. NaN is a missing value: filled in to select, and passed on as it came.

    Args:
        method: Any function `method(X, y)` that returns a Path. Set its options with
            `functools.partial`.
        size: The most features to keep; half of them by default. Fewer are kept if the path
            has no step of exactly this size.
        task: "regression" or "classification". By default the method's cost or learner decides.
            Failing that, text, two values, or up to ten whole numbers that count from 0 or 1
            or are each common mean classes.

    Attributes:
        path_: The method's Path.
        support_: Shape (N,). True for each feature kept.
        task_: The task that was used.

    >>> import mlrefined_lib as ml
    >>> data = ml.load_dataset("boston")
    >>> selector = Selector(ml.boosting, size=2).fit(data.X, data.y)
    >>> selector.get_feature_names_out(data.names).tolist()
    ['RM', 'LSTAT']
    """

    def __init__(self, method: Method, *, size: int | None = None, task: str | None = None) -> None:
        self.method = method
        self.size = size
        self.task = task

    def fit(self, X: Features, y: Target) -> Self:
        """Run the method on these points, and remember which features it chose."""
        from sklearn.utils.validation import validate_data

        X, y = validate_data(
            self, X, y, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        y, N = as_target(y), X.shape[1]
        size = max(1, N // 2) if self.size is None else check_count("size", self.size)
        if size > N:
            raise ValueError(f"size is {size}, but X has only {N} feature(s)")
        names = list(getattr(self, "feature_names_in_", ()))
        task = decide_task(y, self.task, bound_task(self.method), codes_are_classes=True)
        data = checked_data(Dataset(X, y, names, task=task), method=self.method)
        self.task_ = task
        self.path_ = run_method(self.method, data, max_size=size)
        self.support_ = np.isin(np.arange(N), self.path_.at_size(size).support)
        return self

    def _get_support_mask(self) -> Mask:
        from sklearn.utils.validation import check_is_fitted

        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
