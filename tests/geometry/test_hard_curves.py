"""Cusps, loops, straight curves, short handles and wide pens are as exact as any other curve."""

import functools
import itertools

import numpy as np
import pytest
import shapely
from shapely import affinity

import sdfcanvas as sc

from support.truth import curves, fonts
from support.truth import reference as ref
from support.truth.reference import assert_covers

# The control points of cubics that are about 16 across.
CUBICS = {
    "a cusp along y": (0, 16 + 16j, 16j, 16),
    "a cusp along x": (0, 16 + 16j, 16, 16j),
    "a cusp along a diagonal": (8, 8 + 16j, 8j, 16 + 8j),
    "a cusp along the other diagonal": (8j, 16 + 8j, 8 + 16j, 8),
    "a cusp at a quarter": (2 + 14j, 14j, 1 + 16j, 13 + 4j),
    "just short of a cusp": (0, 15.9 + 16j, 0.1 + 16j, 16),
    "just past a cusp": (0, 16.1 + 16j, -0.1 + 16j, 16),
    "a loop": (2, 28 + 20j, -12 + 20j, 14),
    "a loop that closes": (8, 30 + 20j, -14 + 20j, 8),
    "a tight bend": (7j, 21 + 7j, 21 + 8j, 9j),
    "nearly straight": (1j, 5 + 4.76j, 11 + 9.26j, 16 + 13j),
    "nearly straight, with an inflection": (8j, 5 + 8.001j, 11 + 7.999j, 16 + 8j),
    "collinear": (0, 1 + 1j, 3 + 3j, 16 + 16j),
    "collinear, with a halt": (8j, 16 + 8j, 8j, 16 + 8j),
    "collinear, and back": (4 + 4j, 24 + 14j, -8 - 2j, 12 + 8j),
    "both handles on their ends": (2j, 2j, 16 + 11j, 16 + 11j),
    "both handles on one end": (0, 16 + 12j, 16 + 12j, 16 + 12j),
    "a handle on its end": (0, 0, 16, 12 + 16j),
    "handles near their ends": (0, 0.05j, 15.95 + 12j, 16 + 12j),
}
# Where each turns back. A stroke has a round join there, whatever its `join`.
CUSPS = {
    "a cusp along y": [0.5],
    "a cusp along x": [0.5],
    "a cusp along a diagonal": [0.5],
    "a cusp along the other diagonal": [0.5],
    "a cusp at a quarter": [0.25],
    "collinear, and back": np.sort(np.roots([104, -104, 20])),
}
STRAIGHT = [name for name in CUBICS if name.startswith(("collinear", "both"))]
# Each is a matrix (a, b, d, e) as shapely takes it.
VIEWS = {"plain": (1, 0, 0, 1), "sheared": (1, 0.5, 0.125, 0.875), "uneven": (1, 0, 0, 0.625)}


def controls(name, size):
    return np.array(CUBICS[name], complex) * size / 16


def as_points(numbers):
    return np.c_[numbers.real, numbers.imag]


def seen(region, view):
    return affinity.affine_transform(region, [*VIEWS[view], 0, 0])


def check(shape, region, engine, view="plain", **paint):
    """`region` is in pixels. The canvas is laid round it, at whole pixels, which keeps round numbers round."""
    low, high = np.reshape((0, 0, 16, 16) if region.is_empty else region.bounds, (2, 2))
    (left, top), (right, bottom) = np.floor(low).astype(int) - 2, np.ceil(high).astype(int) + 2
    a, b, d, e = VIEWS[view]
    if b == d == 0:
        canvas = sc.Canvas(right - left, bottom - top, extent=(left / a, right / a, bottom / e, top / e))
    else:
        canvas, shape = sc.Canvas(right - left, bottom - top), shape.transform([[a, b, -left], [d, e, -top]])
    found = canvas.draw(shape, **paint).render(dtype=np.float32, channels="alpha", engine=engine)
    assert_covers(found, region, origin=(left, top))


def cases(names, count, *columns):
    """`count` cases of each curve, which take the values of each column in turn, in an order of their own."""
    rng = np.random.default_rng(0)
    return [
        (name, *row)
        for name in names
        for row in itertools.islice(zip(*(itertools.cycle(rng.permutation(one).tolist()) for one in columns)), count)
    ]


@functools.cache
def filled(name, size):
    if name in STRAIGHT:
        return shapely.Polygon()
    return ref.filled(ref.cubic_points(as_points(controls(name, size))))


@pytest.mark.parametrize(("name", "size", "view"), cases(CUBICS, 4, [2, 16, 64, 250], list(VIEWS)))
def test_fills(name, size, view, engine):
    points, region = controls(name, size), seen(filled(name, size), view)
    check(sc.Bezier(as_points(points)), region, engine, view)
    check(sc.Path(curves.data([curves.cubic(*points)], closed=True)), region, engine, view)


