"""What a running cell shows: text, tables, sliders, errors and progress, as events for the page."""

import io
import traceback
from collections.abc import Callable, Iterable, Iterator, Sized
from time import monotonic
from typing import Any, TypeAlias, TypeVar

from mlrefined_lib.figures.picture import Picture

T = TypeVar("T")
Send: TypeAlias = Callable[[dict[str, Any]], object]

CELL_FILE = "<cell"  # how the name of a cell starts, in a traceback
MOST_CHARACTERS, MOST_LINES, MOST_DISPLAYS = 20_000, 300, 20
TAIL = 3000  # characters kept from the end of a flood, where a check's reply is
MOST_FRAMES = 4
PROGRESS_INTERVAL = 0.1  # seconds


class Output(io.TextIOBase):
    """One cell's output. It stands in for stdout, and passes on no more than a page can take."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._characters = self._lines = self._displays = 0
        self._tail: str | None = None
        self._held_verdicts: dict[str, str] = {}

    def write(self, text: str) -> int:
        if self._tail is not None:
            self._tail = (self._tail + text)[-TAIL:]
        elif text:
            room = text[: MOST_CHARACTERS - self._characters]
            shown = "".join(room.splitlines(keepends=True)[: MOST_LINES - self._lines])
            self._characters += len(shown)
            self._lines += shown.count("\n")
            self._send({"kind": "text", "text": shown})
            if len(shown) < len(text):
                self._send(
                    {"kind": "note", "text": "That is a lot of output, so some is left out."}
                )
                self._tail = text[len(shown) :][-TAIL:]
        return len(text)

    def report(self, name: str, status: str) -> None:
        """Tell the page a check's verdict, after the text of its reply."""
        if self._tail is None:
            self._send({"kind": "verdict", "name": name, "status": status})
        else:
            self._held_verdicts[name] = status

    def finish(self) -> None:
        """Show the end of what was held back."""
        if self._tail:
            self._send({"kind": "text", "text": self._tail})
        self._tail = None
        for name, status in self._held_verdicts.items():
            self.report(name, status)

    def display(self, *values: object) -> None:
        """Show values as a notebook would. Only the library's own objects may give HTML."""
        for value in values:
            ours = type(value).__module__.partition(".")[0] in ("mlrefined_lib", "mlrefined_book")
            if ours and hasattr(value, "_ipython_display_") and not isinstance(value, Picture):
                value._ipython_display_()
            elif ours and self._displays < MOST_DISPLAYS and (html := _html(value)):
                self._displays += 1
                self._send({"kind": "html", "html": html})
            else:
                self.write(f"{value!r}\n")


def _html(value: object) -> str | None:
    if isinstance(value, Picture):
        return value.html
    return value._repr_html_() if hasattr(value, "_repr_html_") else None


def short_traceback(error: BaseException, file: str) -> str:
    """The error, under the last few lines of the notebook that led to it. `file` is the cell's."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = []
    for frame in [f for f in frames if f.filename.startswith(CELL_FILE)][-MOST_FRAMES:]:
        inside = "" if frame.name == "<module>" else f", in {frame.name}"
        elsewhere = "" if frame.filename == file else " of another cell"
        lines.append(f"Line {frame.lineno}{elsewhere}{inside}:\n    {frame.line}\n")
    said = list(traceback.TracebackException.from_exception(error).format_exception_only())
    if isinstance(error, SyntaxError) and error.filename == file:
        said[0] = f"Line {error.lineno}:\n"
    return "".join([*lines, *said]).rstrip()[:MOST_CHARACTERS]


class ProgressBar:
    """Reports the outermost of the loops that the library is running."""

    def __init__(self, send: Send) -> None:
        self._send, self._busy = send, False

    def __call__(self, items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
        if self._busy:
            yield from items
            return
        total = len(items) if total is None and isinstance(items, Sized) else total
        self._busy, sent = True, monotonic()
        try:
            for done, item in enumerate(items, start=1):
                yield item
                if monotonic() - sent > PROGRESS_INTERVAL:
                    sent = monotonic()
                    self._send({"kind": "progress", "label": label, "done": done, "total": total})
        finally:
            self._busy = False
