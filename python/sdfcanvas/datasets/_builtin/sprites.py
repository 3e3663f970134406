"""One shape in each image, over a grid of factors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sdfcanvas._native import Canvas
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.random import Floats, Integers, shuffled, uniform
from sdfcanvas.datasets._base.transform import Transform
from sdfcanvas.datasets._builtin.kinds import KINDS, check_fit, checked_kinds
from sdfcanvas.datasets._dataset import PREVIEW_IMAGES, Dataset, Indices, is_one


def spread(least: float, most: float, count: int, alone: float) -> Floats:
    return np.linspace(least, most, count, dtype=np.float64) if count > 1 else np.array([alone])


class Sprites(Dataset):
    """A dataset like dSprites: one white shape on black for every combination of shape, scale, angle, x and y.

    The images are ordered by those five factors, with y changing fastest. Each target also has `factors`, the
    image's five indices into `factor_values`.

    Args:
        size: The image size in pixels, as (width, height) or one number for a square.
        kinds: The kinds of shape, which are also the classes. `RandomShapes` lists the choices.
        scales: The number of scales, evenly spaced from 0.5 to 1.
        angles: The number of angles, evenly spaced around a full circle from 0.
        positions: The number of positions along (x, y), or one number for both. They are evenly spaced over the
            widest range that keeps every shape inside the image.
        radius: The radius of a shape's bounding circle at scale 1, in pixels. The default is 1/5 of the image's
            shorter side.
        seed: The random seed by which `write` deals the images out to splits, and of `transform`'s generator. It
            does not change the scenes or their order.

    See `Dataset` for the other arguments and the format of a sample.
    """

    _has_one_object = True
    _is_ordered = True

    def __init__(
        self,
        *,
        size: int | Sequence[int] = (64, 64),
        kinds: Sequence[str] = ("square", "ellipse", "heart"),
        scales: int = 6,
        angles: int = 40,
        positions: int | Sequence[int] = (32, 32),
        radius: float | None = None,
        seed: int = 0,
        channels: str = "gray",
        antialias: str = "exact",
        seamless: bool | str = "auto",
        masks: bool = True,
        objects: bool = True,
        min_area: float | None = None,
        transform: Transform | None = None,
        engine: str = "auto",
    ) -> None:
        self._kinds = checked_kinds(kinds)
        self._size = checks.pair("size", size, checks.at_least_one)
        self._radius = checks.positive("radius", min(self._size) / 5 if radius is None else radius)
        check_fit(self._radius, self._size)
        self._grid = (
            len(self._kinds),
            checks.at_least_one("scales", scales),
            checks.at_least_one("angles", angles),
            *checks.pair("positions", positions, checks.at_least_one),
        )
        length = math.prod(self._grid)
        super().__init__(
            length, self._kinds, seed, channels, antialias, seamless, masks, objects, min_area, transform, engine
        )

    @property
    def factor_values(self) -> dict[str, Floats]:
        """The values that each factor takes, as a dictionary of arrays.

        The keys are "shape" (an index into `names`), "scale", "angle" (radians), "x" and "y" (pixels), in that
        order.
        """
        kinds, scales, angles, columns, rows = self._grid
        (width, height), radius = self._size, self._radius
        return {
            "shape": np.arange(kinds, dtype=np.float64),
            "scale": spread(0.5, 1, scales, alone=1.0),
            "angle": np.arange(angles, dtype=np.float64) * (2 * np.pi / angles),
            "x": spread(radius, width - radius, columns, alone=width / 2),
            "y": spread(radius, height - radius, rows, alone=height / 2),
        }

    def factors(self, indices: Indices) -> Integers:
        """Returns the five indices into `factor_values` of each image: shape (N, 5), or (5,) for an integer."""
        found = self._factors(self._scenes_at(indices))
        return found[0] if is_one(indices) else found

    @property
    def _own_keys(self) -> tuple[str, ...]:
        return (*super()._own_keys, "factors")

    def _factors(self, scenes: Integers) -> Integers:
        return np.stack(np.unravel_index(scenes, self._grid), axis=-1).astype(np.int64)

    def _previewed(self) -> Indices:
        """Neighbours in the grid look the same, so these are spread over all of it."""
        parts = np.arange(PREVIEW_IMAGES)
        return np.unique(((parts + uniform(0, parts, "preview")) / PREVIEW_IMAGES * len(self)).astype(np.int64))

    def _settings(self) -> dict[str, Any]:
        return {"type": "Sprites", "grid": self._grid, "radius": self._radius}

    def _draw(self, scenes: Integers) -> Canvas:
        columns = zip(self.factor_values.values(), self._factors(scenes).T)
        labels, scale, angle, x, y = (values[indices] for values, indices in columns)
        canvas = Canvas(*self._size, background="black", batch=len(scenes))
        for label, name in enumerate(self._kinds):
            at = np.flatnonzero(labels == label)
            shape = KINDS[name].make(x[at], y[at], self._radius * scale[at], angle[at])
            canvas.draw(shape, fill="white", image=at, label=label)
        return canvas


class ShuffledSprites(Sprites):
    """The grid in a random order, so that its first images are a sample of it. For the command."""

    _is_ordered = False

    def _factors(self, scenes: Integers) -> Integers:
        return super()._factors(shuffled(scenes, math.prod(self._grid), self._seed))

    def _settings(self) -> dict[str, Any]:
        return {**super()._settings(), "shuffle_seed": self._seed}
