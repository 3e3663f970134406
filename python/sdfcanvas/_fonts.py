"""Fonts that are named by their paths."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from pathlib import Path

from sdfcanvas._native import Font

# The second argument tells one version of a file from another.
opened: Callable[[str, object], Font] = functools.lru_cache(maxsize=32)(lambda path, _version: Font(path))


def from_path(path: str | os.PathLike[str]) -> Font:
    """The same font as last time, with the glyphs that it has fitted, unless its file has changed."""
    status = Path(path).expanduser().stat()
    return opened(os.fspath(path), (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))
