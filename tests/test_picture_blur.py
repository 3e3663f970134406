"""`render(blur=)` is the continuous convolution of the finished scene."""

import functools

import gaussians
import numpy as np
import pytest
import reference as ref
from devices import needs_nvidia
from scipy import ndimage

import sdfcanvas as sc

BOUND = 0.005


def pixels(canvas, engine, **options):
    return canvas.render(**{"dtype": np.float32, "premultiplied": True, "engine": engine, **options})


def scene(**options):
    """Its draws overlap, and reach past the canvas or lie wholly outside."""
    canvas = (
        sc.Canvas(32, 32, background="black", **options)
        .star(12, 14, 15, 6, fill="red")
        .circle(20.3, 17.2, 6.1, fill="lime")
    )
    return (
        canvas.line(-9, 30, 40, 24.6, 0.3, fill="blue").box(34, 5, 3, 9, fill="blue").circle(26.2, 4.4, 0.4, fill="red")
    )


@functools.cache
def expected_scene(sigma):
    blue = ref.union([ref.line(-9, 30, 40, 24.6, 0.3), ref.box(34, 5, 3, 9)])
    green = ref.disc(20.3, 17.2, 6.1) - blue
    red = ref.union([ref.star(12, 14, np.tile([15, 6], 5)), ref.disc(26.2, 4.4, 0.4)]) - green - blue
    return np.dstack(
        [gaussians.of_region(region, sigma, fineness=None if sigma < 9 else 2) for region in (red, green, blue)]
    )


@pytest.mark.parametrize("sigma", [0.5, 0.75, 0.96, 1.31, 1.98, 3.99, 6, 30])
def test_the_picture_goes_through_a_gaussian(sigma, engine):
    found = pixels(scene(), engine, blur=sigma)
    assert np.abs(found[..., :3] - expected_scene(sigma)).max() <= BOUND
    assert (found[..., 3] == 1).all()


@pytest.mark.parametrize("sigma", [0.5, 0.96, 1.98, 3.99, 23, 500, 10_000])
def test_bars_and_squares_of_the_worst_sizes(sigma, engine):
    """These blurs have the coarsest cells. An edge errs most a standard deviation away."""
    rng = np.random.default_rng(0)
    (x0, y0), side = rng.uniform(6, 7, (2, 12)) - sigma * (sigma > 9), sigma * np.repeat([0.125, 2, 2.2], 4)
    y1 = np.where(np.arange(12) % 2, y0 + side, 1e5)
    canvas = sc.Canvas(16, 16, batch=12).draw(sc.Box.from_corners(x0, y0, x0 + side, y1))
    expected = [gaussians.of_box(*box, sigma, 16) for box in zip(x0, y0, x0 + side, y1)]
    assert np.abs(pixels(canvas, engine, blur=sigma)[..., 3] - expected).max() <= BOUND


def test_a_narrow_blur_tends_to_none(engine):
    found = pixels(sc.Canvas(32, 32).circle(16.2, 15.7, 9), engine, blur=1e-9)
    ref.assert_covers(found[..., 3], ref.disc(16.2, 15.7, 9))


def test_each_image_has_its_own_and_the_same_bytes_as_alone(engine):
    sigmas = np.array([1, 1.2, 0, 0.5, 3, 3, 1.1])
    canvas = scene(batch=7)
    images = pixels(canvas, engine, blur=sigmas)
    for image, sigma in enumerate(sigmas):
        np.testing.assert_array_equal(images[image], pixels(canvas[image], engine, blur=sigma))
    assert np.abs(images[3, ..., :3] - expected_scene(0.5)).max() <= BOUND
    np.testing.assert_array_equal(
        pixels(canvas, engine, blur=sigmas[:, None], region=(5, 17, 23, 30)), images[:, 17:30, 5:23]
    )


def test_it_is_in_the_pixels_of_the_result(engine):
    canvas = sc.Canvas(16, 16, extent=(0, 1, 0, 4)).draw(sc.Box.from_corners(0.25, 1, 0.5, 2))
    assert (
        np.abs(pixels(canvas, engine, scale=2, blur=1.5)[..., 3] - gaussians.of_box(8, 16, 16, 24, 1.5)).max() <= BOUND
    )


