"""The formats with a JSON row for each image: Hugging Face's image folder, and WebDataset."""

import io
import json
import re
import tarfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations
from sdfcanvas._warnings import warn
from sdfcanvas.datasets._base.extras import Extras, as_array, named
from sdfcanvas.datasets._write.formats.base import (
    UNREADABLE,
    Batch,
    Settings,
    StoredScene,
    compact,
    is_scene_file,
    split_names,
    stem,
)
from sdfcanvas.datasets._write.formats.conditions import Condition
from sdfcanvas.datasets._write.formats.hugging_face import (
    CARD,
    has_objects,
    has_untyped_block,
    has_values,
    is_date,
    padded,
    webdataset_card,
)
from sdfcanvas.datasets._write.formats.json_lines import condition_of_rows, shards_of_rows
from sdfcanvas.datasets._write.formats.pictures import PngFormat, Reader, scene_suffixes
from sdfcanvas.datasets._write.planning.plan import Plan

# If a shard of this many rows has only dates under a key, there is no need to write the rest to find out.
TELLING_ROWS = 32


class RowFormat(PngFormat):
    """Its reader makes a table of the rows, so all have the same keys and types."""

    has_same_extras = True
    holds_clips = True

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.columns = ["bbox", "category", "name", "area", "segmentation"]
        self.columns += ["keypoints"] * bool(self.schema.keypoint_names) + ["key"] * plan.source.has_keys
        for key, column in self.schema.columns.items():
            if self.is_taken(key):
                raise self.refusal(key, f"uses a key that the format {self.name!r} reserves; rename it")
            if column.dtype == np.uint64 and not column.is_large:
                raise self.refusal(key, "is uint64, which Hugging Face does not read from JSON; convert it to int64")

    def is_taken(self, key: str) -> bool:
        return key == "objects" and self.plan.has_objects

    def arrays(self, extras: Extras, scene: int) -> dict[str, NDArray[Any]]:
        return self.schema.conformed(extras, scene, self.name, same_shapes=False)

    def encode_labels(self, found: Annotations, scenes: list[int]) -> list[dict[str, list[Any]]]:
        """For each image, its objects as columns, the way Hugging Face's detection datasets have them."""
        rows: list[dict[str, list[Any]]] = [{column: [] for column in self.columns} for _ in scenes]
        segmentation, min_area = self.settings.get("segmentation", "rle"), self.settings.get("min_area")
        for one in found.to_coco(segmentation=segmentation, min_area=min_area)["annotations"]:
            label = one["category_id"] - 1
            one.update(category=label, name=self.plan.name(label), key=one.get("key", 0))
            for column, values in rows[one["image_id"]].items():
                values.append(one[column])
        return rows

    def rows(self, batch: Batch) -> Iterator[dict[str, Any]]:
        for index, (scene, extras) in enumerate(zip(batch.scenes, batch.extras)):
            row: dict[str, Any] = {"image_id": scene}
            if batch.labels is not None:
                row["objects"] = batch.labels[index]
            if batch.factors is not None:
                row["factors"] = batch.factors[index].tolist()
            yield row | extras.values

    def read_row(self, place: int, scene: int, line: bytes | None, read: Reader | None = None) -> StoredScene:
        labels = extras = None
        with suppress(*UNREADABLE):
            row = json.loads(line or b"")
            extras = {key: row[key] for key in self.schema.columns if key in row}
            labels = list(row["objects"]["category"])
        return self.read_scene(place, scene, labels, extras, read)


