"""The stack of textures that `FlyingShapes` paints with: the user's own, or coloured noise."""

import hashlib
import os
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdfcanvas._native import Canvas, Texture
from sdfcanvas.datasets._base.random import uniform

NOISE_IMAGES, NOISE_SIDE = 64, 128
# In cycles per texel. Finer detail would alias when a texture is rotated, and frames would no longer match.
NOISE_CUTOFF = 0.2


class Stack(NamedTuple):
    texture: Texture
    length: int
    size: tuple[int, int]
    setting: str
    """For the manifest."""


def noise(seed: int) -> NDArray[np.uint8]:
    """Images that tile. Each has a power-law spectrum of its own slope and grain, in colours of its own."""
    random = partial(uniform, seed, np.arange(NOISE_IMAGES))
    slope, stretch, turn, gain = random("noise", 4).T[..., None, None]
    frequency = np.fft.rfftfreq(NOISE_SIDE) + 1j * np.fft.fftfreq(NOISE_SIDE)[:, None]
    turned = frequency * np.exp(2j * np.pi * turn)
    radius = np.hypot(turned.real, turned.imag * (1 + 5 * stretch**2))
    amplitude = (radius + 2 / NOISE_SIDE) ** -(0.5 + 1.3 * slope) * np.exp(-((abs(frequency) / NOISE_CUTOFF) ** 2))
    amplitude[:, 0, 0] = 0
    phases = np.exp(2j * np.pi * random("noise phases", 2, *frequency.shape))
    layers = np.fft.irfft2(amplitude[:, None] * phases)
    layers = np.tanh(layers / layers.std(axis=(2, 3), keepdims=True) * (0.6 + gain[:, None]))
    # One layer varies the lightness, so that a grey image has texture too, and the other the hue.
    mean, tint, hue = random("noise colors", 3, 1, 1, 3).swapaxes(0, 1)
    lightness = layers[:, 0, ..., None] * (0.12 + 0.16 * tint)
    colors = 0.15 + 0.7 * mean + lightness + layers[:, 1, ..., None] * 0.3 * (hue - 0.5)
    return np.asarray(np.rint(255 * colors.clip(0, 1)), np.uint8)


@lru_cache(maxsize=4)
def noise_stack(seed: int) -> Stack:
    """The default textures. They are cached, so that they are generated and uploaded to the GPU once."""
    return Stack(Texture(noise(seed), index=0), NOISE_IMAGES, (NOISE_SIDE, NOISE_SIDE), "noise")


def own_stack(images: Any) -> Stack:
    if isinstance(images[0] if isinstance(images, list | tuple) and images else images, str | os.PathLike):
        raise TypeError("textures must be images, not paths; load them first, as with PIL.Image.open")
    try:
        pixels = Canvas.from_array(images, batch=True).render(engine="cpu")
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"textures must be a stack of images of one size, (N, H, W) or (N, H, W, C): {error}"
        ) from None
    length, height, width, _ = pixels.shape
    if not pixels.size:
        raise ValueError("textures must hold at least one image")
    if np.ndim(images[0]) == 2 and width in (3, 4):
        raise ValueError(
            f"textures has the shape {pixels.shape[:3]}, which looks like one image; for a stack of one, pass [image]"
        )
    if (clear := np.flatnonzero(pixels[..., 3].min(axis=(1, 2)) < 255)).size:
        raise ValueError(
            f"textures must be opaque, but image {clear[0]} is not; optical flow is ambiguous at a translucent pixel"
        )
    digest = hashlib.sha256(str(pixels.shape).encode())
    digest.update(pixels.data)
    return Stack(Texture(pixels, index=0, wrap="mirror"), length, (width, height), digest.hexdigest())
