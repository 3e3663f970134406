"""NumPy arrays, which can be memory-mapped."""

import io
import os
import shutil
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._dataset import Pixels
from sdfcanvas.datasets._formats.base import Batch, Format
from sdfcanvas.datasets._plan import Plan

OBJECT_ROW = np.dtype(
    [
        *[("image", "<i8"), ("id", "<i4"), ("label", "<i4"), ("key", "<i8")],
        *[("area", "<f8"), ("box", "<f8", (4,)), ("centroid", "<f8", (2,))],
        *[("full_area", "<f8"), ("full_box", "<f8", (4,)), ("occlusion", "<f8"), ("truncation", "<f8")],
    ]
)


def npy_header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    header, writer = io.BytesIO(), np.lib.format
    writer.write_array_header_1_0(
        header, {"descr": writer.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


class Npy(Format):
    """Shards fill their own stretches of the large arrays, so the disk never holds those twice."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        # For each array, the size of its header and that of one image's row.
        self.sizes: dict[str, tuple[int, int]] = {}

    @staticmethod
    def owns(name: str, settings: dict[str, Any]) -> bool:
        has_factors = settings["type"] == "Sprites"
        return name in ("images.npy", "instances.npy", "objects.npy") or (has_factors and name == "factors.npy")

    @staticmethod
    def arrays(batch: Batch) -> dict[str, NDArray[Any]]:
        factors = {} if batch.factors is None else {"factors.npy": batch.factors}
        return {"images.npy": batch.images, "instances.npy": batch.labels[0], **factors}

    def begin(self, first: Batch) -> None:
        for name, rows in self.arrays(first).items():
            array, final = self.folder.unfinished / name, self.folder.path / name
            if final.exists():
                # The last run was stopped while it finished.
                self.run.move(final, array)
            elif not array.exists():
                with self.run.creating(array):
                    pass
            header = npy_header(rows.dtype, (len(self.plan.data), *rows.shape[1:]))
            self.run.fill(array, 0, header)
            self.sizes[name] = len(header), rows[0].nbytes

    def encode_images(self, images: Pixels) -> Pixels:
        return images

    def encode_labels(self, found: Annotations, scenes: list[int]) -> tuple[NDArray[np.int32], NDArray[np.void]]:
        objects = np.empty(len(found), OBJECT_ROW)
        for field in OBJECT_ROW.names or ():
            objects[field] = getattr(found, field)
        return found.instances, objects

    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        size = 0
        for batch in batches:
            for name, rows in self.arrays(batch).items():
                header, row = self.sizes[name]
                content = np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data
                self.run.fill(self.folder.unfinished / name, header + batch.places.start * row, content)
                size += len(content)
            objects = batch.labels[1]
            objects["image"] += batch.places.start
            records.write(objects.tobytes())
        return size

    def stored_size(self, shard: int) -> int:
        places, size = self.plan.places(shard), 0
        for name, (header, row) in self.sizes.items():
            end = min((self.folder.unfinished / name).stat().st_size, header + places.stop * row)
            size += max(0, end - header - places.start * row)
        return size

    def finish(self, labels: list[int]) -> None:
        size = sum(self.folder.records(shard).stat().st_size for shard in self.plan.shards)
        with self.run.creating("objects.npy") as file:
            file.write(npy_header(OBJECT_ROW, (size // OBJECT_ROW.itemsize,)))
            for records in self.open_records():
                shutil.copyfileobj(records, file)
        for name in self.sizes:
            os.replace(self.folder.unfinished / name, self.folder.path / name)
