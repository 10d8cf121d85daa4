"""The function that the solver minimises, F = -J + a quadratic penalty, and its derivatives.

:mod:`softmax_lib.likelihood` is the specification, and this is the fast path. Scores are held class
by class, K x m, the transpose of the book's Z, because NumPy adds a few long rows many times faster
than many short ones. The *slopes* are the derivatives of -J by the scores: the weighted P - Y.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import Matrix, dense, gram, row_blocks, squares
from softmax_lib._solver.coordinates import OUTLIER, Coordinates

MANY_CLASSES = 32  # from here on, sums over classes are quick in the order of sparse products
_BLOCK = 1 << 17  # entries of a temporary array that stays in the cache
_WIDTH = 1 << 8  # but however wide it is, a product needs some hundreds of rows to be quick


@dataclass
class Objective:
    """F(theta) = -J(theta) + the sum over classes of theta_k' penalty theta_k / 2."""

    #: The features, m x n, dense or sparse. Its type, float32 or float64, is used throughout.
    X: Matrix
    #: The m class indices, and the m positive weights.
    y: Array
    weights: Array
    K: int
    #: An n x n matrix, or the vector on its diagonal if it has nothing else.
    penalty: Array
    #: Whether some entry of X is far larger than the rest of its column.
    outliers: bool = False

    def arranged(self, A: Array) -> Array:
        """A, with a row for each class, in the type of X and the quickest order in memory."""
        by_column = len(A) >= MANY_CLASSES and sparse.issparse(self.X)
        return np.asarray(A, self.X.dtype, order="F" if by_column else "C")

    def scores(self, theta: Array) -> Array:
        """theta X': one pass over the data."""
        return self.arranged((self.X @ theta.T).T if sparse.issparse(self.X) else theta @ self.X.T)

    def totals(self, S: Array) -> Array:
        """S X: the other pass."""
        return self.arranged((self._transpose @ S.T).T if sparse.issparse(self.X) else S @ self.X)

    def minus_J_and_slopes(self, Z: Array) -> tuple[float, Array]:
        """-J at these scores, and its derivatives by them."""
        S = Z - Z.max(axis=0)
        entries, own = S.ravel("K"), self._own[not S.flags.c_contiguous]
        shortfall = entries[own]
        np.exp(S, out=S)
        # The true class is kept out of the sum, so that 1 - p keeps its digits as p nears 1.
        power, entries[own] = entries[own], 0
        others = S.sum(axis=0)
        entries[own] = -others
        S *= self.weights / (power + others)
        losses = np.log1p(others + (power - 1)) - shortfall
        return float((self.weights * losses).sum(dtype=float)), S

    def softened(self, Z: Array, caution: float) -> Array:
        """The scores if a class that trails by d kept a probability of about caution / d^2."""
        gaps = Z - Z.max(axis=0)
        return np.maximum(gaps, math.log(caution) - 2 * np.log1p(-gaps))

    def pull(self, theta: Array) -> Array:
        """The gradient of the penalty."""
        return theta * self.penalty if self.penalty.ndim == 1 else theta @ self.penalty

    def margins(self, Z: Array) -> Array:
        """By how much each example's true class leads each class."""
        return Z[self.y, np.arange(len(self.y))] - Z

    def probabilities(self, slopes: Array) -> Array:
        """P, recovered from the slopes."""
        return slopes / self.weights + (np.arange(self.K)[:, None] == self.y)

    def curvatures(self, slopes: Array) -> Array:
        """The weighted P (1 - P). A slope over its weight is p or p - 1, and either will do."""
        sizes = np.abs(slopes)
        rest = sizes / self.weights
        rest -= 1
        return np.multiply(sizes, np.abs(rest, out=rest), out=rest)

    def hessian(self, slopes: Array, free: Array) -> Array:
        """The Hessian of F in the rows of theta marked ``free``, when one row is held still."""
        (m, n), k = self.X.shape, self.K - 1
        roots = self.probabilities(slopes)[free] * np.sqrt(self.weights)
        curvatures = self.curvatures(slopes)[free]
        H, own = np.zeros((k * n, k * n), self.X.dtype), np.zeros((k, n, n), self.X.dtype)
        for rows in row_blocks(m, min(k * n, _WIDTH), _BLOCK):
            X = dense(self.X[rows])
            columns = np.ascontiguousarray(X.T)
            V = (roots[:, None, rows] * columns).reshape(k * n, -1)
            H -= V @ V.T
            own += ((curvatures[:, None, rows] * columns).reshape(k * n, -1) @ X).reshape(k, n, n)
        by_class, each = H.reshape(k, n, k, n), np.arange(k)
        by_class[each, :, each] = own + self.penalty_matrix
        by_class -= self.penalty_matrix[:, None] / self.K  # it falls on theta less its mean row
        return H

    def centred(self, theta: Array) -> Array:
        """theta less its mean row, which changes no probability and makes the penalty least."""
        return theta - np.full(self.K, 1 / self.K, theta.dtype) @ theta

    def packed(self, theta: Array) -> Array:
        """K x n parameters in the form that this objective takes."""
        return self.arranged(self.centred(theta))

    def unpacked(self, theta: Array) -> Array:
        """The K x n parameters, in float64, with rows that sum to zero."""
        return self.centred(theta.astype(float))

    def sample(self, rows: Array, boost: Array) -> Self:
        """The objective for some of the examples, whose weights are multiplied by ``boost``."""
        weights = (self.weights[rows] * boost).astype(self.X.dtype)
        return replace(self, X=self.X[rows], y=self.y[rows], weights=weights)

    @cached_property
    def free(self) -> Array:
        """The rows of theta that Newton's method moves: all but the commonest class's."""
        return np.arange(self.K) != np.bincount(self.y, self.weights).argmax()

    @cached_property
    def leverages(self) -> Array:
        """A cheap guess at how much each row tells of some direction that few others do.

        It is the row's squared length once every column has length 1, plus the mean of those,
        because a row of zeros may be the only kind that shows a factor's baseline.
        """
        unit = 1 / (squares(self.X, axis=0) + 1)
        lengths = np.concatenate([part @ unit for _, part in self.squared()])
        return lengths + lengths.mean()

    def squared(self) -> Any:
        """The squares of the entries of X, a block of rows at a time if it is dense."""
        if sparse.issparse(self.X):
            return [(slice(None), self._squares)]
        m, n = self.X.shape
        return ((rows, self.X[rows] ** 2) for rows in row_blocks(m, n, _BLOCK))

    @cached_property
    def lottery(self) -> Array:
        """A number in (0, 1] for each row. The same data always gives the same samples."""
        return 1 - np.random.default_rng(len(self.y)).random(len(self.y), np.float32)

    @cached_property
    def penalty_matrix(self) -> Array:
        """The penalty, n x n."""
        return np.diag(self.penalty) if self.penalty.ndim == 1 else self.penalty

    @cached_property
    def _squares(self) -> Matrix:
        return self.X.power(2)

    @cached_property
    def _transpose(self) -> Matrix:
        return self.X.T  # SciPy would check the whole structure again at each product

    @cached_property
    def _own(self) -> tuple[Array, Array]:
        """Where each example's true class lies in memory, in C's order and in Fortran's."""
        rows = np.arange(len(self.y))
        return self.y * len(rows) + rows, rows * self.K + self.y


