"""From checked data to the optimum: change coordinates, rule out separation, solve, change back."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._solver.coordinates import MAX_GRAM, Coordinates, working_objective
from softmax_lib._solver.objective import Matrix, Objective
from softmax_lib._solver.overlap import require_overlap
from softmax_lib._solver.preconditioner import exact, reduced_hessian
from softmax_lib._solver.solver import Solution, minimise

_SMALL = 1e7  # multiplications in a Hessian, below which every digit costs only milliseconds
# Tolerances on the predicted decrease, for a gap below 1e-6. The loose one is for float32, which
# implies a firm penalty. Under a weak one the prediction can fall far short of what is left.
_LOOSE, _STRICT = 1e-7, 1e-9


@dataclass(frozen=True)
class Optimum:
    """A converged fit."""

    #: The parameters for the caller's columns, any intercept first. The rows sum to zero.
    theta: Array
    steps: int
    #: The problem as the solver saw it, and the solution in those coordinates.
    objective: Objective
    coordinates: Coordinates
    working_theta: Array
    data: Examples

    @property
    def features(self) -> Matrix:
        """``[1, X] @ basis``: the same model, in columns on which a Hessian loses no digits."""
        return self.objective.X

    @property
    def basis(self) -> Array:
        """The square matrix that takes parameters for ``features`` to parameters for X."""
        return self.coordinates.original(np.eye(self.features.shape[1])).T

    def probabilities(self) -> Array:
        """P, m x K."""
        f = self.objective
        return f.probabilities(f.loss(f.scores(self.working_theta))[1])[0].T

    def log_likelihood(self) -> float:
        """J, with the caller's weights."""
        f = self.objective
        return -f.loss(f.scores(self.working_theta))[0] * self.data.weights.mean()

    def information(self, reference: int) -> Array:
        """Minus the Hessian of J for ``features``, with the reference class held at zero."""
        f = self.objective
        P, Q = f.probabilities(f.loss(f.scores(self.working_theta))[1])
        return reduced_hessian(f, P, Q, np.arange(f.K) != reference) * self.data.weights.mean()

    def dependencies(self) -> dict[int, list[int]]:
        """Each column of [1, X] that is a combination of earlier ones, with those columns."""
        where, found = self.coordinates, {}
        for j in where.dependent:
            null = where.mixing[:, [j]].toarray().ravel()
            offsets = null * where.centre / where.spread
            null[0] -= offsets.sum()
            used = np.abs(null) > 1e-7 * np.abs(null[1:]).max()
            used[0] &= abs(null[0]) > 1e-12 * np.abs(offsets).sum()
            found[j] = [i for i in np.flatnonzero(used).tolist() if i != j]
        return found


