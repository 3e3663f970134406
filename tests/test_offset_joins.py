"""Offsets with miter and bevel joins."""

import numpy as np
import pytest
import reference as ref
import shapely
from reference import assert_covers, coverage

import sdfcanvas as sc

JOINS = [("miter", 4), ("miter", 1.5), ("miter", 30), ("bevel", 4)]
ELL = [(8, 8), (24, 8), (24, 15), (16, 15), (16, 24), (8, 24)]


def offset(region, distance, join, limit):
    """The region with, or without, SVG's stroke along its boundary."""
    rings = shapely.get_rings(shapely.get_parts(region.simplify(1e-9)))
    lines = [shapely.get_coordinates(ring)[:-1] for ring in rings]
    band = ref.union([ref.polyline(line, 2 * abs(distance), "butt", True, join, limit) for line in lines])
    return ref.combine("__or__" if distance > 0 else "__sub__", region, band)


def polygons():
    square, other = shapely.box(8, 8, 20, 20), shapely.box(14, 8, 25, 16)
    diamond = ref.box(20, 18, 9, 9, angle=0.7)
    return {
        "box": (sc.Box(14, 14, 12, 12), square),
        "stretched box": (sc.Box(7, 14, 6, 12).scale(2, 1), square),
        "ell": (sc.Polygon(ELL), shapely.Polygon(ELL)),
        "star": (sc.Star(16, 16, 11, 5, 5), ref.star(16, 16, np.tile([11, 5], 5))),
        "shared edge": (sc.Box(14, 14, 12, 12) | sc.Box.from_corners(14, 8, 25, 16), square | other),
        "crossing": (sc.Box(14, 14, 12, 12) | sc.Box(20, 18, 9, 9, angle=0.7), square | diamond),
        "hole": (sc.Box(14, 14, 12, 12) - sc.Box(14, 14, 4, 4), square - shapely.box(12, 12, 16, 16)),
    }


@pytest.mark.parametrize(("join", "limit"), JOINS)
@pytest.mark.parametrize("name", polygons())
def test_polygons_grown_and_shrunk(name, join, limit, engine):
    shape, region = polygons()[name]
    for distance in (2.5, 1, -1.3):
        found = coverage(shape.offset(distance, join=join, miter_limit=limit), engine)
        assert_covers(found, offset(region, distance, join, limit))


@pytest.mark.parametrize("distance", [2.2, -1.7])
@pytest.mark.parametrize(("join", "style"), [("miter", "mitre"), ("bevel", "bevel")])
def test_shapelys_buffer_agrees_below_the_limit(join, style, distance, engine):
    found = coverage(sc.Polygon(ELL).offset(distance, join=join), engine)
    assert_covers(found, shapely.Polygon(ELL).buffer(distance, join_style=style))


@pytest.mark.parametrize("join", ["miter", "bevel"])
def test_a_smooth_boundary_has_no_corners(join, engine):
    assert_covers(coverage(sc.Circle(16, 16, 8).offset(3, join=join), engine), ref.disc(16, 16, 11))
    assert_covers(
        coverage(sc.Ellipse(16, 16, 9, 4).offset(3, join=join), engine), ref.grown(ref.ellipse(16, 16, 9, 4), 3)
    )


@pytest.mark.parametrize("cut", [0, 2.3, 5.1])
def test_a_miter_follows_the_tangent_where_a_curve_is_cut(cut):
    grown = (sc.Ellipse(0, 0, 8, 6) & sc.Box.from_corners(-20, cut, 20, 20)).offset(3, join="miter", miter_limit=9)
    corner = np.array([8 * np.sqrt(1 - (cut / 6) ** 2), cut])
    normal = corner / [64, 36] / np.hypot(*corner / [64, 36])
    tip = corner + np.linalg.solve([normal, (0, -1)], [3, 3])
    np.testing.assert_allclose(grown.bounds(), [-tip[0], cut - 3, tip[0], 9], atol=1e-4)


def test_a_miter_reaches_in_from_outside_the_canvas(engine):
    spike = np.array([(-9, 16), (-60, 12), (-60, 20)])
    found = coverage(sc.Polygon(spike).offset(2, join="miter", miter_limit=20), engine)
    assert found.sum() > 10
    assert_covers(found, offset(shapely.Polygon(spike), 2, "miter", 20))


def test_a_corner_exactly_at_the_limit_is_mitered():
    radius = np.arange(3.0, 20)
    triangles = sc.RegularPolygon(0, 0, radius, 3, angle=[[0], [1]])
    grown = triangles.offset(1, join="miter", miter_limit=2)
    np.testing.assert_allclose(grown.area(), [np.sqrt(27) / 4 * (radius + 2) ** 2] * 2)


def test_limits_broadcast():
    grown = sc.Polygon([(0, 0), (4, 0), (4, 4), (0, 4)]).offset([[1], [2]], join="miter", miter_limit=[1.4, 1.5, 1e9])
    np.testing.assert_allclose(grown.area(), [[34, 36, 36], [56, 64, 64]])


@pytest.mark.parametrize("join", ["round", "miter"])
def test_wrong_options_are_named(join):
    with pytest.raises(ValueError, match="miter_limit must be finite and at least 1"):
        sc.Box(0, 0, 1, 1).offset(1, join=join, miter_limit=0.5).area()
    with pytest.raises(ValueError, match="join must be"):
        sc.Box(0, 0, 1, 1).offset(1, join="sharp")
