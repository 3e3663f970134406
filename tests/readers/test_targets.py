"""Keypoints, polygons, extras, splits and clips, loaded by the programs that they are for."""

import functools

import datasets
import numpy as np
import pytest
import webdataset
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torchvision.datasets import CocoDetection
from ultralytics.data import utils as yolo
from ultralytics.data.dataset import YOLODataset

import sdfcanvas as sc

from support.datasets import posed
from support.datasets.detection import DATASETS, sparse
from support.datasets.folders import write

# Of the readers' own code.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::pytest.PytestUnraisableExceptionWarning")

SPLITS = {"train": 0.5, "val": 0.25, "test": 0.25}
SCENES = {"train": range(6), "val": range(6, 9), "test": range(9, 12)}
AS_HUGGING_FACE_NAMES_THEM = {"train": "train", "val": "validation", "test": "test"}


def keypoint_score(truth, scenes, shift):
    results = [
        {
            "image_id": scene,
            "category_id": label,
            "score": 1,
            "keypoints": (points + np.array([shift, 0, 0])).ravel().tolist(),
        }
        for scene in scenes
        for label, points in enumerate(posed.keypoints(scene), 1)
    ]
    scoring = COCOeval(truth, truth.loadRes(results), "keypoints")
    # Its own are those of the 17 joints of a person.
    scoring.params.kpt_oks_sigmas = np.full(3, 0.05)
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    return scoring.stats[0]


def test_pycocotools_scores_the_true_keypoints_as_perfect(tmp_path):
    write(posed.dataset(), tmp_path, "coco", splits=SPLITS)
    for split, scenes in SCENES.items():
        truth = COCO(tmp_path / f"annotations/instances_{split}.json")
        assert truth.getImgIds() == list(scenes) and truth.cats[1]["keypoints"] == posed.KEYPOINT_NAMES
        assert keypoint_score(truth, scenes, 0) == pytest.approx(1) and keypoint_score(truth, scenes, 1) < 0.9
        image, _ = CocoDetection(tmp_path / "images" / split, tmp_path / f"annotations/instances_{split}.json")[0]
        np.testing.assert_array_equal(image, posed.dataset()[scenes[0]][0])


def test_polygons_make_masks_as_in_torchvisions_references(tmp_path):
    data = DATASETS["clutter"]
    truth, common, either = COCO(write(data, tmp_path, "coco", segmentation="polygon") / "annotations.json"), 0, 0
    for _, target in data:
        for found, expected in zip(truth.imgToAnns[target["image_id"]], target["masks"], strict=True):
            # The calls of `convert_coco_poly_to_mask`.
            mask = rle.decode(rle.frPyObjects(found["segmentation"], 64, 80)).any(axis=2)
            common, either = common + (mask & expected).sum(), either + (mask | expected).sum()
            assert (mask != expected).sum() <= 4 + 0.25 * expected.sum()
    assert common / either > 0.95


@pytest.mark.parametrize("task", ["pose", "segment"])
def test_ultralytics_loads_each_split(tmp_path, monkeypatch, task):
    monkeypatch.setattr(yolo, "check_font", lambda name: None)
    write(posed.dataset(), tmp_path, "yolo", task=task, splits=SPLITS)
    settings = yolo.check_det_dataset(tmp_path / "data.yaml", autodownload=False)
    load = functools.partial(YOLODataset, data=settings, task=task, imgsz=64, augment=False)
    for split, scenes in SCENES.items():
        loaded = load(img_path=settings[split])
        for index, (labels, scene) in enumerate(zip(loaded.labels, scenes, strict=True)):
            assert loaded[index]["cls"].ravel().tolist() == [0, 1]
            if task == "pose":
                np.testing.assert_allclose(labels["keypoints"] * [48, 32, 1], posed.keypoints(scene), atol=1e-3)


