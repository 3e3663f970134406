"""Periodic canvases, against shapely's union of a shape's copies."""

import pickle

import numpy as np
import pytest
import shapely
from shapely.affinity import translate

import sdfcanvas as sc

from support.truth import gaussians
from support.truth import reference as ref

W, H = 24, 20
X, Y = np.meshgrid(np.arange(W) + 0.5, np.arange(H) + 0.5)
WRAPS = [True, "x", "y"]
TRIANGLE = [(-5.5, 3), (9, -6.25), (4, 8)]
BAND = [(0, 0), (24, 20), (24, 26), (0, 6)]
with ref.finer(0.25):
    CASES = {
        "disc on a corner": (sc.Circle(0, 0, 5), ref.disc(0, 0, 5)),
        "dot on a side": (sc.Circle(24, 7.3, 0.4), ref.disc(24, 7.3, 0.4)),
        "disc that meets itself": (sc.Circle(7.2, 3.1, 12.5), ref.disc(7.2, 3.1, 12.5)),
        "stripe of one period": (sc.Box(12, 1, 24, 5), shapely.box(0, -1.5, 24, 3.5)),
        "stripe off the grid": (sc.Box(3.3, 9, 24, 5), shapely.box(-8.7, 6.5, 15.3, 11.5)),
        "long line": (sc.Line(-20, -3, 41, 9, 1.5), ref.line(-20, -3, 41, 9, 1.5)),
        "band that joins its copies": (sc.Polygon(BAND), shapely.Polygon(BAND)),
        "triangle": (sc.Polygon(TRIANGLE), shapely.Polygon(TRIANGLE)),
        "frame": (sc.Box(1, 2, 30, 9) - sc.Box(20, 2, 20, 3), ref.box(1, 2, 30, 9) - ref.box(20, 2, 20, 3)),
    }


def periodic(region, wrap=True, reach=3):
    columns, rows = (range(-reach, reach + 1) if wrap in (True, axis) else [0] for axis in "xy")
    copies = np.array([translate(region, i * W, j * H) for i in columns for j in rows])
    return ref.union(copies[shapely.intersects(copies, shapely.box(-W, -H, 2 * W, 2 * H))])


def alpha(canvas, engine, **options):
    return canvas.render(dtype=np.float32, channels="alpha", engine=engine, **options)


def folded(light):
    """Adds up the cells of a picture of three by three."""
    return light[: 3 * H, : 3 * W].reshape(3, H, 3, W).sum((0, 2))


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize("name", CASES)
def test_a_draw_covers_the_union_of_its_copies_once(name, wrap, engine):
    shape, region = CASES[name]
    canvas, whole = sc.Canvas(W, H, wrap=wrap).draw(shape, opacity=0.5), periodic(region, wrap)
    ref.assert_covers(2 * alpha(canvas, engine), whole)
    ref.assert_covers(canvas.annotate().field(1), whole)
    found = canvas.distance(engine=engine)
    np.testing.assert_allclose(found, ref.signed_distance(whole, X, Y), atol=ref.DISTANCE_BOUND)
    clear = abs(found) > 0.01
    assert np.array_equal(canvas.annotate(engine=engine).instances[clear], found[clear] < 0)


@pytest.mark.parametrize("align", ["inside", "center", "outside"])
@pytest.mark.parametrize("name", ["stripe of one period", "band that joins its copies", "triangle", "frame"])
def test_a_stroke_follows_that_union(name, align, engine):
    shape, region = CASES[name]
    canvas = sc.Canvas(W, H, wrap=True).draw(shape, fill=None, stroke="white", stroke_width=1.5, stroke_align=align)
    outer, inner = ref.band_edges(periodic(region), 1.5, align)
    ref.assert_covers(alpha(canvas, engine), outer - inner)
    ref.assert_covers(canvas.annotate().field(1), outer - inner)


