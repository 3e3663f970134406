"""Paths of lines, cubics and arcs, as SVG data and as the region that a pen sweeps along them.

Points are complex numbers. Nothing here calls sdfcanvas.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from support.truth import reference as ref


class Curve(NamedTuple):
    at: Callable
    """From parameters in 0 to 1 to the points, the velocities and the accelerations."""
    command: str = ""

    def part(self, start, stop):
        return Curve(lambda t: self.at(start + (stop - start) * t))

    def end(self, t):
        """The point and the heading at 0 or 1. A curve whose velocity vanishes there has the heading of its limit."""
        return self.at(float(t))[0], np.angle(self.at(np.clip(t, 1e-9, 1 - 1e-9))[1])


def text(*points):
    return " ".join(f"{float(point.real)!r} {float(point.imag)!r}" for point in points)


def line(a, b):
    return Curve(lambda t: (a + (b - a) * t, b - a + 0 * t, 0 * t), "L" + text(b))


def cubic(*controls):
    def at(t):
        row, found = controls, []
        for factor in (1, 3, 6):
            points = row
            while len(points) > 1:
                points = [a * (1 - t) + b * t for a, b in itertools.pairwise(points)]
            found.append(factor * points[0])
            row = np.diff(row)
        return found

    return Curve(at, "C" + text(*controls[1:]))


def quadratic(a, b, c):
    return Curve(cubic(a, a + (b - a) * 2 / 3, c + (b - c) * 2 / 3, c).at, "Q" + text(b, c))


def arc(first, rx, ry, angle, start, sweep):
    """Part of an ellipse that is turned by `angle`, from the point `first`, where its own angle is `start`."""

    def spoke(turn):
        return (rx * np.cos(turn) + 1j * ry * np.sin(turn)) * np.exp(1j * angle)

    def at(t):
        turn = start + sweep * t
        return first - spoke(start) + spoke(turn), sweep * spoke(turn + np.pi / 2), -(sweep**2) * spoke(turn)

    return Curve(at, f"A{rx} {ry} {np.degrees(angle)} {int(abs(sweep) > np.pi)} {int(sweep > 0)} {text(at(1.0)[0])}")


def data(path, closed=False):
    return "M" + text(path[0].end(0)[0]) + "".join(curve.command for curve in path) + "Z" * closed


def stroke(path, width, cap="butt", join="round", closed=False, miter_limit=4, dash=None, dash_offset=0):
    """SVG's stroke: all that the normals sweep out, a join outside each corner, and caps."""
    first, last = path[0].end(0)[0], path[-1].end(1)[0]
    path = [*path, line(last, first)] if closed and abs(last - first) > ref.GRID else path
    is_loop, parts = closed and dash is None, []
    for run in [path] if dash is None else dashes(path, dash, dash_offset, closed):
        parts += [swept(curve, width / 2) for curve in run]
        for one, following in itertools.pairwise([*run, run[0]] if is_loop else run):
            (corner, before), (_, after) = one.end(1), following.end(0)
            parts.append(ref.line_join((corner.real, corner.imag), before, after, width, join, miter_limit))
        for curve, t in [] if is_loop else [(run[0], 0), (run[-1], 1)]:
            end, heading = curve.end(t)
            parts.append(ref.line_cap((end.real, end.imag), heading + np.pi * (1 - t), width, cap))
    return ref.union(parts)


def swept(curve, reach):
    """The points that lie on a normal of the curve, within `reach` of its foot."""

    def frame(t):
        """The points, the unit normals and the curvatures."""
        _, velocity, acceleration = curve.at(np.clip(t, 1e-9, 1 - 1e-9))
        return curve.at(t)[0], 1j * velocity / abs(velocity), (acceleration / velocity).imag / abs(velocity)

    def borders(t):
        """The two parallels, and on each side the centres of curvature within reach, where the normals fold over."""
        point, normal, curvature = frame(t)
        folds = [side / np.maximum(1, side * curvature * reach) for side in (1, -1)]
        return np.array([point + normal * reach * share for share in (1, -1, *folds)])

    t = parameters(borders)
    (left, right, left_fold, right_fold), (feet, normals, _) = borders(t), frame(t)

    def is_on_a_normal(point):
        seen = (point - feet) / normals
        before = np.flatnonzero(np.diff(seen.imag > 0))
        share = seen.imag[before] / (seen.imag[before] - seen.imag[before + 1])
        return (abs(seen.real[before] * (1 - share) + seen.real[before + 1] * share) <= reach).any()

    lines = [np.r_[left_fold, right_fold[::-1], left_fold[0]]]
    for parallel, fold in [(left, left_fold), (right, right_fold)]:
        if (parallel != fold).any():
            lines.append(np.r_[fold[0], parallel, fold[-1]])
    return ref.faces_where(lambda points: np.array([is_on_a_normal(point) for point in points], bool), lines)


def parameters(lines):
    """Values from 0 to 1, so close that the chords of each of the lines stay within the references' tolerance."""
    t = np.linspace(0, 1, 33)
    for _ in range(24):
        middles = (t[:-1] + t[1:]) / 2
        ends = lines(t)
        strays = abs(lines(middles) - (ends[:, :-1] + ends[:, 1:]) / 2).max(0) > 2 * ref.SAGITTA
        if not strays.any():
            break
        t = np.sort(np.r_[t, middles[strays]])
    return t


def dashes(path, pattern, offset, closed):
    """The curves of each dash, for a pattern of lengths that are not zero."""
    t = np.linspace(0, 1, 50_001)
    along = [np.r_[0, np.abs(np.diff(curve.at(t)[0])).cumsum()] for curve in path]
    starts = np.r_[0, np.cumsum([lengths[-1] for lengths in along])]
    period = 2 * sum(pattern)
    marks = np.r_[0, np.tile(pattern, 2 * int(starts[-1] / period + 2)).cumsum()] - offset % period
    spans = [(begin, end) for begin, end in zip(marks[::2], marks[1::2]) if end > 0 and begin < starts[-1]]
    runs = [
        [
            curve.part(*np.interp([begin - start, end - start], lengths, t))
            for curve, start, lengths in zip(path, starts, along)
            if end > start and begin < start + lengths[-1]
        ]
        for begin, end in spans
    ]
    # A dash that runs through the start of a closed path has a join there.
    if closed and len(runs) > 1 and spans[0][0] <= 0 and spans[-1][1] >= starts[-1]:
        runs[0] = runs.pop() + runs[0]
    return runs
