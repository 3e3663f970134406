"""Blend modes, linear light, and pictures to draw over."""

import numpy as np
import pytest

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.overlay import MODES, premultiplied, w3c


def floats(canvas, engine, **options):
    return canvas.render(dtype=np.float32, premultiplied=True, engine=engine, **options)


@pytest.mark.parametrize("mode", MODES)
def test_blend_modes(mode, engine):
    under, source = np.random.default_rng(0).random((2, 60, 4))
    under[:20, 3], under[20:25, 3], source[::3, 3] = 1, 0, 1
    canvas = sc.Canvas(2, 1, batch=60, background=under).draw(
        sc.Box.from_corners(0, 0, 1.25, 1), fill=source, blend=mode
    )
    for x, share in enumerate([1, 0.25]):
        expected = share * w3c(mode, premultiplied(under), source) + (1 - share) * premultiplied(under)
        np.testing.assert_allclose(floats(canvas, engine)[:, 0, x], expected, atol=1e-6)


def test_light_adds_without_clipping(engine):
    canvas = sc.Canvas(32, 32, background=0.0).circle([14, 17], 16, [5, 0.3], fill=sc.gray([1000.0, 50.0]), blend="add")
    found = canvas.render(dtype=np.float32, channels="gray", engine=engine)
    np.testing.assert_allclose(
        found, 1000 * ref.areas(ref.disc(14, 16, 5)) + 50 * ref.areas(ref.disc(17, 16, 0.3)), atol=0.1
    )


def decoded(value):
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def encoded(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("from_array", [False, True])
def test_linear_light(from_array, engine):
    under, source = np.random.default_rng(0).random((2, 40, 4))
    blank = sc.Canvas(1, 1, batch=40, background=under, linear_light=True)
    canvas = sc.Canvas.from_array(under[:, None, None], batch=True, linear_light=True) if from_array else blank
    canvas.box(0, 0, 9, 9, fill=source)
    light = w3c(
        "normal", premultiplied(np.c_[decoded(under[:, :3]), under[:, 3]]), np.c_[decoded(source[:, :3]), source[:, 3]]
    )
    expected = np.c_[encoded(light[:, :3] / light[:, 3:]), light[:, 3]]
    np.testing.assert_allclose(canvas.render(dtype=np.float32, engine=engine)[:, 0, 0], expected, atol=1e-5)
    np.testing.assert_allclose(floats(canvas, engine)[:, 0, 0], premultiplied(expected), atol=1e-5)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16, np.float32])
@pytest.mark.parametrize(
    ("axes", "channels"), [((), "gray"), ((1,), "gray"), ((2,), "rgba"), ((3,), "rgb"), ((4,), "rgba")]
)
@pytest.mark.parametrize("linear_light", [False, True])
def test_a_picture_comes_back_unchanged_where_nothing_is_drawn(dtype, axes, channels, linear_light, engine):
    rng = np.random.default_rng(0)
    image = (rng.random((2, 19, 37, *axes)) * (np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1)).astype(dtype)
    image[:, 3, ..., -1] = 0
    expected = {(1,): image[..., 0], (2,): image[..., [0, 0, 0, -1]]}.get(axes, image)
    canvas = sc.Canvas.from_array(image, batch=True, linear_light=linear_light)
    np.testing.assert_array_equal(canvas.render(dtype=dtype, channels=channels, engine=engine), expected)
    drawn = canvas.circle([[5, 6]], 14, 3, fill="red")[1].render(
        dtype=dtype, channels=channels, seamless=True, engine=engine
    )
    np.testing.assert_array_equal(drawn[:10], expected[1, :10])


def test_drawing_over_a_picture(engine):
    image = np.random.default_rng(0).random((32, 32, 4))
    source = np.ones((32, 32, 4)) * [0.2, 0.9, 0.4, 0.7]
    source[..., 3] *= ref.areas(ref.disc(15, 17, 9))
    canvas = sc.Canvas.from_array(image).circle(15, 17, 9, fill=(0.2, 0.9, 0.4, 0.7), blend="screen")
    np.testing.assert_allclose(floats(canvas, engine), w3c("screen", premultiplied(image), source), atol=1e-4)


def test_a_pictures_pixels_are_squares_at_any_scale(engine):
    image = np.random.default_rng(0).random((20, 24, 4))
    fine = premultiplied(image).repeat(6, 0).repeat(6, 1)
    for scale, step in [(3, 2), (1.5, 4), (0.5, 12)]:
        expected = fine.reshape(120 // step, step, 144 // step, step, 4).mean(axis=(1, 3))
        np.testing.assert_allclose(floats(sc.Canvas.from_array(image), engine, scale=scale), expected, atol=1e-6)
