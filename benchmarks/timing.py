"""Timing, and the table of results."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A job is run at least this often after the first time, and again until this many seconds have gone.
LEAST_RUNS = 3
SECONDS = 1.0
# For tables with dozens of timings.
BRIEFLY = 0.3


@dataclass
class Timing:
    first: float
    warm: float
    result: Any


def measure(job: Callable[[], Any], seconds: float = SECONDS) -> Timing:
    """The first call, and the median of the warm ones. Each result dies before the next call."""
    times: list[float] = []
    while len(times) <= LEAST_RUNS or (sum(times[1:]) < seconds and len(times) < 2000):
        result = None
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return Timing(times[0], statistics.median(times[1:]), result)


def table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")
    print(flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f}" if seconds >= 0.1 else f"{seconds * 1000:.3g}"


def compare(
    title: str,
    contenders: dict[str, Callable[[], Any]],
    error: Callable[[Any], float],
    loops: dict[str, Callable[[], Any]] | None = None,
) -> None:
    """Times each contender and checks what it made. Speeds are against the fastest that is not ours.

    `loops` has contenders again, with nothing to draw. Their time is printed as a share of the contender's.
    """
    found = {}
    for name, job in contenders.items():
        timing = measure(job)
        found[name] = (timing.first, timing.warm, error(timing.result))
    best = min(warm for name, (_, warm, _) in found.items() if not name.startswith("sdfcanvas"))
    rows = [
        [name, milliseconds(warm), milliseconds(first), f"{best / warm:.2f}", f"{worst:.2g}" if worst == worst else ""]
        for name, (first, warm, worst) in found.items()
    ]
    header = [title, "ms", "first call", "speed", "largest error"]
    if loops:
        header.append("Python's loop")
        for row, (name, (_, warm, _)) in zip(rows, found.items()):
            row.append(f"{measure(loops[name], BRIEFLY).warm / warm:.0%}" if name in loops else "")
    table(header, rows)