class ImageFolder(RowFormat):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        names = plan.settings["names"]
        if names and plan.has_objects and all(map(is_date, names)):
            raise ValueError(
                f"Hugging Face would turn class names such as {names[0]!r} into dates; add a word to them, or use "
                "another format"
            )

    @staticmethod
    def folders(settings: Settings) -> list[str]:
        return split_names(settings)

    @staticmethod
    def owns(name: str, settings: Settings) -> bool:
        splits = split_names(settings)
        is_metadata = any(name == f"{split}/metadata.jsonl" for split in splits)
        return is_metadata or is_scene_file(name, splits, scene_suffixes(settings), settings)

    def summaries(self, split: str) -> list[str]:
        return [f"{split}/metadata.jsonl"]

    def is_taken(self, key: str) -> bool:
        """The reader opens the files that some keys name, and gives each picture a column."""
        pictures = [suffix.removesuffix("png").removesuffix(".") or "image" for suffix in self.pictures]
        return super().is_taken(key) or key in pictures or bool(re.fullmatch("(.*_)?file_names?", key, re.DOTALL))

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size, with_text, has_text = 0, [], bool(self.schema.texts)
        keys = {suffix.removesuffix("png").replace(".", "_") + "file_name": suffix for suffix in self.pictures}
        for batch in batches:
            size += self.run.put(self.loose_files(batch))
            for scene, row in zip(batch.scenes, self.rows(batch)):
                line = compact({key: f"{stem(scene)}.{suffix}" for key, suffix in keys.items()} | row) + b"\n"
                records.write(line)
                if has_text:
                    with_text.append(line)
        if len(with_text) >= TELLING_ROWS:
            self.refuse_dates(with_text)
        return size

    def refuse_dates(self, lines: Iterable[bytes]) -> None:
        """Arrow reads a column of text as times, unless one of its values is not a date."""
        suspects = set(self.schema.texts)
        first_date: dict[str, tuple[int, str]] = {}
        for line in lines:
            if not suspects:
                return
            row = json.loads(line)
            for key in list(suspects):
                if not all(map(is_date, texts := as_array(row[key]).ravel().tolist())):
                    suspects.remove(key)
                elif texts:
                    first_date.setdefault(key, (row["image_id"], texts[0]))
        for key in sorted(suspects & first_date.keys()):
            scene, text = first_date[key]
            raise ValueError(
                f"{named(key, scene)} is {text!r}, and Hugging Face would convert this column of text to dates; add a "
                "word to the values, or use the format 'webdataset'"
            )

    def finish(self, labels: list[int]) -> None:
        is_at_risk, is_padded = {}, {}
        for split, shards in self.plan.shards_of.items():
            self.refuse_dates(self.record_lines(shards))
            is_at_risk[split] = self.plan.has_objects and has_untyped_block(self.record_lines(shards))
            is_padded[split] = is_at_risk[split] and not has_untyped_block(padded(self.record_lines(shards)))

        def rows(split: str) -> Iterator[bytes]:
            lines = self.record_lines(self.plan.shards_of[split])
            return padded(lines) if is_padded[split] else lines

        def check(what: str, is_typed: Callable[[bytes], bool], has_gap: bool) -> None:
            if has_gap or len({any(map(is_typed, rows(split))) for split in is_padded}) > 1:
                warn(
                    f"so many consecutive images have no {what} that Hugging Face may fail to infer the column types "
                    "of metadata.jsonl; use the format 'webdataset', which declares the types"
                )

        if self.plan.has_objects:
            check("objects", has_objects, is_at_risk != is_padded)
        for key, column in self.schema.columns.items():
            if column.shape and not column.is_large:
                is_typed = has_values(key)
                check(
                    f"values under {key!r}", is_typed, any(has_untyped_block(rows(one), is_typed) for one in is_padded)
                )
        for split in is_padded:
            with self.run.creating(f"{split}/metadata.jsonl") as file:
                file.writelines(rows(split))

    def condition(self, name: str) -> Condition:
        if not name.endswith(".jsonl"):
            return super().condition(name)
        return condition_of_rows(self.folder.path / name, self.plan.splits[name.partition("/")[0]], self.plan)

    def recover_records(self, split: str) -> Iterator[bytes]:
        return shards_of_rows(self.folder.path / self.summaries(split)[0], 0, self.plan, split)

    def read_shard(self, shard: int, records: bytes | None, places: range) -> Iterator[StoredScene]:
        lines = dict(zip(self.plan.places(shard), (records or b"").splitlines()))
        for place, scene in zip(places, self.plan.scenes(places)):
            yield self.read_row(place, scene, lines.get(place))


class WebDataset(RowFormat):
    @staticmethod
    def folders(settings: Settings) -> list[str]:
        return []

    @staticmethod
    def owns(name: str, settings: Settings) -> bool:
        if found := re.fullmatch(r"([a-z]+)-([0-9]{6}|[1-9][0-9]{6,})\.tar", name):
            sizes = settings.get("splits", {"train": settings["scenes"]["length"]})
            return bool(int(found[2]) * settings["shard_size"] < sizes.get(found[1], 0))
        return name == CARD

    def archive(self, shard: int) -> str:
        # Unless the shards are named for a split, Hugging Face takes the manifest for one of them.
        split = self.plan.split(shard)
        return f"{split}-{self.plan.shards_of[split].index(shard):06}.tar"

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        with self.run.creating(self.archive(shard)) as file:
            with tarfile.open(fileobj=file, mode="w", format=tarfile.USTAR_FORMAT, encoding="utf-8") as archive:
                for batch in batches:
                    for scene, files, row in zip(batch.scenes, self.scene_files(batch), self.rows(batch)):
                        for name, content in (*files, (f"{stem(scene)}.json", compact(row))):
                            member = tarfile.TarInfo(name)
                            member.size = len(content)
                            archive.addfile(member, io.BytesIO(content))
            return file.tell()

    def shard_files(self, shard: int) -> Iterator[str]:
        yield self.archive(shard)

    def descriptions(self) -> list[str]:
        return [CARD]

    def finish(self, labels: list[int]) -> None:
        card = webdataset_card(
            pictures=self.pictures,
            objects=self.columns if self.plan.has_objects else [],
            has_polygons="segmentation" in self.settings,
            has_factors=self.schema.has_factors,
            extras=self.schema.columns,
        )
        self.run.put([(CARD, card)])

    def loose_files(self, batch: Batch) -> Iterator[tuple[str, bytes]]:
        return iter(())

    def samples(self, shard: int) -> Generator[tuple[str, dict[str, bytes]], None, None]:
        """The stem and the files of each sample of an archive, as far as it can be read."""
        with suppress(*UNREADABLE), tarfile.open(self.folder.path / self.archive(shard)) as archive:
            for name, members in groupby(archive, lambda member: member.name.partition(".")[0]):
                yield name, {member.name: file.read() for member in members if (file := archive.extractfile(member))}

    def read_shard(self, shard: int, records: bytes | None, places: range) -> Iterator[StoredScene]:
        with closing(self.samples(shard)) as samples:
            for place, scene in zip(places, self.plan.scenes(places)):
                files = next((files for name, files in samples if name == stem(scene)), {})
                yield self.read_row(place, scene, files.get(f"{stem(scene)}.json"), files.__getitem__)
