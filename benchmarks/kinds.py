"""A batch of each kind of draw, beside Skia: 2,000 images of 128 x 128, with 8 opaque draws each."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
import skia
import truth
import workloads
from numpy.typing import NDArray
from shapely import affinity
from timing import measure, milliseconds, table
from workloads import Floats, Shapes

import sdfcanvas as sc

STROKE_WIDTH, FEATHER, SMOOTHING = 2, 1.5, 4
# A training job leaves the renderer about this many.
HOST_THREADS = 2


@dataclass
class Batch:
    shapes: Shapes
    rings: Floats
    """For each draw, 12 vertices about the origin, from a third of `a` to `a` away."""
    walks: Floats
    """For each draw, 8 points from the origin on, with steps of up to `a` / 2 along each axis."""


def batch(images: int = 2000) -> Batch:
    shapes, rng = workloads.scatter(128, np.zeros((images, 8), int), (4, 24)), np.random.default_rng(1)
    turns = shapes.angle[..., None] + np.arange(12) * np.pi / 6
    reach = shapes.a[..., None] * rng.uniform(1 / 3, 1, turns.shape)
    steps = shapes.a[..., None, None] * rng.uniform(-0.5, 0.5, (images, 8, 8, 2))
    return Batch(
        shapes, reach[..., None] * np.stack([np.cos(turns), np.sin(turns)], -1), steps.cumsum(2) - steps[:, :, :1]
    )


def ours(kind: str, given: Batch) -> sc.Shape:
    x, y, a, b, angle = (getattr(given.shapes, name) for name in ("x", "y", "a", "b", "angle"))
    makers: dict[str, Callable[[], sc.Shape]] = {
        "discs": lambda: sc.Circle(x, y, a),
        "boxes": lambda: sc.Box(x, y, 2 * a, 2 * b, angle=angle),
        "ellipses": lambda: sc.Ellipse(x, y, a, b, angle=angle),
        "stars": lambda: sc.Star(x, y, a, 0.45 * a, angle=angle),
        "polygons": lambda: sc.Polygon(given.rings).translate(x, y),
        "hearts": lambda: sc.Path(workloads.HEART_PATH).scale(a).rotate(angle).translate(x, y),
        "csg": lambda: (sc.Circle(x, y, a) | sc.Box(x, y, 2 * a, 2 * b, angle=angle)) - sc.Circle(x + b / 2, y, a / 2),
        "polylines": lambda: sc.Stroke(given.walks, STROKE_WIDTH, cap="round").translate(x, y),
        "feathered stars": lambda: makers["stars"](),
        "smooth unions": lambda: makers["discs"]().smooth_union(makers["boxes"](), SMOOTHING),
    }
    return makers[kind]()


def queue(kind: str, given: Batch, stroked: bool = False) -> sc.Canvas:
    shapes, stroke = given.shapes, "white" if stroked else None
    feather = FEATHER if kind == "feathered stars" else 0
    canvas = sc.Canvas(shapes.size, shapes.size, batch=len(shapes), background="black")
    return canvas.draw(ours(kind, given), fill=shapes.color, stroke=stroke, stroke_width=STROKE_WIDTH, feather=feather)


def render(kind: str, stroked: bool, given: Batch, **options: Any) -> Any:
    return queue(kind, given, stroked).render(**options)


STAR = np.array([1, 0.45] * 5)[:, None] * np.c_[np.sin(np.arange(10) * np.pi / 5), -np.cos(np.arange(10) * np.pi / 5)]


def skia_maker(kind: str) -> Callable[..., Any]:
    """What makes one draw's path, about the origin. Paths of one size are made once, and then transformed."""
    star, heart = skia.Path.Polygon([skia.Point(*point) for point in STAR], True), skia.Path()
    heart.moveTo(*workloads.HEART_CURVES[0])
    for curve in workloads.HEART_CURVES[1:].reshape(2, 6):
        heart.cubicTo(*curve)

    def placed(path: Any, scale: float, degrees: float) -> Any:
        result = skia.Path()
        path.transform(skia.Matrix.RotateDeg(degrees).preScale(scale, scale), result)
        return result

    def box(a: float, b: float, degrees: float, _: Any) -> Any:
        return placed(skia.Path.Rect(skia.Rect(-a, -b, a, b)), 1, degrees)

    def csg(a: float, b: float, degrees: float, _: Any) -> Any:
        union = skia.Op(skia.Path.Circle(0, 0, a), box(a, b, degrees, _), skia.kUnion_PathOp)
        return skia.Op(union, skia.Path.Circle(b / 2, 0, a / 2), skia.kDifference_PathOp)

    makers: dict[str, Callable[..., Any]] = {
        "discs": lambda a, b, degrees, points: skia.Path.Circle(0, 0, a),
        "boxes": box,
        "ellipses": lambda a, b, degrees, points: placed(skia.Path.Oval(skia.Rect(-a, -b, a, b)), 1, degrees),
        "stars": lambda a, b, degrees, points: placed(star, a, degrees),
        "polygons": lambda a, b, degrees, points: skia.Path.Polygon([skia.Point(*p) for p in points], True),
        "hearts": lambda a, b, degrees, points: placed(heart, a, degrees),
        "csg": csg,
        "polylines": lambda a, b, degrees, points: skia.Path.Polygon([skia.Point(*p) for p in points], False),
    }
    return makers[kind]


