"""Adam: gradient descent for noisy gradients, with a step length for each weight."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from ..core.arrays import Floats
from .driver import Derivative


def adam_steps(gradient: Derivative, w: Floats, eta: float) -> Iterator[Floats]:
    """Yield w, and then each step of Adam (Kingma and Ba, 2015), for as long as the caller asks.

    `gradient` may answer with a noisy estimate, such as that of a minibatch.

    >>> steps = adam_steps(lambda w: np.array([1000.0, -0.5]), np.zeros(2), eta=0.1)
    >>> [next(steps).round(3).tolist() for _ in range(3)]
    [[0.0, 0.0], [-0.1, 0.1], [-0.2, 0.2]]
    """
    first, second = np.zeros(w.shape), np.zeros(w.shape)  # running means: the two moments
    for t in count(1):
        yield w
        slope = gradient(w)
        first = 0.9 * first + 0.1 * slope
        second = 0.999 * second + 0.001 * slope**2
        # Both began at 0, so early on they are too small by these factors.
        mean, mean_square = first / (1 - 0.9**t), second / (1 - 0.999**t)
        w = w - eta * mean / (np.sqrt(mean_square) + 1e-8)
