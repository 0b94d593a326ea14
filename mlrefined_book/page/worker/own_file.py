"""The reader's own table: what `mlrefined select` does, on a file that stays in the browser."""

import argparse
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from mlrefined_lib.report.advice import flag_lines
from mlrefined_lib.report.page import fragment
from mlrefined_lib.tables.layout import Expected
from mlrefined_lib.tables.sheet import read_sheet

from ...select_command import OPTIONS, SELECTING_OPTIONS, advice_as_flags, given, select

FLAGS = OPTIONS | SELECTING_OPTIONS
MOST_BYTES, MOST_CELLS = 5_000_000, 200_000


def answer(request: dict[str, Any], read: Callable[[], bytes]) -> dict[str, Any]:
    """The event that answers a request: the file's columns, its selection, or a refusal.

    Args:
        request: The file's `name` and `size`, the `target` and `flags` as typed, and the `job`,
            which is "columns" or "select".
        read: Gives the file's content.
    """
    try:
        options = _parse(request["flags"])
        if request["size"] > MOST_BYTES:
            size = f"takes {request['size'] / 1e6:,.1f} MB"
            raise _too_large(size, f"{MOST_BYTES / 1e6:.0f} MB", request)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, request["name"])
            file.write_bytes(read())
            names = _columns(file, request, options)
            if request["job"] == "columns":
                return {"kind": "columns", "names": names}
            return _selection(file, request["target"], options)
    except ValueError as error:
        return {"kind": "refusal", "text": str(error)}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _parse(flags: str) -> dict[str, Any]:
    """The options, from flags as the command takes them."""
    parser = _Parser(add_help=False)
    for name, settings in FLAGS.items():
        parser.add_argument(f"--{name}", **settings)
    try:
        return given(parser.parse_args(shlex.split(flags)), FLAGS)
    except ValueError as error:
        example = 'write them as in --drop="list price" --groups=patient'
        raise ValueError(f"the options could not be read ({error}): {example}") from None


def _columns(file: Path, request: dict[str, Any], options: dict[str, Any]) -> list[str]:
    """The names of the columns, if the table is small enough for the page."""
    selecting = request["job"] == "select"
    expected = Expected([request["target"]]) if selecting else Expected([], every_row=True)
    encoding, separator, sheet = map(options.get, ("encoding", "separator", "sheet"))
    with advice_as_flags():
        table = read_sheet(file, expected, encoding, separator, sheet, options["transpose"])
    if len(table.rows) * len(table.names) > MOST_CELLS:
        size = f"has {len(table.rows):,} rows and {len(table.names):,} columns"
        raise _too_large(size, f"{MOST_CELLS:,} cells", request)
    return table.names


def _too_large(size: str, limit: str, request: dict[str, Any]) -> ValueError:
    name = flag_lines({"file": request["name"]})[0].removeprefix("--file=")
    target = flag_lines({"target": request["target"] or "COLUMN"})[0]
    parts = ["mlrefined select", name, target, request["flags"].strip(), "--report=report.html"]
    return ValueError(
        f"this table {size}, and the page takes up to {limit}. Install the library, and run this"
        f" in a terminal:\n\n{' '.join(filter(None, parts))}"
    )


def _selection(file: Path, target: str, options: dict[str, Any]) -> dict[str, Any]:
    result = select(file, target, **options)
    model = file.with_name(f"{file.name}.json")
    result.model.save(model)
    fixes = [flag_lines(finding.fix)[0] for finding in result.findings if finding.fix]
    return {
        "kind": "selection",
        "html": fragment(result),
        "report": result.html(),
        "model": model.read_text(encoding="utf-8"),
        "fixes": list(dict.fromkeys(fixes)),
    }
