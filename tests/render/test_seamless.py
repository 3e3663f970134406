"""Each pixel is the true average of the finished scene: by default for up to 8 draws, and always with `True`."""

import functools
import itertools
import operator

import numpy as np
import pytest
import shapely
from scipy.special import ndtr
from shapely import affinity

import sdfcanvas as sc

from support.truth import fields, overlay, pairs, round_numbers
from support.truth import reference as ref
from support.truth.overlay import MODES
from support.truth.reference import SEAMLESS_BOUND

ANGLES = [0, np.pi / 2, np.pi / 4, np.arctan(1 / 2), 1e-3, 0.3, 2]


def by_default(canvas, engine, **options):
    return canvas.render(dtype=np.float32, premultiplied=True, engine=engine, **options)


seamless = functools.partial(by_default, seamless=True)
both_ways = pytest.mark.parametrize("render", [by_default, seamless], ids=["auto", "True"])


def assert_close(found, expected, bound=SEAMLESS_BOUND):
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound)


def scene(draws, background, size=32):
    """A canvas and its true pixels, from draws of (shape, region, colour, blend mode)."""
    canvas = sc.Canvas(size, size, background=background)
    for shape, _, color, mode in draws:
        canvas.draw(shape, fill=color, blend=mode)
    return canvas, overlay.average([draw[1:] for draw in draws], background, size)


def test_hatching_finer_than_a_pixel(engine):
    y = 1 + (np.arange(64) + 0.25) / 64
    assert_close(seamless(sc.Canvas(3, 3).box(1.5, y, 9, 0.3 / 64), engine)[1, 1, 3], 0.3)


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("count", [3, 16, 64])
def test_hatching_at_any_angle(count, angle, engine):
    """The lines do not overlap, so their coverages add up."""
    across = (np.arange(-count, count) + 0.25) / count * 1j * np.exp(1j * angle) + 1.5 + 1.5j
    canvas = sc.Canvas(3, 3).box(across.real, across.imag, 9, 0.3 / count, angle=angle)
    lines = shapely.MultiPolygon([ref.box(at.real, at.imag, 9, 0.3 / count, angle=angle) for at in across])
    assert_close(seamless(canvas, engine)[..., 3], ref.areas(lines, 3))


@pytest.mark.parametrize("angle", ANGLES)
def test_crossed_hatching_hides_its_share(angle, engine):
    at = (np.arange(40) + 0.25) / 40 - 0.5
    canvas = sc.Canvas(3, 3, background="black")
    canvas.draw(sc.Box(0, 0.7 * at, 0.7, 0.7 * 0.3 / 40).rotate(angle).translate(1.5, 1.5), fill=(1.0, 0.0, 0.0))
    canvas.draw(sc.Box(0.7 * at, 0, 0.7 * 0.4 / 40, 0.7).rotate(angle).translate(1.5, 1.5), fill=(0.0, 1.0, 0.0))
    assert_close(seamless(canvas, engine)[1, 1], [0.49 * 0.3 * 0.6, 0.49 * 0.4, 0, 1])


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_the_cracks_between_many_strips_do_not_add_up(alpha, engine):
    x = np.linspace(0, 1, 50_001)
    strips = sc.Canvas(1, 1).draw(sc.Box.from_corners(x[:-1], -2, x[1:], 2), fill=(0.0, 0.0, 0.0, alpha))
    assert_close(seamless(strips, engine)[0, 0, 3], alpha)


def test_many_draws_in_a_pixel_keep_their_order_among_those_that_fill_it(engine):
    x, canvas = (np.arange(100) + 0.5) / 100, sc.Canvas(1, 1, background="black")
    canvas.box(x[:60], 0.5, 0.01, 3, fill=(1.0, 0.0, 0.0)).box(0.5, 0.5, 3, 3, fill=(0.0, 1.0, 0.0, 0.5))
    canvas.box(x[50:], 0.5, 0.01, 3, fill=(0.0, 0.0, 1.0))
    assert_close(seamless(canvas, engine)[0, 0], [0.25, 0.25, 0.5, 1])


