"""Draws the manual's chart of speed against error, from the first table in docs/speed.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

DOCS = Path(__file__).resolve().parents[1] / "docs"
TITLES = {"batch": "10,000 images of 8 shapes", "dots": "200,000 dots", "single": "One image of 10 shapes"}
FIGURES = re.compile(r"([\d,.]+)\** \(([\d.]+)\)")


def measurements() -> dict[str, dict[str, tuple[float, float]]]:
    """The milliseconds and the largest error, by job and library."""
    text = (DOCS / "speed.md").read_text(encoding="utf-8")
    table = next(block for block in text.split("\n\n") if block.startswith("|"))
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines())
    return {
        row[0]: {
            library: (float(found[1].replace(",", "")), float(found[2]))
            for library, cell in zip(header[1:], row[1:])
            if (found := FIGURES.search(cell))
        }
        for row in rows
    }


def main() -> None:
    figure, jobs = Figure(figsize=(9, 3), layout="constrained"), measurements()
    for job, ax in zip(TITLES, figure.subplots(1, len(TITLES), squeeze=False)[0]):
        for library, (milliseconds, error) in jobs[job].items():
            color = "#d9480f" if library.startswith("sdfcanvas") else "#495057"
            ax.plot(error, milliseconds, "o", color=color)
            place = (5, -11 if library == "Blend2D" else 3)
            ax.annotate(library, (error, milliseconds), place, textcoords="offset points", color=color, size=9)
        times = [milliseconds for milliseconds, _ in jobs[job].values()]
        ax.set(xscale="log", yscale="log", xlim=(1e-3, 8), ylim=(max(times) * 1.5, min(times) / 1.5))
        ax.set_title(TITLES[job], size=10)
        ax.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter=NullFormatter())
        ax.xaxis.set_major_formatter("{x:g}")
        ax.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Largest error in a pixel (left is better)", size=10)
    figure.supylabel("Milliseconds (up is faster)", size=10)
    figure.savefig(DOCS / "images/speed.png", dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    main()
