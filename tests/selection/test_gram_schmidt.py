"""Gram-Schmidt against brute-force forward least squares, and its probes against real ones."""

import pickle
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import mlrefined_lib as ml


def refit(X, Y, S):
    A = np.column_stack([np.ones(len(X)), X[:, S]])
    v = np.linalg.lstsq(A, Y, rcond=None)[0]
    return np.sum((Y - A @ v) ** 2) / len(X), v


@pytest.mark.parametrize("name", ["boston", "credit", "wine"])
def test_order_costs_and_weights_match_brute_force(name):
    data = ml.load_dataset(name)
    X, Y, S = ml.normalise(data.X), ml.prepare(data).y, []
    if name == "wine":
        Y = np.eye(3)[Y.astype(int)]
    path = ml.gram_schmidt(data)
    assert list(path.sizes) == list(range(X.shape[1] + 1))
    for step in path:
        if len(step.support):
            S.append(min(set(range(X.shape[1])) - set(S), key=lambda n: refit(X, Y, [*S, n])[0]))
        cost, v = refit(X, Y, S)
        assert list(step.support) == sorted(S) and step.criterion == pytest.approx(cost)
        np.testing.assert_allclose(step.weights[S], v[1:], atol=1e-10)
        np.testing.assert_allclose(step.bias, v[0])


def test_cosines_give_the_costs_and_the_partial_f_test():
    path = ml.gram_schmidt(ml.load_dataset("diabetes"))
    cost, free = path.criterion, 442 - 1 - path.sizes[1:]
    np.testing.assert_allclose(cost[1:], cost[0] * np.cumprod(1 - path.details["squared_cosines"]))
    F = free * (cost[:-1] - cost[1:]) / cost[1:]
    np.testing.assert_allclose(path.details["p_values"], stats.f.sf(F, 1, free), rtol=1e-6)


def test_dependent_columns_are_passed_over():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 3)) @ rng.normal(size=(3, 8))
    assert ml.gram_schmidt(X, rng.normal(size=30)).sizes[-1] == 3


def test_wide_data_ends_at_a_perfect_fit():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 40)), rng.normal(size=12)
    last = ml.gram_schmidt(X, y)[-1]
    assert len(last.support) <= 11
    np.testing.assert_allclose(last.bias + ml.normalise(X) @ last.weights, y, atol=1e-9)


def test_one_probe_lets_noise_in_and_the_default_does_not():
    rng = np.random.default_rng(0)
    trials = [(rng.normal(size=(50, 100)), rng.normal(size=50)) for _ in range(400)]

    def rate(**options):
        paths = (ml.gram_schmidt(X, y, risk=0.05, max_size=1, **options) for X, y in trials)
        return np.mean([path.sizes[-1] for path in paths])

    assert rate(probes=1) > 0.97
    assert rate() == pytest.approx(0.05, abs=0.03)


def test_the_probe_rule_keeps_real_features():
    X = np.random.default_rng(0).normal(size=(100, 201))
    path = ml.gram_schmidt(X[:, :200], X[:, [3, 50, 199]].sum(axis=1) + X[:, 200], risk=0.01)
    assert list(path[-1].support) == [3, 50, 199] and "risk" in path.notes[0]


@pytest.mark.parametrize("counts", [(10, 10, 10), (20, 6, 2, 2)])
def test_many_class_p_values_are_about_uniform_for_a_probe(counts):
    rng, y = np.random.default_rng(0), np.repeat(list("abcd")[: len(counts)], counts)
    p = [ml.gram_schmidt(rng.normal(size=(30, 1)), y).details["p_values"][0] for _ in range(1000)]
    assert np.mean(np.less(p, 0.05)) == pytest.approx(0.05, abs=0.025)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"max_size": 5}, "5.*3"), ({"risk": 2}, "risk"), ({"probes": 0}, "probes")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ml.gram_schmidt(np.eye(6, 3), np.arange(6), **options)


@pytest.mark.parametrize("shape", [(20_000, 40), (40, 20_000)])
def test_memory_stays_under_four_times_x(shape):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    ml.gram_schmidt(X[:5, :2], y[:5])  # so that no import is counted
    tracemalloc.start()
    ml.gram_schmidt(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nbytes


def test_steps_predict_and_only_the_probes_need_scipy(monkeypatch):
    data = ml.load_dataset("boston")
    with monkeypatch.context() as blocked:
        blocked.setitem(sys.modules, "scipy.special", None)
        path = pickle.loads(pickle.dumps(ml.gram_schmidt(data, max_size=4)))
    assert np.mean((path[4].predict(data.X) - data.y) ** 2) == pytest.approx(path.criterion[4])
    stopped = ml.gram_schmidt(data, max_size=4, risk=0.5)
    np.testing.assert_equal(dict(path.details), dict(stopped.details))