def test_a_tiling_shows_no_background(engine):
    points = np.random.default_rng(0).uniform(0, 128, (255, 2))
    triangles = shapely.delaunay_triangles(shapely.MultiPoint([*points, (0, 0), (128, 0), (128, 128), (0, 128)]))
    corners = np.array([triangle.exterior.coords[:3] for triangle in triangles.geoms])
    canvas = sc.Canvas(128, 128, background=1.0).polygon(corners, fill=0.0)
    assert len(corners) >= 500
    assert by_default(canvas, engine, seamless=False)[..., 0].max() > 0.24
    assert by_default(canvas, engine)[..., 0].max() <= ref.CROWD_BOUND
    assert seamless(canvas, engine)[..., 0].max() <= SEAMLESS_BOUND


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("side", [0.1, 0.3, 2.5])
def test_a_translucent_tiling_has_no_gaps_or_overlaps(side, angle, engine):
    at = (np.arange(30) - 14.5) * side
    cells = sc.Box(at, at[:, None], side, side).rotate(angle).translate(16, 16)
    found = seamless(sc.Canvas(32, 32).draw(cells, opacity=0.6), engine)
    assert_close(found[..., 3], 0.6 * ref.areas(ref.box(16, 16, 30 * side, 30 * side, angle=angle)))


@pytest.mark.parametrize("centre", [(16, 16), (10.5, 12.5), (15.3, 16.9)], ids=str)
@pytest.mark.parametrize("count", [4, 9, 120])
def test_the_sectors_of_a_pie_have_their_shares(count, centre, engine):
    edges, colors = np.linspace(0, 2 * np.pi, count + 1), np.random.default_rng(0).random((count, 4))
    canvas = sc.Canvas(32, 32).pie(*centre, 9, edges[:-1], edges[1:], fill=colors)
    shares = np.stack([ref.areas(ref.pie(*centre, 9, *ends)) for ends in itertools.pairwise(edges)], -1)
    assert_close(seamless(canvas, engine), shares @ overlay.premultiplied(colors))


@both_ways
def test_abutting_rings_show_no_background(render, engine):
    radii = np.arange(41) * 0.3
    canvas = sc.Canvas(32, 32).draw(sc.Circle(16, 16, radii[1:]) - sc.Circle(16, 16, radii[:-1]), opacity=0.5)
    assert_close(render(canvas, engine)[..., 3], 0.5 * ref.areas(ref.disc(16, 16, 12)))


@pytest.mark.parametrize("kind", pairs.LEAVES)
@both_ways
def test_a_hidden_draw_leaves_no_fringe(kind, render, engine):
    shape, region = kind(np.random.default_rng(1))
    found = render(sc.Canvas(32, 32, background="black").draw(shape, fill="red").draw(shape, fill="blue"), engine)
    assert_close(found[..., :3], ref.areas(region)[..., None] * [0, 0, 1])


def test_a_stack_of_equal_translucent_discs(engine):
    canvas = sc.Canvas(32, 32).circle(np.full(300, 16.2), 15.9, 5, opacity=0.005)
    assert_close(seamless(canvas, engine)[..., 3], (1 - 0.995**300) * ref.areas(ref.disc(16.2, 15.9, 5)))


