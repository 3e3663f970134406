"""Other libraries' arrays and images, as NumPy arrays with the same meaning.

The extension reads plain arrays and lists itself, and hands anything else to `read`. No library is imported here:
whoever holds one of its objects has done that.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._warnings import warn

# Pillow's modes whose samples are greys or RGB, with straight alpha.
PLAIN_MODES = ("1", "L", "LA", "RGB", "RGBA", "I", "F")


def read(name: str, given: Any, mode: str | None) -> NDArray[Any]:
    """The values, as a masked array if any are missing. A Pillow image becomes `mode`, "RGB" or "L", if need be."""
    pandas, torch, pillow = map(sys.modules.get, ("pandas", "torch", "PIL.Image"))
    if isinstance(given, list | tuple):
        return stacked([read(name, item, mode) for item in given], axis=0)
    if given is np.ma.masked or (pandas and given is pandas.NA):
        # This dtype leaves that of its neighbours in a list as it is.
        return np.ma.array(0, np.uint8, mask=True)
    if isinstance(given, np.ma.MaskedArray):
        missing = np.ma.getmaskarray(given)
        return with_gaps(np.asarray(given)[~missing], missing) if np.ma.is_masked(given) else np.asarray(given)
    if pandas and isinstance(given, pandas.DataFrame) and not all(isinstance(each, np.dtype) for each in given.dtypes):
        return stacked([read(name, column, mode) for _, column in given.items()], axis=-1)
    if pandas and isinstance(getattr(given, "dtype", None), pandas.api.extensions.ExtensionDtype):
        # With a missing value among them, pandas would turn integers into floats.
        missing = np.asarray(given.isna())
        return with_gaps(np.asarray(given[~missing]), missing) if missing.any() else np.asarray(given)
    if torch and isinstance(given, torch.Tensor):
        if given.requires_grad and torch.is_grad_enabled():
            warn(f"{name} requires gradients, but none flow back through sdfcanvas; pass it with .detach()")
        # NumPy has no bfloat16.
        given = given.detach().cpu()
        return np.asarray(given.float() if given.is_floating_point() and given.element_size() < 4 else given)
    if pillow and mode and isinstance(given, pillow.Image):
        return np.asarray(in_plain_mode(given, mode))
    if hasattr(given, "__cuda_array_interface__") and hasattr(given, "get"):
        return np.asarray(given.get())
    array = np.asarray(given)
    # Such as JAX's bfloat16.
    return array.astype(np.float32) if array.dtype.kind == "V" and np.can_cast(array.dtype, np.float32) else array


def stacked(parts: list[NDArray[Any]], axis: int) -> NDArray[Any]:
    values = np.moveaxis(np.asarray([np.asarray(part) for part in parts]), 0, axis)
    if not any(map(np.ma.is_masked, parts)):
        return values
    return np.ma.array(values, mask=np.stack([np.ma.getmaskarray(part) for part in parts], axis))


def with_gaps(present: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    """What lay under the mask could be anything, so a value that is present takes its place."""
    values = np.zeros(missing.shape, present.dtype if present.size else np.uint8)
    if present.size:
        values[~missing], values[missing] = present, present[:1]
    return np.ma.array(values, mask=missing)


def in_plain_mode(image: Any, mode: str) -> Any:
    is_keyed = "transparency" in image.info
    if image.mode.startswith("I") or (image.mode in PLAIN_MODES and not (is_keyed and mode == "RGB")):
        return image
    if image.mode == "La":
        return image.convert("LA")
    has_alpha = is_keyed or image.mode in ("PA", "RGBa") or getattr(image.palette, "mode", None) == "RGBA"
    return image.convert("RGBA" if has_alpha and mode == "RGB" else "RGB").convert(None if mode == "RGB" else mode)


def with_alpha(values: NDArray[Any], missing: NDArray[np.bool_], channels: int) -> NDArray[Any]:
    """Pixels, of which those with a masked channel become transparent. The result has the shape (pixels, 2 or 4)."""
    pixels = values.reshape(-1, channels)
    opaque = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    pixels = np.pad(pixels, [(0, 0), (0, channels % 2)], constant_values=opaque)
    pixels[missing.reshape(-1, channels).any(-1)] = 0
    return pixels
