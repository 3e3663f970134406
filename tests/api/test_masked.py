"""Masked elements and pandas' missing values are skipped, as by `where`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from astropy.utils.masked import Masked

import sdfcanvas as sc

X, KEPT = np.array([6.0, 16, 26]), np.array([True, False, True])
TRIANGLE = np.array([[-4, 4], [4, 4], [0, 12]])


def mask(values):
    """Masks the first number of the second row."""
    values = np.ma.array(values, mask=False, copy=True)
    values[(1,) + (0,) * (values.ndim - 1)] = np.ma.masked
    return values


def nullable(values):
    values = np.asarray(values)
    dtype = {"f": "Float64", "i": "Int64", "b": "boolean", "U": "string"}[values.dtype.kind]
    table = (pd.Series if values.ndim == 1 else pd.DataFrame)(values.tolist(), dtype=dtype)
    table.iloc[(1, 0)[: values.ndim]] = pd.NA
    return table


def listed(values):
    return list(mask(values))


def nested(values):
    return [tuple(row) if np.ndim(row) else row for row in mask(values)]


def from_astropy(values):
    return Masked(np.asarray(values), mask=mask(values).mask)


HOLDERS = [mask, nullable, listed, nested, from_astropy]


def shifts(x):
    return np.array([[[1, 0, each], [0, 1, 0]] for each in x], float)


def disc(canvas, **paint):
    return canvas.circle(X, 8, 4, **paint)


# Each draws three things, of which `m` masks the second.
CALLS = {
    "x": lambda c, m, **paint: c.circle(m(X), 8, 4, **paint),
    "sides": lambda c, m, **paint: c.regular_polygon(X, 8, 4, m([3, 4, 5]), **paint),
    "operand": lambda c, m, **paint: c.draw(sc.Box(X, 8, 8, 8) - sc.Circle(X, 8, m([1, 2, 3])), **paint),
    "transform": lambda c, m, **paint: c.draw(sc.Polygon(TRIANGLE).translate(m(X), 0).offset(1), **paint),
    "about": lambda c, m, **paint: c.draw(sc.Box(X, 8, 8, 2).rotate(1, about=m(np.c_[X, [8, 8, 8]])), **paint),
    "indexed": lambda c, m, **paint: c.draw(sc.Circle(m(X), 8, 4)[::-1], **paint),
    "lengths": lambda c, m, **paint: c.polygon(TRIANGLE + X[:, None, None] * [1, 0], lengths=m([3, 3, 3]), **paint),
    "floats": lambda c, m, **paint: disc(c, fill=m(np.eye(3)), **paint),
    "integers": lambda c, m, **paint: disc(c, fill=m(200 * np.eye(3, dtype=int)), **paint),
    "names": lambda c, m, **paint: disc(c, stroke=m(["red", "tan", "blue"]), **paint),
    "greys": lambda c, m, **paint: disc(c, fill=sc.gray(m([50, 100, 150])), **paint),
    "gradient": lambda c, m, **paint: disc(c, fill=sc.RadialGradient(m(X), 8, 4, ["red", "blue"]), **paint),
    "opacity": lambda c, m, **paint: disc(c, opacity=m([0.25, 0.5, 0.75]), **paint),
    "z": lambda c, m, **paint: disc(c, z=m([3, 2, 1]), **paint),
    "label": lambda c, m, **paint: disc(c, label=m([3, 2, 1]), **paint),
    "key": lambda c, m, **paint: disc(c, key=m([2**62 + 1, 2, 1]), **paint),
}


def assert_same(canvas, expected, engine="cpu"):
    for each in (canvas, pickle.loads(pickle.dumps(canvas))):
        assert each.draw_count == expected.draw_count
        np.testing.assert_array_equal(each.render(engine=engine), expected.render(engine=engine))
        for field in ("label", "key", "area"):
            np.testing.assert_array_equal(getattr(each.annotate(), field), getattr(expected.annotate(), field))


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_masked_value_skips_its_draw(call, holder):
    for batch in (None, 3):
        expected = call(sc.Canvas(32, 16, batch=batch), np.asarray, where=KEPT)
        assert expected.draw_count == 2
        assert_same(call(sc.Canvas(32, 16, batch=batch), holder), expected)


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_masked_flag_or_image_skips_its_draw(holder, engine):
    expected = disc(sc.Canvas(32, 16), where=KEPT)
    assert_same(disc(sc.Canvas(32, 16), where=holder([True] * 3)), expected, engine)
    assert_same(disc(sc.Canvas(32, 16, batch=2), image=holder([1, 0, 1]))[1], expected, engine)


def test_masks_broadcast_and_hide_any_value():
    x = np.ma.masked_invalid([[6], [np.inf], [26]])
    radius = np.ma.masked_less([2, -1, 3], 0)
    found = sc.Canvas(32, 32).circle(x, [6, 16, 26], radius, where=[[True], [True], [False]]).annotate()
    np.testing.assert_allclose(found.centroid, [[6, 6], [6, 26]], atol=1e-6)
    assert sc.Canvas(8, 8).circle(np.ma.masked, 1, 1).circle(np.ma.masked_all(5), 1, 1).draw_count == 0
    assert sc.Canvas(8, 8).draw(sc.Circle(0, 4, 1).transform(mask(shifts(X)))).draw_count == 2


def test_masks_count_deep_in_lists_and_in_columns_of_objects():
    assert sc.Canvas(8, 8).circle([[mask(X)], [mask(X)]], 1, 1).draw_count == 4
    assert disc(sc.Canvas(8, 8), fill=pd.Series(["red", None, "blue"], dtype=object)).draw_count == 2
    (endless := []).append(endless)
    with pytest.raises(ValueError, match="x cannot be read"):
        sc.Circle(endless, 1, 1)


def test_a_wrong_value_beside_a_masked_one_is_still_refused():
    with pytest.raises(ValueError, match=r"x\[2\] must be finite, not nan"):
        sc.Canvas(8, 8).circle(mask([1, 2, np.nan]), 1, 1)


def test_shapes_and_greys_keep_their_masks_in_pickles():
    shape, greys = pickle.loads(pickle.dumps((sc.Circle(mask(X), 8, 4), sc.gray(mask([0.5] * 3)))))
    assert sc.Canvas(32, 16).draw(shape).draw_count == disc(sc.Canvas(32, 16), fill=greys).draw_count == 2


def test_measures_of_masked_shapes():
    shapes = sc.Circle(mask(X), 8, 4)
    np.testing.assert_allclose(shapes.bounds(), [[2, 4, 10, 12], [np.nan] * 4, [22, 4, 30, 12]])
    np.testing.assert_allclose(shapes.distance(16, 8), [6, np.nan, 6])
    np.testing.assert_allclose(shapes.union_all().distance(16, 8), 6, atol=1e-6)
    np.testing.assert_allclose(sc.Star(0, 0, 2, 1).distance(0, mask([-3, -4, -5])), [1, np.nan, 3], atol=1e-6)
    assert shapes[1].contours() == [] and shapes[1]._repr_png_()[:4] == shapes._repr_png_()[:4] == b"\x89PNG"


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_masked_point_is_left_out_of_a_polygon_and_lifts_the_pen_of_a_line(holder):
    points = holder([[0, 0], [99, -99], [4, 0], [4, 3], [0, 3]])
    assert sc.Canvas(8, 8).polygon(points).annotate().area == pytest.approx([12])
    assert sc.Canvas(8, 8).polygon(points, lengths=4).annotate().area == pytest.approx([6])
    for line in (sc.Stroke(points, 0.01), pickle.loads(pickle.dumps(sc.Stroke(points, 0.01)))):
        assert line.area() == pytest.approx(0.01 * (3 + 4), abs=1e-4)
    assert sc.Stroke(points, 0.01, lengths=4).area() == pytest.approx(0.01 * 3)
    # Only the two sides at the masked point are missing from the ring.
    assert sc.Stroke(points, 0.01, closed=True).area() == pytest.approx(0.01 * (3 + 4 + 3), abs=1e-4)


def test_nan_beside_a_masked_point_still_needs_gaps():
    with pytest.raises(ValueError, match="gaps=True"):
        sc.Canvas(8, 8).stroke(mask([[0, 0], [1, 1], [np.nan, 2]]))


def test_a_ring_that_is_padded_with_masked_points_is_closed():
    ring = np.ma.masked_invalid([[0, 0], [4, 0], [4, 3], [np.nan] * 2])
    assert sc.Stroke(ring, 0.01, closed=True).area() == pytest.approx(0.12, abs=1e-4)


def test_tracks_that_are_padded_with_masked_points():
    tracks = np.ma.masked_invalid([[[1, 1], [5, 1], [np.nan] * 2], [[np.nan] * 2] * 3, [[1, 4], [3, 4], [7, 4]]])
    assert sc.Canvas(8, 8).stroke(tracks).annotate().area == pytest.approx([4, 6])


def test_a_missing_category_keeps_the_others_integers():
    levels = pd.Series([255, None, 51], dtype="Int64").astype("category")
    image = disc(sc.Canvas(32, 16), fill=sc.gray(levels)).render(dtype=np.float32)
    np.testing.assert_allclose(image[8, [6, 16, 26]], [[1, 1, 1, 1], [0, 0, 0, 0], [0.2, 0.2, 0.2, 1]])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
def test_masked_pixels_are_transparent(channels, dtype):
    image = np.full((3, 2, *channels), 1 if dtype == np.float32 else np.iinfo(dtype).max, dtype)
    expected = np.full((3, 2, 4), 255)
    expected[1, 0] = 0
    np.testing.assert_array_equal(sc.Canvas.from_array(mask(image)).render(), expected)


def test_a_masked_background_is_transparent():
    assert sc.Canvas(1, 1, batch=3, background=mask(np.eye(3))).render()[:, 0, 0, 3].tolist() == [255, 0, 255]


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: sc.Canvas(np.ma.array(8, mask=True), 8), "width"),
        (lambda: sc.Canvas(8, 8, extent=mask([0, 1, 0, 1])), "extent"),
        (lambda: sc.Canvas(8, 8).render(region=mask([0, 0, 4, 4])), "region"),
        (lambda: sc.Canvas(8, 8).render(scale=np.ma.array(2, mask=True)), "scale"),
        (lambda: sc.Canvas(8, 8).stroke(TRIANGLE, dash=mask([1, 2])), r"dash\[1\].*masked"),
    ],
)
def test_a_masked_value_that_cannot_be_skipped_is_refused(call, name):
    with pytest.raises(ValueError, match=name):
        call()
