"""A `Generated` folder of an earlier release is recognised, though today's pixels may be rounded differently.

Version 0.1.0 (commit e8a2669) wrote `stored/generated-v1.zip`: `write(generated(), format, format, shard_size=3)`
for each format, once to the end and once as far as the first shard. Never write it again, and never change `scene`.
"""

import functools
import json
import shutil

import pytest

import sdfcanvas as sc

from support.datasets.folders import FORMATS, contents, write
from support.places import STORED

ARCHIVE = STORED / "generated-v1.zip"
SHARD_SIZE = 3

every_folder = pytest.mark.parametrize(
    ("format", "state"), [(format, state) for format in FORMATS for state in ("finished", "unfinished")]
)


def scene(rng, radius=9, fill="navy", labels=(0, 1), speck=False):
    x, y = rng.uniform(12, 20, 2)
    canvas = sc.Canvas(40, 32, background="white").box(x, y, 2, 2, label=2)
    canvas.draw(sc.Circle(x, y, radius) - sc.Box(x + 6, y, 5, 7, angle=0.4), fill=fill, label=labels[0])
    canvas.stroke(rng.uniform(4, 28, (4, 2)), 2, join="miter", fill="red", label=labels[1])
    return canvas.circle(38.5, 0.5, 0.2, label=None, where=speck)


def generated(**changes):
    return sc.datasets.Generated(functools.partial(scene, **changes), 5, seed=7, engine="cpu")


@pytest.fixture
def folder(tmp_path, format, state):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    return tmp_path / state / format


def assert_refused(data, folder, format):
    before = contents(folder)
    with pytest.raises(FileExistsError, match="holds another dataset"):
        write(data, folder, format, SHARD_SIZE)
    assert contents(folder) == before


@every_folder
@pytest.mark.parametrize("speck", [False, True], ids=["the same pixels", "one pixel differs"])
def test_the_same_function_is_recognised(folder, format, state, speck, tmp_path):
    """The speck covers a pixel's centre, and so changes the hash as another release's rounding would."""
    data = generated(speck=speck)
    expected = contents(folder if state == "finished" else write(data, tmp_path / "new", format, SHARD_SIZE))
    assert contents(write(data, folder, format, SHARD_SIZE)) == expected


@every_folder
def test_it_can_be_overwritten(folder, format, tmp_path):
    data = generated(radius=5)[:2]
    assert contents(write(data, folder, "npy", overwrite=True)) == contents(write(data, tmp_path / "new", "npy"))


@every_folder
@pytest.mark.parametrize("change", [{"fill": "#000088"}, {"labels": (1, 0)}], ids=str)
def test_a_changed_function_is_refused(folder, format, change):
    assert_refused(generated(**change), folder, format)


@every_folder
def test_a_change_of_edges_alone_is_noticed(folder, format, state):
    """Releases change edge pixels too, which must not cost the user a finished folder."""
    if state == "unfinished":
        assert_refused(generated(radius=9.1), folder, format)
    else:
        before = contents(folder)
        with pytest.warns(sc.UsageWarning, match="scene 0 differs"):
            assert contents(write(generated(radius=9.1), folder, format, SHARD_SIZE)) == before


@every_folder
@pytest.mark.parametrize("length", [None, 0, 70], ids=["missing", "empty", "cut short"])
def test_damaged_scenes_confirm_no_run_and_are_mended_in_a_finished_one(folder, format, state, length, tmp_path):
    for file in [file for suffix in ("png", "tar", "npy") for file in folder.rglob(f"*.{suffix}")]:
        if length is None:
            file.unlink()
        else:
            file.write_bytes(file.read_bytes()[:length])
    if state == "unfinished":
        assert_refused(generated(speck=True), folder, format)
    else:
        expected = contents(write(generated(speck=True), tmp_path / "new", format, SHARD_SIZE))
        assert contents(write(generated(speck=True), folder, format, SHARD_SIZE)) == expected


@pytest.mark.parametrize(("format", "state"), [("coco", "unfinished")])
def test_a_run_with_no_finished_shard_starts_again(folder, format):
    shutil.rmtree(folder / ".sdfcanvas-unfinished")
    write(generated(speck=True), folder, format, SHARD_SIZE)
    assert len(json.loads((folder / "annotations.json").read_bytes())["images"]) == 5


def test_within_one_release_the_hash_decides(tmp_path):
    assert_refused(generated(speck=True), write(generated(), tmp_path, "coco", SHARD_SIZE), "coco")
