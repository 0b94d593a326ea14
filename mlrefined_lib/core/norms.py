"""Penalties h(w), each beside its slope and its proximal step.

`w` has shape (N,) or (N, classes). A feature's weights for all the classes stand or fall
together, so its size is the length of its row. Except in a BlockPenalty, `slope` also takes a
stack of models, of shape (models, N, classes).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Indices
from .checks import check_choice, check_fraction, check_grid, check_positive


def feature_sizes(w: Floats) -> Floats:
    """|w_n| for each feature, or the length of its row; shaped to broadcast against `w`."""
    w = np.asarray(w)
    if w.ndim < 2 or w.shape[-1] == 1:
        return np.abs(w)
    return np.sqrt((w**2).sum(axis=-1, keepdims=True))


def direction(w: Floats, size: Floats | float) -> Floats:
    """w / size, taken to be 0 where the size is 0."""
    return w / np.where(size > 0, size, 1)


def soft_threshold(z: Floats, tau: float) -> Floats:
    """Move each z towards zero by tau, and stop there: the v that minimises ½(v - z)² + tau |v|."""
    return np.sign(z) * np.maximum(np.abs(z) - tau, 0) + 0.0  # + 0.0 turns -0.0 into 0.0


class Penalty(ABC):
    """A measure h(w) of how large the weights are."""

    name: str
    separable = True  # whether h is a sum of the same term for each feature

    @property
    def corner(self) -> float:
        """How steeply h rises as one feature's weight leaves zero, if it has a corner there."""
        return 0.0

    def with_threshold(self, tau: float) -> Self:
        """The penalty to use where weights are thresholded at `tau`. Only MCP and SCAD change."""
        return self

    @abstractmethod
    def value(self, w: Floats) -> float:
        """h(w)."""

    @abstractmethod
    def slope(self, w: Floats) -> Floats:
        """The gradient of h, taken to be 0 at a corner."""

    @abstractmethod
    def prox(self, w: Floats, t: float) -> Floats:
        """The proximal step: the v that minimises ½‖v - w‖² + t h(v)."""

    def violations(self, w: Floats, gradient: Floats, lam: float) -> Floats:
        """How far each feature is from the KKT conditions of g + lam h, given g's `gradient`.

        The two slopes must cancel. At a corner, it is enough that g is no steeper than lam h.
        """
        allowance = lam * self.corner * (feature_sizes(w) == 0)
        return np.maximum(feature_sizes(gradient + lam * self.slope(w)) - allowance, 0).ravel()


class L0(Penalty):
    """h(w) = the number of features whose weight is not zero."""

    name = "l0"

    def value(self, w: Floats) -> float:
        return float(np.count_nonzero(feature_sizes(w)))

    def slope(self, w: Floats) -> Floats:
        return np.zeros(np.shape(w))

    def prox(self, w: Floats, t: float) -> Floats:
        return np.where(feature_sizes(w) > np.sqrt(2 * t), w, 0.0)


class L1(Penalty):
    """h(w) = Σ |w_n|"""

    name, corner = "l1", 1.0

    def value(self, w: Floats) -> float:
        return float(feature_sizes(w).sum())

    def slope(self, w: Floats) -> Floats:
        return direction(w, feature_sizes(w))

    def prox(self, w: Floats, t: float) -> Floats:
        size = feature_sizes(w)
        return direction(w, size) * soft_threshold(size, t) + 0.0


class L2(Penalty):
    """h(w) = √(Σ w_n²)"""

    name, separable = "l2", False

    def value(self, w: Floats) -> float:
        return float(np.linalg.norm(w))

    def slope(self, w: Floats) -> Floats:
        one_model = (-2, -1) if np.ndim(w) > 1 else None
        return direction(w, np.sqrt(np.square(w).sum(axis=one_model, keepdims=True)))

    def prox(self, w: Floats, t: float) -> Floats:
        return self.slope(w) * max(self.value(w) - t, 0) + 0.0

    def violations(self, w: Floats, gradient: Floats, lam: float) -> Floats:
        return L1().violations(w.reshape(1, -1), gradient.reshape(1, -1), lam)  # as one feature


class L2Squared(Penalty):
    """h(w) = Σ w_n²"""

    name = "l2_squared"

    def value(self, w: Floats) -> float:
        return float(np.square(w).sum())

    def slope(self, w: Floats) -> Floats:
        return 2 * np.asarray(w)

    def prox(self, w: Floats, t: float) -> Floats:
        return np.asarray(w) / (1 + 2 * t)


