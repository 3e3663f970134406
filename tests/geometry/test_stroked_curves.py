"""Miters, dashes and stroked curves are as exact as fills."""

import functools

import numpy as np
import pytest

import sdfcanvas as sc

from support.truth import curves, pairs
from support.truth import reference as ref
from support.truth.reference import BOUND, assert_covers, coverage
from support.truth.round_numbers import CAPS, JOINS


def spot(rng, scale):
    return complex(*rng.uniform(3, 29, 2)) * scale


def sweep(rng):
    return rng.uniform(1, 6) * rng.choice([-1, 1])


def line(rng, start, scale):
    return curves.line(start, spot(rng, scale))


def quadratic(rng, start, scale):
    return curves.quadratic(start, spot(rng, scale), spot(rng, scale))


def cubic(rng, start, scale):
    return curves.cubic(start, *(spot(rng, scale) for _ in range(3)))


def circular(rng, start, scale):
    radius = pairs.size(rng, 1, 10) * scale
    return curves.arc(start, radius, radius, 0, pairs.angle(rng), sweep(rng))


def elliptical(rng, start, scale):
    rx, ry = pairs.size(rng, 2, 12) * scale, pairs.size(rng, 0.5, 8) * scale
    return curves.arc(start, rx, ry, pairs.angle(rng), pairs.angle(rng), sweep(rng))


KINDS = [line, quadratic, cubic, circular, elliptical]


def mixed(rng, start, scale):
    return rng.choice(KINDS)(rng, start, scale)


@functools.cache
def random_case(kind, seed, dashed, scale=1):
    """A stroke and its coverage. Any nine seeds in a row have each cap with each join."""
    rng = np.random.default_rng([seed, dashed])
    path = [kind(rng, spot(rng, scale), scale)]
    for _ in range(3 if kind is line else 1):
        path.append(kind(rng, path[-1].end(1)[0], scale))
    width, closed = pairs.size(rng, 0.2, 8) * scale, rng.random() < 0.3
    style = {"cap": CAPS[seed % 3], "join": JOINS[seed // 3 % 3], "miter_limit": pairs.size(rng, 1.2, 12)}
    if dashed:
        style |= {"dash": rng.uniform(1, 9, rng.integers(1, 5)) * scale, "dash_offset": rng.uniform(-20, 20) * scale}
    region = curves.stroke(path, width, closed=closed, **style)
    return sc.Stroke(sc.Path(curves.data(path, closed)), width, **style), ref.areas(region, 32 * scale)


def check(shape, expected, engine):
    assert expected.any()
    assert np.abs(coverage(shape, engine, len(expected)) - expected).max() <= BOUND


@pytest.mark.parametrize("kind", [*KINDS, mixed], ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("dashed", [False, True], ids=["solid", "dashed"])
@pytest.mark.parametrize("seed", range(9))
def test_each_cap_and_join_on_each_kind_of_curve(kind, dashed, seed, engine):
    check(*random_case(kind, seed, dashed), engine)


@pytest.mark.parametrize(
    ("kind", "seed", "dashed"),
    [(line, 3, True), (cubic, 3, False), (cubic, 1, True), (circular, 8, True), (elliptical, 5, False)],
    ids=lambda value: getattr(value, "__name__", None),
)
def test_strokes_across_2048_pixels(kind, seed, dashed, engine):
    # Not through the cache, which would keep 32 MB of each.
    check(*random_case.__wrapped__(kind, seed, dashed, scale=64), engine)


AWKWARD = {
    "a control point on the end": [curves.cubic(5 + 6j, 28 + 4j, 26 + 24j, 26 + 24j)],
    "a control point on the start": [curves.cubic(5 + 6j, 5 + 6j, 28 + 4j, 26 + 24j)],
    "a control point near the start": [curves.cubic(5 + 6j, 5.1 + 5.99j, 28 + 4j, 26 + 24j)],
    "a short sideways handle": [curves.cubic(5 + 6j, 5 + 6.1j, 28 + 4j, 26 + 24j)],
    "a straight cubic": [curves.cubic(4 + 8j, 6 + 9j, 20 + 16j, 28 + 20j)],
    "a loop": [curves.cubic(8 + 24j, 34 + 4j, -2 + 4j, 24 + 24j)],
    "nearly a cusp": [curves.cubic(6 + 26j, 25 + 6j, 7 + 6j, 26 + 26j)],
    "a hairpin": [curves.quadratic(4 + 14j, 48 + 16j, 4 + 18j)],
    "smooth joints": [
        curves.line(4 + 8j, 16 + 8j),
        curves.arc(16 + 8j, 4, 4, 0, -np.pi / 2, np.pi),
        curves.cubic(16 + 16j, 4 + 16j, 4 + 28j, 28 + 24j),
    ],
}


@functools.cache
def awkward_case(name, width, cap, join):
    shape = sc.Stroke(sc.Path(curves.data(AWKWARD[name])), width, cap=cap, join=join)
    return shape, ref.areas(curves.stroke(AWKWARD[name], width, cap, join))


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize(
    ("width", "cap", "join"), [(1, "square", "bevel"), (6, "butt", "miter"), (6, "round", "round")]
)
def test_awkward_curves(name, width, cap, join, engine):
    check(*awkward_case(name, width, cap, join), engine)


@pytest.mark.parametrize(
    ("data", "width", "region", "area"),
    [
        ("M34 32A2 2 0 0 1 32 34", 24, ref.arc(32, 32, 2, 0, np.pi / 2, 24), 232.48),
        ("M22 24a2 2 0 0 0 4 0a2 2 0 0 0 -4 0z", 4, ref.disc(24, 24, 4), 50.265),
    ],
    ids=["past the centre", "up to the centre"],
)
def test_a_pen_wider_than_its_curve(data, width, region, area, engine):
    found = coverage(sc.Stroke(sc.Path(data), width), engine, 64)
    assert_covers(found, region)
    assert found.sum() == pytest.approx(area, abs=0.01)


@pytest.mark.parametrize("seed", range(18))
def test_wide_pens_on_arcs_of_round_numbers(seed, engine):
    rng = np.random.default_rng(seed)
    radius, start, sweep = rng.choice([0.5, 1, 2, 3]), *np.radians(15 * rng.integers(1, 24, 2))
    width, cap = radius * rng.choice([2, 2, 3, 12]), CAPS[seed % 3]
    path = [curves.arc(32 + 32j + radius * np.exp(1j * start), radius, radius, 0, start, sweep)]
    found = coverage(sc.Stroke(sc.Path(curves.data(path)), width, cap=cap, join=JOINS[seed // 3 % 3]), engine, 64)
    assert_covers(found, ref.arc(32, 32, radius, start, start + sweep, width, cap))
