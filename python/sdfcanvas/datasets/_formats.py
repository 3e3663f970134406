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
from sdfcanvas._warnings import warn
from sdfcanvas.datasets._dataset import Pixels
from sdfcanvas.datasets._hugging_face import CARD, has_untyped_block, padded, webdataset_card
from sdfcanvas.datasets._plan import Plan
from sdfcanvas.datasets._random import Integers

TASKS = ("detect", "segment", "obb")
# Ultralytics reads classes as float32, which holds no larger ones exactly.
MAX_YOLO_LABEL = 2**24
# More unused classes than this suggest that the labels are ids.
MAX_UNUSED_CLASSES = 10_000


@dataclass(frozen=True)
class Batch:
    places: range
    """Indices into the dataset."""
    scenes: list[int]
    fingerprint: bytes
    """Of the scenes, where the settings do not decide them."""
    classes: list[int]
    """The labels that occur."""
    images: Any
    """From the format's `encode_images`."""
    labels: Any
    """From the format's `encode_labels`."""
    factors: Integers | None


def stem(scene: int) -> str:
    return f"{scene:08}"


def is_scene_file(name: str, pattern: str, settings: dict[str, Any]) -> bool:
    """Whether the name is the pattern, with the stem of one of the dataset's scenes for its star."""
    if not (found := re.fullmatch(pattern.replace("*", "([0-9]{8}|[1-9][0-9]{8,})"), name)):
        return False
    scenes = settings["scenes"]
    place, rest = divmod(int(found[1]) - scenes["start"], scenes["step"])
    return not rest and 0 <= place < scenes["length"]


def compact(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), check_circular=False).encode()


