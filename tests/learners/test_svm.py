"""The SVM, kernel ridge regression and the radius-margin bound."""

import pickle
import tracemalloc

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import KernelCenterer
from sklearn.svm import SVC

import mlrefined_lib as ml
from mlrefined_lib.tuned import interior_point

THEIRS = {"linear": "linear", "polynomial": "poly", "gaussian": "rbf"}


def make_data(P=60, N=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(P, N)) + 0.5
    signal = X[:, 0] - X[:, 1] ** 2 / 2 + rng.normal(size=P) / 2
    return X, signal, rng.normal(size=(20, N))


def reference(kernel, C):
    return SVC(C=C, kernel=THEIRS[kernel], gamma="auto", degree=2, coef0=1, tol=1e-9)


@pytest.mark.parametrize("kernel", THEIRS)
@pytest.mark.parametrize("C", [1e-3, 1.0, 10.0])
@pytest.mark.parametrize("N", [4, 100])
def test_decision_values_are_scikit_learns(kernel, C, N):
    X, signal, new = make_data(N=N)
    y = np.where(signal > np.median(signal), "yes", "no")
    ours, theirs = ml.svm(C=C, kernel=kernel).fit(X, y), reference(kernel, C).fit(X, y)
    np.testing.assert_allclose(
        ours.decision_function(new), theirs.decision_function(new), atol=1e-4
    )
    assert list(ours.predict(new)) == list(theirs.predict(new))
    assert list(ours.support) == sorted(theirs.support_)


@pytest.mark.parametrize("kernel", THEIRS)
def test_squared_slack_is_a_hard_margin_with_a_heavier_diagonal(kernel):
    X, signal, new = make_data()
    ours = ml.svm(C=3, kernel=kernel, slack="squared").fit(X, signal > 0)
    theirs = SVC(C=1e6, kernel="precomputed", tol=1e-9)
    theirs.fit(ours.kernel.matrix(X) + np.eye(len(X)) / 3, signal > 0)
    wanted = theirs.decision_function(ours.kernel.matrix(new, X))
    np.testing.assert_allclose(ours.decision_function(new), wanted, atol=1e-4)


@pytest.mark.parametrize("kernel", THEIRS)
def test_many_classes_are_each_set_against_the_rest(kernel):
    X, signal, new = make_data()
    y = 7 * np.digitize(signal, [-0.5, 0.5])
    ours = pickle.loads(pickle.dumps(ml.svm(kernel=kernel).fit(X, y)))
    theirs = OneVsRestClassifier(reference(kernel, 1.0)).fit(X, y)
    np.testing.assert_allclose(
        ours.decision_function(new), theirs.decision_function(new), atol=1e-4
    )
    assert list(ours.predict(new)) == list(theirs.predict(new))
    assert ours.multipliers.shape == (60, 3)


def test_repeating_every_point_is_doubling_c():
    X, signal, _ = make_data()
    twice = ml.svm(C=1).fit(np.tile(X, (2, 1)), np.tile(signal > 0, 2))
    np.testing.assert_allclose(twice.weights, ml.svm(C=2).fit(X, signal > 0).weights, atol=1e-7)


def test_a_far_off_origin_moves_only_the_bias():
    X, signal, _ = make_data()
    near, far = ml.svm().fit(X, signal > 0), ml.svm().fit(X + 1e7, signal > 0)
    np.testing.assert_allclose(far.decision_function(X + 1e7), near.decision_function(X), atol=1e-6)


@pytest.mark.parametrize("kernel", THEIRS)
def test_with_nothing_to_go_on_the_commoner_class_wins(kernel):
    model = ml.svm(kernel=kernel).fit(np.ones((5, 2)), ["a", "b", "b", "b", "a"])
    assert list(model.predict([[1, 1]])) == ["b"]


