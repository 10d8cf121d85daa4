"""The one check of X. ``frames`` adds sparse matrices to it."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from softmax_lib._checks import arrays
from softmax_lib._checks.alignment import column_names
from softmax_lib._checks.arrays import Array, listed


def features(X: Any) -> Array:
    """The m x n matrix of floats, for the functions that take X as the chapters write it."""
    if hasattr(X, "toarray"):
        raise ValueError("X is a sparse matrix, but this function needs X.toarray()")
    require_no_categories(X)
    return arrays.float_array(dense_matrix(X), "X")


def dense_matrix(X: Any) -> Array:
    """A matrix of finite numbers of any real type, copied only if it has to be."""
    matrix = _numbers(X)
    require_rows(matrix.shape)
    if not arrays.all_finite(matrix):
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        refuse_entry(matrix[row, column], row, column, column_names(X))
    return matrix


def require_rows(shape: tuple[int, ...]) -> None:
    """Refuse anything but a matrix with at least one row."""
    if len(shape) != 2:
        raise ValueError(
            f"X must have one row per example and one column per feature, but its shape is "
            f"{shape}. A single feature is X.reshape(-1, 1), or X.to_frame() for a Series, and a "
            "single example is [X]"
        )
    if shape[0] == 0:
        raise ValueError(f"X has no rows: its shape is {shape}")


def require_width(shape: tuple[int, ...], n: int, source: str) -> None:
    """Refuse new rows that do not have the n columns of `source`."""
    if shape[1] != n:
        raise ValueError(f"X has {shape[1]} columns, but {source} had {n}")


def refuse_entry(value: float, row: int, column: int, names: Sequence[Any] | None) -> NoReturn:
    """Raise for an entry that is not finite."""
    raise ValueError(
        f"X has {'NaN' if np.isnan(value) else 'infinity'} in row {row}, column "
        f"{repr(names[column]) if names else column}: fill in or drop such values first"
    )


def require_no_categories(X: Any) -> None:
    """Refuse to give one slope to three or more categories. For two, one slope is all there is."""
    for name, dtype in X.dtypes.items() if is_pandas_frame(X) else ():
        if len(levels := getattr(dtype, "categories", ())) > 2:
            raise ValueError(
                f"column {name!r} of X holds the categories {listed(list(levels))}, and one "
                "slope would treat them as amounts. One-hot encode it, as in pandas.get_dummies(X, "
                "drop_first=True), or use infer_formula. If they are amounts, use astype(float)"
            )


def is_pandas_frame(X: Any) -> bool:
    """Whether X is one, without importing pandas."""
    return hasattr(X, "iloc") and X.ndim == 2


def _numbers(X: Any) -> Array:
    advice = ": convert it to numbers, or one-hot encode it if it is categorical"
    if not is_pandas_frame(X):
        return arrays.real_array(X, "X", advice)
    dtypes = X.dtypes.tolist()
    plain = [isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes]
    if all(plain):
        return X.to_numpy(dtype=None if len(set(dtypes)) == 1 else float)
    columns = [
        arrays.real_array(
            column if is_plain else column.to_numpy(dtype=object, na_value=np.nan),
            f"column {name!r} of X",
            advice,
        )
        for (name, column), is_plain in zip(X.items(), plain, strict=True)
    ]
    return np.stack(columns, axis=1, dtype=float)
