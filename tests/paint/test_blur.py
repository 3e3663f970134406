"""A blurred draw is its convolution with a Gaussian, and keeps its light and its centre."""

import functools

import numpy as np
import pytest
from scipy import ndimage

import sdfcanvas as sc

from support.truth import gaussians, pairs, round_numbers
from support.truth import reference as ref
from support.truth.reference import coverage

# Of the draw's brightest pixel.
BOUND = 0.002


def assert_blurred(found, expected, bound=BOUND):
    assert expected.max() > 0
    assert np.abs(found - expected).max() <= bound * expected.max()
    assert found.sum(dtype=float) == pytest.approx(expected.sum(), rel=0.001)
    np.testing.assert_allclose(
        ndimage.center_of_mass(found.astype(float)), ndimage.center_of_mass(expected), atol=0.002
    )


def alphas(canvas, engine, **options):
    return canvas.render(dtype=np.float32, channels="alpha", engine=engine, **options)


@pytest.mark.parametrize("sigma", [0.05, 0.3, 1, 1.9, 2, 3])
def test_emitters_of_every_size(sigma, engine):
    radii = np.r_[0.01, 1e-5, sigma * np.array([0.1, 0.44, 0.46, 1, 2.5])]
    x, y = np.random.default_rng(0).uniform(15, 17, (2, len(radii)))
    x[0], y[0] = 16, 16.01
    images = alphas(sc.Canvas(32, 32, batch=len(radii)).circle(x, y, radii, blur=sigma), engine)
    for image, *at, radius in zip(images, x, y, radii):
        assert_blurred(image, gaussians.of_ellipse(*at, radius, radius, 0, sigma))


def test_emitters_add_up_to_their_photons(engine):
    rng = np.random.default_rng(1)
    (x, y), photons = rng.uniform(8, 56, (2, 500)), rng.uniform(100, 5000, 500)
    canvas = sc.Canvas(64, 64, background=0.0).circle(
        x, y, 0.01, fill=sc.gray(photons / (np.pi * 1e-4)), blur=1.3, blend="add"
    )
    found = canvas.render(dtype=np.float32, channels="gray", engine=engine)
    assert_blurred(found, gaussians.of_samples(x, y, photons, 1.3, 64), 1e-4)


@pytest.mark.parametrize("sigma", [1e-4, 0.01, 0.2, 1.5, 6, 300])
def test_boxes_have_their_closed_form(sigma, engine):
    boxes = np.array(
        [
            (8, 8, 24, 16),
            (3.3, 7.7, 29.1, 7.71),
            (16, 16, 16.02, 16.01),
            (-1e6, 12.5, 1e6, 1e6),
            (15.5, -50, 15.5001, 80),
        ]
    )
    images = alphas(sc.Canvas(32, 32, batch=len(boxes)).draw(sc.Box.from_corners(*boxes.T), blur=sigma), engine)
    for image, box in zip(images, boxes):
        assert_blurred(image, gaussians.of_box(*np.clip(box, -3e3, 3e3), sigma))


@pytest.mark.parametrize("sigma", [0.1, 1, 4])
@pytest.mark.parametrize("size", [1e-4, 0.01, 0.2, 0.6, 3])
def test_small_and_thin_shapes_at_an_angle(sigma, size, engine):
    corner, first, second = 15.3 + 16.1j, size * (0.8 + 0.6j), size * (-0.1 + 0.3j)
    triangle = sc.Polygon([(point.real, point.imag) for point in (corner, corner + first, corner + second)])
    assert_blurred(
        coverage(triangle, engine, blur=sigma), gaussians.of_parallelogram(corner, first, second, sigma, is_halved=True)
    )
    ellipse = (15.3, 16.1, size, size / 7, 0.8)
    assert_blurred(
        coverage(sc.Ellipse(*ellipse[:4], angle=0.8), engine, blur=sigma), gaussians.of_ellipse(*ellipse, sigma)
    )
    across = size / 10 * (-0.6 + 0.8j)
    hairline = gaussians.of_parallelogram(8 + 10j - across / 2, 16 + 12j, across, sigma)
    assert_blurred(coverage(sc.Line(8, 10, 24, 22, size / 10), engine, blur=sigma), hairline)


@functools.cache
def random_case(kind, seed):
    rng = np.random.default_rng(seed)
    shape, region = pairs.tree(rng, kind) if isinstance(kind, int) else kind(rng)
    # The reference's cells must be finer than a thin shape.
    sigma, fineness = pairs.size(rng, 0.4, 3), 32
    return shape, sigma, gaussians.of_region(region, sigma, fineness=fineness)


