"""Signed distances as functions of x and y, and the pixels and regions that follow from them.

A field is any such function that changes by at most 1 for each unit moved. Nothing here calls sdfcanvas.
"""

import contourpy
import numpy as np
import shapely

from support.truth import reference as ref

GOLDEN = (5**0.5 - 1) / 2
HALF_DIAGONAL = 0.7072


def disc(cx, cy, radius):
    return lambda x, y: np.hypot(x - cx, y - cy) - radius


def ring(cx, cy, inner, outer):
    return band(disc(cx, cy, inner), 0, outer - inner)


def band(field, low, high):
    """Negative where a field lies between two values."""
    return lambda x, y: np.abs(field(x, y) - (low + high) / 2) - (high - low) / 2


def folded(x, y, cx, cy, angle):
    """Coordinates along a shape's own axes, mirrored into the first quadrant."""
    local = ((x - cx) + 1j * (y - cy)) * np.exp(-1j * angle)
    return np.abs(local.real), np.abs(local.imag)


def box(cx, cy, width, height, angle=0.0, corner_radius=0.0):
    def distance(x, y):
        u, v = folded(x, y, cx, cy, angle)
        u, v = u - width / 2 + corner_radius, v - height / 2 + corner_radius
        return np.hypot(np.maximum(u, 0), np.maximum(v, 0)) + np.minimum(np.maximum(u, v), 0) - corner_radius

    return distance


def ellipse(cx, cy, a, b, angle=0.0):
    """Each step finds the nearest point of the circle that fits the ellipse at the last one."""

    def distance(x, y):
        u, v = folded(x, y, cx, cy, angle)
        cos = sin = 0.5**0.5
        for _ in range(8):
            ex, ey = (a * a - b * b) / a * cos * cos * cos, (b * b - a * a) / b * sin * sin * sin
            share = np.sqrt(((a * cos - ex) ** 2 + (b * sin - ey) ** 2) / ((u - ex) ** 2 + (v - ey) ** 2 + 1e-30))
            cos, sin = (((u - ex) * share + ex) / a).clip(0, 1), (((v - ey) * share + ey) / b).clip(0, 1)
            length = np.sqrt(cos * cos + sin * sin)
            cos, sin = cos / length, sin / length
        return np.hypot(u - a * cos, v - b * sin) * np.where((u / a) ** 2 + (v / b) ** 2 < 1, -1, 1)

    return distance


def distance_to(region):
    """As `ref.signed_distance`, but quick where many points share a unit square."""
    region = ref.polygons_of(shapely.remove_repeated_points(region))
    if region.is_empty:
        return lambda x, y: np.full(np.shape(x), np.inf)
    shapely.prepare(region)
    points, rings = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(region)), return_index=True)
    is_edge = rings[:-1] == rings[1:]
    steps = np.diff(points, axis=0)[is_edge]
    edges = np.c_[points[:-1][is_edge], steps, 1 / (steps**2).sum(1)].T
    candidates = {}

    def squared(x, y, x0, y0, dx, dy, inverse):
        x, y = x - x0, y - y0
        along = np.minimum(np.maximum((x * dx + y * dy) * inverse, 0), 1)
        return (x - along * dx) ** 2 + (y - along * dy) ** 2

    def near(square):
        """The edges that can be the nearest to a point of a unit square, from its corner and in float32."""
        if square not in candidates:
            reach = np.sqrt(squared(square.real + 0.5, square.imag + 0.5, *edges))
            chosen = edges.T[reach <= reach.min() + 2 * HALF_DIAGONAL] - [square.real, square.imag, 0, 0, 0]
            candidates[square] = chosen.T[..., None].astype(np.float32)
        return candidates[square]

    def distance(x, y):
        sign = np.where(shapely.contains_xy(region, x, y), -1, 1)
        x, y, least = np.ravel(x), np.ravel(y), np.full(sign.size, np.inf)
        if edges.shape[1] <= 24:
            for edge in edges.T:
                np.minimum(least, squared(x, y, *edge), out=least)
        elif sign.size:
            squares = np.floor(x) + 1j * np.floor(y)
            order = np.argsort(squares.real * 1e6 + squares.imag, kind="stable")
            x, y = (x - squares.real).astype(np.float32), (y - squares.imag).astype(np.float32)
            for group in np.split(order, np.flatnonzero(np.diff(squares[order])) + 1):
                least[group] = squared(x[group], y[group], *near(squares[group[0]])).min(0)
        return sign * np.sqrt(least).reshape(sign.shape)

    return distance