@dataclass(frozen=True)
class ElasticNet(Penalty):
    """h(w) = mix Σ |w_n| + (1 - mix) Σ w_n²"""

    mix: float
    name = "elastic_net"

    @property
    def corner(self) -> float:
        return self.mix

    def value(self, w: Floats) -> float:
        return self.mix * L1().value(w) + (1 - self.mix) * L2Squared().value(w)

    def slope(self, w: Floats) -> Floats:
        return self.mix * L1().slope(w) + (1 - self.mix) * L2Squared().slope(w)

    def prox(self, w: Floats, t: float) -> Floats:
        return L2Squared().prox(L1().prox(w, t * self.mix), t * (1 - self.mix))


class BlockPenalty(Penalty):
    """A sum with one term for each block of weights, which depends only on that block's length.

    A block is one feature, unless `blocks` says otherwise. Sizes and rates come one a feature,
    so those of a block are repeated for each of its features.
    """

    def blocks(self, N: int) -> Indices:
        """The number of each feature's block."""
        return np.arange(N)

    def among(self, features: Indices) -> Self:
        """The penalty on these features alone, which must make up whole blocks."""
        return self

    def sizes(self, w: Floats) -> Floats:
        """The length of each feature's block, shaped to broadcast against `w`."""
        return feature_sizes(w)

    @abstractmethod
    def rate(self, size: Floats) -> Floats:
        """How steeply a block's term rises with its size."""

    def concavity(self, size: Floats) -> Floats:
        """How quickly that rate falls."""
        return np.zeros(size.shape)

    def threshold(self, size: Floats, t: float) -> Floats:
        """The size that the proximal step leaves: soft thresholding, where the rate is constant."""
        return np.maximum(size - t * self.rate(size), 0)

    def slope(self, w: Floats) -> Floats:
        size = self.sizes(w)
        return direction(w, size) * self.rate(size)

    def prox(self, w: Floats, t: float) -> Floats:
        size = self.sizes(w)
        return direction(w, size) * self.threshold(size, t) + 0.0

    def violations(self, w: Floats, gradient: Floats, lam: float) -> Floats:
        size = self.sizes(w)
        rate = lam * self.rate(size)
        unbalanced = self.sizes(gradient + rate * direction(w, size))
        return np.maximum(unbalanced - rate * (size == 0), 0).ravel()


@dataclass(frozen=True, eq=False)
class GroupL1(BlockPenalty):
    """h(w) = Σ √|G| ‖w_G‖ over groups G of features. `group` numbers each feature's."""

    group: Indices
    name, separable = "group_l1", False

    @classmethod
    def of(cls, variables: Any) -> Self:
        """Features with the same label in `variables` make up a group."""
        if isinstance(variables, str | Mapping | Set) or not np.iterable(variables):
            raise ValueError(f"variables must be a list of labels, but is {variables!r}")
        numbers: dict[object, int] = {}
        labels = list(variables)
        for n, label in enumerate(labels):
            if not isinstance(label, str | Real) or label != label:  # NaN differs from itself
                raise ValueError(
                    "variables must label each column with a text or a number, such as"
                    f" ['town', 'town', 'age'], but variables[{n}] is {label!r}"
                )
        return cls(np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp))

    @cached_property
    def _roots(self) -> Floats:
        return np.sqrt(np.bincount(self.group))[self.group]

    def blocks(self, N: int) -> Indices:
        if N != len(self.group):
            raise ValueError(f"variables has {len(self.group)} labels, but there are {N} columns")
        return self.group

    def among(self, features: Indices) -> Self:
        return replace(self, group=np.unique(self.group[features], return_inverse=True)[1])

    def sizes(self, w: Floats) -> Floats:
        each = feature_sizes(w)
        squares = np.bincount(self.blocks(len(each)), each.ravel() ** 2)
        return np.sqrt(squares)[self.group].reshape(each.shape)

    def rate(self, size: Floats) -> Floats:
        return self._roots.reshape(size.shape)

    def value(self, w: Floats) -> float:
        return float((self.sizes(w).ravel() / self._roots).sum())  # each G is counted |G| times


@dataclass(frozen=True, eq=False)
class AdaptiveL1(BlockPenalty):
    """h(w) = Σ |w_n| / scale_n, where `scale` has one entry a feature, or one for all."""

    scale: Floats
    name, separable = "adaptive_l1", False  # a term depends on which feature it is for

    def among(self, features: Indices) -> Self:
        return replace(self, scale=self.scale[features])

    def rate(self, size: Floats) -> Floats:
        if len(self.scale) not in (1, len(size)):
            raise ValueError(f"scale has {len(self.scale)} entries, for {len(size)} features")
        return (np.ones(size.shape).T / self.scale).T

    def value(self, w: Floats) -> float:
        size = self.sizes(w)
        return float((self.rate(size) * size).sum())


