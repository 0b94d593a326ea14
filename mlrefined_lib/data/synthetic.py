"""Made-up problems in which the features that matter are known.

Each generator returns a Dataset whose `truth` lists those columns, sorted like `Step.support`,
and whose names tell "true1", "true2", ... from "noise1", "noise2", ... They stand at random
places, so that a method which favours early columns gains nothing; `shuffle=False` puts them
first. For training and test points of one problem, make enough for both and split them with
`data.rows`.
"""

from itertools import product

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.checks import check_choice, check_count, check_fraction, check_positive, check_size
from ..core.dataset import Dataset
from ..core.task import TASKS

WESTON = "Weston et al. (2000), Feature selection for SVMs"


def make_correlated(
    P: int = 100,
    N: int = 20,
    *,
    true_features: int = 5,
    correlation: float = 0.6,
    signal_to_noise: float = 3.0,
    task: str = "regression",
    shuffle: bool = True,
    seed: int = 0,
) -> Dataset:
    """A linear target, y = x·w + noise, on Gaussian columns that resemble their neighbours.

    Args:
        P: The number of points.
        N: The number of features, each of variance 1.
        true_features: How many weights are +1 or -1. The others are 0.
        correlation: Columns n and m have correlation `correlation ** abs(n - m)`.
        signal_to_noise: The variance of x·w over the variance of the noise.
        task: "regression", or "classification" for the sign of y.
        shuffle: Whether the true features stand at random places in the chain, or first.
        seed: Fixes every random choice.

    >>> data = make_correlated(150, 20, true_features=3, shuffle=False)
    >>> train, test = data.rows(slice(100)), data.rows(slice(100, None))
    >>> train.X.shape, test.truth.tolist()
    ((100, 20), [0, 1, 2])
    """
    P, N = check_count("P", P), check_count("N", N)
    k = check_size("true_features", true_features, N)
    rho = check_fraction("correlation", correlation, or_zero=True)
    ratio = check_positive("signal_to_noise", signal_to_noise)
    check_choice("task", task, TASKS)
    rng = _generator(seed)
    truth = np.sort(_places(N, shuffle, rng)[:k])
    w = rng.choice([-1.0, 1.0], k)
    X = rng.standard_normal((P, N))
    for n in range(1, N):  # each column is part its neighbour, part new
        X[:, n] = rho * X[:, n - 1] + np.sqrt(1 - rho**2) * X[:, n]
    variance = sum(w[i] * (w @ rho ** np.abs(truth - truth[i])) for i in range(k))
    y = X[:, truth] @ w + np.sqrt(max(variance, 0) / ratio) * rng.standard_normal(P)
    names = np.empty(N, dtype=object)
    names[truth] = _numbered("true", k)
    names[np.setdiff1d(np.arange(N), truth)] = _numbered("noise", N - k)
    description = (
        f"Synthetic. The target depends linearly on {k} of {N:,} features, neighbours are"
        f" correlated {rho:g}, and the signal has {ratio:g} times the variance of the noise."
    )
    target = y if task == "regression" else np.where(y > 0, 1, -1)
    return Dataset(X, target, list(names), description, task=task, truth=truth)


def make_xor(P: int = 200, N: int = 5, *, shuffle: bool = True, seed: int = 0) -> Dataset:
    """Two features that are useless alone and perfect together: y = sign(x₁x₂).

    All N features are uniform on (-1, 1).

    >>> data = make_xor(200, 5)
    >>> bool((np.sign(data.X[:, data.truth].prod(axis=1)) == data.y).all())
    True
    """
    P, N, rng = check_count("P", P), check_count("N", N, least=2), _generator(seed)
    places = _places(N, shuffle, rng)
    y = _balanced_labels(P, rng)
    X = rng.uniform(-1, 1, (P, N))
    X[:, 1] = np.copysign(X[:, 1], y * X[:, 0])
    description = "Synthetic. The class is the sign of the product of two of the features."
    return _assemble(X, y, _numbered("true", 2), places, description)


def make_weston_linear(
    P: int = 50, N: int = 202, *, shuffle: bool = True, seed: int = 0
) -> Dataset:
    """The linear problem of Weston et al. (2000): six redundant features among noise.

    For 70% of the points, true1, true2 and true3 are Gaussian around y, 2y and 3y while true4,
    true5 and true6 are around 0; for the rest the two triples change roles. So a good pair takes
    one from each triple, and the best is true3 with true6. The noise has standard deviation 20.

    >>> data = make_weston_linear(50)
    >>> sorted(data.names[n] for n in data.truth)
    ['true1', 'true2', 'true3', 'true4', 'true5', 'true6']
    """
    P, N, rng = check_count("P", P), check_count("N", N, least=6), _generator(seed)
    places = _places(N, shuffle, rng)
    y = _balanced_labels(P, rng)
    X = rng.standard_normal((P, N))
    first_triple = rng.random((P, 1)) < 0.7
    X[:, :6] += y[:, None] * np.where(first_triple, [1, 2, 3, 0, 0, 0], [0, 0, 0, 1, 2, 3])
    X[:, 6:] *= 20
    description = f"Synthetic. The linear problem of {WESTON}: two triples of redundant features."
    return _assemble(X, y, _numbered("true", 6), places, description)


