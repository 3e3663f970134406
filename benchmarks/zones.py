"""Shapely polygons to a field of values, and a raster's mean in each, beside rasterio and exactextract."""

import ctypes
import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from affine import Affine
from costs import megabytes
from exactextract import exact_extract
from exactextract.raster import NumPyRasterSource
from numpy.typing import NDArray
from rasterio import features
from timing import measure, milliseconds, table

import sdfcanvas as sc

COUNT, SIDE = 5000, 1024
Regions = NDArray[np.object_]
# Pixels of 10 m in UTM.
GRID = Affine(10, 0, 500_000, 0, -10, 5_400_000)


def cells(count: int, side: int) -> Regions:
    points = shapely.multipoints(np.random.default_rng(0).uniform(0, side, (count, 2)))
    frame = shapely.box(0, 0, side, side)
    return shapely.get_parts(shapely.voronoi_polygons(points, extend_to=frame)) & frame


def dense_cells(count: int, side: int) -> Regions:
    return shapely.segmentize(cells(count, side), side / count**0.5 / 16)


def buffers(count: int, side: int) -> Regions:
    return shapely.buffer(
        shapely.points(np.random.default_rng(0).uniform(0, side, (count, 2))), side / count**0.5 / 1.5
    )


def holed_pairs(count: int, side: int) -> Regions:
    """Multipolygons of two cells, each with a hole."""
    parts = cells(2 * count, side)
    parts = shapely.buffer(parts, -0.1, join_style="mitre") - shapely.buffer(shapely.centroid(parts), 1, quad_segs=2)
    return shapely.union(parts[::2], parts[1::2])


def on_map(regions: Regions) -> Regions:
    return shapely.transform(regions, lambda xy: np.stack(GRID @ tuple(xy.T), -1))


def annotations(regions: Regions, side: int) -> sc.Annotations:
    return sc.Canvas(side, side, transform=GRID).draw(sc.geometries(regions)).annotate(engine="cpu")


def exact_means(regions: Regions, raster: NDArray[Any], strategy: str) -> NDArray[np.float64]:
    frame = gpd.GeoDataFrame(geometry=regions, crs=32633)
    (left, top), (right, bottom) = GRID @ (0, 0), GRID @ raster.shape
    source = NumPyRasterSource(raster, left, bottom, right, top, srs_wkt=frame.crs.to_wkt())
    return exact_extract(source, frame, "mean", strategy=strategy, output="pandas")["mean"].to_numpy()


def compared(make: Callable[[int, int], Regions], count: int, side: int) -> list[str]:
    regions, rng = on_map(make(count, side)), np.random.default_rng(1)
    values, raster = rng.random(count), rng.random((side, side), np.float32)
    field = measure(lambda: annotations(regions, side).field(values))
    burnt = measure(lambda: features.rasterize(zip(regions, values), (side, side), transform=GRID, dtype="f8"))
    means = measure(lambda: annotations(regions, side).mean(raster, visible=False))
    strategies = (functools.partial(exact_means, regions, raster, f"{by}-sequential") for by in ("feature", "raster"))
    exact = min((measure(job, 0) for job in strategies), key=lambda timing: timing.warm)
    return [
        *(milliseconds(timing.warm) for timing in (field, burnt)),
        f"{burnt.warm / field.warm:.1f}",
        *(milliseconds(timing.warm) for timing in (means, exact)),
        f"{exact.warm / means.warm:.0f}",
        f"{np.abs(means.result - exact.result).max():.1g}",
    ]


def zones() -> None:
    jobs = {
        "5,000 Voronoi cells": (cells, COUNT, SIDE),
        "The same on 4096 x 4096": (cells, COUNT, 4096),
        "The same with 68 vertices each": (dense_cells, COUNT, SIDE),
        "5,000 buffered points that overlap": (buffers, COUNT, SIDE),
        "5,000 multipolygons with holes": (holed_pairs, COUNT, SIDE),
        "50 cells on 4096 x 4096": (cells, 50, 4096),
    }
    header = ["Polygons", "field, ms", "rasterio", "speed", "mean, ms", "exactextract", "speed", "difference"]
    table(header, [[name, *compared(*job)] for name, job in jobs.items()])


def many_zones() -> None:
    """Time, and the peak of memory beyond the polygons, the raster and the result."""
    count, side, rows = 1_000_000, 8192, []
    raster, values = np.ones((side, side), np.float32), np.ones(count, np.float32)
    uses: dict[str, Callable[[sc.Annotations], NDArray[Any]]] = {
        "field": lambda a: a.field(values),
        "mean": lambda a: a.mean(raster),
        "mean, visible=False": lambda a: a.mean(raster, visible=False),
    }
    for name, make in {"Voronoi cells": cells, "Buffered points, 33 vertices": buffers}.items():
        regions = on_map(make(count, side))
        for use, job in uses.items():
            sc.release_memory()
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")
            before, start = megabytes("VmRSS"), time.perf_counter()
            result = job(annotations(regions, side))
            seconds, peak = time.perf_counter() - start, megabytes("VmHWM") - before - result.nbytes / 2**20
            rows.append([name, use, f"{seconds:.1f}", f"{peak:.0f}"])
    table(["1,000,000 polygons on 8192 x 8192", "call", "s", "peak MiB"], rows)
