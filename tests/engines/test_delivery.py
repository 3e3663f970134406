"""The GPU writes straight into an array that is filled again, or into CUDA's memory."""

import gc
import importlib

import numpy as np
import pytest

import sdfcanvas as sc
from sdfcanvas import _native
from sdfcanvas._native import _inject_gpu_faults

from support.devices import needs_nvidia
from support.processes import run
from support.scenes import busy
from support.system import needs_linux

pytestmark = [pytest.mark.gpu, needs_linux]

# Windows that start and end on odd bytes: groups of images, and bands of one image's planes.
LAYOUTS = [
    ({"width": 75, "height": 51, "batch": 401}, {"channels": "rgb"}),
    ({"width": 75, "height": 51, "batch": 401}, {"channels": "gray"}),
    ({"width": 64, "height": 64, "batch": 40}, {"dtype": np.float16, "seamless": True}),
    ({"width": 2301, "height": 2003, "batch": 1}, {"channels": "rgb", "layout": "chw", "region": (3, 5, 2300, 2000)}),
]


def graded(width, height, batch):
    """Cheap to draw, and its bytes differ between rows, columns and images."""
    rng, canvas = np.random.default_rng(0), sc.Canvas(width, height, batch=batch, background="tan")
    ramp = sc.LinearGradient(0, 0, width, height, rng.random((9, 3)))
    canvas.box(width / 2, height / 2, width, height, fill=ramp, opacity=rng.uniform(0.5, 1, batch))
    return canvas.circle(width * rng.random(batch), height / 2, height / 3, fill=rng.random((batch, 4)))


def render_pinned(canvas, out, **options):
    """Renders into `out`, and checks that the GPU wrote it directly: a staged copy gives the same bytes."""
    before = _native._pinned_renders()
    canvas.render(engine="gpu", out=out, **options)
    assert _native._pinned_renders() == before + 1
    return out


@pytest.mark.parametrize(("scene", "options"), LAYOUTS)
def test_an_array_that_is_filled_again_gets_every_byte(scene, options):
    canvas = graded(**scene)
    out = canvas.render(engine="gpu", **options)
    before = _native._pinned_renders()
    expected = canvas.render(engine="gpu", out=np.empty_like(out), **options)
    assert _native._pinned_renders() == before, "NumPy's own memory is never pinned"
    for _ in range(2):
        out[:] = 7
        np.testing.assert_array_equal(render_pinned(canvas, out, **options), expected)


def test_rendering_into_part_of_a_result_leaves_the_rest():
    result = sc.Canvas(333, 333, batch=40, background=np.uint8(1)).render(channels="gray", engine="gpu")
    render_pinned(sc.Canvas(333, 333, batch=21, background="white"), result[7:28], channels="gray")
    assert (result == np.repeat([1, 255, 1], [7, 21, 12])[:, None, None]).all()


def test_pinned_memory_outlives_a_lost_device():
    white, red = (sc.Canvas(1024, 1024, background=color) for color in ("white", "red"))
    out = render_pinned(white, white.render(engine="gpu"))
    _inject_gpu_faults(1)
    assert (render_pinned(red, out) == (255, 0, 0, 255)).all()
    assert _inject_gpu_faults(0) == 0, "the device was not lost"


def test_pinned_memory_stays_private_across_fork():
    program = """
    white, black = (sc.Canvas(1024, 1024, background=color) for color in ("white", "black"))
    out = white.render(engine="gpu", out=white.render(engine="gpu"))
    assert sc._native._pinned_renders() == 1
    wait, wake = os.pipe()
    if not (child := os.fork()):
        os.read(wait, 1)
        assert (out == 255).all()
        out[:] = 9
        del out
        assert (white.render() == 255).all()
        sys.exit(0)
    black.render(engine="gpu", out=out)
    os.write(wake, b"x")
    assert os.waitpid(child, 0)[1] == 0 and (out == (0, 0, 0, 255)).all()
    """
    run(program)


def test_an_array_that_is_written_after_a_fork_still_gets_later_renders():
    """Before Linux 5.9 and under gVisor, that write parts the array from its pinned pages."""
    program = """
    white, black = (sc.Canvas(1024, 1024, background=color) for color in ("white", "black"))
    out = white.render(engine="gpu", out=white.render(engine="gpu"))
    wait, wake = os.pipe()
    if not (child := os.fork()):
        os.read(wait, 1)
        os._exit(int((out != 255).any()))
    out[:] = 7
    black.render(engine="gpu", out=out)
    os.write(wake, b"x")
    assert os.waitpid(child, 0)[1] == 0 and (out == (0, 0, 0, 255)).all() and sc._native._pinned_renders() == 2
    """
    run(program)


