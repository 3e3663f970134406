"""With `feather`, alpha is the normal distribution function of -distance / feather, averaged over the pixel."""

import functools

import numpy as np
import pytest
import shapely
from scipy.special import ndtr, ndtri

import sdfcanvas as sc

from support.truth import fields, pairs
from support.truth import reference as ref
from support.truth.reference import LOOSE_BOUND, coverage
from support.truth.soft_shapes import box, disc, ellipse, halved, measured, ring, smooth

# For feathers under 0.05 px.
NARROW_BOUND = 0.004


def coast():
    """A ragged polygon of 3,000 vertices."""
    turns = np.arange(3000) * 2 * np.pi / 3000
    region = ref.star(16, 16, 9 + 2 * np.sin(5 * turns) + np.random.default_rng(0).uniform(0, 0.01, 3000))
    return sc.Polygon(shapely.get_coordinates(region)), region


def holed():
    outer, hole = [(4, 5), (28, 4), (27, 27), (5, 28)], [(10, 10), (22, 12), (15.5, 22)]
    region = shapely.Polygon(outer, [hole])
    return sc.Polygon.from_geo(region), region


def bitten():
    shape = (sc.Circle(13, 15, 8) | sc.Box(20, 18, 14, 9, angle=0.4)) - sc.Circle(17, 13, 4)
    return shape, (ref.disc(13, 15, 8) | ref.box(20, 18, 14, 9, angle=0.4)) - ref.disc(17, 13, 4)


def cells():
    """Boxes that abut or meet at a corner, on the borders of pixels and tiles."""
    corners = np.array([(4, 4, 16, 16), (16, 16, 28, 28), (16, 8, 24.5, 12), (4, 16, 8, 24.5)])
    return sc.Box.from_corners(*corners.T).union_all(), ref.union(shapely.box(*corners.T))


ZIGZAG, STYLE = [(5, 25), (11, 6), (17, 24), (27, 9), (7, 14)], {"join": "miter", "cap": "square"}
OUTLINES = {
    "star": lambda: (sc.Star(16, 16, 13, 4, 7, angle=0.2), ref.star(16, 16, np.tile([13, 4], 7), 0.2)),
    "hole": holed,
    "cells": cells,
    "stroke": lambda: (sc.Stroke(ZIGZAG, 1.5, **STYLE), ref.polyline(ZIGZAG, 1.5, **STYLE)),
    "pie": lambda: (sc.Pie(16, 16, 9, 0, 6), ref.pie(16, 16, 9, 0, 6)),
    "path": lambda: pairs.path(np.random.default_rng(3)),
    "boolean": bitten,
    "coast": coast,
}
CLOSED_FORMS = {
    "disc": disc(16.2, 15.7, 7),
    "dot": disc(16.2, 15.7, 0.4),
    "box": box(16, 16.3, 15, 9, 0.4),
    "rounded box": box(16, 16, 20, 12, 0, 3),
    "hairline": box(16, 16.3, 22, 0.1, 0.1),
    "level hairline": box(16, 16.5, 22, 0.1),
    "ellipse": ellipse(16, 15.8, 12, 3, 0.5),
    "ring": ring(16.5, 16.5, 1.5, 8),
    "union": halved(box(16, 16.3, 15, 9, 0.4)),
    "off the canvas": halved(box(16, -9, 10, 6)),
}


@functools.cache
def outline(name):
    # Chords within 0.00005 px change alpha by no more than that.
    with ref.finer(0.1):
        return OUTLINES[name]()


@functools.cache
def shape_and_field(name):
    return CLOSED_FORMS.get(name) or (outline(name)[0], fields.distance_to(outline(name)[1]))


def samples_for(feather):
    """Enough points in a pixel for a mean that is good to 0.0005."""
    return 610 if feather < 0.2 else 233 if feather < 1 else 89 if feather < 4 else 21 if feather < 10 else 13


def by_sampling(field, feather):
    return fields.pixel_means(lambda d: ndtr(-d / feather), field, samples_for(feather))


def by_offsets(region, feather, slices=8):
    """The same mean is the coverage of the region, offset by a normally distributed distance.

    Each of the equally likely slices of that distribution is taken at its mean.
    """
    density = np.exp(-(ndtri(np.linspace(0, 1, slices + 1)) ** 2) / 2) / np.sqrt(2 * np.pi)
    return np.mean([ref.areas(ref.grown(region, feather * mean)) for mean in np.diff(density) * slices], axis=0)


@functools.cache
def soft(name, feather):
    return by_sampling(shape_and_field(name)[1], feather)


@functools.cache
def nearly_sharp(name, feather):
    return by_offsets(outline(name)[1], feather)