@pytest.mark.parametrize("learner", [ml.svm(), ml.svm(slack="squared")])
def test_a_tall_linear_problem_forms_no_square_matrix(learner):
    X, signal, _ = make_data(P=12_000, N=50)
    learner.fit(X[:99], signal[:99] > 0)  # so that no import is measured
    tracemalloc.start()
    learner.fit(X, signal > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nbytes


@pytest.mark.parametrize("learner", [ml.svm(kernel="gaussian"), ml.kernel_ridge()])
def test_too_many_points_for_a_kernel_are_refused(learner):
    X, signal, _ = make_data(P=100_000, N=2)
    with pytest.raises(ValueError, match=r"the limit is 10,000, and 100,000 would need 80\.0 GB"):
        learner.fit(X, signal > 0)


@pytest.mark.parametrize(
    "option",
    [{"C": 0}, {"C": np.inf}, {"kernel": "rbf"}, {"gamma": -1}, {"degree": 1.5}, {"slack": 2}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        ml.svm(**option)


def test_bad_data_are_refused():
    X, signal, _ = make_data()
    with pytest.raises(ValueError, match="classes are needed"):
        ml.svm().fit(X, signal)
    with pytest.raises(ValueError, match="expected 4 columns"):
        ml.svm().fit(X, signal > 0).predict(X[:, :3])
    for kernel in THEIRS:
        with pytest.raises(ValueError, match="overflows"):
            ml.svm(kernel=kernel).fit(X * 1e200, signal > 0)


def test_an_unfinished_fit_says_so(monkeypatch):
    X, signal, _ = make_data()
    monkeypatch.setattr(interior_point, "MAX_STEPS", 1)
    with pytest.warns(ml.ConvergenceWarning, match="did not converge"):
        assert "did not converge" in repr(ml.rfe(X, signal > 0))


@pytest.mark.parametrize("N", [4, 100])
def test_linear_kernel_ridge_is_ridge(N):
    X, y, new = make_data(N=N)
    ours, theirs = ml.kernel_ridge(lam=0.1, kernel="linear").fit(X, y), Ridge(alpha=6).fit(X, y)
    np.testing.assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-7)
    minimum = np.mean((theirs.predict(X) - y) ** 2) + 0.1 * theirs.coef_ @ theirs.coef_
    assert ours.objective == pytest.approx(minimum / 0.2)


def test_kernel_ridge_leaves_its_bias_unpenalised():
    X, y, new = make_data()
    ours = ml.kernel_ridge().fit(X, y + 1000)
    K, centre = ours.kernel.matrix(X), KernelCenterer()
    theirs = KernelRidge(kernel="precomputed").fit(centre.fit_transform(K), y - y.mean())
    wanted = theirs.predict(centre.transform(ours.kernel.matrix(new, X))) + y.mean() + 1000
    np.testing.assert_allclose(ours.predict(new), wanted, atol=1e-8, rtol=0)


@pytest.mark.parametrize("kernel", THEIRS)
def test_each_leave_one_out_error_is_paid_for_in_the_bound(kernel):
    for seed in range(5):
        X, signal, _ = make_data(P=24, seed=seed)
        y, learner = signal > np.median(signal), ml.svm(C=5, kernel=kernel, slack="squared")
        bound, model = ml.radius_margin(X, y, learner=learner), learner.fit(X, y)
        left_out = [learner.fit(np.delete(X, p, 0), np.delete(y, p)).predict(X) for p in range(24)]
        errors = np.diag(left_out) != y
        assert errors.any() and (4 * bound.radius_squared * bound.alpha[errors] >= 1).all()
        assert bound.weight_squared == pytest.approx(2 * model.objective)
        assert bound.value == pytest.approx(bound.radius_squared * bound.weight_squared)


def test_the_bound_needs_two_classes_and_an_svm():
    X, signal, _ = make_data()
    with pytest.raises(ValueError, match="two classes, but y has 3"):
        ml.radius_margin(X, np.arange(60) % 3)
    with pytest.raises(ValueError, match="made by svm"):
        ml.radius_margin(X, signal > 0, learner=ml.linear_model())
