"""`data.torchvision()` under torchvision's v2 transforms, and the new targets in a DataLoader."""

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from torchvision import tv_tensors
from torchvision.ops import masks_to_boxes
from torchvision.transforms import v2

import sdfcanvas as sc

from support import processes
from support.datasets import posed
from support.datasets.loading import loader

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
    pytest.mark.filterwarnings("ignore:This DataLoader will create"),
]
TYPES = {"boxes": tv_tensors.BoundingBoxes, "masks": tv_tensors.Mask, "keypoints": tv_tensors.KeyPoints}
CROP = v2.RandomCrop((26, 40))
MOVES = {
    "flip": v2.RandomHorizontalFlip(1),
    "upside down": v2.RandomVerticalFlip(1),
    "crop": CROP,
    "both": v2.Compose([CROP, v2.RandomHorizontalFlip(1)]),
    "half a turn": v2.RandomRotation((180, 180)),
}


def marked(rng):
    """Two blue boxes on whole pixels, each with its keypoint on one red pixel."""
    x, y = rng.integers(14, 17, 2) + np.array([0, 16]), rng.integers(13, 19, 2)
    points = np.c_[x + 2.5, y - 1.5]
    canvas = sc.Canvas(48, 32, background="black").box(x, y, 10, 8, fill="blue", keypoints=points[:, None])
    return canvas.box(points[:, 0], points[:, 1], 1, 1, fill="red", label=None), {
        "angles": np.zeros((32, 48)),
        "say": "no",
    }


def assert_together(image, target):
    assert all(isinstance(target[key], kind) for key, kind in TYPES.items())
    assert target["boxes"].canvas_size == target["keypoints"].canvas_size == image.shape[1:]
    assert torch.equal(target["masks"].any(0).bool(), image.any(0).bool())
    assert torch.equal(target["boxes"], masks_to_boxes(target["masks"]) + torch.tensor([0, 0, 1, 1]))
    assert sorted(target["keypoints"][:, 0].tolist()) == sorted((image[0].nonzero().flip(1) + 0.5).tolist())
    assert (target["visibility"].tolist(), target["angles"].shape, target["say"]) == ([[2], [2]], (32, 48), "no")


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_labels_move_with_the_image(move):
    torch.manual_seed(0)
    data = sc.datasets.Generated(marked, 6)
    for (image, target), inside in zip(data.torchvision(), data.torchvision(move), strict=True):
        assert type(image) is tv_tensors.Image and image.shape == (3, 32, 48)
        assert_together(image, target)
        assert_together(*move(image, target))
        assert_together(*inside)
        assert not torch.equal(inside[0], image)


@pytest.mark.parametrize("move", [v2.Resize((96, 240)), v2.Resize((8, 12)), v2.RandomAffine(0, scale=(1.5, 1.5))])
def test_keypoints_keep_their_place_in_their_boxes(move):
    def places(target):
        return (target["keypoints"][:, 0] - target["boxes"][:, :2]) / (target["boxes"][:, 2:] - target["boxes"][:, :2])

    image, target = sc.datasets.Generated(marked, 1).torchvision(move)[0]
    np.testing.assert_allclose(places(target), [[0.75, 0.3125]] * 2, atol=1e-5)
    target["keypoints"] = target["keypoints"].clone().to(torch.float64)
    np.testing.assert_allclose(places(v2.RandomHorizontalFlip(1)(image, target)[1]), [[0.25, 0.3125]] * 2, atol=1e-5)


@pytest.mark.parametrize("change", [v2.functional.to_image, torch.from_numpy, Image.fromarray, v2.functional.to_tensor])
@pytest.mark.filterwarnings("ignore:The function `to_tensor")
def test_a_transforms_image_in_any_form(change):
    data = sc.datasets.RandomShapes(1, size=(40, 32), transform=lambda image, target, _: (change(image), target))
    assert data.torchvision()[0][0].shape == (3, 32, 40)


def test_a_v2_transform_in_the_wrong_place_is_sent_to_the_right_one():
    with pytest.raises(TypeError, match=r"data\.torchvision"):
        sc.datasets.RandomShapes(1, transform=CROP)


ROWS = ("labels", "area", "iscrowd", "key", "keypoints", "visibility")
SANITIZERS = {
    "by default": v2.SanitizeBoundingBoxes(),
    "told of all": v2.SanitizeBoundingBoxes(labels_getter=lambda sample: tuple(sample[1][key] for key in ROWS)),
    "by keypoints": v2.SanitizeKeyPoints(),
}


@pytest.mark.parametrize("sanitize", SANITIZERS.values(), ids=SANITIZERS)
def test_an_object_that_is_dropped_loses_all_its_rows(sanitize):
    def build(_):
        x = np.array([6, 18, 40])
        points = np.c_[x, [16] * 3][:, None]
        return sc.Canvas(48, 32, background="white").box(x, 16, [2, 4, 6], 8, label=[0, 1, 2], key=x, keypoints=points)

    # Padding by a negative amount cuts the first object off.
    _, target = sc.datasets.Generated(build, 1).torchvision(v2.Compose([v2.Pad([-12, 0, 0, 0]), sanitize]))[0]
    assert {len(target[key]) for key in (*ROWS, *TYPES)} == {2}
    assert [target[key].tolist() for key in ("labels", "key", "area")] == [[2, 3], [18, 40], [32, 48]]
    assert target["keypoints"].tolist() == [[[6, 16]], [[28, 16]]]
    assert all(isinstance(target[key], kind) for key, kind in TYPES.items())
    assert v2.RandomHorizontalFlip(1)(target)["keypoints"][:, 0, 0].tolist() == [30, 8]


