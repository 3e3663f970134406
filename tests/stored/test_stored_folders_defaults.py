"""Finished folders of a release with other defaults are kept, and are written again only if they are damaged."""

import os
import warnings

import pytest

import sdfcanvas as sc
from sdfcanvas.cli import main

from support.datasets import released_folders as released
from support.datasets.folders import FORMATS, contents
from support.datasets.released_folders import unpacked, write_case

every_format = pytest.mark.parametrize("format", FORMATS)


def fresh(case, tmp_path, data=None):
    return contents(write_case(case, tmp_path / "fresh", data))


@every_format
@pytest.mark.parametrize("is_spelled_out", [False, True])
def test_no_changed_default_rewrites_or_refuses_a_folder(tmp_path, format, is_spelled_out):
    before = contents(folder := unpacked(case := f"outdated-{format}", tmp_path))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "kept the finished dataset.*drew or labelled it differently")
        write_case(case, tmp_path, released.with_outdated_scenes(is_spelled_out=is_spelled_out))
    assert contents(folder) == before


@every_format
@pytest.mark.parametrize("name", ["discs", "shapes"])
def test_an_intact_folder_is_kept_in_silence(tmp_path, format, name):
    before = contents(unpacked(case := f"{name}-{format}", tmp_path))
    assert contents(write_case(case, tmp_path)) == before


@pytest.mark.parametrize("length", [None, 0, 0.5], ids=["deleted", "emptied", "cut short"])
@pytest.mark.parametrize(
    ("case", "name"),
    [
        ("shapes-coco", "images/00000007.png"),
        ("shapes-coco", "annotations.json"),
        ("shapes-yolo", "labels/train/00000005.txt"),
        ("shapes-yolo", "data.yaml"),
        ("shapes-imagefolder", "train/metadata.jsonl"),
        ("shapes-webdataset", "train-000002.tar"),
        ("shapes-webdataset", ".huggingface.yaml"),
        ("shapes-npy", "instances.npy"),
        ("discs-coco", "images/test/00000007.ramp.npy"),
        ("discs-yolo", "extras.jsonl"),
        ("discs-npy", "val/word.npy"),
        ("outdated-yolo", "images/train/00000000.png"),
        ("outdated-npy", "images.npy"),
        ("sprites-coco", "images/val/00000007.png"),
    ],
)
def test_a_folder_that_has_lost_a_file_is_written_again_as_a_whole(tmp_path, case, name, length):
    file = unpacked(case, tmp_path) / name
    assert file.stat().st_size
    os.remove(file) if length is None else os.truncate(file, int(file.stat().st_size * length) | (length > 0))
    assert contents(write_case(case, tmp_path)) == fresh(case, tmp_path)


@every_format
@pytest.mark.parametrize("edit", [{"fill": "red"}, {"x": 22}, {"label": 1}], ids=str)
def test_another_scene_after_the_fourth_is_refused(tmp_path, format, edit):
    """It is not mended, because the difference may as well be the user's own work on the files."""
    before = contents(folder := unpacked(case := f"discs-{format}", tmp_path))
    with pytest.raises(FileExistsError, match=r"scene 6 differs.*build has changed.*overwrite=True"):
        write_case(case, tmp_path, released.discs(edit))
    assert contents(folder) == before


@every_format
@pytest.mark.parametrize("edit", [{"radius": 5.2}, {"word": "flat"}], ids=str)
def test_a_difference_that_a_release_could_make_is_a_warning(tmp_path, format, edit):
    before, data = contents(unpacked(case := f"discs-{format}", tmp_path)), released.discs(edit)
    with pytest.warns(sc.UsageWarning, match="scene 6 differs.*pass overwrite=True"):
        assert contents(write_case(case, tmp_path, data)) == before
    assert contents(write_case(case, tmp_path, data, overwrite=True)) == fresh(case, tmp_path, data)


def test_an_empty_label_file_is_not_lost_if_the_objects_may_have_been_hidden(tmp_path):
    """As by a cut-out texture with label=-1, which used to hide all that its shape covers."""

    def build(rng):
        canvas, extras = released.disc(rng)
        return canvas.box(31, 1, 1, 1, fill="white", label=-1), extras

    (unpacked("discs-yolo", tmp_path) / "labels/test/00000007.txt").write_bytes(b"")
    before, data = contents(tmp_path), sc.datasets.Generated(build, 8, names=["a", "b"], engine="cpu")
    with pytest.warns(sc.UsageWarning, match="scene 7 differs"):
        write_case("discs-yolo", tmp_path, data)
    assert contents(tmp_path) == before


def test_writing_again_loses_nothing_of_the_users(tmp_path):
    folder = unpacked("shapes-yolo", tmp_path)
    own = {"data.yaml": (folder / "data.yaml").read_bytes() + b"flip_idx: [0]\n", "images/train/photo.png": b"mine"}
    for name, content in (own | {"labels/train.cache": b"old labels"}).items():
        (folder / name).write_bytes(content)
    (folder / "images/train/00000002.png").unlink()
    with pytest.raises(FileExistsError, match=r"00000002\.png is missing.*'labels/train\.cache'"):
        write_case("shapes-yolo", tmp_path)
    (folder / "labels/train.cache").unlink()
    label = (file := folder / "labels/train/00000005.txt").read_bytes()
    file.write_bytes(b"9" + label[1:])
    with pytest.raises(FileExistsError, match=r"scene 5 differs.*edited"):
        write_case("shapes-yolo", tmp_path)
    file.write_bytes(label)
    found = contents(write_case("shapes-yolo", tmp_path))
    assert found == fresh("shapes-yolo", tmp_path) | own | {"sdfcanvas.json": found["sdfcanvas.json"]}


@pytest.mark.parametrize("case", ["transparent-coco", "transparent-yolo"])
def test_transparent_scenes_are_kept_with_a_warning(tmp_path, case):
    before = contents(folder := unpacked(case, tmp_path))
    with pytest.warns(sc.UsageWarning, match="kept.*background='white'.*channels='rgba'.*overwrite=True") as caught:
        write_case(case, tmp_path)
    assert len(caught) == 1 and contents(folder) == before
    assert contents(write_case(case, tmp_path, released.transparent(channels="rgba"))) == before

    next(folder.rglob("*.png")).unlink()
    before = contents(folder)
    with pytest.raises(ValueError, match=r"needs mending.*transparent background"):
        write_case(case, tmp_path)
    assert contents(folder) == before
    white = released.transparent("white")
    assert contents(write_case(case, tmp_path, white, overwrite=True)) == fresh(case, tmp_path, white)


@pytest.mark.parametrize("case", ["sprites-coco", "sprites-yolo", "sprites-npy"])
def test_consecutive_splits_of_sprites_are_kept_with_a_warning(tmp_path, case):
    before = contents(unpacked(case, tmp_path))
    with pytest.warns(sc.UsageWarning, match="splits are consecutive.*overwrite=True"):
        assert contents(write_case(case, tmp_path)) == before
    assert contents(write_case(case, tmp_path, overwrite=True)) == fresh(case, tmp_path) != before


def test_the_command_keeps_the_first_sprites_with_a_warning(tmp_path, capsys):
    def generate(folder, *more):
        assert main(["generate", str(folder), *released.FIRST_SPRITES.split(), *more]) == 0
        return contents(folder), capsys.readouterr().err

    before = contents(folder := unpacked("first-sprites", tmp_path))
    after, warning = generate(folder)
    assert after == before and len(warning.splitlines()) == 1 and warning.endswith("add --overwrite\n")
    assert generate(folder, "--overwrite") == generate(tmp_path / "shuffled", "--shuffle")
