"""Turn what a caller passed into the arrays that the mathematics expects, or say why not."""

import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

MAX_CLASSES = 1_000_000


def real_array(values: ArrayLike, name: str, advice: str = "") -> Array:
    """An array of booleans, integers or floats, not copied if it already is one."""
    if type(values) is not np.ndarray and hasattr(values, "filled") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries: say what they stand for with .filled(value)")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length") from error
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind in "US":  # NumPy turns every number into text if one entry is text
        array = np.asarray(values, dtype=object)
    for value in array.flat:
        if array.dtype != object or not isinstance(value, numbers.Real | Decimal | np.bool_):
            shown = value.item() if isinstance(value, np.generic) else value
            held = f"the text {shown!r}" if isinstance(shown, str) else repr(shown)
            raise ValueError(f"{name} must hold real numbers, but it holds {held}{advice}")
    return array.astype(float)


def float_array(values: ArrayLike, name: str) -> Array:
    """An array to calculate with: integers become float64 and float16 becomes float32."""
    array = real_array(values, name)
    if array.dtype.kind != "f":
        return array.astype(float)
    return array.astype(np.float32) if array.itemsize < 4 else array


def require(ok: Array, values: Array, name: str, rule: str) -> None:
    """Raise, naming the first entry of `values` at which `ok` is false."""
    if not ok.all():
        where = tuple(np.argwhere(~ok)[0].tolist())
        index = f"[{', '.join(map(str, where))}]" if where else ""
        raise ValueError(f"{name}{index} is {values[where]}, but {rule}")


@np.errstate(over="ignore", invalid="ignore")
def all_finite(values: Array) -> bool:
    """Whether there is no NaN or infinity. A finite sum shows that in one pass, with no copy."""
    if values.dtype.kind != "f":
        return True
    total = np.einsum(values, range(values.ndim), [])
    return bool(np.isfinite(total) or np.isfinite([values.min(), values.max()]).all())


def finite_matrix(values: ArrayLike, name: str, layout: str) -> Array:
    """A two-dimensional array of finite floats."""
    array = float_array(values, name)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a matrix with {layout}, but its shape is {array.shape}")
    require(np.isfinite(array), array, name, "every entry must be finite (no NaN or infinity)")
    return array


def parameters(theta: ArrayLike, n: int) -> Array:
    """The K x n matrix of parameters."""
    array = finite_matrix(theta, "theta", "one row per class and one column per feature")
    if array.shape[1] != n or len(array) == 0:
        raise ValueError(
            f"theta has shape {array.shape}, but X has {n} columns, so theta must be K x {n}: "
            "one row per class and one column per feature"
        )
    return array


def class_indices(y: ArrayLike, K: int | None) -> Array:
    """A vector of whole numbers from 0 to K - 1."""
    advice = "; numpy.unique(y, return_inverse=True) turns any labels into class indices"
    labels = real_array(y, "y", advice)
    if labels.ndim != 1:
        raise ValueError(f"y must be a vector of class indices, but its shape is {labels.shape}")
    limit = MAX_CLASSES if K is None else K
    wide = labels.astype(float)
    ok = (wide >= 0) & (wide < limit) & (wide == np.floor(wide))
    require(ok, labels, "y", f"a class index is a whole number from 0 to {limit - 1}{advice}")
    return labels.astype(np.intp)


def amounts(values: ArrayLike, name: str) -> Array:
    """Weights, counts or probabilities: finite and not negative."""
    array = float_array(values, name)
    require(np.isfinite(array) & (array >= 0), array, name, "it must be finite and not negative")
    return array


def weights(values: ArrayLike | None, m: int, name: str = "sample_weight") -> Array:
    """One weight for each of m rows, finite and not negative. None stands for ones."""
    if values is None:
        return np.ones(m)
    if np.isscalar(values) or (array := amounts(values, name)).ndim == 0:
        raise ValueError(
            f"{name} is the single value {values!r}, but it must hold one weight for each of the "
            f"{m} examples. If it was meant for another argument, give that argument's name"
        )
    if array.shape != (m,):
        raise ValueError(f"{name} has shape {array.shape}, but there are {m} examples")
    return array.astype(float, copy=False)


def require_some(values: Array, name: str) -> None:
    """Refuse weights that leave no examples."""
    if not values.any():
        raise ValueError(f"every {name} is zero, so there are no examples")


def whole_number(value: int, name: str, minimum: int) -> int:
    """A count, such as a number of steps."""
    if not isinstance(value, numbers.Integral) or value < minimum:
        raise ValueError(f"{name} must be a whole number, at least {minimum}, but it is {value!r}")
    return int(value)


def positive_number(value: float, name: str) -> float:
    """A size, such as that of a step."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive, finite number, but it is {value!r}")
    return float(value)


def listed(items: Sequence[Any], limit: int = 12) -> str:
    """The first few items, as in a sentence."""
    words = [repr(item) for item in items[:limit]]
    words += [f"{len(items) - limit:,} more"] if len(items) > limit else []
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
