"""Preparing the matrix of features."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks.alignment import column_names, require_same_columns
from softmax_lib._checks.arrays import Array
from softmax_lib._checks.features import features, require_width


def add_intercept(X: ArrayLike) -> Array:
    """X with a column of ones in front. A vector is taken as m examples of one feature.

    Introduced in :ref:`sec-intercept`.

    >>> add_intercept([39.1, 46.5])
    array([[ 1. , 39.1],
           [ 1. , 46.5]])
    """
    if np.ndim(X) == 1:
        X = X.to_frame() if hasattr(X, "to_frame") else np.expand_dims(X, 1)
    X = features(X)
    return np.column_stack([np.ones(len(X), X.dtype), X])


def standardiser(X: ArrayLike) -> Callable[[ArrayLike], Array]:
    """A function that subtracts the column means of X and divides by its standard deviations.

    Build it from the training data and apply it to every set, before :func:`add_intercept`.
    A column that is constant in X is centred but not divided. Explained in :ref:`sec-scaling`.

    >>> standardise = standardiser([[10, 5], [30, 5]])
    >>> standardise([[40, 5]])
    array([[2., 0.]])
    """
    names, X = column_names(X), features(X)
    constant = (X[0] == X).all(axis=0)  # its computed deviation may be round-off and not zero
    mean = np.where(constant, X[0], X.mean(axis=0, dtype=float))
    deviation = np.where(constant, 1, X.std(axis=0, dtype=float))

    def standardise(X: ArrayLike) -> Array:
        require_same_columns(column_names(X), names, "the training data")
        X = features(X)
        require_width(X.shape, len(mean), "the training data")
        return ((X - mean) / deviation).astype(X.dtype, copy=False)

    return standardise
