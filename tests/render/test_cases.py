"""Small inputs that other libraries have got wrong, with values from geometry."""

import numpy as np
import pytest
import shapely

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import assert_covers, coverage


def test_a_centred_disc_is_symmetric(engine):
    found = coverage(sc.Circle(4, 4, 3), engine, 8)
    for other in (found[::-1], found[:, ::-1], found.T):
        np.testing.assert_allclose(found, other, atol=1e-5)
    assert found.sum() == pytest.approx(28.274, abs=0.002)


def test_smaller_than_a_pixel(engine):
    found = coverage(sc.Circle(2.5, 2.5, 0.45), engine)
    assert found[2, 2] == pytest.approx(0.6362, abs=1e-4)
    assert np.count_nonzero(found) == 1


def test_subpixel_position(engine):
    found = coverage(sc.Circle(8.25, 8.5, 3.5), engine)
    assert found.sum() == pytest.approx(38.485, abs=0.002)
    assert (found * ref.centres()[0]).sum() / found.sum() == pytest.approx(8.25, abs=0.01)


def test_a_box_does_not_grow(engine):
    expected = np.zeros((32, 32))
    expected[2:12, 2:12] = 1
    np.testing.assert_array_equal(coverage(sc.Box.from_corners(12, 2, 2, 12), engine), expected)


def test_float_output_is_antialiased(engine):
    np.testing.assert_array_equal(coverage(sc.Box.from_corners(2.25, 0, 6, 32), engine)[:, 2], 0.75)


def test_corner_radius_near_its_limit(engine):
    found = coverage(sc.Box(16, 16, 10, 7, corner_radius=3), engine)
    assert found.sum() == pytest.approx(62.274, abs=0.002)
    assert_covers(found, ref.box(16, 16, 10, 7, 3))
    assert_covers(coverage(sc.Box(16, 16, 10, 7, corner_radius=99), engine), ref.box(16, 16, 10, 7, 3.5))


def test_width_is_continuous(engine):
    for width in np.linspace(0.1, 5, 15):
        found = coverage(sc.Line(4, 6, 12, 10, width), engine)
        assert found.sum() == pytest.approx(np.sqrt(80) * width, abs=0.002)
        assert_covers(found, ref.line(4, 6, 12, 10, width))


def test_joints(engine):
    points = [(4, 4), (16, 4), (16, 16)]
    found = coverage(sc.Stroke(points, 4, cap="round"), engine)
    assert found.sum() == pytest.approx(107.708, abs=0.002)
    assert_covers(found, ref.polyline(points, 4, "round"))


@pytest.mark.parametrize(
    ("cap", "region"),
    [("butt", shapely.Polygon()), ("round", ref.disc(8, 8, 2)), ("square", shapely.box(6, 6, 10, 10))],
)
def test_a_line_of_no_length(cap, region, engine):
    for shape in (
        sc.Line(8, 8, 8, 8, 4, cap=cap),
        sc.Stroke([(8, 8), (8, 8)], 4, cap=cap),
        sc.Stroke([(8, 8)], 4, cap=cap),
    ):
        assert_covers(coverage(shape, engine), region)


def test_a_translucent_fill_blends(engine):
    image = sc.Canvas(8, 8, background="white").box(4, 4, 8, 8, fill=(200, 100, 0, 127)).render(engine=engine)
    assert (image == (228, 178, 128, 255)).all()


def test_an_outline_is_painted_once(engine):
    image = (
        sc.Canvas(64, 64, background="white")
        .box(32, 32, 60, 60, stroke="#0000ffaa", stroke_width=10)
        .render(engine=engine)
    )
    expected = np.full((64, 64, 4), 255)
    expected[2:62, 2:62], expected[12:52, 12:52] = (85, 85, 255, 255), 255
    np.testing.assert_array_equal(image, expected)


def test_straight_alpha(engine):
    assert (
        sc.Canvas(8, 8).box(4, 4, 8, 8, fill=(255, 255, 255, 127)).render(engine=engine) == (255, 255, 255, 127)
    ).all()
    edge = sc.Canvas(8, 8).circle(4, 4, 2.7, fill=(10, 200, 30)).render(engine=engine)
    assert (edge[edge[..., 3] > 0][:, :3] == (10, 200, 30)).all()


def test_translucent_on_translucent(engine):
    canvas = sc.Canvas(4, 4).box(2, 2, 4, 4, fill=[(1.0, 0.0, 0.0, 0.5), (0.0, 0.0, 1.0, 0.5)])
    np.testing.assert_allclose(canvas.render(dtype=np.float32, engine=engine)[1, 1], (1 / 3, 0, 2 / 3, 0.75), atol=1e-6)


def test_faint_layers_add_up(engine):
    canvas = sc.Canvas(4, 4, background="black").box(np.full(500, 2), 2, 4, 4, fill=(255, 255, 255, 2))
    assert (canvas.render(engine=engine) == (250, 250, 250, 255)).all()


def test_a_wide_canvas(engine):
    canvas = sc.Canvas(35000, 5).draw(sc.Box.from_corners(33000, 0, 33100, 3))
    found = canvas.render(dtype=np.float32, channels="alpha", engine=engine)
    assert found.sum() == found[:3, 33000:33100].sum() == 300


@pytest.mark.parametrize(("linear_light", "value"), [(False, 128), (True, 188)])
def test_half_a_pixel_of_white_over_black(linear_light, value, engine):
    canvas = sc.Canvas(1, 1, background="black", linear_light=linear_light).box(0, 0.5, 1, 1, fill="white")
    assert canvas.render(engine=engine).tolist() == [[[value, value, value, 255]]]


def test_no_seam_inside_a_union(engine):
    halves = sc.Polygon([(0, 0), (8, 0), (8, 8)]) | sc.Polygon([(0, 0), (8, 8), (0, 8)])
    assert (coverage(halves, engine, 8) == 1).all()


def test_a_small_thing_beside_an_edge(engine):
    shape = sc.Box.from_corners(0, 0, 32, 10.5) | sc.Circle(10.5, 10.62, 0.1)
    assert coverage(shape, engine)[10, 10] == pytest.approx(0.5314, abs=1e-4)


def test_no_seam_between_draws(engine):
    canvas = sc.Canvas(8, 8, background="white").draw(
        sc.Box.from_corners([0, 4.5], 0, [4.5, 8], 8), fill=["red", "lime"]
    )
    assert np.abs(canvas.render(seamless=True, channels="rgb", engine=engine)[:, 4] - [128, 128, 0]).max() <= 1


def test_an_ellipse_that_is_a_circle(engine):
    assert_covers(coverage(sc.Ellipse(16, 16, 1, 1, angle=np.pi / 4), engine), ref.disc(16, 16, 1))


def test_a_masks_size(engine):
    (annotation,) = (
        sc.Canvas(64, 64).draw(sc.Box.from_corners(0, 0, 9, 9)).annotate(engine=engine).to_coco()["annotations"]
    )
    assert (annotation["area"], annotation["bbox"]) == (81, [0, 0, 9, 9])
