"""A run: the time in which one call of `write`, with its workers, may change a folder.

Workers can outlive the call: Dask cannot stop a running task, and a pool survives a killed parent. So each run has a
uniquely named directory, and every change passes through it. A file is written there and renamed out, and one that
is deleted is first renamed in. Ending a run removes the directory, after which the system itself refuses its workers.
"""

import io
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sdfcanvas.datasets._write.disk.files import Appender, replace, retrying, write_all, write_file
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.locks import locked_stretch
from sdfcanvas.datasets._write.disk.syncing import sync_directories, sync_file, sync_files

PREFIX = "run-"
# A run's workers go on while this file is in its directory.
LIVE = "live"
BUFFER_BYTES = 1 << 20
SECONDS_TO_STOP = 120


def end_run(directory: Path) -> None:
    with suppress(FileNotFoundError):
        retrying(os.unlink, directory / LIVE)
    deadline = time.monotonic() + SECONDS_TO_STOP
    while directory.exists():
        try:
            shutil.rmtree(directory)
        except OSError:
            # A worker has just added a file. Or it is writing one, which Windows and NFS keep until it is closed.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    # A worker that is in the middle of `fill` has the lock.
    for array in directory.parent.glob("*.npy"):
        with suppress(FileNotFoundError), locked_stretch(array, 0, 0):
            pass


class Run:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.directory = folder.unfinished / f"{PREFIX}{uuid.uuid4().hex}"
        # The dataset's files that the user has edited. The run neither replaces nor deletes them.
        self.spared = frozenset[str]()

    @contextmanager
    def started(self) -> Iterator[None]:
        """Ends all other runs. Of two that start at once where there are no locks, at least one sees the other."""
        try:
            self.directory.mkdir(parents=True)
            (self.directory / LIVE).touch()
            for other in self.folder.unfinished.glob(f"{PREFIX}*"):
                if other != self.directory and other.is_dir():
                    end_run(other)
            try:
                yield
            except OSError:
                # If the run was ended from outside, say so, rather than name a temporary file.
                self.check()
                raise
        finally:
            end_run(self.directory)

    def check(self) -> None:
        """Raises if the run has ended."""
        try:
            # NFS asks its server about a file that is opened, but may answer `stat` from its cache.
            os.close(retrying(os.open, self.directory / LIVE, os.O_RDONLY))
        except FileNotFoundError:
            raise FileNotFoundError(
                f"writing to {self.folder.path} cannot continue: another run has taken over, the folder was deleted, "
                "or it is not on a file system that every worker can reach"
            ) from None

    def _temporary(self) -> str:
        # Unique, as a worker that was given up for dead may still be writing the same shard.
        return os.path.join(self.directory, f"{uuid.uuid4().hex}.tmp")

    @contextmanager
    def creating(self, name: str | Path) -> Iterator[BinaryIO]:
        """Opens a temporary file, which is renamed to `name` once it is complete."""
        temporary = self._temporary()
        with io.BufferedWriter(Appender(temporary), BUFFER_BYTES) as file:
            yield file
        if name not in self.spared:
            replace(temporary, self.folder.path / name)

    def put(self, files: Iterable[tuple[str, bytes]]) -> int:
        """Like `creating`, for many small files. Returns their total size."""
        temporary, root, size = self._temporary(), os.path.join(self.folder.path, ""), 0
        for name, content in files:
            if name not in self.spared:
                write_file(temporary, os.O_CREAT | os.O_TRUNC, content)
                replace(temporary, root + name)
            size += len(content)
        return size

    def commit(self, name: str, content: bytes) -> None:
        """Writes a file that a power cut leaves whole, either old or new. On return, the new one is on the disk."""
        temporary = self._temporary()
        write_file(temporary, os.O_CREAT | os.O_EXCL, content)
        sync_file(temporary)
        # On macOS, only this empties the drive's cache.
        sync_directories([self.directory])
        replace(temporary, self.folder.path / name)
        self.sync([name])

    def sync(self, names: Iterable[str | Path]) -> None:
        sync_files(self.folder.path, (name for name in names if name not in self.spared))

    def fill(self, path: Path, start: int, content: bytes | memoryview) -> None:
        """Writes a byte range of a file that workers share.

        No rename guards this, so the run is checked under the range's lock, which `end_run` waits for.
        """
        with locked_stretch(path, start, len(content)) as file:
            self.check()
            write_all(file, content)

    def move(self, source: Path, destination: Path) -> None:
        temporary = self._temporary()
        replace(source, temporary)
        replace(temporary, destination)

    def delete(self, names: Iterable[str | Path]) -> None:
        temporary = self._temporary()
        for name in names:
            with suppress(FileNotFoundError):
                replace(os.path.join(self.folder.path, name), temporary)
                retrying(os.unlink, temporary)

    def forget(self, files: Iterable[Path]) -> None:
        """Deletes working files for good. After a power cut, a receipt must not be back to vouch for other files."""
        if found := [file for file in files if file.exists()]:
            self.delete(found)
            self.sync([self.directory / LIVE])

    def forget_shards(self) -> None:
        """Deletes the receipts, records and arrays of earlier runs."""
        self.forget(file for file in self.folder.unfinished.iterdir() if file.is_file())
