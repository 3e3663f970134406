"""The objects in `stored/samples-v1.pickle`: every shape, operation, gradient and paint option of format version 1.

Version 0.1.0 (commit e8a2669) wrote that file, with `pickle.dumps(SAMPLES, protocol=4)`. Never write it again, and
never change these: give a new format its own samples.
"""

import numpy as np

import sdfcanvas as sc

SIZE = 24
ALIGNS = ["inside", "center", "outside"]
BLENDS = ["normal", "add", "multiply", "screen", "darken", "lighten", "erase"]
CAPS = ["butt", "round", "square"]
JOINS = ["round", "miter", "bevel"]
FILL_RULES = ["nonzero", "evenodd"]

PENTAGRAM = [(12, 2), (18, 21), (2, 9), (22, 9.5), (6, 21)]
ZIGZAG = [(4, 5), (19, 7), (7, 14), (20, 19)]
EVERY_COMMAND = "M3 3Q20 0 20 20C9 22 3 15 3 9ZM8 7L15 9A4 3 20 0 1 9 15Z"
DISC, BOX = sc.Circle(9, 10, 6), sc.Box(14, 13, 12, 7, corner_radius=2, angle=0.4)
GRID = sc.Circle([[5], [17]], [4, 11, 19], [2, 3, 3.5])

SHAPES = {
    "circle": DISC,
    "box": BOX,
    "box from corners": sc.Box.from_corners(3, 5, 17, 13, corner_radius=2, angle=0.3),
    "ellipse": sc.Ellipse(11, 12, 9, 4, angle=1),
    "regular polygon": sc.RegularPolygon(11, 12, 9, 5, angle=0.2, corner_radius=2),
    "star": sc.Star(11, 12, 10, 4, 6, angle=0.2),
    "pie": sc.Pie(11, 12, 9, 0.5, 2),
    **{f"line, {cap}": sc.Line(5, 4, 19, 15, 3, cap=cap) for cap in CAPS},
    **{f"arc, {cap}": sc.Arc(11, 12, 8, 0.5, 2, 3, cap=cap) for cap in CAPS},
    **{f"polygon, {rule}": sc.Polygon(PENTAGRAM, fill_rule=rule) for rule in FILL_RULES},
    "ragged polygons": sc.Polygon([PENTAGRAM, PENTAGRAM[::-1]], lengths=[3, 4]),
    **{f"path, {rule}": sc.Path(EVERY_COMMAND, fill_rule=rule) for rule in FILL_RULES},
    "empty path": sc.Path(""),
    "from geo": sc.Polygon.from_geo({"type": "Polygon", "coordinates": [[(2, 2), (22, 3), (9, 21), (2, 2)]]}),
    **{f"stroke, {c}, {j}": sc.Stroke(ZIGZAG, 3, cap=c, join=j) for c in CAPS for j in JOINS},
    "closed stroke": sc.Stroke(ZIGZAG, 3, closed=True),
    "miter limit": sc.Stroke(ZIGZAG, 3, join="miter", miter_limit=2.5),
    "dashes": sc.Stroke(ZIGZAG, 2, dash=[4, 1, 2], dash_offset=1.5),
    "ragged strokes": sc.Stroke([ZIGZAG, ZIGZAG[::-1]], [1, 2], lengths=[2, 3]),
    "stroked path": sc.Stroke(sc.Path(EVERY_COMMAND), 1.5),
    "union": DISC | BOX,
    "intersection": DISC & BOX,
    "difference": DISC - BOX,
    "xor": DISC ^ BOX,
    "shared operand": (DISC - BOX) | (DISC & BOX.translate(1, 2)),
    "array": GRID,
    "empty array": sc.Circle([], 5, 3),
    "union of all": GRID[0].union_all(),
    **{f"union along axis {axis}": GRID.union_all(axis, where=[True, False, True]) for axis in (0, 1)},
    "index": GRID[1, 2],
    "slice": GRID[:, :0:-1],
    "translate": BOX.translate(-2, 3),
    "rotate": BOX.rotate(0.5, about=(9, 15)),
    "scale": BOX.scale(0.7, 1.4, about=(9, 15)),
    "matrix": BOX.transform([[1, 0.2, -4], [-0.1, 0.9, 3]]),
    "matrices": BOX.transform([[[1, 0, -4], [0, 1, 3]], [[0, 1, 0], [1, 0, 0]]]),
    "offset": BOX.offset([-1, 2]),
    **{f"outline, {align}": BOX.outline(2, align) for align in ALIGNS},
    "smooth union": DISC.smooth_union(BOX, 3),
    "smooth intersection": DISC.smooth_intersect(BOX, 3),
    "smooth difference": DISC.smooth_subtract(BOX, 3),
}

