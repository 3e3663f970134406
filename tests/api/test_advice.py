"""What a warning tells the user to write is taken from its message, run, and gives what was meant."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

import sdfcanvas as sc

from support.truth import reference as ref

X, GREYS = np.array([0.5, 1.5, 2.5]), np.array([0.2, 0.5, 0.8])


def advice(slip, pattern):
    with pytest.warns(sc.UsageWarning) as caught:
        slip()
    return re.search(pattern, str(caught[0].message))[1]


def value(code, **names):
    return eval(code, {"sc": sc, "np": np, **names})


def row(**options):
    return sc.Canvas(3, 1, **options)


def floats(canvas):
    return canvas.render(dtype=np.float32)


def test_a_width_at_each_point():
    x, width = np.linspace(4, 28, 25), np.linspace(1, 6, 25)
    y = 16 + 5 * np.sin(x / 4)
    code = advice(lambda: sc.Canvas(32, 32).stroke(np.c_[x, y], width), "draw (sc.*)")
    segments = zip(x, y, x[1:], y[1:], (width[:-1] + width[1:]) / 2)
    expected = ref.union([ref.line(*segment, "round") for segment in segments])
    ref.assert_covers(ref.coverage(value(code, x=x, y=y, width=width), "cpu"), expected)


@pytest.mark.parametrize("count", [24, 25])
def test_an_opacity_at_each_point_or_segment(count):
    x, y, opacity = np.arange(4.0, 29), np.full(25, 16), np.linspace(0.1, 0.9, count)
    message = advice(lambda: sc.Canvas(32, 32).stroke(np.c_[x, y], 2, opacity=opacity), "draw (sc.*)")
    shape, opacity = (value(code, x=x, y=y, width=2, opacity=opacity) for code in message.split(" with opacity="))
    found = ref.coverage(shape, "cpu", opacity=opacity)[15, 4:28]
    np.testing.assert_allclose(found, np.linspace(0.1, 0.9, count)[:24], atol=1e-6)


def test_a_grey_for_each_draw_or_one_colour():
    values = pd.Series(GREYS)
    greys, color = advice(lambda: row().box(X, 0.5, 1, 1, fill=values), "write (.*)").split(
        ", or for a single colour, write "
    )
    assert floats(row().box(X, 0.5, 1, 1, fill=value(greys, values=values)))[0, :, 1] == pytest.approx(GREYS)
    assert floats(row().box(X, 0.5, 1, 1, fill=value(color, values=values)))[0, 1, :3] == pytest.approx(GREYS)


def test_a_grey_for_each_image():
    code = advice(lambda: row(batch=3).box(np.ones((3, 2)), 0.5, 2, 1, fill=GREYS), r"write (sc.*), or")
    canvas = row(batch=3).box([[0.5, 1.5]], 0.5, 1, 1, fill=value(code, values=GREYS))
    assert floats(canvas)[:, 0, 1, 0] == pytest.approx(GREYS)


def test_an_image_as_a_fill():
    image = np.random.default_rng(0).random((2, 3, 3))
    fill, canvas = advice(lambda: sc.Canvas(3, 2).box(1.5, 1, 3, 2, fill=image), "write fill=(.*)").split(
        ". To draw over an image, use "
    )
    for each in (sc.Canvas(3, 2).box(1.5, 1, 3, 2, fill=value(fill, image=image)), value(canvas, image=image)):
        np.testing.assert_allclose(floats(each)[..., :3], image, atol=1e-6)


def test_a_colour_for_each_feature():
    features = [shapely.box(left, 0, left + 1, 1).__geo_interface__ for left in range(3)]
    merged = sc.Polygon.from_geo({"type": "GeometryCollection", "geometries": features})
    code = advice(lambda: row().draw(merged, fill=sc.gray(GREYS)), r"with (sc.*)\)")
    assert floats(row().draw(value(code, features=features), fill=sc.gray(GREYS)))[0, :, 0] == pytest.approx(GREYS)


@pytest.mark.parametrize("copies", [(), (2,)])
def test_opencvs_contours(copies):
    points = np.broadcast_to([[[0, 0]], [[4, 0]], [[4, 3]]], (*copies, 3, 1, 2))
    areas = sc.Polygon(value(advice(lambda: sc.Polygon(points), "write (.*)"), points=points)).area()
    assert areas == pytest.approx(np.full(copies, 6))


def test_a_keypoint_for_each_draw():
    keypoints = np.c_[X, GREYS]
    code = advice(lambda: row().box(X, 0.5, 1, 1, keypoints=keypoints), "write (.*)")
    found = row().box(X, 0.5, 1, 1, keypoints=value(code, keypoints=keypoints)).annotate().keypoints
    np.testing.assert_allclose(found, np.c_[keypoints, [2] * 3][:, None])


def test_the_thickness_of_a_line():
    name = advice(lambda: row().line(0, 0.5, 3, 0.5, stroke_width=0.25), r"pass (\w+)=")
    assert floats(row().line(0, 0.5, 3, 0.5, **{name: 0.25}))[0, 0, 3] == 0.25


def test_integers_that_were_meant_as_full_scale():
    red = value(advice(lambda: row(background=(1, 0, 0)), r"write (\S+)"))
    alpha = value(advice(lambda: row(background=(255, 0, 0, 1)), r"write (\S+)"))
    for color in ((red, 0, 0), (255, 0, 0, alpha)):
        assert floats(row(background=color))[0, 0].tolist() == [1, 0, 0, 1]


def test_a_table_of_integers_and_floats():
    table = pd.DataFrame({"r": [255], "g": [51], "b": [0], "a": [0.5]})
    divisor = int(advice(lambda: row().box(0, 0, 9, 9, fill=table), r"divide the integers by (\d+)"))
    table = table / [divisor, divisor, divisor, 1]
    assert floats(row().box(0, 0, 9, 9, fill=table))[0, 0] == pytest.approx([1, 0.2, 0, 0.5])


def test_colours_that_would_be_clipped():
    canvas = row(background=7.5)
    assert value("canvas." + advice(canvas.render, r"use (render\(.*\))"), canvas=canvas)[0, 0, 0] == 7.5


def test_a_premultiplied_png():
    canvas, file = row(background=(1.0, 1.0, 1.0, 0.2)), io.BytesIO()
    option = advice(lambda: canvas.save(io.BytesIO(), premultiplied=True), r"pass (\S+)")
    value(f"canvas.save(file, premultiplied=True, {option})", canvas=canvas, file=file)
    assert Image.open(file).getpixel((0, 0)) == (51, 51, 51)