@dataclass(frozen=True)
class MCP(BlockPenalty):
    """The minimax concave penalty. Its rate falls evenly from 1 at zero to 0 at |w_n| = a tau."""

    tau: float
    a: float = 3.0
    name, corner = "mcp", 1.0
    delay = 0  # the rate starts to fall at this many times tau

    def __post_init__(self) -> None:
        if check_positive("a", self.a) <= 1 + self.delay:
            raise ValueError(f"a must be above {1 + self.delay} for {self.name!r}, but is {self.a}")

    @property
    def knots(self) -> tuple[float, float]:
        """The sizes at which the rate starts to fall, and reaches 0."""
        return self.delay * self.tau, self.a * self.tau

    def with_threshold(self, tau: float) -> Self:
        return replace(self, tau=tau) if tau else self

    def rate(self, size: Floats) -> Floats:
        start, end = self.knots
        return np.minimum(np.maximum(end - size, 0) / (end - start), 1)

    def concavity(self, size: Floats) -> Floats:
        start, end = self.knots
        return ((start <= size) & (size < end)) / (end - start)

    def value(self, w: Floats) -> float:
        return float(self._terms(self.sizes(w)).sum())

    def _terms(self, size: Floats) -> Floats:
        start, end = self.knots
        capped = np.minimum(size, end)
        return capped - np.maximum(capped - start, 0) ** 2 / (2 * (end - start))

    def threshold(self, size: Floats, t: float) -> Floats:
        start, end = self.knots
        soft, share = soft_threshold(size, t), t / (end - start)
        if share < 1:  # a steeper line joins soft thresholding to no thresholding
            return np.maximum(soft, np.minimum((size - share * end) / (1 - share), size))
        # A step this long is concave between the knots, so the minimum is on one side of them.
        low, high = np.minimum(soft, start), np.maximum(size, end)
        at_low, at_high = ((v - size) ** 2 / 2 + t * self._terms(v) for v in (low, high))
        return np.where(at_low <= at_high, low, high)


@dataclass(frozen=True)
class SCAD(MCP):
    """Smoothly clipped absolute deviation: like MCP, but the rate is 1 as far as |w_n| = tau."""

    a: float = 3.7
    name, delay = "scad", 1


def get_penalty(
    name: str,
    *,
    mix: float = 0.5,
    variables: ArrayLike | None = None,
    scale: ArrayLike = 1.0,
    a: float | None = None,
) -> Penalty:
    """A penalty h, with `value(w)`, `slope(w)` and its thresholding function `prox(w, t)`.

    Args:
        name: "l0", "l1", "l2", "l2_squared", "elastic_net", "group_l1", "adaptive_l1", "mcp"
            or "scad".
        mix: The elastic net's share of ℓ1.
        variables: For "group_l1", a label for each weight's group. By default each is alone.
        scale: For "adaptive_l1", the size of each first-stage weight. For "mcp" and "scad", the
            threshold τ: their usual thresholding function is `prox(z, τ)`.
        a: For "mcp" (above 1; by default 3) and "scad" (above 2; by default 3.7). Weights beyond
            a τ are not shrunk.

    >>> get_penalty("l1").prox(np.array([3.0, -0.5]), 1.0)
    array([2., 0.])
    >>> get_penalty("mcp").prox(np.array([4.0, 2.0, -0.5]), 1.0)
    array([4. , 1.5, 0. ])
    """
    check_fraction("mix", mix, or_zero=True)
    scales, shape = check_grid("scale", scale), {} if a is None else {"a": a}
    makers: dict[str, Callable[[], Penalty]] = {
        "l0": L0,
        "l1": L1,
        "l2": L2,
        "l2_squared": L2Squared,
        "elastic_net": lambda: ElasticNet(mix),
        "group_l1": lambda: L1() if variables is None else GroupL1.of(variables),
        "adaptive_l1": lambda: AdaptiveL1(scales),
        "mcp": lambda: MCP(check_positive("scale", scale), **shape),
        "scad": lambda: SCAD(check_positive("scale", scale), **shape),
    }
    check_choice("penalty", name, makers)
    if variables is not None and name != "group_l1":
        raise ValueError(f"variables is for the penalty 'group_l1', not {name!r}")
    if a is not None and name not in ("mcp", "scad"):
        raise ValueError(f"a is for the penalties 'mcp' and 'scad', not {name!r}")
    return makers[name]()
