"""Average marginal effects, and their standard errors by the delta method.

An effect is a function of theta. If D holds its derivatives by theta, whose covariance is V, then
its variance is about D V D'. The effects are derived in :ref:`sec-marginal-effects`.

Arrays here have a row for each class and a column for each example, which makes the sums quick.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from softmax_lib._checks.arrays import Array
from softmax_lib._design.moves import Changes, Move, Moves, Slope, described
from softmax_lib._matrices import Matrix
from softmax_lib.functions import softmax


@dataclass(frozen=True)
class Fitted:
    """A fit at its own examples. ``covariance`` is for ``features`` and the ``free`` classes."""

    #: The columns in which the fit was made are features = [1, X] @ basis.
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
        pairs = self._mean_products(E, P, self.features)
        D = _with_diagonal(-pairs - pairs.swapaxes(0, 1))
        # ... and through the speeds, with the Jacobian of softmax, -p_k p_l for k != l.
        D += _with_diagonal(-self._mean_products(P, P, rates)) @ self.basis[columns]
        return E @ self.shares, D

    def mean_probabilities(self, columns: Array, shift: Matrix) -> tuple[Array, Array]:
        """The mean of p after this shift is added to these columns, and its D."""
        P = softmax(self.scores + self.theta[:, columns] @ shift.T, axis=0)
        pairs = self._mean_products(P, P, self.features)
        pairs += self._mean_products(P, P, shift) @ self.basis[columns]
        return P @ self.shares, _with_diagonal(-pairs)

    def _mean_products(self, A: Array, B: Array, X: Matrix) -> Array:
        """The K x K x n mean of A_k B_l x_j over the examples."""
        return np.stack([(row * self.shares * B) @ X for row in A])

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


def _with_diagonal(D: Array) -> Array:
    """Fill in the entries with k = l. Raising every score changes nothing, so rows sum to zero."""
    k = np.arange(len(D))
    D[k, k] = 0
    D[k, k] = -D.sum(axis=1)
    return D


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
