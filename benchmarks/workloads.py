"""The parameters of each job, which every contender starts from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
DISC, BOX, ELLIPSE, HEART = range(4)
HEART_PATH = "M0 1C-1.6 -0.1 -0.8 -1.3 0 -0.45C0.8 -1.3 1.6 -0.1 0 1Z"
HEART_CURVES = np.array([[0, 1], [-1.6, -0.1], [-0.8, -1.3], [0, -0.45], [0.8, -1.3], [1.6, -0.1], [0, 1]])


@dataclass
class Shapes:
    """Images of `size` x `size`, with a row of shapes for each. `a` and `b` are half sizes."""

    size: int
    kind: NDArray[np.int64]
    x: Floats
    y: Floats
    a: Floats
    b: Floats
    angle: Floats
    color: NDArray[np.uint8]
    gray: bool = False

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, index: slice | tuple[slice | int, ...]) -> "Shapes":
        rows = {name: value[index] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return Shapes(**{**vars(self), **rows})


def scatter(size: int, kind: NDArray[np.int64], half_sizes: tuple[float, float], alpha: int = 255) -> Shapes:
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, size, (2, *kind.shape))
    a, b = rng.uniform(*half_sizes, (2, *kind.shape))
    color = rng.integers(0, 256, (*kind.shape, 4), np.uint8)
    color[..., 3] = alpha
    return Shapes(size, kind, x, y, a, b, rng.uniform(0, np.pi, kind.shape), color)


def batch(images: int = 10_000) -> Shapes:
    return scatter(128, np.tile([DISC] * 4 + [BOX] * 4, (images, 1)), (4, 24))


def dots(count: int = 200_000, size: int = 2048) -> Shapes:
    return scatter(size, np.full((1, count), DISC), (1, 4), alpha=77)


def single() -> Shapes:
    return scatter(256, np.array([[DISC, BOX] * 5]), (8, 48))


def sprites(images: int = 100_000) -> Shapes:
    shapes = scatter(32, (np.arange(images) % 3 + BOX)[:, None], (6, 14))
    shapes.size, shapes.x, shapes.y, shapes.gray = 64, shapes.x + 16, shapes.y + 16, True
    shapes.b = np.where(shapes.kind == ELLIPSE, shapes.a / 2, shapes.a)
    shapes.color[:] = 255
    return shapes


def leaves() -> Shapes:
    """Radii from 3 to 120 px, with a density in proportion to their inverse cube."""
    shapes = scatter(512, np.full((1, 5000), DISC), (120**-2, 3**-2))
    shapes.a = shapes.a**-0.5
    return shapes


def smooth_track(count: int = 10**6) -> Floats:
    """A curve on 1024 x 1024 that crosses itself many times. More points only sample it more finely."""
    t = np.linspace(0, 1, count)
    return 512 + np.c_[400 * np.sin(61 * t) + 80 * np.sin(313 * t), 400 * np.cos(47 * t) + 80 * np.sin(251 * t)]


def random_walk(count: int = 10**6) -> Floats:
    """From the middle of 1024 x 1024. It is reflected at the borders, so that every step is drawn."""
    free = 512 + np.random.default_rng(0).normal(0, 0.4, (count, 2)).cumsum(0)
    return 1024 - np.abs(free % 2048 - 1024)


def ring(count: int, centre: float, radius: float | Floats) -> Floats:
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return centre + np.c_[radius * np.cos(turns), radius * np.sin(turns)]


def pupil() -> tuple[Floats, float, tuple[float, float, float], Floats]:
    """The centres and radius of 18 hexagons; the disc and the struts (x0, y0, x1, y1, width) taken from them."""
    cells = [(q, r) for q in range(-2, 3) for r in range(-2, 3) if 0 < max(abs(q), abs(r), abs(q + r)) <= 2]
    centres = 512 + 192 * np.array([(q + r / 2, r * 3**0.5 / 2) for q, r in cells])
    struts = np.array(
        [(512, 512, 512 + 600 * np.cos(a), 512 + 600 * np.sin(a), 0.7) for a in np.radians([80, 200, 320])]
    )
    return centres, 109.0, (512.0, 512.0, 120.0), struts


# (disc | box) - disc: x, y and radius; x, y, width, height and angle; x, y and radius.
FIELD = (200.0, 250.0, 120.0), (320.0, 260.0, 220.0, 140.0, 0.3), (260.0, 230.0, 70.0)
