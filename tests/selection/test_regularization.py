import warnings
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import Lasso, LogisticRegression

import mlrefined_lib as ml
from mlrefined_lib.tuned import homotopy, working_set

a, b = np.array([1.0, 1, -1, -1]), np.array([1.0, -1, 1, -1])
T, T_TARGET = np.column_stack([a, b]), [14, 12, 8, 6]
CONVEX = ["l1", "elastic_net", "l2", "l2_squared"]
COSTS = ["least_squares", "softmax", "multiclass_softmax"]


def slopes(Z, y, cost, bias, w):
    """The cost's derivatives in b and w, written without the library."""
    if cost == "least_squares":
        d = 2 * (Z @ w - (y - bias))
    elif cost == "softmax":
        d = expit(bias + Z @ w) - (y == y.max())
    else:
        d = softmax(bias + Z @ w, axis=1) - (y[:, None] == np.unique(y))
    d = d.reshape(len(Z), -1)
    return d.mean(axis=0), Z.T @ (d - d.mean(axis=0)) / len(Z)


def worst_violation(path, X, y, cost, penalty, mix=0.5):
    """How far the path is from the optimality conditions, as a share of the largest useful λ."""
    Z = ml.normalise(X)
    shape = path[0].weights.shape
    lam_max = np.linalg.norm(slopes(Z, y, cost, 0.0 * y.mean(), np.zeros(shape))[1], axis=1).max()
    corner = {"l1": 1, "l2": 1, "elastic_net": mix, "l2_squared": 0}[penalty]
    worst = 0.0
    for step in path:
        in_bias, slope = slopes(Z, y, cost, step.bias, step.weights)
        w = step.weights.reshape(slope.shape)
        slope = slope + 2 * step.knob * (1 - corner) * w
        if penalty == "l2":
            w, slope = w.reshape(1, -1), slope.reshape(1, -1)
        size = np.linalg.norm(w, axis=1, keepdims=True)
        out = size[:, 0] == 0
        gaps = np.linalg.norm(slope + step.knob * corner * w / np.where(size, size, 1), axis=1)
        rounding = 4 * np.spacing(np.abs(step.bias))  # all that a bias near 1e9 can resolve
        worst = max(worst, (gaps - step.knob * corner * out).max(), *(np.abs(in_bias) - rounding))
    return worst / lam_max


def nasty(seed, cost):
    """A small problem with some of the things that break solvers."""
    rng = np.random.default_rng(seed)
    P, N = rng.choice([6, 15, 40]), rng.choice([3, 12, 90])
    kind = rng.integers(5)
    X = rng.normal(size=(P, N))
    if kind == 1:  # few distinct values, so many exact ties
        X = rng.integers(2, size=(P, N)).astype(float)
    elif kind == 2:  # nearly one column
        X = X[:, :1] + 10.0 ** -rng.integers(1, 7) * X
    elif kind == 3:  # low rank
        X = X[:, :3] @ rng.normal(size=(3, N))
    elif kind == 4:  # heavy tails
        X = rng.standard_cauchy(size=(P, N))
    X = np.column_stack([X, X[:, 0], -3 * X[:, 1], X[:, 0] + X[:, 2], np.full(P, 0.1)])
    signal = X[:, 0] - X[:, 1] + rng.choice([1e-9, 1]) * rng.normal(size=P)
    if cost == "least_squares":
        return X, signal * rng.choice([1e-12, 1, 1e12]) if seed % 4 else signal + 1e9
    classes = 2 if cost == "softmax" else rng.integers(3, 5)
    return X, np.argsort(np.argsort(signal)) * classes // P


def weights(X, y, lam, **options):
    return ml.regularization_path(X, y, lams=[lam], **options)[0].weights


@pytest.fixture(scope="module")
def boston():
    data = ml.load_dataset("boston")
    return data.X, ml.normalise(data.y)


@pytest.mark.parametrize("penalty", CONVEX)
@pytest.mark.parametrize("cost", COSTS)
def test_the_optimality_conditions_hold_on_nasty_inputs(cost, penalty):
    for seed in range(16 if cost == "least_squares" else 6):
        X, y = nasty(seed, cost)
        path = ml.regularization_path(X, y, cost=cost, penalty=penalty)
        assert worst_violation(path, X, y, cost, penalty) < 1e-6, seed
        assert all(X.shape[1] - 1 not in step.support for step in path)


