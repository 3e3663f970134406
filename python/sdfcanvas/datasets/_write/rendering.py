"""Turning drawn scenes into what is written: their images, labels and extras."""

import copy
import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.extras import Extras, checked_extras
from sdfcanvas.datasets._base.transform import as_pixels, transformed
from sdfcanvas.datasets._dataset import Dataset, Drawing

ADVICE = "write stores the annotations of the untransformed scene, so move or resize samples after loading them"


class Rendering(NamedTuple):
    images: NDArray[Any]
    labels: Annotations | None
    extras: Sequence[Extras]
    originals: NDArray[Any]
    """The images before the transform."""


def rendered(data: Dataset, drawing: Drawing, engine: str) -> Rendering:
    """Renders the scenes, and applies the dataset's transform if it has one."""
    images, labels = data._images(drawing.canvas, engine), data._annotations(drawing.canvas, engine)
    extras, scenes = data._extras(drawing, engine), drawing.scenes.tolist()
    if data._transform is None:
        return Rendering(images, labels, extras, images)
    new_images: list[NDArray[Any]] = []
    new_extras = []
    for scene, image, own, more in zip(scenes, images, data._targets(drawing, labels), extras):
        # The transform may change what it is given in place.
        target = copy.deepcopy(own)
        target.update(copy.deepcopy(more))
        result, target = transformed(data._transform, image.copy(), target, data._seed, scene)
        new_images.append(stored_image(result, image.shape[: 2 + (data._frames > 1)], scene))
        check_like(new_images[-1], scene, new_images[0].shape, new_images[0].dtype)
        new_extras.append(checked_extras(beyond(own, target, scene), scene, data._own_keys))
    return Rendering(np.stack(new_images), labels, new_extras, images)


def stored_image(result: Any, size: tuple[int, ...], scene: int) -> NDArray[Any]:
    """A copy of the image that a transform returned."""
    image = as_pixels(result)
    if image.dtype.kind not in "biuf":
        raise TypeError(
            f"transform must return an image of numbers, but for scene {scene} it returned {reprlib.repr(result)}"
        )
    if image.shape[: len(size)] != size or image.ndim > len(size) + 1:
        raise ValueError(
            f"transform changed the size of the image of scene {scene}: its shape is {image.shape}, but must be "
            f"{size}, optionally followed by channels; {ADVICE}"
        )
    return image.copy()


def check_like(image: NDArray[Any], scene: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if (image.shape, image.dtype) != (shape, dtype):
        raise ValueError(
            f"transform must return images of one shape and dtype, but that of scene {scene} is {image.dtype} "
            f"{image.shape}, and an earlier one is {dtype} {shape}"
        )


def beyond(own: dict[str, Any], target: Any, scene: int) -> dict[str, Any]:
    """The entries that a transform added to the target. It may drop the annotations, but not change them."""
    if not isinstance(target, dict):
        raise TypeError(
            f"write needs transform to return a dictionary as the target, but for scene {scene} it returned "
            f"{reprlib.repr(target)}"
        )
    for key, value in own.items():
        if key in target and not np.array_equal(checks.readable(key, target[key]), value):
            raise ValueError(f"transform changed the {key!r} of scene {scene}; {ADVICE}")
    return {key: value for key, value in target.items() if key not in own}
