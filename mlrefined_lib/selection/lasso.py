"""The lasso: charge for the size of each weight, and lower the charge until features enter."""

from numpy.typing import ArrayLike

from ..core.arrays import Features, Target
from ..core.checks import check_size
from ..core.path import Path
from ..core.problem import prepare
from .regularization import regularization_path


def lasso(
    X: Features,
    y: Target = None,
    *,
    lams: ArrayLike | None = None,
    max_size: int | None = None,
    solver: str = "exact",
) -> Path:
    """For each λ, minimise g(b, w) + λ Σ |w_n| on the normalised features.

    >>> X, y = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [14, 12, 8, 6]
    >>> [step.weights.round(6).tolist() for step in lasso(X, y, lams=[6, 4, 1])]
    [[0.0, 0.0], [1.0, 0.0], [2.5, 0.5]]
    """
    path = regularization_path(X, y, lams=lams, solver=solver)
    if max_size is None:
        return path
    check_size("max_size", max_size, len(path.names), least=0)
    steps = [step for step in path if len(step.support) <= max_size]
    return Path.from_weights(
        [step.weights for step in steps],
        problem=prepare(X, y),
        biases=[step.bias for step in steps],
        knob=[step.knob for step in steps],
        criterion=[step.criterion for step in steps],
        method="Lasso",
        knob_name="λ",
        criterion_name="cost",
    )