def with_skia(kind: str, stroked: bool, given: Batch, out: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """An inside stroke is one of twice the width, clipped to the shape."""
    shapes, make, paint = given.shapes, skia_maker(kind), skia.Paint(AntiAlias=True)
    pen = {"AntiAlias": True, "Style": skia.Paint.kStroke_Style, "StrokeJoin": skia.Paint.kRound_Join}
    band = skia.Paint(**pen, StrokeWidth=2 * STROKE_WIDTH, Color=skia.ColorWHITE)
    if kind == "polylines":
        paint = skia.Paint(**pen, StrokeWidth=STROKE_WIDTH, StrokeCap=skia.Paint.kRound_Cap)
    points = {"polygons": given.rings, "polylines": given.walks}.get(kind, shapes.kind)
    colors = shapes.color.astype(np.int64) @ [1 << 16, 1 << 8, 1, 1 << 24]
    columns = (shapes.x, shapes.y, colors, shapes.a, shapes.b, np.degrees(shapes.angle), points)
    for pixels, *row in zip(out, *(column.tolist() for column in columns)):
        canvas = skia.Canvas(pixels, colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType)
        canvas.clear(skia.ColorBLACK)
        for x, y, color, *arguments in zip(*row):
            path = make(*arguments)
            paint.setColor(color)
            canvas.save()
            canvas.translate(x, y)
            canvas.drawPath(path, paint)
            if stroked:
                canvas.clipPath(path, True)
                canvas.drawPath(path, band)
            canvas.restore()
    return out


def smooth_union(a: float, b: float, angle: float) -> Any:
    """Of a disc and a box about the origin. Both distances grow along every ray from there."""
    ends = (np.hypot(a, b) + SMOOTHING) * np.exp(2j * np.pi * np.arange(8192) / 8192)
    return truth.smooth_union(truth.from_disc(0, a), truth.from_box(a, b, angle), SMOOTHING, 0 * ends, ends)


def region(kind: str, given: Batch, draw: int, image: int = 0) -> Any:
    """One draw, in shapely."""
    x, y, a, b, angle = (getattr(given.shapes, name)[image, draw] for name in ("x", "y", "a", "b", "angle"))
    box = truth.region(workloads.BOX, 0, 0, a, b, angle)
    makers: dict[str, Callable[[], Any]] = {
        "discs": lambda: truth.disc(0, 0, a),
        "boxes": lambda: box,
        "ellipses": lambda: truth.region(workloads.ELLIPSE, 0, 0, a, b, angle),
        "stars": lambda: affinity.rotate(shapely.Polygon(a * STAR), angle, (0, 0), use_radians=True),
        "polygons": lambda: shapely.Polygon(given.rings[image, draw]),
        "hearts": lambda: truth.region(workloads.HEART, 0, 0, a, a, angle),
        "csg": lambda: (truth.disc(0, 0, a) | box) - truth.disc(b / 2, 0, a / 2),
        "polylines": lambda: shapely.LineString(given.walks[image, draw]).buffer(STROKE_WIDTH / 2, quad_segs=256),
        "feathered stars": lambda: makers["stars"](),
        "smooth unions": lambda: smooth_union(a, b, angle),
    }
    return affinity.translate(makers[kind](), x, y)


def first_image(kind: str, stroked: bool, given: Batch) -> Floats:
    """Its red channel."""
    size = given.shapes.size
    red = np.zeros((size, size))
    for draw, color in enumerate(given.shapes.color[0]):
        shape = region(kind, given, draw)
        outer = inner = truth.feathered(shape, FEATHER, size) if kind == "feathered stars" else truth.areas(shape, size)
        if stroked:
            # `buffer` simplifies its input, so each side is buffered alone.
            rings = [
                shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape.simplify(2e-4)))
            ]
            sides = shapely.linestrings(np.concatenate([np.stack([ring[:-1], ring[1:]], 1) for ring in rings]))
            inner = truth.areas(shape - shapely.union_all(shapely.buffer(sides, STROKE_WIDTH, quad_segs=64)), size)
        red += inner * color[0] / 255 + (outer - inner) - outer * red
    return red