@functools.cache
def swept(name, size, width):
    curve = curves.cubic(*controls(name, size))
    marks = [0, *CUSPS.get(name, []), 1]
    stops = as_points(np.array([curve.at(float(t))[0] for t in marks]))
    if name in STRAIGHT:
        parts = [ref.line(*start, *end, width) for start, end in itertools.pairwise(stops)]
    else:
        parts = [curves.swept(curve.part(*span), width / 2) for span in itertools.pairwise(marks)]
    # The curve arrives at a cusp against its acceleration.
    for cusp, t in zip(stops[1:], marks[1:-1]):
        parts.append(ref.line_cap(cusp, np.angle(-curve.at(t)[2]), width, "round"))
    return ref.union(parts)


def ends(name, size):
    """The first and last points, each with its heading along the curve."""
    points = controls(name, size)
    first, last = (next(point for point in row if point != row[0]) - row[0] for row in (points, points[::-1]))
    return (as_points(points)[0], np.angle(first)), (as_points(points)[-1], np.angle(-last))


STROKES = cases(CUBICS, 6, [2, 16, 40, 224], [0.3, 2, 7, 20], list(VIEWS), ["butt", "round", "square"])


@pytest.mark.parametrize(("name", "size", "width", "view", "cap"), STROKES)
def test_strokes(name, size, width, view, cap, engine):
    (start, leaving), (end, arriving) = ends(name, size)
    caps = [ref.line_cap(start, leaving + np.pi, width, cap), ref.line_cap(end, arriving, width, cap)]
    region = seen(ref.union([swept(name, size, width), *caps]), view)
    for join in "round", "miter":
        check(sc.Stroke(sc.Bezier(as_points(controls(name, size))), width, cap=cap, join=join), region, engine, view)


@pytest.mark.parametrize(("name", "size", "width", "view", "cap"), STROKES[::5])
@pytest.mark.parametrize("join", ["round", "miter"])
def test_joins_with_a_line(name, size, width, view, cap, join, engine):
    (start, leaving), (end, arriving) = ends(name, size)
    tip = end + size / 4 * np.array([np.cos(arriving + 2), np.sin(arriving + 2)])
    parts = [
        ref.line_cap(start, leaving + np.pi, width, cap),
        swept(name, size, width),
        ref.line_join(end, arriving, arriving + 2, width, join, 4),
        ref.line(*end, *tip, width),
        ref.line_cap(tip, arriving + 2, width, cap),
    ]
    path = sc.Path(curves.data([curves.cubic(*controls(name, size)), curves.line(complex(*end), complex(*tip))]))
    check(sc.Stroke(path, width, cap=cap, join=join), seen(ref.union(parts), view), engine, view)


def band(region, width, align, view):
    """A band keeps its width round a sheared shape, but an extent stretches it."""
    before, after = ("plain", view) if view == "uneven" else (view, "plain")
    return seen(ref.combine("__sub__", *ref.band_edges(seen(region, before), width, align)), after)


@functools.cache
def curve_band(name, size, *style):
    return band(filled(name, size), *style)


# A nearly straight lens ends where it becomes a sliver, which a band round it would show.
BLUNT = [name for name in CUBICS if name not in STRAIGHT and "straight" not in name]
BANDS = cases(BLUNT, 4, [2, 16, 40, 200], [0.3, 2, 7, 20], ["inside", "center", "outside"], list(VIEWS))


@pytest.mark.parametrize(("name", "size", "width", "align", "view"), BANDS)
def test_bands(name, size, width, align, view, engine):
    shape, region = sc.Bezier(as_points(controls(name, size))), curve_band(name, size, width, align, view)
    check(shape, region, engine, view, stroke="red", stroke_width=width, stroke_align=align)


FRAMES = [shapely.box(-half, -half, half + 0.5, half) for half in (14, 10, 6, 2.25)]
NESTED = sc.Path("".join("M{} {}H{}V{}H{}Z".format(*box.bounds, box.bounds[0]) for box in FRAMES), fill_rule="evenodd")


@pytest.mark.parametrize("align", ["inside", "center", "outside"])
@pytest.mark.parametrize("width", [1.25, 5])
def test_bands_of_holes_that_run_the_same_way_as_their_rings(width, align, engine):
    region = (FRAMES[0] - FRAMES[1]) | (FRAMES[2] - FRAMES[3])
    check(NESTED, band(region, width, align, "plain"), engine, stroke="red", stroke_width=width, stroke_align=align)
    assert sc.Canvas(32, 32).draw(NESTED.translate(16, 16)).annotate().area[0] == pytest.approx(region.area)


@pytest.mark.parametrize(
    ("xs", "left", "right"), [((0, 0, -4, 4), -1, 4), ((0, 0, 8, -8), -8, 2)], ids=["to the left", "to the right"]
)
def test_a_straight_curve_that_turns_back_at_its_middle_is_measured_whole(xs, left, right):
    stroke = sc.Stroke(sc.Bezier([(x, 0) for x in xs]), 2, cap="round")
    assert stroke.area() == pytest.approx(2 * (right - left) + np.pi)


