"""How results print: one table, as text in a terminal and as HTML in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from numbers import Integral, Real
from typing import TypeAlias

Row: TypeAlias = Sequence[object]


class Digits(str):
    """A number that is already written out. A table aligns it as it does any number."""


@dataclass(frozen=True)
class Table:
    """Rows of numbers and text under a title. A row of None stands for rows left out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Row | None]
    notes: Sequence[str] = ()

    def text(self) -> str:
        """Aligned columns, with numbers to the right."""
        cells, sides = [list(self.header), *self._cells()], self._sides()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = [
            "  ".join(
                cell.rjust(width) if side == "right" else cell.ljust(width)
                for cell, width, side in zip(row, widths, sides, strict=True)
            ).rstrip()
            for row in cells
        ]
        return "\n".join([self.title, *lines, *self.notes])

    def html(self) -> str:
        """The same table as HTML, in which every name stays plain text."""
        sides = self._sides()

        def row(tag: str, cells: Sequence[str]) -> str:
            parts = (
                f'<{tag} style="text-align:{side}">{html_text(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
            return f"<tr>{''.join(parts)}</tr>"

        body = "".join(row("td", cells) for cells in self._cells())
        notes = "".join(f"<p>{html_text(note)}</p>" for note in self.notes)
        return (
            '<div class="mlr-table tex2jax_ignore mathjax_ignore" style="overflow-x:auto"'
            f' tabindex="0"><table><caption style="caption-side:top">{html_text(self.title)}'
            f"</caption><thead>{row('th', self.header)}</thead><tbody>{body}</tbody></table>"
            f"{notes}</div>"
        )

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.html()

    def _cells(self) -> list[list[str]]:
        """Every row as text."""
        gap = ["..."] * len(self.header)
        return [gap if row is None else [format_cell(cell) for cell in row] for row in self.rows]

    def _sides(self) -> list[str]:
        """The side that each column is aligned to."""
        first = next((row for row in self.rows if row is not None), self.header)
        return ["right" if isinstance(cell, Real | Digits) else "left" for cell in first]


def format_cell(cell: object) -> str:
    """Counts in full, other numbers to four significant digits, and text on one line."""
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        number = float(cell) + 0.0  # adding zero turns -0.0 into 0.0
        return f"{number:.0f}" if 1e4 <= abs(number) < 1e7 else f"{number:.4g}"
    return "".join(c if c.isprintable() else " " for c in str(cell))


def end_rows(count: int) -> list[int | None]:
    """The rows worth printing: all of a short table, the two ends of a long one."""
    if count <= 16:
        return list(range(count))
    return [*range(8), None, *range(count - 5, count)]


def rows_around(count: int, keep: Sequence[int]) -> list[int | None]:
    """The rows to print: all of a short table, or the ends and the neighbours of `keep`."""
    if count <= 21:
        return list(range(count))
    wanted = {t + shift for t in (0, *keep, count - 1) for shift in range(-2, 3)}
    rows = [t if t in wanted else None for t in range(count)]
    return [t for i, t in enumerate(rows) if t is not None or rows[i - 1] is not None]


def top_rows(rows: Sequence[Row], count: int) -> Sequence[Row | None]:
    """The first `count` rows and a gap, unless so few follow that they may as well be printed."""
    return rows if len(rows) <= count + 3 else [*rows[:count], None]


def html_text(text: object) -> str:
    """Text for the inside of an HTML element, in which neither tags nor maths take effect.

    >>> html_text("<b>")
    '&lt;b&gt;'
    """
    # A dollar sign alone in its element cannot pair up with another to start maths.
    return escape(format_cell(text)).replace("$", "<span>$</span>")
