import numpy as np
from scipy.optimize import minimize_scalar
from scipy.stats import norm


def slopes(function, point, h=1e-7):
    nudges = h * np.eye(point.size).reshape(-1, *point.shape)
    changes = [function(point + e) - function(point - e) for e in nudges]
    return np.reshape(changes, point.shape) / (2 * h)


def first_layer(X, y, W1, b1, w2):
    return slopes(lambda W: np.mean(((b1 + X @ W).clip(0) @ w2 - y) ** 2), W1)


def unmasked(X, y, W1, b1, w2):
    return np.outer(X.T @ ((b1 + X @ W1).clip(0) @ w2 - y), w2) * 2 / len(y)


def gates(theta, X, y, w, epsilon, lam):
    def objective(t):
        f = ((t + epsilon / 2).clip(0, 1) * X) @ w
        return np.mean((f - y) ** 2) + lam * norm.cdf(2 * t).sum()

    return slopes(objective, theta)


def lowest(theta, epsilon):
    sigma = (theta + epsilon / 2).clip(0, 1)
    return minimize_scalar(lambda w: np.mean((w * sigma - 1) ** 2)).fun


def rescaled(theta, epsilon):
    sigma = (theta + epsilon / 2).clip(0, 1)
    return sigma.var() / sigma.mean() ** 2


RIGHT = {
    "gate-without-noise": "B",
    "expected-open-gates": lambda theta, noise: norm.sf(0, theta, noise).sum(),
    "first-layer-gradient": first_layer,
    "gate-gradient": gates,
    "lowest-gated-cost": lowest,
}
WRONG = {
    "gate-without-noise": [("c", "σ alone")],
    "expected-open-gates": [
        (lambda theta, noise: norm.cdf(theta).sum(), "Divide θ"),
        (lambda theta, noise: norm.cdf(0, theta, noise).sum(), "shut gates"),
        (lambda theta, noise: norm.cdf(2 * theta).sum(), "that is given"),
    ],
    "first-layer-gradient": [
        (unmasked, "passes nothing back"),
        (lambda X, *rest: len(X) * first_layer(X, *rest), "divide by P"),
    ],
    "gate-gradient": [
        (lambda *a: gates(*a[:-1], 0), "derivative of the penalty"),
        (lambda *a: gates(*a[:-1], a[-1] / 2), "2 out of"),
    ],
    "lowest-gated-cost": [(rescaled, "magnifies the noise")],
}
