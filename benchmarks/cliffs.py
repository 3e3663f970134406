"""Ordinary jobs that a plain method would make slow, each beside a neighbour that does as much work."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import workloads
from timing import BRIEFLY, measure, milliseconds, table
from workloads import Floats

import sdfcanvas as sc

Job = Callable[[], Any]
"""Each case makes a job and its neighbour, for a count."""
Case = Callable[[int], tuple[Job, Job]]


def random(*shape: int) -> Floats:
    return np.random.default_rng(0).random(shape)


def rendering(shape: sc.Shape, size: int = 1024, **paint: Any) -> Job:
    return lambda: sc.Canvas(size, size).draw(shape, **paint).render(engine="cpu")


def coast(count: int, radius: float = 400) -> Floats:
    """A closed line with bays of every size, about the middle of 1024 x 1024."""
    waves = np.arange(1, count // 2 + 1)
    heights = np.fft.irfft(np.r_[0, np.exp(2j * np.pi * random(len(waves))) / waves**1.2], count)
    return workloads.ring(count, 512, radius * (1 + 0.2 * heights / abs(heights).max()))


def words(count: int) -> list[str]:
    letters = (ord("a") + 26 * random(count, 6)).astype(np.uint32)
    return [str(word) for word in letters.view("U6")[:, 0]]


def page(count: int) -> sc.Shape:
    rows, columns = np.divmod(np.arange(count), 12)
    return sc.Text(words(count), 8 + 84 * columns, 16 + 20 * rows, 16)


def prose(lines: int) -> sc.Shape:
    """One string."""
    return sc.Text("\n".join(" ".join(line) for line in np.reshape(words(12 * lines), (lines, 12))), 8, 16, 14)


def measured_cubics(question: str, count: int) -> tuple[Job, Job]:
    strokes = sc.Stroke(sc.Bezier(10 + 80 * random(count, 4, 2)), 10)
    asked: dict[str, Job] = {
        "area": strokes.area,
        "bounds": strokes.bounds,
        "contours": lambda: [strokes[index].contours() for index in range(count)],
        "miter": rendering(strokes.offset(2, join="miter"), 128),
    }
    return asked[question], lambda: sc.Canvas(128, 128, batch=count).draw(strokes).annotate().area


def orbit(count: int) -> tuple[Job, Job]:
    turns = np.arange(count) * (2 * np.pi / 200.37)
    x, y = 512 + 450 * np.cos(turns), 512 + 300 * np.sin(turns)
    return rendering(sc.Stroke(np.c_[x, y], 2)), rendering(sc.Line(x[:-1], y[:-1], x[1:], y[1:], 2))


def wrapped_track(count: int) -> tuple[Job, Job]:
    """It spans 60 x 37 periods for every 10,000 points. The neighbour has the same steps, folded into the canvas."""
    points = np.arange(count)[:, None] * (1.536, 0.947) + 3 * random(count, 2)
    folded = abs(points % 512 - 256)
    track = sc.Stroke(points, 1)
    return lambda: sc.Canvas(256, 256, wrap=True).draw(track).render(engine="cpu"), rendering(sc.Stroke(folded, 1), 256)


def on_prose(question: str, lines: int) -> tuple[Job, Job]:
    def canvas(**paint: Any) -> sc.Canvas:
        return sc.Canvas(768, 17 * lines + 16).draw(text, **paint)

    text = prose(lines)
    asked: dict[str, Job] = {
        "stroke": lambda: canvas(stroke="red", stroke_width=0.5).render(engine="cpu"),
        "distance": lambda: canvas().distance(engine="cpu"),
    }
    return asked[question], lambda: canvas().render(engine="cpu")


def on_page(question: str, count: int) -> tuple[Job, Job]:
    text = page(count)
    canvas = sc.Canvas(1024, 20 * (count // 12) + 32).draw(text)
    return text.bounds if question == "bounds" else lambda: canvas.annotate().box, lambda: canvas.render(engine="cpu")


def minus_a_union(count: int) -> tuple[Job, Job]:
    side = round(10 * count**0.5)
    x, y, u, v = side * random(4, count)
    discs, holes = sc.Circle(x, y, 4), sc.Circle(u, v, 2).union_all()
    return rendering(discs - holes, side), rendering(discs, side, clip=sc.Box(0, 0, 4 * side, 4 * side) - holes)


def in_each_image(question: str, count: int) -> tuple[Job, Job]:
    def job(batch: int) -> Any:
        canvas = sc.Canvas(256, 256, batch=batch).draw(land, stroke="white", stroke_width=1, stroke_align="center")
        if question == "distance":
            return canvas.circle(*256 * random(2, batch, 3), 6).distance(engine="cpu")
        return canvas.annotate().box if question == "box" else canvas.render(engine="cpu")

    land = sc.Polygon(coast(count) / 4)
    return functools.partial(job, 100), functools.partial(job, 1)


def within_an_offset(count: int) -> tuple[Job, Job]:
    dots, zone = sc.Circle(*1024 * random(2, count), 3), sc.Polygon(coast(10_000)).offset(20)
    return rendering(dots & zone), rendering(dots, clip=zone)


def regions(count: int) -> tuple[Job, Job]:
    def job(side: int) -> Any:
        canvas, starts = sc.Canvas(4096, 4096).draw(dots), range(0, 4096, side)
        return [canvas.render(engine="cpu", region=(x, y, x + side, y + side)) for y in starts for x in starts]

    dots = sc.Circle(*4096 * random(2, count), 1.5)
    return functools.partial(job, 256), functools.partial(job, 4096)


def in_rows(question: str, rows: int, count: int) -> tuple[Job, Job]:
    def job(y: Floats) -> Any:
        discs = sc.Circle(12 + 1000 * random(count), y, 5)
        canvas = sc.Canvas(1024, 256).draw(discs.union_all() if question == "union" else discs)
        if question == "labels":
            return canvas.annotate().box
        return canvas.distance(engine="cpu") if question == "distance" else canvas.render(engine="cpu")

    return functools.partial(job, 28.0 + 50 * (np.arange(count) % rows)), functools.partial(
        job, 256 * random(2, count)[1]
    )


def wide_pen(outline: Callable[[int], Floats], count: int) -> tuple[Job, Job]:
    def job(width: float) -> Job:
        return rendering(sc.Polygon(outline(count)), stroke="red", stroke_width=width)

    return job(300), job(4)


# Each job and its neighbour, with its n.
CASES: dict[str, tuple[Case, int]] = {
    "area() of n stroked cubics; their labels": (functools.partial(measured_cubics, "area"), 100),
    "bounds() of the same": (functools.partial(measured_cubics, "bounds"), 100),
    "contours() of the same": (functools.partial(measured_cubics, "contours"), 100),
    "Mitred offsets of the same": (functools.partial(measured_cubics, "miter"), 100),
    "An orbit of n points, 200 to a lap; as separate lines": (orbit, 20_000),
    "A track of n points on a periodic canvas; folded into it": (wrapped_track, 10_000),
    "n lines of stroked text; plain": (functools.partial(on_prose, "stroke"), 600),
    "distance() of n lines of text; their render": (functools.partial(on_prose, "distance"), 60),
    "bounds() of n words; their render": (functools.partial(on_page, "bounds"), 600),
    "Boxes of n words; their render": (functools.partial(on_page, "box"), 600),
    "n discs, each minus a union of n; with clip=": (minus_a_union, 10_000),
    "A stroked coast of n points in 100 images; in one": (functools.partial(in_each_image, "render"), 20_000),
    "Boxes of the same": (functools.partial(in_each_image, "box"), 20_000),
    "Distances of the same, with three discs in each": (functools.partial(in_each_image, "distance"), 20_000),
    "n dots & the offset of a coast; with clip=": (within_an_offset, 1000),
    "n dots as 256 regions; whole": (regions, 10**6),
    "Labels of n discs in five rows; scattered": (functools.partial(in_rows, "labels", 5), 20_000),
    "union_all of n discs in one row; scattered": (functools.partial(in_rows, "union", 1), 20_000),
    "distance() of n discs in five rows; scattered": (functools.partial(in_rows, "distance", 5), 20_000),
    "A coast of n points with a pen wider than itself; a narrow one": (
        functools.partial(wide_pen, lambda n: coast(n, 100)),
        10_000,
    ),
    "An oval of n points, likewise": (
        functools.partial(wide_pen, lambda n: workloads.ring(n, 512, 100) * [1, 0.99]),
        10_000,
    ),
}


def cliffs(share: float = 1) -> None:
    """On one thread of the CPU engine. `share` scales every n."""
    threads, rows = sc.get_num_threads(), []
    sc.set_num_threads(1)
    for name, (case, full) in CASES.items():
        n = max(round(full * share), 10)
        job, neighbour, tenth = (measure(one, BRIEFLY).warm for one in (*case(n), case(n // 10)[0]))
        rows.append(
            [name, f"{n:,}", *map(milliseconds, (job, neighbour)), f"{job / neighbour:.1f}", f"{job / tenth:.1f}"]
        )
    sc.set_num_threads(threads)
    table(["job; its neighbour", "n", "ms", "neighbour", "ratio", "times a tenth of n"], rows)
