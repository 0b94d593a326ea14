"""Permutation importance, alone and inside RFE, against scikit-learn and against known values."""

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlrefined_lib as ml

FOREST, LINE = ml.random_forest(trees=15), ml.linear_model()


def table(P, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(P, 4))
    return X, X @ [2, 0, -1, 0.5] + 0.5 * rng.normal(size=P)


def right_probability(model, X, y):
    return model.predict_proba(X)[np.arange(len(y)), y.astype(int)].mean()


@pytest.mark.parametrize(
    ("learner", "classes", "ours", "theirs"),
    [
        (KNeighborsRegressor(), False, None, "neg_mean_squared_error"),
        (LinearRegression(), False, "absolute_error", "neg_mean_absolute_error"),
        (LogisticRegression(), True, "error", "accuracy"),
        (LogisticRegression(), True, None, right_probability),
    ],
)
def test_the_importances_are_scikit_learns(learner, classes, ours, theirs):
    X, y = table(1200)
    y, train, test = y > 0 if classes else y, np.arange(400), np.arange(400, 1200)
    options = {"learner": learner, "scoring": ours, "permutations": 15}
    found = ml.permutation_ranking(X, y, folds=[(train, test)], **options).details
    assert not hasattr(learner, "n_features_in_") and np.isnan(found["standard_errors"]).all()
    model = make_pipeline(StandardScaler(), learner).fit(X[train], y[train])
    peer = permutation_importance(
        model, X[test], y[test], scoring=theirs, n_repeats=15, random_state=0
    )
    chance = peer.importances_std * np.sqrt(2 / 15)  # the two draw different shuffles
    assert (np.abs(found["importances"] - peer.importances_mean) <= 4 * chance).all()


def test_a_line_loses_twice_its_squared_weight_within_the_standard_errors():
    misses = []
    for seed in range(30):
        found = ml.permutation_ranking(*table(500, seed), learner=LINE, seed=seed).details
        misses.append(((found["importances"] - [8, 0, 2, 0.5]) / found["standard_errors"])[[0, 2]])
    assert 0.5 < np.median(np.abs(misses)) < 1.3  # Student's t with four degrees has 0.74


@pytest.mark.parametrize("learner", [FOREST, ml.boosted_trees(rounds=10)])
def test_passing_over_features_that_no_tree_asks_about_changes_nothing(learner):
    class Opaque:
        def fit(self, X, y):
            self.predict = learner.fit(X, y).predict
            return self

    data = ml.make_correlated(16, 60)
    quick, plain = (
        ml.permutation_ranking(data, learner=one, folds=2, permutations=1).details["importances"]
        for one in (learner, Opaque())
    )
    assert (quick == 0).any() and quick.any() and list(quick) == list(plain)


def test_a_categorys_indicators_are_shuffled_together():
    class Strict(LinearRegression):
        def predict(self, X):
            assert ((X[:, 1:] > 0).sum(axis=1) == 1).all()  # every row has exactly one colour
            return super().predict(X)

    rng = np.random.default_rng(0)
    codes, size = rng.integers(3, size=300), rng.normal(size=300)
    frame = pd.DataFrame({"size": size, "colour": pd.Categorical(np.array(list("rgb"))[codes])})
    path = ml.permutation_ranking(frame, 3.0 * codes + size, learner=Strict())
    assert list(path.order) == [1, 2, 3, 0]
    np.testing.assert_allclose(path.details["importances"], [2, 12, 12, 12], rtol=0.2)


def test_columns_that_share_only_a_name_are_shuffled_apart():
    path = ml.permutation_ranking(ml.Dataset(*table(200), list("aabc")), learner=LINE)
    assert list(path.order) == [0, 2, 3, 1]


def test_groups_stop_a_feature_from_scoring_by_recognising_them():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 5)
    X = np.column_stack([rng.normal(size=60)[patient], rng.normal(size=300)])
    y = 2 * rng.normal(size=60)[patient] + X[:, 1]
    grouped = ml.Dataset(X, y, groups=patient)
    for method in (ml.permutation_ranking, ml.rfe):
        assert method(X, y, learner=FOREST).order[0] == 0
        assert method(grouped, learner=FOREST).order[0] == 1
    assert ml.permutation_ranking(X, y, learner=FOREST, groups=patient).order[0] == 1


def test_with_times_the_past_predicts_the_future():
    class Forecaster(LinearRegression):
        def fit(self, X, y):
            self.latest = X[:, 0].max()
            return super().fit(X, y)

        def predict(self, X):
            assert X[:, 0].min() > self.latest
            return super().predict(X)

    X, y = table(120)
    path = ml.permutation_ranking(ml.Dataset(X, y, times=X[:, 0]), learner=Forecaster())
    assert len(path.details["fold_importances"]) == 5


@pytest.mark.parametrize("method", [ml.permutation_ranking, ml.rfe])
def test_noise_that_a_forest_memorised_scores_nothing(method):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    X = np.column_stack([rng.normal(size=400), np.where(rng.random(400) < 0.75, y, 1 - y)])
    assert FOREST.fit(X, y).importances[0] > 0.5
    path = method(X, y, learner=FOREST)
    noise = path.details["scores" if method is ml.rfe else "importances"][0]
    assert list(path.order) == [1, 0] and abs(noise) < 0.06


@pytest.mark.parametrize(
    "learner",
    [
        FOREST,
        ml.boosted_trees(rounds=10, rate=0.5, max_leaves=8),
        ml.decision_tree(),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
    ],
)
def test_rfe_finds_xor_with_learners_that_have_no_weights(learner):
    data = ml.make_xor(200, 4)
    step = ml.rfe(data, learner=learner, sizes=[2]).at_size(2)
    assert list(step.support) == list(data.truth) and step.weights is None


def test_the_default_forest_follows_the_seed():
    X, y = table(40)
    first, again, other = (
        ml.permutation_ranking(X, y, folds=KFold(2), permutations=1, seed=seed).criterion
        for seed in (1, 1, 2)
    )
    assert list(first) == list(again) != list(other)


def test_a_job_too_large_is_refused_before_it_starts():
    with pytest.raises(ValueError, match="use fewer permutations"):
        ml.permutation_ranking(*table(100), permutations=10**6)
    with pytest.raises(ValueError, match=r"use step=0\.5"):
        ml.rfe(ml.make_correlated(50, 2000), learner=KNeighborsRegressor())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"permutations": 0}, "permutations must be"),
        ({"seed": -1}, "seed must be"),
        ({"scoring": "auc"}, "does not suit y"),
        ({"learner": LinearRegression}, "fit method"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        ml.permutation_ranking(*table(30), **options)
