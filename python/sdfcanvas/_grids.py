"""Aligns an xarray with the pixels of a canvas, by its coordinates."""

from __future__ import annotations

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# A coordinate may miss a pixel's centre by this share of a pixel, besides the rounding of its own type.
SLACK = 0.01
NAMES = {
    "y": ("y", "lat", "latitude", "northing", "row"),
    "x": ("x", "lon", "longitude", "easting", "col", "column"),
}


class Axis(NamedTuple):
    name: str
    first: float
    """The centre of the first pixel, in canvas units."""
    step: float
    pixels: int

    @property
    def centres(self) -> NDArray[np.float64]:
        return self.first + self.step * np.arange(self.pixels, dtype=np.float64)


def aligned(name: str, raster: Any, y: tuple[float, float, int], x: tuple[float, float, int], is_batch: bool) -> Any:
    """A view with the axes of a result: any images, then the rows and columns in the canvas's order, then the rest."""
    axes, lead = (Axis("y", *y), Axis("x", *x)), int(is_batch)
    if raster.ndim < 2:
        return raster
    dims = spatial_dims(raster, axes, min(lead, raster.ndim - 2))
    steps = [direction(raster, dim, axis) for dim, axis in zip(dims, axes)]
    for dim, axis, step in zip(dims, axes, steps):
        if step is None:
            raise ValueError(
                f"{name} is on another grid than the canvas: its {dim!r} has {span(raster[dim].values)}, but the "
                f"pixels' centres along {axis.name} are {span(axis.centres)}; give the canvas the raster's extent or "
                f"transform, or pass {name}.values to pair the pixels by position"
            )
    others = [dim for dim in raster.dims if dim not in dims]
    turned = raster.isel({dim: slice(None, None, step) for dim, step in zip(dims, steps)})
    return turned.transpose(*others[:lead], *dims, *others[lead:])


def spatial_dims(raster: Any, axes: tuple[Axis, Axis], first: int) -> tuple[Any, ...]:
    """The dimensions for y and x: by their names, or else by their coordinates, or else by their places."""

    def merit(dims: tuple[Any, ...]) -> tuple[int, int, bool]:
        pairs = list(zip(dims, axes))
        named = sum(str(dim).lower() in NAMES[axis.name] or letter(raster, dim) == axis.name for dim, axis in pairs)
        matching = sum(dim in raster.coords and direction(raster, dim, axis) is not None for dim, axis in pairs)
        return named, matching, dims == raster.dims[first : first + 2]

    return max(permutations(raster.dims, 2), key=merit)


def letter(raster: Any, dim: Any) -> str:
    """The axis that the CF conventions give a coordinate."""
    return str(raster[dim].attrs.get("axis", "")).lower()


def direction(raster: Any, dim: Any, axis: Axis) -> int | None:
    """1 if a dimension runs as the canvas's axis does, -1 if the other way, and None if it is on another grid."""
    values = raster[dim].values
    if dim not in raster.coords:
        return 1
    if len(values) != axis.pixels or values.dtype.kind not in "iuf":
        return None
    slack = SLACK * abs(axis.step) + np.spacing(abs(values).max(initial=0))
    # Where the units are pixels, they may be numbered.
    grids = [axis.centres, axis.centres - 0.5] if (axis.first % 1, axis.step) == (0.5, 1) else [axis.centres]
    return next((step for grid in grids for step in (1, -1) if (abs(values[::step] - grid) <= slack).all()), None)


def span(values: NDArray[Any]) -> str:
    return f"{len(values)} values from {values[0]} to {values[-1]}" if len(values) else "no values"
