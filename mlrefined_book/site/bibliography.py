"""The BibTeX file, as a list for the bibliography and as the forms in which chapters cite it."""

from dataclasses import dataclass
from pathlib import Path

from pybtex.database import Entry, parse_file
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text
from pybtex.style.formatting import toplevel
from pybtex.style.formatting.unsrt import Style, pages
from pybtex.style.template import Node, field, join, names, optional, optional_field, sentence, tag

STYLE = Style(name_style="lastfirst", abbreviate_names=True)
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
        references = [_reference(key, entry) for key, entry in entries.items()]
    except PybtexError as error:
        raise ValueError(f"{file.name}: {error}") from error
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
    surnames = [Text(" ").join(p.rich_prelast_names + p.rich_last_names) for p in people]
    text = _template(entry).format_data({"entry": entry, "style": STYLE, "bib_data": None})
    markup = text.render_as("html").replace("\n", " ").replace(" and others (", " et al. (")
    return Reference(f"ref-{key.lower()}", tuple(map(str, surnames)), entry.fields["year"], markup)


def _template(entry: Entry) -> Node:
    """pybtex's own styles put the year last, but a reader looks a work up by author and year."""
    role = "author" if "author" in entry.persons else "editor"
    people = names(role, sep=", ", sep2=" and ", last_sep=" and ")
    if role == "editor":
        people = join(sep=", ")[people, "editors" if len(entry.persons[role]) > 1 else "editor"]
    venue = next((field(name) for name in VENUES if name in entry.fields), None)
    issue = join[optional_field("volume"), optional["(", field("number"), ")"]]
    return toplevel[
        sentence(sep=" ")[people, join["(", field("year"), ")"]],
        sentence[field("title") if venue else tag("em")[field("title")]],
        sentence[tag("em")[venue] if venue else "", issue, optional[pages]],
        sentence[optional[field("edition"), " edition"]],
        sentence[optional_field("publisher")],
        sentence[optional_field("note")],
        STYLE.format_web_refs(entry),
    ]
