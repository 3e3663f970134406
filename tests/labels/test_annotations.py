"""`annotate()` and its exports, against shapely and pycocotools."""

import functools
import json
from dataclasses import dataclass

import numpy as np
import pytest
import shapely
from pycocotools import mask as rle
from shapely import affinity

import sdfcanvas as sc

from support import processes
from support.labels import assert_measures, assert_visible, iou, yolo_rows
from support.truth import pairs
from support.truth import reference as ref

# Not square, so that a swap of the axes shows. The shapes of `pairs` reach past it.
WIDTH, HEIGHT = 32, 27
FRAME = shapely.box(0, 0, WIDTH, HEIGHT)
SEEDS = range(24)
# pycocotools makes its arrays in a way that NumPy 2 deprecates.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


@dataclass
class Truth:
    label: int
    whole: shapely.Geometry
    full: shapely.Geometry
    visible: shapely.Geometry


@functools.cache
def random_scene(seed):
    """Draws as (shape, paint), the truth for each object, and all the edges that matter."""
    rng = np.random.default_rng(seed)
    draws, regions = [], []
    for _ in range(rng.integers(3, 9)):
        paint = {"label": rng.choice([None, -1, 0, 1, 2, 3, 4, 7]), "z": rng.integers(3), "opacity": rng.random()}
        if rng.random() < 0.2:
            shape, region = pairs.leaf(rng, [pairs.box, pairs.star, pairs.polygon])
            width, align = rng.uniform(0.3, 2), rng.choice(["inside", "center", "outside"])
            outer, inner = ref.band_edges(region, width, align)
            paint |= {"stroke": "red", "stroke_width": width, "stroke_align": align, "fill": rng.choice(["tan", None])}
            region = outer if paint["fill"] else ref.combine("__sub__", outer, inner)
        else:
            shape, region = pairs.tree(rng, rng.choice([1, 1, 2, 3]))
        draws.append((shape, paint))
        regions.append(region)
    seen = [(paint["z"], place) for place, (_, paint) in enumerate(draws) if paint["label"] is not None]
    objects = []
    for z, place in seen:
        if (label := draws[place][1]["label"]) >= 0:
            full = ref.combine("__and__", regions[place], FRAME)
            above = ref.union([regions[other[1]] for other in seen if other > (z, place)])
            objects.append(Truth(label, regions[place], full, ref.combine("__sub__", full, above)))
    return draws, objects, shapely.GeometryCollection([regions[place].boundary for _, place in seen])


def canvas_of(seed):
    canvas = sc.Canvas(WIDTH, HEIGHT)
    for shape, paint in random_scene(seed)[0]:
        canvas.draw(shape, **paint)
    return canvas


def shown(seed, found):
    """The objects that exports must hold, with their ids."""
    truths = enumerate(random_scene(seed)[1], 1)
    return [(id, truth) for id, truth in truths if (found.instances == id).any() or truth.visible.area >= 1]


@pytest.mark.parametrize("seed", SEEDS)
def test_measures_match_shapely(engine, seed):
    found, objects = canvas_of(seed).annotate(engine=engine), random_scene(seed)[1]
    assert found.label.tolist() == [truth.label for truth in objects]
    assert found.id.tolist() == list(range(1, len(objects) + 1))
    for row, truth in enumerate(objects):
        assert_visible(found, row, truth.visible)
        assert_measures(found.full_area[row], found.full_box[row], truth.full)
        if not truth.full.is_empty:
            assert found.occlusion[row] == pytest.approx(1 - truth.visible.area / truth.full.area, abs=0.002)
            assert found.truncation[row] == pytest.approx(1 - truth.full.area / truth.whole.area, abs=0.002)


@pytest.mark.parametrize("seed", SEEDS)
def test_maps_are_right_at_every_centre_off_an_edge(engine, seed):
    found, (_, objects, edges) = canvas_of(seed).annotate(engine=engine), random_scene(seed)
    x, y = np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT) + 0.5)
    instances, classes = np.zeros(x.shape, np.int32), np.full(x.shape, -1, np.int32)
    for id, truth in enumerate(objects, 1):
        inside = shapely.contains_xy(truth.visible, x, y)
        instances[inside], classes[inside] = id, truth.label
    wrong = (found.instances != instances) | (found.classes != classes)
    assert found.instances.dtype == found.classes.dtype == np.int32
    assert shapely.dwithin(edges, shapely.points(x[wrong], y[wrong]), 0.001).all()


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_masks_are_the_coverage_of_each_part(engine, seed):
    found = canvas_of(seed).annotate(engine=engine)
    visible, full = found.masks(), found.masks(visible=False)
    assert (visible.dtype, visible.shape) == (np.float32, (len(found), HEIGHT, WIDTH))
    assert visible.sum(axis=0).max() <= 1 + 1e-5
    for row, truth in enumerate(random_scene(seed)[1]):
        ref.assert_covers(visible[row], truth.visible)
        ref.assert_covers(full[row], truth.full)


