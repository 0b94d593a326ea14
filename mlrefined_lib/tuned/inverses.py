"""Two fast ways to solve with a Hessian H: factorise it, or keep its inverse up to date."""

import numpy as np

from ..core.arrays import Floats, Indices, Solve
from ..optimize.active_set import DAMPING
from .lapack import add_product, cholesky, cholesky_solver, invert_lower


class Factorised:
    """b ↦ H⁻¹ b through a Cholesky factor, which costs k³ / 3 operations. `H` is overwritten.

    `scale` is the mean square of each column behind H, where they are not normalised.
    """

    def __init__(self, H: Floats, scale: Floats | float = 1.0) -> None:
        H.flat[:: len(H) + 1] += DAMPING * (scale + H.diagonal())
        self.solve = cholesky_solver(H)

    @classmethod
    def among(cls, H: Floats, active: Indices) -> Solve:
        """Solve with the rows and columns `active` of H, which is left as it was."""
        return cls(H[active].take(active, axis=1)).solve


class RunningInverse:
    """H⁻¹ among a changing set of features, at k² operations for each that comes or goes.

    Each feature has a slot, which is a row and column of `M`. Those of empty slots are zero.
    """

    SMALLEST = 100  # with fewer features than this, factorising afresh is quicker

    def __init__(self) -> None:
        self.M = np.zeros((0, 0))
        self.occupants: Indices = np.empty(0, np.intp)  # the feature in each slot, or -1
        self.slots: Indices = np.empty(0, np.intp)  # those of the active features, in order

    def among(self, H: Floats, active: Indices) -> Solve:
        """Solve with the rows and columns `active` of H. H may grow, but never change."""
        if len(active) < self.SMALLEST:
            return Factorised.among(H, active)
        stays = np.zeros(len(H) + 1, bool)
        stays[active] = stays[-1] = True
        self._remove((~stays[self.occupants]).nonzero()[0])
        slot_of = np.full(len(H) + 1, -1)
        slot_of[self.occupants] = np.arange(len(self.M))
        new = active[slot_of[active] < 0]
        if len(new) and not self._add(H, new):
            return Factorised.among(H, active)
        slot_of[self.occupants] = np.arange(len(self.M))
        self.slots = slot_of[active]
        return self.solve

    def solve(self, b: Floats) -> Floats:
        """H⁻¹ b, among the features that were last asked for."""
        if b.ndim == 2:  # columns of the identity, as a rule, so most rows are zero
            used = b.any(axis=1)
            return self.M[self.slots[used]].T[self.slots] @ b[used]
        spread = np.zeros(len(self.M))
        spread[self.slots] = b
        return (self.M @ spread)[self.slots]

    def _remove(self, slots: Indices) -> None:
        if len(slots):
            rows = self.M[slots]
            if not self._update(rows, rows[:, slots], -1.0, least=0.0):
                slots = np.arange(len(self.M))  # rounding has spoilt M, so start again
            self.M[slots] = self.M[:, slots] = 0
            self.occupants[slots] = -1

    def _add(self, H: Floats, new: Indices) -> bool:
        """Border the inverse, unless the new columns are too nearly explained by the old."""
        if (short := len(new) - int(np.sum(self.occupants < 0))) > 0:
            self.M = np.pad(self.M, (0, short + 32))
            self.occupants = np.append(self.occupants, np.full(short + 32, -1))
        slots, theirs = (self.occupants < 0).nonzero()[0][: len(new)], H[new]
        across = theirs[:, self.occupants]
        rows = across @ self.M
        schur_complement = theirs[:, new] - rows @ across.T
        rows[np.arange(len(new)), slots] = -1
        added = self._update(rows, schur_complement, 1.0, least=1e-5)
        if added:
            self.occupants[slots] = new
        return added

    def _update(self, rows: Floats, S: Floats, sign: float, *, least: float) -> bool:
        """M += sign · rowsᵀ S⁻¹ rows, if every pivot of S is above `least`."""
        try:
            factor = cholesky(S)
        except np.linalg.LinAlgError:
            return False
        if factor.diagonal().min() ** 2 <= least:
            return False
        self.M = add_product(self.M, sign, invert_lower(factor) @ rows)
        return True
