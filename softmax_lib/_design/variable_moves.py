"""How moving a variable moves the columns that a formula makes from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from scipy import sparse

from softmax_lib._checks.arrays import Array
from softmax_lib._design.derivatives import derivatives
from softmax_lib._design.evaluation import Values, built, raw
from softmax_lib._design.matrix import FormulaDesign
from softmax_lib._design.moves import BASELINE, SLOPE, SWITCH, UNIT, Changes, Move, Slope
from softmax_lib._matrices import Matrix


@dataclass(frozen=True)
class VariableMoves:
    """A move for each variable, and for each *step*, which is a factor such as ``I(age > 65)``."""

    design: FormulaDesign
    rows: pd.DataFrame
    values: Values

    def __call__(self) -> Iterator[Move]:
        self.design.require_row_by_row()
        expressions, steps = self.design.expressions, self.design.steps
        uses: dict[str, list[str]] = {}
        for text in sorted(expressions, key=steps.__contains__):
            for name in expressions[text].variables:
                uses.setdefault(name, []).append(text)
        factors = set()
        for name, texts in uses.items():
            smooth = [text for text in texts if text not in steps]
            coding = self._variable_coding(name, smooth)
            # Two steps made from one factor, such as dummies, cannot be switched one at a time.
            if coding and (smooth or len(texts) > 1):
                factors.add(name)
                yield self._of_factor(name, texts, *coding)
            elif smooth:
                yield self._of_number(name, smooth)
        for text in steps:
            if not factors >= set(expressions[text].variables):
                yield self._of_step(text)

    def _variable_coding(self, name: str, texts: list[str]) -> tuple[list[Any], Any] | None:
        for text in texts:
            if text in self.design.codings:
                return self.design.codings[text]
        column = self.rows[name]
        if column.dtype == "category":
            return column.cat.categories.tolist(), column.cat.categories[0]
        return ([0, 1], 0) if ((column == 0) | (column == 1)).all() else None

    def _part(self, texts: Sequence[str]) -> tuple[Array, ModelSpec, Values]:
        """The columns that use these expressions, a spec for only those, and the other values."""
        spec = self.design.spec
        terms = [term for term in spec.terms if any(f.expr in texts for f in term.factors)]
        columns = np.array([j for term in terms for j in spec.term_indices[term]], dtype=int)
        others = {text: value for text, value in self.values.items() if text not in texts}
        return columns, spec.subset(terms, ordering="none"), others

    def _of_factor(self, name: str, texts: list[str], levels: list[Any], baseline: Any) -> Move:
        columns, part, _ = self._part(texts)
        # There may be many levels, so build each for just one of the rows that will come out alike.
        expressions = [e for text, e in self.design.expressions.items() if text in part.factors]
        partners = list({v for e in expressions for v in e.variables} - {name})
        alike = np.zeros(len(self.rows), int)
        if partners:
            alike = self.rows.groupby(partners, sort=False, observed=True).ngroup().to_numpy()
        few = self.rows.take(np.unique(alike, return_index=True)[1]).reset_index(drop=True)

        def at(level: Any) -> Matrix:
            everyone = pd.Series([level], dtype=few[name].dtype).array.repeat(len(few))
            return sparse.csr_array(built(part, _with(few, name, everyone))[0])[alike]

        now = sparse.csr_array(built(part, self.rows, self.values)[0])
        return _changes(name, levels, baseline, columns, now, at)

    def _of_step(self, text: str) -> Move:
        columns, part, others = self._part([text])
        (levels, baseline), seen = self.design.codings[text], raw(self.values[text])

        def at(level: Any) -> Array:
            """Work out the step, and nothing else, from a row in which it has this level."""
            like = self.rows.iloc[np.full(len(seen), (seen == level).argmax())]
            return built(part, like.reset_index(drop=True), others)[0]

        return _changes(text, levels, baseline, columns, built(part, self.rows, self.values)[0], at)

    def _of_number(self, name: str, texts: list[str]) -> Move:
        columns, part, others = self._part(texts)
        x = self.rows[name].to_numpy()

        def at(values: Array) -> Array:
            return built(part, _with(self.rows, name, values), others)[0]

        # A product in which x appears as itself has the derivative that it takes at x = 1.
        rates = at(np.ones_like(x)) if texts == [name] else derivatives(at, x)
        if rates is not None:
            return Slope([name], (SLOPE, name), columns, rates)
        shift = _finite(at(x + 1) - at(x), f"{name} has no slope in some rows, and {name} + 1")
        return Changes([name], (UNIT, name), columns, [0 * shift, shift])


def _with(rows: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    rows = rows.copy(deep=False)
    rows[name] = values
    return rows


def _changes(
    name: str,
    levels: list[Any],
    baseline: Any,
    columns: Array,
    now: Matrix,
    at: Callable[[Any], Matrix],
) -> Changes:
    others = [level for level in levels if level != baseline]
    shifts = (_finite(at(level) - now, f"{name} = {level}") for level in [baseline, *others])
    if baseline == 0 and others == [1]:
        return Changes([name], (SWITCH.format(0, 1), name), columns, shifts)
    names = [f"{name}[T.{level}]" for level in others]
    return Changes(names, (BASELINE, f"{name} = {baseline}"), columns, shifts)


def _finite(shift: Matrix, setting: str) -> Matrix:
    if not np.isfinite(shift.sum()):
        raise ValueError(
            f"{setting} leaves a term undefined in some rows. Make that term a column of the data"
        )
    return shift
