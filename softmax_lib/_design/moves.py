"""The ways in which a marginal effect can move the columns of X, for each of the m examples."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from softmax_lib._checks.arrays import Array
from softmax_lib._matrices import Matrix

SLOPE = "Change in probability per unit"
SWITCH = "Change from {:.10g} to {:.10g}"
BASELINE = "Change from the baseline"
UNIT = "Change for one whole unit more, as some rows have no slope"

_MOST_NAMES = 12


class Slope(NamedTuple):
    """A small move, in which these columns change at these rates, m x len(columns)."""

    names: list[str]
    #: One of the phrases above, and what it is said of.
    kind: tuple[str, str]
    columns: Array
    rates: Array


class Changes(NamedTuple):
    """What to add to these columns to reach the baseline, and then each of the named settings."""

    names: list[str]
    kind: tuple[str, str]
    columns: Array
    shifts: Iterable[Matrix]


Move = Slope | Changes
#: The moves of a model, which are made only if they are wanted.
Moves = Callable[[], Iterable[Move]]


def described(kinds: Iterable[tuple[str, str]]) -> list[str]:
    """A line for each phrase, with the variables that it is said of."""
    groups = defaultdict(list)
    for phrase, name in kinds:
        groups[phrase].append(name)
    lines = []
    for phrase, names in groups.items():
        more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
        lines.append(f"{phrase}: {', '.join(names[:_MOST_NAMES])}{more}.")
    return lines
