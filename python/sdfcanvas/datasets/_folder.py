"""The folder that is written: its manifest, and files that appear whole or not at all."""

import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

MANIFEST = "sdfcanvas.json"
FORMAT_VERSION = 1
UNFINISHED = ".sdfcanvas-unfinished"
# What file managers, notebooks and file systems leave in a folder that its owner takes for empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "lost+found"}
MANIFEST_FIELDS = {"sdfcanvas": str, "complete": bool, "engine": dict, "settings": dict}
# As `open(name, "wb")`, whose file object adds a fifth to the cost of a small file.
WRITE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.unfinished = path / UNFINISHED

    def _temporary(self) -> str:
        # Unique, as a worker that was given up for dead may still be writing the same shard.
        return os.path.join(self.unfinished, f"{uuid.uuid4().hex}.tmp")

    @contextmanager
    def creating(self, name: str | Path) -> Iterator[BinaryIO]:
        """A file that gets its name only once it is whole."""
        temporary = self._temporary()
        try:
            with open(temporary, "wb") as file:
                yield file
            os.replace(temporary, self.path / name)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary)
            raise

    def put(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Like `creating`, for many small files. What an error leaves behind goes with the unfinished folder."""
        temporary, root = self._temporary(), os.path.join(self.path, "")
        for name, content in files:
            file = os.open(temporary, WRITE_FLAGS, 0o666)
            try:
                written = 0
                while written < len(content):
                    written += os.write(file, content[written:])
            finally:
                os.close(file)
            os.replace(temporary, root + name)

    def records(self, shard: int) -> Path:
        """What a shard adds to the files that describe the whole dataset."""
        return self.unfinished / f"{shard}.records"

    def receipt(self, shard: int) -> Path:
        """The labels in a shard. It is written last, and so shows that the shard is done."""
        return self.unfinished / f"{shard}.done"

    def read_manifest(self) -> dict[str, Any] | None:
        """None for a folder that is new or empty. Any other without a manifest is refused."""
        if self.path.exists() and not self.path.is_dir():
            raise NotADirectoryError(f"{self.path} is a file; give a new or empty folder")
        file = self.path / MANIFEST
        if not file.exists():
            entries = set(os.listdir(self.path) if self.path.exists() else ())
            if other := min(entries - LITTER - {UNFINISHED}, default=None):
                raise FileExistsError(f"{self.path} holds other files, such as {other!r}; give a new or empty folder")
            return None
        try:
            manifest: dict[str, Any] = json.loads(file.read_bytes())
            version = manifest["format_version"]
        except (ValueError, KeyError, TypeError):
            raise FileExistsError(f"{file} is not a dataset's manifest; give a new or empty folder") from None
        if version != FORMAT_VERSION:
            raise FileExistsError(
                f"{file} has format version {version!r}, and this release knows only {FORMAT_VERSION}; "
                "upgrade sdfcanvas, or give a new or empty folder"
            )
        for field, kind in MANIFEST_FIELDS.items():
            if not isinstance(manifest.get(field), kind):
                raise FileExistsError(f"{file} has no valid {field!r}; give a new or empty folder")
        return manifest

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        with self.creating(MANIFEST) as file:
            file.write(json.dumps({"format_version": FORMAT_VERSION, **manifest}, indent=2).encode() + b"\n")

    def drop_temporaries(self) -> None:
        for file in self.unfinished.glob("*.tmp"):
            file.unlink(missing_ok=True)

    def drop_unfinished(self) -> None:
        if self.unfinished.exists():
            shutil.rmtree(self.unfinished)
