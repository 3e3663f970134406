"""`write`, which hands a dataset to the writer."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._source import DatasetSource
from sdfcanvas.datasets._write.settings import planned
from sdfcanvas.datasets._write.stages import carry_out


def write(
    data: Dataset,
    path: str | os.PathLike[str],
    format: str = "coco",
    *,
    task: str | None = None,
    validation: float | None = None,
    splits: Mapping[str, float] | None = None,
    segmentation: str = "rle",
    shard_size: int = 1000,
    executor: Any = None,
    progress: bool = True,
    overwrite: bool = False,
) -> Path:
    """Writes a dataset to a folder, in a format that training tools read.

    If writing is interrupted or the disk fills up, no partial file is left under its final name. Repeating the call
    finishes the dataset, with the same bytes as an uninterrupted run. If the folder already holds the finished
    dataset with the same settings, it is checked: lost files and scenes that have changed are written again.

    Args:
        data: A dataset, or a slice of one.
        path: The output folder. It must be new or empty, or hold an earlier run with the same settings.
        format: "coco", "yolo", "imagefolder" (Hugging Face), "webdataset" or "npy".
        task: For YOLO, the kind of labels: "detect" (the default), "segment", "obb" (oriented boxes) or "pose".
        validation: For YOLO without `splits`, the fraction of the images that go in the "val" split. They are taken
            as `splits` takes them. The default is 0.1.
        splits: The size of each split, such as `{"train": 0.8, "val": 0.1, "test": 0.1}`. Pass fractions that sum
            to 1, or image counts that sum to `len(data)`. The splits take consecutive images, in the order train,
            val, test. Those of `Sprites` take random ones, by its seed.
        segmentation: How "coco", "imagefolder" and "webdataset" store masks: "rle" (run-length encoding) or
            "polygon".
        shard_size: The number of images per shard. A shard is the unit in which work is resumed and handed to
            workers. For "webdataset", each shard is one archive.
        executor: A `concurrent.futures` executor or a Dask `Client` to write the shards on. Its workers must see
            the folder at the same path. By default, this process writes them using all cores.
        progress: Whether to show a progress bar.
        overwrite: Whether to replace a dataset that `write` put in the folder earlier, whatever its settings and
            whether or not it was finished. No other files are deleted.

    Returns:
        The folder, as a `pathlib.Path`.

    Raises:
        FileExistsError: If the folder holds other files or another dataset, or another run is writing to it. The
            folder is left unchanged.
        ValueError: If a scene's background is transparent, the format is "coco" or "yolo", and the dataset was not
            given `channels`. Readers of these formats ignore alpha.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a path, not {path!r}")
    path = Path(path).expanduser()
    plan = planned(
        DatasetSource(data),
        path,
        format,
        task=task,
        validation=validation,
        splits=splits,
        segmentation=segmentation,
        shard_size=shard_size,
    )
    if not carry_out(plan, executor, progress=progress, overwrite=overwrite) and progress:
        print(f"kept the finished dataset in {path}, which has the same settings", file=sys.stderr)
    return path
