"""From a file to a grid of text cells, with its rows numbered as a spreadsheet shows them."""

import csv
import datetime
import io
import math
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.progress import progress
from ..core.wording import listing
from .formats import read_bytes
from .limits import check_bytes, check_shape
from .wording import fold, name_key, no_such, quote, rows_named, tidy

HEAD = 100  # the header is looked for in this many rows
JOINT = "\0"  # joins cells into one string, which takes a seventh of the memory of a list
CONTENT = re.compile(r"[^\0\s=:-]")  # a row with none is blank, or a ruled line
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # strictest first
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}


@dataclass
class Grid:
    """The rows that are not blank, by number, each with its cells joined by JOINT."""

    origin: str  # what was read and how, in words
    separator: str | None = None  # None where cells came apart already, as in a workbook
    notes: list[str] = field(default_factory=list)
    rows: dict[int, str] = field(default_factory=dict)
    blank: dict[int, int] = field(default_factory=dict)  # how many cells each blank row has

    def fill(self, rows: Iterable[Sequence[str]]) -> "Grid":
        """Take in the rows, apart from ruled lines."""
        width = number = 0
        try:
            for number, cells in enumerate(progress(rows, "Reading rows"), 1):
                row = JOINT.join(cells)
                if CONTENT.search(row):
                    self.rows[number] = row
                    width = max(width, len(cells))
                elif "--" not in row and "==" not in row:
                    self.blank[number] = len(cells)
                check_shape(max(len(self.rows) - 1, number // 2), width)
        except csv.Error as error:
            raise ValueError(
                f"row {number + 1} cannot be split into cells ({error}): look there for a"
                " quotation mark with no partner"
            ) from None
        if not self.rows:
            raise ValueError(f"{self.origin} is empty")
        return self

    def skip(self, numbers: Sequence[int], what: str) -> None:
        """Remove rows, and say what they were taken for."""
        if numbers:
            starts = dict.fromkeys(quote(tidy(filled(self.rows.pop(n))[0])) for n in numbers)
            self.notes.append(
                f"Skipped {rows_named(numbers)}, taken for {what} ({listing(starts, 3)})."
            )


def filled(row: str) -> list[str]:
    """The cells of a row that are not blank."""
    return [cell for cell in row.split(JOINT) if cell.strip()]


def read_grid(
    file: Path, keys: Set[str], encoding: str | None, separator: str | None, sheet: str | None
) -> Grid:
    """Read a workbook or a text file. `keys`, of the names expected, tell a header from a title."""
    content = read_bytes(file)
    if file.suffix.lower() in (".xlsx", ".xlsm") or content.startswith(b"PK\x03\x04"):  # a zip
        return _read_workbook(content, file.name, keys, sheet)
    if sheet is not None:
        raise ValueError(f"{file.name} is a text file, so it has no sheet {sheet!r}")
    return _read_text(content, file.name, keys, encoding, separator)


def count_names(cells: Iterable[str], keys: Set[str]) -> int:
    """How many of the expected names are among these cells."""
    return len(keys & set(map(name_key, cells)))


def cell_text(value: object) -> str:
    """A typed cell that stands among text, spelt so that it can be read in only one way."""
    if isinstance(value, float | Decimal):
        text = repr(float(value)).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # never "1.234"
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 3600:.6f} h"
    return "" if value is None else str(value).replace(JOINT, "")


def _read_text(
    content: bytes, name: str, keys: Set[str], encoding: str | None, separator: str | None
) -> Grid:
    """Read a text file, and detect whichever of its encoding and separator is not given."""
    notes = []
    if encoding is None and (encoding := _detect_encoding(content, name)) == "cp1252":
        notes.append(
            "Guessed the Western European encoding cp1252. If letters look wrong, name"
            " another, such as encoding='cp1251'."
        )
    separator = "\t" if separator in ("tab", r"\t") else separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"separator must be one character or 'tab', but is {separator!r}")
    try:
        if separator is None:
            head = io.TextIOWrapper(io.BytesIO(content), encoding).readlines(500_000)[:HEAD]
            separator = max(SEPARATORS, key=lambda candidate: _fit(head, candidate, keys))
        # Counting is many times quicker than splitting, so a table too large is refused at once.
        lines = content.count(b"\n")
        cells = content.count(separator.encode()) if separator != " " else 0
        check_shape(lines - 1, 1 + cells // (lines + content.count(b"\r") + 1))
        how = SEPARATORS.get(separator, repr(separator))
        grid = Grid(f"{name} ({encoding}, separated by {how})", separator, notes)
        return grid.fill(_split(io.TextIOWrapper(io.BytesIO(content), encoding), separator))
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"{name} cannot be read with encoding={encoding!r}: {error}") from None


