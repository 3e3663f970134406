"""A stroke is that of the numbers as they were typed, whatever rounding made of them."""

import itertools
import math

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import assert_covers, coverage

SIZE = 64
DECIMALS = [10.1, 12.3, 14.7, 20.2]


def check(shape, region, engine):
    found = coverage(shape, engine, SIZE)
    assert_covers(found, region)
    return found.sum(dtype=np.float64)


@pytest.mark.parametrize("join", ["round", "miter", "bevel"])
def test_a_path_that_comes_back_to_its_start_but_for_rounding(join, engine):
    for start, side in itertools.product(DECIMALS, [30.3, 20.1]):
        square = start + side * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        shape = sc.Stroke(sc.Path(f"m{start} {start}h{side}v{side}h-{side}v-{side}z"), 8, join=join)
        area = check(shape, ref.polyline(square, 8, closed=True, join=join), engine)
        assert join != "miter" or area == pytest.approx(4 * side * 8, abs=0.01)


@pytest.mark.parametrize("repeated", range(3))
def test_a_point_that_is_repeated_but_for_rounding(repeated, engine):
    points, style = np.array([(12.0, 16), (48, 20), (30, 50)]), {"cap": "square", "join": "miter"}
    region = ref.polyline(points, 6, **style)
    for step in itertools.product([-2, 0, 1], repeat=2):
        twin = points[repeated] + np.spacing(points[repeated]) * step
        check(sc.Stroke(np.insert(points, repeated, twin, axis=0), 6, **style), region, engine)


@pytest.mark.parametrize("cap", ["butt", "square"])
def test_a_dash_that_ends_or_starts_on_a_corner_does_not_turn_it(cap, engine):
    reach = 3 if cap == "square" else 0
    for x in DECIMALS:
        path, style = sc.Path(f"M{x} 10h20v20"), {"cap": cap, "join": "miter", "dash": [20, 20]}
        area = check(sc.Stroke(path, 6, **style), shapely.box(x - reach, 7, x + 20 + reach, 13), engine)
        assert area == pytest.approx(120 + 12 * reach, abs=0.001)
        second = shapely.box(x + 17, 10 - reach, x + 23, 30 + reach)
        check(sc.Stroke(path, 6, dash_offset=20, **style), second, engine)


def test_decimal_dashes_stay_on_their_corners(engine):
    """Each step of the stairs is one dash and one gap, so no dash has a join."""
    stairs = sc.Path("M4 4" + "h0.7v0.7" * 70)
    treads = [shapely.box(at, at - 0.2, at + 0.7, at + 0.2) for at in 4 + 0.7 * np.arange(70)]
    check(sc.Stroke(stairs, 0.4, join="miter", dash=[0.7]), ref.union(treads), engine)


@pytest.mark.parametrize("cap", ["butt", "round", "square"])
def test_a_line_of_no_length_but_for_rounding_is_a_dot(cap, engine):
    for x, y in [(50.0, 50.0), (0.0, 0.0)]:
        beside = np.nextafter([x, y], 99).tolist()
        for shape in [
            sc.Line(x, y, *beside, 4, cap=cap),
            sc.Stroke([(x, y), beside], 4, cap=cap),
            sc.Stroke([(x, y), beside], 4, cap=cap, closed=True, dash=[2, 2]),
            sc.Stroke(sc.Path(f"M{x} {y}Z"), 4, cap=cap),
        ]:
            area = check(shape, ref.line(x, y, x, y, 4, cap), engine)
            assert (cap, x) != ("round", 50) or area == pytest.approx(12.566, abs=0.001)


def test_a_move_alone_draws_nothing(engine):
    assert not coverage(sc.Stroke(sc.Path("M9 9M20 20"), 4, cap="round"), engine).any()


@pytest.mark.parametrize(("origin", "unit"), [(0, 1e-20), (6e6, 1e-3)], ids=["tiny units", "millimetres on a map"])
def test_segments_that_are_only_short_are_kept(origin, unit, engine):
    points = np.array([(12, 16), (48, 20), (48.5, 20.5), (30, 50)])
    extent = origin + unit * np.array([0, SIZE, SIZE, 0])
    canvas = sc.Canvas(SIZE, SIZE, extent=extent).stroke(origin + unit * points, 6 * unit, join="bevel")
    found = canvas.render(dtype=np.float32, channels="alpha", engine=engine)
    assert_covers(found, ref.polyline(points, 6, join="bevel"))


def test_a_far_point_or_a_vast_width_does_not_hide_short_segments(engine):
    near = [(12, 16), (48, 20), (30, 50)]
    check(sc.Stroke([*near, (30, 1e13)], 2), ref.polyline([*near, (30, 99)], 2), engine)
    check(sc.Stroke([(10, 9), (10.5, 9), (10.5, 1e13)], 2), ref.polyline([(10, 9), (10.5, 9), (10.5, 99)], 2), engine)
    check(sc.Line(10, 9, 10.5, 9, 1e13), shapely.box(10, 0, 10.5, SIZE), engine)


@pytest.mark.parametrize("length", [1e3, 1e20, 1e308])
@pytest.mark.parametrize(("offset", "start"), [(0, 5), (1, 5), (-1, 6)])
def test_a_dash_far_longer_than_its_line(length, offset, start, engine):
    check(sc.Stroke([(5, 5), (9, 5)], 2, dash=[length], dash_offset=offset), shapely.box(start, 4, 9, 6), engine)


@pytest.mark.parametrize("length", [1e3, 1e20, 1e308])
def test_a_short_gap_before_a_dash_far_longer_than_its_line(length, engine):
    """The line starts 3 before the end of the pattern: 2 of the dash, the gap of 1, and then the dash again."""
    shape = sc.Stroke([(5, 5), (9, 5)], 2, dash=[length, 1], dash_offset=-3)
    assert check(shape, shapely.box(5, 4, 7, 6) | shapely.box(8, 4, 9, 6), engine) == pytest.approx(6, abs=0.001)


@pytest.mark.parametrize("seed", [0, 2, 60, 152, 432])
def test_square_dots_along_a_curve(seed, engine):
    """Each dot is a stretch of the curve so short that rounding bends it."""
    controls, t = np.random.default_rng(seed).uniform(10, 54, (4, 2)) @ [1, 1j], np.linspace(0, 1, 100_001)
    points = sum(math.comb(3, n) * t**n * (1 - t) ** (3 - n) * own for n, own in enumerate(controls))
    lengths, ahead = np.r_[0, abs(np.diff(points)).cumsum()], np.gradient(points)
    places = np.arange(0.5, lengths[-1], 2)
    centres, ahead = np.interp(places, lengths, points), np.interp(places, lengths, ahead / abs(ahead))
    corners = centres[:, None] + 1.5 * ahead[:, None] * [1 + 1j, 1j - 1, -1 - 1j, 1 - 1j]
    dots = sc.Stroke(sc.Bezier(np.c_[controls.real, controls.imag]), 3, cap="square", dash=[0, 2], dash_offset=1.5)
    check(dots, ref.union(shapely.polygons(np.stack([corners.real, corners.imag], -1))), engine)
