"""Scenes that use many features at once."""

import numpy as np

import sdfcanvas as sc


def busy(width=75, height=50, batch=3, seed=0, **options):
    rng = np.random.default_rng(seed)
    dims = (batch, 4)
    x, y, size, turn = (
        rng.uniform(0, width, dims),
        rng.uniform(0, height, dims),
        rng.uniform(3, 18, dims),
        rng.random(dims),
    )
    canvas = sc.Canvas(width, height, batch=batch, **options)
    canvas.circle(x, y, size, fill=rng.random((*dims, 4)), stroke="navy", stroke_width=turn * 3)
    canvas.box(y, x / 2, size * 2, size, angle=turn * 6, corner_radius=turn * 4, fill=rng.random((*dims, 3)), z=-turn)
    canvas.draw(sc.Star(x, height - y, size, size / 2) - sc.Circle(x, height - y, size / 3), fill="#fc08", stroke="red")
    canvas.ellipse(
        width - x, y, size, 3, angle=turn, fill=sc.LinearGradient(0, 0, width, 0, ["red", "#00f8"]), blend="multiply"
    )
    return canvas.circle(x, y / 2, 4, feather=turn * 3, fill="white", label=None)


def labelled(width=75, height=51, batch=4):
    """Objects, groups, things that only hide them, and an unseen draw. Image 1 is empty."""
    rng, canvas = np.random.default_rng(0), sc.Canvas(width, height, batch=batch)
    image = np.delete(np.arange(batch), 1).repeat(3)
    x, y, label = (
        rng.uniform(0, width, len(image)),
        rng.uniform(0, height, len(image)),
        rng.integers(9, size=len(image)),
    )
    canvas.draw(sc.Star(x, y, height / 3, height / 6) - sc.Circle(x, y, 3), image=image, label=label, key=label * 7)
    canvas.circle(x - 9, y, 4, image=image, group=label % 2, label=label + 1)
    return canvas.circle(x + 9, y, 6, image=image, label=-1).box(x, y, 9, 9, image=image, label=None)
