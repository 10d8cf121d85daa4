"""Whether the likelihood has a maximum, and if not, the direction in which it rises for ever.

The classes are separated if some direction D gives every example a score for its own class that
is at least its score for each other class, and sometimes more. These differences are the
*margins*. Derived in :ref:`sec-separation`.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._matrices import column_ranges, constant_column, squares
from softmax_lib._solver.collinearity import untangled
from softmax_lib._solver.coordinates import OUTLIER, Coordinates, coordinates
from softmax_lib._solver.elimination import by_elimination
from softmax_lib._solver.lbfgs import Descent
from softmax_lib._solver.objective import Objective, objective
from softmax_lib._solver.optimum import EVERY_DIGIT, descend
from softmax_lib._solver.schedule import MAX_PARAMETERS
from softmax_lib._solver.stopping import Goal

_ALL_RIGHT = 0.5  # a total loss below ln 2 puts every example on the right side
_PROOF = replace(EVERY_DIGIT, floor=_ALL_RIGHT)
_GLANCE = replace(_PROOF, tolerance=1e-3, max_steps=100, rough=True)
_DUST = 1e-13  # a column of a direction this small, beside the largest, is round-off
_REFITS, _REFIT_WORK = 60, 2e10  # the most fits and multiplications spent on naming fewer columns


class Separated(Exception):
    """There is no optimum. The argument is a direction in which J rises for ever."""


@dataclass(frozen=True)
class _Finding:
    where: Coordinates
    fit: Descent
    direction: Array | None


def require_overlap(data: Examples) -> tuple[Coordinates, Descent] | None:
    """Raise :class:`Separated` or prove overlap. If that fitted these very rows, return the fit."""
    if (direction := _by_one_column(data)) is not None:
        raise Separated(direction)
    found = _search(data)
    if found.direction is not None:
        raise Separated(_with_fewer_columns(data, found.direction))
    if _too_large(data):
        _class_by_class(data, rank=untangled(found.where).features.shape[1])
    return None if found.where.reach > OUTLIER or _too_large(data) else (found.where, found.fit)


def _too_large(data: Examples) -> bool:
    return (len(data.classes) - 1) * (data.intercept + data.X.shape[1]) > MAX_PARAMETERS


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


def _search(data: Examples) -> _Finding:
    """Fit, then look for a direction. Neither weights nor the lengths of rows can affect one."""
    K, ones, where = len(data.classes), np.ones(len(data.y)), coordinates(data, 0, np.float64)
    if where.reach > OUTLIER:
        lengths = np.maximum(1, np.sqrt(squares(where.features, axis=1) / len(where.spread)))
        where = replace(where, features=sparse.diags_array(1 / lengths) @ where.features)

    def fitted(goal: Goal) -> Descent:
        f = replace(objective(where, data.y, ones, K), outliers=False)
        return descend(f, data.intercept, goal)

    direction = None
    if _too_large(data) or len(ones) < len(where.spread):  # wide data are nearly always separated
        fit = fitted(_GLANCE)
        direction = fit.theta if fit.value < _ALL_RIGHT else None
    if direction is None and not _too_large(data):
        where = untangled(where)
        fit, f = fitted(_PROOF), Objective(where.features, data.y, ones, K, where.penalty)
        direction = fit.theta if fit.value < _ALL_RIGHT else by_elimination(f, fit.theta)
    if direction is not None:
        direction = where.original(direction - direction.mean(axis=0), dust=_DUST)
    return _Finding(where, fit, direction)


def _class_by_class(data: Examples, rank: int) -> None:
    """With no room for the Hessian, settle the question two classes at a time, or refuse.

    If a class overlaps the commonest in every direction that X has, D must treat the two alike.
    If all do, D moves no margin. A class that does not may be separated from all the rest.
    """
    K, commonest = len(data.classes), int(np.bincount(data.y).argmax())

    def versus(k: int, rows: Array) -> Examples:
        y = (data.y[rows] == k).astype(np.intp)
        return replace(data, X=data.X[rows], y=y, classes=np.arange(2))

    def doubtful(k: int) -> bool:
        pair = _search(versus(k, np.flatnonzero((data.y == k) | (data.y == commonest))))
        return pair.direction is not None or pair.where.features.shape[1] < rank

    if data.intercept + data.X.shape[1] <= MAX_PARAMETERS:
        suspects = [k for k in range(K) if k != commonest and doubtful(k)]
        if not suspects:
            return
        for k in [commonest, *suspects]:
            if (found := _search(versus(k, np.arange(len(data.y)))).direction) is not None:
                raise Separated(np.outer(np.arange(K) == k, found[1]))
    raise ValueError(
        f"with more than {MAX_PARAMETERS:,} parameters, it cannot be settled for these data "
        "whether the likelihood has a maximum. Use a penalty, as in SoftmaxRegression with l2 > 0, "
        "or fewer columns or classes"
    )


def _with_fewer_columns(data: Examples, direction: Array) -> Array:
    """Drop columns, the least used first, while the rest still separate and the search is cheap."""
    m, first = len(data.y), int(data.intercept)
    attempts = int(min(_REFITS, _REFIT_WORK // (m * direction.size**2 + direction.size**3)))
    widths = np.ptp(column_ranges(data.X), axis=0)
    use = np.ptp(direction[:, first:], axis=0) * widths
    doubtful = [j for j in np.argsort(use) if use[j] > 0]
    needed, batch = list(np.flatnonzero(widths == 0)), max(1, len(doubtful) // 2)
    for _ in range(attempts):
        keep = np.sort(np.array(needed + doubtful[batch:], int))
        if not doubtful:
            break
        found = _search(replace(data, X=data.X[:, keep])).direction if len(keep) else None
        if found is not None:
            direction = np.zeros_like(direction)
            direction[:, [*range(first), *(keep + first)]] = found
            doubtful = doubtful[batch:]
        elif batch == 1:
            needed.append(doubtful.pop(0))
        batch = max(1, min(batch if found is not None else batch // 2, len(doubtful) // 2))
    return direction
