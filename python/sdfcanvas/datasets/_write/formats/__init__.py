"""The layouts on disk."""

from sdfcanvas.datasets._write.formats.base import UNREADABLE, Batch, Format, StoredScene
from sdfcanvas.datasets._write.formats.coco import Coco
from sdfcanvas.datasets._write.formats.npy import Npy
from sdfcanvas.datasets._write.formats.rows import ImageFolder, WebDataset
from sdfcanvas.datasets._write.formats.yolo import TASKS, Yolo

__all__ = ["FORMATS", "TASKS", "UNREADABLE", "Batch", "Format", "StoredScene"]

FORMATS: dict[str, type[Format]] = {
    "coco": Coco,
    "yolo": Yolo,
    "imagefolder": ImageFolder,
    "webdataset": WebDataset,
    "npy": Npy,
}
