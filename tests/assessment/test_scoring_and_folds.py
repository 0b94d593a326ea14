from functools import partial

import numpy as np
import pytest
from sklearn import metrics
from sklearn import model_selection as sk
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlrefined_lib as ml
from mlrefined_lib.assessment.scoring import refit_error, score_sizes
from mlrefined_lib.assessment.stability import random_halves


def in_order(X, y):
    return ml.Path.from_order(range(X.shape[1]))


def rare_class(P=400, seed=0):
    X = np.random.default_rng(seed).normal(size=(P, 4))
    y = np.arange(P) < 0.06 * P
    X[y, 0] += 1.2
    return X, y.astype(int)


def subjects(seed=0, count=20):
    rng, subject = np.random.default_rng(seed), np.repeat(np.arange(count), 5)
    X = rng.normal(size=(count, 8))[subject] + 0.01 * rng.normal(size=(5 * count, 8))
    return ml.Dataset(X, rng.permutation(count)[subject] % 2, groups=subject)


@pytest.mark.parametrize(
    ("ours", "theirs", "offset"),
    [
        ("auc", "roc_auc", 1),
        ("balanced_error", "balanced_accuracy", 1),
        ("log_loss", "neg_log_loss", 0),
    ],
)
def test_every_assessment_scores_as_scikit_learn_does(ours, theirs, offset):
    (X, y), folds = rare_class(), sk.StratifiedKFold(3)
    learner = LogisticRegression(class_weight="balanced")
    pipeline = make_pipeline(StandardScaler(), learner)
    expected = offset - sk.cross_val_score(pipeline, X, y, cv=folds, scoring=theirs)
    options = dict(sizes=[4], folds=folds, scoring=ours, learner=learner)
    for result in (
        ml.cross_validate(in_order, X, y, **options),
        ml.nested_cross_validate(in_order, X, y, **options),
        ml.compare([in_order], X, y, **options),
    ):
        np.testing.assert_allclose(result.errors.ravel(), expected)


def test_a_function_may_give_one_number_or_one_a_row():
    run = partial(ml.cross_validate, in_order, ml.load_dataset("boston"), sizes=[3])
    expected = run(scoring="absolute_error").errors
    np.testing.assert_allclose(run(scoring=lambda y, f: abs(y - f)).errors, expected)
    result = run(scoring=metrics.mean_absolute_error)
    np.testing.assert_allclose(result.errors, expected)
    assert "mean_absolute_error" in repr(result)


@pytest.mark.parametrize("scoring", ["auc", "log_loss", "balanced_error"])
@pytest.mark.parametrize("labels", [[0, 1], [2, 10, 33]])
def test_a_paths_own_weights_score_as_the_same_model_refitted(scoring, labels):
    rng = np.random.default_rng(0)
    codes = np.arange(90) % len(labels)
    X = rng.normal(size=(90, 3)) + np.eye(3)[codes]
    data = ml.Dataset(X, np.array(labels)[codes], task="classification")
    run = partial(ml.cross_validate, ml.ridge, data, lams=[0.05], scoring=scoring, folds=3)
    np.testing.assert_allclose(run().errors, run(learner=ml.linear_model(lam=0.05)).errors, 1e-4)


def test_least_squares_weights_are_not_probabilities():
    method = partial(ml.regularization_path, cost="least_squares")
    run = partial(ml.cross_validate, method, *rare_class(), lams=[0.01])
    assert run(scoring="auc").mean[0] < 0.3
    with pytest.raises(ValueError, match="needs probabilities"):
        run(scoring="log_loss")


def test_a_rare_class_gets_a_note_and_auc_finds_its_signal():
    run = partial(ml.cross_validate, in_order, *rare_class(), sizes=[0, 1])
    assert "Only 6%" in repr(run()) and "scoring=" in repr(run())
    by_auc = run(scoring="auc")
    assert by_auc.one_se == 1 and by_auc.mean[0] == pytest.approx(0.5) and not by_auc.notes


def test_folds_of_one_class_are_left_out_or_refused():
    run = partial(ml.cross_validate, in_order, *rare_class(50), sizes=[1], scoring="auc")
    assert run().errors.shape == (3, 1) and "Left out 2 of 5" in repr(run())
    with pytest.raises(ValueError, match="fewer folds"):
        run(folds=50)


