"""Each job with sdfcanvas, as a user would write it."""

import numpy as np
import workloads
from numpy.typing import NDArray
from workloads import BOX, DISC, ELLIPSE, HEART, Shapes

import sdfcanvas as sc


def engines() -> list[str]:
    return ["gpu", "cpu"] if sc.engine_info().kind == "gpu" else ["cpu"]


def batch(shapes: Shapes) -> sc.Canvas:
    discs, boxes = shapes[:, :4], shapes[:, 4:]
    canvas = sc.Canvas(shapes.size, shapes.size, batch=len(shapes), background="black")
    canvas.circle(discs.x, discs.y, discs.a, fill=discs.color)
    return canvas.box(boxes.x, boxes.y, 2 * boxes.a, 2 * boxes.b, angle=boxes.angle, fill=boxes.color)


def discs(shapes: Shapes) -> sc.Canvas:
    canvas = sc.Canvas(shapes.size, shapes.size, batch=1, background="black")
    return canvas.circle(shapes.x, shapes.y, shapes.a, fill=shapes.color)


def scalar_calls(shapes: Shapes) -> sc.Canvas:
    canvas = sc.Canvas(shapes.size, shapes.size, batch=1, background="black")
    columns = (shapes.kind, shapes.x, shapes.y, shapes.a, shapes.b, shapes.angle, shapes.color)
    for kind, x, y, a, b, angle, color in zip(*(column[0].tolist() for column in columns)):
        if kind == DISC:
            canvas.circle(x, y, a, fill=color)
        else:
            canvas.box(x, y, 2 * a, 2 * b, angle=angle, fill=color)
    return canvas


def sprites(shapes: Shapes) -> sc.Canvas:
    x, y, a, b, angle = shapes.x, shapes.y, shapes.a, shapes.b, shapes.angle
    canvas = sc.Canvas(shapes.size, shapes.size, batch=len(shapes), background="black")
    canvas.box(x, y, 2 * a, 2 * b, angle=angle, fill="white", where=shapes.kind == BOX)
    canvas.ellipse(x, y, a, b, angle=angle, fill="white", where=shapes.kind == ELLIPSE)
    hearts = sc.Path(workloads.HEART_PATH).scale(a).rotate(angle).translate(x, y)
    return canvas.draw(hearts, fill="white", where=shapes.kind == HEART)


def pupil(engine: str) -> NDArray[np.float32]:
    centres, radius, disc, struts = workloads.pupil()
    mirror = sc.RegularPolygon(centres[:, 0], centres[:, 1], radius, 6).union_all()
    canvas = sc.Canvas(1024, 1024).draw(mirror - sc.Circle(*disc) - sc.Line(*struts.T).union_all())
    return canvas.render(dtype=np.float32, channels="alpha", engine=engine)


def field(engine: str) -> NDArray[np.float32]:
    disc, (x, y, width, height, angle), hole = workloads.FIELD
    shape = (sc.Circle(*disc) | sc.Box(x, y, width, height, angle=angle)) - sc.Circle(*hole)
    return sc.Canvas(512, 512).draw(shape).distance(engine=engine)
