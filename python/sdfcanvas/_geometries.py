"""The members of a collection of geometries, and the points of shapely's, for `sc.geometries`.

No library is imported here: a caller who passes one of its objects has already imported it.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# What a run of points is. The extension has the same codes.
SHELL, HOLE, LINE, POINTS = range(4)
# shapely's type ids. All above that of a polygon are collections.
POINT_ID, POLYGON_ID = 0, 3
# About this many points are copied out of shapely at a time.
POINTS_AT_ONCE = 1 << 20


def members(objects: Any) -> NDArray[np.object_]:
    """An array of the geometries, with None for missing ones. A lone geometry has no axes."""
    pandas, geopandas = map(sys.modules.get, ("pandas", "geopandas"))
    if geopandas and isinstance(objects, geopandas.GeoDataFrame):
        objects = objects.geometry
    if pandas and isinstance(objects, pandas.DataFrame):
        raise TypeError("objects is a plain DataFrame; pass its column of geometries")
    if pandas and isinstance(objects, pandas.Series | pandas.api.extensions.ExtensionArray):
        return np.where(np.asarray(objects.isna()), np.array(None), np.asarray(objects, dtype=object))
    if isinstance(objects, np.ndarray):
        return np.where(np.ma.getmaskarray(objects), np.array(None), objects) if np.ma.is_masked(objects) else objects
    described = None if is_shapely(objects) else getattr(objects, "__geo_interface__", objects)
    if isinstance(described, Mapping) and described.get("type") == "FeatureCollection" and "features" in described:
        objects = described["features"]
    elif is_shapely(objects) or isinstance(described, Mapping):
        return np.fromiter([objects], object).reshape(())
    if isinstance(objects, str | bytes) or not isinstance(objects, Iterable):
        raise TypeError(
            "objects must be a list or an array of geometries, a GeoSeries or a FeatureCollection, "
            f"not {type(objects).__name__}"
        )
    # These are how pandas writes a missing geometry into a list.
    na = getattr(pandas, "NA", None)
    return np.fromiter((None if x is na or (isinstance(x, float) and x != x) else x for x in objects), object)


def is_shapely(given: Any) -> bool:
    return isinstance(given, getattr(sys.modules.get("shapely"), "Geometry", ()))


def shapely_points(geometries: NDArray[np.object_]) -> int | None:
    """How many points they have, if shapely 2 or later can take them all at once."""
    shapely: Any = sys.modules.get("shapely")
    if hasattr(shapely, "is_valid_input") and geometries.dtype == object and shapely.is_valid_input(geometries).all():
        return int(shapely.get_num_coordinates(geometries).sum(dtype=np.int64))
    return None


def shapely_runs(geometries: NDArray[np.object_]) -> Iterator[tuple[NDArray[Any], ...]]:
    """Yields, per chunk of geometries, the member, kind and length of each run of points, and the points."""
    shapely = sys.modules["shapely"]
    ends = np.cumsum(shapely.get_num_coordinates(geometries) + 8, dtype=np.int64)
    cuts = np.flatnonzero(np.diff(ends // POINTS_AT_ONCE)) + 1
    for whole, member in zip(np.split(geometries, cuts), np.split(np.arange(len(geometries)), cuts)):
        parts = whole
        while (is_many := (kind := shapely.get_type_id(parts)) > POLYGON_ID).any():
            counts = np.where(is_many, shapely.get_num_geometries(parts), 1)
            parts, member = opened(parts, is_many, counts, shapely.get_parts), member.repeat(counts)
        counts = shapely.get_num_interior_rings(parts) + 1
        lengths = shapely.get_num_coordinates(opened(parts, counts > 1, counts, shapely.get_rings))
        part = np.full(len(lengths), HOLE, np.int64)
        part[counts.cumsum() - counts] = np.select([kind == POLYGON_ID, kind == POINT_ID], [SHELL, POINTS], LINE)
        yield member.repeat(counts).astype(np.int64), part, lengths.astype(np.int64), shapely.get_coordinates(whole)


def opened(
    geometries: NDArray[np.object_], chosen: NDArray[np.bool_], counts: NDArray[Any], contents: Callable[[Any], Any]
) -> NDArray[np.object_]:
    """The geometries in order, with the contents of the chosen ones in their place. Only those are copied."""
    result = geometries.repeat(counts)
    result[chosen.repeat(counts)] = contents(geometries[chosen])
    return result
