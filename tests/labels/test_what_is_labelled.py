"""Annotations follow what shows: no hidden draw, hole or transparent texel is an object."""

import pickle

import contourpy
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy import ndimage

import sdfcanvas as sc

from support.truth import reference as ref


def test_a_line_between_the_centres_of_pixels_is_exported():
    labels = sc.Canvas(100, 20).line(0, 10, 100, 10, 0.8).circle([5, 9.5], [3, 3.5], 0.3).annotate()
    assert labels.area == pytest.approx([80, 0.09 * np.pi, 0.09 * np.pi], abs=1e-4)
    # Of the dots, only the one on a pixel's centre is listed.
    for segmentation in ("rle", "polygon"):
        boxes = [found["bbox"] for found in labels.to_coco(segmentation=segmentation)["annotations"]]
        np.testing.assert_allclose(boxes, [[0, 9.6, 100, 0.8], [9.2, 3.2, 0.6, 0.6]], atol=0.01)
    for task in ("detect", "segment", "obb"):
        assert len(labels.to_yolo(task)[0].splitlines()) == 2
    data = sc.datasets.Generated(lambda rng: sc.Canvas(100, 20, background="white").line(0, 10, 100, 10, 0.8), 1)
    assert data[0][1]["area"] == pytest.approx([80])


def under_a_box():
    return sc.Canvas(20, 10).box(10, 5, 16, 6, label=3, keypoints=[(10, 5)])


@pytest.mark.parametrize("shape", [sc.Circle([10, 40], 5, 2), sc.Star([10, 40], 5, 4, 2)])
def test_a_draw_with_no_opacity_is_not_there(shape, engine):
    canvas = under_a_box().draw(shape, opacity=[0, 0.01], label=[1, 2])
    labels = canvas.annotate(engine=engine)
    assert labels.label.tolist() == [3, 2] and labels.area == pytest.approx([96, 0])
    assert (labels.instances == 1).sum() == 96 and labels.keypoints[0, 0, 2] == 2
    assert sc.Canvas(20, 10).draw(shape[0], opacity=0).distance(engine=engine).min() == np.inf


def test_a_transparent_fill_is_still_an_object():
    assert under_a_box().box(10, 5, 2, 2, fill="transparent").annotate().area == pytest.approx([92, 4])


