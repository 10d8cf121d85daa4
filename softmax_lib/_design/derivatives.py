"""Derivatives of whatever a formula does to a variable, by finite differences."""

from collections.abc import Callable

import numpy as np

from softmax_lib._checks.arrays import Array

_SHRINK = 16  # each finite difference is this much shorter than the last; a power of 2 is exact
_TRIES = 14  # enough to come down from a variable's range to the round-off in it
_AGREED = 1e-5  # when two estimates are this close, the shorter step has far less error still
_ROUND_OFF = 8 * np.finfo(float).eps


@np.errstate(all="ignore")
def derivatives(f: Callable[[Array], Array], x: Array) -> Array | None:
    """The derivative of each row of f by its own x, or None if there is a jump or no finite slope.

    Each row takes shorter and shorter steps until two estimates agree. No step leaves the range of
    x, beyond which a logarithm or a spline may not exist.
    """
    if x.min() == x.max():
        return None
    h = 2.0 ** np.floor(np.log2(np.ptp(x) / _SHRINK))
    longer, _ = _parabola_slopes(f, x, h)
    result, waiting = np.zeros_like(longer), np.ones(longer.shape, bool)
    for _ in range(_TRIES):
        h /= _SHRINK
        shorter, noise = _parabola_slopes(f, x, h)
        gap, size = np.abs(shorter - longer), np.abs(shorter)
        agreed = gap <= _AGREED * (size + _typical(size)) + noise
        agreed &= waiting & (h > _ROUND_OFF * np.abs(x))[:, None]
        # The errors go as h^2, so the two can be combined, unless they differ by round-off alone.
        best = np.where(gap <= noise, longer, shorter + (shorter - longer) / (_SHRINK**2 - 1))
        result[agreed], longer = best[agreed], shorter
        waiting &= ~agreed
        if not waiting.any():
            return result if result.any(axis=0).all() else None  # a flat column moves in jumps
    return None


def _typical(size: Array) -> Array:
    """Each column's mean, leaving out what is undefined."""
    return np.where(np.isfinite(size), size, 0).mean(axis=0)


def _parabola_slopes(f: Callable[[Array], Array], x: Array, h: float) -> tuple[Array, Array]:
    """The slopes at x of parabolas through three nearby points, and the round-off in them."""
    low, high = x.min(), x.max()
    middle = np.clip(x, low + h, high - h)
    left, right = f(np.maximum(middle - h, low)), f(np.minimum(middle + h, high))
    bend = (right - 2 * f(middle) + left) / h**2
    slopes = (right - left) / (2 * h) + (x - middle)[:, None] * bend
    return slopes, _ROUND_OFF * np.abs(right) / h
