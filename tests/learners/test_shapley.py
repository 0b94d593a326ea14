"""Shapley values against their definition, their axioms and closed forms."""

import pickle
import tracemalloc
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

import mlrefined_lib as ml
from mlrefined_lib.core.progress import shown_by
from mlrefined_lib.learners import black_box, shapley
from mlrefined_lib.learners.shapley import shapley_values

X = np.random.default_rng(0).normal(1, 2, size=(30, 5))
W = np.array([2.0, 0.0, -1.0, 0.5, 0.0])
Y = X @ W + 3
THREE = np.array(["a", "b", "c"])[np.digitize(Y, np.quantile(Y, [1 / 3, 2 / 3]))]
FRAME = pd.DataFrame(X, columns=list("vwxyz"))
BOTH_WAYS = pytest.mark.parametrize("orders", ["all", 40])


def tangled(X):
    return np.sin(X[:, 0] * X[:, 1] + X[:, 2]) + X[:, :4].max(axis=1)


def by_every_order(f, x, background):
    phi, orders = np.zeros(len(x)), list(permutations(range(len(x))))
    for order in orders:
        rows = background.copy()
        for n in order:
            before = f(rows).mean()
            rows[:, n] = x[n]
            phi[n] += f(rows).mean() - before
    return phi / len(orders)


@pytest.mark.parametrize("N", [1, 2, 5])
def test_exact_values_are_the_mean_over_every_order(N):
    def f(X):
        return np.sin(X.prod(axis=1)) + X.max(axis=1)

    phi = shapley_values(f, X[:3, :N], background=X[3:10, :N])
    assert_allclose(phi, [by_every_order(f, x, X[3:10, :N]) for x in X[:3, :N]], atol=1e-12)
    assert phi.orders == "all" and not phi.standard_errors.any()


@BOTH_WAYS
def test_efficiency_dummy_and_additivity(orders):
    def explain(f):
        return shapley_values(f, X, orders=orders)

    phi = explain(tangled)
    assert phi.base_value == pytest.approx(tangled(X).mean())
    assert_allclose(phi.base_value + phi.sum(axis=1), tangled(X), atol=1e-12)
    assert not phi[:, 4].any()
    both = explain(lambda X: tangled(X) + X.prod(axis=1))
    assert_allclose(both, phi + explain(lambda X: X.prod(axis=1)), atol=1e-10)


def test_symmetry():
    phi = shapley_values(lambda X: np.tanh(X.prod(axis=1)), X[:, [0, 0, 1]])
    assert_allclose(phi[:, 0], phi[:, 1], atol=1e-12)


@BOTH_WAYS
@pytest.mark.parametrize(
    "model",
    [ml.linear_model().fit(X, Y), LinearRegression().fit(X, Y[:, None]), lambda X: X @ W],
    ids=["ours", "scikit-learn", "function"],
)
def test_a_linear_model_gives_weight_times_distance_from_the_mean(model, orders):
    phi = shapley_values(model, X[:4], background=X[4:], orders=orders)
    assert_allclose(phi, W * (X[:4] - X[4:].mean(axis=0)), atol=1e-10)


def test_a_step_on_wide_data_is_enumerated_over_its_support():
    wide = np.random.default_rng(1).normal(size=(20, 500))
    step = ml.boosting(wide, wide[:, 7] - wide[:, 400], max_size=3).at_size(3)
    phi, w = shapley_values(step, wide), np.zeros(500)
    w[step.support] = list(step.coefficients.values())
    assert phi.orders == "all"
    assert_allclose(phi, w * (wide - wide.mean(axis=0)), atol=1e-10)


@BOTH_WAYS
def test_a_step_with_no_features_explains_nothing(orders):
    phi = shapley_values(ml.lasso(X, Y).at_size(0), X, orders=orders)
    assert not phi.any() and phi.base_value == pytest.approx(Y.mean())


