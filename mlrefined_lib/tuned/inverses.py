"""Two ways to apply the inverse of a curvature matrix H: factorise it, or keep it up to date."""

from typing import Protocol

import numpy as np

from ..core.arrays import Floats, Indices

DAMPING = 1e-11  # a trace of extra curvature, so that dependent columns can be factorised


class Inverse(Protocol):
    """H⁻¹, however it is stored."""

    def times(self, b: Floats) -> Floats: ...
    def columns(self, which: Indices) -> Floats: ...


class Factorised:
    """H⁻¹ through a Cholesky factor, which costs k³ / 3 operations. `H` is overwritten.

    `scale` is the mean square of each column behind H, where they are not normalised.
    """

    def __init__(self, H: Floats, scale: Floats | float = 1.0) -> None:
        from scipy.linalg.lapack import dpotrf, dpotrs

        H.flat[:: len(H) + 1] += DAMPING * (scale + H.diagonal())
        self.factor, failed = dpotrf(H.T, lower=True, overwrite_a=True, clean=False)
        if failed:
            raise np.linalg.LinAlgError("rounding error left a Hessian with no Cholesky factor")
        self._solve = dpotrs

    @classmethod
    def among(cls, H: Floats, active: Indices) -> "Factorised":
        """The inverse of the rows and columns `active` of H, which is left as it was."""
        return cls(H[active].take(active, axis=1))

    def times(self, b: Floats) -> Floats:
        return self._solve(self.factor, b, lower=True)[0]

    def columns(self, which: Indices) -> Floats:
        units = np.zeros((len(self.factor), len(which)))
        units[which, np.arange(len(which))] = 1
        return self.times(units)


class RunningInverse:
    """H⁻¹ among a changing set of features, at k² operations for each that comes or goes.

    Each feature has a slot, which is a row and column of `M`. Those of empty slots are zero.
    """

    SMALLEST = 100  # with fewer features than this, factorising afresh is quicker

    def __init__(self) -> None:
        self.M = np.zeros((0, 0))
        self.occupants: Indices = np.empty(0, np.intp)  # the feature in each slot, or -1
        self.slots: Indices = np.empty(0, np.intp)  # those of the active features, in order

    def among(self, H: Floats, active: Indices) -> Inverse:
        """The inverse of the rows and columns `active` of H. H may grow, but never change."""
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
        return self

    def times(self, b: Floats) -> Floats:
        spread = np.zeros(len(self.M))
        spread[self.slots] = b
        return (self.M @ spread)[self.slots]

    def columns(self, which: Indices) -> Floats:
        return self.M[self.slots[which]].T[self.slots]

    def _remove(self, slots: Indices) -> None:
        if len(slots):
            rows = self.M[slots]
            if not self._update(rows, rows[:, slots], -1.0, least=0.0):
                slots = np.arange(len(self.M))  # rounding has spoilt M, so start again
            self.M[slots] = self.M[:, slots] = 0
            self.occupants[slots] = -1

    def _add(self, H: Floats, new: Indices) -> bool:
        """Border the inverse, unless the new columns are too nearly explained by the old."""
        if (short := len(new) - np.count_nonzero(self.occupants < 0)) > 0:
            old, size = len(self.M), len(self.M) + short + 32
            self.M, before = np.zeros((size, size)), self.M
            self.M[:old, :old] = before
            self.occupants = np.concatenate([self.occupants, np.full(size - old, -1)])
        slots, theirs = (self.occupants < 0).nonzero()[0][: len(new)], H[new]
        across = theirs[:, self.occupants]
        rows = across @ self.M
        unexplained = theirs[:, new] - rows @ across.T
        rows[np.arange(len(new)), slots] = -1
        added = self._update(rows, unexplained, 1.0, least=1e-5)
        if added:
            self.occupants[slots] = new
        return added

    def _update(self, rows: Floats, S: Floats, sign: float, *, least: float) -> bool:
        """M += sign · rowsᵀ S⁻¹ rows, in place, if every pivot of S is above `least`."""
        from scipy.linalg.blas import dgemm
        from scipy.linalg.lapack import dpotrf, dtrtri

        factor, failed = dpotrf(S, lower=True)
        if failed or factor.diagonal().min() ** 2 <= least:
            return False
        half = (dtrtri(factor, lower=True)[0] @ rows).T
        self.M = dgemm(sign, half, half, 1.0, self.M.T, trans_b=True, overwrite_c=True).T
        return True
