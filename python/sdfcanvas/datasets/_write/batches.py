"""Making batches, a few ahead of the one that is being written."""

import hashlib
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._base.extras import identifying_bytes
from sdfcanvas.datasets._base.source import Drawing, Rendering, check_like
from sdfcanvas.datasets._write.flaws import flaw
from sdfcanvas.datasets._write.formats import Batch, Format
from sdfcanvas.datasets._write.planning.plan import Plan

# Rendering and encoding use all cores without the GIL. Doing them ahead keeps the cores busy while
# the calling thread chooses scenes and writes files.
AHEAD = 2


class Prepared(NamedTuple):
    """A batch for which all of the user's functions have run."""

    places: range
    drawing: Drawing
    rendering: Rendering | None
    """Only if a transform needed it."""


def prepared(plan: Plan, places: range) -> Prepared:
    source, schema, (width, height) = plan.source, plan.schema, plan.settings["size"]
    drawing = source.draw(np.array(plan.scenes(places), np.int64), len(schema.keypoint_names))
    if (size := (drawing.canvas.width, drawing.canvas.height)) != (width, height):
        raise ValueError(
            f"all images must have the same size, but the first is {width}x{height} "
            f"and scene {drawing.scenes[0]} is {size[0]}x{size[1]}"
        )
    if plan.has_objects and (count := max(drawing.keypoint_counts)) > len(schema.keypoint_names):
        raise ValueError(
            f"scene {drawing.scenes[drawing.keypoint_counts.index(count)]} has {count} keypoints per object, but the "
            f"first scenes have only {len(schema.keypoint_names)}; pass keypoint_names= to the dataset, with a name "
            "for every keypoint"
        )
    if "transform" not in source.user_code:
        return Prepared(places, drawing, None)
    rendering = source.render(drawing, plan.engine)
    check_like(rendering.images[0], drawing.scenes[0], schema.image_shape, schema.image_dtype)
    return Prepared(places, drawing, rendering)


def fingerprint(plan: Plan, batch: Prepared) -> bytes:
    """A checksum of what `build` and `transform` made. The canvas is pickled, which avoids rendering it."""
    if not plan.source.user_code:
        return b""
    stored: Any = batch.drawing.canvas.__reduce__()[1]
    checksum = zlib.crc32(stored[0])
    for extras in filter(None, (batch.rendering or batch.drawing).extras):
        checksum = zlib.crc32(b"".join(identifying_bytes(extras)), checksum)
    if batch.rendering:
        checksum = zlib.crc32(batch.rendering.images.data, checksum)
    return checksum.to_bytes(4, "little")


def reviewed(plan: Plan, shard: int, before_batch: Callable[[], None] = lambda: None) -> tuple[str, list[str]]:
    """A digest of the scenes that `build` and `transform` make now, as a receipt holds it, and their flaws."""
    digest, flaws = hashlib.sha256(), []
    for places in plan.batches(shard):
        before_batch()
        digest.update(fingerprint(plan, batch := prepared(plan, places)))
        flaws.append(flaw(plan, batch.drawing, batch.rendering))
    return digest.hexdigest(), list(filter(None, flaws))


def classes(plan: Plan, found: Annotations, scenes: list[int]) -> list[int]:
    if (names := plan.settings["names"]) is not None and (unnamed := np.flatnonzero(found.label >= len(names))).size:
        row = unnamed[0]
        raise ValueError(
            f"names has no name for label {found.label[row]}, in scene {scenes[found.image[row]]}; pass a name for "
            "every label from 0 up"
        )
    return list(np.unique(found.label).tolist())


def encoded(layout: Format, batch: Prepared) -> Batch:
    plan, scenes = layout.plan, batch.drawing.scenes.tolist()
    if message := flaw(plan, batch.drawing, batch.rendering):
        raise ValueError(message)
    images, labels, extras, _ = batch.rendering or plan.source.render(batch.drawing, plan.engine)
    return Batch(
        places=batch.places,
        scenes=scenes,
        fingerprint=fingerprint(plan, batch),
        classes=[] if labels is None else classes(plan, labels, scenes),
        images=layout.encode_images(images),
        labels=None if labels is None else layout.encode_labels(labels, scenes),
        extras=layout.encode_extras(extras, scenes),
        factors=batch.drawing.factors,
    )


def batches(layout: Format, all_places: Iterable[range]) -> Generator[Batch, None, None]:
    """Yields encoded batches in order. The user's `build` and `transform` run only on the calling thread."""
    with ThreadPoolExecutor(AHEAD, "sdfcanvas-batch") as helpers:
        started: deque[Future[Batch]] = deque()
        for places in all_places:
            layout.run.check()
            started.append(helpers.submit(encoded, layout, prepared(layout.plan, places)))
            if len(started) > AHEAD:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
