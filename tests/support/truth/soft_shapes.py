"""Shapes beside their true distance fields, and the formulas of smooth booleans."""

import numpy as np

import sdfcanvas as sc

from support.truth import fields, pairs
from support.truth import reference as ref


def disc(*arguments):
    return sc.Circle(*arguments), fields.disc(*arguments)


def box(cx, cy, width, height, angle=0.0, corner_radius=0.0):
    shape = sc.Box(cx, cy, width, height, angle=angle, corner_radius=corner_radius)
    return shape, fields.box(cx, cy, width, height, angle, corner_radius)


def ellipse(cx, cy, rx, ry, angle=0.0):
    return sc.Ellipse(cx, cy, rx, ry, angle=angle), fields.ellipse(cx, cy, rx, ry, angle)


def ring(cx, cy, inner, outer):
    return sc.Circle(cx, cy, outer) - sc.Circle(cx, cy, inner), fields.ring(cx, cy, inner, outer)


def star(cx, cy, outer, inner, points, angle=0.0):
    region = ref.star(cx, cy, np.tile([outer, inner], points), angle)
    return sc.Star(cx, cy, outer, inner, points, angle=angle), fields.distance_to(region)


def polygon(points):
    return sc.Polygon(points), fields.distance_to(ref.filled(points))


def halved(pair):
    """The same shape as a union of two halves, so that no closed form applies."""
    shape, field = pair
    return (shape & sc.Box(0, 16, 32, 99)) | (shape & sc.Box(32, 16, 32, 99)), field


def random_operand(rng):
    """A star, box, disc, polygon, ellipse or ring near the middle of a canvas of 32 px."""
    centre, radius, share, turn = rng.uniform(11, 21, 2), rng.uniform(4, 11), rng.uniform(0.2, 0.8), pairs.angle(rng)
    makers = [
        lambda: star(*centre, radius, radius * share, rng.integers(3, 8), turn),
        lambda: box(*centre, 2 * radius, 2 * radius * share, turn * rng.integers(2)),
        lambda: disc(*centre, radius),
        lambda: polygon(centre + rng.uniform(-10, 10, (rng.integers(3, 7), 2))),
        lambda: ellipse(*centre, radius, radius * share, turn),
        lambda: ring(*centre, radius * share, radius),
    ]
    return makers[rng.integers(len(makers))]()


def smooth_min(a, b, radius):
    return np.minimum(a, b) - np.maximum(radius - np.abs(a - b), 0) ** 2 / (4 * radius)


FORMULAS = {
    "smooth_union": smooth_min,
    "smooth_subtract": lambda a, b, radius: -smooth_min(-a, b, radius),
    "smooth_intersect": lambda a, b, radius: -smooth_min(-a, -b, radius),
}


def smooth(method, a, b, radius):
    """A smooth boolean and its formula, which is negative inside but is not a distance."""
    return getattr(a[0], method)(b[0], radius), lambda x, y: FORMULAS[method](a[1](x, y), b[1](x, y), radius)


def measured(pair, **options):
    """A smooth boolean and the true distance to its boundary."""
    return pair[0], fields.distance_to(fields.negative_region(pair[1], **options))
