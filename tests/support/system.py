"""What tests need from the operating system, on Linux, macOS and Windows."""

import faulthandler
import os
import re
import signal
import sys
import threading
from pathlib import Path

import psutil
import pytest

IS_LINUX, IS_WINDOWS = sys.platform == "linux", sys.platform == "win32"
# The variable that "~" stands for.
HOME = "USERPROFILE" if IS_WINDOWS else "HOME"
# The quickest way to start a worker process.
START_METHOD = "fork" if IS_LINUX else "spawn"

needs_fork = pytest.mark.skipif(not IS_LINUX, reason="only on Linux is it safe to go on after a fork")
needs_linux = pytest.mark.skipif(not IS_LINUX, reason="it relies on /proc, memory limits or drivers of Linux")
needs_unix = pytest.mark.skipif(IS_WINDOWS, reason="it relies on the signals, limits or file semantics of Unix")


def peak_mebibytes():
    if IS_WINDOWS:
        return psutil.Process().memory_info().peak_wset >> 20
    if IS_LINUX:
        # ru_maxrss would start from the peak of the parent.
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) >> 10
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 20


def limit_memory(more):
    """Lets this process map only so many more bytes. Only Linux enforces such a limit."""
    if IS_LINUX:
        psutil.Process().rlimit(psutil.RLIMIT_AS, (psutil.Process().memory_info().vms + more,) * 2)


def press_ctrl_c():
    """As the real keys do, this interrupts a wait for a lock on Unix, but not on Windows."""
    if IS_WINDOWS:
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)


def press_ctrl_c_after(seconds):
    """Also ends this process if it is still running a minute later."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    faulthandler.dump_traceback_later(seconds + 60, exit=True)
    threading.Timer(seconds, press_ctrl_c).start()
