"""Recognising a folder that another release wrote with the user's `build` or `transform`.

Its manifest has a hash of the first scenes' pixels, which changes whenever a release rounds one pixel differently.
So where the hashes differ, the scenes in the folder are read back and compared with today's.
"""

import json
import re
import tarfile
from collections.abc import Callable, Iterable
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import _decode_png
from sdfcanvas.datasets._formats import FORMATS
from sdfcanvas.datasets._formats.base import stem
from sdfcanvas.datasets._formats.coco import Coco, annotation_file
from sdfcanvas.datasets._formats.npy import Npy
from sdfcanvas.datasets._formats.pictures import PngFormat
from sdfcanvas.datasets._formats.rows import ImageFolder, WebDataset
from sdfcanvas.datasets._formats.yolo import Yolo
from sdfcanvas.datasets._generated import FINGERPRINT_SCENES
from sdfcanvas.datasets._plan import Plan
from sdfcanvas.datasets._rendering import rendered

# Two images show one scene if at most this fraction of the drawn pixels is more than this many levels apart.
MAX_CHANGED_SHARE = 0.01
MAX_LEVELS = 2


def holds_first_scenes(plan: Plan) -> bool:
    """Whether the folder's first scenes match the dataset's. False if they are missing or damaged."""
    data, layout = plan.data, FORMATS[plan.settings["format"]](plan)
    read_samples, read_labels = READERS[layout.name]
    for place in plan.places(0)[:FINGERPRINT_SCENES]:
        drawing = data._drawing(data._scenes_at([place]))
        (image,), objects, _ = rendered(data, drawing, "cpu")
        try:
            stored = np.frombuffer(read_samples(layout, place, image.nbytes), image.dtype).reshape(image.shape)
            labels = [] if objects is None else read_labels(layout, place)
        except (OSError, EOFError, ValueError, LookupError, tarfile.TarError):
            return False
        # After a transform there is no telling which pixels were drawn.
        is_drawn = np.ones(image.shape, bool)
        if data._transform is None:
            is_drawn = image != data._images(drawing.canvas.copy().clear(), "cpu")[0]
        if not is_alike(stored, image, is_drawn):
            return False
        # Formats and releases differ on whether they list an object that is all but hidden.
        if objects is not None:
            plain = objects.label[objects.area >= 1 + (data._min_area or 0)]
            if not (is_subsequence(plain, labels) and is_subsequence(labels, objects.label)):
                return False
    return True


def is_alike(stored: NDArray[Any], image: NDArray[Any], is_drawn: NDArray[np.bool_]) -> bool:
    values = image.astype(np.float64)
    level = 1 if image.dtype == np.uint8 else np.ptp(values) / 255
    changed = np.atleast_3d(np.abs(stored - values) > MAX_LEVELS * level).any(-1)
    return bool(changed.sum() <= MAX_CHANGED_SHARE * np.atleast_3d(is_drawn).any(-1).sum())


def is_subsequence(some: Iterable[int], whole: Iterable[int]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in some)


def label_file(plan: Plan, name: str) -> Path:
    """Until a run ends, the first lines of such a file are the first shard's records."""
    return plan.folder.records(0) if plan.folder.records(0).exists() else plan.folder.path / name


def picture_names(layout: PngFormat, place: int) -> list[str]:
    return [f"{stem(layout.plan.data._scenes[place])}.{suffix}" for suffix in layout.pictures]


def samples_in_files(layout: PngFormat, place: int, size: int) -> bytes:
    folder, names = layout.folder.path / layout.image_folder(place), picture_names(layout, place)
    return b"".join(_decode_png((folder / name).read_bytes(), size // len(names)) for name in names)


def member(layout: WebDataset, name: str) -> bytes:
    """Reads a file from the first archive, stopping as soon as it is found."""
    with tarfile.open(layout.folder.path / layout.archive(0)) as archive:
        for found in archive:
            if found.name == name and (file := archive.extractfile(found)):
                return file.read()
    raise LookupError(name)


def samples_in_archive(layout: WebDataset, place: int, size: int) -> bytes:
    names = picture_names(layout, place)
    return b"".join(_decode_png(member(layout, name), size // len(names)) for name in names)


def samples_in_array(layout: Npy, place: int, size: int) -> bytes:
    # An unfinished file is shorter than its header says, so `np.load` would refuse it.
    unfinished = layout.unfinished(split := layout.plan.split(0), "images")
    with (unfinished if unfinished.exists() else layout.final(split, "images")).open("rb") as file:
        np.lib.format.read_magic(file)
        np.lib.format.read_array_header_1_0(file)
        file.seek(file.tell() + place * size)
        return file.read(size)


def coco_labels(layout: Coco, place: int) -> list[int]:
    plan, pattern = layout.plan, re.compile(rb'(?:\{"id":\d+,)?"image_id":(\d+),"category_id":(\d+)')
    scene, first = plan.data._scenes[place], plan.data._scenes[: place + 1]
    # The file may be huge. It has one object to a line, in the order of the images.
    with label_file(plan, annotation_file(plan.split(0), plan.settings)).open("rb") as file:
        early = takewhile(lambda found: int(found[1]) in first, filter(None, map(pattern.match, file)))
        return [int(found[2]) - 1 for found in early if int(found[1]) == scene]


def yolo_labels(layout: Yolo, place: int) -> list[int]:
    (name,) = layout.label_files(range(place, place + 1))
    return [int(line.split()[0]) for line in (layout.folder.path / name).read_bytes().splitlines()]


def imagefolder_labels(layout: ImageFolder, place: int) -> list[int]:
    with label_file(layout.plan, f"{layout.plan.split(0)}/metadata.jsonl").open("rb") as file:
        return list(json.loads(next(islice(file, place, None), b""))["objects"]["category"])


def webdataset_labels(layout: WebDataset, place: int) -> list[int]:
    return list(json.loads(member(layout, f"{stem(layout.plan.data._scenes[place])}.json"))["objects"]["category"])


def npy_labels(layout: Npy, place: int) -> list[int]:
    if (records := layout.folder.records(0)).exists():
        objects = np.fromfile(records, layout.object_row)
    else:
        objects = np.load(layout.final(layout.plan.split(0), "objects"), mmap_mode="r")
    early = takewhile(lambda row: row["image"] <= place, objects)
    return [row["label"] for row in early if row["image"] == place]


# For each format, what reads an image's samples in C order, and what reads the labels of its objects.
READERS: dict[str, tuple[Callable[[Any, int, int], bytes], Callable[[Any, int], list[int]]]] = {
    "coco": (samples_in_files, coco_labels),
    "yolo": (samples_in_files, yolo_labels),
    "imagefolder": (samples_in_files, imagefolder_labels),
    "webdataset": (samples_in_archive, webdataset_labels),
    "npy": (samples_in_array, npy_labels),
}
