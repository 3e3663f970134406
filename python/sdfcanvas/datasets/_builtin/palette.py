"""The colours that a dataset chooses from. The choice itself is in `src/datasets/palette.rs`."""

from typing import Any

import numpy as np

from sdfcanvas._native import Canvas
from sdfcanvas.datasets._base import checks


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


def palette(name: str, colors: Any) -> list[list[int]]:
    """The RGB of one colour or of a sequence of them. For "random" it is empty, which stands for all colours."""
    colors = checks.readable(name, colors)
    if isinstance(word := checks.scalar(colors), str) and checks.plain(word) == "random":
        return []
    is_sequence = isinstance(colors, list | tuple) or np.ndim(colors) > 0
    if is_sequence and len(colors) == 0:
        raise ValueError(f"{name} must hold at least one colour")
    is_many = is_sequence and any(map(is_whole_color, colors))
    listed = [checks.readable(name, color) for color in colors] if is_many else [colors]
    return [opaque_rgb(name, color) for color in listed]
