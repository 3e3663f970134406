"""The kinds of shape that datasets draw. Each just fits in the disc of its radius."""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi, sin, sqrt
from typing import Any

from sdfcanvas._native import Box, Circle, Ellipse, Path, Polygon, RegularPolygon, Shape, Star
from sdfcanvas.datasets._base import checks
from sdfcanvas.datasets._base.random import Floats


@dataclass(frozen=True)
class Kind:
    area: float
    """At radius 1."""
    make: Callable[[Floats, Floats, Floats, Floats], Shape]
    """From x, y, radius and angle."""


def regular(sides: int) -> Kind:
    return Kind(sides / 2 * sin(2 * pi / sides), lambda x, y, r, angle: RegularPolygon(x, y, r, sides, angle=angle))


def box(width: float, height: float) -> Kind:
    return Kind(width * height, lambda x, y, r, angle: Box(x, y, width * r, height * r, angle=angle))


def placed(unit: Shape, area: float) -> Kind:
    return Kind(area, lambda x, y, r, angle: unit.scale(r).rotate(angle).translate(x, y))


def heart() -> Kind:
    """A unit square on its corner, with half a disc on each upper side."""
    tip = sqrt(0.5)
    return placed(Path(f"M0 {tip}L{-tip} 0A.5 .5 0 0 1 0 {-tip}A.5 .5 0 0 1 {tip} 0Z"), 1 + pi / 4)


def cross() -> Kind:
    """Five squares."""
    corners = [corner * 1j**turn / sqrt(10) for turn in range(4) for corner in (3 - 1j, 3 + 1j, 1 + 1j)]
    return placed(Polygon([(corner.real, corner.imag) for corner in corners]), 2.0)


KINDS = {
    "circle": Kind(pi, lambda x, y, r, _: Circle(x, y, r)),
    "square": box(sqrt(2), sqrt(2)),
    "rectangle": box(4 / sqrt(5), 2 / sqrt(5)),
    "ellipse": Kind(pi / 2, lambda x, y, r, angle: Ellipse(x, y, r, r / 2, angle=angle)),
    "triangle": regular(3),
    "pentagon": regular(5),
    "hexagon": regular(6),
    "star": Kind(2.5 * sin(pi / 5), lambda x, y, r, angle: Star(x, y, r, r / 2, angle=angle)),
    "heart": heart(),
    "cross": cross(),
    "ring": Kind(0.75 * pi, lambda x, y, r, _: Circle(x, y, r) - Circle(x, y, r / 2)),
}


def checked_kinds(kinds: Any) -> tuple[str, ...]:
    chosen = [checks.choice("kinds", kind, KINDS) for kind in checks.distinct_texts("kinds", kinds)]
    return checks.distinct_texts("kinds", chosen)


def check_fit(radius: float, size: tuple[int, int]) -> None:
    if radius > min(size) / 2:
        raise ValueError(f"radius must be at most {min(size) / 2:g}, half the image's shorter side, not {radius:g}")
