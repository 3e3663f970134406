"""File locks: one on a folder for its only writer, and others on the byte ranges of a file that workers fill.

On Unix these are POSIX record locks. Unlike `flock`, a forked child does not inherit them, so they end with the process
that took them, and network file systems pass them to other machines. They belong to a whole process, though, and
closing any descriptor of the file drops them, so threads are kept apart here before the file is opened.
"""

import errno
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from sdfcanvas.datasets._write.disk.files import BINARY, retrying
from sdfcanvas.datasets._write.disk.folder import Folder

HELD_BY_ANOTHER = {errno.EACCES, errno.EAGAIN}
UNSUPPORTED = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL}
# Each attempt at the folder's lock is lost only if another writer leaves at that very moment.
ATTEMPTS = 10

_folders_in_use: dict[object, object] = {}
_filling = threading.Lock()

if sys.platform == "win32":
    from sdfcanvas.datasets._write.disk.windows_locks import lock, unlock
else:
    import fcntl

    def lock(file: int, start: int, length: int, *, wait: bool) -> None:
        fcntl.lockf(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB), length, start)

    def unlock(file: int, start: int, length: int) -> None:
        """Closing the file does it."""

    def _forget_the_parents_locks() -> None:
        global _filling
        _filling = threading.Lock()
        _folders_in_use.clear()

    os.register_at_fork(after_in_child=_forget_the_parents_locks)


def _hold(stack: ExitStack, file: int, start: int, length: int, *, wait: bool) -> bool:
    """Locks until the stack closes. False if the file system has no locks."""
    try:
        lock(file, start, length, wait=wait)
    except OSError as error:
        if error.errno in UNSUPPORTED:
            return False
        raise
    stack.callback(unlock, file, start, length)
    return True


def _open(stack: ExitStack, path: Path, flags: int = 0) -> int:
    file = retrying(os.open, path, os.O_RDWR | BINARY | flags, 0o666)
    stack.callback(os.close, file)
    return file


def between_fills() -> AbstractContextManager[object]:
    """To be held while a file that workers fill is open, since closing it would drop another thread's lock."""
    return _filling


@contextmanager
def locked_stretch(path: Path, start: int, length: int) -> Iterator[int]:
    """A descriptor at `start`, once nobody else is writing these bytes. A length of 0 means all the rest.

    Linux's NFS client widens a write to whole pages, with stale bytes of a neighbour's range, unless part of the
    file is locked or the write is synchronous (`nfs_can_extend_write` in fs/nfs/write.c).
    """
    with _filling, ExitStack() as stack:
        file = _open(stack, path)
        if not _hold(stack, file, start, length, wait=True):
            file = _open(stack, path, getattr(os, "O_DSYNC", 0))
        os.lseek(file, start, os.SEEK_SET)
        yield file


def in_use(folder: Folder) -> FileExistsError:
    return FileExistsError(f"another run is writing to {folder.path}; wait for it, stop it, or choose another folder")


@contextmanager
def only_writer(folder: Folder) -> Iterator[list[Path]]:
    """Creates and locks the folder, or raises at once. Yields the folders that it created, which go if left empty."""
    made = list(takewhile(lambda path: not path.exists(), [folder.path, *folder.path.parents]))
    try:
        with _lock_folder(folder):
            yield made
    finally:
        with suppress(OSError):
            for path in made:
                path.rmdir()


def _lock_folder(folder: Folder) -> ExitStack:
    for _ in range(ATTEMPTS - 1):
        with suppress(FileNotFoundError):
            return _try_to_lock_folder(folder)
    return _try_to_lock_folder(folder)


def _try_to_lock_folder(folder: Folder) -> ExitStack:
    """Raises `FileNotFoundError` if the last writer took the lock's file away meanwhile."""
    with ExitStack() as stack:
        folder.path.mkdir(parents=True, exist_ok=True)
        status = folder.path.stat()
        identity = (status.st_dev, status.st_ino or os.path.realpath(folder.path))
        if _folders_in_use.setdefault(identity, stack) is not stack:
            raise in_use(folder)
        stack.callback(_folders_in_use.pop, identity, None)

        after_closing = stack.enter_context(ExitStack())
        file = _open(stack, folder.lock, os.O_CREAT)
        try:
            _hold(stack, file, 0, 1, wait=False)
        except OSError as error:
            if error.errno in HELD_BY_ANOTHER:
                raise in_use(folder) from None
            raise
        locked = os.fstat(file)
        if not os.path.samestat(locked, folder.lock.stat()):
            raise FileNotFoundError(f"{folder.lock} was replaced while it was being locked")
        # Unix must delete the file while it is locked. Windows can only once nobody has it open, which is as safe.
        (after_closing if sys.platform == "win32" else stack).callback(_delete, folder.lock, locked)
        return stack.pop_all()


def _delete(path: Path, locked: os.stat_result) -> None:
    """If the folder was deleted and made again meanwhile, the file is another writer's."""
    with suppress(OSError):
        if os.path.samestat(locked, path.stat()):
            path.unlink()
