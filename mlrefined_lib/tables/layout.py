"""Finding the table in a grid: the header, and the rows of data among titles and totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from ..core.wording import counted, listing
from .grid import HEAD, JOINT, Grid
from .numerals import is_missing, is_number
from .wording import fold, no_such, quote, rows_named, tidy

TOTAL = r"(grand |sub-? ?)?totals?\b.*|.* total:?|sum:?|summe:?|gesamt\w*:?|totale|итого|合计|合計"
SUMMARY = re.compile(TOTAL + r"|(mean|average|avg|median|min|max|count|sd|std\.?( ?dev)?):?")
SUBTOTAL = re.compile(TOTAL)
FOOTNOTE = re.compile(r"[*†#©]+ ?[^\W\d]|(sources?|notes?|quelle)\s*:")
BLOCK = 200_000  # cells turned from rows into columns at a time


@dataclass(frozen=True)
class Sheet:
    """A rectangle of cells under distinct column names."""

    names: list[str]
    unnamed: set[str]  # the names that stand in for an empty heading
    rows: list[int]  # the spreadsheet's number for each row
    pieces: list[list[str]]  # each column in pieces, whose cells are joined by JOINT

    def cells(self, n: int) -> list[str]:
        """The cells of column n, from the top."""
        return JOINT.join(self.pieces[n]).split(JOINT)

    def find(self, name: str) -> int:
        """The position of a column, in whatever letter case its name is given."""
        if name in self.names:
            return self.names.index(name)
        alike = [n for n, other in enumerate(self.names) if fold(other) == fold(name)]
        if not alike:
            raise no_such("column", name, self.names)
        if len(alike) > 1:
            both = " or ".join(quote(self.names[n]) for n in alike)
            raise ValueError(f"{quote(name)} could mean {both}: spell it as one of them")
        return alike[0]


def find_table(grid: Grid, target: str, notes: list[str]) -> Sheet:
    """Take the table out of `grid`, which is emptied, and say in `notes` what was left behind."""
    rows = grid.rows
    top, header = _take_header(rows, target, notes)
    _take_units(rows, header, notes)
    _take_footer(rows, header, target, notes)
    _take_interruptions(rows, header, notes)
    if not rows:
        raise ValueError(f"there are no rows of data under the header in row {top}")
    if grid.separator is not None:
        _check_lengths(rows, header, grid.separator, notes)
    numbers = list(rows)
    width = max(len(header), 1 + max(row.count(JOINT) for row in rows.values()))
    header += [""] * (width - len(header))
    pieces: list[list[str]] = [[] for _ in header]
    step = max(BLOCK // width, 25)
    for start in range(0, len(numbers), step):
        block = [rows.pop(number).split(JOINT) for number in numbers[start : start + step]]
        block[0] += [""] * (width - len(block[0]))
        for column, cells in zip(pieces, zip_longest(*block, fillvalue=""), strict=True):
            column.append(JOINT.join(cells))
    names = _distinct_names(header, target, notes)
    unnamed = {name for name, heading in zip(names, header, strict=True) if not heading}
    return Sheet(names, unnamed, numbers, pieces)


def _filled(row: str) -> list[str]:
    """The cells of a row that are not blank."""
    return [cell for cell in row.split(JOINT) if cell.strip()]


def _take_header(rows: dict[int, str], target: str, notes: list[str]) -> tuple[int, list[str]]:
    """The header is the first row that names the target and is about as full as the data."""
    sizes = {number: len(_filled(row)) for number, row in islice(rows.items(), HEAD)}
    usual = sorted(sizes.values())[len(sizes) * 3 // 4]
    wanted = fold(target)
    named = []
    for number in sizes:
        if wanted in fold(rows[number]) and wanted in map(fold, rows[number].split(JOINT)):
            named.append(number)
            if sizes[number] >= usual:
                break
    top = max(named, key=sizes.__getitem__) if named else None
    if top is None:
        top = next(
            number for number, size in sizes.items() if size >= usual - 1 and size > usual / 2
        )
        cells = [tidy(cell) for cell in _filled(rows[top])]
        if sum(map(is_number, cells)) > len(cells) / 2:
            raise ValueError(
                f"there is no column {quote(target)}, and row {top} holds numbers where names"
                f" should be ({listing(cells, 3)}): add a row of column names above the data"
            )
        raise ValueError(". ".join([str(no_such("column", target, cells)), *notes]))
    above = [number for number in sizes if number < top]
    if above:
        first = quote(tidy(_filled(rows[above[0]])[0]))
        notes.append(f"Took row {top} as the header, and skipped {rows_named(above)} ({first}).")
    for number in above:
        del rows[number]
    return top, [tidy(cell) for cell in rows.pop(top).split(JOINT)]


def _take_units(rows: dict[int, str], header: list[str], notes: list[str]) -> None:
    """A first row with words wherever the rows below have numbers belongs to the header."""
    if len(rows) < 3:
        return
    (number, row), *below = islice(rows.items(), 20)
    cells = row.split(JOINT)
    if any(is_number(cell) and cell.strip() != "1" for cell in cells):
        return
    columns = list(zip(cells, *(other.split(JOINT) for _, other in below), strict=False))
    if any(first in rest and not is_missing(first) and first != "1" for first, *rest in columns):
        return  # it shares a label with the rows below, so it is one of them
    over_numbers = [first for first, *rest in columns if any(map(is_number, rest))]
    words = [cell for cell in over_numbers if not is_missing(cell) and not is_number(cell)]
    if len(words) > 1 or (words and (len(over_numbers) == 1 or not any(map(is_number, cells)))):
        notes.append(f"Skipped row {number}, taken for units ({listing(map(quote, words), 3)}).")
        del rows[number]
        for n, cell in enumerate(cells[: len(header)]):
            header[n] = header[n] or tidy(cell)


def _take_footer(rows: dict[int, str], header: list[str], target: str, notes: list[str]) -> None:
    """Remove totals and footnotes from the bottom up, until a row of data is met."""
    position = [fold(name) for name in header].index(fold(target))
    removed = []
    while rows:
        number = next(reversed(rows))
        cells, filled = rows[number].split(JOINT), _filled(rows[number])
        label, n = fold(filled[0]), cells.index(filled[0])
        lone = len(filled) == 1 and not is_number(label)
        short = len(filled) <= len(header) / 2 and not "".join(cells[position : position + 1])
        if not (
            lone or FOOTNOTE.match(label) or SUMMARY.fullmatch(label) or (short and ":" in label)
        ):
            break
        above = rows.get(number - 1, "total").partition(JOINT)[0]
        if label == "max" and len(filled) == len(header) and not SUMMARY.fullmatch(fold(above)):
            break  # a person's name
        # "Average" may be a rating, in which case other rows have it too.
        others = (row.split(JOINT, n + 1)[n : n + 1] for row in islice(rows.values(), 1000))
        if sum(other == [filled[0]] for other in others) > (len(rows) <= 1000):
            break
        removed.append(f"row {number} ({quote(tidy(filled[0]))})")
        del rows[number]
    if removed:
        notes.append(f"Skipped totals or footnotes under the table: {listing(removed[::-1])}.")


def _take_interruptions(rows: dict[int, str], header: list[str], notes: list[str]) -> None:
    """Remove subtotals, and the header where it is repeated, as in files joined end to end."""
    headings = [fold(name) for name in header if name]
    repeats, totals = [], []
    for number, row in rows.items():
        label = fold(row.lstrip(JOINT + " ").partition(JOINT)[0])
        if label == headings[0] and list(map(fold, _filled(row))) == headings:
            repeats.append(number)
        elif SUBTOTAL.fullmatch(label) and ("sub" in label or len(_filled(row)) < len(headings)):
            totals.append(number)
    if len(totals) > len(rows) / 3:
        totals = []  # so common that "Total" must be a value
    for found, what in ((repeats, "a repeat of the header"), (totals, "totals")):
        if found:
            notes.append(f"Skipped {rows_named(found)}, taken for {what}.")
        for number in found:
            del rows[number]


def _check_lengths(
    rows: dict[int, str], header: list[str], separator: str, notes: list[str]
) -> None:
    """In a text file, a cell too many or too few may have pushed its neighbours out of place."""
    named = max(n for n, name in enumerate(header) if name) + 1
    short = []
    for number, row in rows.items():
        length = row.count(JOINT) + 1
        if length > len(header) and (extra := _filled(row.split(JOINT, named)[-1])):
            raise ValueError(
                f"row {number} has {length} cells but the header has {len(header)}, which leaves"
                f" {quote(extra[-1])} over: put any cell that holds {separator!r} in double"
                " quotes, or give every column a name"
            )
        if length < named:
            short.append(number)
    if short:
        notes.append(
            f"Check {rows_named(short)}: {counted(len(short), 'row')} had fewer cells than the"
            " header. The last columns were taken to be the missing ones."
        )


def _distinct_names(header: Sequence[str], target: str, notes: list[str]) -> list[str]:
    """The header, with its column letter added to each blank or repeated name."""
    counts = Counter(header)
    names = [
        name
        if name and counts[name] == 1
        else f"{name} ({_column_letter(n)})"
        if name
        else _column_letter(n)
        for n, name in enumerate(header)
    ]
    twins = [n for n, name in enumerate(header) if name and counts[name] > 1]
    targets = [_column_letter(n) for n in twins if fold(header[n]) == fold(target)]
    if targets:
        raise ValueError(f"{' and '.join(targets)} are each named {quote(target)}: rename one")
    if twins:
        notes.append(
            f"Renamed columns that shared a name: {listing(quote(names[n]) for n in twins)}."
        )
    return names


def _column_letter(n: int) -> str:
    """What a spreadsheet calls the column at position n."""
    letters = ""
    while n >= 0:
        n, letters = n // 26 - 1, chr(ord("A") + n % 26) + letters
    return f"column {letters}"
