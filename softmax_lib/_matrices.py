"""Operations that work alike on a dense matrix and on a sparse one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array

Matrix = Any  # a NumPy array or a SciPy sparse array

_NEARLY_EMPTY = 0.02  # in a fuller matrix, products are quicker with the zeros filled in


def dense(X: Matrix) -> Array:
    """A small piece of a matrix, as a NumPy array."""
    return X.toarray() if sparse.issparse(X) else X


def row_blocks(m: int, width: int, entries: int = 1 << 19) -> Iterator[slice]:
    """Slices of m rows, each so short that a temporary array of this width stays small."""
    height = max(1, entries // max(1, width))
    return (slice(start, start + height) for start in range(0, m, height))


def column_ranges(X: Matrix) -> tuple[Array, Array]:
    """The least and the greatest value in each column."""
    return dense(X.min(axis=0)).ravel().astype(float), dense(X.max(axis=0)).ravel().astype(float)


def squares(X: Matrix, axis: int) -> Array:
    """The sum of squares of each column (axis 0) or row (axis 1)."""
    if sparse.issparse(X):
        return X.power(2).sum(axis=axis)
    return np.einsum("ij,ij->i" if axis else "ij,ij->j", X, X)


def gram(X: Matrix, weights: Array) -> Array:
    """X' diag(weights) X, dense and in the type of X."""
    m, n = X.shape
    if sparse.issparse(X) and X.nnz < _NEARLY_EMPTY * m * n:
        return (X.T @ (sparse.diags_array(weights) @ X)).toarray()
    total = np.zeros((n, n), X.dtype)
    for rows in row_blocks(m, min(n, 256)):
        part = dense(X[rows]) * np.sqrt(weights[rows, None])
        total += part.T @ part
    return total


def constant_column(X: Matrix) -> tuple[int, float] | None:
    """The place and value of the first column that is constant and not zero."""
    low, high = column_ranges(X)
    return next(((int(j), low[j]) for j in np.flatnonzero((low == high) & (low != 0))), None)
