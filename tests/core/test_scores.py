import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import mlrefined_lib as ml
from mlrefined_lib.assessment.paired import PairedTest
from mlrefined_lib.core.scores import Decoder, make_scorer, row_weights


def classes_problem(C, seed=0, P=150):
    rng = np.random.default_rng(seed)
    codes = rng.choice(C, P, p=np.arange(1, C + 1) / np.arange(1, C + 1).sum())
    return rng.normal(size=(P, 4)) + 0.8 * np.eye(4)[codes], np.array(list("dbca"))[codes]


@pytest.mark.parametrize("C", [2, 4])
@pytest.mark.parametrize("learner", [LogisticRegression(), KNeighborsClassifier(25)])
def test_scores_for_classes_match_scikit_learn(C, learner):
    model, (X, y) = learner.fit(*classes_problem(C)), classes_problem(C, seed=1)
    p = model.predict_proba(X)
    expected = {
        "error": 1 - metrics.accuracy_score(y, model.predict(X)),
        "balanced_error": 1 - metrics.balanced_accuracy_score(y, model.predict(X)),
        "auc": 1 - metrics.roc_auc_score(y, p[:, 1] if C == 2 else p, multi_class="ovo"),
        "log_loss": metrics.log_loss(y, p.clip(1e-15, 1)),
    }
    for scoring, value in expected.items():
        scorer = make_scorer(scoring, y, classes=True)
        assert scorer.error(model, X, y) == pytest.approx(value)
        assert row_weights(y, scorer.balanced) @ scorer.losses(model, X, y) == pytest.approx(value)


@pytest.mark.parametrize("C", [2, 3])
@pytest.mark.parametrize("scoring", ["auc", "log_loss"])
def test_our_linear_model_scores_as_scikit_learns_does(C, scoring):
    X, y = classes_problem(C)
    scorer = make_scorer(scoring, y, classes=True)
    ours, theirs = ml.linear_model().fit(X, y), LogisticRegression(tol=1e-10).fit(X, y)
    assert scorer.error(ours, X, y) == pytest.approx(scorer.error(theirs, X, y), abs=1e-4)


def test_a_class_that_training_never_saw_keeps_the_other_columns_in_place():
    X, y = classes_problem(3)
    model = LogisticRegression().fit(X[y != "b"], y[y != "b"])
    losses = make_scorer("log_loss", y, classes=True).losses(model, X, y)
    expected = metrics.log_loss(y[y != "b"], model.predict_proba(X[y != "b"]))
    assert losses[y != "b"].mean() == pytest.approx(expected)
    np.testing.assert_allclose(losses[y == "b"], -np.log(1e-15))


def test_no_features_score_as_guessing_does():
    X, y = classes_problem(3)
    shares = np.unique(y, return_counts=True)[1] / len(y)
    expected = {"auc": 0.5, "balanced_error": 2 / 3, "log_loss": -shares @ np.log(shares)}
    for scoring, value in expected.items():
        scorer = make_scorer(scoring, y, classes=True)
        assert scorer.error(scorer.baseline(y), X, y) == pytest.approx(value)
    skewed = np.array([0.0, 1, 11])
    assert make_scorer("absolute_error", skewed, classes=False).baseline(skewed).value == 1


def test_the_rows_of_an_auc_give_its_true_standard_error():
    rng, y = np.random.default_rng(0), np.arange(200) < 40
    scorer, test = make_scorer("auc", y, classes=True), PairedTest.of(y, np.arange(200), True)
    draws = [scorer.losses(Decoder(scorer.classes), f + y, y) for f in rng.normal(size=(400, 200))]
    claimed = np.mean([test.standard_error(losses) for losses in draws])
    assert claimed == pytest.approx(np.std([test.error(losses) for losses in draws]), rel=0.1)


def test_a_single_score_is_shared_out_among_the_rows():
    y, f = np.random.default_rng(0).normal(size=(2, 300))
    scorer = make_scorer(metrics.mean_absolute_error, y, classes=False)
    losses = scorer.losses(Decoder(None), f, y)
    assert losses.mean() == pytest.approx(np.abs(y - f).mean())
    np.testing.assert_allclose(losses, np.abs(y - f), atol=0.1)

    labels = np.where(y > 0.5, "yes", "no")
    scorer = make_scorer(metrics.zero_one_loss, labels, classes=True)
    losses = scorer.losses(Decoder(scorer.classes), f, labels)
    np.testing.assert_allclose(losses, (f > 0) != (y > 0.5), atol=1e-9)


@pytest.mark.parametrize(
    ("scoring", "classes", "message"),
    [
        ("auc", False, "holds quantities"),
        ("absolute_error", True, "holds classes"),
        ("roc_auc", True, "unknown scoring"),
        (metrics.accuracy_score, True, "lower for better"),
        (metrics.r2_score, False, "lower for better"),
        (metrics.get_scorer("accuracy"), True, r"scoring\(y, predicted\)"),
        (lambda y, predicted: [1, 2], False, "one for each of 6 rows"),
        (lambda y, predicted: None, False, "finite"),
    ],
)
def test_an_unsuitable_score_is_refused(scoring, classes, message):
    with pytest.raises(ValueError, match=message):
        make_scorer(scoring, np.arange(6) % 2, classes=classes)


def test_an_unsuitable_model_is_refused():
    class Mute:
        def predict(self, X):
            return y

    X, y = classes_problem(2)
    for model in (LinearSVC().fit(X, y), ml.svm().fit(X, y)):
        assert make_scorer("auc", y, classes=True).error(model, X, y) < 0.3
        with pytest.raises(ValueError, match="gives probabilities"):
            make_scorer("log_loss", y, classes=True).error(model, X, y)
    with pytest.raises(ValueError, match="ranks rows"):
        make_scorer("auc", y, classes=True).error(Mute(), X, y)
