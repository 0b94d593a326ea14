"""The ranking against the closed form for a linear model, and against known truth."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import mlrefined_lib as ml
from mlrefined_lib.selection.shapley_ranking import shapley_ranking


@pytest.mark.parametrize("N", [4, 12])
def test_a_linear_model_scores_weight_times_mean_deviation(N):
    X, w = np.random.default_rng(0).normal(size=(100, N)), (-2.0) ** np.arange(N)
    path = shapley_ranking(X, X @ w, learner=ml.linear_model())
    expected = np.abs(w * (X - X.mean(axis=0))).mean(axis=0)
    np.testing.assert_allclose(path.details["importances"], expected, rtol=0.2)
    assert list(path.order) == list(range(N))[::-1]


class LabelsOnly:
    def fit(self, X, y):
        self.predict = KNeighborsClassifier(algorithm="brute").fit(X, y).predict
        return self


@pytest.mark.parametrize("learner", [ml.random_forest(trees=10), ml.svm(), LabelsOnly()])
def test_every_class_counts(learner):
    X = np.random.default_rng(0).normal(size=(120, 7))
    y = np.where(X[:, 2] > 0.4, "a", np.where(X[:, 5] > 0, "b", "c"))  # x5 says nothing of a
    assert list(shapley_ranking(X, y, learner=learner).at_size(2).support) == [2, 5]


def test_a_feature_that_no_tree_asks_about_scores_zero():
    X = np.random.default_rng(0).normal(size=(60, 40))
    scores = shapley_ranking(X, X[:, 9] > 0, learner=ml.decision_tree()).details["importances"]
    assert list(np.flatnonzero(scores)) == [9]


def test_too_many_features_are_refused():
    X = np.random.default_rng(0).normal(size=(100, 10_000))
    with pytest.raises(ValueError, match="10,000 features are too many"):
        shapley_ranking(X, X[:, 0])
