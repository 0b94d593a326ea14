"""Models quick enough to refit a thousand times, and that weigh every class equally."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..core.arrays import Floats, Labels
from ..core.problem import one_hot
from ..core.task import task_for
from ..learners.tree import DecisionTree

# (Z, y, Z_new, classes) -> predictions. Z is normalised, and classes are coded 0, 1, 2, ...
Predictor: TypeAlias = Callable[[Floats, Labels, Floats, bool], Labels]

STRENGTHS = np.logspace(-6, 2, 17)  # the λ that ridge regression tries
REACH = 4.0  # products are taken of values cut off here, lest one outlier dominate


def as_columns(y: Labels, classes: bool) -> Floats:
    """The centred target, (P, 1), or centred class indicators, (P, classes)."""
    Y = one_hot(y) if classes else y[:, None].astype(float)
    return Y - Y.mean(axis=0)


def ridge_weights(Z: Floats, Y: Floats) -> Floats:
    """Ridge regression of centred Y on centred Z, with λ set by generalised cross-validation.

    One eigendecomposition, of the smaller of ZᵀZ and ZZᵀ, serves every λ.
    """
    P, N = Z.shape
    squares, V = np.linalg.eigh(Z.T @ Z if N <= P else Z @ Z.T)
    kept = squares > 1e-12 * squares[-1]
    squares, V = squares[kept], V[:, kept]
    lengths = np.sqrt(squares)[:, None]
    along = V.T @ (Z.T @ Y) / lengths if N <= P else V.T @ Y  # Y along each direction of Z
    shrink = squares / (squares + P * STRENGTHS[:, None])  # (strengths, directions)
    outside = max(np.sum(Y**2) - np.sum(along**2), 0)
    residual = outside + (1 - shrink) ** 2 @ np.sum(along**2, axis=1)
    best = np.argmin(residual / np.maximum(P - 1 - shrink.sum(axis=1), 0.5) ** 2)
    scaled = shrink[best][:, None] * along / lengths
    return V @ scaled if N <= P else Z.T @ (V @ (scaled / lengths))


def predict_linear(Z: Floats, y: Labels, Z_new: Floats, classes: bool) -> Labels:
    """Ridge regression. For classes, the nearest class centre among its fitted indicators.

    That is linear discriminant analysis with equal priors, so a rare class is not ignored.
    """
    W = ridge_weights(Z, as_columns(y, classes))
    if not classes:
        return y.mean() + Z_new @ W[:, 0]
    labels, codes = np.unique(y, return_inverse=True)
    F = Z @ W
    centres = np.array([F[codes == c].mean(axis=0) for c in range(len(labels))])
    within = F - centres[codes]
    spread = within.T @ within + (1e-6 * np.sum(F**2) + 1e-300) * np.eye(len(labels))
    pull = np.linalg.solve(spread, centres.T)
    return labels[np.argmax(Z_new @ W @ pull - np.sum(centres.T * pull, axis=0) / 2, axis=1)]


def knots(Z: Floats) -> Floats:
    """Shape (3, N): where each column's curve may bend."""
    return np.quantile(Z, [0.2, 0.5, 0.8], axis=0)


def predict_curved(Z: Floats, y: Labels, Z_new: Floats, classes: bool) -> Labels:
    """The linear model on z, on the bends |z - knot|, and on the products of pairs."""
    bends, (first, second) = knots(Z), np.triu_indices(Z.shape[1], 1)

    def expand(rows: Floats) -> Floats:
        near = rows.clip(-REACH, REACH)
        return np.hstack(
            [rows, *(np.abs(rows - k) for k in bends), near[:, first] * near[:, second]]
        )

    terms = expand(Z)
    mean = terms.mean(axis=0)
    return predict_linear(terms - mean, y, expand(Z_new) - mean, classes)


def leaf_size(P: int) -> int:
    """The fewest points in a leaf, which keeps a tree to about twenty leaves."""
    return max(3, P // 30)


def predict_tree(Z: Floats, y: Labels, Z_new: Floats, classes: bool) -> Labels:
    """A small tree. A leaf answers with the class that is most over-represented in it."""
    tree = DecisionTree(min_leaf=leaf_size(len(Z)), task=task_for(classes)).fit(Z, y)
    value = tree.value[tree.leaves(Z_new)]
    return np.unique(y)[np.argmax(value / tree.value[0], axis=1)] if classes else value[:, 0]