def assert_close(found, expected, bound=LOOSE_BOUND):
    assert expected.max() > 10 * bound
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound)


FEATHERS = [0.05, 0.3, 1, 5, 20]
# The first three have slow references, and the last shows only under a wide feather.
FEWER_FEATHERS = {"path": [0.05, 0.3, 5], "pie": [0.05, 1, 20], "coast": [0.05, 5, 20], "off the canvas": [4, 20]}


@pytest.mark.parametrize(
    ("name", "feather"),
    [(name, feather) for name in [*CLOSED_FORMS, *OUTLINES] for feather in FEWER_FEATHERS.get(name, FEATHERS)],
)
def test_any_shape(name, feather, engine):
    assert_close(coverage(shape_and_field(name)[0], engine, feather=feather), soft(name, feather))


@pytest.mark.parametrize("name", ["star", "hole", "cells", "stroke", "boolean"])
@pytest.mark.parametrize("feather", [0.002, 0.01, 0.04])
def test_a_narrow_feather(name, feather, engine):
    assert_close(coverage(outline(name)[0], engine, feather=feather), nearly_sharp(name, feather), NARROW_BOUND)


@pytest.mark.parametrize("name", ["star", "cells"])
def test_the_two_references_agree(name):
    np.testing.assert_allclose(soft(name, 0.05), by_offsets(outline(name)[1], 0.05, 32), rtol=0, atol=LOOSE_BOUND / 4)


@functools.cache
def random_case(seed):
    rng = np.random.default_rng(seed)
    with ref.finer(0.1):
        shape, region = pairs.tree(rng, 1 + seed % 4)
    feather = pairs.size(rng, 0.05, 20)
    return shape, feather, by_sampling(fields.distance_to(region), feather)


@pytest.mark.parametrize("seed", range(8))
def test_random_trees(seed, engine):
    shape, feather, expected = random_case(seed)
    assert_close(coverage(shape, engine, feather=feather), expected)


@functools.cache
def soft_band(name, feather, low, high):
    field = shape_and_field(name)[1]
    return fields.pixel_means(lambda d: ndtr((high - d) / feather) - ndtr((low - d) / feather), field, 233)


@pytest.mark.parametrize("name", ["box", "union", "star", "hole"])
@pytest.mark.parametrize(
    ("feather", "align", "low", "high"), [(0.8, "center", -1.5, 1.5), (0.3, "inside", -2, 0), (2, "outside", 0, 1)]
)
def test_a_feathered_stroke(name, feather, align, low, high, engine):
    paint = {"feather": feather, "stroke": "red", "stroke_width": high - low, "stroke_align": align}
    assert_close(coverage(shape_and_field(name)[0], engine, **paint), soft_band(name, feather, low, high))


@functools.cache
def stretched(name, feather):
    """A pixel is 1 unit wide and a third of a unit high, and y is up."""
    field = shape_and_field(name)[1]
    return by_sampling(lambda x, y: field(x, 14 - y / 3), feather)


@pytest.mark.parametrize("name", ["disc", "box", "star"])
@pytest.mark.parametrize("feather", [0.05, 0.5, 4])
def test_the_feather_is_in_the_canvas_units(name, feather, engine):
    canvas = sc.Canvas(32, 32, extent=(0, 32, 14 - 32 / 3, 14)).draw(shape_and_field(name)[0], feather=feather)
    assert_close(canvas.render(dtype=np.float32, channels="alpha", engine=engine), stretched(name, feather))


@functools.cache
def soft_blob():
    shape, field = measured(smooth("smooth_union", disc(10, 14, 5), box(21, 18, 9, 12, 0.5), 8))
    return shape, by_sampling(field, 2)


def test_a_smooth_union_is_feathered_by_its_true_distance(engine):
    shape, expected = soft_blob()
    assert_close(coverage(shape, engine, feather=2), expected)


def test_the_same_bytes_alone_in_a_batch_and_as_a_region(engine):
    shapes = sc.Star([30, 41.3, 20], 28, 21, 8, 7) - sc.Circle(33, 30, [4, 9, 6])
    batch = sc.Canvas(70, 60, batch=3).draw(shapes, feather=[0.1, 1.5, 9])
    images = batch.render(dtype=np.float32, engine=engine)
    part = batch.render(dtype=np.float32, region=(21, 13, 59, 47), engine=engine)
    assert part.any() and part.tobytes() == images[:, 13:47, 21:59].tobytes()
    for i, image in enumerate(images):
        assert batch[i].render(dtype=np.float32, engine=engine).tobytes() == image.tobytes()
