"""Build the columns of X from a formula, in the same way for the fit and for any new rows."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.materializers import PandasMaterializer
from formulaic.transforms.contrasts import TreatmentContrasts
from formulaic.utils.stateful_transforms import stateful_eval

from softmax_lib._checks.arrays import Array, listed
from softmax_lib._design import variables
from softmax_lib._design.columns import renamed
from softmax_lib._design.moves import described
from softmax_lib._design.parsing import CONTEXT, Expression, Parsed, require_column

#: formulaic's record of each expression's value in every row, before any coding.
Values = dict[str, Any]

_SAME = 1e-9  # of a column's largest entry: a smaller difference is round-off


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
    with _plain_errors({}):
        names = PandasMaterializer(rows, context=CONTEXT).layered_context
        values = stateful_eval(expression.text, names, None, None, None)
    return pd.Series(getattr(values, "__wrapped__", values), rows.index)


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


class FormulaDesign:
    """The design of a matrix that a formula built."""

    def __init__(self, formula: Parsed, rows: pd.DataFrame) -> None:
        self.expressions, self.outcome = formula.expressions, formula.outcome.text
        self.types = rows.dtypes.to_dict()
        coded = [e.variables[0] for e in self.expressions.values() if e.coded]
        factors = [*coded, *(name for name in rows if self.types[name] == "category")]
        self.levels = {name: rows[name].unique().tolist() for name in factors}
        self.spec = ModelSpec(formula=formula.right, output="numpy", na_action="ignore")

    def require_few_levels(self, most_columns: int) -> None:
        """Refuse factors that would make too many columns, before those fill the memory."""
        sizes = {
            text: len(self.levels[e.variables[0]]) - 1
            for text, e in self.expressions.items()
            if e.plain and e.variables[0] in self.levels
        }
        width = sum(prod(sizes.get(f.expr, 1) for f in term.factors) for term in self.spec.formula)
        if sizes and width > most_columns:
            largest = max(sizes, key=lambda text: sizes[text])
            raise ValueError(
                f"{largest} has {sizes[largest] + 1:,} levels, so the formula makes at least "
                f"{width:,} columns, but with these classes infer is limited to {most_columns:,}. "
                "Merge some levels, or leave it out"
            )

    def learn(
        self, rows: pd.DataFrame, labels: pd.Index, feature_names: Sequence[str] | None
    ) -> tuple[Array, Values]:
        """Fix the levels, knots and means from these rows. Return X, with any ones, and values."""
        X, self.spec, values = built(self.spec, rows)
        self.intercept = self.spec.terms[0].degree == 0
        names = self.spec.column_names[self.intercept :]
        self.terms = ("intercept",) * self.intercept + tuple(renamed(names, feature_names))
        #: The levels and the baseline of each expression that is a factor or a boolean.
        self.codings = _codings(self.spec, values)
        #: Those of them that are more than a variable, such as I(age > 65).
        self.steps = [t for t, e in self.expressions.items() if t in self.codings and not e.plain]
        self._require_values(X, values, labels)
        self.notes: Sequence[str] = described(self._omitted_levels())
        self.caution = "Each variable is moved through all the terms that use it"
        self.caution += f", but no slope counts {' or '.join(self.steps)}." if self.steps else "."
        self._by_row = self._works_row_by_row(X, rows)
        return X, values

    def title(self, reference: Any) -> str:
        return f"Log-odds against {self.outcome} = {reference}"

    def scores(self, new: Any, theta: Array) -> Array:
        self.require_row_by_row()
        frame = variables.as_frame(new)
        if not len(frame):
            raise ValueError("the new data have no rows")
        columns = {name: self._as_in_the_fit(frame, name).array for name in self.types}
        X, _, values = built(self.spec, pd.DataFrame(columns, pd.RangeIndex(len(frame))))
        self._require_values(X, values, frame.index)
        return X @ theta.T

    def require_row_by_row(self) -> None:
        """Refuse to evaluate, at other values, a formula that would change its meaning there."""
        if not self._by_row:
            raise ValueError(
                "a term of the formula looks at other rows, as x - x.mean() does, so it would mean "
                "something else for new values. Use center(x) or scale(x), which remember the fit, "
                "or write the number in the formula, or make the term a column of the data"
            )

    def _works_row_by_row(self, X: Array, rows: pd.DataFrame) -> bool:
        """Whether the rows at the two ends of each transformed variable give the same alone."""
        derived = {v for e in self.expressions.values() if not e.plain for v in e.variables}
        orders = [getattr(rows[name].array, "codes", rows[name]) for name in derived]
        ends = {int(end(order)) for order in orders for end in (np.argmin, np.argmax)}
        close = _SAME * np.abs(X).max(axis=0) if ends else 0
        with suppress(ValueError):
            alone = {i: built(self.spec, rows.iloc[[i, i]].reset_index(drop=True))[0] for i in ends}
            return all((np.abs(row - X[i]) <= close).all() for i, row in alone.items())
        return False

    def _omitted_levels(self) -> Iterator[tuple[str, str]]:
        for text, e in self.expressions.items():
            if any(f"{text}[T." in name for name in self.spec.column_names):
                yield "Baseline", f"{e.variables[0] if e.plain else text} = {self.codings[text][1]}"

    def _as_in_the_fit(self, frame: pd.DataFrame, name: str) -> pd.Series:
        require_column(name, frame.columns)
        column, dtype = frame[name], self.types[name]
        if (missing := variables.gaps(column)).any():
            raise ValueError(
                f"column {name!r} has a gap in row {frame.index[missing.argmax()]}, so there is no "
                "prediction for it: fill in or drop such values first"
            )
        levels = [False, True] if dtype == "bool" else self.levels.get(name)
        if levels is None:
            return variables.as_numbers(column)
        place = {level: k for k, level in enumerate(levels)}
        codes, values = column.factorize()
        if unseen := [value for value in values.tolist() if value not in place]:
            raise ValueError(
                f"column {name!r} holds {listed(unseen)}, but the fit saw only {listed(levels)}: "
                "correct or drop those rows"
            )
        return pd.Series(levels, dtype=dtype).take(np.array([place[v] for v in values])[codes])

    def _require_values(self, X: Array, values: Values, labels: pd.Index) -> None:
        """Refuse a row in which a term has no value, such as log(0), or a bin that is missing."""
        faults = {text: pd.isna(raw(values[text])) for text in self.steps}
        if not np.isfinite(X).all():
            faults |= dict(zip(self.spec.column_names, ~np.isfinite(X.T), strict=True))
        for term, bad in faults.items():
            if bad.any():
                raise ValueError(
                    f"{term} is undefined or infinite in row {labels[bad.argmax()]}: drop such "
                    "rows, or use a term that is defined for all of them"
                )


def _codings(spec: ModelSpec, values: Values) -> dict[str, tuple[list[Any], Any]]:
    codings = {text: ([False, True], False) for text in values if _kind(values[text]) == "b"}
    for factor, state in spec.factor_contrasts.items():
        levels: list[Any] = list(state.levels)
        chosen = isinstance(state.contrasts, TreatmentContrasts)
        baseline: Any = state.contrasts.get_drop_field(levels, False) if chosen else levels[0]
        codings[factor.expr] = levels, baseline
    return codings


def _kind(value: Any) -> str | None:
    """NumPy's letter for the type of one entry of ``Values``."""
    return getattr(getattr(value.values, "dtype", None), "kind", None)


def raw(value: Any) -> Array:
    """One entry of ``Values`` as an array."""
    return np.asarray(value.values.__wrapped__)
