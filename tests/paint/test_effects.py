"""Gradients against their formulas, in float64."""

import numpy as np
import pytest

import sdfcanvas as sc

from support.truth import fields, pairs
from support.truth import reference as ref
from support.truth.soft_shapes import box, halved

X, Y = ref.centres()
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


# No channel of these ramps changes by more than 0.4 in a pixel.
STOPS, RAMP_BOUND = [-4, -1, 2, 6], ref.BOUND + 0.4 * ref.DISTANCE_BOUND


@pytest.mark.parametrize("as_union", [False, True])
def test_distance_gradients_as_fill_and_stroke(as_union, engine):
    pair, gradient = box(16, 16.3, 15, 9, 0.4), sc.DistanceGradient(STOPS, COLORS)
    shape, distance = halved(pair) if as_union else pair
    found = painted(engine, shape, fill=gradient, stroke=gradient, stroke_width=7, stroke_align="outside")
    covered = ref.areas(ref.grown(ref.box(16, 16.3, 15, 9, angle=0.4), 7))[..., None]
    np.testing.assert_allclose(found, covered * ramp(distance(X, Y), STOPS), rtol=0, atol=RAMP_BOUND)


@pytest.mark.parametrize("seed", range(8))
def test_distance_gradients_of_random_trees(seed, engine):
    shape, region = pairs.tree(np.random.default_rng(seed), 2 + seed % 3)
    expected = ref.areas(region)[..., None] * ramp(ref.signed_distance(region, X, Y), STOPS)
    found = painted(engine, shape, fill=sc.DistanceGradient(STOPS, COLORS))
    assert expected.any()
    np.testing.assert_allclose(found, expected, rtol=0, atol=RAMP_BOUND)


def test_a_distance_gradient_is_in_the_canvas_units(engine):
    shape = sc.Ellipse(16, 8, 13, 6) - sc.Circle(99, 99, 1)
    found = painted(engine, shape, extent=(0, 32, 0, 16), fill=sc.DistanceGradient(STOPS, COLORS))
    colors = ramp(fields.ellipse(16, 8, 13, 6)(X, 16 - Y / 2), STOPS)
    np.testing.assert_allclose(found, ref.areas(ref.ellipse(16, 16, 13, 12))[..., None] * colors, atol=RAMP_BOUND)


def test_a_distance_gradient_reaches_tiles_that_no_edge_crosses(engine):
    shape, stops = sc.Circle(16, 20, 300) - sc.Box(120, 90, 40, 30, angle=0.3), [-150, -110, -90, -60]
    expected = ramp(-fields.box(120, 90, 40, 30, 0.3)(X, Y), stops)
    np.testing.assert_allclose(
        painted(engine, shape, fill=sc.DistanceGradient(stops, COLORS)), expected, atol=ref.BOUND
    )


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
