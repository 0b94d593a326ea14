"""Columns to distrust: identifiers, codes, and those that give the target away."""

import math
import re
from collections.abc import Mapping

import numpy as np

from ..core.arrays import Floats, Indices, Labels, Mask
from ..core.categories import Category
from ..core.normalisation import Normaliser

MOST_LEVELS = 100  # more than this, and a category is used only if asked for
GIVES_AWAY = 0.98  # the share of the target's variation that one column must explain
SAMPLE = 2000  # rows enough to see that
ID_NAME = re.compile(r"^(id|uuid|guid)\b|\b(id|uuid|guid|identifier)$|^(row ?names?|unnamed 0)$")
COUNTER_NAME = re.compile(r"\b(no|nr|num|number|key|code)$|^(index|row|obs|case|sample|)$")
CODE_NAME = re.compile(r"\b(zip|zipcode|postcode|plz|code)\b")
SUBJECT_NAME = re.compile(r"(subject|patient|participant|person|user|customer)( (no|nr|number))?")
TIME_NAME = re.compile(r"\b(year|month|week|day|date|time|age)s?\b")
PLACEHOLDERS = (-9999, -999, -99, 999, 9999, 99999)


def words(name: str) -> str:
    """A column's name as lower-case words: PassengerId becomes "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def why_identifier(name: str, column: Floats | Category) -> str | None:
    """The reason to think that a column labels the rows and does not describe them."""
    if isinstance(column, Category):
        K, P = len(column.levels), int((column.codes >= 0).sum())
        if ID_NAME.search(words(name)):
            return "named like one"
        if K == P >= 5 or max(10, P / 2) < K:
            return f"{K:,} different texts in {P:,} rows"
        return None
    if column[0] % 1 > 0:  # settles most measurements at once
        return None
    values = column[~np.isnan(column)]
    if (values % 1).any():
        return None
    P, distinct, title = len(values), len(np.unique(values)), words(name)
    if ID_NAME.search(title):
        return "named like one"
    if distinct < P or P < 5 or TIME_NAME.search(title):
        return None
    if P >= 10 and np.ptp(values) < 1.1 * P:
        return "it numbers the rows"
    return "a different number in every row" if COUNTER_NAME.search(title) else None


def looks_like_codes(name: str, values: Floats) -> bool:
    """Whether whole numbers are named as labels are, like a postcode."""
    return bool(CODE_NAME.search(words(name))) and not (values % 1 > 0).any()


def names_subjects(name: str) -> bool:
    """Whether a column's name suggests that rows with the same value belong together."""
    return SUBJECT_NAME.fullmatch(words(name)) is not None


def placeholder(values: Floats) -> int | None:
    """A value such as -999 that lies far from the rest, as a stand-in for a gap would."""
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if extreme in PLACEHOLDERS:
            rest = values[(values != extreme) & ~np.isnan(values)]
            if len(rest) >= 3 and np.abs(rest - extreme).min() > np.ptp(rest):
                return int(extreme)
    return None


def giveaways(columns: Mapping[str, Floats | Category], y: Labels, *, classes: bool) -> list[str]:
    """The columns that by themselves predict the target almost perfectly."""
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:SAMPLE])
    y = np.unique(y[rows], return_inverse=True)[1] if classes else y[rows]
    if len(y) < 6 or (y == y[0]).all():
        return []
    numeric = [name for name, column in columns.items() if not isinstance(column, Category)]
    found = {
        name
        for name, column in columns.items()
        if isinstance(column, Category) and _levels_tell(column.codes[rows], y, classes)
    }
    for start in range(0, len(numeric), 500):
        names = numeric[start : start + 500]
        X = np.column_stack([np.asarray(columns[name])[rows] for name in names])
        tells = _separates(X, y, len(columns)) if classes else _tracks(X, y)
        found |= {names[n] for n in np.flatnonzero(tells)}
    return [name for name in columns if name in found]


def _levels_tell(codes: Indices, y: Labels, classes: bool) -> bool:
    """Whether knowing the level removes nearly all the error of the best constant guess."""
    codes = np.unique(codes, return_inverse=True)[1]  # a gap is a level too
    if codes.max() >= len(y) / 2:
        return False
    if classes:
        table = np.zeros((codes.max() + 1, y.max() + 1))
        np.add.at(table, (codes, y), 1)
        left, whole = len(y) - table.max(axis=1).sum(), len(y) - table.sum(axis=0).max()
    else:
        means = np.bincount(codes, y) / np.bincount(codes)
        left, whole = np.var(y - means[codes]), np.var(y)
    return bool(left <= (1 - GIVES_AWAY) * whole)


def _tracks(X: Floats, y: Labels) -> Mask:
    """Columns that rise or fall with y: in value, or in rank, as its logarithm would."""
    import pandas as pd

    table = np.column_stack([X, y])
    tells = np.zeros(X.shape[1], dtype=bool)
    for values in (table, pd.DataFrame(table).rank().to_numpy()):
        Z = Normaliser.fit(values).apply(values)
        present = np.maximum((~np.isnan(X)).sum(axis=0), 1)
        tells |= (Z[:, -1] @ Z[:, :-1]) ** 2 / (present * len(y)) >= GIVES_AWAY
        if len(y) < 12:  # so few ranks can agree by chance
            break
    return tells


def _separates(X: Floats, y: Indices, tries: int) -> Mask:
    """Columns whose classes barely overlap, or that are filled in for one class alone."""
    counts = np.bincount(y)
    orderings = math.lgamma(len(y) + 1) - sum(math.lgamma(count + 1) for count in counts)
    if orderings - math.lgamma(len(counts) + 1) < math.log(100 * tries):
        return np.zeros(X.shape[1], dtype=bool)  # chance would separate so few rows
    gaps = np.isnan(X)
    Z = Normaliser.fit(X).apply(X)
    ranges = [
        np.quantile(Z[y == c], [0.005, 0.995], axis=0, method="nearest") for c in range(len(counts))
    ]
    low, high = np.sort(ranges, axis=0).transpose(1, 0, 2)  # each (classes, columns)
    apart = (low[1:] > high[:-1]).all(axis=0)
    for c in range(len(counts)) if len(counts) == 2 else ():
        apart |= (gaps == (y == c)[:, None]).all(axis=0)
    return apart
