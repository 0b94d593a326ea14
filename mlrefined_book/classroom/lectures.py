"""What a chapter's slides say: read from its lecture, or else from marks on its cells.

A lecture is Markdown. Each `## Title` starts a slide, `<!-- cell: NAME -->` shows the output of
the cell whose metadata has that "name", and what follows `Notes:` is for the speaker.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Cell = Mapping[str, Any]

SUMMARY = "What to remember"
SUMMARY_WORDS = 130  # on one slide; a longer summary continues on the next

_CELL = re.compile(r"^<!-- cell: (\S+) -->$", re.MULTILINE)
_CODE = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(rf"{_CODE.pattern}|^## ([^\n]+)", re.DOTALL | re.MULTILINE)
_EQUATION = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
# The comma or full stop that ties an equation to its sentence, but not \, or \right.
_PUNCTUATION = re.compile(r"(?<!\\)(?<!\\right)[.,;](?=\s*(\\end\{\w+\}\s*)*$)")
_TABLE = re.compile(r"(?:^\|.*\n?){3,}", re.MULTILINE)


class Slide(NamedTuple):
    """A title, Markdown under it, code cells whose outputs come below that, and the notes."""

    title: str
    text: str
    cells: Sequence[Cell] = ()
    notes: str = ""


def read_lecture(lecture: str, cells: Sequence[Cell]) -> Iterator[Slide]:
    """The slides of a lecture on the chapter that has these cells."""
    named = {cell["metadata"]["name"]: cell for cell in cells if "name" in cell["metadata"]}
    titles = [match for match in _TITLE.finditer(lecture) if match[1]]
    for title, end in zip(titles, [*(t.start() for t in titles[1:]), None], strict=False):
        shown, _, notes = lecture[title.end() : end].partition("\nNotes:")
        names = _CELL.findall(shown)
        if missing := [name for name in names if name not in named]:
            raise ValueError(
                f"the slide {title[1]!r} shows the cell {missing[0]!r}, but the chapter's named"
                f" cells are: {', '.join(named) or 'none'}"
            )
        yield Slide(
            title[1], _CELL.sub("", shown).strip(), [named[n] for n in names], notes.strip()
        )


def read_marks(cells: Sequence[Cell]) -> list[Slide]:
    """A slide for each cell with the metadata `"slide": {"title": ..., "text": ...}`.

    A Markdown cell shows its display equations or else its table. The summary comes last.
    """
    slides = [_marked_slide(cell) for cell in cells if "slide" in cell["metadata"]]
    prose = "\n\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    return slides and [*slides, *_summary_slides(prose)]


def _marked_slide(cell: Cell) -> Slide:
    marks = cell["metadata"]["slide"]
    if not isinstance(marks, Mapping) or not marks.get("title") or set(marks) - {"title", "text"}:
        raise ValueError(f'slide metadata holds a "title" and perhaps a "text", but is {marks!r}')
    title, text = str(marks["title"]), str(marks.get("text", ""))
    if cell["cell_type"] == "code":
        return Slide(title, text, [cell])
    prose = _CODE.sub("", cell["source"])
    equations = [f"$${_PUNCTUATION.sub('', tex)}$$" for tex in _EQUATION.findall(prose)]
    parts = [text, *(equations or _TABLE.findall(prose))]
    if not any(parts):
        raise ValueError(f"the slide {title!r} has no text, equation or table to show")
    return Slide(title, "\n\n".join(parts))


def _summary_slides(prose: str) -> list[Slide]:
    section = re.search(rf"^## {SUMMARY}\n(.*?)(?=^#|\Z)", prose, re.DOTALL | re.MULTILINE)
    bullets = re.findall(r"^[-*] .+(?:\n(?![-*] ).+)*", section[1] if section else "", re.MULTILINE)
    words = sum(len(bullet.split()) for bullet in bullets)
    count = min(-(-words // SUMMARY_WORDS), len(bullets))
    groups = [
        bullets[n * len(bullets) // count : (n + 1) * len(bullets) // count] for n in range(count)
    ]
    return [Slide(SUMMARY, "\n".join(group)) for group in groups]
