"""Writes some pictures, then times a large batch on the GPU. Usage: python demo.py [FOLDER]"""

import argparse
import time
from pathlib import Path

import numpy as np

import sdfcanvas as sc

IMAGES_ON_HARDWARE = 10_000
IMAGES_ON_SOFTWARE = 500
SIDE = 128


def booleans() -> sc.Canvas:
    """A circle and a box under each boolean operation. The stroke follows the result's own boundary."""
    circle, box = sc.Circle(80, 80, 52), sc.Box(124, 120, 92, 84, corner_radius=10, angle=0.2)
    results = [circle | box, circle & box, circle - box, circle ^ box]
    canvas = sc.Canvas(800, 200, background="white")
    for column, (result, color) in enumerate(zip(results, ["tomato", "gold", "mediumseagreen", "dodgerblue"])):
        canvas.draw(result.translate(200 * column, 0), fill=color, stroke="#1d2433", stroke_width=5)
    return canvas


def showcase() -> sc.Canvas:
    """A gear, a blob with contour lines, a glowing star and a sunflower."""
    canvas = sc.Canvas(800, 200, background="#141a29")

    teeth = sc.Box(100, 100, 156, 22, corner_radius=4, angle=np.arange(6) * np.pi / 6).union_all()
    gear = (sc.Circle(100, 100, 62) | teeth) - sc.RegularPolygon(100, 100, 28, 6)
    canvas.draw(gear, fill=sc.LinearGradient(30, 30, 170, 170, ["gold", "tomato"]), stroke="white", stroke_width=2)

    blob = sc.Circle(276, 80, 36).smooth_union(sc.Box(324, 124, 54, 54, corner_radius=8, angle=0.4), 28)
    canvas.draw(blob, fill=sc.DistanceGradient([-30, 0], ["white", "dodgerblue"]))
    canvas.draw(blob.offset([8, 16, 24]).outline(1.5), fill="dodgerblue", opacity=[0.9, 0.6, 0.3])

    star = sc.Star(500, 106, 72, 32)
    canvas.draw(star, fill="deeppink", feather=10)
    canvas.draw(star, fill="#141a29", stroke="mistyrose", stroke_width=3)

    seed = np.arange(1, 400)
    angle, reach = seed * np.pi * (3 - np.sqrt(5)), 4.1 * np.sqrt(seed)
    colors = sc.RadialGradient(700, 100, 84, ["gold", "mediumspringgreen", "deepskyblue"])
    return canvas.circle(700 + reach * np.cos(angle), 100 + reach * np.sin(angle), 0.6 + reach / 32, fill=colors)


def random_circles(images: int) -> sc.Canvas:
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, SIDE, (2, images, 8))
    batch = sc.Canvas(SIDE, SIDE, background="black", batch=images)
    return batch.circle(x, y, rng.uniform(4, 24, x.shape), fill=rng.random((images, 8, 3)))


def time_a_batch(engine: sc.EngineInfo, folder: Path) -> None:
    count = IMAGES_ON_SOFTWARE if engine.software else IMAGES_ON_HARDWARE
    random_circles(1).render(engine=engine.engine)  # Compiles the shaders.
    for run in ("first run", "second run"):
        start = time.perf_counter()
        images = random_circles(count).render(engine=engine.engine)
        rate = count / (time.perf_counter() - start)
        print(f"{count:,} images of {SIDE}x{SIDE}, {run}: {rate:,.0f} images a second")
        rows = np.pad(images[:32], [(0, 0), (2, 2), (2, 2), (0, 0)]).reshape(4, 8, SIDE + 4, SIDE + 4, 4)
        del images  # The second run reuses its memory, as a training loop would.
    sc.Canvas.from_array(np.vstack([np.hstack(list(row)) for row in rows])).save(folder / "batch.png", engine="cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("out"))
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)

    engine = sc.engine_info("gpu" if sc.adapters() else "cpu")
    if engine.kind == "cpu":
        print(f"No GPU adapter was found, so this is the {engine.name} ({engine.backend}).")
    else:
        print(f"Adapter: {engine.name} ({engine.backend})")
    if engine.software:
        print('This is a software adapter, so the batch is smaller. Here, engine="auto" picks the faster CPU engine.')

    booleans().save(folder / "booleans.png", engine=engine.engine)
    showcase().save(folder / "showcase.png", engine=engine.engine)
    time_a_batch(engine, folder)
    print(f"Wrote booleans.png, showcase.png and batch.png to {folder}")


if __name__ == "__main__":
    main()