@pytest.mark.parametrize("format", ["imagefolder", "webdataset"])
@pytest.mark.parametrize("options", [{}, {"segmentation": "polygon"}, {"objects": False}], ids=str)
def test_hugging_face_loads_extras_and_splits(tmp_path, format, options):
    data = posed.dataset(objects=options.get("objects", True))
    write(data, tmp_path, format, splits=SPLITS, segmentation=options.get("segmentation", "rle"))
    loaded = datasets.load_dataset(str(tmp_path))
    assert set(loaded) == {"train", "validation", "test"}
    for split, scenes in SCENES.items():
        for sample, scene in zip(loaded[AS_HUGGING_FACE_NAMES_THEM[split]], scenes, strict=True):
            if format == "webdataset":
                image, row = sample["png"], sample["json"] | {"Depth": sample["depth.npy"]}
            else:
                image, row = sample.pop("image"), sample | {"Depth": np.load(tmp_path / split / sample["Depth"])}
            np.testing.assert_array_equal(image, data[scene][0])
            assert row.pop("image_id") == scene
            if "objects" not in options:
                objects = row.pop("objects")
                assert objects["key"] == [scene + 1, -(2**40)]
                assert objects["keypoints"] == posed.keypoints(scene).reshape(2, 9).tolist()
                assert isinstance(objects["segmentation"][0], list if options else dict)
            posed.assert_same_extras(row, posed.extras(scene))


@pytest.mark.parametrize("format", ["imagefolder", "webdataset"])
def test_hugging_face_keeps_odd_keys_and_lists_of_any_length(tmp_path, format):
    def extras(scene):
        return {"no": scene, '😀: "#\x85': ["007"] * (scene % 3), "points": np.ones((scene % 2, 2))}

    loaded = datasets.load_dataset(str(write(posed.dataset(6, extras), tmp_path, format)), split="train")
    for scene, sample in enumerate(loaded):
        posed.assert_same_extras({key: sample.get("json", sample)[key] for key in extras(0)}, extras(scene))


def test_a_split_without_objects_is_a_warning_for_an_image_folder_and_loads_as_shards(tmp_path):
    data, counts = sparse(range(6), 12)
    with pytest.warns(sc.UsageWarning, match="no objects.*webdataset"):
        write(data, tmp_path / "images", "imagefolder", splits=SPLITS)
    loaded = datasets.load_dataset(str(write(data, tmp_path / "shards", "webdataset", splits=SPLITS)))
    assert [len(row["objects"]["bbox"]) for split in loaded.values() for row in split["json"]] == counts


def test_a_split_of_empty_lists_is_a_warning_for_an_image_folder_and_loads_as_shards(tmp_path):
    data = posed.dataset(extras=lambda scene: {"x": [1] * (scene < 6)})
    with pytest.warns(sc.UsageWarning, match="no values under 'x'.*webdataset"):
        write(data, tmp_path / "images", "imagefolder", splits=SPLITS)
    loaded = datasets.load_dataset(str(write(data, tmp_path / "shards", "webdataset", splits=SPLITS)))
    assert [row["x"] for split in loaded.values() for row in split["json"]] == [[1]] * 6 + [[]] * 6


def test_clips(tmp_path):
    data = sc.datasets.FlyingShapes(12, 32, engine="cpu")
    images, target = data[7]
    for format in ("imagefolder", "webdataset"):
        write(data, tmp_path / format, format, splits=SPLITS)
    row = datasets.load_dataset(str(tmp_path / "imagefolder"), split="validation")[1]
    np.testing.assert_array_equal([row["frame0"], row["frame1"]], images)
    np.testing.assert_array_equal(np.load(tmp_path / "imagefolder/val" / row["flow"]), target["flow"])
    shard = webdataset.WebDataset(str(tmp_path / "webdataset/val-000000.tar"), shardshuffle=False).decode("rgb8")
    for row in (datasets.load_dataset(str(tmp_path / "webdataset"), split="validation")[1], list(shard)[1]):
        np.testing.assert_array_equal([row["frame0.png"], row["frame1.png"]], images)
        for key in ("flow", "occluded", "instances"):
            np.testing.assert_array_equal(row[f"{key}.npy"], target[key])
