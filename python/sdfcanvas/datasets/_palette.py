"""Choosing colours at random."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Canvas
from sdfcanvas.datasets import _checks
from sdfcanvas.datasets._random import Floats, Integers, Random

BLACK_AND_WHITE = np.array([[0, 0, 0], [255, 255, 255]], np.int64)
RANDOM_CANDIDATES = 8


def luma(colors: Integers) -> Integers:
    """Rec. 601, from 0 to 255,000: whole numbers are the same on every machine."""
    return 299 * colors[..., 0] + 587 * colors[..., 1] + 114 * colors[..., 2]


def contrast(luma: Integers, other: Integers) -> Floats:
    """From 0 to 1. It lasts in a grey image."""
    return np.asarray(np.abs(luma - other) / 255_000, np.float64)


def unpacked(colors: Integers) -> Integers:
    """From 0xRRGGBB. Each channel is contiguous in memory, since NumPy is slow along an axis of three."""
    return np.moveaxis(np.array([colors >> 16, (colors >> 8) & 255, colors & 255]), 0, -1)


def first_allowed(candidates: Integers, allowed: NDArray[np.bool_]) -> Integers:
    return np.take_along_axis(candidates, allowed.argmax(-1)[..., None, None], -2)[..., 0, :]


def opaque_rgb(name: str, color: Any) -> list[int]:
    try:
        *rgb, alpha = Canvas(1, 1, background=color).render(engine="cpu")[0, 0].tolist()
    except (TypeError, ValueError) as error:
        raise type(error)(str(error).replace("background", name, 1)) from None
    if alpha < 255:
        raise ValueError(f"{name} must be opaque, not {color!r}")
    return list(rgb)


def is_whole_color(item: Any) -> bool:
    """As opposed to one channel of a colour."""
    return isinstance(_checks.scalar(item), str | list | tuple) or np.ndim(item) > 0


class Palette:
    """All colours, for "random"; or one colour; or a sequence of them."""

    def __init__(self, name: str, colors: Any) -> None:
        self.listed: Integers | None = None
        colors = _checks.readable(name, colors)
        if isinstance(word := _checks.scalar(colors), str) and _checks.plain(word) == "random":
            return
        is_sequence = isinstance(colors, list | tuple) or np.ndim(colors) > 0
        if is_sequence and len(colors) == 0:
            raise ValueError(f"{name} must hold at least one colour")
        is_many = is_sequence and any(map(is_whole_color, colors))
        listed = [_checks.readable(name, color) for color in colors] if is_many else [colors]
        self.listed = np.array([opaque_rgb(name, color) for color in listed], np.int64)

    @property
    def setting(self) -> Any:
        return "random" if self.listed is None else self.listed.tolist()

    @property
    def sure_candidates(self) -> Integers:
        """The colours that are always among the candidates."""
        return BLACK_AND_WHITE if self.listed is None else self.listed

    def choose(self, random: Random, purpose: str, *shape: int) -> Integers:
        if self.listed is None:
            return np.asarray((random.below(1 << 24, purpose, *shape)[..., None] >> np.array([16, 8, 0])) & 255)
        return self.listed[random.below(len(self.listed), purpose, *shape)]

    def candidates(self, random: Random, purpose: str, *shape: int) -> Integers:
        """Colours in a random order along the last axis but one, for `first_allowed`."""
        if self.listed is not None:
            return self.listed[random.uniform(purpose, *shape, len(self.listed)).argsort(kind="stable")]
        chosen = random.below(1 << 24, purpose, *shape, RANDOM_CANDIDATES)
        return unpacked(np.concatenate([chosen, np.broadcast_to([0, 0xFFFFFF], (*chosen.shape[:-1], 2))], axis=-1))
