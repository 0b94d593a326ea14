import numpy as np


def groups(z, group, tau, power=0.5):
    same = group[:, None] == group
    length = np.sqrt(same @ z**2)
    return z * np.maximum(length - tau * same.sum(axis=1) ** power, 0) / np.maximum(length, 1e-300)


def firm(z, tau, a):
    return np.sign(z) * np.clip((abs(z) - tau) * a / (a - 1), 0, abs(z))


def first_lam(X, y, group):
    return max(np.sqrt(np.mean((2 * y @ X[:, group == g] / len(y)) ** 2)) for g in set(group))


def irrepresentable(X, w, of=np.sign):
    C, S = X.T @ X, w != 0
    return abs(C[~S][:, S] @ np.linalg.solve(C[S][:, S], of(w[S]))).max()


def bend_by_bisection(X, y, w, S):
    """LARS heads straight for the least squares fit on S, which it would reach at λ = 0."""
    r = y - X @ w
    last = r - X[:, S] @ np.linalg.lstsq(X[:, S], r, rcond=None)[0]
    low, high = 0, 1
    for _ in range(50):
        share = (low + high) / 2
        sizes = abs(2 * X.T @ (share * r + (1 - share) * last) / len(y))
        low, high = (share, high) if np.delete(sizes, S).max() > sizes[S[0]] else (low, share)
    return sizes[S[0]]


RIGHT = {
    "threshold-groups": groups,
    "firm-threshold": firm,
    "first-group-lam": first_lam,
    "irrepresentable": irrepresentable,
    "lars-step": bend_by_bisection,
}
WRONG = {
    "threshold-groups": [
        (lambda z, group, tau: groups(z, group, tau, 0), "Multiply tau"),
        (lambda z, group, tau: z - np.clip(z, -tau, tau), "each entry alone"),
    ],
    "firm-threshold": [
        (lambda z, tau, a: (z - np.clip(z, -tau, tau)) * a / (a - 1), "return z itself")
    ],
    "first-group-lam": [(lambda X, y, group: first_lam(X, y, group) / 2, "factor of 2")],
    "irrepresentable": [(lambda X, w: irrepresentable(X, w, lambda w: w), "Use the signs")],
    "lars-step": [(lambda X, y, w, S: bend_by_bisection(X, y, w, S) / 2, "factor of 2")],
}
