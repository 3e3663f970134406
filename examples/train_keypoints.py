"""Trains a small network to find the nose and wing tips of a plane, which a cloud may cover. Requires PyTorch.

Each scene is generated on demand, and none is used twice.
"""

import argparse

import numpy as np
import torch

import sdfcanvas as sc

SIDE, BATCH, TESTED = 32, 32, 2000
NAMES = ["nose", "left wing", "right wing"]
# The keypoints as complex numbers, so that one multiplication rotates and scales them.
TIPS = np.array([1, -0.4 - 0.9j, -0.4 + 0.9j])


def scene(rng: np.random.Generator) -> sc.Canvas:
    turn, centre = rng.uniform(7, 11) * np.exp(2j * np.pi * rng.random()), complex(*rng.uniform(11, SIDE - 11, 2))
    outline = centre + turn * np.append(TIPS, [0.4, -0.9])
    points = np.c_[outline.real, outline.imag]
    sky, cloud, paint = (rng.random((3, 3)) + np.arange(3)[:, None]) / 3
    canvas = sc.Canvas(SIDE, SIDE, background=sky)
    # The body and the wings are one object.
    canvas.stroke(points[[0, 4]], 2, fill=paint, group=0, keypoints=points[:3])
    canvas.polygon(points[1:4], fill=paint, group=0)
    return canvas.circle(rng.uniform(0, SIDE), rng.uniform(0, SIDE), 5, fill=cloud, label=-1)


def predict(model: torch.nn.Module, images: torch.Tensor) -> torch.Tensor:
    """Each keypoint is the mean position under its heat map, (N, K, 2)."""
    heat = model(images.permute(0, 3, 1, 2) / 255 - 0.5).flatten(2).softmax(-1)
    centres = torch.arange(1.0, SIDE, 2)
    return heat @ torch.cartesian_prod(centres, centres).flip(-1)


def errors_after_training(steps: int) -> tuple[float, float]:
    """The mean error in pixels on unseen scenes, for visible keypoints and for occluded ones."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    nn = torch.nn
    layers: list[torch.nn.Module] = [nn.Conv2d(3, 32, 4, 2, 1)]
    for gap in (1, 2, 4, 2):
        layers += [nn.BatchNorm2d(32), nn.ReLU(), nn.Conv2d(32, 32, 3, padding=gap, dilation=gap)]
    model = nn.Sequential(*layers, nn.BatchNorm2d(32), nn.ReLU(), nn.Conv2d(32, len(NAMES), 1))
    optimizer = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.01, total_steps=steps)

    data = sc.datasets.Generated(scene, TESTED + steps * BATCH, names=["plane"], keypoint_names=NAMES, masks=False)
    for images, targets in torch.utils.data.DataLoader(data[TESTED:], BATCH):
        keypoints = torch.cat([target["keypoints"] for target in targets])
        optimizer.zero_grad()
        (predict(model, images) - keypoints[..., :2]).norm(dim=-1).mean().backward()
        optimizer.step()
        schedule.step()

    ((images, targets),) = torch.utils.data.DataLoader(data[:TESTED], TESTED)
    keypoints = torch.cat([target["keypoints"] for target in targets])
    with torch.no_grad():
        errors = (predict(model.eval(), images) - keypoints[..., :2]).norm(dim=-1)
    return float(errors[keypoints[..., 2] == 2].mean()), float(errors[keypoints[..., 2] == 1].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1500, help=f"batches of {BATCH} images (default: 1500)")
    visible, covered = errors_after_training(parser.parse_args().steps)
    print(f"off by {visible:.2f} px for visible keypoints, and {covered:.2f} px for occluded ones")


if __name__ == "__main__":
    main()
