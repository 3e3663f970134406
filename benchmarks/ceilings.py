"""The batch job's `render()` beside what an NVIDIA GPU can do at best. It needs PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import ours
import truth
import workloads
from timing import compare

import sdfcanvas as sc


def clamped(x: Any, y: Any, a: Any, b: Any, angle: Any, color: Any) -> Any:
    """The batch job by `clamp(0.5 - d)`, for `torch.compile` to fuse into one kernel."""
    import torch

    centres = torch.arange(128, device="cuda") + 0.5
    red, green, blue = (torch.zeros((), device="cuda") for _ in range(3))
    for i in range(8):
        px, py, pa, pb, turn = (values[:, i, None, None] for values in (x, y, a, b, angle))
        dx, dy = centres - px, centres[:, None] - py
        if i < 4:
            distance = torch.sqrt(dx * dx + dy * dy) - pa
        else:
            u, v = (dx * turn.cos() + dy * turn.sin()).abs() - pa, (dy * turn.cos() - dx * turn.sin()).abs() - pb
            distance = torch.sqrt(u.clamp(min=0) ** 2 + v.clamp(min=0) ** 2) + torch.maximum(u, v).clamp(max=0)
        cover = (0.5 - distance).clamp(0, 1)
        red, green, blue = (c + cover * (color[:, i, k, None, None] - c) for k, c in enumerate((red, green, blue)))
    red, green, blue = ((channel + 0.5).int() for channel in (red, green, blue))
    return red | green << 8 | blue << 16 | -1 << 24


def ceilings() -> None:
    if "NVIDIA" not in sc.engine_info().name:
        return print("ceilings: left out, since there is no NVIDIA GPU\n")
    import torch

    shapes, images = workloads.batch(), [0, 5000, 9999]
    expected = [truth.picture(shapes, image, 96) for image in images]

    def error(pixels: Any) -> float:
        return float(np.abs(torch.from_dlpack(pixels)[images, :96, :96, 0].cpu().numpy() / 255 - expected).max())

    def finished(job: Callable[[], Any]) -> Callable[[], Any]:
        def wait() -> Any:
            result = job()
            torch.cuda.synchronize()
            return result

        return wait

    # Nothing of a render is kept with its canvas, so every run is that of a canvas not rendered before.
    canvas = ours.batch(shapes)
    source = torch.from_dlpack(canvas.render(device="cuda")).clone()
    pinned = torch.empty(source.shape, dtype=torch.uint8, pin_memory=True)
    contenders = {"sdfcanvas gpu": canvas.render, "a pinned CUDA copy": finished(lambda: pinned.copy_(source))}
    compare("batch, render() to NumPy", contenders, error)

    columns = (shapes.x, shapes.y, shapes.a, shapes.b, shapes.angle, shapes.color)
    arguments, compiled = [torch.tensor(c, dtype=torch.float32, device="cuda") for c in columns], torch.compile(clamped)
    contenders = {
        'sdfcanvas device="cuda"': lambda: torch.from_dlpack(canvas.render(device="cuda")),
        "torch.compile of the clamp": finished(lambda: compiled(*arguments)[..., None].view(torch.uint8)),
    }
    return compare("batch, render() to a CUDA tensor", contenders, error)
