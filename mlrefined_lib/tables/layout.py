"""Finding the table in a grid: the header, and the rows of data among titles and totals."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest

from ..core.wording import counted, listing
from .grid import HEAD, JOINT, Grid, count_names
from .numerals import is_missing, is_number
from .wording import fold, label_key, name_key, no_such, quote, rows_named, tidy

TOTAL = r"(grand |sub-? ?)?totals?:?|sum:?|summe:?|gesamt\w*:?|totale|итого|合计|合計"
SUMMARY = re.compile(TOTAL + r"|(mean|average|avg|median|min|max|count|sd|std\.?( ?dev)?):?")
SUBTOTAL = re.compile(TOTAL + r"|(grand |sub-? ?)?totals?\b.*|.* total:?")
FOOTNOTE = re.compile(r"[*†#©]+ ?[^\W\d]|(sources?|notes?|quelle)\s*:")
TRANSPOSE = "if each row is a variable and each column a sample, pass transpose=True"


@dataclass(frozen=True)
class Expected:
    """What is known of a table before it is read."""

    names: Sequence[str]  # the target, or the columns that a model needs
    levels: Set[str] = frozenset()  # the keys of labels that mark a row as data
    every_row: bool = False  # whether a row with few values, or none, is wanted too

    @property
    def keys(self) -> set[str]:
        """The names, in the form in which they are compared."""
        return set(map(name_key, self.names))


def take_header(grid: Grid, expected: Expected) -> list[str]:
    """Return the header, and leave only rows of data in `grid`. Its notes say what went."""
    if not expected.every_row and not any(JOINT in row for row in grid.rows.values()):
        raise ValueError(
            f"found no table with two columns or more in {quote(next(iter(grid.rows.values())))}:"
            " if a character there parts the cells, name it, as in separator=':'"
        )
    top = _find_header(grid, expected)
    above = list(takewhile(lambda number: number < top, grid.rows))
    if above:
        first = quote(tidy(_filled(grid.rows[above[0]])[0]))
        grid.notes.append(
            f"Took row {top} as the header, and skipped {rows_named(above)} ({first})."
        )
    for number in above:
        del grid.rows[number]
    header = [tidy(cell) for cell in grid.rows.pop(top).split(JOINT)]
    if header[0] == "#" and _usual_length(grid) == len(header) - 1:  # NumPy's savetxt
        del header[0]
    header[0] = re.sub(r"^# (?!of )", "", header[0])
    header = [re.sub(r"^'(.+)'$", r"\1", name) for name in header]
    top = _take_subheadings(grid, header, expected) or top
    end = _take_footer(grid, header, expected)
    _take_interruptions(grid, header, expected)
    if expected.every_row:
        _restore_blank_rows(grid, len(header), top, end)
    if not grid.rows:
        raise ValueError(f"there are no rows of data under the header in row {top}")
    if grid.separator is not None:
        if _starts_with_row_names(grid, header):
            header.insert(0, "")
        _check_lengths(grid, header)
    return header


def transposed(grid: Grid) -> Grid:
    """The grid with its columns as rows, less the titles and footnotes, which have one cell."""
    rows = [row.split(JOINT) for row in grid.rows.values()]
    full = [p for p, row in enumerate(grid.rows.values()) if len(_filled(row)) > 1] or [0]
    rows = rows[full[0] : full[-1] + 1]
    if grid.separator and {len(row) for row in rows[1:]} == {len(rows[0]) + 1}:
        rows[0].insert(0, "")  # R leaves out the corner
    note = "Transposed the table: a row's number below is that of a column of the file."
    return Grid(grid.origin, grid.separator, [*grid.notes, note]).fill(
        zip_longest(*rows, fillvalue="")
    )


def _filled(row: str) -> list[str]:
    """The cells of a row that are not blank."""
    return [cell for cell in row.split(JOINT) if cell.strip()]


def _usual_length(grid: Grid) -> int:
    """The median number of cells in the first rows."""
    lengths = sorted(row.count(JOINT) + 1 for row in islice(grid.rows.values(), HEAD))
    return lengths[len(lengths) // 2] if lengths else 0


def _find_header(grid: Grid, expected: Expected) -> int:
    """The first row that has the most of the expected names, and is about as full as the data."""
    keys, length = expected.keys, _usual_length(grid)
    head = dict(islice(grid.rows.items(), HEAD))
    sizes = {number: len(_filled(row)) for number, row in head.items()}
    usual = sorted(sizes.values())[len(sizes) * 3 // 4]

    def merit(number: int) -> tuple[int, bool, int, bool, int]:
        cells = _filled(head[number])
        prose = grid.separator == " " and len(cells) - (cells[0] == "#") > length
        words = not any(map(is_number, cells[:HEAD]))  # which makes up for an unnamed column
        spanned = len(cells) + head[number].startswith(JOINT)
        return (
            count_names(cells, keys),
            not prose,
            min(len(cells) + words, usual),
            words,
            min(spanned, usual),
        )

    texts = {number: fold(row) for number, row in head.items()}
    named = [number for number in head if any(key in texts[number] for key in keys)]
    top = max(named, key=merit, default=None)
    first_full = next(n for n, size in sizes.items() if size >= usual - 1 and size > usual / 2)
    if top is not None and merit(top)[0]:
        _refuse_variables_in_rows(grid, top, keys)
        return top
    for number, row in grid.rows.items():
        if name_key(name := row.partition(JOINT)[0]) in keys:
            raise ValueError(f"{quote(name)} starts row {number} and heads no column: {TRANSPOSE}")
    cells = [tidy(cell) for cell in _filled(head[first_full])]
    if expected.names and sum(map(is_number, cells)) > len(cells) / 2:
        raise ValueError(
            f"there is no column {quote(expected.names[0])}, and row {first_full} holds numbers"
            f" where names should be ({listing(cells, 3)}): add a row of column names above the"
            " data"
        )
    if not expected.every_row:
        raise ValueError(". ".join([str(no_such("column", expected.names[0], cells)), *grid.notes]))
    return first_full


def _refuse_variables_in_rows(grid: Grid, top: int, keys: Set[str]) -> None:
    """Refuse a supposed header that is a name followed by values, in a column of other names."""
    name, *rest = _filled(grid.rows[top])
    if name_key(name) not in keys or len(rest) < 3:
        return
    firsts = [row.partition(JOINT)[0] for row in islice(grid.rows.values(), HEAD)]
    values = len(set(rest)) <= len(rest) / 2 or all(is_number(c) or is_missing(c) for c in rest)
    if values and len(set(firsts)) > 0.9 * len(firsts) > 2 * sum(map(is_number, firsts)):
        raise ValueError(f"{quote(name)} starts row {top} and heads no column: {TRANSPOSE}")


def _take_subheadings(grid: Grid, header: list[str], expected: Expected) -> int | None:
    """Remove up to three rows of units or questions under the header. Return the last's number."""
    head = {number: row.split(JOINT) for number, row in islice(grid.rows.items(), 22)}
    rows = list(head.values())
    for count in range(min(3, len(rows)), 0, -1):
        survey = rows[count - 1][0].startswith('{"ImportId"')
        if survey or all(_is_subheading(row, rows[count:], expected) for row in rows[:count]):
            numbers = list(head)[:count]
            words = listing((quote(cell) for cell in rows[0] if cell.strip()), 3)
            grid.notes.append(f"Skipped {rows_named(numbers)}, taken for units or notes ({words}).")
            for number in numbers:
                del grid.rows[number]
            for n, cell in enumerate(rows[0][: len(header)]):
                header[n] = header[n] or tidy(cell)
            return numbers[-1]
    return None


