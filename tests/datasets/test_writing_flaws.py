"""`write` refuses scenes whose labels would describe what a reader does not see."""

import numpy as np
import pytest
from PIL import Image

import sdfcanvas as sc

from support.datasets.folders import FORMATS, contents, small, write
from support.datasets.posed import number

drops_alpha = pytest.mark.parametrize("format", ["coco", "yolo"])
ADVICE = "transparent background.*background='white'"


def discs(background=lambda scene: None, fill="black", **options):
    def build(rng):
        return sc.Canvas(16, 16, background=background(number(rng))).circle(8, 8, 5, fill=fill)

    return sc.datasets.Generated(build, 10, engine="cpu", **options)


def corner_and_centre(folder, mode="RGB"):
    with Image.open(max(folder.rglob("*.png"))) as image:
        return np.asarray(image.convert(mode))[[0, 8], [0, 8]].tolist()


@drops_alpha
def test_the_default_canvas_needs_a_background_or_channels(tmp_path, format):
    with pytest.raises(ValueError, match=f"scene 0 has a {ADVICE}.*channels='rgba'"):
        write(discs(), tmp_path, format)
    assert not any(tmp_path.iterdir())
    assert corner_and_centre(write(discs(lambda _: "white"), tmp_path / "white", format)) == [[255] * 3, [0] * 3]
    assert corner_and_centre(write(discs(channels="rgba"), tmp_path / "rgba", format), "LA") == [[0, 0], [0, 255]]


@pytest.mark.parametrize("format", ["imagefolder", "webdataset", "npy"])
def test_other_formats_keep_alpha(tmp_path, format):
    assert b'"channels": "rgba"' in contents(write(discs(), tmp_path, format))["sdfcanvas.json"]


def late(scene):
    return None if scene == 9 else "white"


@pytest.mark.parametrize("format", FORMATS)
def test_a_later_transparent_scene_does_not_turn_black(tmp_path, format):
    with pytest.raises(ValueError, match=f"scene 9 has a {ADVICE}.*channels='rgb'"):
        write(discs(late), tmp_path / "out", format)
    accepted = discs(late, channels="rgb")
    assert contents(write(accepted, tmp_path / "out", format)) == contents(write(accepted, tmp_path / "new", format))


def test_nor_does_it_as_a_sample():
    with pytest.raises(ValueError, match=f"scene 9 has a {ADVICE}"):
        list(discs(late))
    assert not discs(late, channels="rgb")[9][0].any()


def test_a_finished_folder_is_not_mended_with_a_transparent_scene(tmp_path):
    before = contents(write(discs(lambda _: "white"), tmp_path, "coco"))
    with pytest.raises(ValueError, match=f"scene 9 has a {ADVICE}"):
        write(discs(late), tmp_path, "coco")
    assert contents(tmp_path) == before


def test_a_draw_may_serve_as_the_background(tmp_path):
    def build(rng):
        return sc.Canvas(16, 16).box(8, 8, 16, 15 if number(rng) == 9 else 16, fill="white", label=None).circle(8, 8, 5)

    data = sc.datasets.Generated(build, 10, engine="cpu")
    assert corner_and_centre(write(data[:9], tmp_path / "covered", "yolo")) == [[255] * 3, [0] * 3]
    with pytest.raises(ValueError, match="scene 9"):
        write(data, tmp_path / "out", "yolo")


def changed(change):
    return lambda image, target, _: (change(image), target)


@pytest.mark.parametrize("change", [lambda image: image | 1, lambda image: image[..., :3], lambda image: image[..., 1]])
def test_a_transform_that_adds_no_background_is_refused(tmp_path, change):
    with pytest.raises(ValueError, match=ADVICE):
        write(discs(fill="red", transform=changed(change)), tmp_path, "coco")


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_a_transform_may_add_the_background(tmp_path, mode):
    def over_white(image):
        return Image.alpha_composite(Image.new("RGBA", (16, 16), "white"), Image.fromarray(image)).convert(mode)

    assert corner_and_centre(write(discs(transform=changed(over_white)), tmp_path, "coco")) == [[255] * 3, [0] * 3]


@pytest.mark.parametrize("move", [np.fliplr, np.flipud, np.rot90, lambda image: np.rot90(image, 2)])
def test_a_transform_that_moves_only_the_image_is_refused(tmp_path, move):
    def sometimes(image, target, _):
        image[:] = move(image.copy()) if target["image_id"] == 6 else image
        return image, target

    with pytest.raises(ValueError, match=r"flips or turns the image of scene 6.*after loading"):
        write(small(transform=sometimes), tmp_path / "labelled", "coco")
    write(small(transform=sometimes, objects=False), tmp_path / "unlabelled", "coco")


def test_a_flip_that_leaves_the_objects_in_place_is_written(tmp_path):
    def build(_):
        return sc.Canvas(16, 16, background="white").circle(2, 8, 2, label=None).circle(8, 8, 3)

    write(sc.datasets.Generated(build, 1, transform=changed(np.fliplr)), tmp_path, "npy")
    assert np.load(tmp_path / "images.npy")[0, 8, [2, 13], 0].tolist() == [255, 0]


def test_a_finished_folder_of_flipped_images_is_kept_with_a_warning(tmp_path, monkeypatch):
    data = small(transform=changed(np.fliplr))
    with monkeypatch.context() as patch:
        patch.setattr("sdfcanvas.datasets._write.flaws.SYMMETRIES", [])
        before = contents(write(data, tmp_path / "out", "coco"))
    with pytest.warns(sc.UsageWarning, match="kept.*flips or turns.*after loading.*overwrite=True"):
        assert contents(write(data, tmp_path / "out", "coco")) == before
    after = contents(write(small(), tmp_path / "out", "coco", overwrite=True))
    assert after == contents(write(small(), tmp_path / "new", "coco"))
