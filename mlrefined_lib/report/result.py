"""What `select_features` returns."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..assessment.results import sources_of
from ..core.arrays import Indices
from ..core.dataset import Dataset
from ..core.scores import Scorer
from ..core.tables import Table
from ..figures.picture import Picture
from ..tables.findings import Finding
from . import drawing, page, summary
from .choice import Choice
from .destinations import REPORT
from .model import TableModel


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The result of `select_features`, which describes its attributes."""

    data: Dataset
    support: Indices
    always: Indices  # the features that were kept in, whatever was found
    baseline: Indices  # those of the baseline: the same, or none if that did better
    model: TableModel
    choice: Choice
    scorer: Scorer
    curves: Mapping[str, Mapping[int, float]]  # each method's error by size, before any choice
    errors: Mapping[str, float]
    standard_errors: Mapping[str, float]
    wins: Collection[tuple[str, str]]  # (a, b) where a beats b by more than chance
    enough: bool  # whether there are rows or groups enough to test a gain
    notes: Sequence[str]
    findings: Sequence[Finding]
    intervals: Table | None
    command: bool = False  # whether advice is worded for the command, and not for Python

    @property
    def beats_baseline(self) -> bool:
        """Whether selecting predicts better than selecting nothing, by more than chance."""
        return ("selected", "none") in self.wins

    @property
    def found(self) -> bool:
        """Whether any feature was selected, beyond those kept always."""
        return len(self.support) > len(self.always)

    @property
    def selected(self) -> list[str]:
        """The table columns behind `support`, the most stable first."""
        chosen = sources_of(self.support, self.data.sources)
        return [source for source in self.stability if source in chosen]

    @property
    def stability(self) -> dict[str, float]:
        """For each column that was ever chosen, the share of random halves that chose it."""
        return self.choice.frequencies(self.choice.size, self.data.sources)

    @property
    def method(self) -> str:
        """The name of the method that won."""
        return self.choice.method

    @property
    def error_name(self) -> str:
        """What `errors` measures."""
        return self.scorer.name

    @property
    def held_out(self) -> str:
        """How rows were held out."""
        if self.data.times is not None:
            return "later rows predicted from earlier ones"
        return "held-out rows" if self.data.groups is None else "held-out groups"

    @property
    def verdict(self) -> str:
        """What to conclude, in a few sentences, after any reason to distrust a selection."""
        doubts = [f"Warning: {finding.sentence}" for finding in self.findings if self.found]
        return " ".join([*doubts, summary.conclusion(self)])

    def tables(self) -> list[Table]:
        """The chosen columns, if any, and the errors."""
        return [summary.columns_table(self)] * self.found + [summary.errors_table(self)]

    def slider(self) -> Picture:
        """Each method's error by size, beside the winner's most often chosen columns."""
        return drawing.size_slider(self)

    def html(self) -> str:
        """The report as one web page that needs no other file."""
        return page.page(self)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the page. It may replace an earlier report, but never any other file."""
        REPORT.write(file, self.html(), [getattr(self.data, "file", None)])

    def __repr__(self) -> str:
        return "\n\n".join(part.text() for part in summary.parts(self))

    def _repr_html_(self) -> str:
        body = "".join(part.html() for part in summary.parts(self))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
