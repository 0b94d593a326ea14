import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression

import mlrefined_lib as ml
from mlrefined_lib.assessment.intervals import confidence_intervals, t_quantile


def in_order(X, y):
    return ml.Path.from_order(range(X.shape[1]))


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 7, 30, 1001, 50_000])
def test_the_t_quantile_matches_scipy(freedom):
    for level in (0.1, 0.8, 0.95, 0.9999):
        expected = stats.t.ppf((1 + level) / 2, freedom)
        assert t_quantile(level, freedom) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("grouped", [False, True])
def test_least_squares_matches_refitting_without_each_unit(grouped):
    rng = np.random.default_rng(0)
    units = rng.integers(24, size=120) if grouped else np.arange(120)
    Z = rng.normal(size=(120, 3))
    X, y = Z * [1e-3, 1, 1e4] + [0, 1e6, 5], Z.sum(axis=1) + Z[:, 0] * rng.normal(size=120)
    result = confidence_intervals(
        in_order, X, y, size=3, level=0.9, groups=units if grouped else None
    )
    Z, y, units = Z[result.rows], y[result.rows], units[result.rows]
    fit, G = LinearRegression().fit(Z, y), len(set(units))
    moves = [
        LinearRegression().fit(Z[units != u], y[units != u]).coef_ - fit.coef_ for u in set(units)
    ]
    noise = np.sum((y - fit.predict(Z)) ** 2) / (len(y) - 4)
    textbook = noise * np.linalg.inv(np.cov(Z.T, ddof=0) * len(y)).diagonal()
    errors = np.sqrt(np.maximum(textbook, (G - 1) / G * np.sum(np.square(moves), axis=0)))
    margins = stats.t.ppf(0.95, min(G - 1, len(y) - 4)) * errors
    np.testing.assert_allclose(result.estimates * [1e-3, 1, 1e4], fit.coef_, 1e-6)
    np.testing.assert_allclose((result.high - result.estimates) * [1e-3, 1, 1e4], margins, 1e-6)


def test_two_classes_give_the_log_odds_of_the_later_label():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(50, 10, (300, 2)), columns=["age", "dose"])
    y = np.where(X.age + 10 * rng.logistic(size=300) > 55, "ill", "well")
    result = confidence_intervals(in_order, X, y, size=2)
    fit = LogisticRegression(C=1e12, solver="newton-cg", tol=1e-10)
    expected = fit.fit(X.iloc[result.rows], y[result.rows]).coef_[0]
    assert result.coefficients == pytest.approx(dict(age=expected[0], dose=expected[1]), rel=1e-4)
    assert "log-odds of class 'well'" in repr(result)


def simulate(kind, rng):
    P = 240 if kind == "classes" else 120
    X, w, groups = rng.normal(size=(P, 30)), np.zeros(30), None
    noise = rng.normal(size=P)
    w[0] = 1
    if kind == "uneven noise":
        noise *= X[:, 0]
    if kind == "groups":
        groups = np.arange(P) // 4
        X, noise = X[groups] + 0.2 * X, noise[groups] + 0.2 * noise
    y = X @ w + rng.logistic(size=P) > 0 if kind == "classes" else X @ w + noise
    return ml.Dataset(X, y, groups=groups), w


@pytest.mark.parametrize("kind", ["plain", "uneven noise", "groups", "classes"])
def test_intervals_cover_as_often_as_they_claim(kind):
    rng, covered = np.random.default_rng(0), []
    for seed in range(200):
        data, w = simulate(kind, rng)
        result = confidence_intervals(ml.gram_schmidt, data, size=3, level=0.9, seed=seed)
        covered += list((result.low <= w[result.support]) & (w[result.support] <= result.high))
    assert 0.87 < np.mean(covered) < 0.96


def test_the_rows_that_select_never_estimate():
    seen = []

    def spy(X, y):
        seen.extend(X[:, 0])
        return in_order(X, y)

    X, groups = np.arange(60.0)[:, None], np.arange(60) // 5
    result = confidence_intervals(spy, X, np.sin(X[:, 0]), size=1, groups=groups)
    assert sorted([*seen, *result.rows]) == list(range(60))
    assert not set(groups[result.rows]) & set(groups[np.array(seen, dtype=int)])


def test_what_the_data_cannot_bound_is_infinite():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 2)), np.arange(200) % 2
    separable = confidence_intervals(in_order, X, X[:, 0] > 0, size=1)
    assert np.isinf(separable.high).all() and "no bounds" in repr(separable)
    X[:, 1] = y * (rng.random(200) < 0.3)  # seen only in one class
    assert np.isinf(confidence_intervals(in_order, X, y, size=2).high).tolist() == [False, True]

    y = rng.normal(size=200)
    X[:, 1] = np.arange(200) == confidence_intervals(in_order, X, y, size=1).rows[0]
    assert np.isinf(confidence_intervals(in_order, X, y, size=2).high).tolist() == [False, True]


def test_gaps_and_a_full_set_of_levels():
    rng = np.random.default_rng(0)
    level, x = np.arange(300) % 3, rng.normal(size=300)
    y = 2 * x + level + 0.01 * rng.normal(size=300)
    x[rng.random(300) < 0.3] = np.nan
    result = confidence_intervals(in_order, np.column_stack([x, np.eye(3)[level]]), y, size=4)
    assert result.coefficients == pytest.approx(dict(x0=2, x1=-2, x2=-1), abs=0.01)
    assert "with gaps" in repr(result) and "fixed by the other features: x3" in repr(result)


def test_nothing_selected_gives_an_empty_table():
    X = np.random.default_rng(0).normal(size=(20, 3))
    result = confidence_intervals(lambda X, y: ml.Path([[0, 1]]), X[:, 1:], X[:, 0], size=1)
    assert result.names == [] and "confidence intervals" in repr(result)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (list("abc") * 4, {}, "3 classes"),
        (range(12), dict(size=4), "too few rows"),
        (range(12), dict(groups=np.arange(12) // 3), "3 groups"),
        (range(12), dict(level=95), "level"),
        (range(12), dict(size=6), "only 5"),
    ],
)
def test_bad_input(y, options, message):
    X = np.random.default_rng(0).normal(size=(12, 5))
    with pytest.raises(ValueError, match=message):
        confidence_intervals(in_order, X, list(y), **dict(size=1) | options)
