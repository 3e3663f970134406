"""mypy, in strict mode, accepts the manual's examples and catches slips."""

import re
import subprocess
import sys

import manual
import pytest

SLIPS = {
    'c.render(antialias="exat")': "antialias",
    'c.render(channels="bgr")': "channels",
    'c.save("a.png", antialias="exat")': "antialias",
    'c.circle(1, 2, 3, blend="mulitply")': "blend",
    'c.circle(1, 2, 3, fil="red")': "fil",
    'sc.Line(0, 0, 1, 1, cap="rounded")': "cap",
    "sc.Circle(1, 2)": "radius",
    "sc.Circle(1, 2, 3) - 1": "operand",
    "c.annotate().boxes": "boxes",
    'sc.plot.pixels(c, antialias="exat")': "antialias",
    "sc.Cirle(1, 2, 3)": "Cirle",
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """What mypy says of each page and each slip, in one run, by module."""
    folder = tmp_path_factory.mktemp("typing")
    sources = {f"page_{page.stem}": manual.source(page) for page in manual.PAGES}
    for number, slip in enumerate(SLIPS):
        sources[f"slip_{number}"] = f"import sdfcanvas as sc\nc = sc.Canvas(4, 4)\n{slip}\n"
    for module, source in sources.items():
        (folder / f"{module}.py").write_text(source, encoding="utf-8")
    # shapely and SciPy have no types of their own. The slips show that ours are read.
    command = [sys.executable, "-m", "mypy", "--strict", "--disable-error-code=import-untyped", "."]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert f"checked {len(sources)} source files" in done.stdout, done.stdout + done.stderr
    return {module: "\n".join(re.findall(rf"^{module}\.py:.*", done.stdout, re.M)) for module in sources}


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_examples_are_accepted(page, findings):
    assert findings[f"page_{page.stem}"] == ""


@pytest.mark.parametrize(("number", "slip"), list(enumerate(SLIPS)))
def test_a_slip_is_caught(number, slip, findings):
    assert f"slip_{number}.py:3: error" in findings[f"slip_{number}"]
    assert SLIPS[slip] in findings[f"slip_{number}"]
