"""Random problems of some size, with up to three of the faults that real tables have."""

import numpy as np

FAULTS = (
    *("offset", "scales", "duplicate", "near", "constant", "outlier", "rare class", "rare feature"),
    *("weights", "one-hot", "groups", "heavy tails", "powers", "sparse", "sorted", "counts"),
)


def messy(seed):
    """X, y, weights, l2, and whether there is an intercept."""
    rng = np.random.default_rng(seed)
    m = rng.choice([300, 1200, 3000, 9000, 20000])
    n = rng.choice([3, 8, 20, 45] if m > 1500 else [20, 60, 250, 700])
    K = rng.choice([2, 2, 3, 6, 14] + [40] * int(m <= 3000 and n < 50))
    faults = set(rng.choice(FAULTS, rng.integers(1, 4)).tolist())
    X, y = _examples(rng, m, n, K, faults)
    X, weights = _spoilt(rng, X, faults), np.ones(m)
    if "weights" in faults:
        weights = 10 ** (rng.uniform(-3, 3, m) + rng.choice([-4, 0, 4]))
    if "sorted" in faults:
        order = np.argsort(y)
        X, y, weights = X[order], y[order], weights[order]
    y[:2] = 0, 1
    l2 = rng.choice([0, 1e-8, 1e-4, 1e-2, 1, 1, 1, 100])
    return X, np.unique(y, return_inverse=True)[1], weights, l2, rng.random() < 0.85


def _examples(rng, m, n, K, faults):
    X = rng.normal(size=(m, n))
    if rng.random() < 0.5:
        X = X @ (np.eye(n) + rng.normal(size=(n, n)) / 2)
        X /= X.std()
    if "one-hot" in faults:
        k = max(2, n // 2)
        X[:, :k] = np.eye(k)[np.minimum(rng.geometric(3 / (k + 3), m), k) - 1]
    if "counts" in faults:
        X = rng.poisson(np.exp(X - 1)).astype(float)
    if "sparse" in faults:
        X *= rng.random((m, n)) < 0.1
    W = rng.normal(size=(n, K)) / n**0.5 * rng.choice([0.5, 2, 8, 40])
    if "groups" in faults:
        W = W / 10 + 10 * (rng.normal(size=(n, K)) / n**0.5)[:, np.arange(K) // 2]
    y = (X @ W + rng.gumbel(size=(m, K))).argmax(axis=1)
    if "rare class" in faults:
        y[:3] = K, K + 1, K + 1
    return X, y


def _spoilt(rng, X, faults):
    m, n = X.shape
    if "rare feature" in faults:
        X[:, : n // 2] = rng.random((m, n // 2)) < 3 / m
    if "heavy tails" in faults:
        X = np.sinh(np.clip(X, -5, 5) * rng.uniform(0, 3, n))
    if "powers" in faults:
        X[:, -3:] = rng.integers(1990, 2020, (m, 1)) ** [1.0, 2, 3]
    if "outlier" in faults:
        k = rng.integers(1, 10)
        X[rng.integers(m, size=k), rng.integers(n, size=k)] *= 10.0 ** rng.integers(2, 9)
    if "near" in faults:
        X[:, 0] = X[:, 1] * 1e3 + X[:, 0] * 10.0 ** rng.integers(-4, 1)
    if "offset" in faults:
        X += rng.choice([0, 2020, 1e6, 1e9], n)
    if "scales" in faults:
        X *= 10.0 ** rng.integers(-5, 6, n)
    if "duplicate" in faults:
        X = np.column_stack([X, 2 * X[:, 0], X[:, 1] + X[:, 2]])
    if "constant" in faults:
        X = np.column_stack([X, np.full(m, 7.0), np.zeros(m)])
    return X
