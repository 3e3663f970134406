"""The datasets in `stored/defaults-v2.tar.xz`, which version 0.2.0 (commit 4bf7dbb) wrote by running this file.

Each depends on a default that has changed since. Never write the archive again, and never change these datasets.
"""

import functools
import sys
import tarfile
from pathlib import Path

import numpy as np

import sdfcanvas as sc
from sdfcanvas.cli import main

from support.places import STORED

ARCHIVE = STORED / "defaults-v2.tar.xz"
FORMATS = ["coco", "yolo", "imagefolder", "webdataset", "npy"]
SPLITS = {"train": 0.5, "val": 0.25, "test": 0.25}
FIRST_SPRITES = "--dataset sprites --size 8 --count 6 --format npy --engine cpu --quiet"


def number(rng):
    return int(rng.bit_generator.state["state"]["key"][1])


def outdated(rng, is_spelled_out=False):
    """One changed default in each scene. Spelled out, it is what later releases make of the plain call."""
    canvas, x = sc.Canvas(40, 32, background="white").box(14, 16, 16, 16, fill="navy"), 20 + rng.random()
    match number(rng) % 8:
        case 0:
            return canvas.line(0, 3, 40, 3, 0.8, label=1)
        case 1:
            return canvas.box(14, 16, 20, 20, opacity=0, label=None if is_spelled_out else 1)
        case 2:
            return canvas.circle(x, 16, 5, blend="erase", label=-1 if is_spelled_out else 1)
        case 3:
            corner = sc.Texture(np.pad(np.ones((4, 4, 4), np.float32), [(0, 28), (0, 36), (0, 0)]), filter="nearest")
            return canvas.box(*(2, 2, 4, 4) if is_spelled_out else (20, 16, 40, 32), fill=corner, label=1)
        case 4:
            return canvas.box(x, 16, 34, 24, fill="red", group=np.ma.array([1], mask=not is_spelled_out))
        case 5:
            points = np.ma.array([[30, 4], [34, 4], [0, 0], [34, 28], [30, 28]], mask=np.eye(5)[[2, 2]].T)
            return canvas.stroke(points, 4, label=1, **{"gaps": True} if is_spelled_out else {})
        case 6:
            return canvas.text("Hi", x + 4 + 0.1 * is_spelled_out, 20, 12, label=1)
    bend = sc.Path("M60 20C50 70 20 30 60 60Z").offset(4, join="miter")
    return canvas.draw(bend.transform([[0.4, 0, x - 8], [0, 0.4, 0]]), fill="red", label=1)


def with_outdated_scenes(**options):
    return sc.datasets.Generated(functools.partial(outdated, **options), 8, engine="cpu")


def disc(rng, edit=None):
    """`edit` changes scene 6."""
    options = {"x": 8 + rng.random(), "y": 8, "radius": 5, "fill": "navy", "label": 0, "word": "round"}
    options |= edit if edit and number(rng) == 6 else {}
    extras = {"word": options.pop("word"), "Ramp": np.arange(1001) % 2 > 0}
    return sc.Canvas(32, 16, background="white").circle(**options), extras


def discs(edit=None):
    return sc.datasets.Generated(functools.partial(disc, edit=edit), 8, names=["a", "b"], engine="cpu")


def transparent(background=None, **options):
    def build(rng):
        return sc.Canvas(16, 16, background=background).circle(*rng.uniform(4, 12, 2), 4)

    return sc.datasets.Generated(build, 3, engine="cpu", **options)


def sprites():
    return sc.datasets.Sprites(size=8, scales=2, angles=2, positions=1, engine="cpu")


def shapes():
    return sc.datasets.RandomShapes(8, size=16, count=(0, 2), radius=(3, 6), engine="cpu")


def write_case(case, root, data=None, **options):
    name, format = case.split("-")
    datasets = {"outdated": with_outdated_scenes, "discs": discs, "transparent": transparent}
    data = data or (datasets | {"sprites": sprites, "shapes": shapes})[name]()
    splits = SPLITS if name in ("discs", "sprites") and case != "sprites-yolo" else None
    return sc.datasets.write(data, root / case, format, splits=splits, shard_size=3, progress=False, **options)


def unpacked(case, root):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(root, [member for member in archive if member.name.split("/")[0] == case], filter="data")
    return root / case


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for name in ("outdated", "discs", "shapes"):
        for format in FORMATS:
            write_case(f"{name}-{format}", root)
    for case in ("transparent-coco", "transparent-yolo", "sprites-coco", "sprites-yolo", "sprites-npy"):
        write_case(case, root)
    main(["generate", str(root / "first-sprites"), *FIRST_SPRITES.split()])
