"""A folder has one writer at a time, and nothing of a run is written once it has ended."""

import errno
import functools
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

import sdfcanvas as sc
from sdfcanvas.datasets import Generated
from sdfcanvas.datasets._write.disk import locks
from sdfcanvas.datasets._write.disk.run import end_run

from support.datasets.folders import FORMATS, contents, dask_client, is_complete, small, write
from support.datasets.gates import PROCESSES, gated, wait_for
from support.places import TESTS
from support.system import IS_WINDOWS, needs_linux, needs_unix, press_ctrl_c

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

# Scenes this large come four to a batch.
SIZE = 1024


@pytest.fixture
def gate(tmp_path):
    (gate := tmp_path / "gate").mkdir()
    yield gate
    (gate / "open").touch()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@contextmanager
def paused_thread(gate, *arguments, **options):
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(write, *arguments, **options)
        try:
            wait_for(gate / "reached")
            yield future
        finally:
            (gate / "open").touch()


@contextmanager
def paused_process(gate, statement):
    command = [sys.executable, "-c", f"from support.datasets.gates import *; {statement}"]
    with subprocess.Popen(command, cwd=TESTS, stdout=subprocess.PIPE) as child:
        family = [psutil.Process(child.pid)]
        try:
            wait_for(gate / "reached")
            family += family[0].children(recursive=True)
            yield child
        finally:
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()


def listing(folder):
    """It opens no file, as that would drop this process's lock."""
    return {file: (file.stat().st_ino, file.stat().st_size) for file in folder.rglob("*")}


def assert_second_writers_are_refused(gate, out):
    before = listing(out)
    # Windows makes links only for privileged users, but has many spellings of a path.
    link = Path(str(out).upper()) if IS_WINDOWS else gate / "link"
    if not IS_WINDOWS:
        link.symlink_to(out)
    for data, path, options in [(gated(gate), out, {}), (small(), link, {}), (small(), out, {"overwrite": True})]:
        with pytest.raises(FileExistsError, match="another run is writing to"):
            write(data, path, "coco", **options)
    assert listing(out) == before


def test_a_second_thread_is_refused_and_the_lock_stays(gate, out, tmp_path):
    with paused_thread(gate, gated(gate), out, "coco") as first:
        assert_second_writers_are_refused(gate, out)
        with ProcessPoolExecutor(1, PROCESSES) as child:
            assert "another run" in str(child.submit(write, small(), out, "coco").exception())
    assert contents(first.result()) == contents(write(gated(gate), tmp_path / "alone", "coco"))


def test_a_second_process_is_refused_until_the_first_is_killed(gate, out, tmp_path):
    with paused_process(gate, f"write(gated({str(gate)!r}), {str(out)!r}, 'coco')"):
        assert_second_writers_are_refused(gate, out)
    (gate / "open").touch()
    assert contents(write(gated(gate), out, "coco")) == contents(write(gated(gate), tmp_path / "alone", "coco"))
    assert sorted(os.listdir(out)) == ["annotations.json", "images", "sdfcanvas.json"]


@needs_unix
def test_a_writer_whose_folder_was_deleted_leaves_the_next_one_alone(gate, out, tmp_path):
    (next_gate := tmp_path / "next").mkdir()
    with paused_thread(gate, gated(gate), out, "coco") as first:
        shutil.rmtree(out)
        with paused_thread(next_gate, gated(next_gate), out, "yolo") as second:
            before = listing(out)
            (gate / "open").touch()
            assert "the folder was deleted" in str(first.exception())
            assert listing(out) == before
    assert contents(second.result()) == contents(write(gated(gate), tmp_path / "alone", "yolo"))


def race(barrier, seed, out):
    barrier.wait()
    with suppress(FileExistsError):
        write(small(seed=seed), out, "coco")
        os._exit(0)
    os._exit(3)


def test_of_writers_that_start_at_once_one_wins(tmp_path):
    expected = [contents(write(small(seed=seed), tmp_path / f"alone-{seed}", "coco")) for seed in range(3)]
    for attempt in range(8):
        barrier, out = PROCESSES.Barrier(3), tmp_path / str(attempt) / "out"
        writers = [PROCESSES.Process(target=race, args=(barrier, seed, out)) for seed in range(3)]
        for writer in writers:
            writer.start()
        statuses = [writer.join() or writer.exitcode for writer in writers]
        assert sorted(statuses) == [0, 3, 3]
        assert contents(out) == expected[statuses.index(0)]


