"""Reading annotations, and comparing them with shapely regions."""

import numpy as np
import pytest

from support.truth import reference as ref


def yolo_rows(text):
    rows = [line.split() for line in text.splitlines()]
    return [(int(row[0]), np.array(row[1:], float).reshape(-1, 2)) for row in rows]


def iou(a, b):
    return (a & b).area / (a | b).area


def assert_measures(area, box, region):
    assert area == pytest.approx(region.area, abs=ref.BOUND * region.length + 1e-9)
    np.testing.assert_allclose(box, region.bounds, rtol=0, atol=0.05)


def assert_visible(found, row, region):
    """The area, the box and the centroid of one object's visible part."""
    assert_measures(found.area[row], found.box[row], region)
    centroid = (np.nan, np.nan) if region.is_empty else region.centroid.coords[0]
    np.testing.assert_allclose(found.centroid[row], centroid, rtol=0, atol=0.05)
