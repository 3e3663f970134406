"""A pickle of an earlier release gives what the same calls give today."""

import contextlib
import pickle
import pickletools

import numpy as np
import pytest

import sdfcanvas as sc

from support import stored_samples_v2
from support.places import STORED
from support.stored_samples import SAMPLES, SIZE, painted

FILE = STORED / "samples-v1.pickle"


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


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_of_version_1_opens_whole(stored, name):
    (facts, pixels), (expected_facts, expected_pixels) = observed(stored[name]), observed(SAMPLES[name])
    assert facts == expected_facts
    # A path's arcs are stored as curves, whose last places depend on the platform's sine.
    np.testing.assert_allclose(pixels, expected_pixels, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", stored_samples_v2.SAMPLES)
def test_a_sample_of_version_2_opens_whole(name):
    stored = pickle.loads(FILE.with_name("samples-v2.pickle").read_bytes())[name]
    (facts, pixels), (expected_facts, expected_pixels) = observed(stored), observed(stored_samples_v2.SAMPLES[name])
    assert (stored.__reduce__()[1][0][0], facts) == (2, expected_facts)
    np.testing.assert_allclose(pixels, expected_pixels, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", stored_samples_v2.SAMPLES)
def test_a_damaged_sample_of_version_2_opens_or_is_refused(name):
    (load, (data, *others)), rng = stored_samples_v2.SAMPLES[name].__reduce__(), np.random.default_rng(0)
    with pytest.raises(ValueError, match="damaged"):
        load(data[:-1], *others)
    for position in rng.integers(len(data), size=100):
        with contextlib.suppress(ValueError):
            load(data[:position] + rng.bytes(1) + data[position + 1 :], *others)


def test_no_two_samples_look_alike():
    """Otherwise a reader could mistake one option for another, and pass."""
    names = {}
    for name, sample in [*SAMPLES.items(), *stored_samples_v2.SAMPLES.items()]:
        facts, pixels = observed(sample)
        assert names.setdefault((facts, pixels.round(2).tobytes()), name) == name


def test_version_1_is_written_with_the_same_bytes(stored):
    """So an earlier release reads today's pickles too."""
    payloads = {value for _, value, _ in pickletools.genops(FILE.read_bytes()) if isinstance(value, bytes)}
    assert stored.keys() == SAMPLES.keys()
    for name, sample in stored.items():
        # Greys pickle as a call of `sc.gray`, outside the format.
        assert name == "gray" or sample.__reduce__()[1][0] in payloads, name
