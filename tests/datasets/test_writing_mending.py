"""`write` checks a finished folder, mends what is lost or changed, and leaves the user's own work alone."""

import errno
import itertools
import json
import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from PIL import Image

import sdfcanvas as sc
from sdfcanvas.datasets._write import batches

from support.datasets import posed
from support.datasets.folders import FORMATS, contents, interrupt, small, write

every_format = pytest.mark.parametrize("format", FORMATS)
SPLITS = {"train": 6, "val": 2}


def dataset(edited=None):
    """Its scene `edited` has another caption and one more object, of a new class."""

    def build(rng):
        canvas, extras = posed.canvas(scene := posed.number(rng)), posed.extras(scene)
        if scene == edited:
            return canvas.circle(40, 24, 5, label=2), extras | {"caption": "edited, and longer than the others"}
        return canvas, extras

    return sc.datasets.Generated(build, 8, engine="cpu")


def written(folder, format, data=None, **options):
    return contents(write(data or dataset(), folder, format, 2, splits=SPLITS, **options))


def kinds_of_file(names):
    """The last file of each kind in each folder."""
    return {
        (os.path.dirname(name), name.lstrip("./")[-6:].strip("0123456789")): name for name in sorted(names)
    }.values()


@every_format
def test_each_kind_of_file_comes_back(tmp_path, format):
    expected = written(tmp_path, format)
    names = [name for name in kinds_of_file(expected) if name != "sdfcanvas.json"]
    assert len(names) >= 2
    for name, damage in zip(names * 2, itertools.chain([None] * len(names), itertools.cycle([0.5, 0, -1]))):
        file = tmp_path / name
        file.unlink() if damage is None else file.write_bytes(
            expected[name][: max(int(len(expected[name]) * damage), -1)]
        )
        assert written(tmp_path, format) == expected, name


@pytest.mark.parametrize("format", ["coco", "yolo", "imagefolder"])
def test_a_built_in_dataset_gets_whole_folders_back(tmp_path, format):
    expected = contents(write(small(), tmp_path, format))
    shutil.rmtree(tmp_path / ("train" if format == "imagefolder" else "images"))
    assert contents(write(small(), tmp_path, format)) == expected


@pytest.mark.parametrize("name", ["labels/train/00000005.txt", "extras.jsonl", "data.yaml"])
def test_a_cut_between_two_lines_is_noticed(tmp_path, name):
    expected = written(tmp_path, "yolo", posed.dataset(8))
    (tmp_path / name).write_bytes(b"".join(expected[name].splitlines(keepends=True)[:-1]))
    assert written(tmp_path, "yolo", posed.dataset(8)) == expected


@every_format
@pytest.mark.parametrize("is_spread", [False, True])
def test_an_edit_of_build_after_the_fourth_scene_is_written(tmp_path, format, is_spread):
    before = written(tmp_path / "out", format)
    with ThreadPoolExecutor(2) as threads:
        after = written(tmp_path / "out", format, dataset(5), executor=threads if is_spread else None)
    assert after == written(tmp_path / "new", format, dataset(5)) != before
    assert written(tmp_path / "out", format) == before


