"""Extras, keypoints, keys and a transform's results, in each format."""

import itertools
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import shapely
import yaml
from PIL import Image

import sdfcanvas as sc
from sdfcanvas.datasets import Generated

from support.datasets import posed
from support.datasets.folders import FORMATS, contents, interrupt, small, write
from support.datasets.posed import assert_same_extras, stored
from support.system import IS_WINDOWS

every_format = pytest.mark.parametrize("format", FORMATS)
TABLES = ["imagefolder", "webdataset", "npy"]
SPLITS = {"train": 0.5, "val": 0.25, "test": 0.25}


def changing(first, later):
    """From scene 9 on, which is past those that decide the columns."""
    return posed.dataset(extras=lambda scene: first if scene < 9 else later)


@every_format
@pytest.mark.parametrize("objects", [True, False])
def test_extras_come_back_as_they_were_given(tmp_path, format, objects):
    data = posed.dataset(objects=objects)
    for scene, (image, extras) in zip(range(12), stored(write(data, tmp_path, format), format), strict=True):
        np.testing.assert_array_equal(image, data[scene][0])
        assert_same_extras(extras, posed.extras(scene))
        assert extras["Depth"].dtype == np.uint16


@every_format
def test_without_objects_no_label_is_written(tmp_path, format):
    files = contents(write(small(objects=False), tmp_path, format))
    assert not [name for name in files if name.endswith((".txt", "objects.npy", "instances.npy"))]
    assert not any(b'"bbox"' in content for content in files.values())
    np.testing.assert_array_equal([image for image, _ in stored(tmp_path, format)], [image for image, _ in small()])


def written_objects(folder, format, columns=("key", "keypoints")):
    """The key and the keypoints of each."""
    if format == "npy":
        objects = np.load(folder / "objects.npy")
        return objects["key"].tolist(), objects["keypoints"]
    if format == "coco":
        objects = json.loads((folder / "annotations.json").read_bytes())["annotations"]
        return [one["key"] for one in objects], [one["keypoints"] for one in objects]
    rows = [row["objects"] for row in posed.lines(folder / "train/metadata.jsonl")]
    return tuple([value for row in rows for value in row[column]] for column in columns)


@pytest.mark.parametrize("format", ["coco", "imagefolder", "npy"])
def test_keys_and_keypoints(tmp_path, format):
    keys, keypoints = written_objects(write(posed.dataset(), tmp_path, format), format)
    assert keys == [key for scene in range(12) for key in (scene + 1, -(2**40))]
    np.testing.assert_array_equal(np.reshape(keypoints, (12, 2, 3, 3)), [posed.keypoints(scene) for scene in range(12)])


def test_yolo_pose(tmp_path):
    description = yaml.safe_load((write(posed.dataset(), tmp_path, "yolo", task="pose") / "data.yaml").read_bytes())
    assert (description["kpt_shape"], description["kpt_names"][1]) == ([3, 3], posed.KEYPOINT_NAMES)
    rows = np.loadtxt(tmp_path / "labels/train/00000003.txt")
    np.testing.assert_allclose(rows[:, 5:].reshape(2, 3, 3) * [48, 32, 1], posed.keypoints(3), atol=1e-3)
    with pytest.raises(ValueError, match="'pose' needs keypoints"):
        write(small(), tmp_path / "other", "yolo", task="pose")


def test_a_later_scene_with_more_keypoints_is_named(tmp_path):
    def build(rng):
        return sc.Canvas(8, 8, background="white").circle(
            4, 4, 3, keypoints=np.full((3 if posed.number(rng) == 9 else 2, 2), 4)
        )

    with pytest.raises(ValueError, match=r"scene 9 has 3 keypoints.*keypoint_names"):
        write(Generated(build, 12), tmp_path / "unnamed", "coco")
    write(Generated(build, 12, keypoint_names=list("abc")), tmp_path / "named", "npy")
    assert np.load(tmp_path / "named/objects.npy")["keypoints"][:, 2, 2].tolist() == [0] * 9 + [2, 0, 0]


