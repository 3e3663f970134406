"""2,048 translucent curves on 2040 x 1344, closed or open, beside Skia. `curves` and `render` need no peer."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from kind_scenes import HOST_THREADS
from numpy.typing import NDArray
from timing import measure, milliseconds, table
from workloads import Floats

import sdfcanvas as sc

WIDTH, HEIGHT = 2040, 1344
# The square whose pixels are checked.
LEFT, TOP, WINDOW = 960, 600, 64


@dataclass
class Curves:
    rings: Floats
    """For each closed curve, the 6 control points of two cubics, 30 to 110 px from their centre."""
    walks: Floats
    """For each open curve, the 10 control points of three cubics, with steps of up to 40 px along each axis."""
    widths: Floats
    colors: NDArray[np.uint8]


def curves(count: int = 2048) -> Curves:
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, (WIDTH, HEIGHT), (count, 1, 2))
    turns = rng.uniform(0, 2 * np.pi, (count, 1)) + np.arange(6) * np.pi / 3
    rings = rng.uniform(30, 110, (count, 6, 1)) * np.stack([np.cos(turns), np.sin(turns)], -1)
    walks = rng.uniform(-40, 40, (count, 10, 2)).cumsum(1)
    colors = rng.integers((0, 0, 0, 64), (256, 256, 256, 224), (count, 4)).astype(np.uint8)
    return Curves(centres + rings, centres + walks, rng.uniform(1, 8, count), colors)


def render(closed: bool, given: Curves, **options: Any) -> Any:
    shape = sc.Bezier(given.rings, closed=True) if closed else sc.Stroke(sc.Bezier(given.walks), given.widths)
    return sc.Canvas(WIDTH, HEIGHT, background="black").draw(shape, fill=given.colors).render(**options)


def controls(closed: bool, given: Curves) -> Floats:
    """With the last point of each curve written out."""
    return np.concatenate([given.rings, given.rings[:, :1]], 1) if closed else given.walks


def with_skia(closed: bool, given: Curves, out: NDArray[np.uint8]) -> NDArray[np.uint8]:
    import kind_skia

    canvas, paint = kind_skia.canvas_on(out), kind_skia.paint_for("closed beziers" if closed else "two cubics")
    columns = (controls(closed, given), given.widths, kind_skia.packed(given.colors))
    for points, width, color in zip(*(column.tolist() for column in columns)):
        paint.setColor(color)
        paint.setStrokeWidth(width)
        canvas.drawPath(kind_skia.cubics(points), paint)
    return out


def window(closed: bool, given: Curves) -> Floats:
    """Its red channel."""
    import shapely
    import truth

    layers, square = [], shapely.box(LEFT, TOP, LEFT + WINDOW, TOP + WINDOW)
    for points, width, color in zip(controls(closed, given), given.widths, given.colors / 255):
        if shapely.dwithin(shapely.multipoints(points).convex_hull, square, width):
            line = truth.cubic_points(points)
            layers.append(
                (shapely.make_valid(shapely.Polygon(line)) if closed else truth.butt_stroke(line, width), *color[::3])
            )
    return truth.average(layers, WINDOW, LEFT, TOP)


def paintings(count: int = 2048) -> None:
    """The GPU has two host threads, and renders into CUDA where it can. The CPU engine and Skia have one core."""
    given, rows, threads = curves(count), [], sc.get_num_threads()
    device = "cuda" if "NVIDIA" in sc.engine_info().name else "cpu"
    out = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    for closed in True, False:
        expected, job, found = window(closed, given), functools.partial(render, closed, given), {}
        if sc.engine_info().kind == "gpu":
            sc.set_num_threads(HOST_THREADS)
            timing = found[f"GPU to {device}"] = measure(functools.partial(job, engine="gpu", device=device))
            timing.result = job(engine="gpu")
        sc.set_num_threads(1)
        found["CPU"] = measure(functools.partial(job, engine="cpu"))
        found["Skia"] = measure(functools.partial(with_skia, closed, given, out))
        for name, timing in found.items():
            error = np.abs(timing.result[TOP : TOP + WINDOW, LEFT : LEFT + WINDOW, 0] / 255 - expected).max()
            times, speed = map(milliseconds, (timing.warm, timing.first)), found["Skia"].warm / timing.warm
            rows.append([f"{'closed' if closed else 'open'}, {name}", *times, f"{speed:.2f}", f"{error:.2g}"])
    sc.set_num_threads(threads)
    table([f"paintings of {count:,} curves", "ms", "first call", "speed over Skia's", "largest error"], rows)
