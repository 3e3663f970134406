"""Optical flow under torchvision's v2 transforms."""

import pytest
import torch
from torchvision import tv_tensors
from torchvision.transforms import v2

import sdfcanvas as sc

from support.datasets.loading import loader

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")
CLIPS = sc.datasets.FlyingShapes(8, (64, 48), 3, count=3, speed=5, engine="cpu")
CROP, FLIP = v2.RandomCrop((24, 40)), v2.RandomHorizontalFlip(1)
MOVES = {
    "flip": FLIP,
    "upside down": v2.RandomVerticalFlip(1),
    "crop": CROP,
    "centre": v2.CenterCrop(30),
    "larger": v2.Resize((96, 192)),
    "smaller": v2.Resize((36, 32)),
    "resized crop": v2.RandomResizedCrop((60, 50), scale=(0.3, 0.6)),
    "all": v2.Compose([v2.Resize((96, 80)), FLIP, CROP, v2.ToDtype(torch.float32, scale=True)]),
}


def centres(height, width):
    return torch.stack(torch.meshgrid(torch.arange(width) + 0.5, torch.arange(height) + 0.5, indexing="xy"))


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_flow_leads_where_torchvision_takes_its_end(move):
    """Each vector's two ends go along as keypoints, and a mask says which pixel each new one came from."""
    torch.manual_seed(0)
    clip, target = CLIPS.torchvision()[1]
    starts = centres(48, 64).expand(2, 2, 48, 64)
    ends = torch.stack([starts, starts + target["flow"]]).movedim(2, -1).flatten(2, 3)
    guides = tv_tensors.KeyPoints(ends, canvas_size=(48, 64)), tv_tensors.Mask(torch.arange(48 * 64).reshape(48, 64))
    clip, moved, (ends, source) = move(clip, target, guides)

    expected = (ends[1] - ends[0])[:, source].movedim(-1, 1)
    torch.testing.assert_close(torch.Tensor(moved["flow"]), expected, atol=1e-4, rtol=0, check_stride=False)
    height, width = clip.shape[-2:]
    x, y = (centres(height, width) + expected).unbind(1)
    is_outside = (x < 0) | (x > width) | (y < 0) | (y > height)
    assert torch.equal(moved["occluded"], target["occluded"].flatten(1)[:, source] | is_outside)
    assert type(moved["occluded"]) is tv_tensors.Mask


def test_a_crop_occludes_what_it_loses_even_if_padding_follows():
    _, whole = CLIPS.torchvision()[1]
    _, target = CLIPS.torchvision(
        v2.Compose([v2.CenterCrop((24, 32)), v2.Pad((16, 12), fill={tv_tensors.Video: 99, "others": 0})])
    )[1]
    inner = (..., slice(12, 36), slice(16, 48))
    x, y = (centres(48, 64) + whole["flow"])[inner].unbind(1)
    expected = whole["occluded"][inner] | (x < 16) | (x > 48) | (y < 12) | (y > 36)
    assert torch.equal(target["occluded"][inner], expected) and expected.sum() > whole["occluded"][inner].sum()
    assert torch.equal(target["flow"], torch.nn.functional.pad(whole["flow"][inner], (16, 16, 12, 12)))


@pytest.mark.parametrize(
    "move",
    [
        v2.RandomRotation(30),
        v2.RandomAffine(0, shear=10),
        v2.RandomPerspective(p=1),
        v2.ElasticTransform(sigma=1),
        v2.UniformTemporalSubsample(2),
        v2.Pad(4, padding_mode="reflect"),
    ],
    ids=lambda move: type(move).__name__,
)
def test_a_transform_that_cannot_move_flow_raises(move):
    with pytest.raises(TypeError, match=r"cannot move optical flow.*remove 'flow' and 'occluded'"):
        CLIPS.torchvision(move)[0]
    CLIPS.torchvision(lambda clip, target: move(clip, {"instances": target["instances"]}))[0]


def test_a_crop_of_the_clip_alone_raises():
    with pytest.raises(ValueError, match=r"\(24, 40\), but its flow with \(48, 64\)"):
        CLIPS.torchvision(lambda clip, target: (CROP(clip), target))[0]


@pytest.mark.parametrize("method", [None, "spawn"])
def test_a_data_loader_stacks_the_moved_flow(method):
    ((_, targets),) = loader(CLIPS.torchvision(FLIP), method)
    assert targets["occluded"].shape == (8, 2, 48, 64)
    assert torch.equal(targets["flow"][5, :, 0], -torch.from_numpy(CLIPS[5][1]["flow"][..., 0]).flip(-1))