@pytest.mark.parametrize("on_host", [False, True], ids=["engine", "host"])
@pytest.mark.parametrize(
    "points", [(-0.5 + 1j, -0.25 + 0.25j, 0.25 + 1.25j, 0.25 + 0.25j), (1 + 3j, -2.5 - 3j, 3 - 2j, -0.5 - 2j)]
)
def test_a_pen_that_is_far_wider_than_its_curve(points, on_host, engine):
    points = np.array(points) + 16 + 16j
    canvas = sc.Canvas(32, 32).draw(sc.Stroke(sc.Bezier(as_points(points)), 12))
    image = canvas.render(dtype=np.float32, channels="alpha", engine=engine)
    found = canvas.annotate(engine=engine).masks()[0] if on_host else image
    assert_covers(found, curves.swept(curves.cubic(*points), 6))


def test_a_stretched_pen_goes_round_a_bend_of_next_to_no_size(engine):
    points = as_points(np.array([1, -0.25 - 1j, 1.75 + 0.25j, -0.25 + 0.75j, 1.25 - 0.5j, -0.5 - 1.25j, 1]))
    shape = sc.Stroke(sc.Bezier(points[:-1], closed=True), 7)
    line = np.r_[ref.cubic_points(points[:4]), ref.cubic_points(points[3:])]
    # The pen covers the whole curve, so along each ray from there it ends where the last of its discs does.
    rays = np.exp(1j * np.linspace(0, 2 * np.pi, 8000, endpoint=False))
    centres = (line @ [1, 1j]) / rays[:, None]
    region = shapely.Polygon(as_points(rays * (centres.real + np.sqrt(3.5**2 - centres.imag**2)).max(1)))
    check(shape, seen(region, "uneven"), engine, "uneven")


def test_an_edge_too_short_for_its_tile_still_counts_in_its_pixel(engine):
    curve, width = curves.cubic(28 + 32j, 28 + 32j, 32 + 32j, 24 + 28j), 6.846768038494651
    shape = sc.Stroke(sc.Bezier([(28, 32), (28, 32), (32, 32), (24, 28)]), width)
    found = sc.Canvas(64, 64).draw(shape).render(dtype=np.float32, channels="alpha", engine=engine)
    assert_covers(found, curves.swept(curve, width / 2))


@functools.cache
def lettering(text, size):
    return ref.without_slivers(fonts.region(text, 0.3, 0.6, size, angle=0.2))


@functools.cache
def text_band(text, size, *style):
    return band(lettering(text, size), *style)


@pytest.mark.parametrize(
    ("text", "size", "width", "align", "view"),
    [
        ("age", 20, 0.5, "inside", "plain"),
        ("age", 20, 2, "inside", "uneven"),
        ("age", 20, 0.5, "outside", "sheared"),
        pytest.param("B8e", 20, 5, "outside", "plain", id="wider than the counters"),
        ("Rg", 90, 3, "center", "plain"),
        pytest.param("Bw.", 40, 2, "inside", "plain", id="all but the thickest parts"),
        pytest.param("مرحبا", 24, 0.7, "inside", "plain", id="Arabic inside"),
        pytest.param("مرحبا", 24, 1.5, "outside", "plain", id="Arabic outside"),
    ],
)
def test_stroked_text(text, size, width, align, view, engine):
    shape, region = sc.Text(text, 0.3, 0.6, size, angle=0.2), text_band(text, size, width, align, view)
    check(shape, region, engine, view, stroke="red", stroke_width=width, stroke_align=align)


@pytest.mark.parametrize(
    ("text", "size"),
    [("age", 20), ("مرحبا", 24), ("in a line wider than 300 pixels", 24)],
    ids=["Latin", "Arabic", "long"],
)
@pytest.mark.parametrize("view", VIEWS)
def test_stretched_and_clipped_text(text, size, view, engine):
    shape, region = sc.Text(text, 0.3, 0.6, size, angle=0.2), lettering(text, size)
    check(shape, seen(region, view), engine, view)
    if view == "plain":
        check(shape.scale(1.75, 0.75), affinity.scale(region, 1.75, 0.75, origin=(0, 0)), engine)
    if view != "sheared":
        clip = (*region.centroid.coords[0], 0.4 * region.bounds[2], 4, 0.25)
        inside = ref.combine("__and__", region, ref.ellipse(*clip))
        check(shape, seen(inside, view), engine, view, clip=sc.Ellipse(*clip[:4], angle=clip[4]))


@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
@pytest.mark.parametrize("step", [0.01, 0.4])
@pytest.mark.parametrize("view", ["plain", "sheared"])
def test_300_nested_squares(rule, step, view, engine):
    """They all run one way, so winding numbers pass what a byte holds."""
    halves = (2.3 + step * np.arange(300)).tolist()
    shape = sc.Path("".join(f"M{-half} {-half}H{half}V{half}H{-half}Z" for half in halves), fill_rule=rule)
    squares = [shapely.box(-half, -half, half, half) for half in halves]
    frames = shapely.MultiPolygon([outer - inner for inner, outer in zip(squares[::2], squares[1::2])])
    check(shape, seen(squares[-1] if rule == "nonzero" else frames, view), engine, view)
