"""Checks of arguments. Each returns plain Python values, which JSON can hold."""

import math
import numbers
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

Number = TypeVar("Number", int, float)


def scalar(value: Any) -> Any:
    """The Python value in an array or a tensor of no axes, unless it is masked. Anything else is left as it is."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "tolist") and not np.ma.is_masked(value):
        return value.tolist()
    return value


def items(value: Any) -> list[Any] | None:
    """The items of a sequence, or None for a single value."""
    if isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", None) == 0:
        return None
    return [scalar(item) for item in value]


def readable(name: str, value: Any) -> Any:
    """The values of a tensor, a table or a masked array, in a form that NumPy reads."""
    if isinstance(value, np.ma.MaskedArray):
        if np.ma.is_masked(value):
            raise ValueError(f"{name} has masked values; remove them, or replace them as with a.filled(0)")
        return value.data
    if hasattr(value, "detach"):
        # NumPy has no bfloat16.
        return (value.float() if str(value.dtype).endswith("bfloat16") else value).detach().cpu()
    # Iterating over a table gives the names of its columns, which may well be "red", "green" and "blue".
    return value.to_numpy().tolist() if hasattr(value, "columns") and hasattr(value, "to_numpy") else value


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    value = scalar(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most}, not {value}")
    return int(value)


def real(name: str, value: Any, least: float, most: float) -> float:
    value = scalar(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if value < least or not value <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(value)


def positive(name: str, value: Any) -> float:
    value = scalar(value)
    if isinstance(value, numbers.Real) and (value <= 0 or not value < math.inf):
        raise ValueError(f"{name} must be positive and finite, not {value}")
    return real(name, value, 0, sys.float_info.max)


def not_negative(name: str, value: Any) -> float:
    value = scalar(value)
    if isinstance(value, numbers.Real) and (value < 0 or not value < math.inf):
        raise ValueError(f"{name} must be finite and not negative, not {value}")
    return real(name, value, 0, sys.float_info.max)


def at_least_one(name: str, value: Any) -> int:
    return whole(name, value, 1)


def pair(name: str, value: Any, check: Callable[[str, Any], Number]) -> tuple[Number, Number]:
    """Checks two numbers. A single number is used for both."""
    values = [value, value] if (listed := items(value)) is None else listed
    if len(values) != 2:
        raise ValueError(f"{name} must be one number or two, not {value!r}")
    return check(name, values[0]), check(name, values[1])


def interval(name: str, value: Any, check: Callable[[str, Any], Number]) -> tuple[Number, Number]:
    least, most = pair(name, value, check)
    if least > most:
        raise ValueError(f"{name} must be (minimum, maximum), in that order, not {value!r}")
    return least, most


def flag(name: str, value: Any) -> bool:
    # Arrays and pandas' NA refuse to be compared.
    with suppress(TypeError, ValueError, RuntimeError):
        if value in (False, True):
            return bool(value)
    raise TypeError(f"{name} must be True or False, not {value!r}")


def text(name: str, value: Any) -> str:
    if not isinstance(value := scalar(value), str):
        raise TypeError(f"{name} must be a string, not {value!r}")
    return value


def plain(option: str) -> str:
    """Removes letter case and separators, which a canvas's options also ignore."""
    return re.sub("[-_ ]", "", option.lower())


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if (found := plain(text(name, value))) not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return found


def distinct_texts(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, Set | Mapping):
        raise TypeError(f"{name} must be a list or tuple, because its order matters, not a {type(value).__name__}")
    texts = [scalar(value)] if (listed := items(value)) is None else listed
    if not all(isinstance(one, str) for one in texts):
        raise TypeError(f"{name} must be strings, not {value!r}")
    if not texts or len(set(texts)) < len(texts):
        raise ValueError(f"{name} must contain at least one name, and no name twice, not {value!r}")
    return tuple(map(str, texts))
