"""Scenes that could be written, but whose labels would then describe what a reader does not see."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas.datasets._base.source import BACKGROUND_ADVICE, TRANSFORM_ADVICE, Drawing, Rendering, turns_black
from sdfcanvas.datasets._write.formats import FORMATS
from sdfcanvas.datasets._write.planning.plan import Plan

# Every way to flip or turn a batch of images, other than not at all.
SYMMETRIES: list[Callable[[NDArray[Any]], NDArray[Any]]] = [
    lambda images: images[:, :, ::-1],
    lambda images: images[:, ::-1],
    lambda images: images[:, ::-1, ::-1],
    lambda images: images.swapaxes(1, 2),
    lambda images: images.swapaxes(1, 2)[:, :, ::-1],
    lambda images: images.swapaxes(1, 2)[:, ::-1],
    lambda images: images.swapaxes(1, 2)[:, ::-1, ::-1],
]


def flaw(plan: Plan, drawing: Drawing, transformed: Rendering | None) -> str | None:
    """A message about the first such scene. `transformed` is None if the dataset has no transform."""
    if plan.settings["channels"] == "rgb" and len(found := plan.source.see_through(drawing)):
        return turns_black(drawing.scenes[found[0]])
    return dropped_alpha(plan, drawing, transformed) or (transformed and flipped(drawing, transformed))


def dropped_alpha(plan: Plan, drawing: Drawing, transformed: Rendering | None) -> str | None:
    if not FORMATS[format := plan.settings["format"]].drops_alpha or plan.settings["channels"] != "rgba":
        return None
    for index in plan.source.see_through(drawing):
        if not transformed or lacks_background(transformed.images[index], transformed.originals[index]):
            return (
                f"scene {drawing.scenes[index]} has a transparent background, which readers of the format {format!r} "
                f"see as black, because they ignore alpha; {BACKGROUND_ADVICE}, or pass channels='rgba' to the dataset "
                "if your reader keeps alpha"
            )
    return None


def lacks_background(image: NDArray[Any], original: NDArray[Any]) -> bool:
    """Whether a transform left the image transparent, or only dropped the alpha as a reader would."""
    if image.shape == original.shape:
        return bool(image[..., 3].min() < 255)
    return bool(original.any()) and (not image.any() or np.array_equal(image, original[..., :3]))


def flipped(drawing: Drawing, transformed: Rendering) -> str | None:
    images, labels, _, originals = transformed
    if labels is None:
        return None
    middle = images.shape[1] // 2
    for move in SYMMETRIES:
        if (moved := move(originals)).shape != images.shape:
            continue
        # One row rules out most images.
        is_suspect = (moved[:, middle] == images[:, middle]).reshape(len(images), -1).all(axis=1)
        for index in np.flatnonzero(is_suspect):
            is_moved = np.array_equal(moved[index], images[index]) and not np.array_equal(
                originals[index], images[index]
            )
            if is_moved and not np.array_equal(move(labels.instances)[index], labels.instances[index]):
                return f"transform flips or turns the image of scene {drawing.scenes[index]}; {TRANSFORM_ADVICE}"
    return None
