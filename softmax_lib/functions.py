"""The sigmoid, softmax and log-sum-exp, accurate for every real input.

Floating-point input keeps its type, and integers give float64. A score of ``-inf`` rules a class
out, a single ``+inf`` makes its class certain, and a NaN spoils only its own row. The line with
an ``@`` above each function sees to all that, so that its body can be the formula.

By default the K scores of one example lie along the last axis. ``keepdims=True`` leaves a row's
maximum or sum as a column, so that NumPy applies it to every entry of that row.
"""

import numpy as np

from softmax_lib._blocking import Axis, along_an_axis, entry_by_entry
from softmax_lib._checks.arrays import Array


@entry_by_entry
def sigmoid(z: Array) -> Array:
    """The probability 1 / (1 + exp(-z)) whose log-odds are z, entry by entry.

    Derived in :ref:`sec-sigmoid`.

    >>> sigmoid([-1000, 0, 2]).round(3)
    array([0.   , 0.5  , 0.881])
    """
    # For negative z we use the equal form exp(z) / (1 + exp(z)), so that nothing can overflow.
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


@along_an_axis()
def softmax(z: Array, axis: Axis = -1) -> Array:
    """The probabilities exp(z) / sum(exp(z)) along an axis.

    A row that is all ``-inf``, or has two ``+inf``, has no such probabilities and raises
    ``ValueError``. Derived in :ref:`sec-softmax-k`, and made safe in :ref:`sec-max-shift`.

    >>> softmax([2, 1, 0]).round(3)
    array([0.665, 0.245, 0.09 ])
    """
    # Subtracting a row's largest score changes no probability, and keeps exp from overflowing.
    powers = np.exp(z - z.max(axis, keepdims=True))
    powers /= powers.sum(axis, keepdims=True)
    return powers


@along_an_axis()
def log_softmax(z: Array, axis: Axis = -1) -> Array:
    """The log-probabilities z - logsumexp(z), accurate even where softmax rounds to 0 or 1.

    Refuses the same rows as :func:`softmax`. Derived in :ref:`sec-log-softmax`, and made
    accurate in :ref:`sec-log1p`.

    >>> log_softmax([0, -1000])
    array([    0., -1000.])
    """
    gaps = z - z.max(axis, keepdims=True)
    return gaps - _log_of_sum(np.exp(gaps), axis)


@along_an_axis(one_value_per_row=True)
def logsumexp(z: Array, axis: Axis = -1) -> Array:
    """The smooth maximum ln(sum(exp(z))) along an axis.

    Derived in :ref:`sec-log-sum-exp`, and made safe in :ref:`sec-max-shift`.

    >>> print(logsumexp([1000, 1000]).round(3))
    1000.693
    """
    top = z.max(axis, keepdims=True)
    return top.squeeze(axis) + _log_of_sum(np.exp(z - top), axis).squeeze(axis)


def _log_of_sum(powers: Array, axis: Axis) -> Array:
    """ln(sum(powers)) for rows whose largest entry is 1.

    Adding tiny powers to that 1 would round them away. So we add up the others, and use
    log1p(others), which is ln(1 + others) without the addition.
    """
    ones = powers == 1  # True counts as 1, and False as 0
    ties = ones.sum(axis, keepdims=True, dtype=powers.dtype) - 1
    others = (powers - ones).sum(axis, keepdims=True) + ties
    return np.log1p(others)
