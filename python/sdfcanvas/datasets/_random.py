"""Counter-based random numbers. Any change here changes every dataset."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

ONE, STEP = np.uint64(1), np.uint64(0x9E3779B97F4A7C15)
# Each round of mixing has a shift and a multiplier. One more shift ends it.
ROUNDS = (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)), (np.uint64(27), np.uint64(0x94D049BB133111EB))
LAST_SHIFT = np.uint64(31)


def splitmix(state: NDArray[np.uint64], position: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output of SplitMix64 at a position, counted from 0."""
    bits = state + (position + ONE) * STEP
    for shift, multiplier in ROUNDS:
        bits ^= bits >> shift
        bits *= multiplier
    bits ^= bits >> LAST_SHIFT
    return bits


@dataclass(frozen=True)
class Random:
    """Numbers with a row for each scene. Each depends on the seed, its scene, its purpose and its place in the row."""

    seed: int
    scenes: Integers

    def uniform(self, purpose: str, *shape: int) -> Floats:
        """From 0 up to 1."""
        key = np.frombuffer(hashlib.sha256(f"{self.seed} {purpose}".encode()).digest(), "<u8", count=1)
        states = splitmix(key, self.scenes.astype(np.uint64))
        bits = splitmix(states[:, None], np.arange(math.prod(shape), dtype=np.uint64))
        bits >>= np.uint64(11)
        # Signed integers convert faster.
        return (bits.view(np.int64).astype(np.float64) * 2.0**-53).reshape(len(self.scenes), *shape)

    def below(self, stop: int, purpose: str, *shape: int) -> Integers:
        return (self.uniform(purpose, *shape) * stop).astype(np.int64)

    def of_rows(self, rows: Integers) -> "Random":
        return Random(self.seed, self.scenes[rows])
