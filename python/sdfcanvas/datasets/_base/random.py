"""Random numbers that depend on the seed and the scene, and on no number drawn before them."""

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import _fill_uniform, _shuffle

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def philox(seed: int, scene: int, stream: int = 0) -> np.random.Generator:
    """A generator for the user's functions. Streams start 2^192 steps apart, so they never overlap."""
    key, counter = np.array([seed, scene], np.uint64), np.array([0, 0, 0, stream], np.uint64)
    return np.random.Generator(np.random.Philox(key=key, counter=counter))


def uniform(seed: int, scenes: Integers, purpose: str, *shape: int) -> Floats:
    """For each scene, an array of numbers from 0 up to 1."""
    values = np.empty((len(scenes), *shape))
    _fill_uniform(values.reshape(-1), scenes.astype(np.uint64), seed, purpose)
    return values


def shuffled(places: Integers, length: int, seed: int) -> Integers:
    """What a permutation of `range(length)` has at these places, without making all of it."""
    _shuffle(values := places.astype(np.int64), length, seed)
    return values
