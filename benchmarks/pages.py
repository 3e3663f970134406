"""Two jobs of very many small things: a page of words with their boxes, and ten million dots that add up."""

import functools
from typing import Any

import cliffs
import lettering
import numpy as np
from kind_scenes import HOST_THREADS
from ours import engines
from PIL import Image, ImageDraw, ImageFont
from timing import compare, measure, milliseconds, table

import sdfcanvas as sc

SIZE, COLUMNS = 16, 12
# Pixels from one word to the next, along a line and down the page.
PITCH = 84, 20


def page(count: int = 600) -> None:
    """On one thread. The error is that of the boxes in pixels, against the font's outlines."""
    words, (rows, columns) = cliffs.words(count), np.divmod(np.arange(count), COLUMNS)
    # Without "f", whose ligatures the truth would have to find.
    words, x, y = [word.replace("f", "t") for word in words], 48 + PITCH[0] * columns, 16 + PITCH[1] * rows
    shape, font = (1024, int(y.max()) + 16), ImageFont.truetype(lettering.FONT, SIZE)
    expected = SIZE * np.array([lettering.region(word).bounds for word in words]) + np.c_[x, y, x, y]

    def ours() -> Any:
        canvas = sc.Canvas(*shape, background="white").text(words, x, y, SIZE, align="center", baseline="middle")
        return canvas.render(channels="gray", engine="cpu"), canvas.annotate().box

    def with_pillow() -> Any:
        image, places = Image.new("L", shape, 255), list(zip(zip(x.tolist(), y.tolist()), words))
        pen = ImageDraw.Draw(image)
        for place, word in places:
            pen.text(place, word, 0, font, "mm")
        return np.asarray(image), np.array([pen.textbbox(place, word, font, "mm") for place, word in places])

    threads = sc.get_num_threads()
    sc.set_num_threads(1)
    contenders = {"sdfcanvas cpu": ours, "Pillow": with_pillow}
    compare(f"{count} words with their boxes", contenders, lambda found: float(abs(found[1] - expected).max()))
    sc.set_num_threads(threads)


def added_dots(count: int = 10**7) -> None:
    """With two host threads. The error is that of the sum of all pixels, as a share of the dots' area."""

    def job(engine: str) -> Any:
        canvas = sc.Canvas(2048, 2048, background="black").circle(x, y, 0.5, fill="white", opacity=0.1, blend="add")
        return canvas.render(dtype=np.float32, channels="gray", engine=engine)

    (x, y), threads, rows = 1 + 2046 * cliffs.random(2, count), sc.get_num_threads(), []
    sc.set_num_threads(HOST_THREADS)
    for engine in engines():
        timing = measure(functools.partial(job, engine))
        error = abs(timing.result.sum(dtype=float) / (0.1 * count * np.pi / 4) - 1)
        rows.append([engine, milliseconds(timing.warm), milliseconds(timing.first), f"{error:.1g}"])
    sc.set_num_threads(threads)
    table([f"{count:,} added dots of radius 0.5", "ms", "first call", "error"], rows)
