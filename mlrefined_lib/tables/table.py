"""Reading a table of your own into a Dataset, with an account of every guess."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..core.arrays import Floats, Labels
from ..core.categories import Category, gaps_in
from ..core.checks import check_choice
from ..core.dataset import Dataset
from ..core.progress import progress
from ..core.task import TASKS
from ..core.wording import counted, listing
from .cells import Cells, first_doubt, marks_shown
from .columns import Column
from .findings import Finding, diagnose
from .guessing import Guesser
from .layout import Expected
from .limits import check_shape
from .numerals import Numbers
from .remarks import gaps_are_feature, remarks_on_columns, remarks_on_reading, screen, warning
from .schema import Schema, check_spelling_options
from .sheet import Sheet, is_frame, read_sheet
from .targets import numeric_levels, read_target, rows_to_use
from .wording import quote

Names = str | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False)
class TableData(Dataset):
    """A Dataset that remembers how it was read.

    Attributes:
        target_unit: What was written beside the target. "%" means that it was divided by 100.
        options: Those that `read_table` was given.
        row_numbers: Each row as the file numbers it, or as a DataFrame's index labels it.
        identifiers: The columns that were dropped as such, since one may name subjects.
        findings: The leaks, repeated subjects and wild cells of the table as it was read.
    """

    target_unit: str = field(default="", kw_only=True)
    file: Path | None = field(default=None, kw_only=True)
    options: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    schema: Schema | None = field(default=None, kw_only=True)
    row_numbers: Sequence[Any] = field(default=(), kw_only=True)
    identifiers: Mapping[str, Floats | Category] = field(default_factory=dict, kw_only=True)
    findings: tuple[Finding, ...] = field(default=(), kw_only=True)
    giveaways: tuple[str, ...] = field(default=(), kw_only=True)

    def rows(self, index: Any) -> Self:
        """The same data set with only the points that `index` picks."""
        picked = np.arange(len(self.y))[index]
        known = len(self.row_numbers) == len(self.y)
        numbers = [self.row_numbers[p] for p in picked.tolist()] if known else ()
        identifiers = {
            name: replace(c, codes=c.codes[picked]) if isinstance(c, Category) else c[picked]
            for name, c in self.identifiers.items()
            if known
        }
        return replace(super().rows(index), row_numbers=numbers, identifiers=identifiers)


def read_table(
    file: Any,
    target: str,
    *,
    task: str | None = None,
    drop: Names = (),
    keep: Names = (),
    categories: Names = (),
    missing: Any = (),
    groups: str | None = None,
    time: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    transpose: bool = False,
) -> TableData:
    """Read a CSV, TSV or xlsx file as a Dataset, whose `notes` say what was dropped and guessed.

    A category becomes indicator columns named like `colour=red`, with a gap as one more level, and
    a date becomes a number of days. A gap in a number stays NaN, for each method to fill from its
    own training rows; many gaps also get an indicator. Identifiers are dropped. A cell that is
    wrong, or could mean two things, raises a ValueError that names its row and column. The limits
    are 1 GB, 50 million cells, 2 million rows and 250,000 columns.

    Args:
        file: The file's path, or a DataFrame, whose types, names and index are taken as they are.
        target: The column to predict. Column names match in any letter case.
        task: "regression" or "classification", to overrule the guess.
        drop: Columns to leave out.
        keep: Columns to use although they look like identifiers.
        categories: Columns to read as labels, even if they hold numbers.
        missing: More spellings of a missing value, such as -999.
        groups: A column that says which rows share a subject. It becomes `.groups`.
        time: A column of dates or numbers to sort the rows by. It becomes `.times`.
        decimal: "." or ",": the decimal mark of cells such as 1,234.
        dates: "day-first" or "month-first": the order of dates such as 01/02/2024.
        separator: The character between the cells of a text file.
        encoding: The encoding of a text file, such as "cp1251".
        sheet: The name of a workbook's sheet.
        transpose: Whether each row is a variable and each column a sample, as genes often are.

    Returns:
        A Dataset that also has `giveaways`, the columns that alone predict the target almost
        perfectly. Its `notes` warn of those and other leaks, of repeated subjects and of wild
        cells.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"colour": ["red", "blue", "Red"], "Price": ["$5", "$7", "$9"]})
    >>> data = read_table(table, target="price")
    >>> data.names, data.y.tolist()
    (['colour=red'], [5, 7, 9])
    """
    if is_frame(file) and isinstance(target, int | tuple):
        target = str(target)
    if not isinstance(target, str) or not target.strip():
        raise ValueError(f"target must be the name of a column, but is {target!r}")
    if task is not None:
        check_choice("task", task, TASKS)
    check_spelling_options(decimal, dates)
    lists = dict(drop=drop, keep=keep, categories=categories, missing=missing)
    options: dict[str, Any] = {option: _as_texts(given) for option, given in lists.items()}
    options |= dict(task=task, groups=groups, time=time, decimal=decimal, dates=dates)
    options |= dict(separator=separator, encoding=encoding, sheet=sheet, transpose=transpose)

    table = read_sheet(file, Expected([target]), encoding, separator, sheet, transpose)
    notes = table.notes
    roles = _roles(table, target=target, groups=groups, time=time, drop=options["drop"])
    named = {role: name for name, role in roles.items()}
    target = named["target"]
    labels = set(map(table.find, options["categories"])) | {named.get("groups", "")}
    protected = labels | set(map(table.find, options["keep"]))
    unused = {name for name in roles if roles[name] == "drop"}
    unused |= table.index - protected - roles.keys()
    wanted = [name for name in table.names if name not in unused]
    rows, columns, values = _read_columns(
        table, wanted, target, labels, options, not is_frame(file)
    )

    outcome = values.pop(target)
    if isinstance(outcome, Category) and table.cells(target).kind == "category":
        outcome, task = numeric_levels(outcome), task or "classification"
    y, task = read_target(target, outcome, task, notes)
    subjects, times = (
        _complete(named[role], values.pop(named[role]), role, rows) if role in named else None
        for role in ("groups", "time")
    )
    if "drop" in named:
        notes.append(f"Dropped as asked: {listing(quote(n) for n in roles if roles[n] == 'drop')}.")
    features = screen(values, table.unnamed, protected, notes)
    notes += remarks_on_columns(features, y, rows)
    schema = Schema.of_columns((columns[name] for name in features), options["missing"])
    size = f"{counted(len(y), 'row')} and {counted(len(wanted), 'column')}"
    data = TableData(
        _encode(schema, features, len(y)),
        y,
        schema.names,
        f"Read from {table.origin}.",
        task=task,
        target=target,
        sources=schema.sources,
        impute=True,
        groups=subjects,
        times=times,
        target_unit="days" if columns[target].kind == "date" else columns[target].unit,
        file=None if is_frame(file) else Path(file).expanduser().absolute(),
        options={option: value for option, value in options.items() if value},
        schema=schema,
        row_numbers=rows,
        identifiers={name: column for name, column in values.items() if name not in features},
    )
    if subjects is not None:
        notes.append(f"{quote(named['groups'])} puts the rows in {len(set(subjects)):,} groups.")
    if times is not None:
        notes.append(f"Sorted the rows by {quote(named['time'])}, which is not used as a feature.")
        data = data.rows(np.argsort(times, kind="stable"))
    findings = tuple(diagnose(data))
    return replace(
        data,
        notes=(f"Read {size} from {table.origin}.", *notes, *map(warning, findings)),
        findings=findings,
        giveaways=tuple(f.columns[0] for f in findings if f.kind == "leak" and not f.columns[1:]),
    )


def _as_texts(given: Any) -> list[str]:
    """An option that takes none, one or several values, as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [] if given is None else [str(value) for value in (given if several else [given])]