@pytest.mark.parametrize("penalty", CONVEX)
@pytest.mark.parametrize("cost", COSTS)
def test_far_apart_values_of_lam_are_solved_in_the_order_given(cost, penalty):
    for seed in range(20, 24):
        X, y = nasty(seed, cost)
        lams = np.array([1e-5, 50, 1e-300, 0.02, 1e-9, 0.02]) * y.std()
        path = ml.regularization_path(X, y, cost=cost, penalty=penalty, lams=lams)
        assert list(path.knob) == list(lams)
        assert worst_violation(path, X, y, cost, penalty) < 1e-6, seed


@pytest.mark.parametrize("penalty", CONVEX)
def test_no_penalty_gives_the_shortest_least_squares_solution(penalty):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(10, 25)), rng.normal(size=10)
    expected = np.linalg.pinv(ml.normalise(X), rcond=1e-10) @ (y - y.mean())
    np.testing.assert_allclose(weights(X, y, 0, penalty=penalty), expected, atol=1e-10)


@pytest.mark.filterwarnings("ignore:the classes are separable")
@pytest.mark.parametrize("cost", COSTS)
def test_nearly_equal_columns_need_huge_weights_and_get_them(cost):
    rng = np.random.default_rng(0)
    differences = rng.normal(size=(60, 4))
    X, y = rng.normal(size=(60, 1)) + 1e-6 * differences, differences[:, 0] - differences[:, 1]
    y = y if cost == "least_squares" else 1.0 * (y + rng.normal(size=60) > 0)
    path = ml.regularization_path(X, y, cost=cost, lams=[1e-8, 0])
    assert worst_violation(path, X, y, cost, "l1") < 1e-6
    assert np.abs(path[1].weights).max() > 1e5
    if cost == "least_squares":
        residuals = [step.bias + ml.normalise(X) @ step.weights - y for step in path]
        np.testing.assert_allclose(path.criterion, np.mean(np.square(residuals), 1), atol=1e-9)


@pytest.mark.parametrize("correlation", [0.6, 0.99])
def test_the_support_can_grow_to_the_number_of_points(correlation):
    data = ml.make_correlated(130, 900, true_features=20, correlation=correlation)
    top = ml.regularization_path(data).knob[0]
    path = ml.regularization_path(data, lams=top * np.geomspace(1, 1e-6, 30))
    assert path.sizes.max() == 129
    assert worst_violation(path, data.X, data.y, "least_squares", "l1") < 1e-6


@pytest.mark.parametrize(
    ("cost", "penalty", "shape"),
    [
        ("least_squares", "elastic_net", (20, 2500)),
        ("softmax", "elastic_net", (20, 1500)),
        ("multiclass_softmax", "elastic_net", (20, 700)),
        ("multiclass_softmax", "l2", (150, 130)),
        ("multiclass_softmax", "l2_squared", (150, 130)),
    ],
)
def test_models_too_large_for_a_hessian_are_still_exact(cost, penalty, shape):
    X = np.random.default_rng(1).normal(size=shape)
    y = np.arange(len(X)) % (10 if cost == "multiclass_softmax" else 2)
    path = ml.regularization_path(X, y, cost=cost, penalty=penalty, mix=0.01, lams=[1, 0.3, 0.1])
    assert np.count_nonzero(path[-1].weights) > (1200 if path[-1].weights.ndim == 2 else 500)
    assert worst_violation(path, X, y, cost, penalty, mix=0.01) < 1e-6


