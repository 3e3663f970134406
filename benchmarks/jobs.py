"""sdfcanvas beside its peers, from parameter arrays to finished pixels."""

import functools
import mmap
import multiprocessing
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import ours
import peers
import truth
import workloads
from ours import engines
from timing import compare
from workloads import Shapes

import sdfcanvas as sc

# What forked workers inherit: the job's parameters, and shared memory for its pixels.
SHARED: dict[str, Any] = {}


def paint(library: str, shapes: Shapes, out: peers.Pixels, loop_only: bool) -> None:
    return peers.loop_alone(library, shapes) if loop_only else peers.PAINTERS[library](shapes, out)


def paint_share(library: str, share: int, shares: int, loop_only: bool) -> None:
    """Some of the images or, of a lone image, a band of rows with the shapes that reach it."""
    shapes, out = SHARED["shapes"], SHARED["out"]
    total = len(out) if len(out) > 1 else shapes.size
    start, stop = total * share // shares, total * (share + 1) // shares
    if len(out) > 1:
        return paint(library, shapes[start:stop], out[start:stop], loop_only)
    band = shapes[:, np.flatnonzero((shapes.y + shapes.a > start - 1) & (shapes.y - shapes.a < stop + 1))]
    return paint(library, replace(band, y=band.y - start), out[:, start:stop], loop_only)


def beside_peers(
    title: str, shapes: Shapes, queue: Callable[[Shapes], sc.Canvas], *, split: bool, auto: bool = False
) -> None:
    """The peers get a warm pool of processes, and write into memory that is shared and already touched."""
    axes = (len(shapes), shapes.size, shapes.size, *([] if shapes.gray else [4]))
    out = np.frombuffer(mmap.mmap(-1, int(np.prod(axes))), np.uint8).reshape(axes)
    SHARED.update(shapes=shapes, out=out)
    cores, corner = sc.get_num_threads(), min(shapes.size, 96)
    images = sorted({0, len(shapes) // 2, len(shapes) - 1})
    expected = [truth.picture(shapes, image, corner) for image in images]

    def error(pixels: Any) -> float:
        red = pixels[images, :corner, :corner] if shapes.gray else pixels[images, :corner, :corner, 0]
        return float(np.abs(red / 255 - expected).max())

    def render(engine: str, **options: Any) -> Any:
        return queue(shapes).render(channels="gray" if shapes.gray else "rgba", engine=engine, **options)

    def alone(library: str, loop_only: bool = False) -> Any:
        paint(library, shapes, out, loop_only)
        return out

    with multiprocessing.get_context("fork").Pool(cores) as pool:

        def together(library: str, loop_only: bool = False) -> Any:
            pool.starmap(paint_share, [(library, share, cores, loop_only) for share in range(cores)], chunksize=1)
            return out

        timed = [*engines(), "auto"] if auto else engines()
        contenders: dict[str, Callable[[], Any]] = {f"sdfcanvas {e}": functools.partial(render, e) for e in timed}
        others: dict[str, Callable[..., Any]] = {}
        for library in peers.PAINTERS:
            if len(shapes) == 1:
                others[f"{library}, 1 process"] = functools.partial(alone, library)
            if split:
                others[f"{library}, {cores} processes"] = functools.partial(together, library)
        loops: dict[str, Callable[[], Any]] = {name: functools.partial(job, True) for name, job in others.items()}
        compare(title, contenders | others, error, loops)


def beside_labels(title: str, shapes: Shapes, queue: Callable[[Shapes], sc.Canvas]) -> None:
    def render(engine: str) -> Any:
        return queue(shapes).render(engine=engine)

    def annotate(engine: str, field: str) -> Any:
        return getattr(queue(shapes).annotate(engine=engine), field)

    for engine in engines():
        contenders: dict[str, Callable[[], Any]] = {"render()": functools.partial(render, engine)}
        for field in "instances", "box":
            contenders[f"sdfcanvas annotate().{field}"] = functools.partial(annotate, engine, field)
        compare(f"{title}, {engine}", contenders, lambda _: np.nan)


def batch() -> None:
    beside_peers("batch", workloads.batch(), ours.batch, split=True)


def dots() -> None:
    beside_peers("dots", workloads.dots(), ours.discs, split=True)


def single() -> None:
    beside_peers("single", workloads.single(), ours.scalar_calls, split=False, auto=True)


def sprites() -> None:
    beside_peers("sprites", workloads.sprites(), ours.sprites, split=True)


def labels() -> None:
    beside_labels("batch", workloads.batch(), ours.batch)


def leaves() -> None:
    shapes = workloads.leaves()
    beside_peers("leaves, the picture", shapes, ours.discs, split=True)
    expected = peers.numpy_map(shapes)

    def with_map(engine: str) -> Any:
        canvas = ours.discs(shapes)
        canvas.render(engine=engine)
        return canvas.annotate(engine=engine).instances[0]

    def peer() -> Any:
        peers.with_blend2d(shapes, np.empty((1, 512, 512, 4), np.uint8))
        return peers.numpy_map(shapes)

    contenders: dict[str, Callable[[], Any]] = {f"sdfcanvas {e}": functools.partial(with_map, e) for e in engines()}
    compare(
        "leaves, with the map (error: share of wrong pixels)",
        contenders | {"Blend2D and NumPy": peer},
        lambda ids: float((ids != expected).mean()),
    )


def pupil() -> None:
    expected = truth.areas(truth.pupil(), 192, 448, 560)
    contenders: dict[str, Callable[[], Any]] = {f"sdfcanvas {e}": functools.partial(ours.pupil, e) for e in engines()}
    contenders |= {"Skia": peers.skia_pupil, "shapely, then Blend2D": peers.blend2d_pupil}
    compare("pupil", contenders, lambda pixels: float(np.abs(pixels[560:752, 448:640] - expected).max()))


def field() -> None:
    expected = truth.field(step=5)
    contenders: dict[str, Callable[[], Any]] = {f"sdfcanvas {e}": functools.partial(ours.field, e) for e in engines()}
    compare(
        "field (error in px)",
        contenders | {"OpenCV": peers.opencv_field},
        lambda d: float(np.abs(d[::5, ::5] - expected).max()),
    )
