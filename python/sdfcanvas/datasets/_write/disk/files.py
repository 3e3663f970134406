"""File operations that behave alike on Unix and on Windows, which cannot replace or delete a file that is open."""

import io
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

# Without this flag, Windows changes line ends.
BINARY: int = getattr(os, "O_BINARY", 0)
# The seconds between attempts, about 8 in all. On Unix, a PermissionError is final.
PAUSES = [0.001 * 2**attempt for attempt in range(13)] if sys.platform == "win32" else []


def retrying(operation: Callable[..., T], *arguments: Any) -> T:
    """Outwaits a process that has the file open for a moment, such as a worker, a reader or a virus scanner."""
    for pause in PAUSES:
        with suppress(PermissionError):
            return operation(*arguments)
        time.sleep(pause)
    return operation(*arguments)


def replace(source: str | os.PathLike[str], destination: str | os.PathLike[str]) -> None:
    retrying(os.replace, source, destination)


def write_all(file: int, content: bytes | memoryview) -> None:
    written = 0
    while written < len(content):
        written += os.write(file, content[written:])


def write_file(path: str, flags: int, content: bytes | memoryview) -> None:
    """Quicker than `open`, whose file object adds a fifth to the cost of a small file."""
    file = retrying(os.open, path, os.O_WRONLY | BINARY | flags, 0o666)
    try:
        write_all(file, content)
    finally:
        os.close(file)


class Appender(io.RawIOBase):
    """A new file that is open only during each write, so that another process can delete it in between.

    Writes then fail. They never create the file again, as it would lack its start.
    """

    def __init__(self, path: str) -> None:
        self.path, self.size = path, 0
        write_file(path, os.O_CREAT | os.O_EXCL, b"")

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.size

    def write(self, content: Any) -> int:
        write_file(self.path, os.O_APPEND, content)
        self.size += len(content)
        return len(content)
