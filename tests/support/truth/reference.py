"""Expected values from shapely and plain geometry. Nothing here calls sdfcanvas but `coverage`."""

import contextlib
import itertools

import numpy as np
import shapely
from shapely import affinity

import sdfcanvas as sc

# How far a pixel's exact coverage may be from the true area.
BOUND = 1e-4
# The same for smooth booleans and feather.
LOOSE_BOUND = 0.002
# How far a pixel may be from the scene's true average, and one in which the edges of many opaque draws meet.
SEAMLESS_BOUND = 2e-4
CROWD_BOUND = 0.01
# How far a distance may be from the true one, in pixels.
DISTANCE_BOUND = 0.001
# How far the chords of a reference may stray from its curves.
SAGITTA = 5e-6
# Without a grid, a union of abutting polygons can lose one.
GRID = 1e-9


@contextlib.contextmanager
def finer(factor):
    """References made within stray this many times less, as those to be enlarged or with sharp tips need."""
    global SAGITTA
    usual, SAGITTA = SAGITTA, SAGITTA / factor
    try:
        yield
    finally:
        SAGITTA = usual


def coverage(shape, engine, size=32, antialias="exact", **paint):
    """What sdfcanvas makes of one draw."""
    canvas = sc.Canvas(size, size).draw(shape, **paint)
    return canvas.render(dtype=np.float32, channels="alpha", antialias=antialias, engine=engine)


def areas(region, size=32, origin=(0, 0)):
    """The share of each pixel that a shapely region covers.

    By Green's theorem, in float64: each piece of the boundary adds the area to its right within its row of pixels.
    """
    width, height = (size, size) if np.isscalar(size) else size
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(polygons_of(region), exterior_cw=True)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    edges = np.stack([points[:-1], points[1:]], 1)[ring[:-1] == ring[1:]] - origin
    edges = cut_at_whole_numbers(cut_at_whole_numbers(edges, 0, width), 1, height).clip(0, [width, height])
    (x, y), rise = edges.mean(1).T, edges[:, 1, 1] - edges[:, 0, 1]
    column, row = x.astype(int), y.astype(int)
    steps = np.zeros((height + 1, width + 2))
    np.add.at(steps, (row, column), rise * (column + 1 - x))
    np.add.at(steps, (row, column + 1), rise * (x - column))
    return steps.cumsum(1)[:height, :width]


def cut_at_whole_numbers(edges, axis, last):
    """Splits edges, of shape (N, 2, 2), wherever their coordinate on `axis` passes one of 0 to `last`."""
    begin, end = edges[:, :, axis].T
    low, high = np.ceil(np.minimum(begin, end)).clip(0, last + 1), np.ceil(np.maximum(begin, end)).clip(0, last + 1)
    cuts = (high - low).astype(int)
    edge = np.repeat(np.arange(len(edges)), cuts)
    nth = np.arange(len(edge)) - np.repeat(cuts.cumsum() - cuts, cuts)
    level = np.where((end > begin)[edge], low[edge] + nth, high[edge] - 1 - nth)
    start, step = edges[edge, 0], edges[edge, 1] - edges[edge, 0]
    points = start + step * ((level - start[:, axis]) / step[:, axis])[:, None]
    points[:, axis] = level
    return np.stack([np.insert(edges[:, 0], edge + 1, points, 0), np.insert(edges[:, 1], edge, points, 0)], 1)


def assert_covers(found, region, bound=BOUND, origin=(0, 0)):
    expected = areas(region, found.shape[::-1], origin)
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound)


def polygons_of(geometry):
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return shapely.MultiPolygon([part for part in parts if part.geom_type == "Polygon" and part.area > 0])


def arc_step(radius):
    """The angle of one chord. It divides 15 degrees, so that arcs of one circle share their vertices."""
    return np.pi / 12 / max(np.ceil(np.pi / 12 * np.sqrt(abs(radius) / 8 / SAGITTA)), 1)


def arc_points(x, y, radius, start=0.0, stop=2 * np.pi):
    angles = np.linspace(start, stop, int(np.ceil(abs(stop - start) / arc_step(radius) * (1 - 1e-9))) + 1)
    return np.stack([x + radius * np.cos(angles), y + radius * np.sin(angles)], axis=-1)


