"""For each feature, the best weight to give it alone while the rest of the model stands still."""

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.blocks import blocks
from ..core.costs import Cost, LeastAbsoluteDeviations, LeastSquares, probabilities

BLOCK = 50_000  # numbers handled at once: few enough to stay in the processor's cache
NEWTON_STEPS = 60


def best_single_weights(cost: Cost, f: Floats, X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Minimise the cost of f + w X[:, n] over w, separately for each normalised column n.

    Returns the weights, shape (N,) or (N, classes), and how far each lowers the cost, (N,).
    """
    P, N = X.shape
    if isinstance(cost, LeastSquares):
        w = X.T @ (y - f) / P
        return w, w**2
    w, gains = np.empty((N, *f.shape[1:])), np.empty(N)
    before = cost.loss(f, y).mean()
    for block in blocks(N, f.size, BLOCK):
        x = np.ascontiguousarray(X[:, block].T)  # one row a feature
        absolute = isinstance(cost, LeastAbsoluteDeviations)
        w[block] = _weighted_median(x, y - f) if absolute else _newton(cost, f, x, y)
        gains[block] = before - cost.loss(_predict(f, x, w[block]), y).mean(axis=1)
    return w, gains


def separates(x: Floats, y: Floats) -> bool:
    """Whether a softmax cost falls for ever along the column x, so that no weight is best."""
    members: Mask = y > 0 if y.ndim == 2 else np.column_stack([y < 0, y > 0])
    above, below = members[x > 1e-12].any(axis=0), members[x < -1e-12].any(axis=0)
    # Raising the weights of the classes above zero then hurts no point. A class with points
    # on both sides would need both the largest weight and the smallest.
    return not (above & below).any()


def _predict(f: Floats, x: Floats, w: Floats) -> Floats:
    """f + w x, for each row of x and its weight."""
    return f + (x * w[:, None] if w.ndim == 1 else x[:, :, None] * w[:, None, :])


def _weighted_median(x: Floats, residual: Floats) -> Floats:
    """Σ |r - w x| = Σ |x| |r / x - w| is least at the median of r / x, weighted by |x|."""
    ratios = residual / np.where(np.abs(x) > 1e-12, x, 1.0)
    order = np.argsort(ratios, axis=1)
    mass = np.cumsum(np.take_along_axis(np.abs(x), order, axis=1), axis=1)
    half, rows = mass[:, -1:] / 2, np.arange(len(x))
    # Where the cost is flat over an interval, take the middle of it.
    low, high = (np.argmax(mass >= half * (1 + slack), axis=1) for slack in (-1e-10, 1e-10))
    return (ratios[rows, order[rows, low]] + ratios[rows, order[rows, high]]) / 2


def _newton(cost: Cost, f: Floats, x: Floats, y: Floats) -> Floats:
    """Newton's method on every row of x at once, each halving its own step where it must."""
    w = np.zeros((len(x), *f.shape[1:]))
    value = np.full(len(x), cost.loss(f, y).mean())
    moving = np.arange(len(x))
    for _ in range(NEWTON_STEPS):
        step, decrement = _newton_step(cost, _predict(f, x[moving], w[moving]), x[moving], y)
        # Close to the minimum, a full step is safe and leaves an error too small to matter.
        close = decrement < 1e-12
        w[moving[close]] -= step[close]
        moving, step = moving[~close], step[~close]
        if len(moving) == 0:
            break
        while True:
            trial = cost.loss(_predict(f, x[moving], w[moving] - step), y).mean(axis=1)
            worse = trial > value[moving] + 1e-14
            if not worse.any():
                break
            step[worse] /= 2
        w[moving] -= step
        value[moving] = trial
    return w


def _newton_step(cost: Cost, f: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Each feature's Newton step, and its decrement: twice the fall in cost that it predicts."""
    P = x.shape[1]
    if y.ndim == 1:
        slope = (x * cost.slope(f, y)).mean(axis=1)
        step = slope / ((x**2 * cost.curvature(f, y)).mean(axis=1) + 1e-13)
        return step, slope * step
    s = probabilities(f)
    slope = (x[:, None, :] @ (s - y))[:, 0] / P
    xs = x[:, :, None] * s
    H = (x[:, None, :] @ xs * np.eye(y.shape[1]) - xs.transpose(0, 2, 1) @ xs) / P
    # Adding one number to every class's weight changes nothing. The 1 keeps their sum at zero.
    step = np.linalg.solve(H + 1 + 1e-13 * np.eye(y.shape[1]), slope[..., None])[..., 0]
    return step, (slope * step).sum(axis=1)
