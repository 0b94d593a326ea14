"""A model written out in the data's own units, so that a reader could work out its predictions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.categories import GAP
from ..core.normalisation import Normaliser
from ..core.tables import Digits, Table
from ..learners.curves import Terms
from ..learners.linear import LinearFit
from ..learners.tree import TreeModel
from ..tables.columns import Column
from ..tables.schema import Schema
from ..tables.wording import quote
from .dependence import outputs_shown
from .digits import rounded, within
from .predictor import Predictor

PRECISION = 1e-4  # the most that rounding one coefficient may matter, beside the largest effect


@dataclass(frozen=True, eq=False)
class Inputs:
    """A model's features, with the table column of each, and their values in the training rows."""

    target: str
    names: Sequence[str]
    sources: Sequence[str]
    normaliser: Normaliser
    low: Floats
    high: Floats

    def value(self, n: int, z: float) -> Digits:
        """The value of feature n that is normalised to z."""
        mean, std = self.normaliser.mean[n], self.normaliser.std[n]
        return within(mean + z * std, PRECISION * std)

    def level(self, n: int) -> str | None:
        """The label that feature n indicates, if it is an indicator."""
        name, prefix = self.names[n], f"{self.sources[n]}="
        return name.removeprefix(prefix) if name.startswith(prefix) else None

    def less(self, n: int, z: float) -> str:
        """Feature n minus its value at z, as in "age - 40"."""
        value = self.value(n, z)
        return f"{self.names[n]} {'+' if value.startswith('-') else '-'} {value.lstrip('-')}"


class Term(NamedTuple):
    """A term in the data's units, which is `unit` times the model's own, and at most `largest`."""

    text: str
    unit: float
    largest: float


def constant_table(predictor: Predictor, inputs: Inputs) -> Table:
    """The one prediction of a model that uses no features."""
    header, (row,), _ = _outputs(predictor, inputs, np.zeros((1, len(inputs.names))))
    return Table("The model: the same prediction for every row", header, [row])


def terms_table(
    predictor: Predictor, inputs: Inputs, linear: LinearFit, terms: Terms | None
) -> Table:
    """Each term with its coefficient: for a quantity, for the log-odds, or for each class."""
    b, W, classes = linear.bias + predictor.offset, linear.weights, predictor.classes
    if classes is None:
        header, W = ["coefficient"], W[:, None]
    else:
        b, W = predictor.scale * b + np.log(predictor.priors), predictor.scale * W
        header = [str(label) for label in classes.tolist()]
    if len(header) == 2:
        header, b, W = ["coefficient"], np.diff(b), np.diff(W)

    tolerance = PRECISION * (np.abs(W).max(initial=0) or np.abs(b).max())
    b = np.asarray(inputs.normaliser.original_units(b, W[: len(inputs.names)])[0])
    rows = [["(constant)", *(within(value, tolerance) for value in b)]]
    for (text, unit, largest), weights in zip(_terms(inputs, terms), W, strict=True):
        if unit > 0:  # a feature that never varied has no effect
            rows.append([text, *(within(w / unit, tolerance / largest) for w in weights)])
    notes = [_how_to_add_up(predictor, inputs.target), *_decision_notes(predictor)]
    if terms is not None:
        notes += _curve_notes(inputs, terms)
    title = f"The model: {'a linear equation' if terms is None else 'curves and products'}"
    return Table(title, ["term", *header], rows, notes)


def rules_table(predictor: Predictor, inputs: Inputs, tree: TreeModel) -> Table:
    """Each leaf of the tree as a rule."""
    leaves = list(_leaf_bounds(tree, len(inputs.names)))
    # To ask the model itself what a leaf predicts, take a point that lies in it.
    points = np.array([np.clip(0, np.nextafter(low, np.inf), high) for low, high in leaves])
    header, outputs, notes = _outputs(predictor, inputs, points)
    rows = [
        [" and ".join(_conditions(inputs, *bounds)) or "always", *output]
        for bounds, output in zip(leaves, outputs, strict=True)
    ]
    notes = ["Exactly one rule fits each row.", *notes]
    return Table("The model: a decision tree", ["if", *header], rows, notes)


def importance_table(predictor: Predictor, inputs: Inputs, name: str) -> Table:
    """How much an ensemble uses each column. `name` has a place for the number of trees."""
    shares: defaultdict[str, float] = defaultdict(float)
    for source, share in zip(inputs.sources, predictor.fitted.importances, strict=True):
        shares[source] += share
    rows = [[s, Digits(f"{shares[s]:.1%}")] for s in sorted(shares, key=lambda s: -shares[s])]
    note = (
        "This model is too large to write down: save it to predict with it. A column's importance"
        " is its share of what the trees' splits gained on the training rows."
    )
    title = f"The model: {name.format(len(predictor.fitted.trees))}"
    return Table(title, ["column", "importance"], rows, [note, *_decision_notes(predictor)])


def inputs_table(inputs: Inputs, schema: Schema) -> Table:
    """What each name in the model stands for, and what takes its place when it is unknown."""
    columns = {name: column for column in schema.columns for name in column.names}
    rows = [
        [name, _meaning(columns[name], inputs.level(n)), inputs.value(n, 0)]
        for n, name in enumerate(inputs.names)
    ]
    note = "A value is unknown if its cell is blank, or holds a label that the model never saw."
    if any(GAP in (*column.levels, column.reference) for column in schema.columns):
        note += f" But where training had blanks in a category, a blank is the label {GAP}."
    return Table("The model's inputs", ["input", "is", "if unknown"], rows, [note])