NOT_IN_SKIA = ("feathered stars", "smooth unions")
KINDS = [
    *((kind, False) for kind in ("discs", "boxes", "ellipses", "stars", "polygons", "hearts", "csg", "polylines")),
    *((kind, True) for kind in ("boxes", "stars", "ellipses", "csg")),
    *((kind, False) for kind in NOT_IN_SKIA),
]


def kinds(images: int = 2000) -> None:
    """The GPU has two host threads, and renders into CUDA where it can. The CPU engine and Skia have one core."""
    given, rows, threads = batch(images), [], sc.get_num_threads()
    has_gpu = sc.engine_info().kind == "gpu"
    device = "cuda" if "NVIDIA" in sc.engine_info().name else "cpu"
    out = np.zeros((len(given.shapes), 128, 128, 4), np.uint8)
    for kind, stroked in KINDS:
        expected, job = first_image(kind, stroked, given), functools.partial(render, kind, stroked, given)

        def cell(timed: Callable[[], Any], pixels: Any = None, expected: Floats = expected) -> tuple[float, str]:
            timing = measure(timed)
            error = np.abs((timing.result if pixels is None else pixels)[0, ..., 0] / 255 - expected).max()
            return timing.warm, f"{milliseconds(timing.warm)} (first {milliseconds(timing.first)}, error {error:.2g})"

        sc.set_num_threads(HOST_THREADS)
        gpu = [cell(functools.partial(job, engine="gpu", device=device), job(engine="gpu"))[1]] if has_gpu else []
        sc.set_num_threads(1)
        cpu, beside = cell(functools.partial(job, engine="cpu")), ["", ""]
        if kind not in NOT_IN_SKIA:
            peer = cell(functools.partial(with_skia, kind, stroked, given, out))
            beside = [peer[1], f"{peer[0] / cpu[0]:.2f}"]
        rows.append(["stroked " * stroked + kind, *gpu, cpu[1], *beside])
    sc.set_num_threads(threads)
    table(["kinds", *[f"GPU to {device}, ms"] * has_gpu, "CPU, ms", "Skia, ms", "CPU's speed over Skia's"], rows)
