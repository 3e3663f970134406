"""No pixel's coverage is more than 0.0001 from the true area."""

import functools

import numpy as np
import pytest
import shapely
from photutils.geometry import circular_overlap_grid, elliptical_overlap_grid
from shapely import affinity

import sdfcanvas as sc

from support.truth import pairs
from support.truth import reference as ref
from support.truth.reference import BOUND, assert_covers, coverage

ALIGNS = ["inside", "center", "outside"]


@functools.cache
def random_case(kind, seed, stroked):
    """A shape, its paint and the expected coverage, worked out once for both engines."""
    rng = np.random.default_rng([seed, stroked])
    shape, region = pairs.tree(rng, kind) if isinstance(kind, int) else kind(rng)
    if seed % 2:
        shape, region = pairs.sheared(rng, (shape, region))
    if not stroked:
        return shape, {}, ref.areas(region)
    width, align = pairs.size(rng, 0.05, 6), ALIGNS[seed % 3]
    outer, inner = ref.band_edges(region, width, align)
    return shape, {"stroke": "red", "stroke_width": width, "stroke_align": align}, ref.areas(outer) - ref.areas(inner)


def check_random(kind, seeds, stroked, engine):
    for seed in range(seeds):
        shape, paint, expected = random_case(kind, seed, stroked)
        assert np.abs(coverage(shape, engine, **paint) - expected).max() <= BOUND, f"seed {seed}"


@pytest.mark.parametrize("kind", pairs.LEAVES, ids=lambda kind: kind.__name__)
@pytest.mark.parametrize(("stroked", "seeds"), [(False, 16), (True, 4)], ids=["filled", "stroked"])
def test_every_kind_of_shape(kind, stroked, seeds, engine):
    check_random(kind, seeds, stroked, engine)


@pytest.mark.parametrize("leaves", [2, 5, 20])
@pytest.mark.parametrize(("stroked", "seeds"), [(False, 8), (True, 3)], ids=["filled", "stroked"])
def test_random_trees(leaves, stroked, seeds, engine):
    check_random(leaves, seeds, stroked, engine)


@pytest.mark.parametrize("size", [512, 2048])
def test_discs_of_all_sizes_against_photutils(size, engine):
    rng = np.random.default_rng(size)
    for radius in np.geomspace(0.1, 0.7 * size, 10):
        x, y = rng.uniform(0.4 * size, size, 2)
        expected = circular_overlap_grid(-x, size - x, -y, size - y, size, size, radius, 1, 1)
        assert np.abs(coverage(sc.Circle(x, y, radius), engine, size) - expected).max() <= BOUND, radius


def test_ellipses_against_photutils(engine):
    rng = np.random.default_rng(1)
    for rx, ry in [(0.3, 0.1), (7, 3), (180, 6), (190, 150), (240, 0.01), (900, 200)]:
        (x, y), angle = rng.uniform(200, 300, 2), pairs.angle(rng)
        expected = elliptical_overlap_grid(-x, 512 - x, -y, 512 - y, 512, 512, rx, ry, angle, 1, 1)
        assert np.abs(coverage(sc.Ellipse(x, y, rx, ry, angle=angle), engine, 512) - expected).max() <= BOUND, rx


@pytest.mark.parametrize("kind", pairs.LEAVES, ids=lambda kind: kind.__name__)
def test_lone_shapes_at_each_scale(kind, engine):
    for seed, scale in enumerate([1, 4, 12, 16, 30, 60]):
        with ref.finer(scale):
            shape, region = kind(np.random.default_rng(seed))
        # A point of the boundary goes to the middle of the canvas, so that an edge shows at every scale.
        dx, dy = [256.3, 255.6] - scale * shapely.get_coordinates(region)[0]
        region = affinity.affine_transform(region, [scale, 0, 0, scale, dx, dy])
        found = coverage(shape.scale(scale).translate(dx, dy), engine, 512)
        assert ((found > 0) & (found < 1)).any()
        assert_covers(found, region)


@pytest.mark.parametrize("radius", [30, 190, 250, 510, 520, 5000])
def test_wide_curves_of_lone_shapes(radius, engine):
    """The corner of a rounded box and the cap of a line are parts of a disc."""
    x = y = 20.3 + radius * 0.5**0.5
    side, size = 2.1 * radius, min(int(x), 512)
    expected = circular_overlap_grid(-x, size - x, -y, size - y, size, size, radius, 1, 1)
    box = sc.Box.from_corners(x - radius, y - radius, x - radius + side, y - radius + side, corner_radius=radius)
    for shape in (sc.Circle(x, y, radius), box, sc.Line(x, y, x + 9, y + 7, 2 * radius, cap="round")):
        assert np.abs(coverage(shape, engine, size) - expected).max() <= BOUND, shape


