"""Placing shapes so that enough of each shows.

A part of a shape is lost if another hides it, or if it lies over one of too similar a colour. Shapes go
in from the top down, and what each loses is bounded by the overlap of the discs round them. That needs
no renderer, whose rounding might change a scene from one engine or release to the next.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sdfcanvas.datasets._palette import contrast, luma
from sdfcanvas.datasets._random import Floats, Integers, Random

SPOTS_PER_TURN = 4
# After this many turns in a row without room, a scene is full.
MOST_FAILURES = 96
# After each such turn, a shape keeps this share of its radius above the least.
SHRINKING = 0.85


def shared_area(a: Floats, b: Floats, distance: Floats) -> Floats:
    """Of two discs that overlap, with radii `a` and `b`."""
    distance = np.maximum(distance, 1e-12)
    radii = np.array([a, b])
    cosine = ((distance**2 + (radii - radii[::-1]) * (a + b)) / (2 * distance * radii)).clip(-1, 1)
    segments = radii**2 * (np.arccos(cosine) - cosine * np.sqrt(1 - cosine**2))
    return np.asarray(segments[0] + segments[1])


@dataclass(frozen=True)
class Rules:
    size: tuple[int, int]
    radius: tuple[float, float]
    min_visible: float
    min_contrast: float


class Arrangement:
    """The shapes of a batch, with a row for each scene and a slot for each shape. Slot 0 is on top.

    `counts` ends as the number of shapes that found room.
    """

    def __init__(self, rules: Rules, random: Random, wanted: Integers, unit_areas: Floats, fill: Integers) -> None:
        self.rules, self.unit_areas, self.luma = rules, unit_areas, luma(fill)
        # `spare` is the area that a shape may yet lose.
        self.x, self.y, self.spare = np.zeros((3, *unit_areas.shape))
        self.counts, failures = np.zeros((2, len(wanted)), np.int64)
        least, most = rules.radius
        self.radius = least + (most - least) * random.uniform("radius", unit_areas.shape[1])
        for turn in itertools.count():
            rows = np.flatnonzero((self.counts < wanted) & (failures < MOST_FAILURES))
            if not len(rows):
                return
            fitted = self.try_spots(rows, random.of_rows(rows).uniform(f"spots {turn}", 2, SPOTS_PER_TURN))
            self.counts[rows] += fitted
            failures[rows] = np.where(fitted, 0, failures[rows] + 1)
            crowded = rows[~fitted], self.counts[rows[~fitted]]
            self.radius[crowded] = least + (self.radius[crowded] - least) * SHRINKING

    def try_spots(self, rows: Integers, spots: Floats) -> NDArray[np.bool_]:
        """Puts each row's next shape at the first of its spots where it fits. Returns which rows had one.

        Rows are the last axis here, and shapes have flat indices, since NumPy is several times faster with those.
        """
        slots, (width, height), count = self.counts[rows], self.rules.size, len(rows)
        starts = rows * self.radius.shape[1]
        new = starts + slots
        own = self.radius.take(new)
        across, down = np.ascontiguousarray(spots.transpose(1, 2, 0))
        x, y = own + across * (width - 2 * own), own + down * (height - 2 * own)

        # Each pair of a spot and a placed shape whose discs overlap.
        earlier = np.arange(slots.max() if self.rules.min_visible > 0 else 0)[:, None, None]
        placed = starts + earlier
        reach = (own + self.radius.take(placed)) * (earlier < slots)
        squared = (x - self.x.take(placed)) ** 2 + (y - self.y.take(placed)) ** 2
        pairs = (squared < reach**2).ravel().nonzero()[0]
        above = pairs // x.size
        spot = pairs - above * x.size
        place = spot % count
        upper = starts[place] + above
        other = self.radius.take(upper)
        shared = shared_area(own[place], other, np.sqrt(squared.take(pairs)))
        shared = np.minimum(shared, self.unit_areas.take(upper) * other**2)
        blended = shared * (contrast(self.luma.take(new)[place], self.luma.take(upper)) < self.rules.min_contrast)

        hidden = np.bincount(spot, shared, x.size).reshape(x.shape)
        spare = (1 - self.rules.min_visible) * self.unit_areas.take(new) * own**2 - hidden
        fits = spare >= 0
        fits.put(spot[blended > self.spare.take(upper)], False)

        chosen = fits.argmax(axis=0) * count + np.arange(count)
        for kept, tried in (self.x, x), (self.y, y), (self.spare, spare):
            kept.put(new, tried.take(chosen))
        taken = fits.take(spot) & (spot == chosen[place])
        self.spare.ravel()[upper[taken]] -= blended[taken]
        return np.asarray(fits.take(chosen))
