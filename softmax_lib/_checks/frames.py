"""Turn a user's table, labels and weights into examples for the solver, or say why not."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from softmax_lib._checks import arrays
from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import Matrix, column_ranges, row_blocks
from softmax_lib.likelihood import checked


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


def column_names(X: Any) -> list[Any] | None:
    """The headings of a data frame."""
    return list(X.columns) if hasattr(X, "columns") else None


def feature_matrix(X: Any) -> Matrix:
    """A dense or CSR matrix of finite numbers, copied only if it has to be."""
    names = column_names(X)
    if hasattr(X, "sparse") and hasattr(X, "iloc") and not any(t.fill_value for t in X.dtypes):
        X = X.sparse.to_coo()
    if sparse.issparse(X):
        if X.ndim != 2:
            raise ValueError(f"X must be a matrix, but its shape is {X.shape}")
        X = sparse.csr_array(X)
        arrays.real_array(X.data, "X")
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    else:
        X = _numbers(X, names)
    if X.ndim != 2:
        raise ValueError(
            f"X must have one row per example and one column per feature, but its shape is "
            f"{X.shape}. Reshape your data with X.reshape(-1, 1) if it is a single feature"
        )
    if X.shape[0] == 0:
        raise ValueError(f"X has no rows: its shape is {X.shape}")
    values = X.data if sparse.issparse(X) else X
    if values.dtype.kind == "f" and not all_finite(values):
        entries = sparse.coo_array(X if sparse.issparse(X) else np.where(np.isfinite(X), 0.0, X))
        bad = np.flatnonzero(~np.isfinite(entries.data))[0]
        row, column = entries.row[bad], entries.col[bad]
        raise ValueError(
            f"X has {'NaN' if np.isnan(entries.data[bad]) else 'infinity'} in row {row}, column "
            f"{repr(names[column]) if names else column}: fill in or drop such values first"
        )
    return X.astype(float) if X.dtype.itemsize > 8 else X


@np.errstate(over="ignore", invalid="ignore")
def all_finite(values: Array) -> bool:
    """Whether there is no NaN or infinity. A finite sum shows that in one pass, with no copy."""
    total = np.einsum(values, range(values.ndim), [])
    return bool(np.isfinite(total) or np.isfinite([values.min(), values.max()]).all())


def _numbers(X: Any, names: list[Any] | None) -> Array:
    if names and hasattr(X, "iloc"):
        plain = [isinstance(t, np.dtype) and t.kind in "biuf" for t in X.dtypes]
        if all(plain):
            return X.to_numpy(dtype=None if X.dtypes.nunique() == 1 else float)
        columns = [
            _real(X.iloc[:, j].to_numpy(**({} if ok else _MISSING_AS_NAN)), f"column {name!r} of X")
            for j, (name, ok) in enumerate(zip(names, plain, strict=True))
        ]
        return np.stack(columns, axis=1, dtype=float)
    return _real(X, "X")


_MISSING_AS_NAN = {"dtype": object, "na_value": np.nan}


def _real(values: Any, name: str) -> Array:
    try:
        return arrays.real_array(values, name)
    except ValueError as error:
        if "real numbers" not in str(error):
            raise
        array = np.asarray(values, dtype=object)
        for value in array.flat:
            if isinstance(value, complex):
                raise ValueError(f"Complex data not supported: {error}") from None
            if isinstance(value, dict):
                float(value)  # type: ignore[arg-type]  # scikit-learn expects this TypeError
            if isinstance(value, str):
                raise ValueError(
                    f"{name} must hold numbers, but it holds the text {value!r}: convert it, or "
                    "one-hot encode a categorical column"
                ) from None
        raise


def _require_visible_differences(given: Any, X: Matrix) -> None:
    """Refuse a column of integers so large, and so alike, that float64 blurs them together."""
    dtype, names = getattr(given, "dtype", None), column_names(given)
    if isinstance(dtype, np.dtype) and (dtype.kind == "f" or dtype.itemsize < 8):
        return
    for j in np.flatnonzero(np.abs(column_ranges(X)).max(axis=0) >= 2**53):
        if hasattr(given, "iloc"):
            column = given.iloc[:, j].tolist()
        else:
            column = (
                X[:, [j]].data
                if sparse.issparse(X)
                else (X if X.dtype.kind in "iu" else np.array(given, object))[:, j]
            )
        large = [int(v) for v in column if isinstance(v, numbers.Integral) and abs(int(v)) > 2**52]
        if large and 0 < max(large) - min(large) < 1e-9 * abs(large[0]):  # under 7 digits are left
            raise ValueError(
                f"column {repr(names[j]) if names else j} of X holds integers near {min(large)}, "
                "too large for float64 to keep their differences: subtract that number from it"
            )


def label_vector(y: Any) -> Array:
    """A vector of labels, none of them missing."""
    if y is None:
        raise ValueError("fitting requires y to be passed, but the target y is None")
    labels = np.asarray(y)
    if labels.dtype.kind in "US" and not isinstance(y, np.ndarray):
        mixed = np.asarray(y, dtype=object)  # NumPy would turn a NaN among strings into "nan"
        labels = labels if all(isinstance(v, str | bytes) for v in mixed.flat) else mixed
    if labels.ndim != 1:
        raise ValueError(f"y must hold one label for each row, but its shape is {labels.shape}")
    if hasattr(y, "isna"):
        missing = np.asarray(y.isna())
    elif labels.dtype == object:
        missing = np.array(
            [v is None or (v == v) is not True and (v == v) is not np.True_ for v in labels], bool
        )
    else:
        missing = ~np.isfinite(labels) if labels.dtype.kind in "fMm" else np.zeros(0, bool)
    if np.ma.is_masked(y):
        missing = np.ma.getmaskarray(y)
    if missing.any():
        raise ValueError(
            f"y has a missing label (NaN, None or infinity) in row {missing.argmax()}: "
            "drop the rows that have no label"
        )
    return labels


def weight_vector(sample_weight: ArrayLike | None, m: int) -> Array:
    """m weights, not negative and not all zero."""
    if sample_weight is None:
        return np.ones(m)
    weights = arrays.amounts(sample_weight, "sample_weight").astype(float, copy=False)
    weights = np.full(m, weights) if weights.ndim == 0 else weights
    if weights.shape != (m,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {m} rows")
    if not weights.any():
        raise ValueError("every sample_weight is zero, so there is nothing to learn from")
    return weights


def from_table(X: Any, y: Any, sample_weight: ArrayLike | None, intercept: bool) -> Examples:
    """Examples from any table and any labels. A row of weight zero is as if absent."""
    given, names, X, labels = X, column_names(X), feature_matrix(X), label_vector(y)
    _require_visible_differences(given, X)
    if len(labels) != X.shape[0]:
        raise ValueError(f"X has {X.shape[0]} rows, but y has {len(labels)} labels")
    weights = weight_vector(sample_weight, len(labels))
    if not weights.all():
        rows = np.flatnonzero(weights)
        X, labels, weights = X[rows], labels[rows], weights[rows]
    classes, indices = _encoded(labels)
    if len(classes) < 2:
        among = "" if sample_weight is None else " among the rows of positive weight"
        raise ValueError(
            f"y has only one class{among}, {classes.tolist()[0]!r}, but a fit needs at least two"
        )
    if classes.dtype.kind == "f" and (classes % 1).any() and len(classes) > len(labels) / 2:
        raise ValueError(
            f"Unknown label type: y looks continuous, with {len(classes)} different values in "
            f"{len(labels)} rows. If these really are classes, turn them into strings"
        )
    return Examples(X, indices, weights, classes, names, intercept)


def _encoded(labels: Array) -> tuple[Array, Array]:
    """The sorted classes and each label's index among them, without sorting all the labels."""
    try:
        classes = np.unique(
            np.array(list(set(labels)), object) if labels.dtype == object else labels
        )
    except TypeError:
        kinds = " and ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"Unknown label type: y mixes {kinds}, which cannot be sorted") from None
    return classes, np.searchsorted(classes, labels)


def from_arrays(X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Examples:
    """Examples from X with its own ones, if any, and from indices, soft labels or counts.

    Each positive entry of Y becomes an example with that weight.
    """
    given = X
    _, X, Y = checked(None, arrays.features(X).astype(float, copy=False), y, sample_weight)
    _require_visible_differences(given, X)
    rows, indices = np.nonzero(Y)
    if not len(rows):
        raise ValueError("every label or weight is zero, so there is nothing to learn from")
    return Examples(X[rows], indices, Y[rows, indices], np.arange(Y.shape[1]), None, False)


def linear_scores(X: Matrix, coef: Array, intercept: Array) -> Array:
    """X @ coef.T + intercept in float64, m x K, with no float64 copy of the whole of X."""
    with np.errstate(over="ignore", invalid="ignore"):
        if sparse.issparse(X):
            Z = X @ coef.T
        else:
            Z = np.empty((X.shape[0], len(coef)), order="F")
            for rows in [slice(None)] if X.dtype == float else row_blocks(*X.shape):
                np.matmul(coef, X[rows].T, out=Z[rows].T)
        Z += intercept
    return Z
