"""The sigmoid, softmax and log-sum-exp, accurate for every real input.

Floating-point input keeps its type, and integers give float64. A score of ``-inf`` rules a class
out, a single ``+inf`` makes its class certain, and a NaN spoils only its own row.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks.arrays import Array, float_array, real_array

Axis = int | tuple[int, ...] | None

_BLOCK = 1 << 15  # entries worked on at a time, few enough to stay in the processor's cache
_SHORT_ROW = 64  # below this length NumPy sums down columns much faster than along rows
_MODERATE = 30  # scores smaller than this need no shift: even float32 holds exp(60) with ease


def sigmoid(z: ArrayLike) -> Array:
    """The probability 1 / (1 + exp(-z)) whose log-odds are z, entry by entry.

    Derived in :ref:`sec-sigmoid`.

    >>> sigmoid([-1000, 0, 2]).round(3)
    array([0.   , 0.5  , 0.881])
    """
    given = real_array(z, "z")
    z = float_array(given, "z")
    with np.errstate(under="ignore"):
        small = np.exp(-np.abs(z))
        return _like(given, np.where(z >= 0, 1, small) / (1 + small))


def softmax(z: ArrayLike, axis: Axis = -1) -> Array:
    """The probabilities exp(z) / sum(exp(z)) along an axis.

    A row that is all ``-inf``, or has two ``+inf``, has no such probabilities and raises
    ``ValueError``. Derived in :ref:`sec-softmax-k`, and made safe in :ref:`sec-max-shift`.

    >>> softmax([2, 1, 0]).round(3)
    array([0.665, 0.245, 0.09 ])
    """
    return _apply(_softmax, z, axis)


def log_softmax(z: ArrayLike, axis: Axis = -1) -> Array:
    """The log-probabilities z - logsumexp(z), accurate even where softmax rounds to 0 or 1.

    Refuses the same rows as :func:`softmax`. Derived in :ref:`sec-log-softmax`.

    >>> log_softmax([0, -1000])
    array([    0., -1000.])
    """
    return _apply(_log_softmax, z, axis)


def logsumexp(z: ArrayLike, axis: Axis = -1) -> Array:
    """The smooth maximum ln(sum(exp(z))) along an axis.

    Derived in :ref:`sec-log-sum-exp`, and made safe in :ref:`sec-max-shift`.

    >>> print(logsumexp([1000, 1000]).round(3))
    1000.693
    """
    return _apply(_logsumexp, z, axis).squeeze(axis)[()]


def _softmax(z: Array, axis: Axis) -> Array:
    moderate = z.dtype.char in "fd" and np.maximum.reduce(abs(z), None, initial=0) < _MODERATE
    powers = np.exp(z if moderate else _shift(z, axis)[0])
    powers /= np.add.reduce(powers, axis, keepdims=True)
    return powers


def _log_softmax(z: Array, axis: Axis) -> Array:
    gaps, _ = _shift(z, axis)
    gaps -= _log_sum(gaps, axis)
    return gaps


def _logsumexp(z: Array, axis: Axis) -> Array:
    gaps, top = _shift(z, axis, allow_infinite_ties=True)
    return top + _log_sum(gaps, axis)


def _log_sum(gaps: Array, axis: Axis) -> Array:
    """ln(sum(exp(gaps))), with the largest term, which is 1, kept out of the sum for log1p."""
    largest = gaps == 0
    powers = np.exp(gaps)
    powers -= largest
    others = np.add.reduce(powers, axis, keepdims=True)
    if np.count_nonzero(largest) != others.size or np.count_nonzero(np.isnan(others)):
        others += largest.sum(axis, keepdims=True) - 1  # ties: only one of the 1s is kept out
    return np.log1p(others)


def _shift(z: Array, axis: Axis, allow_infinite_ties: bool = False) -> tuple[Array, Array]:
    """z - max(z), as a new array of floats, and max(z)."""
    if z.dtype.kind != "f":  # subtract before converting: float64 cannot hold every integer
        top = z.max(axis, keepdims=True)
        return 0.0 - (top.astype(np.uint64) - z.astype(np.uint64)), top
    z = z.astype(np.float32) if z.itemsize < 4 else z
    top = np.maximum.reduce(z, axis, keepdims=True)
    gaps = z - top
    if np.count_nonzero(np.isinf(top)):
        largest = z == top
        gaps[largest] = 0  # inf - inf gave NaN
        undefined = (top == -np.inf) | (np.isinf(top) & (largest.sum(axis, keepdims=True) > 1))
        if undefined.any() and not allow_infinite_ties:
            where = np.argwhere(undefined.squeeze(axis))[0].tolist()
            row = f"row {where[0] if len(where) == 1 else tuple(where)}" if where else "the row"
            fault = "is all -inf" if top[undefined][0] < 0 else "has more than one +inf"
            raise ValueError(f"{row} of z {fault}, so its probabilities are undefined")
    return gaps, top


@np.errstate(over="ignore", under="ignore", invalid="ignore", divide="ignore")
def _apply(formula: Callable[[Array, Axis], Array], z: ArrayLike, axis: Axis) -> Array:
    """Check z, then evaluate the formula on it, a block of rows at a time if it is large."""
    z = real_array(z, "z")
    if z.ndim == 0 or (z.size == 0 and z.sum(axis).size):
        raise ValueError(f"z needs one score per class along the axis, but its shape is {z.shape}")
    if z.size < 512 or z.ndim == 1 or axis not in (-1, z.ndim - 1) or not z.flags.c_contiguous:
        return _like(z, formula(z, axis))
    K = z.shape[-1]
    rows, height = z.reshape(-1, K), max(1, _BLOCK // K)
    try:
        for start in range(0, len(rows), height):
            block = rows[start : start + height]
            values = _like(z, formula(np.asfortranarray(block) if K < _SHORT_ROW else block, -1))
            if start == 0:
                result = np.empty((len(rows), values.shape[1]), values.dtype)
            result[start : start + height] = values
        return result.reshape(*z.shape[:-1], -1)
    except ValueError:
        pass
    return formula(z, axis)  # raises again, counting rows from the start of z, not of the block


def _like(given: Array, result: Array) -> Array:
    """The result in the floating-point type that the caller gave, if they gave one."""
    return result.astype(given.dtype, copy=False) if given.dtype.kind == "f" else result
