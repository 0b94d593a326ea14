"""Whatever a released notebook imports can still be imported, under its released name."""

import json
from pathlib import Path

import pytest

IMPORTS = json.loads((Path(__file__).parent / "imports.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("module", IMPORTS)
def test_a_released_import_still_works(module):
    found = {}
    exec(f"from {module} import {', '.join(IMPORTS[module])}", found)
    assert set(IMPORTS[module]) <= set(found)
