"""Exact Shapley values against shap's, and sampled ones against their stated errors."""

import numpy as np
import shap
from sklearn.ensemble import GradientBoostingRegressor

import mlrefined_lib as ml
from mlrefined_lib.learners.shapley import shapley_values

from ..harness import Contest, Table, measure

POINTS, BACKGROUND = 30, 25


def models():
    """Each entry: a name, a function of rows, and the rows in a random order."""
    rng = np.random.default_rng(0)
    diabetes, wine = ml.load_dataset("diabetes"), ml.load_dataset("wine")
    X, Z = rng.permutation(diabetes.X), rng.permutation(ml.normalise(wine.X)[:, :9])
    forest = ml.random_forest(trees=10).fit(diabetes)
    theirs = GradientBoostingRegressor(random_state=0).fit(diabetes.X, diabetes.y)
    svm = ml.svm(kernel="gaussian").fit(ml.normalise(wine.X)[:, :9], wine.y == wine.y[0])
    return [
        ("our forest, 10 features", forest.predict, X),
        ("scikit-learn's boosted trees, 10 features", theirs.predict, X),
        ("our Gaussian SVM, 9 features", svm.decision_function, Z),
    ]


def exact_contest(name, f, X):
    points, background = X[:POINTS], X[-BACKGROUND:]
    explainer = shap.explainers.Exact(f, shap.maskers.Independent(background))

    def explain(rows):
        return shapley_values(f, rows, background=background, orders="all")

    ours = measure(lambda: explain(points), warm_up=lambda: explain(points[:1]), memory=False)
    peer = measure(
        lambda: explainer(points, silent=True), warm_up=lambda: explainer(points[:1]), memory=False
    )
    gap = max(
        np.abs(ours.result - peer.result.values).max(),
        np.abs(ours.result.base_value - peer.result.base_values).max(),
    )
    title = f"Exact Shapley values, {name}, {POINTS} points, {BACKGROUND} background rows"
    contest = Contest(title, ours, "Largest difference", "")
    contest.add("shap's exact explainer", peer, f"{gap:.0e}", agrees=bool(gap < 1e-8))
    contest.target("the same values to 1e-8", met=gap < 1e-8)
    return contest


def coverage(cases):
    columns = ["Model", "Orders", "Values", "Within 2 errors", "Within 3", "Error / mean size"]
    table = Table("Sampled Shapley values against exact ones", columns)
    for name, f, X, exact in cases:
        for orders in (100, 400, 1600):
            phi = shapley_values(f, X[:POINTS], background=X[-BACKGROUND:], orders=orders)
            gaps, errors = np.abs(phi - exact), phi.standard_errors
            counted = (gaps > 1e-10) | (errors > 1e-10)  # leave out what sampling gets exactly
            two, three = (np.mean((gaps <= z * errors)[counted]) for z in (2, 3))
            size = f"{np.sqrt(np.mean(gaps**2)) / np.abs(exact).mean():.1%}"
            table.rows.append([name, orders, counted.sum(), f"{two:.1%}", f"{three:.1%}", size])
            if two < 0.88:
                table.failures.append(f"{name}, {orders} orders: the standard errors are too small")
    table.notes.append(
        "Normal errors of known size would give 95.4% and 99.7%. The last column is the root mean"
        " square error over the mean absolute Shapley value. Under 88% within 2 fails the run."
    )
    return table


def run():
    cases = []
    for name, f, X in models():
        contest = exact_contest(name, f, X)
        cases.append((name, f, X, contest.ours.result))
        yield contest
    yield coverage(cases)
