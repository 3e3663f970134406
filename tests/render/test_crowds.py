"""Draws of very many edges are as exact as simple ones."""

import functools
import itertools

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import BOUND, assert_covers, coverage

# The handles of the usual four cubics round a circle of radius 1.
HANDLE = 4 / 3 * (2**0.5 - 1)
# By Green's theorem, the area within them.
DOT_AREA = 2 + 2.4 * HANDLE - 0.6 * HANDLE**2


def cubic_dot(centre, radius):
    quarter = np.array([1 + HANDLE * 1j, HANDLE + 1j, 1j])
    controls = centre + radius * np.concatenate([quarter * 1j**turn for turn in range(4)])
    return f"M{centre.real + radius} {centre.imag}C" + " ".join(f"{at.real} {at.imag}" for at in controls) + "Z"


@pytest.mark.parametrize(("side", "radius"), [(10, 0.04), (10, 0.01), (3, 0.15), (30, 0.015)])
@pytest.mark.parametrize("as_union", [False, True], ids=["one path", "a union"])
def test_errors_of_tiny_cubic_dots_do_not_add_up_in_a_pixel(side, radius, as_union, engine):
    steps = (np.arange(side) + 0.5) / side
    x, y = (axis.ravel() for axis in np.meshgrid(20 + steps, 9 + steps))
    if as_union:
        shape = sc.Path(cubic_dot(0j, radius)).translate(x, y).union_all()
    else:
        shape = sc.Path("".join(cubic_dot(centre, radius) for centre in x + 1j * y))
    found = coverage(shape, engine)
    assert found[9, 20] == pytest.approx(side**2 * radius**2 * DOT_AREA, abs=BOUND)
    assert np.count_nonzero(found) == 1


@pytest.mark.parametrize("centre", [(10.5, 10.5), (16, 16)], ids=["in a pixel", "on the corner of a tile"])
def test_thousands_of_edges_in_one_pixel(centre, engine):
    star, region = sc.Star(*centre, 0.49, 0.2, 2000), ref.star(*centre, np.tile([0.49, 0.2], 2000))
    assert_covers(coverage(star, engine), region)
    box = (*centre, 9, 0.5, 0, 0.3)
    shape = star ^ sc.Box(*box[:4], angle=0.3)
    assert_covers(coverage(shape, engine), ref.combine("__xor__", region, ref.box(*box)))


@functools.cache
def tangle(rule):
    points = 10 + np.random.default_rng(0).random((150, 2))
    return points, ref.filled(points, rule)


@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
def test_thousands_of_crossings_in_one_pixel(rule, engine):
    points, region = tangle(rule)
    assert_covers(coverage(sc.Polygon(points, fill_rule=rule), engine), region)


@functools.cache
def track(join):
    """A random walk that turns back at the borders of the canvas."""
    walk = 16 + np.random.default_rng(1).normal(0, 0.7, (2000, 2)).cumsum(0)
    points = np.abs((walk + 32) % 64 - 32)
    return points, ref.polyline(points, 0.2, join=join)


@pytest.mark.parametrize("join", ["round", "miter"])
def test_a_track_that_crosses_itself(join, engine):
    points, region = track(join)
    assert_covers(coverage(sc.Stroke(points, 0.2, join=join), engine), region)


@pytest.mark.parametrize("cap", ["butt", "round", "square"])
@pytest.mark.parametrize(("radius", "width", "stop"), [(11, 1, 5.5), (11, 7, 6.2), (3, 5, 4), (0.4, 0.3, 3)])
def test_a_finely_sampled_arc_is_that_arc(radius, width, stop, cap, engine):
    turns = np.linspace(0, stop, 250_000)
    points = (16.3, 15.8) + radius * np.c_[np.cos(turns), np.sin(turns)]
    assert_covers(coverage(sc.Stroke(points, width, cap=cap), engine), ref.arc(16.3, 15.8, radius, 0, stop, width, cap))


