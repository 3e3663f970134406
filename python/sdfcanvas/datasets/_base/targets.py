"""Targets with torchvision's keys."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._base.random import Integers

# The values that have a row for each object.
OBJECT_KEYS = ("boxes", "labels", "area", "iscrowd", "masks", "key", "keypoints")


class Target(dict[str, Any]):
    """The labels of an image with any number of objects. A DataLoader lists these, as they cannot be stacked."""


class StackedTarget(dict[str, Any]):
    """A target of `tv_tensors` that a DataLoader stacks. Like a `Target`, it is kept in step under transforms."""


def listed_rows(labels: Annotations, min_area: float | None) -> Integers:
    """The objects that the exports list, less those whose box has no width or height, which detectors reject."""
    boxes = labels.box.astype(np.float32)
    return np.flatnonzero(labels._listed(min_area) & (boxes[:, 2] > boxes[:, 0]) & (boxes[:, 3] > boxes[:, 1]))


def object_columns(
    labels: Annotations, rows: Integers, *, with_masks: bool, with_keys: bool
) -> dict[str, NDArray[Any]]:
    columns: dict[str, NDArray[Any]] = {
        "boxes": labels.box[rows].astype(np.float32),
        "labels": labels.label[rows].astype(np.int64) + 1,
        "area": labels.area[rows].astype(np.float32),
        "iscrowd": np.zeros(len(rows), np.int64),
    }
    if with_masks:
        columns["masks"] = labels._pixel_masks(rows.tolist())
    if with_keys:
        columns["key"] = labels.key[rows]
    return columns


def targets(
    labels: Annotations, rows: Integers, keypoint_counts: Sequence[int], *, with_masks: bool, with_keys: bool
) -> list[Target]:
    """One target per image, with views of the batch's arrays. `keypoint_counts` has one entry per image."""
    columns = object_columns(labels, rows, with_masks=with_masks, with_keys=with_keys).items()
    keypoints = labels.keypoints[rows].astype(np.float32)
    starts = np.searchsorted(labels.image[rows], np.arange(len(keypoint_counts) + 1)).tolist()
    found = []
    for (start, stop), count in zip(pairwise(starts), keypoint_counts):
        found.append(target := Target({name: column[start:stop] for name, column in columns}))
        if count:
            target["keypoints"] = np.ascontiguousarray(keypoints[start:stop, :count])
    return found
