"""The exact ℓ1 and elastic net paths: solve on a few likely features, then check the rest."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.costs import Cost, LeastSquares
from ..core.norms import ElasticNet, feature_sizes
from ..optimize.active_set import lasso_steps
from ..optimize.optimality import Attempt, Fit, settle, tolerance
from ..optimize.proximal import accelerated_steps, sparing_bias
from .inverses import Factorised, RunningInverse
from .softmax_newton import MAX_UNKNOWNS, sparse_steps

BATCH = 6  # values of λ that share one pass over all the features
MARGIN = 1.1  # by this factor a pull must beat a batch's lowest price, since pulls fall too


def sparse_path(cost: Cost, X: Floats, y: Floats, lams: Floats, mix: float) -> Iterator[Fit]:
    """Minimise g + λ h for each of the falling, positive `lams`, where h is the elastic net.

    `X` is normalised, and for least squares `y` is centred.
    """
    working = WorkingSet(cost, X, y, mix)
    v, pull = working.empty_model, working.first_pull
    trail = [(np.inf, v)]  # the last two solutions, each with its λ
    for batch, wanted in _batches(lams, working.lam_max / mix):
        # Screening: a feature is unlikely to enter unless it would pay the coming price now.
        working.admit(pull, MARGIN * mix * batch[-1], v)
        found = []
        for lam in batch:
            found.append(working.solve(lam, working.extrapolate(trail, lam)))
            trail = [trail[-1], (lam, found[-1][0])]
        v = found[-1][0]
        # Screening is only a guess, so check every feature, and solve again where one was missed.
        doubtful = np.arange(len(batch))
        while len(doubtful) and not working.complete:
            pulls = working.pulls([found[t][0] for t in doubtful])
            pull = pulls[-1] if doubtful[-1] == len(batch) - 1 else pull
            allowed = [mix * lam + tolerance(lam, working.lam_max) for lam in batch[doubtful]]
            excess = pulls - np.array(allowed)[:, None]
            excess[:, working.members] = 0
            doubtful = doubtful[excess.max(axis=1) > 0]
            working.admit(excess.max(axis=0), 0, v)
            for t in doubtful:
                found[t] = working.solve(batch[t], found[t][0])
        v = found[-1][0]
        trail = [*trail[:1], *zip(batch, (model for model, _ in found), strict=True)][-2:]
        yield from working.fits([found[t] for t in np.flatnonzero(wanted)])


def _batches(lams: Floats, top: float) -> Iterator[tuple[Floats, Mask]]:
    """The values to solve for, with stepping stones across wide gaps, and which were asked for."""
    stops: list[tuple[float, bool]] = []
    above = top
    for lam in lams:
        while above / 2 > max(lam, 1e-11 * top):
            above /= 2
            stops.append((above, False))
        stops.append((lam, True))
        above = min(above, lam)
    start = 0
    while start < len(stops):
        values, wanted = map(np.array, zip(*stops[start : start + BATCH], strict=True))
        size = int(np.count_nonzero(values >= values[0] / 2))
        yield values[:size], wanted[:size]
        start += size


class WorkingSet:
    """The features now in play, as one small problem that only ever grows.

    A model `v` holds the bias and then a weight for each member, in the order of admission.
    One made before later members were admitted is shorter, and their weights count as zero.
    """

    def __init__(self, cost: Cost, X: Floats, y: Floats, mix: float) -> None:
        self.cost, self.X, self.y, self.mix = cost, X, y, mix
        P, N = X.shape
        self.members: Indices = np.empty(0, np.intp)
        self.rows = np.ones((1, P))  # the members' columns, each contiguous, with room to grow
        self.empty_model = np.array([cost.best_bias(y)])
        self.first_slope = X.T @ cost.slope(self._predictions([self.empty_model])[0], y) / P
        self.first_pull = feature_sizes(self.first_slope).ravel()
        self.lam_max = float(self.first_pull.max())
        # For least squares: H = 2 XᵀX / P among the members, its storage, and its inverse.
        self.H = self.storage = np.empty((0, 0))
        self.inverse = RunningInverse()
        # With few features, screening would cost more than it saves.
        if isinstance(cost, LeastSquares) and min(max(P, 50), 499) >= N:
            self.members, self.H = np.arange(N), X.T @ X * (2 / P)
        elif N <= 50:
            self._append(np.arange(N))

    @property
    def complete(self) -> bool:
        """Whether every feature is a member."""
        return len(self.members) == self.X.shape[1]

    def admit(self, scores: Floats, threshold: float, v: Floats) -> None:
        """Take in the highest scorers above `threshold`, as many as the model `v` could use."""
        scores = scores.copy()
        scores[self.members] = 0
        new = np.flatnonzero(scores > max(threshold, 0))
        room = max(50, int(np.count_nonzero(feature_sizes(v))))
        if len(new) > room:
            new = np.sort(new[np.argpartition(-scores[new], room)[:room]])
        if len(new):
            self._append(new)

    def extrapolate(self, trail: list[tuple[float, Floats]], lam: float) -> Floats:
        """A warm start: carry on along the path's last direction, but not through zero."""
        (older, u), (last, v) = trail[0], trail[-1]
        u, v = self._padded(u), self._padded(v)
        if not 0 < last - lam < 2 * (older - last) < np.inf:
            return v
        ahead = v + (v - u) * ((last - lam) / (older - last))
        ahead[1:][(ahead * v).reshape(len(v), -1)[1:].sum(axis=1) <= 0] = 0
        return ahead

    def solve(self, lam: float, v: Floats) -> Attempt:
        """The best model that uses only members, from the warm start `v`."""
        cost, y, mix, tol = self.cost, self.y, self.mix, tolerance(lam, self.lam_max)
        A, v = self.rows[: 1 + len(self.members)].T, self._padded(v)
        limit = max(500, 1.5 * len(A)) if v.ndim == 1 else MAX_UNKNOWNS
        if np.count_nonzero(v) <= limit:
            if not isinstance(cost, LeastSquares):
                return settle(sparse_steps(cost, A, y, v, lam, mix, tol), tol, steps=200)
            if len(self.members) <= max(2000, 3 * len(A)):
                w, violation = self._least_squares(lam, v[1:], tol)
                return np.concatenate([v[:1], w]), violation
        prox = sparing_bias(ElasticNet(mix))
        steps = accelerated_steps(lambda v: cost.gradient(0, v, A, y)[1], prox, v, lam)
        return settle(steps, tol, steps=50_000)

    def pulls(self, models: list[Floats]) -> Floats:
        """The size of the cost's slope along every feature, shape (models, N), in one pass."""
        P, N = self.X.shape
        slopes = self.cost.slope(self._predictions(models), self.y) / P
        if self.y.ndim == 1:
            return np.abs(slopes @ self.X)
        gradients = slopes.transpose(0, 2, 1).reshape(-1, P) @ self.X
        return np.linalg.norm(gradients.reshape(len(models), -1, N), axis=1)

    def fits(self, found: list[Attempt]) -> Iterator[Fit]:
        """The models in terms of the original columns, each with its cost."""
        if not found:
            return
        models = [v for v, _ in found]
        if len(self.H) == len(self.members) > 0:  # the cost is a quadratic that we know already
            W = np.array([self._padded(v)[1:] for v in models])
            change = ((W @ self.H / 2 + self.first_slope[self.members]) * W).sum(axis=1)
            costs = self.y @ self.y / len(self.y) + change
            # That sum can cancel, if the fit is nearly perfect or the weights are huge.
            for t in np.flatnonzero(costs < 1e-6 * np.abs(W).sum(axis=1) ** 2):
                w = np.zeros(self.X.shape[1])
                w[self.members] = W[t]
                costs[t] = self.cost.value(models[t][0], w, self.X, self.y)
        else:
            costs = self.cost.loss(self._predictions(models), self.y).mean(axis=1)
        for (v, violation), cost in zip(found, costs, strict=True):
            used = feature_sizes(v[1:]).nonzero()[0]
            used = used[self.members[used].argsort()]
            yield Fit(self.members[used], v[1 + used], v[0], cost, violation)

    def _least_squares(self, lam: float, w: Floats, tol: float) -> Attempt:
        H, c = self._curvature(), -self.first_slope[self.members]
        if self.mix == 1:
            found = settle(lasso_steps(H, c, w, lam, tol, self.inverse.among), tol, steps=30)
            if found[1] <= tol:
                return found
            self.inverse = RunningInverse()  # rounding may have built up in it
        else:
            H = H.copy()
            H.flat[:: len(H) + 1] += 2 * lam * (1 - self.mix)
        return settle(lasso_steps(H, c, w, lam * self.mix, tol, Factorised.among), tol, steps=200)

    def _padded(self, v: Floats) -> Floats:
        missing = 1 + len(self.members) - len(v)
        return np.concatenate([v, np.zeros((missing, *v.shape[1:]))]) if missing else v

    def _predictions(self, models: list[Floats]) -> Floats:
        V, rows = np.array([self._padded(v) for v in models]), self.rows[: 1 + len(self.members)]
        return V @ rows if V.ndim == 2 else rows.T @ V

    def _append(self, new: Indices) -> None:
        (P, N), used = self.X.shape, 1 + len(self.members)
        if used + len(new) > len(self.rows):
            rows = np.empty((min(3 * (used + len(new)), 1 + N), P))
            rows[:used] = self.rows[:used]
            self.rows = rows
        for p in range(0, P, 128):  # transposing in strips keeps the work in the cache
            self.rows[used : used + len(new), p : p + 128] = self.X[p : p + 128, new].T
        self.members = np.concatenate([self.members, new])

    def _curvature(self) -> Floats:
        """2 XᵀX / P among the members, computing only the entries that are new."""
        old, size, scale = len(self.H), len(self.members), 2 / len(self.X)
        if size > old:
            if size > len(self.storage):
                self.storage = np.empty((min(size * 3 // 2, self.X.shape[1]),) * 2)
                self.storage[:old, :old] = self.H
            known, new = self.rows[1 : 1 + old], self.rows[1 + old : 1 + size]
            self.H = H = self.storage[:size, :size]
            H[old:, :old], H[old:, old:] = scale * new @ known.T, new @ new.T * scale
            H[:old, old:] = H[old:, :old].T
        return self.H
