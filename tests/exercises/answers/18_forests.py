import numpy as np

import mlrefined_lib as ml


def masked(predictions, bags, y):
    return ((np.ma.array(predictions, mask=bags > 0).mean(axis=0) - y) ** 2).mean()


def divided(predictions, bags, y):
    with np.errstate(invalid="ignore"):
        return np.mean(((predictions * (bags == 0)).sum(0) / (bags == 0).sum(0) - y) ** 2)


def boost(X, y, X_new, rounds, rate, training_rate=None):
    trees = []
    for _ in range(rounds):
        so_far = y.mean() + (training_rate or rate) * sum(tree.predict(X) for tree in trees)
        trees.append(ml.decision_tree(max_leaves=2).fit(X, y - so_far))
    return list(y.mean() + rate * sum(tree.predict(X_new) for tree in trees))


def drop_column(X, y, X_new, y_new):
    def error(n):
        model = ml.linear_model().fit(np.delete(X, n, axis=1), y)
        return np.mean((model.predict(np.delete(X_new, n, axis=1)) - y_new) ** 2)

    return [error(n) - error([]) for n in range(X.shape[1])]


def zero_a_weight(X, y, X_new, y_new):
    model = ml.linear_model().fit(X, y)
    misses = model.predict(X_new) - y_new
    return np.mean((misses[:, None] - X_new * model.weights) ** 2, axis=0) - np.mean(misses**2)


def from_covariances(w, k, m):
    weights, same = np.full(m, w / k), np.ones((m, m))
    return [weights @ (same + shuffled) @ weights for shuffled in (same, np.eye(m))]


RIGHT = {
    "forest-variances": (2.6, 2.01, 1.45),
    "out-of-bag-error": masked,
    "boost-trees": boost,
    "drop-column": drop_column,
    "shuffled-copies": from_covariances,
}
WRONG = {
    "forest-variances": [([0.8, 0.008, 1], "independent trees"), ([2.8, 2.008, 1.5], "1 - ρ")],
    "out-of-bag-error": [
        (lambda predictions, bags, y: np.mean((predictions.mean(0) - y) ** 2), "training error"),
        (lambda predictions, bags, y: masked(predictions, bags == 0, y), "drew the point"),
        (divided, "leave it out"),
    ],
    "boost-trees": [
        (lambda *given: boost(*given, training_rate=1), "training predictions too"),
        (lambda *given: boost(*given[:4], 1), "by the rate"),
    ],
    "drop-column": [
        (zero_a_weight, "Train again"),
        (lambda X, y, X_new, y_new: drop_column(X, y, X, y), "held-out"),
    ],
    "shuffled-copies": [(lambda w, k, m: (2 * (m * w / k) ** 2, 2 * m * w**2 / k**2), "same x")],
}
