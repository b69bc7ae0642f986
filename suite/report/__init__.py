"""From a run folder, and nothing else, to figures and one HTML page.

matplotlib takes a second to import, so only what draws imports it.
"""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from suite.progress import Progress, silent
from suite.report.answer import answer, evidence
from suite.report.methods import methods
from suite.report.methods.references import bibtex, cited_in
from suite.report.parameters import parameter_table
from suite.report.ranking import ranking
from suite.report.words import SYNTHETIC
from suite.runs.reading import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["FinishedRun", "open_run", "summarize_run", "write_figures", "write_report"]


class FinishedRun(Run):
    """A run folder's results, and all that the report makes of them. Get one from `open_run`."""

    @property
    def answer(self) -> list[str]:
        """The sentences that open the report."""
        sentences = [statement.text for statement in answer(self)]
        return [*sentences, SYNTHETIC] if self.study["synthetic"] else sentences

    @property
    def evidence(self) -> list[str]:
        """The sentences behind the answer: each check of the ranking, and the rain at held-out stations."""
        return [statement.text for statement in evidence(self)]

    @property
    def references(self) -> list[str]:
        """The works that the methods cite, each with the link of its DOI."""
        return [f"{each.text} {each.link}" for each in cited_in(self.methods.values())]

    @property
    def bibtex(self) -> str:
        return bibtex(cited_in(self.methods.values()))

    def _repr_html_(self) -> str:
        """A notebook shows the answer and the ranking."""
        from suite.report.notebook import notebook_view

        return notebook_view(self, self.answer)

    @property
    def methods(self) -> dict[str, str]:
        """The report's methods section: a paragraph under each heading."""
        return methods(self)

    @property
    def ranking(self) -> pd.DataFrame:
        """The flow scores that rank the scenarios, best first, and how far each is ``behind`` the best."""
        return ranking(self).reset_index(drop=True)

    @property
    def parameters(self) -> pd.DataFrame:
        """Each parameter's range, best value and sensitivities."""
        return parameter_table(self)

    @property
    def figure_names(self) -> list[str]:
        from suite.report.figures import figures_of

        return list(figures_of(self))

    def figure(self, name: str, scenarios: Sequence[str] | None = None) -> "Figure":
        """Draw one of `figure_names`, or the same at another gauged reach, with the report's scenarios or yours."""
        from suite.report.figures import figures_of
        from suite.report.style import figure_style

        known = dict.fromkeys([*self.scenarios, *self.table_or_empty("precipitation").get("scenario", ())])
        chosen = [scenarios] if isinstance(scenarios, str) else list(scenarios or ())
        for scenario in chosen:
            self._choose("scenario", scenario, known)
        with figure_style():
            figures = figures_of(self, chosen or None)
            if name not in figures and name in (further := figures_of(self, chosen or None, every_reach=True)):
                figures = further
            figure = self._choose("figure", name, figures)()
            figure.draw_without_rendering()  # ticks are made at the first draw, and take their look from the style
        return figure


def open_run(folder: str | PathLike[str]) -> FinishedRun:
    """Open a run folder, of this release or an earlier one. Nothing in it is changed, and its inputs are not needed."""
    run = FinishedRun(Path(folder))
    run.provenance  # noqa: B018 (it refuses any other folder)
    return run


def summarize_run(folder: str | PathLike[str]) -> list[str]:
    """Return a finished run's answer, in a few plain sentences."""
    return open_run(folder).answer


def write_figures(folder: Path, part: str, to: Path, progress: Progress = silent, workers: int | None = None) -> None:
    """Write the figures of the ``flow``, the ``calibration`` or the ``precipitation`` into ``figures/`` of `to`."""
    from suite.report.page import save_figures

    save_figures(open_run(folder), part, to, progress, workers)


def write_report(
    folder: Path, to: Path, progress: Progress = silent, drawn: Sequence[str] = (), workers: int | None = None
) -> None:
    """Write ``report.html``, ``figures/`` and the page's own tables into `to`, from the results in `folder`.

    Args:
        drawn: The parts whose figures `folder` already has from `write_figures`.
        workers: How many cores to use, by default all.
    """
    from suite.report.page import write_page

    write_page(open_run(folder), to, progress, drawn, workers)
