"""A clipped draw covers what shapely finds of it within its clip."""

import functools

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import pairs, round_numbers
from support.truth import reference as ref
from support.truth.reference import BOUND, assert_covers, coverage

STAR, STAR_REGION = sc.Star(16, 16, 15, 7), ref.star(16, 16, np.tile([15, 7], 5))


@functools.cache
def random_case(seed):
    rng = np.random.default_rng(seed)
    if seed % 2:
        shape, clip = round_numbers.leaf(rng), rng.choice([round_numbers.leaf, round_numbers.boolean])(rng)
        return shape.shape, clip.shape, ref.areas(ref.combine("__and__", shape.region(), clip.region()), 64)
    (shape, region), (clip, within) = pairs.leaf(rng), pairs.tree(rng, rng.integers(1, 4))
    return shape, clip, ref.areas(ref.combine("__and__", region, within), 64)


def test_coverage_is_exact(engine):
    cases, canvas = [random_case(seed) for seed in range(120)], sc.Canvas(64, 64, batch=120)
    for image, (shape, clip, _) in enumerate(cases):
        canvas.draw(shape, clip=clip, image=image)
    expected = np.array([case[2] for case in cases])
    errors = np.abs(canvas.render(dtype=np.float32, channels="alpha", engine=engine) - expected).max((1, 2))
    assert expected.any((1, 2)).sum() > 40
    assert errors.max() <= BOUND, f"seed {errors.argmax()}"


def test_a_shape_that_is_its_own_clip_keeps_its_edge(engine):
    """A product of coverages would thin it."""
    assert_covers(coverage(STAR, engine, clip=STAR), STAR_REGION)


@pytest.mark.parametrize("seamless", [False, True])
def test_the_stroke_follows_the_unclipped_boundary(seamless, engine):
    canvas = sc.Canvas(32, 32).circle(
        12, 14, 9, fill="red", stroke="blue", stroke_width=3, stroke_align="center", clip=STAR
    )
    found = canvas.render(dtype=np.float32, premultiplied=True, seamless=seamless, engine=engine)
    assert_covers(found[..., 0], ref.disc(12, 14, 7.5) & STAR_REGION)
    assert_covers(found[..., 2], (ref.disc(12, 14, 10.5) - ref.disc(12, 14, 7.5)) & STAR_REGION)


