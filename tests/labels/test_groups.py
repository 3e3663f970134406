"""The draws of one `group` are one object. Expected regions are from shapely."""

import pickle

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.labels import assert_measures, assert_visible, iou, yolo_rows

FRAME = shapely.box(0, 0, 48, 40)


def disc(x, y, radius):
    return shapely.Point(x, y).buffer(radius, quad_segs=512)


def tangle(seed, count, on_grid):
    """Boxes and discs in a few groups, with other draws between. Each object's label, whole region and visible part."""
    rng, canvas, draws, objects = np.random.default_rng(seed), sc.Canvas(48, 40), [], {}
    for index in range(count):
        x, y, a, b = rng.integers(1, [12, 10, 4, 4]) * 4 if on_grid else rng.uniform([0, 0, 2, 2], [48, 40, 12, 12])
        label, group, z = rng.choice([-1, 0, 1, 2]), rng.choice([None, -7, 0, 3, 2**40]), rng.integers(3)
        if rng.random() < 0.5:
            shape, region = sc.Circle(x, y, a), disc(x, y, a)
        else:
            shape, region = sc.Box(x, y, 2 * a, 2 * b), shapely.box(x - a, y - b, x + a, y + b)
        canvas.draw(shape, label=label, group=group, z=z, key=index)
        name = ("alone", index) if group is None else group
        objects.setdefault(name, (label, index))
        draws.append((z, index, name, region))
    above, whole, visible = shapely.Polygon(), dict.fromkeys(objects, shapely.Polygon()), {}
    for *_, name, region in sorted(draws, reverse=True):
        visible[name] = visible.get(name, shapely.Polygon()) | ((region & FRAME) - above)
        whole[name], above = whole[name] | region, above | region
    return canvas, [(*first, whole[name], visible[name]) for name, first in objects.items() if first[0] >= 0]


tangles = pytest.mark.parametrize(
    ("seed", "count", "on_grid"), [(seed, count, seed % 2) for seed in range(6) for count in (6, 40)]
)


def without_specks(region):
    """Shapely's discs are polygons, which leave specks where true ones only touch."""
    return shapely.union_all([part for part in shapely.get_parts(region) if part.area > 1e-3] or [shapely.Polygon()])


@tangles
def test_measures_are_those_of_the_union(seed, count, on_grid):
    canvas, objects = tangle(seed, count, on_grid)
    found = canvas.annotate()
    assert list(zip(found.label, found.key)) == [own[:2] for own in objects]
    assert found.id.tolist() == list(range(1, len(objects) + 1))
    for row, (*_, whole, visible) in enumerate(objects):
        assert_visible(found, row, without_specks(visible) if on_grid else visible)
        assert_measures(found.full_area[row], found.full_box[row], whole & FRAME)
        assert found.truncation[row] == pytest.approx((whole - FRAME).area / whole.area, abs=1e-4)


@tangles
def test_masks_and_weights_cover_each_point_once(seed, count, on_grid, engine):
    canvas, objects = tangle(seed, count, on_grid)
    found, (y, x) = canvas.annotate(engine=engine), np.mgrid[:40:3, :48:3]
    pixels = shapely.box(x, y, x + 1, y + 1)
    for is_visible in (False, True):
        masks, weights = found.masks(is_visible), found.weights(is_visible)
        assert weights.nnz == len(set(zip(*weights.nonzero())))
        np.testing.assert_allclose(weights.toarray().reshape(masks.shape), masks, atol=1e-4)
        for mask, own in zip(masks, objects, strict=True):
            np.testing.assert_allclose(mask[::3, ::3], shapely.area(pixels & own[2 + is_visible]), atol=2e-4)


@tangles
def test_the_maps_give_all_of_a_groups_draws_its_id_and_label(seed, count, on_grid, engine):
    canvas, objects = tangle(seed, count, on_grid)
    found, (y, x) = canvas.annotate(engine=engine), np.mgrid[:40, :48] + 0.5
    ids, labels = np.zeros((40, 48), int), np.full((40, 48), -1)
    for id, (label, _, _, visible) in enumerate(objects, 1):
        inside = shapely.contains_xy(visible, x, y)
        ids[inside], labels[inside] = id, label
    np.testing.assert_array_equal(found.instances, ids)
    np.testing.assert_array_equal(found.classes, labels)


