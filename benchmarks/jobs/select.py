"""The model from `select_features` against the best of three of scikit-learn's, on real tables.

The tables come from ISLP, the package of An Introduction to Statistical Learning (James et al.).
"""

import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlrefined_lib as ml

from ..harness import Table

TRAINING_SHARE, MOST_ROWS = 0.7, 3_000
TABLES = {  # the target, then any leaks and identifiers
    "Auto": ["mpg", "name"],
    "Bikeshare": ["bikers", "casual", "registered"],
    "Boston": ["medv"],
    "Carseats": ["Sales"],
    "College": ["Apps"],
    "Credit": ["Balance", "ID"],
    "Hitters": ["Salary"],
    "Wage": ["wage", "logwage"],
    "Caravan": ["Purchase"],
    "Default": ["default"],
    "OJ": ["Purchase"],
    "Publication": ["status"],
}


def split(name):
    """The training rows and the held-out rows."""
    target, *dropped = TABLES[name]
    folder = Path(find_spec("ISLP").origin).parent / "data"  # importing it would load PyTorch
    frame = pd.read_csv(folder / f"{name}.csv").drop(columns=dropped).dropna(subset=target)
    task = "classification" if frame[target].nunique() == 2 else "regression"
    data = ml.read_table(frame, target, task=task)
    rows = np.random.default_rng(0).permutation(len(data.y))
    cut = min(round(TRAINING_SHARE * len(rows)), MOST_ROWS)
    return data.rows(np.sort(rows[:cut])), data.rows(np.sort(rows[cut:]))


def errors(model, train, test):
    """The squared error; or for classes the balanced and the plain, each at its own threshold."""
    if not train.has_classes:
        return [float(np.mean((model.predict(test.X) - test.y) ** 2))]
    labels, counts = np.unique(train.y, return_counts=True)
    shares = model.predict_proba(test.X)
    wrong = labels[(shares / counts).argmax(axis=1)] != test.y
    balanced = np.mean([wrong[test.y == label].mean() for label in labels])
    return [float(balanced), float(np.mean(labels[shares.argmax(axis=1)] != test.y))]


def peer_errors(name):
    """Each peer's errors, with its default settings and every column."""
    train, test = split(name)
    if train.has_classes:
        lasso = linear_model.LogisticRegressionCV(
            Cs=np.logspace(-3, 1, 9),
            l1_ratios=[1],
            solver="liblinear",
            scoring="neg_log_loss",
            random_state=0,
            use_legacy_attributes=False,
        )
        forest, booster = ensemble.RandomForestClassifier, ensemble.HistGradientBoostingClassifier
    else:
        lasso = linear_model.LassoCV(max_iter=10_000)
        forest, booster = ensemble.RandomForestRegressor, ensemble.HistGradientBoostingRegressor
    peers = {
        "lasso": make_pipeline(SimpleImputer(), StandardScaler(), lasso),
        "forest": forest(random_state=0),
        "boosting": booster(random_state=0),
    }
    return {key: errors(peer.fit(train.X, train.y), train, test) for key, peer in peers.items()}


def our_errors(name):
    """Our errors, the method, the columns kept and on offer, the training rows and the seconds."""
    train, test = split(name)
    start = time.process_time()
    result = ml.select_features(train)
    seconds = time.process_time() - start
    columns = len(result.model.columns), len(set(train.sources))
    return errors(result.model, train, test), result.method, *columns, len(train.y), seconds


def run():
    header = [
        "Table",
        "Rows",
        "Method",
        "Columns",
        "CPU time",
        "Error",
        "Ours",
        "Best peer",
        "Ratio",
    ]
    table, ratios, kept = Table("`select_features` on real tables", header), [], []
    for name in TABLES:
        (ours, method, used, columns, rows, seconds), peers = our_errors(name), peer_errors(name)
        about = [name, f"{rows:,}", method, f"{used} of {columns}", f"{seconds:.1f} s"]
        own = []
        for k, kind in enumerate(["squared"] if len(ours) == 1 else ["balanced", "plain"]):
            best, peer = min((found[k], key) for key, found in peers.items())
            own.append(ours[k] / best)
            cells = [kind, f"{ours[k]:.4g}", f"{best:.4g} ({peer})", f"{own[-1]:.2f}"]
            table.rows.append([*([""] * len(about) if k else about), *cells])
        ratios.append([own[0], own[-1]])
        kept.append(used / columns)
    table.notes.append(
        "The best peer is picked on the held-out rows, which favours the peers. For classes, every"
        " model's probabilities are cut at the class's usual share for the balanced error, and at"
        f" a half for the plain one. On average we keep {np.mean(kept):.0%} of the columns."
    )
    for kind, column in zip(["balanced", "plain"], np.transpose(ratios), strict=True):
        mean = np.exp(np.log(column).mean())
        met = mean <= 1 and column.max() <= 1.5
        table.notes.append(
            f"With the {kind} error for classes, the ratios have a geometric mean of {mean:.3f}"
            f" and reach {column.max():.2f}. Target: at most 1 and 1.5."
            f" **{'Met' if met else 'Missed'}.**"
        )
    yield table
