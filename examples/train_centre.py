"""Trains a small network to find a disc's centre, with and without antialiasing. Requires PyTorch.

Every batch is newly generated. Without antialiasing, a pixel records only whether its centre is inside the disc, so
many different discs give the same image and no amount of training can tell them apart.
"""

import argparse
from typing import Literal

import numpy as np
import torch

import sdfcanvas as sc

SIDE = 16
BATCH = 256
Antialias = Literal["exact", "none"]


def discs(rng: np.random.Generator, count: int, antialias: Antialias) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns images of one disc each, and the discs' centres in pixels from the middle of the image."""
    centres = rng.uniform(-3, 3, (count, 2))
    x, y = (centres + SIDE / 2).T
    canvas = sc.Canvas(SIDE, SIDE, batch=count).circle(x, y, rng.uniform(2, 5, count))
    images = canvas.render(dtype=np.float32, channels="alpha", antialias=antialias)
    return torch.from_numpy(images), torch.from_numpy(centres).float()


def error_after_training(antialias: Antialias, steps: int) -> float:
    """The root mean square distance from the true centre, in pixels, on unseen discs."""
    torch.manual_seed(0)
    # A network this small is no quicker on more threads.
    torch.set_num_threads(1)
    rng, nn = np.random.default_rng(0), torch.nn
    model = nn.Sequential(
        nn.Flatten(), nn.Linear(SIDE * SIDE, 128), nn.SiLU(), nn.Linear(128, 128), nn.SiLU(), nn.Linear(128, 2)
    )
    optimizer = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.01, total_steps=steps)
    for _ in range(steps):
        images, centres = discs(rng, BATCH, antialias)
        optimizer.zero_grad()
        nn.functional.mse_loss(model(images), centres).backward()
        optimizer.step()
        schedule.step()
    images, centres = discs(rng, 20_000, antialias)
    with torch.no_grad():
        return float((model(images) - centres).square().sum(dim=1).mean().sqrt())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5000, help=f"batches of {BATCH} images (default: 5000)")
    steps = parser.parse_args().steps
    for antialias in ("exact", "none"):
        print(f"antialias={antialias!r}: off by {error_after_training(antialias, steps):.4f} px", flush=True)


if __name__ == "__main__":
    main()
