"""Collecting the warnings of many runs, so that each is issued once."""

import re
import threading
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeAlias

Warnings: TypeAlias = list[tuple[type[Warning], str]]  # the warnings of one run


def count_warnings(runs: Iterable[Warnings]) -> list[tuple[type[Warning], str, int]]:
    """Each kind of warning, its first wording, and how many runs issued it.

    Warnings that differ only in their numbers are of one kind.
    """
    first: dict[tuple[type[Warning], str], str] = {}
    counts: Counter[tuple[type[Warning], str]] = Counter()
    for issued in runs:
        kinds = {(category, re.sub(r"-?\d[\d.,e+-]*", "", text)): text for category, text in issued}
        counts.update(kinds.keys())
        first = kinds | first
    return [(kind[0], first[kind], count) for kind, count in counts.items()]


class WarningRecorder:
    """Records each task's warnings, even when tasks run in threads.

    `warnings.catch_warnings` changes the whole process, so overlapping tasks share one: the
    first to start opens it, and the last to finish closes it.
    """

    def __init__(self) -> None:
        self.lock, self.users, self.stack = threading.Lock(), 0, ExitStack()
        self.issued: ContextVar[Warnings | None] = ContextVar("issued", default=None)

    @contextmanager
    def recording(self) -> Iterator[Warnings]:
        """Yield a list, which collects the warnings of whatever runs inside."""
        issued: Warnings = []
        token = self.issued.set(issued)
        with self.lock:
            if self.users == 0:
                self.stack.enter_context(warnings.catch_warnings())
                warnings.simplefilter("always")
                warnings.showwarning = partial(self.record, warnings.showwarning)
            self.users += 1
        try:
            yield issued
        finally:
            self.issued.reset(token)
            with self.lock:
                self.users -= 1
                if self.users == 0:
                    self.stack.close()

    def record(self, show: Any, message: Any, category: type[Warning], *where: Any) -> None:
        """Stand in for `warnings.showwarning`, whose usual form is `show`."""
        issued = self.issued.get()
        if issued is None:  # from a thread that is not running one of our tasks
            show(message, category, *where)
        else:
            issued.append((category, str(message)))


RECORDER = WarningRecorder()
