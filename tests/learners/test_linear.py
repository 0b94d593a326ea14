import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, QuantileRegressor, Ridge

import mlrefined_lib as ml

SHAPES = [(60, 4), (20, 50), (300, 260)]


@pytest.mark.parametrize("shape", SHAPES)
def test_least_squares_and_ridge_match_scikit_learn(shape):
    rng = np.random.default_rng(0)
    X, y = rng.normal(2, size=shape), rng.normal(size=shape[0])
    for lam, peer in [(None, LinearRegression()), (0.3, Ridge(alpha=0.3 * len(y)))]:
        ours, theirs = ml.linear_model(lam=lam).fit(X, y), peer.fit(X, y)
        np.testing.assert_allclose(ours.weights, theirs.coef_, atol=1e-8)
        assert ours.bias == pytest.approx(theirs.intercept_)


@pytest.mark.parametrize("labels", ["ab", "abc"])
@pytest.mark.parametrize("shape", SHAPES)
def test_softmax_matches_scikit_learn(shape, labels):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.choice(list(labels), shape[0])
    ours = ml.linear_model().fit(X, y)
    theirs = LogisticRegression(tol=1e-10, max_iter=5000).fit(X, y)
    np.testing.assert_allclose(ours.weights, theirs.coef_.T.squeeze(), atol=1e-3)
    assert (ours.predict(X) == theirs.predict(X)).all()


def test_least_absolute_deviations_is_median_regression():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(41, 3)), 100 + rng.standard_cauchy(41)
    ours = ml.linear_model(cost="least_absolute_deviations").fit(X, y)
    np.testing.assert_allclose(ours.predict(X), QuantileRegressor(alpha=0).fit(X, y).predict(X))


def test_separable_classes_without_a_penalty_are_reported():
    with pytest.warns(ml.ConvergenceWarning) as caught:
        fit = ml.linear_model(lam=0).fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])
    assert np.isfinite(fit.weights).all() and "separable" in str(caught[-1].message)


@pytest.mark.parametrize("labels", ["ba", "bca"])
def test_probabilities_match_scikit_learn(labels):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 3)), rng.choice(list(labels), 60)
    expected = LogisticRegression(tol=1e-10).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(ml.linear_model().fit(X, y).predict_proba(X), expected, atol=1e-6)
    with pytest.raises(ValueError, match="no probabilities"):
        ml.linear_model().fit(X, X[:, 0]).predict_proba(X)
