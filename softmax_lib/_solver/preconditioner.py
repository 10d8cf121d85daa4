"""Approximations M to the Hessian of the objective, from the cheapest to the exact.

Each takes the objective and its current residuals, and returns the function that turns a gradient
g into the step M^-1 g. Derived in :ref:`sec-solver`.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import get_blas_funcs

from softmax_lib._checks.arrays import Array
from softmax_lib._solver.objective import Objective, dense, gram, row_blocks

Solve = Callable[[Array], Array]
Preconditioner = Callable[[Objective, Array], Solve]

MAX_PARAMETERS = 5000  # no preconditioner stores more than the square of this many numbers
_ROWS_PER_COLUMN = 10  # in the sample from which a class's block is estimated


def identity(f: Objective, residuals: Array) -> Solve:
    """No preconditioner: the solver becomes plain L-BFGS."""
    return np.copy


def diagonal(f: Objective, residuals: Array) -> Solve:
    """The Hessian's diagonal, taken once each class has centred the features in its own way."""
    P, Q = f.probabilities(residuals)
    curvature = P * Q * f.weights
    X = f.X
    D = sum(curvature[:, rows] @ part for rows, part in f.squared())
    # Column 0 is the intercept, if there is one. Its coupling to the others is too strong to drop.
    coupling = (curvature * dense(X[:, [0]]).T) @ X
    penalty = f.penalty if f.penalty.ndim == 1 else f.penalty.diagonal()
    D = D + penalty + np.finfo(X.dtype).tiny
    means = f.arranged(coupling / D[:, :1])
    means[:, 0] = 0
    inverse = f.arranged(1 / np.maximum(D - means * coupling, 1e-6 * D))

    def solve(g: Array) -> Array:
        step = means * -g[:, :1]
        step += g
        step *= inverse
        step[:, 0] -= np.einsum("kj,kj->k", means, step)
        return step

    return solve


def shared(f: Objective, residuals: Array) -> Solve:
    """One Gram matrix for all classes, which is right while every example has the same P."""
    P, Q = f.probabilities(residuals)
    curvature = (P * Q) @ f.weights / len(f.y) + 1e-12
    solve = _factorise(curvature.mean() * f.gram + f.penalty_matrix, f)
    ratios = curvature.mean() / curvature
    return lambda g: np.array([solve(row) for row in g]) * ratios[:, None]


def blocks(f: Objective, residuals: Array) -> Solve:
    """One block X' diag(p_k (1 - p_k)) X for each class, estimated from the rows that matter.

    A row is drawn with a chance in proportion to its share of the block, and weighted by the
    inverse of that chance.
    """
    P, Q = f.probabilities(residuals)
    lottery = 1 - np.random.default_rng(0).random(len(f.y), f.X.dtype)
    solves = []
    for curvature in P * Q * f.weights:
        chance = curvature * f.lengths
        chance *= _sample_size(*f.X.shape) / (chance.sum() + 1e-30)
        rows = np.flatnonzero(lottery <= chance)
        block = gram(f.X, curvature[rows] / np.minimum(1, chance[rows]), rows)
        solves.append(_factorise(block + f.penalty_matrix, f))
    return lambda g: np.array([solve(row) for solve, row in zip(solves, g, strict=True)])


def exact(f: Objective, residuals: Array) -> Solve:
    """The Hessian itself, with the commonest class held still: the step is Newton's."""
    P, Q = f.probabilities(residuals)
    if f.K == 1:  # log-odds: the first class is already held still
        free, H = np.array([True]), gram(f.X, (P * Q * f.weights)[0]) + f.penalty_matrix
    else:
        free = np.arange(f.K) != np.bincount(f.y, f.weights).argmax()
        H = reduced_hessian(f, P, Q, free)
    solve = _factorise(H, f)

    def newton_step(g: Array) -> Array:
        step = np.zeros_like(g)
        step[free] = solve(g[free].ravel()).reshape(-1, g.shape[1])
        return step

    return newton_step


def reduced_hessian(f: Objective, P: Array, Q: Array, free: Array) -> Array:
    """The Hessian of f in the parameters of the K - 1 free classes, given P and Q = 1 - P."""
    (m, n), k = f.X.shape, f.K - 1
    root, curvature = P[free] * np.sqrt(f.weights), P[free] * Q[free] * f.weights
    H, own = np.zeros((k * n, k * n)), np.zeros((k, n, n))
    for rows in row_blocks(m, min(k * n, 512)):
        X = dense(f.X[rows])
        columns = np.ascontiguousarray(X.T)
        if k > 1:
            V = (root[:, None, rows] * columns).reshape(k * n, -1)
            H -= V @ V.T
        own += ((curvature[:, None, rows] * columns).reshape(k * n, -1) @ X).reshape(k, n, n)
    by_class, each = H.reshape(k, n, k, n), np.arange(k)
    by_class[each, :, each] = own + f.penalty_matrix
    by_class -= f.penalty_matrix[:, None] / f.K  # the penalty is on theta less its mean row
    return H


def choices(f: Objective) -> list[tuple[Preconditioner, float]]:
    """The preconditioners that fit in memory, worst first, each with its cost in iterations.

    The costs are counts of operations, in rough nanoseconds, where 1e5 is Python's overhead. They
    affect only the running time. Renewing the shared matrix gains little, so it is priced high.
    """
    (m, n), K = f.X.shape, f.K
    is_sparse, N = sparse.issparse(f.X), max(1, K - 1) * n
    entries = f.X.nnz * 8 if is_sparse else m * n
    iteration = 1e5 + 4 * m * K + entries * min(4 * K, K + 10) / 20 + 20 * K * n
    menu: list[tuple[Preconditioner, float]] = []
    menu.append(
        (shared, 6 + n**3 / 10 / iteration)
        if "gram" in vars(f) and not is_sparse
        else (diagonal, 3.0)
    )
    if K * n * n <= MAX_PARAMETERS**2:
        block = 1e5 + 6 * m + _sample_size(m, n) * (30 + n * (1.5 + n / 500)) + n**3 / 100
        menu.append((blocks, K * block / iteration))
    if N <= MAX_PARAMETERS:
        hessian = m * N * (2 + (N + 2 * n) / 100) + N**3 / 60 + 10 * N**2
        if K == 1:  # then it is a single block, from all the rows
            hessian = m * n * (1 + n / 500) + n**3 / 100
        menu.append((exact, hessian / iteration))
    return menu


def _sample_size(m: int, n: int) -> int:
    """Enough rows to estimate a block, and more if finding them has cost a pass anyway."""
    return min(m, 1000 + _ROWS_PER_COLUMN * n + m // 12)


def _factorise(M: Array, f: Objective) -> Solve:
    """v -> M^-1 v by Cholesky. M is overwritten, with enough on its diagonal to cover round-off."""
    entries = np.einsum("ii->i", M)
    lift = np.finfo(f.X.dtype).eps * (entries + 1e-30 * entries.max()) + 1e-290
    for _ in range(20):
        entries += lift
        try:
            upper = np.linalg.cholesky(M.T).T  # M.T is M, laid out as LAPACK wants
        except np.linalg.LinAlgError:
            lift *= 10
        else:
            # trsv starts no threads, so SciPy's thread pool never competes with NumPy's.
            upper = upper.astype(f.X.dtype, copy=False)
            trsv = get_blas_funcs("trsv", dtype=upper.dtype)
            return lambda v: trsv(upper, trsv(upper, v, trans=1), overwrite_x=True)
    raise FloatingPointError("the Hessian is not finite")
