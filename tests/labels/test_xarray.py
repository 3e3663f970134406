"""A raster with coordinates is aligned by them."""

import numpy as np
import pytest
import xarray as xr
from affine import Affine

import sdfcanvas as sc

GRID = Affine(10, 0, 500_000, 0, -10, 5_400_000)
X, Y = 500_005 + 10 * np.arange(8), 5_399_995 - 10 * np.arange(8)
# The mean of a linear raster over a box is its value at the centre.
CENTRE, MEAN = (500_020, 5_399_970), 20 + 100 * -30


def linear(y="y", x="x"):
    return xr.DataArray(np.add.outer(100 * (Y - 5_400_000.0), X - 500_000), {y: Y, x: X}, (y, x))


def labels(**options):
    return sc.Canvas(8, 8, transform=GRID, **options).box(*CENTRE, 20, 40).annotate()


@pytest.mark.parametrize("names", [("y", "x"), ("lat", "lon"), ("j", "i")])
@pytest.mark.parametrize("steps", [(1, 1), (-1, 1), (1, -1), (-1, -1)])
def test_flipped_and_swapped_axes(names, steps):
    raster = linear(*names)[:: steps[0], :: steps[1]]
    for given in (raster, raster.T, raster.assign_coords({name: raster[name].astype("f4") for name in names})):
        assert labels().mean(given) == pytest.approx([MEAN])
        assert labels().sum(given) == pytest.approx([8 * MEAN])
        assert labels().field(0, background=given)[7, 0] == pytest.approx(5 - 7500)


def test_other_axes_come_after_the_image_and_its_pixels():
    cube = linear().sortby("y") * xr.DataArray([1, 2, 3], dims="band") * xr.DataArray([1, -1], dims="time")
    cube = cube.transpose("time", "band", "x", "y")
    np.testing.assert_allclose(labels().mean(cube), MEAN * np.array([[[1, 2, 3], [-1, -2, -3]]]))
    np.testing.assert_allclose(labels(batch=2).mean(cube), MEAN * np.array([[1, 2, 3], [-1, -2, -3]]))


def test_without_coordinates_names_or_else_places_decide():
    values = linear().values
    assert labels().mean(xr.DataArray(values.T, dims=("x", "y"))) == pytest.approx([MEAN])
    assert labels().mean(xr.DataArray(values)) == pytest.approx([MEAN])


def test_pixels_may_be_numbered_and_a_region_has_its_own():
    raster = xr.DataArray(np.tile(np.arange(8.0), (8, 1)), {"y": np.arange(8), "x": np.arange(8)})
    canvas = sc.Canvas(8, 8).box(2, 4, 2, 2)
    assert canvas.annotate().mean(raster[:, ::-1]) == pytest.approx([1.5])
    assert canvas.annotate(region=(1, 2, 5, 8)).mean(raster[2:, 1:5].T) == pytest.approx([1.5])


@pytest.mark.parametrize("x", [X + 5, X / 1e5, 2 * X - X[0], list("abcdefgh")])
def test_another_grid_is_refused(x):
    with pytest.raises(ValueError, match=r"raster is on another grid.*'x'.*raster\.values"):
        labels().mean(linear().assign_coords(x=x))
