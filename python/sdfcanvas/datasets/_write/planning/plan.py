"""How a dataset is cut into shards, and those into the batches that are in memory at one time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sdfcanvas.datasets._base.random import shuffled
from sdfcanvas.datasets._base.splits import stretches
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.run import Run
from sdfcanvas.datasets._write.planning.schema import Schema

BATCH_PIXELS = 1 << 22
BATCH_SHAPES = 1 << 15
BATCH_IMAGES = 1024


@dataclass(frozen=True)
class Plan:
    data: Dataset
    run: Run
    engine: str
    size: tuple[int, int]
    shard_size: int
    batch_size: int
    schema: Schema
    settings: dict[str, Any]
    """As the manifest holds them."""

    @property
    def folder(self) -> Folder:
        return self.run.folder

    @cached_property
    def splits(self) -> dict[str, range]:
        """Each split's range of places. Without `splits=`, everything is in "train"."""
        return stretches(self.settings.get("splits", {"train": len(self.data)}))

    @cached_property
    def shards_of(self) -> dict[str, range]:
        """Each split has shards of its own."""
        return stretches({split: -(-len(places) // self.shard_size) for split, places in self.splits.items()})

    @property
    def shards(self) -> range:
        return range(sum(map(len, self.shards_of.values())))

    def split(self, shard: int) -> str:
        return next(split for split, shards in self.shards_of.items() if shard in shards)

    def places(self, shard: int) -> range:
        """Where a shard's images come in the order of writing."""
        start = self.shards_of[split := self.split(shard)].index(shard) * self.shard_size
        return self.splits[split][start : start + self.shard_size]

    def scenes(self, places: range) -> list[int]:
        """The numbers of the scenes at these places."""
        indices = np.arange(places.start, places.stop, dtype=np.int64)
        if (seed := self.settings.get("split_seed")) is not None:
            indices = shuffled(indices, len(self.data), seed)
        return list(self.data._scenes_at(indices).tolist())

    def batches(self, shard: int) -> list[range]:
        places = self.places(shard)
        return [places[start : start + self.batch_size] for start in range(0, len(places), self.batch_size)]

    def name(self, label: int) -> str:
        return str(label) if self.data.names is None else self.data.names[label]


def batch_size(data: Dataset, size: tuple[int, int]) -> int:
    by_pixels = BATCH_PIXELS // max(1, size[0] * size[1] * data._frames)
    return max(1, min(by_pixels, BATCH_SHAPES // max(1, data._shapes_per_scene()), BATCH_IMAGES))
