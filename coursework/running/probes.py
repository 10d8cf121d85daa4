"""Call a student's functions, and note what they do. Checks and rules may use all of this.

This file is copied into every test file and into the sandbox, so it imports only NumPy.
"""

import copy
import functools
import inspect
import linecache
import re
import sys
import traceback
import tracemalloc
import types
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

#: What a check gave. If its "kind" is "result" it has a "type" and "arrays", each with a "shape"
#: and "values". Any other kind has a "problem" in words, and an "error" if the check itself raised
#: one. Either may have "notes" on the student's lines.
Observation = dict[str, Any]

_OVERFLOW = 2  # among NumPy's floating-point flags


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


class Call(NamedTuple):
    name: str
    module: str = ""
    docstring: Any = None
    inner: bool = False  # whether it is defined inside another function
    arguments: tuple[Any, ...] = ()


def calls(function: Callable[..., Any], *arguments: Any) -> list[Call]:
    """Call a function, and list all that it calls in turn. A built-in has only its name."""
    found: list[Call] = []

    def note(frame: types.FrameType, event: str, built_in: Any) -> None:
        if event == "call":
            code, module = frame.f_code, frame.f_globals.get("__name__", "")
            docstring, inner = next(iter(code.co_consts), None), code.co_flags & inspect.CO_NESTED
            given = tuple(frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount])
            found.append(Call(code.co_name, module, docstring, bool(inner), given))
        elif event == "c_call":
            found.append(Call(built_in.__name__))

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        function(*arguments)
    finally:
        sys.setprofile(before)
    return found


def peak_memory(function: Callable[..., Any], *arguments: Any) -> int:
    """The most bytes that a call holds at once."""
    function(*arguments)  # a first call may import modules
    tracemalloc.stop()
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def reads(names: list[str], function: Callable[..., Any], *arguments: Any) -> bool:
    """Whether a call needs more of the notebook's arrays with these names than their shapes."""
    function(*arguments)
    namespace = inspect.unwrap(function).__globals__
    kept = {name: a for name in names if isinstance(a := namespace.get(name), np.ndarray)}
    namespace.update({name: np.full(kept[name].shape, object()) for name in kept})
    try:
        function(*arguments)
    except Exception:
        return True
    finally:
        namespace.update(kept)
    return False


def observe(check: Callable[..., Any], namespace: dict[str, Any]) -> Observation:
    """Run one check on the student's functions."""
    troubles: dict[int, str] = {}
    returned: list[str] = []  # the function that was called last, once it has returned

    def note(trouble: str, flags: int) -> None:
        if flags not in troubles:
            place = _place(list(traceback.walk_stack(sys._getframe(1)))[::-1], namespace)
            troubles[flags] = f"NumPy reported {trouble!r}{place}" if place else ""

    try:
        with warnings.catch_warnings(), np.errstate(all="call", under="ignore", call=note):
            warnings.simplefilter("ignore")
            names = inspect.signature(check).parameters
            value = check(*(_function(name, namespace, returned) for name in names))
            arrays = _arrays(value)
    except MemoryError:
        raise
    except AssertionError as error:
        return {"kind": "assertion", "problem": str(error)[:500] or "An assertion failed."}
    except (Exception, SystemExit) as error:
        place = _place(list(traceback.walk_tb(error.__traceback__)), namespace)
        problem = f"{type(error).__name__}: {str(error)[:500]}"
        if returned and not place:
            unusable = f"The check cannot use what {returned[-1]} returned."
            advice = "Compare its type, its shape and the order of its parts with the question."
            return {"kind": "exception", "problem": f"{unusable} {advice}", "error": problem}
        return {"kind": "exception", "problem": problem, "notes": f"It arose{place}" * bool(place)}
    overflow = any(flags & _OVERFLOW for flags in troubles)
    notes = next(filter(None, troubles.values()), "")
    result = {"kind": "result", "type": type(value).__name__, "arrays": arrays}
    return result | {"overflow": overflow, "notes": notes}


def _place(stack: list[tuple[types.FrameType, int]], namespace: dict[str, Any]) -> str:
    """The notebook's last lines in a stack, and the shapes of the arrays that the last names."""
    lines, shapes = [], []
    for frame, number in [entry for entry in stack if entry[0].f_globals is namespace][-2:]:
        if line := linecache.getline(frame.f_code.co_filename, number or 0).strip()[:200]:
            lines.append(f"in {frame.f_code.co_name}, at the line `{line}`")
            named = {word: frame.f_locals.get(word) for word in re.findall(r"(?<![.\w])\w+", line)}
            shapes = [f"{word} {a.shape}" for word, a in named.items() if isinstance(a, np.ndarray)]
    there = f" The shapes there: {', '.join(shapes)}." * bool(shapes)
    return f" {', and then '.join(lines)}.{there}" if lines else ""


def _function(name: str, namespace: dict[str, Any], returned: list[str]) -> Callable[..., Any]:
    function = namespace.get(name)
    assert callable(function), f"{name} is not defined. Has its cell run, with no syntax error?"

    @functools.wraps(function)
    def on_copies(*arguments: Any) -> Any:
        returned.clear()
        result = function(*copy.deepcopy(arguments))
        assert result is not None and result is not ..., f"{name} returns no value in this check."
        returned.append(name)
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
