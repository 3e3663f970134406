"""A power cut at any moment of `write` leaves no manifest or receipt that vouches for what is not on the disk."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

import pytest

from sdfcanvas.datasets import RandomShapes
from sdfcanvas.datasets._write.disk import syncing

from support import processes
from support.datasets import posed
from support.datasets.folders import FORMATS, contents, is_complete, small, write
from support.system import needs_linux

every_way = pytest.mark.parametrize("few", [0, 1000], ids=["all at once", "file by file"])


class Disk:
    """What has been synced under a folder: the bytes of each file, and the names in each directory."""

    def __init__(self, root):
        self.root, self.bytes, self.names = root, set(), set()

    def sync(self, path):
        if path.is_dir():
            self.names = {(name, inode) for name, inode in self.names if name.parent != path}
            self.names |= {(name, name.stat().st_ino) for name in path.iterdir()}
        else:
            self.bytes.add((path.stat().st_ino, path.read_bytes()))

    def sync_all(self, _):
        for path in [self.root, *self.root.rglob("*")]:
            self.sync(path)

    def fsync(self, file):
        self.sync(self.root / os.readlink(f"/proc/self/fd/{file}"))

    def has_bytes(self, file):
        return (file.stat().st_ino, file.read_bytes()) in self.bytes

    def lacks(self, folder):
        paths = [path for path in [folder, *folder.rglob("*")] if ".sdfcanvas-" not in str(path)]
        unnamed = [path for path in paths if (path, path.stat().st_ino) not in self.names]
        return unnamed + [path for path in paths if path.is_file() and not self.has_bytes(path)]

    def cut(self, folder, copy):
        """The worst that can be left: each receipt, but zeros for all else that is not synced."""
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            (left := copy / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            is_kept = file.suffix == ".done" or self.has_bytes(file)
            left.write_bytes(file.read_bytes() if is_kept else bytes(file.stat().st_size))
        return copy


@contextmanager
def watched(disk, few, after_renaming):
    replace = os.replace
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(syncing, "FEW_FILES", few)
        patch.setattr(syncing, "sync_file_system", disk.sync_all)
        patch.setattr(syncing, "fsync", disk.fsync)
        patch.setattr(os, "replace", lambda old, new: replace(old, new) or after_renaming(os.path.basename(new)))
        yield


@needs_linux
@every_way
@pytest.mark.parametrize("format", FORMATS)
def test_a_run_is_finished_after_a_cut_at_any_receipt_or_manifest(tmp_path, format, few):
    data, options = posed.dataset(3), {"splits": {"train": 2, "val": 1}}
    (root := tmp_path / "disk").mkdir()
    disk, out, copies = Disk(root), root / "new" / "out", []

    def after_renaming(name):
        if name.endswith((".done", "sdfcanvas.json")):
            copies.append(disk.cut(out, tmp_path / str(len(copies))))
        if name == "sdfcanvas.json" and is_complete(out):
            assert disk.lacks(out) == [out / name]

    with watched(disk, few, after_renaming):
        expected = contents(write(data, out, format, **options))
    assert disk.lacks(root / "new") == [] and len(copies) == 4
    for copy in copies[:-1]:
        assert contents(write(data, copy, format, **options)) == expected


@needs_linux
@every_way
def test_an_old_receipt_is_off_the_disk_before_its_shard_changes(tmp_path, few):
    with pytest.raises(ZeroDivisionError):
        write(posed.dataset(28, lambda scene: {"x": 1 / (27 - scene)}), tmp_path, "webdataset")
    disk, receipt, seen = Disk(tmp_path), tmp_path / ".sdfcanvas-unfinished/1.done", []
    disk.sync_all(None)
    assert receipt in dict(disk.names)
    with watched(disk, few, lambda name: seen.append((name, receipt in dict(disk.names)))):
        write(posed.dataset(28, lambda scene: {"x": 1 / (27 - scene) if scene < 5 else 0}), tmp_path, "webdataset")
    assert dict(seen)["train-000001.tar"] is False


def note_syncs(log, folder):
    """Has a worker list the pictures that there are at each of its syncs."""
    syncing.sync_file_system = lambda _: log.write_text(str(len(list(folder.glob("images/*.png")))))


@needs_linux
def test_a_worker_syncs_its_own_files(tmp_path):
    """On another machine, they are out of the caller's reach."""
    log, out = tmp_path / "log", tmp_path / "out"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), note_syncs, (log, out)) as worker:
        write(RandomShapes(100, size=16, engine="cpu"), out, "coco", 50, executor=worker)
    assert log.read_text() == "100"


def test_a_disk_that_fails_to_sync_leaves_the_run_unfinished(tmp_path, monkeypatch):
    def sync(_):
        if (tmp_path / "annotations.json").exists():
            raise OSError("input/output error")

    monkeypatch.setattr(syncing, "fsync", sync)
    with pytest.raises(OSError, match="input/output"):
        write(small(), tmp_path, "coco")
    assert not is_complete(tmp_path)


def test_the_real_disk_takes_the_calls(tmp_path):
    """In a process of its own, where nothing stands in for them."""
    processes.run(
        f"sc.datasets.write(sc.datasets.DeadLeaves(20, size=8, engine='cpu'), {str(tmp_path)!r}, progress=False)"
    )
    assert is_complete(tmp_path)
