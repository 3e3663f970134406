"""Each kind of draw takes the route that was made for it, since the pixels would not show a slower one."""

import functools

import numpy as np
import pytest

import sdfcanvas as sc
from sdfcanvas import _native

from support.truth import reference as ref
from support.truth.reference import assert_covers

HEART = sc.Path("M0 1C-1.6 -0.1 -0.8 -1.3 0 -0.45C0.8 -1.3 1.6 -0.1 0 1Z")
POINTS = [(-0.8, 0.3), (-0.5, -0.7), (0.1, -0.6), (0.15, 0.05), (0.2, 0.7), (0.7, 0.6), (0.8, -0.4)]
DISC, BOX = sc.Circle(0, 0, 0.8), sc.Box(0, 0, 1.5, 0.9, angle=0.4)
ELLIPSE, STAR = sc.Ellipse(0, 0, 0.9, 0.5, angle=0.4), sc.Star(0, 0, 0.9, 0.4, angle=0.1)
WORD = sc.Text("shape", 0, 0, 0.6, align="center", baseline="middle", angle=0.3)
BAND = {"fill": "red", "stroke": "blue", "stroke_width": 2}

# Each lies within 1 of the origin.
CURVES = {
    "ellipse": ELLIPSE,
    "star": STAR,
    "pie": sc.Pie(0, 0, 0.9, 0.3, 4),
    "polygon": sc.Polygon(POINTS),
    "rounded polygon": sc.RegularPolygon(0, 0, 0.9, 6, corner_radius=0.2),
    "path": HEART,
    "path scaled unevenly": HEART.scale(1, 0.6).rotate(0.4),
    "even-odd path with a hole": sc.Path("M-.8 -.8H.8V.8H-.8ZM-.3 -.3H.3V.3H-.3Z", fill_rule="evenodd"),
    "closed Bezier": sc.Bezier(POINTS[:6], closed=True),
    "word": WORD,
    "stretched word": WORD.scale(1, 1.5),
    "Arabic": sc.Text("مرحبا", 0, 0, 0.6, align="center"),
    "polyline": sc.Stroke(POINTS, 0.1, cap="round"),
    "mitred polyline": sc.Stroke(POINTS, 0.1, join="miter"),
    "dashes": sc.Stroke(POINTS, 0.1, dash=[0.3, 0.15]),
    "stroke along cubics": sc.Stroke(sc.Bezier(POINTS), 0.1),
    "(disc | box) - disc": (DISC | BOX) - sc.Circle(0.3, 0, 0.4),
    "ellipse - ellipse": ELLIPSE - sc.Ellipse(0.4, 0, 0.5, 0.2),
    "disc - disc": DISC - sc.Circle(0.5, 0, 0.4),
}
EXTENTS = {"even": None, "uneven": (0, 320, 400, 0)}


def placed(shape, size):
    return shape.scale(size / 2).translate(160.3, 160.6)


def routed(canvas, engine):
    """The image, and the count of each route that was taken."""
    _native._routes()
    image = canvas.render(dtype=np.float32, channels="alpha", engine=engine)
    return image, {name: count for name, count in _native._routes() if count}


def routes(shape, engine, extent="even", **paint):
    image, counts = routed(sc.Canvas(320, 320, extent=EXTENTS[extent]).draw(shape, **paint), engine)
    assert image.any()
    return set(counts)


def test_every_draw_is_counted_once_and_reading_resets_the_counts(engine):
    x = np.broadcast_to([10.3, 20.3, 30.3], (5, 3))
    canvas = sc.Canvas(48, 48, batch=5).circle(x, 12, 4).ellipse(x[:, :2], 30, 6, 3)
    assert routed(canvas, engine)[1] == {"closed form": 15, "curves": 10}
    assert dict(_native._routes()) == dict.fromkeys(["closed form", "curves", "host", "sweep line", "crowded"], 0)


