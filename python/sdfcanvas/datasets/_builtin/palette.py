"""The colours that a dataset chooses from. The choice itself is in `src/datasets/palette.rs`."""

from typing import Any

import numpy as np

from sdfcanvas._native import Canvas
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.random import Floats, Integers

BLACK_AND_WHITE = np.array([[0, 0, 0], [255, 255, 255]], np.int64)


def luma(colors: Integers) -> Integers:
    """Rec. 601, from 0 to 255,000: whole numbers are the same on every machine."""
    return 299 * colors[..., 0] + 587 * colors[..., 1] + 114 * colors[..., 2]


def contrast(luma: Integers, other: Integers) -> Floats:
    """The difference in luma, from 0 to 1, which survives conversion to grey."""
    return np.asarray(np.abs(luma - other) / 255_000, np.float64)


def opaque_rgb(name: str, color: Any) -> list[int]:
    try:
        *rgb, alpha = Canvas(1, 1, background=color).render(engine="cpu")[0, 0].tolist()
    except (TypeError, ValueError) as error:
        raise type(error)(str(error).replace("background", name, 1)) from None
    if alpha < 255:
        raise ValueError(f"{name} must be opaque, not {color!r}")
    return list(rgb)


def is_whole_color(item: Any) -> bool:
    """Whether the item is a colour, rather than one channel of a colour."""
    return isinstance(checks.scalar(item), str | list | tuple) or np.ndim(item) > 0


class Palette:
    """All colours, for "random"; or one colour; or a sequence of them."""

    def __init__(self, name: str, colors: Any) -> None:
        self.listed: Integers | None = None
        colors = checks.readable(name, colors)
        if isinstance(word := checks.scalar(colors), str) and checks.plain(word) == "random":
            return
        is_sequence = isinstance(colors, list | tuple) or np.ndim(colors) > 0
        if is_sequence and len(colors) == 0:
            raise ValueError(f"{name} must hold at least one colour")
        is_many = is_sequence and any(map(is_whole_color, colors))
        listed = [checks.readable(name, color) for color in colors] if is_many else [colors]
        self.listed = np.array([opaque_rgb(name, color) for color in listed], np.int64)

    @property
    def setting(self) -> Any:
        return "random" if self.listed is None else self.listed.tolist()

    @property
    def sure_candidates(self) -> Integers:
        """The colours that are always among the candidates."""
        return BLACK_AND_WHITE if self.listed is None else self.listed

    @property
    def rows(self) -> list[list[int]]:
        """The colours for the native code, where an empty list means any colour."""
        return [] if self.listed is None else self.listed.tolist()
