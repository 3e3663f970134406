"""A pickle of an earlier release gives what the same calls give today."""

import contextlib
import pickle

import numpy as np
import pytest

import sdfcanvas as sc

from support import stored_samples_v2
from support.places import STORED
from support.stored_samples import SAMPLES, SIZE, painted

FILE = STORED / "samples-v1.pickle"
ALL = SAMPLES | {f"{name}, since 2": sample for name, sample in stored_samples_v2.SAMPLES.items()}


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(FILE.read_bytes())


def observed(sample):
    """All that a user can see of a sample: what must be equal, and its pixels."""
    if isinstance(sample, sc.Font):
        sample = sc.Text("ab", 2, 16, 14, font=sample)
    if isinstance(sample, sc.Shape):
        canvas = sc.Canvas(SIZE, SIZE).draw(sample, opacity=0.5)
    else:
        canvas = sample if isinstance(sample, sc.Canvas) else painted({"fill": sample})
    pixels, objects = canvas.render(dtype=np.float32, engine="cpu"), canvas.annotate(engine="cpu")
    columns = (tuple(column) for column in (objects.label, objects.key, objects.image, objects.keypoints.ravel()))
    return (type(sample), repr(sample), canvas.extent, pixels.shape, *columns), pixels


def assert_alike(opened, sample):
    (facts, pixels), (expected_facts, expected_pixels) = observed(opened), observed(sample)
    assert facts == expected_facts
    # A path's arcs are stored as curves, whose last places depend on the platform's sine.
    np.testing.assert_allclose(pixels, expected_pixels, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_of_version_1_opens_whole(stored, name):
    assert_alike(stored[name], SAMPLES[name])


@pytest.mark.parametrize("name", stored_samples_v2.SAMPLES)
def test_a_sample_of_version_2_opens_whole(name):
    assert_alike(pickle.loads((STORED / "samples-v2.pickle").read_bytes())[name], stored_samples_v2.SAMPLES[name])


def test_the_samples_of_version_3_open_whole():
    """The file is `pickle.dumps(ALL, protocol=4)`. It changes with the version only until that is released."""
    opened = pickle.loads((STORED / "samples-v3.pickle").read_bytes())
    assert opened.keys() == ALL.keys()
    for name, sample in ALL.items():
        assert_alike(opened[name], sample)


def test_what_an_earlier_version_held_is_written_whole_in_the_current_one(stored):
    assert stored.keys() == SAMPLES.keys()
    for sample in [*stored.values(), *pickle.loads((STORED / "samples-v2.pickle").read_bytes()).values()]:
        assert_alike(pickle.loads(pickle.dumps(sample)), sample)
        # Greys pickle as a call of `sc.gray`, outside the format.
        assert sample is stored["gray"] or sample.__reduce__()[1][0][0] == 3


class Payloads(pickle.Unpickler):
    """Opens a pickle, and keeps each call of the extension that it makes."""

    def __init__(self, file):
        super().__init__(file)
        self.calls = []

    def find_class(self, module, name):
        found = super().find_class(module, name)
        return (lambda *given: self.calls.append((found, *given)) or found(*given)) if "_load_" in name else found


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_damaged_sample_opens_or_is_refused(version):
    with (STORED / f"samples-v{version}.pickle").open("rb") as file:
        payloads, rng = Payloads(file), np.random.default_rng(0)
        payloads.load()
    assert version in {data[0] for _, data, *_ in payloads.calls}
    for load, data, *others in payloads.calls:
        with pytest.raises(ValueError, match="damaged"):
            load(data[:-1], *others)
        for position in rng.integers(len(data), size=100):
            with contextlib.suppress(ValueError):
                load(data[:position] + rng.bytes(1) + data[position + 1 :], *others)


def test_no_two_samples_look_alike():
    """Otherwise a reader could mistake one option for another, and pass."""
    names = {}
    for name, sample in ALL.items():
        facts, pixels = observed(sample)
        assert names.setdefault((facts, pixels.round(2).tobytes()), name) == name
