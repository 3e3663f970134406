"""Replacing the dataset in a folder. Its manifest tells which files are the dataset's; no other is touched."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sdfcanvas.datasets._write.disk.folder import LITTER, Folder
from sdfcanvas.datasets._write.disk.run import Run
from sdfcanvas.datasets._write.disk.syncing import sync_directories
from sdfcanvas.datasets._write.formats import FORMATS
from sdfcanvas.datasets._write.manifest import Manifest, unfinished, write_manifest


def entries(path: Path, folders: Collection[str], within: str = "") -> Iterator[tuple[str, bool]]:
    """The name of all that is in the path and in these folders of it, and whether it is a plain file."""
    with os.scandir(path / within) as found:
        for entry in found:
            if (name := within + entry.name) in folders and entry.is_dir(follow_symlinks=False):
                yield from entries(path, folders, name + "/")
            elif entry.name not in LITTER:
                yield name, entry.is_file(follow_symlinks=False)


def refuse_other_files(folder: Folder, earlier: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Raises if a file that is not the old dataset's would be replaced by the new dataset or read with it."""
    old, new = FORMATS[earlier["format"]], FORMATS[wanted["format"]]
    new_folders = new.folders(wanted)
    # File systems may ignore letter case.
    lowered = wanted | ({"extras": [key.lower() for key in wanted["extras"]]} if "extras" in wanted else {})
    for name, is_file in entries(folder.path, {*old.folders(earlier), *new_folders}):
        if is_file and old.owns(name, earlier):
            continue
        if new.owns(name.lower(), lowered) or name.lower().partition("/")[0] in new_folders:
            raise FileExistsError(
                f"{folder.path} holds {name!r}, which sdfcanvas did not write; the new dataset would overwrite it or "
                "be mixed up with it, so move or delete it first"
            )


def delete_dataset(run: Run, manifest: Manifest) -> None:
    """Deletes the old dataset. An interruption leaves a run that can be finished or overwritten."""
    path, settings = run.folder.path, manifest["settings"]
    old = FORMATS[settings["format"]]
    files = [name for name, is_file in entries(path, old.folders(settings)) if is_file and old.owns(name, settings)]
    run.forget_shards()
    write_manifest(run, unfinished(manifest, run))
    # What describes the whole dataset goes first, so that no reader takes half of one for all of it.
    run.delete(sorted(set(files) - run.spared, key=lambda name: name.endswith((".png", ".txt", ".tar", ".npy"))))
    # A power cut must not bring the old files back under the new manifest.
    sync_directories(filter(Path.is_dir, [path, *(path / name for name in old.folders(settings))]))
    for name in reversed(old.folders(settings)):
        with suppress(OSError):
            (path / name).rmdir()
