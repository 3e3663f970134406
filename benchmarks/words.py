"""100,000 words of 8 letters, each on its own image of 128 x 32, beside Pillow on as many cores."""

import functools
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.shared_memory import SharedMemory
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from timing import measure, milliseconds, table

import sdfcanvas as sc

WIDTH, HEIGHT, SIZE, LEFT, BASELINE = 128, 32, 20, 4, 23
FONT = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"
LATIN, ARABIC = "abcdefghijklmnopqrstuvwxyz", "بتثجحخسشصضطظعغفقكلمنهي"


def random_words(count: int, letters: str = LATIN) -> list[str]:
    return ["".join(word) for word in np.random.default_rng(0).choice(list(letters), (count, 8))]


def ours(
    words: list[str], engine: str, size: Any = SIZE, angle: Any = 0, stretch: Any = None, **paint: Any
) -> NDArray[np.uint8]:
    text = sc.Text(words, LEFT, BASELINE, size, font=FONT, angle=angle)
    canvas = sc.Canvas(WIDTH, HEIGHT, batch=len(words), background="white")
    canvas.draw(text if stretch is None else text.scale(stretch, 1), **paint)
    return canvas.render(channels="gray", engine=engine)


def variants(count: int = 10_000) -> dict[str, Callable[[str], NDArray[np.uint8]]]:
    """Plain words and their neighbours. Each job takes an engine."""
    plain, rng = random_words(count), np.random.default_rng(1)
    cases: dict[str, tuple[list[str], dict[str, Any]]] = {
        "plain": (plain, {}),
        "any size and angle": (plain, {"size": rng.uniform(12, 24, count), "angle": rng.normal(0, 0.05, count)}),
        "capitals": ([word.upper() for word in plain], {}),
        "Arabic, whose letters join": (random_words(count, ARABIC), {}),
        "stretched": (plain, {"stretch": rng.uniform(0.7, 1.3, count)}),
        "clipped": (plain, {"clip": sc.Box(48, 17, 80, 12, angle=rng.normal(0, 0.1, count))}),
        "blur=1": (plain, {"blur": 1}),
        "stroked": (plain, {"fill": "white", "stroke": "black"}),
    }
    return {name: functools.partial(ours, texts, **options) for name, (texts, options) in cases.items()}


@functools.cache
def pillow_font(size: int = SIZE) -> ImageFont.FreeTypeFont:
    # The basic layout kerns too, and is quicker than Raqm.
    return ImageFont.truetype(FONT, size, layout_engine=ImageFont.Layout.BASIC)


def pillow_word(word: str, scale: int = 1) -> NDArray[np.uint8]:
    image = Image.new("L", (WIDTH * scale, HEIGHT * scale), 255)
    ImageDraw.Draw(image).text((LEFT * scale, BASELINE * scale), word, 0, pillow_font(SIZE * scale), "ls")
    return np.asarray(image)


def pillow_share(name: str, first: int, words: list[str]) -> None:
    """Writes into shared memory, so that no pixels are pickled."""
    memory = SharedMemory(name)
    images = np.ndarray((len(words), HEIGHT, WIDTH), np.uint8, memory.buf, first * HEIGHT * WIDTH)
    for image, word in zip(images, words):
        image[:] = pillow_word(word)
    del images, image
    memory.close()


def pillow_seconds(words: list[str]) -> float:
    """With a warm process for each of our threads."""
    memory, cores = SharedMemory(create=True, size=len(words) * HEIGHT * WIDTH), sc.get_num_threads()
    starts = range(0, len(words), 250)
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        share = functools.partial(pillow_share, memory.name)
        seconds = measure(lambda: list(pool.map(share, starts, [words[start : start + 250] for start in starts]))).warm
    memory.close()
    memory.unlink()
    return seconds


def difference(word: str, image: NDArray[np.uint8]) -> float:
    """From FreeType at 64 times the size, averaged. That is good to about 0.03, as its glyphs start on whole pixels."""
    fine = pillow_word(word, 64).reshape(HEIGHT, 64, WIDTH, 64).mean((1, 3))
    return float(np.abs(image - fine).max() / 255)


def words(count: int = 100_000) -> None:
    given = random_words(count)
    engines = ["cpu", *(["gpu"] if sc.engine_info().kind == "gpu" else [])]
    peer = pillow_seconds(given)
    rows = [["Pillow", milliseconds(peer), "", "1.00", f"{difference(given[0], pillow_word(given[0])):.2f}"]]
    for engine in engines:
        timing = measure(functools.partial(ours, given, engine))
        times = [milliseconds(timing.warm), milliseconds(timing.first)]
        rows.append(
            [
                f"sdfcanvas {engine}",
                *times,
                f"{peer / timing.warm:.1f}",
                f"{difference(given[0], timing.result[0]):.2f}",
            ]
        )
    table([f"{count:,} words on {sc.get_num_threads()} cores", "ms", "first call", "speed", "from fine FreeType"], rows)

    seconds = {
        name: [measure(functools.partial(job, engine), 0).warm for engine in engines]
        for name, job in variants(count // 10).items()
    }
    rows = [
        [name, *(f"{milliseconds(own)} ({own / plain:.1f} times)" for own, plain in zip(times, seconds["plain"]))]
        for name, times in seconds.items()
    ]
    table([f"{count // 10:,} words", *(f"{engine}, ms" for engine in engines)], rows)
