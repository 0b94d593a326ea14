"""Trees against scikit-learn's, and the gain ratio against its definition."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import mlrefined_lib as ml


def entropy(counts):
    shares = counts[counts > 0] / counts.sum()
    return -shares @ np.log(shares)


@pytest.mark.parametrize("criterion", ["squared_error", "gini", "entropy"])
@pytest.mark.parametrize("limits", [(3, None, 1), (None, 7, 1), (4, None, 30)])
def test_predictions_and_importances_match_scikit_learn(criterion, limits):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 5)).astype(np.float32).astype(float)
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=1200)
    peer = DecisionTreeRegressor
    if criterion != "squared_error":
        y, peer = np.array(list("abc"))[np.digitize(y, [-0.7, 0.7])], DecisionTreeClassifier
    depth, leaves, least = limits
    ours = ml.decision_tree(criterion=criterion, max_depth=depth, max_leaves=leaves, min_leaf=least)
    theirs = peer(
        criterion=criterion, max_depth=depth, max_leaf_nodes=leaves, min_samples_leaf=least
    )
    ours, theirs = ours.fit(X[:1000], y[:1000]), theirs.fit(X[:1000], y[:1000])
    assert ours.predict(X[1000:]).tolist() == pytest.approx(theirs.predict(X[1000:]).tolist())
    np.testing.assert_allclose(ours.importances, theirs.feature_importances_, atol=1e-9)


def test_gain_ratio_follows_its_definition():
    differs = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(40, 5)), rng.integers(3, size=40)

        def gain(left, y=y):
            sides = sum(side.mean() * entropy(np.bincount(y[side])) for side in (left, ~left))
            return entropy(np.bincount(y)) - sides

        cuts = [max((x <= value for value in np.sort(x)[:-1]), key=gain) for x in X.T]
        gains = np.array([gain(left) for left in cuts])
        ratios = gains / [entropy(np.bincount(left)) for left in cuts]
        ratios[gains < gains.mean()] = 0
        model = ml.decision_tree(criterion="gain_ratio", max_depth=1).fit(X, y)
        assert ratios[model.feature[0]] == pytest.approx(ratios.max())
        differs += model.feature[0] != gains.argmax()
    assert differs


def test_a_full_tree_fits_distinct_points_exactly():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 3)), 1e9 + rng.normal(size=100)
    np.testing.assert_array_equal(ml.decision_tree().fit(X, y).predict(X), y)


def test_neighbouring_floats_are_parted_and_equal_points_are_not():
    x = np.array([[1.0], [np.nextafter(1, 2)]])
    assert list(ml.decision_tree().fit(x, ["a", "b"]).predict(x)) == ["a", "b"]
    assert ml.decision_tree().fit(np.ones((3, 1)), [1, 2, 6]).predict(x[:1]) == 3


def test_a_deep_tree_needs_no_recursion():
    X, y = np.arange(1500.0)[:, None], np.arange(1500) % 2
    np.testing.assert_array_equal(ml.decision_tree().fit(X, y).predict(X), y)


def test_bad_input_is_refused():
    for options in ({"criterion": "cart"}, {"max_depth": 0}, {"max_leaves": 1.5}, {"min_leaf": 0}):
        with pytest.raises(ValueError, match=next(iter(options))):
            ml.decision_tree(**options)
    model = ml.decision_tree().fit(np.eye(3), [1, 2, 3])
    with pytest.raises(ValueError, match="expected 3 columns"):
        model.predict(np.eye(2))
    with pytest.raises(ValueError, match="NaN"):
        model.predict([[0, np.nan, 0]])


def test_probabilities_are_the_shares_in_a_leaf():
    model = ml.decision_tree(max_depth=1).fit([[0], [0], [0], [1]], ["a", "a", "b", "b"])
    np.testing.assert_allclose(model.predict_proba([[0], [1]]), [[2 / 3, 1 / 3], [0, 1]])
    with pytest.raises(ValueError, match="no probabilities"):
        ml.decision_tree().fit([[0], [1], [2]], [0.5, 1.5, 4.0]).predict_proba([[0]])
