"""Scenes of random shapes, for detection and segmentation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sdfcanvas._native import Canvas
from sdfcanvas.datasets import _checks
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._kinds import KINDS, checked_kinds
from sdfcanvas.datasets._palette import Palette, contrast, first_allowed, luma
from sdfcanvas.datasets._placement import Arrangement, Rules
from sdfcanvas.datasets._random import Floats, Integers, Random


class Choices(NamedTuple):
    """A row for each scene. From `labels` on, a slot for each shape from the top down, of which `counts` are used."""

    background: Integers
    counts: Integers
    labels: Integers
    x: Floats
    y: Floats
    radius: Floats
    angle: Floats
    fill: Integers


class RandomShapes(Dataset):
    """Opaque shapes at random places, sizes and angles, wholly within the image. The class is the kind.

    Args:
        length: The number of images.
        size: (width, height) in pixels.
        count: The least and the most shapes in an image. A crowded image may get fewer than were drawn
            for it, but never fewer than the least: that is an error.
        kinds: The classes, from "circle", "square", "rectangle", "ellipse", "triangle", "pentagon",
            "hexagon", "star", "heart", "cross" and "ring".
        radius: The least and the most radius of the disc round a shape, in pixels. By default 1/20 to
            1/5 of the shorter side. A shape that finds no room shrinks toward the least.
        colors: "random", a colour, or a sequence of colours to choose from.
        background: Likewise.
        overlap: Whether shapes may overlap.
        min_contrast: The least difference in luma, 0 to 1, between a shape and the background.
        min_visible: The least share of each shape that shows: no other hides it, and it lies over a
            colour that differs from its own by `min_contrast`.
        seed: With the settings and its index, it alone decides a scene.

    See `Dataset` for the other arguments.
    """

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
        masks: bool = True,
        engine: str = "auto",
    ) -> None:
        self._kinds = checked_kinds(kinds)
        super().__init__(length, self._kinds, channels=channels, antialias=antialias, masks=masks, engine=engine)
        self._size = _checks.pair("size", size, _checks.at_least_one)
        self._count = _checks.interval("count", count, _checks.whole)
        side = min(self._size)
        self._radius = _checks.interval("radius", (side / 20, side / 5) if radius is None else radius, _checks.positive)
        if self._radius[1] > side / 2:
            raise ValueError(f"radius must be at most {side / 2:g}, half the shorter side, not {self._radius[1]:g}")
        self._colors, self._background = Palette("colors", colors), Palette("background", background)
        self._overlap = _checks.flag("overlap", overlap)
        self._min_contrast = _checks.real("min_contrast", min_contrast, 0, 1)
        self._min_visible = _checks.real("min_visible", min_visible, 0, 1)
        self._seed = _checks.seed(seed)

        usable = self._has_contrasting_color(self._background.sure_candidates)
        if not (usable.any() if self._background.listed is None else usable.all()):
            raise ValueError(
                f"none of colors differs from the background {self._background.sure_candidates[~usable][0].tolist()} "
                f"by min_contrast={min_contrast}; change the colours or lower it"
            )

    def _settings(self) -> dict[str, Any]:
        return {
            "type": "RandomShapes",
            "count": self._count,
            "radius": self._radius,
            "colors": self._colors.setting,
            "background": self._background.setting,
            "overlap": self._overlap,
            "min_contrast": self._min_contrast,
            "min_visible": self._min_visible,
            "seed": self._seed,
        }

    def _shapes_per_scene(self) -> int:
        return self._count[1]

    def _has_contrasting_color(self, backgrounds: Integers) -> Any:
        best = contrast(luma(backgrounds)[..., None], luma(self._colors.sure_candidates)).max(-1)
        return best >= self._min_contrast

    def _paint(self, random: Random, slots: int) -> tuple[Integers, Integers]:
        """The colours of the backgrounds and of the shapes."""
        candidates = self._background.candidates(random, "background")
        background = first_allowed(candidates, self._has_contrasting_color(candidates))
        candidates = self._colors.candidates(random, "color", slots)
        allowed = contrast(luma(candidates), luma(background)[:, None, None]) >= self._min_contrast
        return background, first_allowed(candidates, allowed)

    def _choose(self, scenes: Integers) -> Choices:
        random, (least, most) = Random(self._seed, scenes), self._count
        labels = random.below(len(self._kinds), "kind", most)
        unit_areas = np.array([KINDS[name].area for name in self._kinds])[labels]
        background, fill = self._paint(random, most)
        rules = Rules(self._size, self._radius, self._min_visible if self._overlap else 1, self._min_contrast)
        placed = Arrangement(rules, random, least + random.below(most - least + 1, "count"), unit_areas, fill)
        if (crowded := scenes[placed.counts < least]).size:
            raise ValueError(
                f"scene {crowded[0]} has no room for {least} shapes; lower count, radius or min_visible, "
                "allow overlap, or raise size"
            )
        angle = 2 * np.pi * random.uniform("angle", most)
        return Choices(background, placed.counts, labels, placed.x, placed.y, placed.radius, angle, fill)

    def _draw(self, scenes: Integers) -> Canvas:
        background, counts, labels, x, y, radius, angle, fill = self._choose(scenes)
        canvas = Canvas(*self._size, background=background, batch=len(scenes))
        is_used = np.arange(self._count[1]) < counts[:, None]
        for label, name in enumerate(self._kinds):
            image, slot = at = np.nonzero(is_used & (labels == label))
            shape = KINDS[name].make(x[at], y[at], radius[at], angle[at])
            canvas.draw(shape, fill=fill[at], image=image, z=-slot, label=label)
        return canvas
