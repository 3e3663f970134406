"""Each format, loaded by the program that it is for."""

import functools

import albumentations
import datasets
import numpy as np
import pytest
import webdataset
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torchvision.datasets import CocoDetection, wrap_dataset_for_transforms_v2
from ultralytics.data import utils as yolo
from ultralytics.data.dataset import YOLODataset

import sdfcanvas as sc
from sdfcanvas.datasets._write.formats.hugging_face import has_untyped_block, padded

from support.datasets.detection import DATASETS, clutter, sparse
from support.datasets.folders import write

# Of the readers' own code.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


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


@pytest.mark.parametrize("data", [DATASETS["shapes"], sc.datasets.Sprites()[::200_000]], ids=["shapes", "sprites"])
def test_the_declared_features_are_those_that_hugging_face_infers(data, tmp_path):
    folder = str(write(data, tmp_path, "webdataset"))
    inferred = datasets.load_dataset("webdataset", data_dir=folder, split="train")
    assert datasets.load_dataset_builder(folder).info.features == inferred.features
    assert list(datasets.load_dataset(folder, split="train")["json"]) == list(inferred["json"])


@pytest.mark.parametrize("format", ["imagefolder", "webdataset"])
def test_hugging_face_sees_that_a_folder_was_overwritten(format, tmp_path):
    for length in (3, 2):
        folder = write(DATASETS["shapes"][:length], tmp_path, format, overwrite=True)
        assert len(datasets.load_dataset(str(folder), split="train")) == length


mostly_empty = pytest.mark.parametrize(
    ("data", "counts"), [sparse([0], 130), sparse([305, 318], 320), sparse([], 20)], ids=["first", "late", "none"]
)


@mostly_empty
def test_mostly_empty_coco(data, counts, tmp_path):
    write(data, tmp_path, "coco", 100)
    assert [len(objects) for _, objects in CocoDetection(tmp_path / "images", tmp_path / "annotations.json")] == counts


@mostly_empty
@pytest.mark.parametrize("task", ["detect", "segment", "obb"])
def test_mostly_empty_yolo(data, counts, task, tmp_path, monkeypatch):
    monkeypatch.setattr(yolo, "check_font", lambda name: None)
    settings = yolo.check_det_dataset(write(data, tmp_path, "yolo", 100, task=task) / "data.yaml", autodownload=False)
    load = functools.partial(YOLODataset, data=settings, task=task, imgsz=32, augment=False)
    splits = [load(img_path=settings[split]) for split in ("train", "val")]
    assert [len(split[index]["cls"]) for split in splits for index in range(len(split))] == counts


@mostly_empty
def test_mostly_empty_image_folder(data, counts, tmp_path):
    folder = str(write(data, tmp_path, "imagefolder", 100))
    for loaded in (datasets.load_dataset("imagefolder", data_dir=folder), datasets.load_dataset(folder)):
        assert [len(objects["bbox"]) for objects in loaded["train"]["objects"]] == counts


@pytest.mark.parametrize(("length", "every"), [(2900, 500), (5700, 1200), (90_000, 100), (180_000, 1000)])
def test_hugging_face_parses_metadata_whose_last_blocks_would_have_no_objects(length, every, tmp_path):
    """The rows of two images are repeated, since so many images would take minutes to load."""
    rows = (write(sparse([1], 2)[0], tmp_path, "imagefolder") / "train/metadata.jsonl").read_bytes().splitlines(True)
    counts = [int(index % every == 5) for index in range(length)]
    plain, builder = [rows[count] for count in counts], datasets.load_dataset_builder(str(tmp_path))
    assert has_untyped_block(plain) and not has_untyped_block(padded(plain))
    (file := tmp_path / "long.jsonl").write_bytes(b"".join(padded(plain)))
    # Whether Arrow fails depends on the order in which its threads finish.
    for _ in range(10):
        tables = builder._read_metadata(str(file), ".jsonl")
        boxes = [table["objects"].combine_chunks().field("bbox").value_lengths() for table in tables]
        assert np.concatenate(boxes).tolist() == counts


def test_an_image_folder_whose_last_images_are_empty(tmp_path):
    data, counts = sparse(range(0, 2500, 50), 2900)
    loaded = datasets.load_dataset("imagefolder", data_dir=str(write(data, tmp_path, "imagefolder", 1000)))
    assert not has_untyped_block((tmp_path / "train/metadata.jsonl").read_bytes().splitlines(True))
    assert [len(objects["bbox"]) for objects in loaded["train"]["objects"]] == counts


def test_an_image_folder_too_empty_for_arrow_is_a_warning(tmp_path):
    """Its first block of rows has no object. The format that the warning names loads."""
    data, counts = sparse([2999], 3000)
    with pytest.warns(sc.UsageWarning, match="webdataset"):
        write(data, tmp_path / "images", "imagefolder", 1000)
    loaded = datasets.load_dataset(str(write(data, tmp_path / "shards", "webdataset", 1000)), split="train")
    assert [len(row["objects"]["bbox"]) for row in loaded["json"]] == counts


@mostly_empty
def test_mostly_empty_shards(data, counts, tmp_path):
    folder = str(write(data, tmp_path, "webdataset", 100))
    features = datasets.load_dataset_builder(folder).info.features
    samples = webdataset.WebDataset(sorted(map(str, tmp_path.glob("*.tar"))), shardshuffle=False).decode()
    for loaded in (
        datasets.load_dataset(folder, split="train"),
        datasets.load_dataset(folder, split="train", streaming=True),
        datasets.load_dataset("webdataset", data_dir=folder, split="train", features=features),
        samples,
    ):
        assert [len(sample["json"]["objects"]["bbox"]) for sample in loaded] == counts


@mostly_empty
def test_mostly_empty_arrays(data, counts, tmp_path):
    write(data, tmp_path, "npy", 100)
    objects, instances = (np.load(tmp_path / name, mmap_mode="r") for name in ("objects.npy", "instances.npy"))
    assert np.bincount(objects["image"], minlength=len(counts)).tolist() == counts
    assert instances.sum(axis=(1, 2)).tolist() == [24 * count for count in counts]


def test_albumentations_takes_yolo_boxes_on_the_borders(tmp_path):
    corners = [[0, 0, 20, 20]]
    for side in range(1, 60):
        corners += [[0, 99, side, 119], [99, 0, 119, side], [640 - side, 99, 640, 119], [99, 480 - side, 119, 480]]

    def build(rng):
        return sc.Canvas(640, 480).draw(sc.Box.from_corners(*corners[rng.bit_generator.state["state"]["key"][1]]))

    write(sc.datasets.Generated(build, len(corners), channels="rgba"), tmp_path, "yolo", validation=0)
    boxes = np.array([file.read_text().split()[1:] for file in sorted(tmp_path.glob("labels/train/*"))], float)
    options = albumentations.BboxParams("yolo", label_fields=["labels"])
    flip = albumentations.Compose([albumentations.HorizontalFlip(p=1)], bbox_params=options)
    flipped = flip(image=np.zeros((480, 640, 3), np.uint8), bboxes=boxes, labels=[0] * len(boxes))["bboxes"]
    x0, y0, x1, y1 = np.transpose(corners)
    expected = np.c_[640 - (x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0]
    np.testing.assert_allclose(flipped * [640, 480, 640, 480], expected, atol=0.01)