@pytest.mark.parametrize("name", ["disc on a corner", "long line"])
def test_a_clip_wraps_too(name, engine):
    shape, region = CASES[name]
    canvas = sc.Canvas(W, H, wrap=True).draw(shape, clip=sc.Polygon(TRIANGLE).translate(W, 2 * H))
    both = periodic(region) & periodic(shapely.Polygon(TRIANGLE))
    ref.assert_covers(alpha(canvas, engine), both)
    ref.assert_covers(canvas.annotate().field(1), both)
    np.testing.assert_allclose(canvas.distance(engine=engine), ref.signed_distance(both, X, Y), atol=1e-3)


def test_it_wraps_in_other_units_at_any_scale_and_from_far_away(engine):
    canvas = sc.Canvas(W, H, extent=(5e5, 5e5 + 240, 4e6, 4e6 + 100), wrap=True)
    canvas.box(5e5 - 240 * 1000, 4e6 + 100 * 777, 50, 15)
    whole = periodic(shapely.box(-2.5, -1.5, 2.5, 1.5))
    ref.assert_covers(alpha(canvas, engine), whole)
    enlarged = shapely.transform(whole, lambda points: 3 * points)
    ref.assert_covers(alpha(canvas, engine, scale=3, region=(60, 50, 72, 60)), enlarged, origin=(60, 50))
    in_units = shapely.transform(whole, lambda points: points * (10, 5))
    np.testing.assert_allclose(canvas.distance(engine=engine), ref.signed_distance(in_units, 10 * X, 5 * Y), atol=0.01)


def test_a_cell_smaller_than_a_tile(engine):
    canvas = sc.Canvas(3, 2, wrap=True).circle(0, 0, 0.5)
    whole = ref.union([ref.disc(x, y, 0.5) for x in (0, 3) for y in (0, 2)])
    ref.assert_covers(alpha(canvas, engine), whole)
    np.testing.assert_allclose(
        canvas.distance(engine=engine), ref.signed_distance(whole, X[:2, :3], Y[:2, :3]), atol=1e-3
    )


def test_distance_is_infinite_where_there_is_no_boundary(engine):
    canvas = sc.Canvas(W, H, wrap=True)
    assert (canvas.distance(engine=engine) == np.inf).all()
    assert (canvas.box(12, 10, W, H).distance(engine=engine) == -np.inf).all()


def test_distance_finds_a_far_boundary_along_the_axis_that_does_not_wrap(engine):
    found = sc.Canvas(W, H, wrap="x").draw(sc.Box.from_corners(0, -900, W, 2000)).distance(engine=engine)
    np.testing.assert_allclose(found, -900 - Y, atol=ref.DISTANCE_BOUND)


@pytest.mark.parametrize("width", [6, 22])
def test_a_blur_keeps_its_light(width, engine):
    expected = folded(gaussians.of_box(W + 1 - width / 2, H - 3, W + 1 + width / 2, H + 2, 1.5, 3 * W))
    of_draw = alpha(sc.Canvas(W, H, wrap=True).box(1, -0.5, width, 5, blur=1.5), engine)
    np.testing.assert_allclose(of_draw, expected, atol=0.002)
    of_picture = alpha(sc.Canvas(W, H, wrap=True).box(1, -0.5, width, 5), engine, blur=1.5)
    np.testing.assert_allclose(of_picture, expected, atol=0.005)


def test_a_blur_wraps_the_pixels_that_a_canvas_starts_from(engine):
    pixels = np.zeros((H, W), np.float32)
    pixels[:2, -3:] = 1
    found = sc.Canvas.from_array(pixels, wrap=True).render(dtype=np.float32, blur=2, engine=engine)[..., 0]
    np.testing.assert_allclose(found, folded(gaussians.of_box(2 * W - 3, H, 2 * W, H + 2, 2, 3 * W)), atol=0.005)


@pytest.mark.parametrize("width", [10, W, 40])
def test_a_gradient_is_that_of_the_nearest_copy(width, engine):
    ramp = sc.LinearGradient(-12, 0, 12, 0, ["black", "white"])
    found = sc.Canvas(W, H, wrap=True).box(0, 0, width, 8, fill=ramp).render(dtype=np.float32, engine=engine)
    ref.assert_covers(found[..., 3], periodic(shapely.box(-width / 2, -4, width / 2, 4)))
    inside = found[..., 3] > 0.5
    np.testing.assert_allclose(found[inside, 0], ((X + 12) % W / W)[inside], atol=1e-4)


