"""What all datasets share: indexing, slicing and rendering."""

import copy
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations, Canvas, engine_info, get_num_threads
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.extras import Extras
from sdfcanvas.datasets._base.random import Integers
from sdfcanvas.datasets._base.source import Drawing, pinned, turns_black
from sdfcanvas.datasets._base.targets import OBJECT_KEYS, listed_rows, targets
from sdfcanvas.datasets._base.transform import Transform, checked_transform, transformed
from sdfcanvas.datasets._torch.collation import BatchedSample, register_collation
from sdfcanvas.datasets._torch.torchvision import TorchvisionDataset
from sdfcanvas.datasets._upgrade import upgraded_state

Pixels = NDArray[np.uint8]
Sample = tuple[Pixels, dict[str, Any]]
Indices = SupportsIndex | Sequence[int] | NDArray[np.integer[Any]] | slice
Self = TypeVar("Self", bound="Dataset")

# A batch of this many scenes is worth a second thread.
OVERLAPPED_SCENES = 32
PREVIEW_IMAGES = 12
NAMES_SHOWN = 6


def index_array(indices: Any) -> NDArray[np.integer[Any]]:
    values = checks.readable("indices", indices)
    with suppress(TypeError, ValueError, RuntimeError):
        given = np.asarray(values)
        # Nullable columns give Python objects in some versions of pandas.
        given = np.asarray(given.tolist()) if given.dtype == object else given
        if given.ndim <= 1 and (given.dtype.kind in "iu" or not given.size):
            return given
    raise TypeError(f"indices must be an integer, a slice or a sequence of integers, not {indices!r}")


def is_one(indices: Indices) -> bool:
    return not isinstance(indices, slice | Sequence) and np.ndim(indices) == 0  # type: ignore[arg-type]


def are_opaque(batch: Canvas, **options: Any) -> NDArray[np.bool_]:
    return np.asarray(batch.render(channels="alpha", engine="cpu", **options).min(axis=(1, 2)) == 255)


def unshared(sample: Sample) -> Sample:
    """Copies the sample's views, so that keeping it does not keep its whole batch in memory."""

    def own(value: Any) -> Any:
        return value.copy() if isinstance(value, np.ndarray) and value.base is not None else value

    image, target = sample
    if isinstance(target, dict):
        target.update({key: own(value) for key, value in target.items()})
    return own(image), target


