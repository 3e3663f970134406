"""Writing small datasets, and reading their folders back."""

import errno
import itertools
import json
import os
from contextlib import contextmanager

import sdfcanvas as sc
from sdfcanvas.datasets._write.disk import syncing

# Waiting for the disk would take most of the tests' time. test_writing_power_cuts.py covers it.
syncing.fsync = syncing.sync_file_system = lambda _: None

FORMATS = ["coco", "yolo", "imagefolder", "webdataset", "npy"]


def small(engine="cpu", **options):
    return sc.datasets.RandomShapes(10, size=64, engine=engine, **options)


def write(data, folder, format, shard_size=4, **options):
    return sc.datasets.write(data, folder, format, shard_size=shard_size, progress=False, **options)


def contents(folder):
    """The bytes of each file, hidden ones too."""
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def is_complete(folder):
    return (folder / "sdfcanvas.json").exists() and json.loads((folder / "sdfcanvas.json").read_bytes())["complete"]


def interrupt(data, folder, format, monkeypatch, step, **options):
    """Fills the disk as the file numbered `step` is about to get its name. Returns whether the run got that far."""
    steps, replace = itertools.count(), os.replace

    def failing(source, destination):
        if os.path.exists(source) and next(steps) >= step:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, destination)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", failing)
        try:
            write(data, folder, format, **options)
        except OSError as error:
            assert error.errno == errno.ENOSPC
            return True
    return False


@contextmanager
def dask_client():
    from distributed import Client, LocalCluster  # The readers' environment lacks it.

    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        yield client
