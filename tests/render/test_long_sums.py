"""Very many draws on one pixel add up as they do in real numbers."""

import numpy as np
import pytest

import sdfcanvas as sc


def pile(count, canvas=None, **paint):
    return (canvas or sc.Canvas(1, 1, background=0.0)).box(np.full(count, 0.5), 0.5, 1, 1, **paint)


def grey(canvas, engine, **options):
    return canvas.render(dtype=np.float32, channels="gray", engine=engine, **options)


def test_a_million_adds_do_not_drift(engine):
    assert grey(pile(1_000_000, fill=0.1, blend="add"), engine) == pytest.approx(100_000, rel=1e-6)


@pytest.mark.parametrize("blend", ["normal", "screen", "lighten"])
def test_faint_layers_do_not_stall(engine, blend):
    """Each adds less than half a last place of the pixel."""
    canvas = pile(50_000, sc.Canvas(1, 1, background=0.75), fill=1.0, opacity=1e-7, blend=blend)
    assert grey(canvas, engine) == pytest.approx(1 - 0.25 * (1 - 1e-7) ** 50_000, abs=5e-5)


@pytest.mark.parametrize("seamless", [False, True])
def test_faint_adds_count_beside_a_bright_picture(engine, seamless):
    canvas = pile(50_000, sc.Canvas.from_array(np.float32([[4096, 7]])), fill=1e-4, blend="add")
    assert grey(canvas, engine, seamless=seamless)[0] == pytest.approx([4101, 7], rel=1e-4)


def test_an_opaque_draw_hides_what_rounding_left(engine):
    canvas = pile(3000, sc.Canvas(2, 1, background=0.0), fill=1e6 / 3, blend="add")
    pile(2, pile(1, canvas, fill=0.0), fill=1e-3, blend="add")
    assert grey(canvas, engine)[0, 0] == pytest.approx(2e-3, rel=1e-6)


def test_an_image_has_the_same_bytes_beside_a_crowded_one(engine):
    x, y, value = np.random.default_rng(0).uniform(0, [[32], [32], [1]], (3, 3000))
    batch = sc.Canvas(32, 32, background=0.0, batch=3)
    used = np.arange(3000) < np.c_[[500, 3000, 1025]]
    batch.circle(x[None], y[None], 9, fill=sc.gray(value[None]), blend="add", where=used)
    together = grey(batch, engine)
    for image in range(3):
        np.testing.assert_array_equal(grey(batch[image], engine), together[image])
    np.testing.assert_array_equal(grey(batch, engine, region=(16, 0, 32, 9)), together[:, :9, 16:])


def test_the_largest_image_that_is_painted_at_once_has_room_for_its_residuals(engine):
    canvas = pile(2000, sc.Canvas(2048, 2048, background=0.0), fill=0.1, blend="add")
    assert grey(canvas, engine).sum() == pytest.approx(200, rel=1e-4)
