"""How a dataset is cut into shards, and those into the batches that are in memory at one time."""

from dataclasses import dataclass
from typing import Any

from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._folder import Folder
from sdfcanvas.datasets._run import Run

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
    options: dict[str, Any]
    """Those of the format."""

    @property
    def folder(self) -> Folder:
        return self.run.folder

    @property
    def shards(self) -> range:
        return range(-(-len(self.data) // self.shard_size))

    def places(self, shard: int) -> range:
        """Indices into the dataset."""
        return range(len(self.data))[shard * self.shard_size : (shard + 1) * self.shard_size]

    def scenes(self, places: range) -> range:
        return self.data._scenes[places.start : places.stop]

    def batches(self, shard: int) -> list[range]:
        places = self.places(shard)
        return [places[start : start + self.batch_size] for start in range(0, len(places), self.batch_size)]

    def name(self, label: int) -> str:
        return str(label) if self.data.names is None else self.data.names[label]


def batch_size(size: tuple[int, int], shapes_per_scene: int) -> int:
    by_pixels, by_shapes = BATCH_PIXELS // max(1, size[0] * size[1]), BATCH_SHAPES // max(1, shapes_per_scene)
    return max(1, min(by_pixels, by_shapes, BATCH_IMAGES))
