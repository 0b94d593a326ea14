"""The one loop that runs an iterative solver, records it and decides when to stop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from ..core.arrays import Floats
from ..core.checks import check_count, check_positive, warn_unconverged

Objective: TypeAlias = Callable[[Floats], float]
Derivative: TypeAlias = Callable[[Floats], Floats]

DIVERGENCE = 1e12  # a cost that has grown by this factor is not coming back


@dataclass(frozen=True, eq=False)
class History:
    """Every iterate of a run, the starting point first.

    Attributes:
        weights: Shape (steps + 1, ...).
        costs: The objective at each iterate, shape (steps + 1,).
        status: "converged", "out of steps" or "diverged".
    """

    weights: Floats
    costs: Floats
    status: str

    @property
    def converged(self) -> bool:
        """Whether the iterates stopped moving."""
        return self.status == "converged"

    def __repr__(self) -> str:
        start, end = self.costs[0], self.costs[-1]
        return f"History: {len(self.costs) - 1} steps, cost {start:.4g} to {end:.4g}, {self.status}"


def run(iterates: Iterator[Floats], g: Objective, *, steps: int, tol: float | None) -> History:
    """Follow a solver that yields its starting point and then each iterate, as a new array.

    The run has converged when a step moves no weight by more than `tol` times the largest
    weight so far, or when the solver stops by itself. With `tol` None, it takes all `steps`.
    A run that diverges, or misses the `tol` it was given, issues a ConvergenceWarning.
    """
    check_count("steps", steps)
    if tol is not None:
        check_positive("tol", tol, or_zero=True)
    weights = [next(iterates)]
    costs, scale = [_as_cost(g(weights[0]))], np.abs(weights[0]).max(initial=0)
    if not np.isfinite(costs[0]):
        raise ValueError(f"the cost at the starting point is {costs[0]}: check the data for NaN")
    moved, diverged = 0.0, False
    with np.errstate(over="ignore", invalid="ignore"):
        for w in islice(iterates, steps):
            cost = _as_cost(g(w))
            diverged = not np.isfinite(cost) or cost > DIVERGENCE * (abs(costs[0]) or np.inf)
            if diverged:
                break
            moved = np.abs(w - weights[-1]).max(initial=0)
            scale = max(scale, np.abs(w).max(initial=0))
            weights.append(w)
            costs.append(cost)
            if tol is not None and moved <= tol * scale:
                break
    settled = len(weights) <= steps or moved <= (tol or 1e-10) * scale
    status = "converged" if settled else "out of steps"
    if diverged or (not settled and costs[-1] > costs[0]):
        status = "diverged"
        warn_unconverged("the steps diverged, and the cost rose: use a shorter step length alpha")
    elif not settled and tol is not None:
        warn_unconverged(f"the weights had not converged after {steps} steps: allow more")
    return History(np.array(weights), np.array(costs), status)


def as_start(w: Any) -> Floats:
    """A copy of the user's starting point, as floats."""
    start = np.array(w, dtype=float)
    if not np.isfinite(start).all():
        raise ValueError(f"the starting point w holds NaN or infinity: {start}")
    return start


def _as_cost(value: Any) -> float:
    """What the user's objective returned, as one number."""
    if isinstance(value, float):
        return value
    cost = np.asarray(value, dtype=float)
    if cost.size != 1:
        raise ValueError(f"g must return one number, but returned shape {cost.shape}")
    return float(cost.item())
