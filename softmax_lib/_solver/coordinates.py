"""A change of variables after which the units and origins of the features no longer matter.

Each column is moved to its median and divided by its typical spread, and a column that nearly
repeats earlier ones is replaced by the part of it that is new. The penalty is carried along, so
the model and its optimum stay exactly what they were.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import column_ranges
from softmax_lib._solver.objective import (
    MANY_CLASSES,
    WEAK,
    Matrix,
    Objective,
    dense,
    gram,
    row_blocks,
)

MAX_GRAM = 2000  # the most columns that are all compared with each other
OUTLIER = 1e3  # a row this many typical spreads long is an outlier
_FIRM = 1e5  # the most by which a column's sum of squares exceeds a penalty that holds it firmly
_SAMPLE = 127  # rows from which the medians are estimated


@dataclass
class Coordinates:
    """The working features are ``[1, X - centre] / spread @ mixing``; the 1 is optional."""

    intercept: bool
    centre: Array
    spread: Array
    #: A sparse square matrix, or None for the identity.
    mixing: Matrix = None
    #: The working columns that were exact combinations of others, and are now zero.
    dependent: list[int] = field(default_factory=list)
    #: Whether some row is far longer than the rest.
    outliers: bool = False
    #: The place and value of the constant column that makes up for the centring, if any.
    constant: tuple[int, float] | None = None

    def original(self, theta: Array, tidy: bool = False) -> Array:
        """Working parameters as parameters for the caller's columns, any intercept first.

        ``tidy`` sets to zero the columns that hold only round-off.
        """
        theta = theta.astype(float)
        if self.mixing is not None:
            theta = (self.mixing @ theta.T).T
        if self.dependent:  # of all the equally good answers, choose the shortest
            first = int(self.intercept)
            null = self.mixing[:, self.dependent]
            shares = splu((null[first:].T @ null[first:]).tocsc())
            theta -= (null @ shares.solve(null[first:].T @ theta[:, first:].T)).T
        if tidy:
            theta[:, np.abs(theta).max(axis=0) < 1e-13 * np.abs(theta).max()] = 0
        theta /= self.spread
        if self.constant:
            theta[:, self.constant[0]] -= theta @ self.centre / self.constant[1]
        return theta


def working_objective(
    X: Matrix,
    y: Array,
    weights: Array,
    K: int,
    l2: float,
    intercept: bool,
    *,
    single: bool = False,
    shorten_outliers: bool = False,
) -> tuple[Objective, Coordinates]:
    """The objective in working coordinates, and the way back.

    ``single`` allows float32 if the data can bear it. ``shorten_outliers`` scales long rows down,
    which changes the fit but not whether the classes are separated.
    """
    m, n = X.shape
    constant = (0, 1.0) if intercept else None if l2 else constant_column(X)
    centre, spread = _centre_and_spread(X, constant is not None)
    if constant and not intercept:  # the caller's own column of ones serves as well
        centre[constant[0]], spread[constant[0]] = 0, abs(constant[1])
    spread = np.maximum(spread, np.sqrt(l2 / m))
    spread = np.ldexp(0.5, np.frexp(np.where(spread > 0, spread, 1))[1])  # 2^k divides exactly
    penalty = l2 / spread / spread
    if intercept:
        centre, spread, penalty = (
            np.concatenate([[first], rest])
            for first, rest in [(0, centre), (1, spread), (0, penalty)]
        )
    where = Coordinates(intercept, centre, spread, constant=constant)
    # Under a weak penalty, a direction can have less curvature than float32 is able to see.
    single = single and penalty[int(intercept) :].min(initial=1) >= WEAK
    single = single and weights.min() > 1e-6 * weights.max()

    if single and not sparse.issparse(X) and n <= MAX_GRAM:  # the usual case needs no float64 copy
        A = _standardised(X, where, np.float32)
        if max(A.max(), -A.min()) < OUTLIER:
            f = Objective(A, y, weights.astype(A.dtype), K, penalty.astype(A.dtype))
            firm = (penalty > 1e-4 * f.gram.diagonal())[int(intercept) :].all()
            if firm or not _repeats(f.gram + f.penalty_matrix, 1e-4).any():
                return f, where
            del f
        del A

    A = _standardised(X, where, np.float64)
    largest = max(A.max(), -A.min())
    if not largest < 1e140:
        raise ValueError("a column of X spans more than 140 orders of magnitude: look for outliers")
    where.outliers = largest >= OUTLIER
    if where.outliers and shorten_outliers:
        lengths = np.maximum(1, np.sqrt(squares(A, axis=1) / A.shape[1]))
        A = sparse.diags_array(1 / lengths) @ A
    if sparse.issparse(A) and n > m and K >= MANY_CLASSES:
        A = A.tocsc()  # products then jump about in the smaller array, m x K and not n x K
    f = Objective(A, y, weights, K, penalty)
    sizes = squares(A, axis=0)
    comparable = not sparse.issparse(X) and n <= MAX_GRAM
    if comparable or not (sizes <= _FIRM * penalty)[int(intercept) :].all():
        _remove_repeats(f, where, sizes)
        single = single and comparable  # or else repeats may still be hidden
    if single and not (where.outliers or f.weak):
        f = Objective(f.X.astype("f4"), y, weights.astype("f4"), K, f.penalty.astype("f4"))
    return f, where


def constant_column(X: Matrix) -> tuple[int, float] | None:
    """The place and value of the first column that is constant and not zero."""
    low, high = column_ranges(X)
    return next(((int(j), low[j]) for j in np.flatnonzero((low == high) & (low != 0))), None)


def _centre_and_spread(X: Matrix, intercept: bool) -> tuple[Array, Array]:
    """Medians, which no outlier can move, and which are zero for a column that is mostly zero."""
    m, n = X.shape
    rows = np.arange(m) if m <= _SAMPLE else (np.arange(_SAMPLE) * 0.6180339887 % 1 * m).astype(int)
    if sparse.issparse(X):
        counts = np.bincount(X.indices, X.data != 0, n)
        logs = np.log2(np.abs(X.data, dtype=float), where=X.data != 0, out=np.zeros(X.nnz))
        centre, spread = np.zeros(n), 2 ** (np.bincount(X.indices, logs, n) / np.maximum(counts, 1))
        full = np.flatnonzero(counts > m / 2)
        if len(full):
            centre[full], spread[full] = _centre_and_spread(X[rows][:, full].toarray(), intercept)
            for j in full[spread[full] == 0]:
                spread[j] = np.abs(X[:, [j]].toarray() - centre[j]).max()
        return centre, spread
    sample = X[rows].astype(float, copy=False)
    centre = np.sort(sample, axis=0)[len(rows) // 2] if intercept else np.zeros(n)
    distances = np.sort(np.abs(sample - centre), axis=0)
    zeros = (distances == 0).sum(axis=0)
    spread = distances[(zeros + len(rows) - 1) // 2, np.arange(n)]  # the median of the rest
    unseen = np.flatnonzero(spread == 0)
    for block in row_blocks(m if len(unseen) else 0, n):
        furthest = np.abs(X[block, unseen] - centre[unseen]).max(axis=0)
        spread[unseen] = np.maximum(spread[unseen], furthest)
    return centre, spread


@np.errstate(over="ignore")
def _standardised(X: Matrix, where: Coordinates, dtype: Any) -> Matrix:
    """[1, X - centre] / spread: the one copy of X that a fit makes."""
    (m, n), first = X.shape, int(where.intercept)
    if sparse.issparse(X):
        ones = sparse.csr_array(np.ones((m, 1)))
        A = sparse.hstack([ones, X], format="csr") if first else X.astype(dtype)
        if where.centre.any():
            A = A - ones @ sparse.csr_array(where.centre[None])
        A.data /= where.spread[A.indices]
        return A
    A = np.empty((m, first + n), dtype, order="F" if n < 32 else "C")
    A[:, :first] = 1
    centre, shrink = where.centre[first:], 1 / where.spread[first:]
    for block in row_blocks(m, n, 1 << 15):
        part = np.subtract(X[block], centre, order="F" if n < 32 else "C")
        part *= shrink
        A[block, first:] = part
    return A


def squares(A: Matrix, axis: int) -> Array:
    """The sum of squares of each column (axis 0) or row (axis 1)."""
    if sparse.issparse(A):
        return A.power(2).sum(axis=axis)
    return np.einsum("ij,ij->i" if axis else "ij,ij->j", A, A)


def _repeats(G: Array, threshold: float) -> Array:
    """Which columns have 1 - R^2 below the threshold when regressed on the earlier ones.

    That number is the pivot of a Cholesky factorisation of their Gram matrix, over its diagonal.
    """
    limits = threshold * G.diagonal()
    try:
        if (np.linalg.cholesky(G.T).diagonal() ** 2 > limits).all():
            return np.zeros(len(G), bool)
    except np.linalg.LinAlgError:
        pass
    L = np.zeros_like(G)
    for j in range(len(G)):
        column = G[j:, j] - L[j:, :j] @ L[j, :j]
        if column[0] > limits[j]:
            L[j:, j] = column / np.sqrt(column[0])
    return L.diagonal() == 0


def _remove_repeats(f: Objective, where: Coordinates, sizes: Array) -> None:
    """Gram-Schmidt on just the columns that need it, counting the penalty as extra rows of X."""
    (m, n), penalty, is_sparse = f.X.shape, f.penalty, sparse.issparse(f.X)
    columns = np.arange(n)
    if n > MAX_GRAM:  # compare only the columns over which the penalty has least hold
        loose = np.flatnonzero(sizes > _FIRM * penalty)
        columns = np.sort(loose[np.argsort(-sizes[loose])[: min(200, n // 10)]])
    T, dead = np.eye(len(columns)), np.zeros(len(columns), bool)
    rounding = (
        2 * np.finfo(float).eps * (np.sqrt(sizes) + np.sqrt(m) * abs(where.centre) / where.spread)
    )
    changed = False
    for _ in range(12):
        A = f.X if len(columns) == n else f.X[:, columns]
        held = penalty[columns, None] * T
        G = (f.gram if A is f.X else gram(A, f.weights)) + T.T @ held
        flagged = _repeats(G, 1e-9 if is_sparse else 1e-4)
        kept, repeats = np.flatnonzero(~flagged & ~dead), np.flatnonzero(flagged & ~dead)
        if not len(repeats):
            break
        changed, unit = True, 1 / np.sqrt(G.diagonal()[kept, None])
        inverse = np.linalg.inv(G[np.ix_(kept, kept)] * unit * unit.T) * unit * unit.T
        for batch in row_blocks(len(repeats), m):
            js = repeats[batch]
            new, B = dense(A[:, js]), np.zeros((len(T), len(js)))
            for _ in range(3):  # each repetition removes the round-off of the one before
                overlap = A.T @ (f.weights[:, None] * new) + held.T @ T[:, js]
                B[kept] = inverse @ overlap[kept]
                new, T[:, js] = new - A @ B, T[:, js] - T @ B
            noise = np.linalg.norm(new, axis=0) <= rounding[columns] @ abs(T[:, js])
            new[:, noise] = 0
            exact = T[:, js[noise]]
            T[:, js[noise]] = np.where(abs(exact) > 1e-13 * abs(exact).max(axis=0), exact, 0)
            size = np.sqrt((f.weights @ new**2 + penalty[columns] @ T[:, js] ** 2) / m)
            dead[js] = noise & (size < 1e-13)
            size[dead[js]] = 1
            T[:, js] /= size
            f.X = _with_columns(f.X, columns[js], new / size)
        vars(f).pop("gram", None)
    where.dependent = columns[dead].tolist()
    if changed:
        place = sparse.eye_array(n, format="csc")[:, columns]
        rest = sparse.eye_array(n) - place @ place.T
        where.mixing = (rest + place @ sparse.csr_array(T) @ place.T).tocsr()
        alive = where.mixing @ sparse.diags_array(1.0 - np.isin(np.arange(n), where.dependent))
        f.penalty = alive.T @ sparse.diags_array(penalty) @ alive
        # A column of zeros gets a penalty of its own, which holds its parameters at zero.
        f.penalty = (f.penalty + place @ sparse.diags_array(1.0 * dead) @ place.T).tocsr()


def _with_columns(A: Matrix, columns: Array, values: Array) -> Matrix:
    if not sparse.issparse(A):
        A[:, columns] = values
        return A
    place = sparse.eye_array(A.shape[1], format="csr")[columns]
    return (A - A[:, columns] @ place + sparse.csr_array(values) @ place).tocsr()