class Format(ABC):
    """Shards are written in any order and by any process. Then one process finishes."""

    FOLDERS: tuple[str, ...] = ()
    """All that the format may have, each after its parent."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.run, self.folder = plan, plan.run, plan.folder
        self.folders = self.FOLDERS

    @staticmethod
    @abstractmethod
    def owns(name: str, settings: dict[str, Any]) -> bool:
        """Whether a dataset with a manifest's settings has a file of this name."""

    def begin(self, first: Batch) -> None:
        """Makes what the shards are written into. The batch shows the types and shapes."""
        for name in self.folders:
            (self.folder.path / name).mkdir(parents=True, exist_ok=True)

    def encode_images(self, images: Pixels) -> Any:
        return _encode_pngs(images.reshape(*images.shape[:3], -1))

    def encode_labels(self, found: Annotations, scenes: list[int]) -> Any:
        return found.to_coco()["annotations"]

    @abstractmethod
    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        """Writes the shard's own files, and to `records` whatever `finish` needs. Returns the size of the former."""

    @abstractmethod
    def stored_size(self, shard: int) -> int:
        """The size that the shard's own files have now."""

    @abstractmethod
    def finish(self, labels: list[int]) -> None:
        """Writes the files that describe the whole dataset. It may be interrupted and run again."""

    def open_records(self) -> Iterator[BinaryIO]:
        for shard in self.plan.shards:
            with self.folder.records(shard).open("rb") as records:
                yield records

    def put_images(self, folder: str, batch: Batch) -> int:
        return self.run.put(zip([f"{folder}/{stem(scene)}.png" for scene in batch.scenes], batch.images))

    def size_of(self, names: Iterable[str]) -> int:
        return sum(os.path.getsize(os.path.join(self.folder.path, name)) for name in names)

    def size_of_images(self, folder: str, shard: int) -> int:
        return self.size_of(f"{folder}/{stem(scene)}.png" for scene in self.plan.scenes(self.plan.places(shard)))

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
    FOLDERS = ("images",)

    @staticmethod
    def owns(name: str, settings: dict[str, Any]) -> bool:
        return name == "annotations.json" or is_scene_file(name, r"images/*\.png", settings)

    def encode_labels(self, found: Annotations, scenes: list[int]) -> bytes:
        """One object to a line. Ids run through all the shards, so `finish` gives them."""
        return found._coco_lines(scenes, "rle", None, False).encode()

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size = 0
        for batch in batches:
            size += self.put_images("images", batch)
            records.write(batch.labels)
        return size

    def stored_size(self, shard: int) -> int:
        return self.size_of_images("images", shard)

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
        with self.run.creating("annotations.json") as file:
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
    FOLDERS = ("images", "images/train", "images/val", "labels", "labels/train", "labels/val")

    @staticmethod
    def owns(name: str, settings: dict[str, Any]) -> bool:
        patterns = (r"images/(?:train|val)/*\.png", r"labels/(?:train|val)/*\.txt")
        return name == "data.yaml" or any(is_scene_file(name, pattern, settings) for pattern in patterns)

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        length, share = len(plan.data), plan.options["validation"]
        held_out = min(max(round(length * share), 1), length - 1) if share else 0
        self.training = length - held_out
        self.splits = ("train", "val") if held_out else ("train",)
        self.folders = tuple(f"{kind}/{split}" for kind in ("images", "labels") for split in self.splits)

    def encode_labels(self, found: Annotations, scenes: list[int]) -> list[str]:
        if (large := np.flatnonzero(found.label > MAX_YOLO_LABEL)).size:
            raise ValueError(
                f"label {found.label[large[0]]}, in scene {scenes[found.image[large[0]]]}, is more than YOLO's largest "
                f"class, {MAX_YOLO_LABEL}; number the classes from 0, and pass ids as key="
            )
        return found.to_yolo(self.plan.options["task"])

    def stems(self, places: range) -> list[str]:
        """Each with its split."""
        return [
            f"{'train' if place < self.training else 'val'}/{stem(scene)}"
            for place, scene in zip(places, self.plan.scenes(places))
        ]

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size = 0
        for batch in batches:
            names = self.stems(batch.places)
            # Labels go first, since an image without its file would pass for one with no objects.
            size += self.run.put((f"labels/{name}.txt", text.encode()) for name, text in zip(names, batch.labels))
            size += self.run.put((f"images/{name}.png", png) for name, png in zip(names, batch.images))
        return size

    def stored_size(self, shard: int) -> int:
        names = self.stems(self.plan.places(shard))
        return self.size_of(file for name in names for file in (f"labels/{name}.txt", f"images/{name}.png"))

    def finish(self, labels: list[int]) -> None:
        largest = max(labels, default=0)
        if largest + 1 - len(labels) > MAX_UNUSED_CLASSES:
            warn(
                f"label {largest} makes data.yaml list {largest + 1:,} classes, of which {len(labels):,} occur, and a "
                "model gets an output for each; number the classes from 0, and pass ids as key="
            )
        with self.run.creating("data.yaml") as file:
            # With no `path`, Ultralytics looks beside this file, so the folder can be moved.
            file.write(f"train: images/train\nval: images/{self.splits[-1]}\nnames:\n".encode())
            file.writelines(f"  {label}: {yaml_text(self.plan.name(label))}\n".encode() for label in range(largest + 1))


class ImageFolder(Format):
    FOLDERS = ("train",)

    @staticmethod
    def owns(name: str, settings: dict[str, Any]) -> bool:
        return name == "train/metadata.jsonl" or is_scene_file(name, r"train/*\.png", settings)

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        names = plan.data.names
        if names and all(re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:Z+-]+)?", name) for name in names):
            raise ValueError(
                f"Hugging Face would turn names such as {names[0]!r} into dates; "
                "add a word to them, or use another format"
            )

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size = 0
        for batch in batches:
            size += self.put_images("train", batch)
            for scene, row in zip(batch.scenes, self.descriptions(batch)):
                records.write(compact({"file_name": f"{stem(scene)}.png", **row}) + b"\n")
        return size

    def stored_size(self, shard: int) -> int:
        return self.size_of_images("train", shard)

    def finish(self, labels: list[int]) -> None:
        def rows() -> Iterator[bytes]:
            return (row for records in self.open_records() for row in records)

        is_at_risk = has_untyped_block(rows())
        is_mended = is_at_risk and not has_untyped_block(padded(rows()))
        if is_at_risk and not is_mended:
            warn(
                "so many images in a row have no objects that Hugging Face may fail to infer the types in "
                'metadata.jsonl; the format "webdataset" declares them'
            )
        with self.run.creating("train/metadata.jsonl") as file:
            file.writelines(padded(rows()) if is_mended else rows())


