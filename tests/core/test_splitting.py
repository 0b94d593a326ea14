import numpy as np
import pytest

import mlrefined_lib as ml
from mlrefined_lib.core.copies import copied_rows
from mlrefined_lib.core.folds import independent_units, make_folds, split_rows


def noise(P, seed=0, **known):
    X = np.random.default_rng(seed).normal(size=(P, 5))
    return ml.Dataset(X[:, 1:], X[:, 0], **known)


def held_out(splits):
    return [test.tolist() for _, test in splits]


def test_the_released_splits_are_unchanged():
    y = np.array(list("bbabababbb"))
    assert held_out(make_folds(y, 3, stratify=True, seed=1)) == [[1, 3, 6, 8], [4, 5, 7], [0, 2, 9]]
    assert held_out(make_folds(y, 3, seed=1)) == [[0, 3, 5, 8], [1, 4, 9], [2, 6, 7]]
    assert held_out(make_folds(y, 3, groups=[0, 0, 0, 1, 1, 2, 3, 4, 5, 5])) == [
        [0, 1, 2, 7],
        [6, 8, 9],
        [3, 4, 5],
    ]


@pytest.mark.parametrize("seed", range(5))
def test_grouped_folds_are_stratified_in_every_repeat(seed):
    rng = np.random.default_rng(seed)
    subject = np.repeat(np.arange(20), 4)
    y = rng.permutation(np.arange(20) < 5)[subject]
    data = ml.Dataset(rng.normal(size=(80, 2)), y, groups=subject)
    for train, test in split_rows(data, 5, repeats=3, seed=seed):
        assert (len(test), y[test].sum()) == (16, 4)
        assert not set(subject[train]) & set(subject[test])


@pytest.mark.parametrize("groups", [None, np.repeat(np.arange(10), np.arange(1, 11))])
def test_each_repeat_holds_every_row_out_once_and_differently(groups):
    data = noise(55, groups=groups)
    folds = held_out(split_rows(data, 3, repeats=4))
    assert folds[:3] == held_out(split_rows(data, 3))
    repeats = [sorted(folds[k : k + 3]) for k in range(0, 12, 3)]
    assert all(sorted(np.concatenate(repeat)) == list(range(55)) for repeat in repeats)
    assert len({str(repeat) for repeat in repeats}) == 4


@pytest.mark.parametrize("distinct", [2, 4, 50])
@pytest.mark.parametrize("folds", [3, "time"])
def test_training_rows_are_strictly_earlier_in_any_row_order(distinct, folds):
    times = np.random.default_rng(0).integers(distinct, size=90)
    data = noise(90, times=times)
    for train, test in split_rows(data, folds):
        assert sorted(train) == np.flatnonzero(times < times[test].min()).tolist()
        assert np.isin(times, times[test]).sum() == len(test)
    units = independent_units(data)
    assert all(len(set(units[times == time])) == 1 for time in times)


def test_splits_that_cannot_be_made():
    for data, options, message in [
        (noise(20, times=np.arange(20)), dict(repeats=2), "same each time"),
        (noise(20), dict(folds="time", repeats=2), "same each time"),
        (noise(20), dict(repeats=0), "repeats must be"),
        (noise(20, times=np.zeros(20)), {}, "the same time"),
        (noise(20, times=np.arange(20), groups=np.arange(20)), {}, "not both"),
    ]:
        with pytest.raises(ValueError, match=message):
            split_rows(data, **options)


@pytest.mark.parametrize("seed", range(4))
def test_copies_are_found_however_they_were_made(seed):
    rng = np.random.default_rng(seed)
    smooth, binary = rng.normal(size=(100, 6)), rng.integers(2, size=(100, 20)).astype(float)
    gappy, rare = np.where(rng.random((100, 6)) < 0.2, np.nan, smooth), np.arange(100) < 8
    for X, y, rows in [
        (smooth, rng.normal(size=100), np.tile(np.arange(100), 3)),
        (binary, np.arange(100) % 2, np.tile(np.arange(100), 3)),
        (binary[:, :4], rng.normal(size=100), np.tile(np.arange(100), 2)),
        (gappy, rare, rng.integers(100, size=100)),  # a bootstrap sample
        (smooth, rare, np.append(np.arange(100), rng.integers(8, size=84))),  # an oversampled class
    ]:
        rows = rng.permutation(rows)
        for folds in (5, len(rows)):
            for train, test in split_rows(ml.Dataset(X[rows], y[rows]), folds):
                assert not set(rows[train]) & set(rows[test])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("P", [60, 400, 3000])
def test_natural_repeats_are_left_alone(seed, P):
    rng = np.random.default_rng(seed)
    few, party = rng.integers(3, size=(P, 4)), rng.integers(2, size=P)
    votes = party[:, None] ^ (rng.random((P, 16)) < 0.12)
    level = rng.integers(8, size=P)
    idle = rng.normal(size=(P, 5)) * party[:, None]
    for X, y in [
        (few, party),
        (few, few[:, 0] > few[:, 1]),
        (few[:, :2], few[:, 0] + few[:, 1]),
        (votes, party),
        (np.eye(8)[level], level % 2),
        (idle[:, 1:], idle[:, 0]),
        (rng.poisson(0.1, (P, 30)), party),
    ]:
        assert copied_rows(X.astype(float), y) is None