def test_a_finished_folder_is_only_read(out, monkeypatch):
    """So it may be read-only, and any number of processes may ask for it at once."""
    expected = contents(write(small(), out, "coco"))

    def refuse(*_):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    for name in ("open", "mkdir", "replace"):
        monkeypatch.setattr(os, name, refuse)
    assert contents(write(small(), out, "coco")) == expected
    (out / ".sdfcanvas-lock").write_bytes(b"")
    assert write(small(), out, "coco") == out


def test_what_a_kill_leaves_in_a_finished_folder_goes(out):
    expected = contents(write(small(), out, "coco"))
    (out / ".sdfcanvas-unfinished/run-1").mkdir(parents=True)
    (out / ".sdfcanvas-unfinished/run-1/live").touch()
    (out / ".sdfcanvas-lock").touch()
    assert contents(write(small(), out, "coco")) == expected


def test_a_mistake_in_the_first_image_leaves_no_folders(tmp_path):
    data = Generated(lambda rng: sc.Canvas(8, 8, background="white").circle(4, 4, 2, label=1), 2, names=["one"])
    with pytest.raises(ValueError, match="no name"):
        write(data, tmp_path / "a/b/out", "coco")
    assert os.listdir(tmp_path) == []


def refuse_to_lock(*_, **__):
    raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))


@pytest.fixture
def no_locks(monkeypatch):
    return lambda: monkeypatch.setattr(locks, "lock", refuse_to_lock)


@pytest.mark.parametrize("format", ["coco", "npy"])
def test_without_locks_the_later_writer_takes_over(gate, out, tmp_path, no_locks, format):
    expected = contents(write(small(), tmp_path / "alone", format))
    no_locks()
    with (
        ProcessPoolExecutor(1, PROCESSES) as child,
        paused_thread(gate, gated(gate), out, format) as first,
    ):
        child.submit(write, small(), out, format, overwrite=True).result()
    assert "another run has taken over" in str(first.exception())
    assert contents(out) == expected


@needs_linux
@pytest.mark.parametrize("has_locks", [True, False])
def test_arrays_are_written_under_a_lock_or_synchronously(out, monkeypatch, no_locks, has_locks):
    """Either keeps NFS from widening a write to whole pages, but a lock on the whole file would not."""
    import fcntl

    if not has_locks:
        no_locks()
    held, written, lockf, os_write = {}, [], fcntl.lockf, os.write

    def noting_lock(file, command, length, start):
        lockf(file, command, length, start)
        held[file] = start, length

    def noting_write(file, content):
        if any(os.path.samestat(os.fstat(file), array.stat()) for array in out.rglob("*.npy")):
            is_locked = held.pop(file, None) == (os.lseek(file, 0, os.SEEK_CUR), len(content))
            is_synchronous = bool(fcntl.fcntl(file, fcntl.F_GETFL) & os.O_DSYNC)
            assert (is_locked, is_synchronous) == (has_locks, not has_locks)
            written.append(len(content))
        return os_write(file, content)

    monkeypatch.setattr(fcntl, "lockf", noting_lock)
    monkeypatch.setattr(os, "write", noting_write)
    write(small(), out, "npy")
    assert sum(written) == (out / "images.npy").stat().st_size + (out / "instances.npy").stat().st_size


def test_the_end_of_a_run_waits_for_a_worker_far_into_an_array(gate, tmp_path):
    (tmp_path / "run").mkdir()
    (array := tmp_path / "images.npy").touch()
    with paused_process(gate, f"hold_a_far_range({str(gate)!r}, {str(array)!r})"), ThreadPoolExecutor(1) as thread:
        ending = thread.submit(end_run, tmp_path / "run")
        assert not wait([ending], timeout=0.5).done
        (gate / "open").touch()
        ending.result()


