"""True distances, bounds and contours."""

import functools

import numpy as np
import pytest
import shapely
from shapely import affinity

import sdfcanvas as sc

from support.truth import fields, pairs, round_numbers
from support.truth import reference as ref

X, Y = ref.centres()
TOLERANCE = ref.DISTANCE_BOUND


def distances(shape, engine, size=32, **options):
    return sc.Canvas(size, size).draw(shape).distance(engine=engine, **options)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=TOLERANCE)


@functools.cache
def random_case(kind, seed):
    """A tree of `kind` leaves, or that kind of leaf, which odd seeds shear. Also the distances at the centres."""
    rng = np.random.default_rng(seed)
    pair = pairs.tree(rng, kind) if isinstance(kind, int) else kind(rng)
    shape, region = pairs.sheared(rng, pair) if kind in pairs.LEAVES and seed % 2 else pair
    return shape, region, ref.signed_distance(region, X, Y)


RANDOM = pytest.mark.parametrize(
    ("kind", "seed"),
    [(kind, seed) for kind in pairs.LEAVES for seed in range(2)]
    + [(leaves, seed) for leaves in (1, 3, 12) for seed in range(5)],
)


@RANDOM
def test_random_shapes(kind, seed, engine):
    shape, _, expected = random_case(kind, seed)
    found = distances(shape, engine)
    assert found.dtype == np.float32
    assert_close(found, expected)


@RANDOM
def test_random_shapes_at_any_points(kind, seed):
    shape, region, expected = random_case(kind, seed)
    assert_close(shape.distance(X, Y), expected)
    x, y = np.random.default_rng(seed).uniform(-50, 80, (2, 300))
    assert_close(shape.distance(x, y), ref.signed_distance(region, x, y))


def straight_boolean(rng):
    """Of straight edges only, as chords cannot say where the cusp between tangent curves ends."""
    kinds = [round_numbers.box_from_corners, round_numbers.polygon, round_numbers.star]
    a, b, c = (rng.choice(kinds)(rng) for _ in range(3))
    first, second = rng.choice(round_numbers.BOOLEANS, 2)
    return round_numbers.combined(first, round_numbers.combined(second, a, b), c)


