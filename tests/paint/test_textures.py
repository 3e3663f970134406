"""A texture's pixels are those that SciPy samples, or the mean of the texels under each."""

import pickle

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import sdfcanvas as sc
from sdfcanvas._native import _uploaded_bytes

from support.truth import reference as ref

MODES = {"repeat": "grid-wrap", "mirror": "reflect", "clamp": "nearest", "none": "grid-constant"}
RNG = np.random.default_rng(0)
RGBA = RNG.random((7, 5, 4)).astype(np.float32)
EVERYWHERE = sc.Box(0, 0, 1e6, 1e6)


def pixels(canvas, engine, **options):
    return canvas.render(dtype=np.float32, premultiplied=True, engine=engine, **options)


def filled(texture, engine, size=(40, 24), **options):
    return pixels(sc.Canvas(*size, **options).draw(EVERYWHERE, fill=texture), engine)


def premultiplied(image):
    return np.concatenate([image[..., :3] * image[..., 3:], image[..., 3:]], -1)


def matrix(angle, sx, sy, dx, dy):
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos * sx, -sin * sy, dx], [sin * sx, cos * sy, dy], [0, 0, 1]])


def sampled(image, to_pixels, wrap="repeat", order=1, size=(40, 24)):
    x, y = np.meshgrid(np.arange(size[0]) + 0.5, np.arange(size[1]) + 0.5)
    u, v, _ = np.einsum("ij,jhw->ihw", np.linalg.inv(to_pixels), [x, y, np.ones_like(x)])
    planes = np.moveaxis(premultiplied(image.astype(float)), -1, 0)
    return np.dstack(
        [ndimage.map_coordinates(plane, [v - 0.5, u - 0.5], order=order, mode=MODES[wrap]) for plane in planes]
    )


@pytest.mark.parametrize("wrap", MODES)
@pytest.mark.parametrize(("filter", "order"), [("linear", 1), ("nearest", 0)])
def test_sampling_is_scipys(wrap, filter, order, engine):
    for moved in matrix(0, 1, 1, 3.3, 2.1), matrix(0.7, 1, 1, 20.1, 4.2), matrix(-2, 3.1, -1.7, 15.3, 11.2):
        found = filled(sc.Texture(RGBA, wrap=wrap, filter=filter).transform(moved), engine)
        np.testing.assert_allclose(found, sampled(RGBA, moved, wrap, order), atol=1e-5)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
@pytest.mark.parametrize("linear_light", [False, True])
def test_an_unmoved_texture_is_its_pixels(dtype, channels, linear_light, engine):
    full = np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1
    image = (np.random.default_rng(1).uniform(0.1, 1, (24, 40, *channels)) * full).astype(dtype)
    canvas = sc.Canvas(40, 24, linear_light=linear_light).draw(EVERYWHERE, fill=sc.Texture(image))
    values = np.dstack([image.reshape(24, 40, -1) / full, np.ones((24, 40))])
    expected = values[..., {2: [0, 0, 0, 1], 3: [0, 0, 0, 1]}.get(values.shape[-1], [0, 1, 2, 3])]
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(canvas)).render(dtype=np.float32, engine=engine), expected, atol=3e-6
    )


def test_linear_light_is_decoded_before_it_is_mixed(engine):
    for image in np.array([[0, 255]], np.uint8), np.array([[0.0, 1.0]]), np.tile([0.0, 1.0], (1, 64)):
        texture = sc.Texture(image).scale(1 / image.shape[1])
        np.testing.assert_allclose(
            filled(texture, engine, linear_light=True)[..., 0], 1.055 * 0.5 ** (1 / 2.4) - 0.055, atol=1e-5
        )


@pytest.mark.parametrize("shrink", [(2, 2), (3, 3), (1, 5), (8, 7), (16, 16), (64, 2), (24, 12)], ids=str)
def test_a_shrunk_texture_is_the_mean_of_its_texels(shrink, engine):
    image = np.random.default_rng(2).random((6 * shrink[1], 10 * shrink[0], 4))
    expected = premultiplied(image).reshape(6, shrink[1], 10, shrink[0], 4).mean((1, 3))
    found = filled(sc.Texture(image).scale(1 / shrink[0], 1 / shrink[1]), engine, (20, 12))
    np.testing.assert_allclose(found, np.tile(expected, (2, 2, 1)), atol=1e-5)


def test_a_fraction_of_a_texel_counts_by_its_area(engine):
    image = np.random.default_rng(3).random((15, 25))
    expected = np.kron(image, np.ones((2, 2))).reshape(6, 5, 10, 5).mean((1, 3))
    np.testing.assert_allclose(filled(sc.Texture(image).scale(0.4), engine, (10, 6))[..., 0], expected, atol=1e-5)


