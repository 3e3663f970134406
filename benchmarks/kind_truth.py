"""The right pixels for each kind of draw, from shapely."""

from collections.abc import Callable
from typing import Any

import kind_scenes as scenes
import lettering
import numpy as np
import shapely
import truth
import workloads
from kind_scenes import STROKE_WIDTH, Batch
from shapely import affinity, ops
from workloads import Floats


def smooth_union(a: float, b: float, angle: float) -> Any:
    """Of a disc and a box about the origin. Both distances grow along every ray from there."""
    corners = (angle + np.arctan2([b, b, -b, -b], [a, -a, -a, a])) % (2 * np.pi)
    ends = (np.hypot(a, b) + scenes.SMOOTHING) * np.exp(
        1j * np.sort(np.r_[2 * np.pi * np.arange(8192) / 8192, corners])
    )
    return truth.smooth_union(truth.from_disc(0, a), truth.from_box(a, b, angle), scenes.SMOOTHING, 0 * ends, ends)


def pie(sweep: float) -> Any:
    turns = np.linspace(0, sweep, 2048)
    return shapely.Polygon(np.r_[[(0, 0)], np.c_[np.cos(turns), np.sin(turns)]])


def rounded_polygon() -> Any:
    turns = np.arange(scenes.SIDES) * 2 * np.pi / scenes.SIDES
    reach = 1 - scenes.ROUNDING / np.cos(np.pi / scenes.SIDES)
    return shapely.Polygon(reach * np.c_[np.sin(turns), -np.cos(turns)]).buffer(scenes.ROUNDING, quad_segs=256)


def dashed(points: Floats) -> Any:
    line = shapely.LineString(points)
    dashes = [ops.substring(line, at, at + scenes.DASH[0]) for at in np.arange(0, line.length, sum(scenes.DASH))]
    return shapely.union_all([truth.butt_stroke(shapely.get_coordinates(dash), STROKE_WIDTH) for dash in dashes])


def region(kind: str, given: Batch, draw: int, image: int = 0) -> Any:
    """One draw, in pixels."""
    x, y, a, b, angle = (getattr(given.shapes, name)[image, draw] for name in ("x", "y", "a", "b", "angle"))
    box, ring = truth.region(workloads.BOX, 0, 0, a, b, angle), given.rings[image, draw]

    def placed(unit: Any) -> Any:
        return affinity.rotate(affinity.scale(unit, a, a, origin=(0, 0)), angle, (0, 0), use_radians=True)

    makers: dict[str, Callable[[], Any]] = {
        "discs": lambda: truth.disc(0, 0, a),
        "boxes": lambda: box,
        "ellipses": lambda: truth.region(workloads.ELLIPSE, 0, 0, a, b, angle),
        "stars": lambda: placed(shapely.Polygon(scenes.STAR)),
        "polygons": lambda: shapely.Polygon(ring),
        "pies": lambda: placed(pie(scenes.SWEEP * b)),
        "lines": lambda: truth.region(workloads.BOX, 0, 0, a, b / 8, angle),
        "rounded polygons": lambda: placed(rounded_polygon()),
        "hearts": lambda: truth.region(workloads.HEART, 0, 0, a, a, angle),
        "hearts scaled unevenly": lambda: truth.region(workloads.HEART, 0, 0, a, b, angle),
        "closed beziers": lambda: shapely.Polygon(truth.cubic_points(np.r_[ring, ring[:1]])),
        "csg": lambda: (truth.disc(0, 0, a) | box) - truth.disc(b / 2, 0, a / 2),
        "ellipse - ellipse": lambda: (
            makers["ellipses"]() - truth.region(workloads.ELLIPSE, b / 2, 0, a / 2, b / 2, angle)
        ),
        "disc - disc": lambda: truth.disc(0, 0, a) - truth.disc(b / 2, 0, a / 2),
        "words": lambda: placed(lettering.region(str(given.words[image, draw]))),
        "polylines": lambda: shapely.LineString(given.walks[image, draw]).buffer(STROKE_WIDTH / 2, quad_segs=256),
        "two cubics": lambda: truth.butt_stroke(truth.cubic_points(given.controls[image, draw]), STROKE_WIDTH),
        "dashed polylines": lambda: dashed(given.walks[image, draw]),
        "smooth unions": lambda: smooth_union(a, b, angle),
    }
    sx, sy = scenes.STRETCH if kind.endswith(scenes.UNEVEN) else (1, 1)
    return affinity.affine_transform(makers[scenes.outline(kind)](), [sx, 0, 0, sy, x, y])


def soft_coverage(kind: str, shape: Any, size: int) -> Floats:
    if kind.startswith("feathered"):
        return truth.feathered(shape.simplify(1e-3), scenes.FEATHER, size)
    return truth.blurred(shape, scenes.BLUR, size)


def first_image(kind: str, stroked: bool, given: Batch) -> Floats:
    """Its red channel."""
    size = given.shapes.size
    red, layers = np.zeros((size, size)), []
    for draw, color in enumerate(given.shapes.color[0]):
        shape = region(kind, given, draw)
        if kind.startswith(("blurred", "feathered")):
            red += soft_coverage(kind, shape, size) * (color[0] / 255 - red)
        elif stroked:
            # `buffer` simplifies its input, so each side is buffered alone.
            rings = [
                shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape.simplify(2e-4)))
            ]
            sides = shapely.linestrings(np.concatenate([np.stack([ring[:-1], ring[1:]], 1) for ring in rings]))
            inner = shape - shapely.union_all(shapely.buffer(sides, STROKE_WIDTH, quad_segs=64))
            layers += [(shape, 1.0, 1.0), (inner, color[0] / 255, 1.0)]
        else:
            layers.append((shape, color[0] / 255, 1.0))
    return truth.average(layers, size) if layers else red
