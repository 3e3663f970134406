"""Clips of textured shapes in motion, with their optical flow.

Points are complex numbers here, x + iy. The background and each shape are layers, and in each frame a layer's pose is
the similarity z -> turn * z + centre, where `turn` holds both its angle and its scale. One pose places the shape and
its texture, so the flow from one frame to the next is that of a known affine map.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdfcanvas._native import Canvas, Texture
from sdfcanvas.datasets import _checks
from sdfcanvas.datasets._dataset import MAX_FRAMES, PREVIEW_IMAGES, Dataset, Drawing, Indices
from sdfcanvas.datasets._extras import Extras
from sdfcanvas.datasets._kinds import KINDS
from sdfcanvas.datasets._random import Floats, Integers, Random
from sdfcanvas.datasets._textures import Stack, noise_stack, own_stack
from sdfcanvas.datasets._transform import Transform

Complex = NDArray[np.complex128]

# Of the disc round a shape, as shares of the shorter side.
RADIUS = (0.08, 0.25)
# A layer's direction changes by this many radians in each frame, so a long clip keeps its shapes in view.
CURVATURE = (0.15, 0.4)
# The background moves at this share of the shapes' speed.
BACKGROUND_SPEED = 0.5
# The size of a texel in the first frame, in pixels.
TEXEL = (1.0, 2.0)
# A layer's scale swings back and forth, by this many radians of phase in each frame and at most this much in its log.
SWING_RATE, MAX_SWING = 0.5, 0.3
# Iterating makes up to this many pixels and clips at a time.
ITERATION_PIXELS, ITERATION_CLIPS = 1 << 23, 64


def between(limits: tuple[float, float], shares: Floats) -> Floats:
    return limits[0] + (limits[1] - limits[0]) * shares


def matrices(turn: Complex, shift: Complex) -> Floats:
    """Of z -> turn * z + shift, (..., 2, 3)."""
    entries = [turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag]
    return np.stack(entries, axis=-1).reshape(*turn.shape, 2, 3)


class Poses(NamedTuple):
    """Both are (clips, frames, layers). Layer 0 is the background."""

    turn: Complex
    centre: Complex

    def motions(self) -> Floats:
        """From each frame to the next."""
        turn = self.turn[:, 1:] / self.turn[:, :-1]
        return matrices(turn, self.centre[:, 1:] - turn * self.centre[:, :-1])


class FlyingShapes(Dataset):
    """Textured shapes that move, turn and scale over a moving background, with exact optical flow.

    An image is a clip, (frames, H, W, 3). Its target has `image_id` and these, all of each pixel's centre:
        flow: float32 (frames - 1, H, W, 2): how far the point moves by the next frame, along x and then y.
        occluded: bool (frames - 1, H, W): whether it is then hidden, or outside the image.
        instances: int32 (frames, H, W): the shape on top, by an id that lasts through the clip; 0 for none.

    Args:
        length: The number of clips.
        size: (width, height) in pixels.
        frames: The number of frames in a clip, at least 2.
        textures: A stack of opaque images, (N, H, W) or (N, H, W, C). By default coloured noise.
        seed: With the settings and its index, it alone decides a clip.
        count: The minimum and the maximum number of shapes in a clip.
        speed: The maximum speed of a shape's centre, in pixels for each frame. Turning and scaling add about
            as much again at its rim. By default 1/16 of the shorter side.
        masks: Whether targets have `instances`.
        objects: If false, they have neither that nor `flow` and `occluded`.

    See `Dataset` for the other arguments, but for `min_area`: there is no list of objects.
    """

    _maps = ("flow", "occluded", "instances")

    def __init__(
        self,
        length: int,
        size: int | Sequence[int] = (256, 256),
        frames: int = 2,
        textures: ArrayLike | None = None,
        seed: int = 0,
        *,
        count: int | Sequence[int] = (6, 12),
        speed: float | None = None,
        channels: str = "rgb",
        antialias: str = "exact",
        masks: bool = True,
        objects: bool = True,
        transform: Transform | None = None,
        engine: str = "auto",
    ) -> None:
        # There is no list of objects. The maps are written and loaded as extras are.
        super().__init__(
            length,
            None,
            channels=channels,
            antialias=antialias,
            masks=masks,
            objects=False,
            transform=transform,
            engine=engine,
        )
        self._has_maps = _checks.flag("objects", objects)
        self._size = _checks.pair("size", size, _checks.at_least_one)
        self._frames = _checks.whole("frames", frames, 2, MAX_FRAMES)
        self._iteration_batch = min(max(ITERATION_PIXELS // (self._frames * math.prod(self._size)), 1), ITERATION_CLIPS)
        self._own_textures = None if textures is None else own_stack(textures)
        self._seed = _checks.seed(seed)
        self._count = _checks.interval("count", count, _checks.whole)
        self._speed = min(self._size) / 16 if speed is None else _checks.real("speed", speed, 0, max(self._size))

    @property
    def _textures(self) -> Stack:
        return self._own_textures or noise_stack(self._seed)

    def _settings(self) -> dict[str, Any]:
        return {
            "type": "FlyingShapes",
            "frames": self._frames,
            "count": self._count,
            "speed": self._speed,
            "textures": self._textures.setting,
            "seed": self._seed,
        }

    def _shapes_per_scene(self) -> int:
        return self._frames * (1 + self._count[1])

    def _radii(self, random: Random) -> Floats:
        """(clips, layers). The background's reaches the image's corners."""
        radii = min(self._size) * between(RADIUS, random.uniform("radius", 1 + self._count[1]))
        radii[:, 0] = np.hypot(*self._size) / 2
        return radii

    def _poses(self, random: Random) -> Poses:
        shares = random.uniform("pose", 1 + self._count[1], 10)[:, None]
        x, y, angle, speed, heading, side, curvature, spin, swing, phase = np.moveaxis(shares, -1, 0)
        (width, height), time = self._size, np.arange(self._frames)[:, None]
        start, limit = width * x + 1j * height * y, np.full(x.shape[-1], self._speed)
        start[..., 0], limit[0] = complex(width, height) / 2, BACKGROUND_SPEED * self._speed

        # Along a circle, by steps of equal length.
        bend = np.exp(1j * np.copysign(between(CURVATURE, curvature), side - 0.5))
        centre = start + limit * speed * np.exp(2j * np.pi * heading) * (bend**time - 1) / (bend - 1)
        # The rate of turning or scaling at which the rim moves at half the limit.
        rate = limit / 2 / self._radii(random)[:, None]
        wave = np.sin(2 * np.pi * phase + SWING_RATE * time) - np.sin(2 * np.pi * phase)
        log_scale = np.minimum(rate / SWING_RATE, MAX_SWING) * swing * wave
        return Poses(np.exp(log_scale + 1j * (2 * np.pi * angle + rate * (2 * spin - 1) * time)), centre)

    def _texture_places(self, random: Random, poses: Poses) -> tuple[Integers, Floats]:
        """For each clip, frame and layer: its image in the stack, and the matrix that places that."""
        stack = self._textures
        choice, texel, x, y = np.moveaxis(random.uniform("texture", 1 + self._count[1], 4)[:, None], -1, 0)
        turn = poses.turn * between(TEXEL, texel)
        shift = poses.centre - turn * (stack.size[0] * x + 1j * stack.size[1] * y)
        return (choice * stack.length).astype(np.int64).repeat(self._frames, axis=1), matrices(turn, shift)

    def _kinds(self, random: Random) -> Integers:
        """(clips, shapes), with `len(KINDS)` where a clip has no more.

        Shapes are queued kind by kind. In that order, a shape's id is the number of its layer.
        """
        (fewest, most), kinds = self._count, random.below(len(KINDS), "kind", self._count[1])
        kinds[np.arange(most) >= fewest + random.below(most - fewest + 1, "count", 1)] = len(KINDS)
        return np.sort(kinds)

    def _draw(self, scenes: Integers) -> Canvas:
        random, (width, height) = Random(self._seed, scenes), self._size
        poses, radii, depths = self._poses(random), self._radii(random), random.uniform("z", self._count[1])
        (indices, places), kinds = self._texture_places(random, poses), self._kinds(random)

        def fills(at: Any) -> Texture:
            return self._textures.texture[indices[at]].transform(places[at])

        canvas = Canvas(width, height, background="black", batch=len(scenes) * self._frames)
        frame = np.arange(self._frames)
        image = self._frames * np.arange(len(scenes))[:, None] + frame
        canvas.box(
            width / 2, height / 2, width + 4, height + 4, fill=fills(np.s_[:, :, 0]), image=image, z=-1, label=None
        )
        for label, kind in enumerate(KINDS.values()):
            if label not in kinds:
                continue
            clip, slot = (axis[:, None] for axis in np.nonzero(kinds == label))
            at = clip, frame, slot + 1
            turn, centre = poses.turn[at], poses.centre[at]
            shape = kind.make(centre.real, centre.imag, radii[clip, slot + 1] * abs(turn), np.angle(turn))
            canvas.draw(shape, fill=fills(at), image=image[clip, frame], z=depths[clip, slot], label=label)
        return canvas

    def _extras(self, drawing: Drawing, engine: str) -> Sequence[Extras]:
        if not self._has_maps:
            return drawing.extras
        labels = drawing.canvas.annotate(engine=engine)
        flow, occluded = labels._flow(self._poses(Random(self._seed, drawing.scenes)).motions())
        maps = {"flow": flow, "occluded": occluded.view(np.bool_)}
        if self._masks:
            maps["instances"] = labels.instances.reshape(len(flow), self._frames, *flow.shape[2:4])
        return [dict(zip(maps, own)) for own in zip(*maps.values())]

    def canvas(self, indices: Indices) -> Canvas:
        """The frames of these clips, one clip after another, as one batch."""
        return self._draw(self._scenes_at(indices))

    def _described_length(self) -> str:
        return f"{len(self):,} clips of {self._frames} frames"

    def _previewed(self) -> Indices:
        return slice(max(1, PREVIEW_IMAGES // self._frames))
