"""Fonts that fontTools builds, and text as HarfBuzz shapes it and fontTools outlines it."""

import functools
import io
from pathlib import Path

import matplotlib
import numpy as np
import shapely
import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.basePen import BasePen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables.TupleVariation import TupleVariation

from support.truth import reference as ref

FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
# matplotlib's own copy of the default font.
DEJAVU = FOLDER / "DejaVuSans.ttf"

ASCENT, DESCENT = 800, 300
# Each glyph's advance and rectangles. Those of "plus" overlap, and "w" reaches into its neighbour.
BLOCKS = {
    ".notdef": (500, [(0, 0, 400, 400)]),
    "space": (250, []),
    "a": (500, [(100, 0, 400, 500)]),
    "b": (750, [(0, -250, 250, 750), (500, 0, 625, 250)]),
    "a_a": (900, [(0, 0, 800, 125)]),
    "plus": (750, [(0, 250, 750, 500), (250, 0, 500, 750)]),
    "w": (500, [(0, 0, 750, 250)]),
    "underscore": (500, [(0, -125, 500, 0)]),
}
CHARACTERS = {" ": "space", "a": "a", "b": "b", "+": "plus", "w": "w", "_": "underscore"}
FEATURES = "feature liga { sub a a by a_a; } liga; feature kern { pos a b -50; } kern;"


def traced(pen, rectangles):
    for x0, y0, x1, y1 in rectangles:
        pen.moveTo((x0, y0))
        for point in (x0, y1), (x1, y1), (x1, y0):
            pen.lineTo(point)
        pen.closePath()
    return pen


@functools.cache
def blocks(kind="ttf", em=1000):
    """The bytes of a font of rectangles: "ttf", "otf", or "variable", in which "a" is wider with the weight."""
    builder = FontBuilder(em, isTTF=kind != "otf")
    builder.setupGlyphOrder(list(BLOCKS))
    builder.setupCharacterMap({ord(character): name for character, name in CHARACTERS.items()})
    if kind == "otf":
        programs = {
            name: traced(T2CharStringPen(advance, None), all).getCharString() for name, (advance, all) in BLOCKS.items()
        }
        builder.setupCFF("Blocks", {}, programs, {})
    else:
        builder.setupGlyf({name: traced(TTGlyphPen(None), all).glyph() for name, (_, all) in BLOCKS.items()})
    builder.setupHorizontalMetrics(
        {name: (advance, all[0][0] if all else 0) for name, (advance, all) in BLOCKS.items()}
    )
    builder.setupHorizontalHeader(ascent=ASCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": "Blocks", "styleName": "Regular", "fullName": "Blocks Regular"})
    builder.setupPost()
    if kind == "variable":
        builder.setupFvar([("wght", 400, 400, 900, "Weight")], [])
        # The four corners, and then the points that hold the advance.
        moves = [(0, 0), (0, 0), (201, 0), (201, 0), (0, 0), (200, 0), (0, 0), (0, 0)]
        builder.setupGvar({"a": [TupleVariation({"wght": (0, 1, 1)}, moves)]})
    builder.addOpenTypeFeatures(FEATURES)
    return saved(builder.font)


def collection(*fonts):
    together = TTCollection()
    together.fonts = [TTFont(io.BytesIO(font)) for font in fonts]
    return saved(together)


def saved(font):
    file = io.BytesIO()
    font.save(file)
    return file.getvalue()


@functools.cache
def opened(source):
    data = source if isinstance(source, bytes) else source.read_bytes()
    return TTFont(io.BytesIO(data)), hb.Font(hb.Face(data))


def shaped(text, source=DEJAVU):
    """One run's glyphs as (name, x, y), and its advance, in ems with y up."""
    (font, shaper), buffer = opened(source), hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(shaper, buffer)
    em, pen, glyphs = font["head"].unitsPerEm, 0, []
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions or []):
        glyphs.append((font.getGlyphName(info.codepoint), (pen + position.x_offset) / em, position.y_offset / em))
        pen += position.x_advance
    return glyphs, pen / em


class Rings(BasePen):
    """An outline's contours as points, `scale` times as large and with y down."""

    def __init__(self, glyphs, scale):
        super().__init__(glyphs)
        self.rings, self.scale = [], np.array([scale, -scale])

    def _moveTo(self, point):
        self.rings.append([point * self.scale])

    def _lineTo(self, point):
        self.rings[-1].append(point * self.scale)

    def _curveToOne(self, *points):
        self.rings[-1].extend(ref.cubic_points(np.array([self._getCurrentPoint(), *points]) * self.scale)[1:])


def glyph_region(name, size, source=DEJAVU):
    font = opened(source)[0]
    pen = Rings(font.getGlyphSet(), size / font["head"].unitsPerEm)
    font.getGlyphSet()[name].draw(pen)
    rings = [shapely.Polygon(ring) for ring in pen.rings if len(ring) > 2]
    if not rings:
        return shapely.Polygon()
    # In these fonts, holes are the contours that run against the largest.
    sense = max(rings, key=lambda ring: ring.area).exterior.is_ccw
    solid, holes = ([ring for ring in rings if (ring.exterior.is_ccw == sense) == wanted] for wanted in (True, False))
    return ref.union(
        [ref.combine("__sub__", ring, ref.union([hole for hole in holes if ring.covers(hole)])) for ring in solid]
    )


def region(runs, x, y, size, source=DEJAVU, angle=0.0, align=0.0):
    """One line, from a string or from its runs as they lie from the left. `align` is its share left of x."""
    parts, pen = [], 0
    for run in [runs] if isinstance(runs, str) else runs:
        glyphs, advance = shaped(run, source)
        parts += [
            shapely.affinity.translate(glyph_region(name, size, source), (pen + dx) * size, -dy * size)
            for name, dx, dy in glyphs
        ]
        pen += advance
    return ref.placed(shapely.affinity.translate(ref.union(parts), -align * pen * size), x, y, angle)
