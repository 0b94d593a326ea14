"""The plain wrapper against scikit-learn, and the updating folds against the plain wrapper."""

from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlrefined_lib as ml
from mlrefined_lib.core.folds import make_folds
from mlrefined_lib.selection.wrappers import Fold

SEARCHES = {"forward": ml.forward_selection, "backward": ml.backward_elimination}
both_ways = pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)


@dataclass
class Disguised:
    """One of our learners, which the wrapper cannot recognise and so must refit."""

    learner: object = field(default_factory=ml.linear_model)
    task: str = "regression"

    def fit(self, X, y):
        return self.learner.fit(ml.Dataset(X, y, task=self.task))


def regression(P, N, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(P, N)) + rng.normal(size=(P, 1))
    return X * 10.0 ** rng.integers(-2, 3, N), X[:, :3] @ [2, -1, 1] + rng.normal(size=P)


@pytest.mark.parametrize("direction", SEARCHES)
@pytest.mark.parametrize("learner", [None, KNeighborsRegressor()], ids=["default", "neighbours"])
def test_subset_and_error_match_scikit_learn(direction, learner):
    X, y = regression(60, 6)
    theirs = make_pipeline(StandardScaler(), learner or LinearRegression())
    options = {"cv": KFold(3), "scoring": "neg_mean_squared_error"}
    peer = SequentialFeatureSelector(theirs, n_features_to_select=3, direction=direction, **options)
    step = SEARCHES[direction](X, y, learner=learner, folds=KFold(3)).at_size(3)
    assert list(step.support) == list(peer.fit(X, y).get_support(indices=True))
    error = -cross_val_score(theirs, X[:, step.support], y, **options).mean()
    assert step.criterion == pytest.approx(error)
    assert not hasattr(learner, "n_features_in_")  # only copies were fitted


def awkward(kind, seed):
    X, y = regression(*{"tall": (200, 6), "wide": (12, 11)}.get(kind, (30, 6)), seed)
    if kind == "copies":
        X[:, 4], X[:, 5] = X[:, 0], X[:, 1] / X[:, 1].std() + X[:, 2] / X[:, 2].std()
    if kind == "near copy":
        X[:, 4] = X[:, 0] / X[:, 0].std() + 1e-5 * X[:, 4] / X[:, 4].std()
    if kind == "rare":  # constant in one fold, and copies of each other in another
        X[:, 3:] = 0
        X[0, 3:], X[1, 4] = 1, 1
    if kind == "gaps":
        X[np.random.default_rng(seed).random(X.shape) < 0.2] = np.nan
    return ml.Dataset(X, y, impute=True)


@both_ways
@pytest.mark.parametrize("kind", ["usual", "tall", "wide", "copies", "near copy", "rare", "gaps"])
@pytest.mark.parametrize("seed", range(3))
def test_least_squares_updates_match_the_plain_wrapper(search, kind, seed):
    data = awkward(kind, seed)
    options = {"max_size": data.X.shape[1]} if search is ml.forward_selection else {"min_size": 0}
    quick = search(data, folds=3, **options)
    plain = search(data, folds=3, learner=Disguised(), **options)
    assert list(quick.order) == list(plain.order)
    np.testing.assert_allclose(quick.details["fold_errors"], plain.details["fold_errors"], 1e-7)


@both_ways
def test_least_squares_refits_only_the_starting_set(search, monkeypatch):
    refits, refit = [], Fold.refit
    monkeypatch.setattr(Fold, "refit", lambda self, S: refits.append(len(S)) or refit(self, S))
    search(*regression(100, 20))
    assert sum(refits) == 5


def test_a_large_wide_table_gives_the_errors_of_a_small_one():
    X, y = regression(100, 15_000)
    large = ml.forward_selection(X, y, max_size=3)
    small = ml.forward_selection(X[:, large.order], y)
    np.testing.assert_allclose(large.criterion, small.criterion)


@both_ways
@pytest.mark.parametrize(
    ("cuts", "options"),
    [
        ([0.5], {}),
        ([0.5], {"cost": "multiclass_softmax"}),
        ([0.01], {}),
        ([0.3, 0.6], {"lam": 0.05}),
        ([0.01, 0.5], {}),
    ],
    ids=["two", "two as many", "lone point", "three", "three with a lone point"],
)
def test_softmax_makes_a_move_that_the_plain_wrapper_finds_best(search, cuts, options):
    X, signal = regression(60, 5)
    y = np.array(list("abc"))[np.digitize(signal, np.quantile(signal, cuts))]
    learner, splits = ml.linear_model(**options), make_folds(y, 3, stratify=True)
    plain = [Fold(X, y, split, learner, True) for split in splits]
    steps = list(search(X, y, learner=learner, folds=splits))
    for before, after in pairwise(steps):
        forward = search is ml.forward_selection
        moves = np.setdiff1d(range(5), before.support) if forward else before.support
        errors = np.mean([fold.try_moves(before.support, moves)[0] for fold in plain], axis=0)
        own = np.mean([fold.refit(after.support[None]) for fold in plain])
        assert after.criterion == pytest.approx(errors.min()) == own


def shortfall(y, predicted):
    return np.maximum(y - predicted, 0).mean() - 100  # a score may be negative


@both_ways
@pytest.mark.parametrize("scoring", ["absolute_error", shortfall])
@pytest.mark.parametrize("kind", ["usual", "wide", "rare"])
def test_least_squares_updates_serve_any_score(search, scoring, kind):
    data = awkward(kind, 0)
    options = {"scoring": scoring} | ({} if search is ml.forward_selection else {"min_size": 0})
    quick, plain = (search(data, folds=3, learner=one, **options) for one in (None, Disguised()))
    np.testing.assert_allclose(quick.details["fold_errors"], plain.details["fold_errors"], 1e-7)


