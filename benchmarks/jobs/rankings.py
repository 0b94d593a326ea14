"""A filter and a fully grown tree, against scikit-learn's."""

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.tree import DecisionTreeClassifier

import mlrefined_lib as ml

from ..harness import Contest, measure


def run():
    wide = ml.make_correlated(200, 50_000, true_features=20, task="classification")
    ours = measure(lambda: ml.filter_ranking(wide, score="f_test").details["scores"])
    peer = measure(lambda: f_classif(wide.X, wide.y)[0])
    contest = Contest("F filter, 200 × 50,000", ours, "Largest F", f"{ours.result.max():.4f}")
    same = np.allclose(ours.result, peer.result)
    ratio = contest.add("scikit-learn `f_classif`", peer, f"{peer.result.max():.4f}", agrees=same)
    contest.target("1.5 times scikit-learn", met=ratio >= 1.5)
    yield contest

    tall = ml.make_correlated(10_000, 100, true_features=20, task="classification")
    ours = measure(lambda: ml.tree_selection(tall).details["importances"])
    peer = measure(
        lambda: DecisionTreeClassifier(random_state=0).fit(tall.X, tall.y).feature_importances_
    )
    title = "Fully grown tree, 10,000 × 100"
    contest = Contest(title, ours, "Largest importance", f"{ours.result.max():.3f}")
    same = np.allclose(ours.result, peer.result, atol=0.01)  # tied splits go different ways
    name = "scikit-learn `DecisionTreeClassifier`"
    contest.add(name, peer, f"{peer.result.max():.3f}", agrees=same)
    yield contest
