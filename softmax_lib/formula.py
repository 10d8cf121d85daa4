"""Inference from a data frame and a formula, with factors, transforms and gaps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from softmax_lib._checks.alignment import require_aligned
from softmax_lib._checks.arrays import Array
from softmax_lib._design import variables
from softmax_lib._design.evaluation import outcome
from softmax_lib._design.matrix import FormulaDesign
from softmax_lib._design.parsing import Parsed, parsed, require_column
from softmax_lib._design.sampling import checked_sample, checked_weights
from softmax_lib._design.variable_moves import VariableMoves
from softmax_lib.inference import MAX_PARAMETERS, Inference, estimate


def infer_formula(
    formula: str,
    data: Any,
    sample_weight: Any = None,
    reference: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
    sampling_weight: Any = None,
    errors: str | None = None,
    clusters: Any = None,
) -> Inference:
    """:func:`infer`, with the outcome and the columns made from ``data`` by a formula.

    The formula is in the language of formulaic, as in ``"mode ~ age + I(age**2) + region"``. Text,
    categories and ``C(x)`` are factors. The weights and ``clusters`` may be names of columns. A row
    with a gap in any of these, in the outcome or in a variable is dropped, and the table counts it.
    A formula is Python code, so do not take one from a stranger.
    Derived in :ref:`sec-standard-errors`.

    >>> trips = {"mode": ["bus", "car"] * 2, "home": ["city"] * 2 + ["town"] * 2, "n": [9, 1, 1, 9]}
    >>> effects = infer_formula("mode ~ home", trips, sample_weight="n").marginal_effects()
    >>> effects.terms, effects["effect"].round(4).tolist()
    (('home[T.town]',), [[-0.8], [0.8]])
    """
    frame = variables.as_frame(data)
    given = {"sample_weight": sample_weight, "sampling_weight": sampling_weight}
    given["clusters"] = clusters
    model = parsed(formula, frame.columns, [v for v in given.values() if isinstance(v, str)])
    extras = {key: _column(key, value, frame) for key, value in given.items() if value is not None}
    kept, dropped = _rows_to_keep(model, frame, extras)

    used, labels = frame.loc[kept, list(model.variables)], frame.index[kept]
    y = outcome(model.outcome, used)
    rows = variables.cleaned(used, model.expressions.values())
    design = FormulaDesign(model, rows)
    design.require_few_levels(MAX_PARAMETERS // max(1, y.nunique() - 1))
    X, values = design.learn(rows, labels, feature_names)

    chosen = {key: _cleaned(key, column[kept]) for key, column in extras.items()}
    examples, sampling = checked_sample(X[:, design.intercept :], y.array, errors=errors, **chosen)
    examples = replace(examples, names=design.terms[design.intercept :], intercept=design.intercept)
    sampling = replace(sampling, summary=replace(sampling.summary, dropped=dropped))
    return estimate(examples, sampling, reference, design, VariableMoves(design, rows, values))


def _column(key: str, value: Any, frame: pd.DataFrame) -> pd.Series:
    """Weights or clusters, given by name or by value, as a column beside the frame."""
    if isinstance(value, str):
        require_column(value, frame.columns)
        return frame[value]
    if np.shape(value) != (len(frame),):
        raise ValueError(
            f"{key} must be the name of a column, or hold one value for each of the {len(frame)} "
            f"rows of data, but its shape is {np.shape(value)}"
        )
    require_aligned(data=frame, **{key: value})
    return pd.Series(value, name=key).set_axis(frame.index)


def _cleaned(key: str, column: pd.Series) -> Any:
    return (variables.as_labels if key == "clusters" else variables.as_numbers)(column).array


def _rows_to_keep(
    model: Parsed, frame: pd.DataFrame, extras: dict[str, pd.Series]
) -> tuple[Array, tuple[int, tuple[str, ...]]]:
    """Which rows have a weight and no gap, and how many others had a gap, and in which columns."""
    columns = [*(frame[name] for name in model.variables), *extras.values()]
    gaps = np.array([variables.gaps(column) for column in columns])
    complete = ~gaps.any(axis=0)
    if not complete.any():
        worst = gaps.sum(axis=1).argmax()
        raise ValueError(
            f"none of the {len(frame):,} rows is complete: column {columns[worst].name!r} has "
            f"{gaps[worst].sum():,} gaps. Fill them in, or leave that column out"
        )
    weights = {}
    for key in extras.keys() - {"clusters"}:
        weights[key] = np.zeros(len(frame))  # so that an error counts rows as the caller does
        weights[key][complete] = _cleaned(key, extras[key][complete])
    _, product = checked_weights(len(frame), **weights)
    names = dict.fromkeys(str(columns[j].name) for j in np.flatnonzero(gaps.any(axis=1)))
    return complete & (product > 0), (int(np.sum(~complete)), tuple(names))
