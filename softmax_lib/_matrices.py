"""Operations that work alike on a dense matrix and on a sparse one."""

from collections.abc import Iterator
from typing import Any

from scipy import sparse

from softmax_lib._checks.arrays import Array

Matrix = Any  # a NumPy array or a SciPy sparse array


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
