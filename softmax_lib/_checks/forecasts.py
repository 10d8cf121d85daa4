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
    if len(P) == 0:
        raise ValueError("probabilities has no rows, so there are no examples")
    arrays.require((P >= 0) & (P <= 1), P, "probabilities", "it must be between 0 and 1")
    sums = P.sum(axis=1)
    rule = "it must be 1, apart from rounding: give every class a column, and divide by the sum"
    arrays.require(sums_to_one(P), sums, "the sum of probabilities", rule)
    rounded = abs(sums - 1) > 1e-6  # dividing the other rows would only break ties between them
    P[rounded] /= sums[rounded, None]
    names = _names(classes, alignment.column_names(probabilities), P.shape[1])
    if names is None and np.ndim(y) == 1 and any(isinstance(v, str) for v in np.asarray(y)[:1]):
        raise ValueError(
            "y holds names, so say which column is which, as in classes=model.classes_"
        )
    return P, label_matrix(y, len(P), P.shape[1], sample_weight, names)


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
    """The m x K scores Z, and the weighted Y with its columns in the same order."""
    alignment.require_aligned(z=z, y=y, sample_weight=sample_weight)
    Z = arrays.float_array(z, "z")
    if Z.ndim != 2 or len(Z) == 0 or Z.shape[1] < 2:
        raise ValueError(
            f"z must have a row for each example and a column for each class, but its shape is "
            f"{Z.shape}. If it holds log-odds, as from a two-class decision_function, pass "
            "numpy.column_stack([0 * z, z]). If it is one example, pass [z] and [y]"
        )
    names = class_names(alignment.column_names(z), y)
    return Z, label_matrix(y, len(Z), Z.shape[1], sample_weight, names)


def one_example_as_a_row(z: Any, y: Any) -> tuple[Any, Any]:
    """z and y as m = 1 rows, if they can only be one example's K scores and its label."""
    shape = arrays.real_array(z, "z").shape
    if len(shape) != 1 or (np.shape(y) == shape and _could_be_two_classes(np.asarray(y))):
        return z, y
    z, y = (v.to_frame(0).T if hasattr(v, "to_frame") else np.expand_dims(v, 0) for v in (z, y))
    return z, y


def _could_be_two_classes(y: Array) -> bool:
    """Whether a vector may be many examples' labels, and not one example's row of Y."""
    if y.dtype.kind not in "biuf":
        return True
    if (y % 1).any():  # soft labels
        return bool(y.max() <= 1 and not sums_to_one(y[None]).all())
    one_hot = np.count_nonzero(y) == y.sum() == 1 and len(y) <= _LONGEST_ONE_HOT
    return not one_hot and len(np.unique(y)) <= 2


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