@pytest.mark.parametrize(("B", "orders"), [(1, 200), (30, 120)])
def test_sampled_values_lie_within_their_stated_error(B, orders):
    points = np.random.default_rng(1).normal(1, 2, size=(250, 5))
    exact = shapley_values(tangled, points, background=X[:B])
    phi = shapley_values(tangled, points, background=X[:B], orders=orders)
    z = (phi - exact)[:, :3] / phi.standard_errors[:, :3]
    assert phi.orders == orders and 0.9 < np.mean(np.abs(z) < 2) < 0.98 and 0.85 < z.std() < 1.2


def test_many_features_are_sampled_and_the_seed_decides_how():
    wide = np.random.default_rng(1).normal(size=(5, 30))
    first, again, other = (shapley_values(tangled, wide, seed=seed) for seed in (1, 1, 2))
    assert first.orders == 400 and (first == again).all() and (first != other).any()


def test_the_default_background_is_a_sample_and_a_given_one_is_used_whole():
    many = np.arange(300.0)[:, None] ** 2
    assert shapley_values(np.ravel, many, orders=1).orders == 4 * 100
    assert shapley_values(np.ravel, many[:1], background=many).base_value == many.mean()


@pytest.mark.parametrize(
    ("fit", "method"),
    [
        (ml.random_forest(trees=5).fit, "predict_proba"),
        (ml.boosted_trees(rounds=3).fit, "predict_proba"),
        (LogisticRegression().fit, "predict_proba"),
        (SVC().fit, "decision_function"),
        (ml.svm(kernel="gaussian").fit, "decision_function"),
        (lambda X, y: ml.boosting(X, y, max_size=2).at_size(2), "decision_function"),
    ],
)
def test_classes(fit, method):
    model = fit(X, THREE)
    phi = shapley_values(model, X[:4], label="b")
    assert_allclose(phi.base_value + phi.sum(1), getattr(model, method)(X[:4])[:, 1], atol=1e-10)
    assert phi.explains == f"{method}, class 'b'"
    for label in (None, "d"):
        with pytest.raises(ValueError, match=r"label .*a.*b.*c"):
            shapley_values(model, X, label=label)

    model = fit(X, np.where(Y > 4, "yes", "no"))
    phi, later = shapley_values(model, X[:4]), getattr(model, method)(X[:4]).reshape(4, -1)[:, -1]
    assert_allclose(phi.base_value + phi.sum(axis=1), later, atol=1e-10)
    assert_allclose(shapley_values(model, X[:4], label="no"), -phi, atol=1e-10)


def test_a_method_or_a_column_can_be_explained():
    model = ml.linear_model().fit(X, Y > 4)
    centred = X - X.mean(axis=0)
    assert_allclose(shapley_values(model.decision_function, X), model.weights * centred, atol=1e-10)
    assert_allclose(shapley_values(lambda X: X, X, label=2), np.eye(5)[2] * centred, atol=1e-12)


@pytest.mark.parametrize(
    "model",
    [ml.linear_model().fit(FRAME, Y), ml.best_subset(FRAME, Y).at_size(3)],
    ids=["model", "step"],
)
def test_columns_are_found_by_name_and_come_back_in_the_order_given(model):
    turned, expected = FRAME[list("zyxwv")], (W * (X - X.mean(axis=0)))[:, ::-1]
    for rows in (turned, ml.Dataset(turned, Y)):
        for background in (None, FRAME, ml.Dataset(FRAME, Y), X[:, ::-1]):
            phi = shapley_values(model, rows, background=background)
            assert phi.names == list("zyxwv")
            assert_allclose(phi, expected, atol=1e-8)


def test_a_column_of_labels_is_one_feature():
    table = pd.DataFrame({"size": X[:, 0], "kind": pd.Categorical(THREE)}, index=range(30, 0, -1))
    effect = np.select([THREE == "a", THREE == "b"], [5.0, -1.0])
    y = X[:, 0] + effect
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    expected = np.column_stack([X[:, 0] - X[:, 0].mean(), effect - effect.mean()])
    for model in (
        make_pipeline(encoder, LinearRegression()).fit(table, y),
        ml.linear_model().fit(table, y),
        ml.best_subset(table, y).at_size(3),
    ):
        assert_allclose(shapley_values(model, table[:3], background=table), expected[:3], atol=1e-8)


