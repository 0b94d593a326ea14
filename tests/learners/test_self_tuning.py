"""The learners that `select_features` refits a thousand times."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

import mlrefined_lib as ml
from mlrefined_lib.learners.curves import Curves, Terms
from mlrefined_lib.learners.discriminant import Discriminant, platt_scaling
from mlrefined_lib.learners.gcv_ridge import LAMS, GcvRidge
from mlrefined_lib.learners.small_tree import SmallTree

rng = np.random.default_rng(0)
X, NOISE = rng.normal(size=(400, 3)), rng.normal(size=400)


@pytest.mark.parametrize("shape", [(30, 5), (12, 40)])
def test_ridge_minimises_generalised_cross_validation(shape):
    (P, N), Z = shape, ml.normalise(np.random.default_rng(2).normal(size=shape))
    y = Z[:, 0] + NOISE[:P] - NOISE[:P].mean()
    maps = [np.linalg.solve(Z.T @ Z + P * lam * np.eye(N), Z.T) for lam in LAMS]
    scores = [np.sum((y - Z @ A @ y) ** 2) / max(P - 1 - np.trace(Z @ A), 0.5) ** 2 for A in maps]
    model = GcvRidge().fit(Z + 3, y + 7)
    np.testing.assert_allclose(model.predict(Z + 3), 7 + Z @ maps[np.argmin(scores)] @ y, atol=1e-7)


def test_classes_are_predicted_as_by_discriminant_analysis():
    y = np.digitize(X[:, 0] - X[:, 1] + NOISE, [0, 1.5])
    theirs = LinearDiscriminantAnalysis().fit(X, y).predict(X)
    assert np.mean(Discriminant().fit(X, y).predict(X) == theirs) > 0.97


def test_platt_scaling_of_two_classes_is_logistic_regression_on_blurred_labels():
    y, s = X[:, 0] + NOISE > 1, X[:, :1]
    scale, b = platt_scaling(np.hstack([0 * s, s]), np.eye(2)[y.astype(int)])
    t = (400 * y + 2 * y.mean()) / 402
    theirs = LogisticRegression(C=1e12, tol=1e-10).fit(
        np.vstack([s, s]), np.repeat([1, 0], 400), sample_weight=np.r_[t, 1 - t]
    )
    np.testing.assert_allclose([scale, b[1] - b[0]], [theirs.coef_[0, 0], *theirs.intercept_], 1e-4)


def test_probabilities_hold_for_a_feature_that_is_far_from_gaussian():
    x, y = np.repeat([1.0, 0.0], [100, 400]), np.repeat([1, 0, 1, 0], [80, 20, 40, 360])
    shares = Discriminant().fit(x[:, None], y).predict_proba([[1], [0]])[:, 1]
    np.testing.assert_allclose(shares, [0.8, 0.1], atol=0.005)


@pytest.mark.parametrize("learner", [Discriminant(), Curves(Discriminant()), SmallTree()])
def test_separable_classes_are_told_apart_but_never_with_certainty(learner):
    x, y = np.repeat([[-1.0], [1.0]], 6, axis=0), np.repeat(["a", "b"], 6)
    model = learner.fit(x, y)
    assert (model.predict(x) == y).all() and 0.9 < model.predict_proba(x).max() < 0.95


def test_an_indicator_gets_no_bend_and_a_knot_is_not_repeated():
    mostly_zero = np.where(np.abs(X[:, 2]) < 1.8, 0, X[:, 2])
    terms = Terms.of(np.column_stack([X[:, 0], np.arange(400) % 2, mostly_zero]))
    assert terms.bent.tolist() == [0, 0, 0, 2] and terms.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
