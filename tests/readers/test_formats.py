"""Each format, loaded by the program that it is for."""

import functools

import datasets
import numpy as np
import pytest
import webdataset
from folders import write
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torchvision.datasets import CocoDetection, wrap_dataset_for_transforms_v2
from ultralytics.data import utils as yolo
from ultralytics.data.dataset import YOLODataset

import sdfcanvas as sc

# Of the readers' own code.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


def clutter(rng):
    """Objects that are split, holed, hidden and cut by the edge. Some images have none."""
    count = rng.integers(0, 5)
    x, y, radius, angle = rng.uniform([-5, -5, 6, 0], [85, 69, 25, 6], (count, 4)).T
    paint = {"fill": rng.random((count, 3)), "z": rng.random(count)}
    canvas = sc.Canvas(80, 64, background="white")
    canvas.draw(sc.Circle(x, y, radius) - sc.Circle(x, y, radius / 2), label=0, **paint)
    canvas.box(80 - x, y, radius * 3, 4, angle=angle, label=1, **paint)
    return canvas.star(x, 64 - y, radius, radius / 2, angle=angle, label=2, **paint)


DATASETS = {
    "shapes": sc.datasets.RandomShapes(30, size=(80, 64)),
    "clutter": sc.datasets.Generated(clutter, 30, names=["no", "007", "é: 猫"]),
}
every_dataset = pytest.mark.parametrize("data", DATASETS.values(), ids=DATASETS)


@every_dataset
@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_pycocotools_scores_the_truth_as_perfect(data, kind, tmp_path):
    truth, results = COCO(write(data, tmp_path, "coco") / "annotations.json"), []
    for _, target in data:
        for label, (x0, y0, x1, y1), mask in zip(target["labels"], target["boxes"].tolist(), target["masks"]):
            found = {"bbox": [x0, y0, x1 - x0, y1 - y0]} if kind == "bbox" else {"segmentation": encoded(mask)}
            results.append({"image_id": target["image_id"], "category_id": label, "score": 1, **found})
    scoring = COCOeval(truth, truth.loadRes(results), kind)
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)
    assert tuple(category["name"] for category in truth.loadCats(truth.getCatIds())) == data.names


def encoded(mask):
    return rle.encode(np.asfortranarray(mask))


@every_dataset
def test_torchvision_loads_coco(data, tmp_path):
    write(data, tmp_path, "coco")
    coco = CocoDetection(tmp_path / "images", tmp_path / "annotations.json")
    loaded = wrap_dataset_for_transforms_v2(coco, target_keys=["boxes", "labels", "masks"])
    for index, (image, target) in enumerate(data):
        np.testing.assert_array_equal(loaded[index][0], image)
        for key in ("boxes", "labels", "masks") if len(target["labels"]) else ():
            np.testing.assert_allclose(loaded[index][1][key].numpy(), target[key], atol=1e-3)


@every_dataset
@pytest.mark.parametrize("task", ["detect", "segment", "obb"])
def test_ultralytics_keeps_every_image_and_label(data, task, tmp_path, monkeypatch):
    # It would download a font for its plots.
    monkeypatch.setattr(yolo, "check_font", lambda name: None)
    moved = write(data, tmp_path / "first", "yolo", task=task).rename(tmp_path / "moved")
    settings = yolo.check_det_dataset(moved / "data.yaml", autodownload=False)
    assert settings["names"] == dict(enumerate(data.names))
    load = functools.partial(YOLODataset, data=settings, task=task, imgsz=96, augment=False)
    train, val = load(img_path=settings["train"]), load(img_path=settings["val"])
    assert (len(train), len(val)) == (27, 3)
    for labels, (_, target) in zip(train.labels + val.labels, data, strict=True):
        assert (labels["cls"].ravel() + 1).tolist() == target["labels"].tolist()
        if task != "obb":
            centres, sizes = (labels["bboxes"] * [80, 64, 80, 64]).reshape(-1, 2, 2).transpose(1, 0, 2)
            np.testing.assert_allclose(np.c_[centres - sizes / 2, centres + sizes / 2], target["boxes"], atol=0.1)
    assert all(len(train[index]["cls"]) == len(train.labels[index]["cls"]) for index in range(27))


def test_ultralytics_draws_the_visible_parts_from_the_polygons(tmp_path):
    data, zoom = DATASETS["clutter"], 24
    write(data, tmp_path, "yolo", task="segment", validation=0)
    for index in range(8):
        files = (str(tmp_path / f"images/train/{index:08}.png"), str(tmp_path / f"labels/train/{index:08}.txt"))
        segments = yolo.verify_image_label((*files, "", False, 3, 0, 0, False))[3]
        found, enlarged = data.canvas(index).annotate(), data.canvas(index).annotate(scale=zoom).instances
        for id, segment in zip(np.setdiff1d(found.instances, [0]), segments, strict=True):
            # OpenCV adds half a pixel all round, which only a large object can ignore.
            if found.area[id - 1] > 50:
                mask = yolo.polygon2mask(enlarged.shape, [segment.ravel() * np.tile([80, 64], len(segment)) * zoom]) > 0
                assert (mask & (enlarged == id)).sum() / (mask | (enlarged == id)).sum() > 0.95


def assert_sample(image, row, data):
    expected_image, target = data[row["image_id"]]
    np.testing.assert_array_equal(image, expected_image)
    assert row["objects"]["name"] == [data.names[label - 1] for label in target["labels"]]
    for run, mask in zip(row["objects"]["segmentation"], target["masks"], strict=True):
        np.testing.assert_array_equal(rle.decode(run), mask)


@every_dataset
def test_hugging_face_loads_the_image_folder(data, tmp_path):
    folder = str(write(data, tmp_path, "imagefolder"))
    for loaded in (datasets.load_dataset("imagefolder", data_dir=folder), datasets.load_dataset(folder)):
        assert list(loaded) == ["train"] and sorted(loaded["train"]["image_id"]) == list(range(30))
        for row in loaded["train"]:
            assert_sample(row["image"], row, data)


@pytest.mark.parametrize("names", [["1", "2", "3"], ["true", "null", "1e3"], ["2024-01-01", "2024", "NaN"]])
def test_hugging_face_keeps_class_names_as_text(names, tmp_path):
    data = sc.datasets.Generated(clutter, 6, names=names)
    for row in datasets.load_dataset(str(write(data, tmp_path, "imagefolder")), split="train"):
        assert_sample(row["image"], row, data)


def test_hugging_face_loads_the_factors_of_sprites(tmp_path):
    data = sc.datasets.Sprites()[::200_000]
    loaded = datasets.load_dataset(str(write(data, tmp_path, "imagefolder")), split="train")
    assert list(loaded["factors"]) == data.factors(range(4)).tolist()


@every_dataset
def test_webdataset_groups_the_samples(data, tmp_path):
    shards = sorted(map(str, write(data, tmp_path, "webdataset").glob("*.tar")))
    samples = list(webdataset.WebDataset(shards, shardshuffle=False).decode("rgb8").to_tuple("png", "json"))
    assert [row["image_id"] for _, row in samples] == list(range(30))
    for image, row in samples:
        assert_sample(image, row, data)


@every_dataset
def test_hugging_face_loads_the_shards(data, tmp_path):
    loaded = datasets.load_dataset("webdataset", data_dir=str(write(data, tmp_path, "webdataset")), split="train")
    assert len(loaded) == 30
    for row in loaded:
        assert_sample(row["png"], row["json"], data)
