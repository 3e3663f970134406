"""A machine with three NVIDIA cards and CUDA, made of lavapipe and two small libraries."""

import ctypes
import functools
import json
import subprocess
from pathlib import Path

# Cards 0 and 1 are twins.
MODELS = ["A", "A", "B"]


def compile_library(source, target, *options):
    subprocess.run(["cc", "-shared", "-fPIC", *options, "-o", target, Path(__file__).with_name(source)], check=True)


def build(folder):
    for card, model in enumerate(MODELS):
        compile_library("card.c", library := folder / f"card{card}.so", f"-DCARD={card}", f'-DMODEL="{model}"')
        driver = {"library_path": str(library), "api_version": "1.3.0"}
        (folder / f"card{card}.json").write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    for age in ("OLD", "NEW"):
        (folder / age).mkdir()
        compile_library("libcuda.c", folder / age / "libcuda.so.1", f"-D{age}")


def variables(folder, cards="0", devices=None, age="NEW"):
    """For a process in which Vulkan lists these cards, and CUDA's devices are those."""
    drivers = ":".join(str(folder / f"card{card}.json") for card in cards)
    cuda = {"LD_LIBRARY_PATH": str(folder / age), "STAND_IN_DEVICES": cards if devices is None else devices}
    return {"VK_DRIVER_FILES": drivers, "VK_ICD_FILENAMES": drivers, **cuda}


@functools.cache
def cuda():
    return ctypes.CDLL("libcuda.so.1")


def counter(name):
    return ctypes.c_int.in_dll(cuda(), name)


def fail(function, code=0):
    (ctypes.c_char * 64).in_dll(cuda(), "failing").value = function.encode()
    counter("failure").value = code


def queue_kernel_on(pixels):
    """As a consumer would: takes the array, queues a kernel and lets go. Returns the array's address."""
    pointer = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_uint64), ctypes.py_object, ctypes.c_char_p)
    capsule = pixels.__dlpack__(stream=7)
    counter("kernels_queued").value += 1
    return pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")[0]


def finish_kernels():
    counter("kernels_done").value = counter("kernels_queued").value