@pytest.mark.parametrize("kind", [*pairs.LEAVES, 4], ids=lambda kind: getattr(kind, "__name__", "tree"))
def test_every_kind_of_shape(kind, engine):
    for seed in range(2):
        shape, sigma, expected = random_case(kind, seed)
        assert_blurred(coverage(shape, engine, blur=sigma), expected)


@pytest.mark.parametrize("sigma", [0.001, 0.5, 4])
def test_round_numbers_keep_their_light(sigma, engine):
    cases = [round_numbers.boolean(np.random.default_rng(seed)) for seed in range(12)]
    canvas = sc.Canvas(224, 224, batch=len(cases))
    for image, case in enumerate(cases):
        canvas.draw(case.shape.translate(80, 80), blur=sigma, image=image)
    np.testing.assert_allclose(
        alphas(canvas, engine).sum((1, 2), float), [case.region().area for case in cases], rtol=0.001, atol=1e-6
    )


def test_a_large_shape_is_full_inside_and_the_same_in_a_region(engine):
    canvas = sc.Canvas(256, 256).star(128, 128, 150, 90, blur=2.5)
    found = alphas(canvas, engine)
    assert_blurred(found, gaussians.of_region(ref.star(128, 128, np.tile([150, 90], 5)), 2.5, 256))
    assert (found[80:170, 80:170] == 1).all()
    assert not found[:20, :20].any()
    np.testing.assert_array_equal(alphas(canvas, engine, region=(35, 70, 201, 99)), found[70:99, 35:201])


@pytest.mark.parametrize("width", [0.01, 3])
@pytest.mark.parametrize("fill", [None, "red"])
def test_fill_and_stroke_blur_together(fill, width, engine):
    canvas = sc.Canvas(32, 32).box(16, 15, 14, 10, fill=fill, stroke="blue", stroke_width=width, blur=1.5)
    found = canvas.render(dtype=np.float32, premultiplied=True, engine=engine)
    inner = gaussians.of_box(9 + width, 10 + width, 23 - width, 20 - width, 1.5)
    assert_blurred(found[..., 2], gaussians.of_box(9, 10, 23, 20, 1.5) - inner)
    np.testing.assert_allclose(found[..., 0], inner * (fill is not None), atol=1e-5)


def test_it_is_in_the_canvas_units(engine):
    canvas = sc.Canvas(16, 16, extent=(0, 4, 0, 16)).draw(
        sc.Box.from_corners([1, 3], [4, 11], [2, 3.001], [9, 11.001]), blur=0.5, opacity=[1, 0]
    )
    assert_blurred(alphas(canvas, engine, scale=2), gaussians.of_box(8, 14, 16, 24, (4, 1)))
    speck = sc.Canvas(16, 16, extent=(0, 4, 0, 16)).circle(2, 9, 0.001, blur=0.5)
    assert_blurred(
        alphas(speck, engine, scale=2),
        gaussians.of_points(14, 1, 32).T @ gaussians.of_points(16, 4, 32) * np.pi * 16e-6,
    )


@pytest.mark.parametrize("sigma", [0.5, 1.2, 5])
@pytest.mark.parametrize("has_alpha", [False, True])
def test_a_texture_is_blurred_with_its_shape(sigma, has_alpha, engine):
    image, fineness, margin = np.random.default_rng(2).random((32, 32, 4)), 16, 0
    image[..., 3] = image[..., 3] if has_alpha else 1
    texels = np.dstack([image[..., :3] * image[..., 3:], image[..., 3]])
    cells = ndimage.zoom(texels, (fineness, fineness, 1), order=1, mode="grid-wrap", grid_mode=True)
    expected = gaussians.of_cells(
        0.8 * cells * gaussians.cells_of(ref.disc(16, 16, 11), fineness, margin)[..., None], fineness, margin, sigma
    )
    canvas = sc.Canvas(32, 32).circle(16, 16, 11, fill=sc.Texture(image), opacity=0.8, blur=sigma)
    found = canvas.render(dtype=np.float32, premultiplied=True, engine=engine)
    for channel in range(4):
        assert_blurred(found[..., channel], expected[..., channel])


@pytest.mark.parametrize("blur", [0.4, 3, 13, 60])
@pytest.mark.parametrize("extent", [(0, 400, 400, 0), (0, 400, 200, 0)], ids=["even", "uneven"])
def test_a_ramp_stays_a_ramp_far_from_its_shape_s_edges(blur, extent, engine):
    ramp = sc.LinearGradient(-1000, 0, 1000, 0, [(0, 0, 0, 1.0), (1.0, 0, 0, 1.0)])
    canvas = sc.Canvas(400, 400, extent=extent).box(200, 200, 1900, 1900, fill=ramp, blur=blur)
    found = canvas.render(dtype=np.float32, region=(150, 30, 400, 70), engine=engine)
    np.testing.assert_allclose(found[..., 0] - (np.arange(150.5, 400) + 1000) / 2000, 0, atol=2e-5)
    np.testing.assert_array_equal(found[..., 3], 1)


