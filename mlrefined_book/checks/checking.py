"""`check`: the one call that a student makes to have an answer marked."""

import difflib
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from ..source import find_source
from .exercise import Exercise, Verdict

CHECKS = "chapters/exercises/checks"
HEADLINES = {"correct": "✓ {}: correct.", "wrong": "✗ {}: not right yet."}


@cache
def all_exercises() -> dict[str, Exercise]:
    """Every exercise in the book, by name."""
    files = sorted((find_source() / CHECKS).glob("*.py"))
    found = (e for file in files for e in _exercises_in(file))
    return {exercise.name: exercise for exercise in found}


def check(name: str, answer: Any, *, seed: int = 0) -> Verdict:
    """Try your answer to an exercise, and print what was found.

    A function is tried on several inputs, which `seed` varies. If it fails, you see the smallest
    input that it failed on, what was expected and what came. The result is true if the answer
    is correct; its `status` is "correct", "wrong" or "not attempted".

    >>> verdict = check("normalise", ...)
    - normalise: not attempted.
    >>> bool(verdict)
    False
    """
    known = all_exercises()
    if name not in known:
        nearest = difflib.get_close_matches(str(name), known, cutoff=0.3)
        hint = f": the nearest names are {', '.join(map(repr, nearest))}" if nearest else ""
        raise ValueError(f"there is no exercise {name!r}{hint}")
    blank = answer is ... or answer is None
    verdict = Verdict("not attempted") if blank else known[name].judge(answer, seed)
    print(HEADLINES.get(verdict.status, "- {}: not attempted.").format(name))
    if verdict.message:
        print(verdict.message)
    return verdict


def _exercises_in(file: Path) -> list[Exercise]:
    spec = spec_from_file_location(file.stem, file)
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.EXERCISES