def _detect_encoding(content: bytes, name: str) -> str:
    """The first of UTF-8, UTF-16 and cp1252 that can decode the file."""
    from charset_normalizer import from_bytes

    # A table has too few words to tell the old code pages apart, so the choice is kept short.
    found = from_bytes(
        content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not found:
        raise ValueError(
            f"{name} is not text in UTF-8, UTF-16 or cp1252: save it as CSV in UTF-8, or"
            " name its encoding, such as encoding='cp1251'"
        )
    return min((match.encoding for match in found), key=ENCODINGS.index).replace("_", "-")


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The cells of each row. A space as separator stands for any run of spaces and tabs."""
    lines = (line.replace(JOINT, "").removeprefix("\ufeff") for line in lines)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    if separator in " \t":  # R's write.table escapes a quotation mark with a backslash
        lines = (re.sub(r'\\"(?![\t\n]|"[^\s])', '""', s) if "\\" in s else s for s in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _fit(lines: list[str], separator: str, keys: Set[str]) -> tuple[int, bool, int]:
    """How well a separator makes a header: the names it shows, and the rows that are as long."""
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the rows before the fault still count
        rows.extend(_split((line.removeprefix("# ") for line in lines), separator))
    lengths = Counter(map(len, rows))
    lengths[1] = 0
    return max(
        (  # rows that start with their own names have a cell more than the header
            (count_names(row, keys), n > 1, (n > 1) * max(lengths[n], lengths[n + 1] + 1))
            for row in rows
            if (n := len(row))
        ),
        default=(0, False, 0),
    )


def _read_workbook(content: bytes, name: str, keys: Set[str], title: str | None) -> Grid:
    """Read the sheet with that title, or else the one likeliest to hold the table."""
    from xml.etree.ElementTree import ParseError

    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_bytes(sum(part.file_size for part in archive.infolist()), f"unpacked, {name}")
        if b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
            raise ValueError(
                f"{name} is a Strict Open XML workbook, which cannot be read: save it as an"
                " ordinary Excel workbook (xlsx) or as CSV"
            )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and the like
            book = load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            sheet = _choose_sheet(book.worksheets, keys, title)
            grid = Grid(f"{name} (sheet {sheet.title!r})").fill(_sheet_rows(sheet))
    except (zipfile.BadZipFile, KeyError, ParseError, OSError):
        raise ValueError(
            f"{name} is damaged, locked by a password or not a workbook: open it in a"
            " spreadsheet and save it again as xlsx or CSV"
        ) from None
    others = [other.title for other in book.worksheets if other is not sheet]
    if others and title is None:
        grid.notes.append(
            f"Did not read the other sheets, {listing(map(quote, others))}. To read one, pass"
            f" sheet={others[0]!r}."
        )
    return grid


def _choose_sheet(sheets: Sequence[Any], keys: Set[str], title: str | None) -> Any:
    """The sheet named, or else the one with the fullest row that holds the expected names."""
    if title is not None:
        for sheet in sheets:
            if fold(sheet.title) == fold(str(title)):
                return sheet
        raise no_such("sheet", str(title), [sheet.title for sheet in sheets])

    def merit(sheet: Any) -> tuple[int, bool, int]:
        head = ([cell for cell in row if cell] for row in islice(_sheet_rows(sheet), HEAD))
        shown = sheet.sheet_state == "visible"
        return max(((count_names(r, keys), shown, len(r)) for r in head), default=(0, False, 0))

    return max(sheets, key=merit)


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    """A worksheet's rows as text, without their trailing blanks."""
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    for values in sheet.iter_rows(values_only=True):
        cells = [cell_text(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        yield cells
