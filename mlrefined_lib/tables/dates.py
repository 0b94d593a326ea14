"""Dates in their usual spellings, as the day numbers that spreadsheets use."""

import datetime
import math
import re
from collections.abc import Iterable

from .wording import quote

ORDERS = ("day-first", "month-first")
EPOCH = datetime.datetime(1899, 12, 30)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
DAY = r"(?P<day>\d{1,2})(st|nd|rd|th|\.)?"
CLOCK = (
    r"([ T,]+(?P<hour>\d{1,2}):(?P<minute>\d\d)(:(?P<second>\d\d(\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(Z|UTC|GMT)?((?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
EITHER_WAY, *ONE_WAY = (
    re.compile(pattern + CLOCK, re.IGNORECASE)
    for pattern in (
        r"(?P<day>\d{1,2})(?P<mark>[-/.])(?P<month>\d{1,2})(?P=mark)(?P<year>\d{4}|\d\d)",
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d{1,2})(?P=mark)(?P<day>\d{1,2})",
        r"(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])",
        rf"{DAY}[- ]?{MONTH}[-, ]*(?P<year>\d{{4}}|(?<=[- ])\d\d)",
        rf"{MONTH}[- ]({DAY},? )?(?P<year>\d{{4}})",
    )
)


def match_date(text: str) -> re.Match[str] | None:
    """The parts of tidy text that has the shape of a date."""
    for pattern in (*ONE_WAY, EITHER_WAY):
        if match := pattern.fullmatch(text):
            return match
    return None


class DateOrderError(ValueError):
    """Nothing settles whether `text` starts with its day or its month."""

    def __init__(self, text: str, reason: str) -> None:
        super().__init__(reason)
        self.text = text


def date_order(dates: Iterable[re.Match[str]], default: str = "") -> str:
    """The order that dates such as 13/02/2024 show, or else `default`. Empty if none is needed."""
    matches = [match for match in dates if match.re is EITHER_WAY]
    day_first = next((m[0] for m in matches if int(m["day"]) > 12 or m["mark"] == "."), None)
    month_first = next((m[0] for m in matches if int(m["month"]) > 12), None)
    if day_first and month_first:
        raise DateOrderError(
            month_first,
            f"which starts with the month, though {quote(day_first)} starts with the day:"
            " write all the dates one way",
        )
    order = "day-first" if day_first else "month-first" if month_first else default
    unsure = next((m[0] for m in matches if int(m["day"]) != int(m["month"])), None)
    if unsure and not order:
        raise DateOrderError(
            unsure,
            "which could start with the day or the month: pass dates='day-first' or"
            " dates='month-first'",
        )
    return order


def day_number(date: re.Match[str], order: str) -> float:
    """Days since 30 December 1899, in UTC if a zone is given. NaN for an impossible date."""
    parts = date.groupdict("0")
    year, day, hour = int(parts["year"]), int(parts.get("day", 1)), int(parts["hour"])
    name = parts["month"].lower()
    month = MONTHS.index(name) + 1 if name in MONTHS else int(name)
    if date.re is EITHER_WAY and order == "month-first":
        day, month = month, day
    if date.re is ONE_WAY[-1] and date["day"] is None:
        day = 1
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if date["half"]:
        hour = hour % 12 + 12 * (date["half"].lower() == "pm")
    zone = 3600 * int(parts["zone_hour"]) + 60 * int(parts["zone_minute"])
    try:
        moment = datetime.datetime(year, month, day, hour, int(parts["minute"]))
    except ValueError:
        return math.nan
    seconds = (moment - EPOCH).total_seconds() + float(parts["second"])
    return (seconds + (zone if date["sign"] == "-" else -zone)) / 86400
