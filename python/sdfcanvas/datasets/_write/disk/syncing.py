"""Getting files and their names onto the disk, so that they outlast a power cut."""

import ctypes
import errno
import os
import sys
from collections.abc import Iterable
from itertools import islice
from os import fsync
from pathlib import Path

from sdfcanvas.datasets._write.disk.files import retrying
from sdfcanvas.datasets._write.disk.locks import UNSUPPORTED, between_fills

# For a thousand small files, Linux's `syncfs` takes a twentieth of the time of an `fsync` of each. But it also waits
# for what other programs have written, so up to this many files are synced one by one.
FEW_FILES = 8


def sync_files(root: Path, names: Iterable[str | Path]) -> None:
    """Syncs these files in `root`, and the directories from theirs up to it."""
    if sys.platform == "linux" and len(names := list(islice(names, FEW_FILES + 1))) > FEW_FILES:
        sync_file_system(root)
        return
    directories = {root}
    for name in names:
        sync_file(path := root / name)
        directories.update(root / parent for parent in path.relative_to(root).parents)
    sync_directories(directories)


def sync_file_system(directory: Path) -> None:
    file = os.open(directory, os.O_RDONLY)
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(file):
            raise OSError(code := ctypes.get_errno(), os.strerror(code), str(directory))
    finally:
        os.close(file)


def sync_file(path: str | Path) -> None:
    with between_fills():
        # Windows flushes only what is open for writing.
        file = retrying(os.open, path, os.O_RDWR)
        try:
            fsync(file)
        finally:
            os.close(file)


def sync_directories(directories: Iterable[Path]) -> None:
    """Windows cannot open a directory. NTFS logs changes of names in order, and flushing a file flushes that log."""
    for directory in directories if sys.platform != "win32" else ():
        file = os.open(directory, os.O_RDONLY)
        try:
            fsync(file)
            if sys.platform == "darwin":
                import fcntl

                # There, `fsync` gets data only as far as the drive's cache. This empties it, of all files' data.
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)
        except OSError as error:
            # Network file systems leave their directories to the server.
            if error.errno not in {*UNSUPPORTED, errno.ENOTTY}:
                raise
        finally:
            os.close(file)
