"""A likely slip still runs, with one warning at the caller's line. Any other warning fails these tests."""

import inspect
import io
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import sdfcanvas as sc

from support import odd_arguments

X, NAMES, LINE = [4, 8, 12], ["red", "green", "blue"], [(2, 2), (8, 12), (14, 2)]
IMAGE = np.random.default_rng(0).random((5, 6, 4))
GREYS = np.array([0.2, 0.5, 0.8])
CONTOUR = np.array(LINE, np.int32)[:, None]
FEATURE = {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [LINE]}}
MERGED = sc.Polygon.from_geo({"type": "FeatureCollection", "features": [FEATURE] * 3})


def single():
    return sc.Canvas(16, 16)


def batch(images=3, **options):
    return sc.Canvas(16, 16, batch=images, **options)


# A call, its number of draws, and what the warning says.
SLIPS = [
    (lambda: single().box(8, 8, 9, 9, fill=IMAGE), 30, "Texture.*from_array"),
    (lambda: single().box(8, 8, 9, 9, fill=Image.new("P", (6, 5))), 30, r"fill has colours of shape \(5, 6\)"),
    (lambda: single().box(8, 8, 9, 9, stroke=sc.gray(IMAGE[..., 0])), 30, "stroke has.*from_array"),
    (lambda: batch(2).circle(8, 8, 4, fill=np.stack([IMAGE] * 2)), 60, "drawn 30 times"),
    (lambda: single().box(X, 8, 2, 2, fill=[2.1, 11.7, 4.0]), 3, r"all 3 draws.*sc\.gray"),
    (lambda: single().box([*X, 1], 8, 2, 2, stroke=np.array([2.1, 11.7, 4.0, 1])), 4, "stroke has 4"),
    (lambda: single().box(X, 8, 2, 2, fill=pd.Series(GREYS)), 3, r"sc\.gray"),
    (lambda: batch().circle(8, 8, 4, fill=GREYS), 3, r"all 3 images.*sc\.gray"),
    (lambda: batch(4).circle(np.ones((4, 9)), 8, 4, fill=np.uint8([9, 9, 9, 9])), 36, r"\(values\)\[:, None\]"),
    (lambda: sc.Canvas(4, 4, batch=3, background=GREYS), 0, r"background has.*sc\.gray"),
    (lambda: single().line(2, 2, 9, 9, stroke_width=5), 1, "pass width="),
    (lambda: single().stroke(LINE, fill="red", stroke_width=4), 1, "pass width="),
    (lambda: single().stroke(LINE, width=[1, 3, 5]), 3, "width has 3 values for one line"),
    (lambda: single().stroke(LINE, width=[5, 3, 1]), 3, "only the widest"),
    (lambda: single().stroke(LINE, width=[1, 3, 5], fill=NAMES), 3, "only the widest"),
    (lambda: batch(2).stroke(np.array([[LINE]] * 2), width=[[1, 3, 5]]), 6, "only the widest"),
    (lambda: single().draw(MERGED, fill=NAMES), 3, "fill has 3 values for one shape.*sc.geometries"),
    (lambda: single().draw(MERGED, label=[1, 2, 3]), 3, "label has 3"),
    (lambda: single().circle(np.c_[X], 8, 2, fill=NAMES), 9, "only the top one"),
    (lambda: single().polygon(CONTOUR), 3, r"points\.reshape\(-1, 2\)"),
    (lambda: single().polygon(np.stack([CONTOUR] * 2)), 6, r"points\.squeeze\(-2\)"),
    (lambda: single().polygon((CONTOUR,)), 3, "OpenCV"),
    (lambda: single().stroke(CONTOUR.astype(float), 2), 3, "OpenCV"),
    (lambda: single().stroke(CONTOUR, 2, cap="round"), 3, "OpenCV"),
    (lambda: single().circle(8, 8, 4, fill=(1, 0, 0)), 1, "nearly black"),
    (lambda: single().circle(8, 8, 4, fill=(255, 0, 0, 1)), 1, "nearly invisible"),
    (lambda: single().circle(X[:2], 8, 4, stroke=[[9, 9, 9, 1], [0, 99, 0, 0]]), 2, "stroke=.*nearly invisible"),
    (lambda: single().box(8, 8, 9, 9, corner_radius=(0, 1, 2, 4)), 4, "corner_radius has 4 values.*each corner"),
    (lambda: single().box(8, 8, 9, 9, corner_radius=(0, 1, 2, 4), opacity=0.5), 4, "corner_radius has 4"),
    (lambda: batch(2).box(np.c_[[7, 8]], 8, 9, 9, corner_radius=[[0, 1, 2, 4]]), 8, "corner_radius has 4"),
    (lambda: single().box(8, 8, 9, 9, stroke="red", stroke_width=(1, 2, 1, 3)), 4, "stroke_width has 4.*side"),
    (lambda: single().regular_polygon(8, 8, 6, 3, corner_radius=[0, 1, 2]), 3, "corner_radius has 3"),
    (lambda: single().star(8, 8, 6, [1, 2, 3], 3), 3, "inner_radius has 3"),
    (lambda: single().stroke(LINE, opacity=GREYS), 3, "opacity has 3 values.*each point"),
    (lambda: single().stroke(LINE, fill=["#f008", "#00f8"]), 2, "fill has 2 values.*segment"),
    (lambda: single().circle(X, 8, 4, fill=pd.DataFrame({"r": X, "g": X, "b": X, "a": GREYS})), 3, "mixes columns"),
    (lambda: single().save(io.BytesIO(), premultiplied=True) or single(), 0, "PNG is never premultiplied"),
]

