"""Writers that pause until a file appears in the folder `gate`, in this process or in a new one."""

import functools
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import sdfcanvas as sc
from sdfcanvas.datasets import Generated
from sdfcanvas.datasets._write.disk import locks

from support.datasets.folders import write
from support.system import START_METHOD

PROCESSES = multiprocessing.get_context(START_METHOD)


def wait_for(file):
    deadline = time.monotonic() + 120
    while not file.exists():
        assert time.monotonic() < deadline, f"{file} never appeared"
        time.sleep(0.005)


def pause(gate):
    (gate / "reached").touch()
    wait_for(gate / "open")


def gated_disc(gate, size, rng):
    """Scene 5 waits until `gate` has the file "open". Scene 10 then fails if it has "fail"."""
    scene = rng.bit_generator.state["state"]["key"][1]
    (gate / f"built-{scene}").touch()
    if scene == 5:
        pause(gate)
    if scene == 10 and (gate / "fail").exists():
        wait_for(gate / "reached")
        raise ZeroDivisionError
    return sc.Canvas(size, size, background="white").circle(*rng.uniform(4, 20, 2), 5)


def gated(gate, length=8, size=24):
    return Generated(functools.partial(gated_disc, Path(gate), size), length, engine="cpu")


def hold_a_far_range(gate, array):
    with locks.locked_stretch(Path(array), 5 << 30, 8):
        pause(Path(gate))


class TellingPool(ProcessPoolExecutor):
    """Its workers print a line when a job ends, which a killed parent cannot."""

    def submit(self, job, *arguments):
        return super().submit(run_and_tell, job, *arguments)


def run_and_tell(job, *arguments):
    try:
        return job(*arguments)
    finally:
        print("ended", flush=True)


def pause_with_an_array_open(gate):
    lock = locks.lock
    locks.lock = lambda *arguments, **options: pause(gate) or lock(*arguments, **options)


def write_on_a_pool(gate, out, format, is_paused_in_build):
    start = None
    if not is_paused_in_build:
        start = functools.partial(pause_with_an_array_open, Path(gate))
        (gate := Path(gate) / "passed").mkdir()
        (gate / "open").touch()
    write(gated(gate, 40), out, format, 8, executor=TellingPool(1, PROCESSES, start))
