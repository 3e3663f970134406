"""Tracks of a million points, 1 px wide on 1024 x 1024, beside matplotlib's Agg."""

import functools
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
import truth
import workloads
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from ours import engines
from timing import compare
from workloads import Floats

import sdfcanvas as sc

SIZE, WIDTH = 1024, 1
# The side of the square whose pixels are checked.
WINDOW = 16
# Simplifying, the default, moves the line by up to a ninth of a pixel. Chunks are blended where they overlap.
AGG_SETTINGS: dict[str, dict[str, Any]] = {
    "every point": {"path.simplify": False},
    "simplified": {"path.simplify": True, "agg.path.chunksize": 0},
    "simplified, in chunks": {"path.simplify": True, "agg.path.chunksize": 10_000},
}


def ours(points: Floats, engine: str) -> NDArray[np.uint8]:
    return sc.Canvas(SIZE, SIZE).draw(sc.Stroke(points, WIDTH, cap="round"), fill="black").render(engine=engine)


def with_agg(points: Floats, settings: dict[str, Any]) -> NDArray[np.uint8]:
    """Straight to the renderer, without the cost of a figure. At 72 dpi a point is a pixel."""
    renderer = RendererAgg(SIZE, SIZE, 72)
    pen = renderer.new_gc()
    pen.set_linewidth(WIDTH)
    pen.set_capstyle("round")
    pen.set_joinstyle("round")
    pen.set_snap(False)
    with matplotlib.rc_context(settings):
        renderer.draw_path(pen, Path(points), Affine2D().scale(1, -1).translate(0, SIZE))
    return np.asarray(renderer.buffer_rgba())


def revisited_window(points: Floats) -> tuple[int, int]:
    """The left and top of a square that the track comes back to: of those, the one with the median of points."""
    across = SIZE // WINDOW
    cells = np.minimum(points // WINDOW, across - 1).astype(int) @ [1, across]
    visited, first, counts = np.unique(cells, return_index=True, return_counts=True)
    last = len(cells) - 1 - np.unique(cells[::-1], return_index=True)[1]
    again = last - first > len(cells) / 100
    row, column = divmod(int(visited[again][np.argsort(counts[again])[again.sum() // 2]]), across)
    return column * WINDOW, row * WINDOW


def beside_agg(title: str, points: Floats) -> None:
    left, top = revisited_window(points)
    expected = truth.areas(truth.stroke(points, WIDTH, WINDOW, left, top), WINDOW, left, top)
    contenders: dict[str, Callable[[], Any]] = {f"sdfcanvas {e}": functools.partial(ours, points, e) for e in engines()}
    contenders |= {f"Agg, {name}": functools.partial(with_agg, points, rc) for name, rc in AGG_SETTINGS.items()}
    compare(
        f"{title} of {len(points):,} points",
        contenders,
        lambda pixels: float(np.abs(pixels[top : top + WINDOW, left : left + WINDOW, 3] / 255 - expected).max()),
    )


def tracks(count: int = 10**6) -> None:
    beside_agg("a smooth track", workloads.smooth_track(count))
    beside_agg("a random walk", workloads.random_walk(count))
