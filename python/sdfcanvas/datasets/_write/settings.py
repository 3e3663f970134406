"""From the arguments of `write` to its plan, with the settings that a manifest records."""

import hashlib
import json
from pathlib import Path
from typing import Any

from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.splits import split_sizes
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.run import Run
from sdfcanvas.datasets._write.formats import FORMATS, TASKS
from sdfcanvas.datasets._write.planning.plan import Plan, batch_size
from sdfcanvas.datasets._write.planning.schema import survey

SEGMENTATIONS = ("rle", "polygon")


def planned(
    data: Dataset,
    path: Path,
    format: str,
    *,
    task: str | None,
    validation: float | None,
    splits: Any,
    segmentation: str,
    shard_size: int,
) -> Plan:
    if not isinstance(data, Dataset):
        raise TypeError(f"data must be a dataset from sdfcanvas.datasets, not {type(data).__name__}")
    if not len(data):
        raise ValueError("data has no images to write")
    format = checks.choice("format", format, FORMATS)
    options = yolo_options(format, task, validation, splits) | segmentation_option(format, segmentation)
    if splits is not None:
        options["splits"] = split_sizes(splits, len(data))
    if data._is_ordered and len(data) > 1 and (len(options.get("splits", ())) > 1 or options.get("validation")):
        options["split_seed"] = data._seed
    shard_size = checks.at_least_one("shard_size", shard_size)
    first, schema = data.canvas(0), survey(data)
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
        **label_settings(data),
        **schema.settings,
    }
    if schema.digest and not data._is_fixed_by_settings:
        settings["first_scenes"] = hashlib.sha256(settings.get("first_scenes", "").encode() + schema.digest).hexdigest()
    run, data = Run(Folder(path.absolute())), data._with_keypoints(schema.keypoint_names)
    return Plan(
        data, run, data.engine, size, shard_size, batch_size(data, size), schema, json.loads(json.dumps(settings))
    )


def label_settings(data: Dataset) -> dict[str, Any]:
    """The label settings that differ from their defaults. Omitting the rest keeps earlier manifests matching."""
    found: dict[str, Any] = {} if data._objects else {"objects": False}
    if data._min_area is not None:
        found["min_area"] = data._min_area
    if data._transform is not None:
        found["transform"] = True
    return found


def yolo_options(format: str, task: str | None, validation: float | None, splits: Any) -> dict[str, Any]:
    if format != "yolo":
        if task is not None or validation is not None:
            name, advice = ("validation", "; use splits") if task is None else ("task", "")
            raise ValueError(f"{name} applies only to format 'yolo', not {format!r}{advice}")
        return {}
    options: dict[str, Any] = {"task": checks.choice("task", "detect" if task is None else task, TASKS)}
    if splits is None:
        options["validation"] = checks.real("validation", 0.1 if validation is None else validation, 0, 1)
    elif validation is not None:
        raise ValueError("pass either validation or splits, not both")
    return options


def segmentation_option(format: str, segmentation: str) -> dict[str, Any]:
    if checks.choice("segmentation", segmentation, SEGMENTATIONS) == "rle":
        return {}
    if format in ("yolo", "npy"):
        advice = (
            "for polygons, use task 'segment'" if format == "yolo" else "it stores masks as an array of instance ids"
        )
        raise ValueError(f"segmentation does not apply to format {format!r}; {advice}")
    return {"segmentation": "polygon"}
