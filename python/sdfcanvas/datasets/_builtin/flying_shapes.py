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

from sdfcanvas._native import Canvas
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.extras import Extras
from sdfcanvas.datasets._base.random import Floats, Integers, uniform
from sdfcanvas.datasets._base.source import MAX_FRAMES, Drawing
from sdfcanvas.datasets._base.transform import Transform
from sdfcanvas.datasets._builtin.kinds import KINDS
from sdfcanvas.datasets._builtin.textures import Stack, noise_stack, own_stack
from sdfcanvas.datasets._dataset import PREVIEW_IMAGES, Dataset, Indices

Complex = NDArray[np.complex128]

# The radius of a shape's bounding circle, as fractions of the shorter side.
RADIUS = (0.08, 0.25)
# A layer's direction changes by this many radians in each frame, so a long clip keeps its shapes in view.
CURVATURE = (0.15, 0.4)
# The background moves at this fraction of the shapes' speed.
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
    """The (..., 2, 3) affine matrices of z -> turn * z + shift."""
    entries = [turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag]
    return np.stack(entries, axis=-1).reshape(*turn.shape, 2, 3)


class Layers(NamedTuple):
    """Each is (clips, frames, layers), or has one entry for all frames. Layer 0 is the background."""

    turn: Complex
    centre: Complex
    radius: Floats
    """In the first frame. The background's reaches the image's corners."""
    kind: Integers
    """-1 for the background, and `len(KINDS)` where a clip has no more shapes."""
    z: Floats
    texture: Integers
    texture_matrix: Floats

    def motions(self) -> Floats:
        """The affine map of each layer from each frame to the next."""
        turn = self.turn[:, 1:] / self.turn[:, :-1]
        return matrices(turn, self.centre[:, 1:] - turn * self.centre[:, :-1])


