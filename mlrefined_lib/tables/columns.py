"""Deciding what a column holds: numbers, dates or a category."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.categories import Category
from .dates import DateOrderError, day_numbers, is_date
from .numerals import (
    DASHES,
    MISSING,
    Numbers,
    Numeral,
    gather,
    is_currency,
    is_missing,
    read_numeral,
    read_plain,
)
from .wording import fold, label_key, quote, tidy

FEW_LEVELS = 12  # whole numbers mixed with words, such as 1, 2, 3, "more", can be a category
MOSTLY = 0.8  # where this share of cells are numbers or dates, the rest are mistakes


@dataclass
class ColumnReader:
    """Reads columns of one table, and collects what its owner should be told, by subject."""

    rows: Sequence[int]  # the spreadsheet's number for each row
    missing: frozenset[str] = frozenset()  # more spellings of a missing value, folded
    dates: str | None = None
    found: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    gap_spellings: set[str] = field(default_factory=set)

    def read(self, name: str, cells: list[str]) -> Numbers | Category:
        """The column as numbers if it can be; as a category if it is not meant to be."""
        cells = self._blanked(cells)
        numbers = read_plain(cells) or self._read_cell_by_cell(name, cells)
        if numbers is None:
            return self.category(cells)
        if not np.isfinite(numbers.values).all():
            if np.isinf(numbers.values).any():
                cell = cells[int(np.argmax(np.isinf(numbers.values)))]
                raise self._bad_cell(name, cells, cell, "which is infinite")
            self.gap_spellings |= {cells[p] for p in np.flatnonzero(np.isnan(numbers.values))}
        return numbers

    def category(self, cells: list[str], *, literal: bool = False) -> Category:
        """Spellings that differ in case or spacing are one level. `literal` keeps "NA" as one."""
        cells = self._blanked(cells)
        spellings = _spellings(cells)
        gaps = {""} if literal else MISSING | (set() if "+" in spellings else DASHES)
        label: dict[str, str | None] = {}
        for key, alike in spellings.items():
            label |= dict.fromkeys(alike, None if key in gaps else tidy(alike[0]))
            if key in gaps:
                self.gap_spellings.update(alike)
        return Category.of([label[cell] for cell in cells])

    def locate(self, name: str, cells: Sequence[str], cell: str) -> str:
        """Say where `cell` first stands."""
        return f"row {self.rows[cells.index(cell)]}, column {quote(name)} has {quote(cell.strip())}"

    def _blanked(self, cells: list[str]) -> list[str]:
        """The cells, with the user's own spellings of a missing value made empty."""
        if not self.missing:
            return cells
        values = {numeral.value for numeral in map(read_numeral, self.missing) if numeral}
        plain = read_plain(cells) if values else None
        if plain is not None:  # so that -999 also covers -999.0
            gaps = np.isin(plain.values, list(values)).tolist()
            return ["" if gap else cell for cell, gap in zip(cells, gaps, strict=True)]
        words = {cell for cell in set(cells) if fold(cell) in self.missing}
        return ["" if cell in words else cell for cell in cells]

    def _read_cell_by_cell(self, name: str, cells: list[str]) -> Numbers | None:
        """Dates, or numbers with units and marks. None if the column holds labels."""
        counts = Counter(cells)
        present = [cell for cell in counts if not is_missing(cell)]
        total = sum(counts[cell] for cell in present)
        dates = {cell: tidy(cell) for cell in present if is_date(tidy(cell))}
        if dates and sum(counts[cell] for cell in dates) >= MOSTLY * total:
            return self._read_dates(name, cells, present, dates)
        numerals = {cell: numeral for cell in present if (numeral := read_numeral(cell))}
        if not numerals:
            return None
        unit, odd = _common_unit(numerals, counts)
        odd = [cell for cell in present if cell not in numerals] + odd
        if not odd:
            if unit:
                self.found["units"].append(f"{quote(name)} ({unit})")
            return gather([numerals.get(cell) for cell in cells], unit)
        wrong = sum(counts[cell] for cell in odd)
        whole = all(numeral.value.is_integer() for numeral in numerals.values())
        mostly = wrong <= (1 - MOSTLY) * total or (wrong == 1 and total > 2)
        measured = not whole and wrong <= total / 2
        if measured or (mostly and (wrong == 1 or len(present) > FEW_LEVELS)):
            unlike = "unlike the bare numbers there"
            unlike = f"but other numbers there are in {unit}" if unit else unlike
            reason = unlike if odd[0] in numerals else "which is not a number"
            raise self._bad_cell(name, cells, odd[0], reason)
        if sum(counts[cell] for cell in numerals) > total / 3:
            self.found["mixed"].append(self.locate(name, cells, odd[0]))
        return None

    def _read_dates(
        self, name: str, cells: list[str], present: list[str], dates: dict[str, str]
    ) -> Numbers:
        """A column of dates as day numbers. `dates` maps cells to their tidy text."""
        try:
            days = day_numbers(dates.values(), self.dates)
        except DateOrderError as error:
            cell = next(cell for cell, text in dates.items() if text == error.text)
            raise ValueError(f"{self.locate(name, cells, cell)}, {error}") from None
        for cell in present:
            if cell not in dates or np.isnan(days[dates[cell]]):
                raise self._bad_cell(name, cells, cell, "which is not a date")
        self.found["dates"].append(quote(name))
        values = [days[dates[cell]] if cell in dates else np.nan for cell in cells]
        return Numbers(np.array(values), set(), {})

    def _bad_cell(self, name: str, cells: list[str], cell: str, reason: str) -> ValueError:
        """The error for one cell, with each way to mend it."""
        return ValueError(
            f"{self.locate(name, cells, cell)}, {reason}: correct the cell, or pass"
            f" missing=[{cell.strip()[:60]!r}] to leave it blank, or categories=[{name!r}] if the"
            f" column holds labels, or drop=[{name!r}]"
        )


def merged_spellings(cells: Sequence[str]) -> list[str]:
    """The spellings of the first level that has several, commonest first."""
    levels = _spellings(cells).items()
    several = (alike for key, alike in levels if len(alike) > 1 and key not in MISSING)
    return next(several, [])


def _spellings(cells: Sequence[str]) -> dict[str, list[str]]:
    """The spellings of each label, commonest first."""
    spellings = defaultdict(list)
    for cell, _ in Counter(cells).most_common():
        spellings[label_key(cell)].append(cell)
    return spellings


def _common_unit(numerals: dict[str, Numeral], counts: Counter[str]) -> tuple[str, list[str]]:
    """The column's unit, and the cells that are in another."""
    units: Counter[str] = Counter()
    for cell, numeral in numerals.items():
        if numeral.value != 0 or numeral.unit:
            units[numeral.unit] += counts[cell]
    if any(map(is_currency, units)):
        del units[""]
    unit = max(units, key=units.__getitem__, default="")
    return unit, [
        cell
        for cell, (value, _, _, own) in numerals.items()
        if own.casefold().removesuffix("s") != unit.casefold().removesuffix("s")
        and not (own == "" and (value == 0 or is_currency(unit)))
    ]
