"""Draw antialiased shapes into NumPy arrays, weighting each pixel by the fraction of its area that is covered.

Create a `Canvas`, draw shapes on it, and call `render`. Arguments can be arrays, so one call can draw many shapes
or fill a batch of images. `sdfcanvas.datasets` generates labelled training data, and `sdfcanvas.plot` inspects
canvases with matplotlib.

>>> import sdfcanvas as sc
>>> c = sc.Canvas(64, 64, background="white")
>>> c.circle(32, 32, 20, fill="tomato", stroke="black").render().shape
(64, 64, 4)
"""

import importlib as _importlib
import typing as _typing

from sdfcanvas import _native
from sdfcanvas._native import *  # noqa: F403

if _typing.TYPE_CHECKING:
    from sdfcanvas import datasets as datasets
    from sdfcanvas import plot as plot
else:
    __all__ = [*_native.__all__, "datasets"]

    def __getattr__(name: str) -> object:
        # These load on first use, which keeps the import quick and matplotlib optional.
        if name in ("datasets", "plot"):
            return _importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), "datasets"})
