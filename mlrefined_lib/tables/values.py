"""Reading the columns of a table together, since one can settle what another leaves open."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import numpy as np

from ..core.arrays import Floats, Labels, Mask
from ..core.categories import Category, gaps_in
from ..core.progress import progress
from .columns import ColumnReader, merged_spellings
from .grid import Grid
from .layout import Sheet
from .numerals import OTHER_MARK, Numbers
from .wording import quote, rows_named


def read_columns(
    table: Sheet,
    wanted: Sequence[str],
    target: str,
    labels: Collection[str],
    reader: ColumnReader,
    grid: Grid,
    decimal: str | None,
) -> dict[str, Floats | Category]:
    """The wanted columns in the rows that have a target. `labels` must be read as categories."""
    position = {name: n for n, name in enumerate(table.names)}

    def read(name: str, cells: list[str]) -> Numbers | Category:
        return reader.category(cells, literal=True) if name in labels else reader.read(name, cells)

    used = _rows_to_use(read(target, table.cells(position[target])), target, table.rows, grid.notes)
    chosen = used.tolist()
    reader.rows = list(compress(table.rows, chosen))
    reader.found.clear()
    columns = {}
    for name in progress(wanted, "Reading columns"):
        cells = table.cells(position[name])
        columns[name] = read(name, list(compress(cells, chosen)))
        if isinstance(columns[name], Category) and (alike := merged_spellings(cells)):
            reader.found["spellings"].append(
                f"{' and '.join(map(quote, alike[:3]))} in {quote(name)}"
            )

    shown = _marks_shown(columns.values(), grid.separator)
    settled: dict[str, Floats | Category] = {}
    for name, column in columns.items():
        if isinstance(column, Category):
            settled[name] = column
            continue
        marks = {decimal} if decimal else column.marks or shown
        if column.doubts and (len(marks) != 1 or not (decimal or column.marks)):
            mask = next(iter(column.doubts.values()))
            cells = list(compress(table.cells(position[name]), chosen))
            _report_doubt(name, cells, mask, column, marks, reader)
        if "," in column.marks:
            reader.found["decimal commas"].append(quote(name))
        settled[name] = column.settled(min(marks, default="."))
    return settled


def complete(name: str, column: Floats | Category, role: str, reader: ColumnReader) -> Labels:
    """The column of groups or of times, which must have a value in every row."""
    gaps = gaps_in(column)
    if gaps.any():
        row = reader.rows[int(np.argmax(gaps))]
        raise ValueError(
            f"row {row}, column {quote(name)} is empty, but {role} needs every row's value"
        )
    if not isinstance(column, Category):
        return column
    if role == "time":
        raise ValueError(
            f"time needs dates or numbers, but row {reader.rows[0]}, column {quote(name)} has"
            f" {quote(column.levels[column.codes[0]])}: write dates as 2024-01-31"
        )
    return np.array(column.levels)[column.codes]


def _rows_to_use(
    outcome: Numbers | Category, target: str, rows: Sequence[int], notes: list[str]
) -> Mask:
    """The rows that have a target, less an unlabelled total. `notes` is told of the rest."""
    used = outcome.codes >= 0 if isinstance(outcome, Category) else ~np.isnan(outcome.values)
    if not used.all():
        dropped = rows_named(list(compress(rows, ~used)))
        notes.append(f"Dropped {dropped}, with no value for {quote(target)}.")
    if (
        isinstance(outcome, Numbers)
        and used.any()
        and any(_ends_in_sum(outcome.settled(mark)[used]) for mark in ".,")
    ):
        last = np.flatnonzero(used)[-1]
        used[last] = False
        notes.append(f"Skipped row {rows[last]}, whose target is the sum of those above it.")
    if used.sum() < 2:
        raise ValueError(
            f"too few rows: {used.sum()} with a value for {quote(target)}, and 2 are needed"
        )
    return used


def _marks_shown(columns: Iterable[Numbers | Category], separator: str | None) -> set[str]:
    """The decimal marks that the file as a whole gives evidence of."""
    numeric = [column for column in columns if isinstance(column, Numbers)]
    shown = {mark for column in numeric for mark in column.marks}
    if separator is None:
        return shown - {"."}  # a workbook's own numbers say nothing about those typed as text
    if separator == "," and not shown and not any("," in column.doubts for column in numeric):
        return {"."}
    return shown


def _report_doubt(
    name: str, cells: list[str], mask: Mask, column: Numbers, marks: set[str], reader: ColumnReader
) -> None:
    """Refuse a cell such as 1,234 if nothing settles it; if other columns do, say how."""
    p = int(np.argmax(mask))
    if len(marks) == 1:
        value = column.settled(min(marks))[p]
        reader.found["doubts"].append(f"{quote(cells[p].strip())} in {quote(name)} as {value:g}")
        return
    mark = next(iter(column.doubts))
    small, large = (column.settled(decimal)[p] for decimal in (mark, OTHER_MARK[mark]))
    raise ValueError(
        f"{reader.locate(name, cells, cells[p])}, which could mean {small:g} or {large:g}: pass"
        f" decimal={mark!r} for the first or decimal={OTHER_MARK[mark]!r} for the second"
    )


def _ends_in_sum(values: Floats) -> bool:
    """Whether the last value towers over the rest and is their sum, as in an unlabelled total."""
    above, last = values[:-1], values[-1]
    if len(above) < 4 or not abs(last) > 2 * np.abs(above).max():
        return False
    return bool(abs(above.sum() / last - 1) < 1e-4)
