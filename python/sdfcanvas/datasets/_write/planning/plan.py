"""How a dataset is cut into shards, and those into the batches that are in memory at one time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sdfcanvas.datasets._base.random import shuffled
from sdfcanvas.datasets._base.source import Source
from sdfcanvas.datasets._base.splits import stretches
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.run import Run
from sdfcanvas.datasets._write.planning.schema import Schema


@dataclass(frozen=True)
class Plan:
    source: Source
    run: Run
    engine: str
    batch_size: int
    schema: Schema
    settings: dict[str, Any]
    """As the manifest holds them."""

    @property
    def folder(self) -> Folder:
        return self.run.folder

    @property
    def length(self) -> int:
        return len(self.source.scenes)

    @property
    def frames(self) -> int:
        return int(self.settings.get("frames", 1))

    @property
    def has_objects(self) -> bool:
        return "objects" not in self.settings

    @cached_property
    def splits(self) -> dict[str, range]:
        """Each split's range of places. Without `splits=`, everything is in "train"."""
        return stretches(self.settings.get("splits", {"train": self.length}))

    @cached_property
    def shards_of(self) -> dict[str, range]:
        """Each split has shards of its own."""
        size = self.settings["shard_size"]
        return stretches({split: -(-len(places) // size) for split, places in self.splits.items()})

    @property
    def shards(self) -> range:
        return range(sum(map(len, self.shards_of.values())))

    def split(self, shard: int) -> str:
        return next(split for split, shards in self.shards_of.items() if shard in shards)

    def places(self, shard: int) -> range:
        """Where a shard's images come in the order of writing."""
        split, size = self.split(shard), self.settings["shard_size"]
        return self.splits[split][self.shards_of[split].index(shard) * size :][:size]

    def scenes(self, places: range) -> list[int]:
        """The numbers of the scenes at these places."""
        indices = np.arange(places.start, places.stop, dtype=np.int64)
        if (seed := self.settings.get("split_seed")) is not None:
            indices = shuffled(indices, self.length, seed)
        return list((self.source.scenes.start + self.source.scenes.step * indices).tolist())

    def batches(self, shard: int) -> list[range]:
        places = self.places(shard)
        return [places[start : start + self.batch_size] for start in range(0, len(places), self.batch_size)]

    def name(self, label: int) -> str:
        return str(names[label] if (names := self.settings["names"]) else label)
