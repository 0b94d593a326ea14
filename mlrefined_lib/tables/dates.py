"""Dates in their usual spellings, as the day numbers that spreadsheets use."""

import re
from collections.abc import Iterable

from .wording import quote

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
CLOCK = r"(?P<clock>[ T,]+\d{1,2}:\d\d.*)?"
EITHER_WAY = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)" + CLOCK)
ONE_WAY = re.compile(
    rf"(\d{{4}}([-/.])\d{{1,2}}\2\d{{1,2}}|\d{{4}}-(0[1-9]|1[0-2])"
    rf"|\d{{1,2}}(st|nd|rd|th|\.)?[- ]{MONTH}[-, ]+(\d{{4}}|\d\d)"
    rf"|{MONTH}[- ](\d{{1,2}}(st|nd|rd|th)?,? )?\d{{4}}){CLOCK}",
    re.IGNORECASE,
)


def is_date(text: str) -> bool:
    """Whether tidy text has the shape of a date."""
    return bool(ONE_WAY.fullmatch(text) or EITHER_WAY.fullmatch(text))


class DateOrderError(ValueError):
    """Nothing settles whether `text` starts with its day or its month."""

    def __init__(self, text: str, reason: str) -> None:
        super().__init__(reason)
        self.text = text


def day_numbers(texts: Iterable[str], order: str | None) -> dict[str, float]:
    """Days since 30 December 1899 for each text; NaN for an impossible date.

    `order` is "day-first" or "month-first". Without it, the dates must show which they are.
    """
    import pandas as pd

    matches = {text: EITHER_WAY.fullmatch(text) for text in texts}
    order = order or _shown_order([match for match in matches.values() if match])
    spelt = []
    for text, match in matches.items():
        if match:
            day, month = (match[1], match[3]) if order == "day-first" else (match[3], match[1])
            year = int(match[4])
            year += 0 if year > 99 else 2000 if year < 69 else 1900
            text = f"{year}-{month:0>2}-{day:0>2}{match['clock'] or ''}"
        spelt.append(text)
    moments = pd.to_datetime(spelt, format="mixed", utc=True, errors="coerce")
    days = (moments - pd.Timestamp("1899-12-30", tz="UTC")) / pd.Timedelta(days=1)
    return dict(zip(matches, days, strict=True))


def _shown_order(matches: list[re.Match[str]]) -> str:
    """Whether dates such as 13/02/2024 show the day or the month to come first."""
    day_first = next((m[0] for m in matches if int(m[1]) > 12 or m[2] == "."), None)
    month_first = next((m[0] for m in matches if int(m[3]) > 12), None)
    if day_first and month_first:
        raise DateOrderError(
            month_first,
            f"which starts with the month, though {quote(day_first)} starts with the day:"
            " write all the dates one way",
        )
    unsure = next((m[0] for m in matches if int(m[1]) != int(m[3])), None)
    if unsure and not (day_first or month_first):
        raise DateOrderError(
            unsure,
            "which could start with the day or the month: pass dates='day-first' or"
            " dates='month-first'",
        )
    return "month-first" if month_first else "day-first"
