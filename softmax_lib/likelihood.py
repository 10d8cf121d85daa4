"""The log-likelihood J and its first two derivatives.

Labels ``y`` are a vector of m class indices, from 0 to K - 1, or an m x K array whose rows are
one-hot vectors, soft labels or counts. A row with ``sample_weight`` w counts as w copies of itself.
Pandas arguments must agree in their labels.

These functions are the specification, written to be read. The solver behind the fits computes the
same quantities by a faster path, and is tested against them.
"""

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import arrays
from softmax_lib._checks.arrays import Array
from softmax_lib._checks.forecasts import checked_scores, one_example_as_a_row
from softmax_lib._checks.labels import checked
from softmax_lib.functions import log_softmax, softmax


def one_hot(y: ArrayLike, n_classes: int | None = None) -> Array:
    """The m x K matrix with a 1 in column y[i] of row i. K defaults to max(y) + 1.

    Introduced in :ref:`sec-one-hot`.

    >>> one_hot([2, 0])
    array([[0., 0., 1.],
           [1., 0., 0.]])
    """
    if n_classes is not None:
        arrays.whole_number(n_classes, "n_classes", 1)
    indices = arrays.class_indices(y, n_classes)
    Y = np.zeros((len(indices), n_classes or indices.max(initial=-1) + 1))
    Y[np.arange(len(indices)), indices] = 1
    return Y


def log_likelihood(
    theta: ArrayLike, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """J, the sum of Y * ln P over examples and classes. Larger is better.

    Derived in :ref:`sec-log-likelihood`.

    >>> round(log_likelihood(theta=[[2], [1], [0]], X=[[1]], y=[1]), 3)
    -1.408
    """
    theta, X, Y = checked(theta, X, y, sample_weight)
    return log_likelihood_of_scores(scores(theta, X), Y)


def gradient(
    theta: ArrayLike, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Array:
    """Gradient of the log-likelihood, (Y - P)' X, with the shape of theta (K, n).

    Derived in :ref:`sec-gradient-matrix`.

    >>> gradient(theta=[[2], [1], [0]], X=[[1]], y=[1]).round(3)
    array([[-0.665],
           [ 0.755],
           [-0.09 ]])
    """
    theta, X, Y = checked(theta, X, y, sample_weight)
    return residuals(scores(theta, X), Y).T @ X


def hessian(
    theta: ArrayLike, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Array:
    """Second derivatives of the log-likelihood, Kn x Kn, in the order of ``theta.ravel()``.

    The block for classes k and l is the sum over examples of -p_k (delta_kl - p_l) x x'.
    Derived in :ref:`sec-hessian`.

    >>> hessian(theta=[[0], [0]], X=[[2]], y=[1])
    array([[-1.,  1.],
           [ 1., -1.]])
    """
    theta, X, Y = checked(theta, X, y, sample_weight)
    return hessian_of_scores(scores(theta, X), X, Y)


def cross_entropy(z: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
    """The loss -J/m of the **scores** z (not probabilities), in nats. Smaller is better.

    z is m x K, also for two classes. A vector z is one example's K scores, and is refused if y
    could as well be the labels for a vector of log-odds; a one-hot y of up to ten entries is taken
    as one label. With weights or counts, m is their total.
    Derived in :ref:`sec-cross-entropy`.

    >>> round(cross_entropy([[2, 1, 0], [0, 0, 0]], [1, 2]), 3)
    1.253
    """
    Z, Y = checked_scores(*one_example_as_a_row(z, y), sample_weight)
    return 0.0 - log_likelihood_of_scores(Z, Y) / total_weight(Y)


# The pieces below take arrays that have already been checked. The optimisers share them.


def scores(theta: Array, X: Array) -> Array:
    """Z, with one row per example and one column per class."""
    with np.errstate(over="ignore", invalid="ignore"):
        Z = X @ theta.T
    if not np.isfinite(Z).all():
        raise ValueError(f"the scores X @ theta.T overflow {Z.dtype}: X or theta is too large")
    return Z


def log_likelihood_of_scores(Z: Array, Y: Array) -> float:
    """J. Terms with Y = 0 are left out, so that 0 * ln 0 counts as 0."""
    observed = Y > 0
    with np.errstate(over="ignore"):
        return float(np.sum(Y[observed] * log_softmax(Z)[observed], dtype=float))


def residuals(Z: Array, Y: Array) -> Array:
    """dJ/dZ, observed minus expected: Y - P when each row of Y sums to 1."""
    return Y - Y.sum(axis=1, keepdims=True) * softmax(Z)


def hessian_of_scores(Z: Array, X: Array, Y: Array) -> Array:
    """The Hessian of J, Kn x Kn, at the parameters that gave the scores Z."""
    K, n, P = Z.shape[1], X.shape[1], softmax(Z)
    copies = Y.sum(axis=1)
    H = np.zeros((K, n, K, n), P.dtype)
    for k in range(K):
        for other in range(k):
            block = (X.T * (copies * P[:, k] * P[:, other])) @ X
            H[k, :, other] = H[other, :, k] = block
            # 1 - p_k is the sum of the other probabilities, which keeps its digits as p_k nears 1.
            H[k, :, k] -= block
            H[other, :, other] -= block
    return H.reshape(K * n, K * n)


def total_weight(Y: Array) -> float:
    """m, the number of examples that Y stands for."""
    arrays.require_some(Y, "label or weight")
    return float(Y.sum(dtype=float))