def pixel_means(function, field, samples, size=32):
    """The mean over each pixel of a function of a field. `samples` is a Fibonacci number.

    The points are a Fibonacci lattice, folded in half to make the integrand periodic. Pixels where the field has a
    crease get four times as many.
    """
    x, y = ref.centres(size)
    middle = field(x, y)
    values = function(middle[..., None] + np.linspace(-HALF_DIAGONAL, HALF_DIAGONAL, 15))
    means, varies = values[..., 7], np.ptp(values, axis=-1) > 2e-5
    corners = field(*(axis - 0.5 for axis in ref.centres(size + 1)))
    diagonals = np.array([corners[1:, 1:] + corners[:-1, :-1], corners[1:, :-1] + corners[:-1, 1:]]) / 2
    is_creased = np.abs(diagonals - middle).max(0) > 0.06
    for chosen, count in ((varies & ~is_creased, samples), (varies & is_creased, round(samples / GOLDEN**3))):
        k = np.arange(count)
        u, v = (np.abs(2 * ((k * step + 0.25) / count % 1) - 1) - 0.5 for step in (1, round(count * GOLDEN)))
        means[chosen] = function(field(x[chosen, None] + u, y[chosen, None] + v)).mean(-1)
    return means


def negative_share(field, size=32, tolerance=2e-4):
    """The share of each pixel where a field is negative.

    A square is quartered until the field has one sign in it, or is linear there to `tolerance` px.
    """
    x, y = (axis.ravel() for axis in ref.centres(size))
    shares, side = np.zeros((size, size)), 1.0
    across, down = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]])[..., None] / 2
    while len(x):
        middle = field(x, y)
        is_inside, is_near = middle <= -side * HALF_DIAGONAL, np.abs(middle) < side * HALF_DIAGONAL
        np.add.at(shares, (y[is_inside].astype(int), x[is_inside].astype(int)), side**2)
        x, y, middle = x[is_near], y[is_near], middle[is_near]
        if side <= 1 / 8:
            corners = field(x + side * across, y + side * down)
            bend = np.abs((corners[:2] + corners[2:]) / 2 - middle).max(0)
            slope = np.hypot(*(corners[:2] - corners[2:])) / side / 2**0.5
            is_clear = np.abs(middle) > np.abs(corners - middle).max(0) + 4 * bend
            done = (bend <= tolerance * slope) | is_clear | (side**2 < tolerance / 20)
            share = triangle_share(middle[done], corners[:, done], np.roll(corners[:, done], 1, 0)).mean(0)
            np.add.at(shares, (y[done].astype(int), x[done].astype(int)), share * side**2)
            x, y = x[~done], y[~done]
        side /= 2
        x, y = (x + side * across).ravel(), (y + side * down).ravel()
    return shares


