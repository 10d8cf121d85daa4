"""Awkward random problems, and references that share no code with the library."""

import mpmath
import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import linprog
from scipy.special import log_softmax, softmax

FAULTS = ("offset", "scales", "duplicate", "constant", "outlier", "rare", "weights", "float32")


def awkward(seed, m=30, most_columns=3, most_classes=3):
    """X, y, weights, l2, whether there is an intercept, and the faults that were mixed in."""
    rng = np.random.default_rng(seed)
    n, K = rng.integers(1, most_columns + 1), rng.integers(2, most_classes + 1)
    X = rng.normal(size=(m, n)).round(2)
    scores = X @ rng.normal(size=(n, K)) * rng.choice([0.5, 1, 10])
    y = (scores + rng.gumbel(size=(m, K))).argmax(axis=1)
    y[:K] = range(K)
    faults, weights = set(rng.choice(FAULTS, rng.integers(1, 4)).tolist()), np.ones(m)
    if "outlier" in faults:
        X[-1, : rng.integers(1, n + 1)] *= 10.0 ** rng.integers(3, 10)
    if "rare" in faults:
        y[K] = K
    if "offset" in faults:
        X += rng.choice([2020, 1e6, 1e9], n)
    if "scales" in faults:
        X *= 10.0 ** rng.integers(-8, 9, n)
    if "duplicate" in faults:
        X = np.column_stack([X, 2 * X[:, 0]])
    if "constant" in faults:
        X = np.column_stack([X, np.full(m, 7.0)])
    if "weights" in faults:
        weights = 10.0 ** (rng.uniform(-3, 3, m) + rng.choice([-8, 0, 8]))
    if "float32" in faults:
        X = X.astype(np.float32)
    return X, y, weights, rng.choice([0, 1e-10, 1e-4, 1, 1, 1e10]), rng.random() < 0.75, faults


def parameters(model):
    """Theta, with the intercepts first and a row for each class."""
    theta = np.column_stack([model.intercept_, model.coef_])
    return np.vstack([-theta, theta]) / 2 if len(theta) == 1 else theta


def penalised_loss(model, X, y, weights=1, l2=1):
    """F, by SciPy."""
    theta = parameters(model)
    logs = log_softmax(X @ theta[:, 1:].T + theta[:, 0], axis=1)
    return l2 * (theta[:, 1:] ** 2).sum() / 2 - (weights * logs[np.arange(len(y)), y]).sum()


@mpmath.workdps(100)
def relative_gap(model, X, y, weights):
    """How far Newton's method in 100 digits can lower the model's objective, as a share of it."""
    exact, exp, log = (np.frompyfunc(f, 1, 1) for f in (mpmath.mpf, mpmath.exp, mpmath.log))
    A, theta, ridge = X.astype(float), parameters(model), np.full(X.shape[1], float(model.l2))
    if model.fit_intercept:
        A, ridge = np.column_stack([np.ones(len(y)), A]), np.append(0, ridge)
    else:
        theta = theta[:, 1:]
    A, theta, ridge, w, (K, n) = exact(A), exact(theta), exact(ridge), exact(weights), theta.shape
    Y = np.eye(K, dtype=int)[y]

    def evaluate(theta):
        Z = A @ theta.T
        Z = Z - Z.max(axis=1, keepdims=True)
        logs = Z - log(exp(Z).sum(axis=1, keepdims=True))
        return (ridge * theta**2).sum() / 2 - w @ (Y * logs).sum(axis=1), exp(logs)

    start, P = evaluate(theta)
    value = start
    for _ in range(80):
        g = (((P - Y).T * w) @ A + ridge * theta).ravel()
        rows = [
            [(A.T * (w * P[:, k] * (int(k == j) - P[:, j]))) @ A for j in range(K)]
            for k in range(K)
        ]
        H = np.block(rows) + np.diag(np.tile(ridge, K))
        H += np.diag(H.diagonal() * 1e-60 + 1e-70)
        unit = H.diagonal() ** -0.5
        solution = mpmath.lu_solve((H * np.outer(unit, unit)).tolist(), (g * unit).tolist())
        step = (np.array(list(solution)) * unit).reshape(K, n)
        if g @ step.ravel() < 1e-18 * value:
            break
        while (trial := evaluate(theta - step))[0] > value:
            step = step / 2
        theta, (value, P) = theta - step, trial
    return float(start / value - 1)


