"""Maximum-likelihood parameters in one call, in the notation of the early chapters.

``X`` carries its own column of ones, and the result is a plain array. The units and origins of
the columns do not matter, and separated classes raise :class:`SeparationError`.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks.arrays import Array

if TYPE_CHECKING:
    from softmax_lib._checks.frames import Examples


def fit_softmax(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Array:
    """The K x n matrix theta that maximises the log-likelihood. Its rows sum to zero.

    First used in :ref:`sec-five-gaussians`.

    >>> from softmax_lib import softmax
    >>> theta = fit_softmax([[1], [1], [1], [1]], [0, 0, 1, 2])
    >>> softmax(theta @ [1]).round(3)
    array([0.5 , 0.25, 0.25])
    """
    return _maximum(_examples(X, y, sample_weight))


def fit_logistic(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Array:
    """The n parameters of logistic regression, for labels 0 and 1: p = sigmoid(X @ theta).

    First used in :ref:`sec-intercept`.

    >>> fit_logistic([[1], [1], [1]], [0, 1, 1]).round(3)  # ln 2, for odds of 2 to 1
    array([0.693])
    """
    theta = _maximum(_examples(X, y, sample_weight, n_classes=2))
    return theta[1] - theta[0]


def fit_one_vs_rest(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Array:
    """K logistic regressions, K x n: row k is fitted to tell class k from all the others.

    The values ``sigmoid(X @ theta.T)`` do not sum to one. Derived in :ref:`sec-one-vs-rest`.

    >>> fit_one_vs_rest([[1], [1], [1], [1]], [0, 0, 1, 2]).round(3) + 0
    array([[ 0.   ],
           [-1.099],
           [-1.099]])
    """
    data, rows = _examples(X, y, sample_weight), []
    for k in data.classes.tolist():
        sides = np.array(["the rest", k], object)
        rest, own = _maximum(replace(data, y=(data.y == k).astype(np.intp), classes=sides))
        rows.append(own - rest)
    return np.array(rows)


# The two functions below import on their first call, so that the package loads without SciPy.


def _examples(
    X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, n_classes: int | None = None
) -> "Examples":
    from softmax_lib._checks.frames import from_arrays

    return from_arrays(X, y, sample_weight, n_classes)


def _maximum(data: "Examples") -> Array:
    from softmax_lib.separation import fit_or_refuse

    return np.ascontiguousarray(fit_or_refuse(data).theta)
