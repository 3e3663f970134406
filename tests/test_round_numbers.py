"""A picture of round numbers stays the same when it is moved by whole pixels, flipped or turned."""

import numpy as np
import pytest
from round_numbers import KINDS, SIZE

import sdfcanvas as sc

SCENES = 100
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


def render(shapes, engine, **paint):
    canvas = sc.Canvas(SIZE + ROOM, SIZE + ROOM, batch=len(shapes))
    for image, shape in enumerate(shapes):
        canvas.draw(shape, image=image, **paint)
    return canvas.render(dtype=np.float32, channels="alpha", engine=engine)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("paint", [{}, {"stroke": "red", "stroke_width": 2}], ids=["filled", "stroked"])
def test_a_picture_moves_with_its_shape(kind, paint, engine):
    shapes = [kind(np.random.default_rng(seed)) for seed in range(SCENES)]
    still = render(shapes, engine, **paint)[:, :SIZE, :SIZE]
    assert still.any((1, 2)).mean() > 0.5
    for name, (matrix, back) in MOTIONS.items():
        found = back(render([shape.transform(matrix) for shape in shapes], engine, **paint))
        errors = np.abs(found - still).max((1, 2))
        assert errors.max() <= 1e-4, f"{name}, seed {errors.argmax()}"
