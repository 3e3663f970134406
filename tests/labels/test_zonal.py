"""`Annotations.sum` and `mean`, against exactextract, photutils and shapely."""

import platform

import geopandas as gpd
import numpy as np
import pytest
import shapely
from astropy.nddata import CCDData
from photutils import aperture

import sdfcanvas as sc

from support.processes import run
from support.system import needs_linux
from support.truth import zones
from support.truth.zones import GRIDS

SIZE = (40, 28)
REGIONS = zones.blobs(12, SIZE, 11)
WEIGHTS = {True: zones.weights(zones.visible_parts(REGIONS), SIZE), False: zones.weights(REGIONS, SIZE)}
RASTER = np.random.default_rng(0).uniform(0, 100, (28, 40, 3))


@pytest.fixture
def a():
    return sc.Canvas(*SIZE).draw(sc.geometries(REGIONS)).annotate()


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)
    assert found.shape == np.shape(expected)


@pytest.mark.skipif(platform.machine() == "aarch64", reason="exactextract has no wheel for Linux on ARM64")
@pytest.mark.parametrize("grid", ["y up", "utm", "degrees"])
@pytest.mark.parametrize("kind", ["tiling", "overlapping"])
def test_exactextracts_means_and_sums(kind, grid):
    from exactextract import exact_extract
    from exactextract.raster import NumPyRasterSource

    size = (160, 120)
    regions = zones.voronoi(1500, size) if kind == "tiling" else zones.blobs(200, size, 14)
    frame = gpd.GeoDataFrame(geometry=zones.on_grid(regions, GRIDS[grid]), crs=32633)
    raster = np.random.default_rng(1).uniform(0, 100, size[::-1])
    raster[30:70, 50:90] = np.nan
    c = sc.Canvas(*size, transform=GRIDS[grid]).draw(sc.geometries(frame))
    left, right, bottom, top = c.extent
    source = NumPyRasterSource(raster, left, bottom, right, top, srs_wkt=frame.crs.to_wkt())
    theirs = exact_extract(source, frame, ["mean", "sum"], output="pandas")
    assert theirs["mean"].isna().any()
    # exactextract keeps its shares in float32.
    np.testing.assert_allclose(c.annotate().mean(raster, visible=kind == "tiling"), theirs["mean"], rtol=1e-5)
    np.testing.assert_allclose(c.annotate().sum(raster, visible=False), theirs["sum"], rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("kind", ["circle", "annulus", "ellipse"])
def test_photutils_aperture_sums(kind):
    rng = np.random.default_rng(2)
    sky, bad = rng.normal(100, 30, (60, 80)), rng.random((60, 80)) < 0.05
    x, y = np.r_[rng.uniform(0, 1, (40, 2)) * (79, 59), [(20, 20), (30.5, 31.5), (0, 0)]].T
    shape, theirs, bound = {
        "circle": (sc.Circle(x, y, 4.5), aperture.CircularAperture(np.c_[x, y], 4.5), 1e-10),
        "annulus": (sc.Circle(x, y, 8) - sc.Circle(x, y, 5), aperture.CircularAnnulus(np.c_[x, y], 5, 8), 1e-10),
        "ellipse": (sc.Ellipse(x, y, 7, 3, angle=0.6), aperture.EllipticalAperture(np.c_[x, y], 7, 3, theta=0.6), 1e-5),
    }[kind]
    # photutils has the pixels' centres at whole numbers.
    a = sc.Canvas(80, 60, extent=(-0.5, 79.5, 59.5, -0.5)).draw(shape).annotate()
    expected = aperture.aperture_photometry(sky, theirs, mask=bad)["aperture_sum"]
    np.testing.assert_allclose(a.sum(np.ma.array(sky, mask=bad), visible=False), expected, rtol=bound)


@pytest.mark.parametrize("visible", [True, False])
def test_further_axes_and_complex_numbers(a, visible):
    waves = np.exp(1j * RASTER)
    for raster in (RASTER, RASTER[..., 0], waves, waves[..., 1], np.stack([RASTER, -RASTER], 2), RASTER[..., :0]):
        sums = np.tensordot(WEIGHTS[visible], raster, 2)
        close(a.sum(raster, visible=visible), sums)
        with np.errstate(invalid="ignore"):
            close(a.mean(raster, visible=visible), (sums.T / WEIGHTS[visible].sum((1, 2)).round(12)).T)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "c8", "c16"])
def test_any_dtype_and_byte_order(a, dtype, order):
    raster = (RASTER if dtype[0] == "u" else RASTER.round() - 50).astype(order + dtype)
    found = a.sum(raster)
    assert found.dtype == (np.complex128 if dtype[0] == "c" else np.float64)
    close(found, np.tensordot(WEIGHTS[True], raster.astype(found.dtype), 2))


def test_any_strides(a):
    packed = np.zeros(RASTER.shape, [("flag", "u1"), ("value", "f8")])
    packed["value"] = RASTER
    views = [
        RASTER[::-1, ::-1, ::-2],
        np.asfortranarray(RASTER),
        np.broadcast_to(RASTER[0], RASTER.shape),
        packed["value"],
    ]
    for raster in views:
        close(a.sum(raster), np.tensordot(WEIGHTS[True], raster, 2))


