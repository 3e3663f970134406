"""Folders with a manifest of version 2 are kept, finished and overwritten by every later release.

Version 0.2.0 wrote `stored/datasets-v2.tar.xz`: each of `CASES` once to the end, and once until a shard was done.
Never write it again, and never change these datasets.
"""

import json
import tarfile

import numpy as np
import pytest

import sdfcanvas as sc

from support.datasets.folders import FORMATS, contents, small, write
from support.places import STORED

ARCHIVE = STORED / "datasets-v2.tar.xz"


def scene(rng):
    x, y = 6 + 8 * rng.random(2)
    canvas = sc.Canvas(24, 20, background="white").circle(x, y, 5, fill="navy", group=1, key=7, keypoints=[[x, y]])
    return canvas.box(x, y, 12, 2, group=1), {"x": x, "caption": "007", "Ramp": np.zeros(1001, np.uint8)}


def darker(image, target, rng):
    return image // 2, target


def brighter(image, target, rng):
    return image // 2 + 9, target


def dataset(case, transform=darker):
    if case.startswith("flying"):
        return sc.datasets.FlyingShapes(3, 24, count=3, transform=transform, engine="cpu")
    return sc.datasets.Generated(scene, 3, min_area=1, transform=transform, engine="cpu")


def write_case(case, folder, data=None):
    options = {"pose-yolo": {"task": "pose"}, "pose-coco": {"segmentation": "polygon"}}.get(case, {})
    return write(data or dataset(case), folder, case.partition("-")[2], 2, splits={"train": 2, "val": 1}, **options)


CASES = [f"pose-{format}" for format in FORMATS] + ["flying-npy", "flying-webdataset"]
every_folder = pytest.mark.parametrize(
    ("case", "state"), [(case, state) for case in CASES for state in ("finished", "unfinished")]
)


@pytest.fixture
def folder(tmp_path, case, state):
    """As if its release had rounded a pixel differently, so that the scenes are read back and compared."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    manifest = json.loads((file := tmp_path / state / case / "sdfcanvas.json").read_bytes())
    assert manifest["format_version"] == 2
    manifest["sdfcanvas"], manifest["settings"]["first_scenes"] = "0.1.9", "another hash"
    file.write_text(json.dumps(manifest))
    return file.parent


@every_folder
def test_the_same_dataset_is_recognised(folder, case, state, tmp_path):
    expected = contents(folder if state == "finished" else write_case(case, tmp_path / "new"))
    assert contents(write_case(case, folder)) == expected


@every_folder
def test_another_is_refused_and_may_overwrite_it(folder, case, tmp_path):
    with pytest.raises(FileExistsError, match="holds another dataset"):
        write_case(case, folder, dataset(case, brighter))
    assert contents(write(small(), folder, "npy", overwrite=True)) == contents(write(small(), tmp_path / "new", "npy"))


@pytest.mark.parametrize(("case", "state"), [("flying-npy", "finished")])
def test_flying_shapes_move_as_in_the_release_that_added_them(folder, case):
    np.testing.assert_allclose(dataset(case)[2][1]["flow"], np.load(folder / "val/flow.npy")[0], atol=1e-5)


@pytest.mark.parametrize(("case", "state"), [("pose-coco", "finished")])
def test_its_draws_count_as_blended_in_order(folder, case):
    def generated(seamless):
        return sc.datasets.Generated(scene, 3, min_area=1, transform=darker, engine="cpu", seamless=seamless)

    expected = contents(folder)
    assert contents(write_case(case, folder, generated(False))) == expected
    with pytest.raises(FileExistsError, match="the setting seamless is None, not True"):
        write_case(case, folder, generated(True))
