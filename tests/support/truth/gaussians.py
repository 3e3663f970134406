"""Blurred pictures from closed forms and SciPy. Each is the continuous convolution, averaged over each pixel."""

import numpy as np
from scipy import special, stats
from shapely import affinity

from support.truth import reference as ref


def of_points(at, sigma, pixels):
    """The share of each point's light, along one axis, that falls in each pixel: (points, pixels)."""
    return np.diff(special.ndtr((np.arange(pixels + 1) - np.atleast_1d(at)[:, None]) / sigma))


def of_stretches(borders, sigma, pixels):
    """The same for the light of each stretch between two borders."""
    seen = (np.asarray(borders, float)[:, None] - np.arange(pixels + 1)) / sigma
    return -np.diff(np.diff(sigma * (seen * special.ndtr(seen) + stats.norm.pdf(seen)), axis=0), axis=1)


def of_box(x0, y0, x1, y1, sigma, size=32):
    sx, sy = np.broadcast_to(sigma, 2)
    return of_stretches([y0, y1], sy, size).T @ of_stretches([x0, x1], sx, size)


def of_samples(x, y, weights, sigma, size=32):
    return of_points(y.ravel(), sigma, size).T @ (of_points(x.ravel(), sigma, size) * weights.reshape(-1, 1))


def gauss(count):
    """Nodes and weights from 0 to 1."""
    nodes, weights = special.roots_legendre(count)
    return (nodes + 1) / 2, weights / 2


def of_ellipse(x, y, rx, ry, angle, sigma, size=32):
    """By quadrature over its area."""
    count = 8 + int(3 * max(rx, ry) / sigma)
    (radii, weights), turns = gauss(count), np.arange(4 * count)[:, None] * np.pi / (2 * count)
    at = x + 1j * y + np.exp(1j * angle) * radii * (rx * np.cos(turns) + 1j * ry * np.sin(turns))
    return of_samples(
        at.real, at.imag, np.broadcast_to(radii * weights * rx * ry * np.pi / (2 * count), at.shape), sigma, size
    )


def of_parallelogram(corner, first, second, sigma, size=32, is_halved=False):
    """By quadrature over its area, or over that of the triangle at its corner. Points are complex."""
    (u, along), (v, across) = (gauss(8 + int(3 * abs(side) / sigma)) for side in (first, second))
    shrink = (1 - u if is_halved else np.ones_like(u))[:, None]
    at = corner + u[:, None] * first + shrink * v * second
    return of_samples(
        at.real, at.imag, shrink * np.outer(along, across) * abs((first.conjugate() * second).imag), sigma, size
    )


def of_cells(cells, fineness, margin, sigma):
    """From a picture with `fineness` cells to a pixel, and `margin` pixels more on each side. Channels come last."""
    down, across = (
        of_stretches(np.arange(count + 1) / fineness - margin, sigma, count // fineness - 2 * margin)
        for count in cells.shape[:2]
    )
    return np.einsum("yi,yx...,xj->ij...", down, cells, across, optimize=True)


def cells_of(region, fineness, margin, size=32):
    return ref.areas(
        affinity.scale(affinity.translate(region, margin, margin), fineness, fineness, origin=(0, 0)),
        (size + 2 * margin) * fineness,
    )


def of_region(region, sigma, size=32, fineness=None):
    """Within 0.0001, from shapely's areas in cells of a sixteenth of the blur."""
    fineness, margin = fineness or int(np.ceil(16 / np.hypot(sigma, 0.3))), int(np.ceil(5 * sigma))
    return of_cells(cells_of(region, fineness, margin, size), fineness, margin, sigma)
