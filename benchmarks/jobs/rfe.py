"""Linear SVM-RFE, one feature at a time, against scikit-learn."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

import mlrefined_lib as ml

from ..harness import Contest, Table, measure


def run() -> Iterator[Table]:
    yield race(7129, target=75)
    yield race(3000, target=25)


def race(N: int, target: int) -> Contest:
    data = ml.make_correlated(72, N, true_features=20, task="classification")
    X, y = ml.normalise(data.X), data.y
    ours = measure(lambda: ml.rfe(X, y), warm_up=lambda: ml.rfe(X[:, :100], y))
    # At its default tolerance SVC is inexact enough to drop other features than the weakest.
    theirs = RFE(SVC(kernel="linear", tol=1e-8), n_features_to_select=1)
    peer = measure(
        lambda: theirs.fit(X, y), warm_up=lambda: theirs.fit(X[:, :100], y), memory=False
    )
    order = np.argsort(peer.result.ranking_)
    same = int(np.sum(order == ours.result.order))
    title = f"Linear SVM-RFE, one feature at a time, 72 × {N:,}"
    contest = Contest(title, ours, "Ranks equal to ours", "")
    agrees = set(order[:20]) == set(ours.result.order[:20])
    ratio = contest.add("scikit-learn RFE(SVC), tol 1e-8", peer, f"{same:,}", agrees=agrees)
    contest.target(
        f"{target} times scikit-learn, with the same 20 features", met=ratio >= target and agrees
    )
    return contest
