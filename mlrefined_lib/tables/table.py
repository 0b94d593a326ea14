"""Reading a table of your own into a Dataset, with an account of every guess."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.categories import Category, encode
from ..core.checks import check_choice
from ..core.dataset import Dataset
from ..core.task import TASKS
from ..core.wording import counted, listing
from .columns import ColumnReader
from .grid import grid_of_frame, read_grid
from .layout import Sheet, find_table
from .limits import check_shape
from .remarks import remarks_on_columns, remarks_on_reading, screen
from .targets import read_target
from .values import complete, read_columns
from .wording import fold, quote

Names = str | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False)
class TableData(Dataset):
    """A Dataset that remembers its file, and the group or the time of each row."""

    file: Path | None = field(default=None, kw_only=True)
    giveaways: tuple[str, ...] = field(default=(), kw_only=True)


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
) -> TableData:
    """Read a CSV, TSV or xlsx file as a Dataset, whose `notes` say what was dropped and guessed.

    A category becomes indicator columns named like `colour=red`, and a date becomes a number of
    days. Gaps stay NaN, for each method to fill from its own training rows. Identifiers are
    dropped. A cell that is wrong, or could mean two things, raises a ValueError that names its
    row and column. The limits are 1 GB, 50 million cells, 2 million rows and 250,000 columns.

    Args:
        file: The file's path, or a DataFrame.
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

    Returns:
        A Dataset that also has `giveaways`, the columns that alone predict the target almost
        perfectly; and `groups` and `times`, which `select_features` uses. Other calls need
        them passed on, as `groups=data.groups` or `folds="time"`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"colour": ["red", "blue", "Red"], "Price": ["$5", "$7", "$9"]})
    >>> data = read_table(table, target="price")
    >>> data.names, data.y.tolist()
    (['colour=red'], [5, 7, 9])
    """
    _check_options(target, task=task, decimal=decimal, dates=dates)
    if not (isinstance(file, str | os.PathLike) or hasattr(file, "itertuples")):
        raise ValueError(f"file must be a path or a DataFrame, but is a {type(file).__name__}")
    path = None if hasattr(file, "itertuples") else Path(file).expanduser().absolute()
    grid = (
        grid_of_frame(file) if path is None else read_grid(path, target, encoding, separator, sheet)
    )
    notes = grid.notes
    table = find_table(grid, target, notes)
    roles = _roles(table, target=target, groups=groups, time=time, drop=drop)
    named = {role: name for name, role in roles.items()}
    labels, kept = _find_columns(table, categories), _find_columns(table, keep)
    reader = ColumnReader(table.rows, frozenset(fold(str(m)) for m in _as_list(missing)), dates)
    wanted = [name for name in table.names if roles.get(name) != "drop"]
    labels |= {name for name in wanted if roles.get(name) == "groups"}
    columns = read_columns(table, wanted, named["target"], labels, reader, grid, decimal)
    y, task = read_target(named["target"], columns.pop(named["target"]), task, notes)
    subjects, times = (
        complete(named[role], columns.pop(named[role]), role, reader) if role in named else None
        for role in ("groups", "time")
    )
    if "drop" in named:
        notes.append(f"Dropped as asked: {listing(quote(n) for n in roles if roles[n] == 'drop')}.")
    notes += remarks_on_reading(reader)
    columns = screen(columns, table.unnamed, labels | kept, notes)
    remarks, leaks = remarks_on_columns(columns, y, task, reader)
    notes += remarks
    widths = {
        name: len(c.indicated) if isinstance(c, Category) else 1 for name, c in columns.items()
    }
    widest = max(widths, key=widths.__getitem__)
    fix = f"{quote(widest)} alone makes {widths[widest]:,} columns, so pass drop=[{widest!r}]"
    check_shape(len(y), sum(widths.values()), fix)
    X, names, sources = encode(columns.items())
    notes.insert(
        0, f"Read {counted(len(y), 'row')} and {counted(len(wanted), 'column')} from {grid.origin}."
    )
    data = TableData(
        X,
        y,
        names,
        f"Read from {grid.origin}.",
        task=task,
        target=named["target"],
        sources=sources,
        impute=True,
        notes=notes,
        file=path,
        groups=subjects,
        times=times,
        giveaways=tuple(leaks),
    )
    if subjects is not None:
        notes.append(f"{quote(named['groups'])} puts the rows in {len(set(subjects)):,} groups.")
    if times is not None:
        notes.append(f"Sorted the rows by {quote(named['time'])}, which is not used as a feature.")
        data = data.rows(np.argsort(times, kind="stable"))
    return replace(data, notes=tuple(notes))


def _check_options(target: object, **options: str | None) -> None:
    """Refuse a bad option before any of the file is read."""
    if not isinstance(target, str) or not target.strip():
        raise ValueError(f"target must be the name of a column, but is {target!r}")
    choices = {
        "task": TASKS,
        "decimal": (".", ","),
        "dates": ("day-first", "month-first"),
    }
    for name, value in options.items():
        if value is not None:
            check_choice(name, value, choices[name])


def _as_list(given: Any) -> list[Any]:
    """An option that takes none, one or several values, as a list."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _find_columns(table: Sheet, names: Names | None) -> set[str]:
    """The table's own spelling of each name."""
    return {table.names[table.find(str(name))] for name in _as_list(names)}


def _roles(table: Sheet, **given: Names | None) -> dict[str, str]:
    """What each column that is not a feature is for."""
    roles: dict[str, str] = {}
    for role, names in given.items():
        for name in sorted(_find_columns(table, names)):
            if roles.setdefault(name, role) != role:
                raise ValueError(f"{quote(name)} is given as both {roles[name]} and {role}")
    return roles
