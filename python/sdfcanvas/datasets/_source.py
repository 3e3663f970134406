"""A dataset as the writer's `Source`."""

import copy
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.extras import checked_extras
from sdfcanvas.datasets._base.source import TRANSFORM_ADVICE, Drawing, Rendering, check_like
from sdfcanvas.datasets._base.transform import as_pixels, transformed
from sdfcanvas.datasets._dataset import Dataset


class DatasetSource:
    def __init__(self, data: Dataset) -> None:
        if not isinstance(data, Dataset):
            raise TypeError(f"data must be a dataset from sdfcanvas.datasets, not {type(data).__name__}")
        self._data, self.scenes, self.engine = data, data._scenes, data.engine
        self.user_code = ("build",) * data._runs_user_code + ("transform",) * (data._transform is not None)
        self.split_seed = data._seed if data._is_ordered else None
        self.maps, self.keypoint_names, self.has_keys = data._maps, data._keypoint_names, data._has_keys
        self.draw, self.images = data._drawing, data._images
        self.shapes_per_scene, self.see_through = data._shapes_per_scene, data._see_through

    def settings(self) -> dict[str, Any]:
        data, first = self._data, self._data.canvas(0)
        return {
            "scenes": {"start": self.scenes.start, "step": self.scenes.step, "length": len(self.scenes)},
            "size": (first.width, first.height),
            "channels": data._channels,
            "antialias": data._antialias,
            "seamless": data._seamless,
            "names": data.names,
            **data._settings(),
            # A manifest leaves out the defaults of these.
            **({} if data._objects else {"objects": False}),
            **({} if data._min_area is None else {"min_area": data._min_area}),
            **({} if data._transform is None else {"transform": True}),
        }

    def blended_in_order(self) -> "DatasetSource":
        data = copy.copy(self._data)
        data._seamless = False
        return DatasetSource(data)

    def render(self, drawing: Drawing, engine: str) -> Rendering:
        data = self._data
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
            f"{size}, optionally followed by channels; {TRANSFORM_ADVICE}"
        )
    return image.copy()


def beyond(own: dict[str, Any], target: Any, scene: int) -> dict[str, Any]:
    """The entries that a transform added to the target. It may drop the annotations, but not change them."""
    if not isinstance(target, dict):
        raise TypeError(
            f"write needs transform to return a dictionary as the target, but for scene {scene} it returned "
            f"{reprlib.repr(target)}"
        )
    for key, value in own.items():
        if key in target and not np.array_equal(checks.readable(key, target[key]), value):
            raise ValueError(f"transform changed the {key!r} of scene {scene}; {TRANSFORM_ADVICE}")
    return {key: value for key, value in target.items() if key not in own}
