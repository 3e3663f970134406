"""Comparing the scenes in a folder with today's, where hashes cannot tell.

Another release or engine rounds pixels differently. Releases also differ on purpose: in edge pixels, in which objects
they list, and in whether they draw a shape with a missing `group` or the line to a masked point. So a scene is
"other" only if none of that can explain it, and is otherwise at worst "doubtful".
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Annotations, Canvas
from sdfcanvas.datasets._base.extras import Extras, as_array
from sdfcanvas.datasets._write.batches import Prepared
from sdfcanvas.datasets._write.formats import StoredScene
from sdfcanvas.datasets._write.planning.plan import Plan

Likeness = Literal["same", "doubtful", "other"]
Mask = NDArray[np.bool_]

# Two images show one scene if at most this fraction of the drawn pixels is more than this many levels apart.
MAX_CHANGED_SHARE = 0.01
MAX_LEVELS = 2
# Fewer pixels than this are no evidence of another scene.
TELLING_PIXELS = 8


class Objects(NamedTuple):
    """The labels of a scene's objects today."""

    every: list[int]
    visible: list[int]
    plain: list[int]
    """Of those that every release and format lists."""
    has_other_draws: bool
    """Whether it has more draws than objects. Another release may have made objects of those."""


class Verdict(NamedTuple):
    pixels: Likeness
    labels: Likeness
    extras: Likeness
    needs_labels: bool
    """Whether every release lists an object. One that was hidden by what is no object may not have been."""


def verdicts(plan: Plan, batch: Prepared, stored: Iterator[StoredScene]) -> Iterator[tuple[StoredScene, Verdict]]:
    """Takes a stored scene for each of the batch's. What could not be read counts as the same."""
    source, canvas = plan.source, batch.drawing.canvas
    images, labels, extras, _ = batch.rendering or source.render(batch.drawing, "cpu")
    for index, scene in enumerate(islice(stored, len(images))):
        objects = None if labels is None else objects_of(plan, canvas, labels, index)
        pixels: Likeness = "same"
        if scene.pixels is not None and scene.pixels != images[index].tobytes():
            # After a transform there is no telling which pixels were drawn.
            blank = (
                None if "transform" in source.user_code else source.images(canvas[index : index + 1].clear(), "cpu")[0]
            )
            has_new_draws = "build" in source.user_code and may_show_new_draws(objects, scene.labels)
            pixels = compare_pixels(scene.pixels, images[index], blank, plan.frames, has_new_draws=has_new_draws)
        own = {key: value for key, value in extras[index].items() if key not in source.maps}
        has_extras = scene.extras is None or are_alike(scene.extras, own, source.maps)
        yield (
            scene,
            Verdict(
                pixels,
                "same" if objects is None or scene.labels is None else compare_labels(scene.labels, objects),
                "same" if has_extras else "doubtful",
                bool(objects and objects.plain and not objects.has_other_draws),
            ),
        )


def objects_of(plan: Plan, canvas: Canvas, labels: Annotations, index: int) -> Objects:
    rows = slice(*np.searchsorted(labels.image, [index, index + 1]))
    label, area = labels.label[rows], labels.area[rows]
    is_plain = area >= 1 + plan.settings.get("min_area", 0)
    if "min_area" not in plan.settings:
        is_plain &= np.bincount(labels.instances[index].ravel(), minlength=len(label) + 1)[labels.id[rows]] > 0
    has_other_draws = canvas[index].draw_count > len(label)
    return Objects(label.tolist(), label[area > 0].tolist(), label[is_plain].tolist(), has_other_draws)


def is_subsequence(some: Iterable[int], whole: Iterable[int]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in some)


def compare_labels(stored: list[int], objects: Objects) -> Likeness:
    has_all = is_subsequence(objects.plain, stored)
    has_no_more = objects.has_other_draws or is_subsequence(stored, objects.every)
    return "same" if has_all and has_no_more else "doubtful" if has_all or has_no_more else "other"


def may_show_new_draws(objects: Objects | None, stored: list[int] | None) -> bool:
    if objects is None or stored is None:
        return True
    return not (Counter(objects.every) - Counter(stored)).keys().isdisjoint(objects.visible)


def compare_pixels(
    stored: bytes, image: NDArray[Any], blank: NDArray[Any] | None, frames: int, *, has_new_draws: bool
) -> Likeness:
    if len(stored) != image.nbytes:
        return "other"
    # Frames, rows, columns and channels.
    shape = (frames, *image.shape[frames > 1 :][:2], -1)
    then, now = (one.reshape(shape).astype(np.float64) for one in (np.frombuffer(stored, image.dtype), image))
    level = 1 if image.dtype == np.uint8 else np.ptp(now) / 255
    is_changed = np.asarray((np.abs(then - now) > MAX_LEVELS * level).any(-1))
    was_drawn = is_drawn = np.ones(is_changed.shape, bool)
    if blank is not None:
        was_drawn, is_drawn = ((one != blank.reshape(shape)).any(-1) for one in (then, now))
    if is_changed.sum() <= MAX_CHANGED_SHARE * is_drawn.sum():
        return "same"
    is_inner = is_flat(then) & is_flat(now)
    is_moved = is_most(~is_drawn, was_drawn) and is_most(~was_drawn, is_drawn)
    is_recoloured = not has_new_draws and is_most(is_changed, is_inner & was_drawn & is_drawn)
    return "other" if is_moved or is_recoloured or is_most(is_changed, is_inner & ~is_drawn) else "doubtful"


def is_flat(images: NDArray[np.float64]) -> Mask:
    """Which pixels equal their four neighbours, and so lie on no edge."""
    padded = np.pad(images, [(0, 0), (1, 1), (1, 1), (0, 0)], "edge")
    neighbours = padded[:, 2:, 1:-1], padded[:, :-2, 1:-1], padded[:, 1:-1, 2:], padded[:, 1:-1, :-2]
    return np.asarray(np.logical_and.reduce([(images == other).all(-1) for other in neighbours]))


def is_most(found: Mask, among: Mask) -> bool:
    return bool(among.sum() >= TELLING_PIXELS and found[among].mean() > 0.5)


def are_alike(stored: Extras, extras: Extras, ignored: Iterable[str]) -> bool:
    def is_alike(then: Any, now: NDArray[Any]) -> bool:
        if isinstance(then, Path):
            return True
        if (then := np.asarray(then)).dtype.kind in "UO" or now.dtype.hasobject:
            return bool(then.tolist() == now.tolist())
        is_empty = not then.size and not now.size
        return is_empty or (then.shape == now.shape and np.allclose(then, now, rtol=1e-4, equal_nan=True))

    return stored.keys() - ignored == extras.keys() and all(
        is_alike(stored[key], as_array(value)) for key, value in extras.items()
    )
