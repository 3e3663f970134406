"""Locks on a range of a file, on Windows.

`msvcrt.locking` will not do: it locks at most 2 GiB, and gives up waiting after ten seconds.
"""

import ctypes
import sys

assert sys.platform == "win32"

import msvcrt  # noqa: E402
from ctypes.wintypes import DWORD, HANDLE, LPVOID  # noqa: E402

FAIL_IMMEDIATELY, EXCLUSIVE = 1, 2
END = 2**63 - 1

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


class _Overlapped(ctypes.Structure):
    """Win32's OVERLAPPED, with the two halves of the offset as one field."""

    _fields_ = (("status", LPVOID), ("count", LPVOID), ("offset", ctypes.c_uint64), ("event", HANDLE))


def _call(name: str, file: int, flags: list[int], start: int, length: int) -> None:
    high, low = divmod(length or END - start, 2**32)
    words = map(DWORD, [*flags, 0, low, high])
    if not getattr(_kernel32, name)(
        HANDLE(msvcrt.get_osfhandle(file)), *words, ctypes.byref(_Overlapped(offset=start))
    ):
        raise ctypes.WinError(ctypes.get_last_error())


def lock(file: int, start: int, length: int, *, wait: bool) -> None:
    _call("LockFileEx", file, [EXCLUSIVE | (0 if wait else FAIL_IMMEDIATELY)], start, length)


def unlock(file: int, start: int, length: int) -> None:
    _call("UnlockFileEx", file, [], start, length)
