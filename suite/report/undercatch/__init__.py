"""From the folder of an undercatch fit, and nothing else, to figures and one HTML page."""

from functools import partial
from os import PathLike
from pathlib import Path

from suite.progress import Progress, silent
from suite.report.drawing.saving import read_picture
from suite.report.page import save_drawings
from suite.report.rendering import render_page
from suite.report.undercatch import figures
from suite.report.undercatch.results import FEATURES, METHODS, Results
from suite.report.words import number

__all__ = ["report_undercatch"]


def report_undercatch(folder: str | PathLike[str], progress: Progress = silent) -> list[str]:
    """Write ``report.html`` and ``figures/`` into a folder of results, and return the answer in a few sentences."""
    results = Results.read(Path(folder))
    drawings = [figures.cumulative, figures.scatter, figures.intensity]
    if results.selection["order"].notna().any():
        drawings.append(figures.features)
    if len(results.shap):
        drawings.append(figures.shap)
    if len(results.sites) > 1:
        drawings.append(figures.transfer)
    to, named = Path(folder, "figures"), [(draw.__name__, partial(draw, results)) for draw in drawings]
    to.mkdir(exist_ok=True)
    save_drawings(named, to, partial(progress, "Drawing"))
    images = {name: read_picture(to / f"{name}.svg") for name, _ in named}
    answer = results.answer()
    page = render_page(
        "undercatch.html.jinja",
        results=results,
        answer=answer,
        images=images,
        number=number,
        methods=METHODS,
        features=FEATURES,
    )
    Path(folder, "report.html").write_text(page, "utf-8", newline="\n")  # the scripts must keep their hashes
    return answer
