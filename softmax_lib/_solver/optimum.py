"""The penalised optimum: drop needless columns, change coordinates, descend, and change back."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._solver.collinearity import untangled
from softmax_lib._solver.coordinates import TooFarOut, coordinates
from softmax_lib._solver.lbfgs import Descent, minimise
from softmax_lib._solver.objective import Objective, objective
from softmax_lib._solver.preconditioners import OutOfDigits, drawn
from softmax_lib._solver.stopping import PROMISE, Goal
from softmax_lib._solver.wide import narrowed

EVERY_DIGIT = Goal(1e-13, max_steps=20_000)
_USUAL = replace(EVERY_DIGIT, tolerance=PROMISE)
_SINGLE = replace(_USUAL, max_steps=500)  # if float32 needs more, it is short of digits
_GUESS = Goal(1e-3, max_steps=100, rough=True)
_SMALL = 1e7  # multiplications in a Hessian, below which every digit costs only milliseconds
_SINGLE_SPREADS = 1e5  # an entry further out leaves its score only two digits in float32
_PART = 8  # a guess comes from one row in this many,
_TALL = 8000, 10  # if there are at least this many rows, and this many for each parameter
_LIGHTEST, _HEAVIEST = 1e-30, 1e300  # a weight and a penalty that neither vanish nor overflow


@dataclass(frozen=True)
class Optimum:
    """A converged fit."""

    #: The parameters for the caller's columns, any intercept first. The rows sum to zero.
    theta: Array
    steps: int


def fit_penalised(data: Examples, l2: float, *, every_digit: bool = False) -> Optimum:
    """The minimiser of -J + l2/2 * ||coef||^2, for l2 > 0. It raises rather than miss it."""
    weights, unit = normalised(data.weights)
    data, l2 = replace(data, weights=weights), min(l2 / unit, _HEAVIEST)
    with suppress(TooFarOut):  # narrowing mixes the columns, so only the caller's can be blamed
        narrow, widen = narrowed(data)
        fit = _in_working_coordinates(narrow, l2, every_digit)
        return replace(fit, theta=widen(fit.theta))
    return _in_working_coordinates(data, l2, every_digit)


def _in_working_coordinates(data: Examples, l2: float, every_digit: bool) -> Optimum:
    """Try float32, which is twice as fast. If it cannot finish, start again in float64."""
    (m, n), K = data.X.shape, len(data.classes)
    every_digit |= m * (K * (n + 1)) ** 2 < _SMALL
    if not every_digit and (where := coordinates(data, l2, np.float32)).reach <= _SINGLE_SPREADS:
        with suppress(OutOfDigits):
            fit = descend(objective(where, data.y, data.weights, K), data.intercept, _SINGLE)
            if fit.converged:
                return Optimum(where.original(fit.theta), fit.steps)
    where = untangled(coordinates(data, l2, np.float64))
    f = objective(where, data.y, data.weights, K)
    # Round-off in an outlier's curvature can hide other directions, so the gain runs low.
    goal = EVERY_DIGIT if every_digit or f.outliers else _USUAL
    fit = converged(descend(f, data.intercept, goal))
    return Optimum(where.original(fit.theta), fit.steps)


def descend(f: Objective, intercept: bool, goal: Goal) -> Descent:
    """Start from the classes' frequencies, and on tall data head for the fit to a sample."""
    (m, n), guess = f.X.shape, None
    counts, start = np.bincount(f.y, f.weights, f.K), np.zeros((f.K, n))
    if intercept:
        start[:, 0] = np.log(counts + _LIGHTEST)
    if m > max(_TALL[0], _TALL[1] * len(f.free) * n):
        # Rare classes, heavy rows and rows with rare or large entries all get their turn.
        importance = f.weights * (1 / (f.K * counts[f.y]) + 1 / counts.sum()) + f.leverages / n
        sample = f.sample(*drawn(f, importance, m / _PART))
        guess = descend(sample, intercept, replace(_GUESS, floor=goal.floor)).theta
    return minimise(f, start, goal, guess)


def normalised(weights: Array) -> tuple[Array, float]:
    """The weights over their mean, and that mean."""
    relative = weights / weights.max()
    return np.maximum(relative / relative.mean(), _LIGHTEST), float(weights.max() * relative.mean())


def converged(fit: Descent) -> Descent:
    """The fit, if it reached its goal."""
    if not fit.converged:
        raise RuntimeError(
            f"the fit had not converged after {fit.steps:,} steps, so there is no model. "
            "The penalty is probably too weak for nearly separated classes: raise l2"
        )
    return fit
