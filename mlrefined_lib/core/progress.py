"""A progress bar for runs long enough to need one. TQDM_DISABLE=1 turns it off."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Bar: TypeAlias = Callable[[Iterable[Any], str, int | None], Iterable[Any]]


def _text_bar(items: Iterable[T], label: str, total: int | None) -> Iterable[T]:
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, delay=2, leave=False)


_bar: ContextVar[Bar] = ContextVar("bar", default=_text_bar)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, and show a bar once they have taken two seconds."""
    return iter(_bar.get()(items, label, total))


@contextmanager
def shown_by(bar: Bar) -> Iterator[None]:
    """Have `bar(items, label, total)` show the progress of whatever runs inside."""
    token = _bar.set(bar)
    try:
        yield
    finally:
        _bar.reset(token)


def silence() -> AbstractContextManager[None]:
    """Hide the bars of whatever runs inside, for a caller that shows its own."""
    return shown_by(lambda items, label, total: items)