@pytest.mark.parametrize(
    "shape", [sc.Circle(40.3, 40.6, 20), sc.Box(40.3, 40.6, 36, 20, angle=0.4)], ids=["disc", "box"]
)
@pytest.mark.parametrize("paint", [{}, BAND], ids=["filled", "stroked"])
def test_a_lone_disc_or_box_has_a_closed_form(shape, paint, engine):
    assert routes(shape, engine, **paint) == {"closed form"}


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("size", [40, 250])
@pytest.mark.parametrize("extent", EXTENTS)
def test_curves_reach_the_engine(name, size, extent, engine):
    assert routes(placed(CURVES[name], size), engine, extent) == {"curves"}


@pytest.mark.parametrize(
    "name",
    [
        "ellipse",
        "star",
        "path",
        "even-odd path with a hole",
        "closed Bezier",
        "word",
        "(disc | box) - disc",
        "ellipse - ellipse",
    ],
)
@pytest.mark.parametrize("align", ["inside", "center", "outside"])
@pytest.mark.parametrize("extent", EXTENTS)
def test_bands_reach_the_engine(name, align, extent, engine):
    assert routes(placed(CURVES[name], 60), engine, extent, **BAND, stroke_align=align) == {"curves"}


@pytest.mark.parametrize("shape", [DISC, ELLIPSE, WORD], ids=["disc", "ellipse", "word"])
@pytest.mark.parametrize("clip", [sc.Circle(180, 160, 25), sc.Ellipse(180, 160, 25, 9)], ids=["by disc", "by ellipse"])
@pytest.mark.parametrize("extent", EXTENTS)
def test_clipped_draws_reach_the_engine(shape, clip, extent, engine):
    assert routes(placed(shape, 60), engine, extent, clip=clip) == {"curves"}


HOST = {
    "over 300 px": (sc.Ellipse(160.3, 160.6, 158, 155), {}),
    "smooth union": (placed(DISC.smooth_union(BOX, 0.2), 40), {}),
    "feather": (placed(ELLIPSE, 40), {"feather": 1.5}),
    "blur": (placed(ELLIPSE, 40), {"blur": 1.5}),
    "mitred offset": (placed(STAR, 40).offset(2, join="miter"), {}),
}


@pytest.mark.parametrize("name", HOST)
def test_the_host_makes_the_edges_of_the_rest(name, engine):
    shape, paint = HOST[name]
    assert routes(shape, engine, **paint) - {"sweep line"} == {"host"}


# 61 vertices in one pixel, each joined to the 30th next.
TURNS = np.arange(61) * 30 * 2 * np.pi / 61
TANGLE = 10.5 + 0.45 * np.c_[np.cos(TURNS), np.sin(TURNS)]


@functools.cache
def tangle_region(rule):
    return ref.filled(TANGLE, rule)


@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
def test_a_shader_leaves_a_crowded_tile_to_the_host(rule, engine):
    image, counts = routed(sc.Canvas(32, 32).polygon(TANGLE, fill_rule=rule), engine)
    assert ("crowded" in counts) == (engine == "gpu")
    assert_covers(image, tangle_region(rule))


@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
def test_a_crowded_image_and_its_neighbours_keep_their_bytes_in_a_batch(rule, engine):
    hearts = HEART.scale(9).rotate(np.arange(3)).translate(20.3, 18.6)
    canvas = sc.Canvas(32, 32, batch=3).draw(hearts, opacity=0.5).polygon(TANGLE, fill_rule=rule, image=1)
    together, counts = routed(canvas, engine)
    assert ("crowded" in counts) == (engine == "gpu")
    for index in range(3):
        alone, counts = routed(canvas[index], engine)
        assert ("crowded" in counts) == (engine == "gpu" and index == 1)
        assert together[index].tobytes() == alone.tobytes()


def test_a_crowded_tile_is_mended_when_later_draws_need_more_room(engine):
    """The dots take several draw lists, and the last of those has the most masks."""
    sc.release_memory()
    x, y = np.random.default_rng(0).uniform(40, 250, (2, 800_000))
    canvas = sc.Canvas(256, 256).polygon(TANGLE).circle(x, y, 0.1).ellipse(x[:300], y[:300], 9, 5)
    found = canvas.render(dtype=np.float32, channels="alpha", seamless=False, engine=engine)
    assert_covers(found[:24, :24], tangle_region("nonzero"))
