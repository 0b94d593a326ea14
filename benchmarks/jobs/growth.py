"""How each method's time and memory grow with the points and with the features."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import mlrefined_lib as ml

from ..harness import Measurement, Table, duration, measure, size

Method = Callable[[ml.Dataset], object]
QUANTITY, CLASSES = "regression", "classification"
GAUSSIAN, FOREST = ml.svm(kernel="gaussian"), ml.random_forest(trees=10)

# Each method's kind of target, and the call. Forward searches stop at ten features.
LINEAR: dict[str, tuple[str, Method]] = {
    "boosting": (QUANTITY, partial(ml.boosting, rounds=10)),
    "boosting, softmax": (CLASSES, partial(ml.boosting, rounds=10)),
    "lasso": (QUANTITY, ml.regularization_path),
    "ℓ1 softmax": (CLASSES, ml.regularization_path),
    "ridge": (QUANTITY, partial(ml.regularization_path, penalty="l2_squared")),
    "best subset": (QUANTITY, partial(ml.best_subset, max_size=10)),
    "F test": (CLASSES, partial(ml.filter_ranking, score="f_test")),
    "mutual information": (CLASSES, partial(ml.filter_ranking, score="mutual_information")),
    "Gram-Schmidt": (QUANTITY, partial(ml.gram_schmidt, max_size=10)),
    "forward selection": (QUANTITY, partial(ml.forward_selection, max_size=10)),
    "tree, depth 6": (CLASSES, partial(ml.tree_selection, max_depth=6)),
    "ridge RFE, by halves": (QUANTITY, partial(ml.rfe, step=0.5)),
    "SVM-RFE, by halves": (CLASSES, partial(ml.rfe, step=0.5)),
    "ℓ1-SVM": (CLASSES, ml.l1_svm),
    "ℓ0-SVM": (CLASSES, ml.l0_svm),
}
OTHERS: dict[str, tuple[str, Method]] = {
    "backward elimination": (QUANTITY, ml.backward_elimination),
    "kernel RFE, by halves": (CLASSES, partial(ml.rfe, learner=GAUSSIAN, step=0.5)),
    "scaling factors, Gaussian": (CLASSES, partial(ml.scaling_factors, learner=GAUSSIAN)),
    "forest, 20 trees": (QUANTITY, ml.random_forest(trees=20).fit),
    "boosted trees, 10 rounds": (QUANTITY, ml.boosted_trees(rounds=10).fit),
    "permutation ranking": (
        QUANTITY,
        partial(ml.permutation_ranking, learner=FOREST, permutations=1),
    ),
    "mRMR": (QUANTITY, partial(ml.mrmr, max_size=10)),
    "ReliefF": (CLASSES, ml.relief),
    "Boruta": (CLASSES, ml.boruta),
    "Shapley ranking": (QUANTITY, partial(ml.shapley_ranking, learner=ml.linear_model())),
    "group lasso": (QUANTITY, partial(ml.regularization_path, penalty="group_l1")),
    "MCP": (QUANTITY, partial(ml.regularization_path, penalty="mcp")),
    "stochastic gates": (QUANTITY, ml.stochastic_gates),
}
P, N = 200, 50


def _measure(task: str, method: Method, P: int, N: int) -> Measurement:
    data = ml.make_correlated(P, N, true_features=20, task=task)
    small = ml.make_correlated(40, 10, task=task)
    with warnings.catch_warnings():
        warnings.simplefilter("error", ml.ConvergenceWarning)
        return measure(lambda: method(data), warm_up=lambda: method(small))


def _growth() -> Table:
    columns = ["Method", "Time", "Memory", "10 P: time", "memory", "10 N: time", "memory"]
    table = Table(f"Growth from {P} × {N}", columns)
    for name, entry in (LINEAR | OTHERS).items():
        base = _measure(*entry, P, N)
        row = [name, duration(base.seconds), size(base.megabytes)]
        for grown in (_measure(*entry, 10 * P, N), _measure(*entry, P, 10 * N)):
            row += [
                f"×{grown.seconds / base.seconds:.1f}",
                f"×{grown.megabytes / base.megabytes:.1f}",
            ]
        table.rows.append(row)
    return table


def _at_full_size(P: int, N: int) -> Table:
    table = Table(f"At {P:,} × {N:,}", ["Method", "CPU time", "Peak memory, in sizes of X"])
    for name, entry in LINEAR.items():
        try:
            run = _measure(*entry, P, N)
        except (ValueError, ml.ConvergenceWarning) as refusal:
            table.rows.append([name, f"**{refusal}**", ""])
            continue
        copies = run.megabytes / (8 * P * N / 1e6)
        shown = f"{copies:.1f}" if copies < 4 else f"**{copies:.1f}**"
        table.rows.append([name, duration(run.seconds), shown])
    table.notes.append("Target: under 4 sizes of X. Misses are in bold.")
    return table


def run() -> Iterator[Table]:
    yield _growth()
    yield _at_full_size(100_000, 100)
    yield _at_full_size(200, 50_000)
