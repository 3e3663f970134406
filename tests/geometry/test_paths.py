"""Paths, caps, joins, dashes and fill rules mean what they do in resvg, and GeoJSON what it does in shapely."""

import functools
import io

import numpy as np
import pytest
import resvg_py
import shapely
from PIL import Image

import sdfcanvas as sc

from support.truth import reference as ref
from support.truth.reference import coverage

# resvg renders at this many times the size, which leaves its own antialiasing within about 0.01.
ZOOM = 32
TOLERANCE = 0.02

PATHS = {
    "lines": "M4 4H28V12L16 28l-6-4h-3v-9z",
    "implicit commands": "m4,4 20,2-3,18L5 25 9 14Z",
    "cubics": "M4 16C4 2 14 2 16 16S28 30 28 16c0-4-2-9-6-11s-9 1-12 3",
    "quadratics": "M3 20Q8 2 14 16T22 18t7-3q-2 16-21 13",
    "smooth after a line": "M3 4L12 6S28 4 26 18L20 22T6 26",
    "arcs": "M6 16A8 5 30 1 0 22 18a6 6 0 0 0-4-12A1 1 0 0 0 8 8z",
    "packed flags": "M8 16a7 7 0 1114 0 7 7 0 01-14 0",
    "subpaths": "M3 3H29V29H3ZM9 9H23V23H9Zl4 8h5z",
    "crossing": "M16 3L24 28 3 12H29L8 28Z",
    "a dot and a line": "M8 8ZM20 20h0M4 26H28",
}


@functools.cache
def by_resvg(data, attributes):
    size = 32 * ZOOM
    path = f'<path d="{data}" {attributes}/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" viewBox="0 0 32 32">{path}</svg>'
    with Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg)))) as image:
        return np.asarray(image)[..., 3].reshape(32, ZOOM, 32, ZOOM).mean(axis=(1, 3)) / 255


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
def test_fills(name, rule, engine):
    expected = by_resvg(PATHS[name], f'fill-rule="{rule}"')
    np.testing.assert_allclose(coverage(sc.Path(PATHS[name], fill_rule=rule), engine), expected, atol=TOLERANCE)


STYLES = [
    {"cap": "butt", "join": "miter"},
    {"cap": "round", "join": "round"},
    {"cap": "square", "join": "bevel"},
    {"cap": "butt", "join": "miter", "miter_limit": 1.5},
    {"cap": "butt", "join": "miter", "dash": (5, 2), "dash_offset": 1.5},
    {"cap": "round", "join": "round", "dash": (0, 3.7)},
    {"cap": "square", "join": "bevel", "dash": (4, 3, 0.5), "dash_offset": -6.2},
]


def svg_stroke(width, cap, join, miter_limit=4, dash=(), dash_offset=0):
    style = f'stroke-linecap="{cap}" stroke-linejoin="{join}" stroke-miterlimit="{miter_limit}"'
    dashes = f'stroke-dasharray="{" ".join(map(str, dash)) or "none"}" stroke-dashoffset="{dash_offset}"'
    return f'fill="none" stroke="black" stroke-width="{width}" {style} {dashes}'


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize("style", STYLES, ids=lambda style: " ".join(map(str, style.values())))
def test_strokes(name, style, engine):
    if "dash" in style and name == "a dot and a line":
        name = "subpaths"  # Renderers differ on dashing a subpath of no length.
    found = coverage(sc.Stroke(sc.Path(PATHS[name]), 1.6, **style), engine)
    # resvg measures curves roughly, so its dashes drift along them.
    tolerance = TOLERANCE * (3 if "dash" in style else 1)
    np.testing.assert_allclose(found, by_resvg(PATHS[name], svg_stroke(1.6, **style)), atol=tolerance)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("style", STYLES, ids=lambda style: " ".join(map(str, style.values())))
def test_point_lists(closed, style, engine):
    points = [(5, 6), (26, 4), (12, 14), (27, 25), (7, 27)]
    data = "M" + " ".join(f"{x} {y}" for x, y in points) + "Z" * closed
    found = coverage(sc.Stroke(points, 2.2, closed=closed, **style), engine)
    np.testing.assert_allclose(found, by_resvg(data, svg_stroke(2.2, **style)), atol=TOLERANCE)


def test_path_arcs_and_their_dashes_meet_the_accuracy_bound(engine):
    circle = sc.Path("M27 16A11 11 0 1 1 5 16A11 11 0 1 1 27 16")
    ref.assert_covers(coverage(circle, engine), ref.disc(16, 16, 11))
    dashes = [ref.arc(16, 16, 11, start / 11, (start + 6) / 11, 7) for start in range(0, 69, 10)]
    ref.assert_covers(coverage(sc.Stroke(circle, 7, dash=(6, 4)), engine), ref.union(dashes))


@pytest.mark.parametrize("unit", [1e-6, 1e-20])
def test_path_arcs_in_tiny_units_stay_round(unit, engine):
    x, y, radius = 8 * unit, 16 * unit, 8 * unit
    half = sc.Path(f"M{x} {y}a{radius} {radius} 0 0 0 {2 * radius} 0z")
    ref.assert_covers(ref.coverage(half.scale(1 / unit), engine), ref.pie(16, 16, 8, 0, np.pi))


def test_a_long_stroke_has_no_cracks_between_its_runs(engine):
    points = 16 + np.cumsum(np.random.default_rng(0).normal(0, 0.8, (200, 2)), axis=0)
    ref.assert_covers(coverage(sc.Stroke(points, 0.7, cap="round"), engine), ref.polyline(points, 0.7, "round"))


def test_from_geo(engine):
    holed = shapely.Polygon([(2, 2), (20, 3), (18, 25), (3, 22)], [[(6, 6), (14, 6), (10, 16)]])
    both = shapely.MultiPolygon([holed, shapely.box(23, 5, 30, 28.5).reverse()])
    features = [{"type": "Feature", "geometry": part.__geo_interface__} for part in (holed, shapely.box(9, 4, 28, 9))]
    collection = {"type": "FeatureCollection", "features": features}
    for given, region in [
        (both, both),
        (shapely.force_3d(holed), holed),
        (collection, holed | shapely.box(9, 4, 28, 9)),
    ]:
        ref.assert_covers(coverage(sc.Polygon.from_geo(given), engine), region)
