"""What a web page needs of the figures and of `check` works with NumPy alone."""

import subprocess
import sys

import numpy as np
from matplotlib.ticker import MaxNLocator

from mlrefined_lib.figures.path_view import _round_ticks

PROGRAM = """
import sys
for package in "matplotlib PIL ipywidgets IPython pygments scipy pandas nbformat".split():
    sys.modules[package] = None
import mlrefined_lib as ml
from mlrefined_book.checks.checking import _exercises_in

assert 'type="range"' in ml.slider(ml.boosting(ml.load_dataset("boston"))).html
assert "mlr-keyword" in ml.show_source(ml.boosting)._repr_html_()
assert ml.check("normalise", ml.normalise)
assert _exercises_in.cache_info().currsize == 1, "it loaded other chapters' checks"
"""


def test_a_path_slider_the_source_and_a_check_need_numpy_alone():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)


def test_ticks_are_where_matplotlib_would_put_them():
    rng = np.random.default_rng(0)
    for first, last in rng.normal(size=(300, 2)) * 10 ** rng.uniform(-6, 6, size=(300, 1)):
        marks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*sorted([first, last]))
        places = (marks - first) / (last - first)
        ours = [place for place, _ in _round_ticks(first, last, whole=False)]
        np.testing.assert_allclose(ours, places[(places >= 0) & (places <= 1)], atol=1e-9)
    assert [text for _, text in _round_ticks(-0.1, 2.1, whole=True)] == ["0", "1", "2"]
