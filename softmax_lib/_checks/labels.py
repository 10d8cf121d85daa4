"""The labels y: names, class indices, or a matrix of soft labels or counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks import alignment, arrays
from softmax_lib._checks.alignment import column_names
from softmax_lib._checks.arrays import Array, listed
from softmax_lib._checks.features import features


def label_vector(y: Any, m: int) -> Array:
    """m labels of any kind, none of them missing."""
    labels = np.asarray(y)
    if labels.dtype.kind in "US" and not isinstance(y, np.ndarray):
        mixed = np.asarray(y, dtype=object)  # NumPy would turn a NaN among strings into "nan"
        labels = labels if all(isinstance(v, str | bytes) for v in mixed.flat) else mixed
    if labels.ndim != 1:
        raise ValueError(f"y must hold one label for each row, but its shape is {labels.shape}")
    _require_length(labels, m)
    if hasattr(y, "isna"):
        missing = np.asarray(y.isna())
    elif np.ma.is_masked(y):
        missing = np.ma.getmaskarray(y)
    elif labels.dtype == object:
        missing = np.array(
            [v is None or (v == v) is not True and (v == v) is not np.True_ for v in labels], bool
        )
    else:
        missing = ~np.isfinite(labels) if labels.dtype.kind in "fMm" else np.zeros(0, bool)
    if missing.any():
        raise ValueError(
            f"y has a missing label (NaN, None or infinity) in row {missing.argmax()}: "
            "drop the rows that have no label"
        )
    return labels


def encoded(labels: Array) -> tuple[Array, Array]:
    """The sorted classes and each label's index among them, without sorting all the labels."""
    try:
        classes = np.unique(
            np.array(list(set(labels)), object) if labels.dtype == object else labels
        )
    except TypeError:
        kinds = " and ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"y mixes {kinds}, which cannot be sorted: use one type") from None
    if classes.dtype.kind == "f" and (classes % 1).any() and len(classes) > len(labels) / 2:
        raise ValueError(
            f"y looks continuous, with {len(classes)} different values in {len(labels)} rows. "
            "If these really are classes, turn them into strings"
        )
    return classes, np.searchsorted(classes, labels)


def label_matrix(
    y: Any,
    m: int,
    K: int | None,
    sample_weight: ArrayLike | None,
    classes: Sequence[Any] | None = None,
) -> Array:
    """Any accepted form of labels as the m x K matrix Y, with the weights multiplied in.

    If `classes` names the K columns, then y's labels, or its headings, are looked up in it.
    """
    if np.ndim(y) == 2:
        Y, headings = arrays.amounts(y, "y"), column_names(y)
        if classes is not None and headings is not None:
            Y = _in_order(Y, headings, classes)
    else:
        if classes is not None:
            y = _places(label_vector(y, m).tolist(), classes, "holds")
        indices = arrays.class_indices(y, K)
        Y = (indices[:, None] == np.arange(K or indices.max(initial=-1) + 1)).astype(float)
    _require_length(Y, m)
    if K not in (None, Y.shape[1]):
        raise ValueError(
            f"y has shape {Y.shape}, but there are {K} classes: give a vector of {m} class "
            f"indices, or a {m} x {K} matrix"
        )
    return Y if sample_weight is None else Y * arrays.weights(sample_weight, m)[:, None]


def class_names(names: Any, y: Any) -> list[Any] | None:
    """The pandas labels on the classes of z or theta, unless they are words and y holds indices."""
    if names is None:
        return None
    words = all(isinstance(name, str) and not name.isdigit() for name in names)
    indices = np.ndim(y) == 1 and np.asarray(y).dtype.kind in "biuf"
    return None if words and indices else list(names)


def checked(
    theta: ArrayLike | None,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    n_classes: int | None = None,
    at_least: type = np.float32,
) -> tuple[Array, Array, Array]:
    """theta, X and Y, checked against each other. A theta of None means all zeros.

    Y has the precision of the other two, or that of `at_least` if it is greater.
    """
    alignment.require_aligned(X=X, y=y, sample_weight=sample_weight)
    alignment.require_same_columns(column_names(X), column_names(theta), "theta")
    X = features(X)
    m, n = X.shape
    if theta is None:
        Y = label_matrix(y, m, n_classes, sample_weight)
        if Y.shape[1] < 2:
            raise ValueError(
                f"y describes one class only (its shape is {np.shape(y)}): give a vector of class "
                "indices, or a matrix with one column for each of two or more classes"
            )
        theta = np.zeros((Y.shape[1], n), X.dtype)
    else:
        classes = class_names(alignment.row_labels(theta), y)
        theta = arrays.parameters(theta, n)
        Y = label_matrix(y, m, len(theta), sample_weight, classes)
    return theta, X, Y.astype(np.result_type(theta, X, at_least), copy=False)


def _require_length(labels: Array, m: int) -> None:
    if len(labels) != m:
        raise ValueError(f"the examples fill {m} rows, but y has {len(labels)} labels")


def _in_order(Y: Array, headings: list[Any], classes: Sequence[Any]) -> Array:
    """Y with a column for each class. One that never occurred may have had none."""
    if alignment.only_positions(headings, classes) or alignment.only_positions(classes, headings):
        return Y
    ordered = np.zeros((len(Y), len(classes)))
    np.add.at(ordered.T, _places(headings, classes, "has the heading"), Y.T)
    if (lacking := [k for k in classes if k not in headings]) and not np.allclose(Y.sum(axis=1), 1):
        raise ValueError(
            f"y has no column for class {listed(lacking)}, and its rows do not all sum to 1: "
            "give a vector of labels, or a column for every class"
        )
    return ordered


def _places(labels: list[Any], classes: Sequence[Any], verb: str) -> list[int]:
    place = {name: k for k, name in enumerate(classes)}
    if len(place) < len(classes):
        raise ValueError(f"each class must be named once, but the names are {listed(classes)}")
    if unknown := [label for label in dict.fromkeys(labels) if label not in place]:
        raise ValueError(
            f"y {verb} {listed(unknown)}, but the classes are {listed(classes)}: "
            "use the same names for both"
        )
    return [place[label] for label in labels]