@pytest.mark.parametrize("form", ["nan", "masked", "masked integers", "complex nan", "masked complex", "CCD"])
def test_missing_pixels_are_left_out_channel_by_channel(a, form):
    missing, whole = RASTER > 70, RASTER.round()
    raster = {
        "nan": np.where(missing, np.nan, whole),
        "masked": np.ma.array(np.where(missing, np.inf, whole), mask=missing),
        "masked integers": np.ma.masked_equal(np.where(missing, -9999, whole).astype(np.int16), -9999),
        "complex nan": np.where(missing, complex(5, np.nan), whole),
        "masked complex": np.ma.array(whole + 0j, mask=missing),
        "CCD": CCDData(whole, unit="adu", mask=missing),
    }[form]
    sums = np.tensordot(WEIGHTS[False], whole * ~missing, 2)
    close(a.sum(raster, visible=False), sums)
    close(a.mean(raster, visible=False), sums / np.tensordot(WEIGHTS[False], ~missing, 2))


def test_a_mean_of_nothing_is_nan():
    members = [None, shapely.box(50, 0, 60, 9), shapely.box(1, 1, 2, 2), shapely.box(0, 0, 4, 4)]
    a = sc.Canvas(8, 8).draw(sc.geometries(members)).annotate()
    close(a.mean(np.full((8, 8), 3)), [np.nan, np.nan, np.nan, 3])
    close(a.sum(np.full((8, 8), 3)), [0, 0, 0, 48])


@pytest.mark.parametrize("grid", GRIDS)
def test_a_zone_on_the_grid_takes_nothing_from_its_neighbours(grid):
    x, y = np.meshgrid(np.arange(0, 40, 2), np.arange(0, 28, 2))
    zone = zones.on_grid(shapely.box(x, y, x + 2, y + 2), GRIDS[grid])
    values = np.random.default_rng(3).choice([1, 1e30, np.inf, np.nan], x.shape)
    a = sc.Canvas(*SIZE, transform=GRIDS[grid]).draw(sc.geometries(zone)).annotate()
    np.testing.assert_array_equal(a.mean(np.kron(values, np.ones((2, 2)))), values.ravel())


def test_each_object_of_a_batch_reads_its_own_image():
    a = sc.Canvas(*SIZE, batch=3).draw(sc.geometries(REGIONS.reshape(3, 4))).annotate()
    stack = np.moveaxis(RASTER, -1, 0)
    close(a.sum(stack, visible=False), (WEIGHTS[False] * stack.repeat(4, 0)).sum((1, 2)))
    close(a.sum(RASTER[None], visible=False), np.tensordot(WEIGHTS[False], RASTER, 2))
    with pytest.raises(ValueError, match=r"\(3, 28, 40\).*\(28, 40\).*raster\[None\]"):
        a.sum(stack[0])


def test_sums_are_the_same_again_and_on_any_number_of_threads():
    c = sc.Canvas(300, 200).draw(sc.geometries(zones.voronoi(5000, (300, 200))))
    raster, a = np.random.default_rng(4).normal(size=(200, 300)), c.annotate()
    first = a.sum(raster)
    np.testing.assert_array_equal(a.sum(raster), first)
    try:
        for count in (1, 5):
            sc.set_num_threads(count)
            np.testing.assert_array_equal(c.annotate().sum(raster), first)
    finally:
        sc.set_num_threads(None)


def test_a_matrix_too_large_to_keep_gives_the_same_sums_again():
    # A slanted stripe has a span of its own in every pixel, 6 million in all.
    y = np.arange(3000) * 0.02 + 1
    a = sc.Canvas(2048, 72).line(1, y, 2047, y + 8, 1).annotate()
    for _ in range(2):
        close(a.sum(np.ones((72, 2048)), visible=False), np.full(3000, np.hypot(2046, 8)))


@needs_linux
def test_a_memmap_larger_than_memory_is_not_copied(tmp_path):
    run(
        """
        import resource
        side = 200_000
        raster = np.memmap(os.environ["RASTER"], ">i2", "w+", shape=(side, side))
        raster[1000:1200, 150_000:150_100], raster[-100:, :300] = 7, -2
        raster.flush()
        raster = np.memmap(os.environ["RASTER"], ">i2", "r", shape=(side, side))
        sc.set_num_threads(2)
        a = sc.Canvas(side, side).circle([150_050, 100], [1100, side], [40, 90]).annotate()
        resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
        for given in (raster, np.ma.array(raster)):
            np.testing.assert_allclose(a.sum(given), [7 * np.pi * 40**2, -np.pi * 90**2])
        """,
        RASTER=str(tmp_path / "raster.bin"),
    )


@pytest.mark.parametrize(
    ("raster", "error", "message"),
    [
        (np.ones((40, 28)), ValueError, r"raster must .* \(28, 40\).* not \(40, 28\)"),
        (np.ones((28, 1)), ValueError, r"raster must .* \(28, 40\).* not \(28, 1\)"),
        (np.ones((2, 28, 40)), ValueError, r"not \(2, 28, 40\).*np.moveaxis"),
        (5, ValueError, r"raster must .* not \(\)"),
        (np.full((28, 40), "a"), TypeError, "raster must be real or complex numbers"),
    ],
)
def test_wrong_rasters_are_explained(a, raster, error, message):
    for reduce in (a.sum, a.mean):
        with pytest.raises(error, match=message):
            reduce(raster)