class LogOdds(Objective):
    """The same F for two classes, as one row: the second's less the first's. Half the work."""

    def minus_J_and_slopes(self, Z: Array) -> tuple[float, Array]:
        margins = self.margins(Z)
        losses = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
        slopes = np.expm1(-losses) * (self._signs * self.weights)
        return float((self.weights * losses).sum(dtype=float)), slopes

    def softened(self, Z: Array, caution: float) -> Array:
        return np.diff(super().softened(np.vstack([0 * Z, Z]), caution), axis=0)

    def margins(self, Z: Array) -> Array:
        return Z * self._signs

    def hessian(self, slopes: Array, free: Array) -> Array:
        return gram(self.X, self.curvatures(slopes)[0]) + self.penalty_matrix

    def centred(self, theta: Array) -> Array:
        return theta

    def packed(self, theta: Array) -> Array:
        return self.arranged(theta[1:] - theta[:1])

    def unpacked(self, theta: Array) -> Array:
        return np.vstack([-theta, theta], dtype=float) / 2

    @cached_property
    def free(self) -> Array:
        return np.array([True])

    @cached_property
    def _signs(self) -> Array:
        return (2 * self.y - 1).astype(self.X.dtype)


def objective(where: Coordinates, y: Array, weights: Array, K: int) -> Objective:
    """F in its quickest form, and in the type of the features."""
    X, outliers = where.features, where.reach > OUTLIER
    weights, penalty = weights.astype(X.dtype), where.penalty.astype(X.dtype)
    if K == 2:
        return LogOdds(X, y, weights, K, penalty / 2, outliers)
    if sparse.issparse(X) and X.shape[0] < X.shape[1] and K >= MANY_CLASSES:
        X = X.tocsc()  # products then jump about in the smaller array, m x K and not n x K
    return Objective(X, y, weights, K, penalty, outliers)


def dot(a: Array, b: Array) -> float:
    """The sum of a * b, with no copy if the two are laid out alike."""
    order: Any = "F" if a.flags.f_contiguous else "C"
    return float(a.ravel(order) @ b.ravel(order))
