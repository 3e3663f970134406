"""What it costs a training loop to get samples from a dataset, beside the cost of rendering them."""

import importlib.util
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from ours import engines
from timing import measure, milliseconds, table

import sdfcanvas as sc
from sdfcanvas.datasets import DeadLeaves, FlyingShapes, Generated, RandomShapes, Sprites

LENGTH = 10**7
Job = Callable[[], Any]


def fresh(count: int, take: Callable[[range], Any]) -> Job:
    """Each call has scenes that no earlier one had."""
    starts = itertools.count(0, count)
    return lambda: take(range(start := next(starts), start + count))


def loaded(data: Any, batch: int) -> Job:
    from torch.utils.data import DataLoader

    batches = iter(DataLoader(data, batch))
    return lambda: next(batches)


def posed(rng: np.random.Generator) -> tuple[sc.Canvas, dict[str, Any]]:
    points = rng.uniform(8, 120, (6, 3, 2))
    canvas = sc.Canvas(128, 128, background="white").polygon(points, fill=rng.random((6, 3)), keypoints=points)
    return canvas, {"count": 6}


def noisy(image: Any, target: dict[str, Any], rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
    return image, target | {"gain": rng.random()}


def shape_jobs(engine: str) -> dict[str, Job]:
    data = RandomShapes(LENGTH, engine=engine)
    crowded = RandomShapes(LENGTH, count=(20, 40), radius=(3, 12), overlap=False)
    batch = data.canvas(range(2000))
    return {
        "RandomShapes, 2,000 scenes: `canvas`": fresh(2000, data.canvas),
        "The same with 20 to 40 shapes that may not overlap": fresh(2000, crowded.canvas),
        "Rendering the first": lambda: batch.render(channels="rgb", engine=engine),
    }


def loader_jobs(engine: str) -> dict[str, Job]:
    shapes = RandomShapes(LENGTH, engine=engine)
    jobs = {
        "RandomShapes": shapes,
        "With `masks=False`": RandomShapes(LENGTH, masks=False, engine=engine),
        "With `objects=False`": RandomShapes(LENGTH, objects=False, engine=engine),
        "With a `transform` that adds a number": RandomShapes(LENGTH, transform=noisy, engine=engine),
        "As `torchvision()`": shapes.torchvision(),
        "Sprites": Sprites(engine=engine),
        "Generated, 6 triangles with keypoints": Generated(posed, LENGTH, engine=engine),
    }
    pairs = {"DataLoader, 64 pairs of FlyingShapes": loaded(FlyingShapes(LENGTH, engine=engine), 64)}
    return {f"DataLoader, 256 samples: {name}": loaded(data, 256) for name, data in jobs.items()} | pairs


def leaf_jobs(engine: str) -> dict[str, Job]:
    labelled, plain = (DeadLeaves(LENGTH, objects=objects, engine=engine) for objects in (True, False))
    used, queued = sc.engine_info(engine).engine, itertools.cycle([plain.canvas([scene]) for scene in range(500)])
    return {
        "DeadLeaves, `data[i]`": fresh(1, lambda scenes: labelled[scenes[0]]),
        "With `objects=False`": fresh(1, lambda scenes: plain[scenes[0]]),
        "Only rendering such a scene": lambda: next(queued).render(channels="rgb", engine=used),
    }


def flow_jobs(engine: str) -> dict[str, Job]:
    pairs, clips = (FlyingShapes(LENGTH, frames=frames, engine=engine) for frames in (2, 9))
    photographs = np.random.default_rng(0).integers(0, 256, (100, 256, 256, 3), np.uint8)
    textured = FlyingShapes(LENGTH, textures=photographs, engine=engine)
    return {
        "FlyingShapes, 64 pairs in one batch": fresh(64, pairs.__getitems__),
        "By iterating": fresh(64, lambda scenes: sum(1 for _ in pairs[scenes.start : scenes.stop])),
        "One by one": fresh(64, lambda scenes: sum(len(pairs[scene]) for scene in scenes)),
        "With 100 textures of 256 x 256": fresh(64, textured.__getitems__),
        "As 8 clips of 9 frames": fresh(8, clips.__getitems__),
    }


def samples() -> None:
    groups = [shape_jobs, leaf_jobs, flow_jobs]
    if importlib.util.find_spec("torchvision"):
        groups.append(loader_jobs)
    else:
        print("samples: the DataLoader's rows are skipped, as they need torchvision\n")
    for group in groups:
        times = [{name: measure(job).warm for name, job in group(engine).items()} for engine in engines()]
        table(["samples, ms", *engines()], [[name, *(milliseconds(own[name]) for own in times)] for name in times[0]])
