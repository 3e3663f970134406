"""Distances and labels of the scenes of `kinds`, beside their render."""

import functools
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import kind_scenes
import kind_truth
import numpy as np
import shapely
import truth
from ours import engines
from timing import BRIEFLY, measure, milliseconds, table

import sdfcanvas as sc

KINDS = [(kind, stroked) for kind, stroked in kind_scenes.KINDS if not kind.startswith(("blurred", "feathered"))]
# Distances are checked at every so many pixels along each axis.
STEP = 5


class Expected:
    """The right answers for one image, from shapely. Each method gives the error of a whole batch's result there.

    A stroke lies inside its shape, so it changes none of them.
    """

    def __init__(self, kind: str, given: kind_scenes.Batch, image: int) -> None:
        size, draws = given.shapes.size, given.shapes.x.shape[1]
        regions = [kind_truth.region(kind, given, draw, image) for draw in range(draws)]
        parts = truth.visible_parts(regions, size)
        x, y = np.meshgrid(*[np.arange(size) + 0.5] * 2)
        self.image = image
        # Distances are in the canvas's units.
        sx, sy = kind_scenes.STRETCH if kind.endswith(kind_scenes.UNEVEN) else (1, 1)
        union = shapely.transform(shapely.union_all(regions), lambda points: points / (sx, sy))
        self.distances = truth.signed_distance(union, x[::STEP, ::STEP] / sx, y[::STEP, ::STEP] / sy)
        self.ids = sum(number * shapely.contains_xy(part, x, y) for number, part in enumerate(parts, 1))
        self.boxes = shapely.bounds(parts)

    def distance(self, found: Any) -> float:
        return float(np.abs(image_of(found, self.image)[::STEP, ::STEP] - self.distances).max())

    def instances(self, found: Any) -> float:
        return float((image_of(found, self.image) != self.ids).mean())

    def box(self, found: Any) -> float:
        """A hidden object's box is NaN. If only one of the two is, the error is infinite."""
        boxes = found.reshape(-1, *self.boxes.shape)[self.image]
        errors = np.where(np.isnan(boxes) & np.isnan(self.boxes), 0, np.abs(boxes - self.boxes))
        return float(np.where(np.isnan(errors), np.inf, errors).max())


def image_of(batch: Any, image: int) -> Any:
    if isinstance(batch, np.ndarray):
        return batch[image]
    import torch

    return torch.from_dlpack(batch)[image].cpu().numpy()


@dataclass
class Question:
    ask: Callable[..., Any]
    """Takes a canvas, the engine and perhaps a device."""
    error: Callable[[Expected, Any], float]
    can_stay_on_gpu: bool = False


QUESTIONS = {
    "distance()": Question(sc.Canvas.distance, Expected.distance, True),
    "instances": Question(lambda canvas, **options: canvas.annotate(**options).instances, Expected.instances, True),
    "box": Question(lambda canvas, **options: canvas.annotate(**options).box, Expected.box),
}


def on_engine(engine: str, given: kind_scenes.Batch, expected: dict[str, list[Expected]], with_cuda: bool) -> None:
    def job(question: Question, kind: str, stroked: bool) -> Any:
        canvas = kind_scenes.queue(kind, given, stroked)
        return question.ask(canvas, engine=engine, **device if question.can_stay_on_gpu else {})

    rows, device = [], {"device": "cuda"} if with_cuda else {}
    for kind, stroked in KINDS:
        plain = measure(functools.partial(kind_scenes.render, kind, stroked, given, engine=engine, **device), BRIEFLY)
        rows.append(["stroked " * stroked + kind, milliseconds(plain.warm)])
        for question in QUESTIONS.values():
            timing = measure(functools.partial(job, question, kind, stroked), BRIEFLY)
            error = np.max([question.error(image, timing.result) for image in expected[kind]])
            rows[-1].append(f"{milliseconds(timing.warm)} ({error:.1g})")
    title = f"{engine}{' to CUDA' * with_cuda}, {sc.get_num_threads()} threads: ms (largest error)"
    table([title, "render", *QUESTIONS], rows)


def questions(images: int = 2000) -> None:
    """The GPU has two host threads, and the CPU engine one. The first and last images are checked.

    The errors of distances and boxes are in pixels, and that of the instance map is its share of wrong pixels.
    """
    given, threads = kind_scenes.batch(images), sc.get_num_threads()
    expected = {kind: [Expected(kind, given, image) for image in (0, images - 1)] for kind in dict(KINDS)}
    has_cuda = "NVIDIA" in sc.engine_info().name
    if has_cuda and not importlib.util.find_spec("torch"):
        print('questions: device="cuda" is left out, since its results are read with PyTorch\n')
        has_cuda = False
    for engine in engines():
        sc.set_num_threads(kind_scenes.HOST_THREADS if engine == "gpu" else 1)
        on_engine(engine, given, expected, has_cuda and engine == "gpu")
    sc.set_num_threads(threads)
