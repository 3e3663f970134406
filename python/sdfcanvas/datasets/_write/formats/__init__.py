"""The layouts on disk."""

import dataclasses

from sdfcanvas.datasets._write.formats.base import UNREADABLE, Batch, Format, StoredScene
from sdfcanvas.datasets._write.formats.coco import Coco
from sdfcanvas.datasets._write.formats.npy import Npy
from sdfcanvas.datasets._write.formats.rows import ImageFolder, WebDataset
from sdfcanvas.datasets._write.formats.yolo import TASKS, Yolo
from sdfcanvas.datasets._write.planning.plan import Plan

__all__ = ["FORMATS", "TASKS", "UNREADABLE", "Batch", "Format", "StoredScene", "layout_of"]

FORMATS: dict[str, type[Format]] = {
    "coco": Coco,
    "yolo": Yolo,
    "imagefolder": ImageFolder,
    "webdataset": WebDataset,
    "npy": Npy,
}


def layout_of(plan: Plan, engine: str) -> Format:
    return FORMATS[plan.settings["format"]](dataclasses.replace(plan, engine=engine))
