"""Offsets with miter and bevel joins."""

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth import round_numbers
from support.truth.reference import assert_covers, coverage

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


@pytest.mark.parametrize("join", ["miter", "bevel"])
@pytest.mark.parametrize("unit", [1e-9, 0.1, 1, 3, 1e9])
def test_a_tight_bend_is_no_corner(join, unit):
    controls = np.array([(60, 20), (50, 70), (20, 30), (60, 60)])
    tip = ref.cubic_points(controls)[:, 0].min()
    grown = sc.Bezier(controls * unit).offset(4 * unit, join=join)
    assert grown.bounds()[0] / unit == pytest.approx(tip - 4, abs=1e-3) == 35.785


@pytest.mark.parametrize("join", ["miter", "bevel"])
def test_a_cusp_within_a_curve_and_the_end_of_a_thin_ellipse_are_round(join):
    cusp = sc.Path("M0 0C20 20 0 20 20 0Z").offset(3, join=join)
    np.testing.assert_allclose(cusp.distance([10, 12, 8], [20, 15 + 21**0.5, 15 + 21**0.5]), 2, atol=1e-3)
    needle = sc.Ellipse(0, 0, 20, 1e-4).offset(3, join=join)
    assert needle.area() == pytest.approx(40 * 6 + 9 * np.pi, abs=0.01)


@pytest.mark.parametrize("join", ["miter", "bevel"])
@pytest.mark.parametrize("angle", [0, 0.3, np.pi / 4])
def test_parts_that_touch_have_no_corner_between_them(join, angle, engine):
    """Four lunes touch at the corners of the square. Growing joins them, so their outside is the circle's."""
    lunes = sc.Circle(16, 16, 10) - sc.RegularPolygon(16, 16, 10, 4, angle=angle)
    hole = ref.regular_polygon(16, 16, 10 - 3 * 2**0.5, 4, angle)
    assert_covers(coverage(lunes.offset(3, join=join), engine), ref.disc(16, 16, 13) - hole)
    crescent = sc.Circle(16, 16, 10) - sc.Circle(20, 16, 6).rotate(angle, about=(16, 16))
    hole = ref.disc(16 + 4 * np.cos(angle), 16 + 4 * np.sin(angle), 3)
    assert_covers(coverage(crescent.offset(3, join=join), engine), ref.disc(16, 16, 13) - hole)


def test_tips_that_touch_share_one_miter(engine):
    fan = sc.Polygon([(16, 12), (8, 28), (12, 28)]) | sc.Polygon([(16, 12), (20, 28), (24, 28)])
    assert fan.offset(2, join="miter").bounds()[1] == pytest.approx(12 - 2 * 5**0.5)
    rows = coverage(fan.offset(2, join="miter"), engine)[:16]
    whole = ref.areas(offset(shapely.Polygon([(16, 12), (8, 28), (24, 28)]), 2, "miter", 4))
    np.testing.assert_allclose(rows, whole[:16], atol=1e-4)


def curved(rng):
    """A closed path of cubics on a coarse grid, which makes cusps, loops, and control points on their ends."""
    points = 12 + 10 * rng.integers(5, size=(3 * rng.integers(1, 4), 2))
    return sc.Bezier(points + rng.normal(size=points.shape) * rng.choice([0, 0, 1e-3, 1]), closed=True)


def inscribed(rng):
    """Shapes whose boundaries touch themselves."""
    parts = [sc.Circle(32, 32, 16), sc.Box(32, 32, 32, 32), sc.Circle(40, 32, 8), sc.Ellipse(32, 32, 16, 8)]
    parts += [sc.RegularPolygon(32, 32, 16, rng.integers(3, 7)), sc.Star(32, 32, 16, 8, 4), sc.Box(40, 40, 16, 16)]
    first, second = rng.choice(len(parts), 2, replace=False)
    return getattr(parts[first], rng.choice(list(ref.OPERATIONS)))(parts[second])


@pytest.mark.parametrize("make", [curved, inscribed, lambda rng: round_numbers.beside_its_copy(rng).shape])
@pytest.mark.parametrize("join", ["miter", "bevel"])
def test_an_offset_is_the_same_when_turned_or_enlarged(make, join, engine):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        shape, distance = make(rng), rng.choice([4, 1.5, -1])
        plain = coverage(shape.offset(distance, join=join), engine, 64)
        turned = coverage(shape.transform([[0, 1, 0], [-1, 0, 64]]).offset(distance, join=join), engine, 64)
        large = coverage(shape.scale(3).offset(3 * distance, join=join), engine, 192)
        for other in (np.rot90(turned, -1), large.reshape(64, 3, 64, 3).mean((1, 3))):
            assert np.abs(other - plain).max() <= 2 * ref.BOUND, seed


@pytest.mark.parametrize("join", ["round", "miter"])
@pytest.mark.parametrize(
    "empty",
    [
        sc.Stroke(sc.Path("M10 50Q32 0 54 50"), 6, dash=[0, 8]),
        sc.Stroke([(10, 50), (32, 3), (54, 50)], 6, dash=[0, 8], closed=True),
        sc.Stroke(sc.Path("M10 50Q32 0 54 50"), 6, dash=[5, 900], dash_offset=5),
        sc.Stroke(sc.Path("M10 10C10 10 10 10 10 10"), 6),
        sc.Path("M10 10C20 20 50 50 30 30Z"),
        sc.Path("M10 50Q32 0 54 50Q32 0 10 50Z"),
        sc.Ellipse(32, 32, 20, 9, angle=1) - sc.Ellipse(32, 32, 20, 9, angle=1),
        sc.Circle(32, 32, 9).offset(-9),
        sc.Ellipse(32, 32, 20, 9).offset(-9),
    ],
)
def test_what_is_empty_stays_so_when_it_grows(empty, join, engine):
    assert empty.offset(2, join=join).area() == 0
    assert not coverage(empty.offset(2, join=join), engine, 64).any()


def test_a_corner_with_a_control_point_on_it_keeps_its_miter():
    """Drawing programs write such curves, and these are the sides of a square."""
    for x, y, side in np.random.default_rng(0).uniform(4, 20, (200, 3)).round(3):
        sides = f"c1 0 {side} 0 {side} 0s0 1 0 {side}c0 0 -1 0 -{side} 0c0 -2 0 -{side} 0 -{side}"
        square = sc.Path(f"M{x} {y}{sides}z")
        assert square.offset(1, join="miter").area() == pytest.approx((side + 2) ** 2, abs=1e-4)


@pytest.mark.parametrize("turns", range(4))
def test_a_cusp_inside_a_curve_is_round(turns):
    # The first curve stops at (34.5, 32) and goes back, so that is its tip.
    shape = sc.Bezier([(22, 12), (42, 42), (32, 32), (32, 22), (32, 12), (52, 22)], closed=True)
    grown = shape.rotate(turns * np.pi / 2).offset(1.5, join="miter").rotate(-turns * np.pi / 2)
    assert grown.distance(34.5, 32) == pytest.approx(-1.5, abs=0.01)