def _is_subheading(cells: list[str], below: list[list[str]], expected: Expected) -> bool:
    """Whether a row has words where those below have numbers, and shares no label with them."""
    if len(below) < 2 or any(is_number(cell) and cell.strip() != "1" for cell in cells):
        return False  # 1 is the unit of a ratio
    over_numbers = []
    for first, *rest in zip(cells, *below, strict=False):
        shared = first in rest or label_key(first) in expected.levels
        if shared and not is_missing(first) and first != "1":
            return False
        present = [cell for cell in rest if not is_missing(cell)]
        if present and all(map(is_number, present)):
            over_numbers.append(first)
    words = [cell for cell in over_numbers if not is_missing(cell) and not is_number(cell)]
    # Among new rows one word may be a mistake in a row of data, but not "$" or "(kg)".
    alone = len(words) == 1 and not (expected.every_row and re.match(r"\s*\w|.*\d", words[0]))
    return len(words) > 1 or (alone and "1" not in cells)


def _take_footer(grid: Grid, header: list[str], expected: Expected) -> int | None:
    """Remove totals and footnotes from the bottom up. Return the number of the highest."""
    rows, removed = grid.rows, {}
    while len(rows) > 1 and len(header) > 1:
        number = next(reversed(rows))
        label = _filled(rows[number])[0]
        if label_key(label) in expected.levels or not _is_footer(grid, number, header, expected):
            break
        # "Average" may be a rating, in which case other rows have it too.
        n = rows[number].split(JOINT).index(label)
        others = (row.split(JOINT, n + 1)[n : n + 1] for row in islice(rows.values(), 1000))
        if sum(other == [label] for other in others) > (len(rows) <= 1000):
            break
        removed[number] = f"row {number} ({quote(tidy(label))})"
        del rows[number]
    if removed:
        places = listing(reversed(removed.values()))
        grid.notes.append(f"Skipped totals or footnotes under the table: {places}.")
    return min(removed, default=None)


