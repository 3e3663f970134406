"""Recognising a `Generated` folder that another release wrote.

Its manifest has a hash of the first scenes' pixels, which changes whenever a release rounds one pixel differently.
So where the hashes differ, the scenes in the folder are read back and compared with today's.
"""

import json
import re
import tarfile
from collections.abc import Callable, Iterable
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from sdfcanvas._native import _decode_png
from sdfcanvas.datasets._formats.base import stem
from sdfcanvas.datasets._formats.npy import OBJECT_ROW
from sdfcanvas.datasets._generated import FINGERPRINT_SCENES
from sdfcanvas.datasets._plan import Plan

# Two images show one scene if at most this share of the drawn pixels is more than this many levels apart.
MAX_CHANGED_SHARE = 0.01
MAX_LEVELS = 2

StoredScene = tuple[bytes, list[int]]
"""An image's samples in C order, and the labels of its objects."""


def holds_first_scenes(plan: Plan, format: str) -> bool:
    """False also if those scenes are missing or damaged."""
    for place in plan.places(0)[:FINGERPRINT_SCENES]:
        canvas = plan.data.canvas(place)
        image, objects = plan.data._render(canvas, "cpu"), canvas.annotate(engine="cpu")
        background = plan.data._render(canvas.clear(), "cpu")
        try:
            samples, labels = READERS[format](plan, place, image.size)
            stored = np.frombuffer(samples, np.uint8).reshape(image.shape)
        except (OSError, EOFError, ValueError, LookupError, tarfile.TarError):
            return False
        changed = np.atleast_3d(np.abs(stored.astype(np.int16) - image) > MAX_LEVELS).any(-1)
        if changed.sum() > MAX_CHANGED_SHARE * np.atleast_3d(image != background).any(-1).sum():
            return False
        # Formats and releases differ on whether they list an object that is all but hidden.
        if not (is_subsequence(objects.label[objects.area >= 1], labels) and is_subsequence(labels, objects.label)):
            return False
    return True


def is_subsequence(some: Iterable[int], whole: Iterable[int]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in some)


def label_file(plan: Plan, name: str) -> Path:
    """Until a run ends, the first lines of such a file are the first shard's records."""
    return plan.folder.records(0) if plan.folder.records(0).exists() else plan.folder.path / name


def read_coco(plan: Plan, place: int, size: int) -> StoredScene:
    scene, first = plan.data._scenes[place], plan.data._scenes[: place + 1]
    # The file may be huge. It has one object to a line, in the order of the images.
    with label_file(plan, "annotations.json").open("rb") as file:
        objects = filter(None, map(re.compile(rb'"image_id":(\d+),"category_id":(\d+)').search, file))
        early = takewhile(lambda found: int(found[1]) in first, objects)
        labels = [int(found[2]) - 1 for found in early if int(found[1]) == scene]
    return _decode_png((plan.folder.path / f"images/{stem(scene)}.png").read_bytes(), size), labels


def read_yolo(plan: Plan, place: int, size: int) -> StoredScene:
    path, name = plan.folder.path, stem(plan.data._scenes[place])
    split = "train" if (path / f"images/train/{name}.png").exists() else "val"
    labels = [int(line.split()[0]) for line in (path / f"labels/{split}/{name}.txt").read_bytes().splitlines()]
    return _decode_png((path / f"images/{split}/{name}.png").read_bytes(), size), labels


def read_imagefolder(plan: Plan, place: int, size: int) -> StoredScene:
    with label_file(plan, "train/metadata.jsonl").open("rb") as file:
        labels = json.loads(next(islice(file, place, None), b""))["objects"]["category"]
    return _decode_png((plan.folder.path / f"train/{stem(plan.data._scenes[place])}.png").read_bytes(), size), labels


def read_webdataset(plan: Plan, place: int, size: int) -> StoredScene:
    with tarfile.open(plan.folder.path / "train-000000.tar") as archive:
        files = filter(None, map(archive.extractfile, islice(archive, 2 * place, 2 * place + 2)))
        png, description = (file.read() for file in files)
    return _decode_png(png, size), json.loads(description)["objects"]["category"]


def read_npy(plan: Plan, place: int, size: int) -> StoredScene:
    folder = plan.folder
    if folder.records(0).exists():
        objects = np.fromfile(folder.records(0), OBJECT_ROW)
    else:
        objects = np.load(folder.path / "objects.npy", mmap_mode="r")
    early = takewhile(lambda row: row["image"] <= place, objects)
    labels = [row["label"] for row in early if row["image"] == place]
    # An unfinished file is shorter than its header says, so `np.load` would refuse it.
    unfinished = folder.unfinished / "images.npy"
    with (unfinished if unfinished.exists() else folder.path / "images.npy").open("rb") as file:
        np.lib.format.read_magic(file)
        np.lib.format.read_array_header_1_0(file)
        file.seek(file.tell() + place * size)
        return file.read(size), labels


READERS: dict[str, Callable[[Plan, int, int], StoredScene]] = {
    "coco": read_coco,
    "yolo": read_yolo,
    "imagefolder": read_imagefolder,
    "webdataset": read_webdataset,
    "npy": read_npy,
}
