"""How good a forecast is. These functions take **probabilities** P, and not the scores Z.

For Z, use :func:`~softmax_lib.cross_entropy`. Probabilities that were rounded are accepted, and
scaled to sum to 1. Classes are matched by their pandas headings, and row labels must agree.
"""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import arrays, labels
from softmax_lib._checks.alignment import require_aligned
from softmax_lib._checks.arrays import Array, listed
from softmax_lib._checks.forecasts import checked_forecast
from softmax_lib.likelihood import one_hot, total_weight


def log_loss(
    y: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of -ln(the probability given to the true class), in nats. Smaller is better.

    ``classes`` names the columns of ``probabilities``, in their order, which is never sorted or
    guessed. A data frame's own headings serve too, and ``classes`` may not contradict them. Without
    names, ``y`` holds class indices, soft labels or counts. Explained in :ref:`sec-proper-scores`.

    >>> P = [[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]]
    >>> round(log_loss(["low", "high"], P, classes=["low", "mid", "high"]), 6)
    0.223144
    """
    P, Y = checked_forecast(y, probabilities, classes, sample_weight)
    with np.errstate(divide="ignore"):
        return 0.0 - float(Y[Y > 0] @ np.log(P[Y > 0])) / total_weight(Y)


def brier_score(
    y: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean squared distance from the probabilities to the one-hot label, from 0 to 2.

    Takes labels as :func:`log_loss` does. Derived in :ref:`sec-proper-scores`.

    >>> brier_score([0], [[0.5, 0.5]])
    0.5
    """
    P, Y = checked_forecast(y, probabilities, classes, sample_weight)
    distances = (P**2).sum(axis=1, keepdims=True) - 2 * P + 1  # to each corner of the simplex
    return float((Y * distances).sum()) / total_weight(Y)


def confusion_matrix(
    y: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Array:
    """K x K totals, with a row for each true class and a column for each most probable class.

    Takes labels as :func:`log_loss` does. Explained in :ref:`sec-confusion`.

    >>> confusion_matrix([0, 0, 1], [[0.9, 0.1], [0.4, 0.6], [0.2, 0.8]])
    array([[1., 1.],
           [0., 1.]])
    """
    P, Y = checked_forecast(y, probabilities, classes, sample_weight)
    return Y.T @ one_hot(P.argmax(axis=1), P.shape[1])


def cross_validated_log_loss(
    model: Any, X: Any, y: ArrayLike, folds: int = 5, *, seed: int = 0
) -> Array:
    """The log-loss on each of several stratified folds, of a copy of the model fitted to the rest.

    A class with one row cannot be both learnt and tested, so it raises ``ValueError``, by name.
    There can be no more folds than the largest class has rows.
    Explained in :ref:`sec-cross-validation`.

    >>> from softmax_lib import SoftmaxRegression
    >>> cross_validated_log_loss(SoftmaxRegression(), [[0]] * 4, list("aabb"), folds=2).round(3)
    array([0.693, 0.693])
    """
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    require_aligned(X=X, y=y)
    y = labels.label_vector(y, X.shape[0] if hasattr(X, "shape") else len(X))
    classes, indices = labels.encoded(y)
    counts = np.bincount(indices)
    if lonely := classes[counts == 1].tolist():
        raise ValueError(
            f"there is only one row of class {listed(lonely)}, so the fold that tests it cannot "
            "have learnt it: merge it with another class, drop it, or collect more rows"
        )
    if arrays.whole_number(folds, "folds", 2) > (most := counts.max(initial=0)):
        raise ValueError(
            f"folds is {folds}, but it can be at most {most}, the largest class's size"
        )
    with warnings.catch_warnings():  # a small class need not be tested in every fold
        warnings.filterwarnings("ignore", "The least populated class")
        splits = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, indices))

    def held_out_loss(fitted: Any, X: Any, y: Array) -> float:
        return log_loss(y, fitted.predict_proba(X), fitted.classes_)

    return cross_val_score(model, X, y, cv=splits, scoring=held_out_loss, error_score="raise")
