"""Other libraries' arrays and images, as NumPy arrays with the same meaning.

The extension reads plain arrays and lists itself, and hands anything else to `read`. No library is imported here:
a caller who passes one of its objects has already imported it.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._warnings import warn

if TYPE_CHECKING:
    _Meaning = Literal["numbers", "values", "pixels", "colors", "greys"]


def read(name: str, given: Any, meaning: _Meaning) -> NDArray[Any]:
    """The values, as a masked array if any are missing."""
    pandas, torch, pillow = map(sys.modules.get, ("pandas", "torch", "PIL.Image"))
    if isinstance(given, list | tuple):
        parts = [read(name, item, meaning) for item in given]
        return stacked(alike(parts) if meaning == "pixels" else parts, axis=0)
    if given is np.ma.masked or (pandas and given is pandas.NA):
        # This dtype leaves that of its neighbours in a list as it is.
        return np.ma.array(0, np.uint8, mask=True)
    if isinstance(given, np.ma.MaskedArray) and meaning == "values":
        return np.asarray(given) if given.mask is np.ma.nomask else np.ma.array(np.asarray(given), mask=given.mask)
    if isinstance(given, np.ma.MaskedArray):
        return with_mask(np.asarray(given), np.ma.getmaskarray(given))
    # astropy's masked arrays and quantities.
    if isinstance(given, np.ndarray) and (unmasked := getattr(given, "unmasked", None)) is not None:
        return with_mask(np.asarray(unmasked), np.asarray(given.mask))  # type: ignore[attr-defined]
    if pandas and isinstance(given, pandas.DataFrame) and given.size:
        return from_table(name, given, meaning)
    # With a missing value among them, pandas, Polars and Arrow would turn integers into floats.
    if pandas and isinstance(given, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
        if not (isinstance(given.dtype, np.dtype) and given.dtype.kind != "O") and given.isna().any():
            return with_gaps(np.asarray(given.dropna()), np.asarray(given.isna()))
    elif hasattr(given, "is_null") and hasattr(given, "null_count") and (missing := np.asarray(given.is_null())).any():
        return with_gaps(np.asarray(given.filter(~missing)), missing)
    if torch and isinstance(given, torch.Tensor):
        if given.requires_grad and torch.is_grad_enabled():
            warn(f"{name} requires gradients, but none flow back through sdfcanvas; pass it with .detach()")
        # NumPy has no bfloat16.
        given = given.detach().cpu()
        return np.asarray(given.float() if given.is_floating_point() and given.element_size() < 4 else given)
    if pillow and meaning not in ("numbers", "values") and isinstance(given, pillow.Image):
        return from_image(given, meaning)
    if hasattr(given, "__cuda_array_interface__") and hasattr(given, "get"):
        return np.asarray(given.get())
    # astropy's CCDData, for one, gives a masked array.
    if isinstance(array := np.asanyarray(given), np.ma.MaskedArray):
        return read(name, array, meaning)
    array = np.asarray(array)
    # Such as JAX's bfloat16.
    return array.astype(np.float32) if array.dtype.kind == "V" and np.can_cast(array.dtype, np.float32) else array


def from_objects(objects: NDArray[np.object_]) -> NDArray[Any]:
    """Real or complex numbers from such things as Fractions. None becomes NaN."""
    kinds = {np.asarray(item).dtype.kind for item in objects.flat}
    if kinds & {"U", "S"}:
        raise TypeError("NumPy would parse the text")
    return objects.astype(complex if "c" in kinds else float)


def from_table(name: str, table: Any, meaning: _Meaning) -> NDArray[Any]:
    if len(dtypes := set(table.dtypes)) == 1 and isinstance(dtypes.pop(), np.dtype):
        return np.asarray(table)
    columns = [read(name, column, meaning) for _, column in table.items()]
    values = stacked(columns, axis=-1)
    has_bytes = (column.dtype.kind in "iu" and (column > 1).any() for column in columns)
    if meaning == "colors" and values.dtype.kind == "f" and any(has_bytes):
        warn(
            f"{name} mixes columns of integers, which run from 0 to 255, with floats, so all are read as floats, "
            "which run from 0 to 1; divide the integers by 255"
        )
    return values


def from_image(image: Any, meaning: _Meaning) -> NDArray[Any]:
    """(H, W) for greys, (H, W, 3 or 4) for colours, and for pixels whichever has all that the image shows."""
    key = image.info.get("transparency")
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these to 8 bits.
        values = np.asarray(image)
        if meaning == "pixels":
            return values if key is None else with_mask(values, values == key)
        values = values / 65535 if image.mode.startswith("I;16") else values
        return values if meaning == "greys" else np.dstack([values] * 3)
    if image.mode == "La":
        image = image.convert("LA")
    if meaning == "pixels" and image.mode in ("1", "L", "LA") and key is None:
        return np.asarray(image)
    has_alpha = key is not None or image.mode[-1] in "Aa" or getattr(image.palette, "mode", None) == "RGBA"
    mode = "RGBA" if has_alpha else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    return np.asarray(image.convert("L") if meaning == "greys" else image)


def alike(images: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """Checks that the images have one shape. If their dtypes differ, scales unsigned ones to floats from 0 to 1."""
    for index, image in enumerate(images):
        if image.shape != images[0].shape:
            raise ValueError(f"its items differ in shape: item 0 has {images[0].shape} and item {index} {image.shape}")
    if len({image.dtype for image in images}) < 2 or images[0].ndim < 2:
        return images
    return [image / np.iinfo(image.dtype).max if image.dtype.kind == "u" else image for image in images]


def with_mask(values: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    return with_gaps(values[~missing], missing) if missing.any() else values


def without_nan(values: NDArray[Any], missing: NDArray[np.bool_] | None) -> NDArray[Any]:
    """Also masks NaN and None, which is how columns of floats and lists say that a value is missing."""
    is_nan = (values != values) | (values == None)  # noqa: E711
    return with_mask(values, np.asarray(is_nan if missing is None else is_nan | missing))


def stacked(parts: list[NDArray[Any]], axis: int) -> NDArray[Any]:
    values = np.moveaxis(np.asarray([np.asarray(part) for part in parts]), 0, axis)
    if not any(map(np.ma.is_masked, parts)):
        return values
    return np.ma.array(values, mask=np.stack([np.ma.getmaskarray(part) for part in parts], axis))


def with_gaps(present: NDArray[Any], missing: NDArray[np.bool_]) -> NDArray[Any]:
    """A masked array. Masked places hold a copy of a valid value, so that they pass later checks."""
    values = np.zeros(missing.shape, present.dtype if present.size else np.uint8)
    if present.size:
        values[~missing], values[missing] = present, present[:1]
    return np.ma.array(values, mask=missing)


def with_alpha(values: NDArray[Any], missing: NDArray[np.bool_], channels: int) -> NDArray[Any]:
    """Pixels, of which those with a masked channel become transparent. The result has the shape (pixels, 2 or 4)."""
    pixels = values.reshape(-1, channels)
    opaque = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    pixels = np.pad(pixels, [(0, 0), (0, channels % 2)], constant_values=opaque)
    pixels[missing.reshape(-1, channels).any(-1)] = 0
    return pixels
