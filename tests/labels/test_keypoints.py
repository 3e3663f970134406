"""Keypoints: their places in pixels, and whether they show."""

import pickle

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

CORNERS = [(4, 4), (12, 4), (12, 12), (4, 12)]


def square(**paint):
    return sc.Canvas(24, 16).box(8, 8, 8, 8, keypoints=CORNERS, **paint)


def flags(canvas, row=0):
    return canvas.annotate().keypoints[row, :, 2].tolist()


@pytest.mark.parametrize(("seed", "count"), [(0, 5), (1, 20), (2, 60), (3, 400)])
def test_flags_are_shapelys(seed, count):
    rng = np.random.default_rng(seed)
    centres, z, label = rng.uniform(0, 64, (count, 1, 2)), rng.random(count), rng.integers(-1, 3, count)
    triangles, points = (centres + rng.normal(0, spread, (count, k, 2)) for spread, k in [(9, 3), (4, 5)])
    found = sc.Canvas(64, 64).polygon(triangles, z=z, label=label, keypoints=points).annotate().keypoints
    inside = shapely.contains_xy(shapely.polygons(triangles), points[..., :1], points[..., 1:])
    flag = np.where((inside & (z > z[:, None, None])).any(-1), 1, 2) * ((points >= 0) & (points <= 64)).all(-1)
    expected = np.concatenate([points * (flag > 0)[..., None], flag[..., None]], -1)
    np.testing.assert_array_equal(found, expected[label >= 0], strict=True)


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        ([(12, 0, 20, 16)], [2, 2, 2, 2]),
        ([(4, 4, 12, 12)], [1, 1, 1, 1]),
        ([(8, 4, 12, 12)], [2, 1, 1, 2]),
        ([(0, 0, 4, 8), (4, 0, 8, 8)], [1, 2, 2, 2]),
        ([(11.99, 11.99, 20, 16)], [2, 2, 1, 2]),
    ],
    ids=["abutting", "the same", "flush", "a seam", "a nick"],
)
def test_a_keypoint_on_an_edge_goes_by_its_objects_side(boxes, expected):
    assert flags(square().draw(sc.Box.from_corners(*np.transpose(boxes)))) == expected


def test_points_on_a_curve_are_covered_by_the_same_curve_and_not_by_its_surround():
    turn = np.linspace(0, 6, 40)
    ellipse, points = sc.Ellipse(20, 20, 15, 7), np.c_[20 + 15 * np.cos(turn), 20 + 7 * np.sin(turn)]
    canvas = sc.Canvas(40, 40).draw(ellipse, keypoints=points)
    assert flags(canvas.copy().draw(ellipse)) == [1] * 40
    assert flags(canvas.draw(sc.Box(20, 20, 40, 40) - ellipse)) == [2] * 40


@pytest.mark.parametrize(
    ("paint", "flag"),
    [
        ({"label": -1}, 1),
        ({"label": None}, 2),
        ({"z": -1}, 2),
        ({"opacity": 0.1}, 1),
        ({"stroke": "red"}, 2),
        ({"stroke": "red", "stroke_width": 3}, 1),
        ({"clip": sc.Box(0, 0, 4, 4)}, 2),
        ({"clip": sc.Box(0, 0, 10, 10)}, 1),
        ({"group": 5}, 2),
    ],
    ids=str,
)
def test_what_covers(paint, flag):
    assert flags(square(group=5).circle(4, 4, 2, **paint)) == [flag, 2, 2, 2]


def test_a_keypoint_off_its_object_is_covered_only_from_above():
    ring, dot = sc.Circle(8, 8, 6) - sc.Circle(8, 8, 4), sc.Circle(8, 8, 1)
    assert flags(sc.Canvas(16, 16).draw(dot).draw(ring, keypoints=[(8, 8)]), 1) == [2]
    assert flags(sc.Canvas(16, 16).draw(ring, keypoints=[(8, 8)]).draw(dot)) == [1]


@pytest.mark.parametrize("giver", [0, 1])
def test_in_a_group_the_part_under_the_keypoint_counts(giver):
    """A body, then a bar over it, then a hand over the bar."""
    given = [None, None]
    given[giver] = [(4, 8), (10, 8), (11, 2), (20, 8)]
    canvas = sc.Canvas(24, 16).box(8, 8, 12, 4, group=1, keypoints=given[0]).box(11, 8, 4, 16, label=-1)
    assert flags(canvas.box(11, 2, 2, 2, group=1, keypoints=given[1])) == [2, 1, 2, 2]


def test_each_of_a_groups_keypoints_comes_from_the_first_draw_that_gives_it():
    nan = (np.nan, np.nan)
    canvas = sc.Canvas(24, 16).circle([4, 9], 8, 3, group=1, keypoints=[[(1, 2), nan, nan], [(3, 4), (5, 6), nan]])
    assert canvas.annotate().keypoints.tolist() == [[[1, 2, 2], [5, 6, 2], [0, 0, 0]]]


