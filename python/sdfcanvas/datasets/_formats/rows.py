"""The formats with a JSON row for each image: Hugging Face's image folder, and WebDataset."""

import io
import re
import tarfile
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np

from sdfcanvas._warnings import warn
from sdfcanvas.datasets._formats.base import Batch, Format, compact, is_scene_file, stem
from sdfcanvas.datasets._formats.hugging_face import CARD, has_untyped_block, padded, webdataset_card
from sdfcanvas.datasets._plan import Plan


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