def test_a_distance_gradient_and_a_feather_see_no_joints(engine):
    stripe = sc.Box(5, 0, W, 16)
    depth = sc.DistanceGradient([-8, 0], ["white", "black"])
    found = sc.Canvas(W, H, wrap=True).draw(stripe, fill=depth).render(dtype=np.float32, engine=engine)
    inside = np.minimum(Y, H - Y) < 8
    np.testing.assert_allclose(found[inside, 0], 1 - np.minimum(Y, H - Y)[inside] / 8, atol=1e-3)
    soft = alpha(sc.Canvas(W, H, wrap="x").draw(stripe, feather=2), engine)
    np.testing.assert_allclose(soft, alpha(sc.Canvas(W, H).box(5, 0, 500, 16, feather=2), engine), atol=0.002)


def test_text_and_textures_come_in_on_the_other_side(engine):
    texture = sc.Texture(np.random.default_rng(0).random((5, 7, 3)))

    def drawn(x, y):
        canvas = sc.Canvas(64, 48, wrap=True).circle(x, y, 9, fill=texture.translate(x, y))
        return canvas.text("Ag", x, y, 14, fill="red").render(dtype=np.float32, engine=engine)

    np.testing.assert_allclose(drawn(60, 2), np.roll(drawn(30, 22), (-20, 30), (0, 1)), atol=3e-4)


def test_many_dots_on_a_large_canvas_keep_their_light_and_their_labels(engine):
    x, y = np.random.default_rng(2).uniform(-3000, 6000, (2, 20_000))
    canvas = sc.Canvas(1500, 3000, wrap=True).circle(x, y, 3, fill="white", blend="add")
    light = canvas.render(dtype=np.float32, engine=engine)
    assert (light[..., 0] * light[..., 3]).sum(dtype=float) == pytest.approx(20_000 * 9 * np.pi, rel=1e-6)
    np.testing.assert_allclose(canvas.annotate().sum(np.ones((3000, 1500)), visible=False), 9 * np.pi, rtol=1e-6)


def test_an_object_is_one_row_and_is_cut_only_where_the_canvas_does_not_wrap():
    def annotated(wrap, **options):
        return sc.Canvas(W, H, wrap=wrap).box(1, 1, 4, 8).box(12, 10, 100, 2).annotate(**options)

    np.testing.assert_allclose(annotated(True).area, [32, 2 * W])
    np.testing.assert_allclose(annotated(True).box, [[0, 0, W, H], [0, 9, W, 11]], atol=1e-6)
    assert annotated(True).truncation.tolist() == [0, 0]
    np.testing.assert_allclose(annotated("x").truncation, [3 / 8, 0])
    np.testing.assert_allclose(annotated("y").truncation, [1 / 4, 0.76])
    np.testing.assert_allclose(annotated(True, region=(0, 0, 12, H)).truncation, [1 / 4, 1 / 2])


@pytest.mark.parametrize(("given", "kept"), [(False, False), (np.True_, True), ("x", "x"), ("Y", "y")])
def test_the_setting_is_kept(given, kept):
    batch = sc.Canvas(W, H, batch=2, wrap=given)
    for canvas in (batch, batch[0], batch.copy(), pickle.loads(pickle.dumps(batch))):
        assert canvas.wrap == kept and type(canvas.wrap) is type(kept)


def test_wrong_settings_and_too_many_copies_are_refused():
    with pytest.raises(ValueError, match='wrap must be True, False, "x" or "y", not "z"'):
        sc.Canvas(W, H, wrap="z")
    with pytest.raises(TypeError, match="wrap must be"):
        sc.Canvas(W, H, wrap=(True, False))
    huge = sc.Canvas(W, H, wrap=True).circle(0, 0, 1e5)
    for use in (huge.render, huge.distance, lambda: huge.annotate().area):
        with pytest.raises(ValueError, match="limit of 4096 periods"):
            use()
