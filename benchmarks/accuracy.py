"""Each library's largest error in any pixel, on one white shape at twenty random offsets."""

import numpy as np
import ours
import peers
import truth
from ours import engines
from timing import table
from workloads import BOX, DISC, ELLIPSE, HEART, Shapes, scatter

CASES = {
    "disc, radius 0.3": (DISC, 0.3, 0.3),
    "disc, radius 3": (DISC, 3, 3),
    "disc, radius 20": (DISC, 20, 20),
    "rotated box": (BOX, 15, 9),
    "line, 0.25 wide": (BOX, 20, 0.125),
    "ellipse": (ELLIPSE, 18, 5),
    "heart": (HEART, 18, 18),
}


def case(kind: int, a: float, b: float) -> Shapes:
    shapes = scatter(1, np.full((20, 1), kind), (1, 1))
    shapes.size, shapes.x, shapes.y, shapes.a, shapes.b = 48, shapes.x + 24, shapes.y + 24, shapes.a * a, shapes.b * b
    shapes.color[:] = 255
    return shapes


def accuracy() -> None:
    rows = []
    for name, (kind, a, b) in CASES.items():
        shapes = case(kind, a, b)
        expected = np.array([truth.picture(shapes, image, 48) for image in range(len(shapes))])
        canvas = ours.sprites(shapes).circle(shapes.x, shapes.y, shapes.a, fill="white", where=shapes.kind == DISC)
        found = [canvas.render(dtype=np.float32, channels="gray", engine=engine) for engine in engines()]
        found += [
            canvas.render(dtype=np.float32, channels="gray", antialias=classic) for classic in ("linear", "smoothstep")
        ]
        for paint in peers.PAINTERS.values():
            paint(shapes, out := np.zeros((len(shapes), 48, 48, 4), np.uint8))
            found.append(out[..., 0] / np.float32(255))
        rows.append(
            [
                name,
                *(
                    f"{np.abs(pixels - expected).max():.{5 if i < len(engines()) else 3}f}"
                    for i, pixels in enumerate(found)
                ),
            ]
        )
    table(
        ["largest error", *(f"exact, {engine}" for engine in engines()), "linear", "smoothstep", *peers.PAINTERS], rows
    )