def disc(x, y, radius):
    return shapely.Polygon(arc_points(x, y, radius)[:-1])


def placed(region, x, y, angle):
    return affinity.translate(affinity.rotate(region, angle, origin=(0, 0), use_radians=True), x, y)


def hull(points):
    return shapely.linestrings(points).convex_hull


def box(x, y, width, height, corner_radius=0.0, angle=0.0):
    radius = min(corner_radius, width / 2, height / 2)
    dx, dy = width / 2 - radius, height / 2 - radius
    corners = [(dx, dy), (-dx, dy), (-dx, -dy), (dx, -dy)]
    if radius > 0:
        arcs = [arc_points(*corner, radius, k * np.pi / 2, (k + 1) * np.pi / 2) for k, corner in enumerate(corners)]
        corners = np.concatenate(arcs)
    return placed(hull(corners), x, y, angle)


def ellipse(x, y, rx, ry, angle=0.0):
    radius = max(rx, ry)
    return placed(affinity.scale(disc(0, 0, radius), rx / radius, ry / radius, origin=(0, 0)), x, y, angle)


def line(x0, y0, x1, y1, width, cap="butt"):
    length = np.hypot(x1 - x0, y1 - y0) + (0 if cap == "butt" else width)
    radius = width / 2 if cap == "round" else 0
    return box((x0 + x1) / 2, (y0 + y1) / 2, length, width, radius, np.arctan2(y1 - y0, x1 - x0))


def star(x, y, radii, angle=0.0):
    """A vertex at each of the radii in turn, the first pointing to -y."""
    angles = np.arange(len(radii)) * 2 * np.pi / len(radii) - np.pi / 2 + angle
    return shapely.Polygon(np.stack([x + radii * np.cos(angles), y + radii * np.sin(angles)], axis=-1))


def regular_polygon(x, y, radius, sides, angle=0.0, corner_radius=0.0):
    half = np.pi / sides
    rounding = min(corner_radius, radius * np.cos(half))
    reach, turns = radius - rounding / np.cos(half), np.arange(sides) * 2 * half - np.pi / 2
    corners = [arc_points(reach * np.cos(t), reach * np.sin(t), rounding, t - half, t + half) for t in turns]
    return placed(hull(np.concatenate(corners)), x, y, angle)


def pie(x, y, radius, start, stop):
    if stop - start > 2 * np.pi - GRID:
        return disc(x, y, radius)
    if abs(stop - start) < GRID:
        return shapely.Polygon()
    return shapely.Polygon(np.r_[[(x, y)], arc_points(x, y, radius, start, stop)])


def arc(x, y, radius, start, stop, width, cap="butt"):
    outer, inner = radius + width / 2, radius - width / 2
    if stop - start > 2 * np.pi - GRID:
        return disc(x, y, outer) - disc(x, y, inner) if inner > GRID else disc(x, y, outer)
    if stop - start < GRID:
        parts = []
    elif inner > GRID:
        parts = [shapely.Polygon(np.r_[arc_points(x, y, outer, start, stop), arc_points(x, y, inner, stop, start)])]
    else:
        # A pen wider than the circle sweeps a pie beyond the centre too.
        parts = [pie(x, y, outer, start, stop), *[pie(x, y, inner, start, stop)] * int(inner < -GRID)]
    for turn, heading in ((start, start - np.pi / 2), (stop, stop + np.pi / 2)):
        parts.append(line_cap((x + radius * np.cos(turn), y + radius * np.sin(turn)), heading, width, cap))
    return union(parts)


def line_cap(end, heading, width, cap):
    half_disc = pie(0, 0, width / 2, -np.pi / 2, np.pi / 2)
    region = {"butt": shapely.Polygon(), "round": half_disc, "square": half_disc.envelope}[cap]
    return placed(overlapping(region), *end, heading)


def overlapping(region):
    """A little larger, so that no crack is left between it and its neighbours."""
    return region.buffer(1e-7, join_style="mitre")


