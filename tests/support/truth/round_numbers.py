"""Random shapes made of the numbers that people type.

Rounding leaves such edges a last place from each other, from a vertex or from a tile's border.
Random floats never do.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from shapely import affinity

import sdfcanvas as sc

from support.truth import fonts
from support.truth import reference as ref

SIZE = 64
CAPS = ["butt", "round", "square"]
JOINS = ["round", "miter", "bevel"]
BOOLEANS = list(ref.OPERATIONS)


def nudged(rng, value):
    """Now and then, one or two last places away."""
    return float(value + np.spacing(value) * rng.choice([0, 0, 0, 0, -2, -1, 1, 2]))


def coordinate(rng):
    step = rng.choice([16, 16, 16, 1, 1 / 2, 1 / 16])
    value = step * rng.integers(SIZE / step + 1)
    if rng.random() < 0.2:
        # A sum of decimals, which comes to the value but for rounding.
        first, second = rng.integers(1, 300, 2) / 10
        value = round(value - first - second, 4) + first + second
    return nudged(rng, value)


def length(rng):
    return nudged(rng, rng.choice([1 / 16, 0.5, 1, 2, 4, 8, 16, 16, 32, 32, 10.1, 30.3]))


def angle(rng):
    return nudged(rng, np.radians(rng.choice([15, 90]) * rng.integers(-12, 13)))


def point(rng):
    return coordinate(rng), coordinate(rng)


def points(rng, count):
    """Half of them share a row or a column with the one before."""
    found = np.array([point(rng) for _ in range(count)])
    for index, axis in enumerate(rng.integers(4, size=count - 1)):
        if axis < 2:
            found[index + 1, axis] = nudged(rng, found[index, axis])
    return found


class Pair(NamedTuple):
    shape: sc.Shape
    region: Callable[[], shapely.Geometry]
    """The same in shapely, built only if a test needs it."""


def meant(numbers):
    """Without the last places' noise, where a segment of rounding length would gain a direction and joins."""
    return np.round(numbers, 9)


def circle(rng):
    arguments = (*point(rng), length(rng))
    return Pair(sc.Circle(*arguments), lambda: ref.disc(*arguments))


def box(rng):
    radius = length(rng) * rng.integers(2)
    arguments, options = (*point(rng), length(rng), length(rng)), {"corner_radius": radius, "angle": angle(rng)}
    return Pair(sc.Box(*arguments, **options), lambda: ref.box(*arguments, **options))


def box_from_corners(rng):
    corners = (*point(rng), *point(rng))
    return Pair(sc.Box.from_corners(*corners), lambda: shapely.box(*meant(corners)))


def ellipse(rng):
    arguments, turn = (*point(rng), length(rng), length(rng)), angle(rng)
    return Pair(sc.Ellipse(*arguments, angle=turn), lambda: ref.ellipse(*arguments, turn))


def line(rng):
    ends, width, cap = points(rng, 2).ravel(), length(rng), rng.choice(CAPS)
    return Pair(sc.Line(*ends, width, cap=cap), lambda: ref.line(*meant(ends), width, cap))


def regular_polygon(rng):
    sides, rounding = rng.choice([3, 4, 6, 8, 12]), length(rng) * rng.integers(2)
    arguments, options = (*point(rng), length(rng), sides), {"angle": angle(rng), "corner_radius": rounding}
    return Pair(sc.RegularPolygon(*arguments, **options), lambda: ref.regular_polygon(*arguments, **options))


def star(rng):
    centre, radii, count, turn = point(rng), (length(rng), length(rng)), rng.choice([2, 3, 4, 6]), angle(rng)
    return Pair(sc.Star(*centre, *radii, count, angle=turn), lambda: ref.star(*centre, np.tile(radii, count), turn))


def pie(rng):
    arguments, start, stop = (*point(rng), length(rng)), angle(rng), angle(rng)
    return Pair(sc.Pie(*arguments, start, stop), lambda: ref.pie(*arguments, start, start + sweep(start, stop)))


def arc(rng):
    arguments, start, stop, width, cap = (
        (*point(rng), length(rng)),
        angle(rng),
        angle(rng),
        length(rng),
        rng.choice(CAPS),
    )
    shape = sc.Arc(*arguments, start, stop, width, cap=cap)
    return Pair(shape, lambda: ref.arc(*arguments, start, start + sweep(start, stop), width, cap))


