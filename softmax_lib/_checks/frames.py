"""Turn a user's table, labels and weights into examples for the solver, or say why not."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from softmax_lib._checks import arrays, features, labels
from softmax_lib._checks.alignment import column_names, require_aligned, require_same_columns
from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import Matrix, dense


@dataclass(frozen=True)
class Examples:
    """Checked data. Every weight is positive."""

    X: Matrix
    y: Array
    weights: Array
    classes: Array
    #: The names of the columns of X, or None if they have only positions.
    names: Sequence[Any] | None
    intercept: bool

    def name(self, column: int) -> Any:
        """A column's name, or else its position."""
        return int(column) if self.names is None else self.names[column]


def from_table(X: Any, y: Any, sample_weight: ArrayLike | None, intercept: bool) -> Examples:
    """Examples of two or more classes, from any table and any labels.

    A row of weight zero is as if absent. The classes are sorted, or in a categorical y's order.
    """
    data, _ = examples_and_classes(X, y, sample_weight, intercept)
    _require_two(data.classes, " among the rows of positive weight")
    categories = getattr(getattr(y, "dtype", None), "categories", None)
    if categories is None:
        return data
    order = categories.get_indexer(data.classes).argsort()
    return replace(data, y=order.argsort()[data.y], classes=data.classes[order])


def examples_and_classes(
    X: Any, y: Any, sample_weight: ArrayLike | None, intercept: bool
) -> tuple[Examples, Array]:
    """The rows of positive weight, which may be of one class, and the classes of all the rows."""
    require_aligned(X=X, y=y, sample_weight=sample_weight)
    features.require_no_categories(X)
    matrix = feature_matrix(X)
    require_visible_differences(X, matrix)
    classes, indices = labels.encoded(labels.label_vector(y, matrix.shape[0]))
    _require_two(classes)
    weights, present = arrays.weights(sample_weight, len(indices)), classes
    arrays.require_some(weights, "sample_weight")
    if not weights.all():
        rows = np.flatnonzero(weights)
        used, indices = np.unique(indices[rows], return_inverse=True)
        matrix, weights, present = matrix[rows], weights[rows], classes[used]
    return Examples(matrix, indices, weights, present, column_names(X), intercept), classes


def from_arrays(
    X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, n_classes: int | None = None
) -> Examples:
    """Examples from X with its own ones, if any, and from indices, soft labels or counts.

    Each positive entry of Y becomes an example with that weight. A class may have none.
    """
    _, matrix, Y = labels.checked(None, X, y, sample_weight, n_classes, at_least=np.float64)
    if matrix.shape[1] == 0:
        raise ValueError("X has no columns. For the intercepts alone, give it a column of ones")
    require_visible_differences(X, matrix)
    arrays.require_some(Y, "label or weight")
    rows, indices = np.nonzero(Y)
    if not np.array_equal(rows, np.arange(len(Y))):
        matrix = matrix[rows]
    matrix = matrix.astype(float, copy=False)
    return Examples(matrix, indices, Y[rows, indices], np.arange(Y.shape[1]), None, False)


def new_rows(X: Any, names: Sequence[Any] | None, n: int) -> Matrix:
    """Rows to predict for, checked against a fit to n columns with these names, if any."""
    require_same_columns(column_names(X), names, "the fit")
    matrix = feature_matrix(X)
    features.require_width(matrix.shape, n, "the fit")
    return matrix


def feature_matrix(X: Any) -> Matrix:
    """A dense or CSR matrix of finite numbers, copied only if it has to be."""
    if sparse.issparse(X):
        matrix = _sparse_matrix(X, None)
    elif _is_sparse_frame(X):
        matrix = _sparse_matrix(X.sparse.to_coo(), column_names(X))
    else:
        matrix = features.dense_matrix(X)
    return matrix.astype(float) if matrix.dtype.itemsize > 8 else matrix


def _is_sparse_frame(X: Any) -> bool:
    """Whether X is a pandas frame that stores only the entries that are not zero."""
    if not features.is_pandas_frame(X) or X.empty:
        return False
    return all(hasattr(dtype, "fill_value") and not dtype.fill_value for dtype in X.dtypes)


def _sparse_matrix(X: Any, names: Sequence[Any] | None) -> Matrix:
    features.require_rows(X.shape)
    X = sparse.csr_array(X)
    arrays.real_array(X.data, "X")
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    if not arrays.all_finite(X.data):
        entries = X.tocoo()
        bad = np.isfinite(entries.data).argmin()
        features.refuse_entry(entries.data[bad], entries.row[bad], entries.col[bad], names)
    return X


def _require_two(classes: Array, among: str = "") -> None:
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class{among}, {classes.tolist()[0]!r}, but a fit needs at least two"
        )


def require_visible_differences(given: Any, X: Matrix) -> None:
    """Refuse a column of integers so large, and so alike, that float64 blurs them together."""
    is_frame, names = hasattr(given, "iloc"), column_names(given)
    dtypes = given.dtypes if is_frame else [getattr(given, "dtype", None)]
    if all(isinstance(t, np.dtype) and (t.kind == "f" or t.itemsize < 8) for t in dtypes):
        return
    if 0 in X.shape or max(-float(X.min()), float(X.max())) < 2**53:
        return
    for j in np.flatnonzero(dense(abs(X.astype(float)).max(axis=0)).ravel() >= 2**53):
        if is_frame:
            column = given.iloc[:, j].tolist()
        elif sparse.issparse(X):
            column = X[:, [j]].data
        else:
            column = (X if X.dtype.kind in "iu" else np.array(given, object))[:, j]
        large = [int(v) for v in column if isinstance(v, numbers.Integral) and abs(int(v)) > 2**52]
        if large and 0 < max(large) - min(large) < 1e-9 * abs(large[0]):  # under 7 digits are left
            raise ValueError(
                f"column {repr(names[j]) if names else j} of X holds integers near {min(large)}, "
                "too large for float64 to keep their differences: subtract that number from it"
            )
