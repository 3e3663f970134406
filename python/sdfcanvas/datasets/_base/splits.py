"""Dividing a dataset into splits, each a range of places in the order of writing."""

import math
import numbers
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from sdfcanvas.datasets._base import checks

# In the order in which they take their images. Every reader knows these names.
SPLITS = ("train", "val", "test")
ALIASES = {"training": "train", "valid": "val", "validation": "val", "dev": "val", "testing": "test"}
# How far fractions may sum from 1, which allows thirds written as 0.333.
SUM_TOLERANCE = 2e-3


def split_name(given: Any) -> str:
    word = checks.plain(checks.text("a name in splits", given))
    return ALIASES.get(word) or checks.choice("a name in splits", given, SPLITS)


def split_sizes(given: Any, length: int) -> dict[str, int]:
    """The number of images in each non-empty split, from fractions or counts."""
    if not isinstance(given, Mapping) and not hasattr(given, "to_dict"):
        raise TypeError(f'splits must be a dictionary such as {{"train": 0.9, "val": 0.1}}, not {given!r}')
    values: dict[str, Any] = {}
    for word, value in given.items():
        if (name := split_name(word)) in values:
            raise ValueError(f"splits names {name!r} twice")
        checks.not_negative(f"splits[{word!r}]", value)
        values[name] = checks.scalar(value)
    values = {name: values[name] for name in SPLITS if values.get(name)}
    total = sum(values.values())
    if total == length and all(isinstance(value, numbers.Integral) for value in values.values()):
        return {name: int(value) for name, value in values.items()}
    if not math.isclose(total, 1, abs_tol=SUM_TOLERANCE):
        raise ValueError(
            f"splits must be fractions that sum to 1, or counts that sum to the dataset's {length} images, but they "
            f"sum to {float(total):g}"
        )
    if length < len(values):
        raise ValueError(f"splits has {len(values)} parts that each need an image, but the dataset has only {length}")
    sizes, start = {}, 0
    for taken, (name, share) in enumerate(zip(values, accumulate(map(float, values.values()))), 1):
        later = len(values) - taken
        # Each split gets at least one image.
        stop = min(max(round(length * share / float(total)), start + 1), length - later) if later else length
        sizes[name], start = stop - start, stop
    return sizes


def validation_splits(share: float, length: int) -> dict[str, int]:
    """The splits that `validation` stands for. "val" gets at least one image, but never the only one."""
    held_out = min(max(round(length * share), 1), length - 1) if share else 0
    return {"train": length - held_out, "val": held_out} if held_out else {"train": length}


def stretches(sizes: dict[str, int]) -> dict[str, range]:
    return {name: range(stop - size, stop) for (name, size), stop in zip(sizes.items(), accumulate(sizes.values()))}
