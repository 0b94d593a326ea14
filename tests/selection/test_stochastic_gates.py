"""Stochastic gates, against finite differences, simulation and problems with a known answer."""

import tracemalloc

import numpy as np
import pytest

import mlrefined_lib as ml
from mlrefined_lib.core.progress import shown_by
from mlrefined_lib.learners.network import Network
from mlrefined_lib.selection.stochastic_gates import (
    DECAY,
    NOISE,
    gated_gradient,
    open_probability,
    stochastic_gates,
)


def finite_differences(function, w, h=1e-6):
    return np.array([function(w + e) - function(w - e) for e in h * np.eye(len(w))]) / (2 * h)


@pytest.mark.parametrize("name", ["least_squares", "softmax", "multiclass_softmax"])
def test_every_gradient_matches_finite_differences_with_the_noise_fixed(name):
    rng, cost, (P, N), lam = np.random.default_rng(0), ml.get_cost(name), (9, 4), 0.3
    Y = {
        "least_squares": rng.normal(size=(P, 1)),
        "softmax": rng.choice([-1.0, 1.0], (P, 1)),
        "multiclass_softmax": np.eye(3)[np.arange(P) % 3],
    }[name]
    X, epsilon = rng.normal(size=(2, P, N))
    shapes = [(N, 5), 5, (5, Y.shape[1]), Y.shape[1]]
    network = Network(*(rng.normal(size=shape) for shape in shapes))
    theta = np.array([-0.2, 0.3, 0.6, 1.1])
    assert set(np.digitize(theta + NOISE * epsilon, [0, 1]).ravel()) == {0, 1, 2}

    def objective(w):
        W1, b1, W2, b2 = network.unflatten(w[N:])
        f = np.maximum((X * np.clip(w[:N] + NOISE * epsilon, 0, 1)) @ W1 + b1, 0) @ W2 + b2
        penalty = lam * open_probability(w[:N]).sum() + DECAY * (np.sum(W1**2) + np.sum(W2**2))
        return cost.loss(f, Y).mean() + penalty

    by_theta, by_weights = gated_gradient(theta, network, cost, X, Y, epsilon, lam)
    expected = finite_differences(objective, np.append(theta, network.flatten()))
    np.testing.assert_allclose(np.append(by_theta, by_weights.flatten()), expected, atol=1e-7)


def test_the_chance_of_being_open_matches_simulation():
    theta = np.array([-np.inf, -1, 0, 0.5, 2])
    draws = theta + NOISE * np.random.default_rng(0).normal(size=(100_000, 1))
    np.testing.assert_allclose(open_probability(theta), (draws > 0).mean(axis=0), atol=0.005)


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_only_the_gates_of_a_pair_that_no_line_can_use_stay_open(task):
    X = np.random.default_rng(1).normal(size=(400, 8))
    product = X[:, 2] * X[:, 5]
    y = {
        "regression": product,
        "binary": product > 0,
        "multiclass": np.array(list("abc"))[np.digitize(product, [-0.2, 0.2])],
    }[task]
    path = stochastic_gates(X, y, lam=0.02)
    assert path.details["open"].tolist() == path.at_size(2).support.tolist() == [2, 5]
    assert path.criterion[1] > 0.95 and path.criterion[2] < 0.05
    assert path.details["cost"][-1] < path.details["cost"][0] / 2
    assert path.notes[-1].startswith("2 of 8 gates ended open")


def test_pure_noise_shuts_every_gate_that_must_earn_two_per_cent():
    table = np.random.default_rng(0).normal(size=(3000, 9))
    path = stochastic_gates(table[:, 1:], table[:, 0], lam=0.02)
    assert len(path.details["open"]) == 0 and "smaller lam" in path.notes[-1]


def test_with_many_points_the_usual_lam_waits_for_a_faint_pair():
    data = ml.make_xor(3000, 20)
    y = np.where(np.random.default_rng(1).random(3000) < 0.25, -data.y, data.y)
    assert set(stochastic_gates(data.X, y).order[:2]) == set(data.truth)


@pytest.mark.parametrize(("steps", "records"), [(1, 2), (7, 8), (73, 51)])
def test_the_records_run_from_the_start_to_the_last_step(steps, records):
    data = ml.make_xor(30, 3)
    details = stochastic_gates(np.column_stack([data.X, np.ones(30)]), data.y, steps=steps).details
    assert details["sigma"].shape == (records, 4) and details["cost"].shape == (records,)
    assert details["steps"][[0, -1]].tolist() == [0, steps]
    assert details["sigma"][0].tolist() == [0.5, 0.5, 0.5, 0]


def test_the_seed_decides_the_run():
    data = ml.make_xor(200, 4)
    a, b, c = (stochastic_gates(data, steps=20, seed=s).details["sigma"] for s in (3, 3, 4))
    assert np.array_equal(a, b) and not np.allclose(a, c)


def test_divergence_is_reported():
    data = ml.make_correlated(60, 5)
    with pytest.warns(ml.ConvergenceWarning, match="diverged: rate = 10"):
        assert "diverged" in repr(stochastic_gates(data, rate=10, steps=100))
    with pytest.raises(ValueError, match="diverged by step"):
        stochastic_gates(data, rate=1e200)


def test_progress_is_shown():
    bars = []
    with shown_by(lambda items, *about: bars.append(about) or items):
        stochastic_gates(ml.make_xor(20), steps=3)
    assert bars == [("Stochastic gates", 4)]


def test_a_long_table_is_never_sent_through_the_network_whole():
    data = ml.make_xor(100_000, 4)
    tracemalloc.start()
    stochastic_gates(data, steps=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * data.X.nbytes  # its activations alone would take 8 times as much


@pytest.mark.parametrize(
    ("N", "options", "message"),
    [
        (50_001, {}, "50,001 features are too many"),
        (5, {"steps": 10**9}, "the most is"),
        (5, {"steps": 0}, "steps must be"),
        (5, {"lam": -1}, "lam must be"),
        (5, {"rate": 0}, "rate must be"),
        (5, {"seed": 0.5}, "seed must be"),
    ],
)
def test_bad_options_and_huge_jobs_are_refused(N, options, message):
    with pytest.raises(ValueError, match=message):
        stochastic_gates(ml.make_xor(4, N), **options)
