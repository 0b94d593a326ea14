"""The cells of one column, and how they are read once it is known what they hold."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np

from ..core.arrays import Floats, Mask
from .dates import date_order, day_number, match_date
from .numerals import (
    Numbers,
    Numeral,
    gather,
    is_currency,
    is_missing,
    read_numeral,
    read_plain,
    same_unit,
)
from .remarks import Remarks
from .wording import fold, quote, tidy


@dataclass(frozen=True)
class Cells:
    """A column as it came: text, or the numbers of a DataFrame. Its methods' errors name a cell."""

    name: str
    rows: Sequence[Any]  # what the user calls each row
    values: list[str] | Floats
    kind: str = ""  # "number", "date" or "category", where a DataFrame's type says so
    whole: "Cells | None" = None  # the column before rows were taken from it

    @cached_property
    def texts(self) -> list[str]:
        """The cells as text, which is empty for NaN."""
        if isinstance(self.values, list):
            return self.values
        return ["" if v != v else repr(v).removesuffix(".0") for v in self.values.tolist()]

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each cell occurs, in order of appearance."""
        return Counter(self.texts)

    @cached_property
    def present(self) -> list[str]:
        """The distinct cells that do not say that a number is missing."""
        return [cell for cell in self.counts if not is_missing(cell)]

    @cached_property
    def numerals(self) -> dict[str, Numeral]:
        """The reading of each distinct cell that is a number."""
        return {cell: numeral for cell in self.present if (numeral := read_numeral(cell))}

    @property
    def bounds(self) -> list[str]:
        """The distinct cells such as <5 and 90+."""
        return [cell for cell, numeral in self.numerals.items() if numeral.bound]

    @property
    def nones(self) -> list[str]:
        """The cells that say "none", which may be a gap or a count of zero."""
        return [cell for cell in self.counts if fold(cell) == "none"]

    @cached_property
    def dates(self) -> dict[str, re.Match[str]]:
        """The parts of each distinct cell that is a date."""
        return {cell: match for cell in self.present if (match := match_date(tidy(cell)))}

    @cached_property
    def plain(self) -> Numbers | None:
        """The numbers, if they can be had without looking at each cell."""
        if isinstance(self.values, list):
            return read_plain(self.values)
        return Numbers(self.values.astype(float, copy=False), kind=self.kind)

    @cached_property
    def unit(self) -> str:
        """The commonest unit. A zero needs none, and people leave off the sign of a currency."""
        units: Counter[str] = Counter()
        for cell, numeral in self.numerals.items():
            if numeral.value != 0 or numeral.unit:
                units[numeral.unit] += self.counts[cell]
        if any(map(is_currency, units)):
            del units[""]
        return max(units, key=units.__getitem__, default="")

    @cached_property
    def odd(self) -> list[str]:
        """The distinct cells that are not numbers in the column's unit."""
        bare = is_currency(self.unit)
        return [cell for cell in self.present if cell not in self.numerals] + [
            cell
            for cell, (value, _, _, unit, _) in self.numerals.items()
            if not same_unit(unit, self.unit) and (unit or not (bare or value == 0))
        ]

    def count(self, cells: Iterable[str]) -> int:
        """How many rows hold one of these distinct cells."""
        return sum(self.counts[cell] for cell in cells)

    def take(self, mask: Mask, rows: Sequence[Any]) -> Self:
        """The cells that `mask` picks, which are in `rows`."""
        if len(rows) == len(self.rows):
            return self
        if isinstance(self.values, list):
            values = list(compress(self.values, mask.tolist()))
            return replace(self, rows=rows, values=values, whole=self)
        return replace(self, rows=rows, values=self.values[mask])

    def without(self, missing: Collection[str]) -> Self:
        """The column with the user's own marks for a gap left blank. -999 covers -999.0 too."""
        if not missing:
            return self
        marks = [numeral.value for numeral in map(read_numeral, missing) if numeral]
        if not isinstance(self.values, list):
            marked = np.isin(self.values, marks)
            values = np.where(marked, np.nan, self.values) if marked.any() else self.values
            return replace(self, values=values)
        words = set(map(fold, missing))
        if marks and self.plain is not None:
            gaps = set(compress(self.values, np.isin(self.plain.values, marks).tolist()))
        else:
            gaps = {cell for cell in self.counts if fold(cell) in words}
            gaps |= {c for c, n in self.numerals.items() if n.value in marks} if marks else set()
        return replace(self, values=["" if c in gaps else c for c in self.values]) if gaps else self

    def as_numbers(self, remarks: Remarks) -> Numbers:
        """The cells as finite numbers in one unit."""
        numbers = self.plain
        if numbers is None:
            if self.odd:
                unlike = f"but other numbers there are in {self.unit}"
                unlike = unlike if self.unit else "unlike the bare numbers there"
                cell = self.odd[0]
                raise self.error(cell, unlike if cell in self.numerals else "which is not a number")
            numbers = gather([self.numerals.get(cell) for cell in self.texts], self.unit)
            remarks.add("bounds", *map(self.locate, self.bounds[:1]))
        if np.isinf(numbers.values).any():
            raise self.error(self.texts[np.argmax(np.isinf(numbers.values))], "which is infinite")
        if numbers.doubts:
            cell = self.texts[np.argmax(next(iter(numbers.doubts.values())))]
            named = f"{quote(cell.strip())} in {quote(self.name)}"
            return replace(numbers, first_doubt=(named, self.locate(cell)))
        return numbers

    def as_dates(self, order: str | None, default: str = "") -> Numbers:
        """The cells as day numbers: in the `order` given, or that they show, or the `default`."""
        order = order or date_order(self.dates, default, self.locate)
        days = {cell: day_number(date, order) for cell, date in self.dates.items()}
        for cell in self.present:
            if np.isnan(days.get(cell, np.nan)):
                raise self.error(cell, "which is not a date")
        values = np.array([days.get(cell, np.nan) for cell in self.texts])
        return Numbers(values, kind="date", date_order=order)

    def row_of(self, cell: str) -> Any:
        """The row in which `cell` first stands."""
        return self.rows[self.texts.index(cell)]

    def locate(self, cell: str) -> str:
        """Name a cell by its row, column and value."""
        return f"row {self.row_of(cell)}, column {quote(self.name)} has {quote(cell.strip())}"

    def error(self, cell: str, reason: str) -> "CellError":
        """The error for one cell."""
        return CellError(f"{self.locate(cell)}, {reason}: correct the cell", cell)


class CellError(ValueError):
    """One `cell` does not fit its column."""

    def __init__(self, message: str, cell: str = "") -> None:
        super().__init__(message)
        self.cell = cell


def marks_shown(columns: Iterable[object], separator: str | None) -> set[str]:
    """The decimal marks that the file as a whole gives evidence of."""
    numeric = [column for column in columns if isinstance(column, Numbers)]
    shown = {mark for column in numeric for mark in column.marks}
    if separator is None:
        return shown - {"."}  # a workbook's own numbers say nothing about those typed as text
    if separator == "," and not shown and not any("," in column.doubts for column in numeric):
        return {"."}
    return shown
