"""Strokes and offsets of curves have true measures, outlines and distances, which come from the curves themselves."""

import functools

import numpy as np
import pytest
import shapely
from shapely import affinity

import sdfcanvas as sc

from support.labels import assert_visible
from support.truth import curves, fonts, pairs, zones
from support.truth import reference as ref
from support.truth.round_numbers import CAPS, JOINS

CURVED = [pairs.ellipse, pairs.path, pairs.bezier, pairs.text]


def stroked_cubics(rng):
    """Small ones bend more tightly than their pen is wide, also at their ends."""
    size, width = rng.choice([2, 5, 12]), rng.choice([0.5, 2, 5])
    points = rng.uniform(10, 22, 2) @ [1, 1j] + rng.uniform(-size, size, (7, 2)) @ [1, 1j]
    path, style = (
        [curves.cubic(*points[:4]), curves.cubic(*points[3:])],
        {"cap": rng.choice(CAPS), "join": rng.choice(JOINS)},
    )
    return sc.Stroke(sc.Path(curves.data(path)), width, **style), curves.stroke(path, width, **style)


def grown_curves(rng):
    (shape, region), distance = pairs.tree(rng, rng.integers(1, 3), CURVED), rng.choice([-1.5, -0.3, 0.4, 2, 7])
    return shape.offset(distance), ref.grown(region, distance)


def outlined_curves(rng):
    shape, region = pairs.tree(rng, rng.integers(1, 3), CURVED)
    return shape.outline(1.2, align="center"), ref.combine("__sub__", ref.grown(region, 0.6), ref.grown(region, -0.6))


@functools.cache
def case(kind, seed):
    rng = np.random.default_rng(seed)
    return pairs.sheared(rng, kind(rng)) if seed % 2 else kind(rng)


each_kind = pytest.mark.parametrize(
    "kind", [stroked_cubics, grown_curves, outlined_curves], ids=lambda own: own.__name__
)


@each_kind
@pytest.mark.parametrize("seed", range(12))
def test_areas_bounds_and_contours(kind, seed):
    shape, region = case(kind, seed)
    assert shape.area() == pytest.approx(region.area, abs=2e-5 * region.length)
    np.testing.assert_allclose(shape.bounds(), region.bounds, rtol=0, atol=0.01)
    rings = [shapely.LinearRing(ring) for ring in shape.contours(tolerance=1e-4)]
    area = sum(shapely.Polygon(ring).area * (1 if ring.is_ccw else -1) for ring in rings)
    assert abs(area) == pytest.approx(region.area, abs=2e-4 * region.length)


@each_kind
@pytest.mark.parametrize("seed", range(12))
def test_pixels_and_distances(kind, seed, engine):
    shape, region = case(kind, seed)
    ref.assert_covers(ref.coverage(shape, engine), region)
    canvas, expected = sc.Canvas(32, 32).draw(shape), ref.signed_distance(region, *ref.centres())
    np.testing.assert_allclose(canvas.distance(engine=engine), expected, rtol=0, atol=1e-3)
    clear = abs(expected) > 1e-3
    np.testing.assert_array_equal(canvas.annotate(engine=engine).instances[clear] == 1, expected[clear] < 0)


@each_kind
@pytest.mark.parametrize("first", [0, 4, 8])
def test_piles_of_them_have_true_labels(kind, first, engine):
    shapes, regions = zip(*(case(kind, seed) for seed in range(first, first + 4)))
    found = functools.reduce(sc.Canvas.draw, shapes, sc.Canvas(32, 32)).annotate(engine=engine)
    parts = zones.visible_parts(np.array([ref.combine("__and__", own, shapely.box(0, 0, 32, 32)) for own in regions]))
    for row, (mask, part) in enumerate(zip(found.masks(), parts)):
        assert_visible(found, row, part)
        ref.assert_covers(mask, part)


