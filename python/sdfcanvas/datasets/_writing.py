"""`write`: starting, resuming and finishing a run."""

import dataclasses
import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sdfcanvas._native import EngineError, __version__, engine_info
from sdfcanvas._warnings import warn
from sdfcanvas.datasets import _checks
from sdfcanvas.datasets._batches import encoded, prepared
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._earlier import holds_first_scenes
from sdfcanvas.datasets._folder import Folder
from sdfcanvas.datasets._formats import FORMATS, Format
from sdfcanvas.datasets._generated import FINGERPRINT_SCENES
from sdfcanvas.datasets._locks import in_use, only_writer
from sdfcanvas.datasets._manifest import Manifest, read_manifest, write_manifest
from sdfcanvas.datasets._overwriting import delete_dataset, refuse_other_files
from sdfcanvas.datasets._plan import Plan
from sdfcanvas.datasets._receipts import read_receipt
from sdfcanvas.datasets._settings import planned
from sdfcanvas.datasets._shards import as_executor, shards_to_do, write_here, write_on
from sdfcanvas.datasets._syncing import sync_directories

ADVICE = "choose a new or empty folder, or replace the dataset with overwrite=True"


def write(
    data: Dataset,
    path: str | os.PathLike[str],
    format: str = "coco",
    *,
    task: str | None = None,
    validation: float | None = None,
    splits: Mapping[str, float] | None = None,
    segmentation: str = "rle",
    shard_size: int = 1000,
    executor: Any = None,
    progress: bool = True,
    overwrite: bool = False,
) -> Path:
    """Writes a dataset to a folder, in a format that training tools read.

    If writing is interrupted or the disk fills up, no partial file is left under its final name. Repeating the call
    finishes the dataset, with the same bytes as an uninterrupted run. If the folder already holds the finished
    dataset with the same settings, it is kept.

    Args:
        data: A dataset, or a slice of one.
        path: The output folder. It must be new or empty, or hold an earlier run with the same settings.
        format: "coco", "yolo", "imagefolder" (Hugging Face), "webdataset" or "npy".
        task: For YOLO, the kind of labels: "detect" (the default), "segment", "obb" (oriented boxes) or "pose".
        validation: For YOLO without `splits`, the fraction of the images that go in the "val" split. They are taken
            from the end of the dataset. The default is 0.1.
        splits: The size of each split, such as `{"train": 0.8, "val": 0.1, "test": 0.1}`. Pass fractions that sum
            to 1, or image counts that sum to `len(data)`. The splits take consecutive images, in the order train,
            val, test.
        segmentation: How "coco", "imagefolder" and "webdataset" store masks: "rle" (run-length encoding) or
            "polygon".
        shard_size: The number of images per shard. A shard is the unit in which work is resumed and handed to
            workers. For "webdataset", each shard is one archive.
        executor: A `concurrent.futures` executor or a Dask `Client` to write the shards on. Its workers must see
            the folder at the same path. By default, this process writes them using all cores.
        progress: Whether to show a progress bar.
        overwrite: Whether to replace a dataset that `write` put in the folder earlier, whatever its settings and
            whether or not it was finished. No other files are deleted.

    Returns:
        The folder, as a `pathlib.Path`.

    Raises:
        FileExistsError: If the folder holds other files or another dataset, or another run is writing to it. The
            folder is left unchanged.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a path, not {path!r}")
    path = Path(path).expanduser()
    plan = planned(
        data,
        path,
        format,
        task=task,
        validation=validation,
        splits=splits,
        segmentation=segmentation,
        shard_size=shard_size,
    )
    if not carry_out(plan, executor, progress=progress, overwrite=overwrite):
        if not data._is_fixed_by_settings:
            warn(
                f"kept the finished dataset in {path}, because its settings and first {FINGERPRINT_SCENES} scenes "
                f"match; if {user_code(data)} has changed since it was written, pass overwrite=True to write it again"
            )
        elif progress:
            print(f"kept the finished dataset in {path}, which has the same settings", file=sys.stderr)
    return path


def user_code(data: Dataset) -> str:
    return " or ".join(["build"] * data._runs_user_code + ["transform"] * (data._transform is not None))


def carry_out(plan: Plan, executor: Any, *, progress: bool, overwrite: bool) -> bool:
    """Returns False if the folder already held the finished dataset."""
    executor = None if executor is None else as_executor(executor)
    overwrite, folder = _checks.flag("overwrite", overwrite), plan.folder

    def is_finished(manifest: Manifest | None) -> bool:
        if overwrite or not manifest or not manifest["complete"]:
            return False
        refuse_other_dataset(plan, manifest)
        return True

    # Keeping a finished dataset takes no lock: its folder may be read-only, and every process of a job may ask at once.
    if is_finished(read_manifest(folder)):
        drop_leftovers(folder)
        return False
    with only_writer(folder) as made:
        sync_directories(path.parent for path in made)
        earlier = read_manifest(folder)
        if is_needed := not is_finished(earlier):
            write_dataset(plan, earlier, executor, progress=progress, overwrite=overwrite)
        shutil.rmtree(folder.unfinished, ignore_errors=True)
    return is_needed


def drop_leftovers(folder: Folder) -> None:
    """Removes the working files of a run that was killed just after it finished."""
    if folder.unfinished.exists() or folder.lock.exists():
        with suppress(OSError), only_writer(folder):
            if (manifest := read_manifest(folder)) and manifest["complete"]:
                shutil.rmtree(folder.unfinished)


def write_dataset(plan: Plan, earlier: Manifest | None, executor: Any, *, progress: bool, overwrite: bool) -> None:
    run, folder, settings = plan.run, plan.folder, plan.settings
    replaced, resumed = (earlier, None) if overwrite else (None, earlier)
    if resumed:
        refuse_other_dataset(plan, resumed)
    if replaced:
        refuse_other_files(folder, replaced["settings"], settings)
    engine = settle_engine(plan, resumed and resumed["engine"], is_spread=executor is not None)
    manifest = {"sdfcanvas": __version__, "complete": False, "engine": engine, "settings": settings}
    layout = FORMATS[settings["format"]](dataclasses.replace(plan, engine=engine["engine"]))
    # A mistake that shows in the first image then changes nothing.
    first = encoded(layout, prepared(layout.plan, range(1)))

    with run.started():
        # Where the file system has no locks, another run may have gone on until this one ended it.
        if read_manifest(folder) != earlier:
            raise in_use(folder)
        if replaced:
            delete_dataset(run, replaced)
        # Another release has the same scenes, but may round or compress them differently.
        elif not resumed or resumed["sdfcanvas"] != __version__:
            run.forget_shards()
        write_manifest(run, manifest)
        layout.begin(first)
        write_missing_shards(layout, executor, progress)
        layout.finish(all_labels(plan))
        run.sync(layout.shared_files())
        write_manifest(run, {**manifest, "complete": True})


def all_labels(plan: Plan) -> list[int]:
    labels = set(range(len(plan.data.names or ())))
    for shard in plan.shards:
        if (receipt := read_receipt(plan.folder, shard)) is None:
            raise FileNotFoundError(
                f"the progress files of shard {shard} in {plan.folder.unfinished} were lost or damaged during the "
                "run; run it again to finish the dataset"
            )
        labels.update(receipt.labels)
    return sorted(labels)


def refuse_other_dataset(plan: Plan, manifest: Manifest) -> None:
    folder, wanted, earlier, release = plan.folder, plan.settings, manifest["settings"], manifest["sdfcanvas"]
    differing = [name for name in {**wanted, **earlier} if earlier.get(name) != wanted.get(name)]
    # Any other setting says more than a hash does.
    differing.sort(key=lambda name: name == "first_scenes")
    if differing == ["first_scenes"]:
        has_scenes = manifest["complete"] or any(folder.receipt(shard).exists() for shard in plan.shards)
        if release == __version__ or (has_scenes and not holds_first_scenes(plan)):
            doubt = "it uses random numbers that do not come from its rng" if release == __version__ else ""
            raise FileExistsError(
                f"{folder.path} holds another dataset: its first scenes are missing or differ from this dataset's. "
                f"Either {user_code(plan.data)} has changed, or {doubt or f'sdfcanvas {release} drew them wrongly'}; "
                f"{ADVICE}"
            )
    elif differing:
        name = differing[0]
        raise FileExistsError(
            f"{folder.path} holds another dataset: in its {folder.manifest.name}, the setting {name} is "
            f"{earlier.get(name)!r}, not {wanted.get(name)!r}; {ADVICE}"
        )


def settle_engine(plan: Plan, recorded: dict[str, str] | None, *, is_spread: bool) -> dict[str, str]:
    """One engine for the whole run, since engines differ in their last bits."""
    asked = plan.data.engine
    if asked == "auto" and recorded:
        try:
            info = engine_info(recorded["engine"])
        except (ValueError, EngineError) as error:
            raise type(error)(f"{plan.folder.manifest} names an engine that cannot be used: {error}") from None
    else:
        info = engine_info("cpu" if asked == "auto" and is_spread else asked)
    engine = {"engine": info.engine, "name": info.name}
    if recorded and not engine.items() <= recorded.items():
        raise FileExistsError(
            f"the run in {plan.folder.manifest} began on the engine {recorded['engine']} ({recorded['name']!r}) and "
            f"cannot be resumed on {info.engine} ({info.name!r}); use the original engine, {ADVICE}"
        )
    return engine


def write_missing_shards(layout: Format, executor: Any, progress: bool) -> None:
    from tqdm import tqdm  # Only writing needs it, and it is slow to import.

    plan, missing = layout.plan, shards_to_do(layout)
    done = len(plan.data) - sum(len(plan.places(shard)) for shard in missing)
    with tqdm(total=len(plan.data), initial=done, unit=" images", disable=not progress) as bar:
        if executor is None:
            write_here(layout, missing, bar.update)
        else:
            write_on(executor, layout, missing, bar.update)
