"""The references themselves, against other ways to the same regions and areas."""

import itertools

import numpy as np
import pytest
import shapely
from photutils.geometry import circular_overlap_grid

from support.truth import curves, fields, overlay, pairs
from support.truth import reference as ref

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


@pytest.mark.parametrize(
    ("field", "region"),
    [
        (fields.ellipse(16, 15, 11, 2.2, 0.3), ref.ellipse(16, 15, 11, 2.2, 0.3)),
        (fields.box(16, 15, 18, 9, 0.4, 2), ref.box(16, 15, 18, 9, 2, 0.4)),
        (fields.distance_to(REGIONS["random 1"]), REGIONS["random 1"]),
    ],
)
def test_a_field_is_the_distance_to_its_region(field, region):
    x, y = np.random.default_rng(0).uniform(0, 32, (2, 300))
    np.testing.assert_allclose(field(x, y), ref.signed_distance(region, x, y), rtol=0, atol=ref.DISTANCE_BOUND / 50)


@pytest.mark.parametrize(
    "region",
    [
        ref.star(16, 16, np.tile([13, 3], 5), 0.1) - ref.box(16, 16, 2, 1.5, angle=1),
        shapely.box(4, 4, 16, 16) | ref.box(16, 22, 20, 0.1, angle=0.2),
    ],
    ids=["sharp tips and a hole", "on the grid, and a hairline"],
)
def test_the_negative_part_of_a_distance_is_its_region(region):
    field, bound = fields.distance_to(region), ref.LOOSE_BOUND / 8
    ref.assert_covers(fields.negative_share(field), region, bound)
    found = fields.distance_to(fields.negative_region(field))
    np.testing.assert_allclose(found(*ref.centres()), field(*ref.centres()), rtol=0, atol=bound)


def test_an_overlay_weighs_each_colour_by_its_area():
    a, b = ref.disc(12, 16, 7), ref.box(18, 15, 14, 9, angle=0.4)
    found = overlay.average([(a, [1, 0, 0, 1], "normal"), (b, [0, 1, 0, 0.5], "normal")], [0, 0, 0, 0])
    red, green = ref.areas(a) - ref.areas(a & b) / 2, ref.areas(b) / 2
    np.testing.assert_allclose(found, np.dstack([red, green, 0 * red, red + green]), rtol=0, atol=1e-9)
