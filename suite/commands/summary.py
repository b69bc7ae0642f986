"""``swatsuite summary``."""

from pathlib import Path
from typing import Annotated

import typer

import suite
from suite.commands.terminal import terminal


def summary(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="The run folders, one for each basin.")],
    to: Annotated[Path, typer.Option("--to", metavar="DIR", help="The folder to write.")],
) -> None:
    """Write one report and one table across several basins."""
    with terminal():
        suite.summarize_basins(runs, to)
    print(f"Report: {to / 'report.html'}", f"Table: {to / 'summary.csv'}", sep="\n")
