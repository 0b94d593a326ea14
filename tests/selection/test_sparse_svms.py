import sys
from functools import partial
from itertools import combinations, islice

import numpy as np
import pytest
from scipy.optimize import linprog

import mlrefined_lib as ml
from mlrefined_lib.optimize.linear_program import l1_program
from mlrefined_lib.selection.l0_svm import multiplicative_update
from mlrefined_lib.tuned import l1_working_set

VARIANTS = ["l2", "l1", "exponential"]


def classes(P, N, seed=0, noise=1.0, shift=0.0):
    rng = np.random.default_rng(seed)
    X = ml.normalise(rng.normal(size=(P, N)))
    return X, np.sign(X[:, :3] @ [2, -1.5, 1] + noise * rng.normal(size=P) + shift)


def three_classes(seed=0):
    """Classes 1 and 2 each stand out in one feature of 30."""
    X, y = np.random.default_rng(seed).normal(size=(90, 30)), np.arange(90) % 3
    X[:, [7, 19]] += 5 * (y[:, None] == [1, 2])
    return ml.Dataset(X, y, task="classification")


def primal(X, y, C, penalty=1.0):
    """The whole program, in the unknowns (b, w⁺, w⁻, ξ), with no working set."""
    P, N = X.shape
    A = -np.c_[y, y[:, None] * X, -y[:, None] * X, np.eye(P)]
    cost = np.r_[0, np.full(2 * N, penalty), C * np.ones(P)]
    return linprog(cost, A, -np.ones(P), bounds=[(None, None)] + [(0, None)] * (2 * N + P)).fun


def slacks(step, X, y):
    return np.maximum(0, 1 - y * (step.bias + X @ step.weights))


def equalising(y):
    return np.array([len(y) / (2 * np.sum(y == label)) for label in y])


@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize("shape", [(30, 6), (40, 400), (2100, 4), (400, 70)])
def test_l1_svm_reaches_the_minimum_of_the_whole_program(shape, balanced):
    X, y = classes(*shape, shift=1.5)
    importance = equalising(y) if balanced else 1
    for step in ml.l1_svm(X, y, Cs=[0.1, 5, 0.001], balanced=balanced):
        objective = np.abs(step.weights).sum() + step.knob * np.sum(importance * slacks(step, X, y))
        assert objective == pytest.approx(primal(X, y, step.knob * importance), rel=1e-6)


@pytest.mark.parametrize("shape", [(40, 400), (400, 8)])
def test_working_sets_agree_with_the_plain_program(shape):
    X, y = classes(*shape)
    rng = np.random.default_rng(1)
    C, penalty = rng.uniform(0.1, 1, len(X)), rng.uniform(0.5, 2, X.shape[1])
    plain, tuned = l1_program(X, y, C, penalty), l1_working_set.solve_l1_svm(X, y, C, penalty)
    assert plain.w.any() and tuned.b == pytest.approx(plain.b, abs=1e-6)
    np.testing.assert_allclose(tuned.w, plain.w, atol=1e-6)


@pytest.mark.parametrize("labels", [["no", "yes"], ["a", "b", "c"]])
@pytest.mark.parametrize(
    ("method", "balanced"),
    [
        (ml.l1_svm, True),
        (partial(ml.l1_svm, Cs=[0.05, 1], balanced=False), False),
        (lambda X, y: ml.l0_svm(X, y).details["iterates"], False),
        (partial(ml.exhaustive_svm, max_size=2), False),
    ],
)
def test_steps_predict_in_the_datas_units_with_the_cost_that_they_report(method, balanced, labels):
    Z, _ = classes(45, 5)
    signal = Z[:, 1] - Z[:, 3] + np.random.default_rng(1).normal(size=45)
    y = np.array(labels)[np.digitize(signal, [-1, 0.5][: len(labels) - 1])]
    X, Y = Z * [1, 100, 3, 0.01, 5] + 50, np.where(y[:, None] == labels, 1, -1)
    Y = Y[:, 1:] if len(labels) == 2 else Y
    importance = np.column_stack([equalising(column) for column in Y.T]) if balanced else 1
    for step in method(X, y):
        f = step.decision_function(X).reshape(Y.shape)
        assert np.mean(importance * np.maximum(0, 1 - Y * f)) == pytest.approx(step.criterion)
        winners = f.argmax(axis=1) if len(labels) > 2 else (f[:, 0] > 0).astype(int)
        assert list(step.predict(X)) == [labels[c] for c in winners]