def optimum(data: Examples, l2: float, *, full_precision: bool = False) -> Optimum:
    """The minimiser of -J + l2/2 * ||coef||^2. It raises rather than return anything else."""
    (m, n), K = data.X.shape, len(data.classes)
    if l2 and not full_precision and m < n:
        if not sparse.issparse(data.X):  # in either case, only if it saves enough columns to pay
            if 2 * m < n and m <= MAX_GRAM:
                return _in_the_span_of_the_rows(data, l2)
        elif np.count_nonzero(np.bincount(data.X.indices) > 1) + m < 0.9 * n:
            return _with_rare_columns_merged(data, l2)
    largest = data.weights.max()
    weights = data.weights / largest
    l2, weights = min(l2 / float(largest) / weights.mean(), 1e300), weights / weights.mean()
    weights = np.maximum(weights, 1e-250)
    precise = full_precision or m * (K * (n + 1)) ** 2 < _SMALL
    earlier: list[Solution] = []

    def prepared(single: bool) -> tuple[Objective, Coordinates, Array]:
        if not l2:
            f, where, proof = require_overlap(data)
            earlier.append(proof)
            if not where.outliers and (weights == 1).all():
                return f, where, proof.theta  # it was the fit to this very problem
            del f
        f, where = working_objective(data.X, data.y, weights, K, l2, data.intercept, single=single)
        start = np.zeros((K, f.X.shape[1]))
        if data.intercept:
            start[:, 0] = np.log(np.bincount(data.y, weights))
        return f, where, start - start.mean(axis=0)

    f, where, start = prepared(single=l2 > 0 and not precise)
    if f.X.dtype == np.float32:  # it gives up if the fit is too slow or too nearly perfect for it
        fit = minimise(f, start, _LOOSE, max_steps=1000, floor=1e-4 * m)
        if not fit.converged:
            earlier.append(fit)
            del f
            f, where, start = prepared(single=False)
    if f.X.dtype == np.float64:
        tolerance = 1e-13 if precise or where.outliers else _STRICT
        fit = minimise(f, start, tolerance, outliers=where.outliers)
    if not fit.converged:
        raise RuntimeError(
            f"the fit had not converged after {len(fit.values) - 1:,} steps, so there is no model. "
            "The penalty is probably too weak for nearly separated classes: raise l2"
        )
    working = fit.theta
    if full_precision and (K - 1) * f.X.shape[1] <= 1000:  # a Newton step squares the error left
        working = minimise(f, working, 1e-9, preconditioner=exact).theta
    theta = where.original(working - working.mean(axis=0, dtype=float))
    return Optimum(
        theta,
        len(fit.values) + sum(len(run.values) - 1 for run in earlier),
        f,
        where,
        working,
        data,
    )


def _in_the_span_of_the_rows(data: Examples, l2: float) -> Optimum:
    """With more columns than rows: the penalised optimum is a combination of the rows of X.

    An orthonormal basis for them keeps the penalty as it is and leaves only m columns.
    """
    X, first = data.X, int(data.intercept)
    centre = np.median(X[:: max(1, len(X) // 15)].astype(float), axis=0) * first
    reach = np.maximum(X.max(axis=0) - centre, centre - X.min(axis=0))
    order = np.argsort(-reach)  # with the largest first, QR keeps the digits of the smallest
    moved = np.empty(X.shape)
    for row, given in zip(moved, X, strict=True):
        row[:] = (given - centre)[order]
    basis, R = linalg.qr(moved.T, overwrite_a=True, mode="economic", check_finite=False)
    fit = optimum(replace(data, X=R.T), l2)
    theta = np.empty((len(fit.theta), first + X.shape[1]))
    theta[:, first + order] = fit.theta[:, first:] @ basis.T
    if first:
        theta[:, 0] = fit.theta[:, 0] - theta[:, 1:] @ centre
    return replace(fit, theta=theta)


def _with_rare_columns_merged(data: Examples, l2: float) -> Optimum:
    """The same idea for sparse X: the columns used by just one row act as a single column.

    In text, those are most of the words.
    """
    X, first = data.X, int(data.intercept)
    (m, n), entries = X.shape, X.tocoo()
    uses = np.bincount(entries.col, minlength=n)
    common, alone = np.flatnonzero(uses > 1), (uses[entries.col] == 1) & (entries.data != 0)
    common = common[np.argsort(-uses[common])]  # a regular pattern makes products quicker
    rows, values = entries.row[alone], entries.data[alone].astype(float)
    lengths = np.zeros(m)
    np.hypot.at(lengths, rows, values)
    merged = len(common) + np.cumsum(lengths > 0)[rows] - 1
    places = np.append(common, entries.col[alone]), np.append(np.arange(len(common)), merged)
    basis = sparse.csr_array(
        (np.append(np.ones(len(common)), values / lengths[rows]), places),
        shape=(n, max(1, len(common) + np.count_nonzero(lengths))),
    )
    fit = optimum(replace(data, X=X @ basis), l2)
    basis = sparse.block_diag([np.eye(1), basis], format="csr") if first else basis
    return replace(fit, theta=(basis @ fit.theta.T).T)
