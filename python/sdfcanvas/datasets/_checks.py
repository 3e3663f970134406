"""Checks of arguments. Each returns plain Python values, which JSON can hold."""

import math
import numbers
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from typing import Any, TypeVar

Number = TypeVar("Number", int, float)


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most}, not {value}")
    return int(value)


def real(name: str, value: Any, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not least <= float(value) <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(value)


def positive(name: str, value: Any) -> float:
    if isinstance(value, numbers.Real) and not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be positive and finite, not {value}")
    return real(name, value, 0, math.inf)


def at_least_one(name: str, value: Any) -> int:
    return whole(name, value, 1)


def seed(value: Any) -> int:
    return whole("seed", value, 0, 2**64 - 1)


def pair(name: str, value: Any, check: Callable[[str, Any], Number]) -> tuple[Number, Number]:
    """One number stands for both."""
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value, value]
    if len(values) != 2:
        raise ValueError(f"{name} must be one number or two, not {value!r}")
    return check(name, values[0]), check(name, values[1])


def interval(name: str, value: Any, check: Callable[[str, Any], Number]) -> tuple[Number, Number]:
    least, most = pair(name, value, check)
    if least > most:
        raise ValueError(f"{name} must be (least, most), in that order, not {value!r}")
    return least, most


def flag(name: str, value: Any) -> bool:
    if value not in (False, True):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def plain(option: str) -> str:
    """Letter case and separators do not count, as in the options of a canvas."""
    return re.sub("[-_ ]", "", option.lower())


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {value!r}")
    if (found := plain(value)) not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return found


def distinct_texts(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, Set | Mapping):
        raise TypeError(f"{name} must be a list in the order of the labels, not a {type(value).__name__}")
    texts = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if not all(isinstance(text, str) for text in texts):
        raise TypeError(f"{name} must be strings, not {value!r}")
    if not texts or len(set(texts)) < len(texts):
        raise ValueError(f"{name} must hold at least one name and none twice, not {value!r}")
    return tuple(map(str, texts))
