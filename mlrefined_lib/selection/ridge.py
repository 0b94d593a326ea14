"""Ridge: charge for the square of each weight, which shrinks them all and drops none."""

from numpy.typing import ArrayLike

from ..core.arrays import Features, Target
from ..core.path import Path
from .regularization import regularization_path


def ridge(X: Features, y: Target = None, *, lams: ArrayLike | None = None) -> Path:
    """For each λ, minimise g(b, w) + λ Σ w_n² on the normalised features.

    >>> X, y = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [14, 12, 8, 6]
    >>> [step.weights.round(6).tolist() for step in ridge(X, y, lams=[1, 0])]
    [[1.5, 0.5], [3.0, 1.0]]
    """
    return regularization_path(X, y, penalty="l2_squared", lams=lams)
