"""Stochastic gates on Weston's nonlinear problem, and how their time and memory grow."""

from functools import partial

import mlrefined_lib as ml

from ..harness import Table, duration, measure, size
from ..weston import BASELINES, NONLINEAR, TEST_POINTS, nonlinear_trial, percentages, two_from

TRIALS, POINTS, TARGET = 50, 100, 90


def forest_pair(data):
    return ml.random_forest().fit(data).importances.argsort()[-2:]


METHODS = BASELINES | {
    "Random forest, by impurity": forest_pair,
    "Scaling factors, Gaussian": NONLINEAR["Scaling factors, Gaussian"],
    "Stochastic gates": two_from(ml.stochastic_gates),
}


def recovery():
    title = f"Stochastic gates: Weston's nonlinear problem, 2 of 52 features, {POINTS} points"
    table, found = Table(title, ["Method", "Test error, %", "True pair, %"]), {}
    for name, select in METHODS.items():
        error, spread, found[name] = percentages(nonlinear_trial, select, POINTS, TRIALS)
        table.rows.append([name, f"{error:.1f} ± {spread:.1f}", f"{found[name]:.0f}"])
    met = found["Stochastic gates"] >= TARGET
    table.notes += [
        f"Means of {TRIALS} trials, with standard errors. Every method has its default settings,"
        " and the columns are shuffled. The gates' defaults were chosen on other draws of this"
        " problem, and on other problems. A Gaussian SVM is retrained on the two features and"
        f" tested on {TEST_POINTS:,} new points.",
        f"Target: the true pair in {TARGET}% of trials. **{'Met' if met else 'Missed'}.**",
    ]
    return table


def growth():
    table = Table("Stochastic gates at ten times P or N", ["P × N", "CPU time", "Peak memory"])
    warm_up = partial(ml.stochastic_gates, ml.make_xor(20), steps=1)
    for P, N in [(1000, 50), (10_000, 50), (1000, 500)]:
        cost = measure(partial(ml.stochastic_gates, ml.make_correlated(P, N)), warm_up=warm_up)
        table.rows.append([f"{P:,} × {N}", duration(cost.seconds), size(cost.megabytes)])
    return table


def run():
    yield recovery()
    yield growth()
