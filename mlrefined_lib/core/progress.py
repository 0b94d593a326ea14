"""A progress bar for runs long enough to need one. TQDM_DISABLE=1 turns it off."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from html import escape
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Bar: TypeAlias = Callable[[Iterable[Any], str, int | None], Iterable[Any]]


class _NotebookLine:
    """A file whose last line shows in a notebook. Standard error would leave a red strip there."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = text.strip()
        bundle = {"text/html": f"<pre>{escape(line)}</pre>" if line else ""}
        if self.output is not None:
            self.output.update(bundle, raw=True)
        elif line:
            self.output = display(bundle, raw=True, display_id=True)

    def flush(self) -> None:
        pass


def _text_bar(items: Iterable[T], label: str, total: int | None) -> Iterable[T]:
    """A bar for someone who is watching, in a notebook or a terminal. A log gets none."""
    in_notebook = type(sys.stderr).__module__.startswith(("ipykernel", "google.colab"))
    if not in_notebook and not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    file: Any = _NotebookLine() if in_notebook else sys.stderr
    position = 0 if in_notebook else None  # each has an output of its own there
    return tqdm(items, label, total, leave=False, file=file, delay=2, position=position)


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
