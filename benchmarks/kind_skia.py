"""Each kind of draw with Skia."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import kind_scenes as scenes
import lettering
import numpy as np
import skia
import workloads
from kind_scenes import STROKE_WIDTH, Batch
from numpy.typing import NDArray

NOT_IN_SKIA = ("feathered ellipses", "feathered stars", "smooth unions")
# Glyphs are scaled from this size, at which Skia's fixed-point outlines lose nothing.
GLYPH_SIZE = 256


def polygon(points: list[list[float]], closed: bool) -> Any:
    return skia.Path.Polygon([skia.Point(*point) for point in points], closed)


def cubics(points: list[list[float]]) -> Any:
    path = skia.Path()
    path.moveTo(*points[0])
    for at in range(1, len(points), 3):
        path.cubicTo(*points[at], *points[at + 1], *points[at + 2])
    return path


def placed(path: Any, sx: float, sy: float, degrees: float) -> Any:
    result = skia.Path()
    path.transform(skia.Matrix.RotateDeg(degrees).preScale(sx, sy), result)
    return result


def rounded_polygon() -> Any:
    turns = np.arange(scenes.SIDES + 1) * 2 * np.pi / scenes.SIDES
    corners, path = np.c_[np.sin(turns), -np.cos(turns)], skia.Path()
    path.moveTo(*corners[-2:].mean(0))
    for corner, following in itertools.pairwise(corners):
        path.arcTo(*corner, *following, scenes.ROUNDING)
    return path.close()


@functools.cache
def font() -> Any:
    result = skia.Font(skia.Typeface.MakeFromFile(str(lettering.FONT)), GLYPH_SIZE)
    result.setSubpixel(True)
    result.setHinting(skia.FontHinting.kNone)
    return result


def word_maker() -> Callable[..., Any]:
    """For strokes, which need a path to clip to."""
    glyphs = {letter: font().getPath(font().unicharToGlyph(ord(letter))) for letter in scenes.LETTERS}

    def word(a: float, b: float, degrees: float, letters: str) -> Any:
        path = skia.Path()
        for letter, x in zip(letters, lettering.places(letters)):
            path.addPath(glyphs[letter], x * GLYPH_SIZE, lettering.BASELINE * GLYPH_SIZE)
        return placed(path, a / GLYPH_SIZE, a / GLYPH_SIZE, degrees)

    return word


def maker(outline: str) -> Callable[..., Any]:
    """What makes one draw's path, about the origin. Paths of one size are made once, and then transformed."""
    if outline == "words":
        return word_maker()
    star, heart, rounded = (
        polygon(scenes.STAR.tolist(), True),
        cubics(workloads.HEART_CURVES.tolist()),
        rounded_polygon(),
    )

    def box(a: float, b: float, degrees: float, _: Any) -> Any:
        return placed(skia.Path.Rect(skia.Rect(-a, -b, a, b)), 1, 1, degrees)

    def ellipse(a: float, b: float, degrees: float, _: Any) -> Any:
        return placed(skia.Path.Oval(skia.Rect(-a, -b, a, b)), 1, 1, degrees)

    def pie(a: float, b: float, degrees: float, _: Any) -> Any:
        path = skia.Path()
        path.moveTo(0, 0)
        return path.arcTo(skia.Rect(-a, -a, a, a), degrees, math.degrees(scenes.SWEEP * b), False).close()

    def csg(a: float, b: float, degrees: float, _: Any) -> Any:
        union = skia.Op(skia.Path.Circle(0, 0, a), box(a, b, degrees, _), skia.kUnion_PathOp)
        return skia.Op(union, skia.Path.Circle(b / 2, 0, a / 2), skia.kDifference_PathOp)

    makers: dict[str, Callable[..., Any]] = {
        "discs": lambda a, b, degrees, points: skia.Path.Circle(0, 0, a),
        "boxes": box,
        "ellipses": ellipse,
        "stars": lambda a, b, degrees, points: placed(star, a, a, degrees),
        "polygons": lambda a, b, degrees, points: polygon(points, True),
        "pies": pie,
        "lines": lambda a, b, degrees, points: box(a, b / 8, degrees, points),
        "rounded polygons": lambda a, b, degrees, points: placed(rounded, a, a, degrees),
        "hearts": lambda a, b, degrees, points: placed(heart, a, a, degrees),
        "hearts scaled unevenly": lambda a, b, degrees, points: placed(heart, a, b, degrees),
        "closed beziers": lambda a, b, degrees, points: cubics([*points, points[0]]),
        "csg": csg,
        "polylines": lambda a, b, degrees, points: polygon(points, False),
        "two cubics": lambda a, b, degrees, points: cubics(points),
        "dashed polylines": lambda a, b, degrees, points: polygon(points, False),
    }
    return makers[outline]


