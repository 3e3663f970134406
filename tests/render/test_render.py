"""The options of `render`, and what a result promises."""

import io
import threading

import numpy as np
import pytest
from PIL import Image

import sdfcanvas as sc

from support.scenes import busy
from support.truth import reference as ref


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16, np.float32])
@pytest.mark.parametrize("channels", ["rgba", "rgb", "gray", "alpha"])
@pytest.mark.parametrize("layout", ["hwc", "chw"])
def test_every_format_is_a_conversion_of_the_float_picture(dtype, channels, layout, engine):
    canvas = busy(background="#8ac")
    rgba = canvas.render(dtype=np.float32, engine=engine).astype(float)
    expected = {
        "rgba": rgba,
        "rgb": rgba[..., :3],
        "gray": rgba[..., :3] @ [0.299, 0.587, 0.114],
        "alpha": rgba[..., 3],
    }[channels]
    if layout == "chw" and expected.ndim == 4:
        expected = expected.transpose(0, 3, 1, 2)
    found = canvas.render(dtype=dtype, channels=channels, layout=layout, engine=engine)
    assert (found.dtype, found.shape) == (dtype, expected.shape)
    assert found.flags.c_contiguous and found.flags.writeable
    full, step = (np.iinfo(dtype).max, 1) if found.dtype.kind == "u" else (1, np.finfo(dtype).epsneg)
    np.testing.assert_allclose(found.astype(float), expected * full, rtol=0, atol=step / 2 + 3e-7 * full)


def test_premultiplied_is_the_picture_over_black(engine):
    canvas = busy()
    straight, multiplied = (canvas.render(dtype=np.float32, premultiplied=p, engine=engine) for p in (False, True))
    np.testing.assert_allclose(multiplied[..., :3], straight[..., :3] * straight[..., 3:], atol=1e-6)
    np.testing.assert_array_equal(
        canvas.render(dtype=np.float32, channels="rgb", premultiplied=True, engine=engine), multiplied[..., :3]
    )


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("options", "bound"),
    [
        ({}, ref.BOUND),
        ({"seamless": True}, ref.SEAMLESS_BOUND),
        ({"antialias": "linear"}, 0.002),
        ({"antialias": "smoothstep"}, 0.002),
    ],
    ids=str,
)
def test_the_engines_agree(options, bound):
    cpu, gpu = (busy().render(dtype=np.float32, premultiplied=True, engine=e, **options) for e in ("cpu", "gpu"))
    np.testing.assert_allclose(cpu, gpu, atol=bound)


@pytest.mark.parametrize("options", [{}, {"seamless": True}, {"seamless": False}, {"antialias": "none"}], ids=str)
def test_an_image_has_the_same_bytes_alone_in_a_batch_and_on_any_threads(options, engine):
    batch = busy(batch=70)
    images = batch.render(dtype=np.float32, engine=engine, **options)
    for i in (0, 33, 69):
        assert batch[i].render(dtype=np.float32, engine=engine, **options).tobytes() == images[i].tobytes()
    try:
        for threads in (1, 5):
            sc.set_num_threads(threads)
            assert sc.get_num_threads() == threads
            assert batch.render(dtype=np.float32, engine=engine, **options).tobytes() == images.tobytes()
    finally:
        sc.set_num_threads(None)


