"""Words in the default font, as fontTools reads it, for peers and truths that cannot lay them out."""

import functools
import itertools
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import shapely
import truth
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont
from shapely import affinity

FONT = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"
TABLES = TTFont(FONT)
EM = TABLES["head"].unitsPerEm
# How far the baseline is below the middle of a line, in ems.
BASELINE = (TABLES["hhea"].ascent + TABLES["hhea"].descent) / 2 / EM


@functools.cache
def places(word: str) -> list[float]:
    """The x of each letter of a centred word, in ems. Letters from a to z are the names of their own glyphs."""
    kerning = TABLES["kern"].kernTables[0].kernTable
    steps = [TABLES["hmtx"][pair[0]][0] + kerning.get(pair, 0) for pair in itertools.pairwise(word + " ")]
    return [(start - sum(steps) / 2) / EM for start in itertools.accumulate(steps[:-1], initial=0)]


class Rings(BasePen):
    def __init__(self) -> None:
        super().__init__(TABLES.getGlyphSet())
        self.rings: list[list[Any]] = []

    def _moveTo(self, point: Any) -> None:
        self.rings.append([point])

    def _lineTo(self, point: Any) -> None:
        self.rings[-1].append(point)

    def _curveToOne(self, *points: Any) -> None:
        self.rings[-1].extend(truth.cubic_points(np.array([self._getCurrentPoint(), *points]), 64)[1:])


@functools.cache
def letter_region(letter: str) -> Any:
    pen = Rings()
    pen.glyphSet[letter].draw(pen)
    rings = [shapely.Polygon(np.array(ring) * [1, -1] / EM) for ring in pen.rings if len(ring) > 2]
    return functools.reduce(shapely.symmetric_difference, rings)


def region(word: str) -> Any:
    """About the origin, in ems."""
    return shapely.union_all(
        [affinity.translate(letter_region(letter), x, BASELINE) for letter, x in zip(word, places(word))]
    )