class FlyingShapes(Dataset):
    """A dataset of video clips with exact optical flow, in which textured shapes move over a moving background.

    The shapes also rotate and change size. A sample is `(clip, target)`, where `clip` is uint8 with the shape
    (frames, H, W, 3) by default. `target` has `image_id` and three maps, which describe the point at the centre of
    each pixel:

    - `flow`: float32 (frames - 1, H, W, 2), how far the point moves by the next frame, as (x, y) in pixels.
    - `occluded`: bool (frames - 1, H, W), whether the point is hidden or outside the image in the next frame.
    - `instances`: int32 (frames, H, W), the id of the topmost shape, or 0 for the background. A shape keeps its id
      throughout the clip.

    Args:
        length: The number of clips.
        size: The image size in pixels, as (width, height) or one number for a square.
        frames: The number of frames per clip, at least 2.
        textures: Opaque images to paint the shapes and the background with, of shape (N, H, W) or (N, H, W, C). The
            default is coloured noise.
        seed: The random seed. A scene depends only on the seed, the settings and its scene number.
        count: The (minimum, maximum) number of shapes per clip, or one number.
        speed: The maximum speed of a shape's centre, in pixels per frame. Rotation and scaling can add about as
            much again at its boundary. The default is 1/16 of the image's shorter side.
        masks: Whether targets include `instances`.
        objects: If False, targets omit all three maps.

    See `Dataset` for the other arguments. There is no `min_area`, because targets have no list of objects.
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
        seamless: bool | str = "auto",
        masks: bool = True,
        objects: bool = True,
        transform: Transform | None = None,
        engine: str = "auto",
    ) -> None:
        # There is no list of objects. The maps are written and loaded as extras are.
        super().__init__(length, None, seed, channels, antialias, seamless, masks, False, None, transform, engine)
        self._has_maps = checks.flag("objects", objects)
        self._size = checks.pair("size", size, checks.at_least_one)
        self._frames = checks.whole("frames", frames, 2, MAX_FRAMES)
        self._iteration_batch = min(max(ITERATION_PIXELS // (self._frames * math.prod(self._size)), 1), ITERATION_CLIPS)
        # A plain tuple, so that a pickle names no class of ours.
        self._own_textures = None if textures is None else own_stack(textures)[:]
        self._count = checks.interval("count", count, checks.whole)
        self._speed = min(self._size) / 16 if speed is None else checks.real("speed", speed, 0, max(self._size))

    @property
    def _textures(self) -> Stack:
        return Stack(*self._own_textures) if self._own_textures else noise_stack(self._seed)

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

    def _layers(self, scenes: Integers) -> Layers:
        (fewest, most), stack = self._count, self._textures
        shares = uniform(self._seed, scenes, "layers", 1, 1 + most, 17).transpose(3, 0, 1, 2)
        size, choice, z, texture, texel, u, v = shares[:7]
        radius = min(self._size) * between(RADIUS, size)
        radius[..., 0] = math.hypot(*self._size) / 2
        turn, centre = self._poses(radius, shares[7:])

        # The background has no kind to choose, so its number chooses the count.
        kind = (choice * len(KINDS)).astype(np.int64)
        kind[np.arange(1 + most) > fewest + choice[..., :1] * (most - fewest + 1)] = len(KINDS)
        kind[..., 0] = -1
        # Shapes are queued kind by kind. In that order, a shape's id is the number of its layer.
        kind.sort()

        texel_turn = turn * between(TEXEL, texel)
        matrix = matrices(texel_turn, centre - texel_turn * (stack.size[0] * u + 1j * stack.size[1] * v))
        return Layers(turn, centre, radius, kind, z, (texture * stack.length).astype(np.int64), matrix)

    def _poses(self, radius: Floats, shares: Floats) -> tuple[Complex, Complex]:
        """Each layer's turn and centre in each frame, from ten random numbers."""
        x, y, angle, speed, heading, side, curvature, spin, swing, phase = shares
        (width, height), time = self._size, np.arange(self._frames)[:, None]
        start, limit = width * x + 1j * height * y, np.full(x.shape[-1], self._speed)
        start[..., 0], limit[0] = complex(width, height) / 2, BACKGROUND_SPEED * self._speed

        # Along a circle, by steps of equal length.
        bend = np.exp(1j * np.copysign(between(CURVATURE, curvature), side - 0.5))
        centre = start + limit * speed * np.exp(2j * np.pi * heading) * (bend**time - 1) / (bend - 1)
        # The rate of turning or scaling at which the rim moves at half the limit.
        rate = limit / 2 / radius
        wave = np.sin(2 * np.pi * phase + SWING_RATE * time) - np.sin(2 * np.pi * phase)
        log_scale = np.minimum(rate / SWING_RATE, MAX_SWING) * swing * wave
        return np.exp(log_scale + 1j * (2 * np.pi * angle + rate * (2 * spin - 1) * time)), centre

    def _draw(self, scenes: Integers) -> Canvas:
        return self._drawing(scenes).canvas

    def _drawing(self, scenes: Integers, least_keypoints: int = 0) -> Drawing:
        layers, (width, height), stack = self._layers(scenes), self._size, self._textures.texture
        canvas = Canvas(width, height, background="black", batch=len(scenes) * self._frames)
        images = np.arange(len(canvas)).reshape(len(scenes), self._frames)
        fill = stack[layers.texture[:, :, 0]].transform(layers.texture_matrix[:, :, 0])
        canvas.box(width / 2, height / 2, width + 4, height + 4, fill=fill, image=images, z=-1, label=None)

        kinds, turn, centre = layers.kind[:, 0], layers.turn, layers.centre
        poses = np.stack([centre.real, centre.imag, layers.radius * abs(turn), np.angle(turn)], axis=-1)
        for label, kind in enumerate(KINDS.values()):
            clip, layer = np.nonzero(kinds == label)
            if len(clip):
                at = np.s_[clip, :, layer]
                shape, fill = kind.make(*poses[at].transpose(2, 0, 1)), stack[layers.texture[at]]
                fill = fill.transform(layers.texture_matrix[at])
                canvas.draw(shape, fill=fill, image=images[clip], z=layers.z[at], label=label)
        return Drawing(scenes, canvas, [{}] * len(scenes), [0] * len(scenes), motions=layers.motions())

    def _extras(self, drawing: Drawing, engine: str) -> Sequence[Extras]:
        if not self._has_maps or drawing.motions is None:
            return drawing.extras
        labels = drawing.canvas.annotate(engine=engine)
        flow, occluded = labels._flow(drawing.motions)
        maps = {"flow": flow, "occluded": occluded.view(np.bool_)}
        if self._masks:
            maps["instances"] = labels.instances.reshape(len(flow), self._frames, *flow.shape[2:4])
        return [dict(zip(maps, own)) for own in zip(*maps.values())]

    def canvas(self, indices: Indices) -> Canvas:
        """Returns the frames of the clips at `indices` as one unrendered batch, one clip after another."""
        return self._draw(self._scenes_at(indices))

    def _described_length(self) -> str:
        return f"{len(self):,} clips of {self._frames} frames"

    def _previewed(self) -> Indices:
        return slice(max(1, PREVIEW_IMAGES // self._frames))