@pytest.mark.parametrize(
    "options", [{"layout": "chw", "dtype": np.uint8, "channels": "rgb"}, {"seamless": True}], ids=["planes", "seamless"]
)
def test_a_large_picture_has_no_seams_between_its_windows(options, engine):
    rng, size = np.random.default_rng(1), 420
    x0, y0 = np.indices((12, 12)).reshape(2, -1) * 37 + rng.uniform(-12, 0, (2, 144))
    canvas = sc.Canvas(size, size, background="black").draw(sc.Box.from_corners(x0, y0, x0 + 23, y0 + 23), fill="white")
    found = pixels(canvas, engine, blur=0.9, **options)
    found = found[1] / 255 if "layout" in options else found[..., 1]
    across, down = (
        np.concatenate([gaussians.of_stretches([at, at + 23], 0.9, size) for at in axis]) for axis in (x0, y0)
    )
    assert np.abs(found - down.T @ across).max() <= BOUND


@pytest.mark.parametrize("sigma", [0.5, 2, 40])
def test_a_photo_goes_on_beyond_its_border(sigma, engine):
    photo, margin = np.random.default_rng(2).random((20, 28, 3)), int(5 * sigma) + 1
    expected = gaussians.of_cells(np.pad(photo, [(margin, margin), (margin, margin), (0, 0)], "edge"), 1, margin, sigma)
    assert (
        np.abs(
            sc.Canvas.from_array(photo).render(dtype=np.float32, channels="rgb", blur=sigma, engine=engine) - expected
        ).max()
        <= BOUND
    )


def test_a_wide_blur_is_scipys(engine):
    photo = np.random.default_rng(3).random((40, 40))
    found = sc.Canvas.from_array(photo).render(dtype=np.float32, channels="gray", blur=5, engine=engine)
    np.testing.assert_allclose(found, ndimage.gaussian_filter(photo, 5, mode="nearest"), atol=0.001)


def test_colours_blur_premultiplied_and_in_linear_light(engine):
    half, edge = sc.Box.from_corners(-99, -99, 16, 99), gaussians.of_box(-99, -99, 16, 99, 2)
    found = sc.Canvas(32, 32).draw(half, fill="red").render(dtype=np.float32, blur=2, engine=engine)
    np.testing.assert_allclose(found[:, :22, :3], np.broadcast_to([1, 0, 0], (32, 22, 3)), atol=1e-5)
    found = pixels(sc.Canvas(32, 32, background="black", linear_light=True).draw(half, fill="white"), engine, blur=2)[
        ..., 0
    ]
    light = np.where(found > 0.04045, ((found + 0.055) / 1.055) ** 2.4, found / 12.92)
    assert np.abs(light - edge).max() <= BOUND


def test_text_textures_and_blurred_draws_go_through_it_too(engine):
    canvas = sc.Canvas(32, 32).box(
        16, 16, 12, 8, fill=sc.Texture(np.ones((2, 2))), blur=1.2, clip=sc.Circle(16, 16, 99)
    )
    assert np.abs(pixels(canvas, engine, blur=1.6)[..., 3] - gaussians.of_box(10, 12, 22, 20, 2)).max() <= BOUND
    text = sc.Text("Ag", 3, 22, 18)
    np.testing.assert_allclose(
        pixels(sc.Canvas(32, 32).draw(text), engine, blur=1),
        pixels(sc.Canvas(32, 32).draw(text, blur=1), engine),
        atol=BOUND,
    )


@needs_nvidia
def test_it_stays_on_the_gpu():
    import torch

    canvas, sigmas = scene(batch=300), np.tile([0.5, 2, 0], 100)
    for options in {}, {"channels": "rgb", "region": (0, 0, 31, 31)}:
        found = torch.from_dlpack(canvas.render(blur=sigmas, device="cuda", **options)).cpu().numpy()
        np.testing.assert_array_equal(found, canvas.render(blur=sigmas, engine="gpu", **options))


@pytest.mark.parametrize(
    ("batch", "options", "message"),
    [
        (None, {"blur": -1}, "blur must be finite and not negative"),
        (2, {"blur": [1, np.nan]}, r"blur\[1\] must be finite"),
        (None, {"blur": [1, 2]}, "blur must be one number, not"),
        (3, {"blur": [1, 2]}, "one for each of 3 images"),
        (None, {"blur": 1e5}, "limit of 10000 pixels"),
        (None, {"blur": 1, "antialias": "none"}, 'blur needs antialias="exact"'),
    ],
)
def test_wrong_blurs_are_named(batch, options, message):
    with pytest.raises(ValueError, match=message):
        sc.Canvas(8, 8, batch=batch).render(**options)
