"""Datasets in PyTorch's DataLoader. This file needs only torch and pytest."""

import numpy as np
import pytest
import torch
from torch.utils.data import Subset, default_collate

import sdfcanvas as sc
from sdfcanvas.datasets import Generated, RandomShapes, Sprites

from support import processes
from support.datasets.loading import loader

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
    pytest.mark.filterwarnings("ignore:This DataLoader will create"),
]


def disc(rng):
    return sc.Canvas(16, 16, background="white").circle(*rng.uniform(4, 12, 2), 3)


def assert_yields(batches, data):
    seen = []
    for images, targets in batches:
        assert images.dtype == torch.uint8
        for image, target in zip(images, targets, strict=True):
            expected_image, expected = data[target["image_id"]]
            np.testing.assert_array_equal(image.numpy(), expected_image)
            for key in ("boxes", "labels", "masks", "area", "iscrowd"):
                np.testing.assert_array_equal(target[key].numpy(), expected[key], strict=True)
            seen.append(target["image_id"])
    assert sorted(seen) == list(range(len(data)))


@pytest.mark.parametrize("method", [None, "spawn", "forkserver"])
def test_batches_hold_the_datasets_samples(engine, method):
    data = RandomShapes(30, size=48, count=(0, 6), engine=engine)
    assert_yields(loader(data, method, shuffle=True, generator=torch.Generator().manual_seed(0)), data)


@pytest.mark.parametrize("asked", ["auto", "cpu"])
def test_workers_forked_after_the_gpu_was_used_render_on_the_cpu(asked):
    RandomShapes(1, engine="gpu")[0]
    batches = loader(RandomShapes(30, size=48, engine=asked), "fork", persistent_workers=True)
    for _epoch in range(2):
        assert_yields(batches, RandomShapes(30, size=48, engine="cpu"))


def test_such_workers_say_how_to_get_the_gpu():
    data = RandomShapes(8, engine="gpu")
    data[0]
    batches = iter(loader(data, "fork"))
    with pytest.raises(sc.EngineError, match="spawn"):
        next(batches)
    # Left to the garbage collector, its queues may close under their threads during a later test.
    batches._shutdown_workers()


@pytest.mark.parametrize("asked", ["auto", "gpu"])
def test_workers_forked_before_any_render(asked):
    program = """
        import torch, warnings
        warnings.filterwarnings("ignore", "This DataLoader will create")
        data = sc.datasets.RandomShapes(32, size=48, engine=ENGINE)
        batches = torch.utils.data.DataLoader(data, 8, num_workers=2, multiprocessing_context="fork", timeout=300)
        images = torch.cat([images for images, _ in batches]).numpy()
        np.testing.assert_allclose(images, np.array([image for image, _ in data], np.int64), rtol=0, atol=1)
    """
    processes.run(program, asked)


def test_workers_forked_once_the_model_is_on_its_device():
    program = """
        import torch, warnings
        warnings.filterwarnings("ignore", "This DataLoader will create")
        torch.ones(1, device="cuda" if torch.cuda.is_available() else "cpu")
        data = sc.datasets.RandomShapes(32, size=48)
        batches = torch.utils.data.DataLoader(data, 8, num_workers=2, multiprocessing_context="fork", timeout=300)
        assert sum(len(targets) for _, targets in batches) == 32
    """
    processes.run(program)


def test_a_function_reaches_spawned_workers():
    data = Generated(disc, 20, engine="cpu")
    assert_yields(loader(data, "spawn"), data)


def test_a_batch_is_rendered_at_once(monkeypatch):
    data, sizes = RandomShapes(20, size=16), []
    draw = data._draw
    monkeypatch.setattr(data, "_draw", lambda scenes: sizes.append(len(scenes)) or draw(scenes))
    list(loader(Subset(data, range(19))))
    assert sizes == [8, 8, 3]


def test_a_batch_is_stacked_without_a_copy_only_if_its_samples_are_in_order():
    samples = RandomShapes(6, size=16, objects=False).__getitems__(range(6))
    others = RandomShapes(6, size=16, objects=False, seed=1).__getitems__(range(6))
    for some in (samples, samples[2:], samples[::-1], samples[::2], samples[:1] * 3, samples[:3] + others[3:]):
        (images, targets), (expected, expected_targets) = default_collate(some), default_collate(list(map(tuple, some)))
        assert torch.equal(images, expected) and torch.equal(targets["image_id"], expected_targets["image_id"])
    assert np.shares_memory(default_collate(samples)[0].numpy(), samples[0][0])


def test_a_large_batch_does_not_run_out_of_file_descriptors():
    program = """
        import resource, torch
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        data = sc.datasets.RandomShapes(1024, size=16, engine="cpu")
        batches = list(torch.utils.data.DataLoader(data, 512, num_workers=1, timeout=300))
        assert all(torch.is_tensor(target["boxes"]) for _, targets in batches for target in targets)
    """
    processes.run(program)


def test_torchvisions_usual_collate_fn_works():
    data = RandomShapes(8, size=32, engine="cpu")
    ((images, targets),) = loader(data, "fork", collate_fn=lambda batch: tuple(zip(*batch)))
    np.testing.assert_equal((images[5], dict(targets[5])), (data[5][0], dict(data[5][1])))


def test_sprites_stack_their_targets():
    data = Sprites(engine="cpu")[::100_000]
    ((images, targets),) = loader(data, "fork")
    assert images.shape == (8, 64, 64) and targets["boxes"].shape == (8, 1, 4)
    assert targets["factors"].tolist() == data.factors(range(8)).tolist()