def test_an_edit_of_transform_after_the_fourth_scene_is_written(tmp_path):
    def data(edited):
        return small(transform=lambda image, target, _: (image // (1 + (target["image_id"] == edited)), target))

    write(data(None), tmp_path / "out", "npy")
    assert contents(write(data(9), tmp_path / "out", "npy")) == contents(write(data(9), tmp_path / "new", "npy"))


@pytest.mark.parametrize("format", FORMATS[:-1])
def test_only_damaged_and_changed_shards_are_written(tmp_path, format):
    written(tmp_path, format)
    files = sorted([*tmp_path.rglob("*.png"), *tmp_path.glob("*.tar")])
    for file in files:
        os.utime(file, (0, 0))
    files[0].unlink()
    written(tmp_path, format, dataset(5))
    shards = [True, False, True, False]
    assert [file.stat().st_mtime > 0 for file in files] == [is_new for is_new in shards for _ in range(len(files) // 4)]


def test_processes_check_and_mend(tmp_path):
    data = posed.dataset(8, transform=posed.noise)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for format in FORMATS:
            expected = written(tmp_path / format, format, data)
            assert pool.submit(written, tmp_path / format, format, data).result() == expected
            (tmp_path / format / max(expected, key=lambda name: len(expected[name]))).unlink()
            assert written(tmp_path / format, format, data, executor=pool) == expected


@pytest.mark.parametrize("format", ["coco", "npy"])
def test_mending_can_stop_at_any_step(tmp_path, monkeypatch, format):
    def data(edited=None):
        return posed.dataset(6, lambda scene: {"word": "new" if scene == edited else "old"})

    before, after = (contents(write(data(edited), tmp_path / str(edited), format)) for edited in (None, 5))
    for step in itertools.count():
        out = shutil.copytree(tmp_path / "None", tmp_path / f"step-{step}")
        if not interrupt(data(5), out, format, monkeypatch, step):
            break
        assert contents(write(data(5 if step % 2 else None), out, format)) == (after if step % 2 else before)
    assert step > 8


def forbid_changes(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    for name in ("open", "mkdir", "replace"):
        monkeypatch.setattr(os, name, refuse)


@every_format
def test_a_read_only_folder_is_kept_if_intact_and_an_error_if_not(tmp_path, monkeypatch, format):
    expected = written(tmp_path, format)
    forbid_changes(monkeypatch)
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(written, [tmp_path] * 2, [format] * 2)) == [expected] * 2
    with pytest.raises(PermissionError, match=r"build has changed.*cannot be changed.*make it writable"):
        written(tmp_path, format, dataset(5))
    (tmp_path / (name := max(expected, key=lambda name: len(expected[name]) * (name != "sdfcanvas.json")))).unlink()
    with pytest.raises(PermissionError, match=f"{name} is missing"):
        written(tmp_path, format)


def edit(folder, name):
    file = folder / name
    if name.endswith(".png"):
        Image.new("RGB", (48, 32), "pink").save(file)
    elif name.endswith(".json"):
        file.write_text(json.dumps(json.loads(file.read_bytes()) | {"annotations": []}))
    elif name.endswith(".yaml"):
        file.write_bytes(file.read_bytes().replace(b'"0"', b'"a"'))
    else:
        file.write_bytes(file.read_bytes().split(b"\n", 1)[1])
    return file.read_bytes()


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("coco", "annotations/instances_train.json"),
        ("coco", "images/train/00000004.png"),
        ("yolo", "data.yaml"),
        ("yolo", "labels/train/00000004.txt"),
        ("imagefolder", "train/metadata.jsonl"),
    ],
)
def test_an_edited_file_outlasts_every_mending(tmp_path, monkeypatch, format, name):
    expected = written(tmp_path, format) | {name: edit(tmp_path, name), "notes.txt": b"mine"}
    (tmp_path / "notes.txt").write_bytes(b"mine")
    assert written(tmp_path, format) == expected
    del expected["sdfcanvas.json"]
    for step in (9, 1000):
        next(tmp_path.rglob("00000005.png")).unlink()
        assert interrupt(dataset(), tmp_path, format, monkeypatch, step, shard_size=2, splits=SPLITS) == (step == 9)
        assert written(tmp_path, format).items() > expected.items()


@pytest.mark.parametrize(("format", "name"), [("coco", "annotations/instances_val.json"), ("yolo", "data.yaml")])
def test_new_scenes_are_not_written_over_an_edited_file(tmp_path, format, name):
    before = written(out := tmp_path / "out", format) | {name: edit(out, name)}
    with pytest.raises(FileExistsError, match=f"build has changed.*'{name}'.*move or delete it"):
        written(out, format, dataset(7))
    assert contents(out) == before
    (out / name).unlink()
    assert written(out, format, dataset(7)) == written(tmp_path / "new", format, dataset(7))


def test_ultralytics_cache_stops_only_new_scenes(tmp_path):
    expected = written(tmp_path, "yolo") | {"labels/train.cache": b"labels"}
    (tmp_path / "labels/train.cache").write_bytes(b"labels")
    (tmp_path / "images/train/00000001.png").unlink()
    assert written(tmp_path, "yolo") == expected
    with pytest.raises(FileExistsError, match=r"train\.cache"):
        written(tmp_path, "yolo", dataset(5))


@pytest.mark.parametrize(
    "other", [{"sdfcanvas": "0.2.9"}, {"engine": {"engine": "cpu", "name": "another CPU"}}], ids=str
)
def test_the_digests_of_another_release_or_engine_condemn_nothing(tmp_path, other):
    expected = written(tmp_path, "coco")
    manifest = json.loads(expected["sdfcanvas.json"]) | other
    manifest["shards"][2]["scenes"] = "rounded differently"
    (tmp_path / "sdfcanvas.json").write_text(json.dumps(manifest))
    before = contents(tmp_path)
    assert written(tmp_path, "coco") == before
    (tmp_path / "images/val/00000007.png").unlink()
    assert written(tmp_path, "coco") == expected


@every_format
def test_a_folder_outlives_the_format_of_pickles(tmp_path, monkeypatch, format):
    """Its digests are of pickled canvases, so none matches in a release that pickles differently."""
    with monkeypatch.context() as patch:
        fingerprint = batches.fingerprint
        patch.setattr(batches, "fingerprint", lambda *arguments: b"another format" + fingerprint(*arguments))
        manifest = json.loads(written(folder := tmp_path / "out", format)["sdfcanvas.json"])
    today = json.loads(written(tmp_path / "new", format)["sdfcanvas.json"])
    assert all(old["scenes"] != new["scenes"] for old, new in zip(manifest["shards"], today["shards"], strict=True))
    (folder / "sdfcanvas.json").write_text(json.dumps(manifest | {"sdfcanvas": "0.2.9"}))
    before = contents(folder)
    assert written(folder, format) == before
    with pytest.warns(sc.UsageWarning, match="scene 5 differs"):
        assert written(folder, format, dataset(5)) == before


def test_the_progress_says_why_a_folder_is_mended(tmp_path, capsys):
    (write(small(), tmp_path, "coco") / "images/00000005.png").unlink()
    sc.datasets.write(small(), tmp_path, shard_size=4)
    assert f"mending the dataset in {tmp_path}: images/00000005.png is missing" in capsys.readouterr().err
