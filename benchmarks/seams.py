"""What true pixels cost: the default beside `seamless=False`, for each kind of draw and for crowds."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import kind_scenes
import numpy as np
import ours
import workloads
from timing import BRIEFLY, measure, milliseconds, table

import sdfcanvas as sc

Scene = Callable[[], sc.Canvas]
SIDE = 512


def scatter(per_pixel: float, radius: float, opacity: float, side: int = SIDE) -> Scene:
    """So many dots' edges cross a pixel on average."""
    rng = np.random.default_rng(0)
    count = round(per_pixel * side**2 / (8 * radius if radius > 0.7 else 1 + 4 * radius + np.pi * radius**2))
    (x, y), colors = rng.uniform(0, side, (2, count)), rng.random((count, 3))
    return lambda: sc.Canvas(side, side, background="white").circle(x, y, radius, fill=colors, opacity=opacity)


def strip(count: int, jitter: float, opacity: float) -> Scene:
    rng = np.random.default_rng(0)
    x, y = rng.normal(SIDE / 2, SIDE / 8, count), 32.3 + rng.uniform(-jitter, jitter, count)
    return lambda: sc.Canvas(SIDE, 64, background="white").circle(x, y, 3, fill="navy", opacity=opacity)


def hairlines(count: int, opacity: float, side: int = SIDE // 2) -> Scene:
    left, right = np.random.default_rng(0).uniform(0, side, (2, count))
    return lambda: sc.Canvas(side, side, background="white").line(0, left, side, right, 0.3, opacity=opacity)


def mesh(per_pixel: float, count: int = 200_000) -> Scene:
    """The triangles of a grid whose points are moved at random."""
    rng, cells = np.random.default_rng(0), round((count / 2) ** 0.5)
    side = round((count / per_pixel) ** 0.5)
    points = np.dstack(np.mgrid[: cells + 1, : cells + 1]) + rng.uniform(-0.25, 0.25, (cells + 1,) * 2 + (2,))
    points *= side / cells
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    corners = np.stack([np.stack([a, b, c], 2), np.stack([a, c, d], 2)], 2).reshape(-1, 3, 2)
    colors = rng.random((len(corners), 3))
    return lambda: sc.Canvas(side, side, background="white").polygon(corners, fill=colors)


def scenes() -> Iterator[tuple[str, Scene]]:
    for name, opacity in ("translucent", 0.3), ("opaque", 1):
        for radius in 2.5, 0.5:
            for per_pixel in 0.3, 1, 3, 6, 12, 30:
                side = SIDE if per_pixel < 10 else SIDE // 2
                yield f"{name} dots of radius {radius}, {per_pixel} edges", scatter(per_pixel, radius, opacity, side)
        for count in 2000, 200_000:
            yield f"a row of {count:,} {name} dots", strip(count, 0, opacity)
            yield f"a strip plot of {count:,} {name} dots", strip(count, 20, opacity)
        for count in 250, 1000:
            yield f"{count:,} {name} hairlines", hairlines(count, opacity)
    for per_pixel in 0.02, 0.2, 1, 4, 20, 100, 1000:
        yield f"a mesh of {per_pixel} triangles a pixel", mesh(per_pixel, 200_000 if per_pixel > 0.1 else 50_000)
    yield "the dots job", functools.partial(ours.discs, workloads.dots())
    yield "the leaves job", functools.partial(ours.discs, workloads.leaves())


def kinds() -> Iterator[tuple[str, Scene]]:
    given = kind_scenes.batch()
    for kind, stroked in kind_scenes.KINDS:
        if not kind.startswith(("blurred", "feathered")):
            yield "stroked " * stroked + kind, functools.partial(kind_scenes.queue, kind, given, stroked)


def render(scene: Scene, **options: Any) -> Any:
    return scene().render(**options)


def seams() -> None:
    """The GPU has two host threads, and renders into CUDA where it can. The CPU engine has one core."""
    threads, device = sc.get_num_threads(), "cuda" if "NVIDIA" in sc.engine_info().name else "cpu"
    for engine in ours.engines():
        sc.set_num_threads(kind_scenes.HOST_THREADS if engine == "gpu" else 1)
        rows, options = [], {"engine": engine, "device": device if engine == "gpu" else "cpu"}
        for name, scene in (*kinds(), *scenes()):
            jobs = (functools.partial(render, scene, seamless=way, **options) for way in (False, "auto"))
            in_order, true = (measure(job, BRIEFLY).warm for job in jobs)
            rows.append([name, milliseconds(in_order), milliseconds(true), f"{true / in_order:.2f}"])
        table([f"seams, {engine}", "seamless=False, ms", "default, ms", "ratio"], rows)
    sc.set_num_threads(threads)
