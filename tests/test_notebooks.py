"""Every notebook runs cleanly, and shows pictures. `make test-notebooks` runs this."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest

FOLDER = Path(__file__).resolve().parents[1] / "notebooks"
each_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


def widget_outputs(notebook):
    """What each `interact` shows. It catches exceptions and shows them too, so its cell does not fail."""
    widgets = notebook.metadata.get("widgets", {}).get("application/vnd.jupyter.widget-state+json", {}).get("state", {})
    return [widget["state"]["outputs"] for widget in widgets.values() if widget["model_name"] == "OutputModel"]


def has_picture(outputs):
    return any("image/png" in output.get("data", {}) for output in outputs)


@each_notebook
def test_runs_with_no_error_or_warning(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=600)

    of_cells = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    of_widgets = widget_outputs(notebook)
    for output in sum(of_widgets, of_cells):
        assert output["output_type"] != "error", output
        assert output.get("name") != "stderr", output
    assert len(of_widgets) == sum(cell.source.count("@interact") for cell in notebook.cells)
    assert all(map(has_picture, of_widgets or [of_cells]))


@each_notebook
def test_is_stored_without_outputs(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, as_version=4).cells)


def test_the_tour_links_to_all_the_others():
    linked = re.findall(r"\]\((\w+\.ipynb)\)", (FOLDER / "tour.ipynb").read_text(encoding="utf-8"))
    assert {*linked, "tour.ipynb"} == {path.name for path in FOLDER.glob("*.ipynb")}