@pytest.mark.parametrize(
    "kind", [pairs.circle, pairs.rounded_box, pairs.polygon, 6], ids=["disc", "box", "polygon", "tree"]
)
def test_the_far_corner_of_a_large_canvas(kind, engine):
    rng = np.random.default_rng(6)
    shape, region = pairs.tree(rng, kind) if isinstance(kind, int) else kind(rng)
    assert region.area > 1
    found = coverage(shape.translate(2016, 2016), engine, 2048)
    assert_covers(found[2016:, 2016:], region)


@functools.cache
def large_case(kind, seed, width):
    """A shape that spans 2048 px, and the region of its stroke if that has a width."""
    rng = np.random.default_rng(seed)
    with ref.finer(64):
        shape, region = pairs.tree(rng, kind) if isinstance(kind, int) else pairs.sheared(rng, kind(rng))
    region = affinity.scale(region, 64, 64, origin=(0, 0))
    return shape.scale(64), ref.combine("__sub__", *ref.band_edges(region, width, "center")) if width else region


@pytest.mark.parametrize(
    ("kind", "seed", "width"),
    [(pairs.ellipse, 4, 0), (pairs.ellipse, 4, 90), (pairs.path, 0, 0), (pairs.path, 1, 0.7), (4, 0, 0), (3, 7, 25)],
    ids=lambda value: getattr(value, "__name__", None),
)
def test_curves_booleans_and_bands_across_2048_pixels(kind, seed, width, engine):
    shape, region = large_case(kind, seed, width)
    paint = {"stroke": "red", "stroke_width": width, "stroke_align": "center"} if width else {}
    found = coverage(shape, engine, 2048, **paint)
    assert ((found > 0) & (found < 1)).sum() > 2048
    assert_covers(found, region)


def test_fine_hatching(engine):
    xs = np.arange(-10, 42, 0.13)
    hatch = sc.Line(xs, -5, xs + 9, 37, 0.05).union_all() & sc.Circle(16, 16, 13)
    lines = ref.union([ref.line(x, -5, x + 9, 37, 0.05) for x in xs])
    assert_covers(coverage(hatch, engine), ref.combine("__and__", lines, ref.disc(16, 16, 13)))


def test_many_tiny_shapes_beside_an_edge(engine):
    x, y = np.random.default_rng(2).uniform([[9], [10.3]], [[13], [11]], (2, 40))
    shape = sc.Box.from_corners(0, 0, 32, 10.5) ^ sc.Circle(x, y, 0.1).union_all()
    dots = ref.union([ref.disc(*at, 0.1) for at in zip(x, y)])
    assert_covers(coverage(shape, engine), ref.combine("__xor__", shapely.box(0, 0, 32, 10.5), dots))


DISC = sc.Circle(16.3, 15.8, 9.1)
TURNED = sc.Box(16, 16, 12, 20, angle=0.4)
NOTHING = {
    "a - a": DISC - DISC,
    "a ^ a": TURNED ^ TURNED,
    "a less itself turned": DISC - DISC.rotate(0.7, about=(16.3, 15.8)),
    "a less itself mirrored": DISC - DISC.scale(-1, 1, about=(16.3, 15.8)),
    "a box less itself half turned": TURNED - TURNED.rotate(np.pi, about=(16, 16)),
    "tangent discs intersected": sc.Circle(10, 16, 6) & sc.Circle(21, 16, 5),
    "a disc less the box round it": sc.Circle(16, 16, 8) - sc.Box(16, 16, 16, 16, angle=0.2),
    "a disc less a larger tangent one": sc.Circle(19, 20, 5) - sc.Circle(16, 16, 10),
    "a disc less the capsule that it ends": sc.Circle(10, 12, 4) - sc.Line(10, 12, 22, 19, 8, cap="round"),
    "abutting boxes intersected": (sc.Box(10, 16, 8, 8) & sc.Box(18, 17, 8, 8)).rotate(0.3, about=(16, 16)),
    "a disc less the same as a path": DISC - sc.Path("M7.2 15.8a9.1 9.1 0 0 0 18.2 0a9.1 9.1 0 0 0-18.2 0"),
    "a disc less two pies": DISC - sc.Pie(16.3, 15.8, 9.1, [1, 3], [3, 1]).union_all(),
    "a disc less itself grown and shrunk": DISC ^ (DISC | DISC).offset(1).offset(-1),
    "a flat polygon": sc.Polygon([(2, 2), (10, 10), (20, 20), (5, 5)]),
    "no radius": sc.Circle(16, 16, 0),
    "flattened": DISC.scale(1, 0),
    "swallowed": (DISC | TURNED).offset(-15),
}


