"""Pickles, those of earlier releases too."""

import contextlib
import pickle

import numpy as np
import pytest

import sdfcanvas as sc
from sdfcanvas._native import _load_canvas

from support.places import STORED
from support.truth import pairs
from support.truth import reference as ref


def everything():
    """A canvas with every stored kind and option. `stored/canvas-v1.pickle` is this one: add new features elsewhere."""
    points, path = [(2, 2), (20, 5), (9, 21), (22, 22)], sc.Path("M3 3Q20 0 20 20C9 22 3 15 3 9Z", fill_rule="evenodd")
    a, b = sc.Circle([9, 13], 10, 6), sc.Box(14, 14, 12, 7, corner_radius=2, angle=0.4)
    shapes = [
        *(a | b, a & b, a - b, a ^ b, a.union_all(where=[True, False]), a[::-1], path, a.smooth_union(b, 3)),
        *(sc.Box.from_corners(1, 2, 7, 9), sc.Line(1, 1, 20, 9, 2, cap="round"), sc.Ellipse(9, 9, 7, 3, angle=1)),
        *(
            sc.RegularPolygon(12, 12, 8, 5),
            sc.Star(12, 12, 9, 4),
            sc.Pie(12, 12, 9, 0, 2),
            sc.Arc(12, 12, 9, 0, 2, 3, cap="square"),
        ),
        *(
            sc.Polygon(points, lengths=[3, 4]),
            sc.Stroke(points, 2, join="miter", closed=True),
            sc.Stroke(path, join="bevel", dash=[3]),
        ),
        *(
            b.translate(1, 2).rotate(0.1).scale(0.9, 1.1).transform([[1, 0.2, 0], [0, 1, 0]]),
            b.offset(-1),
            b.outline(2, "outside"),
        ),
    ]
    inks = [
        ["#f008", "#0f08"],
        sc.LinearGradient(0, 0, [24, 12], 24, ["red", "#00f4"]),
        sc.RadialGradient(9, 9, 9, ["gold", "#0884"], [0.2, 1]),
        sc.DistanceGradient([-3, 0], ["navy", "#fff4"]),
    ]
    blends = ["normal", "add", "multiply", "screen", "darken", "lighten", "erase"]
    picture = np.linspace(0, 65535, 2 * 24 * 24 * 3).astype(np.uint16).reshape(2, 24, 24, 3)
    canvas = sc.Canvas.from_array(picture, batch=True, extent=(0, 24, 0, 24), linear_light=True)
    for i, shape in enumerate(shapes):
        canvas.draw(
            shape,
            fill=inks[i % 4],
            opacity=0.5,
            blend=blends[i % 7],
            z=i % 3,
            label=[None, -1, i][i % 3],
            key=2**60 + i,
        )
    return canvas.draw(
        b, stroke="black", stroke_width=[1, 2], stroke_align="center", feather=0.5, image=[1, 0], where=[True, False]
    )


def assert_same(a, b):
    np.testing.assert_array_equal(a.render(dtype=np.float32), b.render(dtype=np.float32))
    assert (a.draw_count, a.extent) == (b.draw_count, b.extent)
    assert (a.annotate().key.tolist(), a.annotate().label.tolist()) == (
        b.annotate().key.tolist(),
        b.annotate().label.tolist(),
    )


def test_a_canvas_comes_back_whole():
    for canvas in (everything(), everything()[1], sc.Canvas(4, 4, batch=2, background=["red", "blue"])):
        assert_same(pickle.loads(pickle.dumps(canvas)), canvas)


def test_format_version_1_opens():
    assert_same(pickle.loads((STORED / "canvas-v1.pickle").read_bytes()), everything())


@pytest.mark.parametrize(
    "value",
    [
        sc.Star([4, 5], 4, 3, 1),
        sc.Circle(4, 4, 3) - sc.Box(4, 4, 2, 9),
        sc.RadialGradient(4, 4, 3, [0.0, 1.0]),
        sc.gray([0.2, 0.7]),
    ],
    ids=repr,
)
def test_shapes_and_paints_keep_their_class(value):
    copy = pickle.loads(pickle.dumps(value))
    assert type(copy) is type(value)
    drawn = [
        sc.Canvas(8, 8).draw(v) if isinstance(v, sc.Shape) else sc.Canvas(8, 8).circle([3, 5], 4, 3, fill=v)
        for v in (value, copy)
    ]
    assert_same(*drawn)


def test_a_shared_part_is_stored_once():
    shape = sc.Circle(0, 0, 1)
    for _ in range(15):
        shape = shape | shape.translate(1, 0)
    assert len(pickle.dumps(shape)) < 1000


def test_a_later_version_and_damage_are_clear_errors():
    _, (data,) = everything()[0].__reduce__()
    with pytest.raises(ValueError, match="format version 4"):
        _load_canvas(b"\4" + data[1:])
    with pytest.raises(ValueError, match="damaged"):
        _load_canvas(data[:-9])
    rng = np.random.default_rng(0)
    for position in [*range(60), *rng.integers(len(data), size=600)]:
        with contextlib.suppress(ValueError):
            _load_canvas(data[:position] + rng.bytes(1) + data[position + 1 :])


@pytest.mark.parametrize("kind", pairs.LEAVES, ids=lambda kind: kind.__name__)
def test_each_kind_of_shape_keeps_its_class_and_its_region(kind):
    shape, region = kind(np.random.default_rng(0))
    again = pickle.loads(pickle.dumps(shape))
    assert type(again) is type(shape)
    ref.assert_covers(ref.coverage(again, "cpu"), region)
