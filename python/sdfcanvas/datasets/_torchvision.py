"""A dataset's samples as torchvision's `tv_tensors`."""

import functools
import importlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, SupportsIndex, overload

from sdfcanvas.datasets._collation import as_tensors, register_collation
from sdfcanvas.datasets._targets import Target
from sdfcanvas.datasets._transform import as_pixels, like

Pair = tuple[Any, Any]
MAX_CHANNELS = 4


class Source(Protocol):
    """What this needs of a `Dataset`."""

    _frames: int
    _objects: bool

    def __len__(self) -> int: ...
    def __getitem__(self, index: Any) -> Any: ...
    def __getitems__(self, indices: Sequence[int]) -> list[Pair]: ...
    def __iter__(self) -> Iterator[Pair]: ...


@functools.cache
def tv_tensors() -> Any:
    """The module. Each process first teaches the transforms to look inside a `Target`, as they do a plain `dict`."""
    try:
        module = importlib.import_module("torchvision.tv_tensors")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "torchvision() needs torchvision: pip install torchvision", name=error.name
        ) from error
    importlib.import_module("torch.utils._pytree").register_pytree_node(
        Target, lambda target: (list(target.values()), list(target)), lambda values, keys: Target(zip(keys, values))
    )
    register_collation()
    return module


def channels_first(image: Any, axes: int) -> Any:
    """A tensor, from an image that has `axes` axes apart from its channels. A transform may have moved them."""
    torch = importlib.import_module("torch")
    tensor = image if torch.is_tensor(image) else torch.as_tensor(as_pixels(image))
    if tensor.ndim == axes:
        return tensor.unsqueeze(-3)
    has_them_first = isinstance(image, tv_tensors().TVTensor) or tensor.shape[-1] > MAX_CHANNELS >= tensor.shape[-3]
    return tensor if has_them_first and torch.is_tensor(image) else tensor.movedim(-1, -3).contiguous()


def wrap_objects(target: dict[str, Any], size: tuple[int, int]) -> None:
    types = tv_tensors()
    if "boxes" in target:
        target["boxes"] = types.BoundingBoxes(target["boxes"], format="XYXY", canvas_size=size)
    if "masks" in target:
        target["masks"] = types.Mask(target["masks"])
    if (points := target.get("keypoints")) is not None:
        kind = importlib.import_module("sdfcanvas.datasets._keypoint_tensor").KeyPoints
        target["keypoints"] = kind(points[..., :2].contiguous(), canvas_size=size)
        target["visibility"] = points[..., 2].long()


def wrap_maps(target: dict[str, Any]) -> None:
    for key in ("occluded", "instances"):
        if key in target:
            target[key] = tv_tensors().Mask(target[key])
    if "flow" in target:
        target["flow"] = channels_first(target["flow"], 3)


class TorchvisionDataset:
    """What `Dataset.torchvision` returns: a sequence of `(image, target)` for a DataLoader."""

    def __init__(self, data: Source, transforms: Callable[[Any, Any], Pair] | None) -> None:
        if transforms is not None and not callable(transforms):
            raise TypeError(
                f"transforms must be a function of (image, target), such as a v2.Compose, not {transforms!r}"
            )
        tv_tensors()
        self._data, self._transforms = data, transforms

    def _converted(self, sample: Pair) -> Pair:
        (image, given), types, is_clip = sample, tv_tensors(), self._data._frames > 1
        image = types.Video(channels_first(image, 3)) if is_clip else types.Image(channels_first(image, 2))
        target = given
        if isinstance(given, dict):
            target = type(given)(as_tensors([given])[0])
            if is_clip:
                wrap_maps(target)
            elif self._data._objects:
                wrap_objects(target, tuple(image.shape[-2:]))
        if self._transforms is None:
            return image, target
        image, target = self._transforms(image, target)
        return image, like(given, target)

    def __len__(self) -> int:
        return len(self._data)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Pair: ...
    @overload
    def __getitem__(self, index: slice) -> "TorchvisionDataset": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Pair | TorchvisionDataset":
        found = self._data[index]
        return TorchvisionDataset(found, self._transforms) if isinstance(index, slice) else self._converted(found)

    def __getitems__(self, indices: Sequence[int]) -> list[Pair]:
        return list(map(self._converted, self._data.__getitems__(indices)))

    def __iter__(self) -> Iterator[Pair]:
        return map(self._converted, self._data)

    def __repr__(self) -> str:
        return f"{self._data!r}.torchvision()"
