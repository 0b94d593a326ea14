"""Running the cells of a page.

Every run starts from no names at all, and takes the cells as they stand in their editors. So the
result never depends on the order in which the reader pressed the buttons.
"""

import ast
import copy
import linecache
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import wraps
from types import ModuleType
from typing import Any

import mlrefined_lib

from ...checks.checking import check
from ...checks.exercise import Verdict
from .graph import Graph
from .names import names_in
from .output import CELL_FILE, Output, Send, short_traceback

# What a notebook may import and a page cannot, with the name to tell the reader.
NOT_IN_THE_PAGE = {
    "IPython": "IPython",
    "ipywidgets": "ipywidgets",
    "matplotlib": "matplotlib",
    "pandas": "pandas",
    "scipy": "SciPy",
    "sklearn": "scikit-learn",
}


@dataclass(frozen=True)
class Cell:
    """A code cell of the page.

    Attributes:
        source: Its code as it stands.
        original: Its code as the book has it.
        shown: The key of the run whose output is on the page, or None for the book's own.
        redraws: Whether to run it as soon as an edit leaves its output out of date.
        quiet: Whether to hide its output unless it is asked for, as with another exercise's.
    """

    source: str
    original: str
    shown: str | None = None
    redraws: bool = False
    quiet: bool = False


@dataclass(frozen=True)
class Absent:
    """The value of a name that could not be set for want of a package."""

    package: str


class Session:
    """Runs cells, and remembers what each one set, so that an unchanged cell runs only once."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._names: dict[str, Any] = {}  # always this dict: the cells' functions refer to it
        self._remembered: dict[int, tuple[str, dict[str, Any]]] = {}

    def run(self, cells: Sequence[Cell], targets: Collection[int]) -> None:
        """Run the cells at `targets` and those that must redraw, each after what it needs."""
        originals = [cell.original for cell in cells]
        graph, built = Graph([cell.source for cell in cells], originals), Graph(originals)
        stale = [n for n, c in enumerate(cells) if graph.keys[n] != (c.shown or built.keys[n])]
        self._send({"kind": "stale", "cells": stale})
        first = set(targets).union(*(graph.needs[n] for n in targets))
        redrawn = {n for n in stale if cells[n].redraws and graph.needs[n] & first}
        plan = first.union(redrawn, *(graph.needs[n] for n in redrawn))

        self._names.clear()
        self._names["__name__"] = "__main__"
        failed: set[int] = set()
        for n in sorted(plan):
            shown = n in targets or (n in stale and not cells[n].quiet)
            if graph.needs[n] & failed or (not shown and self._recall(n, graph.keys[n])):
                continue
            error = self._run_cell(n, cells[n].source, shown)
            if shown:
                edited = graph.keys[n] != built.keys[n]
                self._send({"kind": "end", "cell": n, "key": graph.keys[n], "edited": edited})
            if error is None:
                self._remember(n, graph.keys[n], graph.writes[n])
                continue
            if n in targets and n < max(targets):  # an answer that fails is not checked
                return
            failed.add(n)
            held_up = [target for target in targets if n in graph.needs[target]]
            if held_up and n not in targets:
                text = f"An earlier cell, which this one needs, has an error.\n{error}"
                self._send({"kind": "start", "cell": min(held_up)})
                self._send({"kind": "error", "cell": min(held_up), "text": text})

    def _run_cell(self, n: int, source: str, shown: bool) -> str | None:
        """Run one cell, and return its traceback if it fails."""

        def send(event: dict[str, Any]) -> None:
            if shown:
                self._send(event | {"cell": n})

        file, output, failure = f"{CELL_FILE} {n}>", Output(send), None
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        self._names["display"] = output.display
        send({"kind": "start"})
        try:
            with _captured(output):
                statements = ast.parse(source, file).body
                compile(source, file, "exec")  # a `return` outside a function parses
                for statement in statements:
                    last = statement is statements[-1] and not source.rstrip().endswith(";")
                    if package := self._execute(statement, file, output if last else None):
                        code = ast.unparse(statement)
                        send({"kind": "missing", "package": package, "statement": code})
        except BaseException as error:  # exit() too must leave Python running
            failure = short_traceback(error, file)
        output.finish()
        if failure:
            send({"kind": "error", "text": failure})
        return failure

    def _execute(self, statement: ast.stmt, file: str, output: Output | None) -> str | None:
        """Run a statement, and show its value in `output`. Return any package that it lacks."""
        names = names_in(statement)
        values = (self._names.get(name) for name in sorted(names.reads))
        package = next((value.package for value in values if isinstance(value, Absent)), None)
        if package is None:
            try:
                if output and isinstance(statement, ast.Expr):
                    code = compile(ast.Expression(statement.value), file, "eval")
                    if (value := eval(code, self._names)) is not None:
                        output.display(value)
                else:
                    exec(compile(ast.Module([statement], []), file, "exec"), self._names)
                return None
            except ModuleNotFoundError as error:
                package = NOT_IN_THE_PAGE.get((error.name or "").partition(".")[0])
                if package is None:
                    raise
        self._names.update(dict.fromkeys(names.binds | names.changes, Absent(package)))
        return package

    def _remember(self, n: int, key: str, writes: set[str]) -> None:
        with suppress(Exception):  # a cell whose values cannot be copied runs every time
            values = {name: self._names[name] for name in writes if name in self._names}
            self._remembered[n] = key, _copied(values)

    def _recall(self, n: int, key: str) -> bool:
        """Set the names as this cell left them, if it has run as it stands."""
        remembered_key, values = self._remembered.get(n, (None, {}))
        if remembered_key == key:
            self._names.update(_copied(values))
        return remembered_key == key


def _copied(values: dict[str, Any]) -> dict[str, Any]:
    """A copy that later cells cannot alter. Modules are shared."""
    modules = {id(value): value for value in values.values() if isinstance(value, ModuleType)}
    return copy.deepcopy(values, modules)


@contextmanager
def _captured(output: Output) -> Iterator[None]:
    """Send prints, warnings and the verdicts of `ml.check` to `output`."""

    @wraps(check)
    def reporting(name: str, *args: Any, **options: Any) -> Verdict:
        verdict = check(name, *args, **options)
        output.report(name, verdict.status)
        return verdict

    def warn(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        output.write(f"{category.__name__}: {message}\n")

    with redirect_stdout(output), redirect_stderr(output), warnings.catch_warnings():
        warnings.showwarning = warn
        vars(mlrefined_lib)["check"] = reporting
        try:
            yield
        finally:
            vars(mlrefined_lib)["check"] = check