def test_keys_that_only_later_scenes_have(tmp_path):
    data = Generated(lambda rng: sc.Canvas(8, 8, background="white").circle(4, 4, 3, key=posed.number(rng) // 9), 10)
    assert json.loads((write(data, tmp_path / "a", "coco") / "annotations.json").read_bytes())["annotations"][9]["key"]
    assert written_objects(write(data, tmp_path / "b", "imagefolder"), "imagefolder", ["key"]) == ([0] * 9 + [1],)


@pytest.mark.parametrize("format", ["coco", "imagefolder"])
def test_polygons(tmp_path, format):
    write(
        Generated(lambda rng: sc.Canvas(16, 8, background="white").box([3, 12], 4, 4, 5, group=0), 2),
        tmp_path,
        format,
        segmentation="Polygon",
    )
    if format == "coco":
        polygons = json.loads((tmp_path / "annotations.json").read_bytes())["annotations"][1]["segmentation"]
    else:
        (polygons,) = posed.lines(tmp_path / "train/metadata.jsonl")[1]["objects"]["segmentation"]
    found = shapely.union_all([shapely.Polygon(np.reshape(polygon, (-1, 2))) for polygon in polygons])
    assert found.equals(shapely.box(1, 1.5, 5, 6.5) | shapely.box(10, 1.5, 14, 6.5))


@pytest.mark.parametrize("format", ["yolo", "npy"])
def test_a_format_without_coco_masks_refuses_polygons(tmp_path, format):
    with pytest.raises(ValueError, match="segmentation does not apply"):
        write(small(), tmp_path, format, segmentation="polygon")


@pytest.mark.parametrize("format", ["coco", "yolo", "imagefolder", "npy"])
def test_min_area(tmp_path, format):
    """A hairline that covers no pixel's centre, and a speck that does."""
    data = Generated(
        lambda rng: sc.Canvas(32, 16, background="white").box([16, 4.5], [8, 2.5], [30, 0.5], [0.2, 0.5], label=[0, 1]),
        1,
        min_area=1,
    )
    write(data, tmp_path, format)
    labels = {
        "coco": lambda: [
            one["category_id"] - 1 for one in json.loads((tmp_path / "annotations.json").read_bytes())["annotations"]
        ],
        "yolo": lambda: np.loadtxt(tmp_path / "labels/train/00000000.txt", ndmin=2)[:, 0].tolist(),
        "imagefolder": lambda: posed.lines(tmp_path / "train/metadata.jsonl")[0]["objects"]["category"],
        "npy": lambda: np.load(tmp_path / "objects.npy")["label"].tolist(),
    }
    assert labels[format]() == [0]


CHANGES = {
    "a new key": ({"a": 1}, {"a": 1, "x": 2}, TABLES),
    "a missing key": ({"a": 1, "x": 2}, {"a": 1}, TABLES),
    "a first key": ({}, {"x": 2}, [*TABLES, "yolo"]),
    "another length": ({"x": [1, 2]}, {"x": [1, 2, 3]}, ["npy"]),
    "no values": ({"x": [[1, 2]]}, {"x": []}, ["npy"]),
    "other axes": ({"x": [1, 2]}, {"x": 1}, TABLES),
    "text for a number": ({"x": 1}, {"x": "1"}, TABLES),
    "a fraction for an integer": ({"x": 1}, {"x": 1.5}, TABLES),
    "an integer that a float would round": ({"x": 0.5}, {"x": 2**53 + 1}, TABLES),
    "an integer for a fraction": ({"x": 0.5}, {"x": 2}, []),
    "an infinity": ({"x": 0.5}, {"x": np.inf}, FORMATS[:-1]),
    "a lone surrogate": ({"x": "a"}, {"x": "\ud800"}, FORMATS[:-1]),
    "a final null": ({"x": "a"}, {"x": "a\0"}, ["npy"]),
    "longer text": ({"x": "a"}, {"x": "a" * 300}, []),
}


@every_format
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_between_scenes_is_kept_or_is_an_error_that_names_the_key_and_the_scene(tmp_path, format, change):
    first, later, refusing = CHANGES[change]
    if format in refusing:
        with pytest.raises(ValueError, match="extra 'x' of scene 9"):
            write(changing(first, later), tmp_path, format)
    else:
        found = stored(write(changing(first, later), tmp_path, format), format)
        assert_same_extras(found[8][1], first)
        assert_same_extras(found[9][1], later)


@pytest.mark.parametrize(
    ("format", "extras"),
    [
        ("npy", {"../x": 1}),
        ("npy", {"Images": 1}),
        ("npy", {"x": 1, "X": 2}),
        ("npy", {"x" * 65: 1}),
        ("coco", {"a/b": np.zeros(2000)}),
        ("webdataset", {"a.b": np.zeros(2000)}),
        ("coco", {"x": 1j}),
        ("webdataset", {"objects": 1}),
        ("webdataset", {"x": np.uint64(1)}),
        ("imagefolder", {"file_name": "x"}),
        ("imagefolder", {"mask_file_name": "x"}),
        ("imagefolder", {"image": 1}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_extra_that_the_format_cannot_hold_changes_nothing(tmp_path, format, extras):
    with pytest.raises(ValueError) as caught:
        write(changing(extras, extras), tmp_path / "out", format)
    assert f"extra {list(extras)[-1]!r} of scene 0" in str(caught.value) and not contents(tmp_path)


@pytest.mark.parametrize(("length", "shard_size"), [(5, 2), (10_000, 32)])
def test_an_image_folder_refuses_text_that_would_become_dates(tmp_path, length, shard_size):
    with pytest.raises(ValueError, match=r"extra 'day' of scene 0.*2024-01-01.*webdataset"):
        write(posed.dataset(length, lambda _: {"day": "2024-01-01"}), tmp_path, "imagefolder", shard_size)
    assert len(list(tmp_path.glob("train/*.png"))) <= 32


def test_an_image_folder_warns_of_a_split_whose_lists_are_all_empty(tmp_path):
    with pytest.warns(sc.UsageWarning, match="no values under 'x'.*'webdataset'"):
        write(changing({"x": [1]}, {"x": []}), tmp_path, "imagefolder", splits=SPLITS)


@every_format
def test_a_transform_is_applied_and_its_extras_are_stored(tmp_path, engine, format):
    data = small(engine, transform=posed.noise)
    for (image, extras), (expected, target) in zip(stored(write(data, tmp_path, format), format), data, strict=True):
        np.testing.assert_array_equal(image, expected)
        assert_same_extras(extras, {"sigma": target["sigma"]})


def test_a_transform_may_change_the_channels_and_for_npy_the_dtype(tmp_path):
    write(small(transform=lambda image, target, _: (image[..., 1], {})), tmp_path / "green", "coco")
    np.testing.assert_array_equal(stored(tmp_path / "green", "coco")[3][0], small()[3][0][..., 1])
    floats = small(transform=lambda image, target, _: (image / np.float32(255), target))
    np.testing.assert_array_equal(
        np.load(write(floats, tmp_path / "npy", "npy") / "images.npy")[3], floats[3][0], strict=True
    )
    with pytest.raises(ValueError, match=r"uint8.*float32.*'npy'"):
        write(floats, tmp_path / "png", "coco")


def test_a_transform_may_return_a_pillow_image_with_a_palette(tmp_path):
    data = small(transform=lambda image, target, _: (Image.fromarray(image).quantize(16), target))
    np.testing.assert_array_equal(stored(write(data, tmp_path, "coco"), "coco")[3][0], data[3][0].convert("RGB"))


def shifted(key):
    def change(image, target):
        target[key] += 1
        return image, target

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda image, target: (image[1:], target), "size of the image"),
        (lambda image, target: (image.transpose(2, 0, 1), target), "size of the image"),
        (lambda image, target: (image[..., 0], target), "one shape and dtype"),
        (lambda image, target: (image, target | {"boxes": target["boxes"][1:]}), "'boxes'"),
        *[(shifted(key), f"'{key}'") for key in ("boxes", "masks", "keypoints", "labels")],
    ],
)
def test_write_refuses_a_transform_that_moves_the_labels(tmp_path, change, message):
    data = posed.dataset(
        transform=lambda image, target, _: change(image, target) if target["count"] == 9 else (image, target)
    )
    with pytest.raises(ValueError, match=f"transform.*{message}.*scene 9"):
        write(data, tmp_path, "npy")


def options_of(format):
    return {"splits": SPLITS} | ({"task": "pose"} if format == "yolo" else {})


@every_format
def test_a_run_with_everything_can_stop_at_any_step(tmp_path, monkeypatch, format):
    data, options = posed.dataset(4, transform=posed.noise), options_of(format)
    expected = contents(write(data, tmp_path / "unbroken", format, **options))
    for step in itertools.count():
        if not interrupt(data, folder := tmp_path / str(step), format, monkeypatch, step, **options):
            break
        assert contents(write(data, folder, format, **options)) == expected
    assert step > 8


def test_workers_write_the_same_bytes(tmp_path):
    data = posed.dataset(transform=posed.noise)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for format in FORMATS:
            spread = write(data, tmp_path / "spread" / format, format, 2, executor=pool, **options_of(format))
            assert contents(spread) == contents(write(data, tmp_path / format, format, 2, **options_of(format)))


@pytest.mark.parametrize("edited", ["extras", "image"])
def test_resuming_notices_an_edit_that_only_later_scenes_show(tmp_path, edited):
    def dataset(edit, broken=None):
        def transform(image, target, rng):
            if (scene := target["image_id"]) == broken:
                raise ZeroDivisionError
            change = edit if scene == 5 else 0
            return (image + change, target) if edited == "image" else (image, target | {"x": change})

        return sc.datasets.RandomShapes(28, size=16, engine="cpu", transform=transform)

    with pytest.raises(ZeroDivisionError):
        write(dataset(0, broken=27), tmp_path / "out", "npy")
    assert contents(write(dataset(1), tmp_path / "out", "npy")) == contents(write(dataset(1), tmp_path / "new", "npy"))


def test_a_finished_folder_tells_other_extras_and_transforms_apart(tmp_path):
    write(posed.dataset(), tmp_path / "extras", "coco")
    with pytest.raises(FileExistsError, match="build has changed"):
        write(posed.dataset(extras=lambda scene: posed.extras(scene + 1)), tmp_path / "extras", "coco")
    write(small(transform=posed.noise), tmp_path / "noise", "coco")
    write(small(transform=posed.noise), tmp_path / "noise", "coco")
    with pytest.raises(FileExistsError, match="transform has changed"):
        write(small(transform=lambda image, *rest: posed.noise(image // 2, *rest)), tmp_path / "noise", "coco")
    with pytest.raises(FileExistsError, match="setting transform is True"):
        write(small(), tmp_path / "noise", "coco")


@every_format
def test_overwriting_deletes_the_extras_and_nothing_else(tmp_path, format):
    folder = write(posed.dataset(), tmp_path / "out", format, **options_of(format))
    (folder / "mine.npy").write_bytes(b"mine")
    expected = contents(write(small(), tmp_path / "new", "webdataset")) | {"mine.npy": b"mine"}
    assert contents(write(small(), folder, "webdataset", overwrite=True)) == expected
    assert not [path for path in folder.iterdir() if path.is_dir()]


def test_overwriting_spares_a_file_with_the_name_of_a_new_extra(tmp_path):
    (write(small(), tmp_path, "npy") / "depth.npy").write_bytes(b"mine")
    with pytest.raises(FileExistsError, match=r"depth.npy"):
        write(posed.dataset(), tmp_path, "npy", overwrite=True)


def test_an_extra_named_like_a_device_of_windows_is_refused_only_there(tmp_path):
    data = Generated(lambda rng: (sc.Canvas(8, 8), {"Aux": 7}), 2)
    if IS_WINDOWS:
        with pytest.raises(ValueError, match="a name that Windows reserves"):
            write(data, tmp_path, "npy")
    else:
        assert np.load(write(data, tmp_path, "npy") / "Aux.npy").tolist() == [7, 7]
