"""How far to go along a direction. Scores are linear in theta, so no trial needs a pass."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from softmax_lib._checks.arrays import Array
from softmax_lib._solver.objective import Objective, dot

_TRIALS = 150
_NOISE = 100  # the round-off in a value of F, in units of its last digit
_GROWTH = 4  # the most by which one trial lengthens the step
_INSIDE = 0.2, 0.9  # a trial keeps away from the ends of its bracket, so that the bracket shrinks


@dataclass(frozen=True)
class Point:
    """Parameters, with their scores, slopes, -J and penalty."""

    theta: Array
    Z: Array
    slopes: Array
    minus_J: float
    penalty: float

    @property
    def value(self) -> float:
        """F."""
        return self.minus_J + self.penalty

    @classmethod
    def at(cls, f: Objective, theta: Array) -> Self:
        """The point with these parameters."""
        Z = f.scores(theta)
        minus_J, slopes = f.minus_J_and_slopes(Z)
        return cls(theta, Z, slopes, minus_J, dot(theta, f.pull(theta)) / 2)

    def gradient(self, f: Objective) -> Array:
        """The gradient of F."""
        g = f.totals(self.slopes)
        g += f.pull(self.theta)
        return g


def line_search(f: Objective, point: Point, direction: Array, change: Array) -> tuple[Point, float]:
    """A point no higher at which the slope has halved, and the step's size: 0 if there is none.

    ``change`` is the direction's scores. The slope guides the search, because near the optimum it
    still has digits when differences of F have none.
    """
    pull, eps = f.pull(direction), float(np.finfo(change.dtype).eps)
    linear, quadratic = dot(point.theta, pull), dot(direction, pull)  # the penalty, along the line
    first_slope = dot(point.slopes, change) + linear
    noise = _NOISE * eps * (point.minus_J + abs(linear))
    t, low, low_slope, high, high_slope = 1.0, 0.0, first_slope, np.inf, np.inf
    for _ in range(_TRIALS if first_slope < 0 else 0):
        Z = point.Z + (change if t == 1 else t * change)
        minus_J, slopes = f.minus_J_and_slopes(Z)
        slope = dot(slopes, change) + linear + t * quadratic
        added = t * linear + t * t * quadratic / 2
        rise = minus_J - point.minus_J + added
        if rise <= noise and abs(slope) <= -first_slope / 2:
            return Point(point.theta + t * direction, Z, slopes, minus_J, point.penalty + added), t
        if slope < 0:
            low, low_slope = t, slope
        else:
            high, high_slope = t, slope
        # Aim at where the slope would reach zero if it changed steadily.
        if high == np.inf:
            t *= first_slope / min(first_slope - slope, first_slope / _GROWTH)
        elif high - low > 2 * eps * high:
            share = low_slope / (low_slope - high_slope) if rise <= noise else 0
            t = low + (high - low) * min(_INSIDE[1], max(_INSIDE[0], share))
        else:
            break
    return point, 0.0
