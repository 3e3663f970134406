"""A batch of each kind of draw, beside Skia."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from kind_scenes import HOST_THREADS, KINDS, batch, render
from kind_skia import NOT_IN_SKIA, with_skia
from kind_truth import first_image
from timing import measure, milliseconds, table
from workloads import Floats

import sdfcanvas as sc


def kinds(images: int = 2000) -> None:
    """The GPU has two host threads, and renders into CUDA where it can. The CPU engine and Skia have one core."""
    given, rows, threads = batch(images), [], sc.get_num_threads()
    has_gpu = sc.engine_info().kind == "gpu"
    device = "cuda" if "NVIDIA" in sc.engine_info().name else "cpu"
    out = np.zeros((len(given.shapes), 128, 128, 4), np.uint8)
    for kind, stroked in KINDS:
        expected, job = first_image(kind, stroked, given), functools.partial(render, kind, stroked, given)

        def cell(timed: Callable[[], Any], pixels: Any = None, expected: Floats = expected) -> tuple[float, str]:
            timing = measure(timed)
            error = np.abs((timing.result if pixels is None else pixels)[0, ..., 0] / 255 - expected).max()
            return timing.warm, f"{milliseconds(timing.warm)} (first {milliseconds(timing.first)}, error {error:.2g})"

        sc.set_num_threads(HOST_THREADS)
        gpu = [cell(functools.partial(job, engine="gpu", device=device), job(engine="gpu"))[1]] if has_gpu else []
        sc.set_num_threads(1)
        cpu, beside = cell(functools.partial(job, engine="cpu")), ["", ""]
        if kind not in NOT_IN_SKIA:
            peer = cell(functools.partial(with_skia, kind, stroked, given, out))
            beside = [peer[1], f"{peer[0] / cpu[0]:.2f}"]
        rows.append(["stroked " * stroked + kind, *gpu, cpu[1], *beside])
    sc.set_num_threads(threads)
    table(["kinds", *[f"GPU to {device}, ms"] * has_gpu, "CPU, ms", "Skia, ms", "CPU's speed over Skia's"], rows)
