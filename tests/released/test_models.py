"""Models that a release saved still open, and predict what they did. Never rewrite these files."""

import json
from pathlib import Path

import numpy as np
import pytest

import mlrefined_lib as ml
from mlrefined_lib.report.kinds import KINDS

SAVED = sorted(Path(__file__).parent.glob("models_*/*.model.json"))


@pytest.mark.parametrize("file", SAVED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_saved_model_predicts_as_it_did(file):
    model, new = ml.load_model(file), file.with_name("new.csv")
    expected = json.loads(file.with_name("expected.json").read_text(encoding="utf-8"))[file.name]
    if model.classes is None:
        np.testing.assert_allclose(model.predict(new), expected["predictions"], rtol=1e-10)
    else:
        assert model.predict(new).tolist() == expected["predictions"]
        np.testing.assert_allclose(model.predict_proba(new), expected["probabilities"], rtol=1e-10)
    assert repr(model).startswith("The model")


def test_every_kind_of_model_is_among_them():
    assert {json.loads(file.read_bytes())["kind"] for file in SAVED} == set(KINDS)