def test_the_model_from_select_features():
    table = FRAME.assign(kind=pd.Categorical(THREE))
    data = ml.Dataset(table, X[:, 0] + 9 * (THREE == "b") + np.sin(np.arange(30)))
    model = ml.select_features(data).model
    for rows in (table[:3], data.rows([0, 1, 2])):
        phi = shapley_values(model, rows)
        assert_allclose(phi.base_value + phi.sum(axis=1), model.predict(rows))


def test_the_result_is_an_ordinary_array_that_survives_pickling():
    phi = shapley_values(tangled, X, orders=8)
    assert phi.shape == phi.standard_errors.shape == X.shape and "[" in repr(phi)
    assert {type(a) for a in (phi[0], phi[:2], abs(phi), phi.mean(axis=0))} == {np.ndarray}
    assert isinstance(phi.sum(), float) and pd.DataFrame(phi, columns=phi.names).shape == X.shape
    copy = pickle.loads(pickle.dumps(phi))
    assert (copy == phi).all() and (copy.standard_errors == phi.standard_errors).all()


@BOTH_WAYS
def test_the_size_of_a_block_changes_nothing(orders, monkeypatch):
    whole = shapley_values(tangled, X[:4], orders=orders)
    for module in (shapley, black_box):
        monkeypatch.setattr(module, "BLOCK", 35)
    assert_allclose(shapley_values(tangled, X[:4], orders=orders), whole, atol=1e-12)


def test_memory_is_bounded_and_progress_is_shown():
    wide, bars = np.random.default_rng(0).normal(size=(2, 1500)), []
    tracemalloc.start()
    with shown_by(lambda items, label, total: bars.append(total) or items):
        shapley_values(tangled, wide[:1], background=wide[1:], orders=4)  # 72 MB of rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6 and bars == [1]


GAP = np.where(np.arange(150).reshape(30, 5) == 37, np.nan, X)


@pytest.mark.parametrize(
    ("model", "rows", "options", "message"),
    [
        (ml.random_forest(), X, {}, "fitted model"),
        (ml.filter_ranking(X, Y), X, {}, "one Step"),
        (ml.filter_ranking(X, Y)[0], X, {}, "no weights"),
        (tangled, X[0], {}, "shape"),
        (tangled, X[:1], {}, "own background"),
        (tangled, X[:0], {}, "X is empty"),
        (tangled, X, {"background": X[:0]}, "background is empty"),
        (tangled, X, {"background": X[:, :3]}, "background.*5 columns"),
        (tangled, FRAME, {"background": FRAME[["v", "w"]]}, "background lacks.*x"),
        (tangled, X, {"label": 1}, "leave label out"),
        (tangled, X, {"orders": 0}, "orders"),
        (tangled, X, {"orders": "exact"}, "orders"),
        (tangled, GAP, {}, "NaN"),
        (ml.linear_model().fit(X, Y), GAP, {}, "NaN at row 7, column 2"),
        (ml.linear_model().fit(X, Y), X, {"background": GAP}, "background.*row 7"),
        (np.sum, X, {}, "one number for each"),
        (lambda X: THREE, X, {}, "must give numbers"),
        (SVC(decision_function_shape="ovo").fit(X, THREE), X, {"label": "a"}, "pairs"),
        (tangled, np.ones((2, 2000)), {"orders": "all"}, "too many.*orders=400"),
        (tangled, np.ones((100, 2000)), {}, "too many.*fewer rows"),
        (tangled, X, {"orders": 10**9}, "too many"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, rows, options, message):
    with pytest.raises(ValueError, match=message):
        shapley_values(model, rows, **options)
