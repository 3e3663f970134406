"""Every form of colour, and how paint options combine."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import colors

import sdfcanvas as sc

from support.truth import reference as ref


def painted(fill, count=1, **options):
    """The colour that each of `count` draws gives to a pixel of its own."""
    canvas = sc.Canvas(count, 1).box(np.arange(count) + 0.5, 0.5, 1, 1, fill=fill)
    return canvas.render(engine="cpu", **options)[0].tolist()


@pytest.mark.parametrize(
    "tomato",
    [
        "tomato",
        " Tomato ",
        "#FF6347",
        "rgb(255, 99, 71)",
        "rgb(255 99 71 / 100%)",
        (255, 99, 71),
        [255, 99, 71, 255],
        (1.0, 99 / 255, 71 / 255),
        (1, 99 / 255, 71 / 255, 1),
        np.array([255, 99, 71], np.uint8),
        np.array([255, 99, 71], ">i2"),
        np.array([1, 99 / 255, 71 / 255], np.float32),
        tuple(np.array([255, 99, 71])),
        np.str_("tomato"),
    ],
    ids=repr,
)
def test_one_colour_in_many_spellings(tomato):
    assert painted(tomato) == [[255, 99, 71, 255]]


@pytest.mark.parametrize(
    "pair",
    [
        ["red", "#0000ff"],
        ("red", (0, 0, 255)),
        np.array(["red", "blue"]),
        pd.Series(["red", "blue"]),
        pd.Series(["red", "blue"], dtype="category"),
        pd.Series([(255, 0, 0), (0, 0, 255)]),
        pd.DataFrame({"r": [1.0, 0.0], "g": 0.0, "b": [0.0, 1.0]}),
        np.eye(3)[::2],
    ],
    ids=lambda pair: type(pair).__name__,
)
def test_a_colour_for_each_element(pair):
    assert painted(pair, 2) == [[255, 0, 0, 255], [0, 0, 255, 255]]


def test_greys():
    assert painted(0.5) == painted(128) == painted(np.float32(0.5)) == [[128, 128, 128, 255]]
    assert [pixel[0] for pixel in painted(sc.gray([0.0, 0.2, 1.0]), 3)] == [0, 51, 255]
    assert [pixel[0] for pixel in painted(sc.gray(np.array([0, 7, 255])), 3)] == [0, 7, 255]


def test_every_byte_comes_back(engine):
    values = np.arange(256)
    colors = np.stack([values, values[::-1], values * 7 % 256, np.maximum(values, 1)], axis=1)
    canvas = sc.Canvas(256, 1).box(values + 0.5, 0.5, 1, 1, fill=colors)
    np.testing.assert_array_equal(canvas.render(engine=engine)[0], colors)
    np.testing.assert_array_equal(canvas.render(dtype=np.uint16, engine=engine)[0], colors * 257)


@pytest.mark.parametrize("slip", [(1, 0, 0), [0, 1, 1, 1], 1])
def test_integers_of_only_zero_and_one_warn(slip):
    with pytest.warns(UserWarning, match="nearly black"):
        assert max(painted(slip)[0][:3]) == 1


def test_zeros_and_arrays_do_not_warn():
    assert painted((0, 0, 0)) == painted(0) == [[0, 0, 0, 255]]
    assert painted(np.array([1, 0, 0])) == [[1, 0, 0, 255]]


def test_floats_outside_the_range_are_kept_or_clipped():
    assert painted((1000.0, -2.0, 0.5), dtype=np.float32) == [[1000, -2, 0.5, 1]]
    with pytest.warns(UserWarning, match="clipped"):
        assert painted((1000.0, -2.0, 0.5)) == [[255, 0, 128, 255]]


def test_what_is_painted_by_default(engine):
    def centre_and_rim(**paint):
        return sc.Canvas(9, 9).box(4.5, 4.5, 9, 9, **paint).render(engine=engine)[4, [4, 0]].tolist()

    black, red, clear = [0, 0, 0, 255], [255, 0, 0, 255], [0, 0, 0, 0]
    assert centre_and_rim() == centre_and_rim(stroke=None) == [black, black]
    assert centre_and_rim(stroke="red") == centre_and_rim(fill=None, stroke="red") == [clear, red]
    assert centre_and_rim(fill=None) == centre_and_rim(fill="none") == [clear, clear]
    assert centre_and_rim(fill="red", stroke="black", stroke_width=0) == [red, red]
    assert centre_and_rim(fill="red", stroke="transparent") == [red, clear]


@pytest.mark.parametrize("align", ["inside", "center", "outside"])
@pytest.mark.parametrize("union", [False, True])
def test_fill_and_band_are_one_draw(union, align, engine):
    shape, region = sc.Circle(16.2, 15.6, 9), ref.disc(16.2, 15.6, 9)
    if union:
        shape, region = shape | sc.Box(20, 20, 15, 6), region | ref.box(20, 20, 15, 6)
    fill, stroke = np.array([1, 0, 0, 1.0]), np.array([0, 0, 1, 0.5])
    canvas = sc.Canvas(32, 32).draw(shape, fill=fill, stroke=stroke, stroke_width=0.6, stroke_align=align, opacity=0.8)
    outer, inner = (ref.areas(edge)[..., None] for edge in ref.band_edges(region, 0.6, align))
    expected = 0.8 * (inner * fill + (outer - inner) * [0, 0, 0.5, 0.5])
    np.testing.assert_allclose(
        canvas.render(dtype=np.float32, premultiplied=True, engine=engine), expected, atol=ref.BOUND
    )


def test_a_translucent_stroke_does_not_darken_where_it_crosses_itself(engine):
    found = ref.coverage(sc.Stroke([(2, 2), (30, 30), (30, 2), (2, 30)], 4), engine, opacity=0.5)
    assert found.max() == found[16, 16] == 0.5


def test_matplotlibs_colours():
    names = [*(f"C{index}" for index in range(12)), *colors.TABLEAU_COLORS, "tab:grey", "Tab:Blue", *"rgbcmykw"]
    np.testing.assert_allclose(painted(names, len(names), dtype=np.float32), colors.to_rgba_array(names), atol=1e-6)
    for name in ("C00", "C1234A", "tab:teal"):
        with pytest.raises(ValueError, match="is not a CSS colour"):
            painted(name)
