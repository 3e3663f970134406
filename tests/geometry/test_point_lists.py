"""Curves from arrays, lists of different lengths, and gaps."""

import numpy as np
import pandas as pd
import pytest
import shapely

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import assert_covers, coverage

CONTROLS = np.array([(4, 26), (2, 3), (14, 4), (16, 14), (18, 24), (30, 28), (28, 6)], float)
LISTS = [
    np.array([(2, 2), (12, 3), (5, 11.5)]),
    np.array([(17, 4), (29, 2), (30, 14), (23, 9), (16, 13.5)]),
    CONTROLS / 2 + (4, 16),
]


def objects(items):
    array = np.empty(len(items), object)
    array[:] = items
    return array


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("many", [False, True], ids=["alone", "in an array"])
def test_a_stroked_bezier_is_what_lies_near_its_curves(closed, many, engine):
    controls = CONTROLS[: 6 if closed else 7]
    ring = np.r_[controls, controls[:1]]
    line = np.r_[ref.cubic_points(ring[:4]), ref.cubic_points(ring[3:7])[1:]]
    shape = sc.Stroke(sc.Bezier([controls, controls + 99] if many else controls, closed=closed), 1.5, cap="round")
    assert_covers(
        coverage(shape, engine),
        ref.grown(shapely.linestrings(line).buffer(1e-6, cap_style="flat", join_style="bevel"), 0.75 - 1e-6),
    )


def test_a_closed_bezier_is_joined_and_dashed_as_its_path_is():
    path = sc.Path("M4 26C2 3 14 4 16 14C18 24 30 28 4 26Z")
    for style in {"join": "miter", "miter_limit": 9}, {"dash": [5, 2]}:
        both = sc.Stroke(sc.Bezier([CONTROLS[:6]] * 2, closed=True), 2, **style)
        np.testing.assert_allclose(
            coverage(both[1], "cpu"), coverage(sc.Stroke(path, 2, **style), "cpu"), atol=ref.BOUND
        )


def test_the_area_under_a_bezier_has_its_closed_form():
    """With control points straight above its ends, it is 3/5 of their rectangle."""
    heights = np.array([5, 12.5, 20])
    controls = [[(4, 28), (4, 28 - height), (28, 28 - height), (28, 28)] for height in heights]
    np.testing.assert_allclose(
        sc.Canvas(32, 32, batch=3).bezier(controls).annotate().area, 0.6 * 24 * heights, atol=1e-3
    )


@pytest.mark.parametrize(
    "convert",
    [
        list,
        tuple,
        objects,
        pd.Series,
        lambda lists: [points.tolist() for points in lists],
        lambda lists: [p[:, None] for p in lists],
    ],
    ids=["list", "tuple", "objects", "Series", "nested lists", "OpenCV"],
)
def test_lists_of_different_lengths(convert, engine):
    polygons, strokes = sc.Polygon(convert(LISTS)), sc.Stroke(convert(LISTS), [1, 2, 0.5])
    assert polygons.shape == strokes.shape == (3,)
    for index, points in enumerate(LISTS):
        assert_covers(coverage(polygons[index], engine), ref.filled(points))
        assert_covers(coverage(strokes[index], engine), ref.polyline(points, [1, 2, 0.5][index]))


def test_ragged_lists_can_be_nested():
    """Such as the pen strokes of each image."""
    short, long = [(1, 2), (5, 4)], np.array([(0, 0), (9, 1), (3, 7)])
    strokes = sc.Stroke([[short, long, long], (long, short, long)], 2, cap="round")
    boxes = [0, 1, 6, 5], [-1, -1, 10, 8]
    np.testing.assert_allclose(strokes.bounds(), np.take(boxes, [[0, 1, 1], [1, 0, 1]], 0), atol=1e-6)


@pytest.mark.parametrize("convert", [list, np.array])
@pytest.mark.parametrize("counts", [(2, 1), (1, 2), (0, 2), (1, 0, 2)])
def test_images_may_have_different_numbers_of_strokes(counts, convert):
    lines = [[(1, 1), (5, 1)], [(1, 4), (3, 4)]]
    canvas = sc.Canvas(8, 8, batch=len(counts)).stroke([convert(lines[:count]) for count in counts])
    assert canvas.draw_count == sum(counts)
    assert (canvas.render(channels="alpha", dtype=np.float32).sum((1, 2)) == np.take([0, 4, 6], counts)).all()


