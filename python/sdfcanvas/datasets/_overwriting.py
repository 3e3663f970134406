"""Replacing the dataset in a folder. Its manifest tells which files are the dataset's; no other is touched."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sdfcanvas.datasets._folder import LITTER, Folder
from sdfcanvas.datasets._formats import FORMATS
from sdfcanvas.datasets._manifest import Manifest, write_manifest
from sdfcanvas.datasets._run import Run


def entries(path: Path, folders: Collection[str], within: str = "") -> Iterator[tuple[str, bool]]:
    """The name of all that is in the path and in these folders of it, and whether it is a plain file."""
    with os.scandir(path / within) as found:
        for entry in found:
            if (name := within + entry.name) in folders and entry.is_dir(follow_symlinks=False):
                yield from entries(path, folders, name + "/")
            elif entry.name not in LITTER:
                yield name, entry.is_file(follow_symlinks=False)


def files_to_replace(folder: Folder, earlier: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    """From the settings of both datasets. Refuses if the new one would replace another file, or mix with it."""
    old, new = FORMATS[earlier["format"]], FORMATS[wanted["format"]]
    files = []
    for name, is_file in entries(folder.path, {*old.FOLDERS, *new.FOLDERS}):
        if is_file and old.owns(name, earlier):
            files.append(name)
        # File systems may ignore letter case.
        elif new.owns(name.lower(), wanted) or name.lower().partition("/")[0] in new.FOLDERS:
            raise FileExistsError(
                f"{folder.path} holds {name!r}, which sdfcanvas did not write and which would be replaced by the new "
                "dataset or be read with it; move or delete it first"
            )
    # What describes the whole dataset goes first, so that no reader takes half of one for all of it.
    return sorted(files, key=lambda name: name.endswith((".png", ".txt", ".tar")))


def delete_dataset(run: Run, manifest: Manifest, files: list[str]) -> None:
    """At any step this leaves a run of the old settings, which can be finished or overwritten."""
    run.forget_shards()
    write_manifest(run, {**manifest, "complete": False})
    run.delete(files)
    for name in reversed(FORMATS[manifest["settings"]["format"]].FOLDERS):
        with suppress(OSError):
            (run.folder.path / name).rmdir()
