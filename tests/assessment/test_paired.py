import numpy as np
import pytest

import mlrefined_lib as ml
from mlrefined_lib.assessment.paired import PairedTest
from mlrefined_lib.core.folds import split_rows
from mlrefined_lib.core.scores import Decoder, make_scorer


def beats_the_baseline(y, signal, scoring, seed):
    """Cross-validate a line along X'y, on three features of which one may carry a signal."""
    X = np.random.default_rng(seed).normal(size=(len(y), 3))
    X[:, 0] += signal * y
    data = ml.Dataset(X, y)
    splits = split_rows(data, seed=seed)
    scorer = make_scorer(scoring, y, classes=data.has_classes)
    losses, baseline = [], []
    for train, test in splits:
        w = np.cov(X[train].T, y[train])[-1, :-1] / X[train].var(axis=0)
        f = (X[test] - X[train].mean(axis=0)) @ w + (0 if data.has_classes else y[train].mean())
        losses += list(scorer.losses(Decoder(scorer.classes), f, y[test]))
        baseline += list(scorer.losses(scorer.baseline(y[train]), X[test], y[test]))
    return PairedTest.on(data, splits, scorer).beats(np.array(losses), np.array(baseline))


@pytest.mark.parametrize(
    ("y", "scoring"),
    [
        (np.arange(100) % 2, "error"),
        (np.arange(100) % 2, "auc"),
        (1 * (np.arange(150) < 25), "balanced_error"),
        (np.linspace(-1, 1, 100), "error"),
    ],
)
def test_noise_seldom_wins_and_a_signal_does(y, scoring):
    assert np.mean([beats_the_baseline(y, 0, scoring, seed) for seed in range(100)]) <= 0.03
    assert np.mean([beats_the_baseline(y, 2, scoring, seed) for seed in range(20)]) >= 0.9


def test_repeats_add_no_evidence():
    rng = np.random.default_rng(0)
    data, losses = ml.Dataset(rng.normal(size=(50, 2)), rng.normal(size=50)), rng.random(50)
    scorer = make_scorer("error", data.y, classes=False)
    for repeats in (1, 4):
        splits = split_rows(data, repeats=repeats)
        rows = np.concatenate([test for _, test in splits])
        spread = PairedTest.on(data, splits, scorer).standard_error(losses[rows])
        assert spread == pytest.approx(losses.std(ddof=1) / np.sqrt(50))
