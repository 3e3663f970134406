"""The pickles in `stored/dataset-objects-*.pickles`, which the Python code of 0.1.0 and 0.2.0 wrote by running this.

Never write them again, and never change these objects. The pickles name the functions here, so never move this file.
"""

import pickle
import sys

import numpy as np

import sdfcanvas as sc
from sdfcanvas import datasets

from support.places import STORED


def disc(rng):
    return sc.Canvas(12, 8, background="white").circle(*rng.uniform(3, 5, 2), 2)


def marked_disc(rng):
    x, y = rng.uniform(3, 5, 2)
    return sc.Canvas(12, 8, background="white").circle(x, y, 2, keypoints=[[x, y]]), {"x": x}


def darker(image, target, rng):
    return image // rng.integers(2, 5), target


FIRST = {
    "shapes": lambda: datasets.RandomShapes(9, size=16, count=(1, 2), colors=["red", "navy"], seed=3)[1::2],
    "leaves": lambda: datasets.DeadLeaves(3, size=8, count=9, seed=4),
    "sprites": lambda: datasets.Sprites(size=8, scales=2, angles=1, positions=1),
    "generated": lambda: datasets.Generated(disc, 3, 5, names=["disc"]),
}
SECOND = FIRST | {
    "transformed": lambda: datasets.Generated(marked_disc, 3, min_area=1, transform=darker),
    "flying": lambda: datasets.FlyingShapes(2, 8, count=1, seed=6),
    "textured": lambda: datasets.FlyingShapes(2, 8, textures=np.eye(6)[None], count=1),
}
DATASETS = {"0.1.0": FIRST, "0.2.0": SECOND}


def sample():
    return datasets.RandomShapes(2, size=16, count=1, engine="cpu")[1]


def torchvision():
    return datasets.Generated(marked_disc, 3, engine="cpu").torchvision()


def batch(data):
    from torch.utils.data import default_collate  # Only the readers' environment has it.

    return default_collate(data.__getitems__([0, 1]))


WITH_TORCH = {
    "0.1.0": {"batch": lambda: batch(datasets.RandomShapes(2, size=16, count=1, engine="cpu"))},
    "0.2.0": {
        "torchvision": torchvision,
        "torchvision sample": lambda: torchvision()[1],
        "torchvision batch": lambda: batch(torchvision()),
    },
}


def file(release):
    return STORED / f"dataset-objects-{release}.pickles"


def load(release, name):
    """Each is a pickle of its own, since some need PyTorch."""
    return pickle.loads(pickle.loads(file(release).read_bytes())[name])


if __name__ == "__main__":
    from support.datasets import released_objects as own

    release = sys.argv[1]
    makers = {**own.DATASETS[release], "sample": own.sample, **own.WITH_TORCH[release]}
    file(release).write_bytes(pickle.dumps({name: pickle.dumps(make(), 4) for name, make in makers.items()}, 4))
