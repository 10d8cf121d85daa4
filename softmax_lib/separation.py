"""Whether the likelihood has a maximum, and if not, the direction in which it rises for ever.

The classes are separated if some direction gives every example a score for its own class that
is at least its score for each other class, and sometimes more. These differences are the
*margins*. Derived in :ref:`sec-separation`.

The chapter finds one with a linear programme, which soon becomes large. The private module
``_solver/overlap.py`` reaches the same verdict with less work, and this one puts it into words.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from softmax_lib._checks.arrays import Array, listed
from softmax_lib._checks.frames import Examples, from_arrays
from softmax_lib._matrices import column_ranges
from softmax_lib._solver import Maximum, Separated, fit_unpenalised


class SeparationError(ValueError):
    """The classes are separated, so no finite parameters maximise the likelihood.

    Explained in :ref:`sec-separation`.
    """

    def __init__(
        self,
        message: str,
        direction: Array | None = None,
        classes: Sequence[Any] = (),
        features: Sequence[Any] = (),
    ) -> None:
        super().__init__(message)
        #: Adding any multiple of this to the parameters raises J. It has one row for each class
        #: and one column for each feature, after a column for the intercept if the fit adds one.
        self.direction = direction
        #: The classes that the direction tells apart from the rest.
        self.classes = tuple(classes)
        #: The names, or else the positions, of the columns that it uses.
        self.features = tuple(features)


def separating_direction(
    X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Array | None:
    """A K x n direction along which J rises for ever, or None if J has a maximum.

    ``X`` carries its own column of ones, and ``y`` is as for :func:`log_likelihood`. The rows of
    the result sum to zero and its largest entry is 1 in size. Derived in :ref:`sec-separation`.

    >>> separating_direction([[1, -1], [1, 0], [1, 0], [1, 1]], [0, 0, 1, 1]) + 0
    array([[ 0., -1.],
           [ 0.,  1.]])
    >>> print(separating_direction([[1, -1], [1, 0], [1, 1]], [0, 1, 0]))
    None
    """
    try:
        fit_or_refuse(from_arrays(X, y, sample_weight))
    except SeparationError as error:
        return error.direction
    return None


def fit_or_refuse(data: Examples) -> Maximum:
    """The maximum of J, or a :class:`SeparationError` that says why there is none."""
    try:
        return fit_unpenalised(data)
    except Separated as found:
        raise _explained(data, found.args[0]) from None


def _explained(data: Examples, direction: Array) -> SeparationError:
    """The error that names the classes and the columns which a separating direction involves."""
    direction = direction - direction.mean(axis=0)  # a shift changes no margin,
    direction /= np.abs(direction).max()  # and the length changes no margin's sign
    classes, features = _classes_set_apart(data, direction), _columns_used(data, direction)
    who = f"class {listed(classes)} is" if len(classes) == 1 else f"classes {listed(classes)} are"
    whom = "each other" if len(classes) == len(data.classes) else "the rest"
    columns = "column" if len(features) == 1 else "columns"
    how = f"by {columns} {listed(features)}" if features else "(a class has no examples)"
    message = (
        f"{who} separated from {whom} {how}, so the likelihood keeps rising as the parameters "
        "grow and has no maximum. Use a penalty, as in SoftmaxRegression with l2 > 0, or drop or "
        "merge the columns or classes concerned"
    )
    return SeparationError(message, direction, classes, features)


def _classes_set_apart(data: Examples, direction: Array) -> list[Any]:
    """Classes with equal rows are not told apart. The largest such group is "the rest"."""
    sizes = np.abs(direction).max(axis=0)
    rows = (direction / np.where(sizes > 0, sizes, 1)).round(6)  # whatever the columns' units
    equal = np.array([(rows == row).all(axis=1) for row in rows])
    rest = equal[equal.sum(axis=1).argmax()]
    return (data.classes[~rest] if rest.sum() > 1 else data.classes).tolist()


def _columns_used(data: Examples, direction: Array) -> list[Any]:
    """The columns that the direction uses, apart from constant ones, which act as an intercept."""
    used = direction[:, int(data.intercept) :].any(axis=0)
    if used.any():
        low, high = column_ranges(data.X)
        used &= low < high
    return [data.name(j) for j in np.flatnonzero(used).tolist()]
