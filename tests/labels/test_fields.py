"""`Annotations.field` and `weights`, against areas from shapely."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import shapely
from rasterio import features

import sdfcanvas as sc

from support.processes import run
from support.truth import reference as ref
from support.truth import zones
from support.truth.pairs import LEAVES
from support.truth.zones import GRIDS

SIZE = (40, 28)
REGIONS = zones.blobs(12, SIZE, 11)
EXPECTED = {True: zones.weights(zones.visible_parts(REGIONS), SIZE), False: zones.weights(REGIONS, SIZE)}
COVERED = EXPECTED[True].sum(0).round(12)
VALUES = np.random.default_rng(1).normal(0, 50, 12)


@pytest.fixture
def a():
    return sc.Canvas(*SIZE).draw(sc.geometries(REGIONS)).annotate()


def close(found, expected, bound=1e-9):
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound)
    assert found.shape == np.shape(expected)


def dense(a, visible=True):
    return a.weights(visible).toarray().reshape(len(a), *a.instances.shape[-2:])


@pytest.mark.parametrize("visible", [True, False])
def test_weights_are_the_areas_in_each_pixel(a, visible):
    matrix = a.weights(visible)
    assert isinstance(matrix, scipy.sparse.csr_array) and matrix.has_canonical_format and matrix.dtype == np.float64
    close(dense(a, visible), EXPECTED[visible], 1e-12)
    assert matrix.nnz == (EXPECTED[visible] > 1e-12).sum()


@pytest.mark.parametrize("visible", [True, False])
def test_weights_of_a_crowd_that_is_cut_into_blocks(visible):
    regions = zones.blobs(2500, (96, 80), 2)
    a = sc.Canvas(96, 80).draw(sc.geometries(regions)).annotate()
    parts = np.array(zones.visible_parts(regions)) if visible else regions
    objects, pixels = a.weights(visible).nonzero()
    y, x = np.divmod(pixels, 96)
    close(a.weights(visible).data, shapely.area(parts[objects] & shapely.box(x, y, x + 1, y + 1)), 1e-6)
    close(a.weights(visible).sum(1), shapely.area(parts & shapely.box(0, 0, 96, 80)), 1e-6)


def test_whole_shapes_with_long_outlines_are_cut_into_blocks_too():
    x, y, radius = np.random.default_rng(0).uniform([250, 250, 150], [350, 350, 240], (900, 3)).T
    a = sc.Canvas(600, 600).circle(x, y, radius).annotate()
    close(a.sum(np.ones((600, 600)), visible=False), np.pi * radius**2, 1e-3)
    assert a.field(1, visible=False)[300, 300] == 900


@pytest.mark.parametrize("kind", LEAVES)
def test_every_kind_of_leaf_has_its_area_in_each_pixel(kind):
    shape, region = kind(np.random.default_rng(5))
    ref.assert_covers(sc.Canvas(32, 32).draw(shape).annotate().field(1), region)


@pytest.mark.parametrize("radius", [1e-4, 0.3, 1, 13.7])
def test_a_disc_keeps_its_area_in_float64(radius):
    field = sc.Canvas(32, 32).circle(16.2, 15.9, radius).annotate().field(1)
    assert field.sum() == pytest.approx(np.pi * radius**2, rel=1e-9)


@pytest.mark.parametrize("visible", [True, False])
@pytest.mark.parametrize("channels", [(), (1,), (3,), (2, 5), (0,)])
def test_a_field_has_the_values_axes(a, channels, visible):
    values = np.random.default_rng(2).normal(size=(12, *channels, 2)) @ [1, 1j]
    for some in (values, values.real):
        close(a.field(some, visible=visible), np.tensordot(EXPECTED[visible], some, (0, 0)))


@pytest.mark.parametrize(
    ("given", "result"),
    [*zip(["f4", ">f4", "c8", "c16", "G"], ["f4", "f4", "c8", "c16", "c16"]), *[(code, "f8") for code in "?BhiQqegO"]],
)
def test_values_are_numbers_in_any_dtype(a, given, result):
    values = np.arange(12).astype(given)
    field = a.field(values)
    assert field.dtype == result
    close(field, np.tensordot(values.astype(complex), EXPECTED[True], 1), 1e-6)


def test_a_covered_pixel_has_the_value_itself():
    field = sc.Canvas(8, 8).circle(4, 4, 3).annotate().field([0.1 + 2**-50], background=np.inf)
    assert (field[3:5, 3:5] == 0.1 + 2**-50).all() and field[0, 0] == np.inf


def test_float32_values_are_added_in_float64():
    a = sc.Canvas(2, 2).box(1, 1, 2, [2, 2, 2]).annotate()
    assert (a.field(np.float32([1e8, 1, -1e8]), visible=False) == 1).all()


@pytest.mark.parametrize("visible", [True, False])
def test_the_background_fills_what_no_object_covers(a, visible):
    objects = np.tensordot(VALUES, EXPECTED[visible], 1)
    picture = np.random.default_rng(3).random(SIZE[::-1])
    for background in (7, 2 - 3j, picture):
        close(a.field(VALUES, background=background, visible=visible), objects + background * (1 - COVERED))
    with np.errstate(invalid="ignore"):
        mean = np.where(COVERED > 0, objects / np.where(COVERED > 0, EXPECTED[True].sum(0), 1), np.nan)
    assert np.isnan(mean).any()
    close(a.field(VALUES, background=np.nan, visible=visible), mean, 1e-6)
    close(a.field(VALUES * 1j, background=np.nan, visible=visible).imag, mean, 1e-6)


def test_each_channel_may_have_its_own_background(a):
    soft = a.field(np.eye(13)[1:], background=np.eye(13)[0])
    close(soft, np.dstack([1 - COVERED, *EXPECTED[True]]))


def test_missing_values_are_nan_only_under_their_objects(a):
    expected = np.where(EXPECTED[True][4] > 1e-12, np.nan, COVERED)
    listed = [1] * 4 + [None] + [1] * 7
    for values in (np.ma.array(np.ones(12), mask=np.arange(12) == 4), pd.array(listed), listed):
        close(a.field(values), expected)


def test_draws_that_are_no_objects_hide_or_are_not_seen():
    c = sc.Canvas(4, 1).box(2, 0.5, 4, 1, opacity=0.1).box(0, 0.5, 3, 1, label=-1).box(4, 0.5, 3, 1, label=None)
    close(c.annotate().field([10], background=2), [[2, 6, 10, 10]])
    close(c.annotate().field([10], background=2, visible=False), [[10] * 4])


@pytest.mark.parametrize("visible", [True, False])
@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("tiling", ["voronoi", "many", "whole pixels", "thirds"])
def test_a_tiling_has_no_seams(tiling, grid, visible, engine):
    x, y = np.meshgrid(np.arange(64), np.arange(48))
    cells = {
        "voronoi": lambda: zones.voronoi(60, (64, 48)),
        "many": lambda: zones.voronoi(4000, (64, 48)),
        "whole pixels": lambda: shapely.box(x, y, x + 1, y + 1),
        "thirds": lambda: shapely.box(x * 4 / 3, y * 4 / 3, (x + 1) * 4 / 3, (y + 1) * 4 / 3),
    }[tiling]()
    c = sc.Canvas(64, 48, transform=GRIDS[grid]).draw(sc.geometries(zones.on_grid(cells, GRIDS[grid])))
    close(c.annotate(engine=engine).field(np.ones(cells.size), visible=visible), np.ones((48, 64)), ref.SEAMLESS_BOUND)


@pytest.mark.parametrize("grid", GRIDS)
def test_rasterios_id_maps(grid, engine):
    regions = zones.on_grid(zones.blobs(300, (200, 150), 12), GRIDS[grid])
    ids = np.arange(1, 301)
    burnt = features.rasterize(zip(regions, ids), (150, 200), transform=GRIDS[grid], dtype="int32")
    touched = features.rasterize(regions, (150, 200), transform=GRIDS[grid], all_touched=True)
    a = sc.Canvas(200, 150, transform=GRIDS[grid]).draw(sc.geometries(regions)).annotate(engine=engine)
    np.testing.assert_array_equal(a.instances, burnt)
    is_one_object = dense(a).max(0) == 1
    assert is_one_object.mean() > 0.5
    np.testing.assert_array_equal(a.field(ids)[is_one_object], burnt[is_one_object])
    # GDAL steps along edges, and misses a few pixels whose corners they graze.
    assert (np.isnan(a.field(ids, background=np.nan)) != (touched == 0)).mean() < 0.001


def test_scale_and_region_choose_the_pixels():
    a = sc.Canvas(20, 14, extent=(0, 40, 28, 0)).draw(sc.geometries(REGIONS)).annotate(scale=2, region=(3, 5, 31, 22))
    close(dense(a), EXPECTED[True][:, 5:22, 3:31])
    close(a.field(VALUES), np.tensordot(VALUES, EXPECTED[True], 1)[5:22, 3:31])


def test_a_batch_has_an_image_axis_in_front():
    image = np.array([0, 3] * 6)
    a = sc.Canvas(*SIZE, batch=4).draw(sc.geometries(REGIONS), image=image, key=np.arange(12)).annotate()
    close(dense(a, visible=False), EXPECTED[False][a.key])
    expected = [np.tensordot(VALUES * (image == index), EXPECTED[False], 1) for index in range(4)]
    close(a.field(VALUES[a.key], visible=False), expected)
    assert (a.field(1, background=np.arange(4)[:, None, None])[2] == 2).all()


def test_none_is_nan_and_makes_nothing_complex():
    a = sc.Canvas(3, 1).box([0.5, 1.5], 0.5, 1, 1).annotate()
    found = a.field([2, None], background=None)
    np.testing.assert_array_equal(found, [[2, np.nan, np.nan]], strict=True)
    np.testing.assert_array_equal(a.field([np.complex64(2j), None]), [[2j, np.nan, 0]], strict=True)


def test_no_objects_or_no_pixels():
    close(sc.Canvas(3, 2).annotate().field([], background=5), np.full((2, 3), 5))
    assert sc.Canvas(3, 2).annotate().weights().shape == (0, 6)
    a = sc.Canvas(3, 2).circle(1, 1, 1).annotate(region=(1, 0, 1, 2))
    assert a.field([1j]).shape == (2, 0) and a.weights().shape == (1, 0)


def test_only_weights_imports_scipy():
    run("""
        a = sc.Canvas(4, 4).circle(2, 2, 1).annotate()
        a.mean(a.field([3]))
        assert "scipy" not in sys.modules
    """)


@pytest.mark.parametrize(
    ("values", "options", "error", "message"),
    [
        (np.ones(11), {}, ValueError, r"values must .* \(12,\), not \(11,\)"),
        (np.ones(1), {}, ValueError, r"values must .* \(12,\), not \(1,\)"),
        (np.ones((3, 12)), {}, ValueError, r"values must .* \(12, 12\), not \(3, 12\)"),
        (["red"] * 12, {}, TypeError, "values must be real or complex numbers"),
        (pd.Series(["007"] * 12), {}, TypeError, "values must be real or complex numbers"),
        (np.ones((3, 4)), {}, ValueError, r"not \(3, 4\); .*ravel"),
        ([print] * 12, {}, TypeError, "values must be real or complex numbers"),
        (VALUES, {"background": [1, 2]}, ValueError, r"background of shape \(2,\) .* \(28, 40\)"),
        (VALUES, {"background": "white"}, TypeError, "background must be"),
        (VALUES, {"visible": "yes"}, TypeError, "visible must be"),
    ],
)
def test_wrong_values_are_explained(a, values, options, error, message):
    with pytest.raises(error, match=message):
        a.field(values, **options)
