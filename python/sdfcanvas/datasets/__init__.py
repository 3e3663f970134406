"""Datasets of labelled images that are generated on demand, and `write`, which saves them to disk.

>>> import sdfcanvas as sc
>>> image, target = sc.datasets.RandomShapes(100_000, size=(128, 128))[41]
>>> image.shape
(128, 128, 3)
"""

from sdfcanvas.datasets._builtin.dead_leaves import DeadLeaves
from sdfcanvas.datasets._builtin.flying_shapes import FlyingShapes
from sdfcanvas.datasets._builtin.random_shapes import RandomShapes
from sdfcanvas.datasets._builtin.sprites import Sprites
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._generated import Generated
from sdfcanvas.datasets._write.writing import write

__all__ = ["Dataset", "DeadLeaves", "FlyingShapes", "Generated", "RandomShapes", "Sprites", "write"]
