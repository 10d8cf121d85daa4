"""The columns of a plain X: their names, new rows of them, and how an effect moves them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from softmax_lib._checks import features, frames
from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._design.moves import SLOPE, SWITCH, Changes, Move, Moves, Slope
from softmax_lib._matrices import Matrix, dense


class Design(Protocol):
    """Where the columns of X came from. It holds no examples."""

    #: The name of each coefficient of a class.
    terms: tuple[str, ...]
    #: What to say before the name of a class, under the coefficients, and under the effects.
    outcome: str
    notes: Sequence[str]
    caution: str

    def scores(self, new: Any, theta: Array) -> Array:
        """Z for new rows."""


class Columns:
    """The design of a matrix that the caller built, in which no column knows of another."""

    outcome = "class"
    notes: Sequence[str] = ()
    caution = (
        "Each column is moved alone. If some are squares, products or dummies of one variable, "
        "use infer_formula, which moves them together."
    )

    def __init__(self, data: Examples, feature_names: Sequence[str] | None) -> None:
        headings = data.names or [f"x{j}" for j in range(data.X.shape[1])]
        self.terms = ("intercept", *renamed(headings, feature_names, bool(data.names)))
        named = any(isinstance(name, str) for name in data.names or ())
        self._headings = data.names if named or feature_names is None else list(feature_names)

    def scores(self, new: Any, theta: Array) -> Array:
        X = frames.new_rows(new, self._headings, len(self.terms) - 1)
        return X @ theta[:, 1:].T + theta[:, 0]

    def moves(self, X: Matrix, given: Any) -> Moves:
        """The moves, for later. They keep a copy of the columns that are switches, not amounts."""
        switch = (X == 1).sum(axis=0) == (X != 0).sum(axis=0)
        if features.is_pandas_frame(given):  # a category that got this far has two levels
            switch |= np.array([dtype == "category" for dtype in given.dtypes], bool)
        X = X.tocsc() if sparse.issparse(X) else X
        return partial(_each_alone, self.terms[1:], switch, X[:, np.flatnonzero(switch)])


def _each_alone(names: Sequence[str], switch: Array, switches: Matrix) -> Iterator[Move]:
    for j, name in enumerate(names):
        column = np.array([j + 1])
        if switch[j]:
            x = dense(switches[:, [switch[:j].sum()]]).astype(float)
            kind = SWITCH.format(x.min(), x.max()), name
            yield Changes([name], kind, column, [x.min() - x, x.max() - x])
        else:
            yield Slope([name], (SLOPE, name), column, np.ones((switches.shape[0], 1)))


def renamed(
    headings: Sequence[Any], feature_names: Sequence[str] | None, given: bool = True
) -> list[str]:
    """The names to print. ``feature_names`` may replace given headings, but not shuffle them."""
    if feature_names is None:
        return [str(heading) for heading in headings]
    names = [feature_names] if isinstance(feature_names, str) else list(feature_names)
    if len(names) != len(headings):
        raise ValueError(f"there are {len(names)} feature_names for {len(headings)} columns")
    taken = set(headings) if given else set()
    for j, (name, heading) in enumerate(zip(names, headings, strict=True)):
        if name != heading and name in taken:
            raise ValueError(
                f"feature_names calls column {j} {name!r}, but that is the heading of another "
                f"column, and this one is {heading!r}. Leave out feature_names, or give them in "
                "the order of the columns"
            )
    return [str(name) for name in names]
