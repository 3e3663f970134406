"""What passes between a dataset and the writer."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations, Canvas
from sdfcanvas.datasets._base.extras import Extras
from sdfcanvas.datasets._base.random import Floats, Integers

MAX_FRAMES = 10_000
BACKGROUND_ADVICE = "give every canvas an opaque one, as in Canvas(width, height, background='white')"
# A function cannot be recorded in a manifest, so this many of its scenes stand for it.
FINGERPRINT_SCENES = 4
# Empty scenes do not show what the others hold, so up to this many are built to find one with a draw.
SEARCHED_SCENES = 64
TRANSFORM_ADVICE = (
    "write stores the annotations of the untransformed scene, so move or resize samples after loading them"
)


class Drawing(NamedTuple):
    """Scenes that are drawn but not rendered. Every field except `canvas` has one entry per scene."""

    scenes: Integers
    canvas: Canvas
    extras: Sequence[Extras]
    keypoint_counts: Sequence[int]
    factors: Integers | None = None
    motions: Floats | None = None
    """For clips: the affine map of each object from each frame to the next."""


class Rendering(NamedTuple):
    images: NDArray[Any]
    labels: Annotations | None
    extras: Sequence[Extras]
    originals: NDArray[Any]
    """The images before the transform."""


class Source(Protocol):
    """All that the writer knows of a dataset."""

    scenes: range
    engine: str
    user_code: tuple[str, ...]
    """Which of "build" and "transform" it calls. Without either, the settings alone determine the samples."""
    split_seed: int | None
    """If neighbouring scenes are alike, the seed by which splits take random ones."""
    maps: tuple[str, ...]
    """The extras that get files however small the images are."""
    keypoint_names: tuple[str, ...] | None
    has_keys: bool

    def settings(self) -> dict[str, Any]:
        """For the manifest."""

    def shapes_per_scene(self) -> int:
        """An estimate, used to choose the batch size."""

    def draw(self, scenes: Integers, least_keypoints: int = 0) -> Drawing:
        """Calls `build`."""

    def blended_in_order(self) -> "Source":
        """The same scenes with `seamless=False`."""

    def render(self, drawing: Drawing, engine: str) -> Rendering:
        """Calls `transform`."""

    def images(self, canvas: Canvas, engine: str) -> NDArray[np.uint8]:
        """One untransformed image or clip per scene."""

    def see_through(self, drawing: Drawing) -> Integers:
        """The indices of the scenes in which a transparent background shows, unless `channels` says what to do."""


def pinned(asked: str, engine: str) -> str:
    """The name of an engine that was chosen for all batches. If "auto" chose it, the CPU takes over if it fails."""
    is_chosen = asked == "auto" and not os.environ.get("SDFCANVAS_ENGINE", "auto").lower().startswith("gpu")
    return f"auto:{engine}" if is_chosen and engine != "cpu" else engine


def turns_black(scene: int) -> str:
    """The message for a scene that would be drawn on black only because the first one is opaque."""
    return (
        f"scene {scene} has a transparent background, which turns black, because scene 0 has an opaque one and the "
        f"images are therefore RGB; {BACKGROUND_ADVICE}, or pass channels='rgb' to the dataset to accept black"
    )


def check_like(image: NDArray[Any], scene: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if (image.shape, image.dtype) != (shape, dtype):
        raise ValueError(
            f"transform must return images of one shape and dtype, but that of scene {scene} is {image.dtype} "
            f"{image.shape}, and an earlier one is {dtype} {shape}"
        )
