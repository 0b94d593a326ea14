"""Ranking features by a tree's importances."""

import numpy as np
import pytest

import mlrefined_lib as ml


def test_impurity_favours_many_valued_noise_and_permutation_does_not():
    impurity, right = [], []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=500)
        X = np.column_stack([np.where(rng.random(500) < 0.7, y, 1 - y), rng.normal(size=500)])
        impurity.append(ml.tree_selection(X, y).details["importances"])
        right.append(ml.tree_selection(X, y, importance="permutation").order[0] == 0)
    np.testing.assert_allclose(np.mean(impurity, axis=0), [0.16, 0.84], atol=0.04)
    assert all(right)


def test_permutation_importance_is_the_rise_in_error():
    rng = np.random.default_rng(0)
    X = rng.choice([-1.0, 1.0], size=(2000, 3))
    path = ml.tree_selection(X, X @ [3, 0, 1], importance="permutation")
    # Shuffling x makes the error w (x - x'), whose mean square is 2 w².
    np.testing.assert_allclose(path.details["importances"], [18, 0, 2], rtol=0.03)
    assert list(path.order) == [0, 2]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio"])
def test_a_tree_finds_a_band_that_correlation_cannot(criterion):
    X = np.random.default_rng(0).uniform(-1, 1, (400, 6))
    y = (abs(X[:, 4]) < 0.6) & (abs(X[:, 1]) < 0.7)
    assert list(ml.tree_selection(X, y, criterion=criterion).at_size(2).support) == [1, 4]


def test_held_out_groups_expose_a_feature_that_only_names_the_group():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 5)
    X, y = rng.normal(size=(100, 1))[groups], rng.normal(size=100)[groups]
    jittered = X + 1e-6 * rng.normal(size=X.shape)  # exact copies stay together unasked
    leaky, honest, copied = (
        ml.tree_selection(table, y, importance="permutation", groups=g).criterion[0]
        for table, g in [(jittered, None), (jittered, groups), (X, None)]
    )
    assert leaky > 1.5 * y.var() and max(abs(honest), abs(copied)) < 0.6 * y.var()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"max_size": 5}, "5.*3"), ({"importance": "gain"}, "importance"), ({"min_leaf": 0}, "leaf")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ml.tree_selection(np.eye(6, 3), np.arange(6), **options)