@pytest.mark.parametrize("scale", [0.21, 0.05, 1e-3, 1e-9])
@pytest.mark.parametrize("wrap", ["repeat", "mirror"])
def test_fine_checks_turn_grey_at_any_angle(scale, wrap, engine):
    checks = np.indices((50, 50)).sum(0) % 2 * 1.0
    found = filled(sc.Texture(checks, wrap=wrap).scale(scale).rotate(0.6), engine)
    assert np.abs(found[..., 0] - 0.5).max() < 0.05
    assert (found[..., 3] == 1).all()


def test_a_texture_smaller_than_a_pixel_covers_its_area(engine):
    found = filled(sc.Texture(np.ones((50, 80)), wrap="none").scale(0.004).translate(3.3, 2.4), engine)[..., 3]
    assert found[2, 3] == pytest.approx(0.2 * 0.32, rel=1e-4) == found.sum()


@pytest.mark.parametrize("scale", [1, 3, 7, 0.5])
def test_a_centre_on_a_border_takes_the_later_texel(scale, engine):
    ramp = np.arange(200, dtype=np.uint8)[None]
    found = filled(sc.Texture(ramp, filter="nearest").scale(scale).translate(0.5, 0), engine, (90, 1))
    np.testing.assert_array_equal((found[0, :, 0] * 255).round(), np.arange(90) // scale)


def test_one_matrix_moves_a_shape_and_its_texture(engine):
    stack, moves = RNG.random((3, 7, 5, 4)), np.array([matrix(0.3 * k, 3, 2.5, 14 + k, 2) for k in range(4)])
    index = np.array([2, 0, 1, 2])
    texture = sc.Texture(stack, index=index, wrap="clamp").transform(moves)
    canvas = sc.Canvas(40, 24, batch=4).draw(sc.Box(2.5, 3.5, 5, 7).transform(moves), fill=texture, opacity=0.5)
    images = pixels(canvas, engine)
    for image, moved in enumerate(moves):
        area = ref.areas(
            ref.affinity.affine_transform(ref.box(2.5, 3.5, 5, 7), [*moved[:2, :2].ravel(), *moved[:2, 2]]), (40, 24)
        )
        expected = 0.5 * area[..., None] * sampled(stack[index[image]], moved, "clamp")
        np.testing.assert_allclose(images[image], expected, atol=ref.BOUND)
        np.testing.assert_array_equal(images[image], pixels(canvas[image], engine))


@pytest.mark.parametrize(
    "options", [{}, {"seamless": True}, {"channels": "rgb"}, {"region": (1, 0, 30, 9)}, {"blur": 2}], ids=str
)
def test_only_some_images_of_a_batch_have_textures(options, engine):
    canvas = sc.Canvas(40, 24, batch=6, background=RNG.random((6, 3))).circle(20, 12, 9.3, fill="#f008")
    canvas.draw(EVERYWHERE, fill=sc.Texture(RGBA), where=np.arange(6) % 4 == 1).star(9, 9, 8, 3, fill="#00f8")
    images = pixels(canvas, engine, **options)
    np.testing.assert_allclose(images, pixels(canvas, "cpu", **options), atol=1e-4)
    for index, image in enumerate(images):
        np.testing.assert_array_equal(image, pixels(canvas[index], engine, **options))


def test_transforms_compose_as_a_shapes_do(engine):
    texture = sc.Texture(RGBA).scale(2, 3, about=(1, 1)).rotate(0.4, about=(5, 2)).translate(1.5, -2)
    moved = matrix(0.4, 1, 1, 6.5, 0) @ matrix(0, 1, 1, -5, -2) @ matrix(0, 2, 3, -1, -2)
    np.testing.assert_allclose(filled(texture, engine), sampled(RGBA, moved), atol=1e-5)


def test_it_follows_extent_scale_and_region_and_map_coordinates(engine):
    texture = sc.Texture(RGBA).translate(5e6, 4e6)
    canvas = sc.Canvas(20, 12, extent=(5e6, 5e6 + 10, 4e6, 4e6 + 6)).box(5e6, 4e6, 99, 99, fill=texture)
    expected = sampled(RGBA, matrix(0, 4, -4, 0, 24))
    np.testing.assert_allclose(pixels(canvas, engine, scale=2, region=(17, 3, 40, 20)), expected[3:20, 17:], atol=1e-5)
    # Millions of periods from its origin.
    np.testing.assert_allclose(
        filled(sc.Texture(RGBA).translate(5e9 + 0.25, 7e9), engine), sampled(RGBA, matrix(0, 1, 1, 0.25, 0)), atol=1e-5
    )


@pytest.mark.parametrize("seamless", [False, True])
def test_fill_and_stroke_each_take_one(seamless, engine):
    canvas = sc.Canvas(40, 24).circle(
        20, 12, 10, fill=sc.Texture(RGBA), stroke=sc.Texture(RGBA[::-1]).scale(2), stroke_width=3
    )
    outer, inner = (ref.areas(ref.disc(20, 12, radius), (40, 24))[..., None] for radius in (10, 7))
    expected = inner * sampled(RGBA, np.eye(3)) + (outer - inner) * sampled(RGBA[::-1], matrix(0, 2, 2, 0, 0))
    np.testing.assert_allclose(pixels(canvas, engine, seamless=seamless), expected, atol=2e-4)


def test_indexing_picks_from_the_stack_and_keeps_the_transforms():
    texture = sc.Texture(np.arange(5, dtype=np.uint8).reshape(5, 1, 1), index=0, wrap="none").translate(1, 0)
    for index in [3, 0, -1], slice(1, 4), np.array([True, False, True, False, True]):
        found = sc.Canvas(2, 1, batch=3).draw(EVERYWHERE, fill=texture[index]).render()
        assert (list(found[:, 0, 1, 0]), found[:, 0, 0].any()) == (list(np.arange(5)[index]), False)
    with pytest.raises(IndexError):
        texture[5]


@pytest.mark.gpu
def test_pixels_are_copied_once_pickled_once_and_uploaded_once():
    stack = np.full((16, 64, 64), 200, np.uint8)
    texture, canvas = sc.Texture(stack, index=0), sc.Canvas(32, 32, batch=16)
    stack[:] = 0
    for turn in range(5):
        canvas.circle(16, 16, 9, fill=texture[np.arange(16)].rotate(turn))
    assert stack.nbytes < len(pickle.dumps(canvas)) < 1.1 * stack.nbytes
    sc.release_memory()
    before = _uploaded_bytes()
    for _ in range(2):
        assert (canvas.render(engine="gpu")[:, 16, 16] == (200, 200, 200, 255)).all()
    assert _uploaded_bytes() - before == 4 * stack.size


def test_textures_in_one_pickle_share_their_pixels():
    stack = np.broadcast_to(np.arange(16, dtype=np.uint8)[:, None, None], (16, 64, 64))
    texture = sc.Texture(stack, index=0)
    views = [texture[index].translate(1, 2) for index in range(16)]
    for _ in range(2):
        data = pickle.dumps(views)
        assert stack.nbytes < len(data) < 1.1 * stack.nbytes
        views = pickle.loads(data)
    found = [sc.Canvas(1, 1).draw(EVERYWHERE, fill=view).render()[0, 0, 0] for view in [*views, views[0][9]]]
    assert found == [*range(16), 9]


def test_a_canvas_pickles_only_the_images_that_it_shows(engine):
    stack = np.random.default_rng(1).integers(0, 256, (50, 32, 32, 4), np.uint8)
    stack[:49, ..., 3] = 255
    texture, canvas = sc.Texture(stack, index=0).rotate(0.3), sc.Canvas(16, 16, batch=3)
    canvas.circle(8, 8, 7, fill=texture[[40, 7, 40]], stroke=texture[21], blur=[0, 0, 1])
    canvas.circle(8, 8, 2, fill=sc.Texture(stack, index=[99, -1, 1]), where=[False, False, True])
    data = pickle.dumps(canvas)
    assert 4 * stack[0].nbytes < len(data) < 5 * stack[0].nbytes
    np.testing.assert_array_equal(pixels(pickle.loads(data), engine), pixels(canvas, engine))


def test_each_image_of_a_list_has_its_own_scale():
    grey = np.full((2, 2), 51, np.uint8)
    images = [grey, grey.astype(np.uint16) * 257, grey / 255, Image.fromarray(grey)]
    for given in images, images[:2], tuple(images[::-1]):
        texture = sc.Texture(given, index=np.arange(len(given)))
        assert (sc.Canvas(1, 1, batch=len(given)).draw(EVERYWHERE, fill=texture).render() == (51, 51, 51, 255)).all()
        assert (sc.Canvas.from_array(given, batch=True).render() == (51, 51, 51, 255)).all()


def test_an_image_from_pillow_is_a_stack_of_one():
    assert (filled(sc.Texture(Image.new("RGB", (8, 8), "red"), index=0), "cpu").round(5) == (1, 0, 0, 1)).all()


@pytest.mark.gpu
@pytest.mark.parametrize("wrap", MODES)
def test_of_a_stack_that_a_gpu_cannot_keep_only_what_shows_is_uploaded(wrap):
    image = np.random.default_rng(4).integers(0, 256, (2048, 2048), np.uint8)
    count, rng = 24, np.random.default_rng(5)
    # Some lie across the image's border, and some far beyond it.
    dx, dy = rng.choice([0, 20, -700, -2030, -3000, 5000], (2, count)) + rng.random((2, count))
    texture = sc.Texture(np.broadcast_to(image, (20, 2048, 2048)), index=np.arange(count) % 20, wrap=wrap)
    texture = texture.translate(dx, dy).scale(rng.choice([0.3, 1, 2], count)).rotate(rng.normal(0, 0.2, count))
    canvas = sc.Canvas(40, 40, batch=count).circle(20, 20, 18, fill=texture)
    before = _uploaded_bytes()
    np.testing.assert_allclose(pixels(canvas, "gpu"), pixels(canvas, "cpu"), atol=1e-3)
    assert _uploaded_bytes() - before < 0.5 * count * 4 * image.size


@pytest.mark.gpu
def test_more_textures_than_one_draw_list_holds():
    """Each draw shows all of its image, so the GPU's buffer is filled and replaced."""
    greys = np.arange(90, dtype=np.uint8)
    texture = sc.Texture(np.broadcast_to(greys[:, None, None], (90, 1024, 1024)), index=greys, filter="nearest").scale(
        1 / 1024
    )
    found = sc.Canvas(90, 2).box(greys + 0.5, 1, 1, 2, fill=texture).render(engine="gpu")
    assert list(found[0, :, 0]) == list(greys)


def test_other_kinds_of_image():
    image = RNG.integers(0, 256, (4, 6, 3), np.uint8)
    np.testing.assert_allclose(
        filled(sc.Texture(Image.fromarray(image)), "cpu", (6, 4))[..., :3], image / 255, atol=1e-6
    )
    masked = np.ma.masked_less(image[..., 0], 100)
    np.testing.assert_array_equal(filled(sc.Texture(masked), "cpu", (6, 4))[..., 3], ~masked.mask)


def test_values_past_one_are_kept_in_floats():
    gabor = sc.Canvas(2, 1, background=0.5).draw(EVERYWHERE, fill=sc.Texture(np.array([[-0.25, 2]])), blend="add")
    np.testing.assert_allclose(gabor.render(dtype=np.float32, channels="gray"), [[0.25, 2.5]])
    with pytest.warns(sc.UsageWarning, match="clipped"):
        gabor.render()


def test_a_flattened_texture_is_transparent_and_a_masked_one_skipped(engine):
    assert not filled(sc.Texture(RGBA).scale(0, 1), engine).any()
    index = np.ma.array([0, 9, 0], mask=[0, 1, 0])
    assert sc.Canvas(8, 8).circle([1, 2, 3], 1, 1, fill=sc.Texture(RGBA[None], index=index)).draw_count == 2


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: sc.Texture(np.zeros((2, 8, 8, 3))), ValueError, "for many images, pass index="),
        (lambda: sc.Texture(np.zeros((8, 8)), index=0), ValueError, r"\(N, H, W\)"),
        (lambda: sc.Texture(np.zeros((0, 8))), ValueError, "must not be empty"),
        (lambda: sc.Texture(np.zeros((8, 8), int)), ValueError, "dtype uint8, uint16 or float"),
        (lambda: sc.Texture(np.array([[0, np.nan]])), ValueError, r"pixels\[0, 1\] must be finite"),
        (
            lambda: sc.Texture(RGBA[None], index=[[0], [1]]),
            ValueError,
            r"index\[1, 0\] must be a whole number from 0 to 0, not 1",
        ),
        (lambda: sc.Texture("a.png"), TypeError, "PIL.Image.open"),
        (lambda: sc.Texture([RGBA, RGBA[1:]], index=0), ValueError, r"item 1 \(6, 5, 4\)"),
        (lambda: sc.Texture(RGBA, wrap="tile"), ValueError, "wrap must be one of"),
        (lambda: sc.Texture(RGBA).rotate([[0], [np.inf]]), ValueError, r"angle\[1, 0\] must be finite"),
        (lambda: sc.Texture(RGBA[None], index=[0, 0]), ValueError, "same number of axes"),
        (lambda: [sc.Texture(RGBA)] * 2, TypeError, "for several images, create it from a stack with index="),
    ],
)
def test_wrong_textures_are_named(make, error, message):
    canvas = sc.Canvas(8, 8, batch=2)
    with pytest.raises(error, match=message):
        canvas.circle([[1], [2]], 1, 1, fill=make())
    assert canvas.draw_count == 0