def on_centres(rng):
    """Cells of a grid, whole or halved, that abut and have every vertex on a pixel's centre."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    cells = [np.roll(corners, rng.integers(4), 0)[: rng.integers(3, 5)] + rng.integers(4, size=2) for _ in range(14)]
    step, start = rng.choice([3, 8, 16]), rng.choice([0.5, 15.5, 0.1 + 0.2 + 0.2])
    shape = functools.reduce(sc.Shape.__or__, [sc.Polygon(start + step * cell) for cell in cells])
    return round_numbers.Pair(shape, lambda: ref.union([shapely.Polygon(start + step * cell) for cell in cells]))


@functools.cache
def round_cases(kind):
    """Shapes, and their distances at every third row and fifth column, or everywhere if the edges are few."""
    is_straight = kind in (straight_boolean, on_centres)
    chosen = np.s_[:, :] if is_straight else np.s_[::3, ::5]
    x, y = (axis[chosen] for axis in ref.centres(round_numbers.SIZE))
    scenes = [kind(np.random.default_rng(seed)) for seed in range(30 if is_straight else 5)]
    regions = [ref.without_slivers(scene.region()) if is_straight else scene.region() for scene in scenes]
    return [scene.shape for scene in scenes], chosen, [ref.signed_distance(region, x, y) for region in regions]


@pytest.mark.parametrize("kind", [*round_numbers.LEAVES, straight_boolean, on_centres])
def test_round_numbers(kind, engine):
    shapes, chosen, expected = round_cases(kind)
    assert np.isfinite(expected).any()
    for seed, shape in enumerate(shapes):
        found = distances(shape, engine, round_numbers.SIZE)[chosen]
        np.testing.assert_allclose(found, expected[seed], rtol=0, atol=TOLERANCE, err_msg=f"seed {seed}")


ABUTTING = {
    "decimals": (
        sc.Box.from_corners([4.5, 0.1 + 0.2 + 16], 6.5, [16.3, 27.5], 24.5),
        fields.box(16, 15.5, 23, 18),
    ),
    "quarters": (
        sc.Pie(16.5, 16.5, 12, np.arange(4) * np.pi / 2, np.arange(1, 5) * np.pi / 2),
        fields.disc(16.5, 16.5, 12),
    ),
    "sectors": (
        sc.Pie(16, 16, 12, np.radians(np.arange(0, 360, 15)), np.radians(np.arange(15, 361, 15))),
        fields.disc(16, 16, 12),
    ),
    "rings": (sc.Circle(16, 16, [4, 8, 13]) - sc.Circle(16, 16, [0, 4, 8]), fields.disc(16, 16, 13)),
    "a turned wall": (
        sc.Box(np.tile([-8, -4, 0, 4, 8], 3), np.repeat([-4, 0, 4], 5), 4, 4).rotate(np.pi / 6).translate(16, 16),
        fields.box(16, 16, 20, 12, np.pi / 6),
    ),
}


@pytest.mark.parametrize("name", ABUTTING)
def test_a_seam_between_abutting_parts_is_no_boundary(name, engine):
    parts, field = ABUTTING[name]
    assert_close(distances(parts, engine), field(X, Y))
    assert_close(distances(parts.union_all(), engine), field(X, Y))
    assert_close(parts.union_all().distance(X, Y), field(X, Y))


def test_an_offset_leaves_no_speck_to_measure_from(engine):
    # The notch of the grown pie is where the circles of radius 10 about the two ends of the arc meet.
    gap = np.pi - 3
    notch = (9 * np.cos(gap) + np.sqrt(10**2 - (9 * np.sin(gap)) ** 2)) * np.exp(-1j * gap)
    # From (0.5, 0.5) the grown arc, of radius 19, is a little nearer than that.
    expected = -min(abs(notch - (0.5 + 0.5j)), 19 - np.hypot(0.5, 0.5))
    assert expected == pytest.approx(-18.29, abs=0.005)
    shape = sc.Pie(33, 33, 9, 0, 6).offset(10)
    assert_close([distances(shape, engine, 64)[33, 33], shape.distance(33.5, 33.5)], expected)


@functools.cache
def offset_case(seed):
    rng = np.random.default_rng(seed)
    radius, distance = rng.integers(6, 16), rng.choice([-1, 2, 5, 10, 12])
    if seed % 2:
        inner, points = rng.integers(3, radius), rng.integers(3, 12)
        shape, region = sc.Star(33, 33, radius, inner, points), ref.star(33, 33, np.tile([radius, inner], points))
    else:
        arguments = (33, 33, radius, 0, rng.integers(3, 7))
        shape, region = sc.Pie(*arguments), ref.pie(*arguments)
    x, y = (axis[::3, ::3] for axis in ref.centres(64))
    return shape.offset(distance), ref.signed_distance(ref.grown(region, distance), x, y)


@pytest.mark.parametrize("seed", range(8))
def test_offsets_of_plain_shapes(seed, engine):
    shape, expected = offset_case(seed)
    assert_close(distances(shape, engine, 64)[::3, ::3], expected)


@pytest.mark.parametrize("width", [0.01, 1e-3, 5e-5])
@pytest.mark.parametrize("angle", [0, np.pi / 2, np.pi / 4, 0.3])
@pytest.mark.parametrize("centre", [(30.5, 20.5), (-700, 450.2)], ids=["near", "far"])
def test_a_hairline_has_the_right_sign_from_both_sides_and_past_its_ends(width, angle, centre, engine):
    x, y = ref.centres(64)
    hairline, expected = sc.Box(*centre, 25, width, angle=angle), fields.box(*centre, 25, width, angle)(x, y)
    assert_close(distances(hairline | sc.Circle(1e4, 0, 1), engine, 64), expected)
    assert_close(distances(sc.Box(0, 0, 1e4, 1e4) - hairline, engine, 64), -expected)


@pytest.mark.parametrize("angle", [0, np.pi / 2, 1])
def test_the_tip_of_a_needle_has_the_right_sign(angle, engine):
    region = ref.placed(shapely.Polygon([(0, 0), (-300, 0.2), (-300, -0.2)]), 20.5, 12.5, angle)
    needle, expected = sc.Polygon(shapely.get_coordinates(region)), ref.signed_distance(region, X, Y)
    assert_close(distances(needle, engine), expected)
    assert_close(distances(sc.Box(0, 0, 1e4, 1e4) - needle, engine), -expected)


@functools.cache
def crowded_tile(name):
    if name == "a star":
        shape, region = sc.Star(8, 8, 6, 3, 1500), ref.star(8, 8, np.tile([6, 3], 1500))
    elif name == "a polygon round a centre":
        shape, region = sc.RegularPolygon(8.5, 8.5, 7, 3000), ref.star(8.5, 8.5, np.full(3000, 7))
    else:
        x, y, turn = np.random.default_rng(0).uniform(1, 15, (3, 600))
        region = ref.union([ref.box(*at, 1, 0.2, angle=angle) for *at, angle in zip(x, y, turn)])
        shape = sc.Box(x, y, 1, 0.2, angle=turn)
    return shape, ref.signed_distance(region, X, Y)


@pytest.mark.parametrize("name", ["a star", "a polygon round a centre", "many draws"])
def test_thousands_of_edges_in_one_tile(name, engine):
    shape, expected = crowded_tile(name)
    assert_close(distances(shape, engine), expected)


def laplacian(values):
    values = values.astype(float)
    return values[:-2, 1:-1] + values[2:, 1:-1] + values[1:-1, :-2] + values[1:-1, 2:] - 4 * values[1:-1, 1:-1]


def test_no_chords_show_beside_an_ellipse_that_is_nearly_a_circle(engine):
    found = distances(sc.Ellipse(512, 512, 150, 150.001), engine, 1024)
    is_near = np.abs(fields.disc(512, 512, 150)(*ref.centres(1024)))[1:-1, 1:-1] < 2
    np.testing.assert_allclose(150 * laplacian(found)[is_near], 1, rtol=0, atol=0.02)


CURVED = {
    "circle": (sc.Circle(64.3, 63.8, 50), fields.disc(64.3, 63.8, 50)),
    "ellipse": (sc.Ellipse(64, 64, 58, 35, angle=0.5), fields.ellipse(64, 64, 58, 35, 0.5)),
    "stretched circle": (sc.Circle(0, 0, 1).scale(40, 55).translate(64, 64), fields.ellipse(64, 64, 40, 55)),
    "path": (sc.Path("M14 64a50 50 0 0 0 100 0a50 50 0 0 0 -100 0z"), fields.disc(64, 64, 50)),
    "ring": (sc.Circle(64, 64, 55) - sc.Circle(64, 64, 30), fields.ring(64, 64, 30, 55)),
    "grown box": (sc.Box(64, 64, 20, 10, angle=0.3).offset(40), fields.box(64, 64, 100, 90, 0.3, 40)),
    "grown ellipse": (sc.Ellipse(64, 64, 40, 25).offset(15), lambda x, y: fields.ellipse(64, 64, 40, 25)(x, y) - 15),
    "shrunk ellipse": (sc.Ellipse(64, 64, 60, 45).offset(-8), lambda x, y: fields.ellipse(64, 64, 60, 45)(x, y) + 8),
}


@pytest.mark.parametrize("name", CURVED)
def test_the_laplacian_beside_a_curve_is_its_curvature(name, engine):
    shape, field = CURVED[name]
    found, expected = distances(shape, engine, 128), field(*ref.centres(128))
    assert_close(found, expected)
    is_near = np.abs(expected[1:-1, 1:-1]) < 4
    # That is 2% of the curvature at a radius of 50.
    np.testing.assert_allclose(laplacian(found)[is_near], laplacian(expected)[is_near], rtol=0, atol=0.0004)


@pytest.mark.parametrize(("width", "height"), [(4000, 20), (20, 4000)])
def test_thousands_of_pixels_from_the_boundary(width, height, engine):
    shape = sc.Ellipse(30, 40, 25, 12, angle=0.4) | sc.Box(-50, -60, 30, 20, angle=1)
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
    expected = np.minimum(fields.ellipse(30, 40, 25, 12, 0.4)(x, y), fields.box(-50, -60, 30, 20, 1)(x, y))
    errors = np.abs(sc.Canvas(width, height).draw(shape).distance(engine=engine) - expected)
    # Past 2,000 px the bound is a few last places of float32.
    assert (errors <= ref.DISTANCE_BOUND * np.maximum(1, expected / 2000)).all()


def test_the_far_corner_of_a_large_canvas(engine):
    shape = sc.Circle(1024, 1024, 1400) - sc.Ellipse(2000, 2010, 9, 4, angle=1)
    x, y = (axis + 1984 for axis in ref.centres(64))
    expected = np.maximum(fields.disc(1024, 1024, 1400)(x, y), -fields.ellipse(2000, 2010, 9, 4, 1)(x, y))
    assert_close(distances(shape, engine, 2048, region=(1984, 1984, 2048, 2048)), expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("across", "down"), [(1, 0.25), (0.1, 1)])
def test_random_trees_on_pixels_that_are_not_square(seed, across, down, engine):
    shape, region, _ = random_case(3, seed)
    extent = (16 - 16 * across, 16 + 16 * across, 16 - 16 * down, 16 + 16 * down)
    found = sc.Canvas(32, 32, extent=extent).draw(shape).distance(engine=engine)[::2, ::2]
    expected = ref.signed_distance(region, 16 + (X[::2, ::2] - 16) * across, 16 - (Y[::2, ::2] - 16) * down)
    assert_close(found, expected)


def test_the_same_bytes_alone_in_a_batch_and_as_a_region(engine):
    x, y = np.random.default_rng(0).uniform(20, 60, (2, 4))
    batch = sc.Canvas(90, 70, batch=4).draw(sc.Star(x, y, 21, 8, [7, 5, 900, 3]) - sc.Ellipse(y, x, 13, 5, angle=x))
    images = batch.circle(y, x, 6).distance(engine=engine)
    assert np.isfinite(images).all()
    for i, image in enumerate(images):
        assert batch[i].distance(engine=engine).tobytes() == image.tobytes()
    for x0, y0, x1, y1 in [(37, 21, 83, 66), (48, 32, 64, 48), (0, 69, 90, 70)]:
        assert batch.distance(region=(x0, y0, x1, y1), engine=engine).tobytes() == images[:, y0:y1, x0:x1].tobytes()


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
    np.testing.assert_allclose(found, expected[5:, 3:30], rtol=0, atol=TOLERANCE / 8)


def test_a_batch_with_empty_and_far_images(engine):
    canvas = sc.Canvas(32, 32, batch=5).circle([9, 5000, 16], 16, [3, 10, 0], image=[0, 2, 3])
    canvas.draw(sc.Box.from_corners(-1e7, -1e7, 1e7, 5e4), image=4)
    found = canvas.distance(engine=engine)
    expected = [np.hypot(X - 9, Y - 16) - 3, X + np.inf, np.hypot(X - 5000, Y - 16) - 10, X + np.inf, Y - 5e4]
    # Far away, float32 has steps wider than the bound.
    np.testing.assert_allclose(found, expected, rtol=2**-23, atol=TOLERANCE)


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