def line_join(corner, before, after, width, join, miter_limit):
    """What SVG adds outside a corner, between two headings."""
    turn = (after - before + np.pi) % (2 * np.pi) - np.pi
    start = before - np.copysign(np.pi / 2, turn)
    if join == "round":
        return overlapping(pie(*corner, width / 2, start, start + turn))
    if abs(np.sin(turn)) < GRID:
        return shapely.Polygon()
    spokes = [(1, start), (1, start + turn)]
    if join == "miter" and np.cos(turn / 2) * miter_limit >= 1:
        spokes.append((1 / np.cos(turn / 2), start + turn / 2))
    tips = [corner + width / 2 * reach * np.array([np.cos(angle), np.sin(angle)]) for reach, angle in spokes]
    return overlapping(polygons_of(hull([corner, *tips])))


def polyline(points, width, cap="butt", closed=False, join="round", miter_limit=4, dash=None):
    """SVG's stroke: a rectangle for each segment, a join outside each corner, and caps."""
    points = np.asarray(points, float)
    points = np.concatenate([points, points[:1]]) if closed else points
    points = points[np.r_[True, np.diff(points, axis=0).any(1)]]
    if len(points) == 1:
        return line(*points[0], *points[0], width, cap)
    runs = [points] if dash is None else dashes(points, dash, closed)
    parts = []
    for run in runs:
        is_loop = closed and np.array_equal(run, points)
        run = np.concatenate([run, run[1:2]]) if is_loop else run
        headings = np.arctan2(*np.diff(run, axis=0).T[::-1])
        parts += [line(*a, *b, width) for a, b in itertools.pairwise(run)]
        parts += [line_join(*corner, width, join, miter_limit) for corner in zip(run[1:], headings, headings[1:])]
        if not is_loop:
            parts += [line_cap(run[0], headings[0] + np.pi, width, cap), line_cap(run[-1], headings[-1], width, cap)]
    return union(parts)


def dashes(points, pattern, closed):
    """The points of each dash, for a pattern of one dash and one gap."""
    along = np.round(np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()], 9)
    runs = []
    for start in np.arange(0, along[-1], sum(pattern)):
        stop = min(start + pattern[0], along[-1])
        marks = [start, *along[(along > start) & (along < stop)], stop]
        runs.append(np.stack([np.interp(marks, along, axis) for axis in points.T], -1))
    # A dash that runs through the start of a closed line has a join there.
    if closed and len(runs) > 1 and stop == along[-1]:
        runs[0] = np.concatenate([runs.pop(), runs[0][1:]])
    return runs


def cubic_points(controls):
    acceleration = 6 * np.hypot(*np.diff(controls, 2, axis=0).T).max()
    t = np.linspace(0, 1, int(np.sqrt(acceleration / 8 / SAGITTA)) + 2)[:, None]
    weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]
    return sum(weight * control for weight, control in zip(weights, controls))


def svg_arc_points(start, end, radius, large, sweep):
    """SVG's circular arc between two points. A radius that is too small grows until the arc fits."""
    chord = complex(*(end - start))
    if chord == 0:
        return [end]
    half = np.arcsin(min(abs(chord) / 2 / radius, 1))
    turn, radius = 2 * (np.pi - half if large else half) * (1 if sweep else -1), max(radius, abs(chord) / 2)
    first = np.angle(chord) - turn / 2 - np.copysign(np.pi / 2, turn)
    centre = start - radius * np.array([np.cos(first), np.sin(first)])
    return [*arc_points(*centre, radius, first, first + turn)[:-1], end]


def filled(points, fill_rule="nonzero"):
    """The faces of a ring that may cross itself, chosen by their winding numbers."""
    points = np.asarray(points, float)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.node(shapely.linearrings(points)))))

    def is_inside(face):
        around = (points - face.representative_point().coords[0]) @ [1, 1j]
        winding = round(np.angle(np.roll(around, -1) / around).sum() / (2 * np.pi))
        return winding != 0 if fill_rule == "nonzero" else winding % 2 == 1

    return union([face for face in faces if is_inside(face)])


def union(regions):
    return polygons_of(shapely.union_all(regions, grid_size=GRID))


OPERATIONS = {
    "__or__": shapely.union,
    "__and__": shapely.intersection,
    "__sub__": shapely.difference,
    "__xor__": shapely.symmetric_difference,
}


def combine(operator, a, b):
    return polygons_of(OPERATIONS[operator](a, b, grid_size=GRID))


def without_slivers(region):
    """Parts and gaps thinner than 2e-7 px have no boundary."""
    for distance in (1e-7, -2e-7, 1e-7):
        region = region.buffer(distance, join_style="mitre", mitre_limit=1e6)
    return polygons_of(region)


