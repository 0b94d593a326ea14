"""Adam, against its moments written as weighted means, and on a cost with a known minimum."""

from itertools import islice

import numpy as np

from mlrefined_lib.optimize.adam import adam_steps


def test_each_step_is_a_weighted_mean_over_a_weighted_root_mean_square():
    slopes = np.random.default_rng(0).normal(size=(20, 3)) * [0.1, 1, 1000]
    supply = iter(slopes)
    iterates = list(islice(adam_steps(lambda w: next(supply), np.zeros(3), 0.1), 21))
    for t, step in enumerate(np.diff(iterates, axis=0), 1):
        age = np.arange(t)[::-1]
        mean = np.average(slopes[:t], axis=0, weights=0.9**age)
        square = np.average(slopes[:t] ** 2, axis=0, weights=0.999**age)
        np.testing.assert_allclose(step, -0.1 * mean / np.sqrt(square), rtol=1e-5)


def test_it_reaches_the_minimum_of_a_badly_scaled_quadratic():
    curvature, best = np.array([1e-3, 1e3]), np.array([2.0, -1.0])
    steps = adam_steps(lambda w: curvature * (w - best), np.zeros(2), 0.05)
    np.testing.assert_allclose(next(islice(steps, 400, None)), best, atol=1e-4)
