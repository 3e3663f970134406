"""The references themselves, against other ways to the same regions and areas."""

import itertools

import curves
import numpy as np
import pairs
import pytest
import reference as ref
import shapely
from photutils.geometry import circular_overlap_grid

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


def assert_same(region, expected):
    assert expected.area > 1
    np.testing.assert_allclose(ref.areas(region), ref.areas(expected), rtol=0, atol=ref.BOUND / 5)


@pytest.mark.parametrize("radius", [0.1, 3, 14, 1000])
def test_a_disc_is_far_better_than_the_bound(radius):
    x = 2.3 + radius
    expected = circular_overlap_grid(-x, 32 - x, -16.4, 15.6, 32, 32, radius, 1, 1)
    np.testing.assert_allclose(ref.areas(ref.disc(x, 16.4, radius)), expected, rtol=0, atol=ref.BOUND / 10)


@pytest.mark.parametrize("distance", [-3, -2, -0.3, 0.3, 2, 5])
def test_offsets_that_have_a_formula(distance):
    box = ref.box(16, 16, 18 + 2 * distance, 11 + 2 * distance, max(2 + distance, 0), 0.4)
    assert_same(ref.grown(ref.box(16, 16, 18, 11, 2, 0.4), distance), box)
    ring = ref.disc(16, 16, 10 + distance) - ref.disc(16, 16, max(2 - distance, 1e-3))
    assert_same(ref.grown(ref.disc(16, 16, 10) - ref.disc(16, 16, 2), distance), ring)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("distance", [-0.5, 3])
def test_an_offset_adds_or_removes_a_capsule_round_each_edge(seed, distance):
    region = pairs.polygon(np.random.default_rng(seed))[1]
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(region)))
    near = [ref.line(*a, *b, 2 * abs(distance), "round") for ring in rings for a, b in itertools.pairwise(ring)]
    assert_same(
        ref.grown(region, distance), ref.combine("__or__" if distance > 0 else "__sub__", region, ref.union(near))
    )


@pytest.mark.parametrize("cap", pairs.CAPS)
@pytest.mark.parametrize("width", [1, 8, 14])
def test_a_pen_along_a_circle_sweeps_an_arc(width, cap):
    path = [curves.arc(20 + 16j, 4, 4, 0, 0, 2)]
    assert_same(curves.stroke(path, width, cap), ref.arc(16, 16, 4, 0, 2, width, cap))


def test_a_pen_round_an_ellipse_sweeps_its_band():
    path = [curves.arc(26 + 16j, 10, 3, 0, 0, 2 * np.pi)]
    assert_same(
        curves.stroke(path, 4, closed=True),
        shapely.difference(*ref.band_edges(ref.ellipse(16, 16, 10, 3), 4, "center")),
    )
