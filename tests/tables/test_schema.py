"""A schema reads new rows into the features of the table that it came from."""

import copy
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import mlrefined_lib as ml
from mlrefined_lib.tables.schema import Schema

TRAINING = """id;Student;city;weight;rate;day;age;y
1;Yes;Bonn;1.250,5 kg;5%;13/02/2024;31;2,5
2;No;Köln;980 kg;7%;01/03/2024;-999;3,1
3;No;;1.100 kg;2%;05/03/2024;45;1,7
4;Yes;bonn;700 kg;9%;09/03/2024;28;9,2
5;No;Bonn;850 kg;4%;02/01/2024;45;4,4
6;No;Köln;;1%;11/03/2024;52;0,3
"""


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


@pytest.fixture
def data(save):
    return ml.read_table(save(TRAINING), "y", missing=-999)


@pytest.fixture
def read(data, save):
    def read(text, *columns, **options):
        stored = json.dumps(data.schema.restrict(columns).to_json())
        return Schema.from_json(json.loads(stored)).read(save(text), **options)

    return read


def test_the_training_table_gives_the_training_features(data, read):
    assert_array_equal(read(TRAINING, *data.sources).X, data.X)
    for table in (data, data.X, pd.DataFrame(data.X, columns=data.names), pd.DataFrame(data.X)):
        assert_array_equal(
            data.schema.restrict(["city", "age"]).read(table).X, data.X[:, [1, 2, 3, 7]]
        )


def test_columns_are_found_by_name_and_others_are_not_parsed(read):
    rows = read("AGE,junk,junk,student\n40,1.2.3,inf,yes\n-999.0,7,,No\n", "Student", "age")
    assert_array_equal(rows.X, [[1, 40], [0, np.nan]])
    assert list(rows.numbers) == [2, 3]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("Yes", [1]),
        ("No", [0]),
        ("Yes Yes", [1, 1]),
        ("Yes Zealous", [1, np.nan]),
        ("Maybe No", [np.nan, 0]),
    ],
)
def test_an_indicator_keeps_its_meaning_whichever_levels_appear(data, read, cells, expected):
    frame = pd.DataFrame({"Student": cells.split(), "y": range(len(expected))})
    schema = data.schema.restrict(["Student"])
    second = ml.Dataset(frame[["Student"]].astype("category"), frame.y)
    for rows in (
        read("\n".join(["Student", *cells.split()]), "Student"),
        schema.read(frame),
        schema.read(second),
    ):
        assert_array_equal(rows.X[:, 0], expected)
        assert ("not seen in training" in " ".join(rows.notes)) == np.isnan(expected).any()


def test_a_single_row_is_read_as_training_was(read):
    rows = read("weight;day;rate\n1.200;02/03/2024;3%\n", "weight", "rate", "day")
    assert rows.X.tolist() == [[1200, 0.03, 45353]]
    assert read("day\n02/13/2024\n02/03/2024\n", "day").X[:, 0].tolist() == [45335, 45325]


def test_every_row_is_kept(read):
    text = "Survey\nname,city,age\nAl,,\n,,\nTotal Recall,Bonn,\nMax,Köln,\nEve,,\n\nSource: us\n"
    rows = read(text, "city", "age")
    assert list(rows.numbers) == [3, 4, 5, 6, 7] and rows.X[:, 0].tolist() == [1, 1, 0, 0, 1]
    assert "No row has a value for 'age'." in rows.notes
    assert_array_equal(read("age\n3\n\n5\n\n", "age").X[:, 0], [3, np.nan, 5])
    assert list(read("city,age\n,(years)\nBonn,3\nKöln,4\n", "age").numbers) == [3, 4]
    assert read("a,b\n1,2\n3,4\n").X.shape == (2, 0)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("city,years\nBonn,3\n", ["city", "age"], "no column 'age'"),
        ("a,b\nBonn,3\n", ["city", "age"], "no column 'city'.*Also missing: 'age'"),
        ("age,age\n1,2\n", ["age"], "each named 'age'"),
        ("age\nold\n3\n4\n", ["age"], "row 2, column 'age' has 'old'"),
        ("weight\n5 lb\n", ["weight"], "'5 lb', but in training the column was in kg"),
        ("rate\n5\n", ["rate"], "in training the column was in %"),
        ("day\n20240131\n", ["day"], "not a date"),
        ("weight,b\n1.200,3\n", ["weight"], "could mean 1.2 or 1200"),
    ],
)
def test_what_cannot_be_read_as_in_training_is_named(read, text, columns, message):
    with pytest.raises(ValueError, match=message):
        read(text, *columns)


def test_labels_that_look_like_numbers_survive_another_program(save):
    data = ml.read_table(
        save("zip,ok,y\n01,TRUE,1\n2,FALSE,5\n30,TRUE,2.5\n"), "y", categories="zip"
    )
    rows = data.schema.read(
        pd.DataFrame({"zip": [30.0, 1.0], "ok": [False, True]}, index=["p", "q"])
    )
    assert rows.X.tolist() == [[0, 0, 1, 0], [1, 0, 0, 1]] and rows.numbers == ["p", "q"]


def test_data_that_never_were_a_table_have_a_schema(save):
    X, y = np.arange(12.0).reshape(4, 3), [1, 5, 2, 7]
    schema = Schema.of(ml.Dataset(X, y)).restrict(["x2"])
    for table in (X, pd.DataFrame(X, columns=list("abc")), save("x2\n2\n5\n8\n11\n")):
        assert_array_equal(schema.read(table).X, X[:, 2:])
    with pytest.raises(ValueError, match="expected 3 columns"):
        schema.read(X[:, 1:])
    frame = pd.DataFrame(
        {"a": X[:, 0], "b": pd.Categorical([10, 20, None, 10]), "c": pd.Categorical(list("nyyn"))}
    )
    data = ml.Dataset(frame, y)
    assert data.names == ["a", "b=(missing)", "b=10", "b=20", "c=y"] == Schema.of(data).names
    assert_array_equal(Schema.of(data).read(frame[["c", "b", "a"]]).X, data.X)
    assert "'maybe'" in Schema.of(data).read(frame.assign(c="maybe")).notes[0]


def test_any_damage_to_a_stored_schema_is_a_value_error(data):
    stored = data.schema.to_json()
    assert Schema.from_json(stored) == data.schema
    places = [(None, key) for key in [*stored, "extra"]]
    places += [(n, key) for n, column in enumerate(stored["columns"]) for key in [*column, "extra"]]
    for n, key in places:
        for wrong in (None, 1.5, True, -1, [[]], {}):
            damaged = copy.deepcopy(stored)
            (damaged if n is None else damaged["columns"][n])[key] = wrong
            with pytest.raises(ValueError, match="schema"):
                Schema.from_json(damaged)
