"""From a file to a grid of text cells, with its rows numbered as a spreadsheet shows them."""

import csv
import datetime
import math
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.progress import progress
from ..core.wording import listing
from .limits import check_bytes, check_shape
from .wording import fold, no_such, quote

HEAD = 100  # the header is looked for in this many rows
JOINT = "\0"  # joins cells into one string, which takes a seventh of the memory of a list
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".pdf", ".zip", ".gz")


@dataclass
class Grid:
    """The rows that are not blank, by number, each with its cells joined by JOINT."""

    origin: str  # what was read and how, in words
    separator: str | None = None  # None where cells came apart already, as in a workbook
    rows: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def fill(self, rows: Iterable[Sequence[str]], first: int = 1) -> "Grid":
        """Take in the rows. One that holds only spaces or a ruled line is blank."""
        width, number = 0, first - 1
        try:
            for number, cells in enumerate(progress(rows, "Reading rows"), first):
                row = JOINT.join(cells)
                if row.strip(JOINT + " \t\xa0-=:"):
                    self.rows[number] = row
                    width = max(width, len(cells))
                check_shape(max(len(self.rows) - 1, number // 2), width)
        except csv.Error as error:
            raise ValueError(
                f"row {number + 1} cannot be split into cells ({error}): look there for a"
                " quotation mark with no partner"
            ) from None
        if not self.rows:
            raise ValueError(f"{self.origin} is empty")
        return self


def read_grid(
    file: Path, target: str, encoding: str | None, separator: str | None, sheet: str | None
) -> Grid:
    """Read a workbook or a text file. The target's name tells the header from a title."""
    check_bytes(file.stat().st_size, file.name)
    if file.stat().st_size == 0 and file.is_file():
        raise ValueError(f"{file.name} is empty")
    if file.suffix.lower() in OTHER_FORMATS:
        raise ValueError(f"{file.suffix} files cannot be read: save {file.name} as CSV or xlsx")
    if file.suffix.lower() in WORKBOOKS:
        return _read_workbook(file, target, sheet)
    if sheet is not None:
        raise ValueError(f"{file.name} is a text file, so it has no sheet {sheet!r}")
    return _read_text(file, target, encoding, separator)


def grid_of_frame(frame: Any) -> Grid:
    """The cells of a DataFrame, whose rows are numbered by position from 0."""
    check_shape(*frame.shape)
    values = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    grid = Grid("the DataFrame", rows={-1: JOINT.join(map(str, frame.columns))})
    return grid.fill(([_cell_text(value) for value in row] for row in values), first=0)


def _read_text(file: Path, target: str, encoding: str | None, separator: str | None) -> Grid:
    """Read a text file, and detect whichever of its encoding and separator is not given."""
    notes = []
    if encoding is None:
        encoding = _detect_encoding(file)
        if encoding == "cp1252":
            notes.append(
                "Guessed the Western European encoding cp1252. If letters look wrong, name"
                " another, such as encoding='cp1251'."
            )
    separator = "\t" if separator in ("tab", r"\t") else separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"separator must be one character or 'tab', but is {separator!r}")
    try:
        separator = separator or _detect_separator(
            list(islice(_lines(file, encoding), HEAD)), target
        )
        _check_length(file, encoding, separator)
        how = SEPARATORS.get(separator, repr(separator))
        grid = Grid(f"{file.name} ({encoding}, separated by {how})", separator, notes=notes)
        lines = _lines(file, encoding)
        if separator == " ":
            lines = (line.rstrip() + "\n" for line in lines)
        return grid.fill(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{file.name} cannot be read with encoding={encoding!r}: {error}"
        ) from None


def _lines(file: Path, encoding: str) -> Iterator[str]:
    """The lines of a file, without byte-order marks or JOINT."""
    with file.open(encoding=encoding) as stream:
        for line in stream:
            yield line.replace(JOINT, "").removeprefix("\ufeff")


def _detect_encoding(file: Path) -> str:
    """The first of UTF-8, UTF-16 and cp1252 that can decode the file."""
    from charset_normalizer import from_path

    # A table has too few words to tell the old code pages apart, so the choice is kept short,
    # with the strictest first.
    choices = ["utf_8", "utf_16", "cp1252"]
    matches = from_path(file, cp_isolation=choices, threshold=math.inf, preemptive_behaviour=False)
    fitting = [name for name in choices if any(name in m.could_be_from_charset for m in matches)]
    if not fitting:
        raise ValueError(
            f"{file.name} is not text in UTF-8, UTF-16 or cp1252: save it as CSV in UTF-8, or"
            " name its encoding, such as encoding='cp1251'"
        )
    return fitting[0].replace("_", "-")


def _detect_separator(lines: list[str], target: str) -> str:
    """Sniff the header alone: titles, ragged rows and decimal commas would mislead the sniffer."""
    edge = r"""[\t;,|"\n]"""
    name = r"\s+".join(map(re.escape, fold(target).split()))
    as_cell = re.compile(rf"(^|{edge})\s*{name}\s*({edge}|$)")
    named = [line for line in lines if as_cell.search(line.casefold())]
    header = max(named or lines or [""], key=lambda line: sum(map(line.count, "\t;,|")))
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    unquoted = re.sub(r"""["][^"]*["]|['"]""", "x", header.strip("\n"))
    try:
        return sniffer.sniff(unquoted[:5000], "".join(SEPARATORS)).delimiter
    except csv.Error:
        raise ValueError(
            f"found no table with two columns or more in {quote(header.strip())}: if a character"
            " there parts the cells, name it, as in separator=':'"
        ) from None


def _check_length(file: Path, encoding: str, separator: str) -> None:
    """Count lines and separators, which is many times quicker than splitting them."""
    lines, cells = 0, 0
    with file.open(encoding=encoding) as stream:
        while block := stream.read(1 << 22):
            lines += block.count("\n")
            cells += block.count(separator) if separator != " " else 0
    check_shape(lines - 1, 1 + cells // max(lines, 1))


def _read_workbook(file: Path, target: str, name: str | None) -> Grid:
    """Read the sheet of that name, or else the one likeliest to hold the table."""
    from xml.etree.ElementTree import ParseError

    from openpyxl import load_workbook

    try:
        with file.open("rb") as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and the like
            parts = zipfile.ZipFile(stream).infolist()
            check_bytes(sum(part.file_size for part in parts), f"unpacked, {file.name}")
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            sheet = _choose_sheet(book.worksheets, target, name)
            grid = Grid(f"{file.name} (sheet {sheet.title!r})").fill(_sheet_rows(sheet))
    except (zipfile.BadZipFile, KeyError, ParseError):
        raise ValueError(
            f"{file.name} is damaged, locked by a password or not a workbook: open it in a"
            " spreadsheet and save it again as xlsx or CSV"
        ) from None
    others = [other.title for other in book.worksheets if other is not sheet]
    if others and name is None:
        grid.notes.append(
            f"Did not read the other sheets, {listing(map(quote, others))}. To read one, pass"
            f" sheet={others[0]!r}."
        )
    return grid


def _choose_sheet(sheets: Sequence[Any], target: str, name: str | None) -> Any:
    """The sheet named, or else the one with the fullest row that holds the target's name."""
    if name is not None:
        for sheet in sheets:
            if fold(sheet.title) == fold(str(name)):
                return sheet
        raise no_such("sheet", str(name), [sheet.title for sheet in sheets])

    def merit(sheet: Any) -> tuple[bool, bool, int]:
        head = ([fold(cell) for cell in row if cell] for row in islice(_sheet_rows(sheet), HEAD))
        shown = sheet.sheet_state == "visible"
        return max(
            ((fold(target) in row, shown, len(row)) for row in head), default=(False, False, 0)
        )

    return max(sheets, key=merit)


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    """A worksheet's rows as text, without their trailing blanks."""
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    for values in sheet.iter_rows(values_only=True):
        cells = [_cell_text(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _cell_text(value: object) -> str:
    """A typed cell as text that can be read in only one way."""
    if isinstance(value, float):
        text = repr(float(value)).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # never "1.234"
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 3600:.6f} h"
    return "" if value is None else str(value).replace(JOINT, "")