def make_weston_nonlinear(
    P: int = 100, N: int = 52, *, shuffle: bool = True, seed: int = 0
) -> Dataset:
    """The nonlinear problem of Weston et al. (2000): two features that no line can use.

    (true1, true2) is a unit Gaussian around ±(0.75, 3) for class -1 and around ±(3, -3) for
    class +1, either sign equally likely. The noise has standard deviation 20.

    >>> make_weston_nonlinear(100)
    Dataset: 100 points, 52 features, target 'y' (classification)
    """
    P, N, rng = check_count("P", P), check_count("N", N, least=2), _generator(seed)
    places = _places(N, shuffle, rng)
    y = _balanced_labels(P, rng)
    X = rng.standard_normal((P, N))
    X[:, :2] += rng.choice([-1, 1], (P, 1)) * np.where(y[:, None] > 0, [3, -3], [0.75, 3])
    X[:, 2:] *= 20
    description = f"Synthetic. The nonlinear problem of {WESTON}: four clusters in two features."
    return _assemble(X, y, _numbered("true", 2), places, description)


def make_madelon(P: int = 2000, N: int = 500, *, shuffle: bool = True, seed: int = 0) -> Dataset:
    """A fresh draw of a problem built like MADELON, from the NIPS 2003 challenge.

    Thirty-two Gaussian clusters, each of its own shape, sit at the corners (±2, ..., ±2) of a cube
    in true1 to true5. Sixteen, chosen at random, make up each class, and 1% of the labels are
    then flipped. mix1 to mix5 are linear combinations of the five, and copy1 to copy10 repeat
    some of those ten. `truth` lists all twenty; the other features are Gaussian noise.

    >>> data = make_madelon(200)
    >>> data.X.shape, len(data.truth), int(np.linalg.matrix_rank(data.X[:, data.truth]))
    ((200, 500), 20, 5)
    """
    P, N, rng = check_count("P", P), check_count("N", N, least=20), _generator(seed)
    places = _places(N, shuffle, rng)
    corners = rng.permutation(np.array(list(product([-2.0, 2.0], repeat=5))))
    shapes, mixing = rng.uniform(-1, 1, (32, 5, 5)), rng.uniform(-1, 1, (5, 5))
    originals = rng.integers(10, size=10)
    y = _balanced_labels(P, rng)
    cluster = rng.integers(16, size=P) + 16 * (y > 0)
    X = rng.standard_normal((P, N))
    X[:, :5] = corners[cluster] + np.einsum("pn,pnm->pm", X[:, :5], shapes[cluster])
    X[:, 5:10] = X[:, :5] @ mixing
    X[:, 10:20] = X[:, originals]
    y[rng.random(P) < 0.01] *= -1
    names = _numbered("true", 5) + _numbered("mix", 5) + _numbered("copy", 10)
    description = (
        "Synthetic. Built like Isabelle Guyon's MADELON for the NIPS 2003 feature selection"
        " challenge; these are not the challenge's own points."
    )
    return _assemble(X, y, names, places, description)


def _generator(seed: int) -> np.random.Generator:
    """The source of every random choice in one data set."""
    return np.random.default_rng(check_count("seed", seed, least=0))


def _places(N: int, shuffle: bool, rng: np.random.Generator) -> Indices:
    """Where each column goes. It is drawn either way, so `shuffle` changes no other draw."""
    places = rng.permutation(N)
    return places if shuffle else np.arange(N)


def _balanced_labels(P: int, rng: np.random.Generator) -> Indices:
    """One -1 and one +1 in each pair of rows, so that the first rows are balanced too."""
    return np.outer(rng.choice([-1, 1], (P + 1) // 2), [1, -1]).ravel()[:P]


def _numbered(stem: str, count: int) -> list[str]:
    """The names stem1, stem2, ..."""
    return [f"{stem}{i + 1}" for i in range(count)]


def _assemble(X: Floats, y: Indices, real: list[str], places: Indices, about: str) -> Dataset:
    """Move column n of X to `places[n]`. The first columns, named in `real`, are the truth."""
    names = real + _numbered("noise", X.shape[1] - len(real))
    origin, truth = np.argsort(places), np.sort(places[: len(real)])
    shuffled = [names[n] for n in origin]
    return Dataset(X.take(origin, axis=1), y, shuffled, about, task="classification", truth=truth)
