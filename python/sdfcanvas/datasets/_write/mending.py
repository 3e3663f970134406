"""Turning a damaged, finished folder back into an unfinished run, which is then resumed like any other."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from sdfcanvas.datasets._write.checking import Report
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.receipts import write_receipt
from sdfcanvas.datasets._write.formats import Format
from sdfcanvas.datasets._write.planning.plan import Plan


@contextmanager
def explaining_read_only(folder: Folder, report: Report | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not report or error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise PermissionError(
            f"the dataset in {folder.path} needs mending, because {report.damage}, but the folder cannot be changed "
            f"({error}); make it writable, or choose a new or empty folder"
        ) from error


def spared_files(plan: Plan, report: Report) -> frozenset[str]:
    """The files that the user has edited. Raises if mending would fail, or leave one of the user's files stale."""
    layout, edited = report.layout(), report.subjects("edited")
    if flaws := report.subjects("flawed"):
        raise ValueError(f"the dataset in {plan.folder.path} needs mending, because {report.damage}, but {flaws[0]}")
    stale = edited if layout.fills_arrays else []
    if report.shards("changed") or not report.is_reproducible:
        # With class names, the descriptions do not depend on the scenes.
        stale = [name for name in edited if not (plan.settings["names"] and name in layout.descriptions())]
        stale += [file.relative_to(plan.folder.path).as_posix() for file in layout.caches()]
    if stale:
        raise FileExistsError(
            f"the dataset in {plan.folder.path} needs mending, because {report.damage}, but {stale[0]!r} is not as "
            "sdfcanvas wrote it, and would be replaced or out of date; move or delete it first"
        )
    return frozenset(edited)


def reopen(layout: Format, report: Report) -> None:
    """Gives each sound shard its records and its receipt back."""
    run, damaged, sound = layout.run, report.shards("lost", "changed"), []
    run.forget_shards()
    for shard, records in report.records(layout):
        if shard not in damaged and records is not None:
            with run.creating(run.folder.records(shard)) as file:
                file.write(records)
            layout.recover_working_files(shard)
            sound.append(shard)
    run.sync([file for file in run.folder.unfinished.iterdir() if file.is_file()])
    for shard in sound:
        write_receipt(run, shard, report.receipts[shard])
