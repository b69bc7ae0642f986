"""The command line: arguments, progress bars and exit status. All the work is done by the functions of ``suite``."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import suite
from suite.commands.terminal import terminal

app = typer.Typer(
    help="Which precipitation should drive my SWAT model, and how sure can I be?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


class Engine(StrEnum):
    auto = "auto"
    embedded = "embedded"
    executable = "executable"


StudyFile = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file (YAML).")]
RunFolder = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="The run folder. By default NAME-run, beside NAME.yaml.")
]
Target = Annotated[Path, typer.Option("--to", metavar="DIR", help="The folder to write.")]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, help="How many cores to use. By default all.")]


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the inputs and results go.")] = Path("swatsuite-demo"),
) -> None:
    """Do the whole job on the bundled synthetic basin."""
    with terminal() as progress:
        folder = suite.run_demo(out, progress=progress)
    _tell_answer(folder)


@app.command()
def run(study: StudyFile, out: RunFolder = None, workers: Workers = None) -> None:
    """Correct, calibrate, compare and report."""
    with terminal() as progress:
        folder = suite.run_study(study, out, workers=workers, progress=progress)
    _tell_answer(folder)


@app.command()
def correct(study: StudyFile, out: RunFolder = None, workers: Workers = None) -> None:
    """Make and score each scenario's precipitation."""
    with terminal() as progress:
        folder = suite.correct_study(study, out, workers=workers, progress=progress)
    print(f"Results: {folder}")


@app.command()
def calibrate(study: StudyFile, out: RunFolder = None, workers: Workers = None) -> None:
    """Calibrate SWAT once, on one scenario's precipitation."""
    with terminal() as progress:
        folder = suite.calibrate_study(study, out, workers=workers, progress=progress)
    print(f"Results: {folder}")


@app.command()
def compare(study: StudyFile, out: RunFolder = None, workers: Workers = None) -> None:
    """Score the calibrated model's flow under each scenario."""
    with terminal() as progress:
        folder = suite.compare_study(study, out, workers=workers, progress=progress)
    print(f"Results: {folder}")


@app.command()
def report(study: StudyFile, out: RunFolder = None, workers: Workers = None) -> None:
    """Write report.html and the figures."""
    with terminal() as progress:
        folder = suite.report_study(study, out, workers=workers, progress=progress)
    _tell_answer(folder)


@app.command()
def export(
    study: StudyFile,
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO", help="A scenario's name in the study.")],
    to: Target,
    out: RunFolder = None,
    workers: Workers = None,
) -> None:
    """Write a calibrated TxtInOut with a scenario's rain."""
    with terminal() as progress:
        folder = suite.export_scenario(study, scenario, to, out, workers=workers, progress=progress)
    print(f"Project: {folder}")


@app.command()
def simulate(
    txtinout: Annotated[Path, typer.Argument(metavar="TXTINOUT", help="A SWAT2012 project's folder.")],
    out: Annotated[Path, typer.Option(metavar="FLOW.csv", help="The table of daily flow to write, in m3/s.")],
    engine: Annotated[Engine, typer.Option(help="What runs the model.")] = Engine.auto,
    executable: Annotated[Path | None, typer.Option(metavar="PATH", help="A SWAT executable.")] = None,
    parameters: Annotated[
        Path | None, typer.Option(metavar="SETS.csv", help="A 'set' column, and one column per parameter.")
    ] = None,
    precipitation: Annotated[
        Path | None, typer.Option(metavar="FORCING.csv", help="A 'date' column, and one column of mm per subbasin.")
    ] = None,
    reach: Annotated[int | None, typer.Option(metavar="N", help="The reach. By default the outlet.")] = None,
    workers: Workers = None,
) -> None:
    """Run a SWAT project, and write its daily flow."""
    with terminal() as progress:
        suite.simulate_project(
            txtinout,
            out,
            engine=engine.value,
            executable=executable,
            parameters=parameters,
            precipitation=precipitation,
            reach=reach,
            workers=workers,
            progress=progress,
        )
    print(f"Flow: {out}")


@app.command()
def build(
    basin: Annotated[Path, typer.Argument(metavar="BASIN.yaml", help="The description of the basin.")], to: Target
) -> None:
    """Write a TxtInOut from a short description of a basin."""
    with terminal():
        folder = suite.build_project(basin, to)
    print(f"Project: {folder}")


def main() -> None:
    """Run the command in ``sys.argv``. Exit with 0, with 2 for a problem with the input, or with 1."""
    # A name that the console cannot spell must not fail a finished run.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="swatsuite")


def _tell_answer(folder: Path) -> None:
    print(*suite.summarize_run(folder), f"Report: {folder / 'report.html'}", sep="\n")
