"""Feathers, gradients and smooth booleans against their formulas, in float64."""

import math

import numpy as np
import pytest
import reference as ref
from reference import LOOSE_BOUND, coverage

import sdfcanvas as sc

X, Y = ref.centres()
normal_cdf = np.vectorize(lambda x: 0.5 * math.erfc(-x / math.sqrt(2)))


def disc(cx, cy, radius):
    return sc.Circle(cx, cy, radius), lambda x, y: np.hypot(x - cx, y - cy) - radius


def box(cx, cy, width, height, angle=0.0):
    def distance(x, y):
        local = ((x - cx) + 1j * (y - cy)) * np.exp(-1j * angle)
        u, v = np.abs(local.real) - width / 2, np.abs(local.imag) - height / 2
        return np.hypot(np.maximum(u, 0), np.maximum(v, 0)) + np.minimum(np.maximum(u, v), 0)

    return sc.Box(cx, cy, width, height, angle=angle), distance


def fine_grid(samples):
    """Points spread over each pixel, on a lattice that no edge lines up with."""
    k = np.arange(samples)
    return X[..., None] - 0.5 + (k + 0.5) / samples, Y[..., None] - 0.5 + (k * 0.6180339887498949 + 0.5 / samples) % 1


def pixel_mean(function, distance, samples=2584):
    """The mean over each pixel of a function of the distance, by way of a fine table."""
    d = distance(*fine_grid(samples))
    table = np.linspace(d.min(), d.max(), 20001)
    return np.interp(d, table, function(table)).mean(axis=-1)


def halved(pair):
    """The same box as a union of two halves, which has no closed form."""
    shape, distance = pair
    return (shape & sc.Box(0, 16, 32, 99)) | (shape & sc.Box(32, 16, 32, 99)), distance


SOFT = {
    "disc": disc(16.2, 15.7, 7),
    "dot": disc(16.2, 15.7, 0.4),
    "box": box(16, 16.3, 15, 9, 0.4),
    "hairline": box(16, 16.3, 22, 0.1, 0.1),
    "union": halved(box(16, 16.3, 15, 9, 0.4)),
}


@pytest.mark.parametrize("name", SOFT)
@pytest.mark.parametrize("feather", [0.06, 0.3, 1, 5])
def test_feather(name, feather, engine):
    shape, distance = SOFT[name]
    expected = pixel_mean(lambda d: normal_cdf(-d / feather), distance)
    np.testing.assert_allclose(coverage(shape, engine, feather=feather), expected, atol=LOOSE_BOUND)


@pytest.mark.parametrize("name", ["box", "union"])
def test_a_feathered_stroke(name, engine):
    shape, distance = SOFT[name]
    expected = pixel_mean(lambda d: normal_cdf((1.5 - d) / 0.8) - normal_cdf((-1.5 - d) / 0.8), distance)
    found = coverage(shape, engine, feather=0.8, stroke="red", stroke_width=3, stroke_align="center")
    np.testing.assert_allclose(found, expected, atol=LOOSE_BOUND)


def test_a_shape_off_the_canvas_still_glows_on_it(engine):
    shape, distance = halved(box(16, -9, 10, 6))
    np.testing.assert_allclose(
        coverage(shape, engine, feather=4), pixel_mean(lambda d: normal_cdf(-d / 4), distance), atol=LOOSE_BOUND
    )


COLORS = np.array([[1, 0, 0, 1], [0, 1, 0.5, 0.25], [0, 0, 1, 1], [1, 1, 0, 0]])


def ramp(position, stops):
    multiplied = np.c_[COLORS[:, :3] * COLORS[:, 3:], COLORS[:, 3]]
    return np.stack([np.interp(position, stops, channel) for channel in multiplied.T], axis=-1)


def painted(engine, shape=None, extent=None, **paint):
    canvas = sc.Canvas(32, 32, extent=extent).draw(shape or sc.Box(0, 0, 999, 999), **paint)
    return canvas.render(dtype=np.float32, premultiplied=True, engine=engine)


def test_linear_and_radial_gradients(engine):
    stops, even = [0.1, 0.4, 0.4, 0.9], np.linspace(0, 1, 4)
    along = ((X - 3) * 22 + (Y - 5) * 13.3) / (22**2 + 13.3**2)
    np.testing.assert_allclose(
        painted(engine, fill=sc.LinearGradient(3, 5, 25, 18.3, COLORS, stops)), ramp(along, stops), atol=1e-5
    )
    found = painted(engine, extent=(-1, 1, -2, 2), fill=sc.RadialGradient(0.1, 0.5, 1.2, COLORS), opacity=0.5)
    np.testing.assert_allclose(found, 0.5 * ramp(np.hypot(X / 16 - 1.1, 1.5 - Y / 8) / 1.2, even), atol=1e-5)
    np.testing.assert_allclose(
        painted(engine, fill=sc.RadialGradient(4, 4, 0, ["red", "blue"])), np.broadcast_to([0, 0, 1, 1], (32, 32, 4))
    )


@pytest.mark.parametrize("name", ["box", "union"])
def test_distance_gradients_as_fill_and_stroke(name, engine):
    (shape, distance), stops = SOFT[name], [-4, -1, 2, 6]
    gradient = sc.DistanceGradient(stops, COLORS)
    found = painted(engine, shape, fill=gradient, stroke=gradient, stroke_width=7, stroke_align="outside")
    covered = ref.areas(ref.grown(ref.box(16, 16.3, 15, 9, angle=0.4), 7))[..., None]
    np.testing.assert_allclose(found, covered * ramp(distance(X, Y), stops), atol=LOOSE_BOUND)


