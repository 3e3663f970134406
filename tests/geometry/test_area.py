"""`Shape.area`, against formulas and shapely."""

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth.pairs import LEAVES

SQUARE = np.array([(0, 0), (4, 0), (4, 4), (0, 4)], float)
KNOWN = {
    "disc": (sc.Circle(3, 4, 5), 25 * np.pi),
    "ellipse": (sc.Ellipse(0, 0, 7, 1e-3, angle=1), 7e-3 * np.pi),
    "washer": (sc.Circle(0, 0, 5) - sc.Circle(1, 0, 2), 21 * np.pi),
    "lens": (sc.Circle(0, 0, 1) & sc.Circle(1, 0, 1), 2 * np.pi / 3 - np.sqrt(3) / 2),
    "stretched pie": (sc.Pie(0, 0, 2, 0, 1).scale(3, -0.5), 3),
    "half an ellipse": (sc.Ellipse(0, 0, 5, 2) & sc.Box(5, 0, 10, 10), 5 * np.pi),
    "parabola": (sc.Path("M-1 0Q0 2 1 0Z"), 4 / 3),
    "bow tie": (sc.Polygon(SQUARE[[0, 1, 3, 2]]), 8),
    "shared edge": (sc.Polygon(SQUARE) | sc.Polygon(SQUARE + np.array([4, 1])), 32),
    "grown square": (sc.Polygon(SQUARE).offset(1), 32 + np.pi),
    "hairline": (sc.Stroke([(0, 0), (600, 800)], 1e-3), 1),
    "on a map": (sc.Polygon(SQUARE[:3] + np.array([5e5, 6e6])), 8),
}


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("name", KNOWN)
def test_known_areas_in_any_unit(name, scale):
    shape, area = KNOWN[name]
    assert shape.scale(scale).area() == pytest.approx(area * scale**2, rel=1e-8, abs=0)


@pytest.mark.parametrize("kind", LEAVES)
def test_every_kind_of_leaf(kind):
    shape, region = kind(np.random.default_rng(0))
    assert shape.area() == pytest.approx(region.area, abs=1e-5 * region.length)


def test_polygons_have_shapelys_areas():
    regions = shapely.convex_hull(shapely.multipoints(np.random.default_rng(1).normal(size=(200, 9, 2))))
    found = sc.Polygon([shapely.get_coordinates(region) for region in regions]).area()
    np.testing.assert_allclose(found, shapely.area(regions), rtol=1e-12)


def test_the_result_has_the_shape_of_the_array():
    radius = np.arange(6.0).reshape(2, 3)
    found = sc.Star(0, 0, radius, radius, 2).area()
    assert found.dtype == np.float64
    np.testing.assert_allclose(found, 2 * radius**2)
    assert isinstance(sc.Circle(0, 0, 1).area(), np.float64)


def test_empty_masked_and_wrong_elements():
    assert (sc.Circle(0, 0, 1) & sc.Circle(5, 0, 1)).area() == 0
    np.testing.assert_allclose(sc.Circle(0, 0, np.ma.array([1, 2], mask=[0, 1])).area(), [np.pi, np.nan])
    with pytest.raises(ValueError, match=r"radius\[1\]"):
        sc.Circle(0, 0, [1, -1]).area()


def test_a_width_that_only_rounding_left_beside_zero_is_none():
    sliver = sc.Polygon([(0, 0), (5e-324, 16), (0, 32)])
    assert sliver.area() == 0
    np.testing.assert_array_equal((sliver | sc.Box(8, 8, 2, 4)).bounds(), [7, 6, 9, 10])
