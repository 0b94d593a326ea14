"""Finding the table in a grid: the header, and the rows of data among titles and totals."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import compress, islice, zip_longest

from ..core.wording import counted, listing
from .grid import HEAD, JOINT, Grid, count_names, filled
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
    grid.skip(
        [n for n in islice(grid.rows, HEAD) if n < top], f"titles above the header in row {top}"
    )
    header = [tidy(cell) for cell in grid.rows.pop(top).split(JOINT)]
    if header[0] == "#" and _usual_length(grid) == len(header) - 1:  # NumPy's savetxt
        del header[0]
    header[0] = re.sub(r"^# (?!of )", "", header[0])
    header = [re.sub(r"^'(.+)'$", r"\1", name) for name in header]
    subheadings = _subheadings(grid, expected)
    if subheadings:  # they may name what the header leaves blank
        below = grid.rows[subheadings[0]].split(JOINT) + [""] * len(header)
        header = [name or tidy(cell) for name, cell in zip(header, below, strict=False)]
    grid.skip(subheadings, "units or notes")
    footer = _footer(grid, header, expected)
    grid.skip(footer, "totals or footnotes")
    grid.skip(_interruptions(grid, header, expected), "subtotals or repeats of the header")
    if expected.every_row:
        _restore_blank_rows(grid, len(header), max([top, *subheadings]), bool(footer))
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
    full = [p for p, row in enumerate(grid.rows.values()) if len(filled(row)) > 1] or [0]
    rows = rows[full[0] : full[-1] + 1]
    if grid.separator and {len(row) for row in rows[1:]} == {len(rows[0]) + 1}:
        rows[0].insert(0, "")  # R leaves out the corner
    note = "Transposed the table: a row's number below is that of a column of the file."
    return Grid(grid.origin, grid.separator, [*grid.notes, note]).fill(
        zip_longest(*rows, fillvalue="")
    )


def _usual_length(grid: Grid) -> int:
    """The median number of cells in the first rows."""
    lengths = sorted(row.count(JOINT) + 1 for row in islice(grid.rows.values(), HEAD))
    return lengths[len(lengths) // 2] if lengths else 0


def _find_header(grid: Grid, expected: Expected) -> int:
    """The first row that has the most of the expected names, and is about as full as the data."""
    keys, length = expected.keys, _usual_length(grid)
    head = dict(islice(grid.rows.items(), HEAD))
    sizes = {number: len(filled(row)) for number, row in head.items()}
    usual = sorted(sizes.values())[len(sizes) * 3 // 4]

    def merit(number: int) -> tuple[int, bool, int, bool, int]:
        cells = filled(head[number])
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

    texts = {number: fold(row) for number, row in head.items()}  # quicker to search than cells
    top = max((n for n in head if any(key in texts[n] for key in keys)), key=merit, default=None)
    if top is not None and merit(top)[0] and not _is_variable(grid, top, keys):
        return top
    for number, row in grid.rows.items():
        if name_key(name := row.lstrip(JOINT).partition(JOINT)[0]) in keys:
            raise ValueError(f"{quote(name)} starts row {number} and heads no column: {TRANSPOSE}")
    first_full = next(n for n, size in sizes.items() if size >= usual - 1 and size > usual / 2)
    cells = [tidy(cell) for cell in filled(head[first_full])]
    if expected.names and sum(map(is_number, cells)) > len(cells) / 2:
        raise ValueError(
            f"there is no column {quote(expected.names[0])}, and row {first_full} holds numbers"
            f" where names should be ({listing(cells, 3)}): add a row of column names above the"
            " data"
        )
    if not expected.every_row:
        raise ValueError(". ".join([str(no_such("column", expected.names[0], cells)), *grid.notes]))
    return first_full


def _is_variable(grid: Grid, top: int, keys: Set[str]) -> bool:
    """Whether a supposed header is a name followed by values, in a column of other names."""
    name, *rest = filled(grid.rows[top])
    if name_key(name) not in keys or len(rest) < 3:
        return False
    firsts = [row.partition(JOINT)[0] for row in islice(grid.rows.values(), HEAD)]
    values = len(set(rest)) <= len(rest) / 2 or all(is_number(c) or is_missing(c) for c in rest)
    return values and len(set(firsts)) > 0.9 * len(firsts) > 2 * sum(map(is_number, firsts))


def _subheadings(grid: Grid, expected: Expected) -> list[int]:
    """Up to three rows of units or survey questions under the header."""
    rows = [row.split(JOINT) for row in islice(grid.rows.values(), 22)]
    for count in range(min(3, len(rows)), 0, -1):
        survey = rows[count - 1][0].startswith('{"ImportId"')
        if survey or all(_is_subheading(row, rows[count:], expected) for row in rows[:count]):
            return list(islice(grid.rows, count))
    return []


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


def _footer(grid: Grid, header: list[str], expected: Expected) -> list[int]:
    """The totals and footnotes at the bottom."""
    footer: list[int] = []
    for number in islice(reversed(grid.rows), max(len(grid.rows) - 1, 0)):
        if len(header) == 1 or not _is_footer(grid, number, header, expected):
            break
        # "Average" may be a rating, in which case rows above have it too.
        label = filled(grid.rows[number])[0]
        n = grid.rows[number].split(JOINT).index(label)
        above = (row for other, row in islice(grid.rows.items(), 1000) if other < number)
        if any(row.split(JOINT, n + 1)[n : n + 1] == [label] for row in above):
            break
        footer.append(number)
    return footer[::-1]


def _is_footer(grid: Grid, number: int, header: list[str], expected: Expected) -> bool:
    """Whether a row looks like a summary of the table, or a remark on it."""
    row = grid.rows[number]
    label, size = fold(filled(row)[0]), len(filled(row))
    if label_key(label) in expected.levels:
        return False
    if label == "max":  # a person's name, unless it follows another summary
        return bool(SUMMARY.fullmatch(fold(grid.rows.get(number - 1, "total").partition(JOINT)[0])))
    if SUMMARY.fullmatch(label) or _is_total(label, row, len(header), expected):
        return True
    if FOOTNOTE.match(label):
        return size != len(header) or ":" in label
    if size == 1 and not is_number(label):
        # Among new rows, a lone name or code is a row with every other cell blank.
        unparted = JOINT not in row and grid.separator is not None
        return not expected.every_row or unparted or len(label.split()) > 2
    used = count_names(compress(header, row.split(JOINT)), expected.keys)
    return size <= len(header) / 2 and not used and ": " in label + " "


def _is_total(label: str, row: str, width: int, expected: Expected) -> bool:
    """Whether a row adds up others. "Total Recall" can be data, so that takes blanks as well."""
    if not SUBTOTAL.fullmatch(label) or (expected.every_row and not SUMMARY.fullmatch(label)):
        return False
    return len(filled(row)) < width or label.startswith("sub")


def _interruptions(grid: Grid, header: list[str], expected: Expected) -> list[int]:
    """Subtotals, and the header where it is repeated, as in files joined end to end."""
    headings = [name_key(name) for name in header if name]
    repeats, totals = [], []
    for number, row in grid.rows.items():
        label = name_key(row.lstrip(JOINT + " ").partition(JOINT)[0])
        if label in expected.levels:
            continue
        if label == headings[0] and list(map(name_key, filled(row))) == headings:
            repeats.append(number)
        elif _is_total(label, row, len(headings), expected):
            totals.append(number)
    # Where "Total" is that common, it must be a value.
    return repeats if len(totals) > len(grid.rows) / 3 else sorted(repeats + totals)


def _restore_blank_rows(grid: Grid, width: int, top: int, has_footer: bool) -> None:
    """Put back the rows whose cells are all blank. An empty line is one only in a lone column."""
    last = max(grid.rows, default=top)
    blank = [
        number
        for number, length in grid.blank.items()
        if (top < number < last and (length >= width or width == 1))
        or (number > last and not has_footer and length >= width)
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
        if length > len(header) and (extra := filled(row.split(JOINT, named)[-1])):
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
