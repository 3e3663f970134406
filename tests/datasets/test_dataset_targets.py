"""Targets of the user's own: extras, keypoints, keys, `transform`, `min_area` and `objects=False`."""

import pickle
import threading

import numpy as np
import pandas as pd
import pytest

import sdfcanvas as sc
from sdfcanvas.datasets import Generated, RandomShapes, Sprites

from support.datasets import posed
from support.datasets.kinds import assert_same, every_dataset

LABELS = {"boxes", "labels", "masks", "area", "iscrowd", "image_id"}


def with_extras(extras, **options):
    return Generated(lambda rng: (sc.Canvas(8, 8).circle(4, 4, 2), extras), 9, **options)


def test_a_target_has_the_extras_keypoints_and_keys(engine):
    data = posed.dataset(engine=engine)
    for scene, (_, target) in enumerate(data):
        assert set(target) == LABELS | {"key", "keypoints"} | set(posed.extras(0))
        posed.assert_same_extras({key: target[key] for key in posed.extras(0)}, posed.extras(scene))
        np.testing.assert_array_equal(target["keypoints"], posed.keypoints(scene).astype(np.float32), strict=True)
        assert (target["key"].tolist(), target["labels"].tolist()) == ([scene + 1, -(2**40)], [1, 2])
        assert_same((_, target), data[scene])


@every_dataset
def test_a_large_batch_has_the_samples_of_small_ones(make, engine):
    data = make(engine=engine)
    for sample, other in zip(data.__getitems__(range(40)), data, strict=True):
        assert_same(sample, other)


def test_build_is_called_on_the_calling_thread_alone():
    threads = set()
    Generated(lambda rng: threads.add(threading.current_thread()) or sc.Canvas(4, 4), 40).__getitems__(range(40))
    assert threads == {threading.current_thread()}


def test_a_subclass_that_changes_batches_changes_single_samples_too():
    class Counting(RandomShapes):
        def __getitems__(self, indices):
            return [(image, len(target["boxes"])) for image, target in super().__getitems__(indices)]

    data = Counting(3, count=2)
    assert [data[1][1], *(count for _, count in data)] == [2] * 4


def test_the_built_in_datasets_have_the_released_keys():
    assert set(RandomShapes(1)[0][1]) == LABELS and set(Sprites()[0][1]) == LABELS | {"factors"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (np.float32(0.5), np.float32(0.5)),
        (np.array(3), np.int64(3)),
        (np.str_("007"), "007"),
        ((1, 2.5), np.array([1, 2.5])),
        (pd.Series([1, 2], dtype="Int64"), np.array([1, 2])),
        (np.array([1, 2], ">u2")[::-1], np.array([2, 1], np.uint16)),
        (np.array([["a", "1"]]), [["a", "1"]]),
        (pd.Series(["a", "b"]), ["a", "b"]),
    ],
    ids=repr,
)
def test_extras_as_people_bring_them(given, expected):
    found = with_extras({"x": given})[0][1]["x"]
    assert type(found) is type(expected)
    np.testing.assert_array_equal(found, expected, strict=True)


def test_extras_are_copied_from_a_function_that_uses_its_arrays_again():
    extras = {"x": np.zeros(2)}

    def build(rng):
        extras["x"][:] = posed.number(rng)
        return sc.Canvas(4, 4), extras

    assert [target["x"].tolist() for _, target in Generated(build, 3)] == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize(
    "value", [None, {"a": 1}, {1}, [1, "a"], [[1], [1, 2]], b"x", 2**70, sc.Circle(1, 1, 1)], ids=repr
)
def test_an_extra_of_another_type_is_named_with_its_scene(value):
    data = Generated(lambda rng: (sc.Canvas(8, 8), {"x": value if posed.number(rng) == 7 else 1}), 9, channels="rgb")
    with pytest.raises(TypeError, match="extra 'x' of scene 7"):
        list(data)


def test_an_extra_may_not_replace_a_label():
    for key in ("boxes", "area", "keypoints", "image_id"):
        with pytest.raises(ValueError, match=f"extra '{key}' of scene 0.*rename"):
            with_extras({key: 1})[0]
    with pytest.raises(TypeError, match=r"extra 5 of scene 0.*string"):
        with_extras({5: 1})[0]
    assert with_extras({"area": 1}, objects=False)[3][1] == {"image_id": 3, "area": 1}


def test_build_must_pair_its_canvas_with_a_dictionary():
    with pytest.raises(TypeError, match=r"Canvas and a dictionary.*scene 0.*\[1, 2\]"):
        with_extras([1, 2])[0]


