"""Emitters under a microscope beside NumPy, and what other blurs cost."""

import functools
from collections.abc import Callable
from typing import Any

import kind_scenes
import numpy as np
from numpy.typing import NDArray
from scipy.special import erf
from timing import compare, measure, milliseconds, table
from workloads import Floats

import sdfcanvas as sc

RADIUS = 0.01


def ours(
    x: Floats, y: Floats, photons: Floats, sigma: float, size: int, engine: str, radius: float = RADIUS
) -> NDArray[np.float32]:
    canvas = sc.Canvas(size, size, background=0.0)
    canvas.circle(x, y, radius, fill=sc.gray(photons / (np.pi * radius**2)), blur=sigma, blend="add")
    return canvas.render(dtype=np.float32, channels="gray", engine=engine)


def shares(borders: Floats, at: Floats, sigma: float) -> Floats:
    return np.diff(erf((borders - at[:, None]) / (sigma * np.sqrt(2)))) / 2


def by_patches(x: Floats, y: Floats, photons: Floats, sigma: float, size: int) -> Floats:
    """A patch round each emitter, to four standard deviations, with no loop in Python."""
    reach = int(np.ceil(4 * sigma))
    columns, rows = (at.astype(int)[:, None] + np.arange(-reach, reach + 2) for at in (x, y))
    patches = (photons[:, None] * shares(rows, y, sigma))[:, :, None] * shares(columns, x, sigma)[:, None]
    side = size + 2 * reach
    places = ((rows[:, :-1] + reach) * side)[:, :, None] + (columns[:, None, :-1] + reach)
    return np.bincount(places.ravel(), patches.ravel(), side * side).reshape(side, side)[reach:-reach, reach:-reach]


def by_product(x: Floats, y: Floats, photons: Floats, sigma: float, size: int) -> Floats:
    """Every emitter in every row and column, and one product of matrices."""
    borders = np.arange(size + 1.0)
    return (photons[:, None] * shares(borders, y, sigma)).T @ shares(borders, x, sigma)


def emitters(count: int = 2000) -> None:
    """Errors are shares of the brightest pixel."""
    rng = np.random.default_rng(0)
    for size, sigma in (256, 1.3), (64, 1.3), (512, 3):
        given = (*rng.uniform(0, size, (2, count)), rng.uniform(500, 5000, count), sigma, size)
        expected = by_product(*given)
        contenders: dict[str, Callable[[], Any]] = {
            "sdfcanvas cpu": functools.partial(ours, *given, "cpu"),
            **({"sdfcanvas gpu": functools.partial(ours, *given, "gpu")} if sc.engine_info().kind == "gpu" else {}),
            "NumPy erf, patches": functools.partial(by_patches, *given),
            "NumPy erf, product": functools.partial(by_product, *given),
        }
        error = functools.partial(lambda right, found: float(np.abs(found - right).max() / right.max()), expected)
        compare(f"{count:,} emitters on {size} x {size}, blur {sigma}", contenders, error)


def blurs(images: int = 200) -> None:
    """A tenth of the batch of `kinds`."""
    given, rng = kind_scenes.batch(images), np.random.default_rng(1)
    texture = sc.Texture(rng.integers(0, 256, (64, 64, 3), np.uint8))
    cases: list[tuple[str, str, dict[str, Any], dict[str, Any]]] = [
        ("discs, sharp", "discs", {}, {}),
        *((f"{kind}, blur={sigma}", kind, {"blur": sigma}, {}) for kind in ("discs", "stars") for sigma in (0.5, 2)),
        ("textured discs, blur=2", "discs", {"blur": 2, "fill": texture}, {}),
        *((f"discs, render(blur={sigma})", "discs", {}, {"blur": sigma}) for sigma in (0.5, 1, 2, 4)),
        ("discs, render(blur=0.5 to 3)", "discs", {}, {"blur": rng.uniform(0.5, 3, images)}),
    ]

    def render(kind: str, paint: dict[str, Any], options: dict[str, Any], engine: str) -> NDArray[np.uint8]:
        canvas = sc.Canvas(128, 128, batch=images, background="white")
        return canvas.draw(kind_scenes.ours(kind, given), **paint).render(engine=engine, **options)

    engines = ["cpu", *(["gpu"] if sc.engine_info().kind == "gpu" else [])]
    rows = [
        [name, *(milliseconds(measure(functools.partial(render, *case, engine), 0.3).warm) for engine in engines)]
        for name, *case in cases
    ]
    table([f"{images} images", *(f"{engine}, ms" for engine in engines)], rows)
