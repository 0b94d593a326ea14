"""What every selection method promises, checked on every kind of target that it accepts."""

import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import mlrefined_lib as ml

ANY = ("regression", "binary", "multiclass")
CLASSES = ("binary", "multiclass")
P, N = 48, 5

# Each entry: the method's name, its options, and the targets it accepts.
METHODS = [
    ("boosting", {}, ANY),
    ("boosting", {"cost": "least_absolute_deviations"}, ("regression",)),
    *(
        ("regularization_path", {"penalty": penalty}, ANY)
        for penalty in ("l1", "l2", "l2_squared", "elastic_net", "l0")
    ),
    *(
        ("regularization_path", {"penalty": penalty}, ANY)
        for penalty in ("group_l1", "adaptive_l1", "mcp", "scad")
    ),
    ("relaxed_lasso", {}, ANY),
    ("lasso", {}, ANY),
    ("lasso", {"solver": "coordinate_descent"}, ("regression",)),
    ("ridge", {}, ("regression",)),
    ("best_subset", {}, ANY),
    *(("filter_ranking", {"score": score}, ANY) for score in ("f_test", "mutual_information")),
    ("filter_ranking", {"score": "correlation"}, ("regression", "binary")),
    ("filter_ranking", {"score": "chi2"}, CLASSES),
    ("forward_selection", {}, ("regression",)),
    ("backward_elimination", {}, ("regression",)),
    ("forward_selection", {"folds": 3}, CLASSES),
    ("backward_elimination", {"folds": 3}, CLASSES),
    ("gram_schmidt", {}, ANY),
    ("tree_selection", {}, ANY),
    ("tree_selection", {"criterion": "gain_ratio"}, CLASSES),
    ("tree_selection", {"importance": "permutation", "min_leaf": 5}, ("regression",)),
    ("filter_ranking", {"score": "t_test"}, ("binary",)),
    ("rfe", {}, ANY),
    ("rfe", {"step": 0.5}, ANY),
    ("rfe", {"learner": "gaussian"}, CLASSES),
    ("rfe", {"learner": "polynomial", "criterion": "sensitivity"}, CLASSES),
    ("scaling_factors", {}, CLASSES),
    ("l1_svm", {}, CLASSES),
    *(("l0_svm", {"variant": variant}, CLASSES) for variant in ("l2", "l1", "exponential")),
    ("scaling_factors", {"learner": "gaussian"}, CLASSES),
    ("exhaustive_svm", {}, CLASSES),
    ("mrmr", {}, ANY),
    ("relief", {}, ANY),
    ("boruta", {}, ("regression", "multiclass")),
    ("permutation_ranking", {"learner": "line"}, ANY),
    ("permutation_ranking", {"learner": "forest", "permutations": 2}, ("binary",)),
    ("rfe", {"learner": "forest", "step": 0.5}, ("binary",)),
    ("shapley_ranking", {"learner": "forest"}, ("regression",)),
    ("shapley_ranking", {"learner": "gaussian"}, CLASSES),
    ("stochastic_gates", {"steps": 150}, ANY),
]
GROWING = [
    "boosting",
    "lasso",
    "best_subset",
    "forward_selection",
    "gram_schmidt",
    "tree_selection",
    "mrmr",
]
LEARNERS = {
    "gaussian": ml.svm(kernel="gaussian"),
    "polynomial": ml.svm(kernel="polynomial"),
    "line": ml.linear_model(),
    "forest": ml.random_forest(trees=10),
}
CASES = {
    "-".join([name, *map(str, options.values()), task]): (name, options, task)
    for name, options, tasks in METHODS
    for task in tasks
}


def make_data(task):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(P, N))
    signal = X @ [2.0, 0.0, -1.2, 0.6, 0.0] + 1.5 * rng.normal(size=P)
    if task == "regression":
        return X, signal
    cuts = [0.5] if task == "binary" else [1 / 3, 2 / 3]
    return X, np.array(["a", "b", "c"])[np.digitize(signal, np.quantile(signal, cuts))]


class Case:
    def __init__(self, name, options, task):
        self.name, self.options, self.task = name, dict(options), task
        if "learner" in options:
            self.options["learner"] = LEARNERS[options["learner"]]
        self.X, self.y = make_data(task)
        self.path = self(self.X, self.y)

    def __call__(self, *data):
        return getattr(ml, self.name)(*data, **self.options)


@cache
def solved(key):
    return Case(*CASES[key])


@pytest.fixture(params=CASES)
def case(request):
    return solved(request.param)


def assert_same(path, expected, columns=range(N), unit=1.0):
    """`path` was found on data whose column n is column `columns[n]` of the original."""
    columns = np.array(columns)
    assert [sorted(columns[step.support]) for step in path] == [
        list(step.support) for step in expected
    ]
    for step, wanted in zip(path, expected, strict=True):
        if wanted.weights is not None:
            kept = columns >= 0
            np.testing.assert_allclose(
                step.weights[kept] / unit, wanted.weights[columns[kept]], atol=1e-4, rtol=1e-4
            )


def test_the_result_is_a_well_formed_path(case):
    path = case.path
    assert isinstance(path, ml.Path)
    assert path.knob.shape == path.sizes.shape == path.criterion.shape == (len(path),)
    for step, size in zip(path, path.sizes, strict=True):
        assert list(step.support) == sorted(set(step.support)) and len(step.support) == size
        assert step.names == [f"x{n}" for n in step.support]
        if step.weights is not None:
            assert len(step.weights) == N and np.isfinite(step.weights).all()
            assert not np.delete(step.weights, step.support, axis=0).any()
    assert "x0" in repr(path) and "x0" in path._repr_html_()


