"""The flow of `FlyingShapes`, against the geometry of its frames and by warping one onto another."""

import io
import pickle
import tarfile

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from sdfcanvas.datasets import FlyingShapes

from support.datasets.folders import contents, write
from support.datasets.kinds import assert_same
from support.datasets.posed import lines

WIDTH, HEIGHT = SIZE = 96, 64
Y, X = np.mgrid[:HEIGHT, :WIDTH] + 0.5
CENTRES = X + 1j * Y


def steps(data):
    """For each step of each clip: its sample, its frames as canvases, its index, and where each pixel's centre goes."""
    for index, (images, target) in enumerate(data):
        frames = data.canvas(index)
        for step, flow in enumerate(target["flow"].astype(float)):
            yield images, target, (frames[step], frames[step + 1]), step, CENTRES + flow[..., 0] + 1j * flow[..., 1]


def similarity(points, moved):
    """The turn and the shift that take the points there, which must be exact but for float32."""
    fit = np.polyfit(points, moved, 1)
    assert np.abs(np.polyval(fit, points) - moved).max() < 1e-5
    return fit


def at(image, points, order=1, mode="nearest"):
    return ndimage.map_coordinates(image.astype(float), [points.imag - 0.5, points.real - 0.5], order=order, mode=mode)


def test_shapes_and_types(engine):
    images, target = FlyingShapes(5, SIZE, 3, engine=engine)[2]
    assert (images.shape, images.dtype, target.pop("image_id")) == ((3, 64, 96, 3), np.uint8, 2)
    assert {key: (value.shape, value.dtype) for key, value in target.items()} == {
        "flow": ((2, 64, 96, 2), np.float32),
        "occluded": ((2, 64, 96), bool),
        "instances": ((3, 64, 96), np.int32),
    }
    assert FlyingShapes(1)[0][0].shape == (2, 256, 256, 3)
    assert set(FlyingShapes(1, 16, masks=False)[0][1]) == {"image_id", "flow", "occluded"}
    assert FlyingShapes(1, 16, objects=False)[0][1] == {"image_id": 0}
    assert repr(FlyingShapes(1000, SIZE)) == "<FlyingShapes of 1,000 clips of 2 frames of 96x64>"


def test_each_shape_moves_as_its_flow_says(engine):
    checked = 0
    for _, target, frames, step, moved in steps(FlyingShapes(12, SIZE, 3, engine=engine)):
        before, after = (frame.annotate() for frame in frames)
        masks = [found.masks(visible=False) for found in (before, after)]
        for row in np.flatnonzero((before.truncation == 0) & (after.truncation == 0) & (before.area > 8)):
            own = target["instances"][step] == row + 1
            turn, shift = similarity(CENTRES[own], moved[own])
            assert after.full_area[row] == pytest.approx(before.full_area[row] * abs(turn) ** 2, rel=2e-3)
            first, second = (np.average(CENTRES, weights=mask[row]) for mask in masks)
            assert abs(turn * first + shift - second) < 0.02
            assert np.abs(at(masks[1][row], turn * CENTRES + shift, mode="grid-constant") - masks[0][row]).max() < 0.5
            checked += 1
    assert checked > 80


def test_warping_the_next_frame_back_gives_the_first(engine):
    for images, target, _, step, moved in steps(FlyingShapes(8, SIZE, 3, engine=engine)):
        ids, occluded = target["instances"][step], target["occluded"][step]
        # A pixel on an edge mixes two motions.
        is_plain = ndimage.minimum_filter(ids, 5) == ndimage.maximum_filter(ids, 5)
        is_plain &= ~ndimage.binary_dilation(occluded, np.ones((5, 5)))

        def error(points, is_plain=is_plain, images=images, step=step):
            return np.abs(at(images[step + 1, ..., 1], points, 3) - images[step, ..., 1])[is_plain].mean()

        assert error(moved) < 1.5
        assert all(error(moved) < error(moved + slip) for slip in (0.1, -0.1, 0.1j, -0.1j))


def test_a_point_is_occluded_where_it_lands_outside_or_under_another_shape(engine):
    shares, zoom = [], 16
    for _, target, frames, step, moved in steps(FlyingShapes(6, SIZE, 3, speed=12, engine=engine)):
        fine, occluded = frames[1].annotate(scale=zoom, engine="cpu").instances, target["occluded"][step]
        is_outside = (moved.real < 0) | (moved.real > WIDTH) | (moved.imag < 0) | (moved.imag > HEIGHT)
        around = [at(fine, moved * zoom + offset, 0) for offset in (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j, 0)]
        is_sure = np.ptp(around, axis=0) == 0
        expected = is_outside | (around[-1] != target["instances"][step])
        np.testing.assert_array_equal(occluded[is_sure | is_outside], expected[is_sure | is_outside])
        assert is_sure.mean() > 0.97
        shares.append((occluded & ~is_outside).mean())
    assert 0.03 < np.mean(shares) < 0.3


