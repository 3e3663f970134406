"""Datasets that are hard on the readers of detection formats."""

import sdfcanvas as sc


def clutter(rng):
    """Objects that are split, holed, hidden and cut by the edge. Some images have none."""
    count = rng.integers(0, 5)
    x, y, radius, angle = rng.uniform([-5, -5, 6, 0], [85, 69, 25, 6], (count, 4)).T
    paint = {"fill": rng.random((count, 3)), "z": rng.random(count)}
    canvas = sc.Canvas(80, 64, background="white")
    canvas.draw(sc.Circle(x, y, radius) - sc.Circle(x, y, radius / 2), label=0, **paint)
    canvas.box(80 - x, y, radius * 3, 4, angle=angle, label=1, **paint)
    return canvas.star(x, 64 - y, radius, radius / 2, angle=angle, label=2, **paint)


DATASETS = {
    "shapes": sc.datasets.RandomShapes(30, size=(80, 64)),
    "clutter": sc.datasets.Generated(clutter, 30, names=["no", "007", "é: 猫"]),
}


def sparse(filled, length):
    def build(rng):
        is_filled = rng.bit_generator.state["state"]["key"][1] in filled
        return sc.Canvas(16, 16, background="white").box(8, 8, 4, 6, where=is_filled)

    return sc.datasets.Generated(build, length, names=["box"]), [int(scene in filled) for scene in range(length)]
