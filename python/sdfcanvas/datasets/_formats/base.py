"""What the layouts share."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from sdfcanvas._native import Annotations, _encode_pngs
from sdfcanvas.datasets._dataset import Pixels
from sdfcanvas.datasets._plan import Plan
from sdfcanvas.datasets._random import Integers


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