def through_a_pixel(rng, kind):
    """A shape with an edge or two in the middle pixel of nine."""
    (x, y), turn, radius = rng.uniform(1, 2, 2), pairs.angle(rng), pairs.size(rng, 0.1, 3)
    beside = x + radius * np.cos(turn), y + radius * np.sin(turn)
    if kind == "lines":
        return sc.Box(x, y, 9, radius / 9, angle=turn), ref.box(x, y, 9, radius / 9, angle=turn)
    if kind in ("level lines", "upright lines"):
        turn = turn / 300 + (kind == "upright lines") * np.pi / 2
        return sc.Box(x, y, 9, radius / 30, angle=turn), ref.box(x, y, 9, radius / 30, angle=turn)
    if kind == "discs":
        return sc.Circle(*beside, radius), ref.disc(*beside, radius)
    if kind == "ellipses":
        return sc.Ellipse(*beside, radius, 0.4, angle=turn), ref.ellipse(*beside, radius, 0.4, turn)
    if kind == "rounded boxes":
        arguments = (*beside, 2 * radius, 0.5)
        return sc.Box(*arguments, corner_radius=0.1, angle=turn), ref.box(*arguments, 0.1, turn)
    if kind == "strokes":
        points = rng.uniform(0.5, 2.5, (3, 2))
        return sc.Stroke(points, 0.1, cap="round"), ref.polyline(points, 0.1, "round")
    shape = sc.Star(x, y, 0.8, 0.3, 3, angle=turn) - sc.Circle(*beside, radius)
    return shape, ref.star(x, y, np.tile([0.8, 0.3], 3), turn) - ref.disc(*beside, radius)


@functools.cache
def crowd(kind, count, mode):
    """Faint enough for the lowest draw to show."""
    rng = np.random.default_rng(count)
    colors = rng.random((count, 4)) * [1, 1, 1, min(10 / count, 1)]
    modes = rng.choice(MODES, count) if mode == "mixed" else [mode] * count
    return scene([(*through_a_pixel(rng, kind), *paint) for paint in zip(colors, modes)], rng.random(4), 3)


CROWDS = [
    *[("lines", count, "normal") for count in (5, 17, 33, 70, 100)],
    *[(kind, 200, "normal") for kind in ("level lines", "upright lines")],
    *[("discs", count, "normal") for count in (12, 40, 130)],
    *[(kind, 24, "mixed") for kind in ("ellipses", "rounded boxes", "strokes", "booleans")],
    *[("lines", 36, mode) for mode in MODES[1:]],
]


@pytest.mark.parametrize(("kind", "count", "mode"), CROWDS)
def test_a_translucent_crowd_in_one_pixel(kind, count, mode, engine):
    canvas, expected = crowd(kind, count, mode)
    assert_close(seamless(canvas, engine), expected)


@pytest.mark.parametrize("mode", [*MODES, "mixed"])
@pytest.mark.parametrize("count", [2, 3, 8])
@pytest.mark.parametrize("kind", ["lines", "discs", "ellipses", "rounded boxes", "strokes", "booleans"])
def test_up_to_eight_draws_in_a_pixel_are_exact_by_default(kind, count, mode, engine):
    canvas, expected = crowd(kind, count, mode)
    assert_close(by_default(canvas, engine), expected)


@functools.cache
def random_scene(seed):
    rng = np.random.default_rng(seed)
    background = rng.random(4)
    canvas, layers = sc.Canvas(32, 32, background=background), []
    for index in range(7):
        fill, stroke = np.minimum(rng.random((2, 4)) + np.array([0, 0, 0, 0.3]), 1)
        mode = rng.choice(MODES) if seed > 1 else "normal"
        if index == 5:
            shape, region = (pairs.star if seed % 2 else pairs.rounded_box)(rng)
            outer, inner = ref.band_edges(region, 0.8, "center")
            canvas.draw(shape, fill=fill, stroke=stroke, stroke_width=0.8, stroke_align="center", blend=mode)
            layers += [(inner, fill, mode), (outer - inner, stroke, mode)]
        else:
            shape, region = pairs.tree(rng, 1 + 2 * (index == 3))
            canvas.draw(shape, fill=fill, blend=mode)
            layers.append((region, fill, mode))
    return canvas, overlay.average(layers, background)


@pytest.mark.parametrize("seed", range(8))
@both_ways
def test_random_scenes(seed, render, engine):
    canvas, expected = random_scene(seed)
    assert_close(render(canvas, engine), expected)


