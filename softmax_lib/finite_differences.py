"""Checking a formula for a gradient against the function itself."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import arrays
from softmax_lib._checks.arrays import Array


def numerical_gradient(f: Callable[[Array], float], theta: ArrayLike, h: float = 1e-5) -> Array:
    """Central differences (f(theta + h) - f(theta - h)) / 2h, one entry at a time, in float64.

    The default h suits features and parameters of about size 1.
    Derived in :ref:`sec-gradient-check`.

    >>> numerical_gradient(lambda t: t[0] ** 2 + 3 * t[1], [1, 0]).round(6)
    array([2., 3.])
    """
    theta = arrays.real_array(theta, "theta").astype(float)
    h = arrays.positive_number(h, "h")
    slopes = np.empty_like(theta)
    for index in np.ndindex(theta.shape):
        above, below = theta.copy(), theta.copy()
        above[index] += h
        below[index] -= h
        if above[index] == below[index]:
            raise ValueError(f"h = {h} is too small to change the entry {theta[index]} of theta")
        slopes[index] = (f(above) - f(below)) / (above[index] - below[index])
    return slopes


def check_gradient(
    f: Callable[[Array], float],
    claimed_gradient: Callable[[Array], ArrayLike],
    theta: ArrayLike,
    h: float = 1e-5,
) -> float:
    """The relative error ``|a - b| / (|a| + |b|)`` of a claimed gradient a against numerical b.

    It lies between 0 and 1. Expect less than 1e-6 from a right formula. Check at a random theta:
    at a maximum both gradients are mere round-off. Explained in :ref:`sec-gradient-check`.

    >>> check_gradient(lambda t: t @ t, lambda t: 2 * t, [1, 2]) < 1e-6
    True
    >>> round(check_gradient(lambda t: t @ t, lambda t: -2 * t, [1, 2]), 3)
    1.0
    """
    numerical = numerical_gradient(f, theta, h)
    claimed = arrays.float_array(claimed_gradient(np.array(theta, float)), "the gradient")
    if claimed.shape != numerical.shape:
        raise ValueError(f"the gradient has shape {claimed.shape}, but theta has {numerical.shape}")
    for name, values in ("gradient", claimed), ("numerical_gradient", numerical):
        arrays.require(np.isfinite(values), values, name, "only finite values can be compared")
    size = np.linalg.norm(claimed) + np.linalg.norm(numerical)
    return float(np.linalg.norm(claimed - numerical) / size) if size else 0.0
