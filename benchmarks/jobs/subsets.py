"""The best subset of every size by branch and bound, against R's leaps and abess."""

import math
import shutil
import subprocess
from collections.abc import Iterator

import numpy as np
from abess import LinearRegression

import mlrefined_lib as ml

from ..harness import Contest, Measurement, Table, measure

P, N = 500, 30

# Prints the least CPU time of three searches, then a row of 0s and 1s for each size.
LEAPS = """
table <- as.matrix(read.table(file("stdin")))
X <- table[, -1]
search <- function() leaps::regsubsets(X, table[, 1], nvmax = ncol(X), method = "exhaustive")
found <- search()
cat(min(replicate(3, sum(system.time(search())[1:2]))), "\\n")
write.table(1 * summary(found)$which[, colnames(X)], row.names = FALSE, col.names = FALSE)
"""


def by_leaps(X, y):
    """The subsets of sizes 1 to N, and the time of `regsubsets` alone. None without R's leaps."""
    probe = ["Rscript", "-e", "library(leaps)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        return None
    table = "\n".join(" ".join(map(repr, row)) for row in np.column_stack([y, X]).tolist())
    printed = subprocess.check_output(["Rscript", "-e", LEAPS], input=table + "\n", text=True)
    seconds, *rows = printed.splitlines()
    return Measurement([np.flatnonzero(row) for row in np.loadtxt(rows)], float(seconds), math.nan)


def by_abess(Z, y):
    """One subset for each size. Asked for several sizes at once, abess keeps only one."""
    return [np.flatnonzero(LinearRegression(support_size=[k]).fit(Z, y).coef_) for k in range(1, N)]


def excess_costs(path, subsets, Z, y):
    """For each size, how far a subset's refitted cost lies above ours, as a fraction."""
    fits = [(Z[:, S], ml.linear_model().fit(Z[:, S], y)) for S in subsets]
    costs = [np.mean((model.predict(columns) - y) ** 2) for columns, model in fits]
    return np.array(costs) / path.criterion[1:N] - 1


def run() -> Iterator[Table]:
    columns = ["Correlation", "Branches", "Sizes at which abess misses the optimum", "Worst excess"]
    misses = Table(f"Where abess's subset is not the best, {P} × {N}", columns)
    for correlation in (0.6, 0.9):
        data = ml.make_correlated(P, N, true_features=20, correlation=correlation)
        Z, y = ml.normalise(data.X), data.y
        ours = measure(
            lambda data=data: ml.best_subset(data),
            warm_up=lambda data=data: ml.best_subset(data, max_size=2),
        )
        peer = measure(lambda Z=Z, y=y: by_abess(Z, y))
        path = ours.result
        excess = excess_costs(path, peer.result, Z, y)
        missed = 1 + np.flatnonzero(excess > 1e-9)
        if path.approximate or excess.min() < -1e-9:
            misses.failures.append("best_subset did not find the optimum")
        sizes = ", ".join(map(str, missed)) or "none"
        branches = f"{path.details['branches']:,}"
        misses.rows.append([correlation, branches, sizes, f"{excess.max():.1%}"])

        title = f"Best subset of every size, {P} × {N}, correlation {correlation}"
        contest = Contest(title, ours, "Optimal sizes", f"{N - 1} of {N - 1}")
        if leaps := by_leaps(data.X, y):
            same = [np.array_equal(S, path[k].support) for k, S in enumerate(leaps.result, 1)]
            optimal = f"{sum(same[: N - 1])} of {N - 1}"
            ratio = contest.add("R's leaps", leaps, optimal, agrees=all(same))
            contest.target("twice as fast as leaps, with the same subsets", met=ratio >= 2)
        else:
            contest.notes.append("R's leaps was not measured: install r-cran-leaps.")
        optimal = f"{N - 1 - len(missed)} of {N - 1}"
        contest.add("abess", peer, optimal, agrees="no" if len(missed) else True)
        yield contest
    yield misses
