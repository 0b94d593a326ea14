"""Deciding what each column holds: numbers, dates or a category."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.categories import Category
from ..core.progress import progress
from .cells import CellError, Cells, marks_shown
from .columns import Column
from .identifiers import FEW_LEVELS, is_shared_code
from .numerals import DASHES, MISSING, Numbers, is_currency
from .remarks import Remarks
from .sheet import Sheet
from .targets import rows_to_use
from .wording import label_key, quote, tidy

MISTAKES = 0.2  # the share of other cells that a column of numbers or dates can have by mistake
STRAY = 0.15  # a spelling this much rarer than the usual one is a slip of the hand
TRUTH_VALUES = {"yes", "no", "true", "false"}
CODE = re.compile(r"[A-Za-z][\w/.-]*\d\w*|\d+[A-J]")  # a diagnosis V45, or a house 12B


def guess_columns(
    sheet: Sheet,
    target: str,
    others: Sequence[str],
    labels: Collection[str],
    options: Mapping[str, Any],
    remarks: Remarks,
) -> tuple[list[Any], dict[str, Column], dict[str, Floats | Category]]:
    """The rows that have a target; how each column is read; and its values in those rows."""

    def guess(cells: Cells) -> Numbers | Category:
        if cells.name in labels or cells.kind == "category":
            return _category(cells, remarks, literal=True)
        return _guess(cells, options["dates"], remarks, is_target=cells.name == target)

    outcome = guess(sheet.cells(target).without(options["missing"]))
    used = rows_to_use(sheet, target, outcome)
    rows = list(compress(sheet.rows, used))
    read = {target: outcome} | {
        name: guess(sheet.cells(name).without(options["missing"]).take(used, rows))
        for name in progress(others, "Reading columns")
    }
    # One column can settle the decimal mark that another leaves open.
    shown, decimal = marks_shown(read.values(), sheet.separator), options["decimal"]
    columns: dict[str, Column] = {}
    values: dict[str, Floats | Category] = {}
    for name, found in read.items():
        if isinstance(found, Category):
            columns[name], values[name] = Column.of_category(name, found), found
        else:
            mark = found.choose_mark(decimal, shown, remarks)
            values[name] = numbers = found.settled(mark)
            columns[name] = Column.of_numbers(name, found, numbers, mark)
    values[target] = values[target][used]
    return rows, columns, values


def _guess(
    cells: Cells, order: str | None, remarks: Remarks, *, is_target: bool
) -> Numbers | Category:
    """The column as numbers if it is surely meant so, and otherwise as a category."""
    name = quote(cells.name)
    try:
        if cells.plain is None and _mostly(cells, cells.dates):
            numbers = cells.as_dates(order)
        elif cells.plain is not None or _holds_quantities(cells, is_target):
            numbers = cells.as_numbers(remarks)
        else:
            if cells.count(cells.numerals) > cells.count(cells.present) / 3:
                word = (cells.odd + cells.bounds + cells.nones + cells.present)[0]
                remarks.add("mixed", cells.locate(word))
            return _category(cells, remarks)
    except CellError as error:
        raise ValueError(
            f"{error}, or pass missing=[{error.cell.strip()[:60]!r}] to leave it blank, or"
            f" categories=[{cells.name!r}] if the column holds labels, or drop=[{cells.name!r}]"
        ) from None
    if not is_target and is_shared_code(cells.name, numbers.values):
        remarks.add("labels", name)
        return _category(cells, remarks)
    if numbers.kind == "date":
        remarks.add("dates", name)
    if numbers.unit:
        remarks.add("units", f"{name} ({numbers.unit})")
    if "," in numbers.marks:
        remarks.add("decimal commas", name)
    if cells.plain is None and cells.nones and not (numbers.values <= 0).any():
        remarks.add("nones", name)
    if not cells.kind:
        _note_gaps({cells.texts[p] for p in np.flatnonzero(np.isnan(numbers.values))}, remarks)
    return numbers


def _mostly(cells: Cells, some: Collection[str]) -> bool:
    """Whether these distinct cells fill so many rows that the rest must be mistakes."""
    return bool(some) and cells.count(some) >= (1 - MISTAKES) * cells.count(cells.present)


def _holds_quantities(cells: Cells, is_target: bool) -> bool:
    """Whether a column is meant as numbers, so that any other cell in it is a mistake."""
    total, odd = cells.count(cells.present), cells.odd
    if not cells.numerals or (len(odd) > 1 and all(CODE.fullmatch(c.strip()) for c in odd)):
        return False
    whole = all(numeral.value.is_integer() for numeral in cells.numerals.values())
    one_slip = cells.count(odd) == 1 and total > 2
    if len(cells.present) <= min(FEW_LEVELS, total / 2) and not (is_target and one_slip):
        # A few values that repeat are labels if any is more than a number: 4+, None, 2WD.
        suffix = cells.unit.isupper() and not is_currency(cells.unit)
        glued = suffix and " " not in cells.present[0].strip()
        return not (odd or cells.bounds or glued or (cells.nones and whole and not cells.unit))
    # Fractions are measurements in whatever units, while 12K and 7M may be seats.
    return one_slip or _mostly(cells, cells.numerals.keys() - (odd if whole else ()))


def _category(cells: Cells, remarks: Remarks, *, literal: bool = False) -> Category:
    """The column as labels, with stray spellings merged. `literal` keeps "NA" as a label."""
    if cells.kind:
        return Category.of([cell or None for cell in cells.texts])
    spellings = defaultdict(list)
    counts = (cells.whole or cells).counts  # a row with no target still shows what is usual
    for cell, _ in counts.most_common():
        spellings[label_key(cell)].append(cell)
    gaps = {""} if literal else MISSING | (set() if "+" in spellings else DASHES)
    _note_gaps((cell for key in gaps for cell in spellings.pop(key, ())), remarks)
    label: dict[str, str] = {}
    for alike in spellings.values():
        distinct = len(alike) > 1 and _case_matters(alike, counts, spellings)
        label |= {cell: tidy(cell if distinct else alike[0]) for cell in alike}
        if len(alike) > 1:
            example = f"{' and '.join(map(quote, alike[:3]))} in {quote(cells.name)}"
            remarks.add("distinct" if distinct else "spellings", example)
    return Category.of([label.get(cell) for cell in cells.texts])


def _case_matters(alike: list[str], counts: Counter[str], keys: Collection[str]) -> bool:
    """Whether spellings of one key are different labels, as the genotypes AA, Aa and aa are."""
    tidied: Counter[str] = Counter()
    for cell in alike:
        tidied[tidy(cell)] += counts[cell]
    usual, second, *_ = *sorted(tidied.values(), reverse=True), 0
    if second < 2 or TRUTH_VALUES.issuperset(keys):
        return False
    return second >= STRAY * usual or len(keys) == 1  # merged, the column would say nothing


def _note_gaps(cells: Iterable[str], remarks: Remarks) -> None:
    """Say which spellings were taken for a gap."""
    remarks.add("missing", *sorted(quote(cell.strip()) for cell in cells if cell.strip()))
