"""A dataset's samples as torchvision's `tv_tensors`."""

import functools
import importlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, SupportsIndex, overload

from sdfcanvas.datasets._base.targets import StackedTarget, Target
from sdfcanvas.datasets._base.transform import as_pixels, like
from sdfcanvas.datasets._torch.collation import as_tensors, register_collation

Pair = tuple[Any, Any]
MAX_CHANNELS = 4
FOLLOWING = "sdfcanvas.datasets._torch.following"
# Earlier releases of torchvision have no keypoints, or resize and flip them to a pixel from their objects.
KEYPOINTS_SINCE = (0, 26)


class SampleSequence(Protocol):
    """What this needs of a `Dataset`."""

    _frames: int
    _objects: bool

    def __len__(self) -> int: ...
    def __getitem__(self, index: Any) -> Any: ...
    def __getitems__(self, indices: Sequence[int]) -> list[Pair]: ...
    def __iter__(self) -> Iterator[Pair]: ...


@functools.cache
def tv_tensors() -> Any:
    """The module. Each process first teaches the transforms to look inside our targets."""
    try:
        module = importlib.import_module("torchvision.tv_tensors")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "torchvision() needs torchvision: pip install torchvision", name=error.name
        ) from error
    importlib.import_module(FOLLOWING)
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
        version = importlib.import_module("torchvision").__version__
        if tuple(map(int, version.split(".")[:2])) < KEYPOINTS_SINCE:
            raise ImportError(
                f"keypoints need torchvision 0.26 or later, because {version} does not move them with the image; "
                "upgrade it with: pip install 'torchvision>=0.26'"
            )
        kind = importlib.import_module("sdfcanvas.datasets._torch.keypoint_tensor").KeyPoints
        target["keypoints"] = kind(points[..., :2].contiguous(), canvas_size=size)
        target["visibility"] = points[..., 2].long()


def wrap_maps(target: dict[str, Any]) -> None:
    for key in ("occluded", "instances"):
        if key in target:
            target[key] = tv_tensors().Mask(target[key])
    if "flow" in target:
        kind = importlib.import_module("sdfcanvas.datasets._torch.flow_tensor").Flow
        target["flow"] = channels_first(target["flow"], 3).as_subclass(kind)


def check_flow(image: Any, target: dict[str, Any]) -> None:
    """A function of the user's may crop the clip by other means than torchvision's."""
    sizes = [tuple(getattr(one, "shape", ())[-2:]) for one in (image, target.get("flow"))]
    is_typed = isinstance(image, tv_tensors().Video) and isinstance(target.get("flow"), tv_tensors().TVTensor)
    if is_typed and sizes[0] != sizes[1]:
        raise ValueError(
            f"transforms left the clip with the size {sizes[0]}, but its flow with {sizes[1]}; pass the image and the "
            "target to the same v2 transform"
        )


class TorchvisionDataset:
    """What `Dataset.torchvision` returns: a sequence of `(image, target)` for a DataLoader."""

    def __init__(self, data: SampleSequence, transforms: Callable[[Any, Any], Pair] | None) -> None:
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
            target = (Target if isinstance(given, Target) else StackedTarget)(as_tensors([given])[0])
            if is_clip:
                wrap_maps(target)
            elif self._data._objects:
                wrap_objects(target, tuple(image.shape[-2:]))
        if self._transforms is None:
            return image, target
        image, target = self._transforms(image, target)
        if isinstance(target, dict):
            check_flow(image, target)
            # A function of the user's may have moved its values one by one.
            importlib.import_module(FOLLOWING).follow(target)
        target = like(given, target)
        return image, StackedTarget(target) if type(target) is dict else target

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
