"""L-BFGS that starts from an approximate Hessian, and buys a better one when it has earned it.

With the exact Hessian, renewed at each step, this is Newton's method; with none, it is plain
L-BFGS. Derived in :ref:`sec-solver`.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from softmax_lib._checks.arrays import Array
from softmax_lib._solver.objective import LogOdds, Objective, dot
from softmax_lib._solver.preconditioner import Preconditioner, Solve, blocks, choices, exact

Pair = tuple[Array, Array, float]  # a step, the change in the gradient over it, and their product

_MEMORY = 2_000_000  # numbers in the remembered steps, which would otherwise cost more than passes
_STALE = 1.005  # once f has fallen by this factor, a preconditioner is worth renewing
_NEAR = 1.1  # and once by this one, its predictions cannot end the descent


@dataclass(frozen=True)
class Solution:
    """Where the solver stopped, and how it got there."""

    #: The last parameters, K x n.
    theta: Array
    #: The objective at the start and after each step. A step reads X twice.
    values: list[float]
    #: Whether the decrease still to come is within the tolerance.
    converged: bool


@np.errstate(over="ignore", under="ignore", invalid="ignore")
def minimise(
    f: Objective,
    theta: Array,
    tolerance: float = 1e-7,
    *,
    preconditioner: Preconditioner | None = None,
    max_steps: int = 20_000,
    floor: float = 0.0,
    outliers: bool = False,
) -> Solution:
    """Descend from theta until the predicted decrease is below ``tolerance`` times f.

    That rule does not depend on the units or origins of the features. By default each step uses
    the best preconditioner that costs no more than the steps taken so far, nor than those that
    seem to be left. The descent also ends if f falls below ``floor``. With ``outliers``, it ends
    only once no example is still moving.

    >>> from softmax_lib._solver.preconditioner import identity
    >>> f = Objective(np.ones((3, 1)), np.array([0, 0, 1]), np.ones(3), 2, penalty=np.zeros(1))
    >>> minimise(f, np.zeros((2, 1)), preconditioner=identity).theta.round(3)  # odds of 2 to 1
    array([[ 0.347],
           [-0.347]])
    """
    if f.K == 2 and not outliers:
        fit = minimise(
            LogOdds(f),
            theta[1:] - theta[:1],
            tolerance,
            preconditioner=preconditioner,
            max_steps=max_steps,
            floor=floor,
        )
        return replace(fit, theta=np.vstack([-fit.theta, fit.theta]) / 2)
    menu = [(preconditioner, 0.0)] if preconditioner else choices(f)
    weak = f.weak
    theta = f.arranged(theta).copy("K")
    # Old steps describe a curvature that has since changed, so only a hard problem keeps many.
    pairs: deque[Pair] = deque(maxlen=min(20 if weak else 8, max(1, _MEMORY // theta.size)))
    Z = f.scores(theta)
    loss, residuals = f.loss(Z.copy("K"))
    g = f.gradient(theta, residuals)
    penalty = dot(theta, f.pull(theta)) / 2
    values = [loss + penalty]
    gains: list[float] = []
    build, built, close, size, caution = None, 0, False, 1.0, 0.0

    for step in range(max_steps):
        value = values[-1]
        troubled = size < 0.1 or caution > 0
        budget = 3.0 + step  # in steps, as the costs are; setting up took about three
        if not (troubled or outliers):  # or else the rate so far says nothing
            budget = min(budget, max(1, _steps_left(gains, tolerance * value)))
        if close and weak and menu[0][0] is not blocks:
            menu = menu[1:] or menu  # little but the data curves f, so a crude guess will not do
        menu = menu[max((i for i, item in enumerate(menu) if item[1] <= budget), default=0) :]
        best, cost = menu[0]
        stale = troubled or values[built] > _STALE * value
        due = cost <= min(budget, (step - built) * (10 if outliers else 1))
        if best is not build or close or (stale and due) or (best is exact and cost <= 1):
            # A step that was cut short met curvature that the Hessian did not show.
            caution = (
                min(1, max(0.01, 10 * caution))
                if size < 0.03
                else caution / (2 if size < 0.5 else 10)
            )
            caution = 0 if close or caution < 1e-6 else caution
            build, built = best, step
            solve = best(f, f.loss(f.softened(Z, caution))[1] if caution else residuals)
            if build is exact or (close and weak):
                pairs.clear()
        newton = build is exact and built == step

        direction = _direction(f, g, pairs, solve)
        change, slope = f.scores(direction), dot(g, direction)

        # Newton's prediction can be trusted alone. An approximate one is added to the last few,
        # and counts only if the preconditioner was built near here.
        gains.append(abs(slope) / 2)
        recent = gains[-1] if newton else sum(gains[-2 - step // 10 :])
        close = min(recent, 1e4 * gains[-1]) <= tolerance * value
        near = not caution and (built == step if weak else values[built] <= _NEAR * value)
        if close and near and not (outliers and _moving(f, residuals, change, built == step)):
            # Newton's last step is too small for a line search to judge, unless f is nearly flat.
            safe = newton and (
                abs(change).max() < 0.1 or f.loss(Z + change)[0] <= loss * (1 + tolerance)
            )
            return Solution(theta + direction if safe else theta, values, True)

        linear, quadratic = _penalty_along(f, theta, direction)
        first = 1.0 if build is exact else min(1.0, max(0.5, size))
        size, loss, residuals = _line_search(f, Z, change, linear, quadratic, slope, loss, first)
        if size == 0:  # round-off hides the slope: give up only if the direction was the best
            if built == step and not caution:
                return Solution(theta, values, gains[-1] <= max(tolerance, 1e-9) * value)
            close = True
        direction *= size
        change *= size
        theta += direction
        Z += change  # the new scores, without another pass over X
        previous, g = g, f.gradient(theta, residuals)
        turn = np.subtract(g, previous, out=previous)
        if (product := dot(direction, turn)) > 0:
            pairs.append((direction, turn, product))
        penalty += size * linear + size**2 * quadratic / 2
        values.append(loss + penalty)
        if values[-1] < floor:
            break
    return Solution(theta, values, False)


def _steps_left(gains: list[float], goal: float) -> float:
    """How many more steps the predicted decrease needs to reach the goal, at its recent rate."""
    recent = gains[-5:]
    if len(recent) < 2:
        return 0
    if not 0 < goal < recent[-1] < recent[0]:
        return math.inf if recent[-1] > goal else 0
    return (len(recent) - 1) * math.log(recent[-1] / goal) / math.log(recent[0] / recent[-1])


def _direction(f: Objective, g: Array, pairs: deque[Pair], solve: Solve) -> Array:
    """-H^-1 g, where H is the preconditioner corrected by recent steps: the two-loop recursion."""
    q, amounts = -g, []
    for s, y, sy in reversed(pairs):
        amounts.append(dot(s, q) / sy)
        q -= amounts[-1] * y
    q = f.arranged(solve(q))
    for s, y, sy in pairs:
        q += (amounts.pop() - dot(y, q) / sy) * s
    if len(q) > 1:  # a shift common to all classes gains nothing
        q -= np.full(len(q), 1 / len(q), q.dtype) @ q
    return q


def _penalty_along(f: Objective, theta: Array, direction: Array) -> tuple[float, float]:
    """The slope and the curvature of the penalty, which is a parabola along any line."""
    pull = f.pull(direction)
    return dot(theta, pull), dot(direction, pull)


def _line_search(
    f: Objective,
    Z: Array,
    change: Array,
    linear: float,
    quadratic: float,
    slope: float,
    loss: float,
    t: float,
) -> tuple[float, float, Array]:
    """A step size t at which f is lower and at most half as steep, with the loss and residuals.

    The scores there are Z + t * change, so no trial reads X. The size is 0 if there is none.
    """
    eps = float(np.finfo(Z.dtype).eps)
    noise = 100 * eps * (loss + abs(linear))
    low, low_slope, high, high_slope = 0.0, slope, np.inf, np.inf
    for _ in range(150 if slope < 0 else 0):
        trial = change * t
        trial += Z
        new_loss, residuals = f.loss(trial)
        new_slope = dot(residuals, change) + linear + t * quadratic
        lower = new_loss + t * linear + t * t * quadratic / 2 <= loss + noise
        if lower and abs(new_slope) <= -slope / 2:
            return t, new_loss, residuals
        if new_slope < 0:
            low, low_slope = t, new_slope
        else:
            high, high_slope = t, new_slope
        if high == np.inf:  # aim at where the slope would reach zero if it changed steadily
            t *= slope / min(slope - new_slope, slope / 4)
        elif high - low <= 4 * eps * high:
            break
        else:
            t = low + (high - low) * min(0.9, max(0.2, low_slope / (low_slope - high_slope)))
    return 0.0, *f.loss(Z.copy("K"))


def _moving(f: Objective, residuals: Array, change: Array, fresh: bool) -> bool:
    """Whether the step would change some probability that is not yet zero by a sizeable factor.

    One far-out example can supply nearly all the curvature, and so make the predicted decrease
    tiny, until its loss has died away. Only a fresh preconditioner can show that it has.
    """
    P, _ = f.probabilities(residuals)
    relative = change - (P * change).sum(axis=0)
    return not fresh or bool((relative[P > 1e-200] < -0.1).any())
