"""With more columns than rows, the penalised optimum is a combination of the rows of X.

So X can be replaced by its coordinates in an orthonormal basis, which keeps the penalty as it is.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import linalg, sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._matrices import Matrix

Widen = Callable[[Array], Array]

_MAX_ROWS = 2000  # beyond this, finding the basis takes longer than the steps that it saves


def narrowed(data: Examples) -> tuple[Examples, Widen]:
    """The same problem in fewer columns, if that pays, and the way back for its parameters."""
    (m, n), first = data.X.shape, int(data.intercept)
    if sparse.issparse(data.X) and m < n:
        basis, centre = _rare_columns_merged(data.X), np.zeros(n)
        X = data.X @ basis
    elif 2 * m < n and m <= _MAX_ROWS:
        centre = data.X[np.abs(data.X).argmin(axis=0), np.arange(n)].astype(float) * first
        X, basis = _span_of_the_rows(data.X - centre)
    else:
        return data, lambda theta: theta

    def widen(theta: Array) -> Array:
        coef = (basis @ theta[:, first:].T).T
        return np.column_stack([theta[:, 0] - coef @ centre, coef]) if first else coef

    return replace(data, X=X), widen


def _span_of_the_rows(X: Array) -> tuple[Array, Array]:
    order = np.argsort(-np.abs(X).max(axis=0))  # largest first, so QR keeps the smallest's digits
    basis, R = linalg.qr(X[:, order].T, overwrite_a=True, mode="economic", check_finite=False)
    return R.T, basis[np.argsort(order)]


def _rare_columns_merged(X: Matrix) -> Matrix:
    """The columns that just one row uses act as a single column. In text, most words are such."""
    (m, n), entries = X.shape, X.tocoo()
    uses = np.bincount(entries.col, minlength=n)
    common, alone = np.flatnonzero(uses > 1), (uses[entries.col] == 1) & (entries.data != 0)
    common = common[np.argsort(-uses[common])]  # a regular pattern makes products quicker
    rows, values = entries.row[alone], entries.data[alone].astype(float)
    lengths = np.zeros(m)
    np.hypot.at(lengths, rows, values)
    merged = len(common) + np.cumsum(lengths > 0)[rows] - 1
    places = np.append(common, entries.col[alone]), np.append(np.arange(len(common)), merged)
    return sparse.csr_array(
        (np.append(np.ones(len(common)), values / lengths[rows]), places),
        shape=(n, max(1, len(common) + np.count_nonzero(lengths))),
    )