def test_a_batch_equals_its_images(engine):
    batch = sc.Canvas(WIDTH, HEIGHT, batch=5)
    seeds = {4: 0, 0: 1, 3: 2, 1: 3}
    for image, seed in seeds.items():
        for shape, paint in random_scene(seed)[0]:
            batch.draw(shape, image=image, **paint)
    found = batch.annotate(engine=engine)
    assert found.image.tolist() == sorted(found.image)
    assert not found.instances[2].any() and found.to_yolo()[2] == ""
    for image, seed in seeds.items():
        alone, rows = canvas_of(seed).annotate(engine=engine), found.image == image
        np.testing.assert_array_equal(found.instances[image], alone.instances)
        np.testing.assert_array_equal(found.classes[image], alone.classes)
        np.testing.assert_array_equal(found.masks()[rows], alone.masks())
        assert found.to_yolo("segment")[image] == alone.to_yolo("segment")[0]
        for field in ("id", "label", "area", "box", "centroid", "full_area", "full_box", "occlusion", "truncation"):
            np.testing.assert_array_equal(getattr(found, field)[rows], getattr(alone, field))


def test_rows_follow_the_queue_and_skip_what_is_no_object(engine):
    canvas = sc.Canvas(20, 4, batch=2)
    used, keys = [[True, False, True], [True, True, True]], [[2**40, 1, -5], [3, 4, 5]]
    canvas.box([[2, 6, 10]], 2, 4, 4, where=used, key=keys, label=[[5, -1, 6]], z=1)
    canvas.box(10, 2, 20, 4, label=None, z=9).box(10, 2, 20, 4, fill="transparent")
    found = canvas.annotate(engine=engine)
    assert found.image.tolist() == [0, 0, 0, 1, 1, 1]
    assert found.id.tolist() == [1, 2, 3, 1, 2, 3]
    assert found.key.tolist() == [2**40, -5, 0, 3, 5, 0]
    assert found.label.tolist() == [5, 6, 0, 5, 6, 0]
    assert found.area.tolist() == [16, 16, 48, 16, 16, 32]
    assert found.instances[:, 0, ::4].tolist() == [[1, 3, 2, 3, 3], [1, 0, 2, 3, 3]]
    assert found.classes[1, 0, ::4].tolist() == [5, -1, 6, 0, 0]


@pytest.mark.parametrize("make", [pairs.circle, pairs.rounded_box, pairs.star, pairs.ellipse, pairs.stroke])
def test_a_shape_under_its_twin_is_wholly_hidden(engine, make):
    shape, _ = make(np.random.default_rng(1))
    found = sc.Canvas(32, 32).draw(shape).draw(shape).annotate(engine=engine)
    assert (found.area[0], found.occlusion.tolist()) == (0, [1, 0])
    assert np.isnan(found.box[0]).all() and np.isnan(found.centroid[0]).all()
    assert not found.masks()[0].any()


def test_an_object_off_the_canvas_keeps_its_row(engine):
    found = sc.Canvas(16, 16).circle([-20, 0], [8, 0], 4).annotate(engine=engine)
    np.testing.assert_allclose(found.truncation, [1, 0.75], atol=1e-4)
    np.testing.assert_allclose(found.full_box, [[np.nan] * 4, [0, 0, 4, 4]], atol=0.05)
    assert found.area[0] == 0 and len(found.to_coco()["annotations"]) == 1


def test_truncation_counts_a_far_piece_and_nothing_near_the_edge(engine):
    drop = sc.Path("M0 10A10 10 0 1 1 10 0L10 10Z").rotate(0.7).translate(11, 11)
    found = sc.Canvas(32, 32).draw(drop).draw(drop | drop.translate(50, 0)).annotate(engine=engine)
    assert found.truncation.tolist() == [0, pytest.approx(0.5, abs=1e-3)]


