"""Labels where edges coincide. A sliver of no area is not part of an object."""

import functools

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.labels import assert_measures, assert_visible, iou, yolo_rows
from support.truth import pairs, round_numbers
from support.truth import reference as ref

SIZE = 64
FRAME = shapely.box(0, 0, SIZE, SIZE)
NOTHING = shapely.Polygon()


def annotate(shapes, engine):
    canvas = sc.Canvas(SIZE, SIZE)
    for label, shape in enumerate(shapes):
        canvas.draw(shape, label=label)
    return canvas.annotate(engine=engine)


def assert_outline(points, region):
    """A YOLO polygon covers the region, with no vertex away from it."""
    shapely.prepare(region)
    assert shapely.dwithin(region, shapely.points(points), 0.05).all()
    assert iou(ref.filled(points, "evenodd"), region) >= 0.98


def assert_rectangle(corners, region):
    rectangle, least = shapely.Polygon(corners), shapely.oriented_envelope(region.convex_hull.simplify(1e-3))
    limit = least if FRAME.contains(least) else region.envelope
    assert rectangle.buffer(0.05).contains(region)
    assert rectangle.area <= limit.area + 0.05 * limit.length


def assert_labels(found, regions):
    """Every measure, mask and YOLO row, against the visible part of each object."""
    assert len(found) == len(regions)
    masks, (outlines, rectangles) = found.masks(), (dict(yolo_rows(found.to_yolo(t)[0])) for t in ("segment", "obb"))
    for row, region in enumerate(regions):
        assert_visible(found, row, region)
        ref.assert_covers(masks[row], region)
        if region.is_empty:
            assert found.area[row] == 0 and row not in outlines and row not in rectangles
        elif (ref.areas(region, SIZE) > 0.99).any():
            assert_outline(outlines[row] * SIZE, region)
            assert_rectangle(rectangles[row] * SIZE, region)


def test_a_box_under_itself_less_a_disc(engine):
    a, b = sc.Box(43, 29, 35, 37, angle=1.3), sc.Circle(18, 24, 11)
    found = annotate([a, a - b], engine)
    np.testing.assert_allclose(found.box[0], [20.49, 15.76, 29.00, 32.64], rtol=0, atol=0.05)
    box, disc = ref.box(43, 29, 35, 37, angle=1.3) & FRAME, ref.disc(18, 24, 11)
    assert_labels(found, [box & disc, box - disc])


# The draws, and what shows of each. The second form has no coincident edges for shapely to round.
STACKS = {
    "a, a - b": (lambda a, b: [a, a - b], lambda a, b: [a & b, a - b]),
    "a, a & b": (lambda a, b: [a, a & b], lambda a, b: [a - b, a & b]),
    "a | b, a": (lambda a, b: [a | b, a], lambda a, b: [b - a, a]),
    "a | b, a ^ b": (lambda a, b: [a | b, a ^ b], lambda a, b: [a & b, a ^ b]),
    "a, a - b, a & b": (lambda a, b: [a, a - b, a & b], lambda a, b: [NOTHING, a - b, a & b]),
    "a & b, a": (lambda a, b: [a & b, a], lambda a, b: [NOTHING, a]),
}


