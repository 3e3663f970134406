"""Runs of `write` that are cut short or spread over workers end with the bytes of a plain one."""

import errno
import itertools
import json
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import pytest

import sdfcanvas as sc
from sdfcanvas.datasets import Generated

from support.datasets.folders import FORMATS, contents, dask_client, interrupt, small, write
from support.datasets.mishaps import fatal
from support.places import TESTS
from support.system import IS_WINDOWS, needs_fork, needs_unix

# The exit status that psutil gives a process that it kills.
KILLED = signal.SIGTERM if IS_WINDOWS else -signal.SIGKILL
every_format = pytest.mark.parametrize("format", FORMATS)


def assert_nothing_broken(folder, expected):
    files = contents(folder)
    assert json.loads(files.pop("sdfcanvas.json", b"{}")).get("complete") is not True
    final = {name: content for name, content in files.items() if not name.startswith(".")}
    assert final.items() <= expected.items()
    return final


@every_format
def test_a_run_can_stop_at_any_step(tmp_path, monkeypatch, format):
    data = small()[:6]
    expected = contents(write(data, tmp_path / "unbroken", format))
    for step in itertools.count():
        if not interrupt(data, folder := tmp_path / str(step), format, monkeypatch, step):
            break
        assert_nothing_broken(folder, expected)
        assert contents(write(data, folder, format)) == expected
        assert not list(folder.glob(".sdfcanvas*"))
    assert step > 6


def in_new_process(statement):
    command = [sys.executable, "-c", f"from support.datasets.mishaps import *; {statement}"]
    return subprocess.run(command, cwd=TESTS, capture_output=True, text=True, timeout=300)


@needs_unix
@every_format
def test_a_write_that_is_cut_short_leaves_no_broken_file(tmp_path, format):
    expected = contents(write(small(), tmp_path / "unbroken", format))
    limit = max(map(len, expected.values())) - 1
    done = in_new_process(f"write_within({limit}, {str(tmp_path / 'out')!r}, {format!r})")
    assert os.strerror(errno.EFBIG) in done.stderr
    assert_nothing_broken(tmp_path / "out", expected)
    assert contents(write(small(), tmp_path / "out", format)) == expected


@every_format
def test_a_killed_run_is_finished_with_the_same_bytes(tmp_path, format):
    expected, out = contents(write(fatal(tmp_path), tmp_path / "unbroken", format)), tmp_path / "out"
    (tmp_path / "fuse").touch()
    assert in_new_process(f"write(fatal({str(tmp_path)!r}), {str(out)!r}, {format!r})").returncode == KILLED
    assert assert_nothing_broken(out, expected) or format == "npy"
    assert contents(write(fatal(tmp_path), out, format)) == expected


def test_finished_shards_are_not_written_again(tmp_path, monkeypatch):
    assert interrupt(small(), tmp_path, "webdataset", monkeypatch, 5)
    first = (tmp_path / "train-000000.tar").stat().st_ino
    write(small(), tmp_path, "webdataset")
    assert (tmp_path / "train-000000.tar").stat().st_ino == first


def test_a_run_of_another_release_is_begun_again(tmp_path, monkeypatch):
    expected, out = contents(write(small(), tmp_path / "unbroken", "coco")), tmp_path / "out"
    assert interrupt(small(), out, "coco", monkeypatch, 9)
    manifest = json.loads((out / "sdfcanvas.json").read_bytes())
    (out / "sdfcanvas.json").write_text(json.dumps({**manifest, "sdfcanvas": "0.0.0"}))
    (out / "images/00000000.png").write_bytes(b"compressed in another way")
    assert contents(write(small(), out, "coco")) == expected


@pytest.mark.gpu
def test_a_run_keeps_its_engine(engine, tmp_path, monkeypatch):
    expected, out = contents(write(small(engine=engine), tmp_path / "unbroken", "npy")), tmp_path / "out"
    assert interrupt(small(engine=engine), out, "npy", monkeypatch, 3)
    with pytest.raises(FileExistsError, match=f"began on the engine {engine}"):
        write(small(engine="gpu" if engine == "cpu" else "cpu"), out, "npy")
    assert contents(write(small(engine="Auto"), out, "npy")) == expected


def process_pool(method):
    return ProcessPoolExecutor(2, multiprocessing.get_context(method))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("kind", ["threads", pytest.param("fork", marks=needs_fork), "spawn"])
def test_executors_write_what_one_process_does(tmp_path, kind):
    with ThreadPoolExecutor(3) if kind == "threads" else process_pool(kind) as executor:
        for format in FORMATS:
            expected = contents(write(small(), tmp_path / "serial" / format, format))
            assert contents(write(small(engine="auto"), tmp_path / format, format, executor=executor)) == expected


def test_workers_use_an_engine_that_is_asked_for(engine, tmp_path):
    expected = contents(write(small(engine=engine), tmp_path / "serial", "coco"))
    with process_pool("spawn") as executor:
        assert contents(write(small(engine=engine), tmp_path / "out", "coco", executor=executor)) == expected


def test_a_broken_pool_raises_and_the_run_can_be_finished(tmp_path):
    expected, out = contents(write(fatal(tmp_path), tmp_path / "serial", "coco")), tmp_path / "out"
    (tmp_path / "fuse").touch()
    with process_pool("spawn") as executor, pytest.raises(BrokenProcessPool):
        write(fatal(tmp_path), out, "coco", executor=executor)
    assert_nothing_broken(out, expected)
    assert contents(write(fatal(tmp_path), out, "coco")) == expected


def test_a_workers_error_reaches_the_caller(tmp_path):
    data = Generated(
        lambda rng: sc.Canvas(8, 8, background="white").circle(4, 4, 2, label=int(rng.random() > 0.9)),
        60,
        names=["one"],
    )
    with ThreadPoolExecutor(2) as executor, pytest.raises(ValueError, match="no name for label 1"):
        write(data, tmp_path, "coco", executor=executor)
    assert not json.loads((tmp_path / "sdfcanvas.json").read_bytes())["complete"]


@pytest.fixture
def client():
    """One for each test, as Dask does not always replace a worker that was lost."""
    with dask_client() as client:
        yield client


@every_format
def test_a_dask_cluster_that_loses_a_worker_writes_what_one_process_does(client, tmp_path, format):
    expected = contents(write(fatal(tmp_path), tmp_path / "serial", format))
    before = set(client.run(os.getpid).values())
    (tmp_path / "fuse").touch()
    assert contents(write(fatal(tmp_path, "auto"), tmp_path / "out", format, executor=client)) == expected
    assert not (tmp_path / "fuse").exists() and before - set(client.run(os.getpid).values())


def test_a_dask_worker_may_be_lost_just_as_its_result_arrives(client, tmp_path, monkeypatch):
    gather = client._gather

    async def gather_and_lose(futures, **options):
        results = await gather(futures, **options)
        for future in futures:
            client._handle_lost_data(future.key)
        return results

    monkeypatch.setattr(client, "_gather", gather_and_lose)
    expected = contents(write(small(), tmp_path / "serial", "coco"))
    assert contents(write(small(), tmp_path / "out", "coco", executor=client)) == expected