@pytest.mark.parametrize("pattern", ["sdfcanvas.json", ".sdfcanvas-unfinished/run-*/live"])
def test_a_file_that_another_program_has_open_for_a_moment_does_not_stop_a_run(gate, out, pattern):
    """Windows cannot replace or delete an open file. Workers, second writers and virus scanners all open these."""
    with paused_thread(gate, gated(gate), out, "coco") as writer, next(out.glob(pattern)).open("rb"):
        (gate / "open").touch()
        wait([writer], timeout=1)
    assert is_complete(writer.result())
    assert sorted(os.listdir(out)) == ["annotations.json", "images", "sdfcanvas.json"]


@contextmanager
def interrupted_at(gate):
    def interrupt():
        wait_for(gate / "reached")
        press_ctrl_c()

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ThreadPoolExecutor(1) as thread, pytest.raises(KeyboardInterrupt):
            thread.submit(interrupt)
            yield
    finally:
        signal.signal(signal.SIGINT, handler)


def test_ctrl_c_does_not_wait_for_a_workers_shard(gate, out):
    with ThreadPoolExecutor(1) as worker:
        # An executor that is interrupted while it starts its thread would start a second.
        worker.submit(int).result()
        with interrupted_at(gate):
            write(gated(gate), out, "webdataset", 8, executor=worker)
        is_still_paused = not wait([worker.submit(int)], timeout=0.2).done
        (gate / "open").touch()
    assert is_still_paused


@pytest.fixture(scope="module")
def client():
    with dask_client() as client:
        yield client


def let_workers_end(client, gate):
    (gate / "open").touch()
    # Each worker has one thread, so these run after whatever it is doing.
    for worker in client.nthreads():
        client.submit(os.getpid, workers=[worker], pure=False).result()


@pytest.mark.parametrize("format", FORMATS)
def test_dask_writes_nothing_after_an_error(client, gate, out, format):
    (gate / "fail").touch()
    with pytest.raises(ZeroDivisionError):
        write(gated(gate, 16), out, format, 8, executor=client)
    before = contents(out)
    let_workers_end(client, gate)
    assert contents(out) == before and not is_complete(out)


@pytest.mark.parametrize("format", FORMATS)
def test_dask_writes_nothing_into_the_next_dataset_after_ctrl_c(client, gate, out, tmp_path, format):
    with interrupted_at(gate):
        write(gated(gate), out, format, 8, executor=client)
    # The stale shard goes on while the next run is under way at the same path.
    out.rename(tmp_path / "abandoned")

    def next_scene(rng):
        if rng.bit_generator.state["state"]["key"][1] == 39:
            let_workers_end(client, gate)
        return sc.Canvas(24, 24, background="red").box(*rng.uniform(4, 20, 2), 5, 5)

    data = Generated(next_scene, 40, engine="cpu")
    assert contents(write(data, out, format, 8)) == contents(write(data, tmp_path / "alone", format, 8))


def test_a_stale_worker_does_not_finish_its_shard(client, gate, out):
    (gate / "fail").touch()
    with pytest.raises(ZeroDivisionError):
        write(gated(gate, 20, SIZE), out, "webdataset", 10, executor=client)
    let_workers_end(client, gate)
    assert (gate / "built-5").exists() and not (gate / "built-8").exists()


@pytest.mark.parametrize(("format", "is_paused_in_build"), [("yolo", True), ("npy", True), ("npy", False)])
def test_orphans_of_a_killed_writer_block_nobody_and_write_nothing(gate, out, tmp_path, format, is_paused_in_build):
    def edited(orphans, rng):
        """It differs from scene 4 on, so the run is resumed. The orphan goes on once its shard has been rewritten."""
        scene = rng.bit_generator.state["state"]["key"][1]
        if scene == 39 and orphans:
            (gate / "open").touch()
            assert orphans.readline().strip() == b"ended"
        canvas = sc.Canvas(24, 24, background="white").circle(*rng.uniform(4, 20, 2), 5)
        return canvas.box(12, 12, 9, 9, fill="red", where=scene >= 4)

    def written(folder, orphans=None):
        return contents(write(Generated(functools.partial(edited, orphans), 40, engine="cpu"), folder, format, 8))

    statement = f"write_on_a_pool({str(gate)!r}, {str(out)!r}, {format!r}, {is_paused_in_build})"
    with paused_process(gate, statement) as first:
        first.kill()
        first.wait()
        assert written(out, first.stdout) == written(tmp_path / "alone")