@pytest.mark.parametrize("masks", [True, False])
def test_areas_follow(masks):
    data = sc.datasets.Generated(lambda _: sc.Canvas(48, 32, background="white").box(10, 16, 8, 8), 1, masks=masks)
    move = v2.Compose([v2.Pad([-8, 0, 0, 0]), v2.Resize((64, 120)), v2.ConvertBoundingBoxFormat("CXCYWH")])
    assert data.torchvision(move)[0][1]["area"].tolist() == [6 * 3 * 8 * 2]


def cut_in_half(image, target):
    return image[..., :24], {**target, "keypoints": v2.functional.crop(target["keypoints"], 0, 0, 32, 24)}


def test_a_keypoint_that_leaves_the_image_is_no_longer_visible():
    data, cut = sc.datasets.Generated(marked, 1), v2.Pad([0, 0, -24, 0])
    back_in_padding = v2.Compose([cut, v2.Pad([0, 0, 24, 0])])
    for move in (cut, back_in_padding, v2.Compose([cut, v2.ClampKeyPoints()]), cut_in_half):
        assert data.torchvision(move)[0][1]["visibility"].tolist() == [[2], [0]]
    image, target = data.torchvision()[0]
    assert cut(image, target)[1]["visibility"].tolist() == [[2], [0]] != target["visibility"].tolist()


def test_keypoints_ask_for_a_torchvision_that_moves_them_rightly(monkeypatch):
    monkeypatch.setattr(torchvision, "__version__", "0.25.0+cpu")
    with pytest.raises(ImportError, match=r"torchvision 0\.26 or later"):
        sc.datasets.Generated(marked, 1).torchvision()[0]
    assert len(sc.datasets.RandomShapes(1).torchvision(CROP)[0][1]["boxes"])


@pytest.mark.parametrize("method", [None, "fork", "spawn"])
def test_a_data_loader_keeps_the_types(method):
    data = sc.datasets.Generated(marked, 20, engine="cpu").torchvision(MOVES["both"])[4:]
    batches = list(loader(data, method))
    assert [images.shape for images, _ in batches] == [(8, 3, 26, 40)] * 2
    for images, targets in batches:
        for image, target in zip(images, targets, strict=True):
            assert_together(image, target)


def test_a_large_batch_does_not_run_out_of_file_descriptors():
    program = """
        import resource, torch
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        data = sc.datasets.RandomShapes(512, size=16, engine="cpu").torchvision()
        assert len(list(torch.utils.data.DataLoader(data, 512, num_workers=1, timeout=300))[0][1]) == 512
    """
    processes.run(program)


def test_the_usual_recipe_for_detection():
    recipe = v2.Compose([v2.RandomIoUCrop(), v2.SanitizeBoundingBoxes(), v2.ToDtype(torch.float32, scale=True)])
    torch.manual_seed(0)
    for image, target in sc.datasets.RandomShapes(8, count=(5, 9)).torchvision(recipe):
        assert image.max() <= 1 and len(target["boxes"]) == len(target["masks"]) == len(target["labels"]) > 0


def test_other_datasets():
    assert sc.datasets.Sprites().torchvision()[0][0].shape == (1, 64, 64)
    assert sc.datasets.RandomShapes(1, count=0).torchvision(CROP)[0][1]["boxes"].shape == (0, 4)
    clips = sc.datasets.FlyingShapes(4, (48, 32), 3)
    video, target = clips.torchvision()[1]
    assert type(video) is tv_tensors.Video and type(target["instances"]) is tv_tensors.Mask
    np.testing.assert_array_equal(video.permute(0, 2, 3, 1), clips[1][0])
    np.testing.assert_array_equal(target["flow"].permute(0, 2, 3, 1), clips[1][1]["flow"])


@pytest.mark.parametrize("method", [None, "spawn"])
def test_extras_and_a_transform_in_a_data_loader(method):
    data = posed.dataset(8, transform=posed.noise)
    ((images, targets),) = loader(data, method)
    np.testing.assert_array_equal(images[5], data[5][0])
    assert (targets[5]["caption"], targets[5]["sigma"]) == (posed.TEXTS[5], data[5][1]["sigma"])
    assert torch.equal(targets[5]["keypoints"], torch.tensor(posed.keypoints(5)).float())


def test_targets_without_lists_of_objects_are_stacked():
    ((_, targets),) = loader(posed.dataset(8, objects=False))
    assert (targets["matrix"].shape, list(targets["caption"])) == ((8, 2, 3), posed.TEXTS[:8])
    assert targets["words"] == [posed.extras(scene)["words"] for scene in range(8)]
    with pytest.raises(ValueError, match=r"'x' has the shapes \(0,\) and \(7,\)"):
        list(loader(posed.dataset(8, lambda scene: {"x": torch.ones(scene, dtype=torch.bfloat16)}, objects=False)))
    ((clips, targets),) = loader(sc.datasets.FlyingShapes(8, 16))
    assert (clips.shape, targets["flow"].shape) == ((8, 2, 16, 16, 3), (8, 1, 16, 16, 2))
    counted = sc.datasets.RandomShapes(
        8, count=4, transform=lambda image, target, _: (image, {"n": len(target["boxes"])})
    )
    assert next(iter(loader(counted)))[1]["n"].tolist() == [4] * 8
