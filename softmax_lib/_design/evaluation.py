"""Have formulaic work out a formula, or one expression of it, on some rows."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.materializers import PandasMaterializer
from formulaic.transforms.contrasts import TreatmentContrasts
from formulaic.utils.stateful_transforms import stateful_eval

from softmax_lib._checks.arrays import Array
from softmax_lib._design import variables
from softmax_lib._design.parsing import CONTEXT, Expression

#: formulaic's record of each expression's value in every row, before any coding.
Values = dict[str, Any]

_SAME = 1e-9  # of a term's largest value: a smaller difference is round-off


def built(
    spec: ModelSpec, rows: pd.DataFrame, held: Mapping[str, Any] | None = None
) -> tuple[Array, ModelSpec, Values]:
    """The matrix, the spec with what it learnt, and the values, of which ``held`` are given."""
    builder = PandasMaterializer(rows, context=CONTEXT)
    builder.factor_cache.update(held or {})
    with _plain_errors(builder.factor_cache):
        matrix: Any = builder.get_model_matrix(spec)
        return np.asarray(matrix, dtype=float), matrix.model_spec, builder.factor_cache


def outcome(expression: Expression, rows: pd.DataFrame) -> pd.Series:
    """The left side of the formula, as labels."""
    if expression.plain and not expression.coded:
        return variables.as_labels(rows[expression.variables[0]])
    return pd.Series(_evaluated(expression, rows, None), rows.index)


def _evaluated(expression: Expression, rows: pd.DataFrame, state: Any) -> Any:
    with _plain_errors({}):
        names = PandasMaterializer(rows, context=CONTEXT).layered_context
        values = stateful_eval(expression.text, names, None, state, None)
    return getattr(values, "__wrapped__", values)


def looks_at_other_rows(e: Expression, rows: pd.DataFrame, value: Any, state: Any) -> bool:
    """Whether a row at either end of one of its variables gives another value when alone."""
    orders = [getattr(rows[name].array, "codes", rows[name].to_numpy()) for name in e.variables]
    together = raw(value)
    for i in {end(order) for order in orders for end in (np.argmin, np.argmax)}:
        try:
            alone = _as_array(_evaluated(e, rows.take([i, i]).reset_index(drop=True), state))[0]
        except ValueError:
            return True
        close = _SAME * np.abs(together).max() if together.dtype.kind == "f" else None
        if np.any(alone != together[i] if close is None else ~(abs(alone - together[i]) <= close)):
            return True
    return False


@contextmanager
def _plain_errors(values: Values) -> Iterator[None]:
    """Turn what formulaic raises, or only warns of, into a ValueError with a way out."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("error", DataMismatchWarning)
        try:
            yield
        except DataMismatchWarning as warning:
            levels = str(warning).partition("{")[2].rpartition("}")[0]
            raise ValueError(
                f"a factor in the formula takes the value {levels}, which is not among its "
                "levels: drop those rows, or fit a model that has that level"
            ) from None
        except (FormulaicError, NameError, TypeError, ValueError) as error:
            for text, value in values.items():
                if value.metadata.kind.value == "numerical" and _kind(value) in ("U", "O"):
                    raise ValueError(f"{text} does not give numbers: write C({text})") from None
            raise ValueError(
                f"cannot work out the formula: {error} (a formula can use the columns of the data, "
                "np, pd and formulaic's transforms; make anything else a column first)"
            ) from None


def codings(spec: ModelSpec, values: Values) -> dict[str, tuple[list[Any], Any]]:
    """The levels and the baseline of each expression that is a factor or a boolean."""
    found = {text: ([False, True], False) for text in values if _kind(values[text]) == "b"}
    for factor, state in spec.factor_contrasts.items():
        levels: list[Any] = list(state.levels)
        chosen = isinstance(state.contrasts, TreatmentContrasts)
        baseline: Any = state.contrasts.get_drop_field(levels, False) if chosen else levels[0]
        found[factor.expr] = levels, baseline
    return found


def _kind(value: Any) -> str | None:
    """NumPy's letter for the type of one entry of ``Values``."""
    return getattr(getattr(value.values, "dtype", None), "kind", None)


def raw(value: Any) -> Array:
    """One entry of ``Values`` as an array."""
    return _as_array(value.values.__wrapped__)


def _as_array(values: Any) -> Array:
    return np.asarray(np.column_stack([*values.values()]) if isinstance(values, dict) else values)