def test_everything_is_in_pixels_under_extent_scale_and_region(engine):
    canvas = sc.Canvas(20, 10, extent=(-1, 1, 0, 2)).draw(sc.Box.from_corners(-0.5, 1, 0.25, 1.8))
    whole = canvas.annotate(engine=engine)
    np.testing.assert_allclose([*whole.box[0], whole.area[0]], [5, 1, 12.5, 5, 30], atol=1e-6)
    part = canvas.annotate(scale=2, region=(15, 4, 35, 20), engine=engine)
    np.testing.assert_allclose([*part.box[0], part.area[0], part.truncation[0]], [0, 0, 10, 6, 60, 0.5], atol=1e-6)
    assert part.instances.shape == (16, 20) and part.instances[:6, :10].all() and part.instances.sum() == 60
    np.testing.assert_allclose(part.masks()[0], part.instances, atol=ref.BOUND)
    np.testing.assert_allclose(yolo_rows(part.to_yolo()[0])[0][1], [[5 / 20, 3 / 16], [10 / 20, 6 / 16]], atol=1e-6)


def test_later_draws_do_not_change_annotations(engine):
    canvas = sc.Canvas(8, 8).box(4, 4, 4, 4)
    found = canvas.annotate(engine=engine)
    canvas.box(4, 4, 8, 8)
    assert (found.area.tolist(), found.instances.sum()) == ([16], 16)


def test_an_empty_canvas_has_empty_fields(engine):
    found = sc.Canvas(5, 4).annotate(engine=engine)
    assert (len(found), found.box.shape, found.masks().shape) == (0, (0, 4), (0, 4, 5))
    assert (found.classes == -1).all() and found.to_yolo() == [""] and found.to_coco()["annotations"] == []


def test_memory_follows_pixels_and_objects_not_their_product(engine):
    """A byte for each object and pixel would be 20 GiB."""
    program = """
        from support.system import peak_mebibytes
        x, y = np.random.default_rng(0).uniform(0, 1024, (2, 20_000))
        sc.Canvas(8, 8).render(engine=ENGINE)
        before = peak_mebibytes()
        found = sc.Canvas(1024, 1024).box(x, y, 5, 5).annotate(engine=ENGINE)
        assert len(found.to_coco()["annotations"]) > 19_000 and found.classes.max() == 0
        print(peak_mebibytes() - before)
    """
    assert int(processes.run(program, engine)) < 500


@pytest.mark.parametrize("seed", SEEDS)
def test_coco_masks_are_the_instance_map(engine, seed):
    found = canvas_of(seed).annotate(engine=engine)
    coco = json.loads(json.dumps(found.to_coco(), allow_nan=False))
    assert [(image["id"], image["width"], image["height"]) for image in coco["images"]] == [(0, WIDTH, HEIGHT)]
    for number, (one, (id, truth)) in enumerate(zip(coco["annotations"], shown(seed, found), strict=True), 1):
        assert (one["id"], one["image_id"], one["category_id"], one["iscrowd"]) == (number, 0, truth.label + 1, 0)
        expected = rle.encode(np.asfortranarray(found.instances == id, np.uint8))
        assert one["segmentation"] == {"size": [HEIGHT, WIDTH], "counts": expected["counts"].decode()}
        x, y, width, height = one["bbox"]
        assert_measures(one["area"], [x, y, x + width, y + height], truth.visible)


@pytest.mark.parametrize("corners", [(0, 0, 9, 9), (0, 0, 64, 64), (55, 55, 64, 64), (3, 0, 12, 64)])
def test_a_masks_size_is_its_boxs(engine, corners):
    (one,) = sc.Canvas(64, 64).draw(sc.Box.from_corners(*corners)).annotate(engine=engine).to_coco()["annotations"]
    x0, y0, x1, y1 = corners
    assert one["area"] == rle.area(one["segmentation"]) == (x1 - x0) * (y1 - y0)
    assert one["bbox"] == rle.toBbox(one["segmentation"]).tolist() == [x0, y0, x1 - x0, y1 - y0]
    expected = rle.encode(np.asfortranarray(np.pad(np.ones((y1 - y0, x1 - x0), "u1"), ((y0, 64 - y1), (x0, 64 - x1)))))
    assert one["segmentation"]["counts"] == expected["counts"].decode()


def test_coco_names_its_categories():
    found = sc.Canvas(8, 8).circle(4, 4, 3, label=1).annotate()
    assert found.to_coco()["categories"] == [{"id": 2, "name": "1"}]
    assert found.to_coco(["no", "007"])["categories"] == [{"id": 1, "name": "no"}, {"id": 2, "name": "007"}]
    with pytest.raises(ValueError, match="no name for label 1"):
        found.to_coco(["only"])


