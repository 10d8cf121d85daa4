"""The columns of a user's frame as numbers, booleans or factors, with no gaps."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from softmax_lib._checks.arrays import Array, listed
from softmax_lib._checks.frames import require_visible_differences
from softmax_lib._design.parsing import Expression

# A number as a spreadsheet may write it: -1.5, 1,5, 1 234.5, $12, 45%, 1e-3.
_NUMBER = re.compile(r"\s*[-+−(]?[$€£¥]?\s*[-−]?[.,]?\d[\d\s.,'’]*([eE][-+]?\d+)?[%)$€£¥]?\s*")


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas frame, from anything that has named columns, or from a single row."""
    if isinstance(data, pd.Series | Mapping):
        data = dict(data)
        data = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    if not hasattr(data, "columns"):
        raise ValueError(
            "a formula needs data with named columns, such as a frame from pandas.read_csv, but "
            f"was given {type(data).__name__}"
        )
    if not len(data):
        raise ValueError("the data have no rows")
    if isinstance(data, pd.DataFrame):
        return data
    return pd.DataFrame({name: np.asarray(data[name]) for name in data.columns})


def gaps(column: pd.Series) -> Array:
    """Which entries are missing. Text with nothing but spaces is missing too."""
    if column.dtype.kind != "O":
        return column.isna().to_numpy()
    places, values = column.factorize()
    blank = [isinstance(value, str) and not value.strip() for value in values.tolist()]
    return np.array([*blank, True])[places]


def cleaned(frame: pd.DataFrame, expressions: Collection[Expression]) -> pd.DataFrame:
    """A copy of the variables that these expressions use, with its rows numbered from 0."""
    coded = {e.variables[0] for e in expressions if e.coded}
    names = dict.fromkeys(name for e in expressions for name in e.variables)
    columns = {name: _as_variable(frame[name], name in coded).array for name in names}
    return pd.DataFrame(columns, pd.RangeIndex(len(frame)), copy=True)


def as_labels(column: pd.Series) -> pd.Series:
    """A column with no gaps as categories, each of which occurs."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    column = column.infer_objects()
    if column.dtype.kind == "f":  # a gap turns whole numbers into floats, so turn them back
        values = as_numbers(column).to_numpy()
        if (values == values.round()).all() and np.abs(values).max() < 2**53:
            column = column.astype("int64")
    labels = column.astype("category")
    _require_distinct(labels.cat.categories.tolist(), column.name)
    return labels


def as_numbers(column: pd.Series) -> pd.Series:
    """A column with no gaps as finite floats, in which a power cannot overflow in silence."""
    if column.dtype.kind not in "biuf":
        words = [value for value in column.unique() if isinstance(value, str)]
        if words or pd.api.types.infer_dtype(column.tolist()).startswith(("date", "time", "comp")):
            raise ValueError(_not_numbers(column, words))
    numbers = pd.Series(column.to_numpy(dtype=float), column.index, name=column.name)
    if np.isinf(numbers).any():
        raise ValueError(
            f"column {column.name!r} has infinity in row {np.isinf(numbers).idxmax()}: "
            "correct it, or make it NaN to drop the row"
        )
    return numbers


def _as_variable(column: pd.Series, coded: bool) -> pd.Series:
    """A column with no gaps as what it holds. ``coded`` says that the formula calls it a factor."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return as_labels(column)
    column = column.infer_objects()
    if column.dtype.kind == "b":
        return column.astype(bool)
    if coded:
        labels = as_labels(column)
        numeric = labels.cat.categories.dtype.kind in "iuf"
        return pd.Series(np.asarray(labels), column.index) if numeric else labels
    if column.dtype.kind == "O":
        values = [str(value) for value in column.unique()]
        if 2 * sum(bool(_NUMBER.fullmatch(value)) for value in values) <= len(values):
            return as_labels(column)
    numbers = as_numbers(column)
    if numbers.abs().max() >= 2**53:  # integers this large may have been blurred together
        require_visible_differences(column.to_frame(), numbers.to_numpy()[:, None])
    return numbers


def _not_numbers(column: pd.Series, words: list[str]) -> str:
    name = str(column.name)
    start = f"column {name!r}"
    factor = f"If it is a factor, write C({name if name.isidentifier() else f'`{name}`'})"
    if not words:
        return f"{start} holds {column.dtype}: turn it into real numbers, such as years. {factor}"
    if strays := [word for word in words if not _NUMBER.fullmatch(word)]:
        return (
            f"{start} should hold numbers, but row {(column == strays[0]).idxmax()} holds the text "
            f"{strays[0]!r}. If that marks a gap, use pandas.read_csv(file, "
            f"na_values=[{strays[0]!r}]). {factor}"
        )
    example = max(words, key=lambda word: len(re.sub(r"\d", "", word)))  # the most signs
    return (
        f"{start} holds numbers as text, such as {example!r}. Pass decimal=',' or thousands=',' to "
        "pandas.read_csv, or remove any signs, or a row of units, and use pandas.to_numeric. "
        f"{factor}"
    )


def _require_distinct(levels: Iterable[Any], name: Any) -> None:
    """Refuse text that is probably a gap, or a second spelling, and not a level of its own."""
    unless = f"To keep every level as it is, use data[{name!r}].astype('category')"
    seen: dict[str, Any] = {}
    for level in levels:
        key = unicodedata.normalize("NFKC", str(level)).strip().removesuffix(".").casefold()
        if not key:
            raise ValueError(
                f"column {name!r} holds {level!r}, which usually marks a gap: use "
                f"pandas.read_csv(file, na_values=[{level!r}]). {unless}"
            )
        if key in seen:
            raise ValueError(
                f"column {name!r} spells one thing in two ways, {listed([seen[key], level])}: "
                f"replace one by the other, or tidy them all, as with .str.strip().str.lower(). "
                f"{unless}"
            )
        seen[key] = level
