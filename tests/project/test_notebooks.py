"""Every notebook runs cleanly, and shows pictures. `make test-notebooks` runs this."""

import re

import nbclient
import nbformat
import pytest

from support.places import ROOT

FOLDER = ROOT / "notebooks"
each_notebook = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)


def has_picture(cell):
    return any("image/png" in output.get("data", {}) for output in cell.outputs)


@each_notebook
def test_runs_with_no_error_or_warning(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import warnings; warnings.simplefilter('error')"))
    client = nbclient.NotebookClient(notebook, timeout=600)
    # Without nbclient's imitation of widgets, which can stall, what they show lands in the cell.
    client.widget_registry.clear()
    cells = [cell for cell in client.execute(cwd=str(tmp_path)).cells if cell.cell_type == "code"]

    for output in (output for cell in cells for output in cell.outputs):
        # `interact` catches exceptions and shows them, so its cell does not fail.
        assert output.output_type != "error", output
        assert output.get("name") != "stderr", output
    assert sum(map(has_picture, cells)) >= 3
    assert all(has_picture(cell) for cell in cells if "@interact" in cell.source)


@each_notebook
def test_is_stored_without_outputs(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, as_version=4).cells)


def test_the_tour_links_to_all_the_others():
    linked = re.findall(r"\]\((\w+\.ipynb)\)", (FOLDER / "tour.ipynb").read_text(encoding="utf-8"))
    assert {*linked, "tour.ipynb"} == {path.name for path in FOLDER.glob("*.ipynb")}
