"""Leaks, repeated subjects and wild cells are found, and honest data are left in peace."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import mlrefined_lib as ml
from mlrefined_lib.core.ranking import ranks
from mlrefined_lib.tables.findings import diagnose, without_wild_cells

P = 400


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def found(rng, y, **columns):
    """What is found in a table with these columns and three of noise."""
    frame = pd.DataFrame(rng.normal(size=(len(y), 3)), columns=["p", "q", "r"])
    data = ml.read_table(frame.assign(**columns, y=y), "y")
    return [(finding.kind, *finding.columns) for finding in data.findings]


def spoil(values, count, by):
    return np.r_[np.broadcast_to(by, len(values))[:count], values[count:]]


def test_ranks_agree_with_scipy(rng):
    for x in rng.integers(9, size=(8, 30)):
        np.testing.assert_array_equal(ranks(x), rankdata(x))


COPIES = {
    "a few gaps": lambda y: spoil(y, 16, np.nan),
    "mostly gaps": lambda y: spoil(y, 360, np.nan),
    "a few wrong": lambda y: spoil(y, 8, y[::-1]),
    "rescaled": lambda y: 7 - 1000 * y,
    "transformed": lambda y: spoil(np.exp(3 * y), 40, np.nan),
}


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("copy", COPIES)
def test_a_near_copy_is_a_leak(rng, copy, classes):
    y = (rng.random(P) < 0.3).astype(float) if classes else rng.normal(size=P)
    assert found(rng, y, copy=COPIES[copy](y)) == [("leak", "copy")]


def test_labels_codes_and_gaps_can_give_classes_away(rng):
    y = rng.integers(3, size=P)
    word = spoil(np.array(["u", "v", "w"], dtype=object)[y], 100, None)
    code = spoil(np.array([5, 1, 3])[y], 5, 1)
    assert found(rng, y, word=word, code=code) == [("leak", "word"), ("leak", "code")]
    rare = rng.random(600) < 0.06
    reason = np.where(rare, rng.choice(["u", "v"], 600), None)
    leaks = found(rng, rare, reason=reason, flag=spoil(rare, 5, ~rare))
    assert leaks == [("leak", "reason"), ("leak", "flag")]


@pytest.mark.parametrize("cuts", [[0.5], [0.9], [0.3, 0.7], [0.1, 0.4, 0.6, 0.95]])
@pytest.mark.parametrize("draw", ["normal", "lognormal", "uniform"])
def test_a_band_of_the_target_is_a_leak(rng, cuts, draw):
    y = getattr(rng, draw)(size=P)
    code = np.digitize(y, np.quantile(y, cuts))
    word = spoil(np.array(list("qzamf"), dtype=object)[code], 20, None)
    assert found(rng, y, code=code, word=word) == [("leak", "code"), ("leak", "word")]


@pytest.mark.parametrize("effect", [1, 3, 5, 8])
def test_a_strong_treatment_is_no_band(rng, effect):
    treated = rng.integers(2, size=P)
    assert found(rng, effect * treated + rng.normal(size=P), treated=treated) == []


FORMULAS = {
    "sum": lambda a, b: (a + b, a, b),
    "rounded": lambda a, b: np.round([a + 1.19 * b, a, b], 2),
    "gaps": lambda a, b: (a + b, spoil(a, 60, np.nan), b),
    "difference of near twins": lambda a, b: (b, a * 1000, a * 1000 + b),
    "product": lambda a, b: (np.round(a * b, 2), a, b),
}


@pytest.mark.parametrize("formula", FORMULAS)
def test_an_exact_formula_is_a_leak(rng, formula):
    y, a, b = FORMULAS[formula](*rng.uniform(5, 50, size=(2, P)))
    assert found(rng, y, a=a, b=b) == [("leak", "a", "b")]


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_the_units_do_not_matter(rng, unit):
    X = rng.normal(size=(40, 4)) * unit
    assert diagnose(ml.Dataset(X[:, :3], X[:, 3])) == []
    assert [f.columns for f in diagnose(ml.Dataset(X, X[:, 0] - X[:, 2]))] == [("x0", "x2")]


def test_a_sum_is_found_in_a_wide_array(rng):
    X = rng.normal(size=(60, 1000))
    (finding,) = diagnose(ml.Dataset(X, X[:, 3] + X[:, 700]))
    assert finding.fix == {"drop": ["x3", "x700"]}


@pytest.mark.parametrize("name", ["idnum", "subj", "PatientID", "tank id", "unit"])
@pytest.mark.parametrize("spelling", [int, "S{:02}".format])
def test_repeated_subjects_are_found(rng, name, spelling):
    subject = rng.permutation(np.repeat(np.arange(12), 10))
    y = rng.normal(size=12)[subject] + 0.1 * rng.normal(size=120)
    labels = [spelling(s + 101) for s in subject]
    assert found(rng, y, **{name: labels}) == [("subjects", name)]
    frame = pd.DataFrame({name: labels, "x": rng.normal(size=120), "y": y})
    assert ml.read_table(frame, "y", groups=name).findings == ()


def test_a_repeated_quantity_names_no_subjects(rng):
    dose = np.repeat(np.arange(12), 10)
    for effect in (dose, (dose - 6) ** 2 / 3):
        assert found(rng, effect + rng.normal(size=120), dose=dose) == []


@pytest.mark.parametrize(
    ("unit", "wrong"),
    [(1, [175]), (1, [168, 175, 190]), (100, [1.75 + 1e-15]), (100, [1750]), (1, [-999] * 40)],
)
def test_wild_features_are_named_and_can_be_set_aside(rng, unit, wrong):
    height, waist = rng.normal(1.7, 0.09, 200), rng.normal(90, 10, 200)
    y = 50 * height + waist + rng.normal(size=200) * 4
    data = ml.Dataset(np.c_[waist, spoil(unit * height, len(wrong), np.resize(wrong, 200))], y)
    (finding,) = diagnose(data)
    assert (finding.kind, finding.columns, list(finding.values)) == ("wild", ("x1",), wrong)
    assert [float(mark) for mark in finding.fix["missing"]] == sorted(set(wrong))
    clean = without_wild_cells(data, [finding])
    assert np.flatnonzero(np.isnan(clean.X[:, 1])).tolist() == list(range(len(wrong)))


def test_a_wild_target_is_named_by_its_row_in_the_file(rng, tmp_path):
    frame = pd.DataFrame({"day": rng.permutation(50), "x": rng.normal(size=50)})
    frame["y"] = spoil(rng.normal(70, 9, 50), 1, 70_000)
    (tmp_path / "a.csv").write_text("A title\n\n" + frame.to_csv(index=False), encoding="utf-8")
    data = ml.read_table(tmp_path / "a.csv", "y", time="day")
    (finding,) = diagnose(data)
    assert "Row 4 has 70000 in 'y'" in finding.sentence and finding.fix == {"missing": ["70000"]}
    assert without_wild_cells(data, [finding]).y.max() < 200
    assert ml.read_table(tmp_path / "a.csv", "y", **finding.fix).findings == ()


def test_missing_is_not_advised_where_it_would_blank_sound_cells(rng):
    X = np.c_[spoil(rng.normal(1.7, 0.09, 200), 1, 90), spoil(rng.normal(90, 10, 200), 1, 90)]
    assert [finding.fix for finding in diagnose(ml.Dataset(X, rng.normal(size=200)))] == [{}]


def test_honest_skewed_and_strong_data_rarely_raise_an_alarm(rng):
    alarms = 0
    for size in [30, 100, 1000] * 20:
        X = np.c_[
            rng.lognormal(0, 1.5, size),
            rng.exponential(size=size) * (rng.random(size) < 0.2),
            rng.poisson(0.3, size),
            rng.integers(20, size=size),
            rng.normal(size=(size, 3)),
        ]
        y = X[:, -4:] @ [0.1, 1, 1, 1] + 0.01 * rng.normal(size=size)
        alarms += any(diagnose(ml.Dataset(X, target)) for target in (y, y > 1, np.exp(y / 2)))
    assert alarms <= 3


@pytest.mark.parametrize("name", ["boston", "credit", "diabetes", "digits", "leukemia", "wine"])
def test_nothing_is_found_in_the_bundled_data(name):
    assert diagnose(ml.load_dataset(name)) == []
