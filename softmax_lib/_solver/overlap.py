"""Whether the likelihood has a maximum, and if not, the direction in which it rises for ever.

The classes are separated if some direction D gives every example a score for its own class that
is at least its score for each other class, and sometimes more. These differences are the
*margins*. Derived in :ref:`sec-separation`.

A linear programme can find D, but it is large. So we fit first. The fitted probabilities prove
that most margins must be zero, usually all of them, and the programme deals with what is left.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._solver.coordinates import (
    Coordinates,
    column_ranges,
    constant_column,
    squares,
    working_objective,
)
from softmax_lib._solver.objective import Objective, dense
from softmax_lib._solver.preconditioner import MAX_PARAMETERS, reduced_hessian
from softmax_lib._solver.solver import Solution, minimise

_ZERO = 1e-11  # a margin this small, beside the length of its row, is round-off


class Separated(Exception):
    """There is no optimum. The argument is a direction in which J rises for ever."""


def require_overlap(data: Examples) -> tuple[Objective, Coordinates, Solution]:
    """Raise :class:`SeparationError`, or return the unweighted fit that proves overlap."""
    direction = _by_one_column(data)
    if direction is None:
        f, where, fit, direction = _search(data)
        if direction is None:
            return f, where, fit
        del f
        direction = _with_fewer_columns(data, direction)
    raise Separated(direction)


def _by_one_column(data: Examples) -> Array | None:
    """The commonest case: a threshold on one column splits a class from all the others."""
    X, K, first = data.X, len(data.classes), int(data.intercept)
    if X.shape[1] == 0 or not np.bincount(data.y, minlength=K).all():
        return None
    ones = (0, 1.0) if first else constant_column(X)
    if ones is None:
        return None
    ranges = np.array([column_ranges(X[np.flatnonzero(data.y == k)]) for k in range(K)])
    low, high, (constant, value) = ranges[:, 0], ranges[:, 1], ones
    varies = low.min(axis=0) < high.max(axis=0)
    direction = np.zeros((K, first + X.shape[1]))
    for sign, bottom, top in [(1, low, high), (-1, -high, -low)]:
        second, highest = np.sort(top, axis=0)[-2:]
        rest = np.choose(top == highest, [highest, second])  # the top of the other classes
        width = np.where(varies, highest - bottom.min(axis=0), 1)
        gaps = np.where(varies, (bottom - rest) / width, -1)
        for k in np.flatnonzero((gaps >= 0).any(axis=1) & ~direction.any(axis=1)):
            j = int(np.argmax(gaps[k]))
            direction[k, first + j] = sign / width[j]
            direction[k, constant] = -(bottom[k, j] + rest[k, j]) / 2 / width[j] / value
    return direction if direction.any() else None


def _search(data: Examples) -> tuple[Objective, Coordinates, Solution, Array | None]:
    """Fit, then look for a direction. Neither weights nor the lengths of rows can affect one."""
    K, ones = len(data.classes), np.ones(len(data.y))
    f, where = working_objective(data.X, data.y, ones, K, 0, data.intercept, shorten_outliers=True)
    small = (K - 1) * f.X.shape[1] <= MAX_PARAMETERS
    fit = minimise(f, np.zeros((K, f.X.shape[1])), 1e-11 if small else 1e-8, floor=0.5)
    direction: Array | None
    if fit.values[-1] < 0.5:  # below ln 2, so every example is on the right side
        direction = fit.theta
    else:
        direction = (_by_elimination if small else _by_drift)(f, fit.theta)
    if direction is not None:
        direction = where.original(direction - direction.mean(axis=0), tidy=True)
    return f, where, fit, direction


def _margins(f: Objective, direction: Array) -> Array:
    Z = f.scores(direction)
    return Z[f.y, np.arange(len(f.y))] - Z


def _by_elimination(f: Objective, theta: Array) -> Array | None:
    """Find the margins that must be zero, and search the directions that keep them so.

    Positive numbers Q with (Y - Q)' X = 0 are a weighted sum of margins that is zero for every
    direction, so none of those margins can be positive unless another is negative. One Newton
    step turns the fitted P into such a Q, provided that it leaves every entry positive.
    """
    n, K = f.X.shape[1], f.K
    own = np.arange(K)[:, None] == f.y
    free, Z = np.arange(K) != np.bincount(f.y).argmax(), f.scores(theta)
    tied = own | (f.probabilities(f.loss(Z.copy())[1])[0] > 1e-7)
    while True:
        residuals = f.loss(np.where(tied, Z, -np.inf))[1]
        P, Q = f.probabilities(residuals)
        sizes, axes = np.linalg.eigh(reduced_hessian(f, P, Q, free))
        flat = sizes <= 1e-11 * max(sizes[-1], 1)
        step, g = np.zeros((K, n)), (residuals @ f.X)[free].ravel()
        step[free] = (axes @ np.where(flat, 0, -g @ axes / np.where(flat, 1, sizes))).reshape(-1, n)
        change = f.scores(step)
        unproved = tied & (change - (P * change).sum(axis=0) < -0.5)
        unproved = ~own & tied & (unproved | (unproved & own).any(axis=0))
        if not unproved.any():
            break
        tied &= ~unproved
    if not flat.any():
        return None
    basis = np.zeros((flat.sum(), K, n))
    basis[:, free] = axes[:, flat].T.reshape(-1, K - 1, n)
    noise = _ZERO * np.sqrt(squares(f.X, axis=1))
    guess = np.tensordot(np.tensordot(basis, theta - theta[~free], 2), basis, 1)
    margins = _margins(f, guess / (np.linalg.norm(guess) or 1))
    if (margins >= -noise).all() and (margins > 1e3 * noise).any():
        return guess  # the way in which the fit was running off
    return _by_linear_programme(f, basis, noise)


def _by_linear_programme(f: Objective, basis: Array, noise: Array) -> Array | None:
    """Maximise the sum of margins over the span of the basis, adding constraints as they bite."""
    from scipy.optimize import linprog

    lengths = np.sqrt(sum(_margins(f, axis) ** 2 for axis in basis))
    scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > noise)
    total = np.array([(_margins(f, axis) * scale).sum() for axis in basis])
    constraints, used = np.zeros((0, len(basis))), np.zeros(scale.shape, bool)
    while True:
        result = linprog(
            -total,
            sparse.csr_array(-constraints),
            np.zeros(len(constraints)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10},
        )
        if result.x is None:
            raise RuntimeError(f"the test for separation failed ({result.message}): use l2 > 0")
        direction = np.tensordot(result.x, basis, 1)
        margins = _margins(f, direction) * scale
        broken = np.flatnonzero((margins < -1e-9) & ~used)
        if not len(broken):
            return direction if margins.max() > 1e-6 else None
        worst = broken[np.argsort(margins.ravel()[broken])[: 50 + 5 * len(basis)]]
        for k, i in zip(*np.unravel_index(worst, scale.shape), strict=True):
            row = (basis[:, f.y[i]] - basis[:, k]) @ dense(f.X[[i]])[0] * scale[k, i]
            constraints, used[k, i] = np.vstack([constraints, row]), True


def _by_drift(f: Objective, theta: Array) -> Array | None:
    """With no room for the Hessian: fit further, and see whether the parameters keep running."""
    drift = minimise(f, theta, 1e-14, floor=0.5, max_steps=2000).theta - theta
    margins = _margins(f, drift)
    return drift if margins.max() > max(1, -100 * margins.min()) else None


def _with_fewer_columns(data: Examples, direction: Array) -> Array:
    """Drop columns, the least used first, while the rest still separate and the search is cheap."""
    m, first = len(data.y), int(data.intercept)
    attempts = int(min(60, 2e10 // (m * direction.size**2 + direction.size**3)))
    if not attempts:
        return direction
    widths = np.ptp(column_ranges(data.X), axis=0)
    use = np.ptp(direction[:, first:], axis=0) * widths
    doubtful = [j for j in np.argsort(use) if use[j] > 0]
    needed, batch = list(np.flatnonzero(widths == 0)), max(1, len(doubtful) // 2)
    for _ in range(attempts):
        keep = np.sort(np.array(needed + doubtful[batch:], int))
        if not doubtful:
            break
        found = _search(replace(data, X=data.X[:, keep]))[3] if len(keep) else None
        if found is not None:
            direction = np.zeros_like(direction)
            direction[:, [*range(first), *(keep + first)]] = found
            doubtful = doubtful[batch:]
        elif batch == 1:
            needed.append(doubtful.pop(0))
        batch = max(1, min(batch if found is not None else batch // 2, len(doubtful) // 2))
    return direction
