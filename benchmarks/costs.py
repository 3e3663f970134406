"""What sdfcanvas costs on its own: queueing, starting up, growth, memory and awkward scenes."""

import functools
import itertools
import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import ours
import workloads
from ours import engines
from timing import measure, milliseconds, table

import sdfcanvas as sc
from sdfcanvas import _native


def queueing() -> None:
    def scalar_calls(**paint: Any) -> None:
        canvas = sc.Canvas(64, 64)
        for _ in range(1000):
            canvas.circle(1.5, 2.5, 3.5, **paint)

    calls: dict[str, dict[str, Any]] = {
        "no paint": {},
        "a name": {"fill": "tomato"},
        "a tuple": {"fill": (0.1, 0.2, 0.3)},
    }
    rows = []
    for name, paint in calls.items():
        seconds = min(timeit.repeat(functools.partial(scalar_calls, **paint), number=1, repeat=30)) / 1000
        rows.append([f"a scalar circle, with {name}", f"{seconds * 1e9:.0f}"])
    shapes = workloads.batch()
    rows.append(
        ["an array element of the batch job", f"{measure(lambda: ours.batch(shapes)).warm / shapes.x.size * 1e9:.0f}"]
    )
    table(["queueing", "ns"], rows)


def pinning() -> None:
    """What the GPU gains by writing straight into a reused result. NumPy's own memory is never pinned."""
    if "gpu" not in engines():
        return
    canvas, rows = ours.batch(workloads.batch()), []
    for threads in sorted({2, sc.get_num_threads()}):
        sc.set_num_threads(threads)
        render = functools.partial(canvas.render, engine="gpu")
        pinned = measure(render)
        staged = measure(functools.partial(render, out=pinned.result.copy()))
        rows.append([f"{threads} threads", milliseconds(pinned.warm), milliseconds(staged.warm)])
    sc.set_num_threads(None)
    table(["the batch job, ms", "pinned", "staged"], rows)


def stages() -> None:
    """Streams work side by side on a batch, so its stages add up to more than its render."""
    jobs = {"batch": (ours.batch, workloads.batch()), "dots": (ours.discs, workloads.dots())}
    jobs |= {"single": (ours.scalar_calls, workloads.single()), "leaves": (ours.discs, workloads.leaves())}
    rows, runs = [], 10
    for (name, (queue, shapes)), engine in itertools.product(jobs.items(), engines()):
        queued = measure(functools.partial(queue, shapes))
        render = functools.partial(queued.result.render, engine=engine)
        warm = measure(render).warm
        _native._stage_seconds(True)
        timeit.timeit(render, number=runs)
        spent = dict(_native._stage_seconds(False))
        times = [queued.warm, warm, *(seconds / runs for seconds in spent.values())]
        rows.append([f"{name}, {engine}", *(milliseconds(seconds) if seconds else "" for seconds in times)])
    table(["stages, ms", "queue", "render", *spent], rows)


def in_new_process(code: str) -> str:
    return subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def startup() -> None:
    def first_image(engine: str) -> str:
        job = f"import sdfcanvas as sc; sc.Canvas(256, 256).circle(9, 9, 5).render(engine={engine!r})"
        return milliseconds(float(in_new_process(f"import timeit; print(timeit.timeit({job!r}, number=1))")))

    rows = [[engine, ", ".join(first_image(engine) for _ in range(3))] for engine in engines()]
    table(["import to first image", "ms, three processes"], rows)


def growth() -> None:
    def job(
        queue: Callable[[workloads.Shapes], sc.Canvas], shapes: workloads.Shapes, engine: str, scale: float = 1
    ) -> float:
        return measure(lambda: queue(shapes).render(engine=engine, scale=scale)).warm

    rows = []
    for engine in engines():
        pairs = {
            "images: batch of 1,000 to 10,000": [job(ours.batch, workloads.batch(n), engine) for n in (1000, 10_000)],
            "draws: 200,000 dots to 2,000,000": [
                job(ours.discs, workloads.dots(n), engine) for n in (200_000, 2_000_000)
            ],
            "pixels: dots on 2048 to 6476 px": [
                job(ours.discs, workloads.dots(), engine, side / 2048) for side in (2048, 6476)
            ],
        }
        rows += [
            [f"{name}, {engine}", milliseconds(a), milliseconds(b), f"{b / a:.1f}"] for name, (a, b) in pairs.items()
        ]
    table(["ten times the job", "ms", "ms", "ratio"], rows)


