"""Shapely regions for the tests of fields and sums, and their exact weights."""

import numpy as np
import shapely
from affine import Affine

from support.truth import reference as ref

# Each is from pixels to units: plain, with y up, on a UTM grid of 10 cm, and in arcseconds.
GRIDS = {
    "pixels": Affine.identity(),
    "y up": Affine(0.25, 0, -8, 0, -0.25, 8),
    "utm": Affine(0.1, 0, 612_345.6, 0, -0.1, 5_432_109.8),
    "degrees": Affine(1 / 3600, 0, 170, 0, -1 / 3600, -40),
}


def on_grid(regions, transform):
    return shapely.transform(regions, lambda xy: np.stack(transform @ tuple(xy.T), -1))


def voronoi(count, size, seed=0):
    """Cells that tile the canvas, and reach beyond it."""
    points = shapely.multipoints(np.random.default_rng(seed).uniform(0, 1, (count, 2)) * size)
    return shapely.get_parts(shapely.voronoi_polygons(points, extend_to=shapely.box(0, 0, *size)))


def blobs(count, size, reach, seed=0):
    """Polygons that overlap, half of them with a hole."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(0, 1, (count, 1, 2)) * size
    hulls = shapely.convex_hull(shapely.multipoints(centres + rng.uniform(-reach, reach, (count, 7, 2))))
    return shapely.difference(
        hulls, shapely.buffer(shapely.centroid(hulls), reach / 5 * (np.arange(count) % 2), quad_segs=2)
    )


def visible_parts(regions):
    tree = shapely.STRtree(regions)
    above = ([other for other in tree.query(region) if other > index] for index, region in enumerate(regions))
    return [region - shapely.union_all(regions[others]) for region, others in zip(regions, above)]


def weights(regions, size):
    """(regions, H, W)"""
    return np.stack([ref.areas(region, size) for region in regions])