def test_repeats_steady_the_mean_and_do_not_shrink_the_standard_error():
    X = np.random.default_rng(0).normal(size=(60, 6))
    run = partial(ml.cross_validate, in_order, X[:, 1:], X[:, 0], sizes=[5])
    once, often = ([run(seed=s, repeats=r) for s in range(12)] for r in (1, 8))
    assert often[0].errors.shape == (40, 1) and "8 repeats" in repr(often[0])
    assert np.std([r.mean for r in often]) < 0.6 * np.std([r.mean for r in once])
    ratio = np.mean([r.standard_error for r in often]) / np.mean([r.standard_error for r in once])
    assert 0.85 < ratio < 1.3
    for assess, method in [(ml.nested_cross_validate, in_order), (ml.compare, [in_order])]:
        result = assess(method, X[:, 1:], X[:, 0], sizes=[5], repeats=8)
        np.testing.assert_allclose(result.standard_error, often[0].standard_error[0])


def test_every_assessment_uses_the_datasets_groups():
    options = dict(sizes=[0, 8], learner=KNeighborsClassifier(1))
    results = [ml.cross_validate(in_order, subjects(seed), **options) for seed in range(6)]
    assert all(result.mean[0] == 0.5 for result in results)
    assert 0.35 < np.mean([result.mean[1] for result in results]) < 0.7
    for assess, method in [(ml.nested_cross_validate, in_order), (ml.compare, [in_order])]:
        assert assess(method, subjects(), **options).all_features.mean() == results[0].mean[1]


def test_halves_keep_units_whole_and_classes_even():
    data = subjects()
    for half in random_halves(data, 5, None, 0):
        assert set(np.bincount(data.groups, half)) == {0, 5} and data.y[half].sum() == 25
    timed = ml.Dataset(data.X, data.X[:, 0], times=data.groups)
    copied = ml.Dataset(data.X[5 * data.groups], data.y)
    for other in (timed, copied):
        assert all(
            set(np.bincount(data.groups, h)) == {0, 5} for h in random_halves(other, 5, None, 0)
        )


def test_results_that_hold_nothing_out_warn_of_groups():
    data = subjects()
    data = ml.Dataset(data.X[:, 1:], data.X[:, 0], groups=data.groups)
    assert "independent rows" in repr(ml.knockoffs(data))
    assert "independent rows" in repr(ml.information_criteria(ml.gram_schmidt(data), data))


def test_the_datasets_times_reach_outer_folds_inner_folds_and_wrappers():
    rng = np.random.default_rng(0)
    times, seen = rng.permutation(120) // 4, []

    def wrapper(X, y, folds=3, scoring="error"):
        seen.append(scoring)
        assert len(X) == np.sum(times <= X[:, 0].max())
        if np.ptp(X[:, 0]):
            assert all(X[train, 0].max() < X[test, 0].min() for train, test in folds)
        return ml.Path.from_order([0])

    data = ml.Dataset(times[:, None], rng.normal(size=120), times=times)
    ml.nested_cross_validate(wrapper, data, folds=2, scoring="absolute_error")
    assert seen == ["absolute_error"] * 12
    ml.cross_validate(partial(wrapper, scoring="error"), data, scoring="absolute_error")
    assert seen[-1] == "error"
    assert "no earlier" in repr(ml.cross_validate(in_order, data, folds=sk.KFold(3)))


def test_rows_present_three_times_are_held_out_together():
    X = np.tile(np.random.default_rng(0).normal(size=(60, 6)), (3, 1))
    result = ml.cross_validate(
        in_order, X[:, 1:], X[:, 0], sizes=[0, 5], learner=KNeighborsRegressor(1)
    )
    assert result.best == 0 and "120 rows are exact copies" in repr(result)


@pytest.mark.parametrize("wrap", [lambda forest: forest, partial(make_pipeline, StandardScaler())])
def test_a_fitted_warm_start_learner_starts_afresh(wrap):
    X, y = np.random.default_rng(0).normal(size=(150, 5)), np.arange(150) % 2
    learner = wrap(RandomForestClassifier(8, warm_start=True, random_state=0)).fit(X, y)
    assert 0.38 < ml.cross_validate(in_order, X, y, sizes=[5], learner=learner).mean[0] < 0.62
    assert learner.score(X, y) > 0.9


def test_codes_taken_for_a_quantity_get_a_note():
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 3
    for assess in (ml.cross_validate, ml.nested_cross_validate, ml.stability_selection):
        assert "class codes" in repr(assess(in_order, X, y))
    assert not ml.cross_validate(in_order, ml.Dataset(X, y, task="regression")).notes


def test_one_fold_can_be_scored_with_no_learner_or_scorer():
    data, split = ml.load_dataset("boston"), (np.arange(400), np.arange(400, 506))
    expected = ml.cross_validate(in_order, data, sizes=[2], folds=[split]).mean[0]
    assert refit_error(None, np.arange(2), data, split) == expected
    assert score_sizes(in_order, np.array([2]), None, data, split).errors == [expected]