@pytest.mark.parametrize("name", NOTHING)
def test_a_region_with_no_area_is_empty_under_a_stroke_too(name, engine):
    assert coverage(NOTHING[name], engine).max() <= BOUND
    assert coverage(NOTHING[name], engine, stroke="red", stroke_width=3, stroke_align="outside").max() == 0
    assert coverage(NOTHING[name].offset(2), engine).max() == 0


@pytest.mark.parametrize("align", ALIGNS)
@pytest.mark.parametrize("angle", [0, 0.37])
def test_abutting_parts_have_no_seam_and_no_ghost_line(align, angle, engine):
    parts = sc.Box.from_corners([6.1, 13.3, 13.3], [8.2, 8.2, 14.9], [13.3, 25.7, 25.7], [23.4, 14.9, 23.4])
    shape = parts.rotate(angle, about=(16, 16)).union_all()
    whole = affinity.rotate(shapely.box(6.1, 8.2, 25.7, 23.4), angle, origin=(16, 16), use_radians=True)
    assert_covers(coverage(shape, engine), whole)
    outer, inner = ref.band_edges(whole, 2, align)
    assert_covers(coverage(shape, engine, stroke="red", stroke_width=2, stroke_align=align), outer - inner)


@pytest.mark.parametrize("align", ALIGNS)
def test_tangent_discs_and_a_thin_crescent(align, engine):
    cases = [("__or__", (10, 16, 6), (21, 16, 5)), ("__sub__", (16, 16, 10), (16.3, 16.1, 10))]
    for operator, a, b in [*cases, ("__sub__", (16, 16, 10), (19, 20, 5))]:
        shape = getattr(sc.Circle(*a), operator)(sc.Circle(*b))
        with ref.finer(100):
            region = ref.combine(operator, ref.disc(*a), ref.disc(*b))
        outer, inner = ref.band_edges(region, 1.5, align)
        assert_covers(coverage(shape, engine), region)
        found = coverage(shape, engine, stroke="red", stroke_width=1.5, stroke_align=align)
        np.testing.assert_allclose(found, ref.areas(outer) - ref.areas(inner), atol=BOUND)


def test_a_stroke_has_one_width_round_a_squashed_circle(engine):
    squashed = sc.Circle(16, 16, 6).scale(2.2, 0.6, about=(16, 16))
    outer, inner = ref.band_edges(ref.ellipse(16, 16, 13.2, 3.6), 2, "center")
    assert_covers(coverage(squashed, engine, stroke="red", stroke_width=2, stroke_align="center"), outer - inner)


def test_unequal_axes_stretch_shapes_and_strokes_alike(engine):
    canvas = sc.Canvas(32, 32, extent=(-1, 1, -2, 2))
    canvas.draw(sc.Circle(0, 0.5, 0.8) | sc.Box(0.3, -0.5, 0.5, 2), stroke="red", stroke_width=0.1)
    outer, inner = ref.band_edges(ref.disc(0, 0.5, 0.8) | ref.box(0.3, -0.5, 0.5, 2), 0.1, "inside")
    in_pixels = affinity.affine_transform(outer - inner, [16, 0, 0, -8, 16, 16])
    assert_covers(canvas.render(dtype=np.float32, channels="alpha", engine=engine), in_pixels)


