"""Random shapes, each as an sdfcanvas shape beside the same region in shapely."""

import numpy as np
from shapely import affinity

import sdfcanvas as sc

from support.truth import fonts
from support.truth import reference as ref

CAPS = ["butt", "round", "square"]


def size(rng, least, most):
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def spot(rng):
    return rng.uniform(6, 26, 2)


def angle(rng):
    return rng.uniform(-np.pi, np.pi)


def circle(rng):
    arguments = (*spot(rng), size(rng, 0.1, 14))
    return sc.Circle(*arguments), ref.disc(*arguments)


def box(rng):
    arguments, turn = (*spot(rng), size(rng, 0.1, 24), size(rng, 0.5, 24)), angle(rng) * rng.integers(2)
    return sc.Box(*arguments, angle=turn), ref.box(*arguments, angle=turn)


def rounded_box(rng):
    arguments = (*spot(rng), size(rng, 0.3, 24), size(rng, 1, 24))
    options = {"corner_radius": size(rng, 0.1, 10), "angle": angle(rng) * rng.integers(2)}
    return sc.Box(*arguments, **options), ref.box(*arguments, **options)


def line(rng):
    arguments, cap = (*spot(rng), *spot(rng), size(rng, 0.05, 6)), rng.choice(CAPS)
    return sc.Line(*arguments, cap=cap), ref.line(*arguments, cap)


def stroke(rng):
    points, width = rng.uniform(3, 29, (rng.integers(3, 8), 2)), size(rng, 0.05, 6)
    options = {"cap": rng.choice(CAPS), "closed": bool(rng.integers(2))}
    return sc.Stroke(points, width, **options), ref.polyline(points, width, **options)


def polygon(rng):
    points, rule = rng.uniform(-2, 34, (rng.integers(3, 9), 2)), rng.choice(["nonzero", "evenodd"])
    return sc.Polygon(points, fill_rule=rule), ref.filled(points, rule)


def ellipse(rng):
    arguments, turn = (*spot(rng), size(rng, 1, 16), size(rng, 0.02, 12)), angle(rng)
    return sc.Ellipse(*arguments, angle=turn), ref.ellipse(*arguments, turn)


def regular_polygon(rng):
    centre, radius, sides, turn = spot(rng), size(rng, 0.5, 14), rng.integers(3, 10), angle(rng)
    rounding = rng.uniform(0, radius / 2.1) * rng.integers(2)
    shape = sc.RegularPolygon(*centre, radius, sides, angle=turn, corner_radius=rounding)
    return shape, ref.regular_polygon(*centre, radius, sides, turn, rounding)


def star(rng):
    centre, radius, points, turn = spot(rng), size(rng, 1, 14), rng.integers(2, 9), angle(rng)
    inner = radius * rng.uniform(0.1, 1.1)
    return sc.Star(*centre, radius, inner, points, angle=turn), ref.star(
        *centre, np.tile([radius, inner], points), turn
    )


def pie(rng):
    start = angle(rng)
    arguments = (*spot(rng), size(rng, 0.5, 14), start, start + rng.uniform(0.05, 6.2))
    return sc.Pie(*arguments), ref.pie(*arguments)


def arc(rng):
    start, radius, cap = angle(rng), size(rng, 1, 14), rng.choice(CAPS)
    arguments = (*spot(rng), radius, start, start + rng.uniform(0.05, 6.2), size(rng, 0.05, 1.9 * radius))
    return sc.Arc(*arguments, cap=cap), ref.arc(*arguments, cap)


def path(rng):
    controls = rng.uniform(0, 32, (7, 2))
    curves = [ref.cubic_points(controls[i : i + 4])[:-1] for i in (0, 3)]
    data = "M {} {} C".format(*controls[0]) + " ".join(map(str, controls[1:].ravel())) + "Z"
    rule = rng.choice(["nonzero", "evenodd"])
    return sc.Path(data, fill_rule=rule), ref.filled([*curves[0], *curves[1], controls[-1]], rule)


def bezier(rng):
    closed, rule = bool(rng.integers(2)), rng.choice(["nonzero", "evenodd"])
    controls = rng.uniform(0, 32, (6 if closed else 7, 2))
    ring = np.r_[controls, controls[:1]]
    curves = [ref.cubic_points(ring[i : i + 4]) for i in (0, 3)]
    # As one of an array, so that it is not made into a path.
    shape = sc.Bezier([controls, controls[::-1]], closed=closed, fill_rule=rule)[0]
    return shape, ref.filled([*curves[0][:-1], *curves[1]], rule)


def gapped_stroke(rng):
    tracks, width, cap = rng.uniform(3, 29, (2, 3, 2)), size(rng, 0.05, 6), rng.choice(CAPS)
    shape = sc.Stroke([*tracks[0], (np.nan, np.nan), *tracks[1]], width, cap=cap, gaps=True)
    return shape, ref.union([ref.polyline(track, width, cap) for track in tracks])


def text(rng):
    letters, arguments, turn = "".join(rng.choice(list("AVTfagk4&"), 2)), (*spot(rng), size(rng, 3, 20)), angle(rng)
    shape = sc.Text(letters, *arguments, align="center", angle=turn)
    return shape, fonts.region(letters, *arguments, angle=turn, align=0.5)


IN_TREES = [circle, box, rounded_box, line, stroke, polygon, ellipse, regular_polygon, star, pie, arc, path]
LEAVES = [*IN_TREES, bezier, gapped_stroke, text]


def sheared(rng, pair):
    """Under a random affine map about the canvas's centre, mirrored half of the time."""
    linear = (np.eye(2) + rng.uniform(-0.6, 0.6, (2, 2))) * [rng.choice([-1, 1]), 1]
    shift = 16 - linear @ [16, 16]
    return pair[0].transform(np.c_[linear, shift]), affinity.affine_transform(pair[1], [*linear.ravel(), *shift])


def leaf(rng, kinds=IN_TREES):
    pair = kinds[rng.integers(len(kinds))](rng)
    return sheared(rng, pair) if rng.random() < 0.3 else pair


def tree(rng, leaves, kinds=IN_TREES):
    if leaves == 1:
        return leaf(rng, kinds)
    left = rng.integers(1, leaves)
    (a, region_a), (b, region_b) = tree(rng, left, kinds), tree(rng, leaves - left, kinds)
    operator = rng.choice(list(ref.OPERATIONS), p=[0.45, 0.1, 0.25, 0.2])
    return getattr(a, operator)(b), ref.combine(operator, region_a, region_b)
