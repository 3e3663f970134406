"""Parts and laps that nearly coincide, and pens that fold a long contour over itself."""

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import curves
from support.truth import reference as ref
from support.truth.reference import assert_covers, coverage


def orbit(laps, per_lap=40.37):
    turns = np.arange(round(laps * per_lap)) * 2 * np.pi / per_lap
    return np.c_[48 + 44 * np.cos(turns), 48 + 30 * np.sin(turns)]


def oval(count, rx, ry, x=16):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.c_[x + rx * np.cos(turns), 16 + ry * np.sin(turns)]


@pytest.mark.parametrize(("cap", "join"), [("butt", "round"), ("round", "bevel"), ("square", "miter")])
@pytest.mark.parametrize("per_lap", [20.37, 20], ids=["drifting", "retraced"])
def test_a_line_that_laps_an_ellipse(cap, join, per_lap, engine):
    """It comes in from the middle and leaves for it, so that its caps show."""
    points = np.r_[[[40, 44]], orbit(50, per_lap), [[58, 52]]]
    found = coverage(sc.Stroke(points, 1.5, cap=cap, join=join), engine, 96)
    assert_covers(found, ref.polyline(points, 1.5, cap, join=join))


def test_laps_with_gaps_and_a_lone_point(engine):
    first, second, gap = orbit(15), orbit(15, 33.1), [[np.nan] * 2]
    found = coverage(sc.Stroke(np.r_[first, gap, [[48, 48]], gap, second], 2, cap="round", gaps=True), engine, 96)
    assert_covers(found, ref.union([ref.polyline(own, 2, "round") for own in (first, second, [[48, 48]])]))


@pytest.mark.parametrize("is_round", [False, True], ids=["random", "repeated"])
def test_a_row_of_discs(is_round, engine):
    x = np.random.default_rng(0).uniform(6, 26, 150)
    x = (4 * x).round() / 4 if is_round else x
    discs, region = sc.Circle(x, 16, 5), ref.union([ref.disc(own, 16, 5) for own in np.unique(x)])
    assert_covers(coverage(discs.union_all(), engine), region)
    assert discs.union_all().area() == pytest.approx(region.area, abs=1e-4 * region.length)
    found = sc.Canvas(32, 32).draw(discs).distance(engine=engine)
    np.testing.assert_allclose(found, ref.signed_distance(region, *ref.centres()), rtol=0, atol=1e-3)


def test_a_pile_of_ellipses_has_true_notches(engine):
    x = np.random.default_rng(1).uniform(10, 22, 80)
    region = ref.union([ref.ellipse(own, 16, 2, 12, 0.1) for own in x])
    found = sc.Canvas(32, 32).draw(sc.Ellipse(x, 16, 2, 12, angle=0.1)).distance(engine=engine)
    np.testing.assert_allclose(found, ref.signed_distance(region, *ref.centres()), rtol=0, atol=1e-3)


@pytest.mark.parametrize("distance", [3, 7.9, 8.5, 11, 13, 40])
@pytest.mark.parametrize("count", [40, 700])
def test_a_fine_polygon_shrunk_past_its_bends(count, distance, engine):
    points = oval(count, 12, 9)
    assert_covers(coverage(sc.Polygon(points).offset(-distance), engine), ref.grown(shapely.Polygon(points), -distance))


@pytest.mark.parametrize("distance", [1, 2.5, 3.5, 9])
def test_growing_closes_fine_holes(distance, engine):
    holes = [oval(600, 3, 2, 10), oval(600, 4, 3, 20)]
    shape = sc.Box(16, 16, 24, 12) - sc.Polygon(holes[0]) - sc.Polygon(holes[1])
    region = shapely.Polygon(ref.box(16, 16, 24, 12).exterior, holes)
    assert_covers(coverage(shape.offset(distance), engine), ref.grown(region, distance))


@pytest.mark.parametrize("width", [6, 19, 30])
def test_a_fine_ring_under_a_wide_pen(width, engine):
    points = oval(600, 6, 4)
    region = shapely.Polygon(points)
    expected = ref.grown(region, width / 2) - ref.grown(region, -width / 2)
    assert_covers(coverage(sc.Stroke(points, width, closed=True), engine), expected)


def test_measures_of_a_stroke_that_passes_its_centres():
    stroke = sc.Stroke(sc.Path("M20 50Q32 -20 40 50"), 10)
    region = curves.stroke([curves.quadratic(20 + 50j, 32 - 20j, 40 + 50j)], 10)
    assert stroke.area() == pytest.approx(region.area, abs=2e-5 * region.length)
    np.testing.assert_allclose(stroke.bounds(), region.bounds, rtol=0, atol=1e-3)
    assert shapely.Polygon(*stroke.contours()).hausdorff_distance(region) < 0.01
