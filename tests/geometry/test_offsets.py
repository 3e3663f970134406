"""An offset leaves no specks, which a stroke or a second offset would blow up."""

import functools

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import BOUND, assert_covers, coverage

SIZE = 64


def pie(radius, start, stop):
    return sc.Pie(33, 33, radius, start, stop), ref.pie(33, 33, radius, start, stop)


def star(radius, inner, points):
    return sc.Star(33, 33, radius, inner, points), ref.star(33, 33, np.tile([radius, inner], points))


@functools.cache
def plain_case(seed):
    """A pie or a star in whole numbers, and a distance."""
    rng = np.random.default_rng(seed)
    radius, distance = rng.integers(6, 16), rng.integers(2, 13)
    pair = (
        star(radius, rng.integers(2, radius), rng.integers(3, 12)) if seed % 2 else pie(radius, 0, rng.integers(3, 7))
    )
    return pair[0], ref.grown(pair[1], distance), distance


def test_a_grown_pie_is_stroked_with_one_ring(engine):
    shape, region = pie(9, 0, 6)
    found = coverage(shape.offset(10), engine, SIZE, stroke="red", stroke_width=2, stroke_align="outside")
    ring = ref.grown(region, 12) - ref.grown(region, 10)
    assert_covers(found, ring)
    assert found.sum() == pytest.approx(ring.area, abs=0.01)
    inside = coverage(shape.offset(10), engine, SIZE, stroke="red")
    assert_covers(inside, shapely.difference(*ref.band_edges(ref.grown(region, 10), 1, "inside")))
    assert not inside[23:43, 23:43].any()


def test_a_star_grown_and_shrunk_keeps_the_star(engine):
    shape, region = star(11, 7, 8)
    found = coverage(shape.offset(5).offset(-5), engine, SIZE)
    assert found.sum() >= 235.7
    assert (found >= ref.areas(region, SIZE) - BOUND).all()
    assert_covers(found, ref.grown(ref.grown(region, 5), -5))


@pytest.mark.parametrize("seed", range(12))
def test_plain_shapes_grown_and_stroked(seed, engine):
    shape, grown, distance = plain_case(seed)
    found = coverage(shape.offset(distance), engine, SIZE, stroke="red", stroke_width=2)
    assert_covers(found, grown - ref.grown(grown, -2))


@pytest.mark.parametrize("seed", range(12))
def test_plain_shapes_grown_and_shrunk(seed, engine):
    shape, grown, distance = plain_case(seed)
    assert_covers(coverage(shape.offset(distance).offset(-distance), engine, SIZE), ref.grown(grown, -distance))


@pytest.mark.parametrize(("points", "distance"), [(3000, 5), (500, 1.5), (400, 8)])
def test_a_star_of_many_points_grows_into_the_discs_round_its_tips(points, distance, engine):
    turns = np.arange(64 * points) * 2 * np.pi / (64 * points)
    off_tip = (turns + np.pi / points) % (2 * np.pi / points) - np.pi / points
    radii = 30 * np.cos(off_tip) + np.sqrt(distance**2 - (30 * np.sin(off_tip)) ** 2)
    assert_covers(coverage(sc.Star(32, 32, 30, 10, points).offset(distance), engine, SIZE), ref.star(32, 32, radii))


@pytest.mark.parametrize("distance", [8, 16, 24])
def test_the_offset_of_a_smooth_union_has_no_specks(distance, engine):
    blob = sc.Circle(76, 80, 36).smooth_union(sc.Box(124, 124, 54, 54, corner_radius=8, angle=0.4), 28)
    # The fillets only add to the union. A pixel's corners are 0.71 from its centre.
    union = ref.disc(76, 80, 36) | ref.box(124, 124, 54, 54, 8, 0.4)
    is_deep = ref.signed_distance(union, *ref.centres(200)) < distance - 1.5 - 0.71
    found = ref.coverage(blob.offset(distance).outline(1.5), engine, 200)
    assert found.sum() > 500 and not found[is_deep].any()
