"""What must not depend on the units: a picture under `scale`, and a shape's measures."""

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import pairs
from support.truth import reference as ref

UNITS = [1e-9, 1e-4, 1e5, 1e9]
# The units of x and of y.
UNEVEN = [(86_400, 1), (1e-9, 1), (1, 3e7), (1e9, 1e-9)]


def cases(seed):
    """A shape about 30 units across, and its region."""
    rng = np.random.default_rng(seed)
    yield pairs.LEAVES[seed % len(pairs.LEAVES)](rng)
    yield pairs.tree(rng, 3)
    shape, region = pairs.leaf(rng)
    yield shape.offset(1.5), ref.grown(region, 1.5)


def not_empty(seed):
    return [(shape, region) for shape, region in cases(seed) if region.area > 1]


@pytest.mark.parametrize("seed", range(len(pairs.LEAVES)))
def test_area_and_bounds_in_any_units(seed):
    for shape, region in not_empty(seed):
        for x, y in [*zip(UNITS, UNITS), *UNEVEN]:
            scaled = shape.scale(x, y)
            assert scaled.area() / x / y == pytest.approx(region.area, abs=2e-5 * region.length), (x, y)
            np.testing.assert_allclose(scaled.bounds() / [x, y, x, y], region.bounds, atol=0.002, err_msg=f"{x, y}")


@pytest.mark.parametrize("seed", range(len(pairs.LEAVES)))
def test_distances_and_contours_in_any_units(seed):
    points = np.random.default_rng(seed).uniform(-10, 42, (2, 20))
    for shape, region in not_empty(seed):
        for unit in UNITS:
            found = shape.scale(unit).distance(*points * unit) / unit
            np.testing.assert_allclose(found, ref.signed_distance(region, *points), atol=0.002, err_msg=f"{unit}")
        for x, y in [*zip(UNITS, UNITS), *UNEVEN]:
            rings = shapely.multilinestrings([shapely.LineString(own / [x, y]) for own in shape.scale(x, y).contours()])
            assert shapely.hausdorff_distance(rings, ref.without_slivers(region).boundary) < 0.01, (x, y)


@pytest.mark.parametrize("seed", range(len(pairs.LEAVES)))
def test_pixels_and_labels_under_any_extent(seed, engine):
    """The canvas shows the right half of the shape."""
    for shape, region in not_empty(seed):
        shown = region & shapely.box(16, 0, 48, 32)
        for x, y in [(1e-9, 1e-9), (1e9, 1e9), *UNEVEN]:
            canvas = sc.Canvas(32, 32, extent=(16 * x, 48 * x, 32 * y, 0)).draw(shape.scale(x, y))
            ref.assert_covers(canvas.render(dtype=np.float32, channels="alpha", engine=engine), region, origin=(16, 0))
            labels = canvas.annotate()
            assert labels.area == pytest.approx([shown.area], abs=1e-4 * region.length), (x, y)
            assert labels.truncation == pytest.approx([1 - shown.area / region.area], abs=1e-3), (x, y)


@pytest.mark.parametrize("seed", range(len(pairs.LEAVES)))
def test_a_larger_picture_averages_to_the_smaller(seed, engine):
    for shape, region in not_empty(seed):
        large = sc.Canvas(32, 32).draw(shape).render(dtype=np.float32, channels="alpha", scale=5, engine=engine)
        ref.assert_covers(large.reshape(32, 5, 32, 5).mean((1, 3)), region)


@pytest.mark.parametrize("unit", [1, *UNITS])
def test_a_triangle_whose_axes_have_different_units(unit):
    points = np.array([(-3e9, 0), (3e9, 0), (0, 1)]) * unit
    labels = sc.Canvas(200, 100, extent=(0, 6e9 * unit, 0, unit)).polygon(points).annotate()
    assert labels.truncation == pytest.approx([0.5], abs=1e-6)
    triangle = sc.Polygon(points)
    assert triangle.area() / unit**2 == pytest.approx(3e9)
    np.testing.assert_allclose(triangle.bounds() / unit, [-3e9, 0, 3e9, 1], atol=1e-9)
    assert triangle.distance(0, 3 * unit) / unit == pytest.approx(2)


@pytest.mark.parametrize("ratio", [86_400, 3e7])
def test_curves_on_the_axes_of_a_time_series(ratio):
    """Half of the arch is in view. Its area is 3/5 of its base times the height of its control points."""
    canvas = sc.Canvas(200, 100, extent=(0, ratio, 0, 1))
    arch = sc.Bezier(np.array([(-0.5, 0), (-0.5, 1), (0.5, 1), (0.5, 0)]) * (ratio, 1))
    canvas.draw(arch).ellipse(0, 0.5, ratio / 4, 0.25).draw(arch, stroke="red", stroke_width=0.02)
    labels = canvas.draw(sc.Stroke(arch, 0.02)).annotate()
    assert labels.truncation == pytest.approx([0.5] * 4, abs=1e-4)
    assert labels.full_area[:2] == pytest.approx([0.3 * 20_000, np.pi * 50 * 25 / 2], rel=1e-5)
    assert arch.area() == pytest.approx(0.6 * ratio)


@pytest.mark.parametrize("radius", [0.02, *UNITS])
def test_a_circle_has_the_same_contour_at_any_size(radius):
    (contour,) = sc.Circle(0, 0, radius).contours()
    assert shapely.Polygon(contour / radius).area == pytest.approx(np.pi, rel=3e-4)
    np.testing.assert_allclose(contour / radius, sc.Circle(0, 0, 1).contours()[0], atol=1e-9)


def test_a_small_part_of_a_large_shape_keeps_its_contour():
    contours = (sc.Circle(0, 0, 1e3) | sc.Circle(2e3, 0, 1)).contours()
    areas = sorted(shapely.Polygon(contour).area for contour in contours)
    assert areas == pytest.approx([np.pi, np.pi * 1e6], rel=3e-4)
