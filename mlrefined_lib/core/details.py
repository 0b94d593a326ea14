"""What a method measured besides its subsets, some of it worked out only when it is read."""

from collections import UserDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class Lazy:
    """A value to be computed by `compute()`, which must pickle and should hold no table of data."""

    compute: Callable[[], Any]

    def __repr__(self) -> str:
        return "<computed when read>"


class Details(UserDict[str, Any]):
    """A dictionary that replaces each Lazy entry by its value the first time that it is read.

    >>> details = Details(total=Lazy(lambda: 1 + 2))
    >>> details
    {'total': <computed when read>}
    >>> dict(details)
    {'total': 3}
    """

    def __getitem__(self, name: str) -> Any:
        if isinstance(self.data[name], Lazy):
            self.data[name] = self.data[name].compute()
        return self.data[name]
