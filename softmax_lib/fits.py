"""Maximum-likelihood parameters in one call, in the notation of the early chapters.

``X`` carries its own column of ones, and the result is a plain array. The units and origins of
the columns do not matter, and separated classes raise :class:`SeparationError`.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import arrays
from softmax_lib._checks.arrays import Array
from softmax_lib.likelihood import checked, label_matrix


def fit_softmax(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Array:
    """The K x n matrix theta that maximises the log-likelihood. Its rows sum to zero.

    First used in :ref:`sec-five-gaussians`.

    >>> from softmax_lib import softmax
    >>> theta = fit_softmax([[1], [1], [1], [1]], [0, 0, 1, 2])
    >>> softmax(theta @ [1]).round(3)
    array([0.5 , 0.25, 0.25])
    """
    # Imported here so that importing the package does not import SciPy.
    from softmax_lib._checks.frames import from_arrays
    from softmax_lib.separation import fit_or_refuse

    return np.ascontiguousarray(
        fit_or_refuse(from_arrays(X, y, sample_weight), 0, full_precision=True).theta
    )


def fit_logistic(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Array:
    """The n parameters of logistic regression, for labels 0 and 1: p = sigmoid(X @ theta).

    First used in :ref:`sec-intercept`.

    >>> fit_logistic([[1], [1], [1]], [0, 1, 1]).round(3)  # ln 2, for odds of 2 to 1
    array([0.693])
    """
    X = arrays.features(X)
    theta = fit_softmax(X, label_matrix(y, len(X), 2, sample_weight))
    return theta[1] - theta[0]


def fit_one_vs_rest(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Array:
    """K logistic regressions, K x n: row k is fitted to tell class k from all the others.

    The values ``sigmoid(X @ theta.T)`` do not sum to one. Derived in :ref:`sec-one-vs-rest`.

    >>> fit_one_vs_rest([[1], [1], [1], [1]], [0, 0, 1, 2]).round(3) + 0
    array([[ 0.   ],
           [-1.099],
           [-1.099]])
    """
    from softmax_lib._checks.frames import from_arrays
    from softmax_lib.separation import fit_or_refuse

    _, X, Y = checked(None, X, y, sample_weight)
    theta = np.empty((Y.shape[1], X.shape[1]))
    for k in range(len(theta)):
        rest = np.delete(Y, k, axis=1).sum(axis=1)
        data = from_arrays(X, np.column_stack([rest, Y[:, k]]), None)
        fit = fit_or_refuse(
            replace(data, classes=np.array(["the rest", k], object)), 0, full_precision=True
        )
        theta[k] = fit.theta[1] - fit.theta[0]
    return theta
