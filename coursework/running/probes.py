"""Call a student's functions, and compare what they return with recorded results.

This file is copied into every test file and into the sandbox, so it imports only NumPy.
"""

import copy
import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

#: What a check gave: {"arrays": [{"shape": ..., "values": ...}]}, or {"problem": text}.
Observation = dict[str, Any]


def example(seed: int, m: int, n: int, K: int) -> tuple[Any, Any, Any]:
    """A random theta, X and y. X starts with a column of ones, and every class occurs in y."""
    random = np.random.RandomState(seed)  # noqa: NPY002 - its stream is the same in every version
    theta, X = random.normal(size=(K, n)).round(1), random.normal(size=(m, n)).round(1)
    X[:, 0] = 1
    return theta, X, random.permutation(np.append(np.arange(K), random.randint(K, size=m - K)))


def assert_slopes(f: Callable[[Any], Any], gradient: Any, point: Any) -> None:
    """Insist that a gradient agrees with central differences of f, and is not simply zero."""
    point = np.asarray(point, dtype=float)
    nudges = 1e-5 * np.eye(point.size).reshape(point.size, *point.shape)
    slopes = np.reshape([(f(point + h) - f(point - h)) / 2e-5 for h in nudges], point.shape)
    assert np.shape(gradient) == point.shape, f"The gradient should have the shape {point.shape}."
    assert np.any(slopes), "The function does not change when its parameters do."
    assert np.allclose(gradient, slopes, rtol=1e-4, atol=1e-6), (
        "The gradient disagrees with finite differences of your own loss."
    )


def observe(check: Callable[..., Any], namespace: dict[str, Any]) -> Observation:
    """Run one check on the student's functions."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            functions = [_function(name, namespace) for name in inspect.signature(check).parameters]
            return {"arrays": _arrays(check(*functions))}
    except MemoryError:
        raise
    except AssertionError as error:
        return {"problem": str(error)[:500] or "An assertion failed."}
    except (Exception, SystemExit) as error:
        return {"problem": f"{type(error).__name__}: {str(error)[:500]}"}


def _function(name: str, namespace: dict[str, Any]) -> Callable[..., Any]:
    function = namespace.get(name)
    assert callable(function), f"{name} is not defined. Has its cell run, with no syntax error?"

    @functools.wraps(function)
    def on_copies(*arguments: Any) -> Any:
        result = function(*copy.deepcopy(arguments))
        assert result is not None and result is not ..., f"{name} does not return anything yet."
        return result

    return on_copies


def _arrays(value: Any) -> list[dict[str, Any]]:
    try:
        array = np.asarray(value, dtype=float)
    except ValueError:  # a pair such as (loss, gradient)
        assert isinstance(value, tuple | list), "The result is not made of numbers."
        return [array for part in value for array in _arrays(part)]
    assert array.size <= 10_000, f"The result is far too large: its shape is {array.shape}."
    return [{"shape": list(array.shape), "values": [float(f"{v:.10g}") for v in array.flat]}]


def same(got: Observation, wanted: Observation) -> bool:
    if "problem" in got or "problem" in wanted:
        return got == wanted
    return _shapes(got) == _shapes(wanted) and bool(
        np.allclose(_values(got), _values(wanted), rtol=1e-6, atol=1e-8, equal_nan=True)
    )


def _shapes(seen: Observation) -> list[tuple[int, ...]]:
    return [tuple(array["shape"]) for array in seen["arrays"]]


def _values(seen: Observation) -> Any:
    return np.array([value for array in seen["arrays"] for value in array["values"]], dtype=float)


def judge(seen: list[Observation], key: dict[str, Any]) -> list[str]:
    """What is wrong in each public check, or "". The first fault names the likely mistake."""
    pairs = zip(seen, key["checks"], strict=True)
    faults = ["" if same(got, wanted) else _difference(got, wanted) for got, wanted in pairs]
    failed = [i for i, fault in enumerate(faults) if fault]
    if failed and (hint := _likely_mistake(seen, failed, key["mistakes"])):
        faults[failed[0]] += f"\nLikely mistake: {hint}"
    return faults


def _likely_mistake(seen: list[Observation], failed: list[int], mistakes: dict[str, Any]) -> str:
    """The known mistake that behaves like this on every check, or gives the same wrong numbers."""
    for hint, results in mistakes.items():
        if all(map(same, seen, results)):
            return hint
    for i in failed:
        if "arrays" in seen[i] and np.isfinite(_values(seen[i])).all():
            hints = [hint for hint, results in mistakes.items() if same(seen[i], results[i])]
            if len(hints) == 1:
                return hints[0]
    return ""


def _form(seen: Observation) -> str:
    shapes = _shapes(seen)[:5]
    return " and ".join(f"an array of shape {shape}" if shape else "a number" for shape in shapes)


def _difference(got: Observation, wanted: Observation) -> str:
    if "problem" in got:
        return got["problem"]
    if _shapes(got) != _shapes(wanted):
        return f"The result is {_form(got)}, and should be {_form(wanted)}."
    parts = [[{"arrays": [array]} for array in seen["arrays"]] for seen in (got, wanted)]
    part = list(map(same, *parts)).index(False)
    a, b = (_values(side[part]) for side in parts)
    i = np.flatnonzero(~np.isclose(a, b, rtol=1e-6, atol=1e-8, equal_nan=True))[0]
    which = f"part {part + 1} of the result" if len(parts[0]) > 1 else "the result"
    if a.size > 1:
        entry = [int(j) for j in np.unravel_index(i, _shapes(got)[part])]
        which = f"entry {entry} of {which}"
    fault = f"{which.capitalize()} is {a[i]:.7g}, and should be {b[i]:.7g}."
    if np.isfinite(a).all() and a[i] and b[i] and np.count_nonzero(b) > 1:
        with np.errstate(all="ignore"):
            if np.allclose(a, a[i] / b[i] * b):
                fault += f" Every entry is {a[i] / b[i]:.4g} times what it should be."
    return fault
