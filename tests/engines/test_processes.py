"""Importing, forking, Ctrl-C and exiting."""

import pytest

from support.processes import run
from support.system import needs_fork, needs_linux

NO_DRIVER = {"VK_DRIVER_FILES": "/nonexistent", "VK_ICD_FILENAMES": "/nonexistent"}
# Minutes of work on either engine, in little memory.
ENDLESS = """
draws = np.broadcast_to(np.linspace(0, 1, 3000)[:, None], (3000, 3000))
endless = sc.Canvas(1024, 1024).circle(draws[:, :1], 512, 1000 + draws.T[:1], opacity=0.01)
"""


@needs_linux
def test_importing_and_queueing_start_nothing():
    program = """
    threads = len(os.listdir("/proc/self/task"))
    import sdfcanvas as sc
    sc.Canvas(4096, 4096).circle(np.arange(10**5), 3, 3)
    assert len(os.listdir("/proc/self/task")) == threads
    assert "vulkan" not in open("/proc/self/maps").read()
    """
    run(program, prelude="import os\nimport numpy as np\n")


@needs_linux
def test_with_no_driver_the_cpu_renders_silently():
    program = """
    assert sc.adapters() == [] and sc.engine_info().kind == "cpu"
    assert sc.Canvas(8, 8).box(4, 4, 2, 2).render(channels="alpha").sum() == 4 * 255
    try:
        sc.Canvas(8, 8).render(engine="gpu")
    except sc.EngineError as error:
        print(error)
    """
    assert 'Pass engine="cpu"' in run(program, **NO_DRIVER)


@pytest.mark.gpu
def test_the_gpu_is_silent_with_no_desktop():
    run("sc.Canvas(8, 8).render(engine='gpu')", XDG_RUNTIME_DIR="")


@pytest.mark.gpu
def test_variables_choose_the_adapter_and_the_threads():
    assert run("print(sc.get_num_threads())", SDFCANVAS_THREADS="3") == "3\n"
    program = "import pytest; pytest.raises(sc.EngineError, sc.engine_info, 'gpu').match('no adapter matches')"
    run(program, WGPU_ADAPTER_NAME="abacus")
    assert run("print(sc.adapters())", WGPU_BACKEND="gl") == "[]\n"


@needs_fork
def test_a_forked_child_renders_and_exits_cleanly(engine):
    program = """
    import threading
    import pytest
    from support.scenes import busy
    canvas = busy(batch=64)
    expected, ours = canvas.render(engine="cpu"), canvas.render(engine=ENGINE)
    before = ours.copy()
    # Another thread is in the middle of a render at each fork.
    threading.Thread(target=lambda: [canvas.render(engine=ENGINE) for _ in range(10**6)], daemon=True).start()
    for _ in range(4):
        if child := os.fork():
            assert os.waitpid(child, 0)[1] == 0
            continue
        assert (canvas.render(engine="cpu") == expected).all()
        if ENGINE == "gpu":
            assert sc.engine_info().kind == "cpu" and (canvas.render() == expected).all()
            pytest.raises(sc.EngineError, canvas.render, engine="gpu").match("spawn")
        ours[:] = 0
        del ours
        sys.exit(0)
    assert (ours == before).all() and (canvas.render(engine=ENGINE) == before).all()
    """
    run(program, engine)


@pytest.mark.parametrize("method", [pytest.param("fork", marks=needs_fork), "spawn"])
def test_workers_of_a_parent_that_has_used_only_the_cpu_may_use_either_engine(method, engine):
    program = f"""
    import multiprocessing, operator
    canvases = [sc.Canvas(16, 16).box(8, 8, 2 * side, 2) for side in range(4)]
    canvases[1].render(), canvases[1].annotate(engine="cpu").area, sc.Canvas(999, 999).render(engine="cpu")
    sc.release_memory()
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        images = pool.map(operator.methodcaller("render", channels="alpha", engine=ENGINE), canvases)
    print([int(image.sum()) // 255 for image in images])
    """
    assert run(program, engine) == "[0, 4, 8, 12]\n"


def test_ctrl_c_stops_a_render_and_the_next_one_works(engine):
    program = """
from support.system import press_ctrl_c_after
small = sc.Canvas(8, 8).box(4, 4, 2, 2)
small.render(engine=ENGINE)
press_ctrl_c_after(0.5)
try:
    endless.render(engine=ENGINE)
except KeyboardInterrupt:
    print(small.render(channels="alpha", engine=ENGINE).sum())
"""
    assert run(ENDLESS + program, engine) == f"{4 * 255}\n"


@pytest.mark.parametrize(
    "shape",
    [
        "sc.Stroke(points, 1e-4)",
        "sc.Polygon(points, fill_rule='evenodd').offset(1e-4)",
        "sc.Line(*points.T, *points[::-1].T, 1e-4).union_all()",
        "sc.Star(256, 256, 250, 9, 10**6).offset(5)",
    ],
    ids=["stroke", "offset", "union", "star"],
)
def test_ctrl_c_stops_within_one_heavy_draw(shape, engine):
    """The edges cross 10**10 times or more."""
    program = f"""
    from support.system import press_ctrl_c_after
    points = np.random.default_rng(0).uniform(0, 512, (300_000, 2))
    heavy, small = sc.Canvas(512, 512).draw({shape}), sc.Canvas(8, 8).draw(sc.Box(4, 4, 2, 2) | sc.Box(5, 4, 2, 2))
    small.render(engine=ENGINE)
    press_ctrl_c_after(0.5)
    try:
        heavy.render(engine=ENGINE)
    except KeyboardInterrupt:
        print(small.render(channels="alpha", engine=ENGINE).sum())
    """
    assert run(program, engine) == f"{6 * 255}\n"