class WebDataset(Format):
    @staticmethod
    def archive(shard: int) -> str:
        # Unless the shards are named for a split, Hugging Face takes the manifest for one of them.
        return f"train-{shard:06}.tar"

    @staticmethod
    def owns(name: str, settings: dict[str, Any]) -> bool:
        if found := re.fullmatch(r"train-([0-9]{6}|[1-9][0-9]{6,})\.tar", name):
            return bool(int(found[1]) * settings["shard_size"] < settings["scenes"]["length"])
        return name == CARD

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        with self.run.creating(self.archive(shard)) as file:
            with tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT) as archive:
                for batch in batches:
                    for scene, png, row in zip(batch.scenes, batch.images, self.descriptions(batch)):
                        for suffix, content in (("png", png), ("json", compact(row))):
                            member = tarfile.TarInfo(f"{stem(scene)}.{suffix}")
                            member.size = len(content)
                            archive.addfile(member, io.BytesIO(content))
            return file.tell()

    def stored_size(self, shard: int) -> int:
        return self.size_of([self.archive(shard)])

    def finish(self, labels: list[int]) -> None:
        has_factors = self.plan.data._factors(np.zeros(0, np.int64)) is not None
        self.run.put([(CARD, webdataset_card(has_factors=has_factors))])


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

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        # For each array, the size of its header and that of one image's row.
        self.sizes: dict[str, tuple[int, int]] = {}

    @staticmethod
    def owns(name: str, settings: dict[str, Any]) -> bool:
        has_factors = settings["type"] == "Sprites"
        return name in ("images.npy", "instances.npy", "objects.npy") or (has_factors and name == "factors.npy")

    @staticmethod
    def arrays(batch: Batch) -> dict[str, NDArray[Any]]:
        factors = {} if batch.factors is None else {"factors.npy": batch.factors}
        return {"images.npy": batch.images, "instances.npy": batch.labels[0], **factors}

    def begin(self, first: Batch) -> None:
        for name, rows in self.arrays(first).items():
            array, final = self.folder.unfinished / name, self.folder.path / name
            if final.exists():
                # The last run was stopped while it finished.
                self.run.move(final, array)
            elif not array.exists():
                with self.run.creating(array):
                    pass
            header = npy_header(rows.dtype, (len(self.plan.data), *rows.shape[1:]))
            self.run.fill(array, 0, header)
            self.sizes[name] = len(header), rows[0].nbytes

    def encode_images(self, images: Pixels) -> Pixels:
        return images

    def encode_labels(self, found: Annotations, scenes: list[int]) -> tuple[NDArray[np.int32], NDArray[np.void]]:
        objects = np.empty(len(found), OBJECT_ROW)
        for field in OBJECT_ROW.names or ():
            objects[field] = getattr(found, field)
        return found.instances, objects

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size = 0
        for batch in batches:
            for name, rows in self.arrays(batch).items():
                header, row = self.sizes[name]
                content = np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data
                self.run.fill(self.folder.unfinished / name, header + batch.places.start * row, content)
                size += len(content)
            objects = batch.labels[1]
            objects["image"] += batch.places.start
            records.write(objects.tobytes())
        return size

    def stored_size(self, shard: int) -> int:
        places, size = self.plan.places(shard), 0
        for name, (header, row) in self.sizes.items():
            end = min((self.folder.unfinished / name).stat().st_size, header + places.stop * row)
            size += max(0, end - header - places.start * row)
        return size

    def finish(self, labels: list[int]) -> None:
        size = sum(self.folder.records(shard).stat().st_size for shard in self.plan.shards)
        with self.run.creating("objects.npy") as file:
            file.write(npy_header(OBJECT_ROW, (size // OBJECT_ROW.itemsize,)))
            for records in self.open_records():
                shutil.copyfileobj(records, file)
        for name in self.sizes:
            os.replace(self.folder.unfinished / name, self.folder.path / name)


FORMATS: dict[str, type[Format]] = {
    "coco": Coco,
    "yolo": Yolo,
    "imagefolder": ImageFolder,
    "webdataset": WebDataset,
    "npy": Npy,
}
