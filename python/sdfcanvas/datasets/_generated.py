"""Datasets of the user's own scenes."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sdfcanvas._native import Canvas, _stack
from sdfcanvas.datasets import _checks
from sdfcanvas.datasets._dataset import Dataset
from sdfcanvas.datasets._random import Integers

# A function cannot be recorded in a manifest, so this many of its scenes stand for it.
FINGERPRINT_SCENES = 4


class Generated(Dataset):
    """The scenes of a function of your own.

    Args:
        build: Takes a `np.random.Generator` and returns a single canvas, always of one size and
            extent. It should use no other source of chance. To reach other processes it must pickle.
        length: The number of images.
        seed: Scene i gets a Philox generator with the key (seed, i).
        names: The name of each label, from 0. By default a class is named by its number.

    See `Dataset` for the other arguments.
    """

    _is_fixed_by_settings = False

    def __init__(
        self,
        build: Callable[[np.random.Generator], Canvas],
        length: int,
        seed: int = 0,
        *,
        names: Sequence[str] | None = None,
        channels: str = "auto",
        antialias: str = "exact",
        masks: bool = True,
        engine: str = "auto",
    ) -> None:
        if not callable(build):
            raise TypeError(f"build must be a function from a random generator to a Canvas, not {build!r}")
        checked_names = None if names is None else _checks.distinct_texts("names", names)
        super().__init__(length, checked_names, channels=channels, antialias=antialias, masks=masks, engine=engine)
        self._build = build
        self._seed = _checks.seed(seed)

    def _settings(self) -> dict[str, Any]:
        digest = hashlib.sha256()
        for scene in self._scenes[:FINGERPRINT_SCENES]:
            canvas = self._scene(scene)
            digest.update(canvas.render(dtype=np.float16, antialias="none", engine="cpu").tobytes())
            digest.update(canvas.annotate(engine="cpu").label.astype("<i4").tobytes())
        return {"type": "Generated", "seed": self._seed, "first_scenes": digest.hexdigest()}

    def _shapes_per_scene(self) -> int:
        return self._scene(self._scenes.start).draw_count

    def _scene(self, scene: int) -> Canvas:
        canvas = self._build(np.random.Generator(np.random.Philox(key=np.array([self._seed, scene], np.uint64))))
        if not isinstance(canvas, Canvas):
            raise TypeError(f"build must return a Canvas, but for scene {scene} it returned {canvas!r}")
        if canvas.batch is not None:
            raise ValueError(f"build must return a single canvas, but for scene {scene} it returned a batch")
        # The function may clear and use the same canvas again.
        return canvas.copy()

    def _draw(self, scenes: Integers) -> Canvas:
        if not len(scenes):
            return _stack([self._scene(0)], 0)[:0]
        canvases = [self._scene(scene) for scene in scenes.tolist()]
        for scene, canvas in zip(scenes, canvases):
            for name in ("width", "height", "extent", "wrap", "linear_light"):
                if (own := getattr(canvas, name)) != (first := getattr(canvases[0], name)):
                    raise ValueError(
                        f"build must always return the same {name}, "
                        f"but it is {first} for scene {scenes[0]} and {own} for scene {scene}"
                    )
        return _stack(canvases, 0)
