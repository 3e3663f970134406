"""Writing to a folder that holds a run: keeping it, resuming it after a change, and overwriting it."""

import functools
import itertools
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import sdfcanvas as sc
from sdfcanvas.datasets import Generated, Sprites

from support.datasets.folders import FORMATS, contents, interrupt, is_complete, small, write

every_format = pytest.mark.parametrize("format", FORMATS)


def discs(changed, broken, rng):
    scene = rng.bit_generator.state["state"]["key"][1]
    if scene == broken:
        raise ZeroDivisionError
    return sc.Canvas(16, 16, background="white").circle(
        *rng.uniform(4, 12, 2), 4, fill="red" if scene in changed else "blue"
    )


def generated(changed=(), broken=None):
    return Generated(functools.partial(discs, changed, broken), 28, engine="cpu")


def unfinished(folder, format):
    """With four of its seven shards."""
    with pytest.raises(ZeroDivisionError):
        write(generated(broken=27), folder, format)
    assert (folder / ".sdfcanvas-unfinished/3.done").exists()
    return folder


@pytest.mark.parametrize("data", [small(), generated()], ids=["built in", "generated"])
def test_keeping_a_dataset_shows_in_the_progress(tmp_path, capsys, data):
    write(data, tmp_path, "coco")
    write(data, tmp_path, "coco")
    assert capsys.readouterr() == ("", "")
    sc.datasets.write(data, tmp_path, shard_size=4)
    assert f"kept the finished dataset in {tmp_path}" in capsys.readouterr().err


@every_format
@pytest.mark.parametrize("is_spread", [False, True])
def test_a_run_that_is_resumed_after_an_edit_has_only_the_new_scenes(tmp_path, format, is_spread):
    out, data = unfinished(tmp_path / "out", format), generated([9, 26])
    with ThreadPoolExecutor(2) as threads:
        write(data, out, format, executor=threads if is_spread else None)
    assert contents(out) == contents(write(data, tmp_path / "new", format))


def test_shards_that_an_edit_leaves_alone_are_kept(tmp_path):
    out = unfinished(tmp_path / "out", "webdataset")
    for shard in range(4):
        os.utime(out / f"train-{shard:06}.tar", (0, 0))
    write(generated([9]), out, "webdataset")
    assert [(out / f"train-{shard:06}.tar").stat().st_mtime == 0 for shard in range(4)] == [True, True, False, True]


def test_an_edit_that_is_half_written_and_then_undone_leaves_no_trace(tmp_path, monkeypatch):
    expected = contents(write(generated(), tmp_path / "new", "npy"))
    for step in range(1, 6):
        out = unfinished(tmp_path / str(step), "npy")
        assert interrupt(generated([9]), out, "npy", monkeypatch, step)
        assert contents(write(generated(), out, "npy")) == expected