def _meaning(column: Column, level: str | None) -> str:
    """What one of a column's features holds."""
    if level is not None:
        return f"1 if {column.name} is {'blank' if level == GAP else level}, otherwise 0"
    if column.kind == "date":
        return "days since 30 December 1899, as in a spreadsheet"
    if column.unit == "%":
        return "a fraction: 5% is 0.05"
    return f"a number, in {column.unit}" if column.unit else "a number"


def _terms(inputs: Inputs, terms: Terms | None) -> Iterator[Term]:
    """The terms, in the order of the model's weights."""
    std, largest = inputs.normaliser.std, np.maximum(np.abs(inputs.low), np.abs(inputs.high))
    span = inputs.high - inputs.low
    yield from map(Term, inputs.names, std, largest)
    if terms is not None:
        for n, knot in zip(terms.bent, terms.knots, strict=True):
            yield Term(f"|{inputs.less(n, knot)}|", std[n], span[n])
        for m, n in terms.pairs:
            text = f"({inputs.less(m, 0)}) * ({inputs.less(n, 0)})"
            yield Term(text, std[m] * std[n], span[m] * span[n])


def _how_to_add_up(predictor: Predictor, target: str) -> str:
    if predictor.classes is None:
        return f"To predict {quote(target)}, multiply each term by its coefficient and add them up."
    if len(predictor.classes) == 2:
        return (
            "Multiply each term by its coefficient and add them up, to get s. The probability"
            f" that {quote(target)} is {predictor.classes[1].item()!r} is 1 / (1 + exp(-s))."
        )
    return (
        "For each class, multiply each term by its coefficient and add them up, to get s."
        " The probabilities of the classes are in proportion to exp(s)."
    )


def _curve_notes(inputs: Inputs, terms: Terms) -> list[str]:
    notes = ["|...| is the size of a number, without its sign."] * bool(len(terms.bent))
    limits = [
        f"{inputs.names[n]} within {inputs.value(n, -terms.reach)}"
        f" to {inputs.value(n, terms.reach)}"
        for n in np.unique(terms.pairs)
        if inputs.level(n) is None or terms.reach * inputs.normaliser.std[n] < 1
    ]
    return notes + [f"In a product only, first bring {'; '.join(limits)}."] * bool(limits)


def _decision_notes(predictor: Predictor) -> list[str]:
    """How a class is chosen from the probabilities."""
    if predictor.classes is None:
        return []
    labels, shares = predictor.classes.tolist(), [within(p, 1e-4 * p) for p in predictor.priors]
    if np.ptp(predictor.priors) < 1e-12:
        return ["It predicts the most probable class."]
    reason = "So that a rare class is not ignored, it predicts"
    if len(labels) == 2:
        return [f"{reason} {labels[1]!r} if its probability is over {shares[1]}, its usual share."]
    usual = ", ".join(f"{label!r} {share}" for label, share in zip(labels, shares, strict=True))
    return [f"{reason} the one whose probability is most times its usual share: {usual}."]


def _outputs(
    predictor: Predictor, inputs: Inputs, Z: Floats
) -> tuple[list[str], list[list[str]], list[str]]:
    """The header, cells and notes that give the model's output at each of the points Z."""
    predicted = predictor.predict(Z)
    if predictor.classes is None:
        tolerance = PRECISION * (np.ptp(predicted) or abs(predicted[0]))
        return [inputs.target], [[within(value, tolerance)] for value in predicted], []
    shown = outputs_shown(inputs.target, predictor.classes)
    rows = [
        [str(label), *map(rounded, shares[list(shown)])]
        for label, shares in zip(predicted.tolist(), predictor.predict_proba(Z), strict=True)
    ]
    return [inputs.target, *shown.values()], rows, _decision_notes(predictor)


def _leaf_bounds(tree: TreeModel, N: int) -> Iterator[tuple[Floats, Floats]]:
    """For each leaf from left to right, the bounds low < z <= high of the points that reach it."""
    waiting = [(0, np.full(N, -np.inf), np.full(N, np.inf))]
    while waiting:
        node, low, high = waiting.pop()
        if tree.feature[node] < 0:
            yield low, high
        else:
            asked, cut = np.arange(N) == tree.feature[node], tree.threshold[node]
            waiting.append((tree.left[node] + 1, np.where(asked, cut, low), high))
            waiting.append((tree.left[node], low, np.where(asked, cut, high)))


def _conditions(inputs: Inputs, low: Floats, high: Floats) -> Iterator[str]:
    """The bounds in words, one condition a feature."""
    for n in np.flatnonzero(np.isfinite(low) | np.isfinite(high)).tolist():
        name, level = inputs.names[n], inputs.level(n)
        above, upto = (inputs.value(n, z) if np.isfinite(z) else "" for z in (low[n], high[n]))
        if level is not None and above + upto == "0.5":
            yield f"{inputs.sources[n]} is {'not ' * bool(upto)}{level}"
        elif above and upto:
            yield f"{above} < {name} <= {upto}"
        else:
            yield f"{name} > {above}" if above else f"{name} <= {upto}"
