"""The time and peak memory of `annotate().area` for millions of objects, each job in a process of its own."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely
import truth
import workloads
from costs import in_new_process, megabytes
from ours import engines
from timing import milliseconds, table
from workloads import Floats

import sdfcanvas as sc

# The side of the canvas, and the x, y and radius of each disc.
Discs = tuple[int, Floats, Floats, Floats]
# So many objects are checked from among all, and as many again from the top.
CHECKED = 64


def stacked(count: int) -> Discs:
    """All but the last 64 are hidden, each by a disc with the very same edge."""
    return 64, np.arange(count, dtype=np.float64) % 64, np.full(count, 5.0), np.full(count, 9.0)


def scattered(count: int) -> Discs:
    """At the density of the dots job."""
    dots = workloads.dots(count, round(2048 * (count / 200_000) ** 0.5))
    return dots.size, dots.x[0], dots.y[0], dots.a[0]


SCENES: dict[str, Callable[[int], Discs]] = {"circles in 64 stacks": stacked, "scattered dots": scattered}


def visible_area(discs: Discs, index: int) -> float:
    side, *columns = discs
    (x, y, radius), (xs, ys, radii) = (column[index] for column in columns), (column[index + 1 :] for column in columns)
    if ((xs == x) & (ys == y) & (radii >= radius)).any():
        return 0
    near = (xs - x) ** 2 + (ys - y) ** 2 < (radii + radius) ** 2
    above = shapely.union_all([truth.disc(*disc, 256) for disc in zip(xs[near], ys[near], radii[near])])
    return float(((truth.disc(x, y, radius, 256) & shapely.box(0, 0, side, side)) - above).area)


def report_one(name: str, engine: str, count: int) -> None:
    """Prints the times of two calls, queueing included, their peak memory beyond the parameters, and the error."""
    side, x, y, radius = discs = SCENES[name](count)
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds = megabytes("VmRSS"), []
    for _ in range(2):
        start = time.perf_counter()
        areas = sc.Canvas(side, side).circle(x, y, radius).annotate(engine=engine).area
        seconds.append(time.perf_counter() - start)
    peak = megabytes("VmHWM") - before
    checked = [*range(0, count, count // CHECKED), *range(count - CHECKED, count)]
    error = np.abs(areas[checked] - [visible_area(discs, index) for index in checked]).max()
    print(*map(milliseconds, seconds[::-1]), f"{peak:.0f}", f"{error:.2g}", sep="|")


def many_labels(count: int = 2_000_000) -> None:
    rows = []
    for name in SCENES:
        for engine in engines():
            try:
                cells = in_new_process(f"import many_labels; many_labels.report_one{name, engine, count}")
            except subprocess.CalledProcessError as error:
                cells = f"failed with status {error.returncode}|||"
            rows.append([f"{name}, {engine}", *cells.strip().split("|")])
    table([f"annotate().area of {count:,}", "ms", "first call", "host MiB", "largest error, px²"], rows)
