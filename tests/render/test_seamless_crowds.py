"""By default, a pixel with the edges of more than 8 draws is sampled if they are opaque, and else blended in order."""

import functools

import numpy as np
import pytest
import shapely

import sdfcanvas as sc
from sdfcanvas import _native

from support.truth import overlay
from support.truth import reference as ref
from support.truth.reference import CROWD_BOUND, SEAMLESS_BOUND

ANGLES = [0, np.pi / 2, np.pi / 4, np.arctan(1 / 2), 1e-3, 1 / 128, 0.3]


def pixels(canvas, engine, **options):
    return canvas.render(dtype=np.float32, premultiplied=True, engine=engine, **options)


def assert_close(found, expected, bound=CROWD_BOUND):
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound)


def black_or_white(rng, count):
    """The colours that show errors most."""
    return np.c_[rng.integers(0, 2, (count, 3)), np.ones(count)]


def grid_mesh(cells, width, height):
    x, y = np.meshgrid(np.linspace(0, width, cells * width + 1), np.linspace(0, height, cells * height + 1))
    points = np.dstack([x, y])
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([np.stack([a, b, c], 2), np.stack([a, c, d], 2)], 2).reshape(-1, 3, 2)


@functools.cache
def mesh(kind, per_pixel, size=3):
    """Triangles in random order, their colours, and the true pixels."""
    rng = np.random.default_rng(per_pixel)
    if kind == "grid":
        corners = grid_mesh(round((per_pixel / 2) ** 0.5), size, size)
    else:
        points = [*rng.uniform(0, size, (per_pixel * size**2 // 2, 2)), (0, 0), (size, 0), (size, size), (0, size)]
        corners = shapely.get_coordinates(shapely.delaunay_triangles(shapely.MultiPoint(points))).reshape(-1, 4, 2)[
            :, :3
        ]
    colors = black_or_white(rng, len(corners))
    # Stripes, which regular samples would alias.
    colors[:, :2] = np.floor(corners.mean(1) * (per_pixel / 2) ** 0.5) % 2
    y, x = np.mgrid[:size, :size, :1][:2]
    shares = shapely.area(shapely.intersection(shapely.box(x, y, x + 1, y + 1), shapely.polygons(corners)))
    order = rng.permutation(len(corners))
    return corners[order], colors[order], shares @ colors


@pytest.mark.parametrize("per_pixel", [8, 18, 32, 128, 512, 1000])
@pytest.mark.parametrize("kind", ["grid", "random"])
def test_an_opaque_mesh_has_its_average_and_no_seams(kind, per_pixel, engine):
    corners, colors, expected = mesh(kind, per_pixel)
    found = pixels(sc.Canvas(3, 3).polygon(corners, fill=colors), engine)
    assert_close(found, expected)
    assert_close(found[..., 3], 1, 0.001)


def test_a_shader_samples_a_mesh_itself(engine):
    corners, colors, _ = mesh("random", 18)
    _native._routes()
    pixels(sc.Canvas(3, 3).polygon(corners, fill=colors), engine)
    assert dict(_native._routes())["crowded"] == 0


@pytest.mark.parametrize("centre", [(8, 8), (8.5, 8.5), (7.3, 8.9)], ids=str)
@pytest.mark.parametrize("count", [36, 360])
def test_the_middle_of_a_siemens_star(count, centre, engine):
    edges = np.linspace(0, 2 * np.pi, 2 * count + 1)
    canvas = sc.Canvas(16, 16, background="white").pie(*centre, 7, edges[:-1:2], edges[1::2], fill="black")
    shares = sum(ref.areas(ref.pie(*centre, 7, *ends), 16) for ends in zip(edges[:-1:2], edges[1::2]))
    assert_close(pixels(canvas, engine)[..., 0], 1 - shares)


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("count", [16, 64, 128])
def test_opaque_hatching(count, angle, engine):
    across = (np.arange(-count, count) + 0.25) / count * 1j * np.exp(1j * angle) + 1.5 + 1.5j
    canvas = sc.Canvas(3, 3).box(across.real, across.imag, 9, 0.3 / count, angle=angle)
    lines = shapely.MultiPolygon([ref.box(at.real, at.imag, 9, 0.3 / count, angle=angle) for at in across])
    assert_close(pixels(canvas, engine)[..., 3], ref.areas(lines, 3))


def one_of_many(kind, count, x, y, turn):
    size = 4 / count**0.5
    points = np.array([x, y]) + size * np.array([(-1, -1), (1, 0.9), (0.8, -1), (-1, 1)])
    return {
        "discs": lambda: (sc.Circle(x, y, size / 2), ref.disc(x, y, size / 2)),
        "row of discs": lambda: (sc.Circle(x, 4.4, 3), ref.disc(x, 4.4, 3)),
        "copies": lambda: (sc.Ellipse(1.4, 1.6, 1.2, 0.7, angle=0.3), ref.ellipse(1.4, 1.6, 1.2, 0.7, 0.3)),
        "lines": lambda: (sc.Box(x, y, 9, 3 / count, angle=turn), ref.box(x, y, 9, 3 / count, angle=turn)),
        "loops": lambda: (sc.Stroke(points, size / 4), ref.polyline(points, size / 4)),
    }[kind]()


@functools.cache
def overlapping(kind, count):
    rng = np.random.default_rng(count)
    canvas, layers, size = sc.Canvas(3, 3, background=(0.0, 0.0, 0.0, 0.5)), [], 4 / count**0.5
    for (x, y), turn, color in zip(rng.uniform(0, 3, (count, 2)), rng.uniform(0, 7, count), black_or_white(rng, count)):
        if kind == "stroked discs":
            inner = (*color[2::-1], rng.choice([0, 1]))
            canvas.circle(x, y, size, fill=inner, stroke=color, stroke_width=size / 4)
            ring = ref.disc(x, y, size), ref.disc(x, y, 0.75 * size)
            layers += [(ring[0] - ring[1], color, "normal"), (ring[1], inner, "normal")]
            continue
        shape, region = one_of_many(kind, count, x, y, turn)
        canvas.draw(shape, fill=color)
        layers.append((region, color, "normal"))
    return canvas, overlay.average(layers, (0, 0, 0, 0.5), 3)


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        *[(kind, 40) for kind in ("discs", "row of discs", "copies", "lines", "loops", "stroked discs")],
        *[("discs", 400), ("lines", 150)],
    ],
)
def test_opaque_draws_that_overlap(kind, count, engine):
    canvas, expected = overlapping(kind, count)
    assert_close(pixels(canvas, engine), expected)


@pytest.mark.parametrize("mode", overlay.MODES)
def test_a_mesh_keeps_its_average_under_a_translucent_draw(mode, engine):
    (corners, colors, _), wash = mesh("random", 18), np.array([0.2, 0.9, 0.5, 0.6])
    canvas = sc.Canvas(3, 3).polygon(corners, fill=colors).box(1.5, 1.5, 5, 5, fill=wash, blend=mode)
    expected = overlay.w3c(mode, mesh("random", 18)[2], wash)
    assert_close(pixels(canvas, engine), expected)


def test_a_mesh_of_opaque_textures_has_no_seams(engine):
    canvas = sc.Canvas(3, 3, background="white")
    canvas.polygon(mesh("random", 32)[0], fill=sc.Texture(np.full((4, 4, 3), 0.25, np.float32)))
    assert_close(pixels(canvas, engine)[..., :3], 0.25, 0.001)


@pytest.mark.parametrize("count", [8, 9, 300])
def test_more_than_eight_translucent_draws_are_blended_in_order(count, engine):
    alpha = 2 / count
    canvas = sc.Canvas(1, 1).box(np.zeros(count), 0.5, 1, 3, opacity=alpha)
    expected = 0.5 * (1 - (1 - alpha) ** count) if count <= 8 else 1 - (1 - alpha / 2) ** count
    assert_close(pixels(canvas, engine)[0, 0, 3], expected, SEAMLESS_BOUND)


def test_draws_that_are_hidden_or_clear_make_no_crowd(engine):
    canvas = sc.Canvas(2, 1).box(np.zeros(20), 0.5, 1, 3, opacity=0.5).box(0, 0.5, 2.5, 3, fill="white")
    canvas.box(np.zeros(20), 0.5, 1, 3, opacity=0).box([0, 1], 0.5, 1, 3, fill="black", opacity=0.5)
    assert_close(pixels(canvas, engine)[0, 0, 0], 0.5, SEAMLESS_BOUND)


@pytest.mark.parametrize("count", [200, 5000])
@pytest.mark.parametrize("blend", ["normal", "add", "multiply"])
def test_a_seam_under_many_draws_that_fill_its_pixel(count, blend, engine):
    canvas = sc.Canvas(1, 1, background="white").box([0, 1], 0.5, 1, 3, fill=0.5)
    canvas.box(np.full(count, 0.5), 0.5, 3, 3, fill=0.25, opacity=1 / count, blend=blend)
    kept = (1 - 1 / count) ** count
    expected = {"normal": 0.25 + 0.25 * kept, "add": 0.75, "multiply": 0.5 * (1 - 0.75 / count) ** count}[blend]
    assert_close(pixels(canvas, engine)[0, 0, 0], expected, SEAMLESS_BOUND)


def test_a_crowd_has_the_same_bytes_alone_in_a_batch_and_as_a_region(engine):
    rng, batch = np.random.default_rng(0), sc.Canvas(40, 20, batch=2, background="tan")
    x, y = rng.uniform(12, 20, (2, 2, 600))
    images = pixels(batch.circle(x, y, 0.5, fill=rng.random((2, 600, 3))), engine)
    assert pixels(batch[1], engine).tobytes() == images[1].tobytes()
    assert pixels(batch, engine, region=(15, 13, 19, 17)).tobytes() == images[:, 13:17, 15:19].tobytes()


@pytest.mark.parametrize(("width", "height", "images"), [(1024, 1024, 1), (32768, 16, 1), (256, 256, 16)])
def test_seams_between_draws_that_are_a_million_apart(width, height, images):
    """Their records do not fit in memory together. Each pixel's left half comes long before its right half."""
    y, x = np.mgrid[:height, :width].reshape(2, -1)
    canvas = sc.Canvas(width, height, background="white", batch=images)
    for left in 0.25, 0.75:
        canvas.box(np.broadcast_to(x + left, (images, len(x))), y[None] + 0.5, 0.5, 1, fill="black")
    assert canvas.render(channels="gray", engine="cpu").max() == 0


@pytest.mark.parametrize("picture", [False, True])
def test_a_gpu_mends_the_seams_of_several_draw_lists(picture, engine):
    y, x = np.mgrid[:448, :448].reshape(2, -1)
    canvas = sc.Canvas.from_array(np.ones((448, 448, 3))) if picture else sc.Canvas(448, 448, background="white")
    for left in 0.25, 0.75:
        canvas.box(x + left, y + 0.5, 0.5, 1, fill="black", opacity=0.5)
    assert_close(pixels(canvas, engine)[..., 0], 0.5, SEAMLESS_BOUND)


def test_a_tile_with_more_draws_than_fit_in_memory_is_refused_only_if_it_must_be_exact():
    x = np.random.default_rng(0).uniform(2, 14, (2, 3_000_000))
    canvas = sc.Canvas(16, 16, background="white").circle(*x, 0.4, fill="black").box([0, 1], 0.5, 1, 1, fill="black")
    found = pixels(canvas, "cpu")[..., 0]
    assert_close([found[0, 0], found[3:13, 3:13].max(), 1 - found[15].min()], 0, SEAMLESS_BOUND)
    with pytest.raises(ValueError, match="seamless=True supports up to about"):
        pixels(canvas, "cpu", seamless=True)