INKS = {
    "gray": sc.gray([0.2, 0.7]),
    "linear gradient": sc.LinearGradient(2, 3, 20, 15, ["red", "#0f08", "blue"], [0.1, 0.3, 1]),
    "radial gradient": sc.RadialGradient(12, 11, 7, ["gold", "#0884"]),
    "distance gradient": sc.DistanceGradient([-3, 0], ["navy", "#fff4"]),
    "gradients": sc.LinearGradient(0, 1, [24, 12], 20, [["red", "blue"], ["lime", "black"]], [[0, 1], [0.2, 0.6]]),
}

PAINTS = {
    "default": {},
    "colours": {"fill": ["#f008", "teal"]},
    "colours past 1": {"fill": (1.5, -0.2, 0.3)},
    "stroke alone": {"fill": None, "stroke": "red"},
    "stroke widths": {"stroke": ["red", "blue"], "stroke_width": [2, 0.5]},
    **{f"stroke {align}": {"stroke": "red", "stroke_width": 2, "stroke_align": align} for align in ALIGNS},
    **{f"fill with {name}": {"fill": ink} for name, ink in INKS.items()},
    **{f"stroke with {name}": {"stroke": ink, "stroke_width": 2} for name, ink in INKS.items()},
    **{f"blend {blend}": {"fill": "#c369", "blend": blend} for blend in BLENDS},
    "opacity": {"opacity": [0.3, 0.8]},
    "feather": {"feather": [1, 3]},
    "z": {"z": [-1, 1]},
    "where": {"where": [False, True]},
    "image": {"image": [1, 0]},
    "labels": {"label": [3, -1]},
    "no label": {"label": None},
    "keys": {"key": [2**60 + 1, -7]},
}


def painted(paint):
    canvas = sc.Canvas(SIZE, SIZE, batch=2, background="#58a").draw(DISC, fill="orange")
    return canvas.box([14, 11], 13, 12, 7, angle=0.4, **paint)


def from_ramp(dtype, *axes, **options):
    ramp = np.linspace(0, 1 if dtype == np.float32 else np.iinfo(dtype).max, np.prod(axes))
    return sc.Canvas.from_array(ramp.astype(dtype).reshape(axes), **options).circle(2, 2, 1.5, fill="#f008")


CANVASES = {
    "blank canvas": sc.Canvas(5, 3),
    "backgrounds": sc.Canvas(5, 3, batch=2, background=["red", "#00f8"]),
    "extent": sc.Canvas(SIZE, 16, extent=(-2, 25, 1, 20)).draw(BOX),
    "linear light": sc.Canvas(SIZE, 16, background="white", linear_light=True).draw(BOX),
    "part of a batch": painted({"fill": INKS["gradients"]})[1],
    "grey picture": from_ramp(np.uint8, 4, 5),
    "grey and alpha picture": from_ramp(np.uint8, 4, 5, 2),
    "16-bit picture": from_ramp(np.uint16, 4, 5, 3),
    "batch of float pictures": from_ramp(np.float32, 2, 4, 5, 4, batch=True),
    **{f"paint, {name}": painted(paint) for name, paint in PAINTS.items()},
}

SAMPLES = {**SHAPES, **INKS, **CANVASES}
