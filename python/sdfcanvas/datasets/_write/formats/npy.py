"""NumPy arrays, which can be memory-mapped."""

import io
import json
import math
import re
import shutil
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._base.extras import Extras, named
from sdfcanvas.datasets._write.disk.files import replace
from sdfcanvas.datasets._write.formats.base import (
    UNREADABLE,
    Batch,
    Format,
    Settings,
    StoredScene,
    compact,
    split_names,
)
from sdfcanvas.datasets._write.formats.conditions import read_header
from sdfcanvas.datasets._write.planning.plan import Plan

DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *", re.IGNORECASE)


def object_row(keypoints: int) -> np.dtype[np.void]:
    fields: list[Any] = [
        *[("image", "<i8"), ("id", "<i4"), ("label", "<i4"), ("key", "<i8")],
        *[("area", "<f8"), ("box", "<f8", (4,)), ("centroid", "<f8", (2,))],
        *[("full_area", "<f8"), ("full_box", "<f8", (4,)), ("occlusion", "<f8"), ("truncation", "<f8")],
    ]
    return np.dtype(fields + [("keypoints", "<f8", (keypoints, 3))] * (keypoints > 0))


def npy_header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    header, writer = io.BytesIO(), np.lib.format
    writer.write_array_header_1_0(
        header, {"descr": writer.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


def own_arrays(settings: Settings) -> list[str]:
    labels = ["instances", "objects"] if settings.get("objects", True) else []
    return ["images", *labels, *["factors"] * (settings["type"] == "Sprites")]


def array_file(split: str, name: str, settings: Settings) -> str:
    return f"{split}/{name}.npy" if "splits" in settings else f"{name}.npy"


class Npy(Format):
    """Shards fill their own ranges of the large arrays, so the disk never holds those twice.

    An array of text is as wide as its longest string, which is known only at the end. Until then each shard keeps its
    texts in a JSON file.
    """

    fills_arrays = True

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.check_file_names(self.schema.columns, own_arrays(self.settings))
        if sys.platform == "win32" and (key := next(filter(DEVICE_NAME.fullmatch, self.schema.columns), None)):
            raise self.refusal(key, f"would be stored as {key}.npy, a name that Windows reserves; rename it")
        self.texts = self.schema.texts
        self.object_row = object_row(len(self.schema.keypoint_names))
        # For each split and array, the size of its header and that of one image's row.
        self.sizes: dict[str, dict[str, tuple[int, int]]] = {split: {} for split in plan.splits}

    @staticmethod
    def folders(settings: Settings) -> list[str]:
        return list(settings.get("splits", []))

    @staticmethod
    def owns(name: str, settings: Settings) -> bool:
        arrays = own_arrays(settings) + settings.get("extras", [])
        return any(name == array_file(split, array, settings) for split in split_names(settings) for array in arrays)

    def final(self, split: str, name: str) -> Path:
        return self.folder.path / array_file(split, name, self.settings)

    def unfinished(self, split: str, name: str) -> Path:
        return self.folder.unfinished / array_file(split, name, self.settings).replace("/", ".")

    def text_file(self, shard: int) -> Path:
        return self.folder.unfinished / f"{shard}.texts"

    def arrays(self, batch: Batch) -> dict[str, NDArray[Any]]:
        """The batch's numeric arrays, each with one row per image."""
        labels = {} if batch.labels is None else {"instances": batch.labels[0]}
        factors = {} if batch.factors is None else {"factors": batch.factors}
        extras = {key: rows for key, rows in batch.extras.items() if key not in self.texts}
        return {"images": batch.images, **labels, **factors, **extras}

    def begin(self, first: Batch) -> None:
        super().begin(first)
        for split, places in self.plan.splits.items():
            for name, rows in self.arrays(first).items():
                array, final = self.unfinished(split, name), self.final(split, name)
                if final.exists():
                    # The last run was stopped while it finished.
                    self.run.move(final, array)
                elif not array.exists():
                    with self.run.creating(array):
                        pass
                header = npy_header(rows.dtype, (len(places), *rows.shape[1:]))
                self.run.fill(array, 0, header)
                self.sizes[split][name] = len(header), rows[0].nbytes

    def encode_images(self, images: NDArray[Any]) -> NDArray[Any]:
        return images

    def encode_labels(self, found: Annotations, scenes: list[int]) -> tuple[NDArray[np.int32], NDArray[np.void]]:
        objects = np.empty(len(found), self.object_row)
        for field in self.object_row.names or ():
            objects[field] = getattr(found, field)
        min_area = self.settings.get("min_area")
        return found.instances, objects if min_area is None else objects[found._listed(min_area)]

    def encode_extras(self, extras: Sequence[Extras], scenes: list[int]) -> dict[str, NDArray[Any]]:
        rows = [self.schema.conformed(own, scene, self.name, same_shapes=True) for own, scene in zip(extras, scenes)]
        for key in self.texts:
            for row, scene in zip(rows, scenes):
                if any(text.endswith("\0") for text in row[key].flat):
                    raise ValueError(f"{named(key, scene)} ends in a null character, which NumPy's strings drop")
        return {key: np.stack([row[key] for row in rows]) for key in self.schema.columns}

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size, split = 0, self.plan.split(shard)
        texts: dict[str, list[Any]] = {key: [] for key in self.texts}
        for batch in batches:
            start = batch.places.start - self.plan.splits[split].start
            for name, rows in self.arrays(batch).items():
                header, row = self.sizes[split][name]
                if content := np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data:
                    self.run.fill(self.unfinished(split, name), header + start * row, content)
                size += len(content)
            for key, own in texts.items():
                own += batch.extras[key].tolist()
            if batch.labels is not None:
                objects = batch.labels[1]
                objects["image"] += start
                records.write(objects.tobytes())
        if texts:
            with self.run.creating(self.text_file(shard)) as file:
                size += file.write(compact(texts))
        return size

    def shard_files(self, shard: int) -> Iterator[str]:
        return iter(())

    def working_files(self, shard: int) -> list[Path]:
        split = self.plan.split(shard)
        arrays = [self.unfinished(split, name) for name in self.sizes[split]]
        return super().working_files(shard) + arrays + [self.text_file(shard)] * bool(self.texts)

    def summaries(self, split: str) -> list[str]:
        return [array_file(split, name, self.settings) for name in [*own_arrays(self.settings), *self.schema.columns]]

    def stored_size(self, shard: int) -> int:
        split, places = self.plan.split(shard), self.plan.places(shard)
        start = places.start - self.plan.splits[split].start
        size = self.text_file(shard).stat().st_size if self.texts else 0
        for name, (header, row) in self.sizes[split].items():
            end = min(self.unfinished(split, name).stat().st_size, header + (start + len(places)) * row)
            size += max(0, end - header - start * row)
        return size

    def write_objects(self, split: str) -> None:
        shards = self.plan.shards_of[split]
        size = sum(self.folder.records(shard).stat().st_size for shard in shards)
        with self.run.creating(self.final(split, "objects")) as file:
            file.write(npy_header(self.object_row, (size // self.object_row.itemsize,)))
            for records in self.open_records(shards):
                shutil.copyfileobj(records, file)

    def write_texts(self, split: str, key: str) -> None:
        def parts() -> Iterator[NDArray[np.str_]]:
            for shard in self.plan.shards_of[split]:
                yield np.array(json.loads(self.text_file(shard).read_bytes())[key], np.str_)

        dtype = max((part.dtype for part in parts()), key=lambda dtype: dtype.itemsize)
        with self.run.creating(self.final(split, key)) as file:
            file.write(npy_header(dtype, (len(self.plan.splits[split]), *self.schema.columns[key].shape)))
            file.writelines(part.astype(dtype).tobytes() for part in parts())

    def finish(self, labels: list[int]) -> None:
        for split, arrays in self.sizes.items():
            if self.plan.has_objects:
                self.write_objects(split)
            for key in self.texts:
                self.write_texts(split, key)
            for name in arrays:
                replace(self.unfinished(split, name), self.final(split, name))

    def rows_of(self, shard: int, places: range, name: str) -> NDArray[Any]:
        """Reads the rows of an array. An unfinished one is shorter than its header says, which `np.load` refuses."""
        split = self.plan.split(shard)
        final = self.final(split, name)
        with (final if final.exists() else self.unfinished(split, name)).open("rb") as file:
            (_, *shape), dtype = read_header(file)
            count = math.prod(shape)
            file.seek((places.start - self.plan.splits[split].start) * count * dtype.itemsize, io.SEEK_CUR)
            return np.fromfile(file, dtype, len(places) * count).reshape(len(places), *shape)

    def recover_records(self, split: str) -> Iterator[bytes]:
        if not self.plan.has_objects:
            yield from super().recover_records(split)
            return
        objects, start = np.load(self.final(split, "objects"), mmap_mode="r"), 0
        for shard in self.plan.shards_of[split]:
            stop = bisect_left(objects["image"], self.plan.places(shard).stop - self.plan.splits[split].start)
            yield objects[start:stop].tobytes()
            start = stop

    def recover_working_files(self, shard: int) -> None:
        if self.texts:
            texts = {key: self.rows_of(shard, self.plan.places(shard), key).tolist() for key in self.texts}
            with self.run.creating(self.text_file(shard)) as file:
                file.write(compact(texts))

    def read_shard(self, shard: int, records: bytes | None, places: range) -> Iterator[StoredScene]:
        start, objects = self.plan.splits[self.plan.split(shard)].start, None
        with suppress(*UNREADABLE):
            objects = None if records is None else np.frombuffer(records, self.object_row)
        for place in places:
            one, pixels, extras = range(place, place + 1), None, None
            with suppress(*UNREADABLE):
                pixels = self.rows_of(shard, one, "images").tobytes()
            with suppress(*UNREADABLE):
                extras = {key: self.rows_of(shard, one, key)[0] for key in self.schema.columns}
            labels = None if objects is None else objects["label"][objects["image"] == place - start].tolist()
            yield StoredScene(pixels, labels, extras)
