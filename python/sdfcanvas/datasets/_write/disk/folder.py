"""The names of what `write` keeps in a folder beside the dataset."""

from pathlib import Path

MANIFEST = "sdfcanvas.json"
LOCK = ".sdfcanvas-lock"
UNFINISHED = ".sdfcanvas-unfinished"
# What file managers, notebooks and file systems leave in a folder that otherwise counts as empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "lost+found"}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = path / MANIFEST
        self.lock = path / LOCK
        self.unfinished = path / UNFINISHED

    def records(self, shard: int) -> Path:
        """What a shard adds to the files that describe the whole dataset."""
        return self.unfinished / f"{shard}.records"

    def receipt(self, shard: int) -> Path:
        """The file that marks a shard as finished. It is written last."""
        return self.unfinished / f"{shard}.done"
