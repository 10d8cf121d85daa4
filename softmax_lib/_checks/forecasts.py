"""Probabilities or scores, paired with the labels that they are judged against."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import alignment, arrays
from softmax_lib._checks.arrays import Array, listed
from softmax_lib._checks.labels import class_names, label_matrix

_SUM_ERROR = 1e-3  # what arithmetic may do to a sum of probabilities, even in float16
# The most that rounding to so many decimal places moves a number. A tie is not allowed for at one
# place, since (0.5, 0.6) is far more often a mistake than a rounded (0.45, 0.55).
_ROUNDING = {1: 0.0499, 2: 0.00501, 3: 0.000501, 4: 5.01e-5, 5: 5.01e-6, 6: 5.01e-7}
_LONGEST_ONE_HOT = 10  # a longer vector with a single 1 may well be labels with one rare event


def checked_forecast(
    y: ArrayLike,
    probabilities: ArrayLike,
    classes: ArrayLike | None,
    sample_weight: ArrayLike | None,
) -> tuple[Array, Array]:
    """P, and the weighted Y with its columns in the same order."""
    alignment.require_aligned(probabilities=probabilities, y=y, sample_weight=sample_weight)
    P = arrays.finite_matrix(probabilities, "probabilities", "one column per class").astype(float)
    arrays.require((P >= 0) & (P <= 1), P, "probabilities", "it must be between 0 and 1")
    sums = P.sum(axis=1)
    rule = "it must be 1, apart from rounding: give every class a column, and divide by the sum"
    arrays.require(sums_to_one(P), sums, "the sum of probabilities", rule)
    rounded = abs(sums - 1) >= _SUM_ERROR
    P[rounded] /= sums[rounded, None]
    names = _names(classes, alignment.column_names(probabilities), P.shape[1])
    if names is None and np.ndim(y) == 1 and any(isinstance(v, str) for v in np.asarray(y)[:1]):
        raise ValueError(
            "y holds names, so say which column is which, as in classes=model.classes_"
        )
    return P, label_matrix(y, *P.shape, sample_weight, names)


def sums_to_one(P: Array) -> Array:
    """Whether each row sums to 1, to the number of decimal places that the matrix is given to."""
    excess = P.sum(axis=1, dtype=float) - 1
    exact = abs(excess) < _SUM_ERROR
    if not exact.all():
        for places, error in _ROUNDING.items():
            if np.allclose(P, P.round(places), rtol=2e-7, atol=0):  # float32 is close enough
                rounded_up = np.count_nonzero(P, axis=1)  # a zero can only have been rounded down
                within = (-error * P.shape[1] <= excess) & (excess <= error * rounded_up)
                return exact | (within & (rounded_up > 0))
    return exact


def checked_scores(z: Any, y: Any, sample_weight: ArrayLike | None) -> tuple[Array, Array]:
    """Z, and the weighted Y with its columns in the same order. z may be one example's scores."""
    Z = arrays.float_array(z, "z")
    if Z.shape[1:] == (1,) or (Z.ndim == 1 and np.ndim(y) == 1 and _could_be_two_classes(y)):
        raise ValueError(
            f"z has shape {Z.shape}, which looks like one log-odds for each example, as from a "
            "two-class decision_function. Give both classes a score, with "
            "numpy.column_stack([0 * z, z]). If z is the scores of one example, pass [z] and [y]"
        )
    if Z.ndim == 1:
        Z, names = Z[None], alignment.row_labels(z)
        y = y.to_frame().T if hasattr(y, "iloc") and y.ndim == 1 else np.asarray(y)[None]
    else:
        alignment.require_aligned(z=z, y=y, sample_weight=sample_weight)
        names = alignment.column_names(z)
    if Z.ndim != 2 or Z.size == 0:
        raise ValueError(f"z must hold K scores for each example, but its shape is {Z.shape}")
    return Z, label_matrix(y, *Z.shape, sample_weight, class_names(names, y))


def _could_be_two_classes(y: Any) -> bool:
    """Whether a vector may be many examples' labels, and not one example's row of Y."""
    values = np.asarray(y)
    if values.dtype.kind not in "biuf":
        return True
    one_hot = np.count_nonzero(values) == values.sum() == 1 and len(values) <= _LONGEST_ONE_HOT
    return not one_hot and len(np.unique(values)) <= 2 and not (values % 1).any()


def _names(classes: ArrayLike | None, headings: list[Any] | None, K: int) -> list[Any] | None:
    """What the columns of the probabilities are called."""
    if classes is None:
        return headings
    if np.shape(given := np.asarray(classes, object)) != (K,):
        raise ValueError(f"classes must name each of the {K} columns once, but it is {classes!r}")
    names = given.tolist()
    if headings and headings != names and not alignment.only_positions(headings, names):
        raise ValueError(
            f"classes is {listed(names)}, but probabilities has the headings "
            f"{listed(headings)}. Leave out classes to use the headings, or pass "
            "probabilities.to_numpy() to ignore them"
        )
    return names