def test_missing_points_and_those_off_the_canvas_are_zero():
    points = np.ma.array([(0, 0), (24, 16), (-0.01, 3), (3, 16.01), (np.nan, 3), (np.inf, 3), (5, 5)])
    points[6, 1] = np.ma.masked
    canvas = sc.Canvas(24, 16).circle(8, 8, 2).circle(8, 8, 1, keypoints=[(2, 3)]).circle(8, 8, 3, keypoints=points)
    expected = np.zeros((3, 7, 3))
    expected[1, 0], expected[2, :2] = (2, 3, 2), [(0, 0, 2), (24, 16, 2)]
    np.testing.assert_array_equal(canvas.annotate().keypoints, expected)


def test_a_corner_of_the_canvas_is_covered_by_what_fills_it():
    canvas = sc.Canvas(8, 8).circle(0, 0, 3, keypoints=[(0, 0)])
    assert flags(canvas) == [2] and flags(canvas.box(4, 4, 8, 8)) == [1]


def test_they_are_given_in_the_canvass_units_and_come_back_in_pixels():
    canvas = sc.Canvas(20, 10, extent=(-1, 1, 0, 1)).circle(0, 0.5, 0.4, keypoints=[(0.5, 0.8), (-1, 0), (1, 1)])
    np.testing.assert_allclose(canvas.annotate().keypoints, [[(15, 2, 2), (0, 10, 2), (20, 0, 2)]], atol=1e-12)
    found = canvas.annotate(scale=2, region=(10, 2, 36, 20)).keypoints
    np.testing.assert_allclose(found, [[(20, 2, 2), (0, 0, 0), (0, 0, 0)]], atol=1e-12)


def test_they_wrap_with_the_canvas():
    canvas = sc.Canvas(20, 10, wrap="x").circle(19, 5, 4, keypoints=[(22, 5), (-43, 5), (5, 12)]).circle(42, 5, 1)
    assert canvas.annotate().keypoints[0].tolist() == [[2, 5, 1], [17, 5, 2], [0, 0, 0]]


def test_a_batch_keeps_them_through_indexing_and_pickling():
    points, where = np.arange(3 * 2 * 2 * 2).reshape(3, 2, 2, 2) / 2, [[1, 1], [0, 0], [0, 1]]
    canvas = sc.Canvas(16, 16, batch=3).circle([[14, 15]], 1, 0.5, keypoints=points, where=where)
    for copy in (canvas, pickle.loads(pickle.dumps(canvas))):
        np.testing.assert_array_equal(copy.annotate().keypoints[..., :2], points[np.array(where, bool)])
        np.testing.assert_array_equal(copy[2].annotate().keypoints[..., :2], points[2, 1:])
        assert pickle.loads(pickle.dumps(copy[1])).annotate().keypoints.shape == (0, 2, 3)
    assert canvas.clear().circle(1, 1, 1).annotate().keypoints.shape == (3, 0, 3)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.zeros((2, 4, 3)), r"\(\.\.\., K, 2\).*keypoints\[\.\.\., :2\]"),
        ((1, 2), r"for a single keypoint, write \[\(x, y\)\]"),
        (np.zeros((3, 4, 2)), r"keypoints.*of shape \(3,\) do not broadcast"),
        (np.zeros((1_000_001, 2)), "limit is 1000000"),
    ],
)
def test_wrong_shapes(points, message):
    with pytest.raises(ValueError, match=message):
        sc.Canvas(8, 8).circle([1, 2], 2, 1, keypoints=points)


def test_an_empty_list_gives_none():
    found = sc.Canvas(8, 8).circle(2, 2, 1, keypoints=[]).circle(6, 6, 1, keypoints=[[6, 6]]).annotate()
    assert found.keypoints.tolist() == [[[0, 0, 0]], [[6, 6, 2]]]


def test_a_point_for_each_draw_without_its_axis_is_a_warning():
    with pytest.warns(sc.UsageWarning, match=r"keypoints\[:, None\]"):
        sc.Canvas(8, 8).circle([1, 2, 3], 2, 1, keypoints=[(1, 2), (2, 2), (3, 2)])


def test_coco_has_them():
    coco = square(key=-5).circle(12, 12, 1, keypoints=[(np.nan, 0), (12.5, 12)]).annotate().to_coco()
    assert [own["keypoints"] for own in coco["annotations"]] == [
        [4, 4, 2, 12, 4, 2, 12, 12, 1, 4, 12, 2],
        [0, 0, 0, 12.5, 12, 2, 0, 0, 0, 0, 0, 0],
    ]
    assert [(own["num_keypoints"], own["key"]) for own in coco["annotations"]] == [(4, -5), (1, 0)]
    assert coco["categories"] == [{"id": 1, "name": "0", "keypoints": ["0", "1", "2", "3"], "skeleton": []}]


def test_yolo_has_them():
    line = square(label=3).circle(12, 12, 1, label=-1).annotate().to_yolo("pose")[0]
    expected = np.c_[np.divide(CORNERS, (24, 16)), [2, 2, 1, 2]].ravel()
    np.testing.assert_allclose(np.array(line.split(), float), [3, 1 / 3, 0.5, 1 / 3, 0.5, *expected], atol=1e-6)
    with pytest.raises(ValueError, match="nothing was drawn with keypoints="):
        sc.Canvas(8, 8).circle(4, 4, 2).annotate().to_yolo("pose")
