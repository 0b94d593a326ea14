"""Recursive feature elimination, against scikit-learn, retraining and known answers."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.linalg import hadamard
from sklearn.feature_selection import RFE
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import mlrefined_lib as ml
from mlrefined_lib.learners.svm import SVM
from mlrefined_lib.selection.rfe import eliminate
from mlrefined_lib.tuned.downdating import eliminate_by_downdating


def make_data(P, N, task, seed=0):
    rng = np.random.default_rng(seed)
    X = ml.normalise(rng.normal(size=(P, N)))
    signal = X[:, :3] @ [2, -1, 1] + rng.normal(size=P)
    if task == "regression":
        return X, signal
    cuts = np.quantile(signal, [0.5] if task == "binary" else [0.33, 0.67])
    return X, np.array(["a", "b", "c"])[np.digitize(signal, cuts)]


@pytest.mark.parametrize(
    ("ours", "theirs", "task", "shape"),
    [
        (None, SVC(kernel="linear", tol=1e-10), "binary", (20, 150)),
        (None, SVC(kernel="linear", tol=1e-10), "binary", (80, 10)),
        (None, Ridge(), "regression", (20, 150)),
        (ml.linear_model(), LinearRegression(), "regression", (40, 10)),
        (ml.linear_model(), LogisticRegression(tol=1e-9), "multiclass", (60, 8)),
        (LogisticRegression(), LogisticRegression(), "multiclass", (60, 8)),
        (SVC(kernel="linear"), SVC(kernel="linear"), "multiclass", (60, 8)),
    ],
)
def test_the_order_is_scikit_learns(ours, theirs, task, shape):
    X, y = make_data(*shape, task)
    wanted = RFE(theirs, n_features_to_select=1).fit(X, y).ranking_
    assert list(ml.rfe(X, y, learner=ours).order) == list(np.argsort(wanted))


@pytest.mark.parametrize(
    ("learner", "task"),
    [
        (ml.svm(), "binary"),
        (ml.svm(), "multiclass"),
        (ml.svm(C=0.01), "binary"),  # so that multipliers reach their cap on the way
        (ml.svm(C=0.1, slack="squared"), "binary"),
        (ml.kernel_ridge(kernel="linear"), "regression"),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_downdating_agrees_with_training_afresh(learner, task, seed):
    X, y = make_data(12, 300, task, seed)
    X[:, 250:] = X[:, 100:150]  # exact ties
    if seed == 2:
        X[1], y[1] = X[0], y[0]  # a singular kernel matrix
    rounds = eliminate(learner, ml.prepare(X, y), np.arange(300), range(299, -1, -1), "objective")
    dropped, scores, models = zip(*rounds, strict=True)
    path = ml.rfe(X, y, learner=learner)
    assert list(path.order[::-1]) == list(np.concatenate(dropped))
    np.testing.assert_allclose(path.criterion, [model.criterion for model in models], rtol=1e-7)
    np.testing.assert_allclose([s.bias for s in path], [m.bias for m in models], atol=1e-7)
    found = path.details["scores"][path.order[::-1]]
    np.testing.assert_allclose(found, np.concatenate(scores), rtol=1e-4, atol=1e-15)


def test_most_rounds_of_a_wide_problem_need_no_solve(monkeypatch):
    solves, solve = [], SVM.solve
    monkeypatch.setattr(SVM, "solve", lambda *a, **k: solves.append(1) or solve(*a, **k))
    ml.rfe(*make_data(20, 2000, "binary"))
    assert len(solves) < 2000 / 5


@pytest.mark.parametrize(
    ("learner", "task"),
    [
        (ml.svm(), "binary"),
        (ml.svm(), "multiclass"),
        (ml.kernel_ridge(kernel="linear"), "regression"),
        (ml.linear_model(), "multiclass"),
        (LogisticRegression(), "binary"),
    ],
)
def test_a_step_predicts_what_its_machine_does(learner, task):
    Z, y = make_data(15, 40, task)
    new, units = np.random.default_rng(1).normal(size=(50, 40)), np.geomspace(0.01, 100, 40)
    path = ml.rfe(Z * units + 7, y, learner=learner)
    for step in (path[0], path[20], path[-3]):
        wanted = learner.fit(Z[:, step.support], y).predict(new[:, step.support])
        assert list(step.predict(new * units + 7)) == pytest.approx(list(wanted))


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_every_step_has_the_weights_of_a_model_trained_on_its_features(task):
    X, y = make_data(15, 300, task)
    path = pickle.loads(pickle.dumps(ml.rfe(X, y)))
    for step in (path[0], path[100], path[-10], path[-2]):
        model = ml.svm().fit(X[:, step.support], y)
        np.testing.assert_allclose(step.weights[step.support], model.weights, atol=1e-7)
        np.testing.assert_allclose(step.bias, model.bias, atol=1e-7)


def test_one_at_a_time_fits_in_a_few_times_x():
    X, y = make_data(100, 2000, "regression")
    ml.rfe(X[:, :5], y)  # so that no import is measured
    tracemalloc.start()
    ml.rfe(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nbytes


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"step": 3}, [7, 4, 1]),
        ({"step": 4}, [7, 3, 1]),
        ({"step": 99}, [7, 1]),
        ({"step": 0.5}, [7, 4, 2, 1]),
        ({"step": 0.01}, [7, 6, 5, 4, 3, 2, 1]),
        ({"sizes": [2, 7, 5]}, [7, 5, 2, 1]),
    ],
)
def test_steps_are_counted_and_the_largest_weights_last_longest(options, sizes):
    X = hadamard(8)[:, 1:]
    path = ml.rfe(X, X @ np.arange(7, 0, -1), **options)
    assert list(path.sizes) == sizes and list(path.order) == list(range(7))


@pytest.mark.parametrize("kernel", ["gaussian", "polynomial"])
@pytest.mark.parametrize("criterion", ["objective", "sensitivity"])
def test_a_kernel_needs_no_linear_weights(kernel, criterion):
    for seed in range(3):
        X = np.random.default_rng(seed).uniform(-1, 1, (200, 5))
        y = np.sign(X[:, 0] * X[:, 1])
        step = ml.rfe(X, y, learner=ml.svm(kernel=kernel), criterion=criterion).at_size(2)
        assert list(step.support) == [0, 1] and step.weights is None


def test_kernel_ridge_finds_a_product():
    X = np.random.default_rng(0).normal(size=(150, 10))
    path = ml.rfe(X, X[:, 3] * X[:, 8], learner=ml.kernel_ridge())
    assert list(path.at_size(2).support) == [3, 8]


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "gaussian"])
@pytest.mark.parametrize("slack", ["hinge", "squared"])
def test_the_estimate_never_exceeds_the_rise_after_retraining(kernel, slack):
    X, y = make_data(40, 6, "multiclass")
    learner = ml.svm(kernel=kernel, gamma=0.2, slack=slack)
    model = learner.fit(X, y)
    after = np.array([learner.fit(np.delete(X, n, 1), y).objective for n in range(6)])
    assert (model.removal_costs() <= after - model.objective + 1e-8).all()


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "gaussian"])
def test_sensitivities_are_squared_slopes(kernel):
    X, y = make_data(30, 4, "multiclass")
    model = ml.svm(kernel=kernel).fit(X, y)
    f = model.decision_function
    wanted = [(((f(X + h) - f(X - h)) / 2e-6) ** 2).sum() for h in 1e-6 * np.eye(4)]
    np.testing.assert_allclose(model.sensitivities(X), wanted, rtol=1e-6)


def test_features_are_still_ranked_where_the_hinge_gives_up():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4))
    y = X[:, 2] + 2 * rng.normal(size=600) > 2.5
    assert np.abs(ml.svm().fit(X, y).weights).max() < 1e-8
    assert ml.rfe(X, y).order[0] == 2


def test_an_estimator_with_importances_is_used_and_left_unfitted():
    X, _ = make_data(200, 6, "binary")
    tree = DecisionTreeClassifier(random_state=0)
    step = ml.rfe(X, (X[:, 1] > 0) & (X[:, 4] > 0), learner=tree).at_size(2)
    assert list(step.support) == [1, 4] and step.weights is None and not hasattr(tree, "tree_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"step": step}, "step must be") for step in (0, -1, 1.0, 2.5, True, "half", np.nan)),
        ({"sizes": [5]}, "5, but X has only 3"),
        ({"sizes": [2], "step": 2}, "not both"),
        ({"criterion": "weights"}, "unknown criterion"),
        ({"learner": KNeighborsClassifier(), "criterion": "sensitivity"}, "cannot score features"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ml.rfe(*make_data(20, 3, "binary"), **options)


def test_leukemia_selected_once_and_inside_each_fold():
    data = ml.load_dataset("leukemia")
    X, y, P = ml.normalise(data.X), data.y, len(data.y)
    sizes, halving = [2, 4, 8, 16, 64], [2**j for j in range(1, int(np.log2(X.shape[1])) + 1)]
    once, errors = ml.rfe(X, y, sizes=halving), np.zeros((2, len(sizes)), int)
    for p in range(P):
        rest = np.arange(P) != p
        inside = ml.rfe(X[rest], y[rest], sizes=halving)
        for row, (path, Z) in enumerate([(once, X), (inside, ml.Normaliser.fit(X[rest]).apply(X))]):
            for column, k in enumerate(sizes):
                S = path.at_size(k).support
                errors[row, column] += (
                    ml.svm().fit(Z[rest][:, S], y[rest]).predict(Z[:, S])[p] != y[p]
                )
    # As with scikit-learn's SVC at tol=1e-9. Its default tolerance makes a third error at 16.
    assert errors.tolist() == [[1, 0, 0, 0, 0], [5, 3, 2, 2, 2]]


def test_plain_downdating_drops_the_features_that_rfe_drops():
    data = ml.make_correlated(15, 40, task="classification")
    problem = ml.prepare(data)
    rounds = eliminate_by_downdating(ml.svm(), problem.X, problem.y[:, None], problem.usable)
    assert [n for n, _, _ in rounds] == list(ml.rfe(data).order[::-1])
