"""Tidying the text of cells, and quoting it in messages."""

import difflib
import unicodedata
from collections.abc import Sequence

from ..core.wording import listing

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\xad"))


def tidy(text: str) -> str:
    """The text as it looks: single spaces, one form of each accent, nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(INVISIBLE)
    return " ".join(text.split())


def fold(text: str) -> str:
    """What two spellings share if they differ only in spacing or letter case."""
    return tidy(text).casefold()


def name_key(name: str) -> str:
    """What two spellings of a column's name share: `fold`, less a leading # and any quotes."""
    return fold(name).lstrip("# ").strip("'") or fold(name)


def label_key(text: str) -> str:
    """What two spellings of one label share: `fold`, less wide letters and a final full stop."""
    key = fold(unicodedata.normalize("NFKC", text))
    return key[:-1] if key[-3:-1].isalpha() and key.endswith(".") else key


def quote(text: str) -> str:
    """A cell in quotes, cut short if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def rows_named(numbers: Sequence[object]) -> str:
    """As in "row 4" and "rows 4, 9"."""
    return f"row{'s' * (len(numbers) != 1)} {listing(numbers)}"


def no_such(what: str, name: str, names: Sequence[str]) -> ValueError:
    """The error for an unknown name, with the nearest that exist."""
    known = {fold(other): other for other in names if other.strip()}
    near = [key for key in known if fold(name) in key][:3]
    near += difflib.get_close_matches(fold(name), known, n=3, cutoff=0.5)
    shown = listing(quote(known[key]) for key in dict.fromkeys(near or known))
    return ValueError(
        f"there is no {what} {quote(name)}: the {'nearest ' * bool(near)}names are {shown}"
    )
