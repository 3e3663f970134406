"""A lost device, a lack of GPU memory, a missing receipt and a failed compilation, injected."""

import re

import numpy as np
import pytest

import sdfcanvas as sc
from sdfcanvas._native import _inject_gpu_faults

from support import stand_ins
from support.processes import run
from support.scenes import busy
from support.system import needs_linux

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


def test_after_two_missing_receipts_the_host_makes_the_masks():
    washer = sc.Canvas(32, 32).draw(sc.Circle(16, 16, 12) - sc.Box(16, 16, 8, 8))
    _inject_gpu_faults(receipts=3)
    coverage = washer.render(dtype=np.float32, channels="alpha", engine="gpu")
    assert _inject_gpu_faults() == 1
    assert coverage.sum() == pytest.approx(np.pi * 144 - 64, abs=0.01)


@pytest.fixture(scope="module")
def hardware(tmp_path_factory):
    """The variables with which lavapipe passes for a card, so that "auto" takes it. A real card needs none."""
    if sc.engine_info().kind == "gpu":
        return {}
    stand_ins.build(folder := tmp_path_factory.mktemp("stand-ins"))
    return stand_ins.variables(folder)


LARGE_JOB = """
    import warnings
    from sdfcanvas._native import _inject_gpu_faults

    def is_right(engine="auto"):
        image = sc.Canvas(64, 64, batch=200).box(32, 32, 20.5, 10).render(channels="alpha", dtype="f4", engine=engine)
        return np.allclose(image.sum((1, 2)), 205)

    assert sc.engine_info().kind == "gpu"
"""


@needs_linux
@pytest.mark.parametrize("first", ["is_right()", "sc.datasets.Sprites()[0][0].any()"])
def test_auto_leaves_a_gpu_that_cannot_compile_with_one_warning(hardware, first):
    program = f"""
    _inject_gpu_faults(compilations=99)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert {first} and is_right() and is_right()
    assert _inject_gpu_faults() == 98 and sc.engine_info().kind == "cpu"
    print(*(warning.message for warning in caught), sep="\\n")
    """
    [message] = run(LARGE_JOB + program, **hardware).removeprefix("opened card 0\n").splitlines()
    assert re.search("the shader shade does not compile: .*entry point.*CPU engine is used from now on", message)


@needs_linux
def test_auto_renders_on_the_cpu_while_the_gpu_has_no_memory(hardware):
    program = """
    _inject_gpu_faults(largest_buffer=64)
    with warnings.catch_warnings(record=True) as caught:
        assert is_right()
    assert "out of memory" in str(caught[0].message) and sc.engine_info().kind == "gpu"
    """
    run(LARGE_JOB + program, **hardware)


def test_a_named_gpu_that_cannot_compile_is_an_error_at_once():
    program = """
    from sdfcanvas._native import _inject_gpu_faults

    _inject_gpu_faults(compilations=3)
    try:
        sc.Canvas(8, 8).circle(4, 4, 2).render(engine="gpu")
    except sc.EngineError as error:
        print(error, _inject_gpu_faults())
    """
    assert re.search('does not compile.*engine="cpu" 2$', message := run(program)) and "memory" not in message
