"""Optical flow that torchvision's transforms move. This module needs torchvision, and is imported on first use.

A flow field is resampled as a mask is, so that each of its pixels stays with those of `occluded` and `instances`, and
no two objects' vectors are blended. The vectors are then mirrored or scaled as the image was.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import torch
from torchvision import tv_tensors
from torchvision.transforms.v2 import functional

UNSUPPORTED = ("affine", "rotate", "perspective", "elastic", "five_crop", "ten_crop", "uniform_temporal_subsample")


class Flow(tv_tensors.TVTensor):  # type: ignore[misc]
    """(..., 2, H, W): how far the point at each pixel's centre moves, along x and along y."""

    __module__ = "sdfcanvas.datasets"


def as_mask(name: str, flow: Flow, *arguments: Any, **options: Any) -> Any:
    return getattr(functional, name)(flow.as_subclass(tv_tensors.Mask), *arguments, **options).as_subclass(torch.Tensor)


def scaled(flow: Any, x: float, y: float) -> Any:
    return (flow * flow.new_tensor([x, y])[:, None, None]).as_subclass(Flow)


def flipped(name: str, x: int, y: int, flow: Flow) -> Any:
    return scaled(as_mask(name, flow), x, y)


def cropped(name: str, flow: Flow, *arguments: Any, **options: Any) -> Any:
    return as_mask(name, flow, *arguments, **options).as_subclass(Flow)


def resized(flow: Flow, *arguments: Any, **options: Any) -> Any:
    result = as_mask("resize", flow, *arguments, **options)
    return scaled(result, result.shape[-1] / flow.shape[-1], result.shape[-2] / flow.shape[-2])


def resized_crop(flow: Flow, top: int, left: int, height: int, width: int, *arguments: Any, **options: Any) -> Any:
    return resized(cropped("crop", flow, top, left, height, width), *arguments, **options)


def padded(flow: Flow, padding: Any, fill: Any = None, padding_mode: str = "constant") -> Any:
    """The padding stands still, whatever its colour."""
    if padding_mode != "constant":
        refuse(f"pad with padding_mode={padding_mode!r}")
    return cropped("pad", flow, padding, fill=0)


def refuse(name: str, *_arguments: Any, **_options: Any) -> NoReturn:
    raise TypeError(
        f"{name} cannot move optical flow, which follows only flips, crops, resizes and constant padding; leave that "
        "transform out, or remove 'flow' and 'occluded' from the target first"
    )


KERNELS: dict[str, Callable[..., Any]] = {
    "horizontal_flip": partial(flipped, "horizontal_flip", -1, 1),
    "vertical_flip": partial(flipped, "vertical_flip", 1, -1),
    "crop": partial(cropped, "crop"),
    "center_crop": partial(cropped, "center_crop"),
    "resize": resized,
    "resized_crop": resized_crop,
    "pad": padded,
    **{name: partial(refuse, name) for name in UNSUPPORTED},
}
for name, kernel in KERNELS.items():
    functional.register_kernel(name, Flow)(kernel)