def sweep(start, stop):
    return 2 * np.pi if meant(abs(stop - start) / (2 * np.pi)) >= 1 else (stop - start) % (2 * np.pi)


def polygon(rng):
    vertices, rule = points(rng, rng.integers(3, 8)), rng.choice(["nonzero", "evenodd"])
    return Pair(sc.Polygon(vertices, fill_rule=rule), lambda: ref.filled(meant(vertices), rule))


def path(rng):
    at = points(rng, 7)
    a, b, c, d, e, f, g = (f"{x!r} {y!r}" for x, y in at.tolist())
    radius, (large, sweep) = length(rng), rng.integers(2, size=2)

    def region():
        curves = [*ref.cubic_points(at[1:5]), *ref.svg_arc_points(at[4], at[5], radius, large, sweep)]
        return ref.filled(meant([at[0], *curves, at[6]]))

    return Pair(sc.Path(f"M{a}L{b}C{c} {d} {e}A{radius!r} {radius!r} 0 {large} {sweep} {f}L{g}Z"), region)


def stroke(rng):
    dash = rng.choice([2, 4, 8, 16], 2) if rng.random() < 0.5 else None
    style = {"cap": rng.choice(CAPS), "join": rng.choice(JOINS), "closed": bool(rng.integers(2)), "dash": dash}
    line, width = points(rng, rng.integers(2, 6)), length(rng) / 4
    return Pair(sc.Stroke(line, width, **style), lambda: ref.polyline(meant(line), width, **style))


def bezier(rng):
    at = points(rng, 4)
    return Pair(sc.Bezier([at, at[::-1]])[0], lambda: ref.filled(meant(ref.cubic_points(at))))


def gapped_stroke(rng):
    tracks, width = [points(rng, rng.integers(1, 4)) for _ in range(2)], length(rng) / 4
    style = {"cap": rng.choice(CAPS), "join": rng.choice(JOINS)}
    shape = sc.Stroke([*tracks[0], (np.nan, 0), *tracks[1]], width, gaps=True, **style)
    return Pair(shape, lambda: ref.union([ref.polyline(meant(track), width, **style) for track in tracks]))


def text(rng):
    """Glyphs of rectangles, whose edges fall on the borders of pixels and on each other."""
    letters, arguments, turn = "".join(rng.choice(list("ab+w_ "), 3)), (*point(rng), length(rng)), angle(rng)
    shape = sc.Text(letters, *arguments, font=sc.Font(fonts.blocks()), angle=turn)
    return Pair(shape, lambda: fonts.region(letters, *arguments, fonts.blocks(), turn))


OPERANDS = [circle, box, box_from_corners, ellipse, line, regular_polygon, star, pie, arc, polygon, path, stroke]
LEAVES = [*OPERANDS, bezier, gapped_stroke, text]


def leaf(rng):
    return rng.choice(OPERANDS)(rng)


def combined(operator, a, b):
    return Pair(getattr(a.shape, operator)(b.shape), lambda: ref.combine(operator, a.region(), b.region()))


def boolean(rng):
    return combined(rng.choice(BOOLEANS), combined(rng.choice(BOOLEANS), leaf(rng), leaf(rng)), leaf(rng))


def beside_its_copy(rng):
    """A shape and its mirror image or a turned copy, which share edges or touch."""
    one, about = leaf(rng), point(rng)
    if rng.integers(2):
        copy = Pair(one.shape.scale(-1, 1, about=about), lambda: affinity.scale(one.region(), -1, 1, origin=about))
    else:
        turn = angle(rng)
        copy = Pair(one.shape.rotate(turn, about=about), lambda: affinity.rotate(one.region(), turn, about, True))
    return combined(rng.choice(BOOLEANS), one, copy)


def offset(rng):
    base, distance = leaf(rng), length(rng) / 4 * rng.choice([-1, 1])
    return Pair(base.shape.offset(distance), lambda: ref.grown(base.region(), distance))


def outline(rng):
    base, band = leaf(rng), (length(rng) / 4, rng.choice(["inside", "center", "outside"]))
    return Pair(base.shape.outline(*band), lambda: ref.combine("__sub__", *ref.band_edges(base.region(), *band)))


KINDS = [*LEAVES, boolean, beside_its_copy, offset, outline]
