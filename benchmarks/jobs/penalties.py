"""The group lasso and MCP paths, against skglm."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from skglm import GroupLasso, MCPRegression

import mlrefined_lib as ml
from mlrefined_lib.core.arrays import Floats
from mlrefined_lib.optimize.optimality import KKT_TOLERANCE

from ..harness import Contest, Table, measure

P, N, GROUP, DEPTH = 200, 5_000, 5, 0.01

METHOD = (
    "Our time is for the whole public call. skglm is handed normalised data in the memory order"
    " it prefers, is compiled beforehand, and uses warm starts. Its tolerance is the violation"
    " that we promise, 1e-6 of the lasso's largest useful λ, and ours aims lower. MCP is not"
    " convex, so the two may reach different local minima."
)

# skglm's cost is half of ours, so its strength is λ / 2.


def group_lasso_by_skglm(Z: Floats, y: Floats, lams: Floats, tol: float) -> Floats:
    weights = np.full(N // GROUP, np.sqrt(GROUP))
    model = GroupLasso(GROUP, weights=weights, tol=tol, fit_intercept=False, warm_start=True)
    return np.array([model.set_params(alpha=lam / 2).fit(Z, y).coef_.copy() for lam in lams])


def mcp_by_skglm(Z: Floats, y: Floats, lams: Floats, tol: float) -> Floats:
    return MCPRegression(gamma=3, tol=tol, fit_intercept=False).path(Z, y, alphas=lams / 2)[1].T


def certify(Z: Floats, y: Floats, W: Floats, lams: Floats, width: int) -> tuple[float, Floats]:
    """The worst violation of stationarity, and each objective. Blocks of one mean MCP."""
    residuals, lam = y - W @ Z.T, lams[:, None, None]
    w, gradients = (A.reshape(len(W), -1, width) for A in (W, -2 * residuals @ Z / P))
    size = np.linalg.norm(w, axis=2, keepdims=True)
    if width > 1:
        rate = lam * np.sqrt(width)
        terms = rate * size
    else:
        capped = np.minimum(size, 1.5 * lam)
        rate, terms = lam - capped / 1.5, lam * capped - capped**2 / 3
    unbalanced = gradients + rate * w / np.where(size > 0, size, 1)
    gaps = np.linalg.norm(unbalanced, axis=2, keepdims=True) - rate * (size == 0)
    return gaps.max(), np.mean(residuals**2, axis=1) + terms.sum(axis=(1, 2))


def race(title: str, penalty: str, width: int, peer: Callable[..., Floats]) -> Contest:
    data = ml.make_correlated(P, N, true_features=20)
    Z, y = np.asfortranarray(ml.normalise(data.X)), data.y - data.y.mean()
    gradient = 2 * Z.T @ y / P
    unit, top = np.abs(gradient).max(), np.sqrt(np.mean(gradient.reshape(-1, width) ** 2, 1)).max()
    lams = top * np.geomspace(1, DEPTH, 50)
    variables = np.arange(N) // width if width > 1 else None
    path = partial(ml.regularization_path, data.X, y, penalty=penalty, variables=variables)
    ours = measure(partial(path, lams=lams), warm_up=partial(path, lams=lams[:9]))
    worst, objectives = certify(Z, y, np.array([s.weights for s in ours.result]), lams, width)
    title += f", {P} × {N:,}, down to {DEPTH} of the largest λ"
    title += f" ({ours.result.sizes[-1]} features selected)"
    contest = Contest(title, ours, "Optimality", f"{worst / unit:.0e}")
    if not worst <= KKT_TOLERANCE * unit:
        contest.failures.append(f"{title}: our path is not stationary")
    solve = partial(peer, Z, y, tol=KKT_TOLERANCE * unit / 2)
    timed = measure(partial(solve, lams), warm_up=partial(solve, lams[:9]), memory=False)
    worst, theirs = certify(Z, y, timed.result, lams, width)
    ratios = objectives / theirs
    agrees: bool | str = bool(np.abs(objectives - theirs).max() <= 1e-6 * objectives[0])
    if penalty == "mcp":
        agrees = f"our objective is {ratios.min():.3f} to {ratios.max():.3f} of theirs"
    speed = contest.add("skglm", timed, f"{worst / unit:.0e}", agrees=agrees)
    contest.target("as fast as skglm", met=speed >= 1)
    return contest


def run() -> Iterator[Table]:
    yield race(f"Group lasso path, groups of {GROUP}", "group_l1", GROUP, group_lasso_by_skglm)
    contest = race("MCP path", "mcp", 1, mcp_by_skglm)
    contest.notes.append(METHOD)
    yield contest
