"""All that stands between a caller's scores and the formulas in functions.py.

A formula there may assume an array of float32 or wider, in which each row's largest score is
finite. `along_an_axis` makes that so, and gives it a large array a block of rows at a time.
"""

from collections.abc import Callable
from functools import wraps
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks.arrays import Array, float_array, real_array

Axis = int | tuple[int, ...] | None
Formula = Callable[[Array, Axis], Array]

_SMALL = 512  # entries, below which cutting an array into blocks costs more than it saves
_BLOCK = 1 << 15  # entries worked on at a time, few enough to stay in the processor's cache
_SHORT_ROW = 64  # below this length NumPy sums down columns much faster than along rows


class OfScores(Protocol):
    def __call__(self, z: ArrayLike, axis: Axis = -1) -> Array: ...


def entry_by_entry(formula: Callable[[Array], Array]) -> Callable[[ArrayLike], Array]:
    """Let a formula for floats take any real numbers."""

    @wraps(formula)
    @np.errstate(under="ignore")
    def function(z: ArrayLike) -> Array:
        given = real_array(z, "z")
        return _like(given, formula(float_array(given, "z")))

    return function


def along_an_axis(*, one_value_per_row: bool = False) -> Callable[[Formula], OfScores]:
    """Let a formula for rows of floats take any real scores, infinite ones included.

    Adding a constant to a row must leave the formula's values as they were or, if it gives
    ``one_value_per_row``, add the same constant to that value.
    """

    def decorate(formula: Formula) -> OfScores:
        @wraps(formula)
        @np.errstate(all="ignore")
        def function(z: ArrayLike, axis: Axis = -1) -> Array:
            z = real_array(z, "z")
            if z.ndim == 0 or (z.size == 0 and z.sum(axis).size):
                raise ValueError(
                    f"z needs one score per class along the axis, but its shape is {z.shape}"
                )
            if z.dtype.kind == "f":
                result = _in_blocks(formula, z if z.itemsize > 2 else z.astype(np.float32), axis)
                if not np.count_nonzero(np.isnan(result)):  # an infinite maximum gives inf - inf
                    return result.astype(z.dtype, copy=False)
            gaps, top = _exact_gaps(z, axis)
            if one_value_per_row:
                return _like(z, top.squeeze(axis) + _in_blocks(formula, gaps, axis))
            _refuse_infinite_ties(gaps, top, axis)
            return _like(z, _in_blocks(formula, gaps, axis))

        return function

    return decorate


def _exact_gaps(z: Array, axis: Axis) -> tuple[Array, Array]:
    """z - max(z) as floats, and max(z), where plain subtraction would wrap round or give NaN."""
    top = z.max(axis, keepdims=True)
    if z.dtype.kind != "f":  # subtract before converting: float64 cannot hold every integer
        return 0.0 - (top.astype(np.uint64) - z.astype(np.uint64)), top
    return np.where(z == top, 0, float_array(z, "z") - top), top


def _refuse_infinite_ties(gaps: Array, top: Array, axis: Axis) -> None:
    """Raise, naming the first row that has no probabilities."""
    tied = (gaps == 0).sum(axis, keepdims=True) > 1
    undefined = (top == -np.inf) | ((top == np.inf) & tied)
    if undefined.any():
        where = np.argwhere(undefined.squeeze(axis))[0].tolist()
        row = f"row {where[0] if len(where) == 1 else tuple(where)}" if where else "the row"
        fault = "is all -inf" if top[undefined][0] < 0 else "has more than one +inf"
        raise ValueError(f"{row} of z {fault}, so its probabilities are undefined")


def _in_blocks(formula: Formula, z: Array, axis: Axis) -> Array:
    """formula(z, axis), a block of rows at a time if that is faster."""
    if z.size < _SMALL or z.ndim == 1 or axis not in (-1, z.ndim - 1) or not z.flags.c_contiguous:
        return formula(z, axis)
    K = z.shape[-1]
    rows, height = z.reshape(-1, K), max(1, _BLOCK // K)
    for start in range(0, len(rows), height):
        block = rows[start : start + height]
        values = formula(np.asfortranarray(block) if K < _SHORT_ROW else block, -1)
        if start == 0:
            result = np.empty((len(rows), *values.shape[1:]), values.dtype)
        result[start : start + height] = values
    return result.reshape(z.shape[:-1] + values.shape[1:])


def _like(given: Array, result: Array) -> Array:
    """The result in the floating-point type that the caller gave, if they gave one."""
    return result.astype(given.dtype, copy=False) if given.dtype.kind == "f" else result