@both_ways
@pytest.mark.parametrize("cuts", [[0.8], [0.3, 0.6]])
@pytest.mark.parametrize("scoring", ["balanced_error", "auc", "log_loss"])
def test_scores_for_classes_match_scikit_learn(search, cuts, scoring):
    X, signal = regression(90, 4)
    y = np.array(list("abc"))[np.digitize(signal, np.quantile(signal, cuts))]
    splits = make_folds(y, 3, stratify=True)
    step = search(X, y, folds=splits, scoring=scoring).at_size(2)
    names = {
        "balanced_error": "balanced_accuracy",
        "auc": "roc_auc_ovo",
        "log_loss": "neg_log_loss",
    }
    theirs = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    score = cross_val_score(theirs, X[:, step.support], y, cv=splits, scoring=names[scoring]).mean()
    assert step.criterion == pytest.approx((scoring != "log_loss") - score, abs=1e-5)


@pytest.mark.parametrize(
    "search",
    [*SEARCHES.values(), partial(ml.tree_selection, importance="permutation")],
    ids=[*SEARCHES, "tree"],
)
def test_the_groups_and_times_of_a_dataset_set_the_folds(search):
    (X, y), groups = regression(36, 3), np.arange(36) // 3
    grouped = search(ml.Dataset(X, y, groups=groups)).criterion
    assert (
        list(grouped) == list(search(X, y, groups=groups).criterion) != list(search(X, y).criterion)
    )
    rows = np.random.default_rng(0).permutation(36)
    timed = search(ml.Dataset(X[rows], y[rows], times=rows)).criterion
    np.testing.assert_allclose(timed, search(X, y, folds="time").criterion)


def test_tied_error_rates_are_settled_by_the_softmax_cost():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 10 == 0  # so rare that no single feature changes a prediction
    X = rng.uniform(size=(400, 4)) + np.outer(y, [0, 0, 0.2, 0]) * (rng.random((400, 1)) < 0.9)
    path = ml.forward_selection(X.clip(0, 1), y, max_size=1)
    assert path.criterion[0] == path.criterion[1] and path.order[0] == 2


def test_backward_search_considers_the_full_set():
    X = np.random.default_rng(0).normal(size=(30, 3))
    path = ml.backward_elimination(X, X.sum(axis=1))
    assert list(path[int(path.criterion.argmin())].support) == [0, 1, 2]


def test_backward_search_finds_xor_where_no_first_step_helps():
    data, learner = ml.make_xor(120, 6), ml.decision_tree(max_depth=4)
    step = ml.backward_elimination(data, learner=learner, folds=3).at_size(2)
    assert list(step.support) == list(data.truth)
    assert ml.forward_selection(data, learner=learner, max_size=1).criterion[1] > 0.3


@both_ways
def test_the_learner_sees_normalised_whole_groups_and_every_fit_is_counted(search):
    seen = []

    class Spy(Disguised):
        def fit(self, X, y):
            np.testing.assert_allclose([X.mean(axis=0), X.std(axis=0) - 1], 0, atol=1e-12)
            seen.append(tuple(y))
            return super().fit(X, y)

    X, groups = regression(24, 4)[0], np.arange(24) // 4
    path = search(X, groups * 1.0, learner=Spy(), folds=3, groups=groups)
    empty = 3 if search is ml.forward_selection else 0  # the empty set needs no learner
    assert path.details["fits"] == len(seen) + empty
    assert len(set(seen)) == 3 and all(y.count(y[0]) == 4 for y in seen)


def test_the_learner_sees_the_original_labels():
    class Spy(Disguised):
        def fit(self, X, y):
            assert set(y) == {"bad", "good"}
            return super().fit(X, y)

    X, y = regression(30, 3)
    labels = np.where(y > 0, "good", "bad")
    assert len(ml.forward_selection(X, labels, learner=Spy(task="classification"))) == 4


def test_the_seed_sets_the_folds():
    a, b, c = (ml.forward_selection(*regression(30, 4), seed=s).criterion for s in (0, 0, 1))
    assert (a == b).all() and (a != c).all()


def test_wide_data_stops_at_the_training_rows_and_says_so():
    path = ml.forward_selection(*regression(10, 30))
    assert path.sizes[-1] == 7 and "8 rows" in path.notes[0]


def test_impossible_requests_are_refused():
    X, y = regression(20, 3)
    with pytest.raises(ValueError, match=r"5.*3"):
        ml.forward_selection(X, y, max_size=5)
    with pytest.raises(ValueError, match=r"5.*3"):
        ml.backward_elimination(X, y, min_size=5)
    with pytest.raises(ValueError, match="fit method"):
        ml.forward_selection(X, y, learner="svm")
    with pytest.raises(ValueError, match="limit is 2,000,000"):
        ml.backward_elimination(ml.load_dataset("leukemia"))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flaw", ["none", "repeated row", "lone column"])
def test_backward_updates_match_refitting_with_more_features_than_rows(flaw, seed):
    X, y = regression(12, 20, seed)
    if flaw == "repeated row":
        X[1] = X[0]
    if flaw == "lone column":  # only column 0 tells the first two rows apart
        X[1, 1:] = X[0, 1:]
    quick = ml.backward_elimination(X, y, folds=3, min_size=9)
    plain = ml.backward_elimination(X, y, folds=3, min_size=9, learner=Disguised())
    assert quick.order.tolist() == plain.order.tolist()
    np.testing.assert_allclose(quick.criterion, plain.criterion, rtol=1e-6)