def test_the_device_may_be_the_cpu():
    assert (sc.Canvas(4, 4, background="white").render(device="CPU") == 255).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"device": "tpu"}, ValueError, '"cuda:0".*"tpu"'),
        ({"device": 0}, TypeError, "device"),
        ({"device": "cuda", "out": np.empty((4, 4, 4), np.uint8)}, ValueError, "out"),
        ({"device": "cuda", "engine": "cpu"}, sc.EngineError, "needs a GPU engine"),
    ],
)
def test_the_device_option_is_checked(options, error, message):
    with pytest.raises(error, match=message):
        sc.Canvas(4, 4).render(**options)


def test_without_cuda_the_error_says_why():
    program = "import pytest; print(pytest.raises(sc.EngineError, sc.Canvas(4, 4).render, device='cuda').value)"
    message = run(program, CUDA_VISIBLE_DEVICES="")
    assert "libcuda was not found" in message or "NO_DEVICE" in message


@needs_nvidia
@pytest.mark.parametrize(("scene", "options"), [*LAYOUTS, ({}, {"dtype": np.float32}), ({}, {"dtype": np.uint16})])
def test_a_cuda_result_has_the_bytes_of_the_array(scene, options):
    import torch

    canvas = busy(**scene, background="tan")
    expected, pixels = canvas.render(engine="gpu", **options), canvas.render(device="cuda", **options)
    assert (pixels.shape, pixels.dtype, pixels.device) == (expected.shape, expected.dtype, "cuda:0")
    np.testing.assert_array_equal(torch.from_dlpack(pixels).cpu().numpy(), expected, strict=True)
    np.testing.assert_array_equal(np.asarray(pixels), expected, strict=True)


@needs_nvidia
@pytest.mark.parametrize("library", ["torch", "cupy", "jax.numpy"])
def test_a_consumer_keeps_its_pixels(library, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    held = importlib.import_module(library).from_dlpack(sc.Canvas(512, 512, background="white").render(device="cuda"))
    gc.collect()
    for losses in (0, 0, 1, 0):
        _inject_gpu_faults(losses)
        sc.Canvas(512, 512).render(device="cuda:0")
    assert "cuda" in str(held.device).lower() and int(held.min()) == 255


@needs_nvidia
@pytest.mark.parametrize(("taken_on", "read_on"), [(0, 0), (1, 1), (0, 1)])
def test_renders_overlap_kernels_and_leave_what_those_read(taken_on, read_on):
    import torch

    streams = [torch.cuda.default_stream(), torch.cuda.Stream()]
    white, blank = sc.Canvas(512, 512, background="white"), sc.Canvas(512, 512)
    # Loading a kernel and making room for its result would wait for the others.
    with torch.cuda.stream(streams[read_on]):
        torch.from_dlpack(white.render(device="cuda")).min()
    for _ in range(3):
        sc.release_memory()
        with torch.cuda.stream(streams[taken_on]):
            pixels = torch.from_dlpack(white.render(device=torch.device("cuda")))
        with torch.cuda.stream(streams[read_on]):
            torch.cuda._sleep(2 * 10**9)
            least = pixels.min()
            del pixels
            for _ in range(4):
                blank.render(device="cuda")
            assert not streams[read_on].query()
            assert int(least) == 255


@needs_nvidia
def test_a_result_may_outlive_its_consumers_stream():
    import cupy

    with cupy.cuda.Stream(non_blocking=True):
        held = cupy.from_dlpack(sc.Canvas(512, 512, background="white").render(device="cuda"))
    gc.collect()
    assert int(held.min()) == 255
    del held
    assert not np.asarray(sc.Canvas(512, 512).render(device="cuda")).any()


@needs_nvidia
@pytest.mark.parametrize("library", ["torch", "cupy", "jax.numpy"])
def test_arguments_may_live_on_the_gpu(library, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    pixels = sc.Canvas(2, 1).box(0, 0, 1, 2).render(device="cuda", dtype=np.float32, channels="alpha")
    x = importlib.import_module(library).from_dlpack(pixels)[0]
    for given in (x, [x[0], x[1]], pixels):
        assert sc.Circle(given, 0, 1).bounds()[..., 0].ravel().tolist() == [-0.5, -1]


@needs_nvidia
def test_cuda_refusals():
    with pytest.raises(sc.EngineError, match="no cuda:99"):
        sc.Canvas(4, 4).render(device="cuda:99")
    with pytest.raises(MemoryError, match=r"625\.0 GiB"):
        sc.Canvas(4096, 4096, batch=10_000).render(device="cuda")
    assert sc.Canvas(4, 4, batch=0).render(device="cuda").shape == (0, 4, 4, 4)


@needs_nvidia
def test_fork_and_exit_with_a_cuda_result_alive():
    program = """
    import pytest
    pixels = sc.Canvas(512, 512).render(device="cuda")
    if not (child := os.fork()):
        del pixels
        pytest.raises(sc.EngineError, sc.Canvas(4, 4).render, device="cuda").match("spawn")
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0
    capsule = pixels.__dlpack__()
    """
    run(program)
