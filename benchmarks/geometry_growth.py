"""What ten times the geometry costs, for jobs where comparing every part with every other would show."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
import truth
import workloads
from ours import engines
from timing import Timing, measure, milliseconds, table
from workloads import Floats

import sdfcanvas as sc

# The side of the square whose pixels are checked.
WINDOW = 8
STROKE_WIDTH, OFFSET = 2, 5


@dataclass
class Scene:
    size: tuple[int, int]
    shape: Callable[[], sc.Shape]
    corner: tuple[int, int]
    """The left and top of the checked square."""
    region: Any
    """What is painted in that square, in shapely."""
    paint: dict[str, Any] = field(default_factory=dict)

    def render(self, engine: str) -> Any:
        return sc.Canvas(*self.size).draw(self.shape(), **self.paint).render(channels="alpha", engine=engine)

    def error(self, pixels: Any) -> float:
        left, top = self.corner
        expected = truth.areas(self.region, WINDOW, left, top)
        return float(np.abs(pixels[top : top + WINDOW, left : left + WINDOW] / 255 - expected).max())


def diagonals(count: int, span: int) -> Scene:
    """They start along `span` pixels of the top, drop 256, and never touch."""
    x, width, corner = np.linspace(0, span, count), 0.2 * span / count, (span // 2 + 128, 128)
    near = x[abs(x - span // 2) < 2 * WINDOW]
    lines = shapely.linestrings([[(start, 0), (start + 256, 256)] for start in near])
    region = shapely.multipolygons(shapely.buffer(lines, width / 2, cap_style="flat"))
    return Scene((span + 256, 256), lambda: sc.Line(x, 0, x + 256, 256, width).union_all(), corner, region)


def band(count: int, noise: float = 0) -> Floats:
    """A wavy polygon with 8 vertices to a pixel. A ring of that density would need a hundred times the canvas."""
    x = 8 + np.arange(count // 2) / 8
    top, bottom = 4 * np.sin(x / 20) + [[16], [48]] + np.random.default_rng(0).normal(0, noise, (2, len(x)))
    return np.r_[np.c_[x, top], np.c_[x, bottom][::-1]]


def on_top_edge(points: Floats, shift: float) -> tuple[tuple[int, int], tuple[int, int]]:
    """A band's canvas, and a square that is `shift` below the middle of its top edge."""
    left, top = (points[len(points) // 4] + (0, shift) - WINDOW / 2).astype(int).tolist()
    return (int(points[:, 0].max()) + 8, 64), (left, top)


def near_outline(points: Floats, reach: float, corner: tuple[int, int]) -> Any:
    return truth.stroke(np.r_[points, points[:1]], 2 * reach, WINDOW, *corner)


def stroked(points: Floats) -> Scene:
    size, corner = on_top_edge(points, STROKE_WIDTH / 2)
    region = shapely.Polygon(points) & near_outline(points, STROKE_WIDTH, corner)
    paint = {"fill": None, "stroke": "white", "stroke_width": STROKE_WIDTH}
    return Scene(size, lambda: sc.Polygon(points), corner, region, paint)


def offset(points: Floats) -> Scene:
    size, corner = on_top_edge(points, -OFFSET)
    region = shapely.Polygon(points) | near_outline(points, OFFSET, corner)
    return Scene(size, lambda: sc.Polygon(points).offset(OFFSET), corner, region)


def dashes(count: int) -> Scene:
    """About one dash to a vertex. A dash is a rectangle for each side that it runs along, and a wedge at a vertex."""
    points, dash, corner = workloads.ring(count, 256, 200), 600 / count, (393, 393)
    vertices, half = points @ [1, 1j], STROKE_WIDTH / 2
    sides = np.roll(vertices, -1) - vertices
    length, parts = abs(sides[0]), []
    outward = -1j * half * sides / length
    for i in np.flatnonzero(abs(points - corner - WINDOW / 2).max(1) < WINDOW / 2 + half + length):
        phase = i * length % (2 * dash)
        if phase < dash:
            parts.append(vertices[i] + np.array([0, outward[i - 1], outward[i]]))
        for start in np.arange(-phase, length, 2 * dash):
            a, b = vertices[i] + sides[i] * np.clip([start, start + dash], 0, length) / length
            if a != b:
                parts.append(np.array([a - outward[i], b - outward[i], b + outward[i], a + outward[i]]))
    region = shapely.union_all([shapely.Polygon(np.c_[part.real, part.imag]) for part in parts])
    return Scene((512, 512), lambda: sc.Stroke(points, STROKE_WIDTH, closed=True, dash=[dash, dash]), corner, region)


def xor_chain(count: int) -> Scene:
    side, radius = round(16 * count**0.5), 6
    centres = np.random.default_rng(0).uniform(0, side, (count, 2))
    middle = centres[abs(centres - side / 2).max(1).argmin()]
    left, top = middle.astype(int).tolist()
    near = centres[abs(centres - middle).max(1) < WINDOW + radius + 1]
    region = functools.reduce(operator.xor, (truth.disc(x, y, radius) for x, y in near))

    def shape() -> sc.Shape:
        return functools.reduce(operator.xor, (sc.Circle(x, y, radius) for x, y in centres.tolist()))

    return Scene((side, side), shape, (left, top), region)


def spiral(count: int) -> Scene:
    """Its points are a pixel apart, and its turns 5."""
    turns = np.sqrt(4 * np.pi * np.arange(count) / 5)
    radii = 5 * turns / (2 * np.pi)
    half = int(radii[-1]) + 4
    points, corner = half + np.c_[radii * np.cos(turns), radii * np.sin(turns)], (half // 2, half // 2)
    region = truth.stroke(points, STROKE_WIDTH, WINDOW, *corner)
    return Scene((2 * half, 2 * half), lambda: sc.Stroke(points, STROKE_WIDTH), corner, region)


def star(tips: int) -> Scene:
    """The checked square is on the diagonal, since elsewhere the offset leaves the canvas."""
    # A star's first tip points up.
    x, y = workloads.ring(2 * tips, 0, np.tile([30.0, 10.0], tips)).T
    points, corner = 32 + np.c_[y, -x], (55, 55)
    region = shapely.Polygon(points) | near_outline(points, OFFSET, corner)
    return Scene((64, 64), lambda: sc.Star(32, 32, 30, 10, tips).offset(OFFSET), corner, region)


# Each job with its n. The canvas grows with the job, at the same density, unless the name says that it is fixed.
JOBS: dict[str, tuple[Callable[[int], Scene], int]] = {
    "union_all of diagonals: lines and canvas width": (lambda n: diagonals(n, n), 1000),
    "union_all of diagonals: lines, on a fixed canvas": (lambda n: diagonals(n, 1000), 1000),
    "stroke of a noisy polygon: vertices and length": (lambda n: stroked(band(n, 1)), 10_000),
    "offset of a noisy polygon: vertices and length": (lambda n: offset(band(n, 1)), 10_000),
    "stroke of a polygon to two decimals: vertices and length": (lambda n: stroked(band(n).round(2)), 10_000),
    "offset of a polygon to two decimals: vertices and length": (lambda n: offset(band(n).round(2)), 10_000),
    "dashes along a ring: dashes and vertices, on a fixed ring": (dashes, 10_000),
    "chain of ^: discs and canvas area": (xor_chain, 1000),
    "stroked spiral: points, length and canvas area": (spiral, 10_000),
}


def times(timing: Timing) -> list[str]:
    return [milliseconds(timing.warm), milliseconds(timing.first)]


def geometry_growth(share: float = 1) -> None:
    """`share` scales every n, and the star's tips."""
    rows = []
    for name, (make, full) in JOBS.items():
        n = round(full * share)
        scenes = make(n), make(10 * n)
        for engine in engines():
            small, large = (measure(functools.partial(scene.render, engine)) for scene in scenes)
            error = max(scene.error(timing.result) for scene, timing in zip(scenes, (small, large)))
            ratio = large.warm / small.warm
            rows.append([f"{name}, {engine}", f"{n:,}", *times(small), *times(large), f"{ratio:.1f}", f"{error:.2g}"])
    table(["job: what grows", "n", "ms at n", "first call", "ms at 10n", "first call", "ratio", "largest error"], rows)

    tips, rows = round(3000 * share), []
    scene = star(tips)
    for engine in engines():
        timing = measure(functools.partial(scene.render, engine))
        rows.append([engine, *times(timing), f"{scene.error(timing.result):.2g}"])
    table([f"Star(32, 32, 30, 10, {tips}).offset({OFFSET})", "ms", "first call", "largest error"], rows)
