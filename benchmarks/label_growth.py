"""What ten times the input costs for labels, seamless pictures and chains of smooth unions."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import ours
import shapely
import truth
import workloads
from geometry_growth import WINDOW, times
from ours import engines
from timing import BRIEFLY, measure, table
from workloads import DISC, Floats, Shapes

import sdfcanvas as sc

# The chain's discs: their radius, the distance between their centres, and the radius of each smooth union.
RADIUS, SPACING, SMOOTHING = 8, 12, 10
# A join depends on so few discs near it that a chain of this many stands for any longer one.
LINKS = 6


@dataclass
class Job:
    run: Callable[[str], Any]
    """Takes the engine."""
    error: Callable[[Any], float]
    unit: str = ""


def diagonals(count: int, span: int) -> Job:
    """They start along `span` pixels of the top, drop 256, and never touch."""
    x, width = np.linspace(0, span, count), 0.2 * span / count
    lines = shapely.buffer(shapely.linestrings(x[:, None] + [0, 256], [0, 256]), width / 2, cap_style="flat")
    expected = shapely.area(shapely.clip_by_rect(lines, 0, 0, span + 256, 256))

    def run(engine: str) -> Floats:
        return sc.Canvas(span + 256, 256).line(x, 0, x + 256, 256, width).annotate(engine=engine).area

    return Job(run, lambda areas: float(np.abs(areas - expected).max()), "px²")


def first_polygon(text: str, side: int) -> Any:
    """From a YOLO label file."""
    return shapely.Polygon(np.array(text.partition("\n")[0].split()[1:], float).reshape(-1, 2) * side)


def box_under_dots(count: int) -> Job:
    """The dots hide an eighth of the box. Its polygon has bridges, so it is compared at random points."""
    side, radius, rng = round(10 * count**0.5), 2, np.random.default_rng(0)
    centres, probes = rng.uniform(0, side, (count, 2)), rng.uniform(0, side, (50_000, 2))
    expected = np.abs(probes - side / 2).max(1) < side / 2 - 1
    expected[shapely.STRtree(shapely.points(centres)).query(shapely.points(probes), "dwithin", radius)[0]] = False

    def run(engine: str) -> str:
        canvas = sc.Canvas(side, side).box(side / 2, side / 2, side - 2, side - 2)
        return (
            canvas.circle(centres[:, 0], centres[:, 1], radius, label=1).annotate(engine=engine).to_yolo("segment")[0]
        )

    def error(text: str) -> float:
        shapely.prepare(polygon := first_polygon(text, side))
        found = shapely.contains_xy(polygon, probes)
        return float(1 - (found & expected).sum() / (found | expected).sum())

    return Job(run, error, "(1 - IoU)")


def oriented_box(count: int) -> Job:
    """The vertices lie on a turned ellipse, so all are on the hull, and the smallest rectangle is the ellipse's."""
    side, a, b = 1024, 400, 200
    turned = (workloads.ring(count, 0, 1) @ [a, 1j * b]) * np.exp(0.4j)
    points = side / 2 + np.c_[turned.real, turned.imag]

    def run(engine: str) -> str:
        return sc.Canvas(side, side).polygon(points).annotate(engine=engine).to_yolo("obb")[0]

    def error(text: str) -> float:
        """How far a vertex lies outside the rectangle, or its sides lie too far out on average."""
        found = first_polygon(text, side)
        return float(
            max(shapely.distance(found, shapely.points(points)).max(), abs(found.area - 4 * a * b) / found.length)
        )

    return Job(run, error, "px")


def scene_average(discs: Shapes, corner: int) -> Floats:
    """The red channel of a square on the diagonal. Discs are composited at each point of a Fibonacci lattice."""
    row, k, middle = discs[0, :], np.arange(4181), corner + WINDOW / 2
    columns, rows = np.meshgrid(*[corner + np.arange(WINDOW)] * 2)
    x, y = columns[..., None] + (k + 0.5) / len(k), rows[..., None] + (k * 2584 % len(k) + 0.5) / len(k)
    red = np.zeros(x.shape)
    for i in np.flatnonzero(np.maximum(abs(row.x - middle), abs(row.y - middle)) < WINDOW / 2 + row.a):
        inside = (x - row.x[i]) ** 2 + (y - row.y[i]) ** 2 < row.a[i] ** 2
        red += inside * (row.color[i, 3] / 255) * (row.color[i, 0] / 255 - red)
    return np.asarray(red.mean(-1))