@tangles
def test_a_group_is_one_polygon(seed, count, on_grid):
    canvas, objects = tangle(seed, count, on_grid)
    rows = yolo_rows(canvas.annotate().to_yolo("segment", min_area=0.5)[0])
    for (label, points), own in zip(rows, [own for own in objects if own[3].area >= 0.5], strict=True):
        polygon = shapely.make_valid(shapely.Polygon(points * (48, 40)), method="structure")
        assert label == own[0] and iou(polygon, own[3]) > 0.98


def test_draws_that_abut_leave_no_border_in_the_outline():
    canvas = sc.Canvas(20, 10).box([4, 8, 12], 5, 4, 6, group=1)
    (polygon,) = canvas.annotate().to_coco(segmentation="polygon")["annotations"][0]["segmentation"]
    assert sorted(zip(polygon[::2], polygon[1::2])) == [(2, 2), (2, 8), (14, 2), (14, 8)]


def test_something_may_lie_between_a_groups_draws():
    canvas = sc.Canvas(30, 10).box(10, 5, 20, 10, group=1, label=4, key=9)
    canvas.box(15, 5, 20, 10, label=2).box(25, 5, 10, 10, group=1, label=-1, key=3)
    found = canvas.annotate()
    assert (found.label.tolist(), found.key.tolist()) == ([4, 2], [9, 0])
    assert (found.area.tolist(), found.full_area.tolist()) == ([150, 150], [300, 200])
    assert found.instances[0].tolist() == [1] * 5 + [2] * 15 + [1] * 10


def test_an_unseen_draw_is_no_member():
    canvas = sc.Canvas(30, 10).box(5, 5, 10, 10, group=1, label=None).box(25, 5, 4, 4, group=1, label=3)
    assert (canvas.annotate().label.tolist(), canvas.annotate().area.tolist()) == ([3], [16])


def test_groups_are_of_one_image_and_last_through_indexing_and_pickling():
    canvas = sc.Canvas(40, 10, batch=3).box([[5, 15, 25]], 5, 4, 4, group=[[1, 1, 1], [1, 2, 1], [3, 2, 1]])
    canvas.box(35, 5, 2, 2, group=2, image=[1, 0])
    areas = [[48, 4], [32, 20], [16, 16, 16]]
    assert pickle.loads(pickle.dumps(canvas)).annotate().area.tolist() == [area for own in areas for area in own]
    assert [canvas[image].annotate().area.tolist() for image in range(3)] == areas


def test_groups_span_the_parts_into_which_a_crowded_image_is_cut():
    y, x = np.mgrid[:60, :60] * 4 + 4
    # Each row of squares, which overlap by half, is one bar.
    found = sc.Canvas(244, 244).box(x, y, 8, 2, group=y).annotate()
    np.testing.assert_allclose([found.area, found.full_area, found.sum(np.ones((244, 244)), visible=False)], 488)
    np.testing.assert_allclose(found.box, [[0, row - 1, 244, row + 1] for row in y[:, 0]], atol=1e-9)
    np.testing.assert_allclose(found.masks(False).sum(axis=(1, 2)), 488, atol=0.01)


def test_a_group_on_a_periodic_canvas_and_under_a_clip():
    canvas = sc.Canvas(20, 10, wrap=True).box(0, 5, 8, 4, group=0).box(17, 5, 6, 8, group=0, clip=sc.Box(10, 0, 20, 10))
    found = canvas.annotate()
    assert (found.area.tolist(), found.full_area.tolist(), found.truncation.tolist()) == ([64], [64], [0])


def test_groups_may_be_whole_floats():
    assert sc.Canvas(40, 10).box([5, 15, 25], 5, 4, 4, group=[1.0, 1.0, 2.0]).annotate().area.tolist() == [32, 16]
    with pytest.raises(ValueError, match=r"group\[1\] must be a whole number"):
        sc.Canvas(8, 8).circle([1, 2], 2, 2, group=[1, 1.5])