def test_the_step_where_the_update_settled_predicts_as_its_last_svm_does():
    Z, y = classes(60, 25)
    path = ml.l0_svm(10 * Z + 3, np.where(y > 0, "yes", "no"))
    before, last = list(path.details["iterates"])[-2:]
    scales, new = np.abs(before.weights), np.random.default_rng(1).normal(size=(50, 25))
    machine, step = ml.svm(slack="squared").fit(Z * scales, y), path.at_size(len(last.support))
    f = machine.decision_function(new * scales)
    np.testing.assert_allclose(step.decision_function(10 * new + 3), f, atol=1e-6)
    assert list(step.predict(10 * new + 3)) == list(np.where(f > 0, "yes", "no"))


def test_the_default_path_runs_from_nothing_to_separation():
    X, y = classes(40, 100, shift=1)
    path = ml.l1_svm(X, y)
    solutions = path.details["solutions"]
    assert solutions.sizes[0] == 0 < solutions.sizes[1]
    assert slacks(solutions[-1], X, y).max() < 1e-6
    assert path.sizes.tolist() == list(range(solutions.sizes.max() + 1))
    for step, C in zip(path, path.details["C"], strict=True):
        whole = solutions[list(solutions.knob).index(C)].weights
        assert set(step.support) == set(np.argsort(-np.abs(whole))[: len(step.support)])
        assert step.criterion == pytest.approx(np.mean(equalising(y) * slacks(step, X, y)))
    assert all(path.at_size(len(s.support)).criterion <= s.criterion + 1e-8 for s in solutions)


def test_max_size_shortens_the_path_and_changes_no_step():
    X, y = classes(40, 100)
    assert [s.names for s in ml.l1_svm(X, y, max_size=3)] == [
        s.names for s in islice(ml.l1_svm(X, y), 4)
    ]


def test_l1_svm_keeps_one_of_two_copies_where_the_ordinary_svm_keeps_both():
    X, y = classes(60, 3)
    X = X[:, [0, 0, 1, 2]]
    assert np.all(np.abs(ml.svm().fit(X, y).weights[:2]) > 0.1)
    assert all(len({0, 1} & set(s.support)) == 1 for s in ml.l1_svm(X, y, Cs=[0.1, 1, 10]))


def test_a_program_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(l1_working_set, "MAX_ENTRIES", 1000)
    with pytest.raises(ValueError, match="limit of 1,000 entries"):
        ml.l1_svm(*classes(100, 40))


