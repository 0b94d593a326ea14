"""Deciding what a column holds: numbers, dates or a category."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ..core.categories import Category
from .cells import CellError, Cells
from .identifiers import FEW_LEVELS, is_shared_code
from .numerals import DASHES, MISSING, Numbers, is_currency
from .wording import fold, label_key, quote, tidy

MOSTLY = 0.8  # where this share of cells are numbers or dates, the rest are mistakes
STRAY = 0.15  # a spelling this much rarer than the usual one is a slip of the hand
TRUTH_VALUES = {"yes", "no", "true", "false"}
CODE = re.compile(r"[A-Za-z][\w/.-]*\d\w*|\d+[A-J]")  # a diagnosis V45, or a house 12B


@dataclass
class Guesser:
    """Reads columns of one table, and collects what its owner should be told, by subject."""

    dates: str | None = None
    found: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    gap_spellings: set[str] = field(default_factory=set)

    def read(self, cells: Cells, *, is_target: bool = False) -> Numbers | Category:
        """The column as numbers if it is surely meant so, and otherwise as a category."""
        if cells.kind == "category":
            return self.category(cells)
        try:
            if cells.plain is not None:
                numbers = cells.as_numbers()
            elif cells.dates and cells.count(cells.dates) >= MOSTLY * cells.count(cells.present):
                numbers = cells.as_dates(self.dates)
            elif _holds_quantities(cells, is_target):
                numbers = cells.as_numbers()
            else:
                bare = (cell for cell, numeral in cells.numerals.items() if not numeral.unit)
                if cells.count(bare) > cells.count(cells.present) / 3:
                    word = next(iter(cells.odd or _nones(cells) or cells.present))
                    self.found["mixed"].append(cells.locate(word))
                return self.category(cells)
        except CellError as error:
            raise ValueError(
                f"{error}, or pass missing=[{error.cell.strip()[:60]!r}] to leave it blank, or"
                f" categories=[{cells.name!r}] if the column holds labels, or drop=[{cells.name!r}]"
            ) from None
        if not is_target and is_shared_code(cells.name, numbers.values):
            self.found["labels"].append(quote(cells.name))
            return self.category(cells)
        if numbers.kind == "date":
            self.found["dates"].append(quote(cells.name))
        if numbers.unit:
            self.found["units"].append(f"{quote(cells.name)} ({numbers.unit})")
        if cells.plain is None and _nones(cells) and not (numbers.values <= 0).any():
            self.found["nones"].append(quote(cells.name))
        if not cells.kind:
            self.gap_spellings |= {cells.texts[p] for p in np.flatnonzero(np.isnan(numbers.values))}
        return numbers

    def category(self, cells: Cells, *, literal: bool = False) -> Category:
        """The column as labels, with stray spellings merged. `literal` keeps "NA" as a label."""
        if cells.kind:
            return Category.of([cell or None for cell in cells.texts])
        spellings = defaultdict(list)
        counts = (cells.whole or cells).counts  # a row with no target still shows what is usual
        for cell, _ in counts.most_common():
            spellings[label_key(cell)].append(cell)
        gaps = {""} if literal else MISSING | (set() if "+" in spellings else DASHES)
        keys = spellings.keys() - gaps
        label: dict[str, str | None] = {}
        remarks: dict[str, str] = {}
        for key, alike in spellings.items():
            if key in gaps:
                label |= dict.fromkeys(alike)
                self.gap_spellings.update(alike)
                continue
            distinct = len(alike) > 1 and _case_matters(alike, counts, keys)
            label |= {cell: tidy(cell if distinct else alike[0]) for cell in alike}
            if len(alike) > 1:
                example = f"{' and '.join(map(quote, alike[:3]))} in {quote(cells.name)}"
                remarks.setdefault("distinct" if distinct else "spellings", example)
        for subject, example in remarks.items():
            self.found[subject].append(example)
        return Category.of([label[cell] for cell in cells.texts])


def _case_matters(alike: list[str], counts: Counter[str], keys: set[str]) -> bool:
    """Whether spellings of one key are different labels, as the genotypes AA, Aa and aa are."""
    tidied: Counter[str] = Counter()
    for cell in alike:
        tidied[tidy(cell)] += counts[cell]
    usual, second, *_ = *sorted(tidied.values(), reverse=True), 0
    if second < 2 or keys <= TRUTH_VALUES:
        return False
    return second >= STRAY * usual or len(keys) == 1  # merged, the column would say nothing


def _nones(cells: Cells) -> list[str]:
    """The cells that say "none", which may be a gap or a count of zero."""
    return [cell for cell in cells.counts if fold(cell) == "none"]


def _holds_quantities(cells: Cells, is_target: bool) -> bool:
    """Whether a column is meant as numbers, so that any other cell in it is a mistake."""
    if not cells.numerals:
        return False
    total, wrong = cells.count(cells.present), cells.count(cells.odd)
    whole = all(numeral.value.is_integer() for numeral in cells.numerals.values())
    few = len(cells.present) <= FEW_LEVELS
    repeated = few and len(cells.present) <= total / 2
    if not wrong:
        counts = whole and few and not cells.unit and _nones(cells)
        suffix = cells.unit.isupper() and not is_currency(cells.unit)  # 2WD and 4WD
        return not (counts or (repeated and suffix and " " not in cells.present[0].strip()))
    if is_target and wrong == 1 and total > 2:
        return True
    if repeated or (len(cells.odd) > 1 and all(CODE.fullmatch(c.strip()) for c in cells.odd)):
        return False
    if not whole:
        return wrong <= total / 2
    return (wrong == 1 and total > 2) or (not few and wrong <= (1 - MOSTLY) * total)