@functools.cache
def round_scene(seed):
    rng = np.random.default_rng(seed)
    shapes = [round_numbers.leaf(rng) for _ in range(6)]
    draws = [(pair.shape, pair.region(), rng.random(4), "normal") for pair in shapes]
    return scene(draws + draws[:2], rng.random(4), round_numbers.SIZE)


@pytest.mark.parametrize("seed", range(12))
@both_ways
def test_round_numbers(seed, render, engine):
    canvas, expected = round_scene(seed)
    assert_close(render(canvas, engine), expected)


@pytest.mark.parametrize("seed", range(6))
def test_an_opaque_scene_is_the_sum_of_its_masks_times_its_colours(seed, engine):
    rng, canvas = np.random.default_rng(seed), sc.Canvas(round_numbers.SIZE, round_numbers.SIZE, background="black")
    colors = rng.random((8, 3))
    for key, color in enumerate(colors):
        shape = round_numbers.leaf(rng).shape if seed % 2 else pairs.leaf(rng, pairs.LEAVES)[0]
        canvas.draw(shape, fill=color, key=key)
    labels = canvas.annotate(engine=engine)
    assert_close(by_default(canvas, engine)[..., :3], np.tensordot(labels.masks(), colors[labels.key], (0, 0)))


def test_boxes_that_meet_in_a_pixel_leave_exactly_their_colour(engine):
    canvas = sc.Canvas(4, 4, background="white").draw(sc.Box.from_corners([-1, 1.5], -1, [1.5, 5], 5), fill="black")
    assert (by_default(canvas, engine) == [0, 0, 0, 1]).all()
    assert_close(by_default(canvas, engine, seamless=False)[:, 1, 0], 0.25)


@pytest.mark.parametrize("antialias", ["linear", "smoothstep", "none"])
def test_other_antialiasing_blends_in_order(antialias, engine):
    canvas, _ = random_scene(0)
    found, in_order = (by_default(canvas, engine, antialias=antialias, seamless=way) for way in ("auto", False))
    np.testing.assert_array_equal(found, in_order)


def test_a_lone_sum_stops_at_full_alpha_only_where_it_lies(engine):
    canvas = sc.Canvas(1, 1, background=(0.0, 0.0, 0.0, 0.5)).box(0, 0.5, 1, 3, fill="white", blend="add")
    assert_close(by_default(canvas, engine)[0, 0], [0.5, 0.5, 0.5, 0.75])


WAVE = np.c_[15.3 + 0.8 * np.sin(np.linspace(0, 900, 9000)), np.linspace(-1, 33, 9000)]
TEETH = np.arange(12) * 2.5 + 1.25


@both_ways
@pytest.mark.parametrize(
    ("shape", "region"),
    [
        (sc.Circle(-384.7, 16, 400), ref.disc(-384.7, 16, 400)),
        (sc.Circle(-1984.7, 16, 2000), ref.disc(-1984.7, 16, 2000)),
        (sc.Box(9, 14, 380, 9, corner_radius=3, angle=1), ref.box(9, 14, 380, 9, 3, 1)),
        (
            sc.Box(8, 14, 9, 9, corner_radius=3).scale(2, 1),
            affinity.scale(ref.box(8, 14, 9, 9, 3), 2, 1, origin=(0, 0)),
        ),
        (sc.Box(9, 14, 9, 7, corner_radius=2, angle=0.3).scale(-1, 1).translate(25, 0), ref.box(16, 14, 9, 7, 2, -0.3)),
        (sc.Polygon([(-1, -1), *WAVE, (-1, 33)]), shapely.Polygon([(-1, -1), *WAVE, (-1, 33)])),
        (
            functools.reduce(operator.xor, sc.Box(TEETH, 16.3, 6.2, 20.1, angle=0.2)),
            functools.reduce(operator.xor, [ref.box(x, 16.3, 6.2, 20.1, angle=0.2) for x in TEETH]),
        ),
    ],
    ids=["large disc", "huge disc", "long box", "squashed box", "mirrored box", "long polygon", "many leaves"],
)
def test_a_shape_on_any_route_meets_its_complement(shape, region, render, engine):
    canvas = (
        sc.Canvas(32, 32, background="white").draw(shape, fill="red").draw(sc.Box(16, 16, 40, 40) - shape, fill="blue")
    )
    share = ref.areas(region)
    assert_close(render(canvas, engine)[..., :3], np.dstack([share, 0 * share, 1 - share]))


