"""Scores for predicted probabilities."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import arrays, frames
from softmax_lib._checks.arrays import Array, listed
from softmax_lib.likelihood import label_matrix, one_hot, total_weight


def log_loss(
    y: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of -ln(the probability given to the true class), in nats. Smaller is better.

    ``classes`` names the columns of ``probabilities``, in their order, which is never sorted or
    guessed. A data frame's own headings serve too. Without names, ``y`` holds class indices, soft
    labels or counts. Explained in :ref:`sec-proper-scores`.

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
    Explained in :ref:`sec-cross-validation`.

    >>> from softmax_lib import SoftmaxRegression
    >>> cross_validated_log_loss(SoftmaxRegression(), [[0]] * 4, list("aabb"), folds=2).round(3)
    array([0.693, 0.693])
    """
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing, indexable

    X, labels = indexable(X, frames.label_vector(y))
    if arrays.whole_number(folds, "folds", 2) > len(labels):
        raise ValueError(f"{folds} folds need at least {folds} rows, but there are {len(labels)}")
    classes, indices, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if lonely := classes[counts == 1].tolist():
        raise ValueError(
            f"there is only one row of class {listed(lonely)}, so the fold that tests it cannot "
            "have learnt it: merge it with another class, drop it, or collect more rows"
        )
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    dealt = shuffled[np.argsort(indices[shuffled], kind="stable")]  # like cards, class by class
    losses = []
    for fold in range(folds):
        test = dealt[fold::folds]
        train = np.setdiff1d(dealt, test)
        fitted = clone(model).fit(_safe_indexing(X, train), labels[train])
        P = fitted.predict_proba(_safe_indexing(X, test))
        losses.append(log_loss(labels[test], P, fitted.classes_))
    return np.array(losses)


def checked_forecast(
    y: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike | None,
    sample_weight: ArrayLike | None,
) -> tuple[Array, Array]:
    """P, and the weighted Y with its columns in the same order."""
    P = arrays.finite_matrix(probabilities, "probabilities", "one column per class").astype(float)
    arrays.require((P >= 0) & (P <= 1), P, "probabilities", "it must be between 0 and 1")
    sums = P.sum(axis=1)
    arrays.require(abs(sums - 1) < 1e-3, sums, "the sum of probabilities", "it must be 1")
    names = (
        frames.column_names(probabilities)
        if classes is None
        else np.asarray(classes, object).tolist()
    )
    if np.ndim(y) == 1 and names is not None:
        column = {name: k for k, name in enumerate(names)}
        if not len(column) == len(names) == P.shape[1]:
            raise ValueError(f"classes must name each of the {P.shape[1]} columns once: {names}")
        labels = frames.label_vector(y).tolist()
        if unknown := [label for label in dict.fromkeys(labels) if label not in column]:
            raise ValueError(f"y holds {listed(unknown)}, but the classes are {listed(names)}")
        y = [column[label] for label in labels]
    elif np.ndim(y) == 1 and any(isinstance(label, str) for label in np.asarray(y)[:1]):
        raise ValueError(
            "y holds names, so say which column is which, as in classes=model.classes_"
        )
    return P, label_matrix(y, len(P), P.shape[1], sample_weight)