def _roles(table: Sheet, **given: Names | None) -> dict[str, str]:
    """What each column that is not a feature is for."""
    roles: dict[str, str] = {}
    for role, names in given.items():
        for name in sorted(map(table.find, _as_texts(names))):
            if roles.setdefault(name, role) != role:
                raise ValueError(f"{quote(name)} is given as both {roles[name]} and {role}")
    return roles


def _read_columns(
    table: Sheet,
    wanted: Sequence[str],
    target: str,
    labels: Collection[str],
    options: Mapping[str, Any],
    totals: bool,
) -> tuple[list[Any], dict[str, Column], dict[str, Floats | Category]]:
    """The rows that have a target; how each wanted column is read; and its values in those rows."""

    def cells_of(name: str) -> Cells:
        return table.cells(name).without(options["missing"])

    def guess(guesser: Guesser, cells: Cells) -> Numbers | Category:
        if cells.name in labels:
            return guesser.category(cells, literal=True)
        return guesser.read(cells, is_target=cells.name == target)

    first, guesser = Guesser(options["dates"]), Guesser(options["dates"])
    used = rows_to_use(table, target, guess(first, cells_of(target)), totals)
    guesser.gap_spellings = first.gap_spellings
    rows = list(compress(table.rows, used))
    read = {
        name: guess(guesser, cells_of(name).take(used, rows))
        for name in progress(wanted, "Reading columns")
    }
    # One column can settle the decimal mark that another leaves open.
    shown, decimal = marks_shown(read.values(), table.separator), options["decimal"]
    columns: dict[str, Column] = {}
    values: dict[str, Floats | Category] = {}
    for name, found in read.items():
        if isinstance(found, Category):
            columns[name], values[name] = Column.of_category(name, found), found
            continue
        marks = {decimal} if decimal else found.marks or shown
        if found.doubts and (len(marks) != 1 or not (decimal or found.marks)):
            cells = cells_of(name).take(used, rows)
            guesser.found["doubts"].append(first_doubt(cells, found, marks))
        if "," in found.marks:
            guesser.found["decimal commas"].append(quote(name))
        values[name] = numbers = found.settled(min(marks, default="."))
        columns[name] = Column(
            name,
            found.kind,
            gap_indicator=gaps_are_feature(numbers),
            unit=found.unit,
            decimal=min(marks) if len(marks) == 1 and found.kind == "number" else "",
            date_order=found.date_order,
        )
    table.notes.extend(remarks_on_reading(guesser))
    return rows, columns, values


def _complete(name: str, column: Floats | Category, role: str, rows: Sequence[Any]) -> Labels:
    """The column of groups or of times, which must have a value in every row."""
    gaps = gaps_in(column)
    if gaps.any():
        row = rows[int(np.argmax(gaps))]
        raise ValueError(
            f"row {row}, column {quote(name)} is empty, but {role} needs every row's value"
        )
    if not isinstance(column, Category):
        return column
    if role == "time":
        raise ValueError(
            f"time needs dates or numbers, but row {rows[0]}, column {quote(name)} has"
            f" {quote(column.levels[column.codes[0]])}: write dates as 2024-01-31"
        )
    return np.array(column.levels)[column.codes]


def _encode(schema: Schema, values: Mapping[str, Floats | Category], P: int) -> Floats:
    """The matrix X, unless the indicators would make it too large."""
    widest = max(schema.columns, key=lambda column: len(column.names))
    name, width = widest.name, len(widest.names)
    fix = f"{quote(name)} alone makes {width:,} columns, so pass drop=[{name!r}]"
    check_shape(P, schema.width, fix)
    X = np.empty((P, schema.width))
    for column in schema.columns:
        X[:, column.span] = column.encode(values[column.name])
    return X
