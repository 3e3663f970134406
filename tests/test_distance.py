"""True distances, bounds and contours."""

import numpy as np
import pairs
import pytest
import reference as ref
import shapely
from shapely import affinity

import sdfcanvas as sc

X, Y = ref.centres()
TOLERANCE = 0.01


@pytest.mark.parametrize(("leaves", "seed"), [(leaves, seed) for leaves in (1, 3, 12) for seed in range(5)])
def test_random_trees(leaves, seed, engine):
    shape, region = pairs.tree(np.random.default_rng(seed), leaves)
    found = sc.Canvas(32, 32).draw(shape).distance(engine=engine)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, ref.signed_distance(region, X, Y), rtol=0, atol=TOLERANCE)
    x, y = np.random.default_rng(seed).uniform(-50, 80, (2, 300))
    np.testing.assert_allclose(shape.distance(x, y), ref.signed_distance(region, x, y), rtol=0, atol=TOLERANCE)


def test_a_large_canvas(engine):
    shape = (sc.Circle(200, 250, 120) | sc.Box(320, 260, 220, 140, angle=0.3)) - sc.Circle(260, 230, 70)
    region = (ref.disc(200, 250, 120) | ref.box(320, 260, 220, 140, angle=0.3)) - ref.disc(260, 230, 70)
    x, y = (axis[::5, ::3] for axis in ref.centres(512))
    found = sc.Canvas(512, 512).draw(shape).distance(engine=engine)
    np.testing.assert_allclose(found[::5, ::3], ref.signed_distance(region, x, y), rtol=0, atol=TOLERANCE)


def test_across_draws_with_bands_erasers_and_unseen_draws(engine):
    canvas = sc.Canvas(32, 32).circle(10, 10, 7, fill="red", stroke="blue", stroke_width=2, stroke_align="outside")
    canvas.box(20, 20, 40, 10, stroke="red", stroke_width=3).circle(16, 16, 12, label=None).circle(3, 28, 2, fill=None)
    canvas.circle(12, 12, 2, z=1, label=-1).circle(12, 14, 5, blend="erase")
    frame = ref.box(20, 20, 40, 10) - ref.box(20, 20, 34, 4)
    region = ((ref.disc(10, 10, 9) | frame) - ref.disc(12, 14, 5)) | ref.disc(12, 12, 2)
    np.testing.assert_allclose(
        canvas.distance(engine=engine), ref.signed_distance(region, X, Y), rtol=0, atol=TOLERANCE
    )


@pytest.mark.parametrize("extra", [False, True])
def test_distances_are_in_the_canvas_units(extra, engine):
    shape, region = sc.Circle(0.2, 0.5, 0.6), ref.disc(0.2, 0.5, 0.6)
    if extra:
        shape, region = shape.scale(1, 2), affinity.scale(region, 1, 2, origin=(0, 0))
    found = sc.Canvas(16, 16, extent=(-1, 1, -2, 2)).draw(shape).distance(scale=2, region=(3, 5, 30, 32), engine=engine)
    expected = ref.signed_distance(region, X / 16 - 1, 2 - Y / 8)
    np.testing.assert_allclose(found, expected[5:, 3:30], rtol=0, atol=TOLERANCE / 16)


def test_a_batch_with_empty_and_far_images(engine):
    canvas = sc.Canvas(32, 32, batch=5).circle([9, 5000, 16], 16, [3, 10, 0], image=[0, 2, 3])
    canvas.draw(sc.Box.from_corners(-1e7, -1e7, 1e7, 5e4), image=4)
    found = canvas.distance(engine=engine)
    expected = [np.hypot(X - 9, Y - 16) - 3, X + np.inf, np.hypot(X - 5000, Y - 16) - 10, X + np.inf, Y - 5e4]
    np.testing.assert_allclose(found, expected, rtol=0, atol=TOLERANCE)


def test_shapes_and_points_broadcast():
    shapes = sc.Box([0, 10], 0, 2, 2) | sc.Circle(0, 100, 1)
    np.testing.assert_allclose(shapes.distance([[0], [4], [10]], 0), [[-1, 9], [3, 5], [9, -1]], atol=1e-6)
    assert sc.Circle(0, 0, 1).distance(3, 4) == 4
    assert sc.Circle(0, 0, 0).distance(3, 4) == np.inf


@pytest.mark.parametrize("seed", range(12))
def test_bounds_and_contours(seed):
    shape, region = pairs.tree(np.random.default_rng(seed), 1 + seed % 4)
    np.testing.assert_allclose(shape.bounds(), region.bounds, atol=0.001)
    for tolerance in (0.01, 0.2):
        contours = shape.contours(tolerance)
        assert all((contour[0] == contour[-1]).all() for contour in contours)
        if not region.is_empty:
            lines = shapely.MultiLineString(contours)
            for a, b in [(lines, region.boundary), (region.boundary, lines)]:
                points = shapely.get_coordinates(shapely.segmentize(a, 0.1))[::7]
                assert shapely.distance(shapely.points(points), b).max() <= tolerance


def test_a_hole_winds_the_other_way():
    contours = (sc.Box(0, 0, 4, 4) - sc.Box(0, 0, 2, 2)).contours()
    signed = sorted(shapely.Polygon(c).area * (1 if shapely.LinearRing(c).is_ccw else -1) for c in contours)
    assert signed == pytest.approx([-4, 16])
