"""The example notebook, in a real kernel."""

import nbformat
from nbclient import NotebookClient

from tests.conftest import ROOT


def test_the_example_runs_and_displays_the_answer_a_figure_and_the_summary(tmp_path):
    notebook = nbformat.read(ROOT / "examples/study.ipynb", as_version=4)
    NotebookClient(notebook, timeout=None, startup_timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    run, parameters, figure, summary = shown
    assert "Use GAUGES: it gives the best daily flow" in run["text/html"] and "<th>CORRECTED</th>" in run["text/html"]
    assert "r__CN2.mgt" in parameters["text/html"] and "image/png" in figure and "log-NSE" in summary["text/html"]