def faces_where(is_inside, lines):
    """The faces between some lines that pass a test. Both take points as complex numbers.

    The lines must include the whole boundary of the region, so that one point of a face speaks for all of it.
    """
    noded = shapely.union_all([shapely.linestrings(line.real, line.imag) for line in lines], grid_size=GRID)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))
    # GEOS looks for an inner point along a row, and the rows of round-number shapes graze their curves.
    tilt = np.array([[np.cos(1), np.sin(1)], [-np.sin(1), np.cos(1)]])
    inner = shapely.get_coordinates(shapely.point_on_surface(shapely.transform(faces, lambda xy: xy @ tilt))) @ tilt.T
    return polygons_of(shapely.coverage_union_all(faces[is_inside(inner @ [1, 1j])]))


def grown(region, distance):
    """The region offset by a signed distance.

    `buffer` will not do: it first simplifies concave stretches by a hundredth of the distance.
    """
    region = shapely.orient_polygons(polygons_of(region))
    if distance == 0 or region.is_empty:
        return region
    boundary = region.boundary
    shapely.prepare([region, boundary])

    def is_inside(points):
        # Where two parallels meet head on, the sliver that rounding leaves between them counts as near.
        is_near = shapely.dwithin(boundary, shapely.points(points.real, points.imag), abs(distance) + 10 * GRID)
        return np.where(is_near, distance > 0, shapely.contains_xy(region, points.real, points.imag))

    rings = [shapely.get_coordinates(ring) @ [1, 1j] for ring in shapely.get_parts(boundary)]
    return faces_where(is_inside, [parallel(ring, distance) for ring in rings])


def parallel(ring, distance):
    """Each edge of a ring moved to its right, with an arc round each corner that turns away from that side."""
    is_edge = np.diff(ring) != 0
    corners, after = ring[:-1][is_edge], -1j * np.exp(1j * np.angle(np.diff(ring)[is_edge]))
    before = np.roll(after, 1)
    turns = np.angle(after / before)
    # The tip of a needle turns half round, and rounding must not choose which way.
    turns[np.abs(turns) > np.pi - 1e-6] = np.copysign(np.pi, distance)
    step = arc_step(distance)
    # At a slight turn the two moved edges just meet. Inside a sharp one they cross.
    is_slight = np.abs(turns) < 1.3 * step
    chords = np.where(is_slight, 0, np.where(turns * distance > 0, np.ceil(np.abs(turns) / step), 1)).astype(int)
    corner = np.repeat(np.arange(len(corners)), chords + 1)
    nth = np.arange(len(corner)) - (np.cumsum(chords + 1) - chords - 1)[corner]
    share = np.where(is_slight[corner], 0.5, nth / np.maximum(chords, 1)[corner])
    reach = distance / np.where(is_slight, np.cos(turns / 2), 1)
    points = corners[corner] + (reach * before)[corner] * np.exp(1j * turns[corner] * share)
    points = np.r_[points, points[0]]
    # An arc moved onto its centre would leave a knot of specks that all cross each other.
    line = shapely.remove_repeated_points(shapely.linestrings(points.real, points.imag), SAGITTA / 5)
    return shapely.get_coordinates(line) @ [1, 1j]


def band_edges(region, width, align):
    """The regions within the outer and the inner edge of a stroke."""
    outer = {"inside": 0, "center": width / 2, "outside": width}[align]
    return grown(region, outer), grown(region, outer - width)


def signed_distance(region, x, y):
    """From points to a region's boundary, negative inside."""
    x, y = np.broadcast_arrays(x, y)
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(polygons_of(region)))]
    if not rings:
        return np.full(x.shape, np.inf)
    edges = shapely.linestrings(np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings]))
    points = shapely.points(x.ravel(), y.ravel())
    _, distance = shapely.STRtree(edges).query_nearest(points, return_distance=True, all_matches=False)
    shapely.prepare(region)
    return np.where(shapely.contains_xy(region, x, y), -1, 1) * distance.reshape(x.shape)


def centres(size=32):
    """The x and the y of each pixel's centre."""
    return np.meshgrid(np.arange(size) + 0.5, np.arange(size) + 0.5)
