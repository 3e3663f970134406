"""Fonts that are named by their paths."""

from __future__ import annotations

import functools
import os
from pathlib import Path

from sdfcanvas._native import Font


def from_path(path: str | os.PathLike[str]) -> Font:
    """The same font as last time, with the glyphs that it has fitted, unless its file has changed."""
    status = Path(path).expanduser().stat()
    return opened(os.fspath(path), (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))


@functools.lru_cache(maxsize=32)
def opened(path: str, _version: tuple[int, ...]) -> Font:
    return Font(path)