def test_the_background_moves_and_speed_bounds_the_motion():
    for speed in (1, 8):
        largest = []
        for _, target, _, step, moved in steps(FlyingShapes(6, SIZE, 6, speed=speed)):
            ground = target["instances"][step] == 0
            assert np.abs(np.polyval(similarity(CENTRES[ground], moved[ground]), CENTRES) - CENTRES).max() > speed / 100
            largest.append(np.abs(moved - CENTRES).max())
        assert speed < max(largest) < 2.5 * speed
    images, target = FlyingShapes(1, SIZE, speed=0)[0]
    assert np.array_equal(*images) and np.abs(target["flow"]).max() < 1e-9


def test_a_long_clip_keeps_shapes_in_view():
    assert all(len(np.unique(ids)) > 3 for ids in FlyingShapes(1, 48, 200, count=12)[0][1]["instances"])


def test_a_clip_is_the_same_however_it_is_reached(engine):
    data = FlyingShapes(40, 32, engine=engine)
    for index, sample in enumerate(data):
        assert_same(sample, data[index])
    for other in (data[5::3][4], data.__getitems__([30, 17])[1], pickle.loads(pickle.dumps(data))[17]):
        assert_same(data[17], other)
    np.testing.assert_array_equal(data.canvas([3, 17]).render(channels="rgb", engine=engine)[2:], data[17][0])
    np.testing.assert_array_equal(FlyingShapes(18, 32, 5, engine=engine)[17][0][:2], data[17][0])
    assert not np.array_equal(FlyingShapes(18, 32, seed=1)[17][1]["flow"], data[17][1]["flow"])


def test_count():
    assert {len(FlyingShapes(40, 16, count=(0, 2)).canvas(index)[0].annotate()) for index in range(40)} == {0, 1, 2}
    assert not FlyingShapes(1, 16, count=0)[0][1]["instances"].any()


def test_own_textures_in_any_form(engine):
    colors = np.array([[255, 0, 0], [0, 0, 255]], np.uint8)
    stack = np.broadcast_to(colors[:, None, None], (2, 6, 8, 3))
    images = FlyingShapes(3, 48, textures=stack, antialias="none", engine=engine)[1][0]
    assert sorted(np.unique(images.reshape(-1, 3), axis=0).tolist()) == sorted(colors.tolist())
    for brought in (stack / 255, list(stack), [Image.fromarray(one) for one in stack]):
        other = FlyingShapes(3, 48, textures=brought, antialias="none", engine=engine)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(other))[1][0], images)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames": 1}, "frames.*at least 2"),
        ({"speed": -1}, "speed"),
        ({"textures": np.zeros((8, 8, 3))}, r"one image.*\[image\]"),
        ({"textures": np.zeros((0, 8, 8, 3))}, "textures"),
        ({"textures": np.zeros((2, 8, 8, 4))}, "opaque"),
        ({"textures": [np.zeros((8, 8)), np.zeros((9, 9))]}, "textures.*one size"),
        ({"textures": ["a.png"]}, "not paths"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        FlyingShapes(5, **options)


def test_written_as_arrays(tmp_path):
    data = FlyingShapes(7, 24, 3, engine="cpu")
    write(data, tmp_path, "npy", splits={"train": 5, "val": 2})
    images, target = data[6]
    for name, expected in {"images": images, **{key: target[key] for key in ("flow", "occluded", "instances")}}.items():
        np.testing.assert_array_equal(np.load(tmp_path / f"val/{name}.npy")[1], expected, strict=True)
    with pytest.raises(FileExistsError, match="setting textures"):
        write(FlyingShapes(7, 24, 3, np.zeros((1, 8, 8))), tmp_path, "npy", splits={"train": 5, "val": 2})


@pytest.mark.parametrize("format", ["imagefolder", "webdataset"])
def test_written_as_pictures(tmp_path, format):
    data = FlyingShapes(3, 16, engine="cpu")
    files = {name.removeprefix("train/"): content for name, content in contents(write(data, tmp_path, format)).items()}
    if format == "webdataset":
        with tarfile.open(tmp_path / "train-000000.tar") as archive:
            files = {member.name: archive.extractfile(member).read() for member in archive}
    else:
        assert lines(tmp_path / "train/metadata.jsonl")[2]["frame1_file_name"] == "00000002.frame1.png"
    np.testing.assert_array_equal(Image.open(io.BytesIO(files["00000002.frame1.png"])), data[2][0][1])
    for key in ("flow", "occluded", "instances"):
        np.testing.assert_array_equal(np.load(io.BytesIO(files[f"00000002.{key}.npy"])), data[2][1][key], strict=True)


@pytest.mark.parametrize("format", ["coco", "yolo"])
def test_a_format_of_single_images_names_the_others(tmp_path, format):
    with pytest.raises(ValueError, match=r"not clips.*npy"):
        write(FlyingShapes(3, 16), tmp_path, format)
