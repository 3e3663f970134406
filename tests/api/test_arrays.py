"""Arrays for every argument, and batches."""

import copy
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import sdfcanvas as sc


def assert_same(a, b, engine="cpu"):
    np.testing.assert_array_equal(a.render(dtype=np.float32, engine=engine), b.render(dtype=np.float32, engine=engine))


def ranged(low, high):
    return lambda rng, dims: rng.uniform(low, high, dims)


SPOT, SIZE, TURN = ranged(2, 30), ranged(1, 9), ranged(-3, 3)
POINTS = lambda rng, dims: rng.uniform(0, 32, (*dims, 5, 2))  # noqa: E731
COUNT = lambda rng, dims: rng.integers(3, 6, dims)  # noqa: E731
METHODS = {
    "circle": {"x": SPOT, "y": SPOT, "radius": SIZE},
    "box": {"x": SPOT, "y": SPOT, "width": SIZE, "height": SIZE, "corner_radius": SIZE, "angle": TURN},
    "line": {"x0": SPOT, "y0": SPOT, "x1": SPOT, "y1": SPOT, "width": SIZE},
    "stroke": {"points": POINTS, "width": SIZE, "lengths": COUNT, "miter_limit": SIZE, "dash_offset": TURN},
    "ellipse": {"x": SPOT, "y": SPOT, "rx": SIZE, "ry": SIZE, "angle": TURN},
    "regular_polygon": {"x": SPOT, "y": SPOT, "radius": SIZE, "sides": COUNT, "angle": TURN, "corner_radius": SIZE},
    "star": {"x": SPOT, "y": SPOT, "radius": SIZE, "inner_radius": SIZE, "points": COUNT, "angle": TURN},
    "pie": {"x": SPOT, "y": SPOT, "radius": SIZE, "start": TURN, "stop": TURN},
    "arc": {"x": SPOT, "y": SPOT, "radius": SIZE, "start": TURN, "stop": TURN, "width": SIZE},
    "polygon": {"points": POINTS, "lengths": COUNT},
}
COLOR = lambda rng, dims: rng.random((*dims, 4))  # noqa: E731
PAINT = {"fill": COLOR, "stroke": COLOR, "stroke_width": ranged(0, 2), "opacity": ranged(0.3, 1)}


@pytest.mark.parametrize("method", METHODS)
def test_arrays_broadcast_to_draws_in_c_order(method, engine):
    rng = np.random.default_rng(0)
    choices = [(2, 3), (2, 1), (3,), ()]
    dims = {name: choices[i % 4] for i, name in enumerate(METHODS[method] | PAINT)}
    given = {name: make(rng, dims[name]) for name, make in (METHODS[method] | PAINT).items()}
    at_once, in_turn = getattr(sc.Canvas(32, 32), method)(**given), sc.Canvas(32, 32)
    for index in np.ndindex(2, 3):
        whole = {name: np.broadcast_to(v, (2, 3, *np.shape(v)[len(dims[name]) :])) for name, v in given.items()}
        getattr(in_turn, method)(**{name: value[index] for name, value in whole.items()})
    assert at_once.draw_count == 6
    assert_same(at_once, in_turn, engine)
    as_class = getattr(sc, method.title().replace("_", ""))(**{name: given[name] for name in METHODS[method]})
    assert_same(at_once, sc.Canvas(32, 32).draw(as_class, **{name: given[name] for name in PAINT}))


@pytest.mark.parametrize(
    "x",
    [
        (4, 12),
        range(4, 13, 8),
        np.array([4, 12], ">f4"),
        np.array([4, 12], np.uint8),
        np.array([4, 12], np.float16),
        np.array([12.0, 0, 4])[::-2],
        np.frombuffer(b"\0" + np.array([4.0, 12.0]).tobytes(), offset=1),
        pd.Series([4, 12], index=[7, 3]),
        pd.Series([4, 12], dtype="Int64"),
        [Fraction(4), Fraction(24, 2)],
    ],
    ids=lambda x: f"{type(x).__name__} {getattr(x, 'dtype', '')}",
)
def test_numbers_in_any_container(x):
    assert_same(sc.Canvas(16, 16).circle(x, 8, 3), sc.Canvas(16, 16).circle(4.0, 8.0, 3.0).circle(12.0, 8.0, 3.0))


