"""Times every operation on every kind of shape, at two sizes and on two extents, and prints the worst ratios.

An operation has two neighbours: the plain render of the same shapes, and the same operation on boxes. Its ratio is to
the slower of them.
"""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import kind_scenes
import numpy as np
from timing import milliseconds, table

import sdfcanvas as sc

KINDS = [kind for kind in (*kind_scenes.FILLED, "smooth unions") if not kind.endswith(kind_scenes.UNEVEN)]
WORST = 12


@dataclass
class Scene:
    """A row of the images of `kinds`, side by side on one canvas."""

    shapes: sc.Shape
    images: int
    stretch: tuple[float, float]

    def canvas(self, shapes: sc.Shape | None = None, wrap: bool = False, **paint: Any) -> sc.Canvas:
        width, height = round(128 * self.images * self.stretch[0]), round(128 * self.stretch[1])
        canvas = sc.Canvas(width, height, background="black", extent=(0, 128 * self.images, 128, 0), wrap=wrap)
        return canvas.draw(self.shapes if shapes is None else shapes, **{"fill": "white"} | paint)

    def render(self, shapes: sc.Shape | None = None, **paint: Any) -> Any:
        return self.canvas(shapes, **paint).render(engine="cpu")

    def labels(self, **paint: Any) -> sc.Annotations:
        return self.canvas(**paint).annotate(engine="cpu")


def scene(kind: str, images: int, stretch: tuple[float, float]) -> Scene:
    shapes = kind_scenes.ours(kind, kind_scenes.batch(images))
    return Scene(shapes.translate(128 * np.arange(images)[:, None], 0), images, stretch)


def united(own: Scene) -> sc.Shape:
    return own.shapes.union_all(1).union_all(0)


RAMP = sc.LinearGradient(0, 0, 0, 128, ["red", "blue"])
OPERATIONS: dict[str, Callable[[Scene], Any]] = {
    "render": Scene.render,
    "stroke": lambda s: s.render(stroke="red", stroke_width=2),
    "feather": lambda s: s.render(feather=1.5),
    "blur": lambda s: s.render(blur=1.5),
    "blurred gradient": lambda s: s.render(fill=RAMP, blur=1.5),
    "render(blur=)": lambda s: s.canvas().render(engine="cpu", blur=1.5),
    "distance gradient": lambda s: s.render(fill=sc.DistanceGradient([-4, 0], ["red", "blue"])),
    "clip": lambda s: s.render(clip=sc.Ellipse(64 * s.images, 64, 64 * s.images, 50)),
    "wrap": lambda s: s.render(wrap=True),
    'antialias="linear"': lambda s: s.canvas().render(engine="cpu", antialias="linear"),
    "offset": lambda s: s.render(s.shapes.offset(2)),
    "mitred offset": lambda s: s.render(s.shapes.offset(2, join="miter")),
    "outline": lambda s: s.render(s.shapes.outline(1)),
    "smooth_union": lambda s: s.render(s.shapes.smooth_union(s.shapes.translate(5, 3), 3)),
    "union_all": lambda s: s.render(united(s)),
    "distance": lambda s: s.canvas().distance(engine="cpu"),
    "instances": lambda s: s.labels().instances,
    "box": lambda s: s.labels().box,
    "box of strokes": lambda s: s.labels(stroke="red", stroke_width=2, stroke_align="center").box,
    "truncation": lambda s: s.labels().truncation,
    "field": lambda s: s.labels().field(np.ones(8 * s.images)),
    "to_coco": lambda s: s.labels().to_coco(),
    "to_coco polygons": lambda s: s.labels().to_coco(segmentation="polygon"),
    "to_yolo obb": lambda s: s.labels().to_yolo("obb"),
    "Shape.area": lambda s: s.shapes.area(),
    "Shape.bounds": lambda s: s.shapes.bounds(),
    "Shape.contours": lambda s: [shape.contours() for row in s.shapes for shape in row],
    "Shape.distance": lambda s: s.shapes.distance(64, 64),
}


def seconds(operation: Callable[[Scene], Any], own: Scene) -> float:
    """The best of three, or of fewer that are slow."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.05:
        start = time.perf_counter()
        operation(own)
        times.append(time.perf_counter() - start)
    return min(times)


def survey(images: int = 3) -> None:
    """On one thread of the CPU engine, with so many images' draws and with ten times as many."""
    threads, found = sc.get_num_threads(), {}
    extents = {"even": (1.0, 1.0), "uneven": kind_scenes.STRETCH}
    sc.set_num_threads(1)
    for kind, (extent, stretch) in itertools.product(KINDS, extents.items()):
        scenes = [scene(kind, count, stretch) for count in (images, 10 * images)]
        for name, operation in OPERATIONS.items():
            if extent == "even" or not name.startswith("Shape."):
                found[name, kind, extent] = [seconds(operation, own) for own in scenes]
    sc.set_num_threads(threads)

    def ratio(name: str, kind: str, extent: str) -> float:
        return found[name, kind, extent][1] / max(found["render", kind, extent][1], found[name, "boxes", extent][1])

    def growth(*key: str) -> float:
        return found[key][1] / found[key][0]

    for title, measure in (("times its neighbour", ratio), ("times a tenth of the draws", growth)):
        ranked = sorted(found, key=lambda key: -measure(*key))
        # The worst kind for each operation, so that one slow operation does not hide the others.
        worst = [key for place, key in enumerate(ranked) if all(other[0] != key[0] for other in ranked[:place])]
        rows = [[*key, milliseconds(found[key][1]), f"{measure(*key):.1f}"] for key in worst[:WORST]]
        table(["operation", "kind", "extent", f"ms for {80 * images} draws", title], rows)
    over = sum(ratio(*key) > 20 for key in found), sum(growth(*key) > 15 for key in found)
    print(f"Of {len(found)}, {over[0]} cost over 20 times their neighbour, and {over[1]} grow over 15 times.\n")
