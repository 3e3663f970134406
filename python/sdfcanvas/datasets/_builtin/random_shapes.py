"""Scenes of random shapes, for detection and segmentation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Canvas, _choose_shapes
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.random import Floats, Integers
from sdfcanvas.datasets._base.transform import Transform
from sdfcanvas.datasets._builtin.kinds import KINDS, check_fit, checked_kinds
from sdfcanvas.datasets._builtin.palette import palette
from sdfcanvas.datasets._dataset import Dataset


class RandomShapes(Dataset):
    """A dataset of opaque shapes with random positions, sizes and angles, for detection and segmentation.

    Every shape lies entirely within the image. Its class is its kind, such as "circle".

    Args:
        length: The number of images.
        size: The image size in pixels, as (width, height) or one number for a square.
        count: The (minimum, maximum) number of shapes per image, or one number. A crowded image may get fewer
            shapes than were chosen for it. If the minimum does not fit, generating that image raises `ValueError`.
        kinds: The kinds of shape, in class order. Choose from "circle", "square", "rectangle", "ellipse",
            "triangle", "pentagon", "hexagon", "star", "heart", "cross" and "ring".
        radius: The (minimum, maximum) radius of a shape's bounding circle in pixels, or one number. The default is
            1/20 to 1/5 of the image's shorter side. A shape that does not fit shrinks towards the minimum.
        colors: The colours of the shapes: "random", one opaque colour, or a sequence of them to choose from.
        background: The background colour, in the same forms as `colors`.
        overlap: Whether shapes may overlap. If False, their bounding circles do not overlap either.
        min_contrast: The minimum difference in luma (brightness, from 0 to 1) between a shape and the background.
        min_visible: The minimum fraction of each shape that is visible. A part counts as visible if it is not
            occluded and the colour beneath it differs from its own by at least `min_contrast`.
        seed: The random seed. A scene depends only on the seed, the settings and its scene number.

    See `Dataset` for the other arguments and the format of a sample.
    """

    _marks_centres = False

    def __init__(
        self,
        length: int,
        *,
        size: int | Sequence[int] = (128, 128),
        count: int | Sequence[int] = (3, 12),
        kinds: Sequence[str] = ("circle", "square", "triangle", "ellipse", "star"),
        radius: float | Sequence[float] | None = None,
        colors: Any = "random",
        background: Any = "random",
        overlap: bool = True,
        min_contrast: float = 0.2,
        min_visible: float = 0.25,
        seed: int = 0,
        channels: str = "rgb",
        antialias: str = "exact",
        seamless: bool | str = "auto",
        masks: bool = True,
        objects: bool = True,
        min_area: float | None = None,
        transform: Transform | None = None,
        engine: str = "auto",
    ) -> None:
        self._kinds = checked_kinds(kinds)
        super().__init__(
            length, self._kinds, seed, channels, antialias, seamless, masks, objects, min_area, transform, engine
        )
        self._size = checks.pair("size", size, checks.at_least_one)
        self._count = checks.interval("count", count, checks.whole)
        side = min(self._size)
        self._radius = checks.interval("radius", (side / 20, side / 5) if radius is None else radius, checks.positive)
        check_fit(self._radius[1], self._size)
        self._colors, self._background = palette("colors", colors), palette("background", background)
        self._overlap = checks.flag("overlap", overlap)
        self._min_contrast = checks.real("min_contrast", min_contrast, 0, 1)
        self._min_visible = checks.real("min_visible", min_visible, 0, 1)
        # This refuses colours that lack contrast.
        self._choose(np.zeros(0, np.int64))

    def _settings(self) -> dict[str, Any]:
        return {
            "type": "RandomShapes",
            "count": self._count,
            "radius": self._radius,
            "colors": self._colors or "random",
            "background": self._background or "random",
            "overlap": self._overlap,
            "min_contrast": self._min_contrast,
            "min_visible": self._min_visible,
            "seed": self._seed,
        }

    def _shapes_per_scene(self) -> int:
        return self._count[1]

    def _choose(self, scenes: Integers) -> tuple[NDArray[np.uint8], Floats]:
        """Each scene's background, and a row for each shape."""
        settings = {
            "seed": self._seed,
            "size": self._size,
            "count": self._count,
            "radius": self._radius,
            "min_visible": self._min_visible if self._overlap else 1,
            "min_contrast": self._min_contrast,
            "unit_areas": [KINDS[name].area for name in self._kinds],
            "colors": self._colors,
            "background": self._background,
        }
        return _choose_shapes(scenes.astype(np.uint64), settings)

    def _draw(self, scenes: Integers) -> Canvas:
        background, rows = self._choose(scenes)
        # Slot 0 is on top.
        image, slot, labels = rows[:, :3].T.astype(np.int64)
        (x, y, radius, angle), fill = rows[:, 3:7].T, rows[:, 7:].astype(np.uint8)
        canvas = Canvas(*self._size, background=background, batch=len(scenes))
        for label, name in enumerate(self._kinds):
            at = np.flatnonzero(labels == label)
            shape = KINDS[name].make(x[at], y[at], radius[at], angle[at])
            centres = np.c_[x[at], y[at]][:, None] if self._marks_centres else None
            canvas.draw(shape, fill=fill[at], image=image[at], z=-slot[at], label=label, keypoints=centres)
        return canvas


class CentredShapes(RandomShapes):
    """Each shape has one keypoint, the centre of its disc. For the command's `--keypoints`."""

    _marks_centres = True
    _keypoint_names = ("center",)
