"""`mlrefined select`: from a table to a trusted selection, at the command line."""

import argparse
import re
import shlex
import warnings
from ast import literal_eval
from pathlib import Path
from typing import Any

OPTIONS: dict[str, dict[str, Any]] = {  # those of read_table
    "task": {"choices": ["regression", "classification"], "help": "overrule the guess"},
    "drop": {"action": "append", "metavar": "COLUMN", "help": "leave out (repeatable)"},
    "keep": {"action": "append", "metavar": "COLUMN", "help": "use, though like an identifier"},
    "categories": {"action": "append", "metavar": "COLUMN", "help": "read as labels"},
    "missing": {"action": "append", "metavar": "TEXT", "help": "marks a gap, as in --missing=-999"},
    "groups": {"metavar": "COLUMN", "help": "hold out rows that share a subject together"},
    "time": {"metavar": "COLUMN", "help": "predict later rows from earlier ones"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "dates": {"choices": ["day-first", "month-first"], "help": "how to read 01/02/2024"},
    "separator": {"metavar": "CHARACTER", "help": "what parts the cells, or the word tab"},
    "encoding": {"metavar": "NAME", "help": "of a text file, such as cp1251"},
    "sheet": {"metavar": "NAME", "help": "of a workbook"},
}
QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
ADVICE = re.compile(
    rf"\b({'|'.join(OPTIONS)})=\[?({QUOTED})\]?|(?<=pass )({'|'.join(OPTIONS)})\b|{QUOTED}"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV or xlsx table")
    parser.add_argument("--target", required=True, metavar="NAME", help="the column to predict")
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="also write a web page")
    parser.add_argument("--seed", type=int, default=0, help="for the folds (default: 0)")
    reading = parser.add_argument_group("reading the table")
    for name, settings in OPTIONS.items():
        reading.add_argument(f"--{name}", **settings)


def run(args: argparse.Namespace) -> None:
    """Print what was read and what was selected, and write the report if one is asked for."""
    from mlrefined_lib.core.checks import ConvergenceWarning
    from mlrefined_lib.report.page import check_destination
    from mlrefined_lib.report.selecting import select_features
    from mlrefined_lib.tables.table import read_table

    if args.report is not None:
        check_destination(args.report, args.file)
    options = {name: getattr(args, name) for name in OPTIONS if getattr(args, name) is not None}
    try:
        data = read_table(args.file, args.target, **options)
        print(as_flags(repr(data)), end="\n\n", flush=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the result has them as notes
            result = select_features(data, seed=args.seed)
    except ValueError as error:
        raise ValueError(as_flags(str(error))) from None
    print(as_flags(repr(result)), flush=True)
    if args.report is not None:
        result.save(args.report)
        print(f"\nThe report is in {args.report}")


def as_flags(message: str) -> str:
    """Reword a message's advice for the shell. Text in quotes is the user's, and stays as it is.

    >>> as_flags("pass drop=['list price'] or decimal=','")
    "pass --drop='list price' or --decimal=,"
    """

    def flag(match: re.Match[str]) -> str:
        if match[1]:
            return f"--{match[1]}={shlex.quote(literal_eval(match[2]))}"
        return f"--{match[3]}" if match[3] else match[0]

    return ADVICE.sub(flag, message)
