"""Keypoints that torchvision flips as it does boxes. This module needs torchvision, and is imported on first use.

torchvision resizes, turns and crops keypoints as points of the plane, with pixel centres at halves, like ours. But it
flips them as indices, x -> width - 1 - x, which would leave each a pixel from its object.
"""

from typing import Any

from torchvision import tv_tensors
from torchvision.transforms.v2 import functional


class KeyPoints(tv_tensors.KeyPoints):  # type: ignore[misc]
    __module__ = "sdfcanvas.datasets"

    @classmethod
    def __torch_function__(cls, *arguments: Any, **options: Any) -> Any:
        """`clone` and `to` would give the base class."""
        result = super().__torch_function__(*arguments, **options)
        return cls(result, canvas_size=result.canvas_size) if type(result) is tv_tensors.KeyPoints else result


def flipped(points: KeyPoints, axis: int) -> KeyPoints:
    result: KeyPoints = points.clone()
    result[..., axis] = points.canvas_size[1 - axis] - points[..., axis]
    return result


functional.register_kernel("horizontal_flip", KeyPoints)(lambda points: flipped(points, 0))
functional.register_kernel("vertical_flip", KeyPoints)(lambda points: flipped(points, 1))
