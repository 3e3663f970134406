"""Writes some images, then times a large batch. Usage: python demo.py [FOLDER]"""

import argparse
import time
from pathlib import Path

import numpy as np

import sdfcanvas as sc

IMAGES = 10_000
SIDE = 128
INK = "#1d2433"


def booleans() -> sc.Canvas:
    """A circle and a box under each boolean operation (CSG). The stroke follows the result's own boundary."""
    circle, box = sc.Circle(80, 70, 52), sc.Box(124, 110, 92, 84, corner_radius=10, angle=0.2)
    results = {"a | b": circle | box, "a & b": circle & box, "a - b": circle - box, "a ^ b": circle ^ box}
    canvas = sc.Canvas(800, 210, background="white")
    for column, (result, color) in enumerate(zip(results.values(), ["tomato", "gold", "mediumseagreen", "dodgerblue"])):
        canvas.draw(result.translate(200 * column, 0), fill=color, stroke=INK, stroke_width=5)
    return canvas.text(list(results), np.arange(100, 800, 200), 192, 20, align="center", fill=INK)


def strokes_and_text() -> sc.Canvas:
    """Polylines down to a hairline, a dashed path, and text that is stroked or cut out of a box."""
    canvas = sc.Canvas(800, 200, background="white")
    x = np.linspace(20, 240, 100)
    for row, width in enumerate([12, 4, 1, 0.25]):
        canvas.stroke(np.c_[x, 40 + 40 * row + 14 * np.sin(x / 18)], width, cap="round", fill="teal")
    heart = sc.Path("M 0 70 C -125 -17 -50 -103 0 -40 C 50 -103 125 -17 0 70 Z")
    canvas.draw(sc.Stroke(heart, 7, cap="round", dash=[10, 14]).translate(350, 95), fill="deeppink")
    canvas.text("sdfcanvas", 615, 84, 62, align="center", fill="gold", stroke=INK, stroke_align="outside")
    word = sc.Text("text is a shape", 615, 143, 36, align="center", baseline="middle")
    return canvas.draw(sc.Box(615, 143, 310, 60, corner_radius=14) - word, fill="dodgerblue")


def labels() -> sc.Canvas:
    """A scene with its boxes and occlusion drawn over it, and beside it the scene's instance mask."""
    names = ["circle", "box", "star"]
    scene = sc.Canvas(400, 240, background="whitesmoke")
    scene.circle(105, 125, 70, fill="tomato", label=0)
    scene.box(200, 135, 130, 80, angle=0.4, fill="gold", label=1)
    scene.star(300, 130, 85, 38, fill="mediumseagreen", label=2)
    found = scene.annotate()

    x0, y0, x1, y1 = found.box.T
    captions = [f"{names[label]}\n{hidden:.0%} hidden" for label, hidden in zip(found.label, found.occlusion)]
    scene.draw(sc.Box.from_corners(x0, y0, x1, y1), stroke=INK).text(captions, x0, y1 + 14, 12, fill=INK)
    palette = np.array([(0, 0, 0), (68, 1, 84), (33, 145, 140), (253, 231, 37)], np.uint8)
    return sc.Canvas.from_array(np.hstack([scene.render(channels="rgb"), palette[found.instances]]))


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


def time_a_batch() -> sc.Canvas:
    """Prints the speed, and returns a sheet of the first images."""
    for run in ("first run", "second run"):
        start = time.perf_counter()
        images = random_circles(IMAGES).render()
        rate = IMAGES / (time.perf_counter() - start)
        print(f"{IMAGES:,} images of {SIDE}x{SIDE}, {run}: {rate:,.0f} images a second")
        rows = np.pad(images[:32], [(0, 0), (2, 2), (2, 2), (0, 0)]).reshape(4, 8, SIDE + 4, SIDE + 4, 4)
        del images  # The second run reuses its memory, as a training loop would.
    return sc.Canvas.from_array(np.vstack([np.hstack(list(row)) for row in rows]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("out"))
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)

    engine = sc.engine_info("auto")
    print(f'engine="auto" renders large jobs on the {engine.kind.upper()}: {engine.name} ({engine.backend})')
    canvases = {
        "showcase.png": showcase(),
        "booleans.png": booleans(),
        "strokes_and_text.png": strokes_and_text(),
        "labels.png": labels(),
        "batch.png": time_a_batch(),
    }
    for name, canvas in canvases.items():
        canvas.save(folder / name)
    print(f"Wrote {', '.join(canvases)} to {folder}")


if __name__ == "__main__":
    main()
