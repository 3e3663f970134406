"""`render(blur=)` is the continuous convolution of the finished scene."""

import functools

import numpy as np
import pytest
from scipy import ndimage

import sdfcanvas as sc

from support.devices import needs_nvidia
from support.truth import gaussians
from support.truth import reference as ref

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


def grating(sigma, period, duty, count):
    """Where bars start and end, about the middle of 8 pixels. The period is in the coarsest cells of the blur."""
    period = period / np.ceil(4 / np.hypot(sigma, 0.2887))
    starts = 4 + period * (np.arange(count) - count // 2)
    return starts, starts + duty * period


def of_bars(starts, ends, sigma, size=8):
    return gaussians.of_stretches(np.column_stack([starts, ends]).ravel(), sigma, size)[::2].sum(0)


@pytest.mark.parametrize("sigma", [0.5, 1, 1.99, 3.99, 6])
def test_gratings_near_the_period_of_the_cells_do_not_alias(sigma, engine):
    cases = [(1.04, 0.5, 400), (0.96, 0.5, 400), (1.02, 0.5, 400), (2.08, 0.25, 200), (0.51, 0.5, 800), (1.01, 0.5, 5)]
    canvas, expected = sc.Canvas(8, 8, batch=len(cases)), []
    for image, case in enumerate(cases):
        starts, ends = grating(sigma, *case)
        bars = sc.Box.from_corners(starts, -99, ends, 99).union_all()
        canvas.draw(bars.transform([[0, 1, 0], [1, 0, 0]]) if image % 2 else bars, image=image)
        expected.append(np.rot90(np.tile(of_bars(starts, ends, sigma), (8, 1)), -(image % 2)))
    assert np.abs(pixels(canvas, engine, blur=sigma)[..., 3] - expected).max() <= BOUND


@pytest.mark.parametrize("way", ["draws", "strokes", "clip", "slanted"])
def test_however_a_grating_is_made(way, engine):
    (starts, ends), canvas = grating(2, 1.04, 0.5, 100), sc.Canvas(8, 8)
    bars, expected = sc.Box.from_corners(starts, -99, ends, 99), np.tile(of_bars(starts, ends, 2), (8, 1))
    if way == "draws":
        canvas.draw(bars, blend="add")
    elif way == "strokes":
        canvas.draw(bars, fill=None, stroke="white", stroke_width=0.2, stroke_align="inside", blend="add")
    elif way == "clip":
        canvas.box(4, 4, 99, 99, clip=bars.union_all())
    else:
        canvas.draw(bars.transform([[1, 0.01, 0], [0, 1, 0]]), blend="add")
        expected = [of_bars(starts + shift, ends + shift, 2) for shift in 0.01 * (np.arange(8) + 0.5)]
    found = pixels(canvas, engine, blur=2)
    assert np.abs(found[..., 3] - expected).max() <= BOUND
    np.testing.assert_array_equal(pixels(canvas, engine, blur=2, region=(1, 2, 3, 7)), found[2:7, 1:3])


@pytest.mark.parametrize("cells", [4, 6, 11, 23])
def test_bars_that_all_lean_toward_a_pixel(cells, engine):
    """Each fills the half of a cell that is nearer to one pixel, which is the worst there is for that size of cell."""
    counts, canvas, expected = [1, 2, 4, 12, 100], sc.Canvas(8, 8, batch=5), []
    for image, count in enumerate(counts):
        left = (min(3.5 * cells + count // 2, 4.5 * cells) // 1 - np.arange(count, 0, -1) + 0.5) / cells
        starts = np.sort(np.r_[left, 9 - left - 0.5 / cells])
        canvas.draw(sc.Box.from_corners(starts, -99, starts + 0.5 / cells, 99), blend="add", image=image)
        expected.append(of_bars(starts, starts + 0.5 / cells, 0.96))
    assert np.abs(pixels(canvas, engine, blur=0.96)[:, 4, :, 3] - expected).max() <= BOUND


def test_a_screen_of_dots_does_not_alias(engine):
    starts, ends = grating(2, 1.04, 0.7, 60)
    canvas = sc.Canvas(8, 8).draw(sc.Box.from_corners(starts, starts[:, None], ends, ends[:, None]), blend="add")
    across = of_bars(starts, ends, 2)
    assert np.abs(pixels(canvas, engine, blur=2)[..., 3] - np.outer(across, across)).max() <= BOUND


def test_the_finest_cells_at_the_end_of_the_widest_canvas(engine):
    (starts, ends), left = grating(0.5, 0.2, 0.5, 400), 2**18 - 8
    canvas = sc.Canvas(2**18, 2).draw(sc.Box.from_corners(left + starts, -9, left + ends, 9), blend="add")
    found = pixels(canvas, engine, blur=0.5, region=(left, 0, 2**18, 2))
    assert np.abs(found[..., 3] - of_bars(starts, ends, 0.5)).max() <= BOUND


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


def centroids(images):
    at = np.arange(images.shape[-1]) + 0.5
    return np.c_[images.sum(1) @ at, images.sum(2) @ at] / images.sum((1, 2))[:, None]


@pytest.mark.parametrize("seamless", [False, True])
@pytest.mark.parametrize("blend", ["normal", "add"])
@pytest.mark.parametrize(("radius", "blur"), [(0.02, 4), (0.02, 1), (0.3, 4), (0.6, 4), (1.2, 4)])
def test_a_speck_stays_in_its_place(radius, blur, blend, seamless, engine):
    x, y = np.r_[[[24, 24], [24.03, 23.97], [24.5, 24.25]], np.random.default_rng(0).uniform(23, 25, (5, 2))].T
    canvas = sc.Canvas(48, 48, background=0.0, batch=len(x))
    canvas.circle(x, y, radius, fill=1 / (np.pi * radius**2), blend=blend)
    found = pixels(canvas, engine, blur=blur, seamless=seamless, channels="gray")
    np.testing.assert_allclose(centroids(found), np.c_[x, y], atol=0.01)
    np.testing.assert_allclose(found.sum((1, 2)), 1, rtol=1e-3)
    expected = gaussians.of_ellipse(x[1], y[1], radius, radius, 0, blur, 48) / (np.pi * radius**2)
    assert np.abs(found[1] - expected).max() <= 0.015 * expected.max()


def test_a_hairline_and_a_tiny_star_stay_in_their_places(engine):
    canvas = sc.Canvas(48, 48, background=0.0, batch=2, wrap=True).line(20, 24.1, 28, 24.1, 0.01, fill=9.0, image=0)
    canvas.star(24.9 + 48, 23.2, 0.1, 0.05, fill=50.0, image=1)
    found = centroids(pixels(canvas, engine, blur=4, channels="gray"))
    np.testing.assert_allclose(found, [[24, 24.1], [24.9, 23.2]], atol=0.01)


def test_emitters_over_a_busy_scene_and_beside_each_other(engine):
    def stripes():
        return sc.Canvas(48, 48, background=0.0).box(np.arange(0.3, 48, 7), 24, 3.3, 99, fill=0.5)

    x, y = np.array([[23.1, 24.2, 24.1], [24.9, 24.1, 23.3]])
    lit = stripes().circle(x, y, 0.02, fill=1e4, blend="add")
    added = pixels(lit, engine, blur=4, channels="gray") - pixels(stripes(), engine, blur=4, channels="gray")
    np.testing.assert_allclose(centroids(added[None]), [[x.mean(), y.mean()]], atol=0.01)


def test_a_speck_just_under_an_edge_does_not_leak(engine):
    canvas = sc.Canvas(48, 48, background=0.0).circle(23.9, 24, 0.02, fill=1e4).box(12, 24, 24, 99, fill=0.0)
    assert not pixels(canvas, engine, blur=4, channels="gray").any()


def test_a_mesh_of_specks_has_no_seams(engine):
    x, y = 20.25 + np.indices((16, 16)) / 2
    mesh = pixels(sc.Canvas(48, 48).box(x, y, 0.5, 0.5), engine, blur=4, seamless=True, channels="alpha")
    assert np.abs(mesh - gaussians.of_box(20, 20, 28, 28, 4, 48)).max() <= 0.002
