"""Making batches, a few ahead of the one that is being written."""

import zlib
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from sdfcanvas._native import Canvas
from sdfcanvas.datasets._formats import Batch, Format
from sdfcanvas.datasets._plan import Plan

# Rendering and encoding use all cores without the GIL. Doing them ahead keeps the cores busy while
# the calling thread chooses scenes and writes files.
AHEAD = 2


def drawn(plan: Plan, places: range) -> Canvas:
    plan.run.check()
    canvas = plan.data.canvas(places)
    if (canvas.width, canvas.height) != plan.size:
        raise ValueError(
            f"all images must have the same size, but the first is {plan.size[0]}x{plan.size[1]} "
            f"and scene {plan.data._scenes[places[0]]} is {canvas.width}x{canvas.height}"
        )
    return canvas


def fingerprint(plan: Plan, canvas: Canvas) -> bytes:
    """A checksum of the bytes that a pickle would hold, which are all that was drawn. It needs no rendering."""
    if plan.data._is_fixed_by_settings:
        return b""
    stored: Any = canvas.__reduce__()[1]
    return zlib.crc32(stored[0]).to_bytes(4, "little")


def encoded(layout: Format, places: range, canvas: Canvas) -> Batch:
    data, engine = layout.plan.data, layout.plan.engine
    scenes, found = data._scenes_at(places), canvas.annotate(engine=engine)
    if data.names is not None and (unnamed := np.flatnonzero(found.label >= len(data.names))).size:
        row = unnamed[0]
        raise ValueError(f"names has no name for label {found.label[row]}, in scene {scenes[found.image[row]]}")
    return Batch(
        places=places,
        scenes=scenes.tolist(),
        fingerprint=fingerprint(layout.plan, canvas),
        classes=np.unique(found.label).tolist(),
        images=layout.encode_images(data._render(canvas, engine)),
        labels=layout.encode_labels(found, scenes.tolist()),
        factors=data._factors(scenes),
    )


def batches(layout: Format, all_places: Iterable[range]) -> Generator[Batch, None, None]:
    """In order. A user's `build` is only ever called on the calling thread."""
    with ThreadPoolExecutor(AHEAD, "sdfcanvas-batch") as helpers:
        started: deque[Future[Batch]] = deque()
        for places in all_places:
            started.append(helpers.submit(encoded, layout, places, drawn(layout.plan, places)))
            if len(started) > AHEAD:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