@pytest.mark.parametrize("is_deleted", [True, False], ids=["deleted", "cut short"])
@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("coco", "images/00000005.png"),
        ("coco", ".sdfcanvas-unfinished/1.records"),
        ("coco", ".sdfcanvas-unfinished/1.done"),
        ("yolo", "labels/train/00000005.txt"),
        ("yolo", "images/train/00000005.png"),
        ("imagefolder", "train/00000005.png"),
        ("webdataset", "train-000001.tar"),
        ("npy", ".sdfcanvas-unfinished/images.npy"),
        ("npy", ".sdfcanvas-unfinished/instances.npy"),
    ],
)
def test_a_shard_that_was_damaged_meanwhile_is_written_again(tmp_path, format, name, is_deleted):
    file = unfinished(tmp_path / "out", format) / name
    if is_deleted:
        file.unlink()
    else:
        os.truncate(file, file.stat().st_size // 3)
    expected = contents(write(generated(), tmp_path / "new", format))
    assert contents(write(generated(), tmp_path / "out", format)) == expected


@pytest.mark.parametrize("change", [None, "x", ["x"], [[1]], [-1], 5], ids=repr)
def test_a_damaged_receipt_counts_for_nothing(tmp_path, monkeypatch, change):
    out = tmp_path / "out"
    assert interrupt(small(), out, "coco", monkeypatch, 14)
    first, second = (out / f".sdfcanvas-unfinished/{shard}.done" for shard in range(2))
    first.write_text(json.dumps(change))
    second.write_text(json.dumps({**json.loads(second.read_bytes()), "labels": change}))
    assert contents(write(small(), out, "coco")) == contents(write(small(), tmp_path / "new", "coco"))


def tree(folder):
    return contents(folder), {path.relative_to(folder) for path in folder.rglob("*")}


@pytest.mark.parametrize(("old", "new"), [*zip(FORMATS, FORMATS), *zip(FORMATS, FORMATS[1:] + FORMATS[:1])])
def test_overwriting_leaves_only_the_new_dataset(tmp_path, old, new):
    data = small(seed=1)[2:5]
    expected = tree(write(data, tmp_path / "new", new, overwrite=True))
    finished = write(Sprites(size=8, engine="cpu")[900:0:-100], tmp_path / "finished", old)
    for folder in (finished, unfinished(tmp_path / "unfinished", old)):
        assert tree(write(data, folder, new, overwrite=True)) == expected


def add_file(folder, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(b"mine")


def test_overwriting_leaves_the_users_files(tmp_path):
    out = write(small(), tmp_path / "out", "yolo")
    own = ["README.md", "factors.npy", "runs/best.pt", "labels/train.cache", "images/train/00000010.png"]
    for name in own:
        add_file(out, name)
    expected = contents(write(small(), tmp_path / "new", "npy")) | dict.fromkeys(own, b"mine")
    assert contents(write(small(), out, "npy", overwrite=True)) == expected


@pytest.mark.parametrize(
    ("old", "name", "new"),
    [
        ("yolo", "labels/train.cache", "yolo"),
        ("yolo", "images/train/00000003.npy", "yolo"),
        ("coco", "images/photo.png", "coco"),
        ("coco", "images/00000010.png", "coco"),
        ("coco", "data.yaml", "yolo"),
        ("coco", "train", "imagefolder"),
        ("npy", "annotations.json", "coco"),
    ],
)
def test_overwriting_refuses_to_replace_a_users_file_or_mix_with_it(tmp_path, old, name, new):
    add_file(write(small(), tmp_path, old), name)
    before = tree(tmp_path)
    with pytest.raises(FileExistsError, match=f"holds '{name}', which sdfcanvas did not write"):
        write(small(seed=1), tmp_path, new, overwrite=True)
    assert tree(tmp_path) == before


@pytest.mark.parametrize("name", ["images/00000000.png", "sdfcanvas.json"])
def test_overwriting_refuses_a_folder_that_is_not_ours(tmp_path, name):
    add_file(tmp_path, name)
    with pytest.raises(FileExistsError):
        write(small(), tmp_path, "coco", overwrite=True)
    assert contents(tmp_path) == {name: b"mine"}


def test_overwriting_deletes_what_the_old_run_wrote_up_to_its_end(tmp_path):
    """Where there are no locks, it goes on while the new run tries its first image."""
    out = unfinished(tmp_path / "out", "coco")

    def build(rng):
        if (out / ".sdfcanvas-lock").exists() and (out / "images").exists():
            add_file(out, "images/00000027.png")
        return sc.Canvas(8, 8)

    data = Generated(build, 1, engine="cpu")
    assert tree(write(data, out, "npy", overwrite=True)) == tree(write(data, tmp_path / "new", "npy"))


def test_a_mistake_in_the_first_image_spares_the_old_dataset(tmp_path):
    before = tree(write(small(), tmp_path, "coco"))
    data = Generated(lambda rng: sc.Canvas(8, 8, background="white").circle(4, 4, 2, label=1), 2, names=["one"])
    with pytest.raises(ValueError, match="no name"):
        write(data, tmp_path, "coco", overwrite=True)
    assert tree(tmp_path) == before


@pytest.mark.parametrize("format", ["coco", "webdataset", "npy"])
def test_overwriting_can_be_killed_at_any_step(tmp_path, monkeypatch, format):
    """A copy of the folder before each change to it is what a kill at that moment would leave."""
    old, new, copies, numbers = small()[:3], small(seed=1)[:2], [], itertools.count()
    out = write(old, tmp_path / "out", format, 2)
    finished = {0: contents(out), 1: contents(write(new, tmp_path / "new", format, 2))}

    def copying(change):
        def copy_and_change(*arguments, **options):
            copies.append(shutil.copytree(out, tmp_path / str(next(numbers))))
            change(*arguments, **options)

        return copy_and_change

    with monkeypatch.context() as patch:
        for name in ("replace", "rmdir"):
            patch.setattr(os, name, copying(getattr(os, name)))
        write(new, out, format, 2, overwrite=True)
    assert len(copies) > 10
    for copy in copies:
        seed = json.loads((copy / "sdfcanvas.json").read_bytes())["settings"]["seed"]
        if is_complete(copy):
            assert contents(copy).items() >= finished[seed].items()
        again = shutil.copytree(copy, tmp_path / f"{copy.name}-again")
        assert contents(write(new if seed else old, copy, format, 2)) == finished[seed]
        assert contents(write(new, again, format, 2, overwrite=True)) == finished[1]