def large_clips():
    turn = np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    coast = 200 + (150 + 30 * np.sin(9 * turn) + 4 * np.sin(131 * turn))[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    x, y = np.random.default_rng(0).uniform(0, 400, (2, 60))
    boxes = ref.union([ref.box(*at, 50, 30, angle=0.5) for at in zip(x, y)])
    yield sc.Polygon(coast), shapely.Polygon(coast)
    yield sc.Box(x, y, 50, 30, angle=0.5).union_all(), boxes
    yield sc.Box(200, 200, 1e6, 330) ^ sc.Polygon(coast), ref.box(200, 200, 1e6, 330) ^ shapely.Polygon(coast)
    yield sc.Polygon(coast) - sc.Box(x, y, 50, 30, angle=0.5).union_all(), shapely.Polygon(coast) - boxes
    yield (
        sc.Box(200, 200, 300, 300) & sc.Box(200, 200, 300, 300, angle=1),
        ref.box(200, 200, 300, 300) & ref.box(200, 200, 300, 300, angle=1),
    )


@pytest.mark.parametrize(
    ("clip", "within"), list(large_clips()), ids=["coast", "union", "xor", "difference", "intersection"]
)
def test_many_draws_share_one_clip(clip, within, engine):
    x, y = (axis.ravel() * 13 + 0.3 for axis in np.indices((32, 32)))
    side = np.random.default_rng(1).uniform(1, 11, x.size)
    canvas = sc.Canvas(400, 400).box(x, y, side, side, clip=clip)
    parts = shapely.intersection(
        shapely.box(x - side / 2, y - side / 2, x + side / 2, y + side / 2), within & shapely.box(0, 0, 400, 400)
    )
    assert_covers(
        canvas.render(dtype=np.float32, channels="alpha", engine=engine), shapely.GeometryCollection(list(parts))
    )
    np.testing.assert_allclose(canvas.annotate(engine=engine).area, shapely.area(parts), atol=1e-4)


def test_clips_broadcast(engine):
    widths = np.array([4, 9.5, 20])
    canvas = sc.Canvas(32, 32, batch=3).stroke([(2, 2), (30, 29), (5, 20)], 3, clip=sc.Box(16, 16, widths, 32))
    images = canvas.render(dtype=np.float32, channels="alpha", engine=engine)
    for image, width in enumerate(widths):
        assert_covers(images[image], ref.polyline([(2, 2), (30, 29), (5, 20)], 3) & ref.box(16, 16, width, 32))
        np.testing.assert_array_equal(
            images[image], canvas[image].render(dtype=np.float32, channels="alpha", engine=engine)
        )


def test_annotations_and_distances_see_the_clipped_region(engine):
    canvas = sc.Canvas(32, 32).box(16, 16, 30, 30).circle([6, 30], 14, 8, clip=STAR.translate(6, 0), label=1)
    star, frame = shapely.affinity.translate(STAR_REGION, 6), shapely.box(0, 0, 32, 32)
    whole = [ref.disc(x, 14, 8) & star for x in (6, 30)]
    objects, regions = canvas.annotate(engine=engine), [region & frame for region in whole]
    np.testing.assert_allclose(objects.area[1:], shapely.area(regions), atol=0.01)
    assert objects.area[0] == pytest.approx((ref.box(16, 16, 30, 30) - ref.union(regions)).area, abs=0.01)
    np.testing.assert_allclose(objects.box[1:], shapely.bounds(regions), atol=0.01)
    np.testing.assert_allclose(objects.truncation[1:], 1 - shapely.area(regions) / shapely.area(whole), atol=1e-4)
    assert_covers(objects.masks()[2], regions[1])
    np.testing.assert_array_equal(objects.instances == 3, shapely.contains_xy(regions[1], *ref.centres()))
    found = sc.Canvas(32, 32).circle([6, 30], 14, 8, clip=STAR.translate(6, 0)).distance(engine=engine)
    np.testing.assert_allclose(found, ref.signed_distance(ref.union(whole), *ref.centres()), atol=ref.DISTANCE_BOUND)


@pytest.mark.parametrize(
    ("paint", "antialias"),
    [
        ({"feather": 2}, "exact"),
        ({"blur": 2}, "exact"),
        ({"blur": 2, "fill": sc.Texture(np.ones((2, 2)))}, "exact"),
        ({}, "linear"),
        ({"stroke": "red", "feather": 1}, "exact"),
    ],
    ids=["feather", "blur", "blurred texture", "linear", "soft stroke"],
)
def test_a_soft_draw_is_cut_after_it_is_softened(paint, antialias, engine):
    shape = sc.Box(14, 12, 11, 9) | sc.Circle(19, 18, 4)
    # The host works out the tiles on the edge of the clip, and samples a feather in its own way.
    bound = ref.LOOSE_BOUND if "feather" in paint else BOUND
    expected = coverage(shape, engine, antialias=antialias, **paint) * ref.areas(STAR_REGION)
    np.testing.assert_allclose(coverage(shape, engine, antialias=antialias, clip=STAR, **paint), expected, atol=bound)


def test_a_distance_gradient_goes_by_the_unclipped_shape(engine):
    canvas = sc.Canvas(32, 32).circle(
        16, 16, 14, fill=sc.DistanceGradient([-14, 0], [1.0, 0.0]), clip=sc.Box(16, 16, 8, 8)
    )
    x, y = ref.centres()
    expected = np.where(np.maximum(abs(x - 16), abs(y - 16)) < 4, 1 - np.hypot(x - 16, y - 16) / 14, 0)
    np.testing.assert_allclose(
        canvas.render(dtype=np.float32, channels="gray", premultiplied=True, engine=engine), expected, atol=1e-4
    )


def test_an_empty_clip_hides_and_a_masked_one_skips(engine):
    assert not coverage(STAR, engine, clip=sc.Circle(16, 16, 0)).any()
    assert sc.Canvas(8, 8).circle([1, 2], 2, 3, clip=sc.Circle(1, 1, np.ma.array([1, 2], mask=[0, 1]))).draw_count == 1


def test_wrong_clips_are_named():
    with pytest.raises(TypeError, match="clip must be a shape"):
        sc.Canvas(8, 8).draw(STAR, clip=(0, 0, 4, 4))
    with pytest.raises(ValueError, match=r"in clip, radius\[1\] must be finite and not negative"):
        sc.Canvas(8, 8).draw(STAR, clip=sc.Circle(1, 1, [1, -1]))
    with pytest.raises(ValueError, match=r"clip of shape \(3,\)"):
        sc.Canvas(8, 8).circle([1, 2], 1, 1, clip=sc.Circle(1, 1, [1, 2, 3]))
