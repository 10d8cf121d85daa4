"""The mathematics pairs rows and columns by position. Refuse pandas labels that say otherwise."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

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
    """Refuse pandas arguments whose row labels disagree. The keywords name them in the message.

    Arguments of different lengths are left to the check of their shapes.
    """
    labelled = [(name, v.index) for name, v in arguments.items() if hasattr(v, "iloc")]
    for (first, a), (second, b) in combinations(labelled, 2):
        if len(a) != len(b) or a.equals(b) or _counts_rows(a, b) or _counts_rows(b, a):
            continue
        for row, (one, other) in enumerate(zip(a, b, strict=True)):
            if len({one, other}) == 2:  # unlike !=, this has an answer for a missing label
                same = "the same row labels in another order"
                raise ValueError(
                    f"{first} and {second} have "
                    f"{same if set(a) == set(b) else 'different row labels'}: row {row} is "
                    f"{one!r} in {first} but {other!r} in {second}. To pair the rows by label, "
                    f"pass {second}.loc[{first}.index]. If they are already in the same order, "
                    f"pass {second}.to_numpy()"
                )


def _counts_rows(a: Any, b: Any) -> bool:
    """Whether the index a merely numbers the rows that b names, so that only positions can count.

    A frame built from an array is numbered 0, 1, 2, ..., and a later split keeps some of those
    numbers. If b holds the very same labels, a may just as well be the rows' original order.
    """
    if a.dtype.kind not in "iu" or not a.is_unique or a.isin(b).all():
        return False
    order = a.argsort()
    if b.dtype.kind not in "iu" or not b[order].is_monotonic_increasing:
        return bool(a.is_monotonic_increasing)  # unrelated labels; a fold keeps numbers in order
    # Related labels. If rows were dropped and the rest renumbered, b draws ever further ahead.
    # If each side lost rows of its own, b gains and falls back.
    ahead = np.asarray(b[order], float) - np.asarray(a[order], float)
    renumbered = 0 <= ahead[0] < ahead[-1] and (np.diff(ahead) >= 0).all()
    return bool(renumbered or np.array_equal(a, np.arange(len(a))))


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