def halves(canvas, **paint):
    """Two draws that abut along a slanting line, and cover the canvas."""
    rings = [[(-2, -2), (11.3, -2), (20.4, 34), (-2, 34)], [(11.3, -2), (34, -2), (34, 34), (20.4, 34)]]
    return canvas.polygon(rings, **paint)


@pytest.mark.parametrize(
    "paint",
    [
        sc.Texture(np.full((4, 4, 3), 0.25, np.float32)),
        sc.LinearGradient(0, 0, 32, 0, [0.25, 0.25]),
        sc.DistanceGradient([-8, 2], [0.25, 0.25]),
    ],
    ids=["texture", "gradient", "distance gradient"],
)
@pytest.mark.parametrize("options", [{}, {"region": (13, 5, 19, 30)}, {"scale": 3}, {"blur": 1}], ids=str)
def test_any_paint_leaves_no_seam(paint, options, engine):
    found = by_default(halves(sc.Canvas(32, 32, background="white"), fill=paint), engine, **options)
    assert_close(found[4:-4, 2:-2, :3] if "blur" not in options else found[6:-6, 6:-6, :3], 0.25)


def test_clips_that_abut_leave_no_seam(engine):
    canvas, disc = sc.Canvas(32, 32, background="white"), sc.Ellipse(15.2, 16.3, 9, 5, angle=0.3)
    canvas.box(16, 16, 40, 40, fill="black", clip=disc).box(
        16, 16, 40, 40, fill="black", clip=sc.Box(16, 16, 50, 50) - disc
    )
    assert_close(by_default(canvas, engine)[..., :3], 0)


def test_copies_on_a_periodic_canvas_leave_no_seam(engine):
    canvas = sc.Canvas(32, 32, background="white", wrap=True).box([0.3, 16.3], [[5.6], [21.6]], 16, 16, fill="black")
    assert_close(by_default(canvas, engine)[..., :3], 0)


@pytest.mark.parametrize("others", [0, 300])
def test_a_seam_over_a_picture_shows_that_picture(others, engine):
    """The other draws are many, in one pixel of the same tile."""
    picture = np.random.default_rng(0).random((16, 16, 3), np.float32)
    canvas = sc.Canvas.from_array(picture).draw(
        sc.Box.from_corners([2, 5.5], 2, [5.5, 9], 9), fill="black", opacity=0.5
    )
    found = by_default(canvas.circle(np.full(others, 14.5), 14.5, 0.3, opacity=0.1), engine)
    assert_close(found[2:9, 2:9, :3], picture[2:9, 2:9] / 2)


@pytest.mark.parametrize("layout", ["hwc", "chw"])
@pytest.mark.parametrize("channels", ["rgba", "rgb", "gray"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16])
def test_every_format_gets_the_mended_pixels(dtype, channels, layout, engine):
    canvas = sc.Canvas(32, 32, background="white", batch=3)
    canvas.draw(sc.Box.from_corners([[-1, 5.5, 6.25]] * 3, -1, [[5.5, 6.25, 33]], 33), fill="black")
    found = canvas.render(dtype=dtype, channels=channels, layout=layout, engine=engine)
    blank = sc.Canvas(32, 32, background="black", batch=3).render(dtype=dtype, channels=channels, layout=layout)
    np.testing.assert_array_equal(found, blank)


