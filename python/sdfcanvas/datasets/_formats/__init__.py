"""The layouts on disk."""

from sdfcanvas.datasets._formats.base import UNREADABLE, Batch, Format, StoredScene
from sdfcanvas.datasets._formats.coco import Coco
from sdfcanvas.datasets._formats.npy import Npy
from sdfcanvas.datasets._formats.rows import ImageFolder, WebDataset
from sdfcanvas.datasets._formats.yolo import TASKS, Yolo

__all__ = ["FORMATS", "TASKS", "UNREADABLE", "Batch", "Format", "StoredScene"]

FORMATS: dict[str, type[Format]] = {
    "coco": Coco,
    "yolo": Yolo,
    "imagefolder": ImageFolder,
    "webdataset": WebDataset,
    "npy": Npy,
}
