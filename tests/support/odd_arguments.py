"""Sends seeded odd arguments to every public call."""

import contextlib
import faulthandler
import inspect
import pickle

import numpy as np

import sdfcanvas as sc

from support.truth import fonts

DISC, POINTS, PAIR = sc.Circle(4, 4, 2), [(1, 1), (7, 2), (6, 5), (4, 7)], ["red", "blue"]
EXTREMES = [0, -0.0, 1e-300, 5e-324, 1e-9, 1e9, -1e9, 1e18, 1e150, 1.7e308, -1.7e308]
SCALARS = [None, True, -1, 2**70, 10**400, np.nan, np.inf, 1j, "", "red", "ü\0", b"x"]
OBJECTS = [object(), {}, {1}, slice(2), ..., print, DISC]
SEQUENCES = [[], [[]], [None], ["a", 1], [[1], [1, 2]], (1, 2), (1, 2, 3), (0, 0, 0, 0), [1e300, -1e300]]
ARRAYS = [np.ones((2, 2)), np.ones((1,) * 9), np.zeros((0, 2)), np.full((3, 2), 1e300)]
ODD_ARRAYS = [np.array("x"), np.ma.array([1.0], mask=True), np.array([1], "M8[D]")]
ODD = EXTREMES + SCALARS + OBJECTS + SEQUENCES + ARRAYS + ODD_ARRAYS
USUAL = {
    **{"points": POINTS, "d": "M1 1L7 2Q9 9 4 7Z", "colors": PAIR, "distances": [-1, 1], "shape": DISC, "other": DISC},
    **{"matrix": np.eye(3), "obj": {"type": "Polygon", "coordinates": [POINTS]}, "image": np.zeros((4, 4)), "sides": 5},
    **{"x": 3, "y": 5, "x0": 1, "y0": 2, "x1": 7, "y1": 6, "start": 1, "inner_radius": 1},
    **{"objects": [{"type": "Polygon", "coordinates": [POINTS]}, None], "values": [2], "raster": np.ones((8, 8))},
    **{"text": "fi", "source": fonts.blocks(), "pixels": np.ones((4, 4, 3))},
}
STROKE = ["stroke", "stroke_width", "stroke_align"]
PAINT = ["fill", *STROKE, "opacity", "blend", "feather", "blur", "clip", "z", "where", "image", "label", "key"]
DOCUMENTED = (TypeError, ValueError, MemoryError, IndexError, FileNotFoundError, IsADirectoryError)
LEFT_OUT = ("EngineError", "UsageWarning", "Shape", "Gradient", "Annotations", "EngineInfo", "set_num_threads")


def public_calls():
    """Each with a function that gives it afresh. `save` is left out, since odd paths make files."""
    for name in sc.__all__:
        found = getattr(sc, name)
        if callable(found) and name not in LEFT_OUT:
            yield name, lambda found=found: found
    lens = DISC | sc.Star(5, 5, 3, 1)
    owners = {
        "canvas": lambda: sc.Canvas(8, 8).draw(lens),
        "shape": lambda: lens,
        "texture": lambda: sc.Texture(USUAL["pixels"]),
        "annotations": lambda: sc.Canvas(8, 8).draw(lens).annotate(),
    }
    for owner, make in owners.items():
        for name in dir(make()):
            if callable(getattr(make(), name)) and (name[0] != "_" or name == "__getitem__") and name != "save":
                yield f"{owner}.{name}", lambda make=make, name=name: getattr(make(), name)
    yield "Box.from_corners", lambda: sc.Box.from_corners
    yield "Polygon.from_geo", lambda: sc.Polygon.from_geo


def use(result, engine):
    if isinstance(result, sc.Gradient | sc.Texture):
        result = sc.Canvas(8, 8).draw(DISC, fill=result)
    if isinstance(result, sc.Shape):
        result.bounds()
        result = sc.Canvas(8, 8).draw(result).draw(result, stroke="red")
    if isinstance(result, sc.Canvas) and result.width * result.height * (result.batch or 1) < 1e4:
        for antialias in ("exact", "linear"):
            assert not np.isnan(result.render(dtype=np.float32, antialias=antialias, engine=engine)).any()
        assert not np.isnan(result.distance(engine=engine)).any()
        pickle.loads(pickle.dumps(result)).annotate(engine=engine).to_yolo("segment")


def odd_arguments(name, call):
    rng = np.random.default_rng(list(name.encode()))
    parameters = list(inspect.signature(call).parameters.values())
    usual = {p.name: USUAL.get(p.name, 4) for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL}
    named = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)] or list(usual)
    named += PAINT if any(p.kind == p.VAR_KEYWORD for p in parameters) else []
    for attempt in range(60 if named else 1):
        pool = ODD if attempt % 2 else EXTREMES
        keys = rng.choice(named, 1 + attempt % 3 // 2) if named else []
        given = usual | {str(key): pool[rng.integers(len(pool))] for key in keys}
        yield [given.pop(key) for key in usual] or [DISC] * any(p.kind == p.VAR_POSITIONAL for p in parameters), given


def try_all(engine):
    """Returns how many calls succeeded. One that hangs ends the process."""
    succeeded = 0
    for name, make in public_calls():
        for positional, given in odd_arguments(name, make()):
            faulthandler.dump_traceback_later(120, exit=True)
            try:
                with contextlib.suppress(*DOCUMENTED):
                    use(make()(*positional, **given), engine)
                    succeeded += 1
            except BaseException as error:
                raise AssertionError(f"{name} with {positional} and {given}") from error
    faulthandler.cancel_dump_traceback_later()
    return succeeded
