"""Labels of very many objects are exact, and their memory is bounded."""

import functools
import json

import numpy as np
import pytest
import shapely
from scipy.spatial import KDTree

import sdfcanvas as sc

from support.labels import assert_visible, iou, yolo_rows
from support.processes import run
from support.system import needs_linux
from support.truth import reference as ref


def visible_discs(centres, radii):
    """The area, the outline's length and two boxes of what shows of each disc, and the area of their union.

    Each circle is cut where others cross it. An arc that no later disc covers bounds its own disc and, the other way
    round, the top disc under it. Green's theorem gives the areas. The second box leaves out arcs under 0.01 px long.
    """
    areas, lengths, union = np.zeros(len(radii)), np.zeros(len(radii)), 0
    lows, highs = np.full((2, 2, len(radii), 2), np.nan)
    points = np.c_[centres.real, centres.imag]
    for i, near in enumerate(KDTree(points).query_ball_point(points, radii + radii.max())):
        others, centre, radius = np.setdiff1d(near, i), centres[i], radii[i]
        apart = centres[others] - centre
        cosines = (radius**2 + np.abs(apart) ** 2 - radii[others] ** 2) / (2 * radius * np.abs(apart))
        cuts = (np.angle(apart) + np.c_[[-1, 1]] * np.arccos(cosines.clip(-1, 1)))[:, np.abs(cosines) < 1]
        # With cuts on the axes too, the ends of the arcs give the boxes.
        turns = np.sort(np.r_[cuts.ravel() % (2 * np.pi), np.arange(5) * np.pi / 2])
        is_covered = np.abs(radius * np.exp(0.5j * (turns[:-1] + turns[1:]))[:, None] - apart) < radii[others]
        top = np.where(is_covered, others, -1).max(1, initial=-1)
        ends = centre + radius * np.exp(1j * turns)
        swept = (radius**2 * np.diff(turns) + (centre.conjugate() * np.diff(ends)).imag) / 2
        union += swept[top < 0].sum()
        own, under = np.flatnonzero(top < i), np.flatnonzero((top >= 0) & (top < i))
        arcs, owners = np.r_[own, under], np.r_[np.full(len(own), i), top[under]]
        np.add.at(areas, owners, np.r_[swept[own], -swept[under]])
        np.add.at(lengths, owners, radius * np.diff(turns)[arcs])
        corners = np.stack([ends.real, ends.imag], -1)
        for low, high, shortest in zip(lows, highs, (0, 0.01)):
            is_kept = radius * np.diff(turns)[arcs] >= shortest
            first, last = corners[arcs[is_kept]], corners[arcs[is_kept] + 1]
            np.fmin.at(low, owners[is_kept], np.minimum(first, last))
            np.fmax.at(high, owners[is_kept], np.maximum(first, last))
    return areas, lengths, np.c_[lows, highs], union


@functools.cache
def discs(count, side, largest):
    rng = np.random.default_rng(count)
    centres, radii = rng.uniform(largest, side - largest, (count, 2)) @ [1, 1j], rng.uniform(0.2, 1, count) * largest
    return centres, radii, visible_discs(centres, radii)


def test_the_reference_agrees_with_shapely():
    centres, radii, (areas, lengths, boxes, union) = discs(12, 9, 3)
    regions = [ref.disc(at.real, at.imag, radius) for at, radius in zip(centres, radii)]
    shown = [region - ref.union(regions[i + 1 :]) for i, region in enumerate(regions)]
    np.testing.assert_allclose(np.c_[areas, boxes[0]], np.c_[shapely.area(shown), shapely.bounds(shown)], atol=2e-4)
    np.testing.assert_allclose([*lengths, union], [*shapely.length(shown), ref.union(regions).area], atol=1e-3)


@pytest.mark.parametrize(("count", "side", "largest"), [(3000, 128, 4), (1000, 6, 0.3), (400, 32, 8)])
def test_overlapping_discs(count, side, largest, engine):
    centres, radii, (areas, lengths, boxes, union) = discs(count, side, largest)
    found = sc.Canvas(side, side).circle(centres.real, centres.imag, radii).annotate(engine=engine)
    assert (areas == 0).any()
    np.testing.assert_array_less(np.abs(found.area - areas), ref.BOUND * lengths + 1e-6)
    # Errors of single objects must not all lean one way.
    assert found.area.sum() == pytest.approx(union, abs=ref.BOUND * lengths.sum() / 10)
    # A speck may count or not, so each side lies between those of the two boxes. A missing box is inside out.
    box, largest_box, least_box = (np.nan_to_num(each * [-1, -1, 1, 1], nan=-1e9) for each in (found.box, *boxes))
    np.testing.assert_array_less(box, largest_box + 0.05)
    np.testing.assert_array_less(least_box - 0.05, box)


def test_the_masks_of_a_crowd_add_up_to_its_union(engine):
    x, y, turn = np.random.default_rng(0).uniform(0, 16, (3, 500))
    found = sc.Canvas(16, 16).box(x, y, 3, 0.3, angle=turn).annotate(engine=engine)
    union = ref.union([ref.box(*at, 3, 0.3, angle=angle) for *at, angle in zip(x, y, turn)])
    ref.assert_covers(found.masks().sum(0, dtype=float), union)


