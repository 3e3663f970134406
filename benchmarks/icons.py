"""Stroked icons of arcs and cubics at 48 x 48, each from its path data to its own image, beside resvg."""

import functools
import io
from typing import Any

import numpy as np
import path_data
import resvg_py
import shapely
import truth
from numpy.typing import NDArray
from PIL import Image
from timing import compare, measure, milliseconds, table
from workloads import Floats

import sdfcanvas as sc

SIZE, GRID, WIDTH = 48, 24, 2
ICONS = {
    "bell": "M4 17C6 15 6.5 13 6.5 8.5A5.5 5.5 0 0 1 17.5 8.5C17.5 13 18 15 20 17ZM10 20.5A2.4 2.4 0 0 0 14 20.5",
    "clock": "M2.5 12A9.5 9.5 0 0 1 21.5 12A9.5 9.5 0 0 1 2.5 12ZM12 7L12 12 15.5 14.5",
    "cloud": "M7 19A4.5 4.5 0 0 1 6.4 10A6 6 0 0 1 18 11A4 4 0 0 1 18 19Z",
    "drop": "M12 2.5C14 6 18.5 9.5 18.5 15A6.5 6.5 0 0 1 5.5 15C5.5 9.5 10 6 12 2.5Z",
    "eye": "M2 12C6 3.5 18 3.5 22 12C18 20.5 6 20.5 2 12ZM9.5 12A2.5 2.5 0 0 1 14.5 12A2.5 2.5 0 0 1 9.5 12Z",
    "heart": "M12 20.5C7 16.5 2.5 13.5 2.5 9A5 5 0 0 1 12 6.8A5 5 0 0 1 21.5 9C21.5 13.5 17 16.5 12 20.5Z",
    "lock": "M6 10.5L18 10.5A2 2 0 0 1 20 12.5L20 19A2 2 0 0 1 18 21L6 21A2 2 0 0 1 4 19L4 12.5A2 2 0 0 1 6 10.5Z"
    "M8 10.5L8 7A4 4 0 0 1 16 7L16 10.5M12 14.5L12 17",
    "moon": "M10.5 3A9.2 9.2 0 1 0 21 13.5A7.6 7.6 0 0 1 10.5 3Z",
    "person": "M8 7A4 4 0 0 1 16 7A4 4 0 0 1 8 7ZM4 21C4 16.5 7.5 14.5 12 14.5C16.5 14.5 20 16.5 20 21",
    "pin": "M12 22C8 18 4.5 14.5 4.5 9.5A7.5 7.5 0 0 1 19.5 9.5C19.5 14.5 16 18 12 22Z"
    "M9.5 9.5A2.5 2.5 0 0 1 14.5 9.5A2.5 2.5 0 0 1 9.5 9.5Z",
    "search": "M3 10A7 7 0 0 1 17 10A7 7 0 0 1 3 10ZM15 15L21 21",
    "signal": "M2 9C7.5 3.7 16.5 3.7 22 9M5.5 12.7A9.5 9.5 0 0 1 18.5 12.7M9 16.3A4.6 4.6 0 0 1 15 16.3M12 20L12.1 20",
}


def ours(data: str) -> NDArray[np.uint8]:
    canvas = sc.Canvas(SIZE, SIZE, extent=(0, GRID, GRID, 0))
    return canvas.draw(sc.Stroke(sc.Path(data), WIDTH, cap="round"), fill="black").render(engine="cpu")


def document(data: str) -> str:
    pen = f'fill="none" stroke="black" stroke-width="{WIDTH}" stroke-linecap="round" stroke-linejoin="round"'
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{SIZE}" height="{SIZE}" viewBox="0 0 {GRID} {GRID}"'
    return f'<svg {frame}><path {pen} d="{data}"/></svg>'


def with_resvg(documents: list[str]) -> list[bytes]:
    return [resvg_py.svg_to_bytes(svg_string=text, skip_system_fonts=True) for text in documents]


def coverage(data: str) -> Floats:
    scale = SIZE / GRID
    strokes = [truth.stroke(line * scale, WIDTH * scale, SIZE) for line in path_data.polylines(data)]
    return truth.areas(shapely.union_all(strokes), SIZE)


def icons(count: int = len(ICONS)) -> None:
    """resvg-py returns only PNG, so its time includes encoding one, as well as parsing the XML.

    It is spared loading fonts, and decoding the PNG to an array. Its time for empty documents is the least that
    the parsing and the encoding cost it.
    """
    paths = list(ICONS.values())[:count]
    expected = np.array([coverage(data) for data in paths])

    def error(images: list[Any]) -> float:
        pixels = np.array([Image.open(io.BytesIO(image)) if isinstance(image, bytes) else image for image in images])
        return float(np.abs(pixels[..., 3] / 255 - expected).max())

    contenders = {
        "sdfcanvas cpu": lambda: [ours(data) for data in paths],
        "resvg, to PNG": functools.partial(with_resvg, [document(data) for data in paths]),
    }
    compare(f"{len(paths)} icons", contenders, error)
    empty = measure(functools.partial(with_resvg, [document("")] * len(paths)))
    table([f"{len(paths)} empty documents", "ms"], [["resvg, to PNG", milliseconds(empty.warm)]])
