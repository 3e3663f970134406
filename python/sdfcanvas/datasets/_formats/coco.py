"""COCO: images, and one JSON file of annotations."""

from collections.abc import Iterable
from typing import Any, BinaryIO

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._formats.base import Batch, Format, compact, is_scene_file, stem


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
