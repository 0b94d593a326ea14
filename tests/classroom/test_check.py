"""What `check` says, as the student sees it."""

import numpy as np
import pytest

import mlrefined_lib as ml


def reply(capsys, answer, name="normalise"):
    verdict = ml.check(name, answer)
    return verdict, capsys.readouterr().out


def test_a_wrong_answer_shows_the_smallest_failing_input(capsys):
    verdict, text = reply(capsys, lambda X: ml.normalise(X) if len(X) < 3 else X)
    assert not verdict and "[1., 7.]" in text and "shape (40, 6)" not in text
    assert all(label in text for label in ("Input:", "Expected:", "Yours:"))


def test_an_exception_is_shown_as_the_students_own(capsys):
    def mine(X):
        return X / undefined  # noqa: F821

    _, text = reply(capsys, mine)
    assert "Your code raised NameError" in text and "return X / undefined" in text
    assert "in mine" in text and "_try" not in text


def test_changing_an_argument_is_pointed_out(capsys):
    def in_place(X):
        X[:] = ml.normalise(X)
        return X

    verdict, text = reply(capsys, in_place)
    assert not verdict and "changed its argument X" in text


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (lambda X: None, "`return` missing"),
        (lambda X: ml.normalise(X).ravel(), "shape should be"),
        (lambda X: -ml.normalise(X), "wrong sign"),
        (np.zeros(3), "Pass the function itself"),
    ],
)
def test_common_slips_are_named(capsys, answer, advice):
    assert advice in reply(capsys, answer)[1]


def test_an_interrupt_reaches_the_student():
    def interrupted(X):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ml.check("normalise", interrupted)


def test_a_mistyped_name_suggests_the_right_one():
    with pytest.raises(ValueError, match="'normalise'"):
        ml.check("normalize", 1)


def test_a_traceback_leaves_out_the_librarys_frames(capsys):
    _, text = reply(capsys, lambda X: ml.boosting(X, [1]))
    assert "Your code raised ValueError" in text and text.count("\n  in ") == 1
