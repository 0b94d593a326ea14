"""Forests and boosted trees, against single trees grown plainly and against scikit-learn."""

import numpy as np
import pytest
from sklearn import ensemble

import mlrefined_lib as ml
from mlrefined_lib.learners.random_forest import bootstrap
from mlrefined_lib.tuned.forest_growth import grow_trees
from mlrefined_lib.tuned.histogram_tree import HistogramTrees

LEARNERS = [ml.random_forest(trees=30), ml.boosted_trees(rounds=40)]


def table(P, classes=None, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(P, 6)).round(1)
    y = X[:, 0] + np.abs(X[:, 1]) + X[:, 2] * X[:, 3] + 0.5 * rng.normal(size=P)
    if classes:
        y = np.array(list("abc"))[np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))]
    return X, y


@pytest.mark.parametrize("seed", range(3))
def test_with_every_feature_a_batch_of_trees_is_the_plain_trees_on_their_samples(seed):
    X, y = table(80, seed=seed)
    rng = np.random.default_rng(seed)
    bags = bootstrap(80, 4, rng)
    trees = grow_trees(X, y[:, None], bags, 6, 1, rng)
    for bag, root, leaves in zip(bags, trees.roots, trees.leaves(X), strict=True):
        rows = np.repeat(np.arange(80), bag)
        plain = ml.decision_tree().fit(X[rows], y[rows])
        # Two features can part the points in the same way, so compare the two sides' means.
        sides = np.sort(trees.value[trees.left[root] :][:2, 0])
        np.testing.assert_allclose(sides, np.sort(plain.value[1:3, 0]))
        np.testing.assert_allclose(trees.value[leaves[rows], 0], y[rows])


@pytest.mark.parametrize("outputs", [1, 3])
def test_both_growers_make_the_plain_trees_splits(outputs):
    X, y = table(300, classes=3 if outputs == 3 else None)
    Y = y[:, None] if outputs == 1 else (y[:, None] == np.unique(y)).astype(float)
    plain = ml.decision_tree(min_leaf=25).fit(X, y)
    deep = grow_trees(X, Y, np.ones((1, 300), int), 6, 25, np.random.default_rng(0))
    np.testing.assert_allclose(deep.total(X), plain.value[plain.leaves(X)])
    np.testing.assert_allclose(deep.importances(6), plain.importances)
    plain = ml.decision_tree(min_leaf=25, max_leaves=6).fit(X, y)
    small, leaves = HistogramTrees(X, 6, 25).grow(Y, np.arange(300))
    assert list(leaves) == list(plain.leaves(X))
    np.testing.assert_allclose(small.importances(6), plain.importances)


@pytest.mark.parametrize("classes", [None, 2, 3])
def test_the_errors_are_scikit_learns(classes):
    X, y = table(3600, classes)
    kind = "Classifier" if classes else "Regressor"
    forest = getattr(ensemble, f"RandomForest{kind}")(30, max_features=2, random_state=0)
    booster = getattr(ensemble, f"HistGradientBoosting{kind}")(max_iter=40)

    def error(learner):
        predicted = learner.fit(X[:600], y[:600]).predict(X[600:])
        return np.mean(predicted != y[600:] if classes else (predicted - y[600:]) ** 2)

    for ours, theirs in zip(LEARNERS, (forest, booster), strict=True):
        assert error(ours) < 1.08 * error(theirs)


def test_the_out_of_bag_error_is_that_of_new_points():
    X, y = table(4000)
    forest = ml.random_forest().fit(X[:1000], y[:1000])
    new = np.mean((forest.predict(X[1000:]) - y[1000:]) ** 2)
    assert forest.out_of_bag_error(X[:1000], y[:1000]) == pytest.approx(new, rel=0.2)
    assert np.mean((forest.predict(X[:1000]) - y[:1000]) ** 2) < new / 3
    assert np.mean(forest.bags == 0) == pytest.approx(1 / np.e, abs=0.01)
    with pytest.raises(ValueError, match="1000 training points"):
        forest.out_of_bag_error(X, y)


def test_a_node_looks_further_when_its_features_are_constant():
    X = np.zeros((60, 40))
    X[:, 17] = np.arange(60) % 2
    assert list(ml.random_forest(trees=5, features=1).fit(X, X[:, 17]).predict(X)) == list(X[:, 17])


@pytest.mark.parametrize("learner", LEARNERS)
def test_units_change_nothing_and_constant_columns_give_the_mean(learner):
    X, y = table(100)
    usual = learner.fit(X, y)
    for unit in (2.0**-400, 2.0**400):
        scaled = learner.fit(X * unit, y * unit)
        np.testing.assert_allclose(scaled.predict(X * unit) / unit, usual.predict(X))
    assert learner.fit(0 * X, y).predict(X) == pytest.approx(y.mean(), abs=0.1)


@pytest.mark.parametrize("learner", LEARNERS)
def test_probabilities_sum_to_one_and_agree_with_the_prediction(learner):
    X, y = table(150, classes=3)
    model = learner.fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert list(model.classes[model.predict_proba(X).argmax(axis=1)]) == list(model.predict(X))


@pytest.mark.parametrize("learner", [ml.random_forest(trees=10**7), ml.boosted_trees(rounds=10**9)])
def test_a_job_too_large_is_refused_before_it_starts(learner):
    with pytest.raises(ValueError, match="use fewer"):
        learner.fit(*table(100))
