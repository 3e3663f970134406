"""A wrong argument is named, with its value and index, and nothing is queued."""

import re

import numpy as np
import pytest

import sdfcanvas as sc

NAN, DISC = np.nan, sc.Circle(4, 4, 2)
PAIR = ["red", "blue"]

WRONG_VALUES = [
    ("x must be finite, not nan", lambda c: c.circle(NAN, 1, 1)),
    ("radius[1, 0] must be finite and not negative, not -2.0", lambda c: c.circle([1, 2, 3], 1, [[1], [-2]])),
    ("height must be finite and not negative, not inf", lambda c: c.box(1, 1, 1, np.inf)),
    ("angle[1] must be finite", lambda c: c.draw((DISC | DISC.rotate([0, NAN])).translate(1, 1))),
    ("x of shape (2,) and radius of shape (3,) do not broadcast", lambda c: c.circle([1, 2], 1, [1, 2, 3])),
    ("of shape (3,) and fill of shape (2,)", lambda c: c.circle([1, 2, 3], 1, 1, fill=PAIR)),
    ("x cannot be read as an array", lambda c: c.circle([[1], [1, 2]], 1, 1)),
    ('cap must be one of "butt", "round", "square", not "flat"', lambda c: c.line(0, 0, 1, 1, cap="flat")),
    ("colour is fill= and its thickness is width=", lambda c: c.line(0, 0, 1, 1, stroke="red")),
    ("colour is fill=", lambda c: c.stroke([(0, 0), (1, 1)], stroke="red")),
    ("colour is fill=", lambda c: c.arc(0, 0, 1, 0, 1, stroke="red")),
    ("points must have shape (..., P, 2)", lambda c: c.polygon([1, 2, 3, 4, 5, 6])),
    ("points[1, 2, 0] must be finite", lambda c: c.polygon([[(0, 0)] * 3, [(0, 0), (1, 1), (NAN, 2)]])),
    ("lengths must be a whole number from 0 to 3, not 4.0", lambda c: c.polygon([(0, 0)] * 3, lengths=4)),
    ("sides[1] must be a whole number from 3", lambda c: c.regular_polygon(0, 0, 1, [3, 4.5])),
    ("dash[1] must be finite and not negative", lambda c: c.stroke([(0, 0), (1, 1)], dash=[1, -1])),
    ("at position 13, after 2 valid segments", lambda c: c.path("M 0 0 L 1 2 x")),
    ("d is not SVG path data", lambda c: c.path("L 1 1")),
    ("matrix must have shape (..., 2, 3)", lambda c: DISC.transform(np.eye(2))),
    ("matrix must be finite and affine", lambda c: c.draw(DISC.transform(np.ones((3, 3))))),
    ("axis must be given", lambda c: sc.Circle(np.ones((2, 2)), 1, 1).union_all()),
    ("a LineString has no area", lambda c: sc.Polygon.from_geo({"type": "LineString", "coordinates": []})),
    ("contours needs one shape", lambda c: sc.Circle([1, 2], 1, 1).contours()),
    ("radius[1] must be", lambda c: sc.Circle(1, 1, [1, -1]).bounds()),
    ('fill is not a CSS colour: "tomatoe"', lambda c: c.draw(DISC, fill="tomatoe")),
    ('stroke[1] is not a CSS colour: "100"', lambda c: c.draw(DISC, stroke=["red", "100"])),
    ("mixes integers", lambda c: c.draw(DISC, fill=(200, 100, 0, 0.5))),
    ("must be from 0 to 255, not 256", lambda c: c.draw(DISC, fill=(256, 0, 0))),
    ("the alpha of fill[1] must be from 0 to 1, not 1.5", lambda c: c.draw(DISC, fill=[[0.0] * 4, [1.5] * 4])),
    ("fill must be finite", lambda c: c.draw(DISC, fill=NAN)),
    ("use sc.gray(values)", lambda c: c.draw(DISC, fill=np.ones(7))),
    ("opacity must be from 0 to 1", lambda c: c.draw(DISC, opacity=50)),
    ("stroke_width must be finite and not negative", lambda c: c.draw(DISC, stroke="red", stroke_width=-1)),
    ("feather must be", lambda c: c.draw(DISC, feather=-1)),
    ('blend must be one of "normal"', lambda c: c.draw(DISC, blend="overlay")),
    ("where[0] must be True or False", lambda c: c.draw(DISC, where=[2])),
    ("label must be a whole number from -1", lambda c: c.draw(DISC, label=-2)),
    ("key must be a whole number", lambda c: c.draw(DISC, key=0.5)),
    ("image= needs a batch", lambda c: c.draw(DISC, image=0)),
    ("stops must not decrease, but stops[1] is 0.2", lambda c: sc.LinearGradient(0, 0, 1, 1, PAIR, [0.5, 0.2])),
    ("stops[1] must be from 0 to 1", lambda c: sc.RadialGradient(0, 0, 1, PAIR, [0, 50])),
    ("one value for each of 2 colours", lambda c: sc.DistanceGradient([0, 1, 2], PAIR)),
    ("colors must list from 2", lambda c: sc.RadialGradient(0, 0, 1, "red")),
    ("radius[1] must be", lambda c: c.draw(DISC, fill=sc.RadialGradient(0, 0, [1, -1], PAIR))),
    ("width must be from 1", lambda c: sc.Canvas(0, 4)),
    ("height must be a whole number", lambda c: sc.Canvas(4, 4.5)),
    ("extent must be finite", lambda c: sc.Canvas(4, 4, extent=(0, 0, 0, 1))),
    ("extent must be 4 numbers", lambda c: sc.Canvas(4, 4, extent=(0, 1))),
    ("background must be one colour", lambda c: sc.Canvas(4, 4, background=PAIR)),
    ("pass batch=True", lambda c: sc.Canvas.from_array(np.zeros((2, 8, 8, 3)))),
    ("image must have dtype uint8, uint16 or float", lambda c: sc.Canvas.from_array(np.zeros((8, 8), int))),
    ("image[0, 1] must be finite", lambda c: sc.Canvas.from_array([[0, NAN]])),
    ("image[0, 0, 3] must be an alpha from 0 to 1", lambda c: sc.Canvas.from_array(np.full((1, 1, 4), 255.0))),
    ('antialias must be one of "exact", "linear", "smoothstep", "none"', lambda c: c.render(antialias="exat")),
    ("dtype must be one of uint8", lambda c: c.render(dtype=float)),
    ("premultiplied=True", lambda c: c.render(channels="rgb")),
    (
        'a draw has blend="erase"',
        lambda c: sc.Canvas(8, 8, background="red").draw(DISC, blend="erase").render(channels="gray"),
    ),
    ('seamless=True needs antialias="exact"', lambda c: c.render(seamless=True, antialias="none")),
    ("scale must give a whole number of pixels", lambda c: c.render(scale=1.3)),
    (
        "region must be (x0, y0, x1, y1) with 0 <= x0 <= x1 <= 8 and 0 <= y0 <= y1 <= 8",
        lambda c: c.render(region=(0, 0, 9, 8)),
    ),
    ("out must have shape (8, 8, 4)", lambda c: c.render(out=np.zeros((8, 8), np.uint8))),
    ("out must be C-contiguous", lambda c: c.render(out=np.zeros((8, 8, 4), np.uint8)[::-1])),
    ("writable", lambda c: c.render(out=np.frombuffer(bytes(256), np.uint8).reshape(8, 8, 4))),
    ('engine must be one of "auto"', lambda c: c.render(engine="cuda")),
    ("path must end in .png", lambda c: c.save("picture.jpg")),
]
WRONG_TYPES = [
    ("x must be a real number", lambda c: c.circle("4", 1, 1)),
    ("y must be a real number or an array of them, not NoneType", lambda c: c.circle(1, None, 1)),
    ("radius must be a real number", lambda c: c.circle(1, 1, np.array([1j]))),
    ("fill must be a CSS colour", lambda c: c.draw(DISC, fill=object())),
    ('unexpected keyword argument "color"', lambda c: c.draw(DISC, color="red")),
    ("shape must be a shape", lambda c: c.draw([(0, 0), (1, 1)])),
    ("shapes[1] must be a shape", lambda c: c.union(DISC, 3)),
    ("unsupported operand", lambda c: DISC | 3),
    ("out must be a NumPy array", lambda c: c.render(out=[])),
    ("no length", lambda c: len(c)),
    ("no length", lambda c: list(DISC)),
]
WRONG_ON_A_BATCH = [
    ("[:, None]", lambda c: c.circle(np.ones((3, 3)), 1, np.ones(3))),
    ("(3,) for opacity", lambda c: c.circle(np.ones((3, 3)), 1, 1, opacity=np.ones(3))),
    ("[:, None]", lambda c: c.draw(sc.Circle(np.ones((3, 3)), 1, np.ones(3)).union_all(1))),
    ("the first axis runs over the images and must have length 3 or 1", lambda c: c.circle(np.ones((2, 3)), 1, 1)),
    ("image[1] must be a whole number from 0 to 2, not 3.0", lambda c: c.draw(DISC, image=[0, 3])),
    ("c[i].save", lambda c: c.save("picture.png")),
]
CASES = [(ValueError, None, *case) for case in WRONG_VALUES]
CASES += [(TypeError, None, *case) for case in WRONG_TYPES] + [(ValueError, 3, *case) for case in WRONG_ON_A_BATCH]


@pytest.mark.parametrize(("error", "batch", "message", "call"), CASES, ids=[case[2] for case in CASES])
def test_the_message_names_the_cause(error, batch, message, call):
    canvas = sc.Canvas(8, 8, batch=batch)
    with pytest.raises(error, match=re.escape(message)):
        call(canvas)
    assert canvas.draw_count == 0
