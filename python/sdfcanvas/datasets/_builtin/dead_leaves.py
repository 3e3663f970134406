"""The dead leaves model of natural images."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sdfcanvas._native import Canvas, _draw_leaves
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.random import Integers
from sdfcanvas.datasets._base.transform import Transform
from sdfcanvas.datasets._builtin.palette import palette
from sdfcanvas.datasets._dataset import Dataset

# The mean number of leaves over a point, by default. It leaves about a thousandth of the image bare.
DEPTH = 7


def integral_of_power(power: float, least: float, most: float) -> float:
    return math.log(most / least) if power == -1 else (most ** (power + 1) - least ** (power + 1)) / (power + 1)


class DeadLeaves(Dataset):
    """A dataset of the dead leaves model of natural images: overlapping opaque discs with power-law radii.

    Each disc is an object of the only class, "leaf". Pass `objects=False` if you need only the images.

    Args:
        length: The number of images.
        size: The image size in pixels, as (width, height) or one number for a square.
        count: The number of discs per scene. They are scattered over the image and a margin as wide as the maximum
            radius, so that the borders look like the middle. The default leaves about 0.1% of the image uncovered.
        radius: The (minimum, maximum) radius in pixels, or one number. The default is 1/64 to 1/2 of the image's
            shorter side.
        exponent: The probability density of the radii is proportional to `radius ** -exponent`. It can be 0 to 10,
            and 3 makes the images scale invariant.
        colors: The colours of the discs and the background: "random", one opaque colour, or a sequence of them to
            choose from.
        seed: The random seed. A scene depends only on the seed, the settings and its scene number.

    See `Dataset` for the other arguments and the format of a sample.
    """

    def __init__(
        self,
        length: int,
        *,
        size: int | Sequence[int] = (128, 128),
        count: int | None = None,
        radius: float | Sequence[float] | None = None,
        exponent: float = 3.0,
        colors: Any = "random",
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
        super().__init__(
            length, ("leaf",), seed, channels, antialias, seamless, masks, objects, min_area, transform, engine
        )
        self._size = checks.pair("size", size, checks.at_least_one)
        side = min(self._size)
        self._radius = checks.interval("radius", (side / 64, side / 2) if radius is None else radius, checks.positive)
        self._exponent = checks.real("exponent", exponent, 0, 10)
        self._count = self._covering_count() if count is None else checks.whole("count", count)
        self._colors = palette("colors", colors)

    def _covering_count(self) -> int:
        (width, height), (least, most) = self._size, self._radius
        mean_square = least**2
        if least < most:
            weighted, total = (integral_of_power(power - self._exponent, least, most) for power in (2, 0))
            mean_square = weighted / total
        return math.ceil(DEPTH * (width + 2 * most) * (height + 2 * most) / (math.pi * mean_square))

    def _settings(self) -> dict[str, Any]:
        return {
            "type": "DeadLeaves",
            "count": self._count,
            "radius": self._radius,
            "exponent": self._exponent,
            "colors": self._colors or "random",
            "seed": self._seed,
        }

    def _shapes_per_scene(self) -> int:
        return self._count

    def _draw(self, scenes: Integers) -> Canvas:
        settings = {**self._settings(), "size": self._size, "colors": self._colors}
        return _draw_leaves(scenes.astype(np.uint64), settings)
