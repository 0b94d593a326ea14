"""Random forests and boosted trees against scikit-learn's, on held-out points."""

import numpy as np
from sklearn import ensemble

import mlrefined_lib as ml

from ..harness import Contest, measure

HELD_OUT = 5_000


def problem(P, N, task):
    """Training and test rows of a target that has curves and a product, as well as lines."""
    data = ml.make_correlated(P + HELD_OUT, N, true_features=min(20, N // 2))
    X = data.X
    y = data.y + data.y.std() * (np.abs(X[:, 0]) + X[:, 1] * X[:, 2] / 2)
    y = y if task == "regression" else (y > np.median(y)).astype(int)
    return X[:P], y[:P], X[P:], y[P:]


def contest(title, learner, peer, shape, task, *, speed, slack):
    X, y, X_test, y_test = problem(*shape, task)

    def timed(model):
        return measure(
            lambda: model.fit(X, y), warm_up=lambda: model.fit(X[:99], y[:99]), memory=False
        )

    def error(fit):
        return np.mean((fit.result.predict(X_test) - y_test) ** 2)

    ours, theirs = timed(learner), timed(peer)
    table = Contest(
        f"{title}, {task}, {shape[0]:,} × {shape[1]}", ours, "Test error", f"{error(ours):.4g}"
    )
    close = error(ours) <= (1 + slack) * error(theirs)
    name = f"scikit-learn `{type(peer).__name__}`"
    ratio = table.add(name, theirs, f"{error(theirs):.4g}", agrees=bool(close))
    table.target(
        f"its error within {slack:.0%}, at {speed:.2g} times its speed",
        met=close and ratio >= speed,
    )
    return table


def run():
    forests = ensemble.RandomForestRegressor, ensemble.RandomForestClassifier
    boosters = ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier
    for task, forest, booster in zip(
        ("regression", "classification"), forests, boosters, strict=True
    ):
        for shape, trees, speed in [((500, 13), 200, 2), ((10_000, 100), 50, 1)]:
            features = 1 / 3 if task == "regression" else "sqrt"
            peer = forest(trees, max_features=features, random_state=0)
            ours = ml.random_forest(trees=trees)
            yield contest(
                f"Forest of {trees} trees", ours, peer, shape, task, speed=speed, slack=0.03
            )
        peer = booster(early_stopping=False, random_state=0)
        yield contest(
            "Boosted trees", ml.boosted_trees(), peer, (10_000, 100), task, speed=1 / 3, slack=0.05
        )