def test_values_are_copied():
    x, color = np.array([4.0, 12.0]), np.array([1.0, 0.0, 0.0])
    shape = sc.Circle(x, 8, 3)
    canvas = sc.Canvas(16, 16).draw(shape, fill=color)
    x[:], color[:] = 0, 1
    assert_same(canvas, sc.Canvas(16, 16).circle([4, 12], 8, 3, fill="red"))
    assert_same(canvas, sc.Canvas(16, 16).draw(shape, fill="red"))


def test_empty_arrays_draw_nothing(engine):
    canvas = sc.Canvas(8, 8).circle([], [], 3, fill=[]).polygon(np.zeros((0, 3, 2))).polygon([])
    assert not canvas.draw(sc.Circle([], 4, 4).union_all()).render(engine=engine).any()
    assert sc.Canvas(8, 8, batch=0).circle(4, 4, 2).render(engine=engine).shape == (0, 8, 8, 4)
    assert sc.Canvas(8, 8, batch=3).circle(np.zeros((3, 0)), 4, 2).draw_count == 0


def test_z_orders_draws_across_calls_and_ties_keep_queue_order(engine):
    canvas = sc.Canvas(16, 16).circle([5, 8, 11], 8, 5, fill=["red", "lime", "blue"], z=[2, -0.0, -1])
    canvas.box(8, 8, 14, 3, fill="gold").box(8, 8, 2, 14, fill="gray", z=2)
    expected = sc.Canvas(16, 16).circle([11, 8], 8, 5, fill=["blue", "lime"]).box(8, 8, 14, 3, fill="gold")
    assert_same(canvas, expected.circle(5, 8, 5, fill="red").box(8, 8, 2, 14, fill="gray"), engine)


def test_where_skips_elements_without_checking_them():
    canvas = sc.Canvas(16, 16, batch=1)
    canvas.circle([4, np.nan], 8, [3, -1], fill=["red", "nonsense"], opacity=[1, 7], image=[0, -1], where=[True, False])
    assert canvas.draw_count == 1
    assert_same(canvas[0], sc.Canvas(16, 16).circle(4, 8, 3, fill="red"))
    merged = sc.Circle([4, np.nan, 7], 8, 3).union_all(where=[True, False, True])
    assert_same(sc.Canvas(16, 16).draw(merged), sc.Canvas(16, 16).union(sc.Circle(4, 8, 3), sc.Circle(7, 8, 3)))


def test_lengths_leave_the_rest_of_a_row_unread():
    points = [[(2, 2), (14, 2), (8, 14), (np.nan, np.nan)]]
    assert_same(sc.Canvas(16, 16).polygon(points, lengths=[3]), sc.Canvas(16, 16).polygon(points[0][:3]))


def test_the_first_axis_of_a_batch_is_the_image(engine):
    rng = np.random.default_rng(0)
    x, backgrounds, colors = rng.uniform(0, 20, (5, 3)), rng.random((5, 3)), rng.random((5, 1, 3))
    batch = sc.Canvas(20, 12, batch=5, background=backgrounds)
    batch.circle(x, [[2, 6, 9]], 4, fill=colors).line(0, 0, 20, 12).box(
        [3, 9, 15], 6, 4, 4, fill="red", image=[4, 0, 4]
    )
    batch.circle([[5, 15]], 3, 2, fill="white")
    assert (len(batch), batch.draw_count) == (5, 15 + 5 + 3 + 10)
    images = batch.render(engine=engine)
    for i, boxes in enumerate([[9], [], [], [], [3, 15]]):
        alone = sc.Canvas(20, 12, background=backgrounds[i]).circle(x[i], [2, 6, 9], 4, fill=colors[i])
        alone.line(0, 0, 20, 12).box(boxes, 6, 4, 4, fill="red").circle([5, 15], 3, 2, fill="white")
        np.testing.assert_array_equal(images[i], alone.render(engine=engine))
    for index in (3, -1, np.int64(2), slice(1, 4), slice(None, None, -2), slice(9, 99), [4, 4, 0]):
        np.testing.assert_array_equal(batch[index].render(engine=engine), images[index])
    np.testing.assert_array_equal(batch[1:][3].render(engine=engine), images[4])
    assert [canvas.batch for canvas in batch] == [None] * 5


