"""SVG path data as polylines for shapely. Only M, L, C, Z and circular A are read, in capitals."""

import re

import numpy as np
from workloads import Floats

ALONG = np.linspace(0, 1, 1025)[1:, None]


def cubic(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    t, s = ALONG, 1 - ALONG
    return s**3 * a + 3 * s**2 * t * b + 3 * s * t**2 * c + t**3 * d


def arc(start: Floats, end: Floats, radius: float, large: bool, clockwise: bool) -> Floats:
    first, chord = complex(*start), complex(*(end - start))
    short = 2 * np.arcsin(min(1, abs(chord) / (2 * radius)))
    angle = (2 * np.pi - short if large else short) * (1 if clockwise else -1)
    points = first + chord * np.expm1(1j * angle * ALONG) / np.expm1(1j * angle)
    return np.c_[points.real, points.imag]


def polylines(data: str) -> list[Floats]:
    lines: list[list[Floats]] = []
    for command, text in re.findall(r"([A-Za-z])([^A-Za-z]*)", data):
        numbers = np.array(text.split(), float)
        if command == "M":
            lines.append([numbers])
        elif command == "L":
            lines[-1].extend(numbers.reshape(-1, 2))
        elif command == "C":
            lines[-1].extend(cubic(lines[-1][-1], *numbers.reshape(3, 2)))
        elif command == "A" and numbers[0] == numbers[1]:
            lines[-1].extend(arc(lines[-1][-1], numbers[5:], numbers[0], bool(numbers[3]), bool(numbers[4])))
        elif command == "Z":
            lines[-1].append(lines[-1][0])
        else:
            raise ValueError(f"cannot read {command}{text}")
    return [np.array(line) for line in lines]
