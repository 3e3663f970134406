"""The pictures and the text that a notebook shows."""

import io

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import sdfcanvas as sc


def shown(value):
    """The picture that IPython finds."""
    bundle, _ = DisplayFormatter().format(value)
    return np.asarray(Image.open(io.BytesIO(bundle["image/png"])).convert("RGBA"))


def test_a_canvas_of_ordinary_size_shows_its_own_pixels():
    c = sc.Canvas(300, 200, background="white").circle(100, 90, 60.5, fill="tomato")
    np.testing.assert_array_equal(shown(c), c.render(engine="cpu"))


def test_a_tiny_canvas_is_enlarged_with_sharp_pixels():
    pixels = np.random.default_rng(0).integers(0, 256, (3, 5, 3), np.uint8)
    found = shown(sc.Canvas.from_array(pixels))[..., :3]
    zoom = found.shape[1] // 5
    assert zoom >= 20
    np.testing.assert_array_equal(found, pixels.repeat(zoom, axis=0).repeat(zoom, axis=1))


def test_transparency_is_a_chequerboard():
    found = shown(sc.Canvas(300, 100).box([150, 250], 50, 100, 100, fill="white", opacity=[0.5, 1]))
    assert (found[..., 3] == 255).all()
    clear, half, solid = (np.ptp(third) for third in np.split(found[..., 0], 3, axis=1))
    assert clear > 20
    assert half == pytest.approx(clear / 2, abs=1)
    assert solid == 0


def test_a_canvas_too_large_to_render_has_a_preview():
    found = shown(sc.Canvas(260_000, 130_000, background="white").circle(65_000, 65_000, 52_000))
    height, width, _ = found.shape
    assert width == 2 * height <= 1024
    assert 1 - found[:, :height, 0].mean() / 255 == pytest.approx(np.pi * 0.4**2, abs=1e-3)
    assert (found[:, height:] == 255).all()


def test_a_long_thin_canvas_keeps_a_row():
    assert (shown(sc.Canvas(35_000, 5, background="red")) == (255, 0, 0, 255)).all()


def test_a_batch_too_large_to_render_shows_its_first_images_in_order():
    grays = (np.arange(1_000_000) % 250).astype(np.uint8)
    found = shown(sc.Canvas(1000, 1000, background=sc.gray(grays), batch=len(grays)))
    assert max(found.shape) <= 1024
    values, first_places = np.unique(found[found[..., 3] == 255, 0], return_index=True)
    assert len(values) >= 16
    assert values.tolist() == list(range(len(values)))
    assert (np.diff(first_places) > 0).all()


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_a_shape_is_framed_wherever_it_is(size):
    found = shown(sc.Ellipse(-40 * size, 70 * size, 2 * size, size)).astype(int)
    is_drawn = found[..., 2] - found[..., 0] > 75
    width, height = is_drawn.any(axis=0).sum(), is_drawn.any(axis=1).sum()
    assert 0.8 * found.shape[1] < width < found.shape[1]
    assert width == pytest.approx(2 * height, abs=3)
    assert is_drawn.sum() == pytest.approx(np.pi / 4 * width * height, rel=0.03)


@pytest.mark.parametrize("shape", [sc.Circle([], [], 1), sc.Circle(0, 0, 0), sc.Circle(0, 0, 1) - sc.Circle(0, 0, 2)])
def test_an_empty_shape_shows_only_the_chequerboard(shape):
    assert len(np.unique(shown(shape).reshape(-1, 4), axis=0)) == 2


def test_a_vast_dataset_shows_its_first_scenes():
    found = shown(sc.datasets.RandomShapes(10**12, colors="red", background="white"))
    assert max(found.shape) <= 1200
    assert (found == (255, 0, 0, 255)).all(axis=-1).mean() > 0.05


@pytest.mark.parametrize(
    ("value", "facts"),
    [
        (sc.Canvas(64, 32).circle(1, 1, [1, 2]), ["Canvas", "64x32", "2 draws"]),
        (sc.Canvas(8, 8, batch=500), ["batch of 500"]),
        (sc.Circle(1, 2, 3.5), ["Circle", "radius=3.5"]),
        (sc.Circle(np.zeros((1000, 8)), 0, 1), ["Circle", "(1000, 8)"]),
        (sc.Circle(0, 0, 2) - sc.Box(0, 0, 1, 1), ["subtract"]),
        (sc.Polygon(np.zeros((9999, 2))), ["Polygon", "9999 points"]),
        (sc.datasets.RandomShapes(700), ["RandomShapes", "700"]),
    ],
)
def test_repr_is_one_short_line_of_facts(value, facts):
    assert len(repr(value)) <= 80
    assert all(fact in repr(value) for fact in facts), repr(value)