@pytest.mark.parametrize("strings", ["'fi' * 45_000_000", "['fi' * 450] * 100_000"], ids=["one", "many"])
def test_ctrl_c_stops_the_shaping_of_text(strings):
    """Set in full, the glyphs would take 1.4 GB."""
    program = f"""
    from support.system import peak_mebibytes, press_ctrl_c_after
    sc.set_num_threads(1)
    strings = {strings}
    press_ctrl_c_after(0.3)
    try:
        sc.Text(strings, 0, 0, 9)
    except KeyboardInterrupt:
        print(peak_mebibytes() < 1000)
    """
    assert run(program) == "True\n"


def test_ctrl_c_stops_distances_that_each_need_every_edge():
    program = """
    from support.system import press_ctrl_c_after
    polygon = sc.RegularPolygon(0, 0, 500, 10**6)
    press_ctrl_c_after(3)
    try:
        polygon.distance(np.zeros(10**6), 0)
    except KeyboardInterrupt:
        print("stopped")
    """
    assert run(program, "cpu") == "stopped\n"


@pytest.mark.parametrize("delay", [0, 0.05, 1])
def test_exit_in_the_middle_of_a_render_on_another_thread(delay, engine):
    program = f"""
import threading
threading.Thread(target=endless.render, kwargs=dict(engine=ENGINE), daemon=True).start()
time.sleep({delay})
"""
    run(ENDLESS + program, engine)


@pytest.mark.parametrize(
    "call",
    [
        "canvas.save(File())",
        "canvas.circle(Values(), 1, 1)",
        "sc.Circle([1, 2], 1, 1)[Index()]",
        "sc.Polygon.from_geo(Geometry())",
    ],
)
def test_exit_while_a_daemon_thread_is_in_python_code_that_we_called(call):
    """The thread wants the GIL back once shutdown has begun. Python before 3.14 then ends it by unwinding."""
    program = f"""
    import threading
    canvas, entered = sc.Canvas(8, 8), threading.Event()
    def wait(*arguments, **options):
        entered.set()
        while True:
            time.sleep(0.001)
    File, Values, Index = (type("", (), {{name: wait}}) for name in ("write", "__array__", "__index__"))
    Geometry = type("", (), {{"__geo_interface__": property(wait)}})
    threading.Thread(target=lambda: {call}, daemon=True).start()
    entered.wait()
    sys.slow = type("", (), {{"__del__": lambda _, sleep=time.sleep: sleep(0.2)}})()
    """
    run(program)


def test_an_earlier_exit_handler_may_wait_for_a_thread_that_renders(engine):
    program = """
    import atexit, faulthandler, threading
    exiting, results = threading.Event(), []
    def work():
        while len(results) < 3:
            image = sc.Canvas(512, 512).box(9, 9, 2, 2).render(channels="alpha", engine=sys.argv[1])
            results.extend([int(image.sum())] * exiting.is_set())
    worker = threading.Thread(target=work, daemon=True)
    atexit.register(lambda: (exiting.set(), worker.join(), print(results)))
    atexit.register(faulthandler.dump_traceback_later, 30, exit=True)
    import sdfcanvas as sc
    worker.start()
    """
    assert run(program, engine, prelude="import sys\n") == f"{[4 * 255] * 3}\n"


@needs_fork
def test_a_forked_child_runs_other_libraries_exit_handlers_if_no_hardware_was_opened():
    program = """
    import ctypes
    libc = ctypes.CDLL(None)
    libc.strdup.restype = ctypes.c_void_p
    libc["__cxa_atexit"](libc.puts, ctypes.c_void_p(libc.strdup(b"handled")), None)
    if software := [adapter.engine for adapter in sc.adapters() if adapter.software]:
        sc.Canvas(8, 8).circle(4, 4, 2).render(engine=software[0])
    for _ in range(10):
        if not (child := os.fork()):
            sys.exit(0)
        assert os.waitpid(child, 0)[1] == 0
    """
    assert run(program) == "handled\n" * 11


@needs_linux
def test_release_memory_gives_the_pools_back_and_keeps_live_results(engine):
    program = """
    import psutil
    def resident():
        return psutil.Process().memory_info().rss >> 20
    canvas = sc.Canvas(1024, 1024, background="white").circle(99, 99, 9)
    live = canvas.render(engine=ENGINE, out=canvas.render(engine=ENGINE))
    expected = live.copy()
    dead = [sc.Canvas(1024, 1024, batch=16, background="red").render(engine="cpu") for _ in range(4)]
    del dead
    held = resident()
    assert sc.release_memory() is None
    assert resident() <= held - 4 * 64
    assert (live == expected).all()
    live[:] = 0
    assert (canvas.render(engine=ENGINE, out=live) == expected).all()
    """
    run(program, engine)
