"""Which columns to use, and the notes that say what was done to them."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from ..core.arrays import Floats, Labels
from ..core.categories import Category, gaps_in
from ..core.wording import counted, listing
from .columns import ColumnReader
from .suspects import (
    MOST_LEVELS,
    giveaways,
    looks_like_codes,
    names_subjects,
    placeholder,
    why_identifier,
)
from .wording import quote, rows_named

Columns = Mapping[str, Floats | Category]

SENTENCES = {
    "decimal commas": "Read decimal commas in {}.",
    "doubts": "Going by the rest of the file, read {}. If that is wrong, pass decimal.",
    "units": "Removed units from {}.",
    "dates": "Turned dates into numbers of days: {}.",
    "mixed": "Took a mixture of numbers and text for labels: {}.",
    "spellings": "Merged spellings that differ only in case, spacing or a full stop, such as {}.",
    "empty": "Dropped as empty: {}.",
    "margin": "Dropped as remarks in the margin, with no name and few cells: {}.",
    "identifiers": "Dropped as identifiers: {}. To use one, pass keep; if it names subjects with"
    " several rows each, pass groups.",
    "crowded": f"Dropped for having over {MOST_LEVELS} levels: {{}}. To use one, pass keep.",
    "categories": "Turned categories into indicators: {}.",
    "constant": "The same in every row that has a value, so never selected: {}.",
    "codes": "Read as quantities, though named like codes: {}. For labels, pass categories.",
    "subjects": "Warning: if rows with the same {} belong together, pass groups. Otherwise"
    " errors will look too small.",
    "placeholders": "Far from the other values: {}. If that marks a gap, pass missing.",
}


def remarks_on_reading(reader: ColumnReader) -> list[str]:
    """What was guessed about the spelling of cells."""
    return _sentences(reader.found)


def screen(
    columns: Columns, unnamed: Collection[str], protected: Collection[str], notes: list[str]
) -> dict[str, Floats | Category]:
    """The columns that can be features. Those in `protected` stay unless they are empty."""
    found, kept = defaultdict(list), {}
    for name, column in columns.items():
        gaps = gaps_in(column)
        if gaps.all():
            if name not in unnamed:
                found["empty"].append(quote(name))
        elif name in protected:
            kept[name] = column
        elif name in unnamed and gaps.mean() > 0.5:
            found["margin"].append(name)
        elif reason := why_identifier("" if name in unnamed else name, column):
            found["identifiers"].append(f"{quote(name)} ({reason})")
        elif isinstance(column, Category) and len(column.levels) > MOST_LEVELS:
            found["crowded"].append(f"{quote(name)} ({len(column.levels):,})")
        else:
            kept[name] = column
    notes += _sentences(found)
    if not kept:
        reasons = " ".join(_sentences(found))
        raise ValueError(f"no column is left to predict the target from. {reasons}".strip())
    return kept


def remarks_on_columns(
    columns: Columns, y: Labels, task: str, reader: ColumnReader
) -> tuple[list[str], list[str]]:
    """Notes on the features, and the names of those that give the target away."""
    found, gaps, rows = defaultdict(list), {}, reader.rows
    for name, column in columns.items():
        if (mask := gaps_in(column)).any():
            gaps[name] = np.flatnonzero(mask)
        if names_subjects(name):
            found["subjects"].append(quote(name))
        if isinstance(column, Category):
            found["categories"].append(f"{quote(name)} ({counted(len(column.levels), 'level')})")
        elif np.fmin.reduce(column) == np.fmax.reduce(column):
            found["constant"].append(quote(name))
        elif looks_like_codes(name, column):
            found["codes"].append(quote(name))
        elif (value := placeholder(column)) is not None:
            found["placeholders"].append(f"{value} in {quote(name)}")
    notes = _sentences(found)
    if gaps:
        places = (
            f"{quote(name)} ({counted(len(p), 'row') if len(p) > 1 else f'row {rows[p[0]]}'})"
            for name, p in gaps.items()
        )
        notes.append(f"Gaps, to be filled from the training rows alone: {listing(places)}.")
    if spellings := sorted({cell.strip() for cell in reader.gap_spellings} - {""}):
        notes.append(f"Took as missing: {listing(map(quote, spellings), 12)}.")
    if copies := _copied_rows(columns, y):
        notes.append(
            f"Kept {rows_named([rows[p] for p in copies])}, each the same as an earlier row."
            " Copies on both sides of a split make errors look too small."
        )
    leaks = giveaways(columns, y, classes=task == "classification")
    if leaks:
        notes.append(
            f"Warning: {listing(map(quote, leaks))} may give the target away, by predicting it"
            " almost perfectly alone. If it is not known until the target is, pass"
            f" drop=[{leaks[0]!r}]."
        )
    return notes, leaks


def _sentences(found: Mapping[str, list[str]]) -> list[str]:
    """One note for each subject in SENTENCES on which something was found."""
    return [text.format(listing(found[key])) for key, text in SENTENCES.items() if found.get(key)]


def _copied_rows(columns: Columns, y: Labels) -> list[int]:
    """Rows equal to an earlier one, if the columns vary too much for that to be chance."""
    kinds, combinations = np.unique(y, return_inverse=True)[1], 0.0
    for column in columns.values():
        values = column.codes if isinstance(column, Category) else column
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        combinations -= np.log(np.sum((counts / len(y)) ** 2))
        _, first, kinds = np.unique(
            kinds * len(counts) + codes, return_index=True, return_inverse=True
        )
        if len(first) == len(y):
            return []
    if combinations < np.log(100 * len(y) ** 2):
        return []
    return np.setdiff1d(np.arange(len(y)), first).tolist()
