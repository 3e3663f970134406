"""Datasets and samples that a release pickled open whole, and today's pickles name no file that might move."""

import pickle
import re

import numpy as np
import pytest

from support import processes
from support.datasets import released_objects as released
from support.datasets.folders import contents, write
from support.datasets.kinds import assert_same

CASES = [(release, name) for release, datasets in released.DATASETS.items() for name in datasets]


@pytest.mark.parametrize(("release", "name"), CASES)
def test_a_dataset_opens_whole(release, name, tmp_path):
    stored, fresh = released.load(release, name), released.DATASETS[release][name]()
    assert (type(stored), repr(stored)) == (type(fresh), repr(fresh))
    for sample, expected in zip(pickle.loads(pickle.dumps(stored)), fresh, strict=True):
        assert_same(sample, expected)
    options = {"format": "npy", "splits": {"train": 0.5, "val": 0.5}}
    assert contents(write(stored, tmp_path / "old", **options)) == contents(write(fresh, tmp_path / "new", **options))


@pytest.mark.parametrize("release", released.DATASETS)
def test_a_sample_opens_whole(release):
    (image, target), (expected_image, expected) = released.load(release, "sample"), released.sample()
    assert (type(target), target.keys()) == (type(expected), expected.keys())
    np.testing.assert_allclose(image, expected_image, atol=1)
    for key, value in target.items():
        np.testing.assert_allclose(value, expected[key], atol=1e-2)


def test_a_pickle_opens_before_anything_is_imported():
    program = f"""
    import pickle, pathlib
    print(pickle.loads(pickle.loads(pathlib.Path({str(released.file("0.1.0"))!r}).read_bytes())["leaves"]))
    """
    assert processes.run(program, prelude="") == "<DeadLeaves of 3 images of 8x8: leaf>\n"


@pytest.mark.parametrize("name", released.SECOND)
def test_pickles_name_only_the_package(name):
    data = released.SECOND[name]()
    pickled = pickle.dumps([data[0], data, released.load("0.2.0", name)], 2)
    assert set(re.findall(rb"sdfcanvas\.datasets[\w.]*", pickled)) == {b"sdfcanvas.datasets"}
