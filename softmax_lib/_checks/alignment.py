"""The mathematics pairs rows and columns by position. Refuse pandas labels that say otherwise."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from softmax_lib._checks.arrays import listed


def column_names(X: Any) -> list[Any] | None:
    """The headings of a data frame."""
    return list(X.columns) if hasattr(X, "columns") else None


def row_labels(values: Any) -> Any:
    """The index of a pandas object, or None."""
    return values.index if hasattr(values, "iloc") else None


def only_positions(names: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether names are the 0, 1, 2, ... of a frame with no headings, and not others reordered."""
    return list(names) == list(range(len(others))) and set(names) != set(others)


def require_aligned(**arguments: Any) -> None:
    """Refuse pandas arguments whose row labels differ. The keywords name them in the message.

    An index of 0, 1, 2, ... is no exception, since it may be the rows' first order. Arguments of
    different lengths are left to the check of their shapes.
    """
    labelled = [(name, v.index) for name, v in arguments.items() if hasattr(v, "iloc")]
    for (first, a), (second, b) in pairwise(labelled):
        if len(a) != len(b) or a.equals(b):
            continue
        for row, (one, other) in enumerate(zip(a, b, strict=True)):
            if len({one, other}) == 2:  # unlike !=, this has an answer for a missing label
                same = "the same row labels in another order"
                raise ValueError(
                    f"{first} and {second} have "
                    f"{same if set(a) == set(b) else 'different row labels'}: row {row} is "
                    f"{one!r} in {first} but {other!r} in {second}. If the rows are already in the "
                    "same order, and one side was only numbered afresh by pandas.DataFrame(array) "
                    f"or reset_index, pass {second}.to_numpy(). To pair them by label, pass "
                    f"{second}.loc[{first}.index]"
                )


def require_same_columns(
    names: Sequence[Any] | None, expected: Sequence[Any] | None, source: str
) -> None:
    """Refuse headings of X that are not those of `source`, in order. None stands for any."""
    if names is None or expected is None or list(names) == list(expected):
        return
    if only_positions(names, expected) or only_positions(expected, names):
        return
    given, wanted = set(names), set(expected)
    faults = [
        f"{verb} {listed(odd)}"
        for verb, odd in [
            ("lacks", [name for name in expected if name not in given]),
            ("also has", [name for name in names if name not in wanted]),
        ]
        if odd
    ]
    fault = " and ".join(faults) or f"has {listed(names)} where {source} had {listed(expected)}"
    raise ValueError(
        f"the columns of X must be those of {source}, in the same order, but X {fault}. "
        "Select them by name, as in X[columns]"
    )
