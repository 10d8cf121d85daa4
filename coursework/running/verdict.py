"""Compare what a student's functions did with the key, and say only what is known to be wrong.

This file is copied into every test file, so it imports only NumPy.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

Seen = dict[str, Any]  # an observation of one check
#: Runs a question's "checks", "rules" or "clues", and gives an observation of each.
Look = Callable[[str], list[Seen]]


def judge(look: Look, key: dict[str, Any]) -> tuple[list[str], list[str]]:
    """What is wrong in each public check, or "", and the rules that are broken."""
    seen = look("checks")
    rules = zip(key["rules"], look("rules"), strict=True)
    # A rule that could not run says nothing: the checks will show why.
    broken = [rule for rule, kept in rules if kept["kind"] == "result" and not _values(kept).all()]
    pairs = zip(seen, key["checks"], strict=True)
    faults = ["" if same(got, wanted) else _difference(got, wanted) for got, wanted in pairs]
    if any(faults) and (hint := likely_mistake(seen + look("clues"), key)):
        faults[list(map(bool, faults)).index(True)] += f"\nLikely mistake: {hint}"
    if broken:
        faults = [f"No check counts until this rule is kept: {broken[0]}\n{f}" for f in faults]
    return [fault.strip() for fault in faults], broken


def same(got: Seen, wanted: Seen) -> bool:
    if got["kind"] != wanted["kind"]:
        return False
    if got["kind"] != "result":
        return got["problem"] == wanted["problem"]
    return _shapes(got) == _shapes(wanted) and _close(_values(got), _values(wanted))


def likely_mistake(seen: list[Seen], key: dict[str, Any]) -> str:
    """The one known mistake that behaves like this on every check and clue, or "".

    Many mistakes raise the same exception, fail the same assertion, or give nothing but zeros or
    NaN. So there must be a wrong result, some numbers to go by, and more than one observation.
    """
    pairs = zip(seen, key["checks"] + key["clues"], strict=True)
    results = [(got, wanted) for got, wanted in pairs if got["kind"] == "result"]
    numbers = any(np.any(np.isfinite(_values(got)) & (_values(got) != 0)) for got, _ in results)
    if not numbers or all(same(*pair) for pair in results):
        return ""
    if len(seen) == 1 and len(set(_values(seen[0]))) == 1:
        return ""
    hints = {hint for hint, known in key["mistakes"] if all(map(alike, seen, known))}
    return hints.pop() if len(hints) == 1 else ""


def alike(got: Seen, known: Seen) -> bool:
    """Whether one mistake could give both. An exception's text depends on how code is written."""
    if got["kind"] == known["kind"] == "exception":
        return True
    if got["kind"] == "result" and not np.isfinite(_values(got)).all():
        return same(got, known) and got["overflow"] == known["overflow"]
    return same(got, known)


def _shapes(seen: Seen) -> list[tuple[int, ...]]:
    return [tuple(array["shape"]) for array in seen["arrays"]]


def _values(seen: Seen) -> Any:
    return np.array([value for array in seen["arrays"] for value in array["values"]], dtype=float)


def _parts(seen: Seen, split: bool) -> list[Any]:
    """A result's arrays. Things of one shape were joined into one array, which can be split."""
    parts = [np.reshape(array["values"], array["shape"]) for array in seen["arrays"]]
    return list(parts[0]) if split and len(parts) == 1 and len(parts[0]) > 1 else parts


def _close(a: Any, b: Any) -> bool:
    return a.shape == b.shape and bool(np.allclose(a, b, rtol=1e-6, atol=1e-8, equal_nan=True))


def _form(parts: list[Any]) -> str:
    return " and ".join(f"an array of shape {a.shape}" if a.ndim else "a number" for a in parts[:5])


def _difference(got: Seen, wanted: Seen) -> str:
    """Facts about one check, which are true whatever the mistake."""
    if got["kind"] != "result":
        return f"{got['problem']}\n{got.get('notes', '')}".strip()
    several, fits = wanted["type"] == "tuple", _shapes(got) == _shapes(wanted)
    ours = _parts(got, several and (fits or got["type"] in ("tuple", "list")))
    right = _parts(wanted, several)
    if not fits:
        facts = [f"The result is {_form(ours)}, and should be {_form(right)}."]
    else:
        facts = [_first_wrong_entry(ours, right)]
    if _reordered(ours, right):
        facts.append("It has the right values, in another order.")
    elif len(ours) == len(right):
        for i, (a, b) in enumerate(zip(ours, right, strict=True), 1):
            if relation := _relation(a, b):
                facts.append(f"{f'Part {i}' if len(ours) > 1 else 'The result'} {relation}.")
    if not np.isfinite(_values(got)).all():
        facts.append(got["notes"])
    return " ".join(facts).strip()


def _first_wrong_entry(ours: list[Any], right: list[Any]) -> str:
    part = list(map(_close, ours, right)).index(False)
    a, b = ours[part], right[part]
    entry = next(index for index in np.ndindex(a.shape) if not _close(a[index], b[index]))
    which = f"part {part + 1} of the result" if len(ours) > 1 else "the result"
    which = f"entry {list(entry)} of {which}" if a.size > 1 else which
    return f"{which.capitalize()} is {a[entry]:.7g}, and should be {b[entry]:.7g}."


def _reordered(ours: list[Any], right: list[Any]) -> bool:
    """Whether a few things were returned in the wrong order."""
    if len(ours) == len(right) == 1 and ours[0].ndim and right[0].ndim:
        ours, right = list(ours[0]), list(right[0])  # the rows of one array
    orders = itertools.permutations(ours) if len(ours) == len(right) <= 4 else []
    return any(all(map(_close, order, right)) for order in orders)


def _relation(a: Any, b: Any) -> str:
    """A simple way in which an array is related to the right one, or ""."""
    if _close(a, b):
        return "is right"
    if _close(a.T, b):
        return "is the transpose of the right one"
    if a.shape != b.shape:
        return "has the right numbers in the wrong shape" * _close(a.ravel(), b.ravel())
    if not (np.isfinite([a, b]).all() and a.any() and b.any()):
        return ""
    if _close(-a, b):
        return "has the wrong sign"
    factor, offset = np.sum(a * b) / np.sum(b * b), np.mean(a - b)
    if np.count_nonzero(b) > 1 and _close(a, factor * b):
        return f"is {factor:.4g} times what it should be, in every entry"
    if b.size > 1 and _close(a - offset, b):
        return f"is too {'high' if offset > 0 else 'low'} by {abs(offset):.4g}, in every entry"
    return ""
