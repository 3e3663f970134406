"""The batch of `kinds` with textures in place of flat colours."""

import functools
from collections.abc import Callable
from typing import Any

import kind_scenes
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from timing import measure, milliseconds, table

import sdfcanvas as sc


def render(shape: sc.Shape, fill: Callable[[], Any], engine: str) -> NDArray[np.uint8]:
    return sc.Canvas(128, 128, batch=len(shape), background="black").draw(shape, fill=fill()).render(engine=engine)


def sampling_error(stack: NDArray[np.uint8], engine: str) -> float:
    """From SciPy's bilinear interpolation, in one turned image."""
    found = render(sc.Box([0], 0, 999, 999), lambda: sc.Texture(stack, index=3).rotate(0.5), engine)[0, ..., 1]
    at = (np.add.outer(1j * np.arange(128), np.arange(128)) + 0.5 + 0.5j) * np.exp(-0.5j) - 0.5 - 0.5j
    expected = ndimage.map_coordinates(stack[3, ..., 1] / 255, [at.imag, at.real], order=1, mode="grid-wrap")
    return float(np.abs(found / 255 - expected).max())


def textures() -> None:
    """Each draw has its own image and matrix. The stacks are made beforehand, as they would be for an epoch."""
    given, rng = kind_scenes.batch(), np.random.default_rng(2)
    x, y, angle = given.shapes.x, given.shapes.y, given.shapes.angle
    images, index = rng.integers(0, 256, (256, 64, 64, 3), np.uint8), rng.integers(256, size=x.shape)
    bytes_, floats = sc.Texture(images, index=0), sc.Texture(images.astype(np.float32) / 255, index=0)
    nearest, many = sc.Texture(images, index=0, filter="nearest"), sc.Texture(np.tile(images, (128, 1, 1, 1)), index=0)
    colors = rng.random((*x.shape, 3))

    def placed(texture: sc.Texture, scale: float = 1, picks: NDArray[np.int64] = index) -> Callable[[], sc.Texture]:
        return lambda: texture[picks].scale(scale).rotate(angle).translate(x, y)

    cases = [
        *((kind, kind, placed(bytes_)) for kind in ("discs", "boxes", "stars", "csg")),
        ("discs, enlarged 3 times", "discs", placed(bytes_, 3)),
        ("discs, shrunk 2 times", "discs", placed(bytes_, 0.5)),
        ("discs, nearest", "discs", placed(nearest)),
        ("discs, float32", "discs", placed(floats)),
        ("discs, from a stack of 512 MiB", "discs", placed(many, picks=rng.integers(128 * 256, size=x.shape))),
    ]
    for engine in ["cpu", *(["gpu"] if sc.engine_info().kind == "gpu" else [])]:
        rows = []
        for name, kind, fill in cases:
            shape = kind_scenes.ours(kind, given)
            flat, textured = (
                measure(functools.partial(render, shape, own, engine), 0.5) for own in (lambda: colors, fill)
            )
            rows.append(
                [
                    name,
                    *map(milliseconds, [flat.warm, textured.warm, textured.first]),
                    f"{textured.warm / flat.warm:.2f}",
                ]
            )
        table(
            [
                f"{engine}, error {sampling_error(images, engine):.2g}",
                "flat, ms",
                "textured, ms",
                "first call",
                "ratio",
            ],
            rows,
        )
