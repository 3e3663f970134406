"""With `device="cuda"`, distances, maps and masks stay in CUDA's memory."""

import gc

import numpy as np
import pytest

import sdfcanvas as sc

from support.devices import RESULTS, needs_nvidia
from support.processes import run
from support.scenes import labelled

FIELDS = ["image", "id", "label", "key", "area", "box", "centroid", "full_area", "full_box", "occlusion", "truncation"]


def fetched(array):
    import torch

    assert isinstance(array, sc.DeviceArray) and array.device == "cuda:0"
    values = torch.from_dlpack(array).cpu().numpy()
    assert (array.shape, array.dtype) == (values.shape, values.dtype)
    return values


@pytest.mark.parametrize("name", RESULTS)
def test_the_device_may_be_the_cpu(name, engine):
    found, expected = (RESULTS[name](labelled(), engine=engine, **options) for options in ({"device": "CPU"}, {}))
    assert isinstance(found, np.ndarray)
    np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"device": "tpu"}, ValueError, '"cuda:0".*"tpu"'),
        ({"device": 0}, TypeError, "^(?!.*unexpected keyword).*device"),
        ({"device": "cuda", "engine": "cpu"}, sc.EngineError, "needs a GPU engine"),
    ],
)
def test_the_device_option_is_checked(name, options, error, message):
    with pytest.raises(error, match=message):
        RESULTS[name](labelled(), **options)


def test_without_cuda_the_error_says_why():
    program = """
    import pytest
    from support.devices import RESULTS
    from support.scenes import labelled
    for result in RESULTS.values():
        print(repr(pytest.raises(sc.EngineError, result, labelled(), device="cuda").value))
    """
    messages = run(program, CUDA_VISIBLE_DEVICES="").splitlines()
    assert len(messages) == len(RESULTS)
    assert all("libcuda was not found" in message or "NO_DEVICE" in message for message in messages)


SCENES = {
    "a batch": (labelled, {}),
    "one image": (lambda: labelled()[2], {}),
    "a region": (labelled, {"scale": 2, "region": (3, 5, 140, 98)}),
    "many images": (lambda: labelled(batch=401), {}),
    "large images": (lambda: labelled(2301, 2003, 2), {}),
}


@needs_nvidia
@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("scene", SCENES)
def test_a_cuda_result_has_the_values_of_the_array(scene, name):
    canvas, options = SCENES[scene][0](), SCENES[scene][1]
    found = fetched(RESULTS[name](canvas, device="cuda", **options))
    assert found.dtype == (np.int32 if name in ("instances", "classes") else np.float32)
    np.testing.assert_array_equal(found, RESULTS[name](canvas, engine="gpu", **options), strict=True)


@needs_nvidia
@pytest.mark.parametrize(("name", "value"), [("distance", np.inf), ("instances", 0), ("classes", -1)])
def test_an_empty_image(name, value):
    assert (fetched(RESULTS[name](labelled(), device="cuda"))[1] == value).all()
    np.testing.assert_array_equal(fetched(RESULTS[name](sc.Canvas(5, 4), device="cuda")), np.full((4, 5), value))


@needs_nvidia
def test_results_with_no_elements():
    assert sc.Canvas(5, 4).annotate(device="cuda").masks().shape == (0, 4, 5)
    for result in RESULTS.values():
        assert result(sc.Canvas(5, 4, batch=0), device="cuda").shape == (0, 4, 5)


@needs_nvidia
def test_the_other_fields_and_the_exports_stay_on_the_host():
    found, expected = labelled().annotate(device="cuda"), labelled().annotate(engine="gpu")
    for field in FIELDS:
        assert isinstance(getattr(found, field), np.ndarray)
        np.testing.assert_array_equal(getattr(found, field), getattr(expected, field), strict=True)
    assert found.to_coco()["annotations"] and found.to_coco() == expected.to_coco()
    for task in ("detect", "segment", "obb"):
        assert found.to_yolo(task) == expected.to_yolo(task)


@needs_nvidia
def test_a_map_outlives_its_annotations():
    instances = sc.Canvas(64, 64).box(32, 32, 64, 64).annotate(device="cuda").instances
    gc.collect()
    assert not fetched(sc.Canvas(64, 64).annotate(device="cuda").instances).any()
    assert (fetched(instances) == 1).all()


@needs_nvidia
def test_classes_on_cuda_need_labels_below_2_to_the_24():
    largest, past = (sc.Canvas(4, 4).box(2, 2, 4, 4, label=label) for label in (2**24 - 1, 2**24))
    assert (fetched(largest.annotate(device="cuda").classes) == 2**24 - 1).all()
    found = past.annotate(device="cuda")
    with pytest.raises(ValueError, match="label"):
        _ = found.classes
    assert (fetched(found.instances) == 1).all() and found.label.tolist() == [2**24]


def test_classes_on_the_host_have_no_such_limit(engine):
    canvas = sc.Canvas(2, 1).box([0.5, 1.5], 0.5, 1, 1, label=[2**24 + 1, 2**31 - 2])
    assert canvas.annotate(engine=engine).classes.tolist() == [[2**24 + 1, 2**31 - 2]]
