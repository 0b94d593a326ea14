"""The share of each column's variance that y explains, from one product with the raw table."""

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.normalisation import Normaliser


def explained_shares(
    X: Floats, normaliser: Normaliser, y: Floats, classes: bool
) -> tuple[Floats, Mask]:
    """What `split_variance` calls `explained`, and the columns for which it is accurate.

    Weights that sum to zero cancel a column's mean, so X needs no normalised copy.
    """
    P, std = len(X), normaliser.std
    if classes and y.max() > 1:
        members = y == np.arange(y.max() + 1)[:, None]
        counts = members.sum(axis=1, keepdims=True)
        contrasts = (members / counts - 1 / P) * np.sqrt(counts / P)
    else:  # the means of two classes lie on a line in y
        contrasts = (y - y.mean())[None] / (P * y.std())
    with np.errstate(all="ignore"):
        explained = np.sum((contrasts @ X / std) ** 2, axis=0)
    # Digits are lost to a large offset, to tiny units, and in a share near 0 or 1. A gap or an
    # overflow leaves NaN or infinity, which fails these tests too.
    ordinary = (np.abs(normaliser.mean) / 100 < std) & (std > 1e-100)
    accurate = ordinary & (explained > 1e-12) & (explained < 0.99)
    return np.where(accurate, explained, 0), accurate
