"""A picture of round numbers is right, and stays the same when it is moved by whole pixels, flipped or turned."""

import functools

import numpy as np
import pytest

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.round_numbers import KINDS, SIZE, offset, outline

SCENES = 100
# Stroked besides the first few. These offset the tip of a cusp.
HARD_SEEDS = {offset: [32], outline: [32]}
# The canvas has room for the move, which takes every edge off the borders of the tiles.
ROOM = 8
# Each matrix, and how to take its images back.
MOTIONS = {
    "moved": ([[1, 0, 5], [0, 1, 3]], lambda images: images[:, 3 : SIZE + 3, 5 : SIZE + 5]),
    "flipped in x": ([[-1, 0, SIZE], [0, 1, 0]], lambda images: images[:, :SIZE, SIZE - 1 :: -1]),
    "flipped in y": ([[1, 0, 0], [0, -1, SIZE]], lambda images: images[:, SIZE - 1 :: -1, :SIZE]),
    "transposed": ([[0, 1, 0], [1, 0, 0]], lambda images: images[:, :SIZE, :SIZE].swapaxes(1, 2)),
    "turned": ([[0, -1, SIZE], [1, 0, 0]], lambda images: np.rot90(images[:, :SIZE, :SIZE], axes=(1, 2))),
}


def render(shapes, engine, size=SIZE + ROOM, **paint):
    canvas = sc.Canvas(size, size, batch=len(shapes))
    for image, shape in enumerate(shapes):
        canvas.draw(shape, image=image, **paint)
    return canvas.render(dtype=np.float32, channels="alpha", engine=engine)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("paint", [{}, {"stroke": "red", "stroke_width": 2}], ids=["filled", "stroked"])
def test_a_picture_moves_with_its_shape(kind, paint, engine):
    shapes = [kind(np.random.default_rng(seed)).shape for seed in range(SCENES)]
    still = render(shapes, engine, SIZE, **paint)
    assert still.any((1, 2)).mean() > 0.5
    for name, (matrix, back) in MOTIONS.items():
        size = SIZE + ROOM * (name == "moved")
        found = back(render([shape.transform(matrix) for shape in shapes], engine, size, **paint))
        errors = np.abs(found - still).max((1, 2))
        assert errors.max() <= ref.BOUND, f"{name}, seed {errors.argmax()}"


@functools.cache
def cases(kind, seeds, stroked):
    """Shapes and their expected coverage, worked out once for both engines."""
    pairs = [kind(np.random.default_rng(seed)) for seed in seeds]
    regions = [pair.region() for pair in pairs]
    if stroked:
        regions = [ref.combine("__sub__", *ref.band_edges(region, 2, "center")) for region in regions]
    return [pair.shape for pair in pairs], np.array([ref.areas(region, SIZE + ROOM) for region in regions])


def assert_right(found, expected):
    assert expected.any()
    errors = np.abs(found - expected).max((1, 2))
    assert errors.max() <= ref.BOUND, f"image {errors.argmax()}"


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_filled_shape_covers_its_region(kind, engine):
    shapes, expected = cases(kind, range(SCENES), stroked=False)
    assert_right(render(shapes, engine), expected)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_stroked_shape_covers_its_band(kind, engine):
    shapes, expected = cases(kind, (*range(10), *HARD_SEEDS.get(kind, ())), stroked=True)
    assert_right(render(shapes, engine, stroke="red", stroke_width=2, stroke_align="center"), expected)
