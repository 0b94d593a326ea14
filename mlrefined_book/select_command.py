"""`mlrefined select`: from a table to a selection, a report and a model, at the command line."""

import argparse
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlrefined_lib.report.result import Selection

FILE_OPTIONS: dict[str, dict[str, Any]] = {  # those of read_table that say how a file is written
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "dates": {"choices": ["day-first", "month-first"], "help": "how to read 01/02/2024"},
    "separator": {"metavar": "CHARACTER", "help": "what parts the cells, or the word tab"},
    "encoding": {"metavar": "NAME", "help": "of a text file, such as cp1251"},
    "sheet": {"metavar": "NAME", "help": "of a workbook"},
    "transpose": {"action": "store_true", "help": "the variables are in rows, as genes often are"},
}
OPTIONS: dict[str, dict[str, Any]] = {  # all those of read_table
    "task": {"choices": ["regression", "classification"], "help": "overrule the guess"},
    "drop": {"action": "append", "metavar": "COLUMN", "help": "leave out (repeatable)"},
    "keep": {"action": "append", "metavar": "COLUMN", "help": "use, though like an identifier"},
    "categories": {"action": "append", "metavar": "COLUMN", "help": "read as labels"},
    "missing": {"action": "append", "metavar": "TEXT", "help": "marks a gap, as in --missing=-999"},
    "groups": {"metavar": "COLUMN", "help": "hold out rows that share a subject together"},
    "time": {"metavar": "COLUMN", "help": "predict later rows from earlier ones"},
    **FILE_OPTIONS,
}
SELECTING_OPTIONS: dict[str, dict[str, Any]] = {  # those of select_features
    "always": {
        "action": "append",
        "metavar": "COLUMN",
        "help": "keep in the model, and select the rest given it (repeatable)",
    },
    "scoring": {
        "choices": ["error", "absolute_error", "balanced_error", "auc", "log_loss"],
        "help": "default: error (squared) for a quantity, and balanced_error for classes",
    },
    "repeats": {"type": int, "metavar": "COUNT", "help": "shuffles of the folds (default: 1)"},
    "seed": {"type": int, "default": 0, "help": "for the folds (default: 0)"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV or xlsx table")
    parser.add_argument("--target", required=True, metavar="NAME", help="the column to predict")
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="also write a web page")
    parser.add_argument("--model", type=Path, metavar="OUT.json", help="save it, for predict")
    for title, options in {"selecting": SELECTING_OPTIONS, "reading the table": OPTIONS}.items():
        group = parser.add_argument_group(title)
        for name, settings in options.items():
            group.add_argument(f"--{name}", **settings)


def run(args: argparse.Namespace) -> None:
    """Print the report and how the table was read, and write the files that were asked for."""
    from mlrefined_lib.report.destinations import MODEL, REPORT
    from mlrefined_lib.report.summary import reading_notes

    wanted = [(REPORT, args.report), (MODEL, args.model)]
    paths = [output.check(file, [args.file]) for output, file in wanted if file is not None]
    if len(set(paths)) < len(paths):
        raise ValueError("the report and the model need different names")
    result = select(args.file, args.target, **given(args, OPTIONS | SELECTING_OPTIONS))
    notes = "".join(f"\n- {note}" for note in reading_notes(result))
    print(f"{result}\n\nHow the table was read{notes}\n", flush=True)
    if args.model is not None:
        result.model.save(args.model)
        print(f"The model is in {args.model}")
    if args.report is not None:
        result.save(args.report)
        print(f"The report is in {args.report}")
    if result.findings:  # the top of a long report has scrolled out of sight
        print("Before you use this result, read the warning at the top.")


def select(file: Path, target: str, **options: Any) -> "Selection":
    """The command's result. `options` are its flags by name, and advice is worded as flags."""
    from mlrefined_lib.core.checks import ConvergenceWarning
    from mlrefined_lib.report.selecting import select_features
    from mlrefined_lib.tables.table import read_table

    selecting = {name: options.pop(name) for name in SELECTING_OPTIONS if name in options}
    if "always" in selecting:  # which must not be dropped for looking like an identifier
        options["keep"] = [*options.get("keep", ()), *selecting["always"]]
    with advice_as_flags(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the result has them as notes
        result = select_features(read_table(file, target, **options), **selecting)
    return replace(result, command=True)


def given(args: argparse.Namespace, options: dict[str, Any]) -> dict[str, Any]:
    """Those of the options that have a value."""
    return {name: value for name in options if (value := getattr(args, name)) is not None}


@contextmanager
def advice_as_flags() -> Iterator[None]:
    """Reword the advice in any ValueError for the command line."""
    from mlrefined_lib.report.advice import as_flags

    try:
        yield
    except ValueError as error:
        raise ValueError(as_flags(str(error))) from None
