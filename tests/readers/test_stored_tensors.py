"""What a release pickled for PyTorch opens whole, and today's pickles name no file that might move."""

import pickle
import re

import pytest
import torch

from support.datasets import released_objects as released

CASES = [(release, name) for release, makers in released.WITH_TORCH.items() for name in makers]


def assert_alike(stored, fresh):
    if isinstance(fresh, torch.Tensor):
        assert (type(stored), stored.dtype, vars(stored)) == (type(fresh), fresh.dtype, vars(fresh))
        tolerance = 1e-2 if fresh.is_floating_point() else 1
        torch.testing.assert_close(stored.data.double(), fresh.data.double(), rtol=0, atol=tolerance)
    elif isinstance(fresh, dict):
        assert stored.keys() == fresh.keys()
        assert_alike([stored[key] for key in fresh], list(fresh.values()))
    elif hasattr(fresh, "__len__"):
        for one, other in zip(stored, fresh, strict=True):
            assert_alike(one, other)
    else:
        assert stored == fresh


@pytest.mark.parametrize(("release", "name"), CASES)
def test_it_opens_whole(release, name):
    assert_alike(released.load(release, name), released.WITH_TORCH[release][name]())


def test_pickles_name_only_the_package():
    clip = released.SECOND["flying"]().torchvision()[0]
    pickled = pickle.dumps(objects := [clip, *(make() for make in released.WITH_TORCH["0.2.0"].values())], 2)
    assert set(re.findall(rb"sdfcanvas\.datasets[\w.]*", pickled)) == {b"sdfcanvas.datasets"}
    assert_alike(pickle.loads(pickled), objects)
