"""What fresh images add to a training step on the same GPU. It needs PyTorch with CUDA."""

import importlib.util
import itertools
from collections.abc import Callable
from typing import Any

import kind_scenes
import numpy as np
from timing import measure, milliseconds, table

import sdfcanvas as sc

IMAGES = 512
STEPS = 40
CHANNELS = [3, 128, 256, 256, 512, 512]


def training() -> None:
    if not importlib.util.find_spec("torch") or "NVIDIA" not in sc.engine_info().name:
        print("training: skipped, as it needs PyTorch and an NVIDIA GPU\n")
        return
    import torch

    layers = [
        layer
        for inputs, outputs in itertools.pairwise(CHANNELS)
        for layer in (torch.nn.Conv2d(inputs, outputs, 3, 1 + (inputs != outputs), 1), torch.nn.ReLU())
    ]
    model = torch.nn.Sequential(*layers).cuda().to(memory_format=torch.channels_last)
    optimizer, given = torch.optim.SGD(model.parameters(), 1e-6), kind_scenes.batch(IMAGES)

    def step(images: Any) -> None:
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(images.permute(0, 3, 1, 2)).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    def each(job: Callable[[], Any]) -> str:
        """Nothing waits for the GPU until the last step, as in a loop that does not read its loss."""

        def loop() -> None:
            for _ in range(STEPS):
                job()
            torch.cuda.synchronize()

        return milliseconds(measure(loop).warm / STEPS)

    def row(kind: str) -> list[str]:
        def fresh() -> Any:
            return torch.from_dlpack(
                kind_scenes.render(kind, False, given, dtype=np.float16, channels="rgb", device="cuda")
            )

        fixed = fresh()
        return [kind, each(lambda: step(fixed)), each(fresh), each(lambda: step(fresh()))]

    sc.set_num_threads(2)
    table([f"{IMAGES} images, ms", "step", "render", "both"], [row(kind) for kind in ("discs", "stars", "csg")])
    sc.set_num_threads(None)
