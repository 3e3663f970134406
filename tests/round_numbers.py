"""Random shapes made of the numbers that people type.

Rounding leaves such edges a last place from each other, from a vertex or from a tile's border.
Random floats never do.
"""

import operator

import numpy as np

import sdfcanvas as sc

SIZE = 64
CAPS = ["butt", "round", "square"]
JOINS = ["round", "miter", "bevel"]
BOOLEANS = [operator.or_, operator.and_, operator.sub, operator.xor]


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


def circle(rng):
    return sc.Circle(*point(rng), length(rng))


def box(rng):
    radius = length(rng) * rng.integers(2)
    return sc.Box(*point(rng), length(rng), length(rng), corner_radius=radius, angle=angle(rng))


def box_from_corners(rng):
    return sc.Box.from_corners(*point(rng), *point(rng))


def ellipse(rng):
    return sc.Ellipse(*point(rng), length(rng), length(rng), angle=angle(rng))


def line(rng):
    return sc.Line(*points(rng, 2).ravel(), length(rng), cap=rng.choice(CAPS))


def regular_polygon(rng):
    sides, radius = rng.choice([3, 4, 6, 8, 12]), length(rng) * rng.integers(2)
    return sc.RegularPolygon(*point(rng), length(rng), sides, angle=angle(rng), corner_radius=radius)


def star(rng):
    return sc.Star(*point(rng), length(rng), length(rng), rng.choice([2, 3, 4, 6]), angle=angle(rng))


def pie(rng):
    return sc.Pie(*point(rng), length(rng), angle(rng), angle(rng))


def arc(rng):
    return sc.Arc(*point(rng), length(rng), angle(rng), angle(rng), length(rng), cap=rng.choice(CAPS))


def polygon(rng):
    return sc.Polygon(points(rng, rng.integers(3, 8)), fill_rule=rng.choice(["nonzero", "evenodd"]))


def path(rng):
    a, b, c, d, e, f, g = (f"{x!r} {y!r}" for x, y in points(rng, 7).tolist())
    radius, (large, sweep) = length(rng), rng.integers(2, size=2)
    return sc.Path(f"M{a}L{b}C{c} {d} {e}A{radius!r} {radius!r} 0 {large} {sweep} {f}L{g}Z")


def stroke(rng):
    dash = rng.choice([2, 4, 8, 16], 2) if rng.random() < 0.5 else None
    style = {"cap": rng.choice(CAPS), "join": rng.choice(JOINS), "closed": bool(rng.integers(2)), "dash": dash}
    return sc.Stroke(points(rng, rng.integers(2, 6)), length(rng) / 4, **style)


LEAVES = [circle, box, box_from_corners, ellipse, line, regular_polygon, star, pie, arc, polygon, path, stroke]


def leaf(rng):
    return rng.choice(LEAVES)(rng)


def boolean(rng):
    return rng.choice(BOOLEANS)(rng.choice(BOOLEANS)(leaf(rng), leaf(rng)), leaf(rng))


def beside_its_copy(rng):
    """A shape and its mirror image or a turned copy, which share edges or touch."""
    shape, about = leaf(rng), point(rng)
    copy = shape.scale(-1, 1, about=about) if rng.integers(2) else shape.rotate(angle(rng), about=about)
    return rng.choice(BOOLEANS)(shape, copy)


def offset(rng):
    return leaf(rng).offset(length(rng) / 4 * rng.choice([-1, 1]))


def outline(rng):
    return leaf(rng).outline(length(rng) / 4, rng.choice(["inside", "center", "outside"]))


KINDS = [*LEAVES, boolean, beside_its_copy, offset, outline]
