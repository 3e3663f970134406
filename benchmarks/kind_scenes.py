"""A batch of each kind of draw: 2,000 images of 128 x 128, with 8 opaque draws each. It needs no peer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import workloads
from numpy.typing import NDArray
from workloads import Floats, Shapes

import sdfcanvas as sc

STROKE_WIDTH, FEATHER, BLUR, SMOOTHING, DASH = 2, 1.5, 1.5, 4, (4, 2)
# A rounded polygon's corner radius is this share of `a`. A pie sweeps this many radians for each pixel of `b`.
SIDES, ROUNDING, SWEEP = 6, 0.25, 0.2
# Pixels to a unit of an uneven extent, along x and y. Areas stay as they are.
STRETCH = 1.25, 0.8
UNEVEN = " on an uneven extent"
# Without "f", whose ligatures the peer and the truth would have to find.
LETTERS = "abcdeghijklmnopqrstuvwxyz"
# A training job leaves the renderer about this many.
HOST_THREADS = 2

STAR = np.array([1, 0.45] * 5)[:, None] * np.c_[np.sin(np.arange(10) * np.pi / 5), -np.cos(np.arange(10) * np.pi / 5)]

FILLED = (
    *("discs", "boxes", "ellipses", "stars", "polygons", "pies", "lines", "rounded polygons"),
    *("hearts", "hearts scaled unevenly", "closed beziers", "csg", "ellipse - ellipse", "disc - disc" + UNEVEN),
    *("words", "polylines", "polylines" + UNEVEN, "two cubics", "dashed polylines"),
)
STROKED = ("boxes", "stars", "ellipses", "hearts", "csg", "words")
SOFT = ("blurred ellipses", "feathered ellipses", "feathered stars", "smooth unions")
KINDS = [*((kind, False) for kind in FILLED), *((kind, True) for kind in STROKED), *((kind, False) for kind in SOFT)]


@dataclass
class Batch:
    shapes: Shapes
    rings: Floats
    """For each draw, 12 vertices or control points about the origin, from a third of `a` to `a` away."""
    walks: Floats
    """For each draw, 8 points from the origin on, with steps of up to `a` / 2 along each axis."""
    controls: Floats
    """For each draw, the 7 control points of two cubics, within `a` of the origin along each axis."""
    words: NDArray[np.str_]
    """For each draw, 4 to 6 letters."""


def batch(images: int = 2000) -> Batch:
    shapes, rng = workloads.scatter(128, np.zeros((images, 8), int), (4, 24)), np.random.default_rng(1)
    turns = shapes.angle[..., None] + np.arange(12) * np.pi / 6
    reach = shapes.a[..., None] * rng.uniform(1 / 3, 1, turns.shape)
    steps = shapes.a[..., None, None] * rng.uniform(-0.5, 0.5, (images, 8, 8, 2))
    controls = shapes.a[..., None, None] * rng.uniform(-1, 1, (images, 8, 7, 2))
    letters = rng.choice(list(LETTERS), (images, 8, 6))
    letters[np.arange(6) >= rng.integers(4, 7, (images, 8, 1))] = ""
    rings = reach[..., None] * np.stack([np.cos(turns), np.sin(turns)], -1)
    return Batch(shapes, rings, steps.cumsum(2) - steps[:, :, :1], controls, letters.view("U6")[..., 0])


def outline(kind: str) -> str:
    """The kind whose shapes it has, apart from its paint and its extent."""
    return kind.removeprefix("blurred ").removeprefix("feathered ").removesuffix(UNEVEN)


def ours(kind: str, given: Batch) -> sc.Shape:
    x, y, a, b, angle = (getattr(given.shapes, name) for name in ("x", "y", "a", "b", "angle"))
    if kind.endswith(UNEVEN):
        x, y = x / STRETCH[0], y / STRETCH[1]

    def lines() -> sc.Shape:
        dx, dy = a * np.cos(angle), a * np.sin(angle)
        return sc.Line(x - dx, y - dy, x + dx, y + dy, b / 4)

    makers: dict[str, Callable[[], sc.Shape]] = {
        "discs": lambda: sc.Circle(x, y, a),
        "boxes": lambda: sc.Box(x, y, 2 * a, 2 * b, angle=angle),
        "ellipses": lambda: sc.Ellipse(x, y, a, b, angle=angle),
        "stars": lambda: sc.Star(x, y, a, 0.45 * a, angle=angle),
        "polygons": lambda: sc.Polygon(given.rings).translate(x, y),
        "pies": lambda: sc.Pie(x, y, a, angle, angle + SWEEP * b),
        "lines": lines,
        "rounded polygons": lambda: sc.RegularPolygon(x, y, a, SIDES, angle=angle, corner_radius=ROUNDING * a),
        "hearts": lambda: sc.Path(workloads.HEART_PATH).scale(a).rotate(angle).translate(x, y),
        "hearts scaled unevenly": lambda: sc.Path(workloads.HEART_PATH).scale(a, b).rotate(angle).translate(x, y),
        "closed beziers": lambda: sc.Bezier(given.rings, closed=True).translate(x, y),
        "csg": lambda: (sc.Circle(x, y, a) | sc.Box(x, y, 2 * a, 2 * b, angle=angle)) - sc.Circle(x + b / 2, y, a / 2),
        "ellipse - ellipse": lambda: makers["ellipses"]() - sc.Ellipse(x + b / 2, y, a / 2, b / 2, angle=angle),
        "disc - disc": lambda: sc.Circle(x, y, a) - sc.Circle(x + b / 2, y, a / 2),
        "words": lambda: sc.Text(given.words, x, y, a, align="center", baseline="middle", angle=angle),
        "polylines": lambda: sc.Stroke(given.walks, STROKE_WIDTH, cap="round").translate(x, y),
        "two cubics": lambda: sc.Stroke(sc.Bezier(given.controls), STROKE_WIDTH).translate(x, y),
        "dashed polylines": lambda: sc.Stroke(given.walks, STROKE_WIDTH, dash=DASH).translate(x, y),
        "smooth unions": lambda: makers["discs"]().smooth_union(makers["boxes"](), SMOOTHING),
    }
    return makers[outline(kind)]()


def queue(kind: str, given: Batch, stroked: bool = False) -> sc.Canvas:
    shapes, size = given.shapes, given.shapes.size
    extent = (0, size / STRETCH[0], size / STRETCH[1], 0) if kind.endswith(UNEVEN) else None
    return sc.Canvas(size, size, batch=len(shapes), background="black", extent=extent).draw(
        ours(kind, given),
        fill=shapes.color,
        stroke="white" if stroked else None,
        stroke_width=STROKE_WIDTH,
        feather=FEATHER if kind.startswith("feathered") else 0,
        blur=BLUR if kind.startswith("blurred") else 0,
    )


def render(kind: str, stroked: bool, given: Batch, **options: Any) -> Any:
    return queue(kind, given, stroked).render(**options)
