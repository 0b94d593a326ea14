"""The largest table that `read_table` accepts."""

MOST_BYTES = 1_000_000_000  # of a file, and of a workbook once unpacked
MOST_CELLS = 50_000_000  # of the table, and of X once categories have become indicators
MOST_ROWS = 2_000_000
MOST_COLUMNS = 250_000


def check_bytes(size: int, what: str) -> None:
    """Refuse a file that is too large to read."""
    if size > MOST_BYTES:
        raise ValueError(
            f"{what} takes {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB:"
            " save a sample of the rows as CSV"
        )


def check_shape(rows: int, columns: int, fix: str = "save a part of it") -> None:
    """Refuse a table that is known to have at least this many rows and columns."""
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise ValueError(
            f"the table reaches {rows:,} rows and {columns:,} columns, and the limits are"
            f" {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells: {fix}"
        )
