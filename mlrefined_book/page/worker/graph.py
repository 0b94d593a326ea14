"""Which cells of a notebook depend on which."""

import ast
import hashlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from .names import Names, names_in


@dataclass(frozen=True)
class Code:
    """A cell's statements, and its meaning: a text that comments and spacing do not alter."""

    statements: Sequence[Names]
    meaning: str


class Graph:
    """The cells that must run before each cell, for it to do as it does in a run from the top.

    A cell that does not compile is taken to set what its original does. So the cells that need
    it report its error, and no other cell is held up.

    Attributes:
        needs: For each cell, the positions of all the cells that it depends on.
        writes: For each cell, the names that it sets or alters.
        keys: For each cell, a text that changes with its code or that of any cell that it needs.

    >>> Graph(["a = 1", "b = 2", "c = a", "print(c)"]).needs
    [set(), set(), {0}, {0, 2}]
    """

    def __init__(self, sources: Sequence[str], originals: Sequence[str] | None = None) -> None:
        self.needs: list[set[int]] = []
        self.writes: list[set[str]] = []
        self.keys: list[str] = []
        self._writers: dict[str, set[int]] = {}  # the cells that made each name what it is
        self._deferred: dict[str, frozenset[str]] = {}
        self._generators: set[str] = set()
        for source, original in zip(sources, originals or sources, strict=True):
            code = _analyse(source)
            if code is None:
                fallback = _analyse(original)
                code = Code(fallback.statements if fallback else [], source)
            self._add(code)

    def _add(self, code: Code) -> None:
        cell = len(self.needs)
        direct, writes = set[int](), set[str]()
        for names in code.statements:
            reads = set(self._with_deferred(names.reads))
            direct.update(*(self._writers.get(name, ()) for name in reads))
            changes = names.changes | reads & self._generators
            for name in changes:
                self._writers.setdefault(name, set()).add(cell)
            for name in names.binds:
                self._writers[name], self._deferred[name] = {cell}, names.deferred
            self._generators = self._generators - names.binds | names.generators
            writes |= changes | names.binds
        direct.discard(cell)
        self.needs.append(direct.union(*(self.needs[n] for n in direct)))
        self.writes.append(writes)
        history = "".join([code.meaning, *(self.keys[n] for n in sorted(direct))])
        self.keys.append(hashlib.sha256(history.encode(errors="replace")).hexdigest())

    def _with_deferred(self, reads: frozenset[str]) -> Iterator[str]:
        """These names, and those that calling any of them would read."""
        found = list(reads)
        for name in found:
            found += self._deferred.get(name, frozenset()).difference(found)
            yield name


@lru_cache(maxsize=256)
def _analyse(source: str) -> Code | None:
    """What the code does with names, or None if it does not compile."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they are shown when the cell runs
            tree = ast.parse(source)
            return Code([names_in(statement) for statement in tree.body], ast.dump(tree))
    except (SyntaxError, ValueError):
        return None