INTENDED = [
    lambda: single().circle(*np.indices((5, 6)), 1, fill=IMAGE),
    lambda: single().box(X, 8, 2, 2, fill=(2.1, 11.7, 4.0)),
    lambda: single().box(X, 8, 2, 2, fill=[1.0, 0.5, 0.0]).box(X, 8, 2, 2, fill=GREYS),
    lambda: single().box(X, 8, 2, 2, fill=sc.gray([2.1, 11.7, 4.0])),
    lambda: single().box(X[:2], 8, 2, 2, fill=[2.1, 11.7, 4.0]),
    lambda: batch(background=(0.2, 0.5, 0.8)).circle(8, 8, 4, fill=[255, 0, 0]).circle(8, 8, 4, fill="red"),
    lambda: batch(4, background=GREYS).circle(8, 8, 4, fill=GREYS),
    lambda: batch(background=sc.gray(GREYS)).circle(8, 8, 4, fill=NAMES).stroke(LINE, width=[1, 3, 5]),
    lambda: batch().circle(8, 8, 4, fill=NAMES, image=[2, 0, 1]),
    lambda: single().stroke(LINE, width=[5, 3], fill=["black", "white"]),
    lambda: single().stroke(LINE, width=[1, 3, 5], opacity=0.3),
    lambda: single().stroke([LINE] * 3, width=[1, 3, 5]),
    lambda: single().stroke(LINE, dash=[1, 2], dash_offset=[0, 1, 2], fill=NAMES),
    lambda: single().circle(8, 8, [1, 2, 3]),
    lambda: single().circle(X[:2], 8, 4, fill=[(255, 0, 0, 1), (255, 0, 0, 2)]).circle(8, 8, 4, fill=(9, 0, 0, 0)),
    lambda: single().box([*X, 1], 8, 2, 2, corner_radius=(0, 1, 2, 4)),
    lambda: batch(4).box(8, 8, 9, 9, corner_radius=(0, 1, 2, 4)),
    lambda: single().box(8, 8, 9, 9, corner_radius=(0, 1, 2, 4), fill=[*NAMES, "tan"]),
    lambda: single().stroke(LINE, width=[5, 3, 1], opacity=GREYS),
    lambda: single().circle(8, 8, 4, fill=NAMES, blend="add"),
    lambda: single().circle(8, 8, 4, fill=NAMES, where=[False, True, False]),
    lambda: single().circle(8, 8, 4, fill=NAMES, feather=[4, 2, 0]),
    lambda: single().circle(8, 8, 4, stroke=NAMES, stroke_width=[3, 2, 1]),
    lambda: single().circle(8, 8, 4, fill=["#f008", "#00f8"]),
    lambda: single().stroke(CONTOUR.astype(float), 2, cap="round").polygon(CONTOUR.reshape(-1, 2)),
    lambda: single().save(io.BytesIO(), premultiplied=True, channels="rgb"),
    lambda: single().box(8, 8, 99, 99).save(io.BytesIO(), premultiplied=True, dtype=np.uint16),
]


def line_of(value):
    return str(value.__code__.co_firstlineno) if inspect.isfunction(value) else ""


@pytest.mark.parametrize(("call", "draws", "message"), SLIPS, ids=line_of)
def test_a_slip_runs_and_warns_at_its_line(call, draws, message):
    with pytest.warns(sc.UsageWarning, match=message) as caught:
        assert call().draw_count == draws
    assert [(each.filename, each.lineno) for each in caught] == [(__file__, call.__code__.co_firstlineno)]


@pytest.mark.parametrize("call", INTENDED, ids=line_of)
def test_a_call_that_may_be_meant_does_not_warn(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    assert not caught


def test_a_warning_that_raises_queues_nothing():
    canvas = single()
    with warnings.catch_warnings(), pytest.raises(UserWarning):
        warnings.simplefilter("error", sc.UsageWarning)
        canvas.draw(MERGED, fill=NAMES)
    assert canvas.draw_count == 0


OPTIONS = [
    (lambda: single().render(antialias=False), 'antialias must be one of "exact", .*"none", not False'),
    (lambda: single().render(seamless=1), 'seamless must be "auto", True or False, not 1'),
    (lambda: single().render(dtype="pixels"), "dtype must be one of uint8"),
    (lambda: single().stroke(LINE, closed="no"), "closed must be True or False, not 'no'"),
    (lambda: single().circle(1, 1, 1, blend=None), 'blend must be one of "normal"'),
    (lambda: sc.Path(b"M0 0"), "d must be a string of SVG path data"),
    (lambda: sc.Circle(X, 1, 1).union_all(axis="x"), "axis must be an integer"),
    (lambda: single().annotate().to_coco({0: "cat"}), "names must be a list of strings"),
]


@pytest.mark.parametrize(("call", "message"), OPTIONS, ids=line_of)
def test_a_wrong_option_is_named_with_its_choices(call, message):
    with pytest.raises(TypeError) as caught:
        call()
    # `match=` would also search the notes, which are not part of the message.
    assert re.match(message, str(caught.value))


def test_every_argument_of_every_call_is_named_when_its_type_is_wrong():
    checked = 0
    for name, make in odd_arguments.public_calls():
        parameters = [p for p in inspect.signature(make()).parameters.values() if p.kind in (1, 3)]
        usual = {p.name: odd_arguments.USUAL.get(p.name, 4) for p in parameters if p.default is p.empty}
        for parameter in parameters:
            with pytest.raises((TypeError, ValueError)) as caught:
                make()(**usual | {parameter.name: object()})
            assert str(caught.value).startswith(parameter.name), name
            checked += 1
    assert checked > 150
