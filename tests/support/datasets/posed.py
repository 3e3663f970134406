"""A dataset that uses groups, keypoints, keys and extras, with values that follow from each scene's number."""

import functools
import io
import json
import tarfile

import numpy as np
from PIL import Image

import sdfcanvas as sc

# Text that a careless writer or reader would turn into something else.
TEXTS = [
    "no",
    "007",
    "1e3",
    "null",
    "2024-01-01",
    'a "b" \\ c',
    "é: 猫 😀",
    "two\nlines\u2028",
    " padded ",
    "",
    "</script>",
]
KEYPOINT_NAMES = ["no", "é: 😀", "3"]


def number(rng):
    return int(rng.bit_generator.state["state"]["key"][1])


def extras(scene):
    return {
        "caption": TEXTS[scene % len(TEXTS)],
        "count": scene,
        "is_odd": bool(scene % 2),
        # An integer in some scenes, as a fallback value often is.
        "größe": scene / 4 if scene % 3 else 0,
        "matrix": np.arange(6, dtype=np.float32).reshape(2, 3) / 8 + scene,
        "words": ["007", TEXTS[scene % 3]],
        "Depth": np.arange(48 * 32, dtype=np.uint16).reshape(32, 48) + scene,
    }


def keypoints(scene):
    """Of its two objects. The first has one under the bar and one off the canvas, and the second lacks one."""
    x = 4.5 + scene % 8
    return np.array([[[x, 6.5, 2], [30.5, 6.5, 1], [0, 0, 0]], [[x, 24.5, 2], [0, 0, 0], [20.25, 26.5, 2]]])


def canvas(scene):
    """Two objects, each a group of a box and a disc. A bar cuts the first in two."""
    points = keypoints(scene)[..., :2]
    points[0, 2], points[1, 1] = (-3, 6), np.nan
    found = sc.Canvas(48, 32, background="white")
    found.box(
        [20, 13],
        [6, 25],
        [36, 22],
        6,
        fill="navy",
        label=[0, 1],
        key=[scene + 1, -(2**40)],
        group=[0, 1],
        keypoints=points,
    )
    return found.circle(points[:, 0, 0], [8, 22], 4, fill="red", group=[0, 1]).box(
        30.5, 6, 3, 10, fill="gray", label=-1
    )


def build(make_extras, rng):
    return canvas(number(rng)), make_extras(number(rng))


def dataset(length=12, extras=extras, **options):
    options = {"names": ["bar", "rod"], "keypoint_names": KEYPOINT_NAMES, "engine": "cpu"} | options
    return sc.datasets.Generated(functools.partial(build, extras), length, **options)


def noise(image, target, rng):
    target["sigma"] = rng.uniform(1, 9)
    return (image + rng.normal(0, target["sigma"], image.shape)).clip(0, 255).astype(np.uint8), target


def lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def stored(folder, format, split=None):
    """The image and the extras of each scene, in order, read without sdfcanvas."""
    if format == "npy":
        arrays = {file.stem: np.load(file) for file in (folder / (split or "")).glob("*.npy")}
        own = {key: rows for key, rows in arrays.items() if key not in ("images", "instances", "objects")}
        return [
            (image, {key: rows[index] for key, rows in own.items()}) for index, image in enumerate(arrays["images"])
        ]
    if format == "webdataset":
        files = {}
        for path in sorted(folder.glob(f"{split or 'train'}-*.tar")):
            with tarfile.open(path) as archive:
                files |= {member.name: archive.extractfile(member).read() for member in archive}
        rows, read = [json.loads(content) for name, content in files.items() if name.endswith(".json")], files.get
    else:
        paths = sorted(path for path in folder.rglob("*.*") if path.suffix in (".png", ".npy"))
        files = {path.name: path.read_bytes() for path in paths if split in (None, path.parent.name)}
        rows, read = rows_beside_files(folder, format, split, files), files.get

    def value(item):
        return np.load(io.BytesIO(read(item))) if isinstance(item, str) and item in files else item

    found = []
    for row in rows:
        image = np.asarray(Image.open(io.BytesIO(read(f"{row.pop('image_id'):08}.png"))))
        found.append((image, {key: value(item) for key, item in row.items() if key not in ("file_name", "objects")}))
    return found


def rows_beside_files(folder, format, split, files):
    if format == "imagefolder":
        return lines(folder / (split or "train") / "metadata.jsonl")
    if format == "coco":
        file = folder / (f"annotations/instances_{split}.json" if split else "annotations.json")
        return [{"image_id": row["id"], **row.get("extras", {})} for row in json.loads(file.read_bytes())["images"]]
    listed = lines(folder / "extras.jsonl") if (folder / "extras.jsonl").exists() else []
    assert all((folder / row["file_name"]).exists() for row in listed)
    own = {row["image_id"]: row["extras"] for row in listed}
    return [{"image_id": int(name[:8]), **own.get(int(name[:8]), {})} for name in sorted(files) if name.endswith("png")]


def assert_same_extras(found, expected):
    assert found.keys() == expected.keys()
    for key, value in expected.items():
        assert np.asarray(found[key]).tolist() == np.asarray(value).tolist(), key
