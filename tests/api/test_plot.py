"""What `sc.plot` puts on its axes, against geometry."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

import sdfcanvas as sc

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def figures_draw_and_close():
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


def lines(ax, label):
    (found,) = [collection for collection in ax.collections if collection.get_label() == label]
    return np.concatenate(found.get_segments())


def numbers(ax):
    return {text.get_position(): text.get_text() for text in ax.texts}


def test_pixels_writes_each_coverage_in_its_pixel():
    ax = sc.plot.pixels(sc.Canvas(4, 2).draw(sc.Box.from_corners(1, 0, 2.25, 1)))
    found = numbers(ax)
    assert [found[x + 0.5, 0.5] for x in range(4)] == ["0", "1", "0.25", "0"]
    assert [found[x + 0.5, 1.5] for x in range(4)] == ["0"] * 4
    assert (ax.get_title(), ax.get_xlim(), ax.get_ylim()) == ("exact (alpha)", (0, 4), (2, 0))


def test_pixels_writes_grays_on_an_opaque_canvas():
    c = sc.Canvas(2, 1, background="white").draw(sc.Box.from_corners(0, 0, 0.25, 1))
    assert list(numbers(sc.plot.pixels(c)).values()) == ["0.75", "1"]
    assert list(numbers(sc.plot.pixels(c, values="alpha")).values()) == ["1", "1"]
    assert not numbers(sc.plot.pixels(c, values=None))


def test_pixels_leaves_out_numbers_too_small_to_read():
    assert not numbers(sc.plot.pixels(sc.Canvas(100, 100).circle(50, 50, 30), (0, 0, 100, 100)))


@pytest.mark.parametrize("label", [0, -1])
def test_pixels_traces_the_true_edge_in_pixels_whatever_the_extent(label):
    c = sc.Canvas(100, 100, extent=(0, 1, 0, 1)).circle(0.3, 0.8, 0.04, label=label)
    offsets = lines(sc.plot.pixels(c, (24, 14, 36, 26)), "true edge") - (30, 20)
    np.testing.assert_allclose(np.hypot(*offsets.T), 4, atol=0.02)
    np.testing.assert_allclose(np.ptp(offsets, axis=0), 8, atol=0.04)


def test_pixels_traces_an_edge_that_lies_over_another_draw():
    c = sc.Canvas(8, 8).box(4, 4, 20, 20, fill="red").circle(4, 4, 2, fill="blue")
    np.testing.assert_allclose(np.hypot(*(lines(sc.plot.pixels(c), "true edge") - 4).T), 2, atol=0.02)


def test_pixels_finds_the_edge_nearest_the_middle_of_a_large_canvas():
    ax = sc.plot.pixels(sc.Canvas(30_000, 2000).circle(15_300, 1000, 100))
    (x0, x1), (y1, y0) = ax.get_xlim(), ax.get_ylim()
    assert x0 < 15_200 < x1 <= x0 + 24
    assert y0 < 1000 < y1 <= y0 + 24


def test_pixels_puts_kinds_side_by_side():
    speck = sc.Canvas(1, 1).circle(0.5, 0.5, 0.2)
    axes = sc.plot.pixels(speck, antialias=["exact", "linear", "none"])
    assert [numbers(ax)[0.5, 0.5] for ax in axes] == [f"{np.pi * 0.2**2:.2f}", "0.70", "1"]


def test_pixels_shows_a_seam_and_its_cure():
    halves = sc.Canvas(1, 1).box([0.25, 0.75], 0.5, 0.5, 1)
    assert [numbers(sc.plot.pixels(halves, seamless=on))[0.5, 0.5] for on in (False, True)] == ["0.75", "1"]


@pytest.mark.parametrize(("fill", "expected"), [("white", [1, 0]), ("black", [0, 1])])
def test_a_drawing_shows_against_transparency(fill, expected):
    ax = sc.plot.pixels(sc.Canvas(2, 1).box(0.5, 0.5, 1, 1, fill=fill))
    np.testing.assert_allclose(ax.images[0].get_array()[0, :, 0], expected, atol=1e-3)


@pytest.mark.parametrize("extent", [(0, 8, 6, 0), (0, 8, 0, 6)])
def test_field_has_contours_at_true_distances(extent):
    ax = sc.plot.field(sc.Canvas(160, 120, extent=extent).circle(3, 2.5, 1), levels=[-0.5, 1, 99])
    radii = [np.hypot(*(path.vertices - (3, 2.5)).T) for contours in ax.collections for path in contours.get_paths()]
    assert len(radii) == 3
    for found, expected in zip(radii, [0.5, 2, 1]):
        np.testing.assert_allclose(found, expected, atol=0.005)
    assert (*ax.get_xlim(), *ax.get_ylim()) == extent
    assert ax.images[0].norm(0) == 0.5


def test_field_with_the_boundary_out_of_sight():
    ax = sc.plot.field(sc.Canvas(20, 20).circle(100, 10, 5), colorbar=False)
    assert ax.images[0].get_array().min() == pytest.approx(75.5, abs=0.01)
    assert ax.images[0].colorbar is None


def labelled():
    c = sc.Canvas(40, 30, background="white")
    c.box(20, 15, 2, 2, label=0)  # Hidden.
    return c.draw(sc.Box.from_corners(10, 8, 30, 20), label=1).circle(4, 25, 3, label=None)


def test_annotations_marks_the_visible_objects():
    ax = sc.plot.annotations(labelled(), names=["speck", "door"])
    assert [text.get_text() for text in ax.texts] == ["door"]
    np.testing.assert_allclose([patch.get_bbox().extents for patch in ax.patches], [(10, 8, 30, 20)], atol=1e-3)
    expected = np.zeros((30, 40), bool)
    expected[8:20, 10:30] = True
    np.testing.assert_array_equal(ax.images[1].get_array()[..., 3] > 0, expected)
    assert (*lines(ax, "masks").min(axis=0), *lines(ax, "masks").max(axis=0)) == (10, 8, 30, 20)


def test_annotations_can_leave_out_masks_and_boxes():
    assert [text.get_text() for text in sc.plot.annotations(labelled(), masks=False).texts] == ["1"]
    ax = sc.plot.annotations(labelled(), masks=False, boxes=False)
    assert (len(ax.images), len(ax.patches), len(ax.texts)) == (1, 0, 0)


def test_annotations_of_an_empty_canvas():
    assert not sc.plot.annotations(sc.Canvas(8, 8), names=[]).patches


def test_sheet_shows_the_first_images_in_rows():
    # All of this batch would take 4 TB.
    batch = sc.Canvas(512, 512, background=sc.gray(np.arange(10**6) % 10 / 10), batch=10**6)
    ax = sc.plot.sheet(batch, count=5, columns=3)
    np.testing.assert_allclose([image.get_array().mean() for image in ax.images], np.arange(5) / 10, atol=1e-3)
    left, _, _, top = np.array([image.get_extent() for image in ax.images]).T
    assert np.unique(left, return_inverse=True)[1].tolist() == [0, 1, 2, 0, 1]
    assert np.unique(top, return_inverse=True)[1].tolist() == [0, 0, 0, 1, 1]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["0", "3"]


def test_sheet_shows_a_dataset_as_its_samples():
    data = sc.datasets.RandomShapes(10**9, size=32, antialias="none", channels="gray")
    np.testing.assert_allclose(sc.plot.sheet(data, count=3).images[2].get_array()[..., 0], data[2][0] / 255, atol=1e-3)


def test_each_function_draws_on_the_axes_it_is_given():
    _, axes = plt.subplots(1, 6)
    assert sc.plot.pixels(labelled(), ax=axes[0]) is axes[0]
    assert sc.plot.pixels(labelled(), antialias=("exact", "none"), ax=axes[1:3]) == list(axes[1:3])
    assert sc.plot.field(labelled(), ax=axes[3]) is axes[3]
    assert sc.plot.annotations(labelled(), ax=axes[4]) is axes[4]
    assert sc.plot.sheet(sc.Canvas(4, 4, batch=2), ax=axes[5]) is axes[5]
    assert all(ax.images for ax in axes)
    assert len(plt.get_fignums()) == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sc.plot.field(sc.Circle(0, 0, 1)), TypeError, r"not Circle.*draw\(shape\)"),
        (lambda: sc.plot.pixels(np.zeros((4, 4))), TypeError, "not ndarray.*from_array"),
        (lambda: sc.plot.annotations(sc.Canvas(4, 4, batch=2)), ValueError, r"batch.*canvas\[0\]"),
        (lambda: sc.plot.pixels(labelled(), antialias="exat"), ValueError, "antialias.*exat"),
        (lambda: sc.plot.pixels(labelled(), antialias=[]), ValueError, "at least one mode"),
        (lambda: sc.plot.pixels(labelled(), antialias=["exact", "none"], ax=[]), ValueError, "expected 2, got 0"),
        (lambda: sc.plot.pixels(labelled(), values="red"), ValueError, "values.*'red'"),
        (lambda: sc.plot.pixels(labelled(), (0, 0, 99, 4)), ValueError, "region"),
        (lambda: sc.plot.pixels(labelled(), (2, 2, 2, 4)), ValueError, "region"),
        (lambda: sc.plot.field(sc.Canvas(4, 4)), ValueError, "nothing is drawn"),
        (lambda: sc.plot.field(sc.Canvas(4, 1).circle(0, 0, 1)), ValueError, "2x2"),
        (lambda: sc.plot.field(labelled(), levels=0), ValueError, "levels"),
        (lambda: sc.plot.annotations(labelled(), names=["speck"]), ValueError, "no entry for label 1"),
        (lambda: sc.plot.sheet(labelled()), ValueError, "single canvas"),
        (lambda: sc.plot.sheet(np.zeros((2, 4, 4))), TypeError, "batch=True"),
        (lambda: sc.plot.sheet(sc.Canvas(4, 4, batch=0)), ValueError, "empty"),
        (lambda: sc.plot.sheet(sc.Canvas(4, 4, batch=2), columns=0), ValueError, "columns"),
    ],
)
def test_bad_input_names_its_cause_and_opens_no_figure(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert not plt.get_fignums()


def test_annotations_marks_visible_and_covered_keypoints():
    c = sc.Canvas(20, 10).box(10, 5, 16, 6, keypoints=[[4, 5], [15, 6], [-3, 5]]).box(15, 5, 4, 10, label=-1)
    ax = sc.plot.annotations(c)
    marks = {one.get_label(): one.get_offsets().tolist() for one in ax.collections if "keypoints" in one.get_label()}
    assert marks == {"visible keypoints": [[4, 5]], "covered keypoints": [[15, 6]]}
    assert (ax.get_xlim(), ax.get_ylim()) == ((0, 20), (10, 0))
    assert not [one for one in sc.plot.annotations(c, keypoints=False).collections if "keypoints" in one.get_label()]


def test_flow_shows_direction_as_hue_and_speed_as_saturation():
    flow = np.array([[[2, 0], [-2, 0], [1, 0], [0, 0], [0, 0], [np.nan, 0]]])
    ax = sc.plot.flow(flow[None], [[[0, 0, 0, 0, 1, 0]]])
    colors = [[1, 0, 0], [0, 1, 1], [1, 0.5, 0.5], [1, 1, 1], [0.5, 0.5, 0.5], [0, 0, 0]]
    np.testing.assert_allclose(ax.images[0].get_array()[0], colors, atol=1e-9)
    channels_first = sc.plot.flow(np.moveaxis(flow, -1, 0), [[0, 0, 0, 0, 1, 0]])
    np.testing.assert_array_equal(channels_first.images[0].get_array(), ax.images[0].get_array())
    (arrows,) = ax.collections
    assert (arrows.X[:2].tolist(), arrows.U[:2].tolist(), ax.get_ylim()) == ([0.5, 1.5], [2, -2], (1, 0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.zeros((2, 4, 4, 2))], r"flow\[0\]"),
        ([np.zeros((3, 4, 4))], r"\(H, W, 2\)"),
        ([np.zeros((4, 4, 2)), np.zeros((4, 5))], "occluded"),
        ([{"flow": 0}], r"target\['flow'\]"),
    ],
)
def test_flow_names_a_bad_array(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sc.plot.flow(*arguments)


def test_a_sheet_of_clips_shows_their_frames():
    data = sc.datasets.FlyingShapes(9, 16, 3)
    images = sc.plot.sheet(data, count=5).images
    np.testing.assert_allclose([image.get_array() * 255 for image in images], [*data[0][0], *data[1][0][:2]], atol=1.01)
