"""Many small discs, each cut by one large shape that they share, beside the plain discs."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
import truth
import workloads
from numpy.typing import NDArray
from ours import engines
from timing import measure, milliseconds, table
from workloads import Floats, Shapes

import sdfcanvas as sc

# The large shape nearly fills the canvas, since discs outside it are little work.
SIZE, CENTRE, RADIUS = 512, 256, 250
# The square whose pixels are checked lies on the diagonal, across the large shape's edge.
WINDOW = 16
CORNER = round(CENTRE + RADIUS / 2**0.5 - WINDOW / 2)


def render(discs: Shapes, clip: Callable[[], sc.Shape] | None, is_paint: bool, engine: str) -> NDArray[np.uint8]:
    shape = sc.Circle(discs.x, discs.y, discs.a)
    canvas = sc.Canvas(SIZE, SIZE, batch=1, background="black")
    if clip and is_paint:
        return canvas.draw(shape, fill=discs.color, clip=clip()).render(engine=engine)
    return canvas.draw(shape & clip() if clip else shape, fill=discs.color).render(engine=engine)


def window(discs: Shapes, clip: Any) -> Floats:
    """Its red channel."""
    row, middle = discs[0, :], CORNER + WINDOW / 2
    near = np.flatnonzero(np.maximum(abs(row.x - middle), abs(row.y - middle)) < WINDOW / 2 + row.a)
    regions = [truth.disc(row.x[i], row.y[i], row.a[i], 256) & clip for i in near]
    return truth.average(list(zip(regions, row.color[near, 0] / 255, row.color[near, 3] / 255)), WINDOW, CORNER, CORNER)


def beside_plain(count: int, name: str, clip: Callable[[], sc.Shape], region: Any) -> None:
    discs, rows = workloads.dots(count, SIZE), []
    cases = {"plain": (None, window(discs, shapely.box(0, 0, SIZE, SIZE))), f"& {name}": (clip, window(discs, region))}
    cases["the same as clip="] = cases[f"& {name}"]
    for engine in engines():
        timings = {
            case: measure(functools.partial(render, discs, cut, "clip=" in case, engine))
            for case, (cut, _) in cases.items()
        }
        for case, timing in timings.items():
            red = timing.result[0, CORNER : CORNER + WINDOW, CORNER : CORNER + WINDOW, 0]
            error, ratio = np.abs(red / 255 - cases[case][1]).max(), timing.warm / timings["plain"].warm
            times = map(milliseconds, (timing.warm, timing.first))
            rows.append([f"{case}, {engine}", *times, f"{ratio:.2f}", f"{error:.2g}"])
    table([f"{count:,} discs", "ms", "first call", "times the plain discs", "largest error"], rows)


def clipped(in_disc: int = 100_000, in_polygon: int = 10_000, vertices: int = 10_000) -> None:
    disc, ring = (CENTRE, CENTRE, RADIUS), workloads.ring(vertices, CENTRE, RADIUS)
    beside_plain(in_disc, "one disc", lambda: sc.Circle(*disc), truth.disc(*disc))
    beside_plain(in_polygon, f"one polygon of {vertices:,} vertices", lambda: sc.Polygon(ring), shapely.Polygon(ring))
