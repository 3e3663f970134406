"""The classic kinds of antialiasing are true to their formulas."""

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import pairs
from support.truth import reference as ref
from support.truth.reference import coverage

X, Y = ref.centres()


def formula(kind, distance):
    """`distance` is a function of x and y. Returns the coverage, and where the derivatives are sure."""
    d, h = distance(X, Y), 1e-3
    dx, dy = (distance(X + h, Y) - distance(X - h, Y)) / (2 * h), (distance(X, Y + h) - distance(X, Y - h)) / (2 * h)
    if kind == "linear":
        return np.clip(0.5 - d, 0, 1), np.isfinite(d)
    if kind == "none":
        return d < 0, np.abs(d) > 1e-3
    t = np.clip(0.5 - d / np.maximum(np.abs(dx) + np.abs(dy), 1e-9), 0, 1)
    return t * t * (3 - 2 * t), np.abs(np.hypot(dx, dy) - 1) < 1e-3


@pytest.mark.parametrize("kind", ["linear", "smoothstep", "none"])
@pytest.mark.parametrize("make", pairs.LEAVES, ids=lambda make: make.__name__)
def test_each_shape(make, kind, engine):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        shape, region = pairs.sheared(rng, make(rng)) if seed else make(rng)
        expected, sure = formula(kind, lambda x, y, region=region: ref.signed_distance(region, x, y))
        # The normal of a flattened curve is off by a few hundredths of a radian where it is tight.
        tolerance = 0.012 if kind == "smoothstep" else 0.001
        np.testing.assert_allclose(coverage(shape, engine, antialias=kind)[sure], expected[sure], atol=tolerance)


def disc(cx, cy, radius):
    return lambda x, y: np.hypot(x - cx, y - cy) - radius


@pytest.mark.parametrize("kind", ["linear", "smoothstep", "none"])
@pytest.mark.parametrize("count", [3, 60])
def test_csg_takes_the_classic_min_and_max(count, kind, engine):
    classic = {
        "__or__": np.minimum,
        "__sub__": lambda a, b: np.maximum(a, -b),
        "__xor__": lambda a, b: np.maximum(np.minimum(a, b), -np.maximum(a, b)),
        "__and__": np.maximum,
    }
    rng = np.random.default_rng(count)
    steps = [
        (list(classic)[i % 4], (*rng.uniform(4, 28, 2), 22 if i % 4 == 3 else rng.uniform(2, 9))) for i in range(count)
    ]
    shape = sc.Circle(16, 16, 9)
    for operator, circle in steps:
        shape = getattr(shape, operator)(sc.Circle(*circle))

    def distance(x, y):
        d = disc(16, 16, 9)(x, y)
        for operator, circle in steps:
            d = classic[operator](d, disc(*circle)(x, y))
        return d

    expected, sure = formula(kind, distance)
    np.testing.assert_allclose(coverage(shape, engine, antialias=kind)[sure], expected[sure], atol=0.001)


def test_the_classic_flaws_are_kept(engine):
    circle = sc.Circle(16.5, 16.5, 8)
    assert coverage(circle - circle, engine, antialias="linear")[16, 8] == 0.5


@pytest.mark.parametrize("kind", ["exact", "linear", "smoothstep"])
def test_edges_on_and_between_pixel_boundaries(kind, engine):
    corners = [(4, -9), (20.5, -9), (20.5, 50), (4, 50)]
    for shape in (
        sc.Box.from_corners(4, -9, 20.5, 50),
        sc.Polygon(corners),
        sc.Box(12.25, 16, 60, 16.5, angle=np.pi / 2),
    ):
        assert (coverage(shape, engine, antialias=kind) == [0] * 4 + [1] * 16 + [0.5] + [0] * 11).all()


def test_a_centre_on_a_left_or_top_edge_is_in(engine):
    expected = np.zeros((32, 32))
    expected[3:9, 2:7] = 1
    np.testing.assert_array_equal(coverage(sc.Box.from_corners(2.5, 3.5, 7.5, 9.5), engine, antialias="none"), expected)
    found = coverage(sc.Circle(10.5, 10.5, 5), engine, antialias="none")
    assert [found[10, 5], found[5, 10], found[10, 15], found[15, 10]] == [1, 1, 0, 0]


def test_abutting_shapes_neither_overlap_nor_leave_holes(engine):
    points = np.random.default_rng(0).integers(0, 32, (60, 2)) + 0.5
    triangles = shapely.delaunay_triangles(shapely.MultiPoint([*points, (-1, -1), (33, -1), (33, 33), (-1, 33)]))
    corners = np.array([triangle.exterior.coords[:3] for triangle in triangles.geoms])
    edges = np.arange(-5, 340, 7) * 0.1
    ring = sc.Circle(16.5, 16.5, 5)
    for tiles in ([sc.Polygon(corners)], [sc.Box(edges + 0.35, 16, 0.7, 40)], [sc.Box(16, 16, 40, 40) - ring, ring]):
        canvas = sc.Canvas(32, 32, background=0.0)
        for shape in tiles:
            canvas.draw(shape, fill=1.0, blend="add")
        assert (canvas.render(dtype=np.float32, channels="gray", antialias="none", engine=engine) == 1).all()


def test_a_stroke_is_the_difference_of_its_edges(engine):
    d = disc(16.2, 15.7, 9)(X, Y)
    found = coverage(sc.Circle(16.2, 15.7, 9), engine, antialias="linear", stroke="red", stroke_width=2.5)
    np.testing.assert_allclose(found, np.clip(0.5 - d, 0, 1) - np.clip(0.5 - (d + 2.5), 0, 1), atol=1e-4)
