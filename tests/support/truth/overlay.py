"""The true average of a finished scene over each pixel, from shapely and W3C's formulas."""

import numpy as np
import shapely

from support.truth import reference as ref

MIXES = {
    "normal": lambda back, source: source,
    "multiply": lambda back, source: back * source,
    "screen": lambda back, source: back + source - back * source,
    "darken": np.minimum,
    "lighten": np.maximum,
}
MODES = [*MIXES, "add", "erase"]


def w3c(mode, under, source):
    """Composites a straight colour over a premultiplied one, by W3C Compositing and Blending."""
    back, back_alpha, color, alpha = under[..., :3], under[..., 3:], source[..., :3], source[..., 3:]
    if mode == "erase":
        return under * (1 - alpha)
    if mode == "add":
        return np.concatenate([back + color * alpha, np.minimum(back_alpha + alpha, 1)], -1)
    mixed = (1 - back_alpha) * color + back_alpha * MIXES[mode](back / np.maximum(back_alpha, 1e-300), color)
    return np.concatenate([alpha * mixed + (1 - alpha) * back, alpha + back_alpha * (1 - alpha)], -1)


def premultiplied(color):
    return np.concatenate([color[..., :3] * color[..., 3:], color[..., 3:]], -1)


def average(layers, background, size=32):
    """Premultiplied pixels, from layers of (region, colour, blend mode). A colour may be given for each pixel.

    The outlines and the pixels' borders cut the canvas into faces of one colour each.
    """
    frame, marks = shapely.box(0, 0, size, size), range(size + 1)
    borders = [shapely.LineString([(0, mark), (size, mark)]) for mark in marks]
    borders += [shapely.LineString([(mark, 0), (mark, size)]) for mark in marks]
    outlines = shapely.intersection([region.boundary for region, _, _ in layers], frame.buffer(0.01))
    noded = shapely.union_all(shapely.GeometryCollection([*borders, *outlines]))
    faces = shapely.get_parts(shapely.polygonize([noded]))
    # As in `ref.faces_where`, the inner points are found along a slant.
    tilt = np.array([[np.cos(1), np.sin(1)], [-np.sin(1), np.cos(1)]])
    inner = shapely.get_coordinates(shapely.point_on_surface(shapely.transform(faces, lambda xy: xy @ tilt))) @ tilt.T
    is_seen = ((inner > 0) & (inner < size)).all(1)
    (x, y), areas = inner[is_seen].T, shapely.area(faces[is_seen])
    row, column = y.astype(int), x.astype(int)
    np.testing.assert_allclose(np.bincount(row * size + column, areas, size * size), 1, rtol=0, atol=1e3 * ref.GRID)

    colors = np.tile(premultiplied(np.asarray(background, float)), (len(areas), 1))
    for region, color, mode in layers:
        shapely.prepare(region)
        inside = np.flatnonzero(shapely.contains_xy(region, x, y))
        source = np.broadcast_to(color, (size, size, 4))[row[inside], column[inside]]
        colors[inside] = w3c(mode, colors[inside], source)
    pixels = np.zeros((size, size, 4))
    np.add.at(pixels, (row, column), areas[:, None] * colors)
    return pixels
