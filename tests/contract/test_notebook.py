"""The example notebook runs, and shows what it says that it shows."""

import json
from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parents[2] / "docs" / "example.ipynb"


def test_it_is_stored_without_outputs():
    code = [cell for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]
    assert {(cell["execution_count"], len(cell["outputs"])) for cell in code} == {(None, 0)}


@pytest.mark.slow
def test_every_cell_runs_and_shows_its_result(tmp_path, monkeypatch):
    nbclient, nbformat = (pytest.importorskip(name, reason="needs the dev extra") for name in ("nbclient", "nbformat"))
    for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):  # So that no kernel or setting of the user's is taken.
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    notebook = nbformat.read(NOTEBOOK, 4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = [output.data for output in outputs if "data" in output]
    pages = [data["text/html"] for data in shown if "text/html" in data]
    for page, title in zip(pages, ("Squares, diamonds", "Deck", "Ensemble", "Machine"), strict=True):
        assert title in page
        assert "<img" in page
    assert sum("image/png" in data for data in shown) == 1
    assert (tmp_path / "shapes-704-notebook/report.html").is_file()
