"""Whether a model's confidence can be taken at face value, and a repair if it cannot."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from softmax_lib._checks import arrays
from softmax_lib._checks.arrays import Array
from softmax_lib._checks.forecasts import checked_forecast, checked_scores, sums_to_one
from softmax_lib.likelihood import residuals, total_weight


def reliability(
    y: ArrayLike, probabilities: ArrayLike, classes: ArrayLike | None = None, bins: int = 10
) -> tuple[Array, Array, Array]:
    """The mean confidence, the accuracy and the share of the examples in each bin.

    The bins hold equal numbers of rows, except that rows of equal confidence stay together, so the
    order of the rows does not matter. Takes labels as :func:`~softmax_lib.scores.log_loss` does.
    Explained in :ref:`sec-reliability`.

    >>> reliability([0, 1, 0, 0], [[0.6, 0.4], [0.6, 0.4], [0.9, 0.1], [0.9, 0.1]], bins=2)
    (array([0.6, 0.9]), array([0.5, 1. ]), array([0.5, 0.5]))
    """
    P, Y = checked_forecast(y, probabilities, classes, None)
    bins = min(arrays.whole_number(bins, "bins", 1), len(P))
    confidence, copies = P.max(axis=1), Y.sum(axis=1)
    which = np.searchsorted(np.sort(confidence), confidence) * bins // len(P)
    sizes = np.bincount(which, copies)
    claimed = np.bincount(which, copies * confidence)
    right = np.bincount(which, Y[np.arange(len(P)), P.argmax(axis=1)])
    used = sizes > 0
    return claimed[used] / sizes[used], right[used] / sizes[used], sizes[used] / total_weight(Y)


def calibration_error(
    y: ArrayLike, probabilities: ArrayLike, classes: ArrayLike | None = None, bins: int = 10
) -> float:
    """The mean gap between confidence and accuracy over the bins of :func:`reliability`.

    Explained in :ref:`sec-reliability`.

    >>> round(calibration_error([0, 1], [[0.9, 0.1], [0.9, 0.1]]), 3)
    0.4
    """
    confidence, accuracy, shares = reliability(y, probabilities, classes, bins)
    return float(shares @ np.abs(confidence - accuracy))


def fit_temperature(z: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
    """The T > 0 that minimises ``cross_entropy(z / T, y)``, for m x K **scores** of held-out data.

    Raises ``ValueError`` if there is none: when no prediction is wrong, or when the scores are no
    better than chance. Probabilities are refused: pass their logarithms. A score of ``-inf`` rules
    a class out at every temperature. Derived in :ref:`sec-temperature-scaling`.

    >>> round(fit_temperature(np.log([[9, 1]] * 4), [0, 0, 0, 1]), 6)  # says 9 to 1, is 3 to 1
    2.0
    """
    Z, Y = checked_scores(z, y, sample_weight)
    _require_scores_to_scale(Z, Y)
    m, counted = total_weight(Y), Y.any(axis=1)
    Z, Y = Z[counted].astype(float), Y[counted]
    masked = np.isneginf(Z)
    gaps = np.where(masked, 0, Z - Z.max(axis=1, keepdims=True))
    behind = -np.sum(Y * gaps) / m  # how far the true class trails, on average
    if behind == 0:
        raise ValueError("every prediction is right, so a lower temperature is always better")

    @np.errstate(over="ignore")  # a class may be masked by the most negative float
    def slope(sharpness: float) -> float:
        """The derivative of J as the scores are scaled up. It falls, since J is concave."""
        scaled = np.where(masked, -np.inf, sharpness * gaps / behind)
        return float(np.sum(residuals(scaled, Y) * gaps))

    if slope(0) <= 0:
        raise ValueError("the scores are no better than chance, so no temperature is high enough")
    # Each rival's probability times its gap is below 1 / sharpness, so the slope is negative at K.
    return float(behind / brentq(slope, 0, Z.shape[1], xtol=1e-300, rtol=1e-13, maxiter=2000))


def _require_scores_to_scale(Z: Array, Y: Array) -> None:
    arrays.require(np.isfinite(Z) | np.isneginf(Z), Z, "z", "a score must be finite or -inf")
    rule = "that class occurred, so the loss is infinite at every temperature"
    arrays.require(np.isfinite(Z) | (Y == 0), Z, "z", rule)
    if ((Z >= 0) & (Z <= 1)).all() and sums_to_one(Z).all():
        raise ValueError(
            "every row of z sums to 1, so it holds probabilities, but a temperature divides "
            "scores: pass numpy.log(z), or the model's predict_log_proba"
        )