@pytest.mark.parametrize("label", [1, -1])
def test_a_box_under_many_dots(label, engine):
    x, y = np.meshgrid(6.3 + 2.1 * np.arange(40), 7.1 + 2.1 * np.arange(40))
    canvas = sc.Canvas(100, 100).box(50, 50, 92, 90).circle(x, y, 0.7, label=label)
    found, dot = canvas.annotate(engine=engine), np.pi * 0.7**2
    area = 92 * 90 - x.size * dot
    assert found.area[0] == pytest.approx(area, abs=ref.BOUND * (364 + x.size * 2 * np.pi * 0.7))
    np.testing.assert_allclose(found.area[1:], dot, rtol=0, atol=ref.BOUND * 2 * np.pi * 0.7)
    centroid = (92 * 90 * 50 - dot * np.array([x.sum(), y.sum()])) / area
    np.testing.assert_allclose([*found.box[0], *found.centroid[0]], [4, 5, 96, 95, *centroid], rtol=0, atol=0.05)
    # Bridges have no width, so the signed area of the one polygon is that of the box less its holes.
    _, points = yolo_rows(found.to_yolo("segment")[0])[0]
    assert shapely.Polygon(points * 100).area == pytest.approx(area, rel=0.02)


@functools.cache
def diagonals(width):
    """600 lines 0.2 apart in x, cut by the frame. Where they overlap, each shows up to the side of the next."""
    x = np.arange(600) * 0.2 - 60
    sides = np.c_[x - width / 2**0.5, np.minimum(x + width / 2**0.5, np.r_[x[1:] - width / 2**0.5, np.inf])]
    strips = [shapely.Polygon([(a - 9, -9), (b - 9, -9), (b + 73, 73), (a + 73, 73)]) for a, b in sides]
    return sc.Line(x - 9, -9, x + 73, 73, width), shapely.intersection(strips, shapely.box(0, 0, 64, 64))


@pytest.mark.parametrize("width", [0.05, 0.2 / 2**0.5, 1], ids=["apart", "abutting", "overlapping"])
def test_parallel_diagonals(width, engine):
    lines, regions = diagonals(width)
    found = sc.Canvas(64, 64).draw(lines).annotate(engine=engine)
    assert (np.abs(found.area - shapely.area(regions)) <= ref.BOUND * shapely.length(regions)).all()
    assert found.area.sum() == pytest.approx(shapely.area(regions).sum(), abs=ref.BOUND * 64**2)
    np.testing.assert_allclose(found.box, shapely.bounds(regions), rtol=0, atol=0.05)
    np.testing.assert_allclose(found.centroid, shapely.get_coordinates(shapely.centroid(regions)), rtol=0, atol=0.05)


def test_the_oriented_box_of_many_vertices(engine):
    turns = np.arange(8000) * 2 * np.pi / 8000
    oval = ref.placed(shapely.Polygon(np.c_[200 * np.cos(turns), 80 * np.sin(turns)]), 256, 256, 0.6)
    found = sc.Canvas(512, 512).polygon(shapely.get_coordinates(oval)).annotate(engine=engine)
    assert_visible(found, 0, oval)
    ((_, corners),) = yolo_rows(found.to_yolo("obb")[0])
    assert iou(shapely.Polygon(corners * 512), ref.box(256, 256, 400, 160, angle=0.6)) > 0.99


# `ru_maxrss` would include the peak of the process that started this one.
MILLIONS = """
import json
from support.system import limit_memory
def peak():
    return int(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]) << 10
sc.set_num_threads(2)
sc.Canvas(64, 64).circle(np.arange(999), 5, 9).annotate(engine="cpu").area
canvas = sc.Canvas(64, 64).circle(np.arange(2e6) % 64, 5, 9)
"""


@functools.cache
def last_discs():
    """What shows of the top 64. All the others lie under their twins."""
    regions = [ref.disc(x, 5, 9) & shapely.box(0, 0, 64, 64) for x in range(64)]
    return [*shapely.difference(regions[:-1], regions[1:]), regions[-1]]


@needs_linux
def test_two_million_circles_fit_in_a_gibibyte():
    program = """
limit_memory(6 << 30)
area = canvas.annotate(engine="cpu").area
print(json.dumps([peak(), len(area), int(np.count_nonzero(area[:-64])), area[-64:].tolist()]))
"""
    peak, count, others, areas = json.loads(run(MILLIONS + program))
    assert peak < 1 << 30 and (count, others) == (2_000_000, 0)
    regions = last_discs()
    assert (np.abs(areas - shapely.area(regions)) <= ref.BOUND * shapely.length(regions)).all()


@needs_linux
@pytest.mark.parametrize("mebibytes", [8, 64, 256])
def test_with_too_little_memory_there_is_a_result_or_a_memory_error(mebibytes):
    program = f"""
limit_memory({mebibytes} << 20)
try:
    print(canvas.annotate(engine="cpu").area.sum())
except MemoryError:
    print("MemoryError")
"""
    printed = run(MILLIONS + program).strip()
    assert printed == "MemoryError" or float(printed) == pytest.approx(shapely.area(last_discs()).sum(), abs=0.01)
