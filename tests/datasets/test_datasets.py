"""The datasets as sequences, and what their scenes promise."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import sdfcanvas as sc
from sdfcanvas.datasets import DeadLeaves, Generated, RandomShapes, Sprites

from support import processes
from support.datasets.kinds import DATASETS, assert_same, discs, every_dataset
from support.places import STORED

# Each kind's area at radius 1.
AREAS = {
    "circle": np.pi,
    "square": 2,
    "rectangle": 1.6,
    "ellipse": np.pi / 2,
    "triangle": 1.2990,
    "pentagon": 2.3776,
    "hexagon": 2.5981,
    "star": 1.4695,
    "heart": 1.7854,
    "cross": 2,
    "ring": 0.75 * np.pi,
}
LUMA = np.array([0.299, 0.587, 0.114])


def all_labels(data):
    return data.canvas(range(len(data))).annotate()


@every_dataset
def test_a_scene_is_the_same_however_it_is_reached(engine, make):
    data = make(engine=engine)
    sample = data[17]
    assert_same(sample, make(18, engine=engine)[-1])
    assert_same(sample, data[np.uint8(17)])
    assert_same(sample, list(data)[17])
    assert_same(sample, data[5::3][4])
    assert_same(sample, data[::-1][22])
    assert_same(sample, data.__getitems__([30, 17, 2, 17])[3])
    assert_same(sample, pickle.loads(pickle.dumps(data))[17])
    channels = "rgb" if sample[0].ndim == 3 else "gray"
    for indices in ([3, 17], range(16, 19), np.array([39, 17], ">u2"), pd.Series([0, -23]), slice(16, 18)):
        np.testing.assert_array_equal(data.canvas(indices).render(channels=channels, engine=engine)[1], sample[0])
    np.testing.assert_array_equal(data.canvas(17).render(channels=channels, engine=engine), sample[0])
    assert not np.array_equal(data[18][0], sample[0])


@pytest.mark.parametrize("name", ["shapes", "leaves", "generated"])
def test_seeds_share_no_scene(name):
    images = [image.tobytes() for seed in (0, 1, 2**64 - 1) for image, _ in DATASETS[name](seed=seed)]
    assert len(set(images)) == 120


def pinned_scenes():
    """Scenes from near and far, with every option that takes a random number."""
    far = [0, 1, 10**12]
    listed = {"colors": ["red", "gold", "white"], "background": ["navy", "black"], "overlap": False}
    canvases = [
        RandomShapes(10**13, size=48).canvas(far),
        RandomShapes(10**13, size=48, kinds=list(AREAS), seed=7, **listed).canvas(far),
        DeadLeaves(10**13, size=48, radius=(4, 20), seed=3).canvas(far),
        Sprites(size=48).canvas([0, 400_000, 737_279]),
    ]
    return np.hstack([np.vstack(canvas.render(channels="rgb", seamless=False)) for canvas in canvases])


def test_scenes_are_those_of_every_earlier_release():
    """The stored picture must never be redrawn: users count on getting their datasets again."""
    with Image.open(STORED / "dataset-scenes.png") as stored:
        np.testing.assert_allclose(pinned_scenes(), np.asarray(stored, np.int64), rtol=0, atol=2)


@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        (RandomShapes, {}, (3845, 7644, 985718.8, 0.6177)),
        (
            RandomShapes,
            {"size": (64, 40), "count": (0, 30), "kinds": list(AREAS), "min_visible": 0.7, "seed": 2**64 - 1},
            (7516, 37658, 784857.0, 0.626414),
        ),
        (
            RandomShapes,
            {"overlap": False, "colors": ["red", "gold", "white"], "background": ["navy", "black"]},
            (3845, 7644, 990746.5, 0.398853),
        ),
        (DeadLeaves, {"size": 16, "radius": (2, 8)}, (46812, 0, 1495458.8, 0.624172)),
    ],
)
def test_many_scenes_add_up_as_in_the_first_release(kind, options, expected):
    """The sums are of the scenes that version 0.1.0 chose, in NumPy. One shape elsewhere would show in them."""
    canvas, (objects, labels, corners, level) = kind(500, **options).canvas(range(500)), expected
    found = canvas.annotate(engine="cpu")
    assert (len(found), found.label.sum()) == (objects, labels)
    assert np.nansum(found.full_box) == pytest.approx(corners, abs=0.5)
    assert canvas.render(dtype=np.float32, seamless=False, engine="cpu").mean(dtype=float) == pytest.approx(
        level, abs=2e-6
    )


def halves(rng):
    return sc.Canvas(2, 1, background="white").box([0, 1], 0.5, 1, 1, fill="black")


@pytest.mark.parametrize(("options", "level"), [({}, 0), ({"seamless": True}, 0), ({"seamless": False}, 64)], ids=str)
def test_samples_have_seams_only_if_asked(options, level, engine):
    assert sc.datasets.Generated(halves, 1, channels="gray", engine=engine, **options)[0][0][0, 0] == level


@every_dataset
def test_every_dataset_takes_seamless(make):
    default, in_order = make(engine="cpu"), make(engine="cpu", seamless=False)
    np.testing.assert_array_equal(in_order[0][1]["boxes"], default[0][1]["boxes"])
    expected = default.canvas(0).render(channels="gray", premultiplied=True, seamless=False, engine="cpu")
    np.testing.assert_array_equal(make(engine="cpu", seamless=False, channels="gray")[0][0], expected)
    with pytest.raises(ValueError, match="seamless must be"):
        make(seamless="never")
    with pytest.raises(ValueError, match='seamless=True needs antialias="exact"'):
        make(seamless=True, antialias="none")


@every_dataset
def test_targets_suit_torchvision(engine, make):
    data = make(engine=engine)
    for index in range(0, 40, 7):
        (image, target), found = data[index], data.canvas(index).annotate(engine=engine)
        ids = found.id[np.isin(found.id, found.instances) | (found.area >= 1)]
        dtypes = [target[key].dtype for key in ("boxes", "labels", "masks", "area", "iscrowd")]
        assert (image.dtype, dtypes) == ("uint8", ["float32", "int64", "uint8", "float32", "int64"])
        assert target["image_id"] == index and (target["boxes"][:, 2:] > target["boxes"][:, :2]).all()
        np.testing.assert_array_equal(target["labels"], found.label[ids - 1] + 1)
        np.testing.assert_array_equal(target["masks"], found.instances == ids[:, None, None])
        np.testing.assert_allclose(target["boxes"], found.box[ids - 1], atol=1e-4)
        np.testing.assert_allclose(target["area"], found.area[ids - 1], rtol=1e-6)


@every_dataset
def test_indices_out_of_range_or_of_the_wrong_type(make):
    data = make()
    for index in (40, -41, 10**30):
        with pytest.raises(IndexError, match=f"{index}.*40 images"):
            data[index]
    with pytest.raises(IndexError, match="40"):
        data.canvas([0, 40])
    for index in (1.0, "1", [1, 2], None):
        with pytest.raises(TypeError, match="integer or a slice"):
            data[index]
    for indices in ([0.5], [[1]], np.ones(40, bool)):
        with pytest.raises(TypeError, match="indices"):
            data.canvas(indices)
    assert len(data.canvas([])) == len(data[:0]) == len(list(data[:0])) == 0


@every_dataset
def test_rendering_options(make):
    assert make(channels="RGBA")[0][0].shape[2] == 4 and make(channels="gray")[0][0].ndim == 2
    assert "masks" not in make(masks=False)[0][1]
    hard = make(antialias="none", channels="rgba")
    np.testing.assert_array_equal(hard[3][0], hard.canvas(3).render(antialias="none"))


@every_dataset
def test_a_dataset_shows_itself(make):
    with Image.open(io.BytesIO(make()._repr_png_())) as sheet:
        assert sheet.width > 6 * make().canvas(0).width and np.asarray(sheet).std() > 20
    assert make()[:0]._repr_png_() is None


def test_repr():
    assert repr(RandomShapes(100_000, size=(64, 32), kinds=["star", "ring"])) == (
        "<RandomShapes of 100,000 images of 64x32: star, ring>"
    )
    assert repr(Generated(discs, 5)) == "<Generated of 5 images of 32x24>"


def test_datasets_need_neither_torch_nor_a_slow_import():
    program = """
        assert "sdfcanvas.datasets" not in sys.modules
        sc.datasets.RandomShapes(1)[0]
        assert not {"torch", "tqdm", "distributed"} & set(sys.modules)
    """
    processes.run(program)


@pytest.mark.parametrize("kind", AREAS)
def test_each_kind_has_its_area_and_just_fits_its_disc(kind):
    found = all_labels(RandomShapes(20, size=(60, 40), count=1, kinds=kind, radius=15))
    np.testing.assert_allclose(found.area, AREAS[kind] * 15**2, rtol=1e-3)
    assert not found.truncation.any()
    (outline,) = Sprites(size=40, kinds=kind, scales=1, angles=1, positions=1, radius=15).canvas(0).annotate().masks()
    y, x = np.nonzero(outline > 0.01)
    assert np.hypot(x - 19.5, y - 19.5).max() == pytest.approx(15, abs=0.75)


def test_counts_kinds_and_sizes_fill_their_ranges():
    found = all_labels(RandomShapes(600, count=(2, 5), kinds=["circle", "square"], radius=(4, 10), min_visible=0))
    np.testing.assert_allclose(np.bincount(np.bincount(found.image)), [0, 0, 150, 150, 150, 150], rtol=0.25)
    assert found.label.mean() == pytest.approx(0.5, abs=0.05)
    radius = np.sqrt(found.full_area / np.array([np.pi, 2])[found.label])
    np.testing.assert_allclose(np.quantile(radius, [0, 0.25, 0.5, 1]), [4, 5.5, 7, 10], atol=0.2)
    np.testing.assert_allclose(np.nanmean(found.centroid, axis=0), 64, atol=3)


@pytest.mark.parametrize("share", [0.25, 0.7, 1])
def test_the_least_visible_share_holds_in_a_crowd(share):
    crowd = {"size": 64, "count": (4, 20), "kinds": list(AREAS), "radius": (3, 16)}
    assert all_labels(RandomShapes(150, min_visible=share, **crowd)).occlusion.max() <= 1 - share + 1e-4
    assert all_labels(RandomShapes(150, min_visible=0, **crowd)).occlusion.max() > 0.99


def test_shapes_overlap_only_if_they_may():
    assert all_labels(RandomShapes(100, overlap=False)).occlusion.max() < 1e-6
    assert all_labels(RandomShapes(100)).occlusion.max() > 0.3


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_contrast": 0.6},
        {"colors": ["white", "black", "gray"], "background": ["white", "black"]},
        {"colors": "gray", "min_contrast": 0.4},
        {"background": (0.5, 0.5, 0.5), "min_contrast": 0.45},
    ],
)
def test_no_shape_vanishes_into_the_background(options):
    data = RandomShapes(200, size=64, count=(1, 3), antialias="none", **options)
    for image, target in data:
        luma, masks = image @ LUMA / 255, target["masks"].astype(bool)
        contrast = np.abs(luma[masks.any(axis=0)] - luma[~masks.any(axis=0)][0])
        assert contrast.min() >= options.get("min_contrast", 0.2) - 1e-9


def test_no_shape_vanishes_into_another_of_its_colour():
    def least_share_on_the_background(**options):
        """Of the first of two white discs that is not hidden at all."""
        data = RandomShapes(300, size=32, count=2, kinds="circle", radius=(3, 14), colors="white", **options)
        masks = all_labels(data).masks(visible=False).reshape(300, 2, -1)
        return 1 - (masks.min(axis=1).sum(axis=1) / masks[:, 0].sum(axis=1)).max()

    assert least_share_on_the_background(min_visible=0.5) > 0.48
    assert least_share_on_the_background(min_visible=0.5, min_contrast=0) < 0.01


def test_colours_come_from_their_lists():
    data = RandomShapes(30, colors=["red", (0, 255, 0), (1.0, 1.0, 0.0)], background="#000", antialias="none")
    colors = {tuple(color) for image, _ in data for color in image[::4, ::4].reshape(-1, 3).tolist()}
    assert colors == {(0, 0, 0), (255, 0, 0), (0, 255, 0), (255, 255, 0)}


def test_settings_as_people_bring_them():
    clean = RandomShapes(9, size=(32, 32), count=(2, 4), kinds=("star", "ring"), colors=["red", "lime"], seed=3)
    brought = RandomShapes(
        np.int32(9),
        size=np.int64(32),
        count=np.array([2, 4], np.uint8),
        kinds=pd.Series(["Star", "RING"]),
        colors=np.array([[1.0, 0, 0], [0, 1, 0]], np.float32),
        background="Random",
        overlap=np.True_,
        min_visible=np.float32(0.25),
        seed=np.uint64(3),
    )
    assert brought.names == ("star", "ring")
    assert_same(brought[8], clean[8])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"length": -1}, ValueError, "length.*-1"),
        ({"length": 2.5}, TypeError, "length.*2.5"),
        ({"size": (0, 5)}, ValueError, "size.*0"),
        ({"size": (8, 8, 3)}, ValueError, "size"),
        ({"count": (5, 2)}, ValueError, r"count.*\(5, 2\)"),
        ({"kinds": ["blob"]}, ValueError, "kinds.*circle.*blob"),
        ({"kinds": ["star", "Star"]}, ValueError, "kinds.*twice"),
        ({"kinds": {"star", "ring"}}, TypeError, "kinds.*order"),
        ({"radius": 100}, ValueError, "radius.*64"),
        ({"radius": np.nan}, ValueError, "radius.*nan"),
        ({"colors": "blurple"}, ValueError, "colors.*blurple"),
        ({"colors": []}, ValueError, "colors"),
        ({"background": "#0008"}, ValueError, "background.*opaque"),
        ({"background": None}, ValueError, "background.*opaque"),
        ({"colors": "white", "background": "snow"}, ValueError, "min_contrast"),
        ({"min_visible": 25}, ValueError, "min_visible.*25"),
        ({"overlap": "no"}, TypeError, "overlap"),
        ({"seed": -1}, ValueError, "seed"),
        ({"channels": "bgr"}, ValueError, "channels.*bgr"),
    ],
)
def test_bad_settings_are_named(options, error, message):
    with pytest.raises(error, match=message):
        RandomShapes(**{"length": 5, **options})


def test_a_scene_with_no_room_is_an_error():
    with pytest.raises(ValueError, match="scene 2 has no room for 10 shapes"):
        RandomShapes(5, size=32, count=10, radius=10, overlap=False)[2]


def test_sprites_show_their_factors():
    data = Sprites(size=(64, 48), kinds=["circle", "rectangle"], scales=2, angles=4, positions=(3, 2), radius=10)
    factors, values, found = data.factors(range(len(data))), data.factor_values, all_labels(data)
    assert factors.tolist() == [list(index) for index in np.ndindex(2, 2, 4, 3, 2)]
    assert list(values) == ["shape", "scale", "angle", "x", "y"]
    assert [values[name].tolist() for name in ("scale", "x", "y")] == [[0.5, 1], [10, 32, 54], [10, 38]]
    shape, scale, angle, x, y = (column[indices] for column, indices in zip(values.values(), factors.T))
    np.testing.assert_array_equal(found.label, shape)
    np.testing.assert_allclose(found.centroid, np.c_[x, y], atol=0.01)
    np.testing.assert_allclose(found.area, np.where(shape, 1.6, np.pi) * (10 * scale) ** 2, rtol=1e-3)
    width, height = (found.box[:, 2:] - found.box[:, :2]).T
    np.testing.assert_allclose(width / height, np.where(shape, 2 ** np.cos(2 * angle), 1), rtol=1e-2)
    image, target = data[10:][27]
    assert target["factors"].tolist() == data.factors(37).tolist() == [0, 1, 2, 0, 1]
    assert image.sum() / 255 == pytest.approx(100 * np.pi, rel=1e-3)


def test_the_default_sprites_have_the_grid_of_dsprites():
    assert len(Sprites()) == 3 * 6 * 40 * 32 * 32 and Sprites()[0][0].shape == (64, 64)


@pytest.mark.parametrize(("exponent", "median"), [(3, 8**0.5 / 1.0625**0.5), (1, 4), (0, 5)])
def test_leaves_have_radii_by_a_power_law(exponent, median):
    found = all_labels(DeadLeaves(4, size=256, count=1000, radius=(2, 8), exponent=exponent))
    assert np.median(np.sqrt(found.full_area[found.truncation == 0] / np.pi)) == pytest.approx(median, rel=0.04)


def test_leaves_cover_the_image_to_its_edges():
    bare = all_labels(DeadLeaves(100, size=32, radius=(1, 8))).instances == 0
    assert 0 < bare.mean() < 0.003 and bare[:, [0, -1]].mean() < 0.003


def test_generated_gives_each_scene_its_philox_stream():
    rng = np.random.Generator(np.random.Philox(key=np.array([5, 12], np.uint64)))
    np.testing.assert_array_equal(Generated(discs, 20, 5)[12][0], discs(rng).render(channels="rgb"))


def test_generated_keeps_transparency_unless_told_otherwise():
    def black_disc(rng):
        return sc.Canvas(8, 8).circle(4, 4, 3)

    assert Generated(black_disc, 1)[0][0][[0, 4], [0, 4]].tolist() == [[0, 0, 0, 0], [0, 0, 0, 255]]
    assert Generated(black_disc, 1, channels="alpha")[0][0][4, 4] == 255


def test_generated_takes_photographs_and_a_canvas_that_is_used_again(engine):
    def over_noise(rng):
        return sc.Canvas.from_array(rng.random((8, 12, 3))).circle(*rng.uniform(2, 6, 2), 2)

    canvas = sc.Canvas(8, 8, background="white")
    for build in (over_noise, lambda rng: canvas.clear().circle(*rng.uniform(2, 6, 2), 2)):
        data = Generated(build, 5, engine=engine)
        for index, sample in enumerate(data):
            assert_same(sample, data[index])


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda rng: None, TypeError, "build must return a Canvas.*scene 0.*None"),
        (lambda rng: sc.Canvas(8, 8, batch=2), ValueError, "single canvas"),
        (lambda rng: sc.Canvas(int(rng.integers(1, 99)), 8), ValueError, "same width.*scene 0.*scene 1"),
        (sc.Canvas(8, 8), TypeError, "build must be a function"),
    ],
)
def test_a_bad_build_is_named(build, error, message):
    with pytest.raises(error, match=message):
        list(Generated(build, 4))
