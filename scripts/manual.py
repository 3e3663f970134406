"""Runs the manual's examples. As a script, redraws the manual's pictures from them."""

import os
import re
import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import sdfcanvas as sc

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```python\n(?P<code>.*?)^```\n(?:\n!\[[^\]]*\]\((?P<picture>images/examples/[^)]+)\))?", re.MULTILINE | re.DOTALL
)


def source(page: Path) -> str:
    """A page's examples as one program."""
    return "\n".join(example["code"] for example in EXAMPLE.finditer(page.read_text(encoding="utf-8")))


def run(page: Path) -> Iterator[tuple[Path, sc.Canvas]]:
    """Runs a page's examples in one namespace. For each that has a picture below it, yields that and the canvas `c`."""
    text = page.read_text(encoding="utf-8")
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        # So that tracebacks give the page's own line numbers.
        padding = "\n" * text.count("\n", 0, example.start("code"))
        exec(compile(padding + example["code"], page, "exec"), namespace)
        if example["picture"]:
            yield page.parent / example["picture"], namespace["c"]


def redraw(picture: Path, canvas: sc.Canvas) -> None:
    """Leaves a picture alone if it differs only by rounding, so that a commit shows the real changes."""
    if picture.exists():
        stored, pixels = np.asarray(Image.open(picture), int), canvas.render(engine="cpu")
        if stored.shape == pixels.shape and np.abs(stored - pixels).max() <= 1:
            return
    canvas.save(picture, engine="cpu")
    print(f"Redrew {picture.relative_to(ROOT)}")


def main() -> None:
    redraw(ROOT / "docs/images/showcase.png", runpy.run_path(str(ROOT / "examples/demo.py"))["showcase"]())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for page in PAGES:
            if "images/examples/" in page.read_text(encoding="utf-8"):
                for picture, canvas in run(page):
                    redraw(picture, canvas)
        os.chdir(ROOT)


if __name__ == "__main__":
    main()