@pytest.mark.parametrize("seed", SEEDS)
def test_yolo_polygons_match_the_visible_parts(engine, seed):
    found = canvas_of(seed).annotate(engine=engine)
    for (label, points), (_, truth) in zip(yolo_rows(found.to_yolo("segment")[0]), shown(seed, found), strict=True):
        assert label == truth.label and len(points) >= 3 and points.min() >= 0 and points.max() <= 1
        # OpenCV, which Ultralytics draws masks with, fills by the even-odd rule.
        assert iou(ref.filled(points * [WIDTH, HEIGHT], "evenodd"), truth.visible) >= 0.98


def test_a_split_and_holed_object_is_one_polygon(engine):
    canvas = sc.Canvas(64, 64).circle(32, 32, 28).box(32, 32, 6, 64, label=-1).circle([16, 48], 32, 7, label=-1)
    ((_, points),) = yolo_rows(canvas.annotate(engine=engine).to_yolo("segment")[0])
    expected = ref.disc(32, 32, 28) - ref.box(32, 32, 6, 64) - ref.disc(16, 32, 7) - ref.disc(48, 32, 7)
    for rule in ("evenodd", "nonzero"):
        assert iou(ref.filled(points * 64, rule), expected) >= 0.98


@pytest.mark.parametrize("seed", SEEDS)
def test_yolo_boxes_hold_the_visible_parts(seed):
    found = canvas_of(seed).annotate()
    upright, turned = (yolo_rows(found.to_yolo(task)[0]) for task in ("detect", "obb"))
    for (label, box), (_, corners), (_, truth) in zip(upright, turned, shown(seed, found), strict=True):
        centre, size = box * [WIDTH, HEIGHT]
        assert label == truth.label and corners.shape == (4, 2) and corners.min() >= 0 and corners.max() <= 1
        np.testing.assert_allclose([*centre - size / 2, *centre + size / 2], truth.visible.bounds, rtol=0, atol=0.05)
        rectangle, least = shapely.Polygon(corners * [WIDTH, HEIGHT]), shapely.oriented_envelope(truth.visible)
        assert rectangle.buffer(0.05).contains(truth.visible)
        assert rectangle.area == pytest.approx(shapely.oriented_envelope(rectangle).area, abs=0.01)
        # Ultralytics drops an image with a corner outside it, so there the least rectangle will not do.
        limit = least if FRAME.contains(least) else truth.visible.envelope
        assert rectangle.area <= limit.area + 0.05 * limit.length


def test_the_oriented_box_of_a_box_is_itself():
    found = sc.Canvas(100, 50).box(40, 25, 36, 11, angle=0.6).annotate()
    ((_, corners),) = yolo_rows(found.to_yolo("OBB")[0])
    assert (
        iou(affinity.scale(shapely.Polygon(corners), 100, 50, origin=(0, 0)), ref.box(40, 25, 36, 11, 0, 0.6)) > 0.9999
    )


def test_an_object_on_no_centre_is_measured_but_not_exported(engine):
    found = sc.Canvas(8, 8).circle(4, 4, 0.4).annotate(engine=engine)
    assert found.area[0] == pytest.approx(np.pi * 0.16, abs=ref.BOUND * np.pi * 0.8)
    assert found.to_coco()["annotations"] == [] and found.to_yolo("segment") == [""]


def test_an_unknown_task_lists_the_choices():
    with pytest.raises(ValueError, match=r"task.*detect.*segment.*obb.*pose.*classify"):
        sc.Canvas(8, 8).annotate().to_yolo("classify")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("size", [(640, 480), (97, 333), (1920, 1080)])
def test_corners_worked_out_from_yolo_text_lie_in_the_image(size, dtype):
    sides = np.arange(1, 90)
    canvas = sc.Canvas(*size).draw(sc.Box.from_corners(0, 0, sides, sides), z=-sides)
    canvas.draw(sc.Box.from_corners(size[0] - sides / 3, size[1] - sides, *size), z=-sides)
    canvas.box(size[0] - 0.5, 9, 1e-5, 4)
    rows = np.loadtxt(canvas.annotate().to_yolo()[0].splitlines(), dtype)
    low, high = rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 1:3] + rows[:, 3:] / 2
    assert (low >= 0).all() and (low < high).all() and (high <= 1).all()
    np.testing.assert_allclose(np.c_[low, high][:89] * np.tile(size, 2), np.outer(sides, [0, 0, 1, 1]), atol=0.002)
