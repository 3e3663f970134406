"""Calling the user's `transform` on a sample."""

import inspect
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._arrays import read
from sdfcanvas.datasets._base.random import philox
from sdfcanvas.datasets._base.targets import OBJECT_KEYS, Target

Transform = Callable[[Any, dict[str, Any], np.random.Generator], tuple[Any, Any]]

# `build` has stream 0.
STREAM = 1


def checked_transform(given: Any) -> Transform | None:
    if given is not None and not (callable(given) and takes_three_arguments(given)):
        raise TypeError(f"transform must be a function of (image, target, rng), not {given!r}")
    if type(given).__module__.startswith(("torchvision.", "albumentations.")):
        raise TypeError(
            f"transform must be a function of (image, target, rng), so wrap the {type(given).__name__} in such a "
            "function; for torchvision's transforms, use data.torchvision(transforms)"
        )
    transform: Transform | None = given
    return transform


def takes_three_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind(*range(3))
    except TypeError:
        return False
    except ValueError:
        # A compiled function may have no signature.
        pass
    return True


def as_pixels(image: Any) -> NDArray[Any]:
    """What a transform returned, as an array. A Pillow image gives its colours, and not a palette's indices."""
    return image if type(image) is np.ndarray else np.array(read("the image", image, "pixels"))


def contiguous(value: Any) -> Any:
    """PyTorch refuses the negative strides that a flip leaves."""
    return value.copy() if isinstance(value, np.ndarray) and not value.flags.c_contiguous else value


def like(original: Any, target: Any) -> Any:
    """Makes the new target a `Target` if it still has per-object arrays, so that a DataLoader does not stack it."""
    if not isinstance(target, dict):
        return target
    is_ragged = isinstance(original, Target) and any(key in target for key in OBJECT_KEYS)
    return (Target if is_ragged else dict)({key: contiguous(value) for key, value in target.items()})


def transformed(transform: Transform, image: Any, target: dict[str, Any], seed: int, scene: int) -> tuple[Any, Any]:
    result = transform(image, target, philox(seed, scene, STREAM))
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise TypeError(
            f"transform must return (image, target), but for scene {scene} it returned {reprlib.repr(result)}"
        )
    return contiguous(result[0]), like(target, result[1])
