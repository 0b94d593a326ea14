"""Which columns to use, and the notes that say what was done to them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.arrays import Floats, Labels
from ..core.categories import GAP, Category, gaps_in
from ..core.wording import counted, listing
from .findings import Finding
from .guessing import Guesser
from .identifiers import could_number_rows, is_time, looks_like_codes, why_identifier
from .wording import quote, rows_named

MOST_LEVELS = 100  # more than this, and a category is used only if asked for
FEW_GAPS, MANY_GAPS = 5, 15  # between these, a number gets an indicator if they are 5% of it

Columns = Mapping[str, Floats | Category]

SENTENCES = {
    "decimal commas": "Read decimal commas in {}.",
    "doubts": "Going by the rest of the file, read {}. If that is wrong, pass decimal.",
    "units": "Removed units from {}.",
    "dates": "Turned dates into numbers of days: {}.",
    "mixed": "Took a mixture of numbers and text for labels: {}.",
    "nones": "Took 'None' for a gap in {}. If it means zero, write 0 there, or pass categories.",
    "labels": "Took numbers for labels, going by the name: {}.",
    "spellings": "Merged spellings that differ only in case, spacing or a full stop, such as {}.",
    "distinct": "Kept apart spellings that are each common, such as {}. If they mean the same,"
    " spell them alike.",
    "empty": "Dropped as empty: {}.",
    "margin": "Dropped as remarks in the margin, with no name and few cells: {}.",
    "identifiers": "Dropped as identifiers: {}. To use one, pass keep; if it names subjects with"
    " several rows each, pass groups.",
    "crowded": f"Dropped for having over {MOST_LEVELS} levels: {{}}. To use one, pass keep.",
    "categories": "Turned categories into indicators: {}.",
    "constant": "The same in every row that has a value, so never selected: {}.",
    "codes": "Read as quantities, though named like codes: {}. For labels, pass categories.",
    "counters": "Read as quantities, though they could number the rows: {}. If so, pass drop.",
    "gaps": "Gaps, to be filled from the training rows alone: {}.",
    "gap indicators": "Added features that say where a number is missing: {}.",
    "gap levels": f"Gaps that became the level {GAP}: {{}}.",
}


def remarks_on_reading(guesser: Guesser) -> list[str]:
    """What was guessed about the spelling of cells."""
    notes = _sentences(guesser.found)
    if spellings := sorted({cell.strip() for cell in guesser.gap_spellings} - {""}):
        notes.append(f"Took as missing: {listing(map(quote, spellings), 12)}.")
    return notes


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


def remarks_on_columns(columns: Columns, y: Labels, rows: Sequence[Any]) -> list[str]:
    """Notes on the features."""
    found = defaultdict(list)
    for name, column in columns.items():
        gaps = np.flatnonzero(gaps_in(column))
        if len(gaps):
            where = counted(len(gaps), "row") if len(gaps) > 1 else f"row {rows[gaps[0]]}"
            subject = "gap levels" if isinstance(column, Category) else "gaps"
            found[subject].append(f"{quote(name)} ({where})")
        if isinstance(column, Category):
            found["categories"].append(f"{quote(name)} ({counted(len(column.levels), 'level')})")
        elif gaps_are_feature(column):
            found["gap indicators"].append(quote(f"{name}={GAP}"))
        elif np.fmin.reduce(column) == np.fmax.reduce(column):
            found["constant"].append(quote(name))
        elif looks_like_codes(name, column):
            found["codes"].append(quote(name))
        elif could_number_rows(column) and not is_time(name):
            found["counters"].append(quote(name))
    notes = _sentences(found)
    if copies := _copied_rows(columns, y):
        notes.append(
            f"Kept {rows_named([rows[p] for p in copies])}, each the same as an earlier row."
        )
    return notes


def gaps_are_feature(values: Floats) -> bool:
    """Whether a number has gaps enough to learn from, or varies in nothing else."""
    gaps = int(np.isnan(values).sum())
    if gaps >= min(MANY_GAPS, max(FEW_GAPS, 0.05 * len(values))):
        return True
    return gaps > 0 and bool(np.fmin.reduce(values) == np.fmax.reduce(values))


def warning(finding: Finding) -> str:
    """A finding as a note, with the way to mend it."""
    options = ", ".join(f"{option}={value!r}" for option, value in finding.fix.items())
    advice = {
        "leak": f"If that is not known until the target is, pass {options}.",
        "subjects": f"To do so, pass {options}.",
        "wild": "If that is a mistake, correct it" + (f" or pass {options}." if options else "."),
    }
    return f"Warning: {finding.sentence} {advice[finding.kind]}"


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
