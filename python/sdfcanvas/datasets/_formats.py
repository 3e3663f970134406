"""The layouts on disk."""

import io
import json
import os
import re
import shutil
import tarfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations, _encode_pngs
from sdfcanvas.datasets._dataset import Pixels
from sdfcanvas.datasets._plan import Plan
from sdfcanvas.datasets._random import Integers

TASKS = ("detect", "segment", "obb")


@dataclass(frozen=True)
class Batch:
    places: range
    """Indices into the dataset."""
    scenes: list[int]
    classes: list[int]
    """The labels that occur."""
    images: Any
    """From the format's `encode_images`."""
    labels: Any
    """From the format's `encode_labels`."""
    factors: Integers | None


def stem(scene: int) -> str:
    return f"{scene:08}"


def compact(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), check_circular=False).encode()


class Format(ABC):
    """Shards are written in any order and by any process. Then one process finishes."""

    folders: tuple[str, ...] = ()

    def __init__(self, plan: Plan) -> None:
        self.plan, self.folder = plan, plan.folder

    def encode_images(self, images: Pixels) -> Any:
        return _encode_pngs(images.reshape(*images.shape[:3], -1))

    def encode_labels(self, found: Annotations, scenes: list[int]) -> Any:
        return found.to_coco()["annotations"]

    @abstractmethod
    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> None:
        """Writes the shard's own files, and to `records` whatever `finish` needs."""

    @abstractmethod
    def finish(self, labels: list[int]) -> None:
        """Writes the files that describe the whole dataset. It may be interrupted and run again."""

    def open_records(self) -> Iterator[BinaryIO]:
        for shard in self.plan.shards:
            with self.folder.records(shard).open("rb") as records:
                yield records

    def put_images(self, folder: str, batch: Batch) -> None:
        self.folder.put(zip([f"{folder}/{stem(scene)}.png" for scene in batch.scenes], batch.images))

    def descriptions(self, batch: Batch) -> list[dict[str, Any]]:
        """For each image, its objects as columns, the way Hugging Face's detection datasets have them."""
        columns = ("bbox", "category", "name", "area", "segmentation")
        rows: list[dict[str, Any]] = [
            {"image_id": scene, "objects": {column: [] for column in columns}} for scene in batch.scenes
        ]
        for found in batch.labels:
            label, objects = found["category_id"] - 1, rows[found["image_id"]]["objects"]
            values = (found["bbox"], label, self.plan.name(label), found["area"], found["segmentation"])
            for column, value in zip(columns, values):
                objects[column].append(value)
        if batch.factors is not None:
            for row, factors in zip(rows, batch.factors.tolist()):
                row["factors"] = factors
        return rows


class Coco(Format):
    folders = ("images",)

    def encode_labels(self, found: Annotations, scenes: list[int]) -> bytes:
        """One object to a line. Ids run through all the shards, so `finish` gives them."""
        return found._coco_lines(scenes).encode()

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> None:
        for batch in batches:
            self.put_images("images", batch)
            records.write(batch.labels)

    def finish(self, labels: list[int]) -> None:
        width, height = self.plan.size
        lines = (line for records in self.open_records() for line in records)
        sections = {
            b"categories": (compact({"id": label + 1, "name": self.plan.name(label)}) for label in labels),
            b"images": (
                f'{{"id":{scene},"file_name":"{stem(scene)}.png","width":{width},"height":{height}}}'.encode()
                for scene in self.plan.data._scenes
            ),
            b"annotations": (b'{"id":%d,%b' % (number, line[:-1]) for number, line in enumerate(lines, 1)),
        }
        with self.folder.creating("annotations.json") as file:
            file.write(b'{"info":{"description":"Made with sdfcanvas"},"licenses":[]')
            for name, items in sections.items():
                file.write(b',\n"%b":[' % name)
                file.writelines((b",\n" if index else b"\n") + item for index, item in enumerate(items))
                file.write(b"]")
            file.write(b"}\n")


def yaml_text(text: str) -> str:
    """Quoted, or YAML would read "no" and "1" as other types. JSON's surrogate pairs would not do."""
    return '"' + re.sub(r'[^ -~]|["\\]', lambda match: f"\\U{ord(match[0]):08x}", text) + '"'


