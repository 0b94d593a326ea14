import sys

import pytest

from mlrefined_lib.core.progress import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_a_terminal_gets_a_bar_and_a_log_does_not(terminal, monkeypatch):
    bars = []
    monkeypatch.setattr("tqdm.tqdm", lambda items, label, *_, **__: bars.append(label) or items)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(progress(range(3), "Counting")) == [0, 1, 2]
    assert bars == ["Counting"] * terminal
