"""Input within the limits never aborts a process that has too little memory for it."""

import pytest

from support.processes import run
from support.system import needs_linux

pytestmark = needs_linux

PROGRAM = """
import pickle
from support.system import limit_memory
sc.set_num_threads(2)
rng, c, M = np.random.default_rng(0), sc.Canvas(256, 256), 10**6
many = lambda count, value=1.0: np.broadcast_to(value, count)
walk = lambda count: 128 + np.cumsum(rng.normal(0, 0.05, (count, 2)), axis=0)
def ring(count):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return 128 + 100 * np.stack([np.cos(turns), np.sin(turns)], axis=1)
given = {given}
limit_memory({mebibytes} << 20)
try:
    {call}
    print("done")
except MemoryError:
    print("MemoryError")
print(sc.Canvas(8, 8).box(4, 4, 2, 2).render(channels="alpha", engine="cpu").sum() // 255)
"""
# What is made beforehand, and what would take more than 400 MiB.
TOO_LARGE = {
    "text": ("'a' * 20 * M", "sc.Text(given, 0, 0, 9)"),
    "path": ("'M0 0' + 'h1v1' * 5 * M", "sc.Path(given)"),
    "arguments": ("many(20 * M)", "c.box(given, given, given, given)"),
    "list": ("[1.0] * 40 * M", "c.circle(given, 1, 1)"),
    "z": ("c.circle(many(20 * M), 1, 1, z=rng.random(20 * M))", "given.render(engine='cpu')"),
    "image": ("sc.Canvas(1, 1, batch=2).circle(1, 1, 1, image=np.arange(20 * M) % 2)", "given.render(engine='cpu')"),
    "polyline": ("c.stroke(walk(4 * M))", "given.render(engine='cpu')"),
    "dashes": ("c.stroke(walk(4 * M), dash=[9, 1])", "given.render(engine='cpu')"),
    "polygon": ("c.polygon(ring(12 * M))", "given.render(engine='cpu')"),
    "area": ("sc.Polygon(ring(3 * M))", "given.area()"),
    "blur": ("c.polygon(ring(2 * M), blur=2)", "given.render(engine='cpu')"),
    "feather": ("c.polygon(ring(2 * M), feather=2)", "given.render(engine='cpu')"),
    "crossings": ("sc.Polygon(rng.uniform(0, 999, (7000, 2)), fill_rule='evenodd')", "given.area()"),
    "blurred batch": ("sc.Canvas(1, 1, batch=10 * M).circle(1, 1, 1)", "given.render(blur=1, engine='cpu')"),
    "masks": ("sc.Canvas(2, 2, batch=M).circle(1, 1, 1)", "given.annotate(engine='cpu').masks()"),
    "coco": ("sc.Canvas(2, 2, batch=M).circle(1, 1, 1)", "given.annotate(engine='cpu').to_coco()"),
    "pickling": ("c.circle(many(40 * M), 1, 1)", "pickle.dumps(given)"),
    "pickling text": ("sc.Text('a' * 8 * M, 0, 0, 9)", "pickle.dumps(given)"),
    "unpickling": ("pickle.dumps(c.circle(many(40 * M), 1, 1))", "pickle.loads(given)"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_running_out_of_memory_is_an_error_and_the_next_call_works(name):
    given, call = TOO_LARGE[name]
    assert run(PROGRAM.format(given=given, call=call, mebibytes=400)) == "MemoryError\n4\n"


def test_the_glyphs_of_uneven_strings_take_memory_by_their_characters():
    given, call = "sc.Text(['a'] * 20_000 + ['b' * 4000], 0, 0, 9)", "assert given.glyphs().shape == (20_001, 4000)"
    assert run(PROGRAM.format(given=given, call=call, mebibytes=400)) == "done\n4\n"