def test_a_stroke_that_bends_gently_has_its_width_times_its_length():
    """The parabola y = x² / 400 is 50 √5 + 200 asinh(1 / 2) long between x = -100 and 100."""
    length = 50 * 5**0.5 + 200 * np.arcsinh(0.5)
    assert sc.Stroke(sc.Path("M-100 25Q0 -25 100 25"), 30).area() == pytest.approx(30 * length, rel=1e-9)


def test_a_stroke_with_tiny_sides_shrinks_by_half_its_width():
    """Its first cubic nearly has a cusp, and leaves sides that are straight but for rounding."""
    x = [17.267239350913993, 16.14013526353209, 16.976819514977578, 17.668699382741984]
    y = [14.056947517310196, 14.189163438057497, 16.468896411360408, 17.573429274179624]
    x += [16.35256807433808, 17.267927619443867, 14.57393579728032]
    y += [15.519129197954914, 16.97164239871496, 14.987590626372269]
    stroke = sc.Stroke(sc.Bezier(np.c_[x, y]), 2, cap="square")
    assert stroke.offset(-1.1, join="miter").area() < stroke.offset(-1, join="miter").area() < stroke.offset(-1).area()


def test_an_outline_whose_sides_are_loosely_joined():
    arguments = ("8is", 4, 22, 9.768641211350271)
    word, region = sc.Text(*arguments), fonts.region(*arguments)
    found = sc.Canvas(32, 32).draw(word.outline(1, align="center")).annotate().area
    assert found[0] == pytest.approx(ref.grown(region, 0.5).area - ref.grown(region, -0.5).area, abs=0.01)


def test_draws_that_touch_do_not_change_the_labels_of_those_elsewhere():
    """Two boxes abut and a smooth union lies between them, beside an ellipse that another covers in part."""
    canvas = sc.Canvas(96, 32).ellipse(16, 16, 12, 5, angle=[0.2, 0.2 + np.pi / 2]).box([60, 70], 16, 10, 8)
    canvas.ellipse(65, 16, 9, 2).draw(sc.Circle(86, 12, 3).smooth_union(sc.Circle(86, 24, 3), 1))
    regions = [ref.ellipse(16, 16, 12, 5, 0.2), ref.ellipse(16, 16, 12, 5, 0.2 + np.pi / 2)]
    regions += [ref.box(60, 16, 10, 8), ref.box(70, 16, 10, 8), ref.ellipse(65, 16, 9, 2)]
    found = canvas.annotate()
    for row, part in enumerate(zones.visible_parts(np.array([*regions, ref.disc(86, 12, 3) | ref.disc(86, 24, 3)]))):
        assert_visible(found, row, part)
    assert found.area[0] == pytest.approx(60 * np.pi - 240 * np.arctan(5 / 12), rel=1e-9)


@functools.cache
def walk(seed, cap):
    """It comes back to most places, and leaves holes."""
    steps = np.random.default_rng(seed).normal(0, 0.4, (3000, 2))
    points = 4 + abs((steps.cumsum(0) + 12) % 48 - 24)
    points = (4 * points).round() / 4 if seed % 2 else points
    return points, ref.polyline(points[np.r_[True, np.diff(points, axis=0).any(1)]], 1.5, cap)


@pytest.mark.parametrize(("seed", "cap"), [(0, "round"), (1, "round"), (4, "butt"), (3, "square")])
@pytest.mark.parametrize("matrix", [(1, 0, 0, 1), (0.9, 0.2, 0.1, -0.7)], ids=["plain", "sheared"])
def test_a_random_walk(seed, cap, matrix, engine):
    (points, region), (a, b, c, d) = walk(seed, cap), matrix
    shape = sc.Stroke(points, 1.5, cap=cap).transform([[a, b, 0], [c, d, 24 * (d < 0)]])
    assert len(shapely.get_rings(shapely.get_parts(region))) > 3
    ref.assert_covers(ref.coverage(shape, engine), affinity.affine_transform(region, [a, b, c, d, 0, 24 * (d < 0)]))