def test_the_multiplicative_update_by_hand():
    def train(X):  # each weight is its column's first entry
        return np.zeros(1), X[:1].T

    first, second = islice(multiplicative_update(np.array([[2.0, -1, 0]]), train, 2), 2)
    assert first[1].ravel().tolist() == [2, -1, 0]
    assert second[1].ravel().tolist() == [8, -1, 0]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_surrogate_never_rises(variant, seed):
    X, y = classes(40, 12, seed, noise=0.5)
    iterates = list(ml.l0_svm(X, y, variant=variant, C=3).details["iterates"])

    def objective(step):
        size, xi = np.abs(step.weights), slacks(step, X, y)
        if variant == "exponential":
            return np.sum(1 - np.exp(-5 * size)) + 3 * equalising(y) @ xi
        count = np.log(np.maximum(size, 1e-8)).sum()
        return count + (1.5 * xi @ xi if variant == "l2" else 3 * equalising(y) @ xi)

    values = [objective(step) for step in iterates]
    assert np.diff(values).max() < 1e-4
    assert values[-1] < values[0]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_size_is_on_the_path_in_order_of_survival(variant):
    X, y = classes(60, 25)
    path = ml.l0_svm(X, y, variant=variant)
    iterates = path.details["iterates"]
    assert path.sizes.tolist() == list(range(25, 0, -1))
    assert 2 < iterates.sizes[-1] < iterates.sizes[0]
    np.testing.assert_array_equal(path.at_size(iterates.sizes[-1]).weights, iterates[-1].weights)
    survival = {n: (t, abs(s.weights[n])) for t, s in enumerate(iterates) for n in s.support}
    assert list(path.order[: len(survival)]) == sorted(survival, key=survival.get, reverse=True)
    assert path.at_size(3).names == ["x0", "x1", "x2"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_there_are_two_features_even_when_the_update_keeps_fewer(variant):
    path = ml.l0_svm(*classes(60, 25), variant=variant, C=1e-4)
    assert path.details["iterates"].sizes[-1] < 2
    assert len(path.at_size(2).support) == 2


def test_wide_data_do_not_lose_every_feature_at_once():
    data = ml.load_dataset("leukemia")
    settled = ml.l0_svm(data).details["iterates"][-1]
    assert 1 <= len(settled.support) <= 10
    assert settled.criterion < 0.3


@pytest.mark.parametrize("variant", [None, *VARIANTS])
def test_many_classes_share_their_features(variant):
    data = three_classes()
    step = (ml.l0_svm(data, variant=variant) if variant else ml.l1_svm(data)).at_size(2)
    assert step.support.tolist() == [7, 19]
    assert step.weights.shape == (30, 3) and step.bias.shape == (3,)


def test_an_unsettled_update_says_so():
    with pytest.warns(ml.ConvergenceWarning, match="2 iterations"):
        assert "not settled" in ml.l0_svm(*classes(40, 12), iterations=2).notes[0]


def test_exhaustive_search_matches_brute_force():
    X, y = classes(25, 5, noise=3)
    path = ml.exhaustive_svm(X, y, max_size=3)
    for k, step in enumerate(path):
        costs = {S: primal(X[:, list(S)], y, 1 / 25, 0.0) for S in combinations(range(5), k)}
        assert step.criterion == pytest.approx(min(costs.values()))
        assert step.criterion == pytest.approx(costs[tuple(step.support)])
    assert path.details["tried"] == [1, 5, 10, 10]
    assert "No subset of size 3" in path.notes[0]


def test_the_surrogates_lie_between_the_optimum_and_the_l1_svm():
    sizes = []
    for seed in range(6):
        X, y = classes(20, 8, seed, noise=0)
        ends = [ml.l0_svm(X, y, variant=v, C=1e3).details["iterates"][-1] for v in VARIANTS]
        ends.append(ml.l1_svm(X, y, Cs=[1e3])[0])
        assert all(slacks(step, X, y).max() < 1 for step in ends)
        sizes.append([ml.exhaustive_svm(X, y).sizes[-1], *(len(step.support) for step in ends)])
    sizes = np.array(sizes)
    assert (sizes[:, :1] <= sizes).all()
    assert (sizes[:, 1:4].mean(axis=0) < sizes[:, 4].mean() - 1).all()


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (ml.l1_svm, {"Cs": [1, 0]}, r"Cs\[1\] must be"),
        (ml.l1_svm, {"Cs": []}, "non-empty"),
        (ml.l1_svm, {"Cs": [1], "max_size": 2}, "either Cs or max_size"),
        (ml.l1_svm, {"max_size": 31}, "31, but X has only 30"),
        (ml.l0_svm, {"variant": "l3"}, "unknown variant"),
        (ml.l0_svm, {"C": -1}, "C must be"),
        (ml.exhaustive_svm, {}, "limit of 100,000"),
    ],
)
def test_bad_options_are_refused(method, options, message):
    with pytest.raises(ValueError, match=message):
        method(three_classes(), **options)


@pytest.mark.parametrize("method", [ml.l1_svm, ml.l0_svm, ml.exhaustive_svm, ml.scaling_factors])
def test_a_quantity_is_refused(method):
    with pytest.raises(ValueError, match="classes are needed"):
        method(ml.make_correlated(30, 5))


@pytest.mark.parametrize("method", [ml.l1_svm, ml.exhaustive_svm, partial(ml.l0_svm, variant="l1")])
def test_a_linear_program_without_scipy_says_what_it_needs(method, monkeypatch):
    for name in ("scipy", "scipy.optimize", "scipy.sparse"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ImportError, match="linear programs, which needs SciPy"):
        method(*classes(20, 4))
