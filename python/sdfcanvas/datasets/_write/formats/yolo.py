"""Ultralytics YOLO: a label file for each image, and `data.yaml`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations
from sdfcanvas._warnings import warn
from sdfcanvas.datasets._base.extras import Extras, named
from sdfcanvas.datasets._write.formats.base import (
    UNREADABLE,
    Batch,
    Settings,
    StoredScene,
    compact,
    is_scene_file,
    split_names,
    stem,
    yaml_text,
)
from sdfcanvas.datasets._write.formats.conditions import Condition
from sdfcanvas.datasets._write.formats.json_lines import condition_of_rows, shards_of_rows
from sdfcanvas.datasets._write.formats.pictures import PngFormat, scene_suffixes
from sdfcanvas.datasets._write.planning.plan import Plan

TASKS = ("detect", "segment", "obb", "pose")
# Ultralytics reads classes as float32, which holds no larger ones exactly.
MAX_YOLO_LABEL = 2**24
# More unused classes than this suggest that the labels are ids.
MAX_UNUSED_CLASSES = 10_000
DESCRIPTION = "data.yaml"
EXTRAS_FILE = "extras.jsonl"


def within(kind: str, settings: Settings) -> list[str]:
    """The folders of the splits."""
    return [f"{kind}/{split}" for split in split_names(settings)]


class Yolo(PngFormat):
    drops_alpha = True

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        if "train" not in self.plan.splits:
            raise ValueError("the format 'yolo' needs a split named 'train' with at least one image; add it to splits")
        if self.settings["task"] == "pose" and not self.schema.keypoint_names:
            advice = "use a Generated dataset with objects=True, and draw its shapes with keypoints="
            if "build" in plan.source.user_code and plan.has_objects:
                advice = "draw shapes with keypoints=, or if only later scenes do, pass keypoint_names= to the dataset"
            raise ValueError(f"the task 'pose' needs keypoints, and the first scenes have none; {advice}")

    @staticmethod
    def folders(settings: Settings) -> list[str]:
        # Ultralytics would read old labels with new pictures, so that folder counts even without objects.
        return [folder for kind in ("images", "labels") for folder in (kind, *within(kind, settings))]

    @staticmethod
    def owns(name: str, settings: Settings) -> bool:
        return (
            name == DESCRIPTION
            or (name == EXTRAS_FILE and "extras" in settings)
            or is_scene_file(name, within("images", settings), scene_suffixes(settings), settings)
            or (settings.get("objects", True) and is_scene_file(name, within("labels", settings), ["txt"], settings))
        )

    def begin(self, first: Batch) -> None:
        for kind in ("images", "labels") if self.plan.has_objects else ("images",):
            for split in self.plan.splits:
                (self.folder.path / kind / split).mkdir(parents=True, exist_ok=True)

    def image_folder(self, place: int) -> str:
        return f"images/{self.split_at(place)}"

    def label_file(self, place: int, scene: int) -> str:
        return f"labels/{self.split_at(place)}/{stem(scene)}.txt"

    def label_files(self, places: range) -> list[str]:
        scenes = self.plan.scenes(places) if self.plan.has_objects else ()
        return list(map(self.label_file, places, scenes))

    def encode_labels(self, found: Annotations, scenes: list[int]) -> list[str]:
        if (large := np.flatnonzero(found.label > MAX_YOLO_LABEL)).size:
            raise ValueError(
                f"label {found.label[large[0]]}, in scene {scenes[found.image[large[0]]]}, is more than YOLO's largest "
                f"class, {MAX_YOLO_LABEL}; number the classes from 0, and pass ids as key="
            )
        return found.to_yolo(self.settings["task"], min_area=self.settings.get("min_area"))

    def arrays(self, extras: Extras, scene: int) -> dict[str, NDArray[Any]]:
        if not self.schema.columns:
            raise ValueError(
                f"{named(next(iter(extras)), scene)} cannot be stored: the first scenes have no extras, so "
                f"{EXTRAS_FILE} is not written; return at least one extra for every scene"
            )
        return super().arrays(extras, scene)

    def loose_files(self, batch: Batch) -> Iterator[tuple[str, bytes]]:
        # Labels go first, since an image without its file would pass for one with no objects.
        yield from zip(self.label_files(batch.places), map(str.encode, batch.labels or ()))
        yield from super().loose_files(batch)

    def record_of(self, batch: Batch) -> Iterator[bytes]:
        if self.schema.columns:
            for place, scene, extras in zip(batch.places, batch.scenes, batch.extras):
                name = f"{self.image_folder(place)}/{stem(scene)}.png"
                yield compact({"image_id": scene, "file_name": name, "extras": extras.values}) + b"\n"

    def shard_files(self, shard: int) -> Iterator[str]:
        yield from super().shard_files(shard)
        yield from self.label_files(self.plan.places(shard))

    def summaries(self, split: str) -> list[str]:
        return [EXTRAS_FILE] if self.schema.columns else []

    def descriptions(self) -> list[str]:
        return [DESCRIPTION]

    def description(self, classes: range) -> Iterator[str]:
        """The lines of `data.yaml`. With no `path`, Ultralytics looks beside that file, so the folder can be moved."""
        yield "train: images/train"
        # Ultralytics needs one.
        yield f"val: images/{'val' if 'val' in self.plan.splits else 'train'}"
        if "test" in self.plan.splits:
            yield "test: images/test"
        yield "names:"
        yield from (f"  {label}: {yaml_text(self.plan.name(label))}" for label in classes)
        if self.settings["task"] == "pose":
            yield f"kpt_shape: [{len(self.schema.keypoint_names)}, 3]"
            yield "kpt_names:"
            names = ", ".join(map(yaml_text, self.schema.keypoint_names))
            yield from (f"  {label}: [{names}]" for label in classes)

    def finish(self, labels: list[int]) -> None:
        largest = max(labels, default=0)
        if largest + 1 - len(labels) > MAX_UNUSED_CLASSES:
            warn(
                f"label {largest} makes data.yaml list {largest + 1:,} classes, of which only {len(labels):,} occur, "
                "and a model needs an output for each; number the classes from 0, and pass ids as key="
            )
        if self.schema.columns:
            with self.run.creating(EXTRAS_FILE) as file:
                file.writelines(self.record_lines(self.plan.shards))
        with self.run.creating(DESCRIPTION) as file:
            file.writelines(f"{line}\n".encode() for line in self.description(range(largest + 1)))

    def caches(self) -> Iterator[Path]:
        """Ultralytics keeps each split's labels, and if asked, each decoded image."""
        return chain(self.folder.path.glob("labels/*.cache"), self.folder.path.glob(f"images/*/{'[0-9]' * 8}.npy"))

    def condition(self, name: str) -> Condition:
        file = self.folder.path / name
        if name == EXTRAS_FILE:
            return condition_of_rows(file, range(self.plan.length), self.plan)
        if name != DESCRIPTION:
            return super().condition(name)
        text = file.read_bytes()
        classes = len(self.settings["names"] or ()) or max(len(re.findall(rb'^  \d+: "', text, re.MULTILINE)), 1)
        # One more class shows a cut in the middle of a name.
        own = [
            self.description(range(count))
            for count in ([classes] if self.settings["names"] else [classes, classes + 1])
        ]
        texts = ["".join(f"{line}\n" for line in lines).encode() for lines in own]
        if text == texts[0]:
            return "whole"
        return "lost" if any(whole.startswith(text.rstrip(b"\0")) for whole in texts) else "edited"

    def recover_records(self, split: str) -> Iterator[bytes]:
        if not self.schema.columns:
            return super().recover_records(split)
        return shards_of_rows(self.folder.path / EXTRAS_FILE, self.plan.splits[split].start, self.plan, split)

    def read_shard(self, shard: int, records: bytes | None, places: range) -> Iterator[StoredScene]:
        rows = {row["image_id"]: row["extras"] for row in map(json.loads, (records or b"").splitlines())}
        for place, scene in zip(places, self.plan.scenes(places)):
            labels = None
            with suppress(*UNREADABLE):
                text = (self.folder.path / self.label_file(place, scene)).read_bytes()
                labels = [int(line.split()[0]) for line in text.splitlines()]
            yield self.read_scene(place, scene, labels, rows.get(scene))