def uneven(rng):
    """Scene 0 is empty. Scene i has a disc with i keypoints, but for scene 3, whose disc has none."""
    scene, canvas = posed.number(rng), sc.Canvas(8, 8)
    return canvas.circle(4, 4, 3, keypoints=None if scene == 3 else np.full((scene, 2), 4)) if scene else canvas


def test_the_number_of_keypoints_does_not_depend_on_the_batch():
    data, shapes = Generated(uneven, 5), [(0, 1, 3), (1, 1, 3), (1, 2, 3), (1, 1, 3), (1, 4, 3)]
    assert [target["keypoints"].shape for _, target in data] == shapes
    assert [data[index:][0][1]["keypoints"].shape for index in range(5)] == shapes
    named = Generated(uneven, 5, keypoint_names=["a", "b", "c"])
    assert named[2][1]["keypoints"].tolist() == [[[4, 4, 2], [4, 4, 2], [0, 0, 0]]]
    with pytest.raises(ValueError, match=r"scene 4 has 4 keypoints.*keypoint_names has only 3"):
        named[4]


@every_dataset
def test_without_objects_nothing_is_labelled(make):
    (image, target), plain = make()[7], make(objects=False)
    plain._targets = lambda drawing, labels, own=plain._targets: own(drawing, labels) if labels is None else None
    np.testing.assert_equal(plain[7], (image, {key: target[key] for key in target.keys() & {"image_id", "factors"}}))
    assert type(plain[7][1]) is dict


def test_min_area_keeps_a_hairline_and_drops_a_speck(engine):
    def build(rng):
        # The first covers no pixel's centre.
        return sc.Canvas(32, 16).box([16, 4.5, 24], [8, 2.5, 3], [30, 0.5, 4], [0.2, 0.5, 4], label=[0, 1, 2])

    def labels(min_area):
        return Generated(build, 1, min_area=min_area, engine=engine)[0][1]["labels"].tolist()

    assert [labels(area) for area in (None, 0, 1, 6, 6.1, 99)] == [[1, 2, 3], [1, 2, 3], [1, 3], [1, 3], [3], []]
    target = Generated(build, 1, min_area=1, engine=engine)[0][1]
    np.testing.assert_allclose(target["boxes"][0], [1, 7.9, 31, 8.1], atol=1e-5)
    assert target["masks"].sum(axis=(1, 2)).tolist() == [0, 16]


@every_dataset
def test_a_transform_depends_on_the_seed_and_the_scene_alone(make):
    data = make(transform=posed.noise)
    sample, (image, target) = data[17], make()[17]
    for other in (
        list(data)[17],
        data[5::3][4],
        data.__getitems__([30, 17, 17])[2],
        pickle.loads(pickle.dumps(data))[17],
    ):
        assert_same(sample, other)
    assert len({target["sigma"] for _, target in data}) == 40
    assert 0 < np.abs(sample[0] - image.astype(float)).mean() < sample[1].pop("sigma")
    assert_same((image, sample[1]), (image, target))


def test_a_transform_has_numbers_of_its_own():
    def build(rng):
        return sc.Canvas(4, 4), {"built": rng.random(1000)}

    def transform(image, target, rng):
        return image, target | {"changed": rng.random(1000)}

    targets = [Generated(build, 1, seed, transform=transform)[0][1] for seed in (0, 1)]
    assert len({number for target in targets for key in ("built", "changed") for number in target[key]}) == 4000


def test_a_transform_may_return_anything():
    image, count = RandomShapes(3, count=4, transform=lambda image, target, _: (image[::-1], len(target["boxes"])))[1]
    assert count == 4 and image.flags.c_contiguous
    np.testing.assert_array_equal(image, RandomShapes(3, count=4)[1][0][::-1])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"transform": "flip"}, TypeError, "transform must be a function"),
        ({"transform": lambda image, target, rng: image}, TypeError, r"\(image, target\).*scene 2"),
        ({"transform": lambda image, target: (image, target)}, TypeError, r"function of \(image, target, rng\)"),
        ({"min_area": -1}, ValueError, "min_area.*-1"),
        ({"min_area": np.nan}, ValueError, "min_area.*nan"),
        ({"min_area": 1, "objects": False}, ValueError, "min_area.*objects=False"),
        ({"objects": 5}, TypeError, "objects"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        RandomShapes(5, **options)[2]


def test_a_sample_from_iterating_does_not_keep_its_batch():
    image, target = next(iter(RandomShapes(20)))
    assert image.base is None and target["masks"].base is None


@every_dataset
def test_a_dataset_that_the_first_release_pickled_still_works(make):
    old = make()
    for name in ("_objects", "_min_area", "_transform", "_searched"):
        vars(old).pop(name, None)
    assert_same(pickle.loads(pickle.dumps(old))[3], make()[3])