KINDS = {
    "star": lambda x, y: (sc.Star(x, y, 21, 8, 7, angle=0.3), {}),
    "polygon": lambda x, y: (sc.Polygon([(-20, -9), (22, 14), (17, -19), (-12, 21), (3, -24)]).translate(x, y), {}),
    "path": lambda x, y: (sc.Path("M-20 0C-9-40 30 30 21-8A14 9 20 1 1-3 12z").translate(x, y), {}),
    "csg": lambda x, y: ((sc.Circle(x, y, 17) | sc.Box(y, x, 40, 9, angle=0.5)) - sc.Ellipse(x, y, 13, 5), {}),
    "polyline": lambda x, y: (
        sc.Stroke([(-20, -9), (22, 14), (17, -19), (-12, 21)], 3, cap="round").translate(x, y),
        {},
    ),
    "stroked csg": lambda x, y: (sc.Star(x, y, 22, 11) ^ sc.Circle(y, x, 13), {"fill": "tan", "stroke": "red"}),
    "large": lambda x, y: (sc.Star(2 * x, 2 * y, 110, 50, 9) - sc.Ellipse(90, 90, 70, 20), {"stroke": "red"}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_the_same_bytes_alone_in_a_batch_and_as_a_region(kind, engine):
    def render(x, y, batch=None, **options):
        shape, paint = KINDS[kind](x, y)
        return sc.Canvas(200, 180, batch=batch).draw(shape, **paint).render(dtype=np.float32, engine=engine, **options)

    x, y = np.random.default_rng(0).uniform(35, 60, (2, 12))
    images = render(x, y, len(x))
    for i in (0, 5, 11):
        assert images[i].any() and render(x[i], y[i]).tobytes() == images[i].tobytes()
    for x0, y0, x1, y1 in [(37, 21, 170, 163), (48, 32, 64, 64), (0, 45, 200, 46)]:
        part = images[:, y0:y1, x0:x1]
        assert part.any() and render(x, y, len(x), region=(x0, y0, x1, y1)).tobytes() == part.tobytes()
        assert render(x[5], y[5], region=(x0, y0, x1, y1)).tobytes() == part[5].tobytes()


def test_a_result_stays_as_it_is(engine):
    red, blue = (sc.Canvas(512, 512, background=color) for color in ("red", "blue"))
    whole, view = red.render(engine=engine), red.render(engine=engine)[100:, ::2]
    for _ in range(3):
        blue.render(engine=engine)[:] = 7
    assert (whole == (255, 0, 0, 255)).all() and (view == (255, 0, 0, 255)).all()
    assert not sc.Canvas(512, 512).render(engine=engine).any()


@pytest.mark.parametrize("scale", [3, 0.5, 1.25])
def test_scale_renders_the_same_scene(scale, engine):
    canvas = sc.Canvas(16, 16).circle(7.3, 8.1, 5, stroke="red", stroke_width=2)
    found = canvas.render(dtype=np.float32, channels="alpha", scale=scale, engine=engine)
    assert found.shape == (16 * scale, 16 * scale)
    ref.assert_covers(
        found, ref.disc(*np.multiply(scale, (7.3, 8.1, 5))) - ref.disc(*np.multiply(scale, (7.3, 8.1, 3)))
    )


@pytest.mark.parametrize("options", [{}, {"antialias": "none"}, {"antialias": "linear"}, {"seamless": True}], ids=str)
def test_a_region_is_a_crop(options, engine):
    canvas = busy()
    whole = canvas.render(dtype=np.float32, scale=2, layout="chw", engine=engine, **options)
    for x0, y0, x1, y1 in [(37, 21, 110, 83), (149, 99, 150, 100), (0, 16, 32, 48), (5, 5, 5, 9)]:
        found = canvas.render(
            dtype=np.float32, scale=2, layout="chw", region=(x0, y0, x1, y1), engine=engine, **options
        )
        np.testing.assert_array_equal(found, whole[..., y0:y1, x0:x1])


def test_extent(engine):
    flipped = sc.Canvas(32, 16, extent=(-2, 2, -1, 1)).circle(1, 0.5, 0.4)
    ref.assert_covers(flipped.render(dtype=np.float32, channels="alpha", engine=engine), ref.disc(24, 4, 3.2))
    centred = sc.Canvas(8, 8, extent=(-0.5, 7.5, 7.5, -0.5)).box(2, 5, 1, 1)
    assert np.argwhere(centred.render(channels="alpha", engine=engine)).tolist() == [[5, 2]]


def test_out_is_filled_and_returned(engine, tmp_path):
    canvas = busy()
    mapped = np.memmap(tmp_path / "images", np.float32, "w+", shape=(3, 50, 75, 4))
    for out in (np.full((3, 50, 75, 4), 9, np.uint8), mapped):
        assert canvas.render(out=out, engine=engine) is out
        np.testing.assert_array_equal(out, canvas.render(dtype=out.dtype, engine=engine))


def test_asarray_renders():
    canvas = busy()
    np.testing.assert_array_equal(np.asarray(canvas), canvas.render())
    np.testing.assert_array_equal(np.asarray(canvas[0], dtype=float), canvas[0].render())


@pytest.mark.parametrize(
    "options", [{}, {"channels": "rgb", "scale": 2}, {"channels": "gray", "dtype": np.uint16}], ids=str
)
def test_save_writes_a_png(options, tmp_path):
    canvas, buffer = busy(background="white")[0], io.BytesIO()
    canvas.save(tmp_path / "a.PNG", **options)
    canvas.save(buffer, **options)
    for file in (tmp_path / "a.PNG", buffer):
        with Image.open(file) as image:
            np.testing.assert_array_equal(np.asarray(image), canvas.render(**options))


def test_other_threads_run_during_a_render(engine):
    """A render that held the GIL would never let this thread see it half done."""
    out = np.zeros((400, 256, 256, 4), np.uint8)
    canvas = sc.Canvas(256, 256, batch=400, background="white").circle(128, 128, 100, fill="#8888")
    half_done = False
    for _ in range(5):
        out[:, 0, 0] = 0
        worker = threading.Thread(target=canvas.render, kwargs={"out": out, "engine": engine})
        worker.start()
        while worker.is_alive():
            half_done |= bool(out[0, 0, 0, 0]) and not out[-1, 0, 0, 0]
        if half_done:
            break
    assert half_done


def test_renders_from_many_threads(engine):
    canvases = [busy(batch=1 + 9 * (seed % 2), seed=seed) for seed in range(8)]
    expected, found = [canvas.render(engine=engine) for canvas in canvases], {}

    def work(i):
        found[i] = [canvases[i].render(engine=engine) for _ in range(5)]

    threads = [threading.Thread(target=work, args=(i,)) for i in range(8)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert all((np.array(found[i]) == expected[i]).all() for i in range(8))


@pytest.mark.gpu
def test_engines_describe_themselves(monkeypatch):
    monkeypatch.delenv("SDFCANVAS_ENGINE", raising=False)
    best, cpu = sc.adapters()[0], sc.engine_info("cpu")
    assert sc.engine_info("gpu") == sc.engine_info("gpu:0") == best
    assert (best.kind, cpu.kind, cpu.software) == ("gpu", "cpu", False)
    assert best.name and best.backend in ("vulkan", "metal", "dx12")
    assert sc.engine_info() == (cpu if best.software else best)
    for name, info in [("gpu", best), ("cpu", cpu)]:
        monkeypatch.setenv("SDFCANVAS_ENGINE", name)
        assert (sc.engine_info(), sc.engine_info("cpu")) == (info, cpu)
    with pytest.raises(sc.EngineError, match="there is no gpu:9"):
        sc.Canvas(1, 1).render(engine="gpu:9")