def test_gradients_broadcast(engine):
    rng = np.random.default_rng(0)
    x, colors, stops = rng.uniform(0, 16, (3, 2)), rng.random((3, 1, 5, 3)), np.sort(rng.random((1, 2, 5)))
    batch = sc.Canvas(16, 16, batch=3).circle(x, 8, 6, fill=sc.RadialGradient(x, 8, 6, colors, stops))
    for i, image in enumerate(batch.render(engine=engine)):
        alone = sc.Canvas(16, 16)
        for j in range(2):
            alone.circle(x[i, j], 8, 6, fill=sc.RadialGradient(x[i, j], 8, 6, colors[i, 0], stops[0, j]))
        np.testing.assert_array_equal(image, alone.render(engine=engine))
        np.testing.assert_array_equal(image, batch[i].render(engine=engine))


def ring(x, y, inner, outer):
    middle = disc(x, y, (inner + outer) / 2)[1]
    return sc.Circle(x, y, outer) - sc.Circle(x, y, inner), lambda *at: np.abs(middle(*at)) - (outer - inner) / 2


def smooth_min(a, b, radius):
    return np.minimum(a, b) - np.maximum(radius - np.abs(a - b), 0) ** 2 / (4 * radius)


SMOOTH = {
    "smooth_union": smooth_min,
    "smooth_subtract": lambda a, b, radius: -smooth_min(-a, b, radius),
    "smooth_intersect": lambda a, b, radius: -smooth_min(-a, -b, radius),
}
OPERANDS = {
    "overlapping": (box(13, 15, 16, 12, 0.3), disc(20, 19, 7), 4),
    "apart": (disc(9, 15, 5), box(21.5, 17, 11, 13, 0.7), 9),
    "a hairline": (disc(16, 14, 8), box(16, 20.3, 28, 0.05, 0.2), 3),
    "the same": (disc(16, 16, 8), disc(16, 16, 8), 6),
    "a radius over their size": (box(15, 16, 26, 22, 0.2), disc(18, 15, 12), 36),
    "one is swallowed": (disc(16, 16, 3), disc(19, 16, 5), 40),
    "shrunk past the centre": (disc(16, 16, 6), disc(16.2, 16, 6.5), 27),
    "shrunk to the centre": (disc(16, 16, 6), disc(16, 16, 6), 24),
    "shrunk nearly to the centre": (disc(16, 16, 9), disc(16.5, 16, 9.2), 30),
    "one within the other": (disc(18, 16, 4.5), box(19, 15, 22, 18, 1.1), 16),
    "a corner just within": (box(16.4, 16.3, 19, 21, 0), box(3.0, 15.3, 5.9, 5.9, np.pi / 4), 35),
    "a hole that closes": (box(19, 15.5, 23, 20, 2.8), ring(14, 14, 4.3, 10.3), 37),
    "a vast radius": (box(13, 15, 16, 12, 0.3), disc(20, 19, 7), 1e6),
    "mostly out of view": (disc(-290, 14, 300), box(114, 120, 200, 200, 0.1), 30),
}


def sampled_region(field):
    """The share of each pixel where a field is negative. Only pixels near its zeros are sampled finely."""
    share, near = (field(X, Y) < 0).astype(float), np.abs(field(X, Y)) < 0.71
    k = np.arange(46368)
    for i, j in np.argwhere(near):
        share[i, j] = (field(j + (k + 0.5) / len(k), i + (k * 0.6180339887498949) % 1) < 0).mean()
    return share


@pytest.mark.parametrize("method", SMOOTH)
@pytest.mark.parametrize("name", OPERANDS)
def test_smooth_booleans(method, name, engine):
    (a, from_a), (b, from_b), radius = OPERANDS[name]
    expected = sampled_region(lambda x, y: SMOOTH[method](from_a(x, y), from_b(x, y), radius))
    np.testing.assert_allclose(coverage(getattr(a, method)(b, radius), engine), expected, atol=LOOSE_BOUND)


def test_smooth_booleans_stroke_nest_and_give_distances(engine):
    # Of two equal discs, the smooth union is a disc larger by a quarter of the radius.
    blob = sc.Circle(12, 16, 5).smooth_union(sc.Circle(12, 16, 5), 8)
    ring = ref.disc(12, 16, 7) - ref.disc(12, 16, 5)
    ref.assert_covers(coverage(blob, engine, stroke="red", stroke_width=2), ring, LOOSE_BOUND)
    np.testing.assert_allclose(
        sc.Canvas(32, 32).draw(blob).distance(engine=engine), disc(12, 16, 7)[1](X, Y), atol=0.01
    )
    other, from_other = box(23, 16, 8, 14)
    expected = sampled_region(lambda x, y: smooth_min(disc(12, 16, 7)[1](x, y), from_other(x, y), 3))
    np.testing.assert_allclose(coverage(blob.smooth_union(other, 3), engine), expected, atol=LOOSE_BOUND)
    bitten = ref.disc(12, 16, 7) - ref.box(23, 16, 8, 14)
    ref.assert_covers(coverage(blob.smooth_subtract(other, 0), engine), bitten, LOOSE_BOUND)
