import numpy as np

from mlrefined_lib.tuned.inverses import RunningInverse


def gram(P, N):
    X = np.random.default_rng(0).normal(size=(P, N))
    return X.T @ X / P


def test_the_running_inverse_follows_features_that_come_and_go():
    rng, H, running = np.random.default_rng(1), gram(400, 220), RunningInverse()
    for size in (110, 150, 101, 220, 120):
        active, b = rng.permutation(220)[:size], rng.normal(size=size)
        expected = np.linalg.inv(H[np.ix_(active, active)])
        assert running.among(H, active) == running.solve
        np.testing.assert_allclose(running.solve(b), expected @ b, atol=1e-9)
        np.testing.assert_allclose(
            running.solve(np.eye(size)[:, [7, 2]]), expected[:, [7, 2]], atol=1e-9
        )


def test_dependent_newcomers_are_factorised_and_leave_the_inverse_intact():
    H, running = gram(140, 160), RunningInverse()
    running.among(H, np.arange(110))
    assert running.among(H, np.arange(160)) != running.solve
    b = np.ones(115)
    np.testing.assert_allclose(H[:115, :115] @ running.among(H, np.arange(115))(b), b)
