"""Smooth booleans against their formula on the operands' true distances."""

import functools

import numpy as np
import pytest

import sdfcanvas as sc

from support.truth import fields, pairs
from support.truth import reference as ref
from support.truth.reference import LOOSE_BOUND, coverage
from support.truth.soft_shapes import (
    FORMULAS,
    box,
    disc,
    ellipse,
    measured,
    polygon,
    random_operand,
    ring,
    smooth,
    star,
)

METHODS = list(FORMULAS)
# The distances that a stroke of width 2 covers.
BANDS = {"inside": (-2, 0), "center": (-1, 1), "outside": (0, 2)}


def assert_close(found, expected, bound=LOOSE_BOUND):
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound)


def test_two_stars(engine):
    a, b = star(20.39, 9.87, 6.82, 1.59, 3, 0.563), star(20.01, 16.57, 10.44, 2.84, 6, 0.348)
    shape, formula = smooth("smooth_union", a, b, 15.95)
    found = coverage(shape, engine)
    assert found[5, 17] == pytest.approx(0.333, abs=0.003)
    assert_close(found, fields.negative_share(formula))


def random_boolean(seed):
    """Drawn again until 10 px² of it are left."""
    rng = np.random.default_rng(seed)
    while True:
        pair = smooth(METHODS[seed % 3], random_operand(rng), random_operand(rng), pairs.size(rng, 0.5, 40))
        if (pair[1](*ref.centres()) < 0).sum() >= 10:
            return pair


@functools.cache
def random_case(seed):
    shape, formula = random_boolean(seed)
    return shape, fields.negative_share(formula)


@pytest.mark.parametrize("seed", range(90))
def test_random_operands(seed, engine):
    shape, expected = random_case(seed)
    assert_close(coverage(shape, engine), expected)


def dots(count, x, y, step, radius):
    """Equal discs in a row."""
    each = [fields.disc(x + step * i, y, radius) for i in range(count)]
    shape = sc.Circle(x + step * np.arange(count), y, radius).union_all()
    return shape, lambda x, y: np.min([field(x, y) for field in each], axis=0)


OPERANDS = {
    "overlapping": (box(13, 15, 16, 12, 0.3), disc(20, 19, 7), 4),
    "apart": (disc(9, 15, 5), box(21.5, 17, 11, 13, 0.7), 9),
    "a hairline": (disc(16, 14, 8), box(16, 20.3, 28, 0.05, 0.2), 3),
    "the same": (disc(16, 16, 8), disc(16, 16, 8), 6),
    "a radius over their size": (box(15, 16, 26, 22, 0.2), disc(18, 15, 12), 36),
    "one is swallowed": (disc(16, 16, 3), disc(19, 16, 5), 40),
    "shrunk past the centre": (disc(16, 16, 6), disc(16.2, 16, 6.5), 27),
    "shrunk to the centre": (disc(16, 16, 6), disc(16, 16, 6), 24),
    "shrunk nearly to the centre": (disc(16, 16, 9), disc(16.5, 16, 9.2), 30),
    "one within the other": (disc(18, 16, 4.5), box(19, 15, 22, 18, 1.1), 16),
    "a corner just within": (box(16.4, 16.3, 19, 21, 0), box(3.0, 15.3, 5.9, 5.9, np.pi / 4), 35),
    "a hole that closes": (box(19, 15.5, 23, 20, 2.8), ring(14, 14, 4.3, 10.3), 37),
    "a vast radius": (box(13, 15, 16, 12, 0.3), disc(20, 19, 7), 1e6),
    "mostly out of view": (disc(-290, 14, 300), box(114, 120, 200, 200, 0.1), 30),
    # Between sides that are half the radius apart, the formula touches zero along a whole line.
    "sides half the radius apart": (box(9, 16, 10, 12), box(23, 16, 10, 12), 8),
    "the same through pixels' centres": (box(16, 10, 14, 8), box(18, 21, 14, 8), 6),
    "the same on a slant": (box(12, 13, 6, 14, np.arctan2(3, 4)), box(20, 19, 6, 14, np.arctan2(3, 4)), 8),
    "sides a little nearer": (box(9, 16, 10, 12), box(22.99, 16, 10, 12), 8),
    "sides a little farther": (box(9, 16, 10, 12), box(23.01, 16, 10, 12), 8),
    "a wall half the radius thick": (box(16, 16, 24, 20), box(16, 16, 16, 12), 8),
    "a ring half the radius away": (disc(16, 16, 5), ring(16, 16, 8, 12), 6),
    "discs half the radius apart": (disc(9, 16, 5), disc(23, 16, 5), 8),
    "a shared side": (box(11, 16, 10, 12), box(21, 16, 10, 12), 4),
    "a shared side of decimals": (box(10.1 + 0.2, 16, 10.2, 12), box(20.5, 19, 10.2, 12), 5),
    "sides in line": (box(13, 16, 14, 12), box(20, 16, 12, 12), 4),
    "a shared corner": (box(11, 11, 10, 10), box(21, 21, 10, 10), 6),
    "a shared diagonal": (polygon([(6, 6), (26, 6), (26, 26)]), polygon([(6, 6), (26, 26), (6, 26)]), 4),
    "the same box": (box(16, 16, 16, 12), box(16, 16, 16, 12), 8),
    "a disc that touches from within": (box(16, 16, 16, 16), disc(16, 16, 8), 4),
    "dots beside a box": (box(16, 20, 26, 8), dots(6, 6, 13, 4, 1), 6),
    "dots half the radius from a box": (box(16, 20, 26, 8), dots(6, 6, 13, 4, 1), 4),
    "dots along a side": (box(16, 20, 26, 8), dots(6, 6, 16, 4, 2), 2),
}