class Dataset(ABC):
    """The base class of all datasets: a sequence of `(image, target)` samples that are generated on demand.

    A dataset can be indexed, iterated over, or passed to a PyTorch `DataLoader`. A slice of a dataset is also a
    dataset. A scene is what is drawn for one sample. To define your own scenes, use `Generated`.

    `image` is a uint8 array of shape (H, W, C), or (H, W) for one channel. `target` is a dictionary with the keys
    that torchvision's detection models use. For N objects, it contains:

    - `boxes`: float32 (N, 4), the bounding box (x0, y0, x1, y1) of each object's visible part, in pixels.
    - `labels`: int64 (N,), the class plus 1, because torchvision reserves 0 for the background.
    - `masks`: uint8 (N, H, W), 1 where the object is on top at the pixel's centre.
    - `area`: float32 (N,), the visible area in pixels.
    - `iscrowd`: int64 (N,), always 0.
    - `image_id`: the scene number, which is the sample's index in the unsliced dataset.

    Every dataset takes these arguments:
        channels: "rgb", "rgba", "gray", "alpha" or "auto". With "rgb" and "gray", transparent areas are black.
            "auto" means "rgb" if the first scene has an opaque background, which all must then have, and "rgba"
            otherwise.
        antialias: "exact", "linear", "smoothstep" or "none". See `Canvas.render`.
        seamless: "auto", True or False. With False, draws are blended in order. See `Canvas.render`.
        masks: Whether targets include `masks`, which take one byte per object per pixel.
        objects: If False, objects are neither annotated nor written, and targets omit their keys.
        min_area: Include only objects whose visible area is at least this many pixels. By default, an object is
            included if it is on top at the centre of at least one pixel.
        transform: A function `(image, target, rng) -> (image, target)` that is applied to each sample after
            rendering. `rng` is a `np.random.Generator` that depends only on the seed and the scene number.
        engine: The renderer, such as "auto", "cpu" or "gpu". Unlike in `Canvas.render`, "auto" picks the same
            engine for any batch size, so a sample does not depend on the batch that it is rendered in.
    """

    _has_one_object = False
    _runs_user_code = False
    # More than one makes each image a clip, and a canvas then holds the frames of each clip in turn.
    _frames = 1
    # For the writer. See `Source`.
    _has_keys = False
    _maps: tuple[str, ...] = ()
    _keypoint_names: tuple[str, ...] | None = None
    _is_ordered = False
    # Iterating renders this many scenes at a time.
    _iteration_batch = 16

    def __init__(
        self,
        length: int,
        names: tuple[str, ...] | None,
        seed: int,
        channels: str,
        antialias: str,
        seamless: bool | str,
        masks: bool,
        objects: bool,
        min_area: float | None,
        transform: Transform | None,
        engine: str,
    ) -> None:
        self._scenes = range(checks.whole("length", length))
        self._names = names
        self._seed = checks.whole("seed", seed, 0, 2**64 - 1)
        self._asked_channels = checks.choice("channels", channels, ("auto", "rgb", "rgba", "gray", "alpha"))
        self._antialias: Any = checks.choice("antialias", antialias, ("exact", "linear", "smoothstep", "none"))
        self._seamless: Any = (
            checks.choice("seamless", seamless, ("auto",))
            if isinstance(seamless, str)
            else checks.flag("seamless", seamless)
        )
        if self._seamless is True and self._antialias != "exact":
            raise ValueError('seamless=True needs antialias="exact"')
        self._masks = checks.flag("masks", masks)
        self._engine = checks.text("engine", engine).strip().lower()
        self._objects = checks.flag("objects", objects)
        self._min_area = None if min_area is None else checks.not_negative("min_area", min_area)
        self._transform = checked_transform(transform)
        if self._min_area is not None and not self._objects:
            raise ValueError("min_area filters the list of objects, so it cannot be used with objects=False")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_state(state))

    @abstractmethod
    def _draw(self, scenes: Integers) -> Canvas:
        """A batch with these scenes."""

    @abstractmethod
    def _settings(self) -> dict[str, Any]:
        """The settings that determine the scenes, for the manifest."""

    @property
    def _own_keys(self) -> tuple[str, ...]:
        """The target's keys that an extra may not use."""
        return ("image_id", *OBJECT_KEYS) if self._objects else ("image_id",)

    def _drawing(self, scenes: Integers, least_keypoints: int = 0) -> Drawing:
        canvas, count = self._draw(scenes), len(scenes)
        return Drawing(scenes, canvas, [{}] * count, [canvas._keypoint_count] * count, self._factors(scenes))

    def _shapes_per_scene(self) -> int:
        return 1

    def _factors(self, scenes: Integers) -> Integers | None:
        return None

    @cached_property
    def _channels(self) -> Any:
        if self._asked_channels != "auto":
            return self._asked_channels
        return "rgb" if are_opaque(self._draw(np.zeros(1, np.int64)).clear())[0] else "rgba"

    def _see_through(self, drawing: Drawing) -> Integers:
        if self._asked_channels != "auto" or not self._runs_user_code:
            return np.zeros(0, np.int64)
        # Every batch of RGB images comes this way, and one pixel tells a canvas without a background.
        corner = (0, 0, 1, 1) if self._channels == "rgb" else None
        found = np.flatnonzero(~are_opaque(drawing.canvas.copy().clear(), region=corner))
        return found[~are_opaque(drawing.canvas[found], seamless=self._seamless)] if len(found) else found

    def _render(self, canvas: Canvas, engine: str) -> Pixels:
        over_black = self._channels in ("rgb", "gray")
        return canvas.render(
            channels=self._channels,
            antialias=self._antialias,
            seamless=self._seamless,
            premultiplied=over_black,
            engine=engine,
        )

    def _images(self, canvas: Canvas, engine: str) -> Pixels:
        images = self._render(canvas, engine)
        return images.reshape(-1, self._frames, *images.shape[1:]) if self._frames > 1 else images

    def _annotations(self, canvas: Canvas, engine: str) -> Annotations | None:
        return canvas.annotate(engine=engine) if self._objects else None

    def _extras(self, drawing: Drawing, engine: str) -> Sequence[Extras]:
        return drawing.extras

    def _targets(self, drawing: Drawing, labels: Annotations | None) -> Sequence[dict[str, Any]]:
        """The target of each scene, without its extras."""
        found: Sequence[dict[str, Any]]
        if labels is None:
            found = [{} for _ in drawing.extras]
        else:
            lists_all = self._has_one_object and self._min_area is None
            rows = np.arange(len(labels)) if lists_all else listed_rows(labels, self._min_area)
            found = targets(labels, rows, drawing.keypoint_counts, with_masks=self._masks, with_keys=self._has_keys)
            # A DataLoader stacks plain dictionaries.
            found = list(map(dict, found)) if lists_all else found
        for target, scene in zip(found, drawing.scenes.tolist()):
            target["image_id"] = scene
        if drawing.factors is not None:
            for target, row in zip(found, drawing.factors):
                target["factors"] = row
        return found

    def _untransformed(self, drawing: Drawing, engine: str) -> Iterable[Sample]:
        labels = self._annotations(drawing.canvas, engine)

        def whole_targets() -> Sequence[dict[str, Any]]:
            found = self._targets(drawing, labels)
            for target, extras in zip(found, self._extras(drawing, engine)):
                target.update(extras)
            return found

        if len(drawing.scenes) < OVERLAPPED_SCENES or get_num_threads() == 1 or (labels is None and not self._maps):
            return zip(self._images(drawing.canvas, engine), whole_targets())
        # Finding this may call the user's function, which stays on the calling thread.
        _ = self._channels
        # The engine paints while this thread measures the objects and builds their targets.
        with ThreadPoolExecutor(1, "sdfcanvas-render") as painter:
            instances = painter.submit(lambda: None if labels is None else labels.instances)
            images = painter.submit(self._images, drawing.canvas, engine)
            if labels is not None:
                _ = labels.box, instances.result()
            found = whole_targets()
            return zip(images.result(), found)

    def _scenes_at(self, indices: Indices) -> Integers:
        """The numbers of the scenes, which differ from their indices in a slice. Always with one axis."""
        if isinstance(indices, slice):
            return np.array(self._scenes[indices], np.int64)
        # Indexing comes this way, and NumPy's checks would add about 5% to the cost of a small scene.
        if type(indices) is list and len(indices) == 1 and type(one := indices[0]) is int and 0 <= one < len(self):
            return np.array([self._scenes[one]], np.int64)
        given = index_array(indices).ravel()
        if (outside := given[(given >= len(self)) | (given < -len(self))]).size:
            raise self._out_of_range(outside[0])
        places = given.astype(np.int64)
        return np.asarray(self._scenes.start + self._scenes.step * np.where(places < 0, places + len(self), places))

    def _out_of_range(self, index: int) -> IndexError:
        return IndexError(f"index {index} is out of range for a dataset of {len(self)} images")

    @property
    def names(self) -> tuple[str, ...] | None:
        """The class names, where `names[i]` is that of label i on the canvas. None if the dataset has no names."""
        return self._names

    @property
    def engine(self) -> str:
        """The `engine` argument that the dataset was created with, such as "auto"."""
        return self._engine

    def canvas(self, indices: Indices) -> Canvas:
        """Returns scenes as an unrendered `Canvas`. The dataset's `transform` is not applied.

        Args:
            indices: An integer for a single canvas, or a slice or sequence of integers for a batch.
        """
        batch = self._draw(self._scenes_at(indices))
        return batch[0] if is_one(indices) else batch

    def __len__(self) -> int:
        return len(self._scenes)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Sample: ...
    @overload
    def __getitem__(self: Self, index: slice) -> Self: ...
    def __getitem__(self: Self, index: SupportsIndex | slice) -> Sample | Self:
        if isinstance(index, slice):
            part = copy.copy(self)
            part._scenes = self._scenes[index]
            return part
        try:
            place = operator.index(checks.readable("index", index))
        except TypeError:
            raise TypeError(
                f"a dataset's index must be an integer or a slice, not {index!r}; for a batch, use canvas(indices)"
            ) from None
        if not -len(self) <= place < len(self):
            raise self._out_of_range(place)
        image, target = self.__getitems__([place])[0]
        return image, target

    def __getitems__(self, indices: Sequence[int]) -> list[Sample]:
        """Renders samples as one batch and returns views of its arrays. PyTorch's DataLoader calls this."""
        scenes = self._scenes_at(indices)
        if not len(scenes):
            return []
        register_collation()
        drawing = self._drawing(scenes)
        if self._channels == "rgb" and len(found := self._see_through(drawing)):
            raise ValueError(turns_black(scenes[found[0]]))
        # "auto" would choose by the size of the batch, and engines differ in their last bits.
        samples = self._untransformed(drawing, pinned(self._engine, engine_info(self._engine).engine))
        if (transform := self._transform) is not None:
            samples = [transformed(transform, *one, self._seed, scene) for one, scene in zip(samples, scenes.tolist())]
        return list(map(BatchedSample, samples))

    def __iter__(self) -> Iterator[Sample]:
        size = self._iteration_batch
        for start in range(0, len(self), size):
            samples = self.__getitems__(range(len(self))[start : start + size])
            # Copying a clip and its maps would take longer than making them did.
            yield from map(unshared, samples) if self._frames == 1 else ((image, target) for image, target in samples)

    def torchvision(self, transforms: Callable[[Any, Any], tuple[Any, Any]] | None = None) -> TorchvisionDataset:
        """Returns a dataset of the same samples as torchvision's `tv_tensors`. Requires torchvision.

        Images have the shape (C, H, W). torchvision's v2 transforms move an image together with its boxes, masks,
        keypoints and flow, and the target's other annotations follow. Keypoints need torchvision 0.26 or later.

        Args:
            transforms: A function `(image, target) -> (image, target)` to apply to each sample, such as a
                `v2.Compose`.
        """
        return TorchvisionDataset(self, transforms)

    def _described_length(self) -> str:
        return f"{len(self):,} images"

    def __repr__(self) -> str:
        empty = self._draw(np.zeros(0, np.int64))
        names = self._names or ()
        classes = f": {', '.join(names[:NAMES_SHOWN])}{', ...' * (len(names) > NAMES_SHOWN)}" if names else ""
        return f"<{type(self).__name__} of {self._described_length()} of {empty.width}x{empty.height}{classes}>"

    def _repr_png_(self) -> bytes | None:
        """A contact sheet of a few images."""
        return self.canvas(self._previewed())._repr_png_() if len(self) else None

    def _previewed(self) -> Indices:
        return slice(PREVIEW_IMAGES)
