"""Targets with torchvision's keys, and how PyTorch's DataLoader collates them."""

import importlib
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._random import Integers


class Target(dict[str, Any]):
    """The labels of an image with any number of objects. A DataLoader lists these, as they cannot be stacked."""


def targets(labels: Annotations, scenes: Integers, *, with_masks: bool, keep_unseen: bool) -> list[Target]:
    """Objects on top at no pixel's centre are left out, as in COCO, unless `keep_unseen`."""
    ids, classes, area, boxes = labels.id, labels.label.astype(np.int64), labels.area, labels.box.astype(np.float32)
    # torchvision's detectors reject a box with no width or height.
    has_extent = (boxes[:, 2] > boxes[:, 0]) & (boxes[:, 3] > boxes[:, 1])
    starts = np.searchsorted(labels.image, np.arange(len(scenes) + 1))
    found = []
    for scene, instances, start, stop in zip(scenes.tolist(), labels.instances, starts, starts[1:]):
        rows = np.arange(start, stop)
        if not keep_unseen:
            rows = rows[has_extent[rows] & (np.bincount(instances.ravel(), minlength=len(rows) + 1)[1:] > 0)]
        target = Target(
            boxes=boxes[rows],
            labels=classes[rows] + 1,
            area=area[rows].astype(np.float32),
            iscrowd=np.zeros(len(rows), np.int64),
            image_id=scene,
        )
        if with_masks:
            target["masks"] = (instances == ids[rows, None, None]).view(np.uint8)
        found.append(target)
    return found


def as_tensors(batch: Sequence[Target]) -> list[dict[str, Any]]:
    torch = importlib.import_module("torch")
    return [
        {key: torch.from_numpy(value) if isinstance(value, np.ndarray) else value for key, value in target.items()}
        for target in batch
    ]


class TensorTargets(list[dict[str, Any]]):
    """Leaves a worker as NumPy arrays: each tensor would take a file descriptor, and a large batch all of them."""

    def __init__(self, batch: Sequence[Target], **_options: Any) -> None:
        super().__init__(as_tensors(batch))

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = [
            {key: value.numpy() if hasattr(value, "numpy") else value for key, value in target.items()}
            for target in self
        ]
        return as_tensors, (arrays,)


def register_collation() -> None:
    """Teaches `default_collate` about `Target`, by the table that PyTorch documents for it, if PyTorch is in use."""
    if collate := sys.modules.get("torch.utils.data._utils.collate"):
        getattr(collate, "default_collate_fn_map", {}).setdefault(Target, TensorTargets)
