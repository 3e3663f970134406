"""Keeping a target's values in step under torchvision's transforms. This module needs torchvision.

A transform changes each tensor on its own, but some depend on others: a keypoint's flag on its place, `occluded` on
`flow`, and every row of an object on its box. Each transform takes the target apart and builds it again, so building
it is where they are brought up to date.
"""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils._pytree import register_pytree_node
from torchvision import tv_tensors
from torchvision.transforms.v2 import functional

from sdfcanvas.datasets._base.targets import OBJECT_KEYS, StackedTarget, Target
from sdfcanvas.datasets._torch.flow_tensor import Flow

Values = dict[str, Any]


@dataclass(frozen=True)
class Before:
    """A target as a transform found it. PyTorch compares these to tell whether two targets have one structure."""

    keys: tuple[str, ...]
    target: Values = field(compare=False, repr=False)


def plain(tensor: Any) -> Any:
    return tensor.as_subclass(torch.Tensor)


def are(kind: type, key: str, *targets: Values) -> bool:
    return all(isinstance(target.get(key), kind) for target in targets)


def typed_like(original: Any, tensor: Any) -> Any:
    return tv_tensors.wrap(tensor, like=original) if isinstance(original, tv_tensors.TVTensor) else tensor


def hide_keypoints_outside(target: Values) -> None:
    points: Any = target.get("keypoints")
    if hasattr(points, "canvas_size") and getattr(target.get("visibility"), "shape", None) == points.shape[:-1]:
        places = plain(points)
        is_inside = ((places >= 0) & (places <= places.new_tensor(points.canvas_size[::-1]))).all(-1)
        target["visibility"] = target["visibility"] * is_inside


def occlude_flow_outside(target: Values) -> None:
    flow, occluded = target.get("flow"), target.get("occluded")
    if isinstance(flow, Flow) and isinstance(occluded, tv_tensors.Mask) and occluded.shape == flow[..., 0, :, :].shape:
        (height, width), (across, down) = flow.shape[-2:], plain(flow).unbind(-3)
        x = across + (torch.arange(width, device=flow.device) + 0.5)
        y = down + (torch.arange(height, device=flow.device)[:, None] + 0.5)
        is_outside = (x < 0) | (x > width) | (y < 0) | (y > height)
        target["occluded"] = typed_like(occluded, plain(occluded).masked_fill(is_outside, True))


def kept_rows(old: Any, new: Any) -> list[int] | None:
    """Which rows of `old` make up `new`, if it only lacks some. Of equal rows, a transform keeps all or none."""
    rows = iter(enumerate(old.tolist()))
    found = [next((index for index, row in rows if row == wanted), -1) for wanted in new.tolist()]
    return None if -1 in found else found


def drop_rows(before: Values, target: Values) -> None:
    """Drops the other rows of the objects whose boxes or keypoints a transform has dropped."""
    for anchor in ("boxes", "keypoints"):
        if not are(tv_tensors.TVTensor, anchor, before, target) or len(target[anchor]) >= len(old := before[anchor]):
            continue
        if (rows := kept_rows(old, target[anchor])) is not None:
            for key in (*OBJECT_KEYS, "visibility"):
                if are(torch.Tensor, key, before, target) and before[key].shape[:1] == old.shape[:1]:
                    target[key] = typed_like(before[key], plain(before[key])[rows])
            return


def scale_areas(before: Values, target: Values) -> None:
    """By as much as each object's mask has grown, or if it has none, its box."""
    if not are(tv_tensors.BoundingBoxes, "boxes", before, target) or not are(torch.Tensor, "area", target):
        return
    old, new, area = before["boxes"], target["boxes"], target["area"]
    if area is not before["area"] or not len(old) == len(new) == len(area):
        return
    ratio = box_areas(new) / box_areas(old)
    if are(tv_tensors.Mask, "masks", before, target):
        then, now = (plain(one["masks"]).count_nonzero((-2, -1)) for one in (before, target))
        ratio = torch.where(then > 0, now / then, ratio)
    target["area"] = area * ratio.nan_to_num(0, 0)


def box_areas(boxes: Any) -> Any:
    return functional.convert_bounding_box_format(boxes, new_format="XYWH")[:, 2:].prod(1)


def follow(target: Values) -> None:
    """Brings up to date what follows from the target's other values alone."""
    hide_keypoints_outside(target)
    occlude_flow_outside(target)


def register(kind: type[Values]) -> None:
    def taken_apart(target: Values) -> tuple[list[Any], Before]:
        return list(target.values()), Before(tuple(target), dict(target))

    def built(values: list[Any], before: Before) -> Values:
        target = kind(zip(before.keys, values))
        if any(target[key] is not before.target[key] for key in ("boxes", "keypoints", "flow") if key in target):
            drop_rows(before.target, target)
            scale_areas(before.target, target)
            follow(target)
        return target

    register_pytree_node(kind, taken_apart, built)


register(Target)
register(StackedTarget)