def test_the_strongest_feature_is_wanted(case):
    assert 0 in case.path.at_size(max(3, case.path.sizes[case.path.sizes > 0].min())).support


def test_shifting_and_rescaling_columns_changes_nothing(case):
    scale, shift = np.array([1e-200, 1e200, 1e-12, 7.0, 1e9]), np.array([3, -50, 1e4, 0, 1e3])
    assert_same(case((case.X + shift) * scale, case.y), case.path)


def test_reordering_columns_changes_nothing(case):
    columns = np.array([3, 0, 4, 2, 1])
    path = case(case.X[:, columns], case.y)
    if case.options.get("learner") is LEARNERS["forest"]:  # it draws its features by position
        assert 0 in columns[path.at_size(3).support]  # so ask only that the strongest is wanted
    else:
        assert_same(path, case.path, columns)


@pytest.mark.parametrize("value", [0.0, 0.1])
def test_a_constant_column_is_never_selected(case, value):
    path = case(np.column_stack([np.full(P, value), case.X]), case.y)
    assert all(0 not in step.support for step in path)
    assert path.sizes.max() > 0


def test_nothing_is_selected_when_every_column_is_constant(case):
    assert not case(np.ones((P, 2)), case.y).sizes.any()


def test_a_duplicated_column_breaks_nothing(case):
    path = case(case.X[:, [0, 0, 2]], case.y)
    assert any({0, 1} & set(step.support) for step in path)
    assert all(step.weights is None or np.isfinite(step.weights).all() for step in path)


def test_the_spelling_or_units_of_the_target_change_nothing(case):
    if case.task == "regression":
        for unit in (1e-12, 1e12):
            path = case(case.X, (case.y + 1000) * unit)
            if case.options.get("penalty") == "elastic_net":
                # Its two terms scale differently with y, so only convergence is promised.
                assert not path.notes and path.sizes.max() > 0
            else:
                assert_same(path, case.path, unit=unit)
    else:
        codes = 10 * np.unique(case.y, return_inverse=True)[1]
        assert_same(case(ml.Dataset(case.X, codes, task="classification")), case.path)


def test_inputs_are_left_unmodified(case):
    X, y = np.asfortranarray(case.X), case.y.copy()
    X.flags.writeable = y.flags.writeable = False  # so that any write raises
    assert_same(case(X, y), case.path)


def test_a_dataframe_names_the_features(case):
    import pandas as pd  # here, since numpy_only.py imports this file

    names = ["<b>", "$x$", "größe", "a b", "'e'"]
    path = case(pd.DataFrame(case.X, columns=names), pd.Series(case.y))
    assert [step.names for step in path] == [[names[n] for n in s.support] for s in case.path]


def test_a_dataset_with_gaps_is_imputed_and_says_so(case):
    X = case.X.copy()
    X[3, 1] = np.nan
    assert "Missing values" in repr(case(ml.Dataset(X, case.y, impute=True)))


def test_the_path_survives_pickling(case):
    assert_same(pickle.loads(pickle.dumps(case.path)), case.path)


def test_bad_input_is_refused_with_its_cause(case):
    X, y = case.X, case.y
    for value, word in [(np.nan, "NaN"), (-np.inf, "infinity")]:
        bad = X.copy()
        bad[7, 2] = value
        with pytest.raises(ValueError, match=f"{word} at row 7, column 2"):
            case(bad, y)
    for data, message in [
        ((X, y[:-1]), f"{P} rows but y has {P - 1}"),
        ((X[:1], y[:1]), "too few rows"),
        ((X, np.repeat(y[0], P)), "one class"),
        ((X[:, 0], y), "shape"),
        ((X,), "y is missing"),
        ((X, [*y[:-1], float("nan")]), f"NaN.* at row {P - 1}"),
    ]:
        with pytest.raises(ValueError, match=message):
            case(*data)


def test_a_step_with_weights_predicts_in_the_datas_own_units(case):
    X = (case.X + np.array([3, -50, 1e4, 0, 1])) * [1e-3, 20, 1, 7, 1e5]
    step = case(X, case.y).at_size(N)
    if step.weights is None:
        with pytest.raises(ValueError, match="no weights"):
            step.predict(X)
        return
    f = step.bias + ml.normalise(X) @ step.weights
    by_hand = step.intercept + X[:, step.support] @ np.array([*step.coefficients.values()])
    np.testing.assert_allclose(step.decision_function(X), f, atol=1e-7)
    np.testing.assert_allclose(by_hand, f, atol=1e-6)
    if case.task == "regression":
        assert np.mean((step.predict(X) - case.y) ** 2) < case.y.var() / 2
    else:
        assert np.mean(step.predict(X) == case.y) > 0.6


@pytest.mark.parametrize("name", GROWING)
def test_every_method_that_grows_a_subset_takes_max_size(name):
    method, (X, y) = getattr(ml, name), make_data("binary")
    path = method(X, y, max_size=2)
    assert path.sizes.max() == 2
    assert list(path.at_size(2).support) == list(method(X, y).at_size(2).support)


def test_a_function_is_called_in_the_same_way_whatever_its_name():
    def boosting(X, y, rounds="untouched"):
        assert rounds == "untouched"
        return ml.gram_schmidt(X, y)

    assert ml.cross_validate(boosting, *make_data("regression"), sizes=[0, 1]).best == 1


def test_numpy_alone_runs_everything_and_selects_the_same(tmp_path):
    script = Path(__file__).with_name("numpy_only.py")
    done = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    lines = (line.partition(" ") for line in done.stdout.splitlines())
    found = {key: supports for key, _, supports in lines if key in CASES}
    assert len(found) > 60
    assert found == {
        key: str([step.support.tolist() for step in solved(key).path]) for key in found
    }
