"""Three ways to climb the log-likelihood, written for study. Each returns a :class:`History`.

All start from ``theta`` (zeros by default) and accept labels and weights as
:mod:`softmax_lib.likelihood` does. ``monitor(theta)``, if given, is recorded beside each loss:
pass ``numpy.copy`` for the path, or a function that scores validation data. A run that lasts
longer than two seconds shows a progress bar.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import arrays
from softmax_lib._checks.arrays import Array
from softmax_lib.likelihood import (
    checked,
    hessian,
    log_likelihood_of_scores,
    residuals,
    scores,
    total_weight,
)

Monitor = Callable[[Array], Any]
StepSize = float | Callable[[int], float]

MAX_NEWTON_PARAMETERS = 5000
_PROGRESS_DELAY = 2.0  # seconds


@dataclass(frozen=True)
class History:
    """Where an optimiser stopped, and how it got there."""

    #: The last parameters, K x n. They are the best ones only if the run was long enough.
    theta: Array = field(repr=False)
    #: The loss -J/m on all the data, at the start and after each step or epoch.
    loss: Array
    #: What ``monitor`` returned at the same moments, stacked; empty without a monitor.
    monitored: Array = field(repr=False)


def gradient_ascent(
    X: ArrayLike,
    y: ArrayLike,
    step_size: StepSize = 0.1,
    steps: int = 100,
    *,
    theta: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    monitor: Monitor | None = None,
) -> History:
    """Repeat ``theta += step_size * gradient(theta, X, y) / m``.

    ``step_size`` is a number, or a function of the number of updates made so far.
    Derived in :ref:`sec-gradient-ascent`.

    >>> gradient_ascent([[-1], [1]], [0, 1], step_size=1, steps=2).loss.round(3)
    array([0.693, 0.313, 0.195])
    """
    start, X, Y = checked(theta, X, y, sample_weight)
    m = total_weight(Y)

    def climb(theta: Array) -> Iterator[Array]:
        for t in count():
            theta = theta + _size(step_size, t) / m * (residuals(scores(theta, X), Y).T @ X)
            yield theta

    return _record(climb, start, X, Y, steps, "steps", monitor)


def stochastic_gradient_ascent(
    X: ArrayLike,
    y: ArrayLike,
    step_size: StepSize = 0.1,
    epochs: int = 20,
    batch_size: int = 32,
    *,
    seed: int = 0,
    theta: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    monitor: Monitor | None = None,
) -> History:
    """In each epoch, shuffle the examples and step along each mini-batch's mean gradient.

    A last, smaller batch takes a step that is smaller in proportion, so that every example counts
    the same. The same seed gives the same run. Derived in :ref:`sec-mini-batches`.

    >>> run = stochastic_gradient_ascent([[-1], [1]], [0, 1], step_size=1, epochs=1, batch_size=1)
    >>> run.loss.round(3)
    array([0.693, 0.195])
    """
    start, X, Y = checked(theta, X, y, sample_weight)
    batch_size = min(arrays.whole_number(batch_size, "batch_size", 1), len(X))
    batch_weight = total_weight(Y) * batch_size / len(X)
    rng = np.random.default_rng(seed)

    def climb(theta: Array) -> Iterator[Array]:
        updates = count()
        while True:
            order = rng.permutation(len(X))
            for first in range(0, len(X), batch_size):
                rows = order[first : first + batch_size]
                batch = X[rows]
                slope = residuals(scores(theta, batch), Y[rows]).T @ batch
                theta = theta + _size(step_size, next(updates)) / batch_weight * slope
            yield theta

    return _record(climb, start, X, Y, epochs, "epochs", monitor)


def newton(
    X: ArrayLike,
    y: ArrayLike,
    steps: int = 100,
    *,
    theta: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    monitor: Monitor | None = None,
) -> History:
    """Newton's method, halving each step until J rises enough. Kn may be at most 5,000.

    It stops early once the loss cannot be lowered further in float64. That also happens on
    separable data, where no maximum exists and theta merely grows. From a start so wrong that
    the Hessian rounds to zero, it steps to theta = 0 and goes on from there.
    Derived in :ref:`sec-newton`.

    >>> newton([[1], [1], [1]], [0, 0, 1]).theta.round(4)  # odds of 2 to 1
    array([[ 0.3466],
           [-0.3466]])
    """
    start, X, Y = (array.astype(float) for array in checked(theta, X, y, sample_weight))
    if start.size > MAX_NEWTON_PARAMETERS:
        raise ValueError(
            f"theta has {start.size:,} entries, but Newton's method stores the whole Hessian and "
            f"is limited to {MAX_NEWTON_PARAMETERS:,}"
        )
    m = total_weight(Y)
    # Solving in units where every column has the same length keeps a small feature from being
    # mistaken for a direction in which J is flat.
    lengths = np.linalg.norm(X, axis=0)
    unit = np.tile(1 / np.where(lengths > 0, lengths, 1), len(start))

    def climb(theta: Array) -> Iterator[Array]:
        while True:
            Z = scores(theta, X)
            J, slope = log_likelihood_of_scores(Z, Y), (residuals(Z, Y).T @ X).ravel()
            curvature = -hessian(theta, X, Y) * np.outer(unit, unit)
            direction = unit * np.linalg.lstsq(curvature, unit * slope, rcond=1e-13)[0]
            rise = slope @ direction  # twice the gain that the quadratic model predicts
            step = direction.reshape(theta.shape)
            step -= step.mean(axis=0)  # a shift common to all classes changes no probability
            if rise <= 1e-13 * m:  # too small for a line search to see
                if np.abs(unit * slope).max() <= 1e-5 * np.linalg.norm(Y):
                    yield theta + step
                    return
                # A slope with no bend: probabilities have rounded to 0 and 1. Begin again at zero.
                step, rise = -theta, -np.inf
            while log_likelihood_of_scores(scores(theta + step, X), Y) < J + rise / 4:
                step, rise = step / 2, rise / 2
            theta = theta + step
            yield theta

    return _record(climb, start, X, Y, steps, "steps", monitor)


def _size(step_size: StepSize, t: int) -> float:
    return arrays.positive_number(step_size(t) if callable(step_size) else step_size, "step_size")


def _record(
    climb: Callable[[Array], Iterator[Array]],
    start: Array,
    X: Array,
    Y: Array,
    limit: int,
    unit: str,
    monitor: Monitor | None,
) -> History:
    """Follow a climb for at most `limit` steps or epochs, noting the loss after each."""
    from tqdm import tqdm

    limit, m = arrays.whole_number(limit, unit, 0), total_weight(Y)
    loss, monitored = [], []
    with tqdm(islice(climb(start), limit), unit, limit, leave=False, delay=_PROGRESS_DELAY) as path:
        for theta in chain([start.copy()], path):
            loss.append(0.0 - log_likelihood_of_scores(scores(theta, X), Y) / m)
            if monitor is not None:
                monitored.append(monitor(theta.copy()))
    return History(theta, np.array(loss), np.array(monitored))