@pytest.mark.parametrize("group", [None, 1])
def test_an_erased_hole_occludes_and_is_no_object(group, engine):
    canvas = sc.Canvas(20, 10).box(0, 0, 2, 2, blend="erase", group=group)
    canvas.box(10, 5, 16, 6, label=3, group=group, keypoints=[(10, 5)]).box(10, 5, 4, 2, blend="erase", group=group)
    labels = canvas.annotate(engine=engine)
    assert labels.label.tolist() == [3] and labels.area == pytest.approx([88]) and labels.keypoints[0, 0, 2] == 1
    np.testing.assert_array_equal(labels.instances, canvas.render(channels="alpha", engine=engine) // 255)


def cut_out(alpha, **options):
    return sc.Texture(np.stack([np.ones_like(alpha), alpha], -1, dtype=np.float32), **options)


@pytest.mark.parametrize("largest", [1, 0.2])
def test_a_cut_out_on_a_box_is_the_object(largest, engine):
    alpha = np.zeros((8, 10))
    alpha[2:5, 3:9] = largest
    sprite = cut_out(alpha, filter="nearest").scale(2).translate(4, 4)
    canvas = sc.Canvas(32, 32).box(16, 16, 32, 32, keypoints=[(5, 5), (12, 9)]).box(14, 12, 20, 16, fill=sprite)
    labels = canvas.annotate(engine=engine)
    np.testing.assert_allclose(labels.box[1], [10, 8, 22, 14], atol=1e-6)
    assert labels.area == pytest.approx([1024 - 72, 72]) and labels.keypoints[0, :, 2].tolist() == [2, 1]
    assert (labels.instances == 2).sum() == 72 and labels.truncation.tolist() == [0, 0]
    assert sc.Canvas(32, 32).box(14, 12, 20, 16, fill=sprite).distance(engine=engine)[10, 4] == pytest.approx(5.5)


MODES = {"repeat": "grid-wrap", "mirror": "reflect", "clamp": "nearest", "none": "grid-constant"}


def solid_region(alpha, wrap, order):
    """In texels, from -8 to 16. The reference is the contour of SciPy's interpolation on a fine grid."""
    at = (np.arange(24 * 40) + 0.5) / 40 - 8
    fine = ndimage.map_coordinates(alpha, np.meshgrid(at - 0.5, at - 0.5, indexing="ij"), order=order, mode=MODES[wrap])
    if order == 0:
        fine = (fine >= alpha.max() / 2) * alpha.max()
    points, offsets = contourpy.contour_generator(at, at, fine, fill_type="OuterOffset").filled(alpha.max() / 2, 2)
    rings = [np.split(own, ends[1:-1]) for own, ends in zip(points, offsets)]
    return shapely.MultiPolygon([(shell, holes) for shell, *holes in rings])


@pytest.mark.parametrize("wrap", MODES)
@pytest.mark.parametrize(("filter", "order"), [("nearest", 0), ("linear", 1)])
def test_an_object_is_where_alpha_is_half_its_largest(wrap, filter, order, engine):
    rng = np.random.default_rng(len(wrap))
    # Binary alpha has saddles exactly at the level.
    for alpha in (0.8 * rng.random((4, 5)), rng.integers(2, size=(5, 4)).astype(float)):
        texture = cut_out(alpha, wrap=wrap, filter=filter).scale(2).rotate(0.3).translate(12, 10)
        solid = ref.placed(shapely.affinity.scale(solid_region(alpha, wrap, order), 2, 2, origin=(0, 0)), 12, 10, 0.3)
        region = shapely.make_valid(solid) & ref.disc(16, 16, 14)
        labels = sc.Canvas(32, 32).circle(16, 16, 14, fill=texture).annotate(engine=engine)
        ref.assert_covers(labels.masks()[0], region, bound=0.004)
        assert labels.area == pytest.approx([region.area], abs=0.1)
        clear = np.abs(ref.signed_distance(region, *ref.centres())) > 0.05
        np.testing.assert_array_equal(labels.instances[clear], shapely.contains_xy(region, *ref.centres())[clear])


def test_one_texel_is_bounded_by_four_hyperbolas():
    """(1 - |x|) (1 - |y|) is at least a half within an area of 2 - 2 ln 2."""
    texel = sc.Texture(np.ones((1, 1)), wrap="none").scale(20).translate(6, 6)
    area = sc.Canvas(32, 32).box(16, 16, 32, 32, fill=texel).annotate().area
    assert area == pytest.approx([400 * (2 - 2 * np.log(2))], abs=0.005)


def test_each_of_fill_and_stroke_is_cut_by_its_own_texture():
    left = cut_out(np.array([[1.0, 0]]), filter="nearest").scale(16)
    paints = [
        ({"fill": left, "stroke": "red"}, 400 - 128),
        ({"fill": "red", "stroke": left}, 256 + 72),
        ({"fill": left, "stroke": left.translate(16, 0)}, 128 + 72),
        ({"stroke": left}, 72),
    ]
    for paint, area in paints:
        assert sc.Canvas(32, 32).box(16, 16, 20, 20, stroke_width=2, **paint).annotate().area == pytest.approx([area])


def test_cut_outs_from_a_stack_with_a_clip_on_a_periodic_canvas(engine):
    stack = np.zeros((3, 4, 4, 4), np.uint8)
    stack[0, :2], stack[1, :, :1], stack[2] = 255, 255, 255
    sprites = sc.Texture(stack, index=[0, 1, 2], filter="nearest").scale(2).translate(14, 0)
    canvas = sc.Canvas(16, 8, batch=3, wrap=True).box(18, 4, 8, 8, fill=sprites, clip=sc.Box(8, 0, 16, 6))
    for labels in (canvas.annotate(engine=engine), pickle.loads(pickle.dumps(canvas)).annotate(engine=engine)):
        assert labels.area == pytest.approx([24, 12, 48]) and labels.instances.sum((1, 2)).tolist() == [24, 12, 48]


def test_a_cut_out_that_repeats_without_end_is_refused():
    canvas = sc.Canvas(32, 32).box(16, 16, 32, 32, fill=cut_out(np.eye(2)).scale(1e-4))
    with pytest.raises(ValueError, match=r"repeats 160000 x 160000 times.*label=None"):
        canvas.annotate().area  # noqa: B018


@pytest.mark.parametrize("wrap", [True, "x"])
def test_the_centroid_of_an_object_that_a_border_breaks(wrap):
    rng = np.random.default_rng(0)
    x, y = np.r_[[[1, 0], [63, 31], [0, 16], [-130, 40]], rng.uniform(-64, 128, (40, 2))].T
    y = y if wrap is True else np.full_like(y, 16)
    points = np.array([(-9, -6), (40, -3), (2, 9)])
    triangles = sc.Polygon(points - points.mean(0)).translate(x, y)
    for shapes in (sc.Circle(x, y, 7), triangles):
        found = sc.Canvas(64, 32, batch=len(x), wrap=wrap).draw(shapes).annotate().centroid
        assert ((found >= 0) & (found <= (64, 32))).all()
        np.testing.assert_allclose((found - np.c_[x, y] + 16) % (64, 32) - 16, 0, atol=1e-6)


def test_a_broken_centroid_follows_what_shows_and_the_whole_group():
    canvas = sc.Canvas(64, 32, wrap=True).box(0, 8, 20, 4).box(57, 8, 6, 8, label=-1)
    canvas.box([3, 59], 24, 2, 2, group=1)
    np.testing.assert_allclose(canvas.annotate().centroid, [[3, 8], [63, 24]], atol=1e-6)
    np.testing.assert_allclose(canvas.annotate(scale=2).centroid, [[6, 16], [126, 48]], atol=1e-6)


@pytest.mark.parametrize(
    "group",
    [
        np.ma.array([7, 0, 7, 0], mask=[0, 1, 0, 1]),
        pd.array([7, None, 7, None], dtype="Int64"),
        pd.Series([7, None, 7, None]),
        [7, None, 7, None],
        [7.0, np.nan, 7.0, np.nan],
    ],
    ids=["masked", "Int64", "float column", "None", "NaN"],
)
def test_a_draw_with_a_missing_group_is_an_object_of_its_own(group):
    canvas = sc.Canvas(32, 8).box([4, 12, 20, 28], 4, [1, 2, 3, 5], 1, group=group).box(0, 0, 2, 2, group=np.ma.masked)
    for each in (canvas, pickle.loads(pickle.dumps(canvas))):
        assert each.draw_count == 5 and each.annotate().area == pytest.approx([4, 2, 5, 1])