def test_rows_of_different_numbers_of_polygons_and_curves():
    square, triangle = [(0, 0), (2, 0), (2, 2), (0, 2)], [(0, 0), (3, 0), (0, 2)]
    np.testing.assert_allclose(sc.Polygon([[square], [triangle, square]]).area(), [[4, np.nan], [3, 4]])
    loop = [(0, 0), (3, 0), (0, 2)]
    areas = sc.Bezier([[loop, loop], [loop]], closed=True).area()
    np.testing.assert_allclose(areas, [[0.9, 0.9], [0.9, np.nan]], atol=1e-5)


def test_ragged_curves_and_empty_members():
    bounds = sc.Bezier([[], CONTROLS, [(0, 0), (0, 4), (3, 4), (3, 0)]]).bounds()
    np.testing.assert_allclose(bounds[[0, 2]], [[np.nan] * 4, [0, 0, 3, 3]], atol=1e-4)


def test_one_long_list_does_not_pad_the_others():
    """Padded, these would take 160 GB."""
    turn = np.linspace(0, 2 * np.pi, 200_000)
    polygons = sc.Polygon([np.c_[np.cos(turn), np.sin(turn)], *[LISTS[0]] * 50_000])
    np.testing.assert_allclose(polygons[[0, -1]].bounds(), [[-1, -1, 1, 1], [2, 2, 12, 11.5]], atol=1e-6)


def test_masked_points_of_ragged_lists():
    masked = np.ma.array(LISTS[1], mask=np.arange(10).reshape(5, 2) == 6)
    assert_covers(coverage(sc.Polygon([LISTS[0], masked])[1], "cpu"), ref.filled(np.delete(LISTS[1], 3, 0)))
    curve = np.ma.array(CONTROLS, mask=np.arange(14).reshape(7, 2) == 6)
    assert sc.Canvas(32, 32).bezier([CONTROLS[:4], curve]).stroke(sc.Bezier(curve)).draw_count == 1


@pytest.mark.parametrize(
    "style", [{"cap": "square"}, {"closed": True, "join": "miter"}, {"dash": [3, 2]}, {"cap": "round"}], ids=str
)
def test_a_gap_starts_a_new_line(style, engine):
    gap, tracks = [(np.nan, 5)], [LISTS[0], LISTS[1], LISTS[2][:3]]
    points = np.r_[gap, tracks[0], gap, gap, tracks[1], gap, tracks[2], gap]
    expected = ref.union([ref.polyline(track, 1.5, **style) for track in tracks])
    assert_covers(coverage(sc.Stroke(points, 1.5, gaps=True, **style), engine), expected)
    assert_covers(coverage(sc.Stroke(np.ma.masked_invalid(points), 1.5, gaps=True, **style), engine), expected)


def test_nothing_but_gaps_is_empty(engine):
    nothing = sc.Stroke(np.full((3, 2), np.nan), cap="round", gaps=True)
    assert not coverage(nothing, engine).any()
    assert np.isnan(nothing.bounds()).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sc.Stroke([(0, 0), (np.nan, 1), (2, 2)]), r"points\[1, 0\] must be finite, not nan.*gaps=True"),
        (lambda: sc.Stroke([(0, 0), (np.inf, 1)], gaps=True), r"points\[1, 0\] must be finite, not inf$"),
        (lambda: sc.Polygon([LISTS[0], [(0, 0), (1, np.nan)]]), r"points\[1, 1, 1\] must be finite, not nan$"),
        (lambda: sc.Polygon([LISTS[0], np.zeros((4, 3))]), r"points\[1\] must have shape \(P, 2\)"),
        (lambda: sc.Polygon(LISTS, lengths=2), "lengths is for padded arrays"),
        (lambda: sc.Bezier(CONTROLS[:6]), "3k \\+ 1 points.*has 6 with closed=False"),
        (lambda: sc.Bezier([CONTROLS[:6], CONTROLS], closed=True), r"points\[1\] must have.*has 7 with closed=True"),
        (lambda: sc.Bezier(CONTROLS * [1, np.nan]), r"points\[0, 1\] must be finite"),
        (
            lambda: sc.Stroke(sc.Bezier(CONTROLS), gaps=True),
            "gaps can only be used with a list of points, not with a Bezier",
        ),
    ],
)
def test_wrong_points_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        sc.Canvas(8, 8).draw(make())
