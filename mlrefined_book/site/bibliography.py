"""The BibTeX file, as a list for the bibliography and as the forms in which chapters cite it."""

import html
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pybtex.database import Entry, Person, parse_file
from pybtex.exceptions import PybtexError
from pylatexenc.latex2text import LatexNodes2Text

VENUES = ("journal", "booktitle", "howpublished", "school", "institution")


@dataclass(frozen=True)
class Reference:
    """One work: its label for links, its authors' surnames, its year and its entry in HTML."""

    label: str
    surnames: tuple[str, ...]
    year: str
    entry: str

    def cited_as(self) -> list[str]:
        """The ways in which a sentence may name the authors."""
        *others, last = self.surnames
        in_full = f"{', '.join(others)} and {last}" if others else last
        return (
            [in_full, f"{others[0]} et al."] if len(others) > 1 or last == "others" else [in_full]
        )


def read_references(file: Path) -> list[Reference]:
    """Read a BibTeX file, sorted by author and year. A book without one cites nothing."""
    if not file.exists():
        return []
    try:
        entries = parse_file(file, "bibtex", encoding="utf-8").entries
    except PybtexError as error:
        raise ValueError(f"{file.name}: {error}") from error
    references = [_reference(key, entry) for key, entry in entries.items()]
    return sorted(references, key=lambda r: ([name.casefold() for name in r.surnames], r.year))


def bibliography_markdown(references: list[Reference]) -> str:
    """The bibliography, with a link target on each entry."""
    return "\n".join(
        f"({r.label})=\n````{{div}} reference-entry\n<p>{r.entry}</p>\n````\n" for r in references
    )


def _reference(key: str, entry: Entry) -> Reference:
    people = entry.persons.get("author") or entry.persons.get("editor")
    if not people or "year" not in entry.fields or "title" not in entry.fields:
        raise ValueError(f"the reference {key} needs an author or editor, a title and a year")
    field = {name.lower(): html.escape(_plain(text)) for name, text in entry.fields.items()}

    *others, last = [html.escape(_listed_name(person)) for person in people]
    names = (f"{', '.join(others)} and {last}" if others else last).replace("and others", "et al.")
    role = "" if "author" in entry.persons else ", editors" if others else ", editor"
    title = field["title"] if field["title"].endswith("?") else f"{field['title']}."
    venue = next((field[name] for name in VENUES if name in field), None)
    issue = field.get("volume", "") + (f"({field['number']})" if "number" in field else "")
    where = [f"<em>{venue}</em>" if venue else "", issue, field.get("pages")]
    parts = [
        f"{names}{role} ({field['year']}).",
        title if venue else f"<em>{title}</em>",
        ", ".join(filter(None, where)),
        f"{field['edition']} edition" if "edition" in field else "",
        field.get("publisher", ""),
        field.get("note", ""),
    ]
    text = " ".join(parts[:2] + [f"{part.rstrip('.')}." for part in parts[2:] if part])
    if doi := entry.fields.get("doi"):
        text += f' <a href="https://doi.org/{quote(doi)}">doi:{html.escape(doi)}</a>'
    elif url := entry.fields.get("url"):
        text += f' <a href="{html.escape(url)}">{html.escape(url)}</a>'
    surnames = tuple(_surname(person) for person in people)
    return Reference(f"ref-{key.lower()}", surnames, field["year"], text)


def _surname(person: Person) -> str:
    return _plain(" ".join(person.prelast_names + person.last_names))


def _listed_name(person: Person) -> str:
    given = [_plain(name) for name in person.first_names + person.middle_names]
    initials = " ".join("-".join(f"{part[:1]}." for part in name.split("-")) for name in given)
    return f"{_surname(person)}, {initials}" if given else _surname(person)


def _plain(latex: str) -> str:
    return " ".join(LatexNodes2Text().latex_to_text(latex).split())
