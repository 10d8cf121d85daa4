"""A change of variables after which the units and origins of the features no longer matter.

Each column is moved to one of its own values and divided by its typical spread. The penalty is
carried along, so the model and its optimum stay exactly what they were.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._matrices import Matrix, column_ranges, constant_column, dense, row_blocks

OUTLIER = 1e3  # in spreads: an entry this far out can hide the curvature of all the other rows
MAX_SPREADS = 1e12  # and one this far out leaves its own score only four digits
_DUST = 1e-10  # beside a column's values, differences this small are round-off and not its spread
_NARROW = 32  # with fewer columns, X is stored by columns: NumPy is slow along short rows
_SAMPLE = 127  # rows from which a centre and a spread are estimated
_GOLDEN = 0.6180339887  # its multiples fall evenly, and in step with no pattern in the rows


class TooFarOut(ValueError):
    """Some entry is past MAX_SPREADS."""


@dataclass(frozen=True)
class Coordinates:
    """Working features, ``[1, X - centre] / spread @ mixing``, and the way back from them."""

    features: Matrix
    #: The penalty on their parameters: an n x n matrix, or its diagonal if it has nothing else.
    penalty: Array
    #: The size of the largest entry, in spreads.
    reach: float
    centre: Array
    spread: Array
    #: The place and value of the constant column that makes up for the centring, if any.
    constant: tuple[int, float] | None
    mixing: Array | None = None
    #: Each column that is a combination of earlier ones, with those columns. It has no feature.
    dependencies: dict[int, list[int]] = field(default_factory=dict)

    def original(self, theta: Array, dust: float = 0) -> Array:
        """Working parameters as parameters for the caller's columns, any intercept first.

        A column smaller than ``dust`` times the largest is taken for round-off, and set to zero.
        """
        theta = theta if self.mixing is None else theta @ self.mixing.T
        if dust:
            theta = theta * (np.abs(theta).max(axis=0) >= dust * np.abs(theta).max())
        theta = theta / self.spread
        if self.constant:
            theta[:, self.constant[0]] -= theta @ self.centre / self.constant[1]
        return theta


def coordinates(data: Examples, l2: float, dtype: Any) -> Coordinates:
    """Centre and scale. Centring needs a constant column that is free of the penalty."""
    first = int(data.intercept)
    constant = (0, 1.0) if first else None if l2 else constant_column(data.X)
    centre, spread = _centre_and_spread(data.X, l2, constant is not None)
    if constant and not first:
        centre[constant[0]], spread[constant[0]] = 0, abs(constant[1])
    penalty = np.append([0] * first, l2 / spread / spread)
    centre, spread = np.append([0] * first, centre), np.append([1] * first, spread)
    A = _standardised(data.X, centre, spread, dtype)
    reach = float(max(A.max(), -A.min()))
    if not reach <= MAX_SPREADS:
        raise _too_far_out(data, centre[first:], spread[first:])
    return Coordinates(A, penalty, reach, centre, spread, constant)


@np.errstate(over="ignore")
def _too_far_out(data: Examples, centre: Array, spread: Array) -> TooFarOut:
    ends = np.array(column_ranges(data.X))
    end, j = np.unravel_index((np.abs(ends - centre) / spread).argmax(), ends.shape)
    return TooFarOut(
        f"column {data.name(int(j))!r} of X holds {ends[end, j]:.3g}, which is more than "
        f"{MAX_SPREADS:.0e} times the spread of its other values, about {spread[j]:.0e}. If that "
        "is a code for a gap, fill in or drop those rows. If it is a real value, clip or round "
        "the column, or take logarithms"
    )


def _centre_and_spread(X: Matrix, l2: float, centred: bool) -> tuple[Array, Array]:
    """A value near zero and a small distance from it, so that outliers can move neither.

    Subtracting the value nearest zero costs no entry its digits, and keeps a sparse column sparse.
    """
    m, n = X.shape
    rows = np.arange(m) if m <= _SAMPLE else (np.arange(_SAMPLE) * _GOLDEN % 1 * m).astype(int)
    is_sparse = sparse.issparse(X)
    full = np.flatnonzero(np.bincount(X.indices) > m / 2) if is_sparse else np.arange(n)
    sample, each = dense(X[rows][:, full]).astype(float), np.arange(len(full))
    centre, spread = np.zeros(n), np.zeros(n)
    centre[full] = sample[np.abs(sample).argmin(axis=0), each] * centred
    distances = np.sort(np.abs(sample - centre[full]), axis=0)
    distances[1:] *= distances[1:] > distances[:-1]  # a code counts once, however common it is
    distances.sort(axis=0)
    zeros = (distances == 0).sum(axis=0)
    spread[full] = distances[(3 * zeros + len(rows) - 1) // 4, each]  # the rest's lower quartile
    size = np.abs(centre)
    size[full] += np.minimum(1, distances[-1])
    if len(rare := np.flatnonzero(spread == 0)):
        spread[rare] = _least_distances(X, rare, centre)
    # A column that is small beside the penalty gets a small weight, whatever its values.
    spread = np.maximum(spread, np.maximum(_DUST * size, np.sqrt(l2 / m)))
    return centre, np.ldexp(0.5, np.frexp(spread)[1])  # a power of two divides exactly


def _least_distances(X: Matrix, columns: Array, centre: Array) -> Array:
    """How near each of these columns comes to its centre without being there, or else 0."""
    if sparse.issparse(X):
        least, distances = np.full(X.shape[1], np.inf), np.abs(X.data - centre[X.indices])
        np.minimum.at(least, X.indices, np.where(distances > 0, distances, np.inf))
        least = least[columns]
    else:
        distances = np.abs(X[:, columns] - centre[columns])
        least = distances.min(axis=0, where=distances > 0, initial=np.inf)
    return np.where(least < np.inf, least, 0)


@np.errstate(over="ignore", invalid="ignore")
def _standardised(X: Matrix, centre: Array, spread: Array, dtype: Any) -> Matrix:
    """[1, X - centre] / spread: the one copy of X that a fit makes."""
    (m, n), first = X.shape, len(centre) - X.shape[1]
    if sparse.issparse(X):
        ones = sparse.csr_array(np.ones((m, 1)))
        A = sparse.hstack([ones, X], format="csr") if first else X.astype(float)
        if centre.any():
            A = A - ones @ sparse.csr_array(centre[None])
        return sparse.csr_array(
            ((A.data / spread[A.indices]).astype(dtype), A.indices, A.indptr), A.shape
        )
    order: Any = "F" if n < _NARROW else "C"
    A = np.empty((m, first + n), dtype, order=order)
    A[:, :first] = 1
    for rows in row_blocks(m, n, 1 << 15):
        part = np.subtract(X[rows], centre[first:], order=order)
        part *= 1 / spread[first:]
        A[rows, first:] = part
    return A
