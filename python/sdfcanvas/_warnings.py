"""Warnings that point at the user's own line."""

import inspect
import warnings

from sdfcanvas._native import UsageWarning


def warn(message: str) -> None:
    """Gives a `UsageWarning` from the nearest caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "sdfcanvas":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UsageWarning, stacklevel=level)
