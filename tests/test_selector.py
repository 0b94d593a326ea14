import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import mlrefined_lib as ml


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(("method", "size"), [("gram_schmidt", 2), ("filter_ranking", None)])
def test_scikit_learn_accepts_it(method, size):
    check_estimator(ml.Selector(getattr(ml, method), size=size))


def test_grid_search_tunes_method_and_size():
    X = np.random.default_rng(0).normal(size=(60, 6))
    grid = {"selector__size": [1, 2], "selector__method": [ml.boosting, ml.gram_schmidt]}
    search = GridSearchCV(make_pipeline(ml.Selector(ml.boosting), LinearRegression()), grid)
    best = search.fit(X, X[:, 1] - X[:, 4]).best_estimator_
    assert best[0].get_support(indices=True).tolist() == [1, 4]


def test_a_pipeline_does_not_learn_from_noise():
    X, y = np.random.default_rng(0).normal(size=(50, 2000)), np.arange(50) % 2
    pipeline = make_pipeline(ml.Selector(ml.filter_ranking, size=20), LogisticRegression())
    assert cross_val_score(pipeline, X, y).mean() < 0.72


def test_names_and_gaps_survive_pickling():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "<b>", "c"])
    y = frame["<b>"].copy()
    frame.iloc[0, 1] = np.nan
    selector = ml.Selector(ml.gram_schmidt, size=1).set_output(transform="pandas").fit(frame, y)
    selector = pickle.loads(pickle.dumps(selector))
    pd.testing.assert_frame_equal(selector.transform(frame), frame[["<b>"]])
    assert selector.path_.at_size(1).names == ["<b>"]


def test_integer_labels_are_classes_unless_something_says_otherwise():
    y = np.arange(90) % 3
    noise = np.random.default_rng(0).normal(size=(90, 2))
    X = np.column_stack([y == 1, y]) + noise * [0.05, 1]  # the first is useless to a line

    def kept(method, **options):
        return ml.Selector(method, size=1, **options).fit(X, y).get_support(indices=True).tolist()

    assert kept(ml.gram_schmidt) == [0]
    assert kept(ml.gram_schmidt, task="regression") == [1]
    assert kept(partial(ml.boosting, cost="least_squares")) == [1]


def test_an_impossible_size_is_refused():
    with pytest.raises(ValueError, match="size is 5, but X has only 3"):
        ml.Selector(ml.boosting, size=5).fit(np.eye(3), [1, 2, 4])


def test_scikit_learn_is_optional():
    script = (
        "import sys; sys.modules['sklearn'] = None\nfrom mlrefined_lib import *\nSelector(boosting)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Selector needs scikit-learn: pip install" in done.stderr.splitlines()[-1]


def test_what_pandas_knows_is_respected():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, 3)), columns=list("abc"))
    selector = ml.Selector(ml.gram_schmidt, size=1)
    with pytest.raises(ValueError, match="different orders"):
        selector.fit(X, (3 * X.c).sample(frac=1, random_state=0))
    X["dose"] = pd.Categorical([10, 20, 30] * 20)
    y = 5 * (X.dose == 20) + X.a  # as a quantity, dose says nothing
    assert selector.fit(X, y).get_feature_names_out().tolist() == ["dose"]
    assert selector.transform(X).ravel().tolist() == X.dose.tolist()
    assert selector.set_params(size=2).fit(X, y).get_feature_names_out().tolist() == ["a", "dose"]
    rare = pd.Series(pd.Categorical([10] * 30 + [20] * 29 + [35]))
    assert selector.fit(X[["a", "b"]], rare).task_ == "classification"
