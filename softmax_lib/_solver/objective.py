"""The function that the solver minimises: -J plus a quadratic penalty.

Scores are held class by class here, K x m, the transpose of the book's Z. A sum over classes then
adds a few long rows, which NumPy does many times faster than adding up many short ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import Matrix, dense, row_blocks

WEAK = 0.01  # a penalty below this is slight beside the curvature from one example
MANY_CLASSES = 32  # from here on, sums over classes are quick in the order of sparse products


@dataclass
class Objective:
    """f(theta) = -J(theta) + the sum over classes of theta_k' penalty theta_k / 2."""

    #: The features, m x n, dense or sparse. Its type, float32 or float64, is used throughout.
    X: Matrix
    #: The m class indices.
    y: Array
    #: The m positive weights, with mean 1.
    weights: Array
    #: The number of classes.
    K: int
    #: A sparse n x n matrix, or the vector on its diagonal if it has nothing else.
    penalty: Matrix

    def arranged(self, A: Array) -> Array:
        """A, with a row for each class, in the type of X and the quickest order in memory."""
        by_column = self.K >= MANY_CLASSES and sparse.issparse(self.X)
        return np.asarray(A, self.X.dtype, order="F" if by_column else "C")

    def scores(self, theta: Array) -> Array:
        """theta X', K x m: one pass over the data."""
        return self.arranged((self.X @ theta.T).T if sparse.issparse(self.X) else theta @ self.X.T)

    def loss(self, Z: Array) -> tuple[float, Array]:
        """-J and its derivative with respect to the scores, the weighted P - Y. Overwrites Z."""
        entries, own = self._own_entries(Z)
        Z -= Z.max(axis=0)
        shortfall = entries[own]
        np.exp(Z, out=Z)
        # The true class is kept out of the sum, so that 1 - p keeps its digits as p nears 1.
        power, entries[own] = entries[own], 0
        others = Z.sum(axis=0)
        entries[own] = -others
        Z *= self.weights / (power + others)
        losses = np.log1p(others + (power - 1)) - shortfall
        return float((self.weights * losses).sum(dtype=float)), Z

    def pull(self, theta: Array) -> Array:
        """The gradient of the penalty."""
        return theta * self.penalty if self.penalty.ndim == 1 else (self.penalty @ theta.T).T

    def gradient(self, theta: Array, residuals: Array) -> Array:
        """The gradient of f, given the weighted P - Y: one pass over the data."""
        if sparse.issparse(self.X):
            gradient = self.arranged((self._transpose @ residuals.T).T)
        else:
            gradient = residuals @ self.X
        gradient += self.pull(theta)
        return gradient

    def probabilities(self, residuals: Array) -> tuple[Array, Array]:
        """P and 1 - P, recovered from the weighted P - Y."""
        P = residuals / self.weights
        Q = 1 - P
        entries, own = self._own_entries(P)
        Q.ravel("K")[own] = -entries[own]
        entries[own] += 1
        return np.maximum(P, 0, out=P), np.maximum(Q, 0, out=Q)

    def softened(self, Z: Array, caution: float) -> Array:
        """The scores if a class that trails by d kept a probability of about caution / d^2.

        Its true probability, exp(-d), gives no warning of how soon a long step would make it the
        leader. With this one, a step changes each score in proportion to the room that it has.
        """
        gaps = Z - Z.max(axis=0)
        return np.maximum(gaps, np.log(caution, dtype=Z.dtype) - 2 * np.log1p(-gaps))

    @property
    def weak(self) -> bool:
        """Whether the penalty is so slight that f may flatten out, and hide a long descent."""
        return bool(self.penalty.ndim > 1 or self.penalty[1:].min(initial=1) < WEAK)

    @cached_property
    def gram(self) -> Array:
        """X' diag(weights) X."""
        return gram(self.X, self.weights)

    @cached_property
    def lengths(self) -> Array:
        """The squared length of each row, once the columns all have the same length."""
        unit = 1 / (self.gram.diagonal() + self.penalty_matrix.diagonal())
        return np.concatenate([part @ unit.astype(part.dtype) for _, part in self.squared()])

    def squared(self) -> Iterator[tuple[slice, Matrix]]:
        """The squares of the entries of X, a block of rows at a time if it is dense."""
        if sparse.issparse(self.X):
            return iter([(slice(None), self.X.power(2))])
        m, n = self.X.shape
        return ((rows, self.X[rows] ** 2) for rows in row_blocks(m, n, 1 << 16))

    @cached_property
    def penalty_matrix(self) -> Array:
        """The penalty, dense and n x n."""
        return np.diag(self.penalty) if self.penalty.ndim == 1 else self.penalty.toarray()

    @cached_property
    def _transpose(self) -> Matrix:
        return self.X.T  # SciPy would check the whole structure again at each product

    @cached_property
    def _own(self) -> tuple[Array, Array]:
        rows = np.arange(len(self.y))
        return self.y * len(rows) + rows, rows * self.K + self.y

    def _own_entries(self, Z: Array) -> tuple[Array, Array]:
        """Z as it lies in memory, and the place there of each example's true class."""
        return Z.ravel("K"), self._own[0 if Z.flags.c_contiguous else 1]


class LogOdds(Objective):
    """Two classes as one row of parameters, the second's less the first's: half the work."""

    def __init__(self, f: Objective) -> None:
        super().__init__(f.X, f.y, f.weights, 1, f.penalty / 2)
        self.signs = (1 - 2 * f.y).astype(f.X.dtype)
        if "gram" in vars(f):
            self.gram = f.gram

    def loss(self, Z: Array) -> tuple[float, Array]:
        """-J and the weighted p - y, from the log-odds of the wrong class. Overwrites Z."""
        Z *= self.signs
        losses = np.log1p(np.exp(-np.abs(Z))) + np.maximum(Z, 0)
        Z -= losses
        np.exp(Z, out=Z)
        Z *= self.signs * self.weights
        return float((self.weights * losses).sum(dtype=float)), Z

    def probabilities(self, residuals: Array) -> tuple[Array, Array]:
        """The probabilities of the wrong class and the right. Only their product is ever used."""
        wrong = np.abs(residuals) / self.weights
        return wrong, np.maximum(1 - wrong, 0)

    def softened(self, Z: Array, caution: float) -> Array:
        """The log-odds between the two softened scores."""
        return np.diff(super().softened(np.vstack([0 * Z, Z]), caution), axis=0)


def dot(a: Array, b: Array) -> float:
    """The sum of a * b, with no copy if the two are laid out alike."""
    order: Any = "F" if a.flags.f_contiguous else "C"
    return float(a.ravel(order) @ b.ravel(order))


def gram(X: Matrix, weights: Array, rows: Array | None = None) -> Array:
    """X' diag(weights) X in float64, over all the rows of X or over those listed."""
    n = X.shape[1]
    if sparse.issparse(X) and 50 * X.nnz < X.shape[0] * n:  # any fuller, and dense is quicker
        X = X if rows is None else X[rows]
        return (X.T @ (sparse.diags_array(weights, dtype=float) @ X)).toarray()
    total, plain = np.zeros((n, n)), rows is None and (weights == 1).all()
    for block in row_blocks(len(weights), min(n, 256)):
        part = dense(X[block if rows is None else rows[block]])
        if not plain:
            part = part * np.sqrt(weights[block, None])
        total += part.T @ part
    return total
