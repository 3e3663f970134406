"""The examples of the README and the manual run, and draw the pictures that stand below them."""

import re

import manual
import matplotlib
import numpy as np
import pytest
from PIL import Image

import sdfcanvas as sc

matplotlib.use("agg")


@pytest.mark.parametrize("page", [page for page in manual.PAGES if manual.source(page)], ids=lambda page: page.name)
def test_examples_run_and_match_their_pictures(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for picture, canvas in manual.run(page):
        stored = np.asarray(Image.open(picture), int)
        message = f"{picture.name} is out of date; run `make pictures`"
        np.testing.assert_allclose(canvas.render(engine="cpu"), stored, atol=2, err_msg=message)


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_each_kind_of_shape_has_a_picture():
    sections = (manual.ROOT / "docs/shapes.md").read_text(encoding="utf-8").split("\n### ")
    illustrated = {section.split("\n")[0] for section in sections if "](images/examples/" in section}
    assert {kind.__name__ for kind in sc.Shape.__subclasses__()} <= illustrated


def test_the_reference_lists_every_public_name():
    listed = re.findall(
        r"^\.\. auto\w+:: (?:sdfcanvas\.)?(\w+)", (manual.ROOT / "docs/reference.rst").read_text(), re.M
    )
    assert {*sc.__all__, "plot"} - {"__version__"} <= set(listed)
