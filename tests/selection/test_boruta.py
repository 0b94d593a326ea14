"""Boruta's verdicts against the binomial test, and against tables whose truth is known."""

import numpy as np
import pytest
from scipy.stats import binom

import mlrefined_lib as ml
from mlrefined_lib.selection import boruta as module
from mlrefined_lib.selection.boruta import beats_chance, boruta, boruta_rounds


def correlation_with(y, seen):
    """A quick importance that keeps every table that it is shown."""

    def importance(table):
        seen.append((table, np.abs(np.corrcoef(table.T, y)[-1, :-1])))
        return seen[-1][1]

    return importance


@pytest.mark.parametrize("seed", range(4))
def test_the_rounds_follow_the_definition(seed):
    rng, seen, N = np.random.default_rng(seed), [], 12
    X = rng.normal(size=(80, N))
    y = X[:, :3] @ [1, 0.3, 0.2] + rng.normal(size=80)
    rounds = list(boruta_rounds(X, correlation_with(y, seen), rng))
    hits, verdicts = [0] * N, [0] * N
    for t, (found, (table, values)) in enumerate(zip(rounds, seen, strict=True), start=1):
        assert 0 in verdicts
        alive = [n for n in range(N) if verdicts[n] >= 0]
        k = len(alive)
        assert np.array_equal(table[:, :k], X[:, alive]) and table.shape[1] == k + max(k, 5)
        assert np.array_equal(np.sort(table[:, k : 2 * k], axis=0), np.sort(X[:, alive], axis=0))
        for n, value in zip(alive, values, strict=False):
            hits[n] += value > max(values[k:])
            if verdicts[n] == 0 and binom.sf(hits[n] - 1, t, 0.5) < 0.01 / N:
                verdicts[n] = 1
            elif verdicts[n] == 0 and binom.cdf(hits[n], t, 0.5) < 0.01 / N:
                verdicts[n] = -1
        assert found.hits.tolist() == hits and found.verdicts.tolist() == verdicts
    assert 0 not in verdicts or len(rounds) == 100
    assert len({found.shadows.max() for found in rounds}) == len(rounds)  # fresh shadows


def test_the_luckiest_column_often_wins_the_rounds_but_seldom_beats_chance():
    rng, won, passed = np.random.default_rng(0), 0, 0
    for _ in range(40):
        X, importance = rng.normal(size=(50, 20)), correlation_with(rng.normal(size=50), [])
        kept = np.flatnonzero(list(boruta_rounds(X, importance, rng))[-1].verdicts == 1)
        won += len(kept) > 0
        passed += len(kept) > 0 and beats_chance(X, kept, importance, rng)
    assert won > 20 and passed < 7  # a table passes with a chance of 1 in 21


@pytest.mark.parametrize("seed", range(4))
def test_it_finds_nothing_in_noise(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(60, 12)), rng.normal(size=60)
    path = boruta(X, y > 0 if seed % 2 else y)
    assert len(path.details["confirmed"]) == 0 and path.sizes.tolist() == [0]


@pytest.mark.parametrize("classes", [False, True])
def test_it_keeps_every_copy(classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 5))
    y = X[:, 0] + X[:, 1] + 0.3 * rng.normal(size=150)
    near = X[:, [1]] + 0.1 * rng.normal(size=(150, 3))
    copies = np.column_stack([*[X[:, 0]] * 30, np.exp(X[:, 0]), -X[:, 0], near])
    path = boruta(np.hstack([X, copies]), y > 0 if classes else y)
    assert path.details["confirmed"].tolist() == [0, 1, *range(5, 40)]
    assert path[-1].support.tolist() == path.details["confirmed"].tolist()


def test_it_finds_xor_and_the_seed_fixes_the_record():
    data = ml.make_xor(200, 6)
    first, again, other = (boruta(data, seed=seed).details for seed in (1, 1, 2))
    assert first["confirmed"].tolist() == other["confirmed"].tolist() == list(data.truth)
    assert np.array_equal(first["importances"], again["importances"], equal_nan=True)
    assert first["shadows"][0].max() != other["shadows"][0].max()
    won = first["importances"] > [[shadows.max()] for shadows in first["shadows"]]
    assert np.array_equal(won.cumsum(axis=0), first["hits"])


def test_features_are_tentative_when_the_rounds_run_out(monkeypatch):
    monkeypatch.setattr(module, "ROUNDS", 3)
    path = boruta(ml.make_xor(50, 4))
    assert path.details["tentative"].tolist() == [0, 1, 2, 3] and not path.sizes.any()


def test_a_huge_job_is_refused(monkeypatch):
    monkeypatch.setattr(module, "MOST_CELLS", 500)
    with pytest.raises(ValueError, match="pass a random 100 rows or fewer"):
        boruta(ml.make_xor(200, 5))
