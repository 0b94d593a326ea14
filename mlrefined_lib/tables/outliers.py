"""Wild cells: values so far from the rest of their column that they are likely to be mistakes."""

import numpy as np

from ..core.arrays import Floats, Indices, Mask

PLACEHOLDERS = (-99999, -9999, -999, -99, 999, 9999, 99999, 999999)
FAR = 6  # times as far from the median as the furthest ordinary value
MOST_WILD = 0.05  # the share of a column that can be wild, unless it is one placeholder
FEWEST_ROWS = 8  # that differ from the commonest value, to show what is ordinary


def may_have_wild_cells(X: Floats, columns: int) -> Mask:
    """A quick screen: the columns with a placeholder, or with a wide gap between their values."""
    ordered = np.sort(X, axis=0)
    low, high = ordered[0], np.fmax.reduce(ordered, axis=0)
    widest = np.fmax.reduce(np.diff(ordered, axis=0), axis=0, initial=0)
    share = _how_far(columns) / (_how_far(columns) + 14)
    return (
        (widest > share * (high - low)) | np.isin(low, PLACEHOLDERS) | np.isin(high, PLACEHOLDERS)
    )


def wild_cells(x: Floats, columns: int) -> Mask:
    """The wild cells of one of so many columns. The more there are, the more it takes."""
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    if len(values) < 3:
        return np.zeros(len(x), dtype=bool)
    far = _how_far(columns)
    above = _count_wild(values, counts, far) or _ends_in_placeholder(values, counts)
    values, counts = values[: len(values) - above][::-1], counts[: len(counts) - above][::-1]
    below = _count_wild(-values, counts, far) or _ends_in_placeholder(values, counts)
    if not below and values[-1] > 0:  # metres among centimetres stand out as logarithms
        below = _count_wild(-values, counts, far / 2)
        below = min(below, _count_wild(-np.log(values), counts, far))
    return (x > values[0]) | (x < values[-1 - below])


def _how_far(columns: int) -> float:
    """FAR, raised for a wide table, in which some honest column will have a lone extreme."""
    return float(FAR * max(1, columns / 30) ** 0.5)


def _count_wild(values: Floats, counts: Indices, far: float) -> int:
    """How many of the largest distinct values lie beyond a gap that the tail cannot explain."""
    if len(values) < 3:
        return 0
    rows_above = np.cumsum(counts[::-1])[:-2]
    k = np.arange(np.sum(rows_above <= max(1, MOST_WILD * counts.sum()))) + 1
    last = len(values) - 1 - k  # the largest ordinary value, if k are wild
    median, quartile = (np.interp(q * last, np.arange(len(values)), values) for q in (0.5, 0.75))
    reach = values[last] - median
    # In a long tail each value can be several times the one before. Normal data have about 4 here.
    with np.errstate(all="ignore"):
        tail = reach / (quartile - median)
        limit = np.maximum(reach, np.diff(values).min()) * far * np.maximum(1, tail / 4) ** 1.5
    wild = values[last + 1] - median > limit
    bottom = np.interp(0.05 * last, np.arange(len(values)), values)  # it may be wild there too
    wild &= values[last + 1] - values[last] > far / 3 * (values[last] - bottom)
    wild &= counts.sum() - rows_above[k - 1] - counts.max() >= FEWEST_ROWS
    return int(k[wild].max(initial=0))


def _ends_in_placeholder(values: Floats, counts: Indices) -> int:
    """1 if the last value is one such as -999, further from the rest than they spread; else 0."""
    if len(values) < 3 or values[-1] not in PLACEHOLDERS or counts[:-1].sum() < 3:
        return 0
    return int(abs(values[-1] - values[-2]) > np.ptp(values[:-1]))
