"""What `select_features` returns, and how it says what it found."""

import os
import pathlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..assessment.results import sources_of
from ..core.arrays import Indices
from ..core.dataset import Dataset
from ..core.tables import Table, html_text
from ..core.wording import counted, listing
from ..figures.picture import Picture
from ..figures.slider import slider
from ..tables.wording import quote
from .choice import Choice
from .drawing import size_slider
from .page import check_destination, page

STABLE = 0.75
RUNNER_UP = 0.3


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The result of `select_features`, which describes its attributes."""

    data: Dataset
    choice: Choice
    curves: Mapping[str, Mapping[int, float]]  # each method's error by size, before any choice
    errors: Mapping[str, float]
    standard_errors: Mapping[str, float]
    wins: Collection[tuple[str, str]]  # (a, b) where a beats b by more than chance
    enough: bool  # whether there are rows or groups enough to test a gain
    held_out: str
    notes: Sequence[str]

    @property
    def beats_baseline(self) -> bool:
        """Whether selecting predicts better than using no features, by more than chance."""
        return ("selected", "none") in self.wins

    @property
    def support(self) -> Indices:
        """The indices of the chosen features."""
        promising = not self.enough and self.errors["selected"] < self.errors["none"] / 2
        found = self.beats_baseline or promising
        return self.choice.supports[self.choice.size] if found else np.arange(0)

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
        return "balanced error" if self.data.has_classes else "mean squared error"

    @property
    def verdict(self) -> str:
        """What to conclude, in a few sentences."""
        target, columns = quote(self.data.target), len(set(self.data.sources))
        if not self.selected:
            return self._why_nothing(target)
        gain = 1 - self.errors["selected"] / self.errors["none"]
        share = "over 99%" if gain > 0.99 else "under 1%" if gain < 0.01 else f"{gain:.0%}"
        words = [
            f"Using {len(self.selected):,} of {counted(columns, 'column')} to predict {target}"
            f" removes {share} of the error made with no features."
        ]
        if not self.beats_baseline:
            words.append("But there are too few rows or groups to rule out chance.")
        elif ("all", "selected") in self.wins:
            words.append("Keeping all the features predicts better still.")
        elif ("selected", "all") in self.wins:
            words.append("That beats a linear model on all the features.")
        else:
            words.append("A linear model on all the features is not clearly better or worse.")
        if leaks := [name for name in getattr(self.data, "giveaways", ()) if name in self.selected]:
            words.append(f"Warning: {listing(map(quote, leaks))} may give the target away.")
        return " ".join(words)

    def tables(self) -> list[Table]:
        """The chosen columns, if any, and the errors."""
        labels = {"selected": "selected features", "all": "all features", "none": "no features"}
        errors = Table(
            f"{self.error_name.capitalize()} on {self.held_out}",
            ["model", "error", "standard error"],
            [[text, self.errors[key], self.standard_errors[key]] for key, text in labels.items()],
            ["The method and the size were chosen again inside each fold.", *self.notes],
        )
        return [self._table_of_columns(), errors] if self.selected else [errors]

    def slider(self) -> Picture:
        """Each method's error by size, beside the winner's most often chosen columns."""
        return size_slider(self.choice, self.curves, self.errors, self.data, self.error_name)

    def html(self) -> str:
        """The report as one web page that needs no other file."""
        path = self.choice.path
        start = int(np.argmin(np.abs(path.sizes - self.choice.size)))
        figures = {"Other sizes": self.slider(), "The method's path": slider(path, start=start)}
        return page(self.data, self.verdict, self.tables(), figures, found=bool(self.selected))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the page. It may replace an earlier report, but never any other file."""
        destination = pathlib.Path(file).expanduser()
        check_destination(destination, getattr(self.data, "file", None))
        destination.write_text(self.html(), encoding="utf-8")

    def __repr__(self) -> str:
        return "\n\n".join([self.verdict, *(table.text() for table in self.tables())])

    def _repr_html_(self) -> str:
        return f"<p>{html_text(self.verdict)}</p>" + "".join(t.html() for t in self.tables())

    def _why_nothing(self, target: str) -> str:
        """The verdict when no column is selected."""
        if ("all", "none") in self.wins:
            return (
                "No small selection beats the baseline, but all the features together do:"
                f" keep them all to predict {target}."
            )
        return (
            f"Nothing beats the baseline: no selection predicts {target} clearly better than"
            " using no features, so none is reported."
        ) + ("" if self.enough else " There are too few rows or groups to show a gain.")

    def _table_of_columns(self) -> Table:
        """Each chosen column, with its stability and any levels of it that were chosen."""
        names, sources, stability = self.data.names, self.data.sources, self.stability
        rows = []
        for source in self.selected:
            own = (names[n] for n in self.support if sources[n] == source != names[n])
            levels = listing((name.removeprefix(f"{source}=") for name in own), 4)
            trust = "stable" if stability[source] >= STABLE else "uncertain"
            rows.append([source, stability[source], trust, levels])
        width = 4 if any(row[3] for row in rows) else 3
        notes = [f"Stability is the share of {len(self.choice.halves)} random halves that agree."]
        if len(names) > len(self.support) > len(names) / 2:
            notes.append("With most features kept, even a useless one is often among them.")
        others = [
            s for s, share in stability.items() if share >= RUNNER_UP and s not in self.selected
        ]
        if others:
            shares = listing(f"{quote(source)} ({stability[source]:.2f})" for source in others)
            notes.append(f"Not chosen, but often picked on a half: {shares}.")
        header = ["column", "stability", "verdict", "levels"][:width]
        return Table(f"Chosen by {self.method}", header, [row[:width] for row in rows], notes)
