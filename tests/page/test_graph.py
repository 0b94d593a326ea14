"""Which cells a cell depends on."""

import pytest

from mlrefined_book.page.worker.graph import Graph


@pytest.mark.parametrize(
    ("cells", "needed"),
    [
        (["x = 1", "x = 2", "x"], {1}),
        (["x = 1", "x = 2\nprint(x)"], set()),
        (["x = 1", "x += 1", "x"], {0, 1}),
        (["x = 1", "if flag:\n    x = 2", "x"], {0, 1}),
        (["x = 1", "def f(x):\n    return [x for x in x]", "f([])"], {1}),
        (["x = 1", "n = 2", "[x for x in range(n)]"], {1}),
        (["x = 1", "def f():\n    return x", "x = 2", "f()"], {0, 1, 2}),
        (["def f():\n    return g()", "def g():\n    return x", "x = 2", "f()"], {0, 1, 2}),
        (["w = [0]", "w[0] = 1", "w.append(2)", "w.count(2)", "w"], {0, 1, 2}),
        (["import a.b as c", "from d import e", "c.f()", "c"], {0}),
        (["rng = np.random.default_rng(0)", "a = rng.normal()", "rng.normal()"], {0, 1}),
        (["P, rng = 1, np.random.default_rng(0)", "f(rng)", "rng.normal()"], {0, 1}),
        (["y = [1]", "np.random.shuffle(y)", "y"], {0, 1}),
    ],
)
def test_the_last_cell_needs(cells, needed):
    assert Graph(cells).needs[-1] == needed


def test_a_cell_that_does_not_compile_stands_for_its_original():
    originals = ["x = 1", "y = 2", "x", "y"]
    assert Graph(["x = (", *originals[1:]], originals).needs[2:] == [{0}, {1}]


def test_a_key_changes_with_the_code_that_is_needed_and_not_with_comments():
    keys = Graph(["x = 1", "y = 2", "x"]).keys
    assert Graph(["x  =  1  # one", "y = 3", "x"]).keys[2] == keys[2]
    assert Graph(["x = 5", "y = 2", "x"]).keys[2] != keys[2]