@functools.cache
def with_soft_draws(feathered):
    """A gradient has one colour in a pixel, and a feathered draw one alpha."""
    (x, y), edges = ref.centres(), np.linspace(0.2, 0.2 + 2 * np.pi, 8)
    canvas, layers = sc.Canvas(32, 32, background="white"), []
    distance = fields.box(16, 17, 19, 12, 0.4)
    ramps = {
        sc.LinearGradient(0, 0, 32, 0, ["red", "blue"]): x / 32,
        sc.RadialGradient(16, 16, 24, ["red", "blue"]): np.hypot(x - 16, y - 16) / 24,
    }
    for index, ends in enumerate(itertools.pairwise(edges)):
        gradient, along = list(ramps.items())[index % 2]
        canvas.pie(16.3, 15.6, 13, *ends, fill=gradient, opacity=0.8)
        layers.append((ref.pie(16.3, 15.6, 13, *ends), np.dstack([1 - along, 0 * x, along, 0 * x + 0.8]), "normal"))
        if index == 3 and feathered:
            canvas.circle(14, 15, 6, fill="lime", opacity=0.25, feather=2)
            alpha = 0.25 * fields.pixel_means(lambda d: ndtr(-d / 2), fields.disc(14, 15, 6), 89)
            layers.append((shapely.box(-1, -1, 33, 33), np.dstack([0 * x, 0 * x + 1, 0 * x, alpha]), "normal"))
    canvas.box(16, 17, 19, 12, angle=0.4, fill=sc.DistanceGradient([-8, 2], ["black", "white"]), blend="multiply")
    layers.append(
        (ref.box(16, 17, 19, 12, angle=0.4), np.dstack([(distance(x, y) + 8) / 10] * 3 + [0 * x + 1]), "multiply")
    )
    return canvas, overlay.average(layers, [1, 1, 1, 1])


@pytest.mark.parametrize("feathered", [False, True])
@both_ways
def test_gradients_and_feathers_among_the_draws(feathered, render, engine):
    canvas, expected = with_soft_draws(feathered)
    assert_close(render(canvas, engine), expected, SEAMLESS_BOUND + feathered * 0.25 * ref.LOOSE_BOUND)


def test_only_pixels_that_two_edges_cross_change(engine):
    canvas = sc.Canvas(32, 32, background="white").circle([10, 20], 16, 8, fill=["#f008", "#00f8"])
    shares = [ref.areas(ref.disc(x, 16, 8)) for x in (10, 20)]
    lone = (shares[0] % 1 == 0) | (shares[1] % 1 == 0)
    np.testing.assert_array_equal(by_default(canvas, engine)[lone], by_default(canvas, engine, seamless=False)[lone])


@both_ways
def test_the_same_bytes_alone_beside_a_crowded_image_and_as_a_region(render, engine):
    rng, batch = np.random.default_rng(0), sc.Canvas(50, 40, batch=3, background="tan")
    x, y = rng.uniform(8, 36, (2, 3, 6))
    batch.draw(sc.Star(x, y, 12, 5) - sc.Circle(y, x, 6), fill=rng.random((3, 6, 4)), stroke="navy")
    x, y, turn = rng.uniform(20, 22, (3, 200))
    batch.box(x, y, 7, 0.2, angle=turn * 3, fill=rng.random((200, 4)), image=np.ones(200, int))
    images = render(batch, engine)
    assert (images != by_default(batch, engine, seamless=False)).any((1, 2, 3)).all()
    for i, image in enumerate(images):
        assert render(batch[i], engine).tobytes() == image.tobytes()
    for x0, y0, x1, y1 in [(21, 13, 47, 38), (16, 16, 32, 32), (0, 33, 50, 34)]:
        assert render(batch, engine, region=(x0, y0, x1, y1)).tobytes() == images[:, y0:y1, x0:x1].tobytes()
