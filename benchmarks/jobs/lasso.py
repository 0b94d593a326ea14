"""The least squares ℓ1 path, against scikit-learn, celer, skglm and adelie."""

from collections.abc import Iterator

import adelie
import celer
import numpy as np
from skglm import Lasso
from sklearn.linear_model import lars_path, lasso_path

import mlrefined_lib as ml

from ..harness import Table
from ..paths import METHOD, Race

PROBLEMS = [(10_000, 200, 0.01), (200, 5_000, 0.05), (200, 5_000, 0.01), (1_000, 10_000, 0.02)]

# Every peer's cost is half of ours, so its strength is λ / 2.


def by_lasso_path(Z, y, lams, tol):
    W = lasso_path(Z, y, alphas=lams / 2, tol=tol, max_iter=100_000, copy_X=False)[1]
    return np.zeros(len(lams)), W.T


def by_lars_path(Z, y, lams, tol):
    gram, limit = "auto" if len(Z) > Z.shape[1] else None, 3 * min(Z.shape)
    kinks, _, W = lars_path(Z, y, Gram=gram, method="lasso", alpha_min=lams[-1] / 2, max_iter=limit)
    place = np.interp(-lams / 2, -kinks, np.arange(len(kinks)))  # the path is straight between
    below = np.minimum(place.astype(int), len(kinks) - 2)
    share = place - below
    W = (1 - share) * W[:, below] + share * W[:, below + 1]
    return np.zeros(len(lams)), np.where(np.abs(W) > 1e-12, W, 0).T


def by_celer(Z, y, lams, tol):
    W = celer.celer_path(Z, y, "lasso", alphas=lams / 2, tol=tol, max_iter=100, prune=True)[1]
    return np.zeros(len(lams)), W.T


def by_skglm(Z, y, lams, tol):
    W = Lasso(fit_intercept=False, tol=tol).path(Z, y, alphas=lams / 2)[1]
    return np.zeros(len(lams)), W.T


def by_adelie(Z, y, lams, tol):
    P, N = Z.shape
    options = dict(lmda_path=lams / 2, tol=tol, early_exit=False, progress_bar=False)
    if P > N:  # its solver for tall data
        A = adelie.matrix.dense(np.asfortranarray(Z.T @ Z / P), method="cov")
        state = adelie.gaussian_cov(A, Z.T @ y / P, max_iters=10**7, **options)
    else:
        X = adelie.matrix.dense(Z, method="naive")
        state = adelie.grpnet(X, adelie.glm.gaussian(y), max_iters=10**7, **options)
    return np.zeros(len(lams)), state.betas.toarray()


def run() -> Iterator[Table]:
    for P, N, depth in PROBLEMS:
        race = Race(ml.make_correlated(P, N, true_features=20), "least_squares", depth)
        contest = race.start("Lasso path")
        ratios = [
            race.enter("scikit-learn lasso_path", by_lasso_path, 4),
            race.enter("scikit-learn lars_path", by_lars_path, None),
            race.enter("celer", by_celer, 4),
            race.enter("skglm", by_skglm, 4),
        ]
        words = "as fast as the fastest of scikit-learn, celer and skglm"
        contest.target(words, met=min(ratios) >= 1)
        contest.target("as fast as adelie", met=race.enter("adelie", by_adelie, 10) >= 1)
        if (P, N, depth) == PROBLEMS[-1]:
            contest.notes.append(METHOD)
        yield contest
