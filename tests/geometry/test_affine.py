"""rasterio's `Affine`, for canvases, shapes and textures."""

import numpy as np
import pytest
from affine import Affine
from shapely import affinity

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import assert_covers

UTM = Affine(0.1, 0, 612_345.6, 0, -0.1, 5_432_109.8)
TURNED = Affine.translation(16, 14) @ Affine.rotation(25) @ Affine.shear(10, 0) @ Affine.scale(1.5, -1)


@pytest.mark.parametrize("transform", [UTM, Affine(2, 0, -7, 0, 0.5, 3), Affine(-1 / 3600, 0, 170, 0, -1 / 1200, -40)])
def test_a_transform_maps_pixels_to_units(transform, engine):
    c = sc.Canvas(32, 24, transform=transform)
    left, top = transform @ (0, 0)
    right, bottom = transform @ (32, 24)
    assert c.extent == pytest.approx((left, right, bottom, top), rel=1e-15)
    c.ellipse(*transform @ (12.3, 9.1), 7 * abs(transform.a), 7 * abs(transform.e))
    assert_covers(c.render(dtype=np.float32, channels="alpha", engine=engine), ref.disc(12.3, 9.1, 7))


def test_square_pixels_keep_a_disc_exact_on_a_map():
    a = sc.Canvas(33, 21, transform=UTM).circle(*UTM @ (12.3, 9.1), 0.7).annotate()
    assert a.area[0] == pytest.approx(49 * np.pi, rel=1e-8)


def test_a_picture_and_a_matrix_take_the_same_transform():
    extent = sc.Canvas(5, 3, transform=UTM).extent
    assert sc.Canvas.from_array(np.zeros((3, 5)), transform=UTM).extent == extent
    assert sc.Canvas(5, 3, transform=np.reshape(tuple(UTM), (3, 3))).extent == extent


def test_shapes_take_an_affine_or_a_list_of_them(engine):
    region = affinity.affine_transform(ref.star(0, 0, np.tile([8, 4], 5)), TURNED.to_shapely())
    assert_covers(ref.coverage(sc.Star(0, 0, 8, 4).transform(TURNED), engine), region)
    moved = sc.Box(0, 0, 2, 2).transform([Affine.translation(5, 6), Affine.scale(3)])
    np.testing.assert_array_equal(moved.bounds(), [[4, 5, 6, 7], [-3, -3, 3, 3]])


def test_rounding_is_no_rotation():
    noisy = Affine(10, 1e-15, 5e5, -1e-15, -10, 54e5)
    assert sc.Canvas(30, 20, transform=noisy).extent == (5e5, 500_300, 5_399_800, 54e5)


def test_a_texture_lies_on_its_rasters_grid():
    pixels = np.random.default_rng(0).random((6, 8), np.float32)
    c = sc.Canvas(8, 6, transform=UTM, background="black")
    c.box(*UTM @ (4, 3), 2, 2, fill=sc.Texture(pixels).transform(UTM))
    np.testing.assert_allclose(c.render(dtype=np.float32, channels="gray"), pixels, atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transform": TURNED}, r"north-up.*shape.transform\(~transform\)"),
        ({"transform": Affine(1, 1e-6, 0, 0, 1, 0)}, "north-up"),
        ({"transform": UTM.to_gdal()}, "Affine.from_gdal"),
        ({"transform": [UTM, UTM]}, "transform must be one"),
        (
            {"transform": Affine.scale(0, 1)},
            "transform must be finite, with a pixel width and height that are not zero",
        ),
        ({"transform": UTM, "extent": (0, 1, 0, 1)}, "only one"),
    ],
)
def test_wrong_transforms_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        sc.Canvas(4, 4, **options)