def test_union_all_along_an_axis():
    x, y = np.random.default_rng(0).uniform(0, 16, (2, 3, 4))
    circles = sc.Circle(x, y, 3)
    assert (circles.shape, circles.union_all(0).shape, circles.union_all(-1).shape) == ((3, 4), (4,), (3,))
    for axis, (xs, ys) in enumerate([(x[:, 1], y[:, 1]), (x[1], y[1])]):
        by_operator = sc.Canvas(16, 16).union(*(sc.Circle(*at, 3) for at in zip(xs, ys)))
        assert_same(sc.Canvas(16, 16).draw(circles.union_all(axis)[1]), by_operator)


@pytest.mark.parametrize(
    "index", [1, -1, (1, 2), (..., 0), (slice(None, None, -1), None), [1, 0], np.eye(2, 3, dtype=bool)], ids=repr
)
def test_shapes_index_like_arrays(index):
    x, radius = np.arange(6.0).reshape(2, 3), np.array([1.0, 2.0, 3.0])
    picked = sc.Circle(x, 0, radius).translate(0, [[10], [20]])[index]
    assert picked.shape == x[index].shape
    np.testing.assert_allclose(picked.bounds()[..., 0], (x - radius)[index])
    np.testing.assert_allclose(picked.bounds()[..., 3], np.add([[10], [20]], radius)[index])


def test_transforms_broadcast_and_compose():
    box, angles = sc.Box(3, 0, 2, 2), np.array([0, np.pi / 2])
    np.testing.assert_allclose(box.rotate(angles).bounds(), [[2, -1, 4, 1], [-1, 2, 1, 4]], atol=1e-12)
    np.testing.assert_allclose(box.scale([1, 2], about=([0, 3], 0)).bounds(), [[2, -1, 4, 1], [1, -2, 5, 2]])
    np.testing.assert_allclose(box.scale(2, 1, about=np.array([[3, 0]])).bounds(), [[1, -1, 5, 1]])
    np.testing.assert_allclose(box.translate(1, 0).scale(2).bounds(), [6, -2, 10, 2])
    np.testing.assert_allclose(box.transform([[1, 2, 10], [0, 1, 20], [0, 0, 1]]).bounds(), [10, 19, 16, 21])
    np.testing.assert_allclose(sc.Line(0, 0, 4, 0, 2).offset(1).scale(1, 3).bounds(), [-1, -6, 5, 6])


@pytest.mark.parametrize(
    ("method", "operator"), [("union", "__or__"), ("intersect", "__and__"), ("subtract", "__sub__"), ("xor", "__xor__")]
)
def test_boolean_methods_fold_from_the_left(method, operator):
    a, b, c = sc.Circle([7, 9, 8], [7, 7, 10], 4)
    folded = getattr(getattr(a, operator)(b), operator)(c)
    assert_same(getattr(sc.Canvas(16, 16), method)(a, b, c, fill="red"), sc.Canvas(16, 16).draw(folded, fill="red"))


def test_a_canvas_is_plain_data():
    canvas = sc.Canvas(16, 8, background="red").circle(4, 4, 3)
    for other in (canvas.copy(), copy.copy(canvas), copy.deepcopy(canvas)):
        assert (other.box(9, 4, 2, 2).draw_count, canvas.draw_count) == (2, 1)
    assert (canvas.width, canvas.height, canvas.batch, canvas.extent) == (16, 8, None, (0, 16, 8, 0))
    assert canvas and sc.Canvas(1, 1, batch=0)
    assert_same(canvas.clear(), sc.Canvas(16, 8, background="red"))


def test_options_ignore_case_and_separators():
    loose = sc.Canvas(16, 16).polygon(
        [(1, 1), (15, 3), (8, 15)], fill_rule="Even-Odd", stroke="red", stroke_align="CENTER"
    )
    strict = sc.Canvas(16, 16).polygon(
        [(1, 1), (15, 3), (8, 15)], fill_rule="evenodd", stroke="red", stroke_align="center"
    )
    np.testing.assert_array_equal(loose.render(channels="RGBA", engine="CPU"), strict.render(engine="cpu"))
