"""Ultralytics YOLO: a label file for each image, and `data.yaml`."""

import re
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np

from sdfcanvas._native import Annotations
from sdfcanvas._warnings import warn
from sdfcanvas.datasets._formats.base import Batch, Format, is_scene_file, stem
from sdfcanvas.datasets._plan import Plan

TASKS = ("detect", "segment", "obb")
# Ultralytics reads classes as float32, which holds no larger ones exactly.
MAX_YOLO_LABEL = 2**24
# More unused classes than this suggest that the labels are ids.
MAX_UNUSED_CLASSES = 10_000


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
