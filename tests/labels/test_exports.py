"""`min_area`, and COCO's polygons."""

import numpy as np
import pytest
import shapely
from pycocotools import mask as rle

import sdfcanvas as sc

from support.labels import iou, yolo_rows

pytestmark = pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")


def odds_and_ends():
    """By label: a hairline of area 2 between centres, a speck on a centre, a hidden box, and one of area 36."""
    canvas = sc.Canvas(24, 16).line(2, 2, 22, 2, 0.1, cap="butt", label=0).box(20.5, 8.5, 0.2, 0.2, label=1)
    return canvas.box(8, 9, 2, 2, label=2).box(8, 9, 6, 6, label=3).annotate()


@pytest.mark.parametrize(
    ("min_area", "labels"), [(None, [0, 1, 3]), (0, [0, 1, 3]), (0.04, [0, 1, 3]), (2, [0, 3]), (2.01, [3]), (37, [])]
)
def test_min_area_decides_what_is_listed(min_area, labels):
    found = odds_and_ends()
    for segmentation in ("rle", "polygon"):
        listed = found.to_coco(segmentation=segmentation, min_area=min_area)["annotations"]
        assert [own["category_id"] - 1 for own in listed] == labels
    for task in ("detect", "segment", "obb"):
        assert [label for label, _ in yolo_rows(found.to_yolo(task, min_area=min_area)[0])] == labels


def test_a_hairline_keeps_its_box_and_gets_an_empty_mask():
    hairline = odds_and_ends().to_coco(min_area=0)["annotations"][0]
    assert (hairline["bbox"], hairline["area"]) == ([2, 1.95, 20, 0.1], 2)
    np.testing.assert_array_equal(rle.decode(hairline["segmentation"]), np.zeros((16, 24)))


@pytest.mark.parametrize("min_area", [-1, np.nan, np.inf, "1", [1, 2]])
def test_a_wrong_min_area(min_area):
    for export in (odds_and_ends().to_coco, odds_and_ends().to_yolo):
        with pytest.raises((ValueError, TypeError), match="min_area must be"):
            export(min_area=min_area)


def disc(x, y, radius):
    return shapely.Point(x, y).buffer(radius, quad_segs=128)


CASES = {
    "one piece": (sc.Circle(40, 30, 25), disc(40, 30, 25), 1),
    "cut by the edge": (sc.Circle(70, 5, 25), disc(70, 5, 25) & shapely.box(0, 0, 80, 60), 1),
    "two pieces": (sc.Circle(40, 30, 25) - sc.Box(40, 30, 6, 60), disc(40, 30, 25) - shapely.box(37, 0, 43, 60), 2),
    "a hole and an island": (
        sc.Circle(40, 30, 28) - sc.Circle(38, 31, 18) | sc.Circle(40, 30, 9),
        disc(40, 30, 28) - disc(38, 31, 18) | disc(40, 30, 9),
        1,
    ),
}


@pytest.mark.parametrize(("shape", "region", "count"), CASES.values(), ids=CASES)
def test_polygons_are_the_visible_part(shape, region, count):
    found = sc.Canvas(80, 60).draw(shape).annotate()
    polygons = found.to_coco(segmentation="Polygon")["annotations"][0]["segmentation"]
    drawn = shapely.union_all(shapely.make_valid([shapely.Polygon(np.reshape(own, (-1, 2))) for own in polygons]))
    assert len(polygons) == count and iou(drawn, region) > 0.99
    mask, exact = rle.decode(rle.merge(rle.frPyObjects(polygons, 60, 80))), found.masks()[0]
    # pycocotools rounds vertices to fifths of a pixel.
    assert mask[exact > 0.8].all() and not mask[exact < 0.2].any()


def test_polygons_start_from_the_regions_corner():
    found = sc.Canvas(80, 60).box(40, 30, 10, 10).annotate(region=(38, 20, 60, 40))
    (polygon,) = found.to_coco(segmentation="polygon")["annotations"][0]["segmentation"]
    assert sorted(zip(polygon[::2], polygon[1::2])) == [(0, 5), (0, 15), (7, 5), (7, 15)]


@pytest.mark.parametrize("radius", [1e-2, 1e-4, 1e-6])
def test_a_speck_has_a_polygon_that_pycocotools_takes(radius):
    found = sc.Canvas(8, 8).circle(3, 3, radius).annotate()
    polygons = found.to_coco(segmentation="polygon", min_area=0)["annotations"][0]["segmentation"]
    assert len(polygons[0]) >= 6 and not rle.decode(rle.frPyObjects(polygons, 8, 8)).any()


def test_an_unknown_segmentation():
    with pytest.raises(ValueError, match=r"segmentation must be.*polygon"):
        odds_and_ends().to_coco(segmentation="mask")
