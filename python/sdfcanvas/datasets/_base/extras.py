"""Extras: the user's own values for a scene, which join its target and are written with its image."""

import json
import reprlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas.datasets._base import checks

Extras = dict[str, Any]
"""Each value is a number, a numeric array, a string or a (nested) list of strings."""

NUMERIC = "biufc"


def named(key: str, scene: int) -> str:
    """How a message about an extra begins."""
    return f"the extra {key!r} of scene {scene}"


def checked_extras(given: Mapping[Any, Any], scene: int, taken: Collection[str]) -> Extras:
    """A copy, since the user's function may fill the same dictionary or arrays again."""
    for key in given:
        if not isinstance(key, str):
            raise TypeError(f"{named(key, scene)} must have a string as its key")
        if key in taken:
            raise ValueError(f"{named(key, scene)} uses a key that is reserved for the target's annotations; rename it")
    return {str(key): checked_value(key, value, scene) for key, value in given.items()}


def checked_value(key: str, value: Any, scene: int) -> Any:
    if type(value) in (bool, float, str) or (type(value) is int and -(2**63) <= value < 2**63):
        return value
    values = checks.readable(named(key, scene), value)
    with suppress(TypeError, ValueError, RuntimeError):
        array = np.asarray(values)
        if array.dtype.kind in "OUT":
            # NumPy would turn the numbers in a mixed list into text.
            items = np.asarray(values, object)
            if all(isinstance(item, str) for item in items.flat):
                return np.array([str.__str__(item) for item in items.flat], object).reshape(items.shape).tolist()
            array = np.asarray(items.tolist())
        if array.dtype.kind in NUMERIC:
            return array.astype(array.dtype.newbyteorder("="), order="C")[()]
    raise TypeError(
        f"{named(key, scene)} must be a number of at most 64 bits, a string, or a rectangular array of only numbers "
        f"or only strings, not {reprlib.repr(value)}"
    )


def as_array(value: Any) -> NDArray[Any]:
    """An extra as an array, with the dtype `object` for text."""
    return np.asarray(value, object if isinstance(value, str | list) else None)


def identifying_bytes(extras: Extras) -> Iterator[bytes]:
    """The extras as bytes, for a checksum."""
    for key in sorted(extras):
        array = as_array(extras[key])
        yield json.dumps([key, array.dtype.str, array.shape]).encode()
        yield json.dumps(extras[key]).encode() if array.dtype == object else array.tobytes()
