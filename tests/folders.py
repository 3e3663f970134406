"""Writing small datasets, and reading their folders back."""

import sdfcanvas as sc

FORMATS = ["coco", "yolo", "imagefolder", "webdataset", "npy"]


def small(engine="cpu", **options):
    return sc.datasets.RandomShapes(10, size=64, engine=engine, **options)


def write(data, folder, format, shard_size=4, **options):
    return sc.datasets.write(data, folder, format, shard_size=shard_size, progress=False, **options)


def contents(folder):
    """The bytes of each file, hidden ones too."""
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
