"""Large jobs come out right, on the software adapter too."""

import functools
import operator

import numpy as np
import pytest
import shapely
from photutils.geometry import circular_overlap_grid

import sdfcanvas as sc

from support.truth import reference as ref


def disc_areas(x, y, radius, size):
    return circular_overlap_grid(-x, size - x, -y, size - y, size, size, radius, 1, 1)


def test_20000_pixels_square_into_a_memory_map(engine, tmp_path):
    out = np.memmap(tmp_path / "image", np.uint8, "w+", shape=(20_000, 20_000))
    spots = np.arange(50, 20_000, 100)
    canvas = sc.Canvas(20_000, 20_000).circle(spots + 0.3, spots[:, None], 9).circle(10_000, 10_000, 9_000, opacity=0.2)
    canvas.render(channels="alpha", out=out, engine=engine)
    dot = disc_areas(16.3, 16, 9, 32)
    for x, y, under in [(50, 50, 0), (19_950, 19_950, 0), (10_050, 10_050, 0.2), (12_350, 1_650, 0.2)]:
        np.testing.assert_allclose(out[y - 16 : y + 16, x - 16 : x + 16] / 255, under + (1 - under) * dot, atol=0.0025)
    assert (out[1001:18_999, 10_000] == 51).all()
    assert (out[34:66].reshape(32, 200, 100) == out[34:66, None, :100]).all()
    del out
    (tmp_path / "image").unlink()


def test_a_million_small_images(engine):
    x = np.arange(1_000_000) % 7 + 0.5
    images = sc.Canvas(8, 8, batch=len(x)).circle(x, 4, 2.5).render(channels="alpha", engine=engine)
    np.testing.assert_allclose(images[:7] / 255, [disc_areas(at, 4, 2.5, 8) for at in x[:7]], atol=0.0025)
    assert (images[7:] == images[:-7]).all()


def test_five_million_dots_all_count(engine):
    x, y = np.random.default_rng(0).integers(0, 1024, (2, 5_000_000))
    canvas = sc.Canvas(1024, 1024, background=0.0).circle(x + 0.5, y + 0.5, 0.4, fill=1.0, blend="add")
    found = canvas.render(dtype=np.float32, channels="gray", engine=engine) / (np.pi * 0.16)
    np.testing.assert_allclose(found.ravel(), np.bincount(y * 1024 + x, minlength=1 << 20), atol=0.01)


@pytest.mark.parametrize("seamless", [False, True])
def test_100000_translucent_draws_over_one_pixel_keep_their_order(seamless, engine):
    greys, alpha = np.linspace(0, 1, 100_000), 2e-5
    canvas = sc.Canvas(4, 4, background=0.0).box(1.5, 1.5, 1, 1, fill=sc.gray(greys), opacity=alpha)
    found = canvas.render(dtype=np.float32, channels="gray", seamless=seamless, engine=engine)
    assert found[1, 1] == pytest.approx((greys * alpha * (1 - alpha) ** np.arange(len(greys))[::-1]).sum(), abs=1e-4)
    assert np.count_nonzero(found) == 1


@pytest.mark.parametrize("antialias", ["exact", "none"])
@pytest.mark.parametrize("by_reduce", [False, True])
def test_a_union_of_10000_circles(by_reduce, antialias, engine):
    x, y = np.random.default_rng(0).uniform(0, 512, (2, 10_000))
    circles = sc.Circle(x, y, 2.5)
    shape = functools.reduce(operator.or_, circles) if by_reduce else circles.union_all()
    found = ref.coverage(shape, engine, 512, antialias)[:32, :32]
    near = np.maximum(x, y) < 35
    region = ref.union([ref.disc(*at, 2.5) for at in zip(x[near], y[near])])
    expected = ref.areas(region) if antialias == "exact" else shapely.contains_xy(region, *ref.centres())
    np.testing.assert_allclose(found, expected, atol=ref.BOUND)


def test_a_stroke_and_a_polygon_of_100000_points(engine):
    turns = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    points = 16 + 11 * np.c_[np.cos(turns), np.sin(turns)]
    ring = ref.disc(16, 16, 12) - ref.disc(16, 16, 10)
    ref.assert_covers(ref.coverage(sc.Stroke(points, 2, closed=True), engine), ring)
    ref.assert_covers(ref.coverage(sc.Polygon(points), engine), ref.disc(16, 16, 11))
    teeth = np.c_[np.linspace(0, 32, 100_001), np.arange(100_001) % 2 * 32]
    np.testing.assert_allclose(ref.coverage(sc.Polygon(teeth), engine), 1 - ref.centres()[1] / 32, atol=ref.BOUND)
