"""From a run folder, and nothing else, to figures and one HTML page."""

from os import PathLike
from pathlib import Path

from suite.progress import Progress, silent
from suite.report.answer import answer
from suite.report.run import Run

__all__ = ["summarize_run", "write_report"]


def summarize_run(folder: str | PathLike[str]) -> list[str]:
    """Return a finished run's answer, in a few plain sentences."""
    return answer(Run(Path(folder)))


def write_report(folder: Path, to: Path, progress: Progress = silent) -> None:
    """Write ``report.html`` and ``figures/`` into `to`, from the results in `folder`."""
    from suite.report.page import write_page  # matplotlib takes a second, which only this stage should pay

    write_page(Run(folder), to, progress)
