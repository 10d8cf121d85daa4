"""The columns of a plain X: their names, new rows of them, and how an effect moves them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from softmax_lib._checks import frames
from softmax_lib._checks.arrays import Array
from softmax_lib._checks.frames import Examples
from softmax_lib._design.moves import SLOPE, SWITCH, Changes, Move, Moves, Slope
from softmax_lib._matrices import Matrix, dense


class Design(Protocol):
    """Where the columns of X came from. It holds no examples."""

    #: The name of each coefficient of a class.
    terms: tuple[str, ...]
    #: What to say under the coefficients, and under the marginal effects.
    notes: Sequence[str]
    caution: str

    def title(self, reference: Any) -> str:
        """The title of the table of coefficients."""

    def scores(self, new: Any, theta: Array) -> Array:
        """Z for new rows."""


class Columns:
    """The design of a matrix that the caller built, in which no column knows of another."""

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

    def title(self, reference: Any) -> str:
        return f"Log-odds against class {reference}"

    def scores(self, new: Any, theta: Array) -> Array:
        X = frames.new_rows(new, self._headings, len(self.terms) - 1)
        return X @ theta[:, 1:].T + theta[:, 0]

    def moves(self, X: Matrix) -> Moves:
        """The moves, for later. They keep their own copy of what they need from X."""
        ones = X == 1
        binary = np.flatnonzero(ones.sum(axis=0) == (X != 0).sum(axis=0))
        ones = ones.tocsc() if sparse.issparse(ones) else ones
        return partial(_each_alone, self.terms[1:], binary.tolist(), ones[:, binary])


def _each_alone(names: Sequence[str], binary: list[int], ones: Matrix) -> Iterator[Move]:
    for j, name in enumerate(names):
        column = np.array([j + 1])
        if j in binary:
            x = dense(ones[:, [binary.index(j)]]).astype(float)
            yield Changes([name], (SWITCH, name), column, [0 - x, 1 - x])
        else:
            yield Slope([name], (SLOPE, name), column, np.ones((ones.shape[0], 1)))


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