def float_gap(model, X, y, weights=None):
    """The same in float64, for larger problems, in columns that QR has made orthonormal."""
    (m, n), theta = X.shape, parameters(model)
    w, first = np.ones(m) if weights is None else weights, int(model.fit_intercept)
    centre = np.median(X, axis=0) * first
    A, ridge = np.column_stack([np.ones(m), X - centre]), np.diag([0] + [model.l2**0.5] * n)
    theta[:, 0] += theta[:, 1:] @ centre
    stacked, Y = np.vstack([A, ridge])[:, 1 - first :], np.eye(len(theta))[y]
    Q, S = np.linalg.qr(stacked)[0], stacked @ theta[:, 1 - first :].T  # scores, then penalties

    def value(S):
        return (S[m:] ** 2).sum() / 2 - w @ log_softmax(S[:m], axis=1)[np.arange(m), y]

    start = value(S)
    for _ in range(12):
        P = softmax(S[:m], axis=1)
        g = (np.vstack([w[:, None] * (P - Y), S[m:]]).T @ Q).ravel()
        V = (np.sqrt(w)[:, None, None] * P[:, :, None] * Q[:m, None]).reshape(m, -1)
        H = block_diag(*[Q.T * np.append(w * p, np.ones(n + 1)) @ Q for p in P.T]) - V.T @ V
        step = np.linalg.solve(H + 1e-13 * H.max() * np.eye(len(H)), g)
        change = Q @ step.reshape(len(theta), -1).T
        trials = (S - change / 4**k for k in range(20))
        if g @ step < 1e-10 * start:
            break
        S = next((trial for trial in trials if value(trial) < value(S)), S)
    return start / value(S) - 1


def separated(A, y, K):
    """The textbook linear programme over every margin. A must be modestly scaled."""
    unit = np.eye(K)
    M = np.array(
        [np.kron(unit[c] - unit[k], a) for a, c in zip(A, y, strict=True) for k in range(K)]
    )
    return -linprog(-M.sum(axis=0), -M, np.zeros(len(M)), bounds=(-1, 1)).fun > 1e-6


def small_table(seed):
    """A table of small whole numbers, as likely to be separated as not, and full of ties."""
    rng = np.random.default_rng(seed)
    m, n, K = rng.integers(8, 40), rng.integers(1, 5), rng.integers(2, 5)
    X = rng.integers(-2, 3, (m, n)).astype(float)
    y = (X @ rng.normal(size=(n, K)) + rng.gumbel(size=(m, K))).argmax(axis=1)
    y[:K] = range(K)
    return X, y, K


# A table with a closed-form fit: six distinct rows, their counts, and the 13 rows they stand for.
T_ROWS, T_LABELS = np.repeat([[0.0], [1.0]], 3, axis=0), np.tile([0, 1, 2], 2)
T_COUNTS = np.array([3, 2, 1, 1, 2, 4])
T_X, T_Y = np.repeat(T_ROWS, T_COUNTS, axis=0), np.repeat(T_LABELS, T_COUNTS)
T_P = np.array([[1 / 2, 1 / 3, 1 / 6], [1 / 7, 2 / 7, 4 / 7]])
ENDS = np.array([[0.0], [1.0]])


def simulated(m, n, K, seed=0):
    """Examples drawn from a softmax model whose classes overlap."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, n))
    return X, (X @ rng.normal(size=(n, K)) / n**0.5 + rng.gumbel(size=(m, K))).argmax(axis=1)


def with_outliers(seed, far, shape=(1500, 15, 12)):
    """Simulated examples in which eight entries were multiplied by ``far``."""
    X, y = simulated(*shape, seed)
    rng = np.random.default_rng(seed)
    X[rng.integers(shape[0], size=8), rng.integers(shape[1], size=8)] *= far
    return X, y


def margins(direction, A, y):
    """By how much the direction favours each example's own class over each class."""
    Z = A @ direction.T
    return Z[np.arange(len(y)), y, None] - Z
