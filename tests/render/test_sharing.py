"""What many draws, images or regions share is prepared once, and gives what each would alone."""

import functools
import operator

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.labels import assert_visible
from support.truth import reference as ref
from support.truth.reference import BOUND

OPERATORS = ["__sub__", "__and__"]


def coast(count=700):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radii = 10 + 2 * np.sin(5 * turns) + 0.5 * np.sin(23 * turns)
    return 16 + np.c_[radii * np.cos(turns), radii * np.sin(turns)]


def assert_each_covers(shapes, regions, engine):
    found = sc.Canvas(32, 32, batch=len(regions)).draw(shapes).render(dtype=np.float32, channels="alpha", engine=engine)
    np.testing.assert_allclose(found, [ref.areas(region) for region in regions], rtol=0, atol=BOUND)


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("is_chain", [False, True], ids=["union_all", "a chain"])
def test_small_shapes_cut_by_one_large_union(name, is_chain, engine):
    (x, y), (u, v) = np.random.default_rng(0).uniform(0, 32, (2, 12)), np.random.default_rng(1).uniform(0, 16, (2, 90))
    boxes = sc.Box(u, v, 1, 1.5, angle=u)
    holes = (functools.reduce(operator.or_, boxes) if is_chain else boxes.union_all()).scale(2, -2).translate(0, 32)
    region = ref.union([ref.box(a, b, 1, 1.5, angle=a) for a, b in zip(u, v)])
    region = shapely.affinity.affine_transform(region, [2, 0, 0, -2, 0, 32])
    shapes = getattr(sc.Circle(x, y, 3), name)(holes)
    regions = [ref.combine(name, ref.disc(a, b, 3), region) for a, b in zip(x, y)]
    assert_each_covers(shapes, regions, engine)
    assert_each_covers(shapes.offset(0.5), [ref.grown(own, 0.5) for own in regions], engine)
    np.testing.assert_allclose(shapes.area(), shapely.area(regions), rtol=0, atol=1e-3)


def test_each_row_of_shapes_has_a_union_of_its_own():
    holes = sc.Box(np.arange(70) + 0.5, 0, [[0.5], [0.25]], 10).union_all(1)
    np.testing.assert_allclose((sc.Box([5, 20, 80], 0, 4, 2) - holes[:, None]).area(), [[4, 4, 8], [6, 6, 8]])


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("is_sea", [False, True], ids=["land", "sea"])
def test_small_shapes_cut_by_an_offset_of_a_coast(name, is_sea, engine):
    x, y = np.array([[16, 2, 27, 8, 16, 22], [16, 2, 16, 7, 29, 22]])
    zone, region = sc.Polygon(coast()).offset(1.5), ref.grown(shapely.Polygon(coast()), 1.5)
    if is_sea:
        zone, region = sc.Box(16, 16, 30, 30) - zone, ref.box(16, 16, 30, 30) - region
    regions = [ref.combine(name, ref.disc(a, b, 2.5), region) for a, b in zip(x, y)]
    assert_each_covers(getattr(sc.Circle(x, y, 2.5), name)(zone), regions, engine)


@pytest.mark.parametrize(
    "paint",
    [{"stroke": "red", "stroke_width": 1}, {"feather": 1}, {"blur": 1}, {"feather": 1, "clip": sc.Circle(9, 9, 9)}],
    ids=lambda paint: " ".join(paint),
)
@pytest.mark.parametrize("antialias", ["exact", "linear", "none"])
def test_one_long_shape_in_each_image(paint, antialias, engine):
    colors, land = np.array([[1.0, 0, 0], [0, 1, 0], [0, 0, 1]]), sc.Polygon(coast()) - sc.Box(20, 16, 3, 40)
    options = {"dtype": np.float32, "antialias": antialias, "engine": engine}
    alone = [sc.Canvas(32, 32).draw(land, fill=color, **paint).render(**options) for color in colors]
    np.testing.assert_array_equal(sc.Canvas(32, 32, batch=3).draw(land, fill=colors, **paint).render(**options), alone)


