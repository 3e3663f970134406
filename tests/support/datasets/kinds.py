"""One small dataset of each kind."""

import numpy as np
import pytest

import sdfcanvas as sc
from sdfcanvas.datasets import DeadLeaves, Generated, RandomShapes, Sprites


def discs(rng):
    count = rng.integers(1, 5)
    x, y = rng.uniform(4, 20, (2, count))
    return sc.Canvas(32, 24, background="white").circle(x, y, 5, fill=rng.random((count, 3)), label=np.arange(count))


DATASETS = {
    "shapes": lambda length=40, **options: RandomShapes(length, size=(48, 32), **options),
    "leaves": lambda length=40, **options: DeadLeaves(length, size=(24, 16), radius=(3, 8), **options),
    "generated": lambda length=40, **options: Generated(discs, length, **options),
    "sprites": lambda length=40, **options: Sprites(size=24, **options)[:length],
}
every_dataset = pytest.mark.parametrize("make", DATASETS.values(), ids=DATASETS)


def assert_same(sample, other):
    np.testing.assert_equal((sample[0], dict(sample[1])), (other[0], dict(other[1])))
