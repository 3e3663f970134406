"""COCO: images, and a JSON file of annotations for each split."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._write.formats.base import (
    Batch,
    Settings,
    StoredScene,
    compact,
    is_scene_file,
    split_names,
    stem,
)
from sdfcanvas.datasets._write.formats.conditions import Condition, ends
from sdfcanvas.datasets._write.formats.pictures import PngFormat, scene_suffixes

# A line of the records is an object without its start, or this mark, a scene's number and its extras.
EXTRAS = b"extras "
START, END = b'{"info":{"description":"Made with sdfcanvas"},"licenses":[]', b"}\n"


def annotation_file(split: str, settings: Settings) -> str:
    return f"annotations/instances_{split}.json" if "splits" in settings else "annotations.json"


def image_folder(split: str, settings: Settings) -> str:
    return f"images/{split}" if "splits" in settings else "images"


def section(file: Path, name: bytes) -> Iterator[bytes]:
    """The items of one of the lists that `finish` writes. The file may be huge."""
    with file.open("rb") as lines:
        if b'"%b":[\n' % name in lines:
            for line in lines:
                if not line.endswith(b"},\n"):
                    yield line[: line.rindex(b"]")]
                    return
                yield line[:-2]


def scene_of(record: bytes) -> int:
    return int(record[len(b'"image_id":') : record.index(b",")])


class Coco(PngFormat):
    drops_alpha = True

    @staticmethod
    def folders(settings: Settings) -> list[str]:
        if "splits" not in settings:
            return ["images"]
        return ["annotations", "images", *(image_folder(split, settings) for split in settings["splits"])]

    @staticmethod
    def owns(name: str, settings: Settings) -> bool:
        return any(
            name == annotation_file(split, settings)
            or is_scene_file(name, [image_folder(split, settings)], scene_suffixes(settings), settings)
            for split in split_names(settings)
        )

    def image_folder(self, place: int) -> str:
        return image_folder(self.split_at(place), self.settings)

    def summaries(self, split: str) -> list[str]:
        return [annotation_file(split, self.settings)]

    def encode_labels(self, found: Annotations, scenes: list[int]) -> bytes:
        """One object to a line. Ids run through all the shards, so `finish` gives them."""
        segmentation, min_area = self.settings.get("segmentation", "rle"), self.settings.get("min_area")
        return found._coco_lines(scenes, segmentation, min_area, self.schema.has_keys).encode()

    def record_of(self, batch: Batch) -> Iterator[bytes]:
        yield batch.labels or b""
        for scene, extras in zip(batch.scenes, batch.extras):
            if extras.values:
                yield b"%b%d %b\n" % (EXTRAS, scene, compact(extras.values))

    def category(self, label: int) -> bytes:
        found: dict[str, Any] = {"id": label + 1, "name": self.plan.name(label)}
        if self.schema.keypoint_names:
            found |= {"keypoints": self.schema.keypoint_names, "skeleton": []}
        return compact(found)

    def images(self, shard: int) -> Iterator[bytes]:
        marked = (line[:-1].split(b" ", 2) for line in self.record_lines([shard]) if line.startswith(EXTRAS))
        extras = {int(scene): b',"extras":' + values for _, scene, values in marked}
        width, height = self.settings["size"]
        for scene in self.plan.scenes(self.plan.places(shard)):
            fields = f'"id":{scene},"file_name":"{stem(scene)}.png","width":{width},"height":{height}'
            yield b"{%b%b}" % (fields.encode(), extras.get(scene, b""))

    def finish(self, labels: list[int]) -> None:
        for split, shards in self.plan.shards_of.items():
            objects = (line for line in self.record_lines(shards) if not line.startswith(EXTRAS))
            sections = {
                b"categories": map(self.category, labels if self.plan.has_objects else []),
                b"images": (image for shard in shards for image in self.images(shard)),
                b"annotations": (b'{"id":%d,%b' % (number, line[:-1]) for number, line in enumerate(objects, 1)),
            }
            with self.run.creating(annotation_file(split, self.settings)) as file:
                file.write(START)
                for name, items in sections.items():
                    file.write(b',\n"%b":[' % name)
                    file.writelines((b",\n" if index else b"\n") + item for index, item in enumerate(items))
                    file.write(b"]")
                file.write(END)

    def condition(self, name: str) -> Condition:
        if not name.endswith(".json"):
            return super().condition(name)
        start, end = ends(self.folder.path / name, len(START) + 2)
        if start == START + b",\n":
            return "whole" if end.rstrip(b"\n").endswith(b"]}") and end.endswith(b"\n") else "lost"
        return "edited" if end.rstrip().endswith(b"}") and not START.startswith(start) else "lost"

    def recover_records(self, split: str) -> Iterator[bytes]:
        file = self.folder.path / annotation_file(split, self.settings)
        images, objects = section(file, b"images"), (line.split(b",", 1)[1] for line in section(file, b"annotations"))
        waiting = next(objects, None)
        for shard in self.plan.shards_of[split]:
            scenes, lines = self.plan.scenes(self.plan.places(shard)), []
            own = set(scenes)
            while waiting and scene_of(waiting) in own:
                lines.append(waiting + b"\n")
                waiting = next(objects, None)
            for scene, image in zip(scenes, images):
                if extras := image.partition(b',"extras":')[2]:
                    lines.append(b"%b%d %b\n" % (EXTRAS, scene, extras[:-1]))
            yield b"".join(lines)

    def read_shard(self, shard: int, records: bytes | None, places: range) -> Iterator[StoredScene]:
        labels, extras = defaultdict[int, list[int]](list), {}
        for line in (records or b"").splitlines():
            if line.startswith(EXTRAS):
                _, number, values = line.split(b" ", 2)
                extras[int(number)] = json.loads(values)
            elif found := re.match(rb'"image_id":(\d+),"category_id":(\d+)', line):
                labels[int(found[1])].append(int(found[2]) - 1)
        for place, scene in zip(places, self.plan.scenes(places)):
            known = (None, None) if records is None else (labels[scene], extras.get(scene, {}))
            yield self.read_scene(place, scene, *known)
