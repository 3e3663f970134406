"""Pillow images of every mode show the colours that they stand for."""

import io

import numpy as np
import pytest
from PIL import Image

import sdfcanvas as sc

RED, GREY = (255, 0, 0, 255), (51, 51, 51, 255)
# A pixel of each mode, and its colour.
PIXELS = {
    "1": (1, (255,) * 4),
    "L": (51, GREY),
    "LA": ((200, 51), (200, 200, 200, 51)),
    "La": ((40, 51), (200, 200, 200, 51)),
    "P": (1, RED),
    "PA": ((1, 51), (255, 0, 0, 51)),
    "RGB": (RED[:3], RED),
    "RGBA": ((200, 0, 0, 51), (200, 0, 0, 51)),
    "RGBa": ((40, 0, 0, 51), (200, 0, 0, 51)),
    "RGBX": ((255, 0, 0, 0), RED),
    "CMYK": ((0, 255, 255, 0), RED),
    "YCbCr": ((76, 85, 255), RED),
    "HSV": ((0, 255, 255), RED),
    "LAB": ((54, 128, 128), GREY),
    "F": (0.2, GREY),
    **{mode: (51 * 257, GREY) for mode in ("I;16", "I;16L", "I;16B", "I;16N")},
}


def image_of(mode):
    image = Image.new(mode, (3, 2), PIXELS[mode][0])
    if mode in ("P", "PA"):
        image.putpalette([0, 0, 255, 255, 0, 0])
    return image


def test_the_table_has_every_mode():
    assert {*PIXELS, "I"} == set(Image.MODES)


@pytest.mark.parametrize("mode", PIXELS)
def test_a_canvas_starts_from_the_true_colours(mode):
    image, expected = image_of(mode), np.broadcast_to(PIXELS[mode][1], (2, 3, 4))
    np.testing.assert_allclose(sc.Canvas.from_array(image).render(), expected, atol=1)
    np.testing.assert_allclose(sc.Canvas.from_array([image, image], batch=True).render()[1], expected, atol=1)


@pytest.mark.parametrize("mode", PIXELS)
def test_an_image_gives_a_colour_or_a_grey_for_each_pixel(mode):
    image, color, (y, x) = image_of(mode), PIXELS[mode][1], np.indices((2, 3)) + 0.5
    np.testing.assert_allclose(sc.Canvas(3, 2).box(x, y, 1, 1, fill=image).render(), np.tile(color, (2, 3, 1)), atol=1)
    greys = sc.Canvas(3, 2).box(x, y, 1, 1, fill=sc.gray(image)).render()[..., 0]
    np.testing.assert_allclose(greys, np.dot(color[:3], [0.299, 0.587, 0.114]), atol=1)


def test_32_bit_integers_have_no_full_scale():
    with pytest.raises(ValueError, match="dtype uint8, uint16 or float, not int32"):
        sc.Canvas.from_array(Image.new("I", (3, 2)))


@pytest.mark.parametrize(
    ("mode", "format"), [("P", "PNG"), ("P", "GIF"), ("RGB", "PNG"), ("L", "PNG"), ("I;16", "PNG")]
)
def test_a_files_transparent_colour_is_transparent(mode, format):
    image, file = image_of(mode), io.BytesIO()
    key = (0, 0, 0) if mode == "RGB" else 0
    image.putpixel((0, 0), key)
    image.save(file, format, transparency=key)
    keyed, other = sc.Canvas.from_array(Image.open(file)).render()[0, :2]
    assert keyed[3] == 0 and tuple(other) == PIXELS[mode][1]


def test_a_palette_gives_colours_to_a_fill_and_indices_to_a_label():
    y, x = np.indices((2, 3)) + 0.5
    canvas = sc.Canvas(3, 2).box(x, y, 1, 1, fill=image_of("P"), label=image_of("P"))
    assert (canvas.render() == RED).all() and (canvas.annotate().classes == 1).all()
