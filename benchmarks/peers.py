"""Each job with the other libraries, by their fastest calls."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import blend2d
import cv2
import numpy as np
import skia
import truth
import workloads
from numpy.typing import NDArray
from workloads import BOX, DISC, ELLIPSE, Shapes

Pixels = NDArray[np.uint8]
# OpenCV takes coordinates in fixed point, with pixel centres on whole numbers.
SHIFT = 4


def rows(shapes: Shapes) -> Iterator[Iterator[tuple[Any, ...]]]:
    columns = (shapes.kind, shapes.x, shapes.y, shapes.a, shapes.b, shapes.angle, shapes.color)
    return (zip(*row) for row in zip(*(column.tolist() for column in columns)))


def outline(kind: int, a: float, b: float) -> NDArray[np.float64]:
    """A polygon for the libraries that lack ellipses or curves."""
    return (ROUND if kind == ELLIPSE else HEART) * (a, b)


ROUND = np.stack([np.cos(np.arange(48) * np.pi / 24), np.sin(np.arange(48) * np.pi / 24)], axis=1)
HEART = truth.heart_points(24)


def with_blend2d(shapes: Shapes, out: Pixels) -> None:
    image = blend2d.Image(shapes.size, out.shape[1])
    context = blend2d.Context(image)
    # `asarray` copies in some releases.
    pixels = np.frombuffer(image.memoryview(), np.uint8).reshape(-1, shapes.size, 4)
    for index, row in enumerate(rows(shapes)):
        context.set_fill_style_rgba(0, 0, 0, 255)
        context.fill_all()
        for kind, x, y, a, b, angle, (red, green, blue, alpha) in row:
            # Its pixels are BGRA.
            context.set_fill_style_rgba(blue, green, red, alpha)
            if kind == DISC:
                context.fill_circle(x, y, a)
                continue
            context.save()
            context.translate(x, y)
            context.rotate(angle)
            if kind == BOX:
                context.fill_rect(-a, -b, 2 * a, 2 * b)
            else:
                context.fill_path(blend2d_path(outline(kind, a, b).tolist()))
            context.restore()
        out[index] = pixels[..., 0] if shapes.gray else pixels
    context.end()


def blend2d_path(*rings: list[list[float]]) -> Any:
    path = blend2d.Path()
    for first, *rest in rings:
        path.move_to(*first)
        for point in rest:
            path.line_to(*point)
        path.close()
    return path


def with_skia(shapes: Shapes, out: Pixels) -> None:
    paint, heart = skia.Paint(AntiAlias=True), skia.Path().moveTo(*workloads.HEART_CURVES[0])
    for curve in workloads.HEART_CURVES[1:].reshape(2, 6):
        heart.cubicTo(*curve)
    color_type = skia.kAlpha_8_ColorType if shapes.gray else skia.kRGBA_8888_ColorType
    for pixels, row in zip(out, rows(shapes)):
        canvas = skia.Canvas(pixels, colorType=color_type, alphaType=skia.kPremul_AlphaType)
        canvas.clear(0 if shapes.gray else 0xFF000000)
        for kind, x, y, a, b, angle, (red, green, blue, alpha) in row:
            paint.setColor(alpha << 24 | red << 16 | green << 8 | blue)
            if kind == DISC:
                canvas.drawCircle(x, y, a, paint)
                continue
            canvas.translate(x, y)
            canvas.rotate(angle * 57.29577951308232)
            if kind in (BOX, ELLIPSE):
                (canvas.drawRect if kind == BOX else canvas.drawOval)(skia.Rect(-a, -b, a, b), paint)
            else:
                canvas.scale(a, b)
                canvas.drawPath(heart, paint)
            canvas.resetMatrix()


def with_opencv(shapes: Shapes, out: Pixels) -> None:
    """It cannot blend, so it draws translucent shapes as opaque ones."""
    out[:] = 0
    one = 1 << SHIFT
    for pixels, row in zip(out, rows(shapes)):
        for kind, x, y, a, b, angle, color in row:
            x, y = (x - 0.5) * one, (y - 0.5) * one
            if kind == DISC:
                cv2.circle(pixels, (round(x), round(y)), round(a * one), color, -1, cv2.LINE_AA, SHIFT)
            elif kind == BOX:
                corners = cv2.boxPoints(((x, y), (2 * a * one, 2 * b * one), angle * 57.29577951308232))
                cv2.fillConvexPoly(pixels, corners.astype(np.int32), color, cv2.LINE_AA, SHIFT)
            else:
                turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
                cv2.fillPoly(
                    pixels, [(outline(kind, a, b) @ turn * one + (x, y)).astype(np.int32)], color, cv2.LINE_AA, SHIFT
                )


PAINTERS = {"Blend2D": with_blend2d, "Skia": with_skia, "OpenCV": with_opencv}


def loop_alone(library: str, shapes: Shapes) -> None:
    """Python's share of a painter's work: its loop, and the conversion of every call's arguments.

    The painter makes all the same calls, but each image is one pixel, and each shape has no size and lies outside it.
    What the library does to set up an image and to reject a shape remains, so this is a slight overestimate.
    """
    nothing = np.zeros_like(shapes.a)
    unseen = replace(shapes, size=1, x=nothing + 8, y=nothing + 8, a=nothing, b=nothing)
    PAINTERS[library](unseen, np.zeros((len(shapes), 1, 1, *([] if shapes.gray else [4])), np.uint8))


def skia_pupil() -> NDArray[np.float32]:
    centres, radius, disc, struts = workloads.pupil()
    pixels = np.zeros((1024, 1024), np.uint8)
    canvas, paint = skia.Canvas(pixels, colorType=skia.kAlpha_8_ColorType), skia.Paint(AntiAlias=True)
    for hexagon in truth.hexagons(centres, radius).tolist():
        canvas.drawPath(skia.Path().addPoly([skia.Point(*point) for point in hexagon], True), paint)
    paint.setBlendMode(skia.BlendMode.kDstOut)
    canvas.drawCircle(*disc, paint)
    for *ends, width in struts.tolist():
        paint.setStrokeWidth(width)
        canvas.drawLine(*ends, paint)
    return pixels * np.float32(1 / 255)


def blend2d_pupil() -> NDArray[np.float32]:
    """shapely does the booleans."""
    image = blend2d.Image(1024, 1024)
    context = blend2d.Context(image)
    context.set_fill_style_rgba(0, 0, 0, 255)
    context.fill_all()
    context.set_fill_style_rgba(255, 255, 255, 255)
    context.fill_path(blend2d_path(*(list(piece.exterior.coords) for piece in truth.pupil(quad_segs=64).geoms)))
    context.end()
    return np.asarray(image.asarray()[..., 0] * np.float32(1 / 255))


def opencv_field() -> NDArray[np.float32]:
    (x, y, radius), (box_x, box_y, width, height, angle), (hole_x, hole_y, hole) = workloads.FIELD
    mask = np.zeros((512, 512), np.uint8)
    cv2.circle(mask, (int(2 * x - 1), int(2 * y - 1)), int(2 * radius), 1, -1, shift=1)
    corners = cv2.boxPoints(((box_x - 0.5, box_y - 0.5), (width, height), np.degrees(angle)))
    cv2.fillConvexPoly(mask, (corners * 16).astype(np.int32), 1, shift=4)
    cv2.circle(mask, (int(2 * hole_x - 1), int(2 * hole_y - 1)), int(2 * hole), 0, -1, shift=1)
    inside, outside = (cv2.distanceTransform(m, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for m in (mask, 1 - mask))
    return np.asarray(outside - inside + (mask - np.float32(0.5)), np.float32)


def numpy_map(shapes: Shapes) -> NDArray[np.int32]:
    """Which disc is on top at each pixel's centre."""
    ids, centres = np.zeros((shapes.size, shapes.size), np.int32), np.arange(shapes.size) + 0.5
    for number, (_, x, y, radius, *_) in enumerate(next(rows(shapes)), 1):
        across, down = (slice(max(int(at - radius), 0), int(at + radius) + 1) for at in (x, y))
        ids[down, across][(centres[across] - x) ** 2 + (centres[down, None] - y) ** 2 < radius**2] = number
    return ids
