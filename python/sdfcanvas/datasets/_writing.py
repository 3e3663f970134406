"""`write`: starting, resuming and finishing a run."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any

from sdfcanvas._native import __version__, engine_info
from sdfcanvas.datasets import _checks
from sdfcanvas.datasets._batches import encoded
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._earlier import holds_first_scenes
from sdfcanvas.datasets._folder import Folder
from sdfcanvas.datasets._formats import FORMATS, TASKS, Format
from sdfcanvas.datasets._plan import Plan, batch_size
from sdfcanvas.datasets._shards import as_executor, write_here, write_on


def write(
    data: Dataset,
    path: str | os.PathLike[str],
    format: str = "coco",
    *,
    task: str | None = None,
    validation: float | None = None,
    shard_size: int = 1000,
    executor: Any = None,
    progress: bool = True,
) -> Path:
    """Writes a dataset to a folder, and returns the folder.

    A run that is killed or fills the disk leaves no broken file under a final name. The same call
    then finishes it, with the same bytes as an unbroken run.

    Args:
        data: A dataset, or a slice of one.
        path: A folder that is new, empty, or holds a run with the same settings.
        format: "coco", "yolo", "imagefolder" (Hugging Face), "webdataset" or "npy".
        task: For YOLO: "detect" (the default), "segment" or "obb".
        validation: For YOLO: the share of the images, the last ones, in the "val" split. By default 0.1.
        shard_size: How many images make one piece of work, and one WebDataset archive.
        executor: A `concurrent.futures` executor or a Dask `Client`, whose workers see `path` too.
            Without one, this process uses all cores.
        progress: Whether to show a progress bar.

    Raises:
        FileExistsError: If the folder holds anything else. Nothing in it is then changed.
    """
    if not isinstance(data, Dataset):
        raise TypeError(f"data must be a dataset from sdfcanvas.datasets, not {type(data).__name__}")
    if not len(data):
        raise ValueError("data has no images to write")
    format = _checks.choice("format", format, FORMATS)
    options = format_options(format, task, validation)
    shard_size = _checks.at_least_one("shard_size", shard_size)
    executor = None if executor is None else as_executor(executor)
    path = Path(path).expanduser()
    folder, first = Folder(path.absolute()), data.canvas(0)
    size = (first.width, first.height)
    settings = {
        "format": format,
        **options,
        "shard_size": shard_size,
        "scenes": {"start": data._scenes.start, "step": data._scenes.step, "length": len(data)},
        "size": size,
        "channels": data._channels,
        "antialias": data._antialias,
        "names": data.names,
        **data._settings(),
    }
    plan = Plan(data, folder, data.engine, size, shard_size, batch_size(size, data._shapes_per_scene()), options)

    earlier = folder.read_manifest()
    if earlier:
        refuse_other_dataset(plan, earlier, json.loads(json.dumps(settings)))
        if earlier["complete"]:
            folder.drop_unfinished()
            return path
    engine = settle_engine(data.engine, earlier and earlier["engine"], is_spread=executor is not None)
    manifest = {"sdfcanvas": __version__, "complete": False, "engine": engine, "settings": settings}
    layout = FORMATS[format](dataclasses.replace(plan, engine=engine["engine"]))
    # A mistake that shows in the first image then leaves no folder behind.
    encoded(layout, range(1), data.canvas([0]))

    # Another release has the same scenes, but may round or compress them differently.
    if not earlier or earlier["sdfcanvas"] != __version__:
        folder.drop_unfinished()
    folder.unfinished.mkdir(parents=True, exist_ok=True)
    folder.drop_temporaries()
    folder.write_manifest(manifest)
    for name in layout.folders:
        (folder.path / name).mkdir(parents=True, exist_ok=True)
    write_missing_shards(layout, executor, progress)
    labels = set(range(len(data.names or ())))
    for shard in plan.shards:
        labels.update(json.loads(folder.receipt(shard).read_bytes()))
    layout.finish(sorted(labels))
    folder.write_manifest({**manifest, "complete": True})
    folder.drop_unfinished()
    return path


def format_options(format: str, task: str | None, validation: float | None) -> dict[str, Any]:
    if format == "yolo":
        return {
            "task": _checks.choice("task", "detect" if task is None else task, TASKS),
            "validation": _checks.real("validation", 0.1 if validation is None else validation, 0, 1),
        }
    if task is not None or validation is not None:
        raise ValueError(f"{'validation' if task is None else 'task'} applies only to format 'yolo', not {format!r}")
    return {}


def refuse_other_dataset(plan: Plan, manifest: dict[str, Any], wanted: dict[str, Any]) -> None:
    folder, earlier, release = plan.folder, manifest["settings"], manifest["sdfcanvas"]
    differing = [name for name in {**wanted, **earlier} if earlier.get(name) != wanted.get(name)]
    if differing == ["first_scenes"] and release != __version__:
        has_scenes = manifest["complete"] or any(folder.receipt(shard).exists() for shard in plan.shards)
        if has_scenes and not holds_first_scenes(plan, wanted["format"]):
            raise FileExistsError(
                f"{folder.path} holds another dataset: its first scenes are missing or differ from these. Either build "
                f"has changed, or sdfcanvas {release} drew them wrongly; give a new or empty folder"
            )
    elif differing:
        name = differing[0]
        raise FileExistsError(
            f"{folder.path} holds another dataset, whose {name} is {earlier.get(name)!r}, "
            f"not {wanted.get(name)!r}; give a new or empty folder"
        )


def settle_engine(asked: str, recorded: dict[str, str] | None, *, is_spread: bool) -> dict[str, str]:
    """One engine for the whole run, since engines differ in their last bits."""
    if asked == "auto" and recorded:
        asked = recorded.get("engine", asked)
    elif asked == "auto" and is_spread:
        asked = "cpu"
    info = engine_info(asked)
    engine = {"engine": info.engine, "name": info.name}
    if recorded and recorded != engine:
        raise FileExistsError(
            f"this run began on the engine {recorded.get('engine')} ({recorded.get('name')}) and cannot end on "
            f"{info.engine} ({info.name}); use that engine, or give a new or empty folder"
        )
    return engine


def write_missing_shards(layout: Format, executor: Any, progress: bool) -> None:
    from tqdm import tqdm  # Only writing needs it, and it is slow to import.

    plan = layout.plan
    missing = [shard for shard in plan.shards if not layout.folder.receipt(shard).exists()]
    done = len(plan.data) - sum(len(plan.places(shard)) for shard in missing)
    with tqdm(total=len(plan.data), initial=done, unit=" images", disable=not progress) as bar:
        if executor is None:
            write_here(layout, missing, bar.update)
        else:
            write_on(executor, layout, missing, bar.update)
