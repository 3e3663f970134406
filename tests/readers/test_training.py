"""Networks learn from what sdfcanvas makes."""

import runpy

import torch
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.ops import MultiScaleRoIAlign

import sdfcanvas as sc

from support.places import ROOT


def test_a_detector_of_torchvisions_takes_a_batch_as_it_comes():
    torch.manual_seed(0)
    data = sc.datasets.DeadLeaves(2, size=32, radius=(1, 16))
    images, targets = next(iter(torch.utils.data.DataLoader(data, batch_size=2)))
    backbone, pool = torch.nn.Conv2d(3, 4, 4, stride=4), MultiScaleRoIAlign(["0"], 4, 2)
    parts = {"rpn_anchor_generator": AnchorGenerator(((8, 16),)), "box_roi_pool": pool, "mask_roi_pool": pool}
    model = MaskRCNN(backbone, len(data.names) + 1, min_size=32, **parts)
    losses = model(list(images.permute(0, 3, 1, 2) / 255), targets)
    assert len(losses) == 5 and all(loss.isfinite() for loss in losses.values())


def test_the_example_finds_centres_better_with_exact_coverage():
    error = runpy.run_path(str(ROOT / "examples/train_centre.py"))["error_after_training"]
    assert error("exact", steps=1500) < error("none", steps=1500) / 2 < 0.1


def test_the_example_learns_keypoints():
    """Guessing the middle of the image would be off by 9 px."""
    errors = runpy.run_path(str(ROOT / "examples/train_keypoints.py"))["errors_after_training"]
    visible, covered = errors(steps=400)
    assert visible < 9 / 4 and covered < 9 / 2