def whole_numbers(rng):
    (x, y), (width, height), turn = rng.integers(15, 50, 2), rng.integers(10, 40, 2), rng.integers(16) / 10
    if rng.integers(2):
        return sc.Circle(x, y, width // 2), ref.disc(x, y, width // 2)
    return sc.Box(x, y, width, height, angle=turn), ref.box(x, y, width, height, angle=turn)


@functools.cache
def stack(seed):
    """Two shapes that overlap in part, in one of the stacks."""
    rng, (shapes, visible) = np.random.default_rng(seed), list(STACKS.values())[seed % len(STACKS)]
    make = whole_numbers if seed // len(STACKS) % 2 else pairs.leaf
    while True:
        (a, first), (b, second) = make(rng), make(rng)
        if 3 < (first & second).area < min(first.area, second.area) - 3:
            return shapes(a, b), [ref.polygons_of(region & FRAME) for region in visible(first, second)]


@pytest.mark.parametrize("seed", range(36))
def test_draws_that_share_an_operand(seed, engine):
    shapes, regions = stack(seed)
    assert_labels(annotate(shapes, engine), regions)


# The corners of boxes from the lowest up, and of what shows of the lowest.
BOXES = {
    "0.1 + 0.2 past 0.3": ([(0.3, 0.3, 30, 40), (0.1 + 0.2, 0.1 + 0.2, 20, 40)], (20, 0.3, 30, 40)),
    "a sum on the far side": ([(5, 5, 10.1 + 20.2, 40), (12, 5, 30.3, 40)], (5, 5, 12, 40)),
    "a sum under the far side": ([(5, 5, 30.3, 30.3), (5, 12, 10.1 + 20.2, 10.1 + 20.2)], (5, 5, 30.3, 12)),
    "two covers that abut": ([(5, 5, 50, 50), (0, 0, 10.1 + 20.2, 40), (30.3, 0, 60, 40)], (5, 40, 50, 50)),
    "two level covers": ([(5, 5, 50, 50), (0, 0, 40, 10.1 + 20.2), (0, 30.3, 40, 60)], (40, 5, 50, 50)),
    "on the borders of tiles": ([(16, 16, 48, 48), (np.nextafter(16, 17), 16, 48, 32)], (16, 32, 48, 48)),
    "through pixels' centres": ([(4.5, 4.5, 40.5, 40.5), (4.5, 4.5, 40.5, 20.5)], (4.5, 20.5, 40.5, 40.5)),
    "a cover on the frame": ([(-9, -9, 70, 70), (0, 0, 64, 40)], (0, 40, 64, 64)),
    "a cover a last place within it": (
        [(-9, -9, 70, 70), (0.1 + 0.2 - 0.3, 0, np.nextafter(64, 0), 40)],
        (0, 40, 64, 64),
    ),
    "outside the frame": ([(-9, 5, 0.1 + 0.2 - 0.3, 30)], None),
    "below the frame": ([(5, np.nextafter(64, 0), 30, 70)], None),
    "wholly hidden": ([(0.3, 0.3, 30.3, 30.3), (0.1 + 0.2, 0.1 + 0.2, 10.1 + 20.2, 10.1 + 20.2)], None),
}


@pytest.mark.parametrize("name", BOXES)
def test_level_and_upright_edges_that_only_rounding_parts(name, engine):
    corners, shown = BOXES[name]
    found = annotate([sc.Box.from_corners(*box) for box in corners], engine)
    covers = [ref.polygons_of(shapely.box(*round_numbers.meant(box)) & FRAME) for box in corners[1:]]
    assert_labels(found, [shapely.box(*shown) if shown else NOTHING, *covers])


@pytest.mark.parametrize("angle", [np.pi / 2, np.pi, np.pi / 4, np.pi / 6, 1e-3, 1.3])
def test_turned_boxes_that_share_sides(angle, engine):
    def turned(x, width, sign=1):
        """Placed by its own arithmetic, so that shared sides differ in the last places."""
        at = 32 + 32j + x * np.exp(1j * angle)
        shape = sc.Box(at.real, at.imag, width, 20.2, angle=angle + (sign < 0) * np.pi)
        return shape, ref.box(at.real, at.imag, width, 20.2, angle=angle)

    (whole, _), (left, first), (middle, second) = turned(0, 30.3), turned(-10.1, 10.1, -1), turned(0, 10.1)
    assert_labels(annotate([whole, left, middle], engine), [turned(10.1, 10.1)[1], first, second])


def test_a_disc_under_three_of_its_quarters(engine):
    ends = [(k * np.pi / 2, (k + 1) * np.pi / 2) for k in range(4)]
    found = annotate([sc.Circle(32, 32, 20), *(sc.Pie(32, 32, 20, *turn) for turn in ends[1:])], engine)
    assert_labels(found, [ref.pie(32, 32, 20, *turn) for turn in ends])


def test_a_disc_under_its_stroke(engine):
    canvas = (
        sc.Canvas(SIZE, SIZE).circle(30.3, 32, 10, label=0).circle(30.3, 32, 10, stroke="red", stroke_width=3, label=1)
    )
    core = ref.disc(30.3, 32, 7)
    assert_labels(canvas.annotate(engine=engine), [core, ref.disc(30.3, 32, 10) - core])


def test_a_disc_under_half_of_itself_as_a_path(engine):
    found = annotate([sc.Circle(30, 32, 10), sc.Path("M20 32a10 10 0 0 0 20 0z")], engine)
    assert_labels(found, [ref.pie(30, 32, 10, np.pi, 2 * np.pi), ref.pie(30, 32, 10, 0, np.pi)])


@pytest.mark.parametrize("right", [32, 64])
def test_ellipses_that_cross_on_an_edge_leave_no_specks(right, engine):
    """They cross 4 px right of the smaller one's centre, where a box or the canvas ends."""
    x, covers = right - 8, [(right - 12, 0, right - 4, 30), (right, 0, 99, 30)]
    shapes = [sc.Ellipse(x, 14, 16, 4), sc.Ellipse(x + 4, 14, 8, 4), *(sc.Box.from_corners(*each) for each in covers)]
    assert_visible(annotate(shapes, engine), 0, ref.ellipse(x, 14, 16, 4) & shapely.box(0, 0, right - 12, SIZE))
    nothing = (shapes[0] - shapes[1]) & sc.Box.from_corners(right - 4, 0, right, 30)
    assert_visible(annotate([nothing], engine), 0, NOTHING)
    assert np.isnan(nothing.bounds()).all()


@pytest.mark.parametrize("angle", np.linspace(0.1, 3, 12))
def test_an_ellipse_under_its_bounding_box_is_hidden(angle, engine):
    width, height = 2 * np.hypot(
        20 * np.array([np.cos(angle), np.sin(angle)]), 7 * np.array([np.sin(angle), np.cos(angle)])
    )
    found = annotate([sc.Ellipse(32, 32, 20, 7, angle=angle), sc.Box(32, 32, width, height)], engine)
    assert_labels(found, [NOTHING, ref.box(32, 32, width, height)])


@pytest.mark.parametrize("slope", [1e-5, 1e-6, -1e-6, 1e-7, -1e-7, 1e-8, -1e-8])
@pytest.mark.parametrize("beyond", [0.02, 0.3, 2])
def test_a_nearly_level_edge_that_is_cut_near_its_end_leaves_no_whisker(slope, beyond, engine):
    end = 20 + beyond, 10 + 20 * slope
    whole, below = sc.Box.from_corners(2, 2, 30, 15), sc.Polygon([(0, 10), end, (end[0], 16), (0, 16)])
    right, expected = sc.Box.from_corners(20, 0, 30, 16), shapely.box(2, 2, 20, 10)
    for shapes in [whole, below, right], [whole - below - right]:
        np.testing.assert_allclose(annotate(shapes, engine).box[0], expected.bounds, atol=0.001)
    distances = sc.Canvas(32, 32).draw(whole - below - right).distance(engine=engine)
    assert distances[9, 30] == pytest.approx(10.5, abs=0.001)


def test_a_part_that_only_touches_the_frame_is_not_in_the_full_box(engine):
    outside = sc.Box(-5, 40, 10, 10, angle=np.pi) | sc.Circle(40, -8, 8) | sc.Box(40, 69, 10, 10, angle=np.pi / 2)
    found = annotate([outside | sc.Box(20, 20, 8, 6)], engine)
    assert_measures(found.full_area[0], found.full_box[0], ref.box(20, 20, 8, 6))
    assert_labels(found, [ref.box(20, 20, 8, 6)])


@pytest.mark.parametrize("width", [0.01, 0.001])
@pytest.mark.parametrize("angle", [0, 0.4])
def test_a_thin_strip_that_does_show_is_part_of_the_object(width, angle, engine):
    shapes = [sc.Box.from_corners(*corners) for corners in [(-15, -10, 15, 10), (-5, -12, 17, 10 - width)]]
    found = annotate([shape.rotate(angle).translate(32.2, 32.2) for shape in shapes], engine)
    region = ref.placed(shapely.box(-15, -10, 15, 10) - shapely.box(-5, -12, 17, 10 - width), 32.2, 32.2, angle)
    assert_visible(found, 0, region)
    ref.assert_covers(found.masks()[0], region)


@functools.cache
def round_scene(seed):
    rng = np.random.default_rng(seed)
    kinds = [round_numbers.box_from_corners, round_numbers.box_from_corners, round_numbers.polygon]
    draws = [rng.choice(kinds)(rng) for _ in range(6)]
    regions = [ref.polygons_of(pair.region()) for pair in draws]
    shown = [ref.combine("__sub__", region, ref.union(regions[i + 1 :])) for i, region in enumerate(regions)]
    return [pair.shape for pair in draws], [ref.without_slivers(ref.combine("__and__", part, FRAME)) for part in shown]


@pytest.mark.parametrize("seed", range(24))
def test_round_numbers(seed, engine):
    shapes, regions = round_scene(seed)
    assert_labels(annotate(shapes, engine), regions)
