"""The reference's own arithmetic, against shapely's intersection of a region with each pixel."""

import numpy as np
import pairs
import pytest
import reference as ref
import shapely

REGIONS = {
    "nothing": shapely.Polygon(),
    "on the grid": shapely.box(3, 2, 9, 7),
    "through corners of pixels": shapely.Polygon([(0, 8), (8, 0), (16, 8), (8, 16)]),
    "past every side, with a hole": shapely.box(-40, -30.5, 99, 70) - ref.disc(9.3, 8, 4),
    "outside": shapely.box(-9, 3, -2, 8),
    "far ends": ref.line(-1e6, -5e5, 1e6, 5e5 + 9, 3),
    **{f"random {seed}": pairs.tree(np.random.default_rng(seed), 3)[1] for seed in range(8)},
}


@pytest.mark.parametrize("name", REGIONS)
@pytest.mark.parametrize("origin", [(0, 0), (5, -3)], ids=str)
def test_areas_are_the_overlaps_with_each_pixel(name, origin):
    x, y = np.meshgrid(np.arange(20) + origin[0], np.arange(24) + origin[1])
    expected = shapely.area(shapely.intersection(REGIONS[name], shapely.box(x, y, x + 1, y + 1)))
    np.testing.assert_allclose(ref.areas(REGIONS[name], (20, 24), origin), expected, rtol=0, atol=1e-9)
