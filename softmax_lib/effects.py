"""Average marginal effects, and their standard errors by the delta method.

An effect is a function of theta. If D holds its derivatives by theta, whose covariance is V, then
its variance is about D V D'. The effects are derived in :ref:`sec-marginal-effects`.

Arrays here have a row for each class and a column for each example, which makes the sums quick.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from softmax_lib._checks.arrays import Array
from softmax_lib._design.moves import Changes, Move, Moves, Slope, described
from softmax_lib._matrices import Matrix, row_blocks


@dataclass(frozen=True)
class Fitted:
    """A fit at its own examples. ``covariance`` is for ``features`` and the ``free`` classes."""

    features: Matrix
    basis: Array
    theta: Array
    probabilities: Array
    weights: Array
    covariance: Array
    free: Array

    @cached_property
    def P(self) -> Array:
        """K x m."""
        return np.ascontiguousarray(self.probabilities.T)

    @cached_property
    def shares(self) -> Array:
        """The weights of an average."""
        return self.weights / self.weights.sum()

    @cached_property
    def scores(self) -> Array:
        """K x m, up to a shift that softmax ignores."""
        return np.log(np.maximum(self.P, np.finfo(float).tiny))

    def slope(self, columns: Array, rates: Array) -> tuple[Array, Array]:
        """The mean of dp / dx when x moves these columns at these rates, and its D."""
        P, speeds = self.P, self.theta[:, columns] @ rates.T  # the speeds are dz / dx
        E = P * (speeds - (P * speeds).sum(axis=0))
        # theta acts on E through the scores, with dE_k / dz_l = -E_k p_l - p_k E_l for k != l ...
        D = self._mean(lambda k, rows: E[k, rows] * P[:k, rows] + P[k, rows] * E[:k, rows])
        # ... and through the speeds, with the Jacobian of softmax.
        D += self._mean(lambda k, rows: P[k, rows] * P[:k, rows], rates) @ self.basis[columns]
        return E @ self.shares, D

    def mean_probabilities(self, columns: Array, shift: Matrix) -> tuple[Array, Array]:
        """The mean of p after this shift is added to these columns, and its D."""
        Z = self.scores + self.theta[:, columns] @ shift.T
        P = np.exp(Z - Z.max(axis=0))
        P /= P.sum(axis=0)

        def products(k: int, rows: slice) -> Array:
            return P[k, rows] * P[:k, rows]

        D = self._mean(products) + self._mean(products, shift) @ self.basis[columns]
        return P @ self.shares, D

    def _mean(self, below: Callable[[int, slice], Array], X: Matrix = None) -> Array:
        """The K x K x n mean of M_kl x_j, where M is symmetric and its rows sum to zero.

        ``below(k, rows)`` gives -M_kl for every l < k. X is the features unless it is given.
        """
        X, (K, m) = self.features if X is None else X, self.P.shape
        total, (k, rival) = np.zeros((K, K, X.shape[1])), np.tril_indices(K, -1)
        for rows in row_blocks(m, len(k), entries=1 << 17):
            M = np.vstack([below(i, rows) for i in range(1, K)])
            total[k, rival] -= (M * self.shares[rows]) @ X[rows]
        total += total.swapaxes(0, 1)
        total[range(K), range(K)] = -total.sum(axis=1)
        return total

    def effects(self, move: Move) -> Iterator[tuple[Array, Array]]:
        """Each effect of a move, with its D."""
        if isinstance(move, Slope):
            yield self.slope(move.columns, move.rates)
        if isinstance(move, Changes):
            means = (self.mean_probabilities(move.columns, shift) for shift in move.shifts)
            baseline, baseline_D = next(means)
            yield from ((mean - baseline, D - baseline_D) for mean, D in means)

    def standard_errors(self, D: Array) -> Array:
        """The square root of D V D' for each class's effect."""
        D = D[:, self.free].reshape(len(D), -1)
        return np.sqrt(np.abs((D @ self.covariance * D).sum(axis=1)))


class Averages(NamedTuple):
    """The effects and their standard errors, each with a column for each name."""

    names: tuple[str, ...]
    effects: Array
    se: Array
    notes: list[str]


def averages(fitted: Fitted, moves: Iterable[Move]) -> Averages:
    """The effects of all the moves."""
    names, kinds, effects, se = [], [], [], []
    for move in moves:
        names += move.names
        kinds.append(move.kind)
        for effect, D in fitted.effects(move):
            effects.append(effect)
            se.append(fitted.standard_errors(D))
    shape = len(names), len(fitted.theta)
    return Averages(
        tuple(names), np.reshape(effects, shape).T, np.reshape(se, shape).T, described(kinds)
    )


class Effects:
    """The averages, worked out when first wanted. The examples are then let go."""

    def __init__(self, fitted: Fitted, moves: Moves) -> None:
        self._waiting: tuple[Fitted, Moves] | None = fitted, moves
        self._found: Averages | str

    def averages(self) -> Averages:
        """The averages, or a ValueError that says why there are none."""
        self._work_out()
        if isinstance(self._found, str):
            raise ValueError(self._found)
        return self._found

    def _work_out(self) -> None:
        if self._waiting:
            fitted, moves = self._waiting
            try:
                self._found = averages(fitted, moves())
            except ValueError as error:
                self._found = f"the marginal effects cannot be worked out: {error}"
            self._waiting = None

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the averages and not the examples, which may be large and private."""
        self._work_out()
        return vars(self)
