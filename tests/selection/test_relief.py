"""ReliefF against its definition, one point and one neighbour at a time."""

import numpy as np
import pytest

import mlrefined_lib as ml
from mlrefined_lib.selection import relief as module
from mlrefined_lib.selection.relief import relief


def by_definition(X, y, neighbours, task):
    P, scores = len(X), np.zeros(X.shape[1])
    for p in range(P):
        gaps = np.abs(X - X[p]) / np.ptp(X, axis=0)
        others = [o for o in np.argsort(gaps.sum(axis=1)) if o != p]
        if task == "regression":
            hit = np.abs(y - y[p]) < y.std(ddof=1)
            groups = [(hit, -1), (~hit, 1)]
        else:
            rest = np.mean(y != y[p])
            groups = [(y == c, -1 if c == y[p] else np.mean(y == c) / rest) for c in set(y)]
        for member, weight in groups:
            near = [o for o in others if member[o]][:neighbours]
            for o in near:
                scores += weight * gaps[o] / (P * len(near))
    return scores


@pytest.mark.parametrize("neighbours", [1, 5, 100])
@pytest.mark.parametrize("counts", [None, [25, 15], [20, 16, 3, 1]])
def test_the_scores_are_those_of_the_definition(counts, neighbours, monkeypatch):
    monkeypatch.setattr(module, "BLOCK", 130)  # so that points and features both come in blocks
    rng = np.random.default_rng(neighbours)
    X = rng.exponential(size=(40, 7))
    task = "classification" if counts else "regression"
    y = rng.permutation(np.repeat(range(len(counts)), counts)) if counts else X[:, 0] ** 3
    path = relief(ml.Dataset(X, y, task=task), neighbours=neighbours)
    expected = by_definition(X, y, neighbours, task)
    np.testing.assert_allclose(path.details["scores"], expected, atol=1e-12)
    assert path.order.tolist() == np.argsort(-expected).tolist()


def test_tied_neighbours_share_a_place_whatever_the_order_and_units():
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(80, 3)), rng.integers(2, size=80)
    rows = rng.permutation(80)
    moved = relief(X[rows] * [0.1, 7, 1e9] + 0.3, y[rows], neighbours=3)
    np.testing.assert_allclose(
        moved.details["scores"], relief(X, y, neighbours=3).details["scores"]
    )


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_xor(seed):
    data = ml.make_xor(300, 15, seed=seed)
    assert relief(data).at_size(2).support.tolist() == list(data.truth)


def test_bad_options_and_huge_jobs_are_refused():
    with pytest.raises(ValueError, match="neighbours must be a whole number"):
        relief(ml.make_xor(), neighbours=0)
    x = np.arange(200_000.0)
    with pytest.raises(ValueError, match="pass a random 127,000 rows or fewer"):
        relief(x[:, None], x > 5)
