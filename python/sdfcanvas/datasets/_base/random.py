"""Counter-based random numbers, the same as those of `src/datasets/random.rs`. Any change here changes datasets."""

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
FEISTEL_ROUNDS = 8


def splitmix(state: NDArray[np.uint64], position: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output of SplitMix64 at a position, counted from 0."""
    bits = state + (position + ONE) * STEP
    for shift, multiplier in ROUNDS:
        bits ^= bits >> shift
        bits *= multiplier
    bits ^= bits >> LAST_SHIFT
    return bits


def key_of(seed: int, purpose: str) -> NDArray[np.uint64]:
    return np.frombuffer(hashlib.sha256(f"{seed} {purpose}".encode()).digest(), "<u8", count=1)


def philox(seed: int, scene: int, stream: int = 0) -> np.random.Generator:
    """A generator for the user's functions. Streams start 2^192 steps apart, so they never overlap."""
    key, counter = np.array([seed, scene], np.uint64), np.array([0, 0, 0, stream], np.uint64)
    return np.random.Generator(np.random.Philox(key=key, counter=counter))


def shuffled(places: Integers, length: int, seed: int) -> Integers:
    """What a permutation of `range(length)` has at these places, without making all of it.

    A Feistel network permutes the numbers of an even count of bits. Applying it again to those that land
    outside the range, which is called cycle walking, leaves a permutation of the range.
    """
    half = np.uint64(((length - 1).bit_length() + 1) // 2)
    mask, keys = (ONE << half) - ONE, [key_of(seed, f"shuffle {step}") for step in range(FEISTEL_ROUNDS)]
    values, pending = places.astype(np.uint64), np.arange(len(places))
    while len(pending):
        left, right = values[pending] >> half, values[pending] & mask
        for key in keys:
            left, right = right, left ^ (splitmix(key, right) & mask)
        values[pending] = (left << half) | right
        pending = pending[values[pending] >= np.uint64(length)]
    return values.astype(np.int64)


@dataclass(frozen=True)
class Random:
    """Numbers with a row for each scene. Each depends on the seed, its scene, its purpose and its place in the row."""

    seed: int
    scenes: Integers

    def uniform(self, purpose: str, *shape: int) -> Floats:
        """From 0 up to 1."""
        states = splitmix(key_of(self.seed, purpose), self.scenes.astype(np.uint64))
        bits = splitmix(states[:, None], np.arange(math.prod(shape), dtype=np.uint64))
        bits >>= np.uint64(11)
        # Signed integers convert faster.
        return (bits.view(np.int64).astype(np.float64) * 2.0**-53).reshape(len(self.scenes), *shape)