def triangle_share(*values):
    """The share of a triangle where a linear function with these values at its corners is negative."""
    low, middle, high = np.sort(np.broadcast_arrays(*values), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        tip, all_but_tip = low**2 / (middle - low) / (high - low), 1 - high**2 / (high - middle) / (high - low)
    return np.select([low >= 0, high <= 0, middle >= 0], [0, 1, tip], all_but_tip)


def negative_region(field, bounds=(-8, -8, 40, 40), levels=4):
    """The shapely region where a field is negative, which must lie within the bounds.

    Marching squares finds the rings on a grid of 2**-levels px. Their points are then moved onto the zeros, and
    chords are split until they follow the zeros into every corner.
    """
    # No round number lies on this grid.
    left, top = bounds[0] - 0.01 * GOLDEN, bounds[1] - 0.01 * GOLDEN**2
    values, step = np.zeros((bounds[3] - bounds[1], bounds[2] - bounds[0]), np.float32), 1.0
    for _ in range(levels):
        values, step = values.repeat(2, 0).repeat(2, 1), step / 2
        row, column = np.nonzero(np.abs(values) < 4 * step)
        values[row, column] = field(left + (column + 0.5) * step, top + (row + 0.5) * step)
    assert min(values[[0, -1]].min(), values[:, [0, -1]].min()) > 0, "the region reaches the bounds"

    def at(points):
        return field(points.real, points.imag)

    rings = []
    # With only signs to go by, each point is in the middle of a side of a square.
    for line in contourpy.contour_generator(z=values < 0, line_type="Separate").lines(0.5):
        line = line.round(3)
        ends = [(end + 0.5) @ [step, 1j * step] + complex(left, top) for end in (np.floor(line[1:]), np.ceil(line[1:]))]
        rings.append(follow_zeros(at, zero_between(at, *ends)))
    region = shapely.Polygon()
    polygons = [shapely.Polygon(np.c_[points.real, points.imag]) for points in rings]
    for polygon in sorted(polygons, key=lambda polygon: -polygon.area):
        operator = "__or__" if polygon.exterior.is_ccw else "__sub__"
        simple = shapely.make_valid(polygon.simplify(3e-5, preserve_topology=False), method="structure")
        region = ref.combine(operator, region, ref.polygons_of(simple))
    stray = np.abs(field(*shapely.get_coordinates(region.segmentize(0.05)).T)).max(initial=0)
    assert stray < 2e-4, "the grid is too coarse for a needle or a crack"
    return region


def zero_between(at, a, b):
    """A zero on each segment whose ends differ in sign."""
    parts = 2 if len(a) > 100 else 32
    is_negative, shares = at(a)[:, None] < 0, np.arange(1, parts) / parts
    span = b - a
    while np.abs(span).max() > 2e-6:
        is_same = (at(a[:, None] + span[:, None] * shares) < 0) == is_negative
        span = span / parts
        a = a + span * is_same.cumprod(1).sum(1)
    return a + span / 2


def follow_zeros(at, points):
    """Splits the chords of a ring, which has the negative side on its left, at the zero beside each one's middle."""
    is_new = np.ones(len(points), bool)
    for _ in range(100):
        chord = np.flatnonzero(is_new | np.roll(is_new, -1))
        step = np.roll(points, -1)[chord] - points[chord]
        middle = points[chord] + step / 2
        is_negative = at(middle) < 0
        toward = np.where(is_negative, -1j, 1j) * step
        is_off = (at(middle + 2e-5 * np.exp(1j * np.angle(toward))) < 0) == is_negative
        is_off &= np.abs(step) > 4e-5
        chord, toward, middle, is_negative = chord[is_off], toward[is_off], middle[is_off], is_negative[is_off]
        # A longer reach could jump a needle and land on another part of the boundary.
        reach = np.geomspace(2e-5, np.minimum(4 * np.abs(toward), 0.1), 32, axis=1)
        probes = middle[:, None] + (toward / np.abs(toward))[:, None] * reach
        is_past = (at(probes) < 0) != is_negative[:, None]
        found = np.flatnonzero(is_past.any(1))
        if not len(found):
            break
        zeros = zero_between(at, middle[found], probes[found, is_past[found].argmax(1)])
        is_new = np.insert(np.zeros(len(points), bool), chord[found] + 1, True)
        points = np.insert(points, chord[found] + 1, zeros)
    return points