DEGENERATE = {
    "repeated points": (
        sc.Polygon([(4, 4), (4, 4), (20, 4), (28, 4), (28, 4), (9, 27), (4, 4)]),
        shapely.Polygon([(4, 4), (28, 4), (9, 27)]),
    ),
    "a stroke that stands still": (
        sc.Stroke([(5, 5), (5, 5), (15, 10), (15, 10), (25, 15)], 3),
        ref.line(5, 5, 25, 15, 3),
    ),
    "a stroke that doubles back": (
        sc.Stroke([(5, 9), (25, 9), (12, 9)], 4),
        ref.line(5, 9, 25, 9, 4) | ref.disc(25, 9, 2),
    ),
    "a star of equal radii": (sc.Star(16, 16, 9, 9, 4), ref.star(16, 16, np.full(8, 9))),
    "a triangle rounded to a disc": (sc.RegularPolygon(16, 16, 12, 3, corner_radius=50), ref.disc(16, 16, 6)),
    "a sliver of an ellipse": (sc.Ellipse(16, 16, 12, 0.003, angle=1), ref.ellipse(16, 16, 12, 0.003, 1)),
    "a full pie": (sc.Pie(16, 16, 9, 1, 1 + 2 * np.pi), ref.disc(16, 16, 9)),
    "a pie past zero": (sc.Pie(16, 16, 9, 5, 1), ref.pie(16, 16, 9, 5, 1 + 2 * np.pi)),
    "a full arc": (sc.Arc(16, 16, 9, -1, 20, 3, cap="square"), ref.disc(16, 16, 10.5) - ref.disc(16, 16, 7.5)),
    "an arc wider than its circle": (
        sc.Arc(16, 16, 3, 0, 1, 14),
        ref.pie(16, 16, 10, 0, 1) | ref.pie(16, 16, 4, np.pi, np.pi + 1),
    ),
    "a cusp": (
        sc.Box.from_corners(6, 6, 16, 16) - sc.Circle(16, 16, 9) - sc.Circle(2, 2, 1),
        shapely.box(6, 6, 16, 16) - ref.disc(16, 16, 9),
    ),
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_input(name, engine):
    shape, region = DEGENERATE[name]
    assert_covers(coverage(shape, engine), region)
    outer, inner = ref.band_edges(region, 1.2, "center")
    found = coverage(shape, engine, stroke="red", stroke_width=1.2, stroke_align="center")
    np.testing.assert_allclose(found, ref.areas(outer) - ref.areas(inner), atol=BOUND)


@pytest.mark.parametrize("seed", range(3))
def test_offsets_and_outlines_nest_in_further_csg(seed, engine):
    rng = np.random.default_rng(seed)
    (a, region_a), (b, region_b) = pairs.tree(rng, 2, [pairs.star, pairs.circle]), pairs.polygon(rng)
    shape = (a.offset(1.5).scale(1.2, 0.7) ^ b.outline(1, "inside")) | b.offset(-3)
    grown = affinity.scale(ref.grown(region_a, 1.5), 1.2, 0.7, origin=(0, 0))
    region = ref.combine("__xor__", grown, region_b - ref.grown(region_b, -1)) | ref.grown(region_b, -3)
    assert_covers(coverage(shape, engine), region)


def test_far_geometry(engine):
    x, y = ref.centres()
    normal = np.array([0.6, 0.8])
    half_plane = shapely.Polygon([(16 - 80, 16 + 60), (16 + 80, 16 - 60), (200, 200)])
    # Near its top, a disc of this radius is a parabola to within 1e-12 px.
    along = np.linspace(-40, 40, 81)
    top = shapely.Polygon([*zip(along, along**2 / 2e6), (40, 99), (-40, 99)])
    assert_covers(coverage(sc.Circle(*(16 + 1e6 * normal), 1e6), engine), ref.placed(top, 16, 16, -np.arctan2(*normal)))
    assert_covers(coverage(sc.Box(*(16 + 1e9 * normal), 2e9, 2e9, angle=np.arctan2(0.8, 0.6)), engine), half_plane)
    far = sc.Line(-8e8, 16 - 6e8, 8e8, 16 + 6e8, 0.7)
    assert_covers(coverage(far, engine), ref.line(-80, 16 - 60, 80, 16 + 60, 0.7))
    assert_covers(coverage(sc.Box.from_corners(3.3, 4.4, 1e18, 1e300), engine), shapely.box(3.3, 4.4, 99, 99))
    stroked = coverage(sc.Circle(16, 16.5 + 1e6, 1e6) | sc.Circle(0, 1e6, 5), engine, stroke="red", stroke_width=3)
    assert_covers(stroked, ref.placed(top, 16, 16.5, 0) - ref.placed(top, 16, 19.5, 0))
    assert (coverage(sc.Circle(x[0, 0], y[0, 0], 1e150), engine) == 1).all()