def test_a_finely_sampled_line_keeps_its_corners_and_returns(engine):
    corners = np.array([(4.3, 5.1), (27.2, 26.4), (15.75, 15.75), (26.5, 4.8), (26.5, 20), (26.5, 9), (6.1, 25.7)])
    points = np.concatenate([np.linspace(a, b, 1000) for a, b in zip(corners, np.roll(corners, -1, 0))])
    assert_covers(coverage(sc.Stroke(points, 1.5, closed=True), engine), ref.polyline(corners, 1.5, closed=True))


def test_a_track_of_many_laps(engine):
    lap = [(4.3, 5.1), (27.2, 26.4), (26.5, 4.8), (6.1, 25.7), (16, 2)]
    found = coverage(sc.Stroke(np.tile(lap, (200, 1)), 1.5, closed=True), engine)
    assert_covers(found, ref.polyline(lap, 1.5, closed=True))


@pytest.mark.parametrize("paint", [{}, {"stroke": "red", "stroke_width": 2}], ids=["filled", "stroked"])
def test_a_union_of_identical_discs_is_one_disc(paint, engine):
    found = coverage(sc.Circle(np.full(1000, 16.3), 15.8, 9).union_all(), engine, **paint)
    assert_covers(found, ref.disc(16.3, 15.8, 9) - ref.disc(16.3, 15.8, 7) if paint else ref.disc(16.3, 15.8, 9))


@functools.cache
def scattered_boxes():
    x, y, turn = np.random.default_rng(2).uniform(0, 32, (3, 3000))
    boxes = [ref.box(*at, 1.5, 0.3, angle=angle) for *at, angle in zip(x, y, turn)]
    return sc.Box(x, y, 1.5, 0.3, angle=turn).union_all(), ref.union(boxes)


def test_a_union_of_thousands_of_overlapping_boxes(engine):
    shape, region = scattered_boxes()
    assert_covers(coverage(shape, engine), region)


def test_a_union_of_100000_abutting_cells_is_one_box(engine):
    x, y = 3.3 + np.arange(401) * 0.06, 4.7 + np.arange(251)[:, None] * 0.09
    cells = sc.Box.from_corners(x[:-1], y[:-1], x[1:], y[1:]).union_all(0).union_all()
    assert_covers(coverage(cells, engine), shapely.box(3.3, 4.7, 27.3, 27.2))


@functools.cache
def discs_in_a_coast():
    """A polygon of many vertices, the centres of some discs, and what it shares with each."""
    rng = np.random.default_rng(3)
    coast = ref.star(32, 32, 22 + 4 * np.sin(np.arange(3000) * np.pi / 100) + rng.uniform(0, 0.3, 3000))
    centres = np.array(list(itertools.product(np.linspace(6, 58, 8), repeat=2)))
    return coast, centres, np.array([ref.areas(coast & ref.disc(*centre, 3.5), 64) for centre in centres])


def test_one_polygon_shared_by_many_draws(engine):
    coast, centres, expected = discs_in_a_coast()
    shapes = sc.Circle(*centres.T, 3.5) & sc.Polygon(shapely.get_coordinates(coast))
    batch = sc.Canvas(64, 64, batch=len(centres)).draw(shapes)
    assert np.abs(batch.render(dtype=np.float32, channels="alpha", engine=engine) - expected).max() <= BOUND
    together = sc.Canvas(64, 64, background=0.0).draw(shapes, fill=1.0, blend="add")
    assert np.abs(together.render(dtype=np.float32, channels="gray", engine=engine) - expected.sum(0)).max() <= BOUND


@pytest.mark.parametrize("operator", ref.OPERATIONS)
@pytest.mark.parametrize("seed", range(3))
def test_long_lines_between_the_corners_of_tiles(seed, operator, engine):
    first, second = np.random.default_rng(seed).integers(-4, 20, (2, 6, 2)) * 16.0
    shape = getattr(sc.Polygon(first), operator)(sc.Polygon(second, fill_rule="evenodd"))
    assert_covers(coverage(shape, engine, 256), ref.combine(operator, ref.filled(first), ref.filled(second, "evenodd")))