def test_it_agrees_with_scikit_learn():
    data = ml.make_correlated(80, 200)
    Z, labels = ml.normalise(data.X), data.y > 0
    lasso = Lasso(alpha=0.2 / 2, tol=1e-12, max_iter=10**5).fit(Z, data.y)
    np.testing.assert_allclose(weights(Z, data.y, 0.2), lasso.coef_, atol=1e-6)
    ridge = LogisticRegression(C=1 / (2 * 80 * 0.05), tol=1e-10).fit(Z, labels)
    found = weights(Z, labels, 0.05, penalty="l2_squared")
    np.testing.assert_allclose(found, ridge.coef_[0], atol=1e-5)


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(
    ("penalty", "lam", "expected"),
    [("l1", 4, [1, 0]), ("l1", 1, [2.5, 0.5]), ("l1", 2, [2, 0]), ("l2_squared", 1, [1.5, 0.5])],
)
def test_lam_has_the_right_scale_and_zeros_are_exact(penalty, lam, expected, copies):
    X, y = np.tile(T, (copies, 1)), T_TARGET * copies
    step = ml.regularization_path(X, y, penalty=penalty, lams=[lam])[0]
    np.testing.assert_allclose(step.weights, expected, rtol=1e-9, atol=0)
    assert step.bias == pytest.approx(10)
    assert step.criterion == pytest.approx(np.sum((np.array([3, 1]) - expected) ** 2))


def test_the_path_starts_at_the_right_lam():
    assert not weights(T + 5, T_TARGET, 6).any()
    np.testing.assert_allclose(weights(T + 5, T_TARGET, 5.99), [0.005, 0], rtol=1e-7, atol=0)
    path = ml.regularization_path(T + 5, T_TARGET)
    assert path.knob[0] == pytest.approx(6) and list(path.sizes[:2]) == [0, 1]


def test_the_bias_is_not_penalised():
    step = ml.regularization_path([[-1], [1]] * 5, [1] * 8 + [0] * 2, lams=[1])[0]
    assert step.weights[0] == 0 and step.bias == pytest.approx(np.log(4))


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (3, 7), ("no", "yes")])
def test_any_two_labels_will_do(labels):
    y = np.array(labels)[[0, 0, 0, 1, 0, 1, 1, 1]]
    step = ml.regularization_path([[-1]] * 4 + [[1]] * 4, y, cost="softmax", lams=[0])[0]
    assert (step.bias, step.weights[0]) == pytest.approx((0, np.log(3)), abs=1e-8)


def test_duplicated_and_constant_columns():
    w = weights(np.column_stack([a, a, b]), T_TARGET, 1)
    assert (w[0] + w[1], w[2]) == pytest.approx((2.5, 0.5)) and w.min() >= 0
    w = weights(np.column_stack([np.ones(4), a, b]), T_TARGET, 1)
    np.testing.assert_allclose(w, [0, 2.5, 0.5], rtol=1e-9, atol=0)


@pytest.mark.parametrize("penalty", [*CONVEX, "l0"])
def test_a_target_unrelated_to_every_feature_selects_nothing(penalty):
    assert not ml.regularization_path(T, 0.1 * a * b + 0.3, penalty=penalty).sizes.any()


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([-2, -1, 1, 2], [0, 0, 1, 1]),
        ([-2, 0, 0, 2], [0, 0, 1, 1]),
        ([0, 1, 2, 3, 8, 9], list("ababcc")),
    ],
)
def test_separable_classes_give_finite_weights_and_a_warning(x, y):
    with pytest.warns(ml.ConvergenceWarning, match="separable"):
        path = ml.regularization_path(np.c_[x], y, lams=[0])
    assert np.isfinite(path[0].weights).all() and "separable" in repr(path)


def test_multiclass_selects_a_feature_for_all_classes_together():
    path = ml.regularization_path(ml.load_dataset("wine"))
    assert all(step.weights[step.support].all() for step in path)
    assert path.sizes[0] == 0 and 0 < path.sizes[5] < path.sizes[-1]


BOSTON = {
    (
        "l1",
        0,
    ): "-.1010 .1177 .0153 .0742 -.2238 .2911 .0021 -.3378 .2897 -.2260 -.2243 .0924 -.4074",
    ("l1", 75): "-.0006 0 0 .0292 0 .3145 0 0 0 0 -.1640 .0453 -.3907",
    ("l1", 130): "0 0 0 0 0 .2832 0 0 0 0 -.1344 .0045 -.3835",
    ("l2_squared", 130): "-.0682 .0586 -.0468 .0798 -.0884 .2965 -.0205 -.1619 .0597 -.0601"
    " -.1738 .0822 -.3064",
    ("l2", 130): "-.0689 .0596 -.0461 .0800 -.0913 .2982 -.0201 -.1673 .0636 -.0614"
    " -.1756 .0829 -.3105",
}


