"""What `write` puts on disk, and the folders that it takes. The heavy readers are in tests/readers."""

import io
import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from pycocotools import mask as rle

import sdfcanvas as sc
from sdfcanvas.datasets import Generated, RandomShapes, Sprites

from support import processes
from support.datasets.folders import FORMATS, contents, small, write
from support.places import STORED
from support.system import HOME

# Names that a careless writer turns into other types, or breaks its file with.
ODD_NAMES = ["no", "007", "1e3", "null", "a: b # c", 'q"\\},{', "é 猫 🙂", "two\nlines", " "]


def pixels(png):
    with Image.open(io.BytesIO(png)) as image:
        return np.asarray(image)


def assert_objects(target, categories, boxes, areas, masks):
    assert categories == (target["labels"] - 1).tolist()
    boxes = np.reshape(boxes, (-1, 4))
    np.testing.assert_allclose(np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], target["boxes"], atol=1e-3)
    np.testing.assert_allclose(areas, target["area"], atol=1e-3)
    expected = [rle.encode(np.asfortranarray(mask)) for mask in target["masks"]]
    assert masks == [{**mask, "counts": mask["counts"].decode()} for mask in expected]


def assert_described(row, png, sample, names):
    (image, target), objects = sample, row["objects"]
    np.testing.assert_array_equal(pixels(png), image)
    assert row["image_id"] == target["image_id"] and objects["name"] == [names[label] for label in objects["category"]]
    assert_objects(target, *(objects[column] for column in ("category", "bbox", "area", "segmentation")))


@pytest.fixture
def data(engine):
    """A slice, so that a scene's number is not its index. Some images have no object."""
    return RandomShapes(100, size=(40, 24), count=(0, 4), engine=engine)[50:7:-2]


def test_coco(data, tmp_path):
    files = contents(write(data, tmp_path, "coco"))
    coco = json.loads(files["annotations.json"])
    assert coco["categories"] == [{"id": label + 1, "name": name} for label, name in enumerate(data.names)]
    assert [one["id"] for one in coco["annotations"]] == list(range(1, len(coco["annotations"]) + 1))
    assert len(files) == len(data) + 2
    for entry, (image, target) in zip(coco["images"], data, strict=True):
        assert (entry["id"], entry["width"], entry["height"]) == (target["image_id"], 40, 24)
        np.testing.assert_array_equal(pixels(files[f"images/{entry['file_name']}"]), image)
        own = [one for one in coco["annotations"] if one["image_id"] == entry["id"]]
        columns = ([one[column] for one in own] for column in ("bbox", "area", "segmentation"))
        assert_objects(target, [one["category_id"] - 1 for one in own], *columns)


@pytest.mark.parametrize("task", ["detect", "segment", "obb"])
def test_yolo(data, tmp_path, task):
    files = contents(write(data, tmp_path, "yolo", task=task, validation=0.25))
    names = dict(enumerate(data.names))
    assert yaml.safe_load(files["data.yaml"]) == {"train": "images/train", "val": "images/val", "names": names}
    assert len(files) == 2 * len(data) + 2
    for index, (image, target) in enumerate(data):
        name = f"{'train' if index < 16 else 'val'}/{target['image_id']:08}"
        np.testing.assert_array_equal(pixels(files[f"images/{name}.png"]), image)
        assert [files[f"labels/{name}.txt"].decode()] == data.canvas(index).annotate(engine=data.engine).to_yolo(task)


@pytest.mark.parametrize(("length", "share", "held_out"), [(1, None, 0), (3, None, 1), (3, 0, 0), (3, 1, 2)])
def test_yolo_always_has_images_to_train_and_validate_on(tmp_path, length, share, held_out):
    write(small()[:length], tmp_path, "yolo", validation=share)
    splits = yaml.safe_load((tmp_path / "data.yaml").read_bytes())
    assert len(list(tmp_path.glob("images/val/*"))) == held_out
    assert all(any((tmp_path / splits[split]).iterdir()) for split in ("train", "val"))


