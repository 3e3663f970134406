"""Starting, resuming and finishing a run."""

import shutil
import sys
from contextlib import suppress
from typing import Any

from sdfcanvas._native import __version__
from sdfcanvas._warnings import warn
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.source import pinned
from sdfcanvas.datasets._write.batches import encoded, prepared
from sdfcanvas.datasets._write.checking import Report, checked
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.locks import in_use, only_writer
from sdfcanvas.datasets._write.disk.receipts import read_receipt, stamp_of
from sdfcanvas.datasets._write.disk.syncing import sync_directories
from sdfcanvas.datasets._write.executors import as_executor
from sdfcanvas.datasets._write.formats import Format, layout_of
from sdfcanvas.datasets._write.manifest import Manifest, read_manifest, unfinished, write_manifest
from sdfcanvas.datasets._write.matching import refuse_other_dataset, settle_engine
from sdfcanvas.datasets._write.mending import explaining_read_only, reopen, spared_files
from sdfcanvas.datasets._write.overwriting import delete_dataset, refuse_other_files
from sdfcanvas.datasets._write.planning.plan import Plan
from sdfcanvas.datasets._write.shards import shards_to_do, write_here, write_on


def carry_out(plan: Plan, executor: Any, *, progress: bool, overwrite: bool) -> bool:
    """Returns False if the folder already held the finished dataset, and needed no mending."""
    executor = None if executor is None else as_executor(executor)
    overwrite, folder = checks.flag("overwrite", overwrite), plan.folder

    def check(manifest: Manifest | None, *, is_hasty: bool) -> Report | None:
        if overwrite or not manifest or not manifest["complete"]:
            return None
        refuse_other_dataset(plan, manifest)
        return checked(plan, manifest, executor, progress=progress, is_hasty=is_hasty)

    # Keeping a finished dataset takes no lock: its folder may be read-only, and every process of a job may ask at once.
    report = check(read_manifest(folder), is_hasty=True)
    if report and not report.damage:
        drop_leftovers(folder)
    else:
        with explaining_read_only(folder, report), only_writer(folder) as made:
            sync_directories(path.parent for path in made)
            report = check(earlier := read_manifest(folder), is_hasty=False)
            if not report or report.damage:
                write_dataset(plan, earlier, report, executor, progress=progress, overwrite=overwrite)
            shutil.rmtree(folder.unfinished, ignore_errors=True)
    if not report or report.damage:
        return True
    for message in report.warnings:
        warn(f"kept the finished dataset in {folder.path}, but {message}")
    return False


def drop_leftovers(folder: Folder) -> None:
    """Removes the working files of a run that was killed just after it finished."""
    if folder.unfinished.exists() or folder.lock.exists():
        with suppress(OSError), only_writer(folder):
            if (manifest := read_manifest(folder)) and manifest["complete"]:
                shutil.rmtree(folder.unfinished)


def write_dataset(
    plan: Plan, earlier: Manifest | None, report: Report | None, executor: Any, *, progress: bool, overwrite: bool
) -> None:
    """`report` is that of a finished dataset which needs mending."""
    run, folder, settings, recorded = plan.run, plan.folder, plan.settings, None
    is_continued = False
    if earlier and overwrite:
        refuse_other_files(folder, earlier["settings"], settings)
    elif earlier and report:
        run.spared, is_continued = spared_files(plan, report), report.is_reproducible
        recorded = earlier["engine"] if is_continued else None
        if progress:
            print(f"mending the dataset in {folder.path}: {report.damage}", file=sys.stderr)
    elif earlier:
        refuse_other_dataset(plan, earlier)
        run.spared = frozenset(name for name in earlier.get("edited", ()) if (folder.path / name).exists())
        # Another release has the same scenes, but may draw, label or compress them differently.
        recorded, is_continued = earlier["engine"], earlier["sdfcanvas"] == __version__
    engine = settle_engine(plan, recorded, is_spread=executor is not None)
    manifest = unfinished({"sdfcanvas": __version__, "complete": False, "engine": engine, "settings": settings}, run)
    layout = layout_of(plan, pinned(plan.source.engine, engine["engine"]))
    # A mistake that shows in the first image then changes nothing.
    first = encoded(layout, prepared(layout.plan, range(1)))

    with run.started():
        # Where the file system has no locks, another run may have gone on until this one ended it.
        if read_manifest(folder) != earlier:
            raise in_use(folder)
        if not earlier:
            run.forget_shards()
        elif not is_continued:
            delete_dataset(run, earlier)
        elif report:
            reopen(layout, report)
        write_manifest(run, manifest)
        layout.begin(first)
        write_missing_shards(layout, executor, progress)
        finish(layout, manifest)


def finish(layout: Format, manifest: Manifest) -> None:
    plan, run, receipts = layout.plan, layout.run, []
    for shard in plan.shards:
        if (receipt := read_receipt(plan.folder, shard)) is None:
            raise FileNotFoundError(
                f"the progress files of shard {shard} in {plan.folder.unfinished} were lost or damaged during the "
                "run; run it again to finish the dataset"
            )
        receipts.append(receipt)
    layout.finish(
        sorted(set(range(len(plan.settings["names"] or ()))).union(*(receipt.labels for receipt in receipts)))
    )
    run.sync(names := layout.shared_files())
    files = {name: None if name in run.spared else stamp_of(plan.folder.path / name)._asdict() for name in names}
    written = {"complete": True, "files": files, "shards": [receipt._asdict() for receipt in receipts]}
    write_manifest(run, {name: value for name, value in manifest.items() if name != "edited"} | written)


def write_missing_shards(layout: Format, executor: Any, progress: bool) -> None:
    from tqdm import tqdm  # Only writing needs it, and it is slow to import.

    plan, missing = layout.plan, shards_to_do(layout)
    done = plan.length - sum(len(plan.places(shard)) for shard in missing)
    with tqdm(total=plan.length, initial=done, unit=" images", disable=not progress) as bar:
        if executor is None:
            write_here(layout, missing, bar.update)
        else:
            write_on(executor, layout, missing, bar.update)
