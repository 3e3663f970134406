"""Telling a file that has lost its end from a whole one, without reading all of it."""

import io
import math
import os
import tarfile
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np

Condition = Literal["whole", "lost", "edited", "empty"]
"""A file is "edited" if it is not laid out as ours, and "empty" if it has no lines, which may be right."""

PNG_END = b"\0\0\0\0IEND\xaeB`\x82"


def ends(path: str | Path, length: int) -> tuple[bytes, bytes]:
    """The first and the last bytes of a file."""
    with open(path, "rb", buffering=0) as file:
        start = file.read(length)
        file.seek(max(0, file.seek(0, io.SEEK_END) - length))
        return start, file.read(length)


def read_header(file: BinaryIO) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and type of a .npy file's array."""
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    return shape, dtype


def is_whole_array(path: str) -> bool:
    with open(path, "rb") as file:
        try:
            shape, dtype = read_header(file)
        except ValueError:
            return False
        return file.tell() + math.prod(shape) * dtype.itemsize <= os.path.getsize(path)


def is_whole_archive(path: str) -> bool:
    """It ends in two blocks of zeros, and is padded to a whole record."""
    start, end = ends(path, 2 * tarfile.BLOCKSIZE)
    return any(start) and not any(end) and not os.path.getsize(path) % tarfile.RECORDSIZE


def condition(path: str) -> Condition:
    match path.rpartition(".")[2]:
        case "png":
            is_whole = ends(path, len(PNG_END))[1] == PNG_END
        case "npy":
            is_whole = is_whole_array(path)
        case "tar":
            is_whole = is_whole_archive(path)
        case "txt":
            if not (end := ends(path, 1)[1]):
                return "empty"
            is_whole = end == b"\n"
        case _:
            # JSON, indented.
            start, end = ends(path, 3)
            if start.strip(b"\0") and not start.startswith(b"{"):
                return "edited"
            is_whole = end == b"\n}\n"
    return "whole" if is_whole else "lost"