class Yolo(Format):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        length, share = len(plan.data), plan.options["validation"]
        held_out = min(max(round(length * share), 1), length - 1) if share else 0
        self.training = length - held_out
        self.splits = ("train", "val") if held_out else ("train",)
        self.folders = tuple(f"{kind}/{split}" for kind in ("images", "labels") for split in self.splits)

    def encode_labels(self, found: Annotations, scenes: list[int]) -> list[str]:
        return found.to_yolo(self.plan.options["task"])

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> None:
        for batch in batches:
            names = [
                f"{'train' if place < self.training else 'val'}/{stem(scene)}"
                for place, scene in zip(batch.places, batch.scenes)
            ]
            # Labels go first, since an image without its file would pass for one with no objects.
            self.folder.put((f"labels/{name}.txt", text.encode()) for name, text in zip(names, batch.labels))
            self.folder.put((f"images/{name}.png", png) for name, png in zip(names, batch.images))

    def finish(self, labels: list[int]) -> None:
        # With no `path`, Ultralytics looks beside this file, so the folder can be moved.
        lines = ["train: images/train", f"val: images/{self.splits[-1]}", "names:"]
        lines += [f"  {label}: {yaml_text(self.plan.name(label))}" for label in range(max(labels, default=0) + 1)]
        self.folder.put([("data.yaml", "\n".join([*lines, ""]).encode())])


class ImageFolder(Format):
    folders = ("train",)

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        names = plan.data.names
        if names and all(re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:Z+-]+)?", name) for name in names):
            raise ValueError(
                f"Hugging Face would turn names such as {names[0]!r} into dates; "
                "add a word to them, or use another format"
            )

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> None:
        for batch in batches:
            self.put_images("train", batch)
            for scene, row in zip(batch.scenes, self.descriptions(batch)):
                records.write(compact({"file_name": f"{stem(scene)}.png", **row}) + b"\n")

    def finish(self, labels: list[int]) -> None:
        with self.folder.creating("train/metadata.jsonl") as file:
            for records in self.open_records():
                shutil.copyfileobj(records, file)


class WebDataset(Format):
    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> None:
        # Unless the shards are named for a split, Hugging Face takes the manifest for one of them.
        with (
            self.folder.creating(f"train-{shard:06}.tar") as file,
            tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT) as archive,
        ):
            for batch in batches:
                for scene, png, row in zip(batch.scenes, batch.images, self.descriptions(batch)):
                    for suffix, content in (("png", png), ("json", compact(row))):
                        member = tarfile.TarInfo(f"{stem(scene)}.{suffix}")
                        member.size = len(content)
                        archive.addfile(member, io.BytesIO(content))

    def finish(self, labels: list[int]) -> None:
        """The shards are all there is."""


OBJECT_ROW = np.dtype(
    [
        *[("image", "<i8"), ("id", "<i4"), ("label", "<i4"), ("key", "<i8")],
        *[("area", "<f8"), ("box", "<f8", (4,)), ("centroid", "<f8", (2,))],
        *[("full_area", "<f8"), ("full_box", "<f8", (4,)), ("occlusion", "<f8"), ("truncation", "<f8")],
    ]
)


def npy_header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    header, writer = io.BytesIO(), np.lib.format
    writer.write_array_header_1_0(
        header, {"descr": writer.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


class Npy(Format):
    """Shards fill their own stretches of the large arrays, so the disk never holds those twice."""

    ARRAYS = ("images.npy", "instances.npy", "factors.npy")

    def encode_images(self, images: Pixels) -> Pixels:
        return images

    def encode_labels(self, found: Annotations, scenes: list[int]) -> tuple[NDArray[np.int32], NDArray[np.void]]:
        objects = np.empty(len(found), OBJECT_ROW)
        for field in OBJECT_ROW.names or ():
            objects[field] = getattr(found, field)
        return found.instances, objects

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> None:
        for batch in batches:
            instances, objects = batch.labels
            for name, rows in zip(self.ARRAYS, (batch.images, instances, batch.factors)):
                if rows is not None:
                    self.fill(name, batch.places.start, rows)
            objects["image"] += batch.places.start
            records.write(objects.tobytes())

    def fill(self, name: str, start: int, rows: NDArray[Any]) -> None:
        header = npy_header(rows.dtype, (len(self.plan.data), *rows.shape[1:]))
        # No mode of `open` creates a file without either emptying it or forcing writes to its end.
        with open(
            self.folder.unfinished / name, "r+b", opener=lambda path, flags: os.open(path, flags | os.O_CREAT, 0o666)
        ) as file:
            if start == 0:
                file.write(header)
            file.seek(len(header) + start * rows[0].nbytes)
            file.write(np.ascontiguousarray(rows).data)

    def finish(self, labels: list[int]) -> None:
        size = sum(self.folder.records(shard).stat().st_size for shard in self.plan.shards)
        with self.folder.creating("objects.npy") as file:
            file.write(npy_header(OBJECT_ROW, (size // OBJECT_ROW.itemsize,)))
            for records in self.open_records():
                shutil.copyfileobj(records, file)
        for name in self.ARRAYS:
            if (filled := self.folder.unfinished / name).exists():
                os.replace(filled, self.folder.path / name)


FORMATS: dict[str, type[Format]] = {
    "coco": Coco,
    "yolo": Yolo,
    "imagefolder": ImageFolder,
    "webdataset": WebDataset,
    "npy": Npy,
}
