"""The command line: arguments, progress bars and exit status. All the work is done by the functions of ``suite``."""

import gc
import os
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import suite
from suite.commands import undercatch
from suite.commands.apply import apply
from suite.commands.choose import choose
from suite.commands.fetch import fetch
from suite.commands.history import history, prune
from suite.commands.predict import predict
from suite.commands.setup import setup
from suite.commands.summary import summary
from suite.commands.terminal import terminal
from suite.wording import counted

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
Project = Annotated[Path, typer.Argument(metavar="TXTINOUT", help="A SWAT2012 or SWAT+ project's folder.")]
Executable = Annotated[Path | None, typer.Option(metavar="PATH", help="A SWAT2012 or SWAT+ executable.")]
Revision = Annotated[
    str | None,
    typer.Option(metavar="NUMBER", help="The revision of SWAT to follow. By default the executable's or the folder's."),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
Timeout = Annotated[
    int | None, typer.Option(metavar="SECONDS", min=1, help="When to give up on one run of an executable.")
]


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the inputs and results go.")] = Path("swatsuite-demo"),
) -> None:
    """Do the whole job on the bundled synthetic basin."""
    with terminal() as progress:
        folder = suite.run_demo(out, progress=progress)
    _tell_answer(folder)


@app.command()
def init(
    txtinout: Project,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The study file to write.")] = Path("study.yaml"),
    discharge: Annotated[
        Path | None, typer.Option(metavar="FLOW.csv", help="The flow observed at the outlet, in m3/s.")
    ] = None,
    swat_cup: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A SWAT-CUP project to import, if TXTINOUT is not one itself.")
    ] = None,
) -> None:
    """Write a commented study file for a project."""
    with terminal():
        file = suite.init_study(txtinout, out, discharge=discharge, swat_cup=swat_cup)
    print(f"Study: {file}")


@app.command()
def check(study: StudyFile, executable: Executable = None, revision: Revision = None) -> None:
    """List every problem with a study's inputs."""
    with terminal() as progress:
        review = suite.check_study(study, executable=executable, revision=revision, progress=progress)
    for problem in review.problems:
        print(f"Error: {problem}", file=sys.stderr)
    count = len(review.problems)
    print(*review.facts, f"{counted(count, 'problem')} found." if count else "No problems found.", sep="\n")
    raise typer.Exit(2 if count else 0)


def _imported(name: str) -> Callable[..., Path]:
    """Return a function of ``suite``. Its libraries' objects last, so they are never searched for garbage."""
    gc.disable()
    try:
        return getattr(suite, name)
    finally:
        gc.freeze()
        gc.enable()


def _add_stage(name: str, summary: str) -> None:
    """The stages take the same options."""

    @app.command(name, help=summary)
    def stage(
        study: StudyFile,
        out: RunFolder = None,
        workers: Workers = None,
        executable: Executable = None,
        revision: Revision = None,
        scheduler: Scheduler = None,
        timeout: Timeout = None,
        update: Annotated[
            bool, typer.Option("--update", help="Search and train again where this release would give other results.")
        ] = False,
    ) -> None:
        options = {"workers": workers, "executable": executable, "scheduler": scheduler, "timeout": timeout}
        with terminal() as progress:
            folder = _imported(f"{name}_study")(
                study, out, revision=revision, update=update, progress=progress, **options
            )
        if name in ("run", "report"):
            _tell_answer(folder)
        else:
            print(f"Results: {folder}")


_add_stage("run", "Correct, calibrate, compare and report.")
_add_stage("correct", "Make and score each scenario's precipitation.")
_add_stage("calibrate", "Calibrate SWAT once, on one scenario's precipitation.")
_add_stage("compare", "Score the calibrated model's flow under each scenario.")
_add_stage("report", "Write report.html and the figures.")


@app.command()
def export(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The study file, or a run folder or its history/N.")],
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO", help="A scenario's name in the study.")],
    to: Target,
    out: RunFolder = None,
    project: Annotated[
        Path | None, typer.Option(metavar="TXTINOUT", help="The project, if a run of 0.2.0 cannot find it.")
    ] = None,
    revision: Revision = None,
    workers: Workers = None,
    executable: Executable = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
) -> None:
    """Write a TxtInOut with the stored calibration and a scenario's rain."""
    with terminal() as progress:
        folder = suite.export_scenario(
            study,
            scenario,
            to,
            out,
            project=project,
            revision=revision,
            workers=workers,
            executable=executable,
            scheduler=scheduler,
            timeout=timeout,
            progress=progress,
        )
    print(f"Project: {folder}")


@app.command()
def simulate(
    txtinout: Project,
    out: Annotated[Path, typer.Option(metavar="FLOW.csv", help="The table of daily flow to write, in m3/s.")],
    engine: Annotated[Engine, typer.Option(help="What runs the model.")] = Engine.auto,
    revision: Revision = None,
    parameters: Annotated[
        Path | None, typer.Option(metavar="SETS.csv", help="A 'set' column, and one column per parameter.")
    ] = None,
    precipitation: Annotated[
        Path | None, typer.Option(metavar="FORCING.csv", help="A 'date' column, and one column of mm per subbasin.")
    ] = None,
    period: Annotated[
        tuple[str, str] | None, typer.Option(metavar="FIRST LAST", help="Days or years. By default the project's own.")
    ] = None,
    reach: Annotated[int | None, typer.Option(metavar="N", help="The reach. By default the outlet.")] = None,
    balance: Annotated[
        Path | None, typer.Option(metavar="BALANCE.csv", help="Also write the water balance by day and subbasin.")
    ] = None,
    workers: Workers = None,
    executable: Executable = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
) -> None:
    """Run a SWAT project, and write its daily flow."""
    with terminal() as progress:
        flow = suite.simulate_project(
            txtinout,
            out,
            engine=engine.value,
            revision=revision,
            executable=executable,
            parameters=parameters,
            precipitation=precipitation,
            period=period,
            reach=reach,
            balance=balance,
            workers=workers,
            scheduler=scheduler,
            timeout=timeout,
            progress=progress,
        )
    print(
        f"Engine: {flow.attrs['engine']}",
        f"Revision: {flow.attrs['revision']}, {flow.attrs['why_revision']}",
        f"Flow: {out}",
        sep="\n",
    )


@app.command()
def build(
    basin: Annotated[Path, typer.Argument(metavar="BASIN.yaml", help="The description of the basin.")], to: Target
) -> None:
    """Write a TxtInOut from a short description of a basin."""
    with terminal():
        folder = suite.build_project(basin, to)
    print(f"Project: {folder}")


app.command()(choose)
app.command()(history)
app.command()(prune)
app.command()(predict)
app.command()(summary)
app.command()(setup)
app.command()(fetch)
app.command()(apply)
app.add_typer(undercatch.app, name="undercatch")


def main() -> None:
    """Run the command in ``sys.argv``. Exit with 0, with 2 for a problem with the input, or with 1."""
    # A name that the console cannot spell must not fail a finished run.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["PROJ_NETWORK"] = "OFF"  # conda turns it on, and PROJ would then download the grids of datums.
    # The libraries make very many lasting objects. Searching them for garbage takes a quarter of a short command.
    gc.set_threshold(50_000)
    try:
        app(prog_name="swatsuite")
    finally:
        gc.freeze()


def _tell_answer(folder: Path) -> None:
    print(*suite.summarize_run(folder), f"Report: {folder / 'report.html'}", sep="\n")
