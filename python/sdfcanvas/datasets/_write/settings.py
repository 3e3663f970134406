"""From the arguments of `write` to its plan, with the settings that a manifest records."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.source import Source
from sdfcanvas.datasets._base.splits import split_sizes, validation_splits
from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.run import Run
from sdfcanvas.datasets._write.formats import FORMATS, TASKS
from sdfcanvas.datasets._write.planning.plan import Plan
from sdfcanvas.datasets._write.planning.schema import survey

SEGMENTATIONS = ("rle", "polygon")
BATCH_PIXELS = 1 << 22
BATCH_SHAPES = 1 << 15
BATCH_IMAGES = 1024


def planned(
    source: Source,
    path: Path,
    format: str,
    *,
    task: str | None,
    validation: float | None,
    splits: Any,
    segmentation: str,
    shard_size: int,
) -> Plan:
    if not (length := len(source.scenes)):
        raise ValueError("data has no images to write")
    format = checks.choice("format", format, FORMATS)
    options = task_option(format, task) | segmentation_option(format, segmentation)
    options |= splits_option(format, splits, validation, length)
    if source.split_seed is not None and len(options.get("splits", ())) > 1:
        options["split_seed"] = source.split_seed
    options["shard_size"] = checks.at_least_one("shard_size", shard_size)
    settings = {"format": format, **options, **source.settings(), **(schema := survey(source)).settings}
    if schema.digest and source.user_code:
        settings["first_scenes"] = hashlib.sha256(settings.get("first_scenes", "").encode() + schema.digest).hexdigest()
    run = Run(Folder(path.absolute()))
    return Plan(source, run, source.engine, batch_size(source, settings), schema, json.loads(json.dumps(settings)))


def batch_size(source: Source, settings: dict[str, Any]) -> int:
    by_pixels: int = BATCH_PIXELS // max(1, math.prod(settings["size"]) * settings.get("frames", 1))
    return max(1, min(by_pixels, BATCH_SHAPES // max(1, source.shapes_per_scene()), BATCH_IMAGES))


def task_option(format: str, task: str | None) -> dict[str, Any]:
    if format != "yolo" and task is not None:
        raise ValueError(f"task applies only to format 'yolo', not {format!r}")
    return {"task": checks.choice("task", "detect" if task is None else task, TASKS)} if format == "yolo" else {}


def splits_option(format: str, splits: Any, validation: float | None, length: int) -> dict[str, Any]:
    if validation is not None and format != "yolo":
        raise ValueError(f"validation applies only to format 'yolo', not {format!r}; use splits")
    if validation is not None and splits is not None:
        raise ValueError("pass either validation or splits, not both")
    if splits is None and format == "yolo":
        splits = validation_splits(checks.real("validation", 0.1 if validation is None else validation, 0, 1), length)
    return {} if splits is None else {"splits": split_sizes(splits, length)}


def segmentation_option(format: str, segmentation: str) -> dict[str, Any]:
    if checks.choice("segmentation", segmentation, SEGMENTATIONS) == "rle":
        return {}
    if format in ("yolo", "npy"):
        advice = (
            "for polygons, use task 'segment'" if format == "yolo" else "it stores masks as an array of instance ids"
        )
        raise ValueError(f"segmentation does not apply to format {format!r}; {advice}")
    return {"segmentation": "polygon"}
