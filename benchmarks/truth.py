"""The right pixels for each job, from shapely."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import shapely
import workloads
from numpy.typing import NDArray
from scipy.special import ndtr
from shapely import affinity
from workloads import BOX, DISC, ELLIPSE, Shapes

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]
# The signed distance from a shape, at points x + iy.
Field = Callable[[Complexes], Floats]


def heart_points(per_curve: int) -> Floats:
    t = np.linspace(0, 1, per_curve, endpoint=False)[:, None]
    weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.concatenate([(weights * workloads.HEART_CURVES[i : i + 4, None]).sum(0) for i in (0, 3)])


def cubic_points(controls: Floats, per_curve: int = 400) -> Floats:
    """Along cubics that are joined end to end. The points crowd towards the ends, where caps and joins need them."""
    t = (1 - np.cos(np.linspace(0, np.pi, per_curve + 1)[1:, None])) / 2
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.concatenate([controls[:1], *(weights @ controls[i : i + 4] for i in range(0, len(controls) - 1, 3))])


def disc(x: float, y: float, radius: float, quad_segs: int = 1024) -> Any:
    return shapely.Point(x, y).buffer(radius, quad_segs=quad_segs)


def region(kind: int, x: float, y: float, a: float, b: float, angle: float) -> Any:
    if kind == DISC:
        return disc(x, y, a)
    unit = (
        shapely.box(-1, -1, 1, 1)
        if kind == BOX
        else disc(0, 0, 1)
        if kind == ELLIPSE
        else shapely.Polygon(heart_points(2000))
    )
    return affinity.translate(
        affinity.rotate(affinity.scale(unit, a, b, origin=(0, 0)), angle, (0, 0), use_radians=True), x, y
    )


def areas(shape: Any, size: int, left: int = 0, top: int = 0) -> Floats:
    """The share of each pixel of a square that a region covers."""
    x, y = np.meshgrid(np.arange(size) + left, np.arange(size) + top)
    shapely.prepare(shape)
    pixels = shapely.box(x, y, x + 1, y + 1)
    share = shapely.contains_properly(shape, pixels).astype(float)
    cut = shapely.intersects(shape, pixels) & (share == 0)
    share[cut] = [shapely.clip_by_rect(shape, i, j, i + 1, j + 1).area for i, j in zip(x[cut], y[cut])]
    return np.asarray(share)


def stroke(points: Floats, width: float, size: int, left: int = 0, top: int = 0) -> Any:
    """A polyline's stroke with round caps and joins, from only the sides that reach a square of pixels."""
    sides, corner = np.stack([points[:-1], points[1:]], 1), np.array([left, top])
    near = ((sides.max(1) > corner - width / 2) & (sides.min(1) < corner + size + width / 2)).all(1)
    # `buffer` simplifies its input, so each side is buffered alone.
    return shapely.union_all(shapely.buffer(shapely.linestrings(sides[near]), width / 2, quad_segs=64))


def butt_stroke(points: Floats, width: float) -> Any:
    """A polyline's stroke with butt caps and round joins: a rectangle on each side, and a fan at each corner."""
    at = points @ [1, 1j]
    across = 0.5j * width * np.exp(1j * np.angle(np.diff(at)))
    turns = np.angle(across[1:] / across[:-1])
    rings = list(np.stack([at[:-1] + across, at[1:] + across, at[1:] - across, at[:-1] - across], 1))
    for corner, before, turn in zip(at[1:], across, turns):
        spokes = -np.sign(turn) * before * np.exp(1j * np.linspace(0, turn, 2 + int(abs(turn) * 64)))
        rings.append(corner + np.r_[0, spokes])
    parts = np.array([shapely.Polygon(np.c_[ring.real, ring.imag]) for ring in rings])
    # Neighbours overlap a little, which leaves no cracks between them.
    return shapely.union_all(shapely.buffer(parts, 1e-6, join_style="bevel"))


def blurred(shape: Any, sigma: float, size: int) -> Floats:
    """A polygon with short sides under a Gaussian, averaged over each pixel, by Green's theorem."""
    ring = shapely.get_coordinates(shapely.orient_polygons(shape).exterior)
    x, y = ((ring[1:] + ring[:-1]).T[..., None] / 2 - np.arange(size + 1)) / sigma
    ramps = sigma * (x * ndtr(x) + np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi))
    return np.asarray((np.diff(ndtr(y)) * np.diff(ring[:, 1])[:, None]).T @ np.diff(ramps))


def signed_distance(shape: Any, x: Floats, y: Floats) -> Floats:
    return np.asarray(
        shapely.distance(shape.boundary, shapely.points(x, y)) * (1 - 2 * shapely.contains_xy(shape, x, y))
    )