def large_scenes() -> dict[str, Callable[[], sc.Canvas]]:
    rng = np.random.default_rng(0)
    turns = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    ragged = 1024 + (800 + 100 * np.sin(500 * turns))[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    return {
        "20,000 x 20,000": lambda: ours.discs(workloads.dots(1_000_000, 20_000)),
        "a million images of 8 x 8": lambda: sc.Canvas(8, 8, batch=10**6).circle(*rng.uniform(1, 7, (3, 10**6))),
        "5 million dots": lambda: ours.discs(workloads.dots(5_000_000)),
        "100,000 draws over one pixel": lambda: sc.Canvas(64, 64).circle(rng.uniform(8, 9, 10**5), 8, 3, opacity=0.01),
        "2,000 canvas-sized draws": lambda: sc.Canvas(1024, 1024).circle(
            rng.uniform(0, 99, 2000), 512, 1500, opacity=0.01
        ),
        "10,000 long thin diagonals": lambda: sc.Canvas(2048, 2048).line(
            0, *rng.uniform(0, 2048, (1, 10**4)), 2048, rng.uniform(0, 2048, 10**4), 0.3
        ),
        "a union of 10,000 circles": lambda: sc.Canvas(2048, 2048).draw(
            sc.Circle(*rng.uniform(0, 2048, (2, 10**4)), 10).union_all()
        ),
        "a union of 100,000 ellipses": lambda: sc.Canvas(2048, 2048).draw(
            sc.Ellipse(*rng.uniform(0, 2048, (2, 10**5)), 8, 4, angle=rng.uniform(0, np.pi, 10**5)).union_all()
        ),
        "a random walk of a million points": lambda: sc.Canvas(1024, 1024).stroke(workloads.random_walk(), 1),
        "5,000 crossing edges in one pixel": lambda: sc.Canvas(64, 64).polygon(rng.uniform(8, 9, (5000, 2))),
        "a stroke of 100,000 points": lambda: sc.Canvas(2048, 2048).stroke(
            1024 + np.cumsum(rng.normal(0, 3, (10**5, 2)), 0), 1.5
        ),
        "a polygon of 100,000 vertices": lambda: sc.Canvas(2048, 2048).polygon(ragged),
        "a union of 10,000 abutting boxes": lambda: sc.Canvas(2048, 2048).draw(
            sc.Box(*np.mgrid[:100, :100].reshape(2, -1) * 14.0, 14, 14).union_all().rotate(0.3).translate(500, 100)
        ),
        "1,000 coincident discs in a union": lambda: sc.Canvas(512, 512).draw(
            sc.Circle(np.full(1000, 256), 256, 200).union_all()
        ),
        "10,000 images of 127 x 127, rgb": lambda: ours.batch(replace(workloads.batch(), size=127)),
        "10,000 images with a CSG draw": lambda: sc.Canvas(128, 128, batch=10**4).subtract(
            sc.Circle(64, 64, rng.uniform(9, 40, 10**4)), sc.Box(80, 64, 40, 20)
        ),
        "1,000 images with a stroked CSG draw": lambda: sc.Canvas(128, 128, batch=1000).subtract(
            sc.Circle(64, 64, rng.uniform(9, 40, 1000)), sc.Box(80, 64, 40, 20), stroke="red"
        ),
    }


def megabytes(field: str) -> float:
    return (
        next(
            int(line.split()[1])
            for line in Path("/proc/self/status").read_text().splitlines()
            if line.startswith(field)
        )
        / 1024
    )


def gpu_megabytes() -> float:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return float(subprocess.run(query, check=True, stdout=subprocess.PIPE, text=True).stdout.split()[0])


def report_one(name: str, engine: str) -> None:
    """Prints the warm time, and the peak memory beyond the scene and the result."""
    on_nvidia = engine == "gpu" and "NVIDIA" in sc.engine_info(engine).name
    canvas, gpu_before = large_scenes()[name](), gpu_megabytes() if on_nvidia else 0
    Path("/proc/self/clear_refs").write_text("5")
    render = functools.partial(canvas.render, engine=engine, channels="rgb" if name.endswith("rgb") else "rgba")
    before, result = megabytes("VmRSS"), render()
    host = megabytes("VmHWM") - before - result.nbytes / 2**20
    seconds = timeit.timeit(lambda: render(out=result), number=3) / 3
    print(milliseconds(seconds), f"{host:.0f}", f"{gpu_megabytes() - gpu_before:.0f}" if on_nvidia else "", sep="|")


def large() -> None:
    cases = [(name, engine) for name in large_scenes() for engine in engines()]
    rows = [
        [", ".join(case), *in_new_process(f"import costs; costs.report_one{case}").strip().split("|")] for case in cases
    ]
    table(["large and awkward scenes", "ms", "host MiB", "GPU MiB"], rows)


def flat_memory() -> None:
    rows, shapes = [], workloads.single()
    for engine in engines():
        readings = []
        for renders in (500, 10_000):
            for _ in range(renders):
                ours.scalar_calls(shapes).render(engine=engine)
            readings.append(megabytes("VmRSS"))
        rows.append([engine, f"{readings[1] - readings[0]:.1f}"])
    table(["10,000 renders", "growth in MiB"], rows)
