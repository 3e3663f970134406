"""An edge that rounding leaves a last place from the border of a tile is still drawn."""

import itertools

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import assert_covers, coverage

SIZE = 128
BORDERS = [0, 16, 32, 48, 96, 112, 128]

CASES = {
    "a quarter pie": (sc.Pie(32, 32, 30, 1.5 * np.pi, 2 * np.pi), ref.pie(32, 32, 30, 1.5 * np.pi, 2 * np.pi), 706.86),
    "a box turned half round": (
        sc.Box(32, 32, 32, 32, angle=np.pi) - sc.Circle(32, 32, 1),
        shapely.box(16, 16, 48, 48) - ref.disc(32, 32, 1),
        1020.86,
    ),
    "dashes": (
        sc.Stroke([(0, 32), (49, 32)], 2, dash=[4, 4]),
        shapely.MultiPolygon([shapely.box(x, 31, min(x + 4, 49), 33) for x in range(0, 49, 8)]),
        50,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_ordinary_shapes_with_round_numbers(name, engine):
    shape, region, area = CASES[name]
    found = coverage(shape, engine, 64)
    assert_covers(found, region)
    assert found.sum() == pytest.approx(area, abs=0.01)


def neighbours(value):
    """The value and two floats to each side of it. Zero gets what a sum of ordinary numbers leaves, too."""
    below, above = np.nextafter(value, -np.inf), np.nextafter(value, np.inf)
    near = [np.nextafter(below, -np.inf), below, value, above, np.nextafter(above, np.inf)]
    return near + ([-1e-16, 1e-16] if value == 0 else [])


def rectangles(border, transposed):
    """Rectangles with one side on a border, each end of that side rounded its own way, and their coverage."""
    corners, expected = [], []
    for top, bottom, other in itertools.product(neighbours(border), neighbours(border), [border - 20, border + 20]):
        corners.append([(top, 5), (bottom, 43), (other, 43), (other, 5)])
        expected.append(np.zeros((SIZE, SIZE)))
        expected[-1][5:43, max(min(border, other), 0) : max(border, other)] = 1
    corners, expected = np.array(corners, float), np.array(expected)
    return (corners[..., ::-1], expected.swapaxes(1, 2)) if transposed else (corners, expected)


@pytest.mark.parametrize("transposed", [False, True], ids=["columns", "rows"])
@pytest.mark.parametrize(
    "options",
    [{}, {"seamless": True}, {"antialias": "linear"}, {"antialias": "smoothstep"}, {"antialias": "none"}],
    ids=lambda options: " ".join(f"{name}={value}" for name, value in options.items()) or "exact",
)
def test_a_side_on_each_border(options, transposed, engine):
    for border in BORDERS:
        corners, expected = rectangles(border, transposed)
        canvas = sc.Canvas(SIZE, SIZE, batch=len(corners)).polygon(corners)
        found = canvas.render(dtype=np.float32, channels="alpha", engine=engine, **options)
        assert np.abs(found - expected).max() <= 1e-4, border


@pytest.mark.parametrize("transposed", [False, True], ids=["columns", "rows"])
def test_a_region_that_starts_or_ends_on_the_border(transposed, engine):
    corners, expected = rectangles(32, transposed)
    canvas = sc.Canvas(SIZE, SIZE, batch=len(corners)).polygon(corners)
    for x0, y0, x1, y1 in [(32, 0, 64, 64), (0, 0, 32, 64), (0, 32, 64, 64), (0, 0, 64, 32)]:
        found = canvas.render(dtype=np.float32, channels="alpha", region=(x0, y0, x1, y1), engine=engine)
        assert np.abs(found - expected[:, y0:y1, x0:x1]).max() <= 1e-4, (x0, y0, x1, y1)


def test_masks_of_objects_with_a_side_on_a_border(engine):
    corners, expected = rectangles(32, transposed=False)
    masks = sc.Canvas(SIZE, SIZE, batch=len(corners)).polygon(corners).annotate(engine=engine).masks()
    assert np.abs(masks - expected).max() <= 1e-4


@pytest.mark.parametrize("centre", [16, 32, 48])
def test_sectors_in_steps_of_15_degrees(centre, engine):
    """Their areas are shares of the disc's, and every quarter of the disc that one does not reach stays empty."""
    start, steps = (grid.ravel() for grid in np.mgrid[-24:24, 1:24])
    pies = sc.Pie(centre, centre, 15, start * np.pi / 12, (start + steps) * np.pi / 12)
    found = sc.Canvas(64, 64, batch=len(start)).draw(pies).render(dtype=np.float32, channels="alpha", engine=engine)
    before, after = slice(None, centre), slice(centre, None)
    for quarter, (rows, columns) in enumerate([(after, after), (after, before), (before, before), (before, after)]):
        steps_within = sum((step - start) % 24 < steps for step in range(6 * quarter, 6 * quarter + 6))
        np.testing.assert_allclose(found[:, rows, columns].sum((1, 2)), steps_within * np.pi * 15**2 / 24, atol=0.01)