def _is_footer(grid: Grid, number: int, header: list[str], expected: Expected) -> bool:
    """Whether the last row looks like a summary of the table, or a remark on it."""
    cells, filled = grid.rows[number].split(JOINT), _filled(grid.rows[number])
    label = fold(filled[0])
    if label == "max":  # a person's name, unless it follows another summary
        label = fold(grid.rows.get(number - 1, "total").partition(JOINT)[0])
        return bool(SUMMARY.fullmatch(label))
    if SUMMARY.fullmatch(label) or _is_total(label, len(filled) < len(header), expected):
        return True
    if FOOTNOTE.match(label):
        return len(filled) != len(header) or ":" in label
    if len(filled) == 1 and not is_number(label):
        # Among new rows, a lone name or code is a row with every other cell blank.
        unparted = len(cells) == 1 and grid.separator is not None
        return not expected.every_row or unparted or len(label.split()) > 2
    keys = expected.keys
    used = any(cell and name_key(name) in keys for name, cell in zip(header, cells, strict=False))
    return len(filled) <= len(header) / 2 and not used and ": " in label + " "


def _is_total(label: str, has_blanks: bool, expected: Expected) -> bool:
    """Whether a row adds up others. "Total Recall" can be data, so that takes blanks as well."""
    pattern = SUMMARY if expected.every_row else SUBTOTAL
    return bool(pattern.fullmatch(label)) and (has_blanks or label.startswith("sub"))


def _take_interruptions(grid: Grid, header: list[str], expected: Expected) -> None:
    """Remove subtotals, and the header where it is repeated, as in files joined end to end."""
    headings = [name_key(name) for name in header if name]
    repeats, totals = [], []
    for number, row in grid.rows.items():
        label = name_key(row.lstrip(JOINT + " ").partition(JOINT)[0])
        if label in expected.levels:
            continue
        if label == headings[0] and list(map(name_key, _filled(row))) == headings:
            repeats.append(number)
        elif SUBTOTAL.fullmatch(label) and _is_total(
            label, len(_filled(row)) < len(headings), expected
        ):
            totals.append(number)
    if len(totals) > len(grid.rows) / 3:
        totals = []  # so common that "Total" must be a value
    for found, what in ((repeats, "a repeat of the header"), (totals, "totals")):
        if found:
            grid.notes.append(f"Skipped {rows_named(found)}, taken for {what}.")
        for number in found:
            del grid.rows[number]


def _restore_blank_rows(grid: Grid, width: int, top: int, footer: int | None) -> None:
    """Put back the rows whose cells are all blank. An empty line is one only in a lone column."""
    last = max(grid.rows, default=top)
    blank = [
        number
        for number, length in grid.blank.items()
        if (top < number < last and (length >= width or width == 1))
        or (number > last and footer is None and length >= width)
    ]
    if blank:
        grid.rows = dict(sorted((grid.rows | dict.fromkeys(blank, JOINT * (width - 1))).items()))
        grid.notes.append(f"Kept {rows_named(blank)}, with every cell blank.")


def _starts_with_row_names(grid: Grid, header: list[str]) -> bool:
    """Whether every row starts with a name of its own that has no heading, as R writes them."""
    rows = grid.rows.values()
    if not header[0] or any(row.count(JOINT) != len(header) for row in rows):
        return False
    names = {row.partition(JOINT)[0] for row in rows}
    measured = all(map(is_number, names)) and sum("." in name for name in names) > len(rows) / 2
    return len(names) == len(rows) and not measured and not all(r.endswith(JOINT) for r in rows)


def _check_lengths(grid: Grid, header: list[str]) -> None:
    """In a text file, a cell too many or too few may have pushed its neighbours out of place."""
    named = max(n for n, name in enumerate(header) if name) + 1
    short = []
    for number, row in grid.rows.items():
        length = row.count(JOINT) + 1
        if length > len(header) and (extra := _filled(row.split(JOINT, named)[-1])):
            raise ValueError(
                f"row {number} has {length} cells but the header has {len(header)}, which leaves"
                f" {quote(extra[-1])} over: put any cell that holds {grid.separator!r} in double"
                " quotes, or give every column a name"
            )
        if length < named:
            short.append(number)
    if named > 1 and not any(JOINT in row for row in grid.rows.values()):
        raise ValueError(
            f"the header has {named} cells parted by {grid.separator!r}, but no row under it has"
            " more than one: use one separator throughout"
        )
    if short:
        grid.notes.append(
            f"Check {rows_named(short)}: {counted(len(short), 'row')} had fewer cells than the"
            " header. The last columns were taken to be the missing ones."
        )
