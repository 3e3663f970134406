"""Compiles a folder of PIPELINE.ENTRY_POINT.hlsl with Microsoft's FXC, as wgpu does on DirectX 12. Runs on Windows.

Usage: fxc.py D3DCOMPILER_47.DLL FOLDER
"""

import ctypes
import sys
import time
from pathlib import Path

ENABLE_STRICTNESS = 1 << 11


def text_of(blob):
    """An ID3DBlob's bytes. Its fourth and fifth methods give their address and their number."""
    methods = ctypes.cast(blob, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
    address, size = (ctypes.WINFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p)(methods[slot])(blob) for slot in (3, 4))
    return ctypes.string_at(address, size).decode(errors="replace")


def errors_in(compiler, file):
    source, entry_point = file.read_bytes(), file.suffixes[0][1:].encode()
    code, messages = ctypes.c_void_p(), ctypes.c_void_p()
    results = ctypes.byref(code), ctypes.byref(messages)
    options = entry_point, b"cs_5_1", ENABLE_STRICTNESS, 0
    if compiler.D3DCompile(source, ctypes.c_size_t(len(source)), file.name.encode(), None, None, *options, *results):
        return [line for line in text_of(messages).splitlines() if ": warning " not in line] or ["it failed"]
    return []


compiler, files, failures = ctypes.WinDLL(sys.argv[1]), sorted(Path(sys.argv[2]).glob("*.hlsl")), 0
for file in files:
    started = time.perf_counter()
    errors = errors_in(compiler, file)
    print(
        f"{file.name}: {'FAILED' if errors else 'compiled'} in {time.perf_counter() - started:.1f} s", *errors, sep="\n"
    )
    failures += bool(errors)
sys.exit(failures > 0 or not files)
