"""Splits, in each format."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

import sdfcanvas as sc

from support.datasets.folders import FORMATS, contents, small, write
from support.datasets.posed import stored

SPLITS = {"train": 0.5, "val": 0.3, "test": 0.2}


def sizes(tmp_path, splits, length=10):
    write(sc.datasets.RandomShapes(length, size=16, objects=False), tmp_path, "npy", splits=splits)
    return {file.parent.name: len(np.load(file)) for file in tmp_path.glob("*/images.npy")}


@pytest.mark.parametrize("format", FORMATS)
def test_splits_take_consecutive_scenes(tmp_path, format):
    data = sc.datasets.RandomShapes(100, size=32, engine="cpu")[7::3][:10]
    write(data, tmp_path, format, shard_size=2, splits=SPLITS)
    for split, part in {"train": data[:5], "val": data[5:8], "test": data[8:]}.items():
        np.testing.assert_array_equal([image for image, _ in stored(tmp_path, format, split)], [one for one, _ in part])


@pytest.mark.parametrize(
    ("format", "in_split", "alone"),
    [
        ("coco", "annotations/instances_val.json", "annotations.json"),
        ("yolo", "labels/val/00000006.txt", "labels/train/00000006.txt"),
        ("imagefolder", "val/metadata.jsonl", "train/metadata.jsonl"),
        ("webdataset", "val-000001.tar", "train-000001.tar"),
        ("npy", "val/objects.npy", "objects.npy"),
        ("npy", "val/instances.npy", "instances.npy"),
    ],
)
def test_a_split_has_the_labels_of_its_slice(tmp_path, format, in_split, alone):
    whole = write(small(), tmp_path / "whole", format, shard_size=2, splits=SPLITS)
    part = write(small()[5:8], tmp_path / "part", format, shard_size=2)
    assert (whole / in_split).read_bytes() == (part / alone).read_bytes()


@pytest.mark.parametrize(
    ("splits", "expected"),
    [
        (SPLITS, {"train": "images/train", "val": "images/val", "test": "images/test"}),
        ({"train": 9, "test": 1}, {"train": "images/train", "val": "images/train", "test": "images/test"}),
    ],
)
def test_yolo_describes_its_splits(tmp_path, splits, expected):
    description = yaml.safe_load((write(small(), tmp_path, "yolo", splits=splits) / "data.yaml").read_bytes())
    assert {key: value for key, value in description.items() if key != "names"} == expected


@pytest.mark.parametrize(
    ("splits", "length", "expected"),
    [
        ({"train": 0.7, "val": 0.2, "test": 0.1}, 10, {"train": 7, "val": 2, "test": 1}),
        ({"train": 0.98, "val": 0.01, "test": 0.01}, 3, {"train": 1, "val": 1, "test": 1}),
        ({"train": 0.01, "val": 0.99}, 10, {"train": 1, "val": 9}),
        (dict.fromkeys(["train", "val", "test"], 0.333), 300, {"train": 100, "val": 100, "test": 100}),
        ({"train": 8, "val": 0, "test": np.int8(2)}, 10, {"train": 8, "test": 2}),
        ({"test": 1}, 10, {"test": 10}),
    ],
)
def test_sizes(tmp_path, splits, length, expected):
    assert sizes(tmp_path, splits, length) == expected


def test_splits_as_people_bring_them(tmp_path):
    brought = pd.Series({"TEST": 0.2, "Validation": 0.3, "train": 0.5}, dtype=np.float32)
    expected = contents(write(small(), tmp_path / "clean", "coco", splits=SPLITS))
    assert contents(write(small(), tmp_path / "brought", "coco", splits=brought)) == expected


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"splits": [0.8, 0.2]}, TypeError, "dictionary"),
        ({"splits": {}}, ValueError, "sum to 0"),
        ({"splits": {"train": 0.8, "val": 0.1}}, ValueError, "sum to 0.9"),
        ({"splits": {"train": 80, "val": 20}}, ValueError, "10 images.*sum to 100"),
        ({"splits": {"train": 1.5, "val": -0.5}}, ValueError, "'val'.*-0.5"),
        ({"splits": {"train": "1"}}, TypeError, "'train'"),
        ({"splits": {"../up": 1}}, ValueError, "'train', 'val', 'test'.*up"),
        ({"splits": {"val": 0.5, "valid": 0.5}}, ValueError, "'val' twice"),
        ({"splits": {"val": 1}}, ValueError, "needs a split.*train"),
        ({"splits": SPLITS, "validation": 0.1}, ValueError, "not both"),
    ],
)
def test_bad_splits_are_named(tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        write(small(), tmp_path, "yolo", **options)
    assert not contents(tmp_path)


def test_more_splits_than_images(tmp_path):
    with pytest.raises(ValueError, match=r"3 parts.*only 2"):
        sizes(tmp_path, SPLITS, 2)


def test_other_splits_are_another_dataset(tmp_path):
    write(small(), tmp_path, "coco", splits=SPLITS)
    with pytest.raises(FileExistsError, match="setting splits"):
        write(small(), tmp_path, "coco", splits={"train": 0.5, "val": 0.5})


@pytest.mark.parametrize("splits", [{}, {"../up": 1}, {"train": 0}, ["train"]])
def test_a_manifest_with_damaged_splits_is_refused(tmp_path, splits):
    file = write(small(), tmp_path, "npy", splits=SPLITS) / "sdfcanvas.json"
    manifest = json.loads(file.read_bytes())
    file.write_text(json.dumps(manifest | {"settings": manifest["settings"] | {"splits": splits}}))
    with pytest.raises(FileExistsError, match=r"settings\.splits"):
        write(small(), tmp_path, "npy", overwrite=True)


def sprites(**options):
    return sc.datasets.Sprites(size=8, scales=2, angles=5, positions=2, engine="cpu", **options)


def dealt(folder, format, splits=SPLITS):
    """The numbers of each split's sprites, which are recognised by their files' names or their factors."""
    if format == "npy":
        factors = {split: np.load(folder / split / "factors.npy") for split in splits}
        return {split: np.ravel_multi_index(own.T, (3, 2, 5, 2, 2)).tolist() for split, own in factors.items()}
    if format == "webdataset":
        return {split: [number_of(row["factors"]) for _, row in stored(folder, format, split)] for split in splits}
    return {split: sorted(int(file.stem) for file in folder.rglob(f"{split}/*.png")) for split in splits}


def number_of(factors):
    return np.ravel_multi_index(factors, (3, 2, 5, 2, 2))


@pytest.mark.parametrize("format", FORMATS)
def test_each_split_of_sprites_samples_the_whole_grid(tmp_path, format):
    data = sprites()
    found = dealt(write(data, tmp_path, format, 16, splits=SPLITS), format)
    assert sorted(number for own in found.values() for number in own) == list(range(120))
    assert [len(own) for own in found.values()] == [60, 36, 24]
    for split, own in found.items():
        assert [len(set(column)) for column in data.factors(own).T] == [3, 2, 5, 2, 2]
        if format not in ("coco", "imagefolder"):
            images = [image for image, _ in stored(tmp_path, format, split)]
            np.testing.assert_array_equal(images, [data[number][0] for number in own])


def test_the_seed_deals_sprites_out_and_leaves_their_order(tmp_path):
    first, second = (dealt(write(sprites(seed=n), tmp_path / str(n), "npy", 99, splits=SPLITS), "npy") for n in (0, 1))
    assert set(first["val"]) != set(second["val"])
    # Every release must give these, or it would mend an earlier one's folder with other sprites.
    assert first["test"][:4] == [57, 85, 101, 28]
    assert number_of(sprites(seed=1).factors(slice(None)).T).tolist() == list(range(120))
    with pytest.raises(FileExistsError, match="split_seed is 0, not 1"):
        write(sprites(seed=1), tmp_path / "0", "npy", 99, splits=SPLITS)


def test_yolos_validation_samples_a_slice_of_sprites(tmp_path):
    found = dealt(write(sprites()[20:100], tmp_path, "yolo", 99, validation=0.25), "yolo", ["train", "val"])
    assert sorted(found["train"] + found["val"]) == list(range(20, 100))
    assert {number // 40 for number in found["val"]} == {0, 1, 2}


def test_validation_is_a_short_form_of_splits(tmp_path):
    short = contents(write(small(), tmp_path / "short", "yolo", validation=0.3))
    assert short == contents(write(small(), tmp_path / "long", "yolo", splits={"train": 7, "val": 3}))
