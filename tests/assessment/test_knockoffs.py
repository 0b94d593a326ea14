import numpy as np
import pytest
from sklearn.linear_model import lars_path

import mlrefined_lib as ml
from mlrefined_lib.assessment.knockoff_filter import (
    knockoff_gaps,
    knockoff_statistics,
    knockoff_threshold,
    make_knockoffs,
)


def columns(P=60, N=8, correlation=0.6, seed=0):
    data = ml.make_correlated(P, N, correlation=correlation, seed=seed)
    X = ml.normalise(data.X)
    return X, make_knockoffs(X, np.random.default_rng(100 + seed)), data.y - data.y.mean()


@pytest.mark.parametrize(("P", "correlation"), [(17, 0), (17, 0.9), (200, 0.9999)])
def test_knockoffs_copy_every_correlation_but_their_own_features(P, correlation):
    X, decoys, _ = columns(P, correlation=correlation)
    G, gap = X.T @ X / P, X.T @ (X - decoys) / P
    np.testing.assert_allclose(decoys.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(decoys.T @ decoys / P, G, atol=1e-9)
    np.testing.assert_allclose(gap, np.diag(gap.diagonal()), atol=1e-9)
    assert (gap.diagonal() > 0).all()


def test_the_gaps_maximise_the_volume():
    X, _, _ = columns()
    G = X.T @ X / len(X)
    d = knockoff_gaps(G)
    np.testing.assert_allclose(1 / d, np.linalg.inv(2 * G - np.diag(d)).diagonal(), rtol=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_swapping_a_pair_negates_its_statistic_and_no_other(seed):
    X, decoys, y = columns(seed=seed)
    swap = np.random.default_rng(seed).random(8) < 0.5
    W, converged = knockoff_statistics(X, decoys, y)
    swapped, _ = knockoff_statistics(np.where(swap, decoys, X), np.where(swap, X, decoys), y)
    assert converged
    np.testing.assert_allclose(swapped, np.where(swap, -W, W))


def test_statistics_are_where_the_lasso_path_starts_each_pair():
    X, decoys, y = columns()
    alphas, _, path = lars_path(np.hstack([X, decoys]), y, method="lasso")
    entry = 2 * alphas[(np.abs(path) > 1e-12).argmax(axis=1) - 1]
    W, _ = knockoff_statistics(X, decoys, y)
    np.testing.assert_allclose(np.abs(W), np.maximum(entry[:8], entry[8:]), rtol=0.05)
    clear = ~np.isclose(entry[:8], entry[8:], rtol=0.05)
    np.testing.assert_array_equal((W > 0)[clear], (entry[:8] > entry[8:])[clear])


def test_threshold():
    W = np.array([9, 8, 7, 6, -5, 4, 3, -2, -1.5, 1, 0])
    assert [knockoff_threshold(W, q) for q in (0.2, 0.25, 0.34, 0.6)] == [np.inf, 6, 3, 1]


@pytest.mark.parametrize(("correlation", "power"), [(0, 0.9), (0.6, 0.3)])
def test_the_false_discovery_rate_holds(correlation, power):
    false, found = [], []
    for seed in range(150):
        data = ml.make_correlated(120, 30, true_features=8, correlation=correlation, seed=seed)
        true = np.isin(ml.knockoffs(data, fdr=0.25, seed=seed).support, data.truth)
        false.append(np.sum(~true) / max(len(true), 1))
        found.append(true.sum() / 8)
    assert 0.05 < np.mean(false) < 0.25
    assert np.mean(found) > power


def test_dependent_and_constant_columns_are_left_out():
    data = ml.make_correlated(200, 10)
    X = np.column_stack([data.X, np.ones(200), data.X[:, 0] - data.X[:, 1]])
    result = ml.knockoffs(X, data.y)
    np.testing.assert_allclose(result.statistics, [*ml.knockoffs(data).statistics, 0, 0])
    assert "earlier columns: x11." in repr(result)
    assert ml.knockoffs(np.ones((200, 2)), data.y).selected == []


@pytest.mark.parametrize(
    ("data", "fdr", "message"),
    [
        (ml.make_correlated(40, 20), 0.1, "need 41, but X has 40"),
        (ml.make_xor(), 0.1, "holds classes"),
        (ml.make_correlated(), 1, "between 0 and 1"),
    ],
)
def test_bad_input(data, fdr, message):
    with pytest.raises(ValueError, match=message):
        ml.knockoffs(data, fdr=fdr)
