"""Datasets of the user's own scenes."""

import hashlib
import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sdfcanvas._native import Canvas, _stack
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.extras import Extras, checked_extras
from sdfcanvas.datasets._base.random import Integers, philox
from sdfcanvas.datasets._base.source import FINGERPRINT_SCENES, SEARCHED_SCENES, Drawing
from sdfcanvas.datasets._base.transform import Transform
from sdfcanvas.datasets._dataset import Dataset


class Generated(Dataset):
    """A dataset whose scenes are drawn by your own function.

    Besides the usual keys, a target has `key`, the value of `key=` that each object was drawn with. If shapes are
    drawn with `keypoints=`, it also has `keypoints` of shape (N, K, 3): x, y and a visibility flag.

    Args:
        build: A function that takes a `np.random.Generator` and returns a single `Canvas`, always of the same size
            and extent. It may instead return `(canvas, extras)`, where `extras` is a dictionary of numbers, strings
            and arrays to add to the target. It should take all its randomness from the generator, and must be
            picklable to be sent to other processes.
        length: The number of images.
        seed: The random seed. Scene i is built with a Philox generator whose key is (seed, i).
        names: The class names, where `names[i]` is that of `label=i`. By default, classes are named by number.
        keypoint_names: The name of each keypoint, which also fixes K. By default, keypoints are numbered, and K is
            at least the number in the first non-empty scene.

    See `Dataset` for the other arguments and the format of a sample.
    """

    _has_keys = True
    _runs_user_code = True

    def __init__(
        self,
        build: Callable[[np.random.Generator], Canvas | tuple[Canvas, Mapping[str, Any]]],
        length: int,
        seed: int = 0,
        *,
        names: Sequence[str] | None = None,
        keypoint_names: Sequence[str] | None = None,
        channels: str = "auto",
        antialias: str = "exact",
        seamless: bool | str = "auto",
        masks: bool = True,
        objects: bool = True,
        min_area: float | None = None,
        transform: Transform | None = None,
        engine: str = "auto",
    ) -> None:
        if not callable(build):
            raise TypeError(
                f"build must be a function that takes a random generator and returns a Canvas, not {build!r}"
            )
        checked_names = None if names is None else checks.distinct_texts("names", names)
        super().__init__(
            length, checked_names, seed, channels, antialias, seamless, masks, objects, min_area, transform, engine
        )
        self._build = build
        if keypoint_names is not None:
            self._keypoint_names = checks.distinct_texts("keypoint_names", keypoint_names)
        # The scenes that are searched for the number of keypoints. Slicing does not change them.
        self._searched = self._scenes[:SEARCHED_SCENES]

    def _settings(self) -> dict[str, Any]:
        digest = hashlib.sha256()
        for scene in self._scenes[:FINGERPRINT_SCENES]:
            canvas, _ = self._scene(scene)
            digest.update(canvas.render(dtype=np.float16, antialias="none", engine="cpu").tobytes())
            digest.update(canvas.annotate(engine="cpu").label.astype("<i4").tobytes())
        return {"type": "Generated", "seed": self._seed, "first_scenes": digest.hexdigest()}

    def _shapes_per_scene(self) -> int:
        return self._scene(self._scenes.start)[0].draw_count

    @cached_property
    def _keypoint_count(self) -> int:
        """The number of keypoints that every scene is padded to, so that even one with none gets an array."""
        if self._keypoint_names is not None:
            return len(self._keypoint_names)
        canvases = (self._scene(scene)[0] for scene in self._searched)
        return next((canvas._keypoint_count for canvas in canvases if canvas.draw_count or canvas._keypoint_count), 0)

    def _scene(self, scene: int) -> tuple[Canvas, Extras]:
        built = self._build(philox(self._seed, scene))
        canvas, extras = built if isinstance(built, tuple | list) and len(built) == 2 else (built, {})
        if not isinstance(canvas, Canvas) or not isinstance(extras, Mapping):
            raise TypeError(
                f"build must return a Canvas, or a Canvas and a dictionary, but for scene {scene} it returned "
                f"{reprlib.repr(built)}"
            )
        if canvas.batch is not None:
            raise ValueError(f"build must return a single canvas, but for scene {scene} it returned a batch")
        if self._keypoint_names and canvas._keypoint_count > len(self._keypoint_names):
            raise ValueError(
                f"scene {scene} has {canvas._keypoint_count} keypoints per object, but keypoint_names has only "
                f"{len(self._keypoint_names)}"
            )
        # The function may clear and use the same canvas again.
        return canvas.copy(), checked_extras(extras, scene, self._own_keys)

    def _draw(self, scenes: Integers) -> Canvas:
        return self._drawing(scenes).canvas if len(scenes) else _stack([self._scene(0)[0]], 0)[:0]

    def _drawing(self, scenes: Integers, least_keypoints: int = 0) -> Drawing:
        canvases, extras = zip(*map(self._scene, scenes.tolist()))
        for scene, canvas in zip(scenes, canvases):
            for name in ("width", "height", "extent", "wrap", "linear_light"):
                if (own := getattr(canvas, name)) != (first := getattr(canvases[0], name)):
                    raise ValueError(
                        f"build must always return a canvas with the same {name}, but it is {first} for scene "
                        f"{scenes[0]} and {own} for scene {scene}"
                    )
        least = max(self._keypoint_count, least_keypoints)
        counts = [max(canvas._keypoint_count, least) for canvas in canvases]
        return Drawing(scenes, _stack(canvases, least), extras, counts)
