"""Fonts that are named by their paths."""

from __future__ import annotations

import errno
import functools
import os
from collections.abc import Callable
from pathlib import Path

from sdfcanvas._native import Font

# The second argument tells one version of a file from another.
opened: Callable[[str, object], Font] = functools.lru_cache(maxsize=32)(lambda path, _version: Font(path))


def located(path: str | os.PathLike[str]) -> Path:
    file = Path(path).expanduser()
    if not file.exists():
        raise FileNotFoundError(errno.ENOENT, "No such font file (fonts are not looked up by name)", str(file))
    if file.is_dir():
        raise IsADirectoryError(errno.EISDIR, "This is a folder, not a font file", str(file))
    return file


def from_path(path: str | os.PathLike[str]) -> Font:
    """Loads a font. The font and its fitted glyphs are cached until the file changes."""
    status = located(path).stat()
    return opened(os.fspath(path), (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))