def test_imagefolder(data, tmp_path):
    files = contents(write(data, tmp_path, "imagefolder"))
    for line, sample in zip(files["train/metadata.jsonl"].splitlines(), data, strict=True):
        row = json.loads(line)
        assert_described(row, files[f"train/{row['file_name']}"], sample, data.names)


def test_webdataset(data, tmp_path):
    shards, members = sorted(write(data, tmp_path, "webdataset", shard_size=10).glob("*.tar")), []
    for shard in shards:
        with tarfile.open(shard) as archive:
            members += [(member.name, archive.extractfile(member).read()) for member in archive]
    assert [shard.name for shard in shards] == ["train-000000.tar", "train-000001.tar", "train-000002.tar"]
    for (png_name, png), (json_name, text), sample in zip(members[::2], members[1::2], data, strict=True):
        assert (png_name, json_name) == (f"{sample[1]['image_id']:08}.png", f"{sample[1]['image_id']:08}.json")
        assert_described(json.loads(text), png, sample, data.names)


def test_npy(data, tmp_path):
    write(data, tmp_path, "npy")
    found, objects = data.canvas(range(len(data))).annotate(engine=data.engine), np.load(tmp_path / "objects.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "images.npy", mmap_mode="r"), [image for image, _ in data])
    np.testing.assert_array_equal(np.load(tmp_path / "instances.npy"), found.instances)
    assert len(objects.dtype.names) == 11
    for field in objects.dtype.names:
        np.testing.assert_array_equal(objects[field], getattr(found, field))


def test_sprites_keep_their_factors(tmp_path):
    data = Sprites(size=16)[::100_001]
    expected = data.factors(range(len(data))).tolist()
    assert np.load(write(data, tmp_path / "a", "npy") / "factors.npy").tolist() == expected
    files = contents(write(data, tmp_path / "b", "imagefolder"))
    assert [json.loads(line)["factors"] for line in files["train/metadata.jsonl"].splitlines()] == expected
    np.testing.assert_array_equal(pixels(files["train/00100001.png"]), data[1][0])


def test_shards_of_several_batches_hold_the_same(tmp_path):
    data = RandomShapes(2300, size=8, count=1, radius=3)
    whole, cut = (contents(write(data, tmp_path / str(size), "npy", shard_size=size)) for size in (2200, 300))
    assert [name for name in whole if whole[name] != cut[name]] == ["sdfcanvas.json"]


def row_of_boxes(rng):
    labels = np.arange(len(ODD_NAMES))
    return sc.Canvas(40, 12, background="white").box(4 * labels + 2, 6, 3, 6, label=labels)


def test_class_names_stay_text(tmp_path):
    data = Generated(row_of_boxes, 2, names=np.array(ODD_NAMES))
    files = {format: contents(write(data, tmp_path / format, format)) for format in FORMATS}
    assert [one["name"] for one in json.loads(files["coco"]["annotations.json"])["categories"]] == ODD_NAMES
    assert yaml.safe_load(files["yolo"]["data.yaml"])["names"] == dict(enumerate(ODD_NAMES))
    assert json.loads(files["imagefolder"]["train/metadata.jsonl"].splitlines()[0])["objects"]["name"] == ODD_NAMES
    with tarfile.open(tmp_path / "webdataset/train-000000.tar") as archive:
        assert json.load(archive.extractfile("00000001.json"))["objects"]["name"] == ODD_NAMES
    assert json.loads(files["npy"]["sdfcanvas.json"])["settings"]["names"] == ODD_NAMES


def test_unnamed_classes_get_their_numbers_as_text(tmp_path):
    data = Generated(lambda rng: sc.Canvas(12, 12, background="white").circle(6, 6, 4, label=rng.choice([0, 3])), 12)
    coco = json.loads(contents(write(data, tmp_path / "coco", "coco"))["annotations.json"])
    assert coco["categories"] == [{"id": 1, "name": "0"}, {"id": 4, "name": "3"}]
    names = yaml.safe_load(contents(write(data, tmp_path / "yolo", "yolo"))["data.yaml"])["names"]
    assert names == {0: "0", 1: "1", 2: "2", 3: "3"}


def labelled(label, **options):
    return Generated(lambda rng: sc.Canvas(12, 12, background="white").circle(6, 6, 4, label=label), 2, **options)


def test_a_label_that_bloats_yolos_names_is_a_warning(tmp_path):
    with pytest.warns(sc.UsageWarning, match="label 30000 makes data.yaml list 30,001 classes") as caught:
        sc.datasets.write(labelled(30_000), tmp_path / "ids", "yolo", progress=False)
    assert caught[0].filename == __file__
    assert (tmp_path / "ids/data.yaml").read_text().endswith('  29999: "29999"\n  30000: "30000"\n')
    write(labelled(30_000, names=[f"class {label}" for label in range(30_001)]), tmp_path / "named", "yolo")
    advised = Generated(lambda rng: sc.Canvas(12, 12, background="white").circle(6, 6, 4, label=0, key=30_000), 2)
    assert (write(advised, tmp_path / "keys", "yolo") / "data.yaml").read_text().endswith('names:\n  0: "0"\n')
    assert advised[0][1]["key"] == [30_000]


def test_a_label_that_yolo_cannot_hold_is_refused(tmp_path):
    with pytest.raises(ValueError, match="label 2000000000, in scene 0"):
        write(labelled(2_000_000_000), tmp_path / "out", "yolo")
    assert not any(tmp_path.iterdir())


def test_the_manifest_records_the_version_and_the_settings(engine, tmp_path):
    write(RandomShapes(3, size=(20, 10), seed=9, colors="red", engine=engine), tmp_path, "yolo", task="obb")
    manifest = json.loads((tmp_path / "sdfcanvas.json").read_bytes())
    assert (manifest["format_version"], manifest["sdfcanvas"], manifest["complete"]) == (3, sc.__version__, True)
    assert manifest["engine"]["engine"] == sc.engine_info(engine).engine
    expected = {"type": "RandomShapes", "size": [20, 10], "seed": 9, "colors": [[255, 0, 0]], "task": "obb"}
    assert expected.items() <= manifest["settings"].items()


def stored_data():
    return RandomShapes(4, size=16, count=(1, 2), radius=(3, 6), engine="cpu")


def test_a_finished_folder_of_format_version_1_is_recognised(tmp_path):
    folder = shutil.copytree(STORED / "dataset-v1", tmp_path / "out")
    assert contents(write(stored_data(), folder, "coco", shard_size=2)) == contents(STORED / "dataset-v1")


def test_an_unfinished_folder_of_format_version_1_is_finished(tmp_path):
    folder = shutil.copytree(STORED / "dataset-v1-unfinished", tmp_path / "out")
    files, stored = contents(write(stored_data(), folder, "coco", shard_size=2)), contents(STORED / "dataset-v1")
    assert files.keys() == stored.keys() and json.loads(files["sdfcanvas.json"])["complete"]
    now, then = (json.loads(found["annotations.json"]) for found in (files, stored))
    assert (now["images"], now["categories"]) == (then["images"], then["categories"])
    for one, earlier in zip(now["annotations"], then["annotations"], strict=True):
        assert one == {**earlier, **{name: pytest.approx(earlier[name], abs=0.05) for name in ("bbox", "area")}}


def assert_refused(folder, message, data=None, format="coco", **options):
    before = contents(folder)
    with pytest.raises(FileExistsError, match=message):
        write(data or small(), folder, format, **options)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("thesis.tex", "", "other files, such as 'thesis.tex'"),
        ("images/00000000.png", "mine", "other files, such as 'images'"),
        ("sdfcanvas.json", "[1, 2", "not a dataset's manifest"),
        ("sdfcanvas.json", "[]", "not a dataset's manifest"),
        ("sdfcanvas.json", '{"format_version": 1}', "no valid"),
        ("sdfcanvas.json", '{"format_version": 4}', "format version 4.*upgrade"),
    ],
)
def test_a_folder_that_holds_something_else_is_refused(tmp_path, name, text, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    assert_refused(tmp_path, message)


def test_a_folder_that_holds_another_dataset_is_refused(tmp_path):
    write(small(), tmp_path / "shapes", "coco")
    assert_refused(tmp_path / "shapes", "seed is 0, not 1", small(seed=1))
    assert_refused(tmp_path / "shapes", "length", small()[:5])
    assert_refused(tmp_path / "shapes", "format is 'coco', not 'npy'", format="npy")
    write(Generated(lambda rng: sc.Canvas(8, 8, background="white").circle(4, 4, 2), 3), tmp_path / "own", "coco")
    assert_refused(
        tmp_path / "own",
        "another dataset",
        Generated(lambda rng: sc.Canvas(8, 8, background="white").circle(4, 4, 3), 3),
    )


def test_paths_as_people_bring_them(tmp_path, monkeypatch):
    expected = contents(write(small(), tmp_path / "plain", "yolo", task="segment"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(HOME, str(tmp_path))
    for path in ("new/deep é [1]/", "~/at home"):
        assert contents(write(small(), path, "YOLO", task="Segment", shard_size=np.int16(4))) == expected
    assert (tmp_path / "at home/data.yaml").exists()
    Path("seen").mkdir()
    Path("seen/.DS_Store").touch()
    assert contents(write(small(), "seen", "yolo", task="segment")) == {**expected, ".DS_Store": b""}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"format": "voc"}, ValueError, "format.*coco.*voc"),
        ({"task": "segment"}, ValueError, "task applies only to format 'yolo'"),
        ({"format": "yolo", "validation": 20}, ValueError, "validation.*20"),
        ({"shard_size": 0}, ValueError, "shard_size"),
        ({"executor": 4}, TypeError, "executor"),
        ({"data": [1]}, TypeError, "data must be a dataset"),
        ({"data": small()[:0]}, ValueError, "no images"),
        ({"data": small(engine="tpu")}, ValueError, "engine.*tpu"),
        ({"data": Generated(row_of_boxes, 2, names=["2024-05-01"]), "format": "imagefolder"}, ValueError, "into dates"),
        ({"data": Generated(row_of_boxes, 2, names=["one"])}, ValueError, "no name for label 1, in scene 0"),
    ],
)
def test_a_bad_call_is_named_and_writes_nothing(tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        sc.datasets.write(**{"data": small(), "path": tmp_path / "out", **options})
    assert not any(tmp_path.iterdir())


def test_images_of_two_sizes_are_an_error_even_in_different_shards(tmp_path):
    data = Generated(lambda rng: sc.Canvas(int(rng.integers(1, 99)), 8), 2)
    with pytest.raises(ValueError, match=r"same size.*scene 1"):
        write(data, tmp_path, "npy", shard_size=1)


@pytest.mark.parametrize("path", ["out", "out/inner"])
def test_a_file_is_no_folder(tmp_path, path):
    (tmp_path / "out").touch()
    with pytest.raises(NotADirectoryError, match="out is a file"):
        write(small(), tmp_path / path, "coco")


def test_the_progress_bar_counts_images(tmp_path, capsys):
    sc.datasets.write(small(), tmp_path / "loud")
    assert "10/10" in capsys.readouterr().err
    sc.datasets.write(small(), tmp_path / "quiet", progress=False)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("format", ["coco", "npy"])
def test_memory_is_flat(tmp_path, format):
    """Keeping the longer run's annotations or its pixels would take over 100 MiB."""
    program = f"""
        from support.system import peak_mebibytes
        peaks = []
        for length in (5000, 20_000):
            data = sc.datasets.RandomShapes(length, size=40, count=10, kinds="square", radius=2, engine="cpu")
            sc.datasets.write(data, os.path.join({str(tmp_path)!r}, str(length)), {format!r}, progress=False)
            peaks.append(peak_mebibytes())
        print(peaks[1] - peaks[0])
    """
    assert int(processes.run(program, SDFCANVAS_THREADS="2")) < 50
