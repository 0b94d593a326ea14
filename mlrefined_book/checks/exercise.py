"""The three kinds of answer that can be checked: a function, a value and a choice."""

import copy
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

import mlrefined_lib
from mlrefined_lib.core.dataset import Dataset

from .answers import agree, common_slip, describe, size_of

OURS = [Path(__file__).parents[1], Path(mlrefined_lib.__file__).parent]


@dataclass(frozen=True)
class Verdict:
    """What `check` found: "correct", "wrong" or "not attempted". True only when correct."""

    status: str
    message: str = ""

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _ipython_display_(self) -> None:
        """Show nothing, since `check` has printed the message already."""


@dataclass(frozen=True)
class FunctionExercise:
    """The student writes a function, which must match `expected` on every input.

    Attributes:
        inputs: Makes the arguments to try, by name and in order, from a random generator.
        mistakes: For each usual mistake, what to tell the student and a function that makes it.
        view: Reduces a result to the part that counts, where several results are right.
    """

    name: str
    expected: Callable[..., Any]
    inputs: Callable[[np.random.Generator], Iterable[Mapping[str, Any]]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    tol: float = 1e-6
    view: Callable[[Any], Any] = lambda result: result

    def judge(self, answer: Any, seed: int) -> Verdict:
        """Try the inputs from the smallest up, and report the first that fails."""
        if not callable(answer):
            advice = "Pass the function itself: its name, with no brackets after it."
            return Verdict("wrong", _report({"Expected": "a function"}, answer, advice))
        trials = list(self.inputs(np.random.default_rng(seed)))
        for trial in sorted(trials, key=lambda trial: size_of(list(trial.values()))):
            verdict = self._try(answer, trial)
            if not verdict:
                return verdict
        return Verdict("correct", f"It gave the right result on all {len(trials)} inputs.")

    def _try(self, answer: Callable[..., Any], trial: Mapping[str, Any]) -> Verdict:
        given = "\n".join(_labelled(f"{key} =", describe(value)) for key, value in trial.items())
        expected = self._result(self.expected, trial)
        facts = {"Input": given, "Expected": describe(expected)}
        arguments = copy.deepcopy(list(trial.values()))
        try:
            came = answer(*arguments)
        except NotImplementedError:
            return Verdict("not attempted")
        except Exception as error:
            return Verdict("wrong", f"{_lines(facts)}\n{_their_error(error)}")
        try:
            came = self.view(came)
        except Exception:  # it is not even of the right kind, which the report will show
            return Verdict("wrong", _report(facts, came, common_slip(came, expected, self.tol)))
        if not agree(came, expected, self.tol):
            known = (why for why, wrong in self.mistakes.items() if self._makes(wrong, trial, came))
            advice = next(known, None) or common_slip(came, expected, self.tol)
            return Verdict("wrong", _report(facts, came, advice))
        for (key, before), after in zip(trial.items(), arguments, strict=True):
            if _changed(before, after):
                advice = f"The result is right, but your function changed its argument {key}."
                return Verdict("wrong", _report(facts, came, f"{advice} Work on a copy."))
        return Verdict("correct")

    def _result(self, function: Callable[..., Any], trial: Mapping[str, Any]) -> Any:
        return self.view(function(*copy.deepcopy(list(trial.values()))))

    def _makes(self, mistake: Callable[..., Any], trial: Mapping[str, Any], came: Any) -> bool:
        try:
            with np.errstate(all="ignore"):
                return agree(came, self._result(mistake, trial), self.tol)
        except (ValueError, IndexError):  # a mistaken function need not work on every input
            return False


@dataclass(frozen=True)
class ValueExercise:
    """The student finds a number, a name, a list or a set, which `expected` works out afresh.

    Attributes:
        mistakes: For each usual mistake, what to tell the student and a function that makes it.
        tol: The error allowed, as a fraction of the expected value.
    """

    name: str
    expected: Callable[[], Any]
    mistakes: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    tol: float = 5e-3

    def judge(self, answer: Any, seed: int) -> Verdict:
        """Compare the answer with the expected value, and then with the usual mistakes."""
        expected = self.expected()
        if agree(answer, expected, self.tol):
            return Verdict("correct")
        known = (why for why, wrong in self.mistakes.items() if agree(answer, wrong(), self.tol))
        advice = next(known, None) or common_slip(answer, expected, self.tol)
        return Verdict("wrong", _report({"Expected": describe(expected)}, answer, advice))


@dataclass(frozen=True)
class ChoiceExercise:
    """The student picks a letter. `replies` says, for each letter, why it is right or wrong."""

    name: str
    right: str
    replies: Mapping[str, str]

    def judge(self, answer: Any, seed: int) -> Verdict:
        """Give the reply to the letter that was picked."""
        letter = answer.strip(" ().").lower() if isinstance(answer, str) else ""
        if letter not in self.replies:
            letters = ", ".join(map(repr, self.replies))
            return Verdict("wrong", _report({"Expected": f"one of {letters}"}, answer, None))
        return Verdict("correct" if letter == self.right else "wrong", self.replies[letter])


Exercise: TypeAlias = FunctionExercise | ValueExercise | ChoiceExercise


def _changed(before: Any, after: Any) -> bool:
    if isinstance(before, Dataset):
        return _changed(before.X, after.X) or _changed(before.y, after.y)
    return isinstance(before, np.ndarray) and not agree(after, before, 0)


def _their_error(error: Exception) -> str:
    """The traceback, without the frames of the checker or the library."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames if f.line and not any(map(Path(f.filename).is_relative_to, OURS))]
    where = [f"  in {frame.name}, line {frame.lineno}: {frame.line}" for frame in theirs[:4]]
    return "\n".join([f"Your code raised {type(error).__name__}: {error}", *where])


def _report(facts: Mapping[str, str], came: Any, advice: str | None) -> str:
    return _lines({**facts, "Yours": describe(came)}) + (f"\n{advice}" if advice else "")


def _lines(facts: Mapping[str, str]) -> str:
    return "\n".join(_labelled(f"{label + ':':9}", text) for label, text in facts.items())


def _labelled(label: str, text: str) -> str:
    return f"{label} " + text.replace("\n", "\n" + " " * (len(label) + 1))