def feathered(shape: Any, feather: float, size: int) -> Floats:
    """The normal distribution function of `-distance / feather`, averaged over 6 x 6 points of each pixel."""
    x, y = np.meshgrid(*[np.arange(size) + 0.5] * 2)
    distance = signed_distance(shape, x, y)
    share, near = (distance < 0).astype(float), np.abs(distance) < 4 * feather + 1
    dx, dy = (np.mgrid[:6, :6].reshape(2, -1) - 2.5) / 6
    fine = signed_distance(shape, x[near, None] + dx, y[near, None] + dy)
    share[near] = np.vectorize(math.erfc, [float])(fine / feather / 2**0.5).mean(1) / 2
    return share


def from_disc(centre: complex, radius: float) -> Field:
    return lambda points: np.abs(points - centre) - radius


def from_box(a: float, b: float, angle: float) -> Field:
    """About the origin, with half sizes `a` and `b`."""

    def distance(points: Complexes) -> Floats:
        turned = points * np.exp(-1j * angle)
        u, v = np.abs(turned.real) - a, np.abs(turned.imag) - b
        return np.asarray(np.hypot(u.clip(0), v.clip(0)) + np.minimum(np.maximum(u, v), 0))

    return distance


def from_region(shape: Any) -> Field:
    return lambda points: signed_distance(shape, points.real, points.imag)


def smooth_union(first: Field, second: Field, radius: float, starts: Complexes, ends: Complexes) -> Any:
    """By its formula on the true distances.

    It has a vertex on each segment from `starts` to `ends`, found by bisection. Each must leave the result just once.
    """
    for _ in range(20):
        middles = (starts + ends) / 2
        a, b = first(middles), second(middles)
        inside = np.minimum(a, b) < np.maximum(radius - np.abs(a - b), 0) ** 2 / (4 * radius)
        starts, ends = np.where(inside, middles, starts), np.where(inside, ends, middles)
    return shapely.Polygon(np.c_[starts.real, starts.imag])


def visible_parts(regions: Sequence[Any], size: int) -> list[Any]:
    """What shows of each on a square canvas, with the last on top."""
    parts, free = [], shapely.box(0, 0, size, size)
    for shape in reversed(regions):
        parts.append(shape & free)
        free -= shape
    return parts[::-1]


def average(layers: Sequence[tuple[Any, float, float]], size: int, left: int = 0, top: int = 0) -> Floats:
    """One channel of a square of pixels over black, from the region, value and alpha of each draw.

    The outlines and the pixels' borders cut the square into faces of one colour each.
    """
    free, shown = shapely.box(left, top, left + size, top + size), []
    for shape, value, alpha in reversed(layers):
        # Leaving out what is hidden is only for speed.
        if shapely.intersects(shape, free):
            shown.append((shape, value, alpha))
            free = free - shape if alpha == 1 else free
    x, y = np.meshgrid(np.arange(size) + left, np.arange(size) + top)
    window = shapely.box(left - 1, top - 1, left + size + 1, top + size + 1)
    lines = [*shapely.boundary(shapely.box(x, y, x + 1, y + 1)).ravel(), *(own[0].boundary & window for own in shown)]
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(shapely.GeometryCollection(lines))]))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).T
    values = np.zeros(len(faces))
    for shape, value, alpha in reversed(shown):
        shapely.prepare(shape)
        values += shapely.contains_xy(shape, x, y) * alpha * (value - values)
    bounds = (top, top + size), (left, left + size)
    return np.asarray(np.histogram2d(y, x, size, bounds, weights=values * shapely.area(faces))[0])


def picture(shapes: Shapes, image: int, size: int) -> Floats:
    """The red channel of an image's top left corner."""
    row = shapes[image, :]
    near = np.flatnonzero(np.maximum(row.x, row.y) - 2 * np.maximum(row.a, row.b * (row.kind != DISC)) < size)
    regions = [region(row.kind[i], row.x[i], row.y[i], row.a[i], row.b[i], row.angle[i]) for i in near]
    return average(list(zip(regions, row.color[near, 0] / 255, row.color[near, 3] / 255)), size)


def hexagons(centres: Floats, radius: float) -> Floats:
    angles = np.radians(np.arange(6) * 60 - 90)
    return centres[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def pupil(quad_segs: int = 4096) -> Any:
    centres, radius, hole, struts = workloads.pupil()
    shadows = shapely.buffer(shapely.linestrings(struts[:, :4].reshape(-1, 2, 2)), struts[:, 4] / 2, cap_style="flat")
    return shapely.multipolygons(shapely.polygons(hexagons(centres, radius))) - shapely.union_all(
        [disc(*hole, quad_segs), *shadows]
    )


def field(step: int) -> Floats:
    """At every `step`th pixel."""
    first, (x, y, width, height, angle), hole = workloads.FIELD
    shape = (disc(*first) | region(BOX, x, y, width / 2, height / 2, angle)) - disc(*hole)
    return signed_distance(shape, *np.meshgrid(*[np.arange(0, 512, step) + 0.5] * 2))