def test_many_blurred_paints_have_the_same_bytes_alone_and_in_a_region(engine):
    """They are more than a shader takes together."""
    rng = np.random.default_rng(0)
    x, y, blur = *rng.uniform(8, 56, (2, 12, 8)), rng.uniform(0.5, 2, (12, 8))
    canvas = sc.Canvas(64, 64, batch=12).star(
        x, y, 14, 6, fill=sc.Texture(rng.random((9, 9, 4))), stroke="red", blur=blur
    )
    together = canvas.render(dtype=np.float32, engine=engine)
    assert together[7].tobytes() == canvas[7].render(dtype=np.float32, engine=engine).tobytes()
    part = canvas.render(dtype=np.float32, region=(19, 5, 50, 41), engine=engine)
    assert part.tobytes() == together[:, 5:41, 19:50].tobytes()


def test_a_blurred_gradient_under_a_seam_that_the_host_takes(engine):
    """Forty slices erase half of one column of pixels."""
    ramp = sc.LinearGradient(-100, 0, 100, 0, [0.0, 1.0])
    borders = np.linspace(16, 16.5, 41)
    canvas = sc.Canvas(32, 32).box(16, 16, 100, 100, fill=ramp, blur=1)
    canvas.draw(sc.Box.from_corners(borders[:-1], -1, borders[1:], 33), blend="erase")
    found = canvas.render(dtype=np.float32, seamless=True, premultiplied=True, engine=engine)
    expected = (np.arange(32) + 100.5) / 200 * np.where(np.arange(32) == 16, 0.5, 1)
    np.testing.assert_allclose(found[..., 0] - expected, 0, atol=2e-4)


def test_a_speck_takes_its_colour_from_a_gradient_and_keeps_its_place(engine):
    ramp = sc.LinearGradient(0, 0, 32, 0, [0.0, 1.0])
    found = (
        sc.Canvas(32, 32)
        .circle(12.1, 16.3, 0.01, fill=ramp, blur=1)
        .render(dtype=np.float32, premultiplied=True, engine=engine)
    )
    assert_blurred(found[..., 3], gaussians.of_ellipse(12.1, 16.3, 0.01, 0.01, 0, 1))
    # The gradient is taken at the centre of a cell, which is a quarter of a pixel wide.
    assert 32 * found[16, 12, 0] / found[16, 12, 3] == pytest.approx(12.1, abs=0.125)


def test_a_feather_and_a_blur_add_their_variances(engine):
    found = coverage(sc.Box.from_corners(-500, 12.3, 500, 500), engine, feather=1.5, blur=2)
    assert_blurred(found, gaussians.of_box(-500, 12.3, 500, 500, 2.5))


def test_annotations_and_distances_ignore_it(engine):
    canvas = sc.Canvas(32, 32).circle(16, 16, 5, blur=3)
    objects, (x, y) = canvas.annotate(engine=engine), ref.centres()
    np.testing.assert_allclose([objects.area[0], *objects.box[0]], [25 * np.pi, 11, 11, 21, 21], atol=1e-3)
    np.testing.assert_array_equal(objects.instances == 1, np.hypot(x - 16, y - 16) < 5)
    np.testing.assert_allclose(canvas.distance(engine=engine), np.hypot(x - 16, y - 16) - 5, atol=1e-3)


def test_each_draw_has_its_own_also_when_seamless(engine):
    sigmas = np.array([0, 0.7, 2.2])
    canvas = sc.Canvas(32, 32, batch=3).stroke([(8, 16), (24, 16)], 5, blur=sigmas)
    for images in alphas(canvas, engine), alphas(canvas, engine, seamless=True):
        for image, sigma in zip(images, sigmas):
            assert_blurred(image, gaussians.of_box(8, 13.5, 24, 18.5, max(sigma, 1e-9)))


def test_wrong_blurs_are_named():
    with pytest.raises(ValueError, match=r"blur\[1\] must be finite and not negative, not -1"):
        sc.Canvas(8, 8).circle([1, 2], 1, 1, blur=[1, -1])
    with pytest.raises(ValueError, match="limit of 10000 pixels"):
        sc.Canvas(8, 8).circle(1, 1, 1, blur=1e300).render()