def pen(width: float, **style: Any) -> Any:
    return skia.Paint(
        AntiAlias=True, Style=skia.Paint.kStroke_Style, StrokeJoin=skia.Paint.kRound_Join, StrokeWidth=width, **style
    )


def paint_for(kind: str) -> Any:
    if kind.startswith("blurred"):
        return skia.Paint(AntiAlias=True, MaskFilter=skia.MaskFilter.MakeBlur(skia.kNormal_BlurStyle, scenes.BLUR))
    pens = {
        "polylines": pen(STROKE_WIDTH, StrokeCap=skia.Paint.kRound_Cap),
        "two cubics": pen(STROKE_WIDTH),
        "dashed polylines": pen(STROKE_WIDTH, PathEffect=skia.DashPathEffect.Make(list(scenes.DASH), 0)),
    }
    return pens.get(scenes.outline(kind), skia.Paint(AntiAlias=True))


def canvas_on(pixels: NDArray[np.uint8]) -> Any:
    canvas = skia.Canvas(pixels, colorType=skia.kRGBA_8888_ColorType, alphaType=skia.kPremul_AlphaType)
    canvas.clear(skia.ColorBLACK)
    return canvas


def packed(colors: NDArray[np.uint8]) -> NDArray[np.int64]:
    return colors.astype(np.int64) @ [1 << 16, 1 << 8, 1, 1 << 24]


def drawer(kind: str, stroked: bool) -> Callable[..., None]:
    """What draws one shape about the origin. It may leave a clip or a transform on the canvas."""
    outline, band = scenes.outline(kind), pen(2 * STROKE_WIDTH, Color=skia.ColorWHITE)
    make = maker({"ellipse - ellipse": "ellipses", "disc - disc": "discs"}.get(outline, outline))

    def whole(canvas: Any, paint: Any, *arguments: Any) -> None:
        """An inside stroke is one of twice the width, clipped to the shape."""
        path = make(*arguments)
        canvas.drawPath(path, paint)
        if stroked:
            canvas.clipPath(path, True)
            canvas.drawPath(path, band)

    def with_hole(canvas: Any, paint: Any, a: float, b: float, degrees: float, _: Any) -> None:
        """A clip is quicker than `skia.Op`."""
        hole = make(a / 2, b / 2, degrees, _)
        hole.offset(b / 2, 0)
        canvas.clipPath(hole, skia.ClipOp.kDifference, True)
        canvas.drawPath(make(a, b, degrees, _), paint)

    def word(canvas: Any, paint: Any, a: float, b: float, degrees: float, letters: str) -> None:
        """Skia does not kern, so it is given the places of the letters."""
        places = [x * GLYPH_SIZE for x in lettering.places(letters)]
        canvas.rotate(degrees)
        canvas.scale(a / GLYPH_SIZE, a / GLYPH_SIZE)
        blob = skia.TextBlob.MakeFromPosTextH(letters, places, lettering.BASELINE * GLYPH_SIZE, font())
        canvas.drawTextBlob(blob, 0, 0, paint)

    return with_hole if " - " in outline else word if outline == "words" and not stroked else whole


def with_skia(kind: str, stroked: bool, given: Batch, out: NDArray[np.uint8]) -> NDArray[np.uint8]:
    shapes, outline, is_uneven = given.shapes, scenes.outline(kind), kind.endswith(scenes.UNEVEN)
    draw, paint = drawer(kind, stroked), paint_for(kind)
    own = {
        "polygons": given.rings,
        "closed beziers": given.rings,
        "words": given.words,
        "polylines": given.walks,
        "two cubics": given.controls,
        "dashed polylines": given.walks,
    }.get(outline, shapes.kind)
    columns = (shapes.x, shapes.y, packed(shapes.color), shapes.a, shapes.b, np.degrees(shapes.angle), own)
    for pixels, *row in zip(out, *(column.tolist() for column in columns)):
        canvas = canvas_on(pixels)
        for x, y, color, *arguments in zip(*row):
            paint.setColor(color)
            canvas.save()
            canvas.translate(x, y)
            if is_uneven:
                canvas.scale(*scenes.STRETCH)
            draw(canvas, paint, *arguments)
            canvas.restore()
    return out
