"""Datasets of labelled images that are generated on demand, and `write`, which saves them to disk.

>>> import sdfcanvas as sc
>>> image, target = sc.datasets.RandomShapes(100_000, size=(128, 128))[41]
>>> image.shape
(128, 128, 3)
"""

import importlib as _importlib
import typing as _typing

from sdfcanvas.datasets import _upgrade
from sdfcanvas.datasets._builtin.dead_leaves import DeadLeaves
from sdfcanvas.datasets._builtin.flying_shapes import FlyingShapes
from sdfcanvas.datasets._builtin.random_shapes import RandomShapes
from sdfcanvas.datasets._builtin.sprites import Sprites
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._generated import Generated
from sdfcanvas.datasets._writing import write

__all__ = ["Dataset", "DeadLeaves", "FlyingShapes", "Generated", "RandomShapes", "Sprites", "write"]

# Pickles name everything by this package, so that its files can move. These are the others that they hold.
_PICKLED = {
    "Target": "_base.targets",
    "StackedTarget": "_base.targets",
    "Subclassed": "_torch.collation",
    "as_tensors": "_torch.collation",
    "TorchvisionDataset": "_torch.torchvision",
}
# These import torchvision, so they set their own `__module__`.
_PICKLED_TENSORS = {"Flow": "_torch.flow_tensor", "KeyPoints": "_torch.keypoint_tensor"}

if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if module := (_PICKLED | _PICKLED_TENSORS).get(name):
            return getattr(_importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    for _name in (*__all__, *_PICKLED):
        (globals().get(_name) or __getattr__(_name)).__module__ = __name__

_upgrade.add_gone_modules()