@pytest.mark.parametrize(("penalty", "lam"), BOSTON)
def test_boston_weights(boston, penalty, lam):
    w, expected = weights(*boston, lam / 506, penalty=penalty), BOSTON[penalty, lam].split()
    np.testing.assert_allclose(w, np.array(expected, float), atol=6e-5)
    assert list(w == 0) == [value == "0" for value in expected]


def test_boston_features_enter_in_order(boston):
    path = ml.regularization_path(*boston, lams=np.geomspace(2, 1e-4, 1500))
    entered = [n + 1 for old, new in pairwise(path) for n in new.support if n not in old.support]
    assert entered == [13, 6, 11, 12, 4, 1, 8, 5, 2, 3, 9, 10, 3, 7]  # 3 leaves, and returns
    for size, lam in enumerate([746.51, 635.66, 337.73, 135.91]):
        around = ml.regularization_path(*boston, lams=[(lam + 0.01) / 506, (lam - 0.01) / 506])
        assert list(around.sizes) == [size, size + 1]


def test_credit_weights():
    lams = np.array([40, 50, 130, 160.77, 160.79]) / 1000
    path = ml.regularization_path(ml.load_dataset("credit"), lams=lams)
    assert [list(s.support + 1) for s in path] == [[1, 2, 3, 6, 12], [1, 2, 3, 6], [1], [1], []]
    expected = [
        [0.9410, 0.5383, -0.2277, 0.2056, 0.1026, -0.0262],
        [0.9205, 0.5010, -0.1884, 0.1634, 0.0526],
        [0.8516, 0.1470],
    ]
    for step, values in zip(path, expected, strict=False):
        np.testing.assert_allclose([step.bias, *step.weights[step.support]], values, atol=6e-5)


def test_descent_finds_the_large_weights_but_no_zero(boston):
    path = ml.regularization_path(*boston, lams=[75 / 506], solver="gradient_descent")
    np.testing.assert_allclose(path[0].weights[[5, 10, 12]], [0.3158, -0.1539, -0.3718], atol=0.02)
    assert path.sizes[0] == 13 and path.approximate


@pytest.mark.parametrize("penalty", CONVEX)
@pytest.mark.parametrize("name", ["prostate", "credit", "wine"])
def test_descent_approaches_the_exact_answer(name, penalty):
    data = ml.load_dataset(name)
    found = weights(data, None, 0.1, penalty=penalty, solver="gradient_descent")
    np.testing.assert_allclose(found, weights(data, None, 0.1, penalty=penalty), atol=0.03)


def test_l0_by_descent_thresholds_and_says_so():
    path = ml.regularization_path(T, T_TARGET, penalty="l0", solver="gradient_descent", lams=[1])
    np.testing.assert_allclose(path[0].weights, [3, 0])
    assert path.approximate and "hard thresholding" in path.notes[0]


@pytest.mark.parametrize("penalty", ["l1", "l0"])
def test_a_diverging_step_length_is_an_error(boston, penalty):
    with pytest.raises(ValueError, match=r"diverged.*alpha = 0\.5 is too long"):
        ml.regularization_path(*boston, penalty=penalty, solver="gradient_descent", alpha=0.5)


def test_a_solver_cut_short_says_so(boston, monkeypatch):
    monkeypatch.setattr(homotopy, "bends", lambda H, c: iter([(1.0, 0 * c)]))
    monkeypatch.setattr(working_set, "settle", lambda attempts, tol, steps: next(attempts))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        path = ml.regularization_path(*boston)
    assert "did not converge" in str(caught[0].message) and "did not converge" in repr(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lams": [1, -1]}, r"lams\[1\].*not negative"),
        ({"lams": []}, "non-empty"),
        ({"penalty": "l3"}, "unknown penalty 'l3'"),
        ({"solver": "magic"}, "unknown solver 'magic'"),
        ({"cost": "hinge"}, "unknown cost 'hinge'"),
        ({"cost": "least_absolute_deviations"}, "needs a smooth cost"),
        ({"mix": 1.5}, "mix must lie between"),
        ({"alpha": 0}, "alpha must be"),
        ({"steps": 0}, "steps must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ml.regularization_path(T, T_TARGET, **options)
