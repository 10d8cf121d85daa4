"""Build the columns of X from a formula, in the same way for the fit and for any new rows."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec

from softmax_lib._checks.arrays import Array, listed
from softmax_lib._design import variables
from softmax_lib._design.columns import renamed
from softmax_lib._design.evaluation import Values, built, codings, looks_at_other_rows, raw
from softmax_lib._design.moves import described
from softmax_lib._design.parsing import Parsed, require_column


class FormulaDesign:
    """The design of a matrix that a formula built."""

    def __init__(self, formula: Parsed, rows: pd.DataFrame) -> None:
        self.expressions, self.outcome = formula.expressions, f"{formula.outcome.text} ="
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
        self.codings = codings(self.spec, values)
        #: The factors and booleans that are more than a variable, such as I(age > 65).
        self.steps = [t for t, e in self.expressions.items() if t in self.codings and not e.plain]
        self._require_values(X, values, labels)
        self._require_used_levels(values)
        self.notes: Sequence[str] = described(self._omitted_levels())
        self.caution = "Each variable is moved through all the terms that use it"
        self.caution += f", but no slope counts {' or '.join(self.steps)}." if self.steps else "."
        self._tied = [
            text
            for text, e in self.expressions.items()
            if not e.plain and looks_at_other_rows(e, rows, values[text], self.spec.transform_state)
        ]
        return X, values

    def scores(self, new: Any, theta: Array) -> Array:
        self.require_row_by_row()
        frame = variables.as_frame(new)
        columns = {name: self._as_in_the_fit(frame, name).array for name in self.types}
        X, _, values = built(self.spec, pd.DataFrame(columns, pd.RangeIndex(len(frame))))
        self._require_values(X, values, frame.index)
        return X @ theta.T

    def require_row_by_row(self) -> None:
        """Refuse to evaluate, at other values, a formula that would change its meaning there."""
        if self._tied:
            raise ValueError(
                f"{self._tied[0]} looks at other rows, so it would mean something else for new "
                "values. Use center(x) or scale(x), which remember the fit, or write out any mean "
                "or limit as a number, or make the term a column of the data"
            )

    def _require_used_levels(self, values: Values) -> None:
        """formulaic would leave out a factor with one level, and give zeros to an empty level."""
        for text, (levels, _) in self.codings.items():
            seen = pd.Series(values[text].values.__wrapped__).unique().tolist()
            if len(seen) < 2:
                raise ValueError(
                    f"{text} has only one level, {seen[0]!r}, in the rows that are used, so it "
                    "can have no effect: leave it out"
                )
            if len(seen) < len(levels):
                empty = [level for level in levels if level not in seen]
                raise ValueError(f"{text} is never {listed(empty)}: leave out or merge that level")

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
