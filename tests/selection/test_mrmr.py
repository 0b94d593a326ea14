"""mRMR against its definition, worked out afresh for every candidate."""

import numpy as np
import pytest
from sklearn.feature_selection import f_classif, f_regression

import mlrefined_lib as ml
from mlrefined_lib.selection import mrmr as module
from mlrefined_lib.selection.mrmr import mrmr


@pytest.mark.parametrize("classes", [None, 2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_each_round_takes_the_largest_quotient(classes, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 9)) @ rng.normal(size=(9, 9))
    y = X[:, 0] - X[:, 1] + rng.normal(size=60)
    if classes:
        y = y.argsort().argsort() * classes // 60
    F = (f_classif if classes else f_regression)(X, y)[0]
    rho = np.abs(np.corrcoef(X.T)).clip(0.001)
    S, scores = [], []
    while len(S) < 9:
        score = {n: F[n] / (rho[n, S].mean() if S else 1) for n in range(9) if n not in S}
        S.append(max(score, key=score.get))
        scores.append(score[S[-1]])
    path = mrmr(ml.Dataset(X, y, task="classification" if classes else "regression"))
    assert path.order.tolist() == S
    np.testing.assert_allclose(path.criterion, scores)


def test_uncorrelated_features_are_ranked_by_relevance_and_a_copy_waits():
    X = np.array([[a, b, c] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)])
    path = mrmr(np.column_stack([X, -3 * X[:, 2]]), X @ [1.0, 2.0, 4.5])
    assert path.order.tolist() == [2, 1, 0, 3]
    assert np.isfinite(path.criterion).all()


def test_a_perfect_feature_comes_first_and_its_copy_does_not_follow():
    X = np.random.default_rng(0).normal(size=(30, 2))
    assert mrmr(X[:, [0, 1, 1]], X[:, 1]).order.tolist() == [1, 0, 2]


def test_the_size_is_limited(monkeypatch):
    data = ml.make_correlated(20, 150)
    assert len(mrmr(data)) == 100 and len(mrmr(data, max_size=120)) == 120
    with pytest.raises(ValueError, match="only 150 columns"):
        mrmr(data, max_size=151)
    monkeypatch.setattr(module, "MOST_WORK", 20 * 150 * 7)
    with pytest.raises(ValueError, match="set max_size to 7 or less"):
        mrmr(data)
    assert len(mrmr(data, max_size=7)) == 7
