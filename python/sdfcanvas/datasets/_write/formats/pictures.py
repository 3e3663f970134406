"""What the formats with a PNG for each image share. They hold extras in JSON, and large arrays in files."""

import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import _decode_png, _encode_pngs
from sdfcanvas.datasets._base.extras import Extras, as_array, named
from sdfcanvas.datasets._write.formats.base import UNREADABLE, Batch, Format, Settings, StoredScene, stem
from sdfcanvas.datasets._write.planning.plan import Plan

Reader = Callable[[str], bytes]


class Stored(NamedTuple):
    """One scene's extras."""

    values: dict[str, Any]
    """For JSON. A large array is there as the name of its file."""
    files: list[tuple[str, bytes]]


NO_EXTRAS = Stored({}, [])


def picture_suffixes(settings: Settings) -> list[str]:
    return [f"frame{frame}.png" for frame in range(settings["frames"])] if "frames" in settings else ["png"]


def array_suffix(key: str) -> str:
    """The file suffix of an extra. It is lower case, because only some WebDataset readers would convert it."""
    return f"{key.lower()}.npy"


def array_suffixes(settings: Settings) -> list[str]:
    return list(map(array_suffix, settings.get("large_extras", ())))


def scene_suffixes(settings: Settings) -> list[str]:
    """The suffixes of each scene's image and array files."""
    return picture_suffixes(settings) + array_suffixes(settings)


def npy_file(array: NDArray[Any]) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()


def json_value(key: str, array: NDArray[Any], scene: int) -> Any:
    if array.dtype.hasobject:
        problem = "" if all(map(is_unicode, array.flat)) else "a lone surrogate"
    elif array.dtype.kind == "c" or array.dtype.itemsize > 8:
        problem = f"numbers of the type {array.dtype}"
    else:
        problem = "" if np.isfinite(array).all() else "NaN or an infinity"
    if problem := problem or ("" if is_unicode(key) else "a lone surrogate in its key"):
        raise ValueError(f"{named(key, scene)} has {problem}, which JSON cannot hold; use the format 'npy'")
    return array.tolist()


def is_unicode(text: str) -> bool:
    with suppress(UnicodeEncodeError):
        text.encode()
        return True
    return False


class PngFormat(Format):
    # Whether every scene has every extra.
    has_same_extras = False
    holds_clips = False

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.pictures, self.large = picture_suffixes(self.settings), self.settings.get("large_extras", [])
        self.check_file_names(self.large)
        shape, dtype = self.schema.image_shape, self.schema.image_dtype
        channels = shape[2 + ("frames" in self.settings) :]
        if dtype != np.uint8 or channels not in ((), (1,), (3,), (4,)):
            raise ValueError(
                f"the format {self.name!r} stores PNGs, which need uint8 with 1, 3 or 4 channels, but for scene "
                f"{plan.source.scenes[0]} transform returned {dtype} {shape}; convert it, or use the format 'npy'"
            )
        if plan.frames > 1 and not self.holds_clips:
            raise ValueError(
                f"the format {self.name!r} holds single images, not clips; use 'npy', 'webdataset' or 'imagefolder'"
            )

    def encode_images(self, images: NDArray[Any]) -> list[bytes]:
        width, height = self.settings["size"]
        return _encode_pngs(images.reshape(len(images) * len(self.pictures), height, width, -1))

    def arrays(self, extras: Extras, scene: int) -> dict[str, NDArray[Any]]:
        """The extras as the arrays to store."""
        return {key: as_array(value) for key, value in extras.items()}

    def encode_extras(self, extras: Sequence[Extras], scenes: list[int]) -> list[Stored]:
        return [
            self.stored(own, scene) if own or self.schema.columns else NO_EXTRAS for own, scene in zip(extras, scenes)
        ]

    def stored(self, extras: Extras, scene: int) -> Stored:
        found = Stored({}, [])
        for key, array in self.arrays(extras, scene).items():
            if key in self.large and not array.dtype.hasobject:
                found.values[key] = name = f"{stem(scene)}.{array_suffix(key)}"
                found.files.append((name, npy_file(array)))
            else:
                found.values[key] = json_value(key, array, scene)
        return found

    def scene_files(self, batch: Batch) -> Iterator[list[tuple[str, bytes]]]:
        """For each scene, the name and content of its pictures and large arrays."""
        pngs = iter(batch.images)
        for scene, extras in zip(batch.scenes, batch.extras):
            yield [(f"{stem(scene)}.{suffix}", png) for suffix, png in zip(self.pictures, pngs)] + extras.files

    def split_at(self, place: int) -> str:
        return next(split for split, places in self.plan.splits.items() if place in places)

    def image_folder(self, place: int) -> str:
        """Where a scene's files go, in the formats that have no archives."""
        return self.split_at(place)

    def loose_files(self, batch: Batch) -> Iterator[tuple[str, bytes]]:
        for folder, files in zip(map(self.image_folder, batch.places), self.scene_files(batch)):
            for name, content in files:
                yield f"{folder}/{name}", content

    def record_of(self, batch: Batch) -> Iterable[bytes]:
        """The lines that the batch adds to its shard's records."""
        return ()

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size = 0
        for batch in batches:
            size += self.run.put(self.loose_files(batch))
            records.writelines(self.record_of(batch))
        return size

    def read_scene(
        self, place: int, scene: int, labels: list[int] | None, extras: Extras | None, read: Reader | None = None
    ) -> StoredScene:
        """Adds the pictures and large arrays to what the JSON holds. By default, they are read from the folder."""
        folder, pixels = self.folder.path / self.image_folder(place), None
        read = read or (lambda name: (folder / name).read_bytes())
        with suppress(*UNREADABLE):
            size = math.prod(self.schema.image_shape) // len(self.pictures)
            pixels = b"".join(_decode_png(read(f"{stem(scene)}.{suffix}"), size) for suffix in self.pictures)
        for key in self.large:
            if extras and extras.get(key) == (name := f"{stem(scene)}.{array_suffix(key)}"):
                extras[key] = folder / name
                with suppress(*UNREADABLE):
                    extras[key] = np.load(io.BytesIO(read(name)))
        return StoredScene(pixels, labels, extras)

    def shard_files(self, shard: int) -> Iterator[str]:
        places, arrays = self.plan.places(shard), array_suffixes(self.settings)
        for place, scene in zip(places, self.plan.scenes(places)):
            start = f"{self.image_folder(place)}/{stem(scene)}."
            yield from (start + suffix for suffix in self.pictures)
            for name in (start + suffix for suffix in arrays):
                if self.has_same_extras or (self.folder.path / name).exists():
                    yield name
