"""Each stated limit is refused with a clear error, in a process that has little memory."""

import numpy as np
import pytest

import sdfcanvas as sc

from support.processes import run
from support.system import needs_linux

CAPPED = """
from support.system import limit_memory
limit_memory(1 << 30)
sc.set_num_threads(2)
c, s = sc.Canvas(8, 8), sc.Circle(4, 4, 2)
"""
LIMITS = {
    "sc.Canvas(10**6, 1)": "ValueError width must be from 1 to the limit of 262144",
    "c.render(scale=10**5)": "ValueError scale must keep the width and height between 1 and the limit of 262144",
    "sc.Canvas(8, 8, batch=10**12)": "ValueError batch must be at most the limit",
    "sc.Canvas(2**18, 2**18, batch=10**8).render(engine='cpu')": "MemoryError a result of shape",
    "c.circle(np.ones((10**5, 1)), np.ones(10**5), 1)": (
        "ValueError shape (100000, 100000) has more elements than the limit"
    ),
    "c.circle(np.broadcast_to(1.0, (10**12,)), 1, 1)": "ValueError x: shape (1000000000000,) has more elements",
    "[s := s | s.translate(1, 0) for _ in range(60)]": "counting a reused one at each use, and the limit is 2000000",
    "[s := (s | sc.Circle(1, 1, 1)) - sc.Circle(2, 2, 1) for _ in range(10**4)]": (
        "ValueError the shape's operations are nested deeper than the limit"
    ),
    "c.stroke([(0, 0), (1e9, 0)], dash=[1e-3]).render(engine='cpu')": (
        "ValueError dash cuts a line into more than the limit"
    ),
    "sc.Text('\\u05d0' * 500_001, 0, 0, 9)": "characters has 1000002 bytes, and the limit is 1000000",
    "c.arc(3, 0, 1e18, 1, 4, 1).distance(engine='cpu')": "the distance to its boundary both exceed the limit of 1e10",
    "c.draw(sc.Star(0, 0, 1e200, 1e199).scale(1e200)).render(engine='cpu')": "ValueError a shape is too large",
}


@pytest.mark.parametrize("call", LIMITS)
def test_past_a_limit(call):
    program = f"try:\n    {call}\nexcept (ValueError, MemoryError) as error:\n    print(type(error).__name__, error)"
    assert LIMITS[call] in run(CAPPED + program)


@needs_linux
def test_a_result_that_does_not_fit_in_memory():
    program = "import pytest; print(pytest.raises(MemoryError, sc.Canvas(50_000, 50_000).render, engine='cpu').value)"
    assert "the result needs 9.3 GiB" in run(CAPPED + program)


def test_past_the_limit_of_edges_in_one_draw():
    """The edges up to the limit take 640 MB, and address space for more while their list grows."""
    program = """
import pytest
c.draw(sc.Star(4, 4, 3, np.linspace(1, 2, 9), 10**6).union_all())
print(pytest.raises(ValueError, c.render, engine="cpu").value)
"""
    assert "limit of 16000000 edges; split it" in run(CAPPED.replace("1 << 30", "2 << 30") + program)


def test_odd_arguments_raise_only_the_documented_exceptions(engine):
    opened = "sc.Canvas(8, 8).circle(4, 4, 2).render(engine=ENGINE)\n"
    program = """
import warnings
from support import odd_arguments
warnings.simplefilter("ignore")
print(odd_arguments.try_all(ENGINE))
"""
    assert int(run(opened + CAPPED.replace("1 << 30", "3 << 30") + program, engine)) > 500


def test_deep_trees_render_pickle_and_drop_on_a_small_stack():
    program = """
import pickle, threading
def work():
    chain = nested = sc.Box(4, 4, 2, 2)
    for _ in range(200_000):
        chain = chain.translate(0, 0)
    for _ in range(999):
        nested = (nested | sc.Box(4, 4, 2, 2)) - sc.Box(0, 0, 1, 1)
    for shape in (chain, nested):
        canvas = pickle.loads(pickle.dumps(sc.Canvas(8, 8).draw(shape)))
        alphas = [canvas.render(channels="alpha", antialias=kind, engine="cpu") for kind in ("exact", "none")]
        print([int(alpha.sum()) // 255 for alpha in alphas])
threading.stack_size(256 << 10)
thread = threading.Thread(target=work)
thread.start()
thread.join()
"""
    assert run(CAPPED + program) == "[4, 4]\n[4, 4]\n"


def test_fillets_that_are_too_long_for_their_radius_are_refused():
    def bounds(length):
        box = sc.Box(0, 0, 12, length)
        return box.smooth_intersect(box, 3).bounds()

    # A shape's smooth intersection with itself is that shape, shrunk by a quarter of the radius.
    np.testing.assert_allclose(bounds(3e4), [-5.25, -14_999.25, 5.25, 14_999.25], atol=1e-3)
    with pytest.raises(ValueError, match="limit of 500000 times radius"):
        bounds(3e10)
