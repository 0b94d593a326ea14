"""mRMR, ReliefF and Boruta against mrmr-selection, skrebate and BorutaPy."""

import numpy as np
import pandas as pd
from boruta import BorutaPy
from mrmr import mrmr_classif, mrmr_regression
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from skrebate import ReliefF

import mlrefined_lib as ml

from ..harness import Contest, measure

TASKS = ("classification", "regression")
TABLES = 2  # for Boruta, whose answer and time vary from one table to the next


def known_truth(task, seed):
    """500 × 50. Eight features matter: four lines, a curve, a product and a noisy copy."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(500, 50))
    X[:, 7] = X[:, 0] + 0.5 * X[:, 7]
    y = X[:, :4] @ [1, 0.8, 0.6, 0.4] + 1.5 * np.abs(X[:, 4]) + 1.5 * X[:, 5] * (X[:, 6] + 0.5)
    y += 0.5 * rng.normal(size=500)
    return X, y if task == "regression" else (y > np.median(y)).astype(int)


def their_boruta(X, y, task, rounds=100):
    """BorutaPy with trees of depth 5, their number automatic, and √N features a split, as ours."""
    forest = RandomForestRegressor if task == "regression" else RandomForestClassifier
    trees = forest(max_depth=5, max_features="sqrt")
    search = BorutaPy(trees, n_estimators="auto", max_iter=rounds, random_state=0)
    return np.flatnonzero(search.fit(X, y).support_)


def recovery(found):
    """How many true features were confirmed, and how many false ones."""
    confirmed = np.concatenate(found)
    return int((confirmed < 8).sum()), int((confirmed >= 8).sum())


def boruta_contest(task):
    tables = [known_truth(task, seed) for seed in range(TABLES)]
    ours = measure(
        lambda: recovery([ml.boruta(*table).details["confirmed"] for table in tables]),
        warm_up=lambda: ml.boruta(tables[0][0][:50, :2], tables[0][1][:50]),
        memory=False,
    )
    peer = measure(
        lambda: recovery([their_boruta(*table, task) for table in tables]),
        warm_up=lambda: their_boruta(*tables[0], task, rounds=2),
        memory=False,
    )
    title, column = f"Boruta, {task}, {TABLES} tables of 500 × 50", f"True of {8 * TABLES}, false"
    contest = Contest(title, ours, column, "{}, {}".format(*ours.result))
    (true, false), (their_true, their_false) = ours.result, peer.result
    as_good = true - false >= their_true - their_false
    words = "no more mistakes" if as_good else "more mistakes"
    ratio = contest.add("BorutaPy", peer, f"{their_true}, {their_false}", agrees=words)
    contest.target("BorutaPy's recovery, 3 times as fast", met=as_good and ratio >= 3)
    return contest


def their_relief(X, y, task):
    return ReliefF().fit(X, y).top_features_[:10].tolist()


def their_mrmr(X, y, task):
    rank = mrmr_regression if task == "regression" else mrmr_classif
    return rank(pd.DataFrame(X), pd.Series(y), K=10, n_jobs=1, show_progress=False)


def ranking_contest(title, method, name, theirs, task):
    data = ml.make_correlated(1_000, 100, true_features=10, task=task)
    X, y = np.array(data.X), np.array(data.y)
    ours = measure(lambda: method(X, y).order[:10].tolist())
    peer = measure(
        lambda: theirs(X, y, task), warm_up=lambda: theirs(X[:40, :12], y[:40], task), memory=False
    )
    contest = Contest(f"{title}, {task}, 1,000 × 100", ours, "First three", str(ours.result[:3]))
    same = ours.result == peer.result
    ratio = contest.add(name, peer, str(peer.result[:3]), agrees=same)
    contest.target("the same top ten, 10 times as fast", met=same and ratio >= 10)
    return contest


def run():
    for task in TASKS:
        yield ranking_contest("mRMR", ml.mrmr, "mrmr-selection", their_mrmr, task)
        yield ranking_contest("ReliefF", ml.relief, "skrebate", their_relief, task)
        yield boruta_contest(task)
