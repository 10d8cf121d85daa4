"""The maximum of the likelihood, with no penalty, and what inference needs to know of it."""

from dataclasses import dataclass

import numpy as np

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._matrices import Matrix
from softmax_lib._solver.collinearity import untangled
from softmax_lib._solver.coordinates import Coordinates, coordinates
from softmax_lib._solver.lbfgs import minimise
from softmax_lib._solver.objective import Objective, objective
from softmax_lib._solver.optimum import EVERY_DIGIT, Optimum, converged, descend, normalised
from softmax_lib._solver.overlap import require_overlap


@dataclass(frozen=True)
class Maximum(Optimum):
    """A maximum-likelihood fit, with the columns in which the solver found it."""

    data: Examples
    where: Coordinates
    #: The scores, K x m.
    Z: Array

    @property
    def features(self) -> Matrix:
        """``[1, X] @ basis``: the same model, in columns on which a Hessian loses no digits."""
        return self.where.features

    @property
    def basis(self) -> Array:
        """The matrix that takes parameters for ``features`` to parameters for X."""
        return self.where.original(np.eye(self.features.shape[1])).T

    def probabilities(self) -> Array:
        """P, m x K."""
        powers = np.exp(self.Z - self.Z.max(axis=0))
        return (powers / powers.sum(axis=0)).T

    def log_likelihood(self) -> float:
        """J, with the caller's weights."""
        return -self._objective().minus_J_and_slopes(self.Z)[0]

    def information(self, reference: int) -> Array:
        """Minus the Hessian of J for ``features``, with the reference class held at zero."""
        f = self._objective()
        return f.hessian(f.minus_J_and_slopes(self.Z)[1], np.arange(f.K) != reference)

    def dependencies(self) -> dict[int, list[int]]:
        """Each column of [1, X] that is a combination of earlier ones, with those columns."""
        return self.where.dependencies

    def _objective(self) -> Objective:
        data = self.data
        return Objective(self.features, data.y, data.weights, len(self.Z), self.where.penalty)


def fit_unpenalised(data: Examples) -> Maximum:
    """The maximiser of J. If there is none, it raises :class:`Separated`."""
    proof = require_overlap(data)
    where = proof[0] if proof else untangled(coordinates(data, 0, np.float64))
    f = objective(where, data.y, normalised(data.weights)[0], len(data.classes))
    if proof:
        fit = proof[1]
        if not fit.converged or np.ptp(data.weights):
            fit = minimise(f, fit.theta, EVERY_DIGIT)
    else:
        fit = descend(f, data.intercept, EVERY_DIGIT)
    Z = np.ascontiguousarray((where.features @ converged(fit).theta.T).T)
    return Maximum(where.original(fit.theta), fit.steps, data, where, Z)