@pytest.mark.parametrize("scale", [1, 0.25, 2])
def test_many_regions_of_many_draws(scale, engine):
    rng = np.random.default_rng(0)
    x, y, z = rng.uniform(-300, 600, (3, 3000))
    canvas = sc.Canvas(256, 256, extent=(0, 300, 0, 280))
    canvas.circle(x, y, 6, fill=rng.random((3000, 4)), z=z, where=z > -200, stroke="red", stroke_align="outside")
    canvas.box(x[:50], y[:50], 9, 4, feather=3).line(-1e7, 0, 1e7, 200, 3)
    for _ in range(2):
        whole, side = canvas.render(scale=scale, engine=engine), round(64 * scale)
        starts = range(0, 4 * side, side)
        for left, top in [(left, top) for left in starts for top in starts]:
            part = canvas.render(scale=scale, region=(left, top, left + side, top + side), engine=engine)
            np.testing.assert_array_equal(part, whole[top : top + side, left : left + side])
        canvas.circle(150, 150, 100, fill="blue", opacity=0.5)


@pytest.mark.parametrize("cap", ["butt", "square"])
def test_a_long_track_across_many_periods(cap, engine):
    """It crosses each row and each column of periods, and no two of its stretches are alike."""
    points = np.arange(200)[:, None] * (1.3, 0.9) + np.random.default_rng(0).uniform(0, 2, (200, 2))
    track = ref.polyline(points, 0.5, cap, join="miter")
    cells = [shapely.box(x, y, x + 32, y + 32) for x in range(-32, 300, 32) for y in range(-32, 220, 32)]
    region = ref.union([shapely.affinity.translate(track & cell, -cell.bounds[0], -cell.bounds[1]) for cell in cells])
    canvas = sc.Canvas(32, 32, wrap=True).draw(sc.Stroke(points, 0.5, cap=cap, join="miter"))
    ref.assert_covers(canvas.render(dtype=np.float32, channels="alpha", engine=engine), region)


def test_a_track_of_thousands_of_periods_is_drawn():
    """With a slope of 37 in 60, its 97 crossings of the canvas lie far enough apart that none overlap."""
    points = np.linspace((0.3, 0.1), (60 * 256 - 0.3, 37 * 256 - 0.1), 10_000)
    canvas = sc.Canvas(256, 256, wrap=True).draw(sc.Stroke(points, 1))
    found = canvas.render(dtype=np.float32, channels="alpha", engine="cpu")
    assert found.sum(dtype=float) == pytest.approx(np.hypot(*(points[-1] - points[0])), rel=1e-5)


def test_the_labels_of_one_long_stroked_shape_in_each_image():
    widths, land = np.array([1, 2, 1]), shapely.Polygon(coast(1500))
    canvas = sc.Canvas(32, 32, batch=3).draw(
        sc.Polygon(coast(1500)), fill="blue", stroke="red", stroke_width=widths, stroke_align="outside"
    )
    found = canvas.box([4, 16, 28], 16, 8, 32).annotate()
    for image, (width, x) in enumerate(zip(widths, [4, 16, 28])):
        assert_visible(found, 2 * image, ref.grown(land, width) - ref.box(x, 16, 8, 32))


@pytest.mark.parametrize("discs", [0, 1])
def test_the_distances_of_one_long_stroked_shape_in_each_image(discs, engine):
    widths, places, land = np.array([1, 2, 1, 1]), np.array([4, 16, 28, 50]), coast(1500)

    def distances(images):
        canvas = sc.Canvas(32, 32, batch=len(widths[images]))
        canvas.draw(sc.Polygon(land), fill=None, stroke="red", stroke_width=widths[images], stroke_align="center")
        return canvas.circle(places[images], 16, 5 * discs).distance(engine=engine)

    for image, found in enumerate(distances(slice(None))):
        half, polygon = widths[image] / 2, shapely.Polygon(land)
        region = ref.grown(polygon, half) - ref.grown(polygon, -half)
        region = region | ref.disc(places[image], 16, 5) if discs else region
        np.testing.assert_allclose(found, ref.signed_distance(region, *ref.centres()), atol=0.001)
        np.testing.assert_array_equal(found, distances(slice(image, image + 1))[0])
