"""A lost device and a lack of GPU memory, injected."""

import numpy as np
import pytest
from processes import run
from scenes import busy
from system import needs_linux

import sdfcanvas as sc
from sdfcanvas._native import _inject_gpu_faults

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True)
def healthy_afterwards():
    yield
    _inject_gpu_faults()


@pytest.mark.parametrize("losses", [1, 2])
def test_a_lost_device_is_replaced(losses, capfd):
    canvas = busy()
    expected = canvas.render(engine="gpu")
    _inject_gpu_faults(losses)
    np.testing.assert_array_equal(canvas.render(engine="gpu"), expected)
    assert _inject_gpu_faults() == 0
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("size", "batch"), [(64, 300), (1024, 1)])
def test_a_lack_of_memory_is_met_with_smaller_pieces(size, batch):
    canvas = busy(size, size, batch)
    expected = canvas.render(engine="gpu")
    _inject_gpu_faults(largest_buffer=1 << 20)
    np.testing.assert_array_equal(canvas.render(engine="gpu"), expected)


@pytest.mark.parametrize(("fault", "cause"), [({"losses": 99}, "lost"), ({"largest_buffer": 64}, "out of memory")])
def test_a_fault_that_lasts_is_an_error_and_the_next_render_works(fault, cause):
    canvas = sc.Canvas(8, 8, background="white")
    _inject_gpu_faults(**fault)
    with pytest.raises(sc.EngineError, match=f'{cause}.*engine="cpu"'):
        canvas.render(engine="gpu")
    _inject_gpu_faults()
    assert (canvas.render(engine="gpu") == 255).all()


@needs_linux
def test_no_worker_ends_when_the_pool_is_replaced_after_a_lost_device():
    program = """
    from sdfcanvas._native import _inject_gpu_faults

    canvas = sc.Canvas(64, 64, batch=300).circle(32, 32, np.arange(300) / 10)
    before = set(os.listdir("/proc/self/task"))
    canvas.render(engine="cpu")
    workers = set(os.listdir("/proc/self/task")) - before
    _inject_gpu_faults(2)
    expected = canvas.render(engine="gpu")
    for threads in (1, 5, 2):
        sc.set_num_threads(threads)
        assert (canvas.render(engine="gpu") == expected).all()
    assert workers and workers <= set(os.listdir("/proc/self/task"))
    """
    run(program)
