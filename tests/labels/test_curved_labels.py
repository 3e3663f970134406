"""The measures and the maps of curved objects come from the curves themselves."""

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.labels import assert_measures, assert_visible
from support.truth import pairs, zones
from support.truth import reference as ref

KINDS = [pairs.ellipse, pairs.path, pairs.bezier, pairs.text, pairs.rounded_box, pairs.stroke, pairs.arc, pairs.polygon]


def test_an_ellipse_under_another_has_the_area_of_the_closed_form():
    """Equal ellipses that cross at right angles share 4 a b atan(b / a)."""
    found = sc.Canvas(900, 900).ellipse(450.3, 449.6, 400, 150, angle=[0.2, 0.2 + np.pi / 2]).annotate()
    whole = np.pi * 400 * 150
    np.testing.assert_allclose(found.area, [whole - 4 * 400 * 150 * np.arctan(150 / 400), whole], rtol=1e-9)
    np.testing.assert_allclose(found.centroid, [[450.3, 449.6]] * 2, rtol=0, atol=1e-6)


def test_a_parabola_cut_by_the_canvas():
    """It is y = x² / 10 - 2, from the top of the canvas down to y = 8."""
    found = sc.Canvas(32, 32).draw(sc.Path("M-10 8Q0 -12 10 8Z").translate(16, 0)).annotate()
    assert found.area[0] == pytest.approx(4 / 3 * (10 * 10 - 2 * 20**0.5), rel=1e-9)
    np.testing.assert_allclose(found.box[0], [6, 0, 26, 8], rtol=0, atol=1e-9)


@pytest.mark.parametrize("gap", [1e-2, 1e-3, -1e-3, -1e-2])
def test_a_tip_that_barely_shows_counts_in_the_box(gap):
    """The lower ellipse sticks out on the left, and on the right by `gap`."""
    found = sc.Canvas(64, 64).ellipse([30, 32 - gap], 32, [22, 20], [6, 15]).annotate()
    assert found.box[0, 2] == pytest.approx(52, abs=0.05) if gap > 0 else found.box[0, 2] < 20


@pytest.mark.parametrize("seed", range(24))
def test_piles_of_curved_objects_and_their_booleans(seed):
    rng = np.random.default_rng(seed)
    drawn = [pairs.sheared(rng, pairs.tree(rng, rng.integers(1, 4), KINDS)) for _ in range(5)]
    canvas, frame = sc.Canvas(32, 32), shapely.box(0, 0, 32, 32)
    for shape, _ in drawn:
        canvas.draw(shape)
    found, regions = canvas.annotate(), [ref.combine("__and__", region, frame) for _, region in drawn]
    for row, (region, part) in enumerate(zip(regions, zones.visible_parts(np.array(regions)))):
        assert_measures(found.full_area[row], found.full_box[row], region)
        assert_visible(found, row, part)


def test_objects_that_share_a_curve_leave_no_centre_between_them(engine):
    """One has it as a cubic, and the other backward and in two halves."""
    rng = np.random.default_rng(0)
    a, b, c, d = np.array([-1j, 20j, 44j, 65j])[:, None] + rng.uniform(4, 60, (4, 2000))
    middle, last = (a + 3 * b + 3 * c + d) / 8, (c + d) / 2
    halves = [d, last, (b + 2 * c + d) / 4, middle, (a + 2 * b + c) / 4, (a + b) / 2, a]

    def closed(points, side):
        start, end = points[0], points[-1]
        corners = [side + 1j * end.imag, side + 1j * start.imag]
        all_points = np.stack([*points, end, *[corners[0]] * 3, *[corners[1]] * 3, start], 1)
        return sc.Bezier(np.stack([all_points.real, all_points.imag], -1), closed=True)

    canvas = sc.Canvas(64, 64, batch=2000).draw(closed([a, b, c, d], -5)).draw(closed(halves, 70))
    assert canvas.annotate(engine=engine).instances.min() == 1


@pytest.mark.parametrize("angle", [0.3, 0.03, 0.003])
def test_the_distance_from_a_notch_between_curves(angle, engine):
    """Two ellipses that are turned from each other about their centre cross on the axes between them."""
    canvas = sc.Canvas(33, 33).ellipse(16.5, 16.5, 12, 11, angle=[-angle, angle])
    tip = (np.cos(angle) ** 2 / 11**2 + np.sin(angle) ** 2 / 12**2) ** -0.5
    np.testing.assert_allclose(canvas.distance(engine=engine)[16:26, 16], np.arange(10) - tip, rtol=0, atol=1e-3)
