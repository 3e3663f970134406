"""The objects in `stored/samples-v2.pickle`: all that format version 2 adds.

That file is `pickle.dumps(SAMPLES, protocol=4)`. Once the version is released, change neither it nor these.
"""

import numpy as np

import sdfcanvas as sc

from support.stored_samples import BOX, DISC, PENTAGRAM, ZIGZAG, painted
from support.truth import fonts

GAPPED = [*ZIGZAG[:2], (np.nan, np.nan), *ZIGZAG[2:]]
FONT = sc.Font(fonts.collection(fonts.blocks(), fonts.blocks("variable")), index=1, variations={"wght": 700})


def ramp(dtype, *axes):
    return np.linspace(0.1, 1, np.prod(axes)).reshape(axes) * (1 if dtype == np.float32 else np.iinfo(dtype).max)


SHAPES = {
    "ragged polygons": sc.Polygon([PENTAGRAM, ZIGZAG], fill_rule="evenodd"),
    "ragged strokes": sc.Stroke([PENTAGRAM, ZIGZAG], 2),
    "gaps": sc.Stroke(GAPPED, 2, gaps=True),
    "ragged gaps": sc.Stroke([GAPPED, ZIGZAG[:3]], 2, gaps=True),
    "bezier": sc.Bezier(ZIGZAG),
    "closed beziers": sc.Bezier([ZIGZAG[:3], [*PENTAGRAM, (3, 3)]], closed=True, fill_rule="evenodd"),
    "stroked bezier": sc.Stroke(sc.Bezier(ZIGZAG), 2),
    "stroked closed bezier": sc.Stroke(sc.Bezier(ZIGZAG[:3], closed=True), 2),
    "text": sc.Text("fi\ng", 12, 12, 9, align="center", baseline="middle", angle=0.2, line_height=1),
    "texts": sc.Text(["a", "", "b+"], [2, 0, 9], 18, 10, font=FONT),
    "characters": sc.Text("fig", 2, 16, 14).glyphs(),
    "mitred offset": sc.Polygon(PENTAGRAM).offset(1, join="miter", miter_limit=[2, 8]),
    "bevelled offset": BOX.offset(2, join="bevel"),
    "rings": sc.geometries([{"type": "Polygon", "coordinates": [ZIGZAG, PENTAGRAM]}, None]),
}

TEXTURES = {
    **{
        wrap: sc.Texture(ramp(np.float32, 3, 4, 4), wrap=wrap).translate(9, 9)
        for wrap in ("repeat", "mirror", "clamp", "none")
    },
    "nearest": sc.Texture(ramp(np.uint8, 3, 4).astype(np.uint8), filter="nearest").scale(3, 2).rotate(0.3),
    "stack": sc.Texture(ramp(np.uint16, 3, 2, 2, 2).astype(np.uint16), index=[2, 0]).transform([[2, 1, 0], [0, 3, 1]]),
}

CANVASES = {
    "upright text": sc.Canvas(24, 24, extent=(50, 0, 0, 24)).text("R", 40, 4, 18),
    "fill and stroke": painted({"fill": TEXTURES["stack"], "stroke": TEXTURES["stack"][1], "stroke_width": 2}),
    "stroke alone": painted({"stroke": TEXTURES["nearest"], "stroke_width": 2}),
    "clip": painted({"clip": (DISC - BOX).translate([4, 0], 2)}),
    "blur": painted({"blur": [0.5, 2]}),
    "periodic": sc.Canvas(24, 24, wrap="y").circle(2, 2, 6),
    "groups": sc.Canvas(24, 24).circle([6, 12, 18], 12, 5, group=[4, -1, 4]),
    "keypoints": sc.Canvas(24, 24).circle([8, 14], 12, 5, keypoints=[[(8, 9), (12, 12)], [(14, 8), (np.nan, 0)]]),
    "room for keypoints": sc.Canvas(24, 24).circle(9, 9, 5).circle(0, 0, 1, keypoints=[(1, 2)], where=False),
}

SAMPLES = {**SHAPES, **TEXTURES, **CANVASES, "font": FONT}