def translucent_discs(count: int, radii: tuple[float, float], pixels_each: float) -> Job:
    discs = workloads.scatter(round((count * pixels_each) ** 0.5), np.full((1, count), DISC), radii, alpha=77)
    corner = discs.size // 2
    expected, window = scene_average(discs, corner), slice(corner, corner + WINDOW)
    return Job(
        lambda engine: ours.discs(discs).render(seamless=True, engine=engine),
        lambda pixels: float(np.abs(pixels[0, window, window, 0] / 255 - expected).max()),
    )


@functools.cache
def short_chain() -> Any:
    """From the origin along x. Each step's vertices lie on the normals of the segment between its end centres."""
    chain, cap = truth.disc(0, 0, RADIUS, 128), -1j * np.exp(1j * np.linspace(0, np.pi, 256, endpoint=False))
    for length in range(SPACING, LINKS * SPACING, SPACING):
        along = np.arange(0, length, 0.125)
        starts = np.r_[along, np.full(len(cap), length), length - along, np.zeros(len(cap))] + 0j
        normals = np.r_[np.full(len(along), -1j), cap, np.full(len(along), 1j), -cap]
        operands = truth.from_region(chain), truth.from_disc(length, RADIUS)
        chain = truth.smooth_union(*operands, SMOOTHING, starts, starts + (RADIUS + SMOOTHING) * normals)
    return chain


def smooth_chain(count: int) -> Job:
    """One row of discs. The checked square is on the upper edge, half way along, and spans the join before a disc."""
    margin, links_after = 16, 2
    x, disc = margin + SPACING * np.arange(count), LINKS - 1 - links_after
    expected = truth.areas(short_chain(), SPACING, (disc - 1) * SPACING, -margin)
    right = x[min(max(count // 2, disc), count - 1 - links_after)]

    def run(engine: str) -> Any:
        discs: list[sc.Shape] = [sc.Circle(centre, margin, RADIUS) for centre in x.tolist()]
        chain = functools.reduce(lambda a, b: a.smooth_union(b, SMOOTHING), discs)
        return sc.Canvas(int(x[-1]) + margin, 2 * margin).draw(chain).render(channels="alpha", engine=engine)

    return Job(run, lambda pixels: float(np.abs(pixels[:SPACING, right - SPACING : right] / 255 - expected).max()))


# Each job with its n. The canvas grows with the job, at the same density, unless the name says that it is fixed.
JOBS: dict[str, tuple[Callable[[int], Job], int]] = {
    "annotate().area of diagonals: lines and canvas width": (lambda n: diagonals(n, n), 1000),
    "annotate().area of diagonals: lines, on a fixed canvas": (lambda n: diagonals(n, 1000), 1000),
    "YOLO polygons of a box under dots: dots and canvas area": (box_under_dots, 2000),
    "YOLO obb of a polygon: vertices, on a fixed ellipse": (oriented_box, 10_000),
    "seamless translucent dots, 1 deep: dots and canvas area": (lambda n: translucent_discs(n, (1, 4), 21), 20_000),
    "seamless translucent discs, 20 deep: discs and canvas area": (lambda n: translucent_discs(n, (4, 24), 36), 2000),
    "chain of smooth unions: discs and canvas width": (smooth_chain, 100),
}


def label_growth(share: float = 1) -> None:
    """`share` scales every n."""
    rows = []
    for name, (make, full) in JOBS.items():
        n = max(round(full * share), LINKS)
        jobs = make(n), make(10 * n)
        for engine in engines():
            small, large = (measure(functools.partial(job.run, engine), BRIEFLY) for job in jobs)
            error = np.max([job.error(timing.result) for job, timing in zip(jobs, (small, large))])
            outcome = f"{large.warm / small.warm:.1f}", f"{error:.2g} {jobs[0].unit}"
            rows.append([f"{name}, {engine}", f"{n:,}", *times(small), *times(large), *outcome])
    table(["job: what grows", "n", "ms at n", "first call", "ms at 10n", "first call", "ratio", "largest error"], rows)
