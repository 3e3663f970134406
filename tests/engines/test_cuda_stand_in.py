"""Several GPUs, failing drivers and slow kernels, with stand-ins for hardware that tests cannot count on."""

import os

import pytest

from support import processes, stand_ins
from support.system import needs_linux

pytestmark = [pytest.mark.gpu, needs_linux]

# The alarm ends a process that waits for a kernel which is never finished.
PRELUDE = """
import gc, signal, threading
import pytest
from support.system import needs_linux
from support.stand_ins import *
signal.alarm(120)
canvas = sc.Canvas(8, 8).box(4, 4, 2, 2)
"""


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    stand_ins.build(folder := tmp_path_factory.mktemp("stand_ins"))
    return folder


@pytest.fixture
def run(libraries, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CUDA_", "WGPU_"))]:
        monkeypatch.delenv(name)

    def run(program, cards="0", devices=None, age="NEW", **more):
        machine = stand_ins.variables(libraries, cards, devices, age)
        return processes.run(program, prelude=processes.PRELUDE + PRELUDE, **machine, **more)

    return run


@pytest.mark.parametrize(("visible", "card"), [("1", 1), ("0", 0), ("1,0", 1), ("GPU-a1a1", 1)])
def test_hidden_cards_stay_unopened_and_cuda_unstarted(run, visible, card):
    program = """
    print(sc.engine_info().kind, len(sc.adapters()), counter("started").value)
    """
    expected = f"opened card {card}\ngpu {len(visible.split(','))} 0\n"
    assert run(program, cards="10", CUDA_VISIBLE_DEVICES=visible) == expected


@pytest.mark.parametrize("visible", ["", "-1", "MIG-a0"])
def test_with_no_card_given_the_cpu_renders(run, visible):
    program = """
    assert sc.engine_info().kind == "cpu"
    pytest.raises(sc.EngineError, canvas.render, engine="gpu").match("CUDA_VISIBLE_DEVICES")
    """
    assert run(program, cards="01", CUDA_VISIBLE_DEVICES=visible) == ""


@pytest.mark.parametrize(("order", "card"), [("FASTEST_FIRST", 2), ("PCI_BUS_ID", 0)])
def test_unlike_cards_are_numbered_as_cuda_numbers_them(run, order, card):
    machine = {"cards": "02", "devices": str(card), "CUDA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_ORDER": order}
    assert run("sc.engine_info()", **machine) == f"opened card {card}\n"


@pytest.mark.parametrize("device", [0, 1])
def test_the_callers_current_device_renders(run, device):
    program = f"""
    cuda().set_device({device})
    assert canvas.render(engine="gpu", channels="alpha").sum() == 4 * 255
    assert canvas.render(device="cuda").device == canvas.annotate(device="cuda").instances.device == "cuda:{device}"
    """
    assert run(program, cards="01", devices="10") == f"opened card {1 - device}\n"


def test_a_device_or_an_engine_that_is_named_wins(run):
    program = """
    cuda().set_device(1)
    assert canvas.render(device="cuda:0").device == "cuda:0"
    assert canvas.render(device="cuda", engine="gpu:0").device == "cuda:0"
    pytest.raises(sc.EngineError, canvas.render, device="cuda:1", engine="gpu:0").match("not the requested CUDA device")
    """
    assert run(program, cards="01", CUDA_VISIBLE_DEVICES="0,1") == "opened card 0\n"


def test_a_current_device_without_an_adapter_is_not_swapped_for_another(run):
    program = """
    cuda().set_device(1)
    pytest.raises(sc.EngineError, canvas.render, device="cuda").match("no Vulkan adapter matches cuda:1")
    """
    assert run(program, cards="0", devices="01") == ""


def test_any_error_code_of_any_call_is_an_engine_error_and_leaks_nothing(run):
    program = """
    setting_up = "Init DeviceGetCount DeviceGet DeviceGetUuid DevicePrimaryCtxRetain CtxPushCurrent_v2"
    sharing = "ImportExternalMemory ExternalMemoryGetMappedBuffer EventCreate CtxRecordEvent EventQuery MemcpyDtoH_v2"
    def use():
        queue_kernel_on(canvas.render(device="cuda"))
        np.asarray(canvas.render(device="cuda"))
    def clean_up():
        fail("")
        finish_kernels()
        gc.collect()
        sc.release_memory()
        return [counter(name).value for name in ("mappings", "imports", "events", "contexts")], os.listdir("/dev/fd")
    use()
    before = clean_up()
    assert before[0] == [0, 0, 0, 0]
    for function in f"{setting_up} {sharing}".split():
        for code, message in [(46, "CUDA_ERROR_DEVICE_UNAVAILABLE .46"), (123456, "unknown error .123456")]:
            fail("cu" + function, code)
            pytest.raises(sc.EngineError, use).match(message)
            assert clean_up() == before, function
    use()
    """
    run(program)


@pytest.mark.parametrize("age", ["NEW", "OLD"])
def test_renders_run_ahead_of_kernels_but_never_overwrite_what_they_read(run, age):
    program = """
    read = [queue_kernel_on(canvas.render(device="cuda")) for _ in range(8)]
    assert len(set(read)) == 8
    # The pool is now full, so the next render waits. The timer needs the GIL to end that.
    threading.Timer(0.3, finish_kernels).start()
    pixels = canvas.render(device="cuda")
    assert counter("kernels_done").value == 8 and queue_kernel_on(pixels) in read
    assert counter("mappings").value == 8
    """
    run(program, age=age)


def test_memory_that_was_never_lent_is_reused_at_once(run):
    program = """
    counter("kernels_queued").value = 1
    for _ in range(20):
        canvas.render(device="cuda")
    assert counter("mappings").value == 1
    """
    run(program)


def test_ctrl_c_ends_a_wait_for_kernels(run):
    program = """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for _ in range(8):
        queue_kernel_on(canvas.render(device="cuda"))
    for waits in (lambda: canvas.render(device="cuda"), sc.release_memory):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        pytest.raises(KeyboardInterrupt, waits)
    """
    run(program)


@pytest.mark.parametrize("ending", ["finish_kernels(); sc.release_memory(); assert not counter('mappings').value", ""])
def test_freeing_waits_for_kernels_on_another_thread_and_does_not_hold_up_exit(run, ending):
    program = f"""
    results = [canvas.render(device="cuda") for _ in range(12)]
    [*map(queue_kernel_on, results)]
    del results
    time.sleep(0.2)
    assert counter("mappings").value == 12
    {ending}
    """
    run(program)


def test_a_forked_child_cannot_read_a_result_and_exits(run):
    program = """
    pixels = canvas.render(device="cuda", dtype=np.float16, layout="chw")
    assert (np.asarray(pixels).shape, np.asarray(pixels).dtype) == ((4, 8, 8), np.float16)
    if not (child := os.fork()):
        pytest.raises(sc.EngineError, np.asarray, pixels).match("forked child")
        del pixels
        sc.release_memory()
        sys.exit(0 if counter("mappings").value == 1 else 1)
    assert os.waitpid(child, 0)[1] == 0
    """
    run(program)