@functools.cache
def named_case(method, name):
    shape, formula = smooth(method, *OPERANDS[name])
    return shape, fields.negative_share(formula)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", OPERANDS)
def test_hard_operands(method, name, engine):
    shape, expected = named_case(method, name)
    assert_close(coverage(shape, engine), expected)


# The seeds of the results whose boundaries are worked out too. Seed 0 has a needle that is too fine for that.
CONTOURED = range(1, 10)


@functools.cache
def random_measured(seed):
    return measured(random_boolean(seed))


@functools.cache
def chained_case(seed):
    rng, first = np.random.default_rng([seed, 1]), random_measured(seed)
    while True:
        operands = [first, random_operand(rng)][:: rng.choice([1, -1])]
        shape, formula = smooth(METHODS[seed // 3 % 3], *operands, pairs.size(rng, 1, 16))
        if (formula(*ref.centres()) < 0).sum() >= 5:
            return shape, fields.negative_share(formula)


@pytest.mark.parametrize("seed", CONTOURED)
def test_an_operand_may_be_a_smooth_boolean(seed, engine):
    shape, expected = chained_case(seed)
    assert_close(coverage(shape, engine), expected)


def test_a_result_with_a_closed_form_is_stroked_nested_and_measured(engine):
    # Of two equal discs, the smooth union is a disc larger by a quarter of the radius.
    blob = sc.Circle(12, 16, 5).smooth_union(sc.Circle(12, 16, 5), 8), fields.disc(12, 16, 7)
    band = ref.disc(12, 16, 7) - ref.disc(12, 16, 5)
    ref.assert_covers(coverage(blob[0], engine, stroke="red", stroke_width=2), band, LOOSE_BOUND)
    assert_close(sc.Canvas(32, 32).draw(blob[0]).distance(engine=engine), blob[1](*ref.centres()))
    other = box(23, 16, 8, 14)
    shape, formula = smooth("smooth_union", blob, other, 3)
    assert_close(coverage(shape, engine), fields.negative_share(formula))
    bitten = ref.disc(12, 16, 7) - ref.box(23, 16, 8, 14)
    ref.assert_covers(coverage(blob[0].smooth_subtract(other[0], 0), engine), bitten, LOOSE_BOUND)


def chain(count, middle):
    """Discs 12 apart, joined one by one. Disc number `middle` is at (6, 12)."""
    discs = sc.Circle(6 + 12 * (np.arange(count) - middle), 12, 8)
    return functools.reduce(lambda joined, i: joined.smooth_union(discs[i], 10), range(1, count), discs[0])


@functools.cache
def link_of_a_chain():
    """The 12 columns about the third of five discs. Discs farther off do not change them."""
    joined = disc(-18, 12, 8)
    for x in (-6, 6, 18):
        joined = measured(smooth("smooth_union", joined, disc(x, 12, 8), 10), bounds=(-28, 0, 28, 24), levels=3)
    return fields.negative_share(smooth("smooth_union", joined, disc(30, 12, 8), 10)[1], 24)[:, :12]


@pytest.mark.parametrize("count", [5, 12, 1000])
def test_the_middle_of_a_long_chain_is_that_of_a_short_one(count, engine):
    links = {5: 1, 12: 4, 1000: 20}[count]
    canvas = sc.Canvas(12 * links, 24).draw(chain(count, count // 2 - links // 2))
    assert_close(canvas.render(dtype=np.float32, channels="alpha", engine=engine), np.tile(link_of_a_chain(), links))


@functools.cache
def stretched_case(seed):
    rng, (shape, formula) = np.random.default_rng([seed, 2]), random_boolean(seed)
    linear = (np.eye(2) + rng.uniform(-0.4, 0.4, (2, 2))) * [rng.choice([-1.5, 1.5]), rng.choice([0.4, 1])]
    inverse = np.linalg.inv(linear)

    def moved(x, y):
        # The division keeps the slope at 1 or less.
        return formula(*np.tensordot(inverse, [x - 16, y - 16], 1) + 16) / np.linalg.norm(inverse, 2)

    return shape.transform(np.c_[linear, 16 - linear @ [16, 16]]), fields.negative_share(moved)


@pytest.mark.parametrize("seed", range(6))
def test_a_result_is_stretched_as_a_whole(seed, engine):
    shape, expected = stretched_case(seed)
    assert_close(coverage(shape, engine), expected)


@pytest.mark.parametrize("method", METHODS)
def test_a_stretched_operand_has_its_own_distances(method, engine):
    oval = sc.Circle(0, 0, 1).scale(11, 5).rotate(0.4).translate(15, 14), ellipse(15, 14, 11, 5, 0.4)[1]
    slab = sc.Box(0, 0, 2, 2).transform([[3, 2, 19], [0, 9, 17]]), polygon([(14, 8), (20, 8), (24, 26), (18, 26)])[1]
    shape, formula = smooth(method, oval, slab, 5)
    assert_close(coverage(shape, engine), fields.negative_share(formula))


@pytest.mark.parametrize("method", METHODS)
def test_the_radius_is_in_the_canvas_units(method, engine):
    shape, formula = smooth(method, disc(-0.2, 0.3, 0.6), box(0.3, -0.2, 0.9, 2.2, 0.2), 0.4)
    canvas = sc.Canvas(32, 32, extent=(-1, 1, -2, 2)).draw(shape)
    expected = fields.negative_share(lambda x, y: 8 * formula(x / 16 - 1, 2 - y / 8))
    assert_close(canvas.render(dtype=np.float32, channels="alpha", engine=engine), expected)


STROKED = [
    ("smooth_union", "apart"),
    ("smooth_union", "a shared side"),
    ("smooth_union", "a shared corner"),
    ("smooth_union", "sides half the radius apart"),
    ("smooth_union", "dots beside a box"),
    ("smooth_subtract", "dots along a side"),
    ("smooth_subtract", "overlapping"),
    ("smooth_intersect", "sides in line"),
]


@functools.cache
def stroked_case(case, align):
    shape, distance = measured(smooth(case[0], *OPERANDS[case[1]])) if case in STROKED else random_measured(case)
    return shape, fields.negative_share(fields.band(distance, *BANDS[align]))


@pytest.mark.parametrize(
    ("case", "align"),
    [(case, "center") for case in STROKED] + [(seed, list(BANDS)[seed // 3 % 3]) for seed in CONTOURED],
    ids=str,
)
def test_a_stroke_follows_the_boundary_with_no_specks(case, align, engine):
    shape, expected = stroked_case(case, align)
    assert_close(coverage(shape, engine, stroke="red", stroke_width=2, stroke_align=align), expected)


@pytest.mark.parametrize("seed", CONTOURED)
def test_the_distance_is_to_the_boundary_and_not_the_formula(seed, engine):
    shape, distance = random_measured(seed)
    x, y = (axis[::2, ::2] for axis in ref.centres())
    assert_close(sc.Canvas(32, 32).draw(shape).distance(engine=engine)[::2, ::2], distance(x, y), 0.001)


@pytest.mark.parametrize("angle", [0, np.pi / 2, 0.3])
def test_a_gap_of_half_the_radius_closes_with_no_pinholes(angle, engine):
    """The formula is 0 along x = 23 from y = 24 to 36, and the boundary has a notch at each end of that."""
    shape = sc.Box(30, 32, 8, 20).smooth_union(sc.Box(16, 30, 8, 12), 12).rotate(angle, (23.5, 30.5))
    assert len(shape.contours()) == 1
    assert shape.distance(23.5, 30.5) == pytest.approx(-np.hypot(0.5, 5.5), abs=0.001)
    assert sc.Canvas(48, 48).draw(shape).distance(engine=engine)[30, 23] == pytest.approx(
        -np.hypot(0.5, 5.5), abs=0.001
    )


def test_a_gap_that_closes_in_one_step_of_a_chain_stays_closed():
    first = (sc.Circle(0, 24, 8) ^ sc.Box(16, 8, 32, 32)).smooth_union(sc.Polygon([[32, 4], [20, 4], [0, 12]]), 8)
    assert first.smooth_union(sc.Box(4, 0, 8, 16, angle=0.75 * np.pi), 0.01).distance(0, 14) < -1


def test_a_wall_of_half_the_radius_leaves_no_specks(engine):
    """The formula is 0 along y = 26 from x = 8 to 16, and positive beside that."""
    canvas = sc.Canvas(48, 48).draw(sc.Box(16, 22, 20, 12).smooth_subtract(sc.Box(12, 20, 8, 8), 8))
    np.testing.assert_allclose(canvas.annotate(engine=engine).box[0], [16, 16, 26, 28], atol=0.001)
    assert canvas.distance(engine=engine)[26, 0] == pytest.approx(np.hypot(15.5, 0.5), abs=0.001)
    nothing = sc.Box(24, 16, 12, 16).smooth_subtract(sc.Box(22, 22, 8, 12), 16)
    assert not coverage(nothing, engine, stroke="red", stroke_width=2, stroke_align="center").any()


@pytest.mark.parametrize("radius", [6, 7, 8, 9, 10, 11])
def test_a_corner_where_the_nearest_side_changes_is_not_rounded(radius, engine):
    shape, distance = measured(smooth("smooth_subtract", box(16, 18, 20, 20), disc(18, 16, 8), radius), levels=5)
    assert_close(sc.Canvas(32, 32).draw(shape).distance(engine=engine), distance(*ref.centres()), 0.001)
